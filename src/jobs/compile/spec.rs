//! The JSON specs that `compile` reads, and their limits.

use qgibbs_learn::game::payoff::{Payoff, Strategy};
use qgibbs_support::error::{Error, Result, bail, ensure};
use serde::Deserialize;

/// The most bits that the table of a lookup or a sampler may hold.
const MOST_TABLE_BITS: usize = 1 << 23;
const LARGEST_SEARCH: usize = 1 << 62;
/// Keeps every score within the 62 bits that a circuit may sum.
const LARGEST_SCORE: u128 = 1 << 60;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct LookupSpec {
    pub(crate) bits: usize,
    pub(crate) values: Vec<u64>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct GibbsSpec {
    pub(crate) matrix: Vec<Vec<i32>>,
    pub(crate) weights: Vec<i64>,
    pub(crate) step: f64,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct GroverSpec {
    pub(crate) size: usize,
    pub(crate) marked: Vec<usize>,
}

fn check_table(entries: usize, bits: usize) -> Result<()> {
    if entries.saturating_mul(bits) > MOST_TABLE_BITS {
        return Err(Error::limit(format!(
            "{entries} entries of {bits} bits are past the limit of {MOST_TABLE_BITS} bits a table"
        )));
    }
    Ok(())
}

impl LookupSpec {
    pub(super) fn check(&self) -> Result<()> {
        let Self { bits, values } = self;
        ensure!((1..=64).contains(bits), "`bits` must be from 1 to 64, not {bits}");
        ensure!(!values.is_empty(), "`values` is empty");
        if let Some(at) = values.iter().position(|&value| u128::from(value) >> bits != 0) {
            bail!("values[{at}] is {}, which does not fit in {bits} bits", values[at]);
        }
        check_table(values.len(), *bits)
    }
}

impl GibbsSpec {
    /// The payoff, and the weights with the sign of the step.
    pub(super) fn game(&self) -> Result<(Payoff, Strategy)> {
        let Self { matrix, weights, step } = self;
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
        let columns =
            (0..weights.len()).flat_map(|column| matrix.iter().map(move |row| row[column]));
        let payoff = Payoff::new(matrix.len(), columns.collect(), false);
        let (least, greatest) = payoff.range();
        check_table(
            matrix.len() * weights.len(),
            crate::quantum::blocks::bit_length((greatest - least) as u128),
        )?;
        let total: u128 = weights.iter().map(|weight| u128::from(weight.unsigned_abs())).sum();
        if total.saturating_mul(greatest.max(-least).max(1) as u128) > LARGEST_SCORE {
            return Err(Error::limit(
                "the weights times the entries can pass 2^60, the largest score",
            ));
        }
        let mut strategy = Strategy::empty(weights.len());
        for (column, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0) {
            strategy.add(column, if *step < 0.0 { -weight } else { weight });
        }
        Ok((payoff, strategy))
    }
}

impl GroverSpec {
    /// The marked items in order, each once.
    pub(super) fn distinct_marks(&self) -> Result<Vec<usize>> {
        let Self { size, marked } = self;
        ensure!((1..=LARGEST_SEARCH).contains(size), "`size` must be from 1 to 2^62, not {size}");
        if let Some(at) = marked.iter().position(|item| item >= size) {
            bail!("marked[{at}] is {}, and the items run from 0 to {}", marked[at], size - 1);
        }
        check_table(marked.len(), crate::quantum::blocks::address_bits(*size))?;
        Ok(Vec::from_iter(std::collections::BTreeSet::from_iter(marked.iter().copied())))
    }
}
