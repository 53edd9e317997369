//! The `oracle` sampler: sum the scores from lookups, rotate flags by them, and amplify the flags.

use std::sync::Arc;

use rand::RngExt;

use super::acceptance::Acceptance;
use super::scores::ScoreCircuit;
use super::{Ceiling, Job, Reading, Scheme, Settings};
use crate::circuit::ir::{BlockRef, Builder, Kind, Op, Program, Role};
use crate::game::payoff::{ExactScores, Payoff, Query};
use crate::quantum::amplify::{Start, peak_rounds, success_after};
use crate::quantum::blocks::{address_bits, bit_length, controlled};
use crate::quantum::{measured, number};
use crate::support::error::{Error, Result};
use crate::support::random::{Rng, weighted_index};

/// When a game's lookups are chosen, room is kept for deficits this much wider than an entry.
const PLANNED_GROWTH: usize = 24;
const WIDEST_DEFICIT: usize = 62;

pub(super) struct Oracle {
    payoff: Payoff,
    settings: Settings,
    /// The largest magnitude in each column, which bounds the scores without computing any.
    column_bounds: Vec<u128>,
    scores: ScoreCircuit,
    sampling: Sampling,
    searching: Start,
    /// The block that computes deficits for the last job, kept for the next with other rounds.
    deficits: Option<(Job, BlockRef)>,
    /// For each kind of job and its rounds, a circuit and the deficits that it was built around.
    frames: Vec<(Job, Program, BlockRef)>,
    exact: ExactScores,
    /// For emulation: the last job, each outcome's chance of success in it, and their sum.
    chances: Option<(Job, Vec<f64>, f64)>,
}

/// The parts of a sampling circuit that only the step and the deficit's width change.
struct Sampling {
    step: f64,
    acceptance: Acceptance,
    start: Start,
    /// The block on (deficit, near) that sets `near`.
    window: BlockRef,
    mark: BlockRef,
}

impl Sampling {
    fn new(payoff: &Payoff, width: usize, signed: bool, step: f64, tolerance: f64) -> Self {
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
        Self { step, start: start(payoff, flags.len()), acceptance, window, mark }
    }
}

fn start(payoff: &Payoff, flags: usize) -> Start {
    Start::uniform(payoff.rows(), address_bits(payoff.rows()), payoff.is_mirrored().into(), flags)
}

