use std::collections::BTreeMap;
use std::f64::consts::LN_2;

use proptest::prelude::*;
use qgibbs_support::progress::Silent;
use qgibbs_support::random::{Rng, stream};
use qgibbs_table::Column;
use qgibbs_testing::cases;
use rand::RngExt;

use super::binning::Binned;
use super::chance::Hypergeometric;
use super::information::InformationEstimator;
use super::*;
use crate::testing::{dataset, with_classes};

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

/// I(`x`;`y`) from its definition. The exact correction tries every order of `y`.
fn information(x: &[&[u8]], y: &[u8], correction: Correction) -> f64 {
    let h = |columns: &[&[u8]]| entropy(columns, correction == Correction::MillerMadow);
    let of = |y: &[u8]| h(x) + h(&[y]) - h(&[x, &[y]].concat());
    if correction != Correction::Shuffled {
        return of(y);
    }
    let orders: usize = (1..=y.len()).product();
    let shuffled = |mut index: usize| {
        let mut rest = y.to_vec();
        let take = |left: usize| (rest.remove(index % left), index /= left).0;
        of(&(1..=y.len()).rev().map(take).collect::<Vec<_>>())
    };
    of(y) - (0..orders).map(shuffled).sum::<f64>() / orders as f64
}

proptest! {
    #![proptest_config(cases(45))]

    #[test]
    fn information_follows_its_definition(rows in 2..300usize, classes in 2..6u8, seed: u64, way in 0..3usize) {
        let correction = [Correction::Shuffled, Correction::MillerMadow, Correction::None][way];
        let (rows, mut rng) = (if way == 0 { 2 + rows % 4 } else { rows }, stream(seed, 0));
        let mut column = |levels: u8| (0..rows).map(|_| rng.random_range(0..levels)).collect::<Vec<u8>>();
        let y = column(classes);
        let features = [1, 2, 2, 3, 17].map(|levels| Binned { codes: column(levels), levels: levels.into() });
        let estimator = InformationEstimator::new(&y.iter().map(|&it| it.into()).collect::<Vec<_>>(), correction);
        let singles: Vec<_> = features.iter().zip(estimator.singles(&features.each_ref())).collect();
        let [joint, shared] = [false, true].map(|it| estimator.pairs(&singles, &[true; 5], it, &Silent).0);
        for (i, a) in features.iter().map(|it| &it.codes).enumerate() {
            prop_assert!((singles[i].1.information - information(&[a], &y, correction)).abs() < 1e-10);
            for (j, b) in features[..i].iter().map(|it| &it.codes).enumerate() {
                prop_assert!((joint[[i, j]] - information(&[a, b], &y, correction)).abs() < 1e-10);
                prop_assert!((shared[[i, j]] - information(&[a], b, correction)).abs() < 1e-10);
            }
        }
    }

    #[test]
    fn the_series_is_near_the_exact_mean(marked in 0..=3000usize, drawn in 0..=3000usize) {
        let terms = Vec::from_iter((0..=3000).map(|count| f64::from(count) * f64::from(count.max(1)).log2()));
        let counts = Hypergeometric { rows: 3000, marked, drawn };
        prop_assert!((counts.mean(&terms) - counts.quick_mean(&terms)).abs() < 1e-3);
    }
}

fn noise(columns: usize, rows: usize, rng: &mut Rng) -> Vec<Vec<f64>> {
    (0..columns).map(|_| (0..rows).map(|_| rng.random()).collect()).collect()
}

fn flags(count: usize, rows: usize, rng: &mut Rng) -> Vec<Vec<f64>> {
    let round = |column: Vec<f64>| column.into_iter().map(f64::round).collect();
    noise(count, rows, rng).into_iter().map(round).collect()
}

/// The choice of `k` features, with their places in ascending order.
fn chosen(data: &Dataset, k: usize) -> (Vec<usize>, Choice) {
    let options = SelectOptions::new(k);
    (choose(data, &options, &Silent).unwrap(), select(data, &options, &Silent).unwrap().choice)
}

