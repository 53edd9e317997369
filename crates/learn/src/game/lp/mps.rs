//! Reads a linear program in MPS form, free or fixed.

use std::path::Path;

use qgibbs_support::error::{Error, Result, bail, ensure, nearest_name};
use qgibbs_support::files;
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, setting};
use qgibbs_table::line_end;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Constraint, LinearProgram, Sense, Variable};

/// Writers spell "no bound" as 1e20 or 1e30.
const INFINITE: f64 = 1e20;
const SECTIONS: [&str; 10] = [
    "NAME", "OBJSENSE", "OBJSENCE", "OBJNAME", "ROWS", "COLUMNS", "RHS", "RANGES", "BOUNDS",
    "ENDATA",
];
const NOT_LINEAR: [&str; 8] =
    ["QUADOBJ", "QMATRIX", "QSECTION", "QCMATRIX", "CSECTION", "SOS", "SETS", "INDICATORS"];

impl LinearProgram {
    /// A `sense` overrides the file's.
    pub fn read_mps(
        path: &Path,
        encoding: Option<&str>,
        sense: Option<Sense>,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let bytes = files::read_bytes(path)?;
        let text = files::decode_as(path, &bytes, encoding)?;
        Self::parse_mps(&text, sense, warnings).map_err(|error| error.within(path.display()))
    }

    pub fn parse_mps(text: &str, sense: Option<Sense>, warnings: &mut Warnings) -> Result<Self> {
        // Only names with spaces need the fixed form, and they always fail in the free one.
        let reader = Reader::run(text, free_fields).or_else(|(line, error)| {
            Reader::run(text, fixed_fields)
                .map_err(|fixed| if fixed.0 > line { fixed.1 } else { error })
        })?;
        let maximize = sense.map(|sense| sense == Sense::Max).or(reader.maximize);
        Reader { maximize, ..reader }.finish(warnings)
    }
}

fn free_fields(line: &str) -> Option<Vec<&str>> {
    Some(line.split_whitespace().collect())
}

/// `None` if anything stands between the fields.
fn fixed_fields(line: &str) -> Option<Vec<&str>> {
    let part = |start: usize, end: usize| line.get(start.min(line.len())..end.min(line.len()));
    let (mut fields, mut previous) = (Vec::new(), 0);
    for (start, end) in [(1, 3), (4, 12), (14, 22), (24, 36), (39, 47), (49, 61)] {
        part(previous, start).filter(|gap| gap.trim().is_empty())?;
        fields.extend(Some(part(start, end)?.trim()).filter(|field| !field.is_empty()));
        previous = end;
    }
    Some(fields)
}

fn number(text: &str) -> Result<f64> {
    match text.replace(['D', 'd'], "e").parse::<f64>() {
        Ok(value) if value.abs() >= INFINITE => Ok(f64::INFINITY.copysign(value)),
        Ok(value) if !value.is_nan() => Ok(value),
        _ => bail!("'{text}' is not a number"),
    }
}

fn finite(text: &str) -> Result<f64> {
    let value = number(text)?;
    ensure!(value.is_finite(), "the coefficient {text} is past the limit of 1e20");
    Ok(value)
}

struct Row<'a> {
    name: &'a str,
    kind: char,
    terms: Vec<(usize, f64)>,
    side: Option<f64>,
    range: Option<f64>,
}

#[derive(Default)]
struct Reader<'a> {
    section: &'static str,
    maximize: Option<bool>,
    objective_name: Option<&'a str>,
    rows: Vec<Row<'a>>,
    row_places: FxHashMap<&'a str, usize>,
    variables: Vec<Variable>,
    variable_places: FxHashMap<&'a str, usize>,
    given_lower: FxHashSet<usize>,
    /// The first set of each section; MPS lets a file hold alternatives.
    sets: FxHashMap<&'static str, &'a str>,
    other_sets: Vec<&'a str>,
    /// The first comment that may be a misspelt name, as a number follows it.
    doubtful_comment: Option<&'a str>,
    in_integer_marker: bool,
    comment_says_maximize: bool,
}

impl<'a> Reader<'a> {
    /// An error comes with its line, to tell which form read further.
    fn run(text: &'a str, split: fn(&str) -> Option<Vec<&str>>) -> Result<Self, (usize, Error)> {
        let mut reader = Self::default();
        for (number, line) in (1..).zip(text.split(line_end(text)).map(str::trim_end)) {
            reader
                .read_line(line, split)
                .map_err(|e| (number, e.within(format!("line {number}"))))?;
            if reader.section == "ENDATA" {
                return Ok(reader);
            }
        }
        Err((usize::MAX, Error::input("the file ends before ENDATA, so it may be cut short")))
    }

