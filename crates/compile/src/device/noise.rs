//! A device's error rates, as the simulator asks for them.

use qgibbs_circuit::ir::{Gate, Kind, Qubit};
use qgibbs_simulate::NoisyDevice;

use super::gate_set::Vendor;
use super::instruction::Instruction;
use super::model::Device;

impl NoisyDevice for Device {
    fn qubits(&self) -> u32 {
        self.qubits()
    }

    fn offers(&self, gate: &Gate) -> bool {
        match (gate.kind, gate.qubits()) {
            (kind, &[a, b]) => self.coupler(a, b).is_some_and(|coupler| {
                kind == coupler.gate.kind() || kind == Kind::Rzz && coupler.rzz.is_some()
            }),
            (kind, _) => match Instruction::OPTIONAL.iter().find(|known| known.1 == kind) {
                Some(&(instruction, _)) if self.gates.vendor() == Vendor::Ibm => {
                    gate.target() < self.qubits() && self.site(gate.target()).offers(instruction)
                }
                _ => self.gates.offers(kind),
            },
        }
    }

    fn infidelity(&self, gate: &Gate) -> f64 {
        use Kind::*;
        match (gate.kind, gate.qubits()) {
            (Rz | Phase | Z | S | Sdg | T | Tdg, _) => 0.0,
            (_, &[a, b]) => self.coupler(a, b).map_or(1.0, |pair| pair.error),
            _ => self.site(gate.target()).gate_error,
        }
    }

    fn misread(&self, qubit: Qubit, value: bool) -> f64 {
        self.site(qubit).readout_error[usize::from(value)]
    }
}
