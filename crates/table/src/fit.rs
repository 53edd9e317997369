//! Turns a table into a dataset, deciding what each column is.

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{Message, message, parameter};
use rayon::prelude::*;

use super::columns::{Origin, counted, listed, quoted};
use super::encoding::{Content, Kind, Source};
use super::labels::Levels;
use super::leaks::Leaks;
use super::refit::{FilledCells, filled_among, median};
use super::review::{self, Gaps};
use super::roles::{self, Assigned, Role};
use super::values::{Scale, Values, read_columns};
use super::{Classes, Conventions, Dataset, Encoding, Roles, Table, Target, identifiers};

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
    let Assigned { target: target_column, weight, group, split_by, roles } = roles.assign(table)?;
    let is_read = |&column: &usize| match roles[column] {
        Role::Inferred | Role::Kept => {
            column == target_column || table.columns[column].sparse_numbers().is_none()
        }
        _ => [weight, split_by].contains(&Some(column)),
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
    let weights =
        weight.map(|at| roles::weights(table, at, values[at].as_ref(), &rows)).transpose()?;
    let order =
        split_by.map(|at| roles::order(table, at, values[at].as_ref(), &rows)).transpose()?;
    let groups = group.map(|at| roles::groups(table, at, &rows));
    review::add_capped(warnings, review::near_twins(target.name(), &target.classes.labels));

    let leaks = Leaks::of(&target, &rows);
    let fits: Vec<(usize, ColumnFit, Vec<Message>)> = (values.into_par_iter().enumerate())
        .filter(|&(column, _)| column != target_column && roles[column] != Role::Ignored)
        .map(|(column, values)| {
            let mut notes = Vec::new();
            (column, fit_column(table, column, roles[column], values, &leaks, &mut notes), notes)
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
    let (mut empty, mut ids, mut names) = (vec![], vec![], vec![]);
    let (mut notes, mut leaks) = (vec![], vec![]);
    for (column, fitted, column_notes) in fits {
        let name = table.columns[column].name();
        notes.extend(column_notes);
        match fitted {
            ColumnFit::Empty => empty.push(quoted(name)),
            ColumnFit::Ids => ids.push(quoted(name)),
            ColumnFit::Names(count) => names.push(format!("{} ({count} values)", quoted(name))),
            ColumnFit::Used { kind, content, gap_count, leak } => {
                let source = Source { name: name.to_owned(), kind };
                leaks.extend(leak);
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
    for (columns, look) in
        [(ids, "row IDs"), (names, "names or codes, with few rows to each value")]
    {
        if !columns.is_empty() {
            let columns = listed(columns.into_iter());
            warnings.push(message!(
                "left out columns that look like {look}: {columns}; ",
                parameter("keep"),
                " keeps such a column"
            ));
        }
    }
    review::add_capped(warnings, notes);
    gaps.report(warnings);
    review::add_capped(warnings, leaks);
    ensure!(!contents.is_empty(), "no column is left to learn from beside the target");
    check_names(&encoding)?;

    check_room_to_learn(table.rows(), encoding.features.len(), &contents)?;
    let features = encoding.expand(table.rows(), contents)?;
    if rows.len() == table.rows() && weights.is_none() {
        return Ok(Dataset { groups, order, ..Dataset::new(features, target, encoding, filled) });
    }
    let (features, filled) = (features.select_rows(&rows), filled_among(&filled, &rows));
    let mut data = Dataset { groups, order, ..Dataset::new(features, target, encoding, filled) };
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
        leak: Option<Message>,
    },
    Empty,
    Ids,
    /// Text with this many values, too many to learn from.
    Names(usize),
}

fn fit_column(
    table: &Table,
    column: usize,
    role: Role,
    values: Option<Values>,
    leaks: &Leaks,
    notes: &mut Vec<Message>,
) -> ColumnFit {
    let name = table.columns[column].name();
    let used = |kind, content, gap_count| {
        let leak = leaks.warning(name, &content, gap_count > 0);
        ColumnFit::Used { kind, content, gap_count, leak }
    };
    if let (Role::Inferred | Role::Kept, Some(cells)) =
        (role, table.columns[column].sparse_numbers())
    {
        let kind = Kind::Median(median(cells.view(), table.rows(), &[], None).unwrap_or(0.0));
        return used(kind, Content::Sparse(cells.clone()), 0);
    }
    if let Some(values) = values {
        let Some(median) = values.median() else { return ColumnFit::Empty };
        if role == Role::Inferred && values.scale == Scale::Number {
            if table.origin != Origin::Libsvm && identifiers::are_ids(name, &values.values) {
                return ColumnFit::Ids;
            }
            notes.extend(review::row_counter(name, &values.values));
        }
        notes.extend(review::describe_strays(table, column, &values.strays).map(Message::from));
        if values.scale == Scale::Date {
            notes.push(message!("column '{name}' holds dates, which are read as a count of days"));
        }
        let gap_count = values.values.iter().filter(|x| x.is_nan()).count() - values.strays.len();
        return used(Kind::Median(median), Content::Values(values.values), gap_count);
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
        if count == filled && identifiers::is_named_id(name, count, filled) {
            return ColumnFit::Ids;
        }
    }
    notes.extend(review::near_twins(name, &labels).map(Message::from));
    let gap_count = codes.len() - filled;
    used(Kind::Levels(labels), Content::Codes(codes), gap_count)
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
