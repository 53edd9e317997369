//! The sparse state: its non-zero amplitudes, and the gates that have been put off.
//!
//! The state is `frames · runs · queue · stored`. The queue holds reversible gates, which run
//! together as bit operations. A qubit's run holds the gates aimed at it since one that branches,
//! and its frame the one-qubit gates after those. Neither is applied until the qubit is read, or
//! a control is about to change; by then most runs have multiplied out to something reversible.

mod kernel;
mod keys;
mod memo;
mod rows;
mod run;
mod stored;
mod subspace;
mod tape;
mod vectors;

use std::sync::Arc;

pub use keys::{Keys, Numbering, bit, set_bit};
pub use memo::Memos;
use num_complex::Complex64;
use qgibbs_circuit::ir::{Gate, Kind, Matrix2, Qubit, multiply};
use rows::Rows;
use run::Run;
pub use run::{IDENTITY, Pending};
pub use stored::NEGLIGIBLE;
use stored::{EIGHTHS, Stored, flips, leak};
pub use subspace::{Move, Subspace, Vectors};
use tape::{Code, Recorder};
pub use tape::{Tape, Tapes};

const QUEUE_LENGTH: u64 = 1 << 15;
const RUN_CONTROLS: usize = 32;
/// The most qubits that branch in one pass over the states.
const BRANCHES_AT_ONCE: usize = 10;
/// How many of the qubits that branched last are expected to recombine.
const WATCHED: usize = 8;

/// The state would outgrow its capacity. The operation that says so has not been applied.
#[derive(Debug)]
pub struct Full;

/// Bounds on how far the state has strayed from the exact one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drift {
    /// From gates that were rounded, which moves every part of the state in proportion.
    pub rounded: f64,
    /// The norms of the amplitudes that were dropped as noise.
    pub dropped: f64,
}

pub struct Sparse {
    stored: Stored,
    pub global_phase: Complex64,
    queue: Recorder,
    /// A qubit that controls a run has none of its own.
    runs: Vec<Run>,
    /// The targets of the runs that each qubit controls.
    readers: Vec<Vec<Qubit>>,
    frames: Vec<Option<Matrix2>>,
    queued_promise: bool,
    broken_promise: bool,
    /// The number of amplitudes above which the state refuses to branch.
    pub capacity: usize,
    may_grow: bool,
    /// The qubits that branched last and have not recombined, the latest last.
    opened: Vec<Qubit>,
    /// The most amplitudes so far.
    pub peak: usize,
    /// The work so far, counted in units of roughly a nanosecond.
    pub work: u64,
    pub drift: Drift,
}

impl Sparse {
    /// The state with these `amplitudes` on the distinct basis states `keys`.
    pub fn new(qubits: u32, keys: &Keys, amplitudes: Vec<Complex64>) -> Self {
        let mut rows = Rows::zeros(qubits, keys.len());
        rows.write(&(0..qubits).collect::<Vec<_>>(), |state, part| keys.get(state)[part]);
        Self {
            stored: Stored { rows, amplitudes },
            global_phase: Complex64::ONE,
            queue: Recorder::new(qubits),
            runs: vec![Run::default(); qubits as usize],
            readers: vec![Vec::new(); qubits as usize],
            frames: vec![None; qubits as usize],
            queued_promise: false,
            broken_promise: false,
            capacity: usize::MAX,
            may_grow: true,
            opened: Vec::new(),
            peak: keys.len(),
            work: 0,
            drift: Drift::default(),
        }
    }

    pub fn qubits(&self) -> u32 {
        self.stored.rows.qubits()
    }

    fn turn(&mut self, qubit: Qubit, matrix: &Matrix2) {
        let frame = &mut self.frames[qubit as usize];
        *frame = Some(frame.map_or(*matrix, |earlier| multiply(matrix, &earlier)));
    }

    fn without_growth(&mut self, action: impl FnOnce(&mut Self) -> Result<(), Full>) -> bool {
        let earlier = std::mem::replace(&mut self.may_grow, false);
        let done = action(self).is_ok();
        self.may_grow = earlier;
        done
    }

    /// Applies `gate` unless that would add amplitudes.
    pub(crate) fn try_gate(&mut self, gate: &Gate) -> bool {
        self.without_growth(|state| state.gate(gate))
    }