    fn read_line(&mut self, line: &'a str, split: fn(&str) -> Option<Vec<&str>>) -> Result<()> {
        let mut words = line.split_whitespace();
        let Some(first) = words.next() else { return Ok(()) };
        if line.starts_with('*') || line.trim_start().starts_with("* ") {
            self.comment_says_maximize |=
                line.to_lowercase().replace(' ', "").starts_with("*sense:max");
            return Ok(());
        }
        // Free-form data need not be indented, and a set is often itself named RHS.
        let (second, more) = (words.next(), words.next().is_some());
        let is = |name: &&str| first.eq_ignore_ascii_case(name);
        if let Some(name) =
            NOT_LINEAR.into_iter().find(is).filter(|_| !more && line.starts_with(first))
        {
            bail!("the section {name} is not supported: the program must be linear and continuous");
        }
        let takes_word =
            |name: &str| self.rows.is_empty() && (name == "NAME" || name.starts_with("OBJ"));
        if let Some(name) =
            SECTIONS.into_iter().find(is).filter(|n| second.is_none() || takes_word(n))
        {
            self.section = name;
            return second
                .filter(|_| name != "NAME")
                .map_or(Ok(()), |word| self.read_data(&[word]));
        }
        match split(line) {
            Some(fields) => {
                let (data, comment) = fields.split_at(self.comment_start(&fields));
                if let [name, value, ..] = *comment
                    && name != "$"
                    && number(value).is_ok()
                {
                    self.doubtful_comment.get_or_insert(name);
                }
                self.read_data(data)
            }
            None => bail!("the fields are not in their fixed columns"),
        }
    }

