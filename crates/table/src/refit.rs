//! What an encoding learns from rows, learnt again from the training rows alone.

use std::sync::Arc;

use super::encoding::Kind;
use super::{Dataset, Encoding, FeatureView};

impl Dataset {
    /// Training rows and test rows. Gaps on both sides take the medians of the training rows, and
    /// a level that those lack is all zeros on both sides, as it would be in a new table.
    pub fn split_rows(&self, train: &[usize], test: &[usize]) -> (Self, Self) {
        let train = self.select_rows(train).with_own_medians();
        let test = self.select_rows(test).filled_by(&train.encoding);
        let zeros = |feature| (feature, vec![0.0; test.rows()]);
        let unseen: Vec<_> = train.unseen_levels().into_iter().map(zeros).collect();
        (train, test.with_columns(unseen))
    }

    /// This table and its `test` rows without the levels that this one lacks, so that a model
    /// neither stores them nor takes them for known.
    pub fn without_unseen_levels(self, test: Option<Self>) -> (Self, Option<Self>) {
        let unseen = self.unseen_levels();
        let kept: Vec<usize> =
            (0..self.features.width()).filter(|j| unseen.binary_search(j).is_err()).collect();
        if unseen.is_empty() || kept.is_empty() {
            return (self, test);
        }
        let narrow = |data: Self| {
            let narrow = data.select_features(&kept);
            Self { encoding: narrow.encoding.without_unused_levels().into(), ..narrow }
        };
        (narrow(self), test.map(narrow))
    }

    /// The one-hot features that no row has, in ascending order.
    fn unseen_levels(&self) -> Vec<usize> {
        let is_unseen = |&feature: &usize| {
            let (values, ..) = self.features.view(feature).parts(self.rows());
            self.encoding.features[feature].1.is_some() && values.iter().all(|&x| x == 0.0)
        };
        (0..self.features.width()).filter(is_unseen).collect()
    }

    /// Fills the gaps with the medians of these rows, each counted by its weight.
    pub(super) fn with_own_medians(self) -> Self {
        let mut encoding = Encoding::clone(&self.encoding);
        let mut filled = vec![&[][..]; self.features.width()];
        self.filled.iter().for_each(|(feature, rows)| filled[*feature] = rows);
        for (feature, &(column, _)) in self.encoding.features.iter().enumerate() {
            if let Kind::Median(old) = &mut encoding.columns[column].kind {
                let values = self.features.view(feature);
                // With no known value the feature is constant, and any filling serves.
                *old = median(values, self.rows(), filled[feature], self.weights()).unwrap_or(0.0);
            }
        }
        self.filled_by(&encoding.into())
    }

    fn filled_by(self, encoding: &Arc<Encoding>) -> Self {
        let refill = |(feature, rows): &(usize, Vec<usize>)| {
            let mut values = self.column(*feature).into_owned();
            if let Kind::Median(median) = encoding.columns[encoding.features[*feature].0].kind {
                rows.iter().for_each(|&row| values[row] = median);
            }
            (*feature, values)
        };
        let columns = self.filled.iter().map(refill).collect();
        Self { encoding: encoding.clone(), ..self }.with_columns(columns)
    }

    fn with_columns(mut self, columns: Vec<(usize, Vec<f64>)>) -> Self {
        if !columns.is_empty() {
            Arc::make_mut(&mut self.features).replace_columns(columns);
        }
        self
    }
}

/// The median of a column of `length` rows without the `skipped` ones, as if each row stood
/// there as often as its weight says.
pub(super) fn median(
    column: FeatureView,
    length: usize,
    skipped: &[usize],
    weights: Option<&[f64]>,
) -> Option<f64> {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    if let (FeatureView::Sparse { rows, rest, .. }, []) = (column, skipped) {
        let stored: f64 = rows.iter().map(|&row| weight(row)).sum();
        if rows.is_empty() || 2.0 * stored < weights.map_or(length as f64, |w| w.iter().sum()) {
            return Some(rest);
        }
    }
    let values = column.to_dense(length);
    let known = (0..length).filter(|row| skipped.binary_search(row).is_err());
    if weights.is_none() {
        return middle(known.map(|row| values[row]).collect());
    }
    let mut cells: Vec<(f64, f64)> = known.map(|row| (values[row], weight(row))).collect();
    cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let half = cells.iter().map(|cell| cell.1).sum::<f64>() / 2.0;
    let first_past = |share: f64| {
        let mut below = 0.0;
        cells.iter().find_map(|&(value, weight)| {
            below += weight;
            (below > half * share).then_some(value)
        })
    };
    Some(first_past(1.0 - 1e-12)?.midpoint(first_past(1.0 + 1e-12)?))
}

/// The median of `values`, if there are any.
pub(super) fn middle(mut values: Vec<f64>) -> Option<f64> {
    let count = values.len();
    if count == 0 {
        return None;
    }
    let (below, &mut upper, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    let lower = below.iter().copied().reduce(f64::max).filter(|_| count.is_multiple_of(2));
    Some(lower.map_or(upper, |lower| lower.midpoint(upper)))
}
