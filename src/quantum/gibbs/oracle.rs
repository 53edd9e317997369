//! The `oracle` sampler: sum the scores from lookups, rotate flags by them, and amplify the flags.

use std::sync::Arc;

use qgibbs_circuit::ir::{BlockRef, Builder, Kind, Op, Program, Qubit, Role};
use qgibbs_learn::game::payoff::{ExactScores, Payoff, Query};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::random::Rng;

use super::acceptance::Acceptance;
use super::backend::Built;
use super::scores::{ScoreCircuit, Subtraction};
use super::{Backend, Circuit, Execution, Purpose, Settings, one_shot};
use crate::quantum::amplify::{self, Start, peak_rounds, success_after};
use crate::quantum::blocks::{address_bits, bit_length, controlled, declare_like};
use crate::quantum::{measured, number};

/// When a game's lookups are chosen, room is kept for deficits this much wider than an entry.
const PLANNED_GROWTH: usize = 24;
const WIDEST_DEFICIT: usize = 62;
/// A ceiling is set this many nats above the best score measured.
const MARGIN_NATS: f64 = 0.5;

/// The score by which a ceiling is set above the best one measured.
pub(super) fn margin(step: f64) -> f64 {
    (MARGIN_NATS / step).min(1e15)
}

/// What a circuit amplifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Criterion {
    /// A Gibbs sample, taking no score to be above `ceiling`.
    Gibbs {
        ceiling: i64,
    },
    Above {
        threshold: i64,
    },
}

impl Criterion {
    /// What the circuit subtracts each score from.
    fn reference(self) -> i64 {
        let (Self::Gibbs { ceiling: reference } | Self::Above { threshold: reference }) = self;
        reference
    }

    fn purpose(self) -> Purpose {
        match self {
            Self::Gibbs { .. } => Purpose::Sampling,
            Self::Above { .. } => Purpose::MaximumFinding,
        }
    }
}

/// What a circuit measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ScoreReading {
    pub(super) outcome: usize,
    /// Whether the outcome passed the test.
    pub(super) success: bool,
    pub(super) score: i64,
}

/// What the circuits of one game share.
pub(super) struct Oracle {
    payoff: Payoff,
    settings: Settings,
    /// The largest magnitude in each column, which bounds the scores without computing any.
    column_bounds: Vec<u128>,
    scores: ScoreCircuit,
    sampling: Sampling,
    searching: Start,
    /// For each purpose and number of rounds, a circuit and the deficits that it was built around.
    frames: Vec<((Purpose, u64), Program, BlockRef)>,
    exact: ExactScores,
}

/// The circuits of one query.
pub(super) struct OracleCircuits<'a> {
    oracle: &'a mut Oracle,
    query: &'a Query<'a>,
    subtraction: Subtraction,
    /// The block that computes deficits for the last test, kept for the next with other rounds.
    deficits: Option<(Criterion, BlockRef)>,
    built: Built<(Criterion, u64)>,
    /// For emulation: the last test, each outcome's chance of passing it, and their sum.
    chances: Option<(Criterion, Vec<f64>, f64)>,
}

/// The parts of a sampling circuit that only the step and the deficit's width change.
pub(super) struct Sampling {
    step: f64,
    acceptance: Acceptance,
    start: Start,
    /// The block on (deficit, near) that sets `near`.
    window: BlockRef,
    mark: BlockRef,
    index_bits: usize,
}

impl Sampling {
    pub(super) fn new(
        payoff: &Payoff,
        width: usize,
        signed: bool,
        step: f64,
        tolerance: f64,
    ) -> Self {
        let acceptance = Acceptance::new(width, signed, step, payoff.outcomes(), tolerance);
        let mut builder = Builder::default();
        let flags = builder.register("flags", acceptance.flags());
        controlled::negate_if_all(&mut builder, &flags);
        let mark = builder.finish("mark_accepted", Role::Reflection);
        let mut builder = Builder::default();
        let deficit = builder.register("deficit", width);
        let near = builder.register("near", acceptance.near_qubits());
        acceptance.test_window(&mut builder, &deficit, &near);
        let window = builder.finish("test_window", Role::Plain);
        let index_bits = address_bits(payoff.rows()) + usize::from(payoff.is_mirrored());
        Self { step, start: start(payoff, flags.len()), acceptance, window, mark, index_bits }
    }

    pub(super) fn near_qubits(&self) -> usize {
        self.acceptance.near_qubits()
    }

