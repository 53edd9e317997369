//! Comparison of unsigned registers, by the carry of a sum that is never written.

use qgibbs_circuit::ir::{Builder, Kind, Qubit};

use super::adder::majority;
use super::xor_constant;

/// `flag ^= a < b`, for registers of one size.
pub(crate) fn less_than(builder: &mut Builder, a: &[Qubit], b: &[Qubit], flag: Qubit) {
    // ¬a + b carries exactly when a < b.
    builder.with_ancillas(1, |builder, first_carry| {
        let carries = [first_carry, &a[1..]].concat();
        builder.within(
            |builder| {
                builder.each(Kind::X, a);
                builder.gate(Kind::And, &[a[0], b[0], carries[0]]);
                for bit in 1..a.len() {
                    majority(builder, carries[bit - 1], b[bit], a[bit]);
                }
            },
            |builder| builder.cx(carries[a.len() - 1], flag),
        );
    });
}

/// `flag ^= a < bound`, for a bound that fits the register.
pub(crate) fn less_than_constant(builder: &mut Builder, a: &[Qubit], bound: u64, flag: Qubit) {
    builder.with_ancillas(a.len(), |builder, b| {
        builder.within(
            |builder| xor_constant(builder, None, bound, b),
            |builder| less_than(builder, a, b, flag),
        );
    });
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
    fn sixteen_bits_take_fewer_than_161_cx() {
        let compare = block([16, 16, 1], |builder, [a, b, flag]| less_than(builder, a, b, flag[0]));
        assert_eq!(compare.tally().two_qubit, 157);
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