    /// A later field that starts with `$` starts a comment, unless a row or column has that name.
    fn comment_start(&self, fields: &[&'a str]) -> usize {
        let names = if self.section == "BOUNDS" { &self.variable_places } else { &self.row_places };
        let is_comment = |&place: &usize| {
            let has_value = fields.get(place + 1).is_some_and(|value| number(value).is_ok());
            let is_name =
                names.contains_key(fields[place]) && (has_value || self.section == "BOUNDS");
            fields[place].starts_with('$') && !is_name
        };
        (2..fields.len()).find(is_comment).unwrap_or(fields.len())
    }

    fn read_data(&mut self, fields: &[&'a str]) -> Result<()> {
        match (self.section, fields) {
            ("OBJSENSE" | "OBJSENCE", [sense]) => {
                self.maximize = Some(match sense.to_uppercase().as_str() {
                    "MAX" | "MAXIMIZE" | "MAXIMISE" => true,
                    "MIN" | "MINIMIZE" | "MINIMISE" => false,
                    _ => bail!("OBJSENSE must be MAX or MIN, not '{sense}'"),
                });
            }
            ("OBJNAME", [name]) => self.objective_name = Some(name),
            ("ROWS", [kind, name]) => self.add_row(kind, name)?,
            ("COLUMNS", [_, "'MARKER'", marker]) => self.in_integer_marker = *marker == "'INTORG'",
            ("COLUMNS", [name, pairs @ ..]) if matches!(pairs.len(), 2 | 4) => {
                self.add_entries(name, pairs)?
            }
            ("RHS" | "RANGES", _) if (2..=5).contains(&fields.len()) => {
                let (set, pairs) = fields.split_at(fields.len() % 2);
                if self.is_first_set(set) {
                    pairs
                        .chunks(2)
                        .try_for_each(|pair| self.set_side(pair[0], number(pair[1])?))?;
                }
            }
            ("BOUNDS", [kind, rest @ ..]) if (1..=3).contains(&rest.len()) => {
                self.set_bound(&kind.to_uppercase(), rest)?
            }
            ("" | "NAME", _) => {
                return Err(Error::input(format!(
                    "expected ROWS, but found '{}'",
                    fields.join(" ")
                ))
                .with_help(
                    "the file must be in MPS form, which solvers write to a name ending in .mps",
                ));
            }
            (section, _) => bail!("'{}' is not a line of the section {section}", fields.join(" ")),
        }
        Ok(())
    }

    fn add_row(&mut self, kind: &str, name: &'a str) -> Result<()> {
        let letter = kind.to_uppercase().parse().ok().filter(|letter| "NLGE".contains(*letter));
        let Some(kind) = letter else { bail!("a row's type must be N, L, G or E, not '{kind}'") };
        ensure!(
            self.row_places.insert(name, self.rows.len()).is_none(),
            "two rows are named '{name}'"
        );
        self.rows.push(Row { name, kind, terms: Vec::new(), side: None, range: None });
        Ok(())
    }

    fn add_entries(&mut self, name: &'a str, pairs: &[&str]) -> Result<()> {
        if self.in_integer_marker {
            return Err(not_continuous(name, "the marker INTORG"));
        }
        let variable = *self.variable_places.entry(name).or_insert_with(|| {
            self.variables.push(Variable::new(name, 0.0));
            self.variables.len() - 1
        });
        for pair in pairs.chunks(2) {
            let row = find(&self.row_places, pair[0], "row")?;
            self.rows[row].terms.push((variable, finite(pair[1])?));
        }
        Ok(())
    }

    fn is_first_set(&mut self, set: &[&'a str]) -> bool {
        let &[name] = set else { return true };
        let first = *self.sets.entry(self.section).or_insert(name) == name;
        self.other_sets.extend((!first).then_some(name));
        first
    }

    fn set_side(&mut self, name: &str, value: f64) -> Result<()> {
        let row = &mut self.rows[find(&self.row_places, name, "row")?];
        let slot = if self.section == "RHS" { &mut row.side } else { &mut row.range };
        ensure!(slot.replace(value).is_none(), "the row '{name}' is in {} twice", self.section);
        Ok(())
    }

    fn set_bound(&mut self, kind: &str, rest: &[&'a str]) -> Result<()> {
        let needs_value = !["FR", "MI", "PL", "BV"].contains(&kind);
        let has_value = needs_value || rest.len() == 3;
        let Some((name, set)) = rest[..rest.len() - usize::from(has_value)].split_last() else {
            bail!("the bound {kind} needs a column and a value");
        };
        if !self.is_first_set(set) {
            return Ok(());
        }
        let value = if needs_value { number(rest[rest.len() - 1])? } else { f64::INFINITY };
        let place = find(&self.variable_places, name, "column")?;
        let variable = &mut self.variables[place];
        match kind {
            "UP" | "PL" => variable.upper = value,
            "LO" => variable.lower = value,
            "MI" => variable.lower = -value,
            "FX" => (variable.lower, variable.upper) = (value, value),
            "FR" => (variable.lower, variable.upper) = (-value, value),
            "BV" | "LI" | "UI" | "SC" | "SI" => {
                return Err(not_continuous(name, &format!("the bound {kind}")));
            }
            _ => bail!("'{kind}' is not a type of bound"),
        }
        self.given_lower.extend((!["UP", "PL"].contains(&kind)).then_some(place));
        Ok(())
    }

    fn finish(mut self, warnings: &mut Warnings) -> Result<LinearProgram> {
        ensure!(!self.variables.is_empty(), "the program has no columns");
        let objective = match self.objective_name {
            Some(name) => Some(find(&self.row_places, name, "row")?),
            None => self.rows.iter().position(|row| row.kind == 'N'),
        };
        if self.comment_says_maximize && self.maximize.is_none() {
            warnings.push(message!(
                "a comment says to maximize, but without OBJSENSE MAX the objective is \
             minimized; pass ",
                setting("sense", "max"),
                " to maximize it"
            ));
        }
        if let Some(name) = self.doubtful_comment {
            warnings.push(format!(
                "no row is named '{name}', so it and the number after it are read as a comment"
            ));
        }
        if let Some(set) = self.other_sets.first() {
            warnings
                .push(format!("only the first set of a section is used, so '{set}' is left out"));
        }
        for (place, variable) in self.variables.iter_mut().enumerate() {
            if variable.upper < 0.0 && !self.given_lower.contains(&place) {
                variable.lower = f64::NEG_INFINITY;
                warnings.push(format!(
                    "'{}' has a negative upper bound, so it has no lower bound",
                    variable.name
                ));
            }
        }
        let maximize = self.maximize.unwrap_or(false);
        let mut program =
            LinearProgram { maximize, variables: self.variables, ..Default::default() };
        for (place, mut row) in self.rows.into_iter().enumerate() {
            row.terms.sort_by_key(|term| term.0);
            if let Some(pair) = row.terms.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                let column = &program.variables[pair[0].0].name;
                bail!("the column '{column}' has two entries in the row '{}'", row.name);
            }
            let side = row.side.unwrap_or(0.0);
            if Some(place) == objective {
                ensure!(side.is_finite(), "the objective's constant is past the limit of 1e20");
                row.terms
                    .iter()
                    .for_each(|&(variable, cost)| program.variables[variable].cost = cost);
                program.offset = 0.0 - side;
            } else if row.kind != 'N' {
                let reach = match (row.kind, row.range) {
                    ('E', range) => range.unwrap_or(0.0),
                    ('G', range) => range.map_or(f64::INFINITY, f64::abs),
                    (_, range) => -range.map_or(f64::INFINITY, f64::abs),
                };
                let other = if reach.is_finite() { side + reach } else { reach };
                let (lower, upper) = if reach < 0.0 { (other, side) } else { (side, other) };
                program.constraints.push(Constraint {
                    name: row.name.into(),
                    terms: row.terms,
                    lower,
                    upper,
                });
            }
        }
        Ok(program)
    }
}

fn find(places: &FxHashMap<&str, usize>, name: &str, what: &str) -> Result<usize> {
    places.get(name).copied().ok_or_else(|| {
        let error = Error::input(format!("there is no {what} '{name}'"));
        match nearest_name(name, places.keys().copied()) {
            Some(nearest) => error.with_help(format!("did you mean '{nearest}'?")),
            None => error,
        }
    })
}

fn not_continuous(name: &str, cause: &str) -> Error {
    Error::input(format!("{cause} makes '{name}' an integer or semi-continuous variable"))
        .with_help("only linear programs are supported; remove it to solve the relaxation")
}
