//! A device's gate and readout errors, as random Pauli gates and flipped bits.

mod density;

use std::fmt::Debug;

pub use density::noisy_counts;
use qgibbs_circuit::ir::{Gate, Kind, Op, Program, Qubit};
use qgibbs_support::error::Result;

/// What the simulator needs to know of a machine. Gates and qubits are in its own numbering.
pub trait NoisyDevice: Debug + Sync {
    /// One more than the highest qubit number.
    fn qubits(&self) -> u32;

    /// Whether it runs `gate` as it stands.
    fn offers(&self, gate: &Gate) -> bool;

    /// The average infidelity of `gate`.
    fn infidelity(&self, gate: &Gate) -> f64;

    /// The probability that `qubit` is read wrongly when it holds `value`.
    fn misread(&self, qubit: Qubit, value: bool) -> f64;
}

/// Picks between two ways on, given the probability of the second, `true`.
pub type Choose<'a> = dyn FnMut(f64) -> Result<bool> + 'a;

#[derive(Clone, Copy)]
pub struct Noise<'a> {
    pub device: &'a dyn NoisyDevice,
    /// The device's qubit for each simulated one.
    pub sites: &'a [Qubit],
}

impl Noise<'_> {
    /// The probability that `gate` is followed by a uniformly random Pauli operator on its qubits,
    /// the identity among them: the depolarizing channel with the gate's average infidelity.
    fn scrambling(&self, gate: &Gate) -> f64 {
        let infidelity = self.device.infidelity(&gate.mapped(|qubit| self.sites[qubit as usize]));
        let dimension = f64::from(1 << gate.qubits().len());
        (infidelity * dimension / (dimension - 1.0)).min(1.0)
    }

    /// The Pauli gates, if any, that follow `gate` this time.
    pub fn after(&self, gate: &Gate, choose: &mut Choose) -> Result<Vec<Gate>> {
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
    pub fn misread(&self, qubit: Qubit, value: bool) -> f64 {
        self.device.misread(self.sites[qubit as usize], value)
    }
}

/// Whether `program` is written for `device` already: on its qubits, its couplers and its gates.
pub fn runs_on(program: &Program, device: &dyn NoisyDevice) -> bool {
    fn all_native(ops: &[Op], binding: &[Qubit], native: &impl Fn(&Gate) -> bool) -> bool {
        let checked = qgibbs_circuit::ir::walk(ops, binding, &mut |step| {
            let fits = match step {
                qgibbs_circuit::ir::Step::Gate(gate) => native(&gate),
                qgibbs_circuit::ir::Step::If { branch, binding } => {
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
        && program.main.tally().steps <= super::state::MOST_STEPS
        && all_native(program.main.ops(), &(0..program.qubits()).collect::<Vec<_>>(), &|gate| {
            device.offers(gate)
        })
}
