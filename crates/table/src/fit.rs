//! Turns a table into a dataset, deciding what each column is.

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{Message, message, parallel, parameter};

use super::columns::{Levels, Role};
use super::conventions::Form;
use super::dataset::{FilledCells, filled_among};
use super::encoding::{Content, FileForm, Kind, Source};
use super::evidence::read_columns;
use super::leaks::Leaks;
use super::readings::Scale;
use super::refit::{median, middle};
use super::review::{self, Gaps};
use super::roles::{self, Assigned};
use super::standardize::is_rounding;
use super::table::Origin;
use super::values::Values;
use super::wording::{counted, listed, quoted};
use super::{Conventions, Dataset, Encoding, Roles, Table, Target, identifiers};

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
    let inferred: Vec<_> = (0..roles.len()).filter(is_read).map(|column| (column, None)).collect();
    check_room(8 * table.rows() * inferred.len(), || "reading the numbers".into())?;
    let mut values: Vec<Option<Values>> = roles.iter().map(|_| None).collect();
    for (&(column, _), read) in inferred.iter().zip(read_columns(table, &inferred, conventions)?) {
        values[column] = read;
    }
    let file = FileForm::of(table, values[target_column].as_ref().map(Form::of));
    let odd_targets =
        values[target_column].iter().flat_map(|it| review::odd_cells(table, target_column, it));
    let odd_targets: Vec<Message> = odd_targets.collect();
    let (target, rows) = Target::read(table, target_column, values[target_column].take())?;
    warnings.extend(odd_targets);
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
    if !target.is_continuous() {
        warnings.extend(review::near_twins(target.name(), target.labels()));
    }

    let leaks = Leaks::of(&target, &rows);
    let used = (values.into_iter().enumerate())
        .filter(|&(column, _)| column != target_column && roles[column] != Role::Ignored);
    let fits = parallel::map(used, |(column, values)| {
        let mut notes = Vec::new();
        (column, fit_column(table, column, roles[column], values, &leaks, &mut notes), notes)
    });
    let mut encoding =
        Encoding { target: target.name.clone(), columns: vec![], features: vec![], file };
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
            ColumnFit::Used { source, content, gap_count, leak } => {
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
        source: Source,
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
    let (name, may_be_ids) = (table.columns[column].name(), !table.is_at_face_value);
    let used = |kind, form, content, gap_count| {
        let leak = leaks.warning(name, &content, gap_count > 0);
        ColumnFit::Used {
            source: Source { name: name.into(), kind, form },
            content,
            gap_count,
            leak,
        }
    };
    if let (Role::Inferred | Role::Kept, Some(cells)) =
        (role, table.columns[column].sparse_numbers())
    {
        let kind = Kind::Median(median(cells.view(), table.rows(), &[], None).unwrap_or(0.0));
        let form = Form { scale: Some(Scale::Number), ..Form::default() };
        return used(kind, form, Content::Sparse(cells.clone()), 0);
    }
    if let Some(mut values) = values {
        let Some(median) = middle(values.known().collect()) else { return ColumnFit::Empty };
        if role == Role::Inferred && values.scale == Scale::Number {
            if may_be_ids
                && table.origin != Origin::Libsvm
                && identifiers::are_ids(name, &values.values)
            {
                return ColumnFit::Ids;
            }
            notes.extend(review::row_counter(name, &values.values));
        }
        notes.extend(review::odd_cells(table, column, &values));
        if values.scale == Scale::Date {
            notes.push(message!("column '{name}' holds dates, which are read as a count of days"));
        }
        if !table.is_at_face_value
            && values.known().all(|value| is_rounding(value - median, median))
        {
            values.values.iter_mut().filter(|x| !x.is_nan()).for_each(|x| *x = median);
        }
        let (form, gap_count) = (Form::of(&values), values.gap_count());
        return used(Kind::Median(median), form, Content::Values(values.values), gap_count);
    }
    let Levels { labels, codes } = Levels::of(&table.columns[column], &[]);
    let (count, filled) = (labels.len(), codes.iter().flatten().count());
    let is_thin = count > 50 && 4 * count > filled && !table.columns[column].is_nominal();
    let names = count > 1000 || is_thin || count >= 20 && count == filled;
    if filled == 0 {
        return ColumnFit::Empty;
    }
    if role == Role::Inferred {
        notes.extend(review::numbers_with_words(name, &labels).map(Message::from));
        if names {
            return ColumnFit::Names(count);
        }
        if may_be_ids && count == filled && identifiers::is_named_id(name, count, filled) {
            return ColumnFit::Ids;
        }
    }
    notes.extend(review::near_twins(name, &labels).map(Message::from));
    let gap_count = codes.len() - filled;
    used(Kind::Levels(labels), Form::default(), Content::Codes(codes), gap_count)
}
