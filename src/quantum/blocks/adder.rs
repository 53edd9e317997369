//! Ripple-carry addition at 10 CX a bit.
//!
//! This is Cuccaro's adder with each Toffoli pair replaced by Margolus gates. Their signs cancel,
//! because the gates between a pair leave its three qubits as they found them.

use crate::circuit::ir::{Builder, Kind, Qubit};

/// `target += addend`, modulo `target`'s size. The addend is unsigned and may be shorter.
pub(crate) fn add(builder: &mut Builder, addend: &[Qubit], target: &[Qubit]) {
    let addend = &addend[..addend.len().min(target.len())];
    let ([a, higher_addend @ ..], [b, higher_target @ ..]) = (addend, target) else { return };
    if higher_addend.is_empty() {
        return increment(builder, *a, target);
    }
    builder.with_ancillas(1, |builder, carry| {
        builder.gate(Kind::And, &[*a, *b, carry[0]]);
        add_with_carry(builder, carry[0], higher_addend, higher_target);
        builder.gate(Kind::Unand, &[*a, *b, carry[0]]);
    });
    builder.cx(*a, *b);
}

fn add_with_carry(builder: &mut Builder, carry: Qubit, addend: &[Qubit], target: &[Qubit]) {
    match (addend, target) {
        (&[a], &[b]) => {
            builder.cx(a, b);
            builder.cx(carry, b);
        }
        (&[a, ref higher_addend @ ..], &[b, ref higher_target @ ..]) => {
            majority(builder, carry, b, a);
            add_with_carry(builder, a, higher_addend, higher_target);
            builder.gate(Kind::Margolus, &[carry, b, a]);
            builder.cx(a, carry);
            builder.cx(carry, b);
        }
        _ => increment(builder, carry, target),
    }
}

/// Leaves the majority of the three qubits in `a`, up to a sign.
pub(super) fn majority(builder: &mut Builder, carry: Qubit, b: Qubit, a: Qubit) {
    builder.cx(a, b);
    builder.cx(a, carry);
    builder.gate(Kind::Margolus, &[carry, b, a]);
}

/// `target += control`.
fn increment(builder: &mut Builder, control: Qubit, target: &[Qubit]) {
    match *target {
        [] => return,
        [_] => {}
        [low, high] => builder.gate(Kind::Ccx, &[control, low, high]),
        [low, ref higher @ ..] => builder.with_ancillas(1, |builder, carry| {
            builder.gate(Kind::And, &[control, low, carry[0]]);
            increment(builder, carry[0], higher);
            builder.gate(Kind::Unand, &[control, low, carry[0]]);
        }),
    }
    builder.cx(control, target[0]);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::testing::{assert_permutes, block};
    use super::*;
    use crate::support::testing::cases;

    fn check(n: usize, w: usize, inputs: impl IntoIterator<Item = u128>) {
        let adder = block([n, w], |builder, [a, b]| add(builder, a, b));
        assert_permutes(&adder, inputs, |input| {
            let (a, b) = (input % (1 << n), input >> n);
            a | ((a + b) % (1 << w)) << n
        });
    }

    #[test]
    fn small_adders_add_every_input() {
        for (n, w) in [(1, 1), (1, 4), (2, 2), (3, 3), (3, 2), (2, 5), (3, 4)] {
            check(n, w, 0..1 << (n + w));
        }
    }

    #[test]
    fn sixteen_bits_take_fewer_cx_than_qualtran() {
        let adder = block([16, 16], |builder, [a, b]| add(builder, a, b));
        assert_eq!(adder.tally().two_qubit, 149);
    }

    proptest! {
        #![proptest_config(cases(48))]

        #[test]
        fn wide_adders_add(n in 1..40usize, w in 1..40usize, inputs: [u128; 4]) {
            check(n, w, inputs.map(|input| input % (1 << (n + w))));
        }
    }
}
