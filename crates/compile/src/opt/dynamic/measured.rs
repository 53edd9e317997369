//! The operations that clear a qubit by measuring it.

use qgibbs_circuit::ir::{Bit, Branch, Formula, Gate, Kind, Op, Qubit};

pub(super) fn if_set(bit: Bit, gates: Vec<Gate>) -> Op {
    let then = gates.into_iter().map(Op::Gate).collect();
    Op::If(Box::new(Branch {
        condition: Formula::all_of([(bit, true)]),
        then,
        otherwise: Vec::new(),
    }))
}

/// Clears a target that holds the AND of the controls, with a CZ in half of all runs.
pub(super) fn clear_and([a, b, target]: [Qubit; 3], bit: Bit) -> [Op; 3] {
    let repair = vec![Gate::fixed(Kind::Cz, &[a, b]), Gate::fixed(Kind::X, &[target])];
    [
        Gate::fixed(Kind::H, &[target]).into(),
        Op::Measure { qubit: target, bit },
        if_set(bit, repair),
    ]
}
