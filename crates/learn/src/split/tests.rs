use proptest::prelude::*;
use qgibbs_testing::cases;

use super::*;
use crate::testing::dataset;

/// Three columns of noise in which row `r` equals row `r % distinct`, and three classes.
fn repeating(rows: usize, distinct: usize, seed: u64) -> Dataset {
    let value = |column, row| stream(seed, (3 * (row % distinct) + column) as u64).random();
    let columns = (0..3).map(|column| (0..rows).map(|row| value(column, row)).collect());
    dataset(columns.collect(), &(0..rows).map(|row| row % distinct % 3).collect::<Vec<_>>())
}

fn all_splits(units: &Units, seed: u64) -> Vec<Split> {
    [folded(units, 4, seed).unwrap(), vec![held_out(units, 0.25, 1.0, seed).unwrap()]].concat()
}

fn parts((train, test): &Split, key: impl Fn(usize) -> usize) -> bool {
    test.iter().any(|&a| train.iter().any(|&b| key(a) == key(b)))
}

proptest! {
    #![proptest_config(cases(20))]

    #[test]
    fn a_split_shares_each_class(rows in 30..90_usize, seed: u64) {
        let data = repeating(rows, rows, seed);
        for (train, test) in all_splits(&Units::of(&data), seed) {
            prop_assert_eq!(train.len() + test.len(), rows);
            for class in 0..3 {
                let held = test.iter().filter(|&row| row % 3 == class).count() as f64;
                prop_assert!((held - (class..rows).step_by(3).count() as f64 / 4.0).abs() <= 1.0);
            }
        }
    }

    #[test]
    fn copies_and_groups_stay_on_one_side(distinct in 20..40_usize, seed: u64) {
        let data = repeating(80, distinct, seed);
        for split in all_splits(&Units::of(&data), seed) {
            prop_assert!(!parts(&split, |row| row % distinct));
            prop_assert!(split.0.len() + split.1.len() == 80 && split.1.len().abs_diff(20) <= 6);
        }
        let (data, groups) = (repeating(80, 75, seed), Vec::from_iter((0..80).map(|row| row % 11)));
        for split in all_splits(&Units::new(&data, Some(&groups), None), seed) {
            prop_assert!(!parts(&split, |row| groups[row]) && !parts(&split, |row| row % 75));
        }
    }

    #[test]
    fn ordered_rows_are_tested_after_their_training_rows(moments in 5..60_usize, seed: u64) {
        let data = repeating(60, 60, seed);
        let order = Vec::from_iter((0..60).map(|row| ((59 - row) * moments / 60) as f64));
        let splits = all_splits(&Units::new(&data, None, Some(&order)), seed);
        prop_assert!(splits.len() == 5 && splits[4].1[0] == 0);
        for (train, test) in splits {
            prop_assert!(train.iter().all(|&a| test.iter().all(|&b| order[a] < order[b])));
        }
    }
}

#[test]
fn rows_of_a_few_flags_are_no_copies() {
    for flags in [1, 2, 5] {
        let flag = |bit| (0..320).map(|row| f64::from(row >> bit & 1)).collect();
        let data = dataset((0..flags).map(flag).collect(), &[0, 1].repeat(160));
        let split = held_out(&Units::of(&data), 0.25, 1.0, 0).unwrap();
        assert!(split.1.len() == 80 && parts(&split, |row| row % (1 << flags)));
    }
}

#[test]
fn one_group_or_one_moment_cannot_be_split() {
    let data = repeating(20, 20, 0);
    let refusal = |units| held_out(&units, 0.2, 1.0, 0).unwrap_err().to_string();
    assert!(refusal(Units::new(&data, Some(&[0; 20]), None)).contains("20 rows in 1 groups"));
    assert!(refusal(Units::new(&data, None, Some(&[0.0; 20]))).contains("1 points in time"));
}
