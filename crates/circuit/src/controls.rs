//! Gates under many controls, with no extra qubit.
//!
//! These rest on two facts. A permutation may carry any phases if it is undone around a diagonal
//! gate. And where all controls are 1, some can serve as clean ancillas, provided that what they
//! spoil elsewhere cancels (Khattar and Gidney, arXiv:2407.17966).

use super::ir::{Angle, Expression, Gate, Kind, Op, Qubit, inverse_ops};

/// Up to this many controls, a Gray code's 2^n CX are the fewest.
const GRAY_CODE_CONTROLS: usize = 3;

pub fn margolus(a: Qubit, b: Qubit, target: Qubit) -> Gate {
    Gate::fixed(Kind::Margolus, &[a, b, target])
}

fn ops(gates: impl IntoIterator<Item = Gate>) -> Vec<Op> {
    gates.into_iter().map(Op::Gate).collect()
}

/// `compute`, then `act`, then `compute` undone.
pub fn within(compute: Vec<Op>, act: Vec<Op>) -> Vec<Op> {
    let undo = inverse_ops(&compute);
    [compute, act, undo].concat()
}

/// Gates that gather `controls[2..]` on at most `keep` qubits, and those qubits. If the first two
/// controls are 1, these are all 1 exactly if the others were.
pub fn gathered(controls: &[Qubit], keep: usize) -> (Vec<Op>, Vec<Qubit>) {
    let (mut gates, mut live) = (Vec::new(), Vec::from_iter(2..controls.len()));
    let mut paired = 0;
    while live.len() > keep {
        // On the way up a pair lands on the pair before it, and on the way down the results merge.
        let first = paired.min(live.len() - 2);
        let onto = live[first] - 1;
        let [a, b, target] = [live[first], live[first + 1], onto].map(|at| controls[at]);
        gates.extend([Gate::fixed(Kind::X, &[target]), margolus(a, b, target)]);
        live.splice(first..first + 2, [onto]);
        paired += 1;
    }
    (ops(gates), live.into_iter().map(|at| controls[at]).collect())
}

/// An X under two controls or more, up to a diagonal gate.
pub fn x_up_to_phases(controls: &[Qubit], target: Qubit) -> Vec<Op> {
    let [h, t, tdg] = [Kind::H, Kind::T, Kind::Tdg].map(|kind| Gate::fixed(kind, &[target]));
    let cx = |control| Gate::cx(control, target);
    match *controls {
        [a, b] => ops([margolus(a, b, target)]),
        // Under `c`, the ends turn the middle's iZ into a flip (Maslov, arXiv:1508.03273).
        [a, b, c] => {
            let (end, half) = ([h, t, cx(c), tdg, h], [cx(a), t, cx(b), tdg]);
            ops([&end[..], &half, &half, &end].concat())
        }
        _ => within(ops([h]), rz(controls, target, &Angle::PI.into())),
    }
}

/// An exact Rz under k controls: 12k − 44 CX from k = 6 on.
pub fn rz(controls: &[Qubit], target: Qubit, angle: &Expression) -> Vec<Op> {
    if controls.len() <= GRAY_CODE_CONTROLS {
        return gray_rz(controls, target, angle);
    }
    // Two half turns under the later controls cancel, unless the first ones flip the target between.
    let flipping = (controls.len() - 2).min(3);
    let (gather, rest) = gathered(&controls[flipping - 2..], GRAY_CODE_CONTROLS);
    let half = |share| within(gather.clone(), gray_rz(&rest, target, &(angle.clone() * share)));
    let mut halves = [within(x_up_to_phases(&controls[..flipping], target), half(-0.5)), half(0.5)];
    // In a ladder of these, neighbours then meet with gatherings that partly cancel.
    if controls.len() % 2 == 1 {
        halves.reverse();
    }
    halves.concat()
}

/// A turn on each parity of the controls.
pub fn gray_rz(controls: &[Qubit], target: Qubit, angle: &Expression) -> Vec<Op> {
    let (steps, mut ops) = (1usize << controls.len(), Vec::new());
    for step in 0..steps {
        let share = if step.is_multiple_of(2) { 1.0 } else { -1.0 } / steps as f64;
        ops.push(Op::rotation(Kind::Rz, &[target], angle.clone() * share));
        if let Some(last) = controls.len().checked_sub(1) {
            let changed = ((step + 1).trailing_zeros() as usize).min(last);
            ops.push(Gate::cx(controls[changed], target).into());
        }
    }
    ops
}

/// Turns the state in which `low` and `high` are all 1 by `angle`, less a turn by
/// `angle` / 2^|high| wherever `low` is all 1. `borrowed` may be in any state, and `high` may have
/// one qubit more than `low`.
///
/// A phase in proportion to `high` is compared before and after adding 1, which differs only where
/// the sum wraps around.
pub(crate) fn phase_by_counting(
    low: &[Qubit],
    high: &[Qubit],
    borrowed: Qubit,
    angle: &Expression,
) -> Vec<Op> {
    let spread = ops(high.iter().map(|&qubit| Gate::cx(borrowed, qubit)));
    let complement = within(spread, x_up_to_phases(low, borrowed));
    // With `borrowed` as its lowest bit, a number that is complemented around a decrement gains 2.
    let add_one = [within(increment(borrowed, high, low), complement.clone()), complement].concat();
    let slope = |sign: f64| -> Vec<Op> {
        let places = high.iter().rev().zip(1..);
        let turn = |place| angle.clone() * (sign * 0.5f64.powi(place));
        places.map(|(&qubit, place)| Op::rotation(Kind::Rz, &[qubit], turn(place))).collect()
    };
    [within(add_one, slope(-1.0)), slope(1.0)].concat()
}

/// Adds 1 to the number with the bits `lowest` and `higher`, if `ones` are all 1. They hold the
/// carries, and come back unchanged in any case.
fn increment(lowest: Qubit, higher: &[Qubit], ones: &[Qubit]) -> Vec<Op> {
    let carry = |place: usize| if place == 0 { lowest } else { ones[place - 1] };
    let toggle = |place: usize| margolus(carry(place - 1), higher[place - 1], carry(place));
    let x = |qubit| Gate::fixed(Kind::X, &[qubit]);
    let up = (1..higher.len()).flat_map(|place| [x(carry(place)), toggle(place)]);
    let down = (1..higher.len())
        .rev()
        .flat_map(|place| [Gate::cx(carry(place), higher[place]), toggle(place), x(carry(place))]);
    ops(up.chain(down).chain([Gate::cx(lowest, higher[0]), x(lowest)]))
}