/// `job` without its rounds, on which neither the deficits nor the chances depend.
fn unamplified(job: Job) -> Job {
    match job {
        Job::Sample { ceiling, .. } => Job::Sample { ceiling, rounds: 0 },
        Job::Estimate { .. } => unreachable!("its scores are exact"),
        Job::Exceed { threshold, .. } => Job::Exceed { threshold, rounds: 0 },
    }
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
        let (bits, acceptance) = (payoff.encoding().bits, &sampling.acceptance);
        let index = address_bits(payoff.rows()) + usize::from(payoff.is_mirrored());
        let flags =
            acceptance.flags() + usize::from(acceptance.flags() > 1) + acceptance.near_qubits();
        let ancillas = sampling.start.ancillas().max(width.saturating_sub(2));
        let spare = settings.qubit_limit().saturating_sub(index + width + bits + flags + ancillas);
        let polish =
            if settings.optimize { crate::backend::opt::reversible } else { BlockRef::clone };
        let bound = |column| payoff.column(column).iter().map(|entry| entry.unsigned_abs()).max();
        Self {
            settings: *settings,
            column_bounds: (0..payoff.columns())
                .map(|column| bound(column).unwrap_or(0).into())
                .collect(),
            scores: ScoreCircuit::new(&payoff, lookups, spare, polish),
            sampling,
            searching: start(&payoff, 0),
            deficits: None,
            frames: Vec::new(),
            exact: ExactScores::default(),
            chances: None,
            payoff,
        }
    }

    /// The block on the score wires, and `near` when sampling, that computes `job`'s deficits.
    fn deficits(&mut self, job: Job) -> BlockRef {
        let job = unamplified(job);
        if let Some((_, block)) = self.deficits.as_ref().filter(|(built_for, _)| *built_for == job)
        {
            return block.clone();
        }
        let mut builder = Builder::default();
        let wires = self.scores.declare(&mut builder);
        let (reference, near) = match job {
            Job::Sample { ceiling, .. } => (ceiling, self.sampling.acceptance.near_qubits()),
            Job::Estimate { .. } => unreachable!("its scores are exact"),
            Job::Exceed { threshold, .. } => (threshold, 0),
        };
        let near = builder.register("near", near);
        self.scores.start(&mut builder, &wires, reference);
        builder.call(self.scores.subtraction(), &[&wires.all()]);
        if !near.is_empty() {
            builder.call(&self.sampling.window, &[&wires.deficit, &near]);
        }
        self.deficits.insert((job, builder.finish("compute_deficit", Role::Plain))).1.clone()
    }

    /// The last pass is never undone: what it leaves behind does not change what is measured.
    fn sampling_circuit(&self, deficits: &BlockRef, rounds: u64, measure_deficit: bool) -> Program {
        let Sampling { acceptance, start, mark, .. } = &self.sampling;
        let mut builder = Builder::default();
        let wires = self.scores.declare(&mut builder);
        let near = builder.register("near", acceptance.near_qubits());
        let flags = builder.register("flags", acceptance.flags());
        let all_flags = builder.register("all_flags", usize::from(flags.len() > 1));
        let weigh = |builder: &mut Builder| {
            builder.call(deficits, &[&wires.all(), &near]);
            builder.call(acceptance.rotation(), &[&wires.deficit, &near, &flags]);
        };
        start.amplify(&mut builder, &wires.index, &flags, rounds, |builder| {
            builder.within(weigh, |builder| builder.call(mark, &[&flags]));
        });
        weigh(&mut builder);
        match (&flags[..], &all_flags[..]) {
            (&[a, b], &[all]) => builder.gate(Kind::And, &[a, b, all]),
            (_, &[all]) => controlled::flip_if_all(&mut builder, &flags, all),
            _ => {}
        }
        let accept = if all_flags.is_empty() { &flags } else { &all_flags };
        let registers =
            [("index", &wires.index[..]), ("accept", accept), ("deficit", &wires.deficit)];
        measured(builder, &registers[..2 + usize::from(measure_deficit)])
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

    /// Each outcome's chance of success in `job` before amplification, and their sum.
    fn chances(&mut self, query: &Query, job: Job) -> (&[f64], f64) {
        let job = unamplified(job);
        if self.chances.is_none() {
            self.exact.update(&self.payoff, query);
        }
        self.chances.take_if(|(computed_for, ..)| *computed_for != job);
        let (_, chances, total) = self.chances.get_or_insert_with(|| {
            let (scores, acceptance) = (self.exact.scores().iter(), &self.sampling.acceptance);
            let chances: Vec<f64> = match job {
                Job::Sample { ceiling, .. } => {
                    scores.map(|score| acceptance.chance(ceiling - score)).collect()
                }
                Job::Estimate { .. } => unreachable!("its scores are exact"),
                Job::Exceed { threshold, .. } => {
                    scores.map(|&score| f64::from(score > threshold)).collect()
                }
            };
            let total = chances.iter().sum();
            (job, chances, total)
        });
        (chances, *total)
    }
}

impl Scheme for Oracle {
    fn outcomes(&self) -> usize {
        self.payoff.outcomes()
    }

    fn ceiling(&self) -> Ceiling {
        Ceiling::Tracked
    }

    fn load(&mut self, query: &Query) -> Result<()> {
        let terms = query.strategy.support().iter();
        let bound: u128 = terms
            .map(|&(column, weight)| self.column_bounds[column] * u128::from(weight.unsigned_abs()))
            .sum();
        // A ceiling is an earlier score, or at most `Driver::MARGIN` nats above one.
        let margin = (super::Driver::MARGIN / query.step).min(1e15) as u128;
        let width =
            deficit_width(2 * (bound + u128::from(query.bonus.unsigned_abs())) + margin, true)?;
        let width = width.max(self.scores.width());
        if width != self.scores.width() || query.step != self.sampling.step {
            self.sampling =
                Sampling::new(&self.payoff, width, true, query.step, self.settings.tolerance);
            self.frames.clear();
        }
        (self.deficits, self.chances) = (None, None);
        self.scores.load(&self.payoff, query, width)
    }

