//! What the back end makes of a program.

use qgibbs_circuit::count::{Cost, count};
use qgibbs_circuit::ir::{Program, Qubit};
use qgibbs_circuit::qasm::{self, Dialect};
use qgibbs_prove::Proof;
use qgibbs_support::error::Result;
use qgibbs_support::warning::Warnings;
use serde::Serialize;

use super::fit::Fit;
use crate::pipeline::{Form, PassReport, Trail};

/// A program in the form in which it is written.
#[derive(Clone, Debug)]
pub struct Prepared {
    pub program: Program,
    pub cost: Cost,
    pub warnings: Warnings,
    /// Position `i` holds the qubit of `program` on which the input's qubit `i` ends.
    pub permutation: Vec<Qubit>,
    /// As in [`Form::error_bound`].
    pub error_bound: f64,
    pub placement: Option<Placement>,
    /// Absent with the pipeline's `no_proof`.
    pub proof: Option<Proof>,
    /// Empty unless the pipeline explains.
    pub trail: Trail,
    pub(super) framing: Framing,
    /// With the pipeline's `explain`, each pass that ran.
    pub passes: Option<Vec<PassReport>>,
    pub dialect: Dialect,
}

/// Where a circuit lies on a device. Position `i` of a layout holds the device's qubit for the
/// input's qubit `i`.
#[derive(Clone, Debug, Serialize)]
pub struct Placement {
    pub device: String,
    pub initial_layout: Vec<Qubit>,
    pub final_layout: Vec<Qubit>,
    pub fit: Fit,
    /// Whether the cost's split by part is the unrouted circuit's, scaled to the routed total.
    pub parts_apportioned: bool,
}

/// What is done to a program on its way to a device, outside the pipeline.
#[derive(Clone, Debug, Default)]
pub(super) struct Framing {
    /// The program without its opening resets.
    pub(super) fresh: Option<Program>,
    /// The program without its parked qubits, where each qubit lies in that, and how the parked
    /// ones get to their places at the end.
    pub(super) parked: Option<(Program, [Vec<Qubit>; 2])>,
}

impl Prepared {
    pub(super) fn of(form: Form, dialect: Dialect) -> Result<Self> {
        let program = qasm::adapted(&form.program, dialect);
        Ok(Self {
            cost: count(&program)?,
            program,
            warnings: Warnings::default(),
            error_bound: form.error_bound(),
            permutation: form.permutation,
            placement: None,
            proof: None,
            trail: form.trail,
            framing: Framing::default(),
            passes: None,
            dialect,
        })
    }

    pub fn text(&self) -> Result<String> {
        if self.placement.is_some() && self.dialect == Dialect::Qasm3 {
            qasm::require_plain_conditions(&self.program)?;
        }
        qasm::write(&self.program, self.dialect)
    }
}
