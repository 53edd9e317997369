//! The `saddle` solver. It plays min over ‖β‖₁ ≤ B, max over 0 ≤ α ≤ caps, of
//! Σαᵢ(1 − Zᵢβ) + λ‖β‖₁, with a Gibbs-sampled feature against classically sampled rows.
//!
//! Its step sizes are tuned, not proved; the certificate is what makes an answer sure.

use std::f64::consts::LN_2;

use qgibbs_support::error::Result;
use qgibbs_support::random::{self, Rng};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use super::rules::{CHECKPOINTS_A_DOUBLING, checkpoint_at};
use super::{Certificate, PlayerSampler, Rules, Samplers};
use crate::game::lp::SvmProblem;
use crate::game::payoff::{Payoff, Query, Strategy};

/// Feature samples are what cost gates, so each is answered by many rows.
pub const ROWS_A_SAMPLE: usize = 32;
pub const FEATURE_STEP: f64 = 7.0;
const ROW_STEP: f64 = 8.0;
const MOST_TRIALS_A_ROW: u64 = 1000;
const ENTRY_BITS: std::ops::RangeInclusive<u32> = 8..=20;

/// Running sums of both players' moves.
#[derive(Clone)]
struct MoveTotals {
    iterations: u64,
    /// How often each row was accepted, and how many rows were proposed.
    accepted: Strategy,
    trials: u64,
    /// The sum of the feature player's steps of ±B.
    steps: Vec<f64>,
}

/// Z transposed and rounded, with a last row of zeros for "no feature", and the size of one unit.
fn rounded(problem: &SvmProblem, epsilon: f64) -> (Payoff, f64) {
    let largest = problem.largest_entry().max(f64::MIN_POSITIVE);
    // Rounding errors average out over the rows, and must stay well below λε.
    let coarsest = 4.0 * problem.lambda * epsilon * (problem.rows as f64).sqrt();
    let needed = (2.0 * largest / coarsest).log2().ceil() as u32;
    let bits = needed.clamp(*ENTRY_BITS.start(), *ENTRY_BITS.end());
    let unit = largest / f64::from((1 << (bits - 1)) - 1);
    let column =
        |row| problem.row(row).into_iter().map(move |z| (z / unit).round() as i32).chain([0]);
    (Payoff::new(problem.features + 1, (0..problem.rows).flat_map(column).collect(), true), unit)
}

pub fn play(problem: &SvmProblem, rules: &Rules, samplers: &dyn Samplers) -> Result<Certificate> {
    let (payoff, unit) = rounded(problem, rules.epsilon);
    let mut sampler = samplers.open(payoff)?;
    let squares: f64 = problem.entries().map(|z| (z / unit).powi(2)).sum();
    let rms = (squares / (problem.rows * problem.features) as f64).sqrt();
    let is_weighted = problem.weights().iter().any(|&weight| weight != 1.0);
    let sigma = unit * rms.max(1e-3);
    let mut game = SaddleGame {
        problem,
        unit,
        sigma,
        radius: (1.0 / problem.lambda).min(1.0 / sigma),
        totals: MoveTotals {
            iterations: 0,
            accepted: Strategy::empty(problem.rows),
            trials: 0,
            steps: vec![0.0; problem.features],
        },
        stepped: Vec::new(),
        row_odds: is_weighted.then(|| WeightedIndex::new(problem.weights()).ok()).flatten(),
        certificate: Certificate::new(problem),
        rng: random::stream(rules.seed, 1),
    };
    let (start, mut snapshots) = (game.totals.clone(), Vec::new());
    while game.certificate.gap() > rules.epsilon && !rules.is_over(game.totals.iterations) {
        let checkpoint = checkpoint_at(snapshots.len());
        while game.totals.iterations < checkpoint && !rules.is_over(game.totals.iterations) {
            game.iterate(checkpoint, &mut sampler)?;
            rules.tick(game.totals.iterations, game.certificate.gap());
        }
        game.offer_since(&start);
        if let Some(halfway) = snapshots.len().checked_sub(CHECKPOINTS_A_DOUBLING) {
            game.offer_since(&snapshots[halfway]);
        }
        game.certificate.record(game.totals.iterations);
        game.adapt_radius();
        snapshots.push(game.totals.clone());
    }
    game.certificate.thin(problem, rules.epsilon);
    Ok(game.certificate)
}

