use ndarray::Array2;
use proptest::prelude::*;
use qgibbs_support::progress::Silent;
use qgibbs_support::random::stream;
use qgibbs_testing::cases;
use rand::RngExt;

use super::*;
use crate::bqm::Label;
use crate::bqm::testing::all_states;

/// Pairs of mixed sign and size, with ties and zeros where `coarse`.
fn random_objective(size: usize, seed: u64, coarse: bool) -> Objective {
    let mut rng = stream(seed, 0);
    let mut value = || match coarse {
        true => f64::from(rng.random_range(0..3)),
        false => rng.random_range(-0.3f64..1.2).powi(3),
    };
    let mut pairs = Array2::zeros([size; 2]);
    for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
        pairs[[i, j]] = value();
        pairs[[j, i]] = pairs[[i, j]];
    }
    Objective::new(pairs, (0..size).map(|_| value()).collect())
}

fn members(state: &[bool]) -> Vec<usize> {
    (0..state.len()).filter(|&i| state[i]).collect()
}

fn best_score(objective: &Objective, k: usize) -> f64 {
    let subsets = all_states(objective.len()).map(|state| members(&state));
    subsets.filter(|it| it.len() == k).map(|it| objective.score(&it)).fold(f64::MIN, f64::max)
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn the_ground_state_has_k_features_and_the_best_score(size in 1..10usize, seed: u64, coarse: bool) {
        let objective = random_objective(size, seed, coarse);
        for k in 1..=size {
            let constraint = SizePenalty::new(&objective, k, Penalty::Proven, &mut Default::default());
            let model = constraint.model(&objective, Label::range(size)).unwrap();
            let best = best_score(&objective, k);
            let reread = Objective::of_model(&model);
            let soft = SizePenalty::soft(k, 0.01, -0.3).model(&reread, Label::range(size)).unwrap();
            for state in all_states(size) {
                let (subset, energy) = (members(&state), model.energy(&state));
                if subset.len() == k {
                    prop_assert!((energy + objective.score(&subset)).abs() < 1e-9);
                    prop_assert!((energy - soft.energy(&state)).abs() < 1e-9);
                } else {
                    prop_assert!(energy > 1e-6 - best, "{subset:?} at k = {k}");
                }
            }
        }
    }

    #[test]
    fn both_searches_agree_with_brute_force(size in 1..12usize, seed: u64, coarse: bool) {
        let objective = random_objective(size, seed, coarse);
        for k in 1..=size {
            let (best, start): (f64, Vec<usize>) = (best_score(&objective, k), (0..k).collect());
            let (proved, bound) = bound::prove(&objective, start.clone(), u64::MAX, &Silent);
            prop_assert!((objective.score(&proved) - best).abs() < 1e-9 && (bound - best).abs() < 1e-9);
            for budget in [0, 30, 200] {
                prop_assert!(bound::prove(&objective, start.clone(), budget, &Silent).1 > best - 1e-8);
            }
            let swapped = swap::search(&objective, &start, 0, &Silent);
            prop_assert!((objective.score(&swapped) - best).abs() < 1e-9);
        }
    }
}
