//! Lines of `i j bias`, with what else a model has in comments.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::named::Named;
use qgibbs_support::{message, parameter};

use super::binary::ascii_json;
use super::json::parse_json;
use crate::model::{Bqm, Label, Vartype};

/// COO has no labels, offset or notes, so they go in comments, which dimod passes over.
pub(super) fn write(model: &Bqm, file: &mut dyn Write) -> io::Result<()> {
    // dimod would take the word for its own header, wherever in a comment it stood.
    let harmless = |json: String| json.replace("vartype", "v\\u0061rtype");
    writeln!(file, "# vartype={}\n# offset={}", model.vartype.name(), model.offset)?;
    // Whole-number labels are the indices themselves, so that samples come back under them.
    let numbers: Option<Vec<u64>> = (model.labels.iter())
        .map(|label| if let Label::Number(number) = label { number.as_u64() } else { None })
        .collect();
    if numbers.is_none() {
        writeln!(file, "# labels={}", harmless(ascii_json(&model.labels)))?;
    }
    let indices = numbers.unwrap_or_else(|| (0..model.variables() as u64).collect());
    if !model.notes.is_empty() {
        writeln!(file, "# info={}", harmless(ascii_json(&model.notes)))?;
    }
    writeln!(file, "# terms={}", model.variables() + model.quadratic.len())?;
    // Rust never prints an exponent, and dimod silently drops a line that has one.
    for (i, bias) in indices.iter().zip(&model.linear) {
        writeln!(file, "{i} {i} {bias}")?;
    }
    for &(i, j, bias) in &model.quadratic {
        writeln!(file, "{} {} {bias}", indices[i as usize], indices[j as usize])?;
    }
    // This shows the last bias to be whole, even once an editor has dropped the last line end.
    writeln!(file, "# end")
}

/// The terms of a text file, and its comments of the form `key=value`.
#[derive(Default)]
pub(super) struct Listing<'a> {
    comments: BTreeMap<String, &'a str>,
    pub(super) terms: Vec<(usize, usize, f64)>,
    /// The bias's place in a line, where a header gives it.
    bias_place: Option<usize>,
    marks: Marks,
}

/// The first line on which a bias has each kind of mark.
#[derive(Default)]
struct Marks {
    point: Option<usize>,
    comma: Option<usize>,
    /// Whether some comma cannot be one between thousands.
    comma_is_decimal: bool,
}

impl Marks {
    fn note(&mut self, line: usize, bias: &str) {
        if bias.contains('.') {
            self.point.get_or_insert(line);
        }
        if let Some((whole, rest)) = bias.trim_start_matches(['-', '+']).split_once(',') {
            self.comma.get_or_insert(line);
            self.comma_is_decimal |=
                rest.len() != 3 || !(1..=3).contains(&whole.len()) || whole.starts_with('0');
        }
    }

    fn check(&self) -> Result<()> {
        let Some(comma) = self.comma else { return Ok(()) };
        let doubt = match self.point {
            Some(point) => {
                format!("the bias on line {comma} has a comma, and that on line {point} a point")
            }
            None if self.comma_is_decimal => return Ok(()),
            None => format!("the comma on line {comma} could mark decimals or thousands"),
        };
        Err(Error::input(doubt).with_help("write the biases with a decimal point and no commas"))
    }
}

/// The place of the bias among a header's three names: beside a known pair of indices, or under a
/// known name, or else last.
fn bias_place(header: &[&str]) -> usize {
    const PAIRS: [[&str; 2]; 6] = [
        ["i", "j"],
        ["u", "v"],
        ["row", "col"],
        ["row", "column"],
        ["source", "target"],
        ["from", "to"],
    ];
    const BIASES: [&str; 8] =
        ["bias", "value", "val", "weight", "coefficient", "coeff", "coef", "data"];
    let place = |name: &str| header.iter().position(|cell| cell.eq_ignore_ascii_case(name));
    let beside_pair = PAIRS.into_iter().find_map(|[i, j]| Some(3 - place(i)? - place(j)?));
    beside_pair.or_else(|| BIASES.into_iter().find_map(place)).unwrap_or(2)
}

/// Refuses a first line of 0, 1 and 2 where pandas may have written it as a header: with commas or
/// the like, or above a whole bias that is written as 1.0 is.
fn check_first_term(number: usize, row: &str, text: &str) -> Result<()> {
    let is_float = |line: &str| !line.contains('#') && line.trim_end().ends_with(".0");
    if cells(row) == ["0", "1", "2"] && (row.contains([',', ';']) || text.lines().any(is_float)) {
        return Err(Error::input(format!(
            "line {number} could be a term or the header that pandas writes: {}",
            row.trim()
        ))
        .with_help("delete the line if it is a header, or write its bias as 2.0"));
    }
    Ok(())
}

