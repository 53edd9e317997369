//! Samplers for any binary quadratic model.

mod adiabatic;
mod exact;
mod gap;
mod hybrid;
pub(super) mod ising;
mod lanes;
mod options;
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
pub use options::{AnnealOptions, SamplerName};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::parallel;
use qgibbs_support::progress::{Progress, Silent, Tasks};
use qgibbs_support::random::{Rng, stream};
pub use schedule::AnnealSchedule;
use serde::Serialize;

use crate::bqm::SampleSet;
use crate::model::Bqm;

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
    options::check(model, options, reads)?;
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
            let schedule = options.schedule.clone().unwrap_or_default();
            job.in_lanes(reads, |rng, watch| {
                quantum::anneal(&ising, &lanes, &schedule, sweeps(300), rng, watch)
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
        parallel::map(0..tasks, run)
    }

    fn in_lanes(
        &self,
        reads: usize,
        batch: impl Fn(&mut Rng, &dyn Progress) -> Vec<Vec<bool>> + Sync,
    ) -> Vec<Vec<bool>> {
        self.each(reads.div_ceil(LANES), batch).into_iter().flatten().take(reads).collect()
    }
}
