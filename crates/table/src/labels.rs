//! Cells as labels: which spellings mean a gap, and which mean the same label.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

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

pub(super) fn value(label: &str) -> Option<f64> {
    // Past 15 digits a code no longer fits a number, and neighbours would merge.
    let number = || label.parse::<f64>().ok().filter(|value| value.abs() < 1e15);
    truth(label).or_else(number).map(|value| value + 0.0)
}

/// Codes such as 250.1 and 250.10 stay apart, but "true" and "TRUE" are one label.
pub(super) fn key(label: &str) -> String {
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
