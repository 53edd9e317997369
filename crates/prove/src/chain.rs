//! A chain of circuits, each equal to the last by an exact rule.

use std::collections::BTreeSet;

use qgibbs_circuit::ir::{Bit, BlockRef, Op, Program, Qubit};

use crate::layout::{Layout, Moves};
use crate::lemma::Lemma;
use crate::rules::{Change, Given, Outcome, Pair, Prover, Stuck};

/// The work allowed, in about a nanosecond: a reserve that all steps share, and for each step more
/// for each operation written.
const WORK: [f64; 2] = [4e9, 1e5];

/// The same for a try to skip over several steps, which leaves the reserve alone.
const HASTY_WORK: [f64; 2] = [1e8, 2e4];

/// Two nested circuits that no rule pairs up are written out, if they have at most these steps.
const MOST_FLAT_STEPS: usize = 2_000_000;

/// No two circuits are further apart.
const FARTHEST: f64 = 2.0;

/// What the compiler says of a pass. Nothing of it is trusted.
pub struct Link<'a> {
    pub pass: &'a str,
    pub change: Change,
    /// Where the qubits of the circuit before the pass lie in the one after it.
    pub layout: Layout,
    /// The proof of this step, if it has been made already.
    pub lemma: Option<&'a Lemma>,
    /// The circuit after the pass.
    pub circuit: Box<dyn Fn() -> Program + 'a>,
}

/// The inputs that a proof is for. Qubits that only the compiled circuit has always start at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inputs {
    Any,
    /// Those with each qubit at 0 that the circuit resets before it does anything else to it.
    ResetAtZero,
    AllZero,
}

impl Inputs {
    /// Whether each qubit of `program` starts at 0.
    pub(crate) fn zeros(self, program: &Program) -> Vec<bool> {
        let mut zero = vec![self == Self::AllZero; program.qubits() as usize];
        if self == Self::ResetAtZero {
            let resets = opening_resets(program.main.ops(), program.qubits());
            resets.into_iter().for_each(|qubit| zero[qubit as usize] = true);
        }
        zero
    }
}

/// The qubits that are reset before anything else is done to them.
pub(crate) fn opening_resets(ops: &[Op], qubits: u32) -> BTreeSet<Qubit> {
    let (mut used, mut resets) = (vec![false; qubits as usize], BTreeSet::new());
    for op in ops.iter().filter(|op| !matches!(op, Op::Barrier(_))) {
        if let Op::Reset(qubit) = *op
            && !used[qubit as usize]
        {
            resets.insert(qubit);
        }
        op.for_each_nested(&mut |op| op.own_qubits().iter().for_each(|&q| used[q as usize] = true));
    }
    resets
}

pub(crate) struct Failure {
    pub(crate) reason: String,
    pub(crate) pass: String,
    /// The circuit after the pass and its moves, if both are well-formed.
    pub(crate) after: Option<(Program, Moves)>,
    pub(crate) change: Change,
}

/// A step of a proof, and the circuit that it ends at.
#[derive(Clone, Debug)]
pub(crate) struct Proved {
    pub(crate) pass: String,
    pub(crate) change: Change,
    pub(crate) layout: Layout,
    pub(crate) circuit: Program,
}

pub(crate) struct Chain {
    given: Given,
    /// The last circuit that is proved, and whether each of its qubits starts at 0.
    pub(crate) circuit: Program,
    pub(crate) zero: Vec<bool>,
    moves: Moves,
    has_promises: bool,
    /// The most bits that any circuit so far has.
    bits: Bit,
    effort: f64,
    reserve: f64,
    pub(crate) distance: f64,
    /// The part of the distance that is from steps which approximate.
    pub(crate) approximated: f64,
    pub(crate) steps: Vec<Proved>,
}

/// Both blocks written out, unless both are flat already or one is too long.
pub(crate) fn flattened(blocks: [&BlockRef; 2], most_steps: usize) -> Option<[BlockRef; 2]> {
    let mut is_nested = false;
    for op in blocks.iter().flat_map(|block| block.ops()) {
        op.for_each_nested(&mut |op| {
            is_nested |= matches!(op, Op::Call(_) | Op::Repeat { .. } | Op::Within(_));
        });
    }
    let fits = blocks.iter().all(|block| block.tally().steps <= most_steps as u128);
    let [first, second] =
        (is_nested && fits).then(|| blocks.map(|own| own.flattened(most_steps)))?;
    Some([first.ok()?, second.ok()?])
}