    /// Recombines the qubits that are ready to, and picks the one of `gates` to apply although it
    /// adds amplitudes: one that takes the latest open qubit further, or else the first.
    pub(crate) fn prepare_to_grow(&mut self, gates: &[Gate]) -> usize {
        for qubit in self.opened.clone().into_iter().rev() {
            self.without_growth(|state| state.expose(&[qubit]));
        }
        let touching = |qubit| gates.iter().position(|gate| gate.qubits().contains(qubit));
        self.opened.iter().rev().find_map(touching).unwrap_or(0)
    }

    /// Applies a one-qubit gate, a CX, CZ or swap, or a three-qubit gate.
    pub fn gate(&mut self, gate: &Gate) -> Result<(), Full> {
        let plain = |qubit: &Qubit| {
            let qubit = *qubit as usize;
            self.frames[qubit].is_none()
                && self.runs[qubit].is_empty()
                && self.readers[qubit].is_empty()
        };
        if gate.qubits().iter().all(plain) && self.enqueue(gate) {
            return Ok(());
        }
        if let Some(matrix) = gate.matrix2() {
            self.turn(gate.target(), &matrix);
            return Ok(());
        }
        let mut gate = *gate;
        if let (Kind::Cz, &[a, b]) = (gate.kind, gate.qubits()) {
            // Either end can be the control, and the one to take is that with a definite value.
            for qubit in [a, b] {
                if self.openness(qubit) == 2 && self.openness(a) > 0 && self.openness(b) > 0 {
                    self.without_growth(|state| state.apply_run(qubit, false));
                }
            }
            if self.openness(a) > self.openness(b) {
                gate = Gate::fixed(Kind::Cz, &[b, a]);
            }
        }
        let (&target, controls) = gate.qubits().split_last().expect("a gate has qubits");
        self.expose(controls)?;
        if matches!(gate.kind, Kind::Cx | Kind::Cz | Kind::Ccx) && self.openness(target) > 0 {
            return self.extend_run(gate.kind, controls, target);
        }
        self.expose(&[target])?;
        match gate.kind {
            Kind::Cz => {}
            Kind::Swap => gate.qubits().iter().try_for_each(|&qubit| self.release(qubit))?,
            _ => self.release(target)?,
        }
        self.enqueue(&gate);
        Ok(())
    }

    /// 2 for a qubit with a run, 1 for one whose frame branches, and 0 otherwise.
    fn openness(&self, qubit: Qubit) -> u8 {
        let branches = self.frames[qubit as usize].is_some_and(|frame| flips(&frame).is_none());
        if self.runs[qubit as usize].is_empty() { branches.into() } else { 2 }
    }

    fn enqueue(&mut self, gate: &Gate) -> bool {
        if self.queue.tape().steps >= QUEUE_LENGTH {
            self.run_queue();
        }
        self.queued_promise |= matches!(gate.kind, Kind::And | Kind::Unand);
        self.queue.gate(gate).is_some()
    }

    fn run_queue(&mut self) {
        let tape = self.queue.tape();
        if tape.steps > 0 {
            self.work += tape.steps * self.stored.rows.words().div_ceil(4) as u64;
            self.broken_promise |= !kernel::run(&mut self.stored.rows, tape, &tape.qubits, false);
            self.queue.clear();
        }
    }

    /// Whether the target of every AND so far started at 0, and of every un-AND ended there.
    pub(crate) fn promises_kept(&mut self) -> bool {
        if std::mem::take(&mut self.queued_promise) {
            self.run_queue();
        }
        !self.broken_promise
    }

    fn extend_run(&mut self, kind: Kind, controls: &[Qubit], target: Qubit) -> Result<(), Full> {
        self.release(target)?;
        if self.runs[target as usize].controls.len() >= RUN_CONTROLS {
            self.apply_run(target, false)?;
        }
        let run = &mut self.runs[target as usize];
        if let Some(frame) = self.frames[target as usize].take() {
            run.turn(frame);
        }
        let known = run.controls.len();
        run.controlled(kind, controls);
        for &control in &run.controls[known..] {
            self.readers[control as usize].push(target);
        }
        Ok(())
    }

    /// Applies the runs that `qubit` controls, so that it may change.
    fn release(&mut self, qubit: Qubit) -> Result<(), Full> {
        while let Some(&target) = self.readers[qubit as usize].last() {
            self.apply_run(target, false)?;
        }
        Ok(())
    }

