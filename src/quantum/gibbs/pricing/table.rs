//! The table as score circuits read it: each row rounded to as few bits as a round needs.
//!
//! A row's entries, times the cap of its α, are rounded to multiples of 2^level. That depends on the
//! row and the level alone, so a row at its cap is added as it is looked up, with no multiplier.
//! Nothing here sums over rows, but for [`RoundedSum::scores`], which only emulation may call.

use std::sync::Arc;

use qgibbs_learn::game::corrective::Round;
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::random;
use qgibbs_support::{message, setting};
use rand::RngExt;
use rustc_hash::FxHashMap;

use crate::quantum::blocks::bit_length;
use crate::quantum::score::sum::Addend;

/// The most bits of the table that one circuit may look up; each takes about 15 bytes of gates.
const MOST_TABLE_BITS: usize = 50_000_000;
/// The rounded rows add up to at most this many bits, and a multiplier has at most as many more.
const MOST_SUM_BITS: i32 = 28;
/// The variance that rounded multipliers may add, as a share of that from rounded entries.
const MULTIPLIER_VARIANCE: f64 = 0.5;
/// The same for a row's clipped entries, and the most units that clipping may move one.
const CLIPPING_VARIANCE: f64 = 1.5;
const MOST_CLIPPED: u32 = 4;

/// A row and the level that it is rounded at.
pub(super) type RowKey = (usize, i32);

pub(super) struct RoundedRow {
    pub(super) key: RowKey,
    /// For each feature, unsigned.
    pub(super) values: Vec<u32>,
    largest: u32,
    /// What a value of 0 stands for, in units of 2^level.
    offset: f64,
}

impl RoundedRow {
    pub(super) fn bits(&self) -> usize {
        bit_length(self.largest.into())
    }
}

/// Of one row's entries times its cap.
#[derive(Clone, Copy)]
struct Spread {
    least: f64,
    range: f64,
    rms: f64,
}

pub(super) struct RoundedTable {
    problem: SvmProblem,
    spreads: Vec<Option<Spread>>,
    /// The rows of the last sum, most of which the next has too.
    rows: FxHashMap<RowKey, Arc<RoundedRow>>,
}

/// The scores Zᵀα in whole numbers: `constant` plus each row's values times its factor.
pub(super) struct RoundedSum {
    /// By ascending bits, so that each row's lookup covers what the one before left.
    pub(super) terms: Vec<(Arc<RoundedRow>, u64)>,
    pub(super) constant: i64,
    /// The score that 1 stands for.
    pub(super) unit: f64,
    /// The standard deviation that rounding is expected to give a score.
    pub(super) noise: f64,
}

impl RoundedSum {
    pub(super) fn addends(&self) -> Vec<Addend> {
        let addend = |(row, factor): &(Arc<RoundedRow>, u64)| Addend {
            largest: row.largest.into(),
            factor: *factor as i64,
        };
        self.terms.iter().map(addend).collect()
    }

    /// The bits of a score, sign included. They follow from the rows' ranges, and from no score.
    pub(super) fn width(&self) -> usize {
        let most: u64 =
            self.terms.iter().map(|(row, factor)| u64::from(row.largest) * factor).sum();
        let bound = self.constant.unsigned_abs().max((self.constant + most as i64).unsigned_abs());
        bit_length(bound.into()).max(1) + 1
    }

    /// The low bits of a score that are only noise, and are not read.
    pub(super) fn noise_bits(&self) -> usize {
        ((self.noise / self.unit / 2.0).log2() as usize).min(self.width() - 2)
    }

    pub(super) fn data_bits(&self) -> usize {
        self.terms.last().map_or(0, |(row, _)| row.bits())
    }

    pub(super) fn scores(&self, features: usize) -> Vec<i64> {
        let mut scores = vec![self.constant; features];
        for (row, factor) in &self.terms {
            for (score, &value) in scores.iter_mut().zip(&row.values) {
                *score += i64::from(value) * *factor as i64;
            }
        }
        scores
    }
}

/// The rows on which α is above 0, each with α as a share of its cap.
fn support(round: &Round) -> Vec<(usize, f64)> {
    let shares = round.alpha.iter().zip(round.problem.caps()).map(|(alpha, cap)| alpha / cap);
    shares.enumerate().filter(|&(_, share)| share > 0.0).collect()
}

/// The standard deviation of a sum of `rows` rounded terms, in units of their rounding.
fn relative_noise(rows: usize) -> f64 {
    (rows.max(1) as f64 / 12.0 * (1.0 + MULTIPLIER_VARIANCE)).sqrt()
}

/// A number within `error` of `target` that is a sum of few signed powers of two, and the binary
/// places that it takes.
fn few_digits(target: f64, error: f64) -> (f64, i32) {
    let (mut sum, mut places) = (1.0, 0);
    while (target - sum).abs() > error.max(f64::from(-MOST_SUM_BITS).exp2()) {
        let power = ((target - sum).abs() / 1.5).log2().ceil();
        (sum, places) = (sum + power.exp2().copysign(target - sum), -power as i32);
    }
    (sum, places)
}

impl RoundedTable {
    pub(super) fn new(problem: &SvmProblem) -> Self {
        Self {
            problem: problem.clone(),
            spreads: vec![None; problem.rows],
            rows: FxHashMap::default(),
        }
    }

