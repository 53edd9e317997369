//! A sweep for wide circuits, which makes one swap a step, anywhere on the device.
//!
//! It weighs all the gates of the front at once, so it finds swaps that serve two of them, and it
//! prefers those that can start early, so that the qubits move side by side. A step either lowers
//! the strain or runs a gate, so a sweep always ends.
//!
//! A beam would fill up with the same swaps in other orders. So each of a population of states
//! takes many steps by itself, with noise in its choices, before the best are copied.

use qgibbs_support::random::Rng;
use rand::RngExt;

use super::front::{Field, Front, Record, UNIT};
use super::graph::CouplingGraph;
use super::plan::{Plan, Trail};
use super::problem::Problem;
use super::qubits::{Layout, Virtual};

/// The swaps that one unit of strain takes. It is below 1 because many swaps serve two gates.
const SWAPS_PER_STRAIN: f32 = 0.7;
/// The most that noise adds to the price of a step, in gates.
const NOISE: f32 = 1.5;
/// The steps between selections, for each qubit.
const STRIDE: f32 = 1.5;
/// The share of the population that is copied.
const SURVIVING: f32 = 0.4;
/// What a job done counts for, in the gates that routing adds to an average one.
const REWARD: f64 = 1.3;
/// The least and the most that a swap is charged, in gates, for starting one layer later.
const HASTE: [f32; 2] = [0.03, 0.25];

#[derive(Clone, Copy)]
enum Step {
    Swap(u32),
    /// Brings the qubits of this job together, whatever that does to the others.
    Force(u32),
}

#[derive(Clone)]
struct Walker {
    front: Front,
    last_step: Option<u32>,
}

/// Routes `problem`, which has no triples, from `start` with a population of `size`. Routing is
/// expected to add `added` gates.
pub(super) fn sweep(
    graph: &CouplingGraph,
    problem: &Problem,
    start: &Layout,
    size: usize,
    layer_price: f32,
    added: i32,
    rng: &mut Rng,
) -> Plan {
    let mut search = Search {
        field: Field::new(graph, problem),
        per_strain: SWAPS_PER_STRAIN * problem.prices.swap as f32 / (UNIT * UNIT) as f32,
        per_job: REWARD * f64::from(added) / problem.jobs.len() as f64,
        haste: (2.0 * layer_price / problem.width as f32).clamp(HASTE[0], HASTE[1]),
        awake: Vec::new(),
    };
    let stride = (STRIDE * problem.width as f32) as usize;
    let mut survivors =
        vec![Walker { front: Front::new(&search.field, start, None), last_step: None }];
    let (mut trail, mut best) = (Trail::new(), (f32::INFINITY, None));
    while !survivors.is_empty() {
        let mut population = Vec::with_capacity(size);
        for (rank, mut walker) in survivors.iter().cycle().take(size).cloned().enumerate() {
            let noise = if rank == 0 { 0.0 } else { NOISE };
            for _ in 0..stride {
                let Some(step) = search.choose(&walker.front, noise, rng) else { break };
                search.take(step, &mut walker.front, None);
                trail.extend(&mut walker.last_step, step);
            }
            let totals = &walker.front.totals;
            let loss = totals.added as f32 + layer_price * totals.depth as f32;
            if !walker.front.is_done(&search.field) {
                population.push((search.outlook(&walker.front), walker));
            } else if loss < best.0 {
                best = (loss, walker.last_step);
            }
        }
        population.sort_by(|a, b| a.0.total_cmp(&b.0));
        population.dedup_by_key(|(_, walker)| walker.front.totals.hash);
        population.truncate((SURVIVING * size as f32).ceil() as usize);
        survivors = population.into_iter().map(|(_, walker)| walker).collect();
    }
    let mut record = Record::new(problem);
    let mut front = Front::new(&search.field, start, Some(&mut record));
    for step in trail.up_to(best.1) {
        search.take(step, &mut front, Some(&mut record));
    }
    Plan {
        gates: problem.gates + front.totals.added,
        depth: front.totals.depth,
        start: start.clone(),
        end: front.layout,
        moves: record.moves.into_iter().flatten().collect(),
    }
}

struct Search<'a> {
    field: Field<'a>,
    /// All in gates.
    per_strain: f32,
    per_job: f64,
    haste: f32,
    awake: Vec<Virtual>,
}

impl Search<'_> {
    /// The next step, unless all is done.
    #[inline]
    fn choose(&self, front: &Front, noise: f32, rng: &mut Rng) -> Option<Step> {
        let mut best = (f32::INFINITY, None);
        for (coupler, &gain) in front.gains.iter().enumerate() {
            if gain > 0 {
                let (price, start) = front.price_and_start(&self.field, coupler);
                let late = self.haste * (start - front.totals.depth) as f32;
                let score = price as f32 + late - self.per_strain * gain as f32;
                if score < best.0 {
                    let score = score + noise * rng.random::<f32>();
                    if score < best.0 {
                        best = (score, Some(Step::Swap(coupler as u32)));
                    }
                }
            }
        }
        best.1.or_else(|| front.nearest_job(&self.field).map(Step::Force))
    }

    fn take(&mut self, step: Step, front: &mut Front, mut record: Option<&mut Record>) {
        match step {
            Step::Swap(coupler) => {
                front.swap(&self.field, coupler as usize, &mut self.awake, record)
            }
            Step::Force(job) => {
                while let Some(coupler) = front.step_towards(&self.field, job) {
                    front.swap(&self.field, coupler, &mut self.awake, record.as_deref_mut());
                }
            }
        }
    }

    /// What the whole route is likely to cost by way of `front`, less a constant.
    fn outlook(&self, front: &Front) -> f64 {
        let totals = &front.totals;
        let progress = f64::from(totals.jobs_done) + f64::from(totals.tied) / f64::from(UNIT);
        let time = front.mean_clock() / 2.0 + f64::from(totals.depth) / 4.0;
        f64::from(totals.added) + f64::from(self.per_strain) * totals.strain as f64
            - self.per_job * progress
            + f64::from(self.haste) * self.field.problem.width as f64 * time
    }
}