    /// The qubits of the index, the flags and the ancillas, beside a deficit of `width` bits.
    pub(super) fn qubits_beside_deficit(&self, width: usize) -> usize {
        let flags = self.acceptance.flags();
        let ancillas = self.start.ancillas().max(width.saturating_sub(2));
        self.index_bits + flags + usize::from(flags > 1) + self.near_qubits() + ancillas
    }

    pub(super) fn chance(&self, deficit: i64) -> f64 {
        self.acceptance.chance(deficit)
    }

    pub(super) fn test_window(&self, builder: &mut Builder, deficit: &[Qubit], near: &[Qubit]) {
        if !near.is_empty() {
            builder.call(&self.window, &[deficit, near]);
        }
    }

    /// `deficits` is a block on (index, ..., near) that leaves them on its qubits `deficit`.
    /// The last pass is never undone: what it leaves behind does not change what is measured.
    fn circuit(
        &self,
        deficits: &BlockRef,
        deficit: &[Qubit],
        rounds: u64,
        measure_deficit: bool,
    ) -> Program {
        let Self { acceptance, start, mark, .. } = self;
        let mut builder = Builder::default();
        let wires = declare_like(&mut builder, deficits);
        let (index, near) = (&wires[..self.index_bits], &wires[wires.len() - self.near_qubits()..]);
        let flags = builder.register("flags", acceptance.flags());
        let all_flags = builder.register("all_flags", usize::from(flags.len() > 1));
        let weigh = |builder: &mut Builder| {
            builder.call(deficits, &[&wires]);
            builder.call(acceptance.rotation(), &[deficit, near, &flags]);
        };
        start.amplify(&mut builder, index, &flags, rounds, |builder| {
            builder.within(weigh, |builder| builder.call(mark, &[&flags]));
        });
        weigh(&mut builder);
        match (&flags[..], &all_flags[..]) {
            (&[a, b], &[all]) => builder.gate(Kind::And, &[a, b, all]),
            (_, &[all]) => controlled::flip_if_all(&mut builder, &flags, all),
            _ => {}
        }
        let accept = if all_flags.is_empty() { &flags } else { &all_flags };
        let registers = [("index", index), ("accept", accept), ("deficit", deficit)];
        measured(builder, &registers[..2 + usize::from(measure_deficit)])
    }

    /// The circuit with the fewest two-qubit gates for each accepted sample, and its chance of
    /// success, from a chance of `initial` without amplification.
    pub(super) fn cheapest(
        &self,
        deficits: &BlockRef,
        deficit: &[Qubit],
        initial: f64,
    ) -> (Program, f64) {
        let circuit = |rounds| {
            (self.circuit(deficits, deficit, rounds, false), success_after(initial, rounds))
        };
        (1..=peak_rounds(initial)).map(circuit).fold(circuit(0), cheaper)
    }
}

fn start(payoff: &Payoff, flags: usize) -> Start {
    Start::uniform(payoff.rows(), address_bits(payoff.rows()), payoff.is_mirrored().into(), flags)
}

fn replace_callee(ops: &mut [Op], old: &BlockRef, new: &BlockRef) {
    for op in ops {
        match op {
            Op::Call(call) if Arc::ptr_eq(&call.block, old) => call.block = new.clone(),
            Op::Repeat { body, .. } => replace_callee(body, old, new),
            Op::Within(within) => replace_callee(&mut within.compute, old, new),
            _ => {}
        }
    }
}

fn deficit_width(largest: u128, signed: bool) -> Result<usize> {
    Some(bit_length(largest).max(1) + usize::from(signed))
        .filter(|&width| width <= WIDEST_DEFICIT)
        .ok_or_else(|| Error::limit(format!("the scores need more than {WIDEST_DEFICIT} bits")))
}

impl Oracle {
    pub(super) fn new(payoff: Payoff, settings: &Settings) -> Self {
        let width = payoff.encoding().bits.max(8) + PLANNED_GROWTH;
        let sampling = Sampling::new(&payoff, width, true, 1e-3, settings.tolerance);
        let lookups = payoff.columns().div_ceil(2);
        Self::planned(payoff, settings, sampling, width, lookups)
    }

