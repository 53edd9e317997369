//! Whether a LIBSVM file numbers its features as the model's training file did.

use qgibbs_support::error::{Error, Result};
use qgibbs_support::warning::Warnings;

use super::table::Origin;
use super::wording::listed;
use super::{Encoding, Table};

impl Table {
    /// The first and last index of a LIBSVM table's features.
    pub(super) fn indices(&self) -> Option<[usize; 2]> {
        let features = self.columns.get(1..).filter(|_| self.origin == Origin::Libsvm)?;
        Some([features.first()?.name.parse().ok()?, features.last()?.name.parse().ok()?])
    }
}

impl Encoding {
    /// Training's first and last index. A model that does not state them may have lost columns to
    /// a selection, so its names count only if they run without a gap.
    fn known_indices(&self) -> Option<[usize; 2]> {
        self.file.indices.or_else(|| {
            let first = usize::from(self.columns.first()?.name != "0");
            let runs = (first..)
                .zip(&self.columns)
                .all(|(index, source)| source.name.parse() == Ok(index));
            runs.then_some([first, first + self.columns.len() - 1])
        })
    }

    /// Refuses a file that counts from 0 for a model that counts from 1, as every feature would be
    /// read as its neighbour, and warns of other indices that training did not have.
    pub(super) fn check_indices(&self, table: &Table, warnings: &mut Warnings) -> Result<()> {
        const DOUBT: &str = "the file has the index 0 and the model has none, so its numbering seems to be zero-based and the model's one-based";
        let Some([first, last]) = table.indices() else { return Ok(()) };
        let Some([known_first, known_last]) = self.known_indices() else {
            let is_unused = first == 0 && self.columns.iter().all(|source| source.name != "0");
            warnings.extend(is_unused.then_some(DOUBT));
            return Ok(());
        };
        if first < known_first {
            return Err(Error::input(DOUBT).with_help(
                "number both files alike; scikit-learn's dump_svmlight_file takes zero_based=False",
            ));
        }
        let is_set = |&index: &usize| {
            let column = &table.columns[1 + index - first];
            match column.sparse_numbers() {
                Some(cells) => cells.view().parts(table.rows()).0.iter().any(|&value| value != 0.0),
                None => (0..table.rows()).any(|row| column.cell(row) != "0"),
            }
        };
        let unseen: Vec<usize> = (known_last.saturating_add(1)..=last).filter(is_set).collect();
        if !unseen.is_empty() {
            let shift = if first > known_first {
                "; the file may be one-based, and the model is zero-based"
            } else {
                ""
            };
            warnings.push(format!(
                "left out indices that were unseen in training, whose last was {known_last}: {}{shift}",
                listed(unseen.iter().map(usize::to_string))
            ));
        }
        Ok(())
    }
}
