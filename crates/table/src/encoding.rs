//! How columns become features: what a model stores to read a new table.

use std::path::Path;

use qgibbs_support::error::{Error, Result, ensure, nearest_name};
use qgibbs_support::memory::check_room;
use qgibbs_support::warning::Warnings;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::columns::{counted, listed, quoted};
use super::conventions::Form;
use super::features::SparseBuilder;
use super::labels::{Levels, match_up};
use super::review::{self, Gaps};
use super::table::Origin;
use super::values::{Scale, read_columns};
use super::{
    Column, Conventions, FeatureView, Features, Purpose, ReadOptions, SparseCells, Table, Target,
    check_size,
};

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
    format: Option<Origin>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    transposed: bool,
    /// The number of columns, if there was no header.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    numbered: Option<usize>,
    /// How a target of numbers was read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target_form: Option<Form>,
    /// The words that meant missing in training, where they were not the usual ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    missing: Option<Vec<String>>,
    /// The cells of the rows of units that training left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    units: Vec<String>,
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

    /// Reads a file to predict from as the training file was read, but for what `given` says.
    pub fn read_table(
        &self,
        path: &Path,
        given: ReadOptions,
        warnings: &mut Warnings,
    ) -> Result<Table> {
        let is_index = |source: &Source| source.name.parse::<u32>().is_ok();
        let options = ReadOptions {
            purpose: Purpose::Prediction,
            missing: given.missing.or_else(|| self.file.missing.clone()),
            units: self.file.units.clone(),
            header_row: given.header_row.or(self.file.numbered.map(|_| 0)),
            never_libsvm: self.file.indices.is_none()
                && (self.columns.is_empty() || !self.columns.iter().all(is_index)),
            transpose: given.transpose || self.file.transposed,
            ..given
        };
        let table = Table::read_as_laid_out(path, &options, warnings)?;
        // Columns with the model's names show that this table is the usual way round.
        let is_upright =
            !given.transpose && self.columns.iter().any(|it| table.by_name.contains_key(&it.name));
        table.arranged(
            &ReadOptions { transpose: options.transpose && !is_upright, ..options },
            warnings,
        )
    }

    fn expecting(&self, form: Form) -> Form {
        Form { origin: self.file.format, ..form }
    }

    /// The features of a new table. Columns are found by name, and others are ignored.
    pub fn encode(
        &self,
        table: &Table,
        conventions: Conventions,
        warnings: &mut Warnings,
    ) -> Result<Features> {
        let contents = self.read(table, conventions, warnings);
        self.expand(table.rows(), contents.map_err(|error| error.within(&table.name))?)
    }

    /// The true target of a new table, where it has one in every row.
    pub fn target_of(&self, table: &Table, conventions: Conventions) -> Option<Target> {
        let column = table.find(&self.target)?;
        let form = self.file.target_form.map(|form| self.expecting(form));
        let values = read_columns(table, &[(column, form)], conventions).ok()?.pop()?;
        let (target, rows) = Target::read(table, column, values).ok()?;
        (rows.len() == table.rows()).then_some(target)
    }

    fn read(
        &self,
        table: &Table,
        conventions: Conventions,
        warnings: &mut Warnings,
    ) -> Result<Vec<Content>> {
        let found = self.locate(table)?;
        self.check_indices(table, warnings)?;
        let zeros = Column::sparse("", SparseCells::zeros(table.rows()));
        let cells = |column: Option<usize>| column.map_or(&zeros, |column| &table.columns[column]);
        let numeric = self.columns.iter().zip(&found).filter_map(|(source, &column)| {
            let is_read =
                matches!(source.kind, Kind::Median(_)) && cells(column).sparse_numbers().is_none();
            Some((column.filter(|_| is_read)?, Some(self.expecting(source.form))))
        });
        let numeric: Vec<_> = numeric.collect();
        let mut numeric = numeric.iter().zip(read_columns(table, &numeric, conventions)?);

        let (mut contents, mut notes, mut gaps) = (Vec::new(), Vec::new(), Gaps::default());
        for (source, &column) in self.columns.iter().zip(&found) {
            contents.push(if let Kind::Levels(known) = &source.kind {
                let levels = Levels::of(cells(column), known);
                gaps.add(source, levels.codes.iter().filter(|code| code.is_none()).count());
                recode(table, &source.name, &levels, known, warnings)
            } else if let Some(cells) = cells(column).sparse_numbers() {
                Content::Sparse(cells.clone())
            } else {
                let (&(column, _), values) = numeric.next().expect("each such column was read");
                let values = values.ok_or_else(|| not_values(table, column, source.form))?;
                notes.extend(review::odd_cells(table, column, &values));
                gaps.add(source, values.gap_count());
                Content::Values(values.values)
            });
        }
        review::add_capped(warnings, notes);
        gaps.report(warnings);
        Ok(contents)
    }

    /// The table's column for each of ours; `None` only for the zeros that LIBSVM leaves out.
    fn locate(&self, table: &Table) -> Result<Vec<Option<usize>>> {
        if let Some(trained) = self.file.numbered.filter(|_| table.margins.is_numbered) {
            let width = table.columns.len();
            ensure!(
                width == trained || width + 1 == trained && self.target == trained.to_string(),
                "the table has {}, but training's had {trained}, and without a header only their places tell them apart",
                counted(width, "column")
            );
        }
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

fn not_values(table: &Table, column: usize, form: Form) -> Error {
    let cells = &table.columns[column];
    let is_word = |row: &usize| cells.cell(*row).contains(char::is_alphabetic);
    let row = (0..table.rows()).find(is_word).unwrap_or(0);
    Error::input(format!(
        "{}: the model needs {}s in this column, but it holds {}",
        table.place(column, row),
        form.scale.unwrap_or(Scale::Number),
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
