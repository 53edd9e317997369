//! Simplifies a circuit whose qubits all start at 0, by following what is known of each.

use num_complex::Complex64;
use qgibbs_circuit::ir::{Angle, Gate, Kind, Op, Program, Qubit};

use super::flat::Flat;
use super::synth::Axis;
use super::values::Values;

/// An amplitude below this is rounding noise.
const NOISE: f64 = 1e-13;

/// A program that makes the same state of |0…0⟩.
pub(crate) fn start_from_zero(program: &Program) -> Program {
    let qubits = program.qubits() as usize;
    let mut known = Knowledge {
        values: Values::unknown(qubits),
        states: vec![None; qubits],
        sources: vec![None; qubits],
        ops: Vec::new(),
        phase: Angle::ZERO,
    };
    (0..program.qubits()).for_each(|qubit| known.set_value(qubit, 0));
    for op in program.main.ops() {
        match *op {
            Op::Gate(gate) => known.gate(gate),
            Op::Reset(qubit) if known.values.of(qubit) == 0 => {}
            _ => known.pass(op),
        }
    }
    known.ops.push(Op::phase(known.phase));
    program.with_main(program.main.with_ops(known.ops))
}

struct Knowledge {
    values: Values,
    /// The amplitudes of each qubit that is entangled with nothing.
    states: Vec<Option<[Complex64; 2]>>,
    /// For each qubit, the one that a CX last added to it.
    sources: Vec<Option<Qubit>>,
    ops: Vec<Op>,
    /// That of the gates which were dropped or moved.
    phase: Angle,
}

impl Knowledge {
    fn set_value(&mut self, qubit: Qubit, value: u128) {
        self.values.set(qubit, value);
        self.states[qubit as usize] = Some([1 - value, value].map(|share| (share as f64).into()));
    }

    /// Whether `qubit` is in the −1 eigenstate of X or Z, if it is in either eigenstate.
    fn sign(&self, qubit: Qubit, axis: Axis) -> Option<bool> {
        let [zero, one] = self.states[qubit as usize]?;
        let [plus, minus] = if axis == Axis::X { [zero + one, zero - one] } else { [zero, one] };
        (plus.norm() < NOISE || minus.norm() < NOISE).then(|| plus.norm() < NOISE)
    }

    /// Writes the gate, or what it comes to on qubits whose state is known.
    fn gate(&mut self, gate: Gate) {
        use Kind::*;
        let (qubits, target) = (gate.qubits(), gate.target());
        let controls = match gate.kind {
            Cx | Cz | Ccx => qubits.len() - usize::from(gate.kind != Cz),
            Margolus | And | Unand
                if qubits[..2].iter().any(|&q| self.sign(q, Axis::Z).is_some()) =>
            {
                return gate.definition().into_iter().flatten().for_each(|part| self.gate(part));
            }
            _ => 0,
        };
        if let Some((slot, is_set)) =
            (0..controls).find_map(|slot| Some((slot, self.sign(qubits[slot], Axis::Z)?)))
        {
            let rest = [&qubits[..slot], &qubits[slot + 1..]].concat();
            let kind = match gate.kind {
                Ccx => Cx,
                Cx => X,
                _ => Z,
            };
            if is_set {
                self.gate(Gate::fixed(kind, &rest));
            }
            return;
        }
        match (gate.kind, self.sign(target, Axis::X)) {
            (Cx | Ccx, Some(false)) => {}
            (Cx, Some(true)) => self.gate(Gate::fixed(Z, &qubits[..1])),
            (Ccx, Some(true)) => self.gate(Gate::fixed(Cz, &qubits[..2])),
            _ => self.write(gate),
        }
    }

    fn write(&mut self, mut gate: Gate) {
        let (target, was_clear) = (gate.target(), self.values.of(gate.target()) == 0);
        let own_phase = |gate: Gate| Flat::Fixed(gate).rotations().phase;
        if let Some((axis @ (Axis::X | Axis::Z), angle)) = Axis::of(&gate)
            && let Some(is_minus) = self.sign(target, axis)
        {
            let eigenphase = own_phase(gate) + angle * if is_minus { 0.5 } else { -0.5 };
            self.phase = (self.phase + eigenphase).wrapped();
            return;
        }
        // A phase on a copy is one on its source, after which the copying may cancel.
        if let (Some((Axis::Z, angle)), Some(source)) =
            (Axis::of(&gate), self.sources[target as usize])
            && let negated @ 0..2 = self.values.of(source) ^ self.values.of(target)
        {
            self.phase = (self.phase + own_phase(gate)).wrapped();
            gate = Gate::rotation(Kind::Rz, if negated == 1 { -angle } else { angle }, source);
            self.states[source as usize] = None;
            return self.ops.push(gate.into());
        }
        if gate.kind == Kind::Cx {
            self.sources[target as usize] = Some(gate.qubits()[0]);
        }
        self.values.apply(&gate);
        match (gate.matrix2(), gate.kind) {
            (Some(matrix), _) => {
                let state = &mut self.states[target as usize];
                *state = state.map(|[zero, one]| matrix.map(|row| row[0] * zero + row[1] * one));
            }
            (_, Kind::Swap) => self.states.swap(gate.qubits()[0] as usize, target as usize),
            _ => gate.qubits().iter().for_each(|&qubit| self.states[qubit as usize] = None),
        }
        if gate.kind == Kind::Ccx && (was_clear || self.values.of(target) == 0) {
            gate.kind = if was_clear { Kind::And } else { Kind::Unand };
        }
        for &qubit in gate.qubits() {
            let value = self.sign(qubit, Axis::Z).map_or(self.values.of(qubit), u128::from);
            if value < 2 {
                self.set_value(qubit, value);
            }
        }
        self.ops.push(gate.into());
    }

    /// Moves past an operation that is no plain gate.
    fn pass(&mut self, op: &Op) {
        for qubit in op.touched_qubits() {
            self.states[qubit as usize] = None;
            self.values.forget(qubit);
        }
        if let Op::Reset(qubit) = *op {
            self.set_value(qubit, 0);
        }
        self.ops.push(op.clone());
    }
}
