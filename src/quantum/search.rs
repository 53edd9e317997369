//! The classical drivers of search with an unknown number of marked items (Boyer, Brassard, Høyer
//! and Tapp) and of maximum finding (Dürr and Høyer). They see only what circuits measure.

use qgibbs_support::error::Result;
use qgibbs_support::random::Rng;
use rand::RngExt;

/// A search gives up after this many times √N rounds, by when it has missed a lone marked item
/// less than one time in ten.
const PATIENCE: f64 = 4.0;
/// The chance that a search misses: the first, and each later one, whose range is already wide.
const FIRST_MISS: f64 = 0.1;
const LATER_MISS: f64 = 0.03;
const GROWTH: f64 = 4.0 / 3.0;

/// A range of round counts that widens with each failure.
pub(crate) struct Schedule {
    root: f64,
    reach: f64,
}

impl Schedule {
    pub(crate) fn new(size: usize) -> Self {
        Self { root: (size as f64).sqrt(), reach: 1.0 }
    }

    /// Calls `attempt` with random round counts until it finds something or patience runs out.
    pub(crate) fn search<T>(
        &mut self,
        rng: &mut Rng,
        mut attempt: impl FnMut(u64, &mut Rng) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let mut spent = 0;
        while (spent as f64) < PATIENCE * self.root {
            let rounds = rng.random_range(0..self.reach.ceil() as u64);
            if let Some(found) = attempt(rounds, rng)? {
                return Ok(Some(found));
            }
            spent += rounds + 1;
            self.reach = (self.reach * GROWTH).min(self.root);
        }
        Ok(None)
    }

    /// The round counts of a search that finds nothing.
    pub(crate) fn rounds(mut self, rng: &mut Rng) -> Vec<u64> {
        let mut tried = Vec::new();
        let failing = |rounds, _: &mut Rng| {
            tried.push(rounds);
            Ok(None::<()>)
        };
        self.search(rng, failing).expect("no attempt fails with an error");
        tried
    }
}

/// The greatest of `size` values, with high probability. `measure(threshold, rounds)` amplifies
/// the values above the threshold and returns the one that it then measures.
pub(crate) fn maximum(
    size: usize,
    rng: &mut Rng,
    measure: impl FnMut(i64, u64, &mut Rng) -> Result<i64>,
) -> Result<i64> {
    maximum_missing(FIRST_MISS, size, rng, measure)
}

/// [`maximum`], searching on until the chance of a miss is about `miss` at most.
pub(crate) fn maximum_missing<T: Copy + Default + Ord>(
    miss: f64,
    size: usize,
    rng: &mut Rng,
    mut measure: impl FnMut(T, u64, &mut Rng) -> Result<T>,
) -> Result<T> {
    let mut best = measure(T::default(), 0, rng)?;
    // Ever fewer values are marked, so the schedule never starts over.
    let mut schedule = Schedule::new(size);
    let mut doubt = 1.0;
    while doubt > miss {
        let better = schedule.search(rng, |rounds, rng| {
            measure(best, rounds, rng).map(|value| (value > best).then_some(value))
        })?;
        (best, doubt) = match better {
            Some(better) => (better, 1.0),
            None if doubt == 1.0 => (best, FIRST_MISS),
            None => (best, doubt * LATER_MISS),
        };
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use qgibbs_support::random;

    use super::super::amplify::success_after;
    use super::*;

    /// How often the maximum of 0..size is found, and the mean rounds that it takes.
    fn trials(size: usize) -> (f64, f64) {
        let (mut hits, mut spent, top) = (0, 0, size as i64);
        for seed in 0..400 {
            let found = maximum(size, &mut random::stream(seed, 0), |threshold, rounds, rng| {
                spent += rounds;
                let marked = (top - 1 - threshold) as f64 / size as f64;
                let success = rng.random_bool(success_after(marked, rounds));
                Ok(rng.random_range(if success { threshold + 1..top } else { 0..threshold + 1 }))
            });
            hits += u32::from(found.unwrap() == top - 1);
        }
        (f64::from(hits) / 400.0, spent as f64 / 400.0)
    }

    #[test]
    fn the_maximum_is_found_in_about_root_n_rounds() {
        let (small, large) = (trials(64), trials(64 * 256));
        assert!(small.0 > 0.9 && large.0 > 0.9, "{small:?} {large:?}");
        assert!(large.1 < 12.0 * 128.0, "{large:?}");
    }
}
