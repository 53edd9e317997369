use std::collections::BTreeMap;
use std::f64::consts::LN_2;

use proptest::prelude::*;
use rand::RngExt;

use super::binning::Binned;
use super::*;
use crate::anneal::bqm::testing::all_states;
use crate::support::progress::Silent;
use crate::support::random::stream;
use crate::support::testing::cases;

/// Pairs of mixed sign and size, with ties and zeros where `coarse`.
fn random_objective(size: usize, seed: u64, coarse: bool) -> Objective {
    let mut rng = stream(seed, 0);
    let mut value = || match coarse {
        true => f64::from(rng.random_range(0..3)),
        false => rng.random_range(-0.3f64..1.2).powi(3),
    };
    let mut pairs = vec![0.0; size * size];
    for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
        pairs[i * size + j] = value();
        pairs[j * size + i] = pairs[i * size + j];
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

/// The joint entropy of `columns`, straight from its definition.
fn entropy(columns: &[&[u8]], miller_madow: bool) -> f64 {
    let rows = columns[0].len();
    let mut chances = BTreeMap::new();
    for row in 0..rows {
        let cell: Vec<u8> = columns.iter().map(|column| column[row]).collect();
        *chances.entry(cell).or_insert(0.0) += 1.0 / rows as f64;
    }
    let correction = (chances.len() - 1) as f64 / (2.0 * rows as f64 * LN_2);
    chances.values().map(|p: &f64| -p * p.log2()).sum::<f64>()
        + f64::from(miller_madow) * correction
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn the_ground_state_has_k_features_and_the_best_score(size in 1..10usize, seed: u64, coarse: bool) {
        let objective = random_objective(size, seed, coarse);
        for k in 1..=size {
            let constraint = Constraint::new(&objective, k, Penalty::Proven, &mut Default::default());
            let model = constraint.model(&objective, Label::range(size)).unwrap();
            let best = best_score(&objective, k);
            for state in all_states(size) {
                let (subset, energy) = (members(&state), model.energy(&state));
                if subset.len() == k {
                    prop_assert!((energy + objective.score(&subset)).abs() < 1e-9);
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

    #[test]
    fn information_follows_its_definition(rows in 2..300usize, classes in 2..6u8, seed: u64, corrected: bool) {
        let mut rng = stream(seed, 0);
        let mut column = |levels: u8| (0..rows).map(|_| rng.random_range(0..levels)).collect::<Vec<u8>>();
        let y = column(classes);
        let features = [1, 2, 2, 3, 17].map(|levels| Binned { codes: column(levels), levels: levels.into() });
        let estimator = Estimator::new(&y.iter().map(|&it| it.into()).collect::<Vec<_>>(), corrected);
        let alone = estimator.with_target(&features);
        let pairs = estimator.pairs(&features.each_ref(), &alone, &Silent);
        let h = |columns: &[&[u8]]| entropy(columns, corrected);
        let given = |x: &[u8], z: &[u8]| h(&[x, z]) + h(&[&y, z]) - h(&[x, &y, z]) - h(&[z]);
        for (i, a) in features.iter().map(|it| &it.codes).enumerate() {
            prop_assert!((alone[i] - (h(&[a]) + h(&[&y]) - h(&[a, &y]))).abs() < 1e-10);
            for (j, b) in features[..i].iter().map(|it| &it.codes).enumerate() {
                prop_assert!((pairs[j * 5 + i] - given(a, b) - given(b, a)).abs() < 1e-10);
            }
        }
    }
}
