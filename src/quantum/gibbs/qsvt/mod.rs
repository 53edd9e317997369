//! The `qsvt` sampler: block-encode the scores, apply a polynomial near exp(η(score − ceiling)/2),
//! and amplify. Its ceiling comes from amplitude estimation inside maximum finding.

mod bump;
mod encoding;
mod estimation;
mod phases;
mod sequence;
mod sizing;
#[cfg(test)]
mod tests;
mod window;

use std::sync::Arc;

use super::{Ceiling, Job, Reading, Scheme, Settings};
use crate::circuit::ir::Program;
use crate::game::payoff::{ExactScores, Payoff, Query};
use crate::quantum::amplify::{peak_rounds, success_after};
use crate::quantum::blocks::address_bits;
use crate::quantum::number;
use crate::support::error::{Error, Result};
use crate::support::random::Rng;
use encoding::{Encoder, Weights};
use estimation::{Bins, Estimator, amplified_draw, phase_bits};
use phases::Polynomial;
use sequence::{Phases, Sequence};
pub(crate) use sizing::Sizes;
use window::Window;

/// Finding phases takes time in the square of the degree. A game needs many sets of them.
const MOST_DEGREE: u64 = 20_000;
const MOST_DEGREE_IN_GAMES: u64 = 2_000;
const STAND_IN: &str = "polynomials past degree 2,000 are counted with stand-in phase angles, which give the same gate counts and cannot be run";
/// In games, β is rounded up to a grid with this many points a doubling, so that phases are reused.
const GRID_POINTS: f64 = 8.0;
/// In games, the polynomial keeps its tolerance under a ceiling this many nats too high.
const SLACK_NATS: f64 = 8.0;
/// Qubits that a game keeps from the oracle, for its phase register and the terms.
const PLANNED_QUBITS: usize = 24;
/// The least chance of success that a circuit on its own is given.
const LEAST_SUCCESS: f64 = 0.5;

/// The chance that a score at the ceiling is accepted.
fn chance_at_ceiling(tolerance: f64) -> f64 {
    bump::height(bump::gap(tolerance)).powi(2)
}

/// The β on the grid that holds `needed`, and the degree of a game's polynomial for it.
fn on_grid(needed: f64, outcomes: usize, tolerance: f64) -> (f64, u64) {
    let beta =
        ((needed.max(1.0).log2() * GRID_POINTS).floor() / GRID_POINTS + 1.0 / GRID_POINTS).exp2();
    let least_chance = chance_at_ceiling(tolerance) * (-SLACK_NATS).exp() / outcomes as f64;
    (beta, bump::degree(beta, tolerance, least_chance))
}

/// Encodes z = step·(score − ceiling) − gap as y = z/β.
#[derive(Clone, Copy)]
struct Exponent {
    step: f64,
    ceiling: i64,
    gap: f64,
}

impl Exponent {
    fn of(&self, score: i64) -> f64 {
        self.step * (i128::from(score) - i128::from(self.ceiling)) as f64 - self.gap
    }

    /// Its constant term, and the least β that holds it.
    fn terms(&self, weights: &Weights) -> (f64, f64) {
        let constant = self.step * weights.above(self.ceiling) - self.gap;
        (constant, constant.abs() + self.step * weights.radius())
    }

    /// Each score's chance of being accepted; without a polynomial, by the function that it meets.
    fn chances(&self, scores: &[i64], beta: f64, polynomial: Option<&Polynomial>) -> Vec<f64> {
        let exponents = scores.iter().map(|&score| self.of(score));
        let amplitudes = match polynomial {
            Some(polynomial) => polynomial.values(&exponents.map(|z| z / beta).collect::<Vec<_>>()),
            None => exponents.map(bump::height).collect(),
        };
        amplitudes.into_iter().map(|amplitude| amplitude * amplitude).collect()
    }
}

/// The sampling pass under one ceiling.
struct Sampling {
    exponent: Exponent,
    beta: f64,
    /// None past the degree to which phases are found.
    polynomial: Option<Arc<Polynomial>>,
    sequence: Sequence,
    /// For emulation.
    chances: Option<Vec<f64>>,
}

/// What is built for one query, each part when it is first needed.
struct Loaded {
    step: f64,
    /// The most that any score can have moved since the query before.
    moved: f64,
    estimator: Estimator,
    sampling: Option<Sampling>,
    bins: Option<Bins>,
}

pub(super) struct Qsvt {
    payoff: Payoff,
    settings: Settings,
    gap: f64,
    encoder: Option<Encoder>,
    window: Option<Arc<Window>>,
    loaded: Option<Loaded>,
    stands_in: bool,
    exact: ExactScores,
}

