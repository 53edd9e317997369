//! The sets of rows that a split may not part, and the ways of dealing them out.

use std::cmp::Reverse;

use qgibbs_support::random::stream;
use qgibbs_table::{Dataset, Target};
use rand::seq::SliceRandom;

use super::copies;

/// Training rows and test rows, both ascending.
pub type Split = (Vec<usize>, Vec<usize>);

/// Equal rows are kept together unless chance would give them this often. Below that the table
/// has so many combinations that holding some out whole costs little.
const KEPT_TOGETHER_BELOW: f64 = 5.0;
/// Where groups or an order decide the sides, a copy of a training row can only be dropped from
/// the test. That costs rows, so it takes a repeat that chance all but rules out.
const DROPPED_BELOW: f64 = 0.01;
/// A measured target is shared by up to this many ranges of at least this many rows.
const RANGES: usize = 10;

struct Unit {
    rows: Vec<usize>,
    /// The commonest among its rows.
    stratum: usize,
    /// That of its latest row.
    time: f64,
}

pub(super) struct Units<'a> {
    target: &'a Target,
    /// The earliest first, if the rows have an order.
    units: Vec<Unit>,
    /// For each row, the first one of which it is a copy, or itself.
    originals: Vec<usize>,
    grouped: bool,
    ordered: bool,
}

impl<'a> Units<'a> {
    pub(super) fn of(data: &'a Dataset) -> Self {
        Self::new(data, data.groups(), data.order())
    }

    pub(super) fn new(data: &'a Dataset, groups: Option<&[usize]>, order: Option<&[f64]>) -> Self {
        let (grouped, ordered) = (groups.is_some(), order.is_some());
        let by_chance = if grouped || ordered { DROPPED_BELOW } else { KEPT_TOGETHER_BELOW };
        let (originals, strata) = (copies::originals(data, by_chance), strata(data.target()));
        let key = |row: usize| match groups {
            Some(groups) => groups[row],
            None if ordered => row,
            None => originals[row],
        };
        let mut rows: Vec<usize> = (0..data.rows()).collect();
        rows.sort_by_key(|&row| (key(row), strata[row]));
        let unit = |rows: &[usize]| {
            let commonest =
                rows.chunk_by(|&a, &b| strata[a] == strata[b]).max_by_key(|it| it.len());
            let times = rows.iter().map(|&row| order.map_or(0.0, |order| order[row]));
            Unit {
                rows: rows.to_vec(),
                stratum: commonest.map_or(0, |rows| strata[rows[0]]),
                time: times.fold(f64::MIN, f64::max),
            }
        };
        let mut units: Vec<Unit> = rows.chunk_by(|&a, &b| key(a) == key(b)).map(unit).collect();
        units.sort_by(|a, b| a.time.total_cmp(&b.time));
        Self { target: data.target(), units, originals, grouped, ordered }
    }

    pub(super) fn count(&self) -> usize {
        self.units.len()
    }

    pub(super) fn is_ordered(&self) -> bool {
        self.ordered
    }

    /// Whether `rows` hold more than one value of the target.
    pub(super) fn is_varied(&self, rows: &[usize]) -> bool {
        let classes = self.target.class_indices();
        rows.iter().any(|&row| classes[row] != classes[rows[0]])
    }

    /// The rows, and what ties them together.
    pub(super) fn describe(&self) -> String {
        let mut text = format!("{} rows", self.originals.len());
        if self.grouped {
            text += &format!(" in {} groups", self.count());
        }
        if self.ordered {
            text += &format!(" at {} points in time", self.moments().count());
        }
        let copies = self.originals.iter().enumerate().filter(|(row, first)| row != *first).count();
        if copies > 0 {
            text += &format!(", of which {copies} are copies");
        }
        text
    }

