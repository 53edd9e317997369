//! One circuit followed by the inverse of the other, which must return every input.

use std::f64::consts::PI;

use num_complex::Complex64;
use qgibbs_circuit::ir::{Angle, Bit, BlockRef, Gate, Kind, Qubit};
use qgibbs_simulate::machine::{Caches, IDLE, Machine, Reading};
use qgibbs_simulate::noise::Choose;
use qgibbs_simulate::outcomes;
use qgibbs_simulate::plan::touched_qubits;
use qgibbs_simulate::sparse::{Keys, set_bit};
use qgibbs_simulate::state::{Limits, State};
use qgibbs_support::error::Result;
use qgibbs_support::random::Rng;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::result::{BitString, Counterexample, Input};
use crate::layout::Layout;

/// The most wires that the simulator takes, less some for the tags of a batch.
const MOST_WIRES: u32 = 60_000;

/// A circuit on the miter's wires.
struct Side {
    block: BlockRef,
    binding: Vec<Qubit>,
    /// The wire on which each input enters.
    entry: Vec<Qubit>,
}

pub(super) struct Miter {
    sides: [Side; 2],
    /// The side that runs first. The other is unitary.
    forward: usize,
    pub(super) wires: u32,
    /// The first circuit's qubit for each input. Those that neither circuit touches are left out.
    pub(super) inputs: Vec<usize>,
    width: usize,
    pub(super) bits: u32,
}

/// For each input, the θ and φ of the U(θ, φ, 0) that prepares it.
pub(super) type Preparation = Vec<[f64; 2]>;

