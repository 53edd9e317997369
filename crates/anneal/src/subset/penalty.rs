//! The penalty μ(|x| − k) + P(|x| − k)² that holds a QUBO's ground state at k features.
//!
//! In any k + d features, one adds at most U_d to the score of the others; outside any k − e,
//! one would add at least L_e. If μ + (2d − 1)P > U_d and μ − (2e − 1)P < L_e, then from every
//! subset of another size one flip toward k lowers the energy. The least such P is small, which
//! matters because P is also the barrier that an annealer must cross between k-subsets.

use std::str::FromStr;

use qgibbs_support::error::Result;
use qgibbs_support::parallel;
use qgibbs_support::warning::Warnings;

use super::objective::{Objective, nth_largest, top_sums};
use crate::model::{Bqm, Label, Vartype};

/// How strongly a QUBO holds its ground state to k features.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Penalty {
    /// Just above the least P that the proof allows.
    #[default]
    Proven,
    /// D-Wave's usual P = maxᵢ(aᵢ + ΣⱼWᵢⱼ), with no μ and no centring.
    Dwave,
    /// This P.
    Fixed(f64),
}

impl FromStr for Penalty {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "proven" => Ok(Self::Proven),
            "dwave" => Ok(Self::Dwave),
            _ => text.parse().map(Self::Fixed).map_err(|_| "give a number, `proven` or `dwave`"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct SizePenalty {
    k: usize,
    pub strength: f64,
    tilt: f64,
    centred: bool,
}

impl SizePenalty {
    /// No penalty, for a solver that takes k as a constraint.
    pub fn none(k: usize) -> Self {
        Self { k, strength: 0.0, tilt: 0.0, centred: false }
    }

    /// A penalty with this P and μ, under which other sizes may lie lower.
    pub fn soft(k: usize, strength: f64, tilt: f64) -> Self {
        Self { k, strength, tilt, centred: true }
    }

    pub fn new(objective: &Objective, k: usize, penalty: Penalty, warnings: &mut Warnings) -> Self {
        if penalty == Penalty::Dwave {
            let total = |i: usize| objective.linear[i] + objective.row(i).iter().sum::<f64>();
            let strength = (0..objective.len()).map(total).fold(0.0, f64::max);
            return Self { k, strength, tilt: 0.0, centred: false };
        }
        let (upper, lower) = marginal_bounds(objective, k);
        let mut least = 0.0f64;
        for (d, most_gained) in upper.iter().enumerate() {
            for (e, least_gained) in lower.iter().enumerate() {
                least = least.max((most_gained - least_gained) / (2 * (d + e + 1)) as f64);
            }
        }
        let strength = match penalty {
            Penalty::Fixed(strength) => strength,
            // The floor keeps other sizes clear of rounding where the bounds alone would do.
            _ => 1.01 * least + 1e-4,
        };
        if strength <= least {
            warnings.push(format!(
                "the penalty {strength} is not above the proven bound {least:.6}, so the model's \
                 lowest state may not have {k} features"
            ));
        }
        let step = |index: usize| (2 * index + 1) as f64 * strength;
        let from = upper.iter().enumerate().map(|(d, gain)| gain - step(d)).reduce(f64::max);
        let to = lower.iter().enumerate().map(|(e, gain)| gain + step(e)).fold(f64::MAX, f64::min);
        // Where k is every feature, no larger subset bounds the tilt from below.
        let tilt = from.map_or(to - strength, |from| 0.5 * (from + to));
        Self { k, strength, tilt, centred: true }
    }

    /// Minus the score, plus the penalty.
    pub fn model(&self, objective: &Objective, labels: Vec<Label>) -> Result<Bqm> {
        let (size, k, strength) = (objective.len(), self.k as f64, self.strength);
        let alone = |i| {
            if self.centred { objective.centred_linear(i, self.k) } else { objective.linear[i] }
        };
        let paired =
            |i, j| if self.centred { objective.centred_pair(i, j) } else { objective.row(i)[j] };
        let linear = (0..size).map(|i| self.tilt + strength * (1.0 - 2.0 * k) - alone(i)).collect();
        let mut quadratic = Vec::with_capacity(size * (size - 1) / 2);
        for i in 0..size {
            quadratic
                .extend((i + 1..size).map(|j| (i as u32, j as u32, 2.0 * strength - paired(i, j))));
        }
        quadratic.retain(|term| term.2 != 0.0);
        let offset = strength * k * k - self.tilt * k - objective.constant;
        let model = Bqm::new(labels, Vartype::Binary, linear, quadratic, offset)?;
        model.with_cardinality(self.k)
    }
}

/// U_d for d from 1 to n − k, and L_e for e from 1 to k.
fn marginal_bounds(objective: &Objective, k: usize) -> (Vec<f64>, Vec<f64>) {
    let size = objective.len();
    let sums = parallel::map(0..size, |i| top_sums(objective.centred_row(i), size));
    // Beside `others` features, the gain that has as many above it.
    let bound = |others: usize, pairs: &dyn Fn(&[f64]) -> f64| {
        let gain = |i: usize| objective.centred_linear(i, k) + pairs(&sums[i]);
        nth_largest(&mut (0..size).map(gain).collect::<Vec<_>>(), others)
    };
    let upper = |others: usize| bound(others, &|top| top[others]);
    let lower = |others: usize| bound(others, &|top| top[size - 1] - top[size - 1 - others]);
    (parallel::map(k..size, upper), (0..k).rev().map(lower).collect())
}
