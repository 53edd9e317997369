//! Gates with many controls, at 6 CX a control.

use qgibbs_circuit::ir::{Builder, Kind, Qubit};

use super::selected;

/// Runs `act` with a qubit that holds the AND of `controls`, of which there is at least one.
pub(crate) fn with_and(
    builder: &mut Builder,
    controls: &[Qubit],
    act: impl FnOnce(&mut Builder, Qubit),
) {
    builder.with_ancillas(controls.len() - 1, |builder, ancillas| {
        // Pairing from the front of a queue makes a tree of logarithmic depth.
        let queue = [controls, ancillas].concat();
        builder.within(
            |builder| {
                for (pair, &and) in queue.chunks(2).zip(ancillas) {
                    builder.gate(Kind::And, &[pair[0], pair[1], and]);
                }
            },
            |builder| act(builder, queue[queue.len() - 1]),
        );
    });
}

/// Flips `target` where every control is 1.
pub(crate) fn flip_if_all(builder: &mut Builder, controls: &[Qubit], target: Qubit) {
    flip_by(builder, Kind::Ccx, controls, target);
}

/// [`flip_if_all`] for a target that starts at 0, with 3 CX and 3 T gates less.
pub(crate) fn set_if_all(builder: &mut Builder, controls: &[Qubit], target: Qubit) {
    flip_by(builder, Kind::And, controls, target);
}

fn flip_by(builder: &mut Builder, toffoli: Kind, controls: &[Qubit], target: Qubit) {
    match *controls {
        [] => builder.gate(Kind::X, &[target]),
        [control] => builder.cx(control, target),
        [last, ref rest @ ..] => with_and(builder, rest, |builder, and| {
            builder.gate(toffoli, &[and, last, target]);
        }),
    }
}

/// Negates the states in which every one of `qubits` is 1.
pub(crate) fn negate_if_all(builder: &mut Builder, qubits: &[Qubit]) {
    match *qubits {
        [] => {}
        [qubit] => builder.gate(Kind::Z, &[qubit]),
        [a, b] => builder.gate(Kind::Cz, &[a, b]),
        [target, ref controls @ ..] => builder.within(
            |builder| builder.gate(Kind::H, &[target]),
            |builder| flip_if_all(builder, controls, target),
        ),
    }
}

/// Negates the state in which `register` holds `value`; bits past the 64th must be 0.
pub(crate) fn negate_value(builder: &mut Builder, register: &[Qubit], value: u64) {
    let ones: Vec<Qubit> = selected(register, value).collect();
    let zeros: Vec<Qubit> =
        register.iter().copied().filter(|qubit| !ones.contains(qubit)).collect();
    builder.within(
        |builder| builder.each(Kind::X, &zeros),
        |builder| negate_if_all(builder, register),
    );
}

#[cfg(test)]
mod tests {
    use super::super::testing::{assert_permutes, block, image, number};
    use super::*;

    #[test]
    fn k_controls_take_6k_minus_6_cx() {
        for k in 0..=6 {
            let gate = block([k, 1], |builder, [controls, t]| flip_if_all(builder, controls, t[0]));
            let all = (1 << k) - 1;
            assert_permutes(&gate, 0..2 << k, |input| input ^ u128::from(input & all == all) << k);
            assert!(k < 2 || gate.tally().two_qubit == 6 * k as u128 - 6);
        }
    }

    #[test]
    fn only_the_named_value_is_negated() {
        for (n, value) in [(1, 0), (2, 1), (3, 5), (5, 18)] {
            let gate = block([n], |builder, [register]| negate_value(builder, register, value));
            for input in 0..1 << n {
                let [(bits, amplitude)] = &image(&gate, input)[..] else { panic!("superposition") };
                let sign = if input == u128::from(value) { -1.0 } else { 1.0 };
                assert!(number(bits) == input && (amplitude - sign).norm() < 1e-9);
            }
        }
    }
}
