//! Small random edits to a file, of the kinds that damage one in use.

use std::ops::Range;

use qgibbs_support::random::Rng;
use rand::RngExt;
use rand::seq::IndexedRandom;

/// Values at the edge of some type, and the punctuation of the formats.
const AWKWARD: &str = "0 -1 1 2 31 32 63 64 65 128 65536 1000000 2147483648 4294967295 4294967296 \
    18446744073709551615 99999999999999999999999 1e308 -1e308 1e-320 1e999 nan inf -inf 0x 0.0 -0 \
    . , ; : ' \" ( ) [ ] { } # $ % * / \\ - + = ^ @ ? _ é π ٣ \u{feff} \u{0} \t \n \r \r\n null";

/// `seed` after one to four edits, which may borrow from the `others`.
pub(super) fn mutated(seed: &str, others: &[String], rng: &mut Rng) -> String {
    let mut text = seed.to_owned();
    for _ in 0..rng.random_range(1..=4) {
        let donor = others.choose(rng).map_or(seed, String::as_str);
        let place = piece(&text, rng);
        let replacement = match rng.random_range(0..6) {
            0 => String::new(),
            1 => text[place.clone()].repeat(*[2, 2, 3, 300].choose(rng).unwrap()),
            2 => donor[piece(donor, rng)].into(),
            3 => text[place.clone()].to_owned() + &donor[piece(donor, rng)],
            _ => AWKWARD.split(' ').collect::<Vec<_>>().choose(rng).unwrap().to_string(),
        };
        if text.len() + replacement.len() < 1 << 16 {
            text.replace_range(place, &replacement);
        }
    }
    text
}

/// A gap, a character, a word, a line or the rest of `text`.
fn piece(text: &str, rng: &mut Rng) -> Range<usize> {
    let at = text.floor_char_boundary(rng.random_range(0..=text.len()));
    let around = |is_edge: fn(char) -> bool| {
        let start = text[..at].trim_end_matches(|c| !is_edge(c)).len();
        start..text[at..].find(is_edge).map_or(text.len(), |length| at + length)
    };
    match rng.random_range(0..16) {
        0 => at..text.len(),
        1..3 => at..at,
        3..6 => at..text.ceil_char_boundary(at + 1),
        6..12 => around(|c| !c.is_alphanumeric() && c != '.'),
        _ => {
            let line = around(|c| c == '\n');
            line.start..text.len().min(line.end + 1)
        }
    }
}
