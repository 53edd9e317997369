//! Cells as labels: which spellings mean a gap, and which mean the same label.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::Column;
use super::columns::Cells;

/// Whether a cell says that its value is not known.
pub(super) fn is_gap(cell: &str) -> bool {
    const GAPS: [&str; 10] =
        ["", "na", "n/a", "n.a.", "#n/a", "<na>", "null", "(null)", "\\n", "?"];
    // "Nan" is a name.
    ["nan", "NaN"].contains(&cell)
        || cell.len() <= 6 && GAPS.iter().any(|gap| cell.eq_ignore_ascii_case(gap))
}

/// Among numbers these are gaps too; among words "None" and "-" are real levels.
pub(super) fn is_gap_among_numbers(cell: &str) -> bool {
    const GAPS: [&str; 11] =
        ["nan", "-nan", "none", "nil", "missing", "nat", "-", "--", "–", "—", "."];
    is_gap(cell) || GAPS.iter().any(|gap| cell.eq_ignore_ascii_case(gap))
}

/// Whether `cell` is `word` in any letter case, or the same number, as -999.0 is -999.
pub(super) fn spells(cell: &str, word: &str) -> bool {
    cell.eq_ignore_ascii_case(word)
        || word.parse::<f64>().is_ok_and(|word| cell.parse() == Ok(word))
}

pub(super) fn truth(cell: &str) -> Option<f64> {
    let is = |word: &str| cell.eq_ignore_ascii_case(word);
    is("true").then_some(1.0).or_else(|| is("false").then_some(0.0))
}

/// Text as it looks: macOS stores accents apart, and web pages have spaces of their own.
fn look(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// A name without its case, spacing, letter widths and the comment mark that may start a header.
pub(super) fn fold(name: &str) -> String {
    look(&name.trim_start_matches(['#', '%']).replace('_', " "))
        .nfkc()
        .collect::<String>()
        .to_lowercase()
}

fn value(label: &str) -> Option<f64> {
    // Past 15 digits a code no longer fits a number, and neighbours would merge.
    let number = || label.parse::<f64>().ok().filter(|value| value.abs() < 1e15);
    truth(label).or_else(number).map(|value| value + 0.0)
}

/// Codes such as 250.1 and 250.10 stay apart, but "true" and "TRUE" are one label.
fn key(label: &str) -> String {
    if truth(label).is_some() { label.to_lowercase() } else { look(label) }
}

/// Equal for labels that another program may have respelled: "1", "1.0" and "+1".
pub(super) fn loose_key(label: &str) -> String {
    value(label).map_or_else(|| look(label), |value| value.to_string())
}

/// What tells apart two labels of one value: nothing for 1, +1, 1.0 and true, but the zeros of
/// the versions 3.1 and 3.10 and of the codes 01 and 001.
pub(super) fn spelling(label: &str) -> &str {
    let label = label.strip_prefix('+').unwrap_or(label);
    match (truth(label), label.trim_end_matches('0').strip_suffix(['.', ',']).unwrap_or(label)) {
        (Some(1.0), _) => "1",
        (Some(_), _) | (_, "-0") => "0",
        (None, bare) => bare,
    }
}

/// The place of each of `labels` among the `known` ones.
pub(super) fn match_up(labels: &[String], known: &[String]) -> Vec<Option<usize>> {
    let [exact, loose] = [key, loose_key]
        .map(|key| known.iter().map(|label| key(label)).zip(0..).collect::<FxHashMap<_, usize>>());
    let place =
        |label: &String| exact.get(&key(label)).or_else(|| loose.get(&loose_key(label))).copied();
    labels.iter().map(place).collect()
}

fn compare(a: &(Option<f64>, String), b: &(Option<f64>, String)) -> Ordering {
    let rank = |value: Option<f64>| value.unwrap_or(f64::INFINITY);
    rank(a.0).total_cmp(&rank(b.0)).then_with(|| a.1.cmp(&b.1))
}

/// A column as its distinct labels and each row's place among them.
#[derive(Clone, Debug)]
pub(super) struct Levels {
    /// Sorted unless they were declared, each in its first spelling.
    pub(super) labels: Vec<String>,
    /// `None` for a gap.
    pub(super) codes: Vec<Option<usize>>,
}

impl Levels {
    /// A word such as NA is no gap if it is among the `known` labels.
    pub(super) fn of(column: &Column, known: &[String]) -> Self {
        if let Cells::Levels(levels) = &column.cells {
            return levels.clone();
        }
        let is_label = |cell: &str| {
            !column.is_gap(cell) || !cell.is_empty() && known.iter().any(|it| it == cell)
        };
        let mut by_spelling = FxHashMap::default();
        let mut by_key = FxHashMap::default();
        let mut labels = Vec::new();
        let mut code_of = |cell: &str| {
            *by_key.entry(key(cell)).or_insert_with(|| {
                labels.push((value(cell), cell.to_owned()));
                labels.len() - 1
            })
        };
        let first_codes: Vec<Option<usize>> = (0..column.len())
            .map(|row| {
                *by_spelling
                    .entry(column.cell(row))
                    .or_insert_with_key(|cell| is_label(cell).then(|| code_of(cell)))
            })
            .collect();

        let mut order: Vec<usize> = (0..labels.len()).collect();
        order.sort_by(|&a, &b| compare(&labels[a], &labels[b]));
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &code)| ranks[code] = rank);
        Self {
            labels: order.iter().map(|&code| std::mem::take(&mut labels[code].1)).collect(),
            codes: first_codes.iter().map(|code| code.map(|code| ranks[code])).collect(),
        }
    }
}