impl Qsvt {
    pub(super) fn new(payoff: Payoff, settings: &Settings) -> Self {
        Self {
            payoff,
            settings: *settings,
            gap: bump::gap(settings.tolerance),
            encoder: None,
            window: None,
            loaded: None,
            stands_in: false,
            exact: ExactScores::default(),
        }
    }

    fn loaded(&self) -> &Loaded {
        self.loaded.as_ref().expect("a query is loaded first")
    }

    fn sampling(&mut self, ceiling: i64) -> Result<&mut Sampling> {
        let (Some(Encoder { parts, .. }), Some(loaded)) = (&self.encoder, &mut self.loaded) else {
            unreachable!("a query is loaded first")
        };
        if loaded.sampling.as_ref().is_none_or(|built| built.exponent.ceiling != ceiling) {
            let exponent = Exponent { step: loaded.step, ceiling, gap: self.gap };
            let (constant, needed) = exponent.terms(&parts.weights);
            let (beta, degree) = on_grid(needed, self.payoff.outcomes(), self.settings.tolerance);
            // Two constants that cancel take up what the grid adds to β.
            let padding = ((beta - needed) / 2.0).copysign(constant);
            let (shape, encoding) = parts.encode(loaded.step, &[constant + padding, -padding]);
            let polynomial = (degree <= MOST_DEGREE_IN_GAMES)
                .then(|| Polynomial::cached(beta, degree))
                .transpose()?;
            let phases =
                polynomial.as_ref().map_or(Phases::StandIn(degree), |p| Phases::Solved(&p.phases));
            let sequence = Sequence::new(shape, &encoding, phases);
            loaded.sampling =
                Some(Sampling { exponent, beta, polynomial, sequence, chances: None });
        }
        Ok(loaded.sampling.as_mut().expect("it was just built"))
    }

    fn estimate(&self, job: Job, outcome: usize, bin: u64) -> Reading {
        let score = self.loaded().estimator.score(bin);
        let success = !matches!(job, Job::Exceed { threshold, .. } if score <= threshold);
        Reading { outcome, success, score: Some(score) }
    }
}

impl Scheme for Qsvt {
    fn outcomes(&self) -> usize {
        self.payoff.outcomes()
    }

    fn ceiling(&self) -> Ceiling {
        Ceiling::Estimated {
            margin: self.loaded().estimator.margin(),
            moved: self.loaded().moved,
            chance: bump::height(self.gap).powi(2),
            miss: self.settings.tolerance,
        }
    }

    fn load(&mut self, query: &Query) -> Result<()> {
        let encoder = match &mut self.encoder {
            Some(encoder) => encoder,
            empty => empty.insert(Encoder::new(&self.payoff, &self.settings, PLANNED_QUBITS)?),
        };
        let moved = encoder.load(query);
        let bits = phase_bits(query.step * encoder.parts.weights.radius())?;
        self.window.take_if(|window| window.bits != bits);
        let window =
            self.window.get_or_insert_with(|| Arc::new(Window::new(bits, self.payoff.outcomes())));
        let estimator = Estimator::new(&encoder.parts, window.clone());
        self.loaded =
            Some(Loaded { step: query.step, moved, estimator, sampling: None, bins: None });
        Ok(())
    }

    fn circuit(&mut self, job: Job) -> Result<Program> {
        let (program, stands_in) = match job {
            Job::Sample { ceiling, rounds } => {
                let sampling = self.sampling(ceiling)?;
                (sampling.sequence.amplified(rounds), sampling.polynomial.is_none())
            }
            Job::Exceed { threshold, rounds } => {
                (self.loaded().estimator.searching(threshold, rounds), false)
            }
            Job::Estimate { outcome } => (self.loaded().estimator.single(outcome), false),
        };
        self.stands_in = stands_in;
        Ok(program)
    }