    fn circuit(&mut self, job: Job) -> Result<Program> {
        let deficits = self.deficits(job);
        let kind = match job {
            Job::Sample { rounds, .. } => Job::Sample { ceiling: 0, rounds },
            Job::Estimate { .. } => unreachable!("its scores are exact"),
            Job::Exceed { rounds, .. } => Job::Exceed { threshold: 0, rounds },
        };
        let fits = |(built_for, _, old): &&(Job, Program, BlockRef)| {
            *built_for == kind && old.width() == deficits.width()
        };
        if let Some((_, frame, old)) = self.frames.iter().find(fits) {
            let mut ops = frame.main.ops().to_vec();
            replace_callee(&mut ops, old, &deficits);
            return Ok(frame.with_main(frame.main.with_ops(ops)));
        }
        let program = match job {
            Job::Sample { rounds, .. } => self.sampling_circuit(&deficits, rounds, true),
            Job::Estimate { .. } => unreachable!("its scores are exact"),
            Job::Exceed { rounds, .. } => self.searching_circuit(&deficits, rounds),
        };
        self.frames.push((kind, program.clone(), deficits));
        Ok(program)
    }

    fn simulation_effort(&self, job: Job, steps: f64) -> f64 {
        // The scores are simulated once, 256 states at a time; each pass rotates and reflects.
        let (passes, states) = (2.0 * job.rounds() as f64 + 1.0, 4.0 * self.outcomes() as f64);
        steps / passes * (4.0 + states / 256.0) + passes * states * 300.0
    }

    fn decode(&self, job: Job, bits: &[bool]) -> Reading {
        let (rows, width) = (self.payoff.rows(), self.scores.width());
        let (address, rest) = bits.split_at(address_bits(rows));
        let outcome =
            number(address) as usize + if self.payoff.is_mirrored() && rest[0] { rows } else { 0 };
        let (before, deficit) = bits.split_at(bits.len() - width);
        let deficit = (number(deficit) << (64 - width)) as i64 >> (64 - width);
        let (reference, success) = match job {
            Job::Sample { ceiling, .. } => (ceiling, before[before.len() - 1]),
            Job::Estimate { .. } => unreachable!("its scores are exact"),
            Job::Exceed { threshold, .. } => (threshold, deficit < 0),
        };
        Reading { outcome, success, score: Some(reference - deficit) }
    }

    fn emulate(&mut self, query: &Query, job: Job, rng: &mut Rng) -> Reading {
        let (chances, total) = self.chances(query, job);
        let size = chances.len() as f64;
        // Amplification moves weight between success and failure, and none within either.
        let success = rng.random_bool(success_after(total / size, job.rounds()));
        let outcome = if success {
            weighted_index(chances.iter().copied(), total, rng)
        } else {
            weighted_index(chances.iter().map(|chance| 1.0 - chance), size - total, rng)
        };
        Reading { outcome, success, score: Some(self.exact.scores()[outcome]) }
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
    let mut oracle =
        Oracle::planned(payoff, settings, sampling, width, query.strategy.support().len());
    oracle.scores.load(&oracle.payoff, query, width)?;

    let job = Job::Sample { ceiling, rounds: 0 };
    let initial = oracle.chances(query, job).1 / oracle.outcomes() as f64;
    let deficits = oracle.deficits(job);
    let circuits = (0..=peak_rounds(initial)).map(|rounds| {
        (oracle.sampling_circuit(&deficits, rounds, false), success_after(initial, rounds))
    });
    let price =
        |(program, success): &(Program, f64)| program.main.tally().two_qubit as f64 / success;
    Ok(circuits.min_by(|a, b| price(a).total_cmp(&price(b))).expect("zero rounds is a candidate"))
}
