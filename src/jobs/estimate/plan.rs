//! The course and the cost of a run with one solver and sampler.

use qgibbs_learn::game::Solver;
use serde::Serialize;

use super::load::{Count, Load, ProjectedCost};
use super::surface::Physical;
use crate::quantum::gibbs::Sampler;

/// Where a plan's figures come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub(crate) enum Basis {
    Projected,
    Extrapolated,
    Guaranteed,
    Modelled,
}

impl Basis {
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Projected => {
                "a run reached the gap, and some or all of its samples went through real circuits"
            }
            Self::Extrapolated => {
                "a short run ended before the gap, and its iterations are scaled by (gap/ε)²"
            }
            Self::Guaranteed => {
                "the iterations of the published theorem, on circuits scaled from small ones"
            }
            Self::Modelled => {
                "a run on a small random table, or ln(2p + 1)/ε² iterations for saddle, scaled up"
            }
        }
    }
}

/// The cost of one solver and sampler.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct RunEstimate {
    pub(crate) solver: Solver,
    pub(crate) sampler: Sampler,
    pub(crate) basis: Basis,
    /// The gap that the run certifies.
    pub(crate) epsilon: f64,
    pub(crate) iterations: Count,
    pub(crate) cost: ProjectedCost,
    pub(crate) t_gates_after_synthesis: Count,
    /// The circuits alone, with QRAM paid for in gates.
    #[serde(flatten)]
    pub(crate) physical: Physical,
    pub(crate) seconds_with_free_qram: f64,
    /// The circuits and the classical work that they still need.
    pub(crate) total_seconds: f64,
    pub(crate) total_seconds_with_free_qram: f64,
    /// `None` unless several seeds were played.
    pub(crate) range: Option<Range>,
    /// The same game with every sample drawn classically.
    pub(crate) classical_operations: Count,
    pub(crate) classical_seconds: f64,
    /// The quicker of that and a classical `corrective` run, if that certifies as small a gap.
    pub(crate) rival_seconds: f64,
    #[serde(skip)]
    pub(super) rival: Schedule,
    #[serde(skip)]
    pub(super) schedule: Schedule,
    #[serde(skip)]
    pub(super) load: Load,
}

/// The least and the most of the runs with several seeds.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Range {
    pub(crate) seeds: usize,
    pub(crate) two_qubit_gates: [Count; 2],
    pub(crate) t_gates: [Count; 2],
    pub(crate) t_states: [Count; 2],
    pub(crate) physical_qubits: [Count; 2],
    pub(crate) seconds: [f64; 2],
}

/// A run's course, whatever draws its samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    pub(super) solver: Solver,
    pub(super) basis: Basis,
    pub(super) epsilon: f64,
    pub(super) iterations: f64,
    /// The multiply-adds that circuits stand in for, and those that every run makes.
    pub(super) replaced: f64,
    pub(super) retained: f64,
}

impl Schedule {
    /// The multiply-adds of the run with its samples drawn classically.
    pub(super) fn classical(&self) -> f64 {
        self.replaced + self.retained
    }

    /// Those beside the circuits. The direct sampler works out every score before it loads them.
    pub(super) fn beside(&self, sampler: Sampler) -> f64 {
        if sampler == Sampler::Direct { self.classical() } else { self.retained }
    }
}
