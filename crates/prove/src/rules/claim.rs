//! What a rule is asked, and what it answers.

use std::f64::consts::PI;

use qgibbs_circuit::ir::{Op, Qubit};

use crate::layout::Moves;

/// A rule drops nothing that is further than this from the identity, unless it is told that the
/// step approximates. What it drops is added to the distance.
pub(super) const SLIGHT: f64 = 1e-9;

/// What is added to the distance for each sum of two angles and each product of small matrices.
pub(super) const ROUNDING: f64 = 5e-16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stuck {
    /// The rule does not apply, or the circuits differ.
    Open,
    /// The work allowed is used up.
    Effort,
}

/// A bound on the distance in the operator norm, up to a phase for each measurement record.
pub(crate) type Outcome = Result<f64, Stuck>;

pub(super) fn holds(condition: bool) -> Result<(), Stuck> {
    if condition { Ok(()) } else { Err(Stuck::Open) }
}

/// Whether an operation does nothing to the state but for a global phase.
pub(super) fn is_inert(op: &Op) -> bool {
    match op {
        Op::Barrier(_) | Op::Delay { .. } | Op::Repeat { times: 0, .. } => true,
        Op::Call(call) => call.block.tally().steps == 0,
        Op::Repeat { .. } | Op::Within(_) | Op::If(_) => {
            op.bodies().into_iter().flatten().all(is_inert)
        }
        _ => false,
    }
}

/// If `sum` is what rounding left of multiples like `part` of an unbound term, the distance that it
/// makes for values of up to 2π.
pub(super) fn symbolic_distance(sum: f64, part: f64) -> Option<f64> {
    (sum.abs() <= 1e-13 * part.abs().min(1e3)).then(|| PI * sum.abs())
}

/// The claim that the second list does what the first does.
pub(crate) struct Pair<'a> {
    pub(crate) ops: [&'a [Op]; 2],
    /// The wire of the second on which each qubit of the first starts and ends. Both name every
    /// wire, for the first is given idle qubits until it has as many.
    pub(crate) start: Vec<Qubit>,
    pub(crate) end: Vec<Qubit>,
    /// Whether each wire starts at 0.
    pub(crate) zero: Vec<bool>,
}

impl<'a> Pair<'a> {
    /// With every qubit on the wire of its own number.
    pub(super) fn in_place(ops: [&'a [Op]; 2], zero: Vec<bool>) -> Self {
        let start: Vec<Qubit> = (0..zero.len() as Qubit).collect();
        Self { ops, end: start.clone(), start, zero }
    }

    /// For a second circuit on `width` wires, where `zero` is by the first circuit's qubits and
    /// holds for all that it does not list.
    pub(crate) fn new(ops: [&'a [Op]; 2], width: u32, moves: &Moves, zero: &[bool]) -> Self {
        let width = (width as usize).max(zero.len()).max(moves.len());
        let [start, end] = moves.widened(width);
        let mut on_wires = vec![true; width];
        zero.iter().zip(&start).for_each(|(&zero, &wire)| on_wires[wire as usize] = zero);
        Self { ops, start, end, zero: on_wires }
    }

    /// The same claim, made of the first circuit.
    pub(crate) fn swapped(&self) -> Self {
        let [start, end] = [&self.start, &self.end].map(|wires| {
            let mut qubits = vec![0; wires.len()];
            (0..).zip(wires).for_each(|(qubit, &wire)| qubits[wire as usize] = qubit);
            qubits
        });
        let zero = self.start.iter().map(|&wire| self.zero[wire as usize]).collect();
        Self { ops: [self.ops[1], self.ops[0]], start, end, zero }
    }

    pub(super) fn width(&self) -> usize {
        self.zero.len()
    }
}

/// What kind of change a pass makes. It only decides which rule is tried first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// Gates are moved, merged or synthesized anew, and qubits may move.
    #[default]
    Gates,
    /// Runs on a few wires are replaced, and all else stays.
    Runs,
    /// One stretch of commuting T rotations is replaced by another.
    Cubic,
    /// Calls and loops are opened or replaced, or conditions restated.
    Structure,
    /// Gates are replaced because of the values that their qubits hold.
    Values,
    /// Gates are dropped, or those on one qubit replaced, at a cost in distance.
    Approximation,
}