    fn spread(&mut self, row: usize) -> Spread {
        *self.spreads[row].get_or_insert_with(|| {
            let (entries, cap) = (self.problem.row(row), self.problem.caps()[row]);
            let [least, greatest] = [f64::min, f64::max]
                .map(|extreme| entries.iter().copied().reduce(extreme).unwrap_or(0.0));
            let largest = greatest.max(-least).max(f64::MIN_POSITIVE);
            let squares: f64 = entries.iter().map(|entry| (entry / largest).powi(2)).sum();
            let rms = largest * (squares / entries.len() as f64).sqrt();
            Spread { least: cap * least, range: cap * greatest - cap * least, rms: cap * rms }
        })
    }

    /// The score of a feature that had an entry of ordinary size and the right sign in every row.
    pub(super) fn reach(&mut self, round: &Round) -> Result<f64> {
        let support = support(round);
        check_size(support.len(), self.problem.features)?;
        Ok(support.into_iter().map(|(row, share)| share * self.spread(row).rms).sum())
    }

    /// The coarsest level at which scores are expected to be off by at most `noise`.
    pub(super) fn level(&mut self, round: &Round, noise: f64) -> i32 {
        let support = support(round);
        let extent = |&(row, share): &(usize, f64)| {
            let Spread { least, range, .. } = self.spread(row);
            share * (range + least.abs())
        };
        let extent: f64 = support.iter().map(extent).sum();
        let finest = extent.max(f64::MIN_POSITIVE).log2().ceil() as i32 - MOST_SUM_BITS;
        ((noise / relative_noise(support.len())).log2().floor() as i32).max(finest)
    }

    pub(super) fn sum(&mut self, round: &Round, level: i32) -> Result<RoundedSum> {
        let support = support(round);
        let fractional = support.iter().filter(|(_, share)| *share != 1.0).count();
        let allowed =
            (MULTIPLIER_VARIANCE * support.len() as f64 / 12.0 / fractional as f64).sqrt();
        let (mut weighted, mut places, mut bits) = (Vec::new(), 0, 0);
        for &(row, share) in &support {
            // A row of less weight is rounded as much more coarsely, so its multiplier is near 1.
            let coarser = -share.log2().round();
            let (spread, unit) = (self.spread(row), (f64::from(level) + coarser).exp2());
            let (factor, taken) = few_digits(share * coarser.exp2(), allowed * unit / spread.rms);
            places = places.max(taken);
            bits += bit_length((spread.range / unit).ceil() as u128);
            weighted.push(((row, level + coarser as i32), factor));
        }
        check_size(bits, self.problem.features)?;

        let mut earlier = std::mem::take(&mut self.rows);
        let (mut terms, mut constant) = (Vec::new(), 0.0);
        for (key, factor) in weighted {
            let row = earlier.remove(&key).unwrap_or_else(|| Arc::new(self.round(key)));
            let factor = factor * f64::from(places).exp2();
            constant += factor * row.offset;
            self.rows.insert(key, row.clone());
            terms.extend((row.largest > 0).then_some((row, factor as u64)));
        }
        terms.sort_by_key(|(row, _)| (row.bits(), row.key));
        Ok(RoundedSum {
            terms,
            constant: constant.floor() as i64,
            unit: f64::from(level - places).exp2(),
            noise: f64::from(level).exp2() * relative_noise(support.len()),
        })
    }

    fn round(&mut self, key @ (row, level): RowKey) -> RoundedRow {
        let (least, unit) = (self.spread(row).least, f64::from(level).exp2());
        // Without it, a column with few distinct values would be rounded the same way in every row.
        let dither: f64 = random::stream(row as u64, level as u64).random();
        let cap = self.problem.caps()[row];
        let rounded = |entry: f64| ((cap * entry - least) / unit + dither) as u32;
        let mut values: Vec<u32> = self.problem.row(row).into_iter().map(rounded).collect();
        let raised = clip(&mut values);
        let largest = values.iter().copied().max().unwrap_or(0);
        RoundedRow { key, values, largest, offset: least / unit + f64::from(raised) + 0.5 - dither }
    }
}

/// Saves `values` a bit where clipping their few extremes does, and returns what it took off all.
fn clip(values: &mut [u32]) -> u32 {
    let largest = values.iter().copied().max().unwrap_or(0);
    let span = (1 << bit_length(largest.into()).saturating_sub(1)) - 1;
    let squares = |floor: u32| {
        let clipped = values.iter().map(|&value| value.abs_diff(value.clamp(floor, floor + span)));
        clipped.map(|error| u64::from(error * error)).sum::<u64>()
    };
    let floors = (largest - span).saturating_sub(MOST_CLIPPED)..=(largest - span).min(MOST_CLIPPED);
    let best = floors.map(|floor| (squares(floor), floor)).min();
    let harmless = |&(squares, _): &(u64, u32)| {
        squares as f64 <= CLIPPING_VARIANCE * values.len() as f64 / 12.0
    };
    let Some((_, floor)) = best.filter(harmless) else { return 0 };
    values.iter_mut().for_each(|value| *value = (*value).clamp(floor, floor + span) - floor);
    floor
}

fn check_size(bits_a_feature: usize, features: usize) -> Result<()> {
    if bits_a_feature.saturating_mul(features) <= MOST_TABLE_BITS {
        return Ok(());
    }
    Err(Error::limit(format!(
        "one circuit would look up {bits_a_feature} bits of each of {features} features, past the limit of {MOST_TABLE_BITS} in all"
    ))
    .with_help(message!("use ", setting("solver", "exact"), ", which builds no circuit, or a smaller table")))
}
