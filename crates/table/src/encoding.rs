//! How columns become features: what a model stores to read a new table.

use qgibbs_support::error::{Error, Result, nearest_name};
use qgibbs_support::memory::check_room;
use qgibbs_support::warning::Warnings;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::columns::{Origin, counted, listed, quoted};
use super::features::SparseBuilder;
use super::labels::{Levels, match_up};
use super::review::{self, Gaps};
use super::values::{Values, read_columns};
use super::{Column, Conventions, FeatureView, Features, SparseCells, Table, Target, check_size};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub(super) target: String,
    pub(super) columns: Vec<Source>,
    /// Each feature's column and, for a one-hot feature, its level.
    pub(super) features: Vec<(usize, Option<usize>)>,
    /// The words that meant missing in training, where they were not the usual ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<Vec<String>>,
    /// The cells of the rows of units that training left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub units: Vec<String>,
    /// The first and last index of a LIBSVM training file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) indices: Option<[usize; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Source {
    pub(super) name: String,
    #[serde(flatten)]
    pub(super) kind: Kind,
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
            let Source { name, kind } = &self.columns[column];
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
        let (target, missing, units) =
            (self.target.clone(), self.missing.clone(), self.units.clone());
        Self { target, columns, features, missing, units, indices: self.indices }
    }

    /// The features of a new table. Columns are found by name, and others are ignored.
    pub fn encode(
        &self,
        table: &Table,
        conventions: Conventions,
        warnings: &mut Warnings,
    ) -> Result<Features> {
        let contents = self.read(table, conventions, warnings);
        let contents = contents.map_err(|error| error.within(&table.name))?;
        let mut gaps = Gaps::default();
        for (source, (_, count)) in self.columns.iter().zip(&contents) {
            gaps.add(source, *count);
        }
        gaps.report(warnings);
        self.expand(table.rows(), contents.into_iter().map(|(content, _)| content).collect())
    }

    /// The true target of a new table, where it has one in every row; `name` if it has another.
    pub fn target_of(
        &self,
        table: &Table,
        name: Option<&str>,
        conventions: Conventions,
    ) -> Option<Target> {
        let column = table.find(name.unwrap_or(&self.target))?;
        let values = read_columns(table, &[column], conventions, false).ok()?.pop()?;
        let (target, rows) = Target::read(table, column, values).ok()?;
        (rows.len() == table.rows()).then_some(target)
    }

    /// Each column's content, and its number of gaps.
    fn read(
        &self,
        table: &Table,
        conventions: Conventions,
        warnings: &mut Warnings,
    ) -> Result<Vec<(Content, usize)>> {
        let found = self.locate(table)?;
        self.check_indices(table, warnings)?;
        let numeric = self.columns.iter().zip(&found).filter_map(|(source, column)| {
            let is_dense = |&column: &usize| table.columns[column].sparse_numbers().is_none();
            column.filter(|_| matches!(source.kind, Kind::Median(_))).filter(is_dense)
        });
        let numeric: Vec<usize> = numeric.collect();
        let mut numeric = read_columns(table, &numeric, conventions, true)?.into_iter();
        let zeros = Column::sparse("", SparseCells::zeros(table.rows()));
        let mut strays = Vec::new();

        let mut contents = Vec::new();
        for (source, &column) in self.columns.iter().zip(&found) {
            contents.push(match (&source.kind, column) {
                (Kind::Median(_), None) => (Content::Sparse(SparseCells::zeros(table.rows())), 0),
                (Kind::Median(_), Some(column))
                    if let Some(cells) = table.columns[column].sparse_numbers() =>
                {
                    (Content::Sparse(cells.clone()), 0)
                }
                (Kind::Median(_), Some(column)) => {
                    let Values { values, strays: rows, .. } =
                        numeric.next().flatten().ok_or_else(|| not_numbers(table, column))?;
                    strays.extend(review::describe_strays(table, column, &rows));
                    let gaps = values.iter().filter(|value| value.is_nan()).count();
                    (Content::Values(values), gaps - rows.len())
                }
                (Kind::Levels(known), _) => {
                    let levels = Levels::of(column.map_or(&zeros, |c| &table.columns[c]));
                    let gaps = levels.codes.iter().filter(|code| code.is_none()).count();
                    (recode(table, &source.name, &levels, known, warnings), gaps)
                }
            });
        }
        review::add_capped(warnings, strays);
        Ok(contents)
    }

    /// The table's column for each of ours; `None` only for the zeros that LIBSVM leaves out.
    fn locate(&self, table: &Table) -> Result<Vec<Option<usize>>> {
        let found = table.find_all(self.columns.iter().map(|source| source.name.as_str()));
        let implied = |name: &str| table.origin == Origin::Libsvm && name.parse::<u32>().is_ok();
        let missing: Vec<&str> = (self.columns.iter().zip(&found))
            .filter(|(source, column)| column.is_none() && !implied(&source.name))
            .map(|(source, _)| source.name.as_str())
            .collect();
        let Some(first) = missing.first() else { return Ok(found) };

        let mut used = vec![false; table.columns.len()];
        found.iter().chain([&table.find(&self.target)]).flatten().for_each(|&c| used[c] = true);
        let others = table.columns.iter().zip(used).filter(|(_, used)| !used);
        let error = Error::input(format!(
            "the model needs {} that the table lacks: {}",
            counted(missing.len(), "column"),
            listed(missing.iter().map(|name| quoted(name)))
        ));
        Err(match nearest_name(first, others.map(|(column, _)| column.name())) {
            Some(nearest) => error.with_help(format!("was '{first}' renamed to '{nearest}'?")),
            None => error,
        })
    }

    /// Fills the gaps and spreads each category over its one-hot features. One sparse column
    /// makes the features sparse.
    pub(super) fn expand(&self, rows: usize, mut contents: Vec<Content>) -> Result<Features> {
        let mut uses = vec![0_usize; contents.len()];
        self.features.iter().for_each(|&(column, _)| uses[column] += 1);
        let is_sparse = contents.iter().any(|content| matches!(content, Content::Sparse(_)));
        let mut feature = |&(column, level): &(usize, Option<usize>)| {
            uses[column] -= 1;
            match &mut contents[column] {
                Content::Sparse(cells) => Expanded::Sparse(cells.clone()),
                Content::Codes(codes) => {
                    Expanded::Dense(codes.iter().map(|&code| f64::from(code == level)).collect())
                }
                Content::Values(values) => {
                    if let Kind::Median(median) = self.columns[column].kind {
                        values.iter_mut().filter(|x| x.is_nan()).for_each(|x| *x = median);
                    }
                    let is_last = uses[column] == 0;
                    Expanded::Dense(if is_last { std::mem::take(values) } else { values.clone() })
                }
            }
        };
        if is_sparse {
            let mut features = SparseBuilder::new(rows);
            self.features.iter().for_each(|source| features.push_view(feature(source).view()));
            return Ok(features.finish());
        }
        let width = self.features.len();
        check_size(rows, width)?;
        check_room(8 * rows * width, || format!("a table of {rows} rows by {width} features"))?;
        let columns = self.features.iter().map(|source| feature(source).into_dense().into_iter());
        Ok(Features::dense(rows, width, columns))
    }
}

