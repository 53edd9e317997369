//! Tells a column that only names the rows from a measurement, by its look and its name.

use rustc_hash::FxHashSet;

/// Fewer rows than this may be all different, or in order, by chance.
pub(super) const FEW_ROWS: usize = 10;
/// An ID that repeats names people or things if it has this many values, and else categories.
const MANY_VALUES: usize = 50;
/// A measurement that should have this many ties has none once in a million tables.
const TELLING_TIES: f64 = 14.0;

const ID_WORDS: &str = "id ids uid uuid guid identifier rowid userid mrn eid seqn pid";
const NUMBER_WORDS: &str = "number no nr num code key index idx";
/// What rows are numbered as.
const THINGS: &str = "row record sample subject patient case customer client account order invoice \
    serial ticket employee student participant member user transaction respondent observation obs";
/// What may well take each whole value once, as in a time series, a ranking or a designed trial.
const QUANTITIES: &str = "year month week day hour minute second time timestamp date period age \
    rank score size count dose length depth distance height weight temperature price amount";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The words of `patient_id`, `PassengerId` or `Case No.`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, c) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && c.is_uppercase()).then_some(' '));
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a column's name says that its `distinct` values, in `filled` cells, are IDs.
pub(super) fn is_named_id(name: &str, distinct: usize, filled: usize) -> bool {
    let words = words(name);
    let is_id = |word: Option<&String>| word.is_some_and(|word| is_among(ID_WORDS, word));
    let is_numbering = |word: &String| is_among(NUMBER_WORDS, word) || is_among(THINGS, word);
    if is_id(words.last()) || is_id(words.first()) {
        return filled >= FEW_ROWS && distinct >= MANY_VALUES.min(filled / 2 + 1);
    }
    // A few repeated records leave it an ID.
    let is_unique = filled >= FEW_ROWS && 10 * distinct >= 9 * filled;
    is_unique && (name == "#" || !words.is_empty() && words.iter().all(is_numbering))
}

/// Whether `values`, with NaN for a gap, are whole numbers that are called IDs, or that lie so
/// close together without a tie that they must have been handed out.
pub(super) fn are_ids(name: &str, values: &[f64]) -> bool {
    let known = || values.iter().copied().filter(|value| !value.is_nan());
    if known().any(|value| value != value as i64 as f64) {
        return false;
    }
    let (filled, mut seen) = (known().count(), FxHashSet::default());
    if is_named_id(name, filled, filled) {
        seen.extend(known().map(|value| value as i64));
        return is_named_id(name, seen.len(), filled);
    }
    let span = known().fold(f64::MIN, f64::max) - known().fold(f64::MAX, f64::min) + 1.0;
    let expected_ties = (filled * filled) as f64 / (2.0 * span);
    // One letter names a variable, and an even step other than 1 is a grid.
    let is_quantity = |word: &String| {
        is_among(QUANTITIES, word.strip_suffix('s').unwrap_or(word))
            || word.chars().count() == 1 && !is_among("i n", word)
    };
    let is_grid = |step: f64| step.abs() > 1.0 && values.is_sorted_by(|a, b| b - a == step);
    expected_ties >= TELLING_TIES
        && known().all(|value| value >= 0.0 && seen.insert(value as i64))
        && !words(name).iter().any(is_quantity)
        && !is_grid(values[1] - values[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_told_from_measurements() {
        let column =
            |rows, value: fn(u32) -> u32| Vec::from_iter((0..rows).map(|r| value(r).into()));
        let counter = column(60, |row| row + 1);
        let shuffled = column(101, |row| 500 + row * 37 % 101);
        let gapped = column(400, |row| 1000 + 4 * row + row % 3);
        let sparse = column(60, |row| 20_000 + 31 * row * row);
        let visits = column(300, |row| row / 3);
        for (name, values, expected) in [
            ("entry", &counter, true),
            ("Year", &counter, false),
            ("x1", &counter, false),
            ("member", &shuffled, true),
            ("badge", &shuffled, true),
            ("days_in_care", &shuffled, false),
            ("accession", &gapped, true),
            ("PassengerId", &sparse, true),
            ("Account No.", &sparse, true),
            ("income", &sparse, false),
            ("uric_acid", &sparse, false),
            ("platelet_number", &sparse, false),
            ("patient_id", &visits, true),
            ("pulse", &visits, false),
            ("store_id", &column(300, |row| row % 5), false),
            ("voltage", &column(400, |row| 5 * row), false),
            ("id", &vec![0.5; 60], false),
        ] {
            assert_eq!(are_ids(name, values), expected, "{name}");
        }
    }
}
