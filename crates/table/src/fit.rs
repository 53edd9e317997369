//! Turns a table into a dataset, deciding what each column is.

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{Message, message, parameter};
use rayon::prelude::*;

use super::columns::{Origin, counted, listed, quoted};
use super::encoding::{Content, Kind, Source};
use super::labels::Levels;
use super::refit::{FilledCells, filled_among, median};
use super::review::{self, Gaps};
use super::values::{Scale, Values, read_columns};
use super::{Classes, Conventions, Dataset, Encoding, Table, Target, weights};

/// What the user says about the columns.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// A LIBSVM table needs none.
    pub target: Option<String>,
    /// The column that says how often each row counts.
    pub weight: Option<String>,
    pub ignore: Vec<String>,
    /// Columns to one-hot encode whatever they hold; as the target, classes whatever it holds.
    pub categorical: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Inferred,
    Categorical,
    Ignored,
    Weight,
}

impl Role {
    fn is_feature(self) -> bool {
        matches!(self, Self::Inferred | Self::Categorical)
    }
}

impl Roles {
    /// The target's column, and every column's role.
    fn assign(&self, table: &Table) -> Result<(usize, Vec<Role>)> {
        let target = match &self.target {
            Some(name) => table.require(name, "target")?,
            None if table.origin == Origin::Libsvm => 0,
            None => {
                let last = table.columns[table.columns.len() - 1].name();
                return Err(Error::input(message!(
                    parameter("target"),
                    " must name the column to predict"
                ))
                .with_help(message!(
                    "for the last column, pass ",
                    parameter("target"),
                    " '{last}'"
                )));
            }
        };
        let mut roles = vec![Role::Inferred; table.columns.len()];
        for (names, flag, role) in [
            (&self.categorical, "categorical", Role::Categorical),
            (&self.ignore, "ignore", Role::Ignored),
        ] {
            for name in names {
                // A list is split here, and not by the caller, as a name may hold a comma.
                if let Some(column) = table.find(name) {
                    roles[column] = role;
                    continue;
                }
                for name in name.split(',').filter(|name| !name.trim().is_empty()) {
                    roles[table.require(name.trim(), flag)?] = role;
                }
            }
        }
        let name = table.columns[target].name();
        ensure!(roles[target] != Role::Ignored, "'{name}' cannot be both the target and ignored");
        if let Some(weight) = &self.weight {
            let column = table.require(weight, "weight")?;
            ensure!(
                column != target,
                message!("'{name}' cannot be both the target and the ", parameter("weight"))
            );
            roles[column] = Role::Weight;
        }
        Ok((target, roles))
    }
}

impl Dataset {
    /// Reads `table` for learning. All that was filled, dropped or doubted is added to `warnings`.
    pub fn from_table(
        table: &Table,
        roles: &Roles,
        conventions: Conventions,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        fit(table, roles, conventions, warnings).map_err(|error| error.within(&table.name))
    }
}

