//! Real scores, rounded to the whole numbers that a circuit sums.

use qgibbs_learn::game::payoff::{Payoff, Strategy};
use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::{message, parameter};

use super::numbers::{check_table, real, whole};
use super::spec::GibbsSpec;
use crate::quantum::blocks::bit_length;
use crate::quantum::gibbs::total_variation;

/// Keeps every score within the 62 bits that a circuit may sum.
const LARGEST_SCORE: u128 = 1 << 60;
/// The most of the tolerance that rounding takes. The circuit gets what is left.
const ROUNDING_SHARE: f64 = 0.5;
/// The first unit that is tried, in nats for each unit of tolerance. Errors that are uniform over
/// one unit move a distribution by about an eighth of it.
const COARSEST_UNIT: f64 = 8.0;

/// Outcome i has the weight exp(`step` · its row of `payoff` · `strategy`).
pub(super) struct WholeScores {
    pub(super) payoff: Payoff,
    pub(super) strategy: Strategy,
    pub(super) step: f64,
    /// The total variation between this distribution and the spec's.
    pub(super) error: f64,
}

impl WholeScores {
    /// `entries` come column after column.
    fn new(entries: Vec<i32>, weights: &[i128], step: f64, error: f64) -> Result<Self> {
        let size = entries.len();
        let payoff = Payoff::new(size / weights.len(), entries, false);
        let (least, greatest) = payoff.range();
        check_table(size, bit_length((greatest - least) as u128))?;
        let total = weights.iter().fold(0, |sum, weight| weight.unsigned_abs().saturating_add(sum));
        if total.saturating_mul(greatest.max(-least).max(1) as u128) > LARGEST_SCORE {
            return Err(Error::limit(
                "the weights times the entries can pass 2^60, the largest score",
            ));
        }
        let mut strategy = Strategy::empty(weights.len());
        for (column, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0) {
            strategy.add(column, if step < 0.0 { -weight } else { weight } as i64);
        }
        Ok(Self { payoff, strategy, step: step.abs(), error })
    }
}

fn as_entries(numbers: impl Iterator<Item = f64>) -> Option<Vec<i32>> {
    numbers.map(|number| (f64::from(number as i32) == number).then_some(number as i32)).collect()
}

/// The Gibbs weights of the rows of `entries`, which come column after column.
fn gibbs_weights<T: Copy + Into<f64>>(entries: &[T], nats: &[f64]) -> Vec<f64> {
    let mut scores = vec![0.0; entries.len() / nats.len()];
    for (column, nats) in entries.chunks(scores.len()).zip(nats) {
        // What a whole column shares does not count, and could swamp the rest.
        let above_first = |entry: &T| ((*entry).into() - column[0].into()) * nats;
        scores.iter_mut().zip(column).for_each(|(score, entry)| *score += above_first(entry));
    }
    let best = scores.iter().copied().fold(f64::MIN, f64::max);
    scores.into_iter().map(|score| (score - best).exp()).collect()
}

/// Whole numbers are kept. With a whole matrix only the weights are rounded, and otherwise each
/// entry times its weight, so that the circuit still does the summing.
pub(super) fn whole_scores(spec: &GibbsSpec, tolerance: f64) -> Result<WholeScores> {
    let GibbsSpec { matrix, weights, step } = spec;
    ensure!(!matrix.is_empty(), "`matrix` has no rows");
    ensure!(!weights.is_empty(), "`weights` is empty");
    ensure!(step.is_finite(), "`step` must be a finite number, not {step}");
    if let Some(at) = matrix.iter().position(|row| row.len() != weights.len()) {
        bail!(
            "matrix[{at}] has {} entries, and there are {} weights",
            matrix[at].len(),
            weights.len()
        );
    }
    let columns = (0..weights.len()).flat_map(|column| matrix.iter().map(move |row| row[column]));
    let reals: Vec<f64> = columns.collect();
    ensure!(reals.iter().all(|entry| entry.is_finite()), "`matrix` must hold finite numbers");
    let whole_matrix = as_entries(reals.iter().copied());
    if let (Some(entries), Some(weights)) =
        (&whole_matrix, weights.iter().map(whole).collect::<Option<Vec<_>>>())
    {
        return WholeScores::new(entries.clone(), &weights, *step, 0.0);
    }

    let nats: Vec<f64> = weights.iter().map(|weight| step * real(weight)).collect();
    let ideal = gibbs_weights(&reals, &nats);
    let rounded = |unit: f64| -> Option<(Vec<i32>, Vec<f64>)> {
        if let Some(entries) = &whole_matrix {
            return Some((
                entries.clone(),
                nats.iter().map(|nats| (nats / unit).round()).collect(),
            ));
        }
        let terms = reals.chunks(matrix.len()).zip(&nats).flat_map(|(column, nats)| {
            let least = column.iter().map(|entry| entry * nats).fold(f64::MAX, f64::min);
            column.iter().map(move |entry| ((entry * nats - least) / unit).round())
        });
        Some((as_entries(terms)?, nats.iter().map(|&nats| f64::from(nats != 0.0)).collect()))
    };
    let units = (0..f64::MANTISSA_DIGITS)
        .map(|halvings| COARSEST_UNIT * tolerance / f64::from(halvings).exp2());
    for (unit, (entries, factors)) in units.map_while(|unit| Some((unit, rounded(unit)?))) {
        let rounded_nats: Vec<f64> = factors.iter().map(|factor| factor * unit).collect();
        let error = total_variation(&gibbs_weights(&entries, &rounded_nats), &ideal);
        if error <= ROUNDING_SHARE * tolerance {
            let factors: Vec<i128> = factors.into_iter().map(|factor| factor as i128).collect();
            return WholeScores::new(entries, &factors, unit, error);
        }
    }
    Err(Error::limit(
        "the scores span too many steps of rounding: an entry would take over 31 bits",
    )
    .with_help(message!("use a smaller `step`, or raise ", parameter("tolerance"))))
}
