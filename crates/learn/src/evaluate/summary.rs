//! Scores over splits, and how two methods differ on the same splits.

use indexmap::IndexMap;
use serde::Serialize;

use crate::select::Subset;

/// How far the splits' choices agree with the one made on the whole table.
#[derive(Clone, Debug, Serialize)]
pub struct Stability {
    /// The mean share of its features that a split chose too.
    pub overlap: f64,
    /// The splits that chose exactly its features.
    pub same_choice: usize,
    /// How many splits chose each feature: its own first, then any others.
    pub times_chosen: IndexMap<String, usize>,
}

impl Stability {
    pub(super) fn new<'a>(whole: &Subset, splits: impl Iterator<Item = &'a Subset>) -> Self {
        let mut times_chosen: IndexMap<_, _> =
            whole.features.iter().map(|it| (it.clone(), 0)).collect();
        let (k, mut shares) = (times_chosen.len(), Vec::new());
        for split in splits {
            split.features.iter().for_each(|it| *times_chosen.entry(it.clone()).or_insert(0) += 1);
            let common =
                split.features.iter().filter(|it| times_chosen.get_index_of(*it) < Some(k));
            shares.push(common.count() as f64 / k as f64);
        }
        let same_choice = shares.iter().filter(|&&share| share == 1.0).count();
        Self { overlap: mean(&shares), same_choice, times_chosen }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    pub mean: f64,
    /// The sample standard deviation.
    pub deviation: f64,
    pub scores: Vec<f64>,
}

impl Scores {
    pub(super) fn new(scores: Vec<f64>) -> Self {
        let mean = mean(&scores);
        let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
        Self { mean, deviation: (squares / (scores.len() - 1) as f64).sqrt(), scores }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub mean: f64,
    pub deviation: f64,
    /// With Nadeau and Bengio's correction, since the splits share most of their rows.
    pub standard_error: f64,
    pub wins: usize,
    pub losses: usize,
}

impl Difference {
    pub(super) fn new(first: &Scores, second: &Scores, test_size: f64) -> Self {
        let Scores { mean, deviation, scores } =
            Scores::new(first.scores.iter().zip(&second.scores).map(|(a, b)| a - b).collect());
        let inflation = 1.0 / scores.len() as f64 + test_size / (1.0 - test_size);
        Self {
            mean,
            deviation,
            standard_error: deviation * inflation.sqrt(),
            wins: scores.iter().filter(|&&difference| difference > 0.0).count(),
            losses: scores.iter().filter(|&&difference| difference < 0.0).count(),
        }
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The Gini coefficient of values in descending order.
pub(super) fn gini(values: &[f64]) -> f64 {
    let (count, total) = (values.len() as f64, values.iter().sum::<f64>());
    let weighted =
        values.iter().enumerate().map(|(rank, it)| (count - 1.0 - 2.0 * rank as f64) * it);
    if total > 0.0 { weighted.sum::<f64>() / (count * total) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn concentration_runs_from_even_to_all_in_one() {
        assert_eq!(
            [gini(&[2.0; 4]), gini(&[0.0; 4]), gini(&[3.0, 0.0, 0.0, 0.0])],
            [0.0, 0.0, 0.75]
        );
    }

    #[test]
    fn pairing_removes_what_the_splits_have_in_common() {
        let (first, second) = (Scores::new(vec![1.5, 5.5, 9.5]), Scores::new(vec![1.0, 5.0, 9.0]));
        let difference = Difference::new(&first, &second, 0.2);
        assert_eq!((first.deviation, difference.mean, difference.deviation), (4.0, 0.5, 0.0));
        assert_eq!((difference.wins, difference.losses), (3, 0));
    }
}
