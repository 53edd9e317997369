//! The oracle against the payoff that it stands for, on every pair of indices.

use proptest::prelude::*;
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_learn::game::paper;
use qgibbs_testing::cases;

use super::super::testing::assert_permutes;
use super::*;

fn assert_reads(payoff: &Payoff, max_qubits: usize, start: u64) {
    let EntryOracle { block, bits, offset } =
        for_payoff(payoff, max_qubits, Metric::default()).unwrap();
    assert!(block.width() as usize <= max_qubits);
    assert_eq!(block.tally().queries, 1);
    let (low, high) = (address_bits(payoff.rows()), address_bits(payoff.columns()));
    let pairs = (0..payoff.columns()).flat_map(|j| (0..payoff.rows()).map(move |i| i | j << low));
    let data = |pair: usize| u128::from(start.rotate_left(pair as u32) % (1 << bits));
    assert_permutes(&block, pairs.map(|pair| pair as u128 | data(pair) << (low + high)), |input| {
        let (row, column) = (input as usize % (1 << low), (input as usize >> low) % (1 << high));
        input ^ ((i64::from(payoff.column(column)[row]) - offset) as u128) << (low + high)
    });
}

fn svm_game(x: &[Vec<f64>], positive: &[bool], scale: f64) -> Payoff {
    let signed = x.iter().zip(positive);
    let z = signed.flat_map(|(row, &y)| row.iter().map(move |x| if y { *x } else { -x })).collect();
    let problem = SvmProblem::from_rows(x[0].len(), z, 0.3);
    paper::game(&problem, &positive[..x.len()], 0.4, scale)
}

fn any_table() -> impl Strategy<Value = Vec<Vec<f64>>> {
    (1..4usize).prop_flat_map(|p| prop::collection::vec(prop::collection::vec(-2.0..2.0, p), 1..7))
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn a_plain_payoff_is_looked_up(x in any_table(), least in -30..9, start: u64) {
        let entries = x.concat().iter().map(|x| least + (8.0 * x) as i32).collect();
        assert_reads(&Payoff::new(x[0].len(), entries, false), 40, start);
    }

    #[test]
    fn the_svm_game_is_derived_for_both_players(
        x in any_table(),
        positive: [bool; 7],
        max_qubits in prop_oneof![Just(40), Just(100)],
        start: u64,
    ) {
        let payoff = svm_game(&x, &positive, 15.0);
        for payoff in [payoff.for_opponent(), payoff] {
            assert_reads(&payoff, max_qubits, start);
        }
    }
}

#[test]
fn deriving_the_entries_takes_fewer_gates_than_storing_them() {
    let row = |i: i32| (1..5).map(|j| f64::from(i * i * j + j).sin()).collect();
    let x: Vec<Vec<f64>> = (0..125).map(row).collect();
    let positive: Vec<bool> = x.iter().map(|row| row[0] > row[1]).collect();
    let derived = svm_game(&x, &positive, 127.0);
    let entries = (0..derived.columns()).flat_map(|j| derived.column(j).to_vec()).collect();
    let stored = Payoff::new(derived.rows(), entries, false);
    let [derived, stored] =
        [derived, stored].map(|payoff| for_payoff(&payoff, 128, Metric::default()).unwrap().block);
    let gates = [derived, stored].map(|block| block.tally().two_qubit);
    assert!(gates[0] < gates[1], "{gates:?}");
}
