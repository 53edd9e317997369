//! The quantum state, and the limit on its size.

use std::sync::Arc;

use num_complex::Complex64;

use super::sparse::{Full, IDENTITY, Keys, Memos, Sparse, Tape};
use crate::error::{Error, Result};
use crate::ir::{Gate, Qubit};

pub(super) struct State {
    qubits: u32,
    sparse: Sparse,
}

impl From<Full> for Error {
    fn from(Full: Full) -> Self {
        Self::limit("the state has too many amplitudes to simulate")
    }
}

impl State {
    pub(super) fn zero(qubits: u32) -> Self {
        let keys = Keys::zeros(qubits as usize, 1);
        let mut sparse = Sparse::new(qubits, &keys, vec![Complex64::ONE]);
        sparse.capacity = 1 << 23;
        Self { qubits, sparse }
    }

    pub(super) fn qubits(&self) -> u32 {
        self.qubits
    }

    pub(super) fn gate(&mut self, gate: &Gate) -> Result<()> {
        Ok(self.sparse.gate(gate)?)
    }

    pub(super) fn shift_phase(&mut self, qubit: Qubit, phase: Complex64) {
        self.sparse.turn(qubit, &IDENTITY.map(|row| row.map(|entry| entry * phase)));
    }

    pub(super) fn run_tape(
        &mut self,
        tape: &Arc<Tape>,
        qubits: &[Qubit],
        inverse: bool,
        memos: &mut Memos,
    ) -> Result<bool> {
        Ok(self.sparse.run_tape(tape, qubits, inverse, memos)?)
    }

    pub(super) fn first_set(&mut self, qubits: &[Qubit]) -> Result<Option<usize>> {
        if qubits.is_empty() { Ok(None) } else { Ok(self.sparse.first_set(qubits)?) }
    }

    pub(super) fn promises_kept(&mut self) -> bool {
        self.sparse.promises_kept()
    }

    pub(super) fn odds(&mut self, qubit: Qubit) -> Result<[f64; 2]> {
        Ok(self.sparse.odds(qubit)?)
    }

    pub(super) fn project(&mut self, qubit: Qubit, value: bool, scale: f64) {
        self.sparse.project(qubit, value, scale);
    }

    /// Visits each non-zero amplitude with the value of `qubits` in its basis state.
    pub(super) fn for_each(
        &mut self,
        qubits: &[Qubit],
        mut visit: impl FnMut(&[u64], Complex64),
    ) -> Result<()> {
        let (keys, amplitudes) = self.sparse.read(qubits)?;
        keys.iter().zip(amplitudes).for_each(|(key, &amplitude)| visit(key, amplitude));
        Ok(())
    }
}
