use std::collections::BTreeMap;
use std::f64::consts::LN_2;

use proptest::prelude::*;
use qgibbs_support::progress::Silent;
use qgibbs_support::random::stream;
use qgibbs_testing::cases;
use rand::RngExt;

use super::Criterion;
use super::binning::Binned;
use super::information::InformationEstimator;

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
    fn information_follows_its_definition(rows in 2..300usize, classes in 2..6u8, seed: u64, corrected: bool) {
        let mut rng = stream(seed, 0);
        let mut column = |levels: u8| (0..rows).map(|_| rng.random_range(0..levels)).collect::<Vec<u8>>();
        let y = column(classes);
        let features = [1, 2, 2, 3, 17].map(|levels| Binned { codes: column(levels), levels: levels.into() });
        let estimator = InformationEstimator::new(&y.iter().map(|&it| it.into()).collect::<Vec<_>>(), corrected);
        let alone = estimator.with_target(&features);
        let pairs = estimator.pairs(&features.each_ref(), Criterion::Miqubo, &Silent);
        let [joint, mrmr] = [Criterion::Jmi, Criterion::Mrmr].map(|it| estimator.pairs(&features.each_ref(), it, &Silent));
        let h = |columns: &[&[u8]]| entropy(columns, corrected);
        let given = |x: &[u8], z: &[u8]| h(&[x, z]) + h(&[&y, z]) - h(&[x, &y, z]) - h(&[z]);
        for (i, a) in features.iter().map(|it| &it.codes).enumerate() {
            prop_assert!((alone[i] - (h(&[a]) + h(&[&y]) - h(&[a, &y]))).abs() < 1e-10);
            for (j, b) in features[..i].iter().map(|it| &it.codes).enumerate() {
                prop_assert!((pairs[[j, i]] - given(a, b) - given(b, a)).abs() < 1e-10);
                prop_assert!((joint[[i, j]] - (h(&[a, b]) + h(&[&y]) - h(&[a, b, &y]))).abs() < 1e-10);
                let shared = h(&[a]) + h(&[b]) - h(&[a, b]);
                prop_assert!((mrmr[[i, j]] - (alone[i] + alone[j] - shared)).abs() < 1e-10);
            }
        }
    }
}
