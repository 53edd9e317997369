//! Finds the distinct labels of a column.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::Column;
use super::columns::{Cells, Levels};
use super::labels::{key, value};

fn compare(a: &(Option<f64>, String), b: &(Option<f64>, String)) -> Ordering {
    let rank = |value: Option<f64>| value.unwrap_or(f64::INFINITY);
    rank(a.0).total_cmp(&rank(b.0)).then_with(|| a.1.cmp(&b.1))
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
