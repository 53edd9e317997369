//! Comparison of unsigned numbers, by the carry of a sum that is never written: one AND a bit.

use qgibbs_circuit::ir::{Builder, Kind, Op, Qubit};

use super::adder::carry_out;

/// `flag ^= a < b`, for registers of one size.
pub(crate) fn less_than(builder: &mut Builder, a: &[Qubit], b: &[Qubit], flag: Qubit) {
    // ¬a + b carries exactly when a < b.
    builder.with_ancillas(a.len(), |builder, carries| {
        builder.within(
            |builder| {
                builder.each(Kind::X, a);
                builder.gate(Kind::And, &[a[0], b[0], carries[0]]);
                for bit in 1..a.len() {
                    let inputs = [carries[bit - 1], a[bit], b[bit]];
                    builder.extend(carry_out(inputs, carries[bit]).map(Op::Gate));
                }
            },
            |builder| builder.cx(carries[a.len() - 1], flag),
        );
    });
}

/// Runs `act` with a qubit that holds `a` ≥ `bound`, for a bound above 0 that fits the register.
pub(crate) fn with_at_least(
    builder: &mut Builder,
    a: &[Qubit],
    bound: u64,
    act: impl FnOnce(&mut Builder, Qubit),
) {
    // Bits below the bound's lowest 1 decide nothing. From there, each wire compares one bit more.
    let lowest = bound.trailing_zeros() as usize;
    builder.with_ancillas(a.len() - lowest - 1, |builder, ancillas| {
        let so_far = [&a[lowest..=lowest], ancillas].concat();
        builder.within(
            |builder| {
                for (bit, pair) in (lowest + 1..).zip(so_far.windows(2)) {
                    // Beside a 0 of the bound it is an OR: an AND between complements.
                    let and = [a[bit], pair[0], pair[1]];
                    let is_or = bound >> bit & 1 == 0;
                    builder.each(Kind::X, if is_or { &and[..2] } else { &[] });
                    builder.gate(Kind::And, &and);
                    builder.each(Kind::X, if is_or { &and[2..] } else { &[] });
                }
            },
            |builder| act(builder, so_far[ancillas.len()]),
        );
    });
}

/// `flag ^= a < bound`, for a bound that fits the register.
pub(crate) fn less_than_constant(builder: &mut Builder, a: &[Qubit], bound: u64, flag: Qubit) {
    if bound > 0 {
        with_at_least(builder, a, bound, |builder, at_least| builder.cx(at_least, flag));
        builder.gate(Kind::X, &[flag]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::super::testing::{assert_permutes, block};
    use super::*;

    #[test]
    fn small_registers_compare_on_every_input() {
        for n in 1..=3 {
            let compare =
                block([n, n, 1], |builder, [a, b, flag]| less_than(builder, a, b, flag[0]));
            assert_permutes(&compare, 0..2 << (2 * n), |input| {
                input ^ u128::from(input % (1 << n) < (input >> n) % (1 << n)) << (2 * n)
            });
        }
    }

    #[test]
    fn a_constant_of_sixteen_bits_takes_six_cx_a_bit() {
        let compare =
            block([16, 1], |builder, [a, flag]| less_than_constant(builder, a, 12_345, flag[0]));
        assert_eq!(compare.tally().two_qubit, 6 * 15 + 1);
    }

    proptest! {
        #![proptest_config(cases(32))]

        #[test]
        fn constants_compare(n in 1..30usize, bound: u64, input: u64) {
            let bound = bound % (1 << n);
            let compare = block([n, 1], |builder, [a, flag]| less_than_constant(builder, a, bound, flag[0]));
            let inputs = [input, bound, bound.wrapping_sub(1)].map(|a| u128::from(a) % (2 << n));
            assert_permutes(&compare, inputs, |input| {
                input ^ u128::from(input % (1 << n) < bound.into()) << n
            });
        }
    }
}
