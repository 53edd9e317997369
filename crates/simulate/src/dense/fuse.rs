//! Multiplies neighbouring gates into one- and two-qubit matrices.

use std::array::from_fn;

use num_complex::Complex64;
use qgibbs_circuit::ir::{Gate, Kind, Matrix2, Qubit, multiply};

use super::kernel::{Action, Matrix};

pub(super) struct Fused {
    pub(super) action: Action,
    pub(super) qubits: Vec<Qubit>,
}

pub(super) struct Fuser {
    /// `None` where an operation has been absorbed by a later one.
    fused: Vec<Option<Fused>>,
    /// The position of the last operation on each qubit.
    last: Vec<Option<usize>>,
}

impl Fuser {
    pub(super) fn new(qubits: usize) -> Self {
        Self { fused: Vec::new(), last: vec![None; qubits] }
    }

    pub(super) fn len(&self) -> usize {
        self.fused.len()
    }

    pub(super) fn take(&mut self) -> Vec<Fused> {
        self.last.fill(None);
        self.fused.drain(..).flatten().collect()
    }

    fn push(&mut self, action: Action, qubits: &[Qubit]) {
        qubits.iter().for_each(|&qubit| self.last[qubit as usize] = Some(self.fused.len()));
        self.fused.push(Some(Fused { action, qubits: qubits.to_vec() }));
    }

    fn last_on(&mut self, qubit: Qubit) -> Option<&mut Fused> {
        self.fused[self.last[qubit as usize]?].as_mut()
    }

    pub(super) fn turn(&mut self, qubit: Qubit, turn: &Matrix2) {
        match self.last_on(qubit) {
            Some(Fused { action: Action::One(matrix), .. }) => *matrix = multiply(turn, matrix),
            Some(Fused { action: Action::Two(matrix), qubits }) => {
                turn_rows(matrix, turn, qubits[1] == qubit);
            }
            _ => self.push(Action::One(*turn), &[qubit]),
        }
    }

    pub(super) fn gate(&mut self, gate: &Gate) {
        match (gate.matrix2(), gate.qubits()) {
            (Some(matrix), _) => self.turn(gate.target(), &matrix),
            (None, &[a, b]) => self.pair(a, b, &gate.matrix()),
            (None, qubits) if gate.kind == Kind::Ccx => self.push(Action::Toffoli, qubits),
            _ => gate.definition().iter().flatten().for_each(|part| self.gate(part)),
        }
    }

    fn pair(&mut self, a: Qubit, b: Qubit, entries: &[Complex64]) {
        let joins = self.last[a as usize] == self.last[b as usize]
            && self.last_on(a).is_some_and(|last| last.qubits.len() == 2);
        if !joins {
            let mut matrix = from_fn(|row| from_fn(|column| f64::from(row == column).into()));
            for qubit in [a, b] {
                if let Some(position) = self.last[qubit as usize]
                    && let Some(Fused { action: Action::One(turn), .. }) = &self.fused[position]
                {
                    turn_rows(&mut matrix, turn, qubit == b);
                    self.fused[position] = None;
                }
            }
            self.push(Action::Two(Box::new(matrix)), &[a, b]);
        }
        if let Some(Fused { action: Action::Two(matrix), qubits }) = self.last_on(a) {
            let order = if qubits[0] == a { [0, 1, 2, 3] } else { [0, 2, 1, 3] };
            let entry = |row: usize, column: usize| {
                (0..4).map(|k| entries[4 * order[row] + order[k]] * matrix[k][column]).sum()
            };
            **matrix = from_fn(|row| from_fn(|column| entry(row, column)));
        }
    }
}

/// Follows `matrix` with `turn` on its first or its `second` qubit.
fn turn_rows(matrix: &mut Matrix<4>, turn: &Matrix2, second: bool) {
    for [zero, one] in if second { [[0, 2], [1, 3]] } else { [[0, 1], [2, 3]] } {
        let (upper, lower) = (matrix[zero], matrix[one]);
        [matrix[zero], matrix[one]] = turn.map(|[a, b]| from_fn(|k| a * upper[k] + b * lower[k]));
    }
}