    /// Holds out about `share` of each stratum, and never the whole of one.
    pub(super) fn sample(&self, share: f64, seed: u64) -> Split {
        let (mut train, mut test) = (Vec::new(), Vec::new());
        // Comparing running totals keeps the whole test set at its size.
        let (mut due, mut held) = (0, 0);
        for stratum in self.shuffled(seed).chunk_by(|a, b| a.stratum == b.stratum) {
            due += stratum.iter().map(|unit| unit.rows.len()).sum::<usize>();
            let kept_before = train.len();
            for (place, &unit) in stratum.iter().enumerate() {
                let is_needed = place + 1 == stratum.len() && train.len() == kept_before;
                if !is_needed && held as f64 + unit.rows.len() as f64 / 2.0 <= due as f64 * share {
                    held += unit.rows.len();
                    test.push(unit);
                } else {
                    train.push(unit);
                }
            }
        }
        // Every group may be larger than the share that was asked for.
        if test.is_empty() && self.grouped {
            train.sort_by_key(|unit| Reverse(unit.rows.len()));
            test.extend(train.pop());
        }
        self.split(train, test)
    }

    /// Gives each unit, the largest first, to the fold that has least of its stratum.
    pub(super) fn folds(&self, count: usize, seed: u64) -> Vec<Split> {
        let mut units = self.shuffled(seed);
        units.sort_by_key(|unit| (unit.stratum, Reverse(unit.rows.len())));
        let (mut sizes, mut placed) = (vec![0; count], Vec::new());
        for stratum in units.chunk_by(|a, b| a.stratum == b.stratum) {
            let mut shares = vec![0; count];
            for &unit in stratum {
                let fold = (0..count).min_by_key(|&it| (shares[it], sizes[it])).unwrap_or(0);
                shares[fold] += unit.rows.len();
                sizes[fold] += unit.rows.len();
                placed.push((unit, fold));
            }
        }
        let side = |fold: usize, tested: bool| {
            placed.iter().filter(move |it| (it.1 == fold) == tested).map(|it| it.0)
        };
        (0..count).map(|fold| self.split(side(fold, false), side(fold, true))).collect()
    }

    /// Trains on the earliest share `start` of the rows, and tests from there to the share `end`.
    /// Rows of one moment stay together, and both sides get a moment if there are two.
    pub(super) fn period(&self, start: f64, end: f64) -> Split {
        let (mut cuts, mut units, mut rows) = (Vec::new(), 0, 0);
        for moment in self.moments() {
            units += moment.len();
            rows += moment.iter().map(|unit| unit.rows.len()).sum::<usize>();
            cuts.push((units, rows as f64));
        }
        let nearest = |cuts: &[(usize, f64)], share: f64| {
            let distance = |cut: &&(usize, f64)| (cut.1 - share * rows as f64).abs();
            cuts.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(units, |it| it.0)
        };
        let start = nearest(&cuts[..cuts.len() - 1], start);
        let end = nearest(&cuts[cuts.partition_point(|cut| cut.0 <= start)..], end);
        self.split(&self.units[..start], &self.units[start..end])
    }

    fn moments(&self) -> impl Iterator<Item = &[Unit]> {
        self.units.chunk_by(|a, b| a.time == b.time)
    }

    /// In random order within ascending strata.
    fn shuffled(&self, seed: u64) -> Vec<&Unit> {
        let mut units: Vec<&Unit> = self.units.iter().collect();
        units.shuffle(&mut stream(seed, 0));
        units.sort_by_key(|unit| unit.stratum);
        units
    }

    /// The rows of both sides, without the test rows that copy a training row.
    fn split<'u, Side: IntoIterator<Item = &'u Unit>>(&self, train: Side, test: Side) -> Split {
        let [train, mut test] = [train, test].map(|side| {
            let mut rows: Vec<usize> = side.into_iter().flat_map(|it| &it.rows).copied().collect();
            rows.sort_unstable();
            rows
        });
        let mut is_known = vec![false; self.originals.len()];
        train.iter().for_each(|&row| is_known[self.originals[row]] = true);
        test.retain(|&row| !is_known[self.originals[row]]);
        (train, test)
    }
}

/// What a split shares evenly: each row's class, or its range of values.
fn strata(target: &Target) -> Vec<usize> {
    let (values, ranks) = (target.labels().len(), target.class_indices());
    if target.is_continuous() || 2 * values > ranks.len() && target.numbers().is_some() {
        let ranges = (ranks.len() / RANGES).clamp(1, RANGES);
        ranks.iter().map(|rank| rank * ranges / values).collect()
    } else {
        ranks.to_vec()
    }
}
