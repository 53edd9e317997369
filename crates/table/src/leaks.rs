//! Columns that may give the target away.

use qgibbs_support::{Message, message, parameter};
use rustc_hash::FxHashMap;

use super::Target;
use super::encoding::Content;
use super::identifiers::FEW_ROWS;
use super::wording::quoted;

/// The share of the target's variance, or of the errors of guessing, that a copy leaves.
const LEFT_BY_A_COPY: f64 = 0.05;
/// With fewer rows to each of its values, any column seems to tell the class.
const ROWS_A_VALUE: usize = 4;
/// About this many rows show whether a column is worth comparing in full.
const GLANCE: usize = 32;
/// A copy in another scale, such as a logarithm, has this squared correlation, and noise seldom.
const WORTH_A_LOOK: f64 = 0.2;

/// The target over the `rows` that have one, as columns are compared with it.
pub(super) struct Leaks<'a> {
    target: &'a Target,
    rows: &'a [usize],
    /// The rows of each class; none for a measurement.
    sizes: Vec<usize>,
    /// Each row's class or, for a measurement, its rank.
    ranks: Vec<f64>,
}

impl<'a> Leaks<'a> {
    pub(super) fn of(target: &'a Target, rows: &'a [usize]) -> Self {
        let mut sizes = Vec::new();
        if let Ok(classes) = target.classes() {
            sizes.resize(classes.labels.len(), 0);
            classes.indices.iter().for_each(|&class| sizes[class] += 1);
        }
        let ranks = target.class_indices().iter().map(|&rank| rank as f64).collect();
        Self { target, rows, sizes, ranks }
    }

    pub(super) fn warning(&self, name: &str, content: &Content, has_gaps: bool) -> Option<Message> {
        let is_copy = self.rows.len() >= FEW_ROWS
            && match content {
                Content::Codes(codes) => {
                    self.tells_class(|row| codes[row].map_or(!0, |c| c as u64))
                }
                Content::Values(values) => self.is_numeric_copy(values),
                // Spreading out a column of few cells would cost more than reading the file did.
                Content::Sparse(cells) => {
                    20 * cells.view().parts(cells.len()).0.len() >= cells.len()
                        && self.is_numeric_copy(&cells.to_dense())
                }
            };
        let cause = match is_copy {
            true => format!("it is nearly a copy of '{}'", self.target.name()),
            false if has_gaps => self.presence(content)?,
            false => return None,
        };
        Some(message!(
            "column '{name}' may give the target away: {cause}; pass ",
            parameter("ignore"),
            " '{name}' unless it is known beforehand"
        ))
    }

    fn is_numeric_copy(&self, values: &[f64]) -> bool {
        let own = || self.rows.iter().map(|&row| values[row]);
        let truth = self.target.numbers().unwrap_or(&self.ranks);
        let fit = |step| {
            let places = (0..self.rows.len()).step_by(step);
            squared_correlation(places.map(|place| (values[self.rows[place]], truth[place])))
        };
        let rank_fit = || {
            let mut sorted: Vec<f64> = own().filter(|value| !value.is_nan()).collect();
            sorted.sort_by(f64::total_cmp);
            sorted.dedup();
            let rank = |value: f64| sorted.partition_point(|&other| other < value) as f64;
            let known = own().zip(&self.ranks).filter(|(value, _)| !value.is_nan());
            squared_correlation(known.map(|(value, &theirs)| (rank(value), theirs)))
        };
        // An odd step meets both of two alternating classes. A glance at one class tells nothing.
        let glance = fit((self.rows.len() / GLANCE) | 1);
        let is_alike = (glance.is_nan() || glance >= WORTH_A_LOOK)
            && 2 * own().filter(|value| value.is_nan()).count() <= self.rows.len()
            && (fit(1) >= 1.0 - LEFT_BY_A_COPY
                || self.sizes.is_empty() && rank_fit() >= 1.0 - LEFT_BY_A_COPY);
        is_alike || self.tells_class(|row| values[row].to_bits())
    }

    /// Whether the rows of each `value` are nearly all of one class.
    fn tells_class(&self, value: impl Fn(usize) -> u64) -> bool {
        let Some(commonest) = self.sizes.iter().max() else { return false };
        let allowed = LEFT_BY_A_COPY * (self.rows.len() - commonest) as f64;
        let most_values = (self.rows.len() / ROWS_A_VALUE).min(10 * self.sizes.len());
        // A majority vote for each value, in which each clash is a row that no rule gets right.
        let (mut votes, mut clashes) = (FxHashMap::default(), 0.0);
        self.rows.iter().zip(self.target.class_indices()).all(|(&row, &class)| {
            let (leader, lead) = votes.entry(value(row)).or_insert((class, 0));
            if *lead == 0 || *leader == class {
                (*leader, *lead) = (class, *lead + 1);
            } else {
                (*lead, clashes) = (*lead - 1, clashes + 1.0);
            }
            clashes <= allowed && votes.len() <= most_values
        })
    }

    /// Says so where the mere presence of a value tells the class, as a lifeboat's number does.
    fn presence(&self, content: &Content) -> Option<String> {
        let mut present = vec![0.0; self.sizes.len()];
        for (&row, &class) in self.rows.iter().zip(self.target.class_indices()) {
            *present.get_mut(class)? += f64::from(!content.is_gap(row));
        }
        let filled: f64 = present.iter().sum();
        let class = (0..present.len()).find(|&class| {
            let share = present[class] / filled;
            let usual = self.sizes[class] as f64 / self.rows.len() as f64;
            filled >= 20.0 && share >= 0.95 && 1.0 - share < (1.0 - usual) / 5.0 && usual < 0.8
        })?;
        Some(format!(
            "{:.0}% of the rows that have a value in it are of class {}",
            100.0 * present[class] / filled,
            quoted(&self.target.labels()[class])
        ))
    }
}

/// Over the pairs whose first is not NaN; NaN for a constant.
fn squared_correlation(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let mut pairs = pairs.filter(|(x, _)| !x.is_nan());
    // Measuring from the first pair keeps the sums from cancelling.
    let (x0, y0) = pairs.next().unwrap_or_default();
    let [mut n, mut sx, mut sy, mut xx, mut yy, mut xy] = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    for (x, y) in pairs.map(|(x, y)| (x - x0, y - y0)) {
        (n, sx, sy) = (n + 1.0, sx + x, sy + y);
        (xx, yy, xy) = (xx + x * x, yy + y * y, xy + x * y);
    }
    let shared = xy - sx * sy / n;
    shared / (xx - sx * sx / n) * shared / (yy - sy * sy / n)
}