    fn planned(
        payoff: Payoff,
        settings: &Settings,
        sampling: Sampling,
        width: usize,
        lookups: usize,
    ) -> Self {
        let taken = sampling.qubits_beside_deficit(width) + width + payoff.encoding().bits;
        let spare = settings.qubit_limit().saturating_sub(taken);
        let bound = |column| payoff.column(column).iter().map(|entry| entry.unsigned_abs()).max();
        Self {
            settings: *settings,
            column_bounds: (0..payoff.columns())
                .map(|column| bound(column).unwrap_or(0).into())
                .collect(),
            scores: ScoreCircuit::new(&payoff, lookups, spare, settings.polish()),
            sampling,
            searching: start(&payoff, 0),
            frames: Vec::new(),
            exact: ExactScores::default(),
            payoff,
        }
    }

    pub(super) fn pose<'a>(&'a mut self, query: &'a Query) -> Result<OracleCircuits<'a>> {
        let terms = query.strategy.support().iter();
        let bound: u128 = terms
            .map(|&(column, weight)| self.column_bounds[column] * u128::from(weight.unsigned_abs()))
            .sum();
        // A ceiling is an earlier score, or at most a margin above one.
        let largest = 2 * (bound + u128::from(query.bonus.unsigned_abs()));
        let width = deficit_width(largest + margin(query.step) as u128, true)?;
        let width = width.max(self.scores.width());
        if width != self.scores.width() || query.step != self.sampling.step {
            self.sampling =
                Sampling::new(&self.payoff, width, true, query.step, self.settings.tolerance);
            self.frames.clear();
        }
        self.pose_at_width(query, width)
    }

    fn pose_at_width<'a>(
        &'a mut self,
        query: &'a Query,
        width: usize,
    ) -> Result<OracleCircuits<'a>> {
        let subtraction = self.scores.subtraction(&self.payoff, query, width)?;
        let (deficits, built, chances) = Default::default();
        Ok(OracleCircuits { oracle: self, query, subtraction, deficits, built, chances })
    }

    /// The block on the score wires, and `near` when sampling, that computes `test`'s deficits.
    fn deficits(&self, subtraction: &Subtraction, test: Criterion) -> BlockRef {
        let mut builder = Builder::default();
        let wires = self.scores.declare(&mut builder);
        let sampling = test.purpose() == Purpose::Sampling;
        let near = builder
            .register("near", usize::from(sampling) * self.sampling.acceptance.near_qubits());
        self.scores.write_deficit(&mut builder, &wires, subtraction, test.reference());
        self.sampling.test_window(&mut builder, &wires.deficit, &near);
        builder.finish("compute_deficit", Role::Plain)
    }

    fn circuit(&mut self, deficits: &BlockRef, purpose: Purpose, rounds: u64) -> Circuit {
        let frame = self.frames.iter().find(|(built_for, _, old)| {
            *built_for == (purpose, rounds) && old.width() == deficits.width()
        });
        let program = if let Some((_, frame, old)) = frame {
            let mut ops = frame.main.ops().to_vec();
            replace_callee(&mut ops, old, deficits);
            frame.with_main(frame.main.with_ops(ops))
        } else {
            let program = match purpose {
                Purpose::Sampling => {
                    self.sampling.circuit(deficits, &self.deficit_qubits(), rounds, true)
                }
                Purpose::MaximumFinding => self.searching_circuit(deficits, rounds),
            };
            self.frames.push(((purpose, rounds), program.clone(), deficits.clone()));
            program
        };
        let effort = simulation_effort(&program, self.payoff.outcomes(), rounds);
        Circuit { program, purpose, stand_in: None, effort }
    }

    fn deficit_qubits(&self) -> Vec<Qubit> {
        self.scores.declare(&mut Builder::default()).deficit
    }

    /// A score is above the threshold exactly when its deficit is negative.
    fn searching_circuit(&self, deficits: &BlockRef, rounds: u64) -> Program {
        let mut builder = Builder::default();
        let wires = self.scores.declare(&mut builder);
        let compute = |builder: &mut Builder| builder.call(deficits, &[&wires.all()]);
        self.searching.amplify(&mut builder, &wires.index, &[], rounds, |builder| {
            builder.within(compute, |builder| {
                builder.each(Kind::Z, &wires.deficit[wires.deficit.len() - 1..])
            });
        });
        compute(&mut builder);
        measured(builder, &[("index", &wires.index), ("deficit", &wires.deficit)])
    }

    fn decode(&self, test: Criterion, bits: &[bool]) -> ScoreReading {
        let (rows, width) = (self.payoff.rows(), self.scores.width());
        let (address, rest) = bits.split_at(address_bits(rows));
        let outcome =
            number(address) as usize + if self.payoff.is_mirrored() && rest[0] { rows } else { 0 };
        let (before, deficit) = bits.split_at(bits.len() - width);
        let deficit = (number(deficit) << (64 - width)) as i64 >> (64 - width);
        let success = match test {
            Criterion::Gibbs { .. } => before[before.len() - 1],
            Criterion::Above { .. } => deficit < 0,
        };
        ScoreReading { outcome, success, score: test.reference() - deficit }
    }
}

