//! Ripple-carry addition.
//!
//! For two-qubit gates it is Cuccaro's adder at 10 CX a bit, with each Toffoli pair replaced by
//! Margolus gates. Their signs cancel, because the gates between a pair leave its three qubits as
//! they found them. For T gates it is Gidney's, with one AND a bit onto an ancilla.

use qgibbs_circuit::ir::{Builder, Gate, Kind, Op, Qubit};

use crate::quantum::metric::Metric;

/// The most ancillas that adding into `width` bits takes.
pub(crate) fn ancillas(width: usize, metric: Metric) -> usize {
    (width + usize::from(metric == Metric::TGates)).saturating_sub(2)
}

/// `target += addend`, modulo `target`'s size. The addend is unsigned and may be shorter.
pub(crate) fn add(builder: &mut Builder, metric: Metric, addend: &[Qubit], target: &[Qubit]) {
    ripple(builder, addend, target, (metric, Kind::Ccx));
}

/// [`add`] with up to 3 CX less and a sign, for a computation that is undone or measured.
pub(crate) fn add_up_to_sign(
    builder: &mut Builder,
    metric: Metric,
    addend: &[Qubit],
    target: &[Qubit],
) {
    ripple(builder, addend, target, (metric, Kind::Margolus));
}

/// `target += constant`, modulo `target`'s size, at 7 CX a bit.
pub(crate) fn add_constant(builder: &mut Builder, constant: u64, target: &[Qubit]) {
    let zeros = (constant.trailing_zeros() as usize).min(target.len());
    if let [low, higher @ ..] = &target[zeros..] {
        add_constant_with_carry(builder, *low, constant >> zeros >> 1, higher);
        builder.gate(Kind::X, &[*low]);
    }
}

fn add_constant_with_carry(builder: &mut Builder, carry: Qubit, constant: u64, target: &[Qubit]) {
    let &[low, ref higher @ ..] = target else { return };
    // Beside a 1 of the constant, the next carry is an OR: an AND between complements.
    let complement = |builder: &mut Builder, qubits: &[Qubit]| {
        builder.each(Kind::X, if constant & 1 == 1 { qubits } else { &[] });
    };
    if !higher.is_empty() {
        builder.with_ancillas(1, |builder, next| {
            builder.within(
                |builder| {
                    complement(builder, &[carry, low]);
                    builder.gate(Kind::And, &[carry, low, next[0]]);
                    complement(builder, next);
                },
                |builder| add_constant_with_carry(builder, next[0], constant >> 1, higher),
            );
        });
    }
    builder.cx(carry, low);
    complement(builder, &[low]);
}

/// A `top` gate carries into the target's highest bit, where no later gate undoes it.
fn ripple(
    builder: &mut Builder,
    addend: &[Qubit],
    target: &[Qubit],
    style @ (_, top): (Metric, Kind),
) {
    let addend = &addend[..addend.len().min(target.len())];
    let ([a, higher_addend @ ..], [b, higher_target @ ..]) = (addend, target) else { return };
    if higher_addend.is_empty() {
        return increment(builder, *a, target, top);
    }
    builder.with_ancillas(1, |builder, carry| {
        builder.gate(Kind::And, &[*a, *b, carry[0]]);
        add_with_carry(builder, carry[0], higher_addend, higher_target, style);
        builder.gate(Kind::Unand, &[*a, *b, carry[0]]);
    });
    builder.cx(*a, *b);
}