fn fit(
    table: &Table,
    roles: &Roles,
    conventions: Conventions,
    warnings: &mut Warnings,
) -> Result<Dataset> {
    let (target_column, roles) = roles.assign(table)?;
    let is_read = |&column: &usize| match roles[column] {
        Role::Inferred => {
            column == target_column || table.columns[column].sparse_numbers().is_none()
        }
        role => role == Role::Weight,
    };
    let inferred: Vec<usize> = (0..roles.len()).filter(is_read).collect();
    check_room(8 * table.rows() * inferred.len(), || "reading the numbers".into())?;
    let mut values: Vec<Option<Values>> = roles.iter().map(|_| None).collect();
    for (&column, read) in inferred.iter().zip(read_columns(table, &inferred, conventions, false)?)
    {
        values[column] = read;
    }
    let (target, rows) = Target::read(table, target_column, values[target_column].take())?;
    if rows.len() < table.rows() {
        let first = rows.iter().zip(0..).take_while(|&(&row, index)| row == index).count();
        let is_word = !table.columns[target_column].cell(first).is_empty();
        let hint = if is_word {
            message!("; ", parameter("missing"), " names the words that mean missing, such as NA")
        } else {
            Message::default()
        };
        let left_out = format!(
            "left out {} with no value for the target '{}', the first being row {}",
            counted(table.rows() - rows.len(), "row"),
            target.name(),
            table.lines[first]
        );
        warnings.push(message!(left_out, hint));
    }
    let weight_column = roles.iter().position(|&role| role == Role::Weight);
    let read_weights = |column| weights::read(table, column, values[column].take(), &rows);
    let weights = weight_column.map(read_weights).transpose()?;
    review::add_capped(warnings, review::near_twins(target.name(), &target.classes.labels));

    let fits: Vec<(usize, ColumnFit, Vec<Message>)> = (values.into_par_iter().enumerate())
        .filter(|&(column, _)| column != target_column && roles[column].is_feature())
        .map(|(column, values)| {
            let mut notes = Vec::new();
            (column, fit_column(table, column, roles[column], values, &mut notes), notes)
        })
        .collect();
    let mut encoding = Encoding {
        target: target.name.clone(),
        columns: vec![],
        features: vec![],
        missing: table.missing.clone(),
        units: table.margins.units.clone(),
        indices: table.indices(),
    };
    let (mut contents, mut gaps) = (Vec::new(), Gaps::default());
    let mut filled = FilledCells::new();
    let (mut empty, mut names, mut notes, mut leaks) = (vec![], vec![], vec![], vec![]);
    for (column, fitted, column_notes) in fits {
        let name = table.columns[column].name();
        notes.extend(column_notes);
        match fitted {
            ColumnFit::Empty => empty.push(quoted(name)),
            ColumnFit::Names(count) => names.push(format!("{} ({count} values)", quoted(name))),
            ColumnFit::Used { kind, content, gap_count } => {
                let source = Source { name: name.to_owned(), kind };
                if gap_count > 0 {
                    leaks.extend(review::leak(name, &content, &target, &rows));
                }
                gaps.add(&source, gap_count);
                if let Content::Values(values) = &content
                    && values.iter().any(|value| value.is_nan())
                {
                    let rows = (0..values.len()).filter(|&row| values[row].is_nan());
                    filled.push((encoding.features.len(), rows.collect()));
                }
                let index = encoding.columns.len();
                match &source.kind {
                    Kind::Median(_) => encoding.features.push((index, None)),
                    Kind::Levels(levels) => {
                        encoding.features.extend((0..levels.len()).map(|l| (index, Some(l))));
                    }
                }
                encoding.columns.push(source);
                contents.push(content);
            }
        }
    }
    if !empty.is_empty() {
        warnings.push(format!("left out columns with no values: {}", listed(empty.into_iter())));
    }
    if !names.is_empty() {
        warnings.push(message!(
            format!(
                "left out columns that look like names or codes, with few rows to each \
             value: {}; ",
                listed(names.into_iter())
            ),
            parameter("categorical"),
            " keeps such a column"
        ));
    }
    review::add_capped(warnings, notes);
    gaps.report(warnings);
    review::add_capped(warnings, leaks);
    ensure!(!contents.is_empty(), "no column is left to learn from beside the target");
    check_names(&encoding)?;

    check_room_to_learn(table.rows(), encoding.features.len(), &contents)?;
    let features = encoding.expand(table.rows(), contents)?;
    if rows.len() == table.rows() && weights.is_none() {
        return Ok(Dataset::new(features, target, encoding, filled));
    }
    let (features, filled) = (features.select_rows(&rows), filled_among(&filled, &rows));
    let mut data = Dataset::new(features, target, encoding, filled);
    if let Some(weights) = weights {
        data = data.weighted(weights, "weight")?;
    }
    // Rows without a target or a weight are no training rows.
    Ok(data.with_own_medians().without_unseen_levels(None).0)
}

/// Learning works on a copy of the features, so there is no use in building them without room for it.
fn check_room_to_learn(rows: usize, width: usize, contents: &[Content]) -> Result<()> {
    if contents.iter().any(|content| matches!(content, Content::Sparse(_))) {
        return Ok(());
    }
    super::check_size(rows, width)?;
    // The contents are freed before the copy is made.
    let columns = (2 * width).saturating_sub(contents.len());
    check_room(8 * rows * columns, || format!("learning from {rows} rows by {width} features"))
}

