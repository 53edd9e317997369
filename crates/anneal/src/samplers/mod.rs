//! Samplers for any binary quadratic model.

mod adiabatic;
mod exact;
mod gap;
mod hybrid;
pub(super) mod ising;
mod lanes;
mod quantum;
mod schedule;
mod tabu;
#[cfg(test)]
mod tests;
mod thermal;

pub use adiabatic::Evolution;
pub use hybrid::HybridRounds;
use indexmap::IndexMap;
use ising::Ising;
use lanes::{LANES, LaneModel};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::progress::{Progress, Silent, Tasks};
use qgibbs_support::random::{Rng, stream};
use qgibbs_support::{message, parameter};
use rayon::prelude::*;
pub use schedule::AnnealSchedule;
use serde::Serialize;

use crate::bqm::{Bqm, SampleSet};

const MAX_READS: usize = 1_000_000;
/// Reads times variables: the bytes that the samples take.
const MAX_SAMPLED_VALUES: usize = 1 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub enum SamplerName {
    /// Tabu search, annealing and subproblems side by side; sqa stands in for the QPU
    #[default]
    Hybrid,
    /// Simulated annealing
    Sa,
    /// Multi-start tabu search
    Tabu,
    /// Simulated quantum annealing, by path-integral Monte Carlo
    Sqa,
    /// Schrödinger evolution of up to 16 variables
    Adiabatic,
    /// Every state of up to 32 variables
    Exact,
}

impl SamplerName {
    fn default_reads(self) -> usize {
        match self {
            Self::Hybrid | Self::Exact => 1,
            Self::Tabu => 8,
            Self::Sqa => LANES,
            Self::Sa => 4 * LANES,
            Self::Adiabatic => 1000,
        }
    }
}

#[derive(Clone, Debug)]
pub struct AnnealOptions {
    pub sampler: SamplerName,
    /// Independent runs, measurements of the evolved state, or lowest states to list.
    pub reads: Option<usize>,
    /// Passes over the variables in one read.
    pub sweeps: Option<usize>,
    /// The first and last inverse temperature of simulated annealing.
    pub beta_range: Option<(f64, f64)>,
    pub schedule: AnnealSchedule,
    /// How long the Schrödinger evolution lasts, in ħ over the largest Ising bias.
    pub time: f64,
    pub seed: u64,
}

