//! How columns become features: what a model stores to read a new table.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::columns::{Origin, counted, listed, quoted};
use super::labels::{Levels, match_up};
use super::review::{self, Gaps};
use super::values::{Values, read_columns};
use super::{Column, Conventions, Features, Table, Target, check_size};
use crate::support::error::{Error, Result, nearest_name};
use crate::support::warning::Warnings;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Encoding {
    pub(super) target: String,
    pub(super) columns: Vec<Source>,
    /// Each feature's column and, for a one-hot feature, its level.
    pub(super) features: Vec<(usize, Option<usize>)>,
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
    Codes(Vec<Option<usize>>),
}

impl Content {
    pub(super) fn is_gap(&self, row: usize) -> bool {
        match self {
            Self::Values(values) => values[row].is_nan(),
            Self::Codes(codes) => codes[row].is_none(),
        }
    }
}

impl Encoding {
    pub(super) fn feature_names(&self) -> Vec<String> {
        let name = |&(column, level): &(usize, Option<usize>)| {
            let Source { name, kind } = &self.columns[column];
            match (kind, level) {
                (Kind::Levels(levels), Some(level)) => format!("{name}={}", levels[level]),
                _ => name.clone(),
            }
        };
        self.features.iter().map(name).collect()
    }

    pub(crate) fn feature_count(&self) -> usize {
        self.features.len()
    }

    /// Whether every feature points at a column and level that exist, as a file's may not.
    pub(crate) fn is_consistent(&self) -> bool {
        self.features.iter().all(|&(column, level)| {
            match (self.columns.get(column).map(|source| &source.kind), level) {
                (Some(Kind::Median(_)), None) => true,
                (Some(Kind::Levels(levels)), Some(level)) => level < levels.len(),
                _ => false,
            }
        })
    }

    pub(super) fn select_features(&self, features: &[usize]) -> Self {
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
        Self { target: self.target.clone(), columns, features }
    }

    /// The features of a new table. Columns are found by name, and others are ignored.
    pub(crate) fn encode(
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
    pub(crate) fn target_of(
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
        check_size(table.rows(), self.columns.len().max(self.features.len()))?;
        let found = self.locate(table)?;
        let numeric = self.columns.iter().zip(&found).filter_map(|(source, column)| {
            column.filter(|_| matches!(source.kind, Kind::Median(_)))
        });
        let numeric: Vec<usize> = numeric.collect();
        let mut numeric = read_columns(table, &numeric, conventions, true)?.into_iter();
        let zeros = Column::numbers("", vec![0.0; table.rows()]);
        let mut strays = Vec::new();

        let mut contents = Vec::new();
        for (source, &column) in self.columns.iter().zip(&found) {
            contents.push(match (&source.kind, column) {
                (Kind::Median(_), None) => (Content::Values(vec![0.0; table.rows()]), 0),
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

    /// Fills the gaps and spreads each category over its one-hot features.
    pub(super) fn expand(&self, rows: usize, mut contents: Vec<Content>) -> Result<Features> {
        check_size(rows, self.features.len())?;
        let mut uses = vec![0_usize; contents.len()];
        self.features.iter().for_each(|&(column, _)| uses[column] += 1);
        let columns = self.features.iter().map(|&(column, level)| {
            uses[column] -= 1;
            match &mut contents[column] {
                Content::Codes(codes) => {
                    codes.iter().map(|&code| f64::from(code == level)).collect()
                }
                Content::Values(values) => {
                    if let Kind::Median(median) = self.columns[column].kind {
                        values.iter_mut().filter(|x| x.is_nan()).for_each(|x| *x = median);
                    }
                    if uses[column] == 0 { std::mem::take(values) } else { values.clone() }
                }
            }
        });
        Ok(Features::new(rows, columns.collect()))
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
