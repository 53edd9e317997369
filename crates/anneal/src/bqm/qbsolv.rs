//! qbsolv's `.qubo` text: a program line with the counts, then COO's terms over 0 and 1.

use qgibbs_support::error::{Error, Result, bail, ensure};

use super::coo::Listing;
use crate::model::{Bqm, Vartype};

/// Whether a line before the first term is a `c` comment or the program line.
pub(super) fn is_qbsolv(text: &str) -> bool {
    let mut lines = text.lines().map(|line| line.split_whitespace().next().unwrap_or("#"));
    let is_term = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    lines
        .find(|word| is_term(word) || matches!(*word, "c" | "p" | "C" | "P"))
        .is_some_and(|word| !is_term(word))
}

pub(super) fn read(text: &str) -> Result<Bqm> {
    let (mut listing, mut promised) = (Listing::default(), None);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        match line.chars().next() {
            None | Some('c' | 'C' | '#') => {}
            Some('p' | 'P') => {
                ensure!(promised.is_none(), "line {number} is a second program line");
                promised = Some(promised_terms(line).ok_or_else(|| {
                    Error::input(format!(
                        "line {number} is not `p qubo 0 maxNodes nNodes nCouplers`"
                    ))
                })?);
            }
            Some(_) => listing.add_term(number, line)?,
        }
    }
    let (Some(promised), found) = (promised, listing.terms.len()) else {
        bail!("the qbsolv file has no line `p qubo 0 maxNodes nNodes nCouplers`");
    };
    let fault = if found < promised { "the file is truncated" } else { "the counts are wrong" };
    ensure!(
        found == promised,
        "{fault}: the program line counts {promised} terms, and there are {found}"
    );
    listing.into_model(Vartype::Binary)
}

fn promised_terms(line: &str) -> Option<usize> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let [_, kind, _, _, nodes, couplers] = words[..] else { return None };
    let count = nodes.parse::<usize>().ok()?.checked_add(couplers.parse().ok()?);
    count.filter(|_| kind.eq_ignore_ascii_case("qubo"))
}