impl Default for AnnealOptions {
    fn default() -> Self {
        Self {
            sampler: SamplerName::default(),
            reads: None,
            sweeps: None,
            beta_range: None,
            schedule: AnnealSchedule::default(),
            time: 20.0,
            seed: 0,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Annealed {
    pub sampler: SamplerName,
    /// The lowest energy found.
    pub energy: f64,
    /// The state with that energy, from label to value.
    pub sample: IndexMap<String, i8>,
    pub proven_optimal: bool,
    pub reads: usize,
    /// How many reads ended at `energy`.
    pub hits: u64,
    #[serde(flatten)]
    pub evolution: Option<Evolution>,
    #[serde(flatten)]
    pub rounds: Option<HybridRounds>,
    #[serde(skip)]
    pub samples: SampleSet,
}

/// Looks for the states of `model` with the lowest energy.
pub fn sample(model: &Bqm, options: &AnnealOptions, progress: &dyn Progress) -> Result<Annealed> {
    let reads = options.reads.unwrap_or(options.sampler.default_reads());
    check(model, options, reads)?;
    let ising = Ising::new(model);
    let sweeps = |default: usize| options.sweeps.unwrap_or(default);
    let job = ReadPool { seed: options.seed, progress };
    let (mut evolution, mut rounds) = (None, None);
    let states = match options.sampler {
        SamplerName::Sa => {
            let lanes = LaneModel::new(&ising, options.beta_range);
            job.in_lanes(reads, |rng, watch| thermal::anneal(&lanes, sweeps(1000), rng, watch))
        }
        SamplerName::Sqa => {
            let lanes = LaneModel::new(&ising, None);
            job.in_lanes(reads, |rng, watch| {
                quantum::anneal(&ising, &lanes, &options.schedule, sweeps(300), rng, watch)
            })
        }
        SamplerName::Tabu => job.each(reads, |rng, watch| {
            tabu::search(&ising, ising.random_state(rng), sweeps(tabu::SWEEPS), rng, watch)
        }),
        SamplerName::Hybrid => {
            let lanes = LaneModel::new(&ising, options.beta_range);
            let runs =
                job.each(reads, |rng, watch| hybrid::run(&ising, &lanes, options, rng, watch));
            rounds = Some(HybridRounds::total(runs.iter().map(|run| &run.1)));
            runs.into_iter().map(|run| run.0).collect()
        }
        SamplerName::Adiabatic => {
            let (states, found) = adiabatic::run(&ising, options, reads, progress)?;
            evolution = Some(found);
            states
        }
        SamplerName::Exact => exact::lowest_states(&ising, reads, progress)?,
    };
    if progress.interrupted() {
        return Err(Error::interrupted());
    }
    let reads = states.len();
    let mut samples = SampleSet::from_states(model, states);
    samples.notes.set("sampler", &options.sampler);
    let best = samples.lowest();
    let tied = samples.samples.iter().filter(|it| it.energy <= best.energy + ising.tolerance);
    Ok(Annealed {
        sampler: options.sampler,
        energy: best.energy,
        sample: model.named_values(&best.state),
        proven_optimal: options.sampler == SamplerName::Exact,
        reads,
        hits: tied.map(|sample| sample.occurrences).sum(),
        evolution,
        rounds,
        samples,
    })
}

/// One batch of reads by simulated annealing, between these inverse temperatures or the model's own.
pub(super) fn cool(
    ising: &Ising,
    beta_range: Option<(f64, f64)>,
    sweeps: usize,
    rng: &mut Rng,
) -> Vec<Vec<bool>> {
    thermal::anneal(&LaneModel::new(ising, beta_range), sweeps, rng, &Silent)
}

fn check(model: &Bqm, options: &AnnealOptions, reads: usize) -> Result<()> {
    ensure!(model.variables() > 0, "the model has no variables");
    ensure!(reads > 0, message!(parameter("reads"), " must be at least 1"));
    ensure!(options.sweeps != Some(0), message!(parameter("sweeps"), " must be at least 1"));
    if let Some((hot, cold)) = options.beta_range {
        ensure!(
            0.0 < hot && hot <= cold && cold.is_finite(),
            message!(parameter("beta_range"), " needs two positive numbers, the smaller first")
        );
    }
    let most = MAX_READS.min(MAX_SAMPLED_VALUES / model.variables());
    if reads > most {
        return Err(Error::limit(format!("{reads} reads are too many: this model allows {most}")));
    }
    Ok(())
}

/// Shares reads among threads, each task with its own stream of random numbers.
struct ReadPool<'a> {
    seed: u64,
    progress: &'a dyn Progress,
}

impl ReadPool<'_> {
    fn each<T: Send>(
        &self,
        tasks: usize,
        task: impl Fn(&mut Rng, &dyn Progress) -> T + Sync,
    ) -> Vec<T> {
        let tally = Tasks::new(tasks, "sampling", self.progress);
        let run = |index: usize| {
            // A lone task shows its own progress; several show how many are done.
            let watch: &dyn Progress = if tasks == 1 { self.progress } else { &tally };
            let result = task(&mut stream(self.seed, index as u64), watch);
            tally.advance();
            result
        };
        (0..tasks).into_par_iter().map(run).collect()
    }

    fn in_lanes(
        &self,
        reads: usize,
        batch: impl Fn(&mut Rng, &dyn Progress) -> Vec<Vec<bool>> + Sync,
    ) -> Vec<Vec<bool>> {
        self.each(reads.div_ceil(LANES), batch).into_iter().flatten().take(reads).collect()
    }
}
