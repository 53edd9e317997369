//! Turns a column of numbers into a few levels.

use std::fmt;
use std::str::FromStr;

use qgibbs_support::error::Result;
use qgibbs_table::Target;
use serde::Serialize;

/// Codes are bytes.
pub(super) const MAX_BINS: usize = 256;
/// Cochran's rule for a table of counts: a cell should expect five rows.
const ROWS_PER_CELL: usize = 5;

/// How many bins a numeric column gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bins {
    /// As many, from 2 to 10, as leave five rows to each cell of two features and the target.
    #[default]
    Auto,
    /// This many.
    Count(usize),
}

impl Bins {
    /// The published method's number.
    pub const PUBLISHED: usize = 10;
}

impl FromStr for Bins {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "auto" => Ok(Self::Auto),
            _ => text.parse().map(Self::Count).map_err(|_| "give a whole number or `auto`"),
        }
    }
}

impl fmt::Display for Bins {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => formatter.write_str("auto"),
            Self::Count(count) => count.fmt(formatter),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum Binning {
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

impl Binned {
    /// `groups` are at most [`MAX_BINS`] different numbers, none above that.
    pub(super) fn new(groups: impl Iterator<Item = usize>) -> Self {
        let (mut names, mut levels) = ([None; MAX_BINS + 1], 0);
        let code = |group: usize| {
            *names[group].get_or_insert_with(|| {
                levels += 1;
                (levels - 1) as u8
            })
        };
        Self { codes: groups.map(code).collect(), levels }
    }

    /// A value on an edge goes to the upper bin.
    fn between(edges: &[f64], column: &[f64]) -> Self {
        Self::new(column.iter().map(|value| edges.partition_point(|edge| edge <= value)))
    }
}

/// The rule by which one table's columns are binned.
pub(super) struct Binner {
    pub(super) bins: usize,
    binning: Binning,
    /// A column of at most this many values keeps them apart.
    few: usize,
    /// A value that fills more than this share of the rows gets a bin of its own.
    dominant_share: f64,
    /// Whether the number of bins is ours to choose, and their edges are quantiles.
    is_adaptive: bool,
    /// The sizes of rare classes, ascending. So many rows at either end get bins of their own.
    tails: Vec<usize>,
}

impl Binner {
    pub(super) fn new(bins: Bins, binning: Binning, target: &Target, rows: usize) -> Result<Self> {
        if let Bins::Count(bins) = bins {
            return Ok(Self::fixed(bins, binning));
        }
        let classes =
            if target.is_continuous() { None } else { Some(target.classes()?.labels.len()) };
        let filled = |&bins: &usize| bins * bins * classes.unwrap_or(bins) * ROWS_PER_CELL <= rows;
        let bins = (2..=Bins::PUBLISHED).rev().find(filled).unwrap_or(2);
        Ok(Self {
            few: bins.max(3),
            dominant_share: 1.0 / bins.max(4) as f64,
            is_adaptive: binning == Binning::Quantile,
            ..Self::fixed(bins, binning)
        })
    }

    /// Adds edges at the share of each class that is rarer than a bin, from either end. They depend
    /// on the classes' sizes alone, so a shuffled target would get the same bins.
    pub(super) fn isolate_rare_classes(&mut self, target: &Target) {
        if !self.is_adaptive || target.is_continuous() {
            return;
        }
        let (mut sizes, rows) = (vec![0; target.labels().len()], target.class_indices().len());
        target.class_indices().iter().for_each(|&class| sizes[class] += 1);
        sizes.retain(|&size| size > 1 && size * (self.bins + 1) <= rows);
        sizes.sort_unstable();
        // Edges closer than this would only make slivers.
        sizes.dedup_by(|next, kept| *next < 2 * *kept);
        self.tails = sizes;
    }

    /// Plain edges, except where most quantiles would be one value.
    fn fixed(bins: usize, binning: Binning) -> Self {
        let dominant_share = if binning == Binning::Quantile { 0.5 } else { 1.0 };
        Self { bins, binning, few: bins, dominant_share, is_adaptive: false, tails: Vec::new() }
    }

    fn bin(&self, column: &[f64]) -> Binned {
        self.keep_apart(column).unwrap_or_else(|| {
            let mut sorted = column.to_vec();
            sorted.sort_unstable_by(f64::total_cmp);
            self.cut(column, &sorted)
        })
    }

    /// A level for each value, if `column` has few.
    pub(super) fn keep_apart(&self, column: &[f64]) -> Option<Binned> {
        // One-hot features are most of many tables.
        if column.iter().all(|&value| value == 0.0 || value == 1.0) {
            let codes: Vec<u8> = column.iter().map(|&value| u8::from(value != column[0])).collect();
            return Some(Binned { levels: 1 + usize::from(codes.contains(&1)), codes });
        }
        Some(Binned::between(&few_values(column, self.few)?, column))
    }

    /// The bins of a column of many values, which `sorted` holds in order.
    pub(super) fn cut(&self, column: &[f64], sorted: &[f64]) -> Binned {
        Binned::between(&self.edges(sorted), column)
    }

    /// Each row's class, or its bin where the target is a measurement.
    pub(super) fn bin_target(&self, target: &Target) -> Result<Vec<usize>> {
        match target.numbers().filter(|_| target.is_continuous()) {
            Some(numbers) => Ok(self.bin(numbers).codes.into_iter().map(usize::from).collect()),
            None => Ok(target.classes()?.indices.clone()),
        }
    }

    /// The inner edges: at the tails, around each dominant value, and within the stretches between
    /// those, which share the bins by their rows.
    fn edges(&self, sorted: &[f64]) -> Vec<f64> {
        let (rows, tail) = (sorted.len(), self.tails.last().copied().unwrap_or(0));
        let divide = |start: usize, end: usize| {
            let stretch = sorted.get(start.max(tail)..end.min(rows - tail)).unwrap_or_default();
            plain_edges(stretch, (self.bins * stretch.len() + rows / 2) / rows, self.binning)
        };
        let (mut edges, mut start, mut end) = (Vec::new(), 0, 0);
        for run in sorted.chunk_by(|a, b| a == b) {
            if run.len() > 1 && run.len() as f64 > self.dominant_share * rows as f64 {
                edges.extend(divide(start, end));
                edges.extend([run[0], run[0].next_up()]);
                start = end + run.len();
            }
            end += run.len();
        }
        edges.extend(divide(start, rows));
        edges.extend(
            self.tails.iter().flat_map(|&it| [sorted[it - 1].next_up(), sorted[rows - it]]),
        );
        edges.sort_unstable_by(f64::total_cmp);
        edges
    }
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

/// Quantiles interpolate linearly, as NumPy's do.
fn plain_edges(sorted: &[f64], bins: usize, binning: Binning) -> Vec<f64> {
    let [least, .., most] = *sorted else { return Vec::new() };
    let edge = |index: usize| match binning {
        Binning::Width => index as f64 * ((most - least) / bins as f64) + least,
        Binning::Quantile => {
            let (place, rest) =
                ((sorted.len() - 1) * index / bins, (sorted.len() - 1) * index % bins);
            sorted[place] + (sorted[place + 1] - sorted[place]) * (rest as f64 / bins as f64)
        }
    };
    (1..bins).map(edge).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_empties_bins_of_equal_width_only() {
        let column = [1.0, 2.0, 3.0, 4.0, 5.0, 600.0];
        assert_eq!(Binner::fixed(3, Binning::Quantile).bin(&column).codes, [0, 0, 1, 1, 2, 2]);
        assert_eq!(Binner::fixed(3, Binning::Width).bin(&column).codes, [0, 0, 0, 0, 0, 1]);
        assert_eq!(Binner::fixed(6, Binning::Width).bin(&column).levels, 6);
    }

    #[test]
    fn a_dominant_value_shares_its_bin_with_no_other_wherever_it_lies() {
        for binning in [Binning::Quantile, Binning::Width] {
            for (bins, dominant, rows) in
                [(2, 0.0, 20), (2, 20.0, 20), (5, 41.0, 15), (10, 7.0, 400)]
            {
                let others = (1..=40).map(f64::from).filter(|&value| value != dominant);
                let column: Vec<f64> = std::iter::repeat_n(dominant, rows).chain(others).collect();
                let binner = Binner { dominant_share: 0.25, ..Binner::fixed(bins, binning) };
                let codes = binner.bin(&column).codes;
                assert_eq!(codes.iter().filter(|&&code| code == 0).count(), rows);
            }
        }
    }

    #[test]
    fn both_zeros_are_one_value() {
        let column = [vec![0.0; 50], vec![-0.0, 1.0, 2.0, -3.0]].concat();
        assert_eq!(Binner::fixed(3, Binning::Quantile).bin(&column).codes[49..], [0, 0, 1, 1, 2]);
    }

    #[test]
    fn the_most_bins_fit_their_codes() {
        let column: Vec<f64> = (0..256).map(f64::from).collect();
        assert_eq!(Binner::fixed(MAX_BINS, Binning::Quantile).bin(&column).codes[255], 255);
    }
}
