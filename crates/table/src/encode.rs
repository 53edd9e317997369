//! Reads a new table as an encoding says.

use std::path::Path;

use qgibbs_support::error::{Error, Result, ensure, nearest_name};
use qgibbs_support::warning::Warnings;

use super::columns::Levels;
use super::conventions::Form;
use super::encoding::{Content, Encoding, Kind, Source};
use super::evidence::read_columns;
use super::labels::match_up;
use super::readings::Scale;
use super::review::{self, Gaps};
use super::table::Origin;
use super::wording::{counted, listed, quoted};
use super::{Column, Conventions, Features, Purpose, ReadOptions, SparseCells, Table, Target};

impl Encoding {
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
}

pub(super) fn not_values(table: &Table, column: usize, form: Form) -> Error {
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
pub(super) fn recode(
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
