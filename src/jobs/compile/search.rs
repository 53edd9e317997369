//! The search for a discriminative feature, compiled from a table.

use std::collections::BTreeSet;

use qgibbs_compile::export::Pipeline;
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_table::Dataset;

use super::build::BuildOptions;
use super::compiled::Compiled;
use super::grover::amplified;
use crate::jobs::metric::metric;
use crate::quantum::feature_search::{self, MOST_ROWS, Row};

/// A feature reads as 1 where it is above the middle of its range. The default `iterations` and
/// the success probability come from a classical count of the discriminative features.
pub(crate) fn search(
    data: &Dataset,
    options: &BuildOptions,
    pipeline: &Pipeline,
) -> Result<Compiled> {
    let rows = distinct_rows(data)?;
    let names = data.feature_names();
    let agrees = |row: &Row, feature: usize| row.0[feature] == row.1;
    let discriminative = |&j: &usize| rows.iter().all(|row| agrees(row, j) == agrees(&rows[0], j));
    let found = (0..names.len()).filter(discriminative).count();
    ensure!(
        found > 0 || options.iterations.is_some(),
        "no single feature tells the two classes apart, so the search would find nothing"
    );
    let oracle = |width| feature_search::oracle(&rows, width, metric(pipeline));
    let compiled = amplified(names.len(), Some(found), options, pipeline, oracle)?;
    Ok(Compiled { features: names.to_vec(), ..compiled })
}

fn distinct_rows(data: &Dataset) -> Result<Vec<Row>> {
    let classes = data.target().classes()?;
    let count = classes.labels.len();
    ensure!(count == 2, "the search takes two classes, and '{}' has {count}", data.target().name());
    let middle = |column: &[f64]| {
        let (least, greatest) =
            column.iter().fold((f64::MAX, f64::MIN), |(l, g), &x| (l.min(x), g.max(x)));
        least.midpoint(greatest)
    };
    let middles: Vec<f64> = data.features().columns().map(|column| middle(&column)).collect();
    let mut rows = BTreeSet::new();
    for (row, &class) in classes.indices.iter().enumerate() {
        let bits = middles
            .iter()
            .enumerate()
            .map(|(feature, &middle)| data.features().view(feature).get(row) > middle);
        rows.insert((bits.collect(), class == 1));
        if rows.len() > MOST_ROWS {
            return Err(Error::limit(format!(
                "read as high and low, the table has more than {MOST_ROWS} distinct rows, the most that a search looks up"
            )));
        }
    }
    Ok(rows.into_iter().collect())
}