/// One feature's values.
enum Expanded {
    Dense(Vec<f64>),
    Sparse(SparseCells),
}

impl Expanded {
    fn view(&self) -> FeatureView<'_> {
        match self {
            Self::Dense(values) => FeatureView::Dense(values),
            Self::Sparse(cells) => cells.view(),
        }
    }

    fn into_dense(self) -> Vec<f64> {
        match self {
            Self::Dense(values) => values,
            Self::Sparse(cells) => cells.to_dense(),
        }
    }
}

fn not_numbers(table: &Table, column: usize) -> Error {
    let cells = &table.columns[column];
    let is_word = |row: &usize| cells.cell(*row).contains(char::is_alphabetic);
    let row = (0..table.rows()).find(is_word).unwrap_or(0);
    Error::input(format!(
        "{}: the model needs numbers in this column, but it holds {}",
        table.place(column, row),
        quoted(&cells.cell(row))
    ))
}

/// Translates a new table's levels to the `known` ones, and warns of the rest.
fn recode(
    table: &Table,
    name: &str,
    levels: &Levels,
    known: &[String],
    warnings: &mut Warnings,
) -> Content {
    let places = match_up(&levels.labels, known);
    let unseen = levels.labels.iter().zip(&places).filter(|(_, place)| place.is_none());
    let unseen: Vec<String> = unseen.map(|(label, _)| quoted(label)).collect();
    let is_unseen = |code: &Option<usize>| code.is_some_and(|code| places[code].is_none());
    if let Some(row) = levels.codes.iter().position(is_unseen) {
        warnings.push(format!(
            "column '{name}' has categories that were unseen in training, first in row {}: {}; \
             they count as none of the known ones",
            table.lines[row],
            listed(unseen.into_iter())
        ));
    }
    Content::Codes(levels.codes.iter().map(|&code| places[code?]).collect())
}