impl Chain {
    pub(crate) fn new(input: &Program, zero: Vec<bool>, has_promises: bool, effort: f64) -> Self {
        Self {
            given: Given::of([input]),
            circuit: input.clone(),
            zero,
            moves: Moves::default(),
            has_promises,
            bits: input.bit_count(),
            effort,
            reserve: effort * WORK[0],
            distance: 0.0,
            approximated: 0.0,
            steps: Vec::new(),
        }
    }

    /// Where the first `qubits` of the input lie in the last circuit.
    pub(crate) fn layout(&self, qubits: u32) -> Layout {
        self.moves.layout(qubits as usize)
    }

    /// Proves the circuit after the last of `links`, in one step if it can and else by halves.
    pub(crate) fn follow(&mut self, links: &[Link]) -> Result<(), Box<Failure>> {
        match self.step(links) {
            Err(_) if links.len() > 1 => {
                let (early, late) = links.split_at(links.len() / 2);
                self.follow(early)?;
                self.follow(late)
            }
            done => done,
        }
    }

    fn step(&mut self, links: &[Link]) -> Result<(), Box<Failure>> {
        let Some(&Link { pass, change, lemma, ref circuit, .. }) = links.last() else {
            return Ok(());
        };
        // The leeway of an approximation would take what the steps before it moved for an error.
        let change =
            if links.len() > 1 && change == Change::Approximation { Change::Gates } else { change };
        let failure = |reason: &str, after| {
            let reason = format!("the step `{}` {reason}", pass.escape_debug());
            Box::new(Failure { reason, pass: pass.into(), after, change })
        };
        let moves = links
            .iter()
            .try_fold(Moves::default(), |all, link| Some(all.then(&Moves::of(&link.layout)?)))
            .ok_or_else(|| failure("puts two qubits on one wire", None))?;
        let after = circuit();
        if after.main.id() == self.circuit.main.id() && moves.layout(moves.len()).is_identity() {
            return Ok(());
        }
        after.verify().map_err(|fault| failure(&format!("is ill-formed: {fault}"), None))?;

        let written = |program: &Program| -> usize {
            program.blocks().iter().map(|block| block.ops().len()).sum()
        };
        let size = self.effort * (written(&self.circuit) + written(&after)) as f64;
        let work = match links.len() {
            1 => self.reserve + WORK[1] * size,
            _ => self.effort * HASTY_WORK[0] + HASTY_WORK[1] * size,
        };
        let mut prover = Prover::new(&self.given, change, self.bits, work as u64);
        (prover.is_hasty, prover.has_promises) = (links.len() > 1, self.has_promises);
        let mut compare = |[first, second]: [&BlockRef; 2]| -> (Outcome, Vec<bool>) {
            let pair = Pair::new([first.ops(), second.ops()], after.qubits(), &moves, &self.zero);
            let is_in_place = pair.start == pair.end && pair.start.is_sorted();
            let known = lemma.filter(|_| is_in_place);
            let known = known.and_then(|lemma| lemma.distance_between([first, second]));
            prover.keeps_promises &= known.is_none();
            (known.map_or_else(|| prover.equal(&pair), Ok), pair.zero)
        };
        let mains = [&self.circuit.main, &after.main];
        let (mut outcome, zero) = compare(mains);
        let is_stuck = outcome == Err(Stuck::Open) && links.len() == 1;
        if let Some([a, b]) = is_stuck.then(|| flattened(mains, MOST_FLAT_STEPS)).flatten() {
            outcome = compare([&a, &b]).0;
        }
        if links.len() == 1 {
            self.reserve = self.reserve.min(prover.work as f64);
        }
        let distance = match outcome {
            Ok(distance) if distance >= 0.0 => distance,
            Err(Stuck::Effort) => {
                return Err(failure(
                    "takes more work to check than is allowed",
                    Some((after, moves)),
                ));
            }
            _ => return Err(failure("follows from none of the rules", Some((after, moves)))),
        };
        // What was checked on a flat form says nothing of the blocks' clean registers.
        self.has_promises &= prover.keeps_promises && !is_stuck;
        self.distance = (self.distance + distance).min(FARTHEST);
        let lemmas = links.iter().filter_map(|link| link.lemma);
        self.approximated += match change {
            Change::Approximation => distance,
            _ => lemmas.map(|lemma| lemma.approximated).sum::<f64>().min(distance),
        };
        self.bits = self.bits.max(after.bit_count());
        (self.zero, self.moves) = (zero, self.moves.then(&moves));
        let passes: Vec<&str> = links.iter().map(|link| link.pass).collect();
        let layout = Some(moves.layout(moves.len())).filter(|layout| !layout.is_identity());
        let (pass, layout) = (passes.join(", "), layout.unwrap_or_default());
        self.steps.push(Proved { pass, change, layout, circuit: after.clone() });
        self.circuit = after;
        Ok(())
    }
}
