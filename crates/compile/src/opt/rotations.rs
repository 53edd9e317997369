//! A circuit as rotations about Pauli strings and then one Clifford gate, and the way back to gates.

use qgibbs_circuit::ir::{Angle, Gate, Kind, Qubit};

use super::flat::{Flat, Turn};
use super::frame::{Frame, Label, Pauli};
use super::synth::Axis;

/// What a circuit does: these rotations about bare strings, and then this Clifford gate.
pub(super) struct PauliCircuit {
    pub(super) rotations: Vec<(Pauli, Turn)>,
    pub(super) end: Frame,
}

/// A step of a circuit whose one-qubit Clifford gates are left out.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// The two-qubit Clifford gate that commutes with this operator of either wire.
    Link([(Qubit, Label); 2]),
    /// Rotation number `index`, which lies on `wire` alone.
    Rotation { index: u32, wire: Qubit, axis: Label },
}

impl PauliCircuit {
    /// Takes apart CX and one-qubit gates on `qubits` qubits, and shows `visit` each step.
    pub(super) fn of(gates: &[Flat], qubits: usize, mut visit: impl FnMut(Step)) -> Self {
        let (mut frame, mut rotations) = (Frame::new(qubits), Vec::new());
        for gate in gates {
            if let &[control, target] = gate.qubits() {
                let ends = [(control, Axis::Z), (target, Axis::X)];
                visit(Step::Link(ends.map(|(wire, axis)| (wire, frame.label(wire, axis)))));
                frame.cx(control, target);
                continue;
            }
            let wire = gate.target();
            for &(axis, turn) in gate.rotations().turns() {
                if let Some(quarters) = turn.quarters() {
                    frame.turn(wire, axis, quarters);
                    continue;
                }
                let pauli = frame.pauli(wire, axis);
                visit(Step::Rotation { index: rotations.len() as u32, wire, axis: pauli.label });
                let turn = pauli.signed(turn);
                rotations.push((pauli, turn));
            }
        }
        Self { rotations, end: frame }
    }

    pub(super) fn qubits(&self) -> usize {
        self.end.wires().len()
    }
}

/// Which rotations anticommute, and so must keep their order.
pub(super) struct Conflicts {
    words: usize,
    sets: Vec<u64>,
}

impl Conflicts {
    pub(super) fn of(circuit: &PauliCircuit) -> Self {
        let words = circuit.rotations.len().div_ceil(64);
        // For each X or Z factor, the set of rotations that have it.
        let mut holders = vec![0u64; 2 * circuit.qubits() * words];
        for (index, (pauli, _)) in circuit.rotations.iter().enumerate() {
            for (qubit, half) in pauli.factors() {
                holders[(2 * qubit + half) * words + index / 64] |= 1 << (index % 64);
            }
        }
        let mut sets = vec![0; words * circuit.rotations.len()];
        for (set, (pauli, _)) in sets.chunks_mut(words.max(1)).zip(&circuit.rotations) {
            for (qubit, half) in pauli.factors() {
                let opposite = &holders[(2 * qubit + 1 - half) * words..][..words];
                set.iter_mut().zip(opposite).for_each(|(set, opposite)| *set ^= opposite);
            }
        }
        Self { words, sets }
    }

    /// The set of rotations that anticommute with number `index`, 64 a word.
    pub(super) fn with(&self, index: usize) -> &[u64] {
        &self.sets[index * self.words..][..self.words]
    }
}

/// Writes steps as gates. It follows the exact frame, and so finds the signs and one-qubit Clifford
/// gates that the steps leave out. Each method gives `None` if the strings belie their labels.
pub(super) struct GateWriter<'a> {
    circuit: &'a PauliCircuit,
    frame: Frame,
    gates: Vec<Flat>,
}

impl<'a> GateWriter<'a> {
    pub(super) fn new(circuit: &'a PauliCircuit) -> Self {
        Self { circuit, frame: Frame::new(circuit.qubits()), gates: Vec::new() }
    }

    pub(super) fn step(&mut self, step: Step) -> Option<()> {
        match step {
            Step::Link(mut ends) => {
                // The direction that needs the fewest one-qubit gates has Z, or no X, in control.
                ends.sort_by_key(|&(wire, label)| self.axis_of(wire, label).map(|axis| axis as u8));
                let [(target, flipped), (control, read)] = ends;
                self.align(control, read, Axis::Z)?;
                self.align(target, flipped, Axis::X)?;
                self.frame.cx(control, target);
                self.gates.push(Flat::cx(control, target));
            }
            Step::Rotation { index, wire, axis } => {
                let (string, turn) = &self.circuit.rotations[index as usize];
                let axis = self.axis_of(wire, axis)?;
                let pauli =
                    Some(self.frame.pauli(wire, axis)).filter(|own| own.same_string(string))?;
                self.gates.extend(pauli.signed(*turn).gate(axis, wire));
            }
        }
        Some(())
    }

    /// Ends the circuit, whose qubit `i` has come to lie on `wires[i]`.
    pub(super) fn finish(mut self, wires: impl IntoIterator<Item = Qubit>) -> Option<Vec<Flat>> {
        for (wire, ends) in wires.into_iter().zip(self.circuit.end.wires()) {
            self.align(wire, ends[1].label, Axis::Z)?;
            self.align(wire, ends[0].label, Axis::X)?;
            for (half, negator) in [(1, Axis::X), (0, Axis::Z)] {
                if self.frame.wires()[wire as usize][half] != ends[half] {
                    self.clifford(negator.gate(Angle::PI, wire));
                }
            }
            (self.frame.wires()[wire as usize] == *ends).then_some(())?;
        }
        Some(self.gates)
    }

    /// Ends a circuit that has only to bring the right state to |0…0⟩. The operator `axes[wire]` of
    /// each wire must be a product of the end's Z operators.
    pub(super) fn finish_at_zero(
        mut self,
        axes: impl IntoIterator<Item = Label>,
    ) -> Option<Vec<Flat>> {
        for (wire, label) in (0..).zip(axes) {
            self.align(wire, label, Axis::Z)?;
            let own = self.frame.pauli(wire, Axis::Z);
            let mut factors = self.circuit.end.wires().iter().filter(|[x, _]| x.anticommutes(&own));
            let first = factors.next()?[1].clone();
            let stabilizer = factors.fold(first, |product, [_, z]| product.times(z));
            stabilizer.same_string(&own).then_some(())?;
            if stabilizer != own {
                self.clifford(Axis::X.gate(Angle::PI, wire));
            }
        }
        Some(self.gates)
    }

    fn axis_of(&self, wire: Qubit, label: Label) -> Option<Axis> {
        Axis::ALL.into_iter().find(|&axis| self.frame.label(wire, axis) == label)
    }

    fn clifford(&mut self, gate: Option<Gate>) {
        let Some(gate) = gate.map(Flat::Fixed) else { return };
        for &(axis, turn) in gate.rotations().turns() {
            self.frame.turn(gate.target(), axis, turn.quarters().unwrap_or(0));
        }
        self.gates.push(gate);
    }

    /// Makes `label` the operator `wanted` of its wire, up to a sign.
    fn align(&mut self, wire: Qubit, label: Label, wanted: Axis) -> Option<()> {
        self.clifford(match (self.axis_of(wire, label)?, wanted) {
            (axis, _) if axis == wanted => None,
            (Axis::Y, Axis::X) => Axis::Z.gate(Angle::HALF_PI, wire),
            (Axis::Y, _) => Axis::X.gate(Angle::HALF_PI, wire),
            _ => Some(Gate::fixed(Kind::H, &[wire])),
        });
        Some(())
    }
}