/// Roughly the nanoseconds that simulating an amplified score circuit takes.
pub(super) fn simulation_effort(program: &Program, outcomes: usize, rounds: u64) -> f64 {
    // The scores are simulated once, 256 states at a time; each pass rotates and reflects.
    let (passes, states) = (2.0 * rounds as f64 + 1.0, 4.0 * outcomes as f64);
    program.main.tally().steps as f64 / passes * (4.0 + states / 256.0) + passes * states * 300.0
}

impl OracleCircuits<'_> {
    pub(super) fn circuit(&mut self, test: Criterion, rounds: u64) -> &Circuit {
        self.built.get((test, rounds), || {
            self.deficits.take_if(|(built_for, _)| *built_for != test);
            let build = || (test, self.oracle.deficits(&self.subtraction, test));
            let (_, deficits) = self.deficits.get_or_insert_with(build);
            self.oracle.circuit(deficits, test.purpose(), rounds)
        })
    }

    pub(super) fn run(
        &mut self,
        test: Criterion,
        rounds: u64,
        backend: &mut dyn Backend,
        rng: &mut Rng,
    ) -> Result<ScoreReading> {
        if let Execution::Measured(bits) = backend.run(self.circuit(test, rounds), rng)? {
            return Ok(self.oracle.decode(test, &bits));
        }
        let (chances, total) = self.chances(test);
        let (outcome, success) = amplify::emulate(chances, total, rounds, rng);
        Ok(ScoreReading { outcome, success, score: self.oracle.exact.scores()[outcome] })
    }

    /// Each outcome's chance of passing `test` before amplification, and their sum.
    fn chances(&mut self, test: Criterion) -> (&[f64], f64) {
        let Oracle { exact, payoff, sampling, .. } = &mut *self.oracle;
        if self.chances.is_none() {
            exact.update(payoff, self.query);
        }
        self.chances.take_if(|(computed_for, ..)| *computed_for != test);
        let (_, chances, total) = self.chances.get_or_insert_with(|| {
            let scores = exact.scores().iter();
            let chances: Vec<f64> = match test {
                Criterion::Gibbs { ceiling } => {
                    scores.map(|score| sampling.acceptance.chance(ceiling - score)).collect()
                }
                Criterion::Above { threshold } => {
                    scores.map(|&score| f64::from(score > threshold)).collect()
                }
            };
            let total = chances.iter().sum();
            (test, chances, total)
        });
        (chances, *total)
    }
}

/// The circuit with the fewest two-qubit gates for each accepted sample.
pub(super) fn standalone(
    payoff: Payoff,
    query: &Query,
    settings: &Settings,
) -> Result<(Program, f64)> {
    let mut exact = ExactScores::default();
    exact.update(&payoff, query);
    let (least, ceiling) =
        exact.scores().iter().fold((i64::MAX, i64::MIN), |(l, c), &s| (l.min(s), c.max(s)));
    let width = deficit_width(ceiling.abs_diff(least).into(), false)?;
    let sampling = Sampling::new(&payoff, width, false, query.step, settings.tolerance);
    let wide = one_shot::circuit(&payoff, query, &exact.gibbs_weights(query.step), settings);
    let mut oracle =
        Oracle::planned(payoff, settings, sampling, width, query.strategy.support().len());
    let mut posed = oracle.pose_at_width(query, width)?;

    let test = Criterion::Gibbs { ceiling };
    let initial = posed.chances(test).1 / exact.scores().len() as f64;
    let deficits = posed.oracle.deficits(&posed.subtraction, test);
    let narrow = oracle.sampling.cheapest(&deficits, &oracle.deficit_qubits(), initial);
    Ok(wide.into_iter().fold(narrow, cheaper))
}

/// Of two circuits with their chances of success, the one with fewer gates for each sample.
fn cheaper(first: (Program, f64), second: (Program, f64)) -> (Program, f64) {
    let price =
        |(program, success): &(Program, f64)| program.main.tally().two_qubit as f64 / success;
    if price(&second) < price(&first) { second } else { first }
}
