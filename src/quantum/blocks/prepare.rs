//! State preparation from |0…0⟩.

use qgibbs_circuit::ir::{Angle, Builder, Kind, Qubit};

use super::multiplexor;

/// An even superposition of 0..`size`, with at most two CX a qubit and no ancilla.
pub(crate) fn uniform(builder: &mut Builder, register: &[Qubit], size: usize) {
    if size.is_power_of_two() {
        return builder.each(Kind::H, &register[..size.ilog2() as usize]);
    }
    // A value below `size` follows its bits down to one of its 1s, has 0 there, and is free below.
    let ones: Vec<usize> = (0..register.len()).filter(|bit| size >> bit & 1 == 1).collect();
    let mut follows_so_far = None;
    for &bit in ones[1..].iter().rev() {
        let follows = (size % (1 << bit)) as f64 / (size % (2 << bit)) as f64;
        let half_angle = Angle::from_radians(follows.sqrt().acos());
        match follows_so_far.replace(register[bit]) {
            None => builder.rotate(Kind::Ry, Angle::PI - half_angle * 2.0, register[bit]),
            Some(control) => conjugated_cx(builder, control, half_angle, register[bit]),
        }
    }
    builder.each(Kind::H, &register[..ones[0]]);
    for pair in ones.windows(2) {
        let parted = register[pair[1]];
        builder.gate(Kind::X, &[parted]);
        for &free in &register[pair[0]..pair[1]] {
            conjugated_cx(builder, parted, Angle::QUARTER_PI, free);
        }
        builder.gate(Kind::X, &[parted]);
    }
}

/// Under `control`, takes |0⟩ to sin a·|0⟩ + cos a·|1⟩. At π/4 it is a controlled H.
fn conjugated_cx(builder: &mut Builder, control: Qubit, angle: Angle, target: Qubit) {
    builder.rotate(Kind::Ry, angle, target);
    builder.cx(control, target);
    builder.rotate(Kind::Ry, -angle, target);
}

/// The state that measures to `i` with probability proportional to `weights[i]`.
/// For N = 2ⁿ weights it takes at most N − n − 1 CX.
pub(crate) fn weighted(builder: &mut Builder, register: &[Qubit], weights: &[f64]) {
    let mut sums = weights.to_vec();
    sums.resize(1 << register.len(), 0.0);
    let levels = std::iter::successors(Some(sums), |sums| {
        (sums.len() > 2).then(|| sums.chunks(2).map(|pair| pair[0] + pair[1]).collect())
    });
    let levels: Vec<Vec<f64>> = levels.collect();
    from_partial_sums(builder, register, levels.iter().map(Vec::as_slice));
}

/// Prepares a state from its tree of sums: level `k` holds the weight of each value of
/// `register[k..]`.
pub(super) fn from_partial_sums<'a>(
    builder: &mut Builder,
    register: &[Qubit],
    levels: impl DoubleEndedIterator<Item = &'a [f64]> + ExactSizeIterator,
) {
    for (bit, sums) in levels.enumerate().rev() {
        let split = |pair: &[f64]| Angle::from_radians(2.0 * pair[1].sqrt().atan2(pair[0].sqrt()));
        let angles: Vec<Angle> = sums.chunks(2).map(split).collect();
        multiplexor::load(builder, &register[bit + 1..], &angles, register[bit]);
    }
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;
    use proptest::prelude::*;
    use qgibbs_circuit::ir::BlockRef;
    use qgibbs_circuit::ir::model::{gates_of, same_up_to_phase, state_after};
    use qgibbs_testing::cases;

    use super::super::address_bits;
    use super::super::testing::block;
    use super::*;

    fn prepares(block: &BlockRef, weights: &[f64]) -> bool {
        let total: f64 = weights.iter().sum();
        let mut model: Vec<Complex64> = weights.iter().map(|w| (w / total).sqrt().into()).collect();
        model.resize(1 << block.width(), Complex64::ZERO);
        same_up_to_phase(&state_after(block.width(), &gates_of(block), 0), &model)
    }

    #[test]
    fn every_size_is_uniform() {
        for size in 1..=70 {
            let n = address_bits(size);
            let state = block([n], |builder, [register]| uniform(builder, register, size));
            assert!(prepares(&state, &vec![1.0; size]), "size {size}");
            assert!(state.tally().two_qubit <= 2 * n as u128);
        }
    }

    proptest! {
        #![proptest_config(cases(48))]

        #[test]
        fn weights_become_probabilities(
            mut weights in prop::collection::vec(prop_oneof![Just(0.0), 0.0..1.0], 0..40),
        ) {
            weights.push(0.5);
            let n = address_bits(weights.len());
            let state = block([n], |builder, [register]| weighted(builder, register, &weights));
            prop_assert!(prepares(&state, &weights));
            prop_assert!(state.tally().two_qubit < (1 << n) - n as u128);
        }
    }
}