pub(super) fn read(text: &str, vartype: Option<Vartype>) -> Result<Bqm> {
    let (mut listing, mut last_is_whole) = (Listing::default(), true);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        // A spreadsheet pads every row with separators.
        let row = line.trim().trim_end_matches([',', ';']);
        let (row, comment) = row.split_once('#').unwrap_or((row, ""));
        listing.add_comment(comment);
        let cells = cells(row);
        let is_name =
            |cell: &&str| cell.starts_with(char::is_alphabetic) && number_in(cell).is_none();
        let is_first = listing.terms.is_empty() && listing.bias_place.is_none();
        if is_first && cells.len() == 3 && cells.iter().all(is_name) {
            listing.bias_place = Some(bias_place(&cells));
        } else if !cells.is_empty() {
            if is_first {
                check_first_term(number, row, text)?;
            }
            listing.add_term(number, row)?;
            last_is_whole = line.ends_with('\n');
        }
    }
    let promised = listing.comments.get("terms").and_then(|count| count.parse::<usize>().ok());
    match promised {
        Some(promised) => ensure!(
            listing.terms.len() >= promised && last_is_whole,
            "the file is truncated: it ends before the last of its {promised} terms does"
        ),
        None => ensure!(!listing.terms.is_empty(), "the file has no terms"),
    }
    let vartype = match listing.comments.get("vartype") {
        Some(name) => Vartype::from_name("vartype", name.trim_start_matches("Vartype."))
            .map_err(|_| Error::input(format!("the vartype `{name}` is not BINARY or SPIN")))?,
        None => vartype.ok_or_else(|| {
            Error::input("the COO file does not say whether its variables are BINARY or SPIN")
                .with_help(message!(
                    "pass ",
                    parameter("vartype"),
                    ", or start the file with `# vartype=BINARY`"
                ))
        })?,
    };
    listing.into_model(vartype)
}

impl<'a> Listing<'a> {
    pub(super) fn add_comment(&mut self, comment: &'a str) {
        let note = comment.split_once(['=', ':']);
        self.comments.extend(note.map(|(key, value)| (key.trim().to_lowercase(), value.trim())));
    }

    pub(super) fn add_term(&mut self, number: usize, line: &str) -> Result<()> {
        let mut cells = cells(line);
        if cells.len() == 3 {
            cells[self.bias_place.unwrap_or(2)..].rotate_left(1);
            self.marks.note(number, cells[2]);
        }
        self.terms.push(parse_term(&cells).ok_or_else(|| {
            let start: String = line.trim().chars().take(40).collect();
            Error::input(format!("line {number} is not `index index bias`: {start}")).with_help(
                "a model is read from dimod's JSON or binary files, COO, LP or qbsolv text",
            )
        })?);
        Ok(())
    }

    pub(super) fn into_model(self, vartype: Vartype) -> Result<Bqm> {
        let Self { comments: notes, terms, marks, .. } = self;
        marks.check()?;
        let offset = notes.get("offset").map_or(Ok(0.0), |offset| {
            offset
                .parse()
                .map_err(|_| Error::input(format!("the offset `{offset}` is not a number")))
        })?;
        let (labels, indices): (Vec<Label>, Vec<usize>) = match notes.get("labels") {
            Some(labels) => {
                parse_json::<Vec<_>>(labels, "a list of labels")?.into_iter().zip(0..).unzip()
            }
            None => {
                let used: BTreeSet<usize> = terms.iter().flat_map(|&(i, j, _)| [i, j]).collect();
                used.into_iter().map(|index| (Label::from(index), index)).unzip()
            }
        };
        let position = |index: usize| {
            indices.binary_search(&index).map_err(|_| {
                Error::input(format!("the index {index} is past the {} labels", indices.len()))
            })
        };
        let (mut linear, mut quadratic) = (vec![0.0; labels.len()], Vec::new());
        for (i, j, bias) in terms {
            match (position(i)?, position(j)?) {
                (i, j) if i == j => linear[i] += bias,
                (i, j) => quadratic.push((i as u32, j as u32, bias)),
            }
        }
        let info = notes.get("info").and_then(|info| serde_json::from_str(info).ok());
        Ok(Bqm::new(labels, vartype, linear, quadratic, offset)?
            .with_notes(info.unwrap_or_default()))
    }
}

/// A comma separates cells, unless three are there without it: then it is a decimal mark.
fn cells(row: &str) -> Vec<&str> {
    let split = |commas: bool| -> Vec<&str> {
        let cells = row.split(|c: char| c.is_whitespace() || c == ';' || commas && c == ',');
        cells.map(|cell| cell.trim_matches('"')).filter(|cell| !cell.is_empty()).collect()
    };
    let plain = split(false);
    if plain.len() == 3 && !plain[0].contains(',') { plain } else { split(true) }
}

fn number_in(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| cell.replace(',', ".").parse().ok())
}

fn parse_term(cells: &[&str]) -> Option<(usize, usize, f64)> {
    // NumPy saves indices as it saves biases, such as 1.000e+00.
    let index = |cell: &str| {
        let whole = |value: &f64| value.fract() == 0.0 && (0.0..1e15).contains(value);
        cell.parse().ok().or_else(|| number_in(cell).filter(whole).map(|value| value as usize))
    };
    let [i, j, bias] = *cells else { return None };
    Some((index(i)?, index(j)?, number_in(bias)?))
}
