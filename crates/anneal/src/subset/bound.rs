//! Branch and bound over the subsets of k features.
//!
//! With r features still to choose, a candidate is worth at most its gain beside those chosen
//! plus half of its r − 1 best pairs, and the r worthiest bound the whole branch.

use qgibbs_support::progress::Progress;

use super::objective::{Objective, TOLERANCE, nth_largest, top_sums};

#[derive(Clone, Copy)]
struct Entrant {
    feature: usize,
    gain: f64,
    worth: f64,
}

struct BranchAndBound<'a> {
    objective: &'a Objective,
    /// For each feature, the sums of its best 0 to k − 1 pairs with any others.
    best_pairs: Vec<Vec<f64>>,
    k: usize,
    chosen: Vec<usize>,
    best: Vec<usize>,
    best_score: f64,
    budget: u64,
    progress: &'a dyn Progress,
}

/// The best subset, starting from `found`, and a bound on the score of any: its own score if the
/// search ends before it has read `budget` entries of the matrix.
pub fn prove(
    objective: &Objective,
    found: Vec<usize>,
    budget: u64,
    progress: &dyn Progress,
) -> (Vec<usize>, f64) {
    let (k, features) = (found.len(), 0..objective.len());
    let best_pairs = features.clone().map(|i| top_sums(objective.centred_row(i), k - 1)).collect();
    let best_score = objective.score(&found);
    let mut search = BranchAndBound {
        objective,
        best_pairs,
        k,
        chosen: Vec::new(),
        best: found,
        best_score,
        budget,
        progress,
    };
    let candidate =
        |feature| Entrant { feature, gain: objective.centred_linear(feature, k), worth: 0.0 };
    let unexplored = search.branch(features.map(candidate).collect(), objective.constant);
    let score = objective.score(&search.best);
    (search.best, unexplored.map_or(score, |bound| bound.max(score)))
}

impl BranchAndBound<'_> {
    /// Explores the ways to complete `chosen`. If the budget runs out, bounds those it left.
    fn branch(&mut self, mut candidates: Vec<Entrant>, score: f64) -> Option<f64> {
        let missing = self.k - self.chosen.len();
        if missing == 0 {
            if score > self.best_score + TOLERANCE {
                (self.best, self.best_score) = (self.chosen.clone(), score);
            }
            return None;
        }
        // A cheap bound from pairs with any feature thins the candidates for the tighter one.
        for candidate in &mut candidates {
            candidate.worth =
                candidate.gain + 0.5 * self.best_pairs[candidate.feature][missing - 1];
        }
        self.thin(&mut candidates, missing, score);
        if missing > 1 && !self.chosen.is_empty() {
            self.tighten(&mut candidates, missing);
            self.thin(&mut candidates, missing, score);
        }
        candidates
            .sort_unstable_by(|a, b| b.worth.total_cmp(&a.worth).then(a.feature.cmp(&b.feature)));
        let bound_from = |place: usize| {
            let worthiest = candidates.get(place..place + missing);
            worthiest.map_or(f64::MIN, |them| score + them.iter().map(|it| it.worth).sum::<f64>())
        };
        for (place, taken) in candidates.iter().enumerate() {
            if bound_from(place) <= self.best_score + TOLERANCE {
                break;
            }
            if self.budget == 0 || self.progress.interrupted() {
                return Some(bound_from(place));
            }
            let beside_taken = |other: &Entrant| Entrant {
                gain: other.gain + self.objective.centred_pair(taken.feature, other.feature),
                ..*other
            };
            let rest = candidates[place + 1..].iter().map(beside_taken).collect();
            self.chosen.push(taken.feature);
            let unexplored = self.branch(rest, score + taken.gain);
            self.chosen.pop();
            if let Some(bound) = unexplored {
                return Some(bound.min(bound_from(place)).max(bound_from(place + 1)));
            }
        }
        None
    }

    /// Drops the candidates that cannot be in a better subset than the best so far.
    fn thin(&mut self, candidates: &mut Vec<Entrant>, missing: usize, score: f64) {
        self.budget = self.budget.saturating_sub(candidates.len() as u64);
        let mut worths: Vec<f64> = candidates.iter().map(|candidate| candidate.worth).collect();
        if worths.len() < missing {
            return candidates.clear();
        }
        let last = nth_largest(&mut worths, missing - 1);
        let needed =
            self.best_score + TOLERANCE - score - worths[..missing - 1].iter().sum::<f64>();
        candidates.retain(|candidate| candidate.worth.min(last) > needed);
    }

    /// Counts only pairs with the other candidates.
    fn tighten(&mut self, candidates: &mut [Entrant], missing: usize) {
        self.budget = self.budget.saturating_sub((candidates.len() as u64).pow(2));
        let features: Vec<usize> = candidates.iter().map(|candidate| candidate.feature).collect();
        let mut pairs = Vec::with_capacity(features.len());
        for candidate in candidates {
            let others = features.iter().filter(|&&other| other != candidate.feature);
            pairs.clear();
            pairs
                .extend(others.map(|&other| self.objective.centred_pair(candidate.feature, other)));
            nth_largest(&mut pairs, missing - 2);
            candidate.worth = candidate.gain + 0.5 * pairs[..missing - 1].iter().sum::<f64>();
        }
    }
}