    /// Applies all that was put off on `qubits`, so that their rows hold their values.
    pub(crate) fn expose(&mut self, qubits: &[Qubit]) -> Result<(), Full> {
        let mut branching = Vec::new();
        for &qubit in qubits {
            if self.frames[qubit as usize].is_some_and(|frame| flips(&frame) != Some(false)) {
                self.release(qubit)?;
            }
        }
        for &qubit in qubits {
            if !self.runs[qubit as usize].is_empty() {
                self.apply_run(qubit, true)?;
            }
            let Some(frame) = self.frames[qubit as usize] else { continue };
            match flips(&frame) {
                Some(flip) => self.apply_reversible_frame(qubit, &frame, flip),
                None => branching.push((qubit, [frame])),
            }
        }
        if !branching.is_empty() {
            self.apply_branching_frames(&branching)?;
        }
        Ok(())
    }

    fn apply_reversible_frame(&mut self, qubit: Qubit, frame: &Matrix2, flip: bool) {
        self.frames[qubit as usize] = None;
        let (on_zero, on_one) = (frame[usize::from(flip)][0], frame[usize::from(!flip)][1]);
        self.drift.rounded += leak(&[*frame]);
        let miss = |eighths: usize| (on_zero * EIGHTHS[eighths] - on_one).norm_sqr();
        let Some(eighths) = (0..8).find(|&eighths| miss(eighths) < 1e-28) else {
            self.run_queue();
            self.work += 2 * self.stored.len() as u64;
            return self.stored.permute(qubit, &[*frame], |_| 0);
        };
        self.drift.rounded += miss(eighths).sqrt();
        self.global_phase *= on_zero;
        if eighths > 0 {
            self.queue.push(Code::Phase(eighths as u8), &[qubit]);
        }
        if flip {
            self.queue.push(Code::X, &[qubit]);
        }
    }

    fn apply_branching_frames(&mut self, mut frames: &[(Qubit, [Matrix2; 1])]) -> Result<(), Full> {
        self.run_queue();
        // A qubit that had one value doubles the state, so the worst is often known beforehand.
        let doubles = |(qubit, [frame]): &&(Qubit, [Matrix2; 1])| {
            frame[0].iter().all(|entry| entry.norm_sqr() > 1e-2)
                && self.stored.rows.constant(*qubit).is_some()
        };
        let doublings = frames.iter().filter(doubles).count() as f64;
        if self.stored.len() as f64 * doublings.exp2() > 2.0 * self.capacity as f64 {
            return Err(Full);
        }
        while !frames.is_empty() {
            let room = (self.capacity / self.stored.len()).checked_ilog2().ok_or(Full)?;
            let count = (room as usize + 1).min(BRANCHES_AT_ONCE).min(frames.len());
            let targets: Vec<_> = frames[..count].iter().map(|(q, m)| (*q, &m[..])).collect();
            self.branch(&targets, |_| 0)?;
            targets.iter().for_each(|target| self.frames[target.0 as usize] = None);
            frames = &frames[count..];
        }
        Ok(())
    }

    fn branch(
        &mut self,
        targets: &[(Qubit, &[Matrix2])],
        pattern_of: impl Fn(usize) -> usize,
    ) -> Result<(), Full> {
        let before = self.stored.len();
        // A state near its capacity is filling up for good, and trials would only delay the end.
        let hopeful = before <= (self.capacity / 16).max(1 << 14)
            && targets.iter().all(|(qubit, _)| self.opened.contains(qubit));
        if before > self.capacity || !(self.may_grow || hopeful) {
            return Err(Full);
        }
        let (branched, dropped) = self.stored.branch(targets, pattern_of);
        self.work +=
            (before + branched.len()) as u64 * (20 + u64::from(branched.rows.qubits()) / 8);
        if branched.len() > before && !self.may_grow {
            return Err(Full);
        }
        self.opened.retain(|qubit| targets.iter().all(|target| target.0 != *qubit));
        if branched.len() >= before {
            self.opened.extend(targets.iter().map(|target| target.0));
            self.opened.drain(..self.opened.len().saturating_sub(WATCHED));
        }
        self.peak = self.peak.max(branched.len());
        self.drift.dropped += dropped;
        self.stored = branched;
        Ok(())
    }

