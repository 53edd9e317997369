//! Runs the circuits of a search on the simulator, and adds up their gates.

use qgibbs_circuit::count::Cost;
use qgibbs_circuit::ir::BlockRef;
use qgibbs_compile::export::{Pipeline, Prepared};
use qgibbs_simulate as sim;
use qgibbs_support::error::Result;
use qgibbs_support::progress::Progress;
use qgibbs_support::random::Rng;
use rustc_hash::FxHashMap;

use super::compiled::Compiled;
use crate::quantum::blocks::address_bits;
use crate::quantum::{grover, number};

/// Each circuit is counted and simulated as it is exported.
pub(super) struct Runner<'a> {
    size: usize,
    max_qubits: usize,
    pipeline: Pipeline,
    progress: &'a dyn Progress,
    simulator: sim::Sampler,
    /// By the oracle's id and the iterations, for the latest oracle.
    exported: FxHashMap<(u64, u64), Prepared>,
    pub(super) cost: Cost,
}

impl<'a> Runner<'a> {
    pub(super) fn new(
        size: usize,
        max_qubits: usize,
        pipeline: &Pipeline,
        progress: &'a dyn Progress,
    ) -> Self {
        // As in training, only a device is worth optimizing each of many circuits for.
        let mut pipeline = Pipeline { no_proof: true, explain: false, ..pipeline.clone() };
        pipeline.optimize.level *= u8::from(pipeline.device.is_some());
        let (simulator, exported, cost) = Default::default();
        Self { size, max_qubits, pipeline, progress, simulator, exported, cost }
    }

    /// The index that is measured after so many Grover `iterations` of `oracle`.
    pub(super) fn measure(
        &mut self,
        oracle: &BlockRef,
        iterations: u64,
        rng: &mut Rng,
    ) -> Result<usize> {
        let key = (oracle.id(), iterations);
        if !self.exported.contains_key(&key) {
            let program = grover::fitting_circuit(self.size, oracle, iterations, self.max_qubits)?;
            self.exported.retain(|&(id, _), _| id == oracle.id());
            self.exported.insert(key, Compiled::new(&program, &self.pipeline)?.circuit);
        }
        let circuit = &self.exported[&key];
        self.cost.add_run(&circuit.cost, false)?;
        let measured = self.simulator.sample(&circuit.program, rng, self.progress)?;
        // A synthesized rotation leaves a trace of amplitude past the last item.
        Ok((number(&measured[..address_bits(self.size)]) as usize).min(self.size - 1))
    }
}
