//! Weka's ARFF format: declared attributes, then dense or sparse rows.

use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::memory::check_room;
use qgibbs_support::{message, parameter};

use super::line_end;
use crate::columns::{Cells, Texts};
use crate::table::Origin;
use crate::wording::{counted, quoted};
use crate::{Column, Table, check_size};

/// The lines that are not blank or comments, and their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.split(line_end(text)).map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('%'))
}

/// What follows `keyword` on a line that starts with it, in any letter case.
fn after<'a>(keyword: &str, line: &'a str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    let is_whole = rest.chars().next().is_none_or(|c| c.is_whitespace() || c == '%');
    (start.eq_ignore_ascii_case(keyword) && is_whole).then(|| rest.trim_start())
}

pub(super) fn is_arff(text: &str) -> bool {
    lines(text).next().is_some_and(|(_, line)| after("@relation", line).is_some())
}

/// Takes the next name or value off `rest`; `None` at a brace, a comment or the end of the line.
fn take_word(rest: &mut &str) -> Result<Option<String>> {
    let is_separator = |c: char| c.is_whitespace() || c == ',';
    *rest = rest.trim_start_matches(is_separator);
    let mut characters = rest.chars();
    let quote = match characters.next() {
        None | Some('{' | '}' | '%') => return Ok(None),
        Some(quote @ ('\'' | '"')) => quote,
        Some(_) => {
            let end = rest.find(|c| is_separator(c) || "{}%".contains(c)).unwrap_or(rest.len());
            let word;
            (word, *rest) = rest.split_at(end);
            return Ok(Some(word.into()));
        }
    };
    let mut word = String::new();
    loop {
        match characters.next() {
            None => bail!("a quote is never closed"),
            Some(c) if c == quote => break,
            Some('\\') => word.extend(characters.next().map(|escaped| match escaped {
                'n' | 'r' | 't' => ' ',
                other => other,
            })),
            Some(c) => word.push(c),
        }
    }
    *rest = characters.as_str();
    Ok(Some(word))
}

fn take_words(rest: &mut &str) -> Result<Vec<String>> {
    std::iter::from_fn(|| take_word(rest).transpose()).collect()
}

struct Attribute {
    name: String,
    cells: Texts,
    /// The value of a cell that a sparse row leaves out: 0, or the first category.
    implied: String,
}

impl Attribute {
    fn declared(mut rest: &str) -> Result<Self> {
        let name = take_word(&mut rest)?.ok_or_else(|| Error::input("an attribute has no name"))?;
        let (mut cells, mut implied) = (Texts::default(), "0".to_owned());
        if let Some(mut levels) = rest.trim_start().strip_prefix('{') {
            cells.is_nominal = true;
            implied = take_word(&mut levels)?.unwrap_or_default();
        } else {
            let kind = take_word(&mut rest)?.unwrap_or_default().to_lowercase();
            ensure!(
                ["numeric", "real", "integer", "string", "date"].contains(&kind.as_str()),
                "the attribute '{name}' has the type {}, and qgibbs reads numeric, nominal, string \
                 and date attributes",
                quoted(&kind)
            );
        }
        Ok(Self { name, cells, implied })
    }
}

/// A row's value of each attribute.
fn read_row(line: &str, attributes: &[Attribute]) -> Result<Vec<String>> {
    let mut rest = line.strip_prefix('{').unwrap_or(line);
    let is_sparse = rest.len() < line.len();
    let words = take_words(&mut rest)?;
    if rest.trim_start_matches(['}', ',', ' ', '\t']).starts_with('{') {
        return Err(Error::input("it ends with a weight in braces").with_help(message!(
            "put the weights in an attribute, and name it with ",
            parameter("weight")
        )));
    }
    if !is_sparse {
        let (found, declared) = (counted(words.len(), "value"), attributes.len());
        ensure!(words.len() == declared, "it has {found}, but {declared} attributes are declared");
        return Ok(words);
    }
    let mut values: Vec<String> = attributes.iter().map(|known| known.implied.clone()).collect();
    for pair in words.chunks(2) {
        match (pair[0].parse().ok().and_then(|index: usize| values.get_mut(index)), pair.get(1)) {
            (Some(value), Some(given)) => value.clone_from(given),
            _ => bail!("{} is not an attribute's index with a value", quoted(&pair.join(" "))),
        }
    }
    Ok(values)
}

/// Only `?` means missing.
pub(super) fn parse(name: &str, text: &str) -> Result<Table> {
    let mut lines = lines(text).skip(1);
    let in_row = |number: usize| move |error: Error| error.within(format!("row {number}"));
    let mut attributes = Vec::new();
    loop {
        let Some((number, line)) = lines.next() else { bail!("the ARFF file has no @data line") };
        match after("@attribute", line) {
            Some(rest) => attributes.push(Attribute::declared(rest).map_err(in_row(number))?),
            None if after("@data", line).is_some() => break,
            None => bail!("row {number}: expected @attribute or @data, not {}", quoted(line)),
        }
    }
    let rows: Vec<(usize, &str)> = lines.collect();
    let (height, width) = (rows.len(), attributes.len());
    check_size(height, width)?;
    // A sparse row's zeros are written out, and a column's text grows by doubling.
    check_room(10 * height * width + 2 * text.len(), || {
        format!("a table of {height} rows by {width} columns")
    })?;
    attributes.iter_mut().for_each(|attribute| attribute.cells.reserve(height));
    for &(number, line) in &rows {
        let values = read_row(line, &attributes).map_err(in_row(number))?;
        attributes.iter_mut().zip(values).for_each(|(known, value)| known.cells.push(value.trim()));
    }
    let columns = attributes.into_iter().map(|a| Column::new(a.name, Cells::Text(a.cells)));
    let numbers = rows.into_iter().map(|(number, _)| number).collect();
    Ok(Table::with_lines(name, columns.collect(), numbers, Origin::Arff)?
        .with_missing(&["?".into()]))
}