#[test]
fn five_flags_are_found_among_noise_at_every_size() {
    for rows in [300, 400, 500, 640, 1000, 2000] {
        let mut rng = stream(rows as u64, 0);
        let votes = flags(5, rows, &mut rng);
        let sum = |row| votes.iter().map(|flag: &Vec<f64>| flag[row]).sum::<f64>();
        let y: Vec<usize> = (0..rows)
            .map(|row| usize::from(sum(row) + rng.random_range(-1.5..1.5) > 2.5))
            .collect();
        // The published score prefers noise to a fifth flag that mostly repeats the other four.
        let echo = |_| y.iter().map(|&y| (y ^ usize::from(rng.random_bool(0.05))) as f64).collect();
        let echoes: Vec<Vec<f64>> = (0..5).map(echo).collect();
        for informative in [votes.clone(), echoes] {
            let data = dataset([noise(20, rows, &mut rng), informative].concat(), &y);
            assert_eq!(chosen(&data, 5).0, [20, 21, 22, 23, 24], "{rows}");
        }
    }
}

#[test]
fn the_marker_of_a_rare_class_is_found_at_either_end() {
    let y: Vec<usize> = (0..60).map(|row| usize::from(row % 10 == 3)).collect();
    for (shift, k) in [(-2.0, 1), (2.0, 1), (2.0, 10)] {
        let mut columns = noise(300, 60, &mut stream(0, 0));
        columns[299].iter_mut().zip(&y).for_each(|(x, &y)| *x += shift * y as f64);
        let choice = chosen(&dataset(columns, &y), k).1;
        assert_eq!((choice.subset.indices[0], choice.at_chance.len()), (299, k - 1));
    }
}

#[test]
fn a_pair_that_tells_only_together_is_found_and_noise_is_called_noise() {
    let mut rng = stream(0, 0);
    let (pair, others) = (flags(2, 200, &mut rng), noise(30, 200, &mut rng));
    let y: Vec<usize> = (0..200).map(|row| usize::from(pair[0][row] != pair[1][row])).collect();
    let (places, choice) = chosen(&dataset([others.clone(), pair].concat(), &y), 2);
    assert_eq!((places, choice.at_chance), (vec![30, 31], vec![]));
    assert_eq!(chosen(&dataset(others, &y), 3).1.at_chance.len(), 3);
}

#[test]
fn a_copy_or_complement_is_chosen_only_by_the_published_method() {
    let mut rng = stream(0, 0);
    let mut columns = [flags(1, 100, &mut rng), noise(2, 100, &mut rng)].concat();
    let y: Vec<usize> =
        (0..100).map(|row| usize::from(columns[0][row] + columns[1][row] > 0.8)).collect();
    for original in [0, 1] {
        columns.push(columns[original].iter().map(|x| 1.0 - x * x).collect());
    }
    let data = dataset(columns, &y);
    assert_eq!([chosen(&data, 3).0, chosen(&data, 5).0], [[0, 1, 2]; 2]);
    let published = SelectOptions { paper: true, ..SelectOptions::new(5) };
    assert_eq!(choose(&data, &published, &Silent).unwrap().len(), 5);
}

#[test]
fn a_whole_column_counts_as_one_and_gains_nothing_from_its_levels() {
    let (mut rng, y) = (stream(0, 0), Vec::from_iter((0..400).map(|row| row % 4 / 2)));
    let mut hint = |row: usize| if rng.random_bool(0.3) { row % 4 } else { rng.random_range(0..4) };
    let region = Column::text("region", (0..400).map(|row| ["n", "e", "s", "w"][hint(row)]));
    let town = Column::text("town", (0..400).map(|_| format!("town {}", rng.random_range(0..80))));
    let data = with_classes(vec![town, region], &y);
    let options = SelectOptions { whole_columns: true, ..SelectOptions::new(1) };
    assert_eq!(select(&data, &options, &Silent).unwrap().choice.subset.features, ["region"]);
    assert_eq!(choose(&data, &options, &Silent).unwrap().len(), 4);
    let plain = SelectOptions { uncorrected: true, ..options };
    assert_eq!(select(&data, &plain, &Silent).unwrap().choice.subset.features, ["town"]);
}