    fn stand_in(&self) -> Option<&'static str> {
        self.stands_in.then_some(STAND_IN)
    }

    fn simulation_effort(&self, job: Job, steps: f64) -> f64 {
        let (Some(Encoder { parts, .. }), Some(window)) = (&self.encoder, &self.window) else {
            unreachable!("a query is loaded first")
        };
        if self.stands_in {
            return f64::INFINITY;
        }
        let choices = (parts.columns.next_power_of_two() * (parts.bits + 4)) as f64;
        let states = match job {
            Job::Sample { .. } => 2.0 * self.outcomes() as f64,
            // The walks of one pass meet, on average, as many phase states as there are qubits.
            Job::Estimate { .. } => window.bits as f64,
            Job::Exceed { rounds: 0, .. } => (window.bits * self.outcomes()) as f64,
            Job::Exceed { .. } => window.size() as f64 * self.outcomes() as f64,
        };
        steps * (50.0 + states * choices * NANOSECONDS_A_STATE)
    }

    fn decode(&self, job: Job, bits: &[bool]) -> Reading {
        let rows = self.payoff.rows();
        let (address, rest) = bits.split_at(address_bits(rows));
        let (sign, rest) = rest.split_at(self.payoff.is_mirrored().into());
        let outcome = number(address) as usize + number(sign) as usize * rows;
        match job {
            Job::Sample { .. } => Reading { outcome, success: rest[0], score: None },
            _ => self.estimate(job, outcome, number(rest)),
        }
    }

    fn emulate(&mut self, query: &Query, job: Job, rng: &mut Rng) -> Reading {
        if let Job::Sample { ceiling, .. } = job {
            self.sampling(ceiling).expect("a circuit is built before it is emulated");
        }
        let Loaded { estimator, sampling, bins, .. } =
            self.loaded.as_mut().expect("a query is loaded first");
        let mut exact = || {
            self.exact.update(&self.payoff, query);
            self.exact.scores().to_vec()
        };
        if let (Job::Sample { rounds, .. }, Some(sampling)) = (job, sampling) {
            let Sampling { exponent, beta, polynomial, chances, .. } = sampling;
            let chances = chances
                .get_or_insert_with(|| exponent.chances(&exact(), *beta, polynomial.as_deref()));
            let (outcome, success) = amplified_draw(chances, rounds, rng);
            return Reading { outcome, success, score: None };
        }
        let bins = bins.get_or_insert_with(|| Bins::new(estimator, &exact()));
        let (outcome, bin) = match job {
            Job::Exceed { threshold, rounds } => bins.search(estimator, threshold, rounds, rng),
            Job::Estimate { outcome } => (outcome, bins.draw(outcome, |_| true, rng)),
            Job::Sample { .. } => unreachable!("samples were drawn above"),
        };
        self.estimate(job, outcome, bin)
    }
}

/// A generous guess at what one step of these circuits takes the simulator, for each basis state.
const NANOSECONDS_A_STATE: f64 = 8.0;

/// The circuit with the fewest two-qubit gates for each accepted sample.
pub(super) fn standalone(
    payoff: &Payoff,
    query: &Query,
    settings: &Settings,
) -> Result<(Program, f64)> {
    let mut exact = ExactScores::default();
    exact.update(payoff, query);
    let (scores, tolerance) = (exact.scores(), settings.tolerance);
    let ceiling = scores.iter().copied().max().expect("a payoff has rows");
    let exponent = Exponent { step: query.step, ceiling, gap: bump::gap(tolerance) };
    let mean = |chances: Vec<f64>| chances.iter().sum::<f64>() / scores.len() as f64;

    // Beside the oracle's qubits stand the constant, `part` and `accept`, and what a game adds.
    let others = 3 + 2 * usize::from(payoff.is_mirrored()) + usize::from(query.bonus != 0);
    let mut encoder = Encoder::new(payoff, settings, others)?;
    encoder.load(query);
    let (constant, beta) = exponent.terms(&encoder.parts.weights);
    let degree =
        bump::degree(beta.min(1e15), tolerance, mean(exponent.chances(scores, beta, None)));
    if degree > MOST_DEGREE {
        return Err(Error::limit(format!(
            "the qsvt sampler needs a polynomial past its limit of degree {MOST_DEGREE}: the step times the range of the scores is {beta:.3e}"
        ))
        .with_help("use a smaller step or weights, or ⟦sampler=oracle⟧"));
    }
    let polynomial = Polynomial::cached(beta, degree)?;
    let (shape, encoding) = encoder.parts.encode(query.step, &[constant]);
    let sequence = Sequence::new(shape, &encoding, Phases::Solved(&polynomial.phases));

    let initial = mean(exponent.chances(scores, beta, Some(&polynomial)));
    let price = |&rounds: &u64| (2 * rounds + 1) as f64 / success_after(initial, rounds);
    let peak = peak_rounds(initial);
    let enough = (0..peak).filter(|&rounds| success_after(initial, rounds) >= LEAST_SUCCESS);
    let rounds = enough.chain([peak]).min_by(|a, b| price(a).total_cmp(&price(b))).unwrap_or(peak);
    Ok((sequence.amplified(rounds), success_after(initial, rounds)))
}
