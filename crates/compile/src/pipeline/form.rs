//! A circuit on its way through the passes, and the job that it is part of.

use std::time::Instant;

use qgibbs_circuit::ir::{Program, Qubit};

use super::trail::{Change, Moves, Record, Trail};
use crate::opt::cost::Cost;
use crate::opt::settings::{Effort, Settings};
use crate::opt::{Objective, OptimizeOptions};

/// No two unitaries are further apart.
const FARTHEST: f64 = 2.0;

/// All rounding together is floating-point noise while it stays below this.
const NOISE: f64 = 1e-12;

/// One run of the optimizer.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub options: OptimizeOptions,
    /// The names of passes to leave out.
    pub skip: &'a [String],
    /// Whether to keep the circuit after each pass, which takes several times the memory.
    pub keeps_trail: bool,
    /// Whether the trail of a very long circuit may hold proofs of its pieces in the place of their
    /// steps. It then takes little memory, but cannot be explained or saved.
    pub proves_pieces: bool,
}

impl Job<'_> {
    /// A job that runs every pass and keeps no trail.
    pub fn new(options: OptimizeOptions) -> Self {
        Self { options, skip: &[], keeps_trail: false, proves_pieces: false }
    }

    pub(super) fn skips(&self, pass: &str) -> bool {
        self.skip.iter().any(|name| name == pass)
    }

    /// Those for the outermost gates of `program`.
    pub(super) fn settings(&self, program: &Program, effort: Effort) -> Settings<'static> {
        let OptimizeOptions {
            objective,
            allow_permutation,
            keep_blocks,
            zero_input,
            approximate,
            seed,
            ..
        } = self.options;
        let mut cost = Cost::new(objective.unwrap_or(Objective::Gates));
        // A circuit on a device's own qubits must keep to its couplers.
        cost.free_swaps = allow_permutation && !program.physical;
        if keep_blocks && cost.objective == Objective::Gates {
            // The gates of blocks add up, but their depths say little of the whole.
            cost.depth_weight = 0.0;
        }
        let (keeps_pairs, from_zero) = (program.physical, zero_input);
        Settings { keeps_pairs, from_zero, approximate, seed, ..Settings::new(cost, effort) }
    }
}

#[derive(Clone, Debug)]
pub struct Form {
    pub program: Program,
    /// Position `i` holds the wire on which the input's qubit `i` ends. Measurements follow it.
    pub permutation: Vec<Qubit>,
    pub trail: Trail,
    pub(super) error: f64,
}

impl Form {
    pub(super) fn new(program: &Program) -> Self {
        let permutation = (0..program.qubits()).collect();
        Self { program: program.clone(), permutation, trail: Trail::default(), error: 0.0 }
    }

    /// The most by which approximating and rounding moved any final state, as a distance between
    /// unit vectors.
    pub fn error_bound(&self) -> f64 {
        if self.error < NOISE { 0.0 } else { self.error.min(FARTHEST) }
    }

    /// Runs a pass on the whole program, which gives `None` if it changes nothing.
    pub(super) fn after(
        mut self,
        job: &Job,
        pass: &'static str,
        run: impl FnOnce(&Program) -> Option<(Program, Moves)>,
    ) -> Self {
        if !job.skips(pass) {
            let start = Instant::now();
            let result = run(&self.program);
            self.record(job, pass, start, result);
        }
        self
    }

    /// Takes the result of a pass that began at `start`.
    pub(super) fn record(
        &mut self,
        job: &Job,
        pass: &'static str,
        start: Instant,
        result: Option<(Program, Moves)>,
    ) {
        let change = result.map(|(program, moves)| {
            #[cfg(test)]
            program.verify().unwrap_or_else(|fault| panic!("after {pass}: {fault}"));
            if let Moves::Permuted(ends) = &moves {
                self.permutation.iter_mut().for_each(|wire| *wire = ends[*wire as usize]);
            }
            self.program = program.clone();
            Change::to(program, moves)
        });
        if job.keeps_trail {
            self.trail.0.push(Record { pass, seconds: start.elapsed().as_secs_f64(), change });
        }
    }
}
