//! The table of a lookup, as the methods read it.

use qgibbs_circuit::ir::{BlockRef, Builder, Qubit, Role};

use super::super::address_bits;

/// A control is read as one more address bit, the highest, with zeros where it is off.
pub(crate) struct Table {
    /// Padded with zeros to a power of two.
    pub(super) values: Vec<u64>,
    pub(super) bits: usize,
    pub(super) controlled: bool,
}

impl Table {
    pub(crate) fn new(values: &[u64], bits: usize) -> Self {
        let mut values = values.to_vec();
        values.resize(1 << address_bits(values.len()), 0);
        Self { values, bits, controlled: false }
    }

    pub(crate) fn with_control(self, controlled: bool) -> Self {
        let off = vec![0; self.values.len() * usize::from(controlled)];
        Self { values: [off, self.values].concat(), controlled, ..self }
    }

    /// The addresses, not counting the control.
    pub(super) fn entries(&self) -> usize {
        self.values.len() >> usize::from(self.controlled)
    }

    /// The qubits of the control, the address and the data.
    pub(super) fn bare_qubits(&self) -> usize {
        self.values.len().ilog2() as usize + self.bits
    }

    /// `body` is given the address, with the control last, and the data.
    pub(super) fn block(&self, body: impl FnOnce(&mut Builder, &[Qubit], &[Qubit])) -> BlockRef {
        let mut builder = Builder::default();
        let control = builder.register("control", self.controlled.into());
        let address = builder.register("address", address_bits(self.entries()));
        let data = builder.register("data", self.bits);
        body(&mut builder, &[address, control].concat(), &data);
        builder.finish("lookup", Role::Lookup)
    }
}