    /// Applies the run of `target`. If its matrices are one matrix times reversible ones, that
    /// one joins the frame and nothing branches. Otherwise the frame is applied with the run.
    fn apply_run(&mut self, target: Qubit, exposing: bool) -> Result<(), Full> {
        if self.runs[target as usize].branches && !self.may_grow && !self.opened.contains(&target) {
            return Err(Full);
        }
        self.run_queue();
        self.work += 300 + 8 * self.stored.len() as u64;
        let run = &self.runs[target as usize];
        let mut patterns = Numbering::new(run.controls.len());
        let numbers = patterns.number(&self.stored.rows.keys(&run.controls));
        let pattern_of = |state: usize| numbers[state] as usize;
        let matrices = run.matrices(&patterns);
        let frame = self.frames[target as usize].unwrap_or(IDENTITY);
        let whole: Vec<_> = matrices.iter().map(|matrix| multiply(&frame, matrix)).collect();
        let reversible = |matrices: &[Matrix2]| matrices.iter().all(|m| flips(m).is_some());
        let factored = || {
            let [[a, b], [c, d]] = whole[0].map(|row| row.map(|entry| entry.conj()));
            let rest: Vec<_> = whole.iter().map(|m| multiply(&[[a, c], [b, d]], m)).collect();
            reversible(&rest).then_some(rest)
        };
        self.frames[target as usize] = if reversible(&whole) {
            self.drift.rounded += leak(&whole);
            self.stored.permute(target, &whole, pattern_of);
            None
        } else if let Some(rest) = (!exposing).then(factored).flatten() {
            self.drift.rounded += leak(&rest);
            self.stored.permute(target, &rest, pattern_of);
            Some(whole[0])
        } else {
            self.runs[target as usize].branches |= !exposing || factored().is_none();
            self.branch(&[(target, &whole)], pattern_of)?;
            None
        };
        for control in std::mem::take(&mut self.runs[target as usize]).controls {
            self.readers[control as usize].retain(|&reader| reader != target);
        }
        Ok(())
    }

    /// Runs `tape`, whose slot `i` is `qubits[i]`, unless it finds a qubit set that should be 0.
    pub(crate) fn run_tape(
        &mut self,
        tape: &Arc<Tape>,
        qubits: &[Qubit],
        inverse: bool,
        memos: &mut Memos,
    ) -> Result<bool, Full> {
        qubits.iter().try_for_each(|&qubit| self.release(qubit))?;
        self.work += tape.steps * self.stored.rows.words().div_ceil(4) as u64;
        Ok(memos.run(self.settled(qubits)?, tape, qubits, inverse))
    }

    /// The stored states, with the rows of `qubits` up to date.
    fn settled(&mut self, qubits: &[Qubit]) -> Result<&mut Stored, Full> {
        self.expose(qubits)?;
        self.run_queue();
        Ok(&mut self.stored)
    }

    /// The first of `qubits` that is not 0 in every state.
    pub(crate) fn first_set(&mut self, qubits: &[Qubit]) -> Result<Option<usize>, Full> {
        let rows = &self.settled(qubits)?.rows;
        Ok(qubits.iter().position(|&qubit| rows.constant(qubit) != Some(false)))
    }

    /// How many of `qubits` stand apart from all others and are far from either value.
    pub fn coins(&mut self, qubits: &[Qubit]) -> usize {
        self.run_queue();
        let is_even = |frame: Matrix2| frame[0].iter().all(|entry| entry.norm_sqr() > 0.25);
        let is_coin = |&&qubit: &&Qubit| {
            self.frames[qubit as usize].is_some_and(is_even)
                && self.runs[qubit as usize].is_empty()
                && self.stored.rows.constant(qubit).is_some()
        };
        qubits.iter().filter(is_coin).count()
    }

    /// The probabilities of reading 0 and 1 from `qubit`.
    pub fn odds(&mut self, qubit: Qubit) -> Result<[f64; 2], Full> {
        Ok(self.settled(&[qubit])?.odds(qubit))
    }

    /// Keeps the states in which `qubit` is `value`, times `scale`. Call [`Self::odds`] first.
    pub fn project(&mut self, qubit: Qubit, value: bool, scale: f64) {
        self.stored.project(qubit, value, scale);
    }

    /// The operations that are still to be applied to the stored amplitudes.
    pub fn pending(&self) -> impl Iterator<Item = Pending> {
        let runs = (0..).zip(&self.runs).flat_map(|(target, run)| run.operations(target));
        let frames = (0..).zip(&self.frames);
        runs.chain(frames.filter_map(|(qubit, frame)| frame.map(|turn| Pending::Turn(qubit, turn))))
    }

    /// The value of `qubits` in each stored state, and its amplitude.
    pub(crate) fn read_stored(&mut self, qubits: &[Qubit]) -> (Keys, &[Complex64]) {
        self.run_queue();
        self.stored.absorb_phases();
        let phase = std::mem::replace(&mut self.global_phase, Complex64::ONE);
        self.stored.amplitudes.iter_mut().for_each(|amplitude| *amplitude *= phase);
        (self.stored.rows.keys(qubits), &self.stored.amplitudes)
    }
}
