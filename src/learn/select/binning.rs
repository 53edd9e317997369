//! Turns a column of numbers into a few levels.

use serde::Serialize;

use super::SelectOptions;
use crate::support::error::{Result, ensure};
use crate::table::Target;

/// Codes are bytes.
pub(super) const MAX_BINS: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub(crate) enum Binning {
    /// Equally many rows in each bin, which stands up to outliers
    #[default]
    Quantile,
    /// Bins of equal width
    Width,
}

/// A level for each row, numbered in order of first appearance, so that two columns are equal
/// here exactly when they group the rows alike.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Binned {
    pub(super) codes: Vec<u8>,
    pub(super) levels: usize,
}

/// A value on an edge goes to the upper bin. A column of at most `bins` values keeps them apart.
pub(super) fn bin(column: &[f64], bins: usize, binning: Binning) -> Binned {
    // One-hot features are most of many tables.
    if column.iter().all(|&value| value == 0.0 || value == 1.0) {
        let codes: Vec<u8> = column.iter().map(|&value| u8::from(value != column[0])).collect();
        return Binned { levels: 1 + usize::from(codes.contains(&1)), codes };
    }
    let edges = few_values(column, bins).unwrap_or_else(|| edges(column, bins, binning));
    let mut names = [None; MAX_BINS + 1];
    let mut levels = 0;
    let code = |value: &f64| {
        *names[edges.partition_point(|edge| edge <= value)].get_or_insert_with(|| {
            levels += 1;
            (levels - 1) as u8
        })
    };
    Binned { codes: column.iter().map(code).collect(), levels }
}

/// Each row's class, or its bin where the target is a number.
pub(super) fn bin_target(target: &Target, options: &SelectOptions) -> Result<Vec<usize>> {
    let Some(numbers) = target.numbers() else { return Ok(target.classes()?.indices.clone()) };
    let binned = bin(numbers, options.bins, options.binning);
    ensure!(
        binned.levels > 1,
        "the target '{}' has only one class or value, so no feature can tell anything about it",
        target.name()
    );
    Ok(binned.codes.into_iter().map(usize::from).collect())
}

fn few_values(column: &[f64], most: usize) -> Option<Vec<f64>> {
    let mut values = Vec::new();
    for &value in column {
        let place = values.partition_point(|&known| known < value);
        if values.get(place) != Some(&value) {
            if values.len() == most {
                return None;
            }
            values.insert(place, value);
        }
    }
    Some(values)
}

/// The inner edges. Quantiles interpolate linearly, as NumPy's do.
fn edges(column: &[f64], bins: usize, binning: Binning) -> Vec<f64> {
    let mut sorted = column.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let (least, most) = (sorted[0], sorted[sorted.len() - 1]);
    let edge = |index: usize| match binning {
        Binning::Width => index as f64 * ((most - least) / bins as f64) + least,
        Binning::Quantile => {
            let (place, rest) =
                ((sorted.len() - 1) * index / bins, (sorted.len() - 1) * index % bins);
            sorted[place] + (sorted[place + 1] - sorted[place]) * (rest as f64 / bins as f64)
        }
    };
    let edges: Vec<f64> = (1..bins).map(edge).collect();
    if edges[bins - 2] > least {
        return edges;
    }
    // Every quantile of a column that is nearly all zeros is zero. One bin would say nothing.
    sorted.into_iter().find(|&value| value > least).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_empties_bins_of_equal_width_only() {
        let column = [1.0, 2.0, 3.0, 4.0, 5.0, 600.0];
        assert_eq!(bin(&column, 3, Binning::Quantile).codes, [0, 0, 1, 1, 2, 2]);
        assert_eq!(bin(&column, 3, Binning::Width).codes, [0, 0, 0, 0, 0, 1]);
        assert_eq!(bin(&column, 6, Binning::Width).levels, 6);
    }

    #[test]
    fn a_mostly_zero_column_keeps_its_other_values_apart() {
        let column = [vec![0.0; 50], vec![-0.0, 1.0, 2.0, 3.0]].concat();
        assert_eq!(bin(&column, 3, Binning::Quantile).codes[49..], [0, 0, 1, 1, 1]);
    }

    #[test]
    fn the_most_bins_fit_their_codes() {
        let column: Vec<f64> = (0..256).map(f64::from).collect();
        assert_eq!(bin(&column, MAX_BINS, Binning::Quantile).codes[255], 255);
    }
}
