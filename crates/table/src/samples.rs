//! Tables whose samples have names: with features in rows, or with labels in another file.

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter};
use rustc_hash::FxHashSet;

use super::labels::match_up;
use super::table::Origin;
use super::wording::{counted, listed, quoted};
use super::{Column, Role, Table};

/// What the names in the header of a transposed table are called.
const SAMPLE: &str = "sample";

fn cells(column: &Column) -> Vec<String> {
    (0..column.len()).map(|row| column.cell(row).into_owned()).collect()
}

impl Table {
    /// The rows' names: the index, or else the first column.
    fn row_names(&self) -> &Column {
        self.margins.index.as_ref().unwrap_or(&self.columns[0])
    }

    /// The table whose columns are this one's named rows.
    pub(super) fn transposed(&self) -> Result<Self> {
        ensure!(
            self.origin != Origin::Libsvm,
            message!(parameter("transpose"), " needs named rows, which a LIBSVM file lacks")
        );
        let samples = &self.columns[usize::from(self.margins.index.is_none())..];
        let (names, mut seen) = (cells(self.row_names()), FxHashSet::default());
        if let Some(row) = names.iter().position(|name| !seen.insert(name)) {
            let (line, name) = (self.lines[row], quoted(&names[row]));
            return Err(Error::input(format!("row {line} is the second that is named {name}"))
                .with_help(message!(
                    parameter("transpose"),
                    " needs each feature's own name in the first column"
                )));
        }
        let feature = |(row, name): (usize, &String)| {
            Column::gathered(name, samples.iter().map(|it| Some((it, row))))
        };
        let columns = names.iter().enumerate().map(feature).collect();
        let mut table =
            Self::with_lines(&self.name, columns, (1..=samples.len()).collect(), self.origin)?;
        table.margins.index = Some(Column::text(SAMPLE, samples.iter().map(Column::name)));
        table.margins.is_transposed = true;
        Ok(Self { missing: self.missing.clone(), ..table })
    }

    /// Adds the columns of `labels` to the rows of the same name. They are features only if kept.
    pub(super) fn joined(mut self, labels: &Self, warnings: &mut Warnings) -> Result<Self> {
        let shared = labels.columns.iter().find_map(|key| Some((self.find(&key.name)?, key)));
        let key = shared.map_or(labels.row_names(), |(_, key)| key);
        if shared.is_some() || self.margins.index.is_none() {
            self.margins.index = Some(self.columns.remove(shared.map_or(0, |(own, _)| own)));
        }
        let (names, known) = (cells(self.row_names()), cells(key));
        let (file, mut seen) = (&labels.name, FxHashSet::default());
        let twice = known.iter().find(|name| !seen.insert(*name));
        ensure!(
            twice.is_none(),
            "{file} labels the sample {} twice",
            quoted(twice.map_or("", |it| it))
        );
        ensure!(
            !names.contains(&key.name),
            "{file} starts with the sample {}, where a header must name its columns",
            quoted(&key.name)
        );
        let rows = match_up(&names, &known);
        let found: FxHashSet<usize> = rows.iter().flatten().copied().collect();
        if found.is_empty() {
            let (own, other) = (quoted(&names[0]), quoted(&known[0]));
            return Err(Error::input(format!("no sample, such as {own}, is among those of {file}, such as {other}"))
                .with_help(message!(
                    "both files name the samples in their first column, or the table does in its header with ",
                    parameter("transpose")
                )));
        }
        let absent = (0..known.len()).filter(|row| !found.contains(row));
        let absent: Vec<String> = absent.map(|row| quoted(&known[row])).collect();
        if !absent.is_empty() {
            let count = counted(absent.len(), "sample");
            warnings.push(format!(
                "{file} labels {count} that the table lacks: {}",
                listed(absent.into_iter())
            ));
        }
        for column in labels.columns.iter().filter(|column| column.name != key.name) {
            let joined =
                Column::gathered(&column.name, rows.iter().map(|row| Some((column, (*row)?))));
            self.columns.push(joined.with_role(Role::Ignored));
        }
        let Self { name, columns, lines, origin, margins, missing, .. } = self;
        Ok(Self { margins, missing, ..Self::with_lines(&name, columns, lines, origin)? })
    }

    /// The column `name` as it is written, or the rows' names if it stands for those.
    pub fn identifiers(&self, name: &str) -> Result<Column> {
        let is_named = |index: &&Column| {
            [&index.name, SAMPLE, "index"].iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let column = match self.margins.index.as_ref().filter(is_named) {
            Some(index) if self.find(name).is_none() => index,
            _ => &self.columns[self.require(name, "id")?],
        };
        Ok(Column { name: name.into(), ..column.clone() })
    }
}
