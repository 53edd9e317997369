//! The sparse, dense and noisy simulators.
//!
//! It may use the IR of `qgibbs-circuit`, and knows a device only as a [`NoisyDevice`].

mod dense;
mod histogram;
mod iteration;
pub mod machine;
pub mod noise;
pub mod outcomes;
pub mod plan;
mod schedule;
mod simulate;
pub mod sparse;
pub mod state;
#[cfg(test)]
mod tests;

use machine::Caches;
pub use noise::{NoisyDevice, noisy_counts, runs_on};
use num_complex::Complex64;
pub use plan::DEFAULT_MEMORY_GIB;
use plan::Plan;
use qgibbs_circuit::ir::Program;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::progress::Progress;
use qgibbs_support::random::Rng;
use rand::RngExt;
pub use simulate::{Distribution, SimulateOptions, Simulation, measured, probabilities, simulate};
pub use state::Method;

/// Draws single shots from one program after another, and keeps what it learns of their blocks.
#[derive(Default)]
pub struct Sampler {
    caches: Caches,
}

impl Sampler {
    /// The program's bits, in order, after one run.
    pub fn sample(
        &mut self,
        program: &Program,
        rng: &mut Rng,
        progress: &dyn Progress,
    ) -> Result<Vec<bool>> {
        self.caches.tapes.sweep();
        let mut choose = |one| Ok(rng.random::<f64>() < one);
        let (mut state, bits) =
            Plan::checking(program)?.stopped_by(progress).run(&mut self.caches, &mut choose)?;
        outcomes::read(&mut state, &bits, |all| {
            let (state, _) = all.draw(1, rng).next().expect("a shot lands somewhere");
            all.bits(state).collect()
        })
    }
}

/// The non-zero amplitudes that `program` makes of |0…0⟩, before its final measurements, each
/// with the value of every qubit. They include the global phase.
pub fn amplitudes(program: &Program) -> Result<Vec<(Vec<bool>, Complex64)>> {
    let phase = program.phase().as_constant();
    let phase = phase.ok_or_else(|| Error::input("the circuit has parameters without values"))?;
    let factor = Complex64::cis(phase.radians());
    let found = amplitudes_by(&Plan::checking(program)?)?;
    Ok(found.into_iter().map(|(bits, amplitude)| (bits, amplitude * factor)).collect())
}

fn amplitudes_by(plan: &Plan) -> Result<Vec<(Vec<bool>, Complex64)>> {
    let mut choose = |_| Err(Error::input("a measurement within the circuit leaves no one state"));
    let (mut state, _) = plan.run(&mut Caches::default(), &mut choose)?;
    outcomes::read(&mut state, &plan.all_qubits(), |all| {
        all.non_zero().map(|(state, amplitude)| (all.bits(state).collect(), amplitude)).collect()
    })
}

/// `bits` as text, with the first rightmost.
pub fn bit_string(bits: &[bool]) -> String {
    bits.iter().rev().map(|&bit| if bit { '1' } else { '0' }).collect()
}
