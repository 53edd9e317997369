//! A device's gate and readout errors, as random Pauli gates and flipped bits.

mod density;

use crate::backend::device::Device;
use crate::circuit::ir::{Gate, Kind, Op, Program, Qubit};
use crate::support::error::Result;

/// Picks between two ways on, given the probability of the second, `true`.
pub(super) type Choose<'a> = dyn FnMut(f64) -> Result<bool> + 'a;

#[derive(Clone, Copy)]
pub(super) struct Noise<'a> {
    pub(super) device: &'a Device,
    /// The device's qubit for each simulated one.
    pub(super) sites: &'a [Qubit],
}

impl Noise<'_> {
    /// The probability that `gate` is followed by a uniformly random Pauli operator on its qubits,
    /// the identity among them: the depolarizing channel with the gate's average infidelity.
    fn scrambling(&self, gate: &Gate) -> f64 {
        use Kind::*;
        let site = |qubit: Qubit| self.sites[qubit as usize];
        let infidelity = match (gate.kind, gate.qubits()) {
            (Rz | Phase | Z | S | Sdg | T | Tdg, _) => 0.0,
            (_, &[a, b]) => self.device.coupler(site(a), site(b)).map_or(1.0, |pair| pair.error),
            _ => self.device.site(site(gate.target())).gate_error,
        };
        let dimension = f64::from(1 << gate.qubits().len());
        (infidelity * dimension / (dimension - 1.0)).min(1.0)
    }

    /// The Pauli gates, if any, that follow `gate` this time.
    pub(super) fn after(&self, gate: &Gate, choose: &mut Choose) -> Result<Vec<Gate>> {
        let scrambled = self.scrambling(gate);
        let mut errors = Vec::new();
        if scrambled > 0.0 && choose(scrambled)? {
            for &qubit in gate.qubits() {
                for kind in [Kind::X, Kind::Z] {
                    errors.extend(choose(0.5)?.then(|| Gate::fixed(kind, &[qubit])));
                }
            }
        }
        Ok(errors)
    }

    /// The probability that `qubit` is read wrongly when it holds `value`.
    pub(super) fn misread(&self, qubit: Qubit, value: bool) -> f64 {
        self.device.site(self.sites[qubit as usize]).readout_error[usize::from(value)]
    }
}

/// Whether `program` is written for `device` already: on its qubits, its couplers and its gates.
pub(crate) fn runs_on(program: &Program, device: &Device) -> bool {
    let native = |gate: &Gate| {
        device.gates.offers(gate.kind)
            && gate.qubits().windows(2).all(|pair| device.coupler(pair[0], pair[1]).is_some())
    };
    fn all_native(ops: &[Op], binding: &[Qubit], native: &impl Fn(&Gate) -> bool) -> bool {
        let checked = crate::circuit::ir::walk(ops, binding, &mut |step| {
            let fits = match step {
                crate::circuit::ir::Step::Gate(gate) => native(&gate),
                crate::circuit::ir::Step::If { branch, binding } => {
                    [&branch.then, &branch.otherwise]
                        .into_iter()
                        .all(|arm| all_native(arm, binding, native))
                }
                _ => true,
            };
            fits.then_some(()).ok_or(())
        });
        checked.is_ok()
    }
    program.physical
        && program.qubits() <= device.qubits()
        && program.main.tally().steps <= super::plan::MOST_STEPS
        && all_native(program.main.ops(), &(0..program.qubits()).collect::<Vec<_>>(), &native)
}