fn add_with_carry(
    builder: &mut Builder,
    carry: Qubit,
    addend: &[Qubit],
    target: &[Qubit],
    style @ (metric, top): (Metric, Kind),
) {
    match (addend, target) {
        (&[a], &[b]) => {
            builder.cx(a, b);
            builder.cx(carry, b);
        }
        (&[a, ref higher_addend @ ..], &[b, ref higher_target @ ..])
            if metric == Metric::TGates =>
        {
            builder.with_ancillas(1, |builder, next| {
                builder.within(
                    |builder| builder.extend(carry_out([carry, a, b], next[0]).map(Op::Gate)),
                    |builder| add_with_carry(builder, next[0], higher_addend, higher_target, style),
                );
            });
            builder.cx(a, b);
            builder.cx(carry, b);
        }
        (&[a, ref higher_addend @ ..], &[b, ref higher_target @ ..]) => {
            builder.cx(a, b);
            builder.cx(a, carry);
            builder.gate(Kind::Margolus, &[carry, b, a]);
            add_with_carry(builder, a, higher_addend, higher_target, style);
            builder.gate(Kind::Margolus, &[carry, b, a]);
            builder.cx(a, carry);
            builder.cx(carry, b);
        }
        _ => increment(builder, carry, target, top),
    }
}

/// Puts the majority of the three qubits on `out`, from 0, and XORs the first into the other two.
pub(crate) fn carry_out([c, a, b]: [Qubit; 3], out: Qubit) -> [Gate; 4] {
    [Gate::cx(c, a), Gate::cx(c, b), Gate::fixed(Kind::And, &[a, b, out]), Gate::cx(c, out)]
}

/// `target += control`.
fn increment(builder: &mut Builder, control: Qubit, target: &[Qubit], top: Kind) {
    match *target {
        [] => return,
        [_] => {}
        [low, high] => builder.gate(top, &[control, low, high]),
        [low, ref higher @ ..] => builder.with_ancillas(1, |builder, carry| {
            builder.gate(Kind::And, &[control, low, carry[0]]);
            increment(builder, carry[0], higher, top);
            builder.gate(Kind::Unand, &[control, low, carry[0]]);
        }),
    }
    builder.cx(control, target[0]);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::ir::Program;
    use qgibbs_testing::cases;

    use super::super::testing::{assert_permutes, block, with_measurement};
    use super::*;

    fn check(n: usize, w: usize, inputs: impl IntoIterator<Item = u128> + Clone) {
        for metric in [Metric::TwoQubitGates, Metric::TGates] {
            let adder = block([n, w], |builder, [a, b]| add(builder, metric, a, b));
            assert!(adder.ancillas().count() <= ancillas(w, metric).max(1));
            assert_permutes(&adder, inputs.clone(), |input| {
                let (a, b) = (input % (1 << n), input >> n);
                a | ((a + b) % (1 << w)) << n
            });
        }
    }

    #[test]
    fn small_adders_add_every_input() {
        for (n, w) in [(1, 1), (1, 4), (2, 2), (3, 3), (3, 2), (2, 5), (3, 4)] {
            check(n, w, 0..1 << (n + w));
        }
    }

    #[test]
    fn sixteen_bits_take_fewer_cx_than_qualtran() {
        let adder = block([16, 16], |builder, [a, b]| add(builder, Metric::TwoQubitGates, a, b));
        assert_eq!(adder.tally().two_qubit, 149);
    }

    #[test]
    fn with_measurement_each_carry_takes_four_t_gates() {
        let adder = block([16, 16], |builder, [a, b]| add(builder, Metric::TGates, a, b));
        assert_eq!(with_measurement(&Program::new(adder, Vec::new())).main.tally().t_gates, 4 * 15);
    }

    proptest! {
        #![proptest_config(cases(48))]

        #[test]
        fn constants_are_added(w in 1..40usize, constant: u64, zeros in 0..12u32, inputs: [u128; 4]) {
            let constant = constant << zeros;
            let adder = block([w], |builder, [target]| add_constant(builder, constant, target));
            let model = |input| (input + u128::from(constant)) % (1 << w);
            assert_permutes(&adder, inputs.map(|input| input % (1 << w)), model);
        }

        #[test]
        fn wide_adders_add(n in 1..40usize, w in 1..40usize, inputs: [u128; 4]) {
            check(n, w, inputs.map(|input| input % (1 << (n + w))));
        }
    }
}
