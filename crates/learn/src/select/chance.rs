//! What information comes to by chance, and whether a measurement is more than that.

use std::f64::consts::{LN_2, TAU};

/// The share of the features taken for informative that may be noise. It is low because
/// noise that is taken for informative can displace a feature.
const FALSE_DISCOVERIES: f64 = 0.01;
/// A count this much less likely than the likeliest adds nothing to a mean in double precision.
const NEGLIGIBLE: f64 = 1e-15;
/// From this variance on, four terms of a series miss a mean by less than 0.001.
const SERIES_FROM: f64 = 16.0;

/// How many of `marked` rows fall among `drawn` rows, when all `rows` are shuffled.
#[derive(Clone, Copy)]
pub(super) struct Hypergeometric {
    pub(super) rows: usize,
    pub(super) marked: usize,
    pub(super) drawn: usize,
}

impl Hypergeometric {
    /// The mean of `terms[count]`, summed outwards from the likeliest count.
    pub(super) fn mean(self, terms: &[f64]) -> f64 {
        let Self { rows, marked, drawn } = self;
        let (least, most) = ((marked + drawn).saturating_sub(rows), marked.min(drawn));
        let mode = ((marked + 1) * (drawn + 1) / (rows + 2)).clamp(least, most);
        // P(count + 1) / P(count)
        let ratio = |count: usize| {
            let (above, below) = (marked - count, rows + count + 1 - marked - drawn);
            (above * (drawn - count)) as f64 / ((count + 1) * below) as f64
        };
        let (mut sum, mut total) = (terms[mode], 1.0);
        let mut add = |steps: &mut dyn Iterator<Item = (usize, f64)>| {
            let mut weight = 1.0;
            for (count, factor) in steps {
                weight *= factor;
                if weight < NEGLIGIBLE {
                    break;
                }
                sum += weight * terms[count];
                total += weight;
            }
        };
        add(&mut (mode..most).map(|count| (count + 1, ratio(count))));
        add(&mut (least..mode).rev().map(|count| (count, 1.0 / ratio(count))));
        sum / total
    }

    /// [`Self::mean`] for the `terms` c·log₂c, in constant time.
    pub(super) fn quick_mean(self, terms: &[f64]) -> f64 {
        let [rows, marked, drawn] = [self.rows, self.marked, self.drawn].map(|it| it as f64);
        let mean = marked * drawn / rows;
        let variance = mean * (1.0 - marked / rows) * (rows - drawn) / (rows - 1.0).max(1.0);
        if variance < SERIES_FROM {
            return self.mean(terms);
        }
        let skew = (rows - 2.0 * marked) * (rows - 2.0 * drawn) / (rows * (rows - 2.0));
        let spread = variance / mean;
        (mean * mean.ln() + spread * (0.5 + (spread / 4.0 - skew / 6.0) / mean)) / LN_2
    }
}

/// The information of all rows together in bits, and its mean if the target were shuffled.
#[derive(Clone, Copy, Debug)]
pub(super) struct Evidence {
    pub(super) observed: f64,
    pub(super) expected: f64,
}

impl Evidence {
    /// What this adds to `known`, by the chain rule.
    pub(super) fn beyond(self, known: Self) -> Self {
        Self { observed: self.observed - known.observed, expected: self.expected - known.expected }
    }
}

/// A test that chance would hardly pass in any of so many tries.
#[derive(Clone, Copy)]
pub(super) struct Significance {
    /// Minus the logarithm of the largest p-value that passes.
    surprise: f64,
}

impl Significance {
    pub(super) fn new(tries: f64) -> Self {
        Self { surprise: (tries / FALSE_DISCOVERIES).ln() }
    }

    /// In nats, evidence is half the G statistic, so by chance it nearly follows the gamma
    /// distribution of its mean. The tail is that distribution's leading term.
    #[inline]
    pub(super) fn passes(self, evidence: Evidence) -> bool {
        let (value, mean) = (evidence.observed * LN_2, evidence.expected * LN_2);
        let excess = value - mean;
        // Nearly every pair ends at the first test, before any logarithm.
        excess > self.surprise / 2.0
            && mean > 0.0
            && excess - mean * (value / mean).ln() + ((excess + 1.0) * (TAU / mean).sqrt()).ln()
                > self.surprise
    }
}

/// Which of `all` stand out, by Benjamini and Hochberg's rule: the more do, the less it takes.
pub(super) fn discoveries(all: &[Evidence]) -> Vec<bool> {
    let mut count = all.len();
    loop {
        let test = Significance::new(all.len() as f64 / count as f64);
        let found: Vec<bool> = all.iter().map(|it| test.passes(*it)).collect();
        match found.iter().filter(|&&it| it).count() {
            fewer if 0 < fewer && fewer < count => count = fewer,
            _ => return found,
        }
    }
}