#[derive(Clone, Copy)]
pub(super) enum Start<'a> {
    Product(&'a Preparation),
    /// These basis states at once, each with its number on further wires.
    Tagged(&'a [Vec<bool>]),
}

/// A state near the equator, which overlaps 0 and 1 about equally.
pub(super) fn random_turn(rng: &mut Rng) -> [f64; 2] {
    [rng.random_range(1.3..1.85), rng.random_range(-PI..PI)]
}

/// What became of a batch of basis states.
pub(super) struct Returned {
    /// For each input: its own amplitude in its output, and the norm of the rest.
    entries: Vec<(Complex64, f64)>,
    /// The most by which rounding and dropped noise can have moved an entry.
    error: f64,
    /// The work and the amplitudes that the batch took, if it stayed sparse.
    pub(super) effort: Option<(u64, usize)>,
}

/// Holds distances to the tolerance, given that each is known only up to an error.
pub(super) struct Judge {
    pub(super) tolerance: f64,
    /// The sum of the squares of all that inputs have lost, and the widest gap between phases.
    total: [f64; 2],
    /// An input, the global phase that it was returned with, and the error of that.
    reference: Option<(Vec<bool>, Complex64, f64)>,
    /// The largest error that has left a distance on neither side of the tolerance.
    pub(super) blur: Option<f64>,
}

impl Judge {
    pub(super) fn new(tolerance: f64) -> Self {
        Self { tolerance, total: [0.0; 2], reference: None, blur: None }
    }

    pub(super) fn start_adding_up(&mut self) {
        self.total = [0.0; 2];
    }

    /// What the basis states lose can add up in a superposition of them.
    pub(super) fn check_total(&mut self) {
        let bound = self.total[0].sqrt() + self.total[1];
        if bound > self.tolerance {
            self.blur = Some(bound.max(self.blur.unwrap_or(0.0)));
        }
    }

    fn is_too_far(&mut self, distance: f64, error: f64) -> bool {
        let too_far = distance - error > self.tolerance;
        if !too_far && distance + error > self.tolerance {
            self.blur = Some(error.max(self.blur.unwrap_or(0.0)));
        }
        too_far
    }
}

impl Miter {
    pub(super) fn new(blocks: [&BlockRef; 2], layout: &Layout, inputs: usize, bits: u32) -> Self {
        let Layout { initial: starts, r#final: ends } = layout;
        let touched = blocks.map(|block| touched_qubits(block));
        let moved = starts.iter().zip(ends).filter(|(start, end)| start != end);
        let mut used: Vec<Qubit> = (touched[0].iter().map(|&qubit| ends[qubit as usize]))
            .chain(touched[1].iter().copied())
            .chain(moved.flat_map(|(&start, &end)| [start, end]))
            .collect();
        used.sort_unstable();
        used.dedup();
        let wire = |qubit: Qubit| used.binary_search(&qubit).map_or(IDLE, |wire| wire as Qubit);
        let inputs: Vec<usize> = (0..inputs).filter(|&input| wire(starts[input]) != IDLE).collect();
        let side = |block: &BlockRef, binding, entry: &[Qubit]| Side {
            block: block.clone(),
            binding,
            entry: inputs.iter().map(|&input| wire(entry[input])).collect(),
        };
        let sides = [
            side(blocks[0], ends.iter().copied().map(wire).collect(), ends),
            side(blocks[1], (0..blocks[1].width()).map(wire).collect(), starts),
        ];
        let forward = usize::from(blocks[0].tally().is_unitary());
        Self { sides, forward, wires: used.len() as u32, inputs, width: ends.len(), bits }
    }

    pub(super) fn steps(&self) -> u128 {
        self.sides[0].block.tally().steps.saturating_add(self.sides[1].block.tally().steps)
    }

    /// Whether even one run would take more than this work.
    pub(super) fn is_past(&self, work: f64) -> bool {
        self.wires > MOST_WIRES || 10.0 * self.steps() as f64 > work
    }

    pub(super) fn is_unitary(&self) -> bool {
        self.sides[self.forward].block.tally().is_unitary()
    }

    /// A machine whose state keeps account of every error.
    fn machine<'a>(
        &self,
        state: State,
        caches: &'a mut Caches,
        choose: &'a mut Choose<'a>,
    ) -> Machine<'a> {
        let mut machine = Machine::new(state, self.bits, caches, choose);
        machine.gate_by_gate = true;
        machine
    }

    fn preparing<'a>(
        &'a self,
        side: usize,
        input: &'a Preparation,
    ) -> impl Iterator<Item = Gate> + 'a {
        self.sides[side].entry.iter().zip(input).map(|(&wire, &[theta, phi])| {
            Gate::new(Kind::U, &[wire], &[theta, phi, 0.0].map(Angle::from_radians))
        })
    }

    /// The state that one circuit alone leaves, and what it leaves in `bits`. Measurements that
    /// those do not await are carried out.
    pub(super) fn run_side(
        &self,
        side: usize,
        input: Start,
        bits: &[Bit],
        limits: Limits,
        choose: &mut Choose,
    ) -> Result<(State, Vec<Reading>)> {
        let state = match input {
            Start::Product(input) => {
                let mut state = State::zero(self.wires, limits)?;
                self.preparing(side, input).try_for_each(|gate| state.gate(&gate))?;
                state
            }
            Start::Tagged(batch) => self.tagged(side, batch, limits)?,
        };
        let (Side { block, binding, .. }, mut caches) = (&self.sides[side], Caches::default());
        let mut machine = self.machine(state, &mut caches, choose);
        machine.run_ops(block, block.ops(), binding, false)?;
        let readings = |machine: &Machine| -> Vec<Reading> {
            bits.iter().map(|&bit| machine.bits[bit as usize]).collect()
        };
        let awaited = outcomes::awaited(&readings(&machine));
        for wire in (0..self.wires).filter(|wire| awaited.binary_search(wire).is_err()) {
            machine.collapse_if_measured(wire)?;
        }
        let readings = readings(&machine);
        Ok((machine.state, readings))
    }

    /// `input`, written out for every qubit of the first circuit.
    pub(super) fn all_angles(&self, input: &Preparation) -> Vec<[f64; 2]> {
        let mut all = vec![[0.0; 2]; self.width];
        self.inputs.iter().zip(input).for_each(|(&qubit, &pair)| all[qubit] = pair);
        all
    }

    pub(super) fn describe(&self, input: &Preparation) -> Input {
        let angles = self.all_angles(input);
        if angles.iter().all(|&[theta, _]| theta == 0.0 || theta == PI) {
            Input::BasisState(BitString(angles.iter().map(|&[theta, _]| theta == PI).collect()))
        } else {
            Input::ProductState(angles)
        }
    }

    fn run(&self, state: State, rng: &mut Rng) -> Result<State> {
        let (forward, backward) = (&self.sides[self.forward], &self.sides[1 - self.forward]);
        let (mut caches, mut choose) = (Caches::default(), |one| Ok(rng.random::<f64>() < one));
        let mut machine = self.machine(state, &mut caches, &mut choose);
        machine.run_unchecked(&forward.block, &forward.binding, false)?;
        machine.run_unchecked(&backward.block, &backward.binding, true)?;
        Ok(machine.state)
    }

    /// The superposition of `batch` on `side`'s entry, each input tagged with its number.
    fn tagged(&self, side: usize, batch: &[Vec<bool>], limits: Limits) -> Result<State> {
        let tag_bits = batch.len().next_power_of_two().ilog2();
        let mut keys = Keys::zeros((self.wires + tag_bits) as usize, batch.len());
        for (number, input) in batch.iter().enumerate() {
            let tag = (0..tag_bits).map(|place| (self.wires + place, number >> place & 1 == 1));
            for (wire, value) in
                self.sides[side].entry.iter().copied().zip(input.clone()).chain(tag)
            {
                set_bit(keys.get_mut(number), wire as usize, value);
            }
        }
        State::new(self.wires + tag_bits, &keys, limits)
    }

    /// Runs all of `batch` at once. The tags keep the inputs from interfering.
    pub(super) fn run_batch(
        &self,
        batch: &[Vec<bool>],
        limits: Limits,
        rng: &mut Rng,
    ) -> Result<Returned> {
        let mut state = self.run(self.tagged(self.forward, batch, limits)?, rng)?;
        let all: Vec<Qubit> = (0..state.qubits()).collect();
        let (listing, wires) = (state.listing(&all)?, self.wires as usize);
        let mut input_on = vec![None; wires];
        for (input, &wire) in self.sides[1 - self.forward].entry.iter().enumerate() {
            input_on[wire as usize] = Some(input);
        }
        let (mut entries, scale) = (vec![(Complex64::ZERO, 0.0); batch.len()], batch.len() as f64);
        for (at, amplitude) in listing.non_zero() {
            let tag = (wires..all.len())
                .rev()
                .fold(0, |tag, p| 2 * tag + usize::from(listing.bit(at, p)));
            let expected = |wire: usize| input_on[wire].is_some_and(|input| batch[tag][input]);
            if (0..wires).all(|wire| listing.bit(at, wire) == expected(wire)) {
                entries[tag].0 = amplitude * scale.sqrt();
            } else {
                entries[tag].1 += amplitude.norm_sqr() * scale;
            }
        }
        entries.iter_mut().for_each(|entry| entry.1 = f64::sqrt(entry.1));
        let (unlisted, drift) = (listing.negligible_norm(), state.drift());
        let error = drift.rounded + (drift.dropped + unlisted) * scale.sqrt();
        let effort = state.sparse().map(|sparse| (sparse.work, sparse.peak));
        Ok(Returned { entries, error, effort })
    }

    /// An input of `batch` that did not come back, or came back with another phase than the
    /// judge's reference, which the first batch sets.
    pub(super) fn judge(
        &self,
        batch: &[Vec<bool>],
        returned: &Returned,
        judge: &mut Judge,
        limits: Limits,
    ) -> Option<Counterexample> {
        let entries = || batch.iter().zip(&returned.entries);
        let lost: f64 = returned.entries.iter().map(|entry| entry.1 * entry.1).sum();
        judge.total[0] += (lost.sqrt() + returned.error * (batch.len() as f64).sqrt()).powi(2);
        let strayed = entries().find(|(_, entry)| judge.is_too_far(entry.1, returned.error));
        if let Some((input, (kept, lost))) = strayed {
            let outputs = self.output(0, input, limits).zip(self.output(1, input, limits));
            return Some(Counterexample::BasisState {
                input: self.text(input),
                distance: lost / lost.hypot(kept.norm()),
                outputs: outputs.map(Into::into),
            });
        }
        // Measurements give each run a phase of its own, and may wipe inputs out.
        if judge.reference.is_none() || !self.is_unitary() {
            let (input, entry) = entries().find(|(_, entry)| entry.0.norm() > 0.5)?;
            judge.reference = Some((input.clone(), entry.0, returned.error));
        }
        let (first, phase, error) = judge.reference.clone()?;
        let (input, (own, _)) = entries().find(|(_, entry)| {
            let gap = (entry.0 - phase).norm();
            judge.total[1] = judge.total[1].max(gap + returned.error);
            judge.is_too_far(gap, error + returned.error)
        })?;
        let turn = if self.forward == 1 { own / phase } else { (own / phase).conj() };
        Some(Counterexample::Superposition {
            inputs: [self.text(&first), self.text(input)],
            relative_phase: ((turn.norm() - 1.0).abs() <= judge.tolerance).then(|| turn.arg()),
        })
    }

    fn text(&self, input: &[bool]) -> BitString {
        let mut bits = vec![false; self.width];
        self.inputs.iter().zip(input).for_each(|(&qubit, &value)| bits[qubit] = value);
        BitString(bits)
    }

    /// What one circuit makes of `input`, on its own qubits, if that is one basis state.
    fn output(&self, side: usize, input: &[bool], limits: Limits) -> Option<BitString> {
        let Side { block, binding, .. } = &self.sides[side];
        let state = self.tagged(side, &[input.to_vec()], limits).ok()?;
        let (mut caches, mut choose) = (Caches::default(), |one| Ok(one > 0.5));
        let mut machine = self.machine(state, &mut caches, &mut choose);
        machine.run_unchecked(block, binding, false).ok()?;
        let all: Vec<Qubit> = (0..self.wires).collect();
        let listing = machine.state.listing(&all).ok()?;
        let mut states = listing.non_zero();
        let (only, _) = states.next().filter(|_| states.next().is_none())?;
        let value = |&wire: &Qubit| wire != IDLE && listing.bit(only, wire as usize);
        Some(BitString(binding.iter().map(value).collect()))
    }

    /// Runs a state drawn evenly from all that the inputs can be in, and bounds how far it comes
    /// back from itself times `phase`. Where that is not given, it is set to the best one.
    pub(super) fn try_any_state(
        &self,
        phase: &mut Option<Complex64>,
        limits: Limits,
        rng: &mut Rng,
    ) -> Result<f64> {
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let mut input: Vec<Complex64> =
            (0..1usize << self.inputs.len()).map(|_| Complex64::new(normal(), normal())).collect();
        let norm = input.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt();
        input.iter_mut().for_each(|amplitude| *amplitude /= norm);
        let [entry, exit] = [self.forward, 1 - self.forward].map(|side| &self.sides[side].entry);
        let spread = |at: usize| entry.iter().enumerate().map(|(k, w)| (at >> k & 1) << w).sum();
        let amplitudes = input.iter().enumerate().map(|(at, &amplitude)| (spread(at), amplitude));
        let mut state = self.run(State::dense(self.wires, amplitudes, limits)?, rng)?;

        let spare = (0..self.wires).filter(|wire| !exit.contains(wire));
        let order: Vec<Qubit> = exit.iter().copied().chain(spare).collect();
        let listing = state.listing(&order)?;
        let (mut output, mut strayed) = (vec![Complex64::ZERO; input.len()], 0.0);
        for at in (0..listing.len()).filter(|&at| listing.amplitude(at) != Complex64::ZERO) {
            let index: usize = (0..order.len()).map(|k| usize::from(listing.bit(at, k)) << k).sum();
            match output.get_mut(index) {
                Some(amplitude) => *amplitude += listing.amplitude(at),
                None => strayed += listing.amplitude(at).norm_sqr(),
            }
        }
        let pairs = || input.iter().zip(&output);
        let overlap: Complex64 = pairs().map(|(before, after)| before.conj() * after).sum();
        let phase = *phase.get_or_insert(Complex64::cis(overlap.arg()));
        let moved: f64 = pairs().map(|(before, after)| (after - before * phase).norm_sqr()).sum();
        let drift = state.drift();
        Ok((moved + strayed).sqrt() + 2.0 * drift.rounded + drift.dropped + f64::EPSILON)
    }

    /// Runs a random product state. It overlaps every basis state about equally, so a difference
    /// anywhere moves it.
    pub(super) fn try_product_state(
        &self,
        judge: &mut Judge,
        limits: Limits,
        rng: &mut Rng,
    ) -> Result<Option<Counterexample>> {
        let input: Preparation = self.inputs.iter().map(|_| random_turn(rng)).collect();
        let preparation = |side: usize| self.preparing(side, &input);
        let mut state = State::zero(self.wires, limits)?;
        preparation(self.forward).try_for_each(|gate| state.gate(&gate))?;
        let mut state = self.run(state, rng)?;
        preparation(1 - self.forward).filter_map(Gate::inverse).try_for_each(|g| state.gate(&g))?;
        let all: Vec<Qubit> = (0..self.wires).collect();
        let listing = state.listing(&all)?;
        let moved =
            listing.non_zero().filter(|&(at, _)| (0..all.len()).any(|w| listing.bit(at, w)));
        let distance = moved.map(|(_, amplitude)| amplitude.norm_sqr()).sum::<f64>().sqrt();
        let (unlisted, drift) = (listing.negligible_norm(), state.drift());
        let too_far = judge.is_too_far(distance, unlisted + drift.rounded + drift.dropped);
        Ok(too_far
            .then(|| Counterexample::ProductState { angles: self.all_angles(&input), distance }))
    }
}