struct SaddleGame<'a> {
    problem: &'a SvmProblem,
    /// The size of one unit of the rounded entries.
    unit: f64,
    /// The root mean square of Z.
    sigma: f64,
    /// B, the bound on ‖β‖₁.
    radius: f64,
    totals: MoveTotals,
    /// The features that have been sampled.
    stepped: Vec<usize>,
    /// Rows are proposed in proportion to their weights, where those differ.
    row_odds: Option<WeightedIndex<f64>>,
    certificate: Certificate,
    rng: Rng,
}

impl SaddleGame<'_> {
    /// Both players move against the old totals, with the step sizes of iteration `checkpoint`.
    fn iterate(&mut self, checkpoint: u64, sampler: &mut PlayerSampler) -> Result<()> {
        let (features, scale) = (self.problem.features, self.sigma * (checkpoint as f64).sqrt());
        let eta = FEATURE_STEP / (scale * ROWS_A_SAMPLE as f64);
        // Feature scores are ±Zᵀc − λN and "none" scores 0; it stands twice, at half the weight.
        let none = self.problem.lambda * self.totals.trials as f64 - LN_2 / eta;
        let bonus = (none / self.unit).round().clamp(-1e17, 1e17) as i64;
        let query = Query { strategy: &self.totals.accepted, step: eta * self.unit, bonus };
        let outcome = sampler(&query)?;
        self.certificate.work.replaced_operations += ((ROWS_A_SAMPLE + 2) * features) as u128;

        for _ in 0..ROWS_A_SAMPLE {
            self.sample_row(ROW_STEP / (scale * self.radius));
        }
        let (feature, negated) = (outcome % (features + 1), outcome > features);
        if let Some(sum) = self.totals.steps.get_mut(feature) {
            *sum += if negated { -self.radius } else { self.radius };
            if !self.stepped.contains(&feature) {
                self.stepped.push(feature);
            }
        }
        self.totals.iterations += 1;
        Ok(())
    }

    /// Proposes rows until one is accepted, the likelier the further it is from a margin of 1.
    fn sample_row(&mut self, step: f64) {
        for _ in 0..MOST_TRIALS_A_ROW {
            let row = match &self.row_odds {
                Some(odds) => self.rng.sample(odds),
                None => self.rng.random_range(0..self.problem.rows),
            };
            let (problem, totals) = (self.problem, &mut self.totals);
            let margin: f64 =
                self.stepped.iter().map(|&j| problem.entry(row, j) * totals.steps[j]).sum();
            totals.trials += 1;
            self.certificate.work.row_operations += self.stepped.len() as u128 + 1;
            if self.rng.random::<f64>() * (1.0 + (step * (margin - totals.iterations as f64)).exp())
                < 1.0
            {
                return totals.accepted.add(row, 1);
            }
        }
    }

    /// Offers both players' average moves since `earlier`.
    fn offer_since(&mut self, earlier: &MoveTotals) {
        let average = |now: &[f64], then: &[f64], count: u64| -> Vec<f64> {
            now.iter().zip(then).map(|(now, then)| (now - then) / count.max(1) as f64).collect()
        };
        let now = &self.totals;
        let beta = average(&now.steps, &earlier.steps, now.iterations - earlier.iterations);
        let alpha =
            average(&now.accepted.dense(), &earlier.accepted.dense(), now.trials - earlier.trials);
        self.certificate.offer_weights(self.problem, beta);
        self.certificate.offer_dual(self.problem, alpha);
    }

    /// No optimum has λ‖β‖₁ above the best objective; within that, B leaves room to grow.
    fn adapt_radius(&mut self) {
        let steps: f64 = self.totals.steps.iter().map(|sum| sum.abs()).sum();
        let roomy = (2.0 * steps / self.totals.iterations.max(1) as f64).max(0.25 / self.sigma);
        self.radius = roomy.min(self.certificate.objective / self.problem.lambda);
    }
}
