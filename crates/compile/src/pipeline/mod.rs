//! The optimizer's pipeline: named passes in stages, and the lists of them that make up a level.
//!
//! A program is lowered and simplified, and then either synthesized for an all-to-all target, or
//! routed and translated for a device. Every step keeps the global phase.

mod blocks;
mod clifford_t;
mod device;
mod form;
#[cfg(test)]
mod fuzz;
mod levels;
mod list;
mod outline;
mod stages;
#[cfg(test)]
mod tests;
mod trail;

pub(crate) use clifford_t::pass_of;
pub(crate) use device::{MAX_STEPS, onto_device};
pub use form::{Form, Job};
use levels::LEVELS;
use qgibbs_circuit::ir::Program;
use qgibbs_support::error::Result;
use stages::{ProgramPass, simplify};
use strum::VariantArray;
pub use trail::{Moves, PassReport, Step, Trail};

use crate::opt::Objective;
use crate::opt::passes::Pass;

/// An equivalent program with no more two-qubit gates, for `Depth` no more layers of them, or
/// for `T` no more T gates.
pub fn optimize(program: &Program, job: &Job) -> Result<Form> {
    let form = match job.options.objective {
        Some(Objective::T) => clifford_t::with_fewer_t_gates(program, job)?,
        _ => {
            simplify(program, job)?.improved(LEVELS[usize::from(job.options.level)].all_to_all, job)
        }
    };
    match job.options.synthesis_error {
        Some(error) => form.in_clifford_t(error, job),
        None => Ok(form),
    }
}

/// The names of the passes that a job can leave out.
pub fn optional_passes() -> Vec<&'static str> {
    let on_programs = ProgramPass::VARIANTS.iter().map(<&str>::from);
    on_programs
        .chain(["inline", clifford_t::TODD])
        .chain(Pass::VARIANTS.iter().map(<&str>::from))
        .collect()
}
