//! How columns become features: what a model stores to read a new table.

use qgibbs_support::error::Result;
use qgibbs_support::memory::check_room;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::conventions::Form;
use super::features::SparseBuilder;
use super::table::Origin;
use super::{FeatureView, Features, SparseCells, Table, check_size};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub(super) target: String,
    pub(super) columns: Vec<Source>,
    /// Each feature's column and, for a one-hot feature, its level.
    pub(super) features: Vec<(usize, Option<usize>)>,
    #[serde(flatten)]
    pub(super) file: FileForm,
}

/// How the training file was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FileForm {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) format: Option<Origin>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) transposed: bool,
    /// The number of columns, if there was no header.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) numbered: Option<usize>,
    /// How a target of numbers was read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) target_form: Option<Form>,
    /// The words that meant missing in training, where they were not the usual ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) missing: Option<Vec<String>>,
    /// The cells of the rows of units that training left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) units: Vec<String>,
    /// The first and last index of a LIBSVM training file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) indices: Option<[usize; 2]>,
}

impl FileForm {
    pub(super) fn of(table: &Table, target_form: Option<Form>) -> Self {
        Self {
            format: Some(table.origin),
            transposed: table.margins.is_transposed,
            numbered: table.margins.is_numbered.then_some(table.columns.len()),
            target_form,
            missing: table.missing.clone(),
            units: table.margins.units.clone(),
            indices: table.indices(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Source {
    pub(super) name: String,
    #[serde(flatten)]
    pub(super) kind: Kind,
    #[serde(flatten)]
    pub(super) form: Form,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    /// Numbers or dates, with the value that fills their gaps.
    Median(f64),
    Levels(Vec<String>),
}

/// A column once it is read, before it is expanded.
pub(super) enum Content {
    Values(Vec<f64>),
    /// Numbers without gaps.
    Sparse(SparseCells),
    Codes(Vec<Option<usize>>),
}

impl Content {
    pub(super) fn is_gap(&self, row: usize) -> bool {
        match self {
            Self::Values(values) => values[row].is_nan(),
            Self::Sparse(_) => false,
            Self::Codes(codes) => codes[row].is_none(),
        }
    }
}

impl Encoding {
    pub fn feature_names(&self) -> Vec<String> {
        let name = |&(column, level): &(usize, Option<usize>)| {
            let Source { name, kind, .. } = &self.columns[column];
            match (kind, level) {
                (Kind::Levels(levels), Some(level)) => format!("{name}={}", levels[level]),
                _ => name.clone(),
            }
        };
        self.features.iter().map(name).collect()
    }

    /// The name of the table's column that `feature` comes from.
    pub fn source_column(&self, feature: usize) -> &str {
        &self.columns[self.features[feature].0].name
    }

    /// Forgets the levels that have no feature.
    pub(super) fn without_unused_levels(&self) -> Self {
        let mut pruned = self.clone();
        let mut kept = vec![Vec::new(); self.columns.len()];
        for (column, level) in &mut pruned.features {
            if let (Kind::Levels(levels), Some(level)) = (&self.columns[*column].kind, level) {
                kept[*column].push(levels[*level].clone());
                *level = kept[*column].len() - 1;
            }
        }
        for (source, kept) in pruned.columns.iter_mut().zip(kept) {
            if let Kind::Levels(levels) = &mut source.kind {
                *levels = kept;
            }
        }
        pruned
    }

    pub fn feature_count(&self) -> usize {
        self.features.len()
    }

    /// Whether every feature points at a column and level that exist, as a file's may not.
    pub fn is_consistent(&self) -> bool {
        self.features.iter().all(|&(column, level)| {
            match (self.columns.get(column).map(|source| &source.kind), level) {
                (Some(Kind::Median(_)), None) => true,
                (Some(Kind::Levels(levels)), Some(level)) => level < levels.len(),
                _ => false,
            }
        })
    }

    /// Keeps `features`, in that order, and only their columns.
    pub fn select_features(&self, features: &[usize]) -> Self {
        let (mut columns, mut places) = (Vec::new(), FxHashMap::default());
        let features = features.iter().map(|&feature| {
            let (column, level) = self.features[feature];
            let place = places.entry(column).or_insert_with(|| {
                columns.push(self.columns[column].clone());
                columns.len() - 1
            });
            (*place, level)
        });
        let features = features.collect();
        Self { target: self.target.clone(), columns, features, file: self.file.clone() }
    }

    /// Fills the gaps and spreads each category over its one-hot features. One sparse column
    /// makes the features sparse.
    pub(super) fn expand(&self, rows: usize, mut contents: Vec<Content>) -> Result<Features> {
        let mut uses = vec![0_usize; contents.len()];
        self.features.iter().for_each(|&(column, _)| uses[column] += 1);
        let mut dense = |content: &mut Content, (column, level): (usize, Option<usize>)| {
            uses[column] -= 1;
            let mut values = match content {
                Content::Sparse(cells) => cells.to_dense(),
                Content::Codes(codes) => {
                    codes.iter().map(|&code| f64::from(code == level)).collect()
                }
                Content::Values(values) if uses[column] == 0 => std::mem::take(values),
                Content::Values(values) => values.clone(),
            };
            if let Kind::Median(median) = self.columns[column].kind {
                values.iter_mut().filter(|x| x.is_nan()).for_each(|x| *x = median);
            }
            values
        };
        if contents.iter().any(|content| matches!(content, Content::Sparse(_))) {
            let mut features = SparseBuilder::new(rows);
            for &feature in &self.features {
                match &mut contents[feature.0] {
                    Content::Sparse(cells) => features.push_view(cells.view()),
                    content => features.push_view(FeatureView::Dense(&dense(content, feature))),
                }
            }
            return Ok(features.finish());
        }
        let width = self.features.len();
        check_size(rows, width)?;
        check_room(8 * rows * width, || format!("a table of {rows} rows by {width} features"))?;
        let columns = self.features.iter().map(|&it| dense(&mut contents[it.0], it).into_iter());
        Ok(Features::dense(rows, width, columns))
    }
}