/// Results map names to weights, so two features cannot share a name.
fn check_names(encoding: &Encoding) -> Result<()> {
    if encoding.columns.iter().any(|source| source.name.contains('=')) {
        let mut names = encoding.feature_names();
        names.sort_unstable();
        let twin = names.windows(2).find(|pair| pair[0] == pair[1]);
        if let Some(pair) = twin {
            return Err(Error::input(format!("two features would be named '{}'", pair[0]))
                .with_help("rename the column that has '=' in its name"));
        }
    }
    Ok(())
}

enum ColumnFit {
    Used {
        kind: Kind,
        content: Content,
        gap_count: usize,
    },
    Empty,
    /// Text with this many values, too many to learn from.
    Names(usize),
}

fn fit_column(
    table: &Table,
    column: usize,
    role: Role,
    values: Option<Values>,
    notes: &mut Vec<Message>,
) -> ColumnFit {
    let name = table.columns[column].name();
    if let (Role::Inferred, Some(cells)) = (role, table.columns[column].sparse_numbers()) {
        let kind = Kind::Median(median(cells.view(), table.rows(), &[], None).unwrap_or(0.0));
        return ColumnFit::Used { kind, content: Content::Sparse(cells.clone()), gap_count: 0 };
    }
    if let Some(values) = values {
        let Some(median) = values.median() else { return ColumnFit::Empty };
        notes.extend(review::describe_strays(table, column, &values.strays).map(Message::from));
        notes.extend(review::row_counter(name, &values.values));
        if values.scale == Scale::Date {
            notes.push(message!("column '{name}' holds dates, which are read as a count of days"));
        }
        let gap_count = values.values.iter().filter(|x| x.is_nan()).count() - values.strays.len();
        let content = Content::Values(values.values);
        return ColumnFit::Used { kind: Kind::Median(median), content, gap_count };
    }
    let Levels { labels, codes } = Levels::of(&table.columns[column]);
    let (count, filled) = (labels.len(), codes.iter().flatten().count());
    let names = count > 1000 || count > 50 && 4 * count > filled || count >= 20 && count == filled;
    if count == 0 {
        return ColumnFit::Empty;
    }
    if role == Role::Inferred {
        notes.extend(review::numbers_with_words(name, &labels).map(Message::from));
        if names {
            return ColumnFit::Names(count);
        }
    }
    notes.extend(review::near_twins(name, &labels).map(Message::from));
    let gap_count = codes.len() - filled;
    ColumnFit::Used { kind: Kind::Levels(labels), content: Content::Codes(codes), gap_count }
}

impl Target {
    /// The target over the rows that have one, and those rows.
    pub(super) fn read(
        table: &Table,
        column: usize,
        values: Option<Values>,
    ) -> Result<(Self, Vec<usize>)> {
        let cells = &table.columns[column];
        let name = cells.name.clone();
        let (classes, numbers, rows): (_, _, Vec<usize>) = if let Some(values) = values {
            if let Some(&row) = values.strays.first() {
                return Err(Error::input(format!(
                    "{}: {} is not a number, though most of the target is",
                    table.place(column, row),
                    quoted(&cells.cell(row))
                ))
                .with_help(message!(
                    "mend the cell, or pass ",
                    parameter("categorical"),
                    " '{name}' if it is a class"
                )));
            }
            let values = values.values;
            let rows: Vec<usize> = (0..values.len()).filter(|&r| !values[r].is_nan()).collect();
            let mut firsts = rows.clone();
            firsts.sort_by(|&a, &b| (values[a] + 0.0).total_cmp(&(values[b] + 0.0)));
            firsts.dedup_by_key(|row| values[*row]);
            let rank = |&row: &usize| firsts.partition_point(|&first| values[first] < values[row]);
            let classes = Classes {
                labels: firsts.iter().map(|&row| cells.cell(row).into_owned()).collect(),
                indices: rows.iter().map(rank).collect(),
            };
            (classes, Some(rows.iter().map(|&row| values[row]).collect()), rows)
        } else {
            let Levels { labels, codes } = Levels::of(cells);
            let rows = (0..codes.len()).filter(|&row| codes[row].is_some()).collect();
            (Classes { labels, indices: codes.into_iter().flatten().collect() }, None, rows)
        };
        ensure!(!rows.is_empty(), "the target '{name}' has no values");
        Ok((Self { name, classes, numbers }, rows))
    }
}
