//! The circuits of a run in the form that they are exported in, short of routing.

use qgibbs_circuit::ir::Program;
use qgibbs_compile::export::Pipeline;
use qgibbs_compile::opt::{OptimizeOptions, Uncomputer};
use qgibbs_compile::pipeline::{Job, optimize};
use qgibbs_support::error::Result;

pub(crate) struct Unrouted {
    uncomputer: Option<Uncomputer>,
    synthesis_error: Option<f64>,
}

impl Unrouted {
    pub(crate) fn new(export: &Pipeline) -> Self {
        let OptimizeOptions { dynamic, synthesis_error, .. } = export.optimize;
        Self { uncomputer: dynamic.then(Uncomputer::default), synthesis_error }
    }

    pub(crate) fn written(&mut self, program: &Program) -> Result<Program> {
        let program = self.uncomputed(program);
        self.in_clifford_t(program)
    }

    /// A program with the T gates, rotations and two-qubit gates of [`Self::written`], which is
    /// quicker to get.
    pub(crate) fn counted(&mut self, program: &Program) -> Result<Program> {
        let program = self.uncomputed(program);
        let tally = program.main.tally();
        // An AND counts as its 4 T gates anyway, but `estimate` gives a whole Toffoli its own price.
        let is_plain =
            tally.rotations == 0 && tally.t_in_toffolis == tally.toffolis.saturating_mul(4);
        if is_plain { Ok(program) } else { self.in_clifford_t(program) }
    }

    fn uncomputed(&mut self, program: &Program) -> Program {
        self.uncomputer.as_mut().map_or_else(|| program.clone(), |own| own.apply(program))
    }

    fn in_clifford_t(&self, program: Program) -> Result<Program> {
        let synthesis_error @ Some(_) = self.synthesis_error else { return Ok(program) };
        let options = OptimizeOptions { level: 0, synthesis_error, ..OptimizeOptions::default() };
        Ok(optimize(&program, &Job::new(options))?.program)
    }
}
