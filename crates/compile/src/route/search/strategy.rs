//! The choice of a layout and a route: a tournament of seeded starts.
//!
//! Each kind of start and sweep is tried once on each form of the circuit, and the kinds that do
//! best get the remaining starts. Each round then drops the worse half and sweeps the rest with a
//! search twice as wide. As in SABRE, a sweep backwards from the end often gives a better start.

use qgibbs_support::random::{Rng, stream};
use rayon::prelude::*;

use super::embed::{self, Pattern};
use super::graph::CouplingGraph;
use super::lines::{Lines, threaded};
use super::network::{self, Reversal};
use super::plan::Plan;
use super::problem::Problem;
use super::qubits::{Layout, Numbered};
use super::seeding::InteractionGraph;
use super::{parallel, serial};

/// How many of the first tries get more starts, if they lose at most this share more than the best.
const FAVOURITES: usize = 4;
const MARGIN: f32 = 0.3;
/// Each gate counts this much of the one before, in a layout that suits the circuit's beginning.
const FADING: f32 = 0.8;
/// A circuit with more jobs gets only the likeliest kinds of start.
const LONG: usize = 20_000;
const WALK_STEPS_PER_QUBIT: usize = 1_500;

/// Long circuits have fewer finalists, with about this many gates in all.
const FINALIST_GATES: usize = 40_000;

/// How long a level searches.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    starts: usize,
    steps: usize,
    /// How many plans are written out, merged and compared.
    finalists: usize,
    /// The width of the search for the quietest qubits.
    pub embeddings: usize,
}

impl Effort {
    pub(crate) fn of_level(level: u8) -> Self {
        match level {
            0 | 1 => Self { starts: 4, steps: 20_000, finalists: 1, embeddings: 128 },
            2 => Self { starts: 24, steps: 16_000, finalists: 4, embeddings: 1024 },
            _ => Self { starts: 256, steps: 1_000_000, finalists: 4, embeddings: 8192 },
        }
    }
}

/// A way to route one of several equivalent problems.
#[derive(Clone)]
pub(crate) struct Entry {
    pub problem: usize,
    pub plan: Plan,
    recipe: Option<Recipe>,
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// Each qubit beside its strongest partner, along a line or ring.
    Chain,
    /// Along a line, in the order of first use.
    Arrival,
    Annealed,
    /// Annealed for the circuit's beginning.
    Opening,
}

#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    Serial,
    Parallel,
}

type Recipe = (Start, Sweep);

pub(crate) struct Search<'a> {
    pub graph: &'a CouplingGraph,
    pub effort: Effort,
    pub seed: u64,
    /// What a layer of two-qubit gates costs, in gates.
    pub layer_price: f32,
    /// The initial layout, if it is given.
    pub pinned: Option<&'a Layout>,
}

/// A problem with what its starts and sweeps need.
struct Contestant<'a> {
    index: usize,
    forwards: &'a Problem,
    backwards: Problem,
    whole: InteractionGraph,
    opening: InteractionGraph,
}

impl Search<'_> {
    /// The best plans found for `problems`, best first. A problem that cannot cost less than `bound`
    /// is not tried.
    pub(crate) fn run(&self, problems: &[Problem], bound: f32) -> Vec<Entry> {
        let mut done = Vec::new();
        let mut order: Vec<usize> = (0..problems.len()).collect();
        order.sort_by_key(|&index| problems[index].gates);
        order.dedup_by_key(|&mut index| {
            (problems[index].jobs.len(), problems[index].gates, problems[index].depth)
        });
        let (mut contestants, mut field) = (Vec::new(), Vec::<Entry>::new());
        for index in order {
            let forwards = &problems[index];
            let best =
                done.iter().chain(&field).map(|entry| self.loss(entry)).fold(bound, f32::min);
            // With iSWAP, a CZ and a swap together are cheaper than the CZ alone.
            let swaps_pay = forwards.prices.cz > 1 && forwards.gates > 0;
            let least = forwards.gates as f32 + self.layer_price * forwards.depth as f32;
            if swaps_pay || least < best {
                let contestant = Contestant::new(index, forwards);
                self.rank(&mut field);
                let mut recipes = self.recipes(forwards);
                // Later forms get the two likeliest kinds, and the one that leads.
                if let Some(leading) = field.first().map(|entry| entry.recipe) {
                    let likeliest = recipes.drain(..recipes.len().min(2)).collect::<Vec<_>>();
                    recipes.retain(|&recipe| Some(recipe) == leading);
                    recipes.extend(likeliest);
                }
                let recipes = recipes.into_par_iter().enumerate();
                field.par_extend(
                    recipes.map(|(trial, recipe)| self.begin(&contestant, recipe, trial)),
                );
                done.extend(self.networks(&contestant));
                contestants.push(contestant);
            }
        }
        done.extend(self.rounds(&contestants, field));
        self.rank(&mut done);
        done.dedup_by_key(|entry| (entry.problem, entry.plan.gates, entry.plan.depth));
        let gates = done.first().map_or(0, |best| best.plan.gates as usize);
        done.truncate((FINALIST_GATES / (gates + 1)).clamp(1, self.effort.finalists));
        done
    }

    fn loss(&self, entry: &Entry) -> f32 {
        entry.plan.loss(self.layer_price)
    }

    fn rank(&self, entries: &mut [Entry]) {
        entries.sort_by(|a, b| self.loss(a).total_cmp(&self.loss(b)));
    }

    /// A plan without swaps, if one is found.
    pub(crate) fn embed(&self, problem: &Problem) -> Option<Plan> {
        if problem.has_triples() {
            return None;
        }
        let mut pairs = problem.jobs.iter().filter_map(|job| job.meeting().first_chunk::<2>());
        let start = if let Some(layout) = self.pinned {
            let fits =
                pairs.all(|&[a, b]| self.graph.distance(layout.place(a), layout.place(b)) == 1);
            fits.then(|| layout.clone())?
        } else {
            let mut pattern = Pattern::new(problem.width, 0..problem.width);
            pairs.for_each(|&[a, b]| pattern.join(a.index(), b.index(), 1.0));
            Layout::new(self.graph.len(), embed::any(&pattern, self.graph)?)
        };
        Some(Plan::without_swaps(problem, start))
    }

    fn recipes(&self, problem: &Problem) -> Vec<Recipe> {
        let suited = if problem.is_wide() { Sweep::Parallel } else { Sweep::Serial };
        let mut recipes = vec![(Start::Annealed, suited)];
        if self.pinned.is_none() || problem.is_wide() {
            recipes.push((Start::Chain, Sweep::Serial));
        }
        if self.pinned.is_none() && problem.jobs.len() <= LONG {
            recipes.extend([(Start::Opening, Sweep::Serial), (Start::Arrival, Sweep::Serial)]);
            if problem.is_wide() {
                recipes.extend([(Start::Annealed, Sweep::Serial), (Start::Chain, Sweep::Parallel)]);
            }
        }
        recipes
    }

    /// How many starts go into the rounds.
    fn starts(&self, jobs: usize) -> usize {
        let (most, steps) = (self.effort.starts, self.effort.steps);
        (steps / (jobs + 1)).min(most).min(jobs * most / 64 + 4).max(2)
    }

    fn rounds(&self, contestants: &[Contestant], mut field: Vec<Entry>) -> Vec<Entry> {
        let contestant =
            |entry: &Entry| contestants.iter().find(|known| known.index == entry.problem);
        self.rank(&mut field);
        let Some(leader) = field.first() else { return field };
        let starts = self.starts(contestant(leader).map_or(0, |leader| leader.forwards.jobs.len()));
        let close = field
            .iter()
            .take(FAVOURITES)
            .filter(|entry| self.loss(entry) <= self.loss(leader) * (1.0 + MARGIN));
        let again: Vec<(usize, &Entry)> =
            (field.len()..).zip(close.cycle().take(starts.saturating_sub(FAVOURITES))).collect();
        let begin = |(trial, entry): (usize, &Entry)| {
            Some(self.begin(contestant(entry)?, entry.recipe?, trial))
        };
        let more: Vec<Entry> = again.into_par_iter().filter_map(begin).collect();
        field.extend(more);
        let (mut all, mut width) = (Vec::new(), 2);
        while !field.is_empty() {
            self.rank(&mut field);
            let improve = |(rank, entry)| self.improve(contestant(entry)?, entry, width, rank);
            let next =
                field.par_iter().take(starts / width).enumerate().filter_map(improve).collect();
            all.extend(std::mem::replace(&mut field, next));
            width *= 2;
        }
        all
    }

    fn begin(&self, contestant: &Contestant, recipe: Recipe, trial: usize) -> Entry {
        let rng = &mut stream(self.seed, trial as u64);
        let start = self.pinned.cloned().unwrap_or_else(|| self.layout(contestant, recipe.0, rng));
        let plan = self.sweep(recipe.1, contestant.forwards, &start, 1, 0, rng);
        Entry { problem: contestant.index, plan, recipe: Some(recipe) }
    }

    fn improve(
        &self,
        contestant: &Contestant,
        entry: &Entry,
        width: usize,
        rank: usize,
    ) -> Option<Entry> {
        let (kind, added) = (entry.recipe?.1, entry.plan.gates - contestant.forwards.gates);
        let rng = &mut stream(self.seed, (width << 16 | rank) as u64);
        let mut sweep =
            |problem, start: &Layout| self.sweep(kind, problem, start, width, added, rng);
        let mut plans = vec![entry.plan.clone()];
        if self.pinned.is_none() {
            let start = sweep(&contestant.backwards, &entry.plan.end).end;
            plans.insert(0, sweep(contestant.forwards, &start));
        }
        if plans[0].loss(self.layer_price) >= self.loss(entry) {
            plans.insert(0, sweep(contestant.forwards, &entry.plan.start));
        }
        let loss = |plan: &Plan| plan.loss(self.layer_price);
        let plan = plans.into_iter().min_by(|a, b| loss(a).total_cmp(&loss(b)))?;
        Some(Entry { problem: entry.problem, plan, recipe: entry.recipe })
    }

    fn sweep(
        &self,
        kind: Sweep,
        problem: &Problem,
        start: &Layout,
        width: usize,
        added: i32,
        rng: &mut Rng,
    ) -> Plan {
        match kind {
            Sweep::Serial => serial::sweep(self.graph, problem, start, width, self.layer_price),
            Sweep::Parallel => {
                parallel::sweep(self.graph, problem, start, width, self.layer_price, added, rng)
            }
        }
    }

    fn layout(&self, contestant: &Contestant, start: Start, rng: &mut Rng) -> Layout {
        let (problem, whole) = (contestant.forwards, &contestant.whole);
        let (order, is_ring) = match start {
            Start::Chain => whole.chain(),
            Start::Arrival => (whole.arrivals().to_vec(), false),
            Start::Annealed | Start::Opening => {
                // About as long as two sweeps take. A step looks at all of a qubit's partners.
                let per_qubit =
                    (problem.jobs.len() as f32 * 6.0 / whole.mean_degree().max(4.0)) as usize;
                let ties =
                    if matches!(start, Start::Opening) { &contestant.opening } else { whole };
                return ties.annealed(
                    self.graph,
                    per_qubit.clamp(60, 2000) * whole.arrivals().len(),
                    rng,
                );
            }
        };
        let lines =
            Lines::find(self.graph, order.len(), is_ring, WALK_STEPS_PER_QUBIT * order.len(), rng);
        // A ring far from the right size is no better than a line.
        let fits = is_ring && 4 * lines.ring.len().abs_diff(order.len()) <= order.len();
        threaded(self.graph, if fits { &lines.ring } else { &lines.line }, &order, problem.width)
    }

    fn networks(&self, contestant: &Contestant) -> Vec<Entry> {
        let (problem, order) = (contestant.forwards, contestant.whole.arrivals());
        let is_dense =
            order.len() > 3 && 3.0 * contestant.whole.mean_degree() >= order.len() as f32;
        if !is_dense || self.pinned.is_some() || problem.has_triples() {
            return Vec::new();
        }
        let (steps, rng) = (WALK_STEPS_PER_QUBIT * order.len(), &mut stream(self.seed, 0));
        let line = Lines::find(self.graph, order.len(), false, steps, rng).line;
        let start = threaded(self.graph, &line, order, problem.width);
        let reversals =
            [Reversal::Brick, Reversal::Bubble].into_iter().filter(|_| line.len() == order.len());
        let plans =
            reversals.filter_map(|reversal| network::sweep(problem, &start, &line, reversal));
        plans.map(|plan| Entry { problem: contestant.index, plan, recipe: None }).collect()
    }
}

impl<'a> Contestant<'a> {
    fn new(index: usize, forwards: &'a Problem) -> Self {
        let [whole, opening] = [1.0, FADING].map(|fading| InteractionGraph::of(forwards, fading));
        Self { index, forwards, backwards: forwards.reversed(), whole, opening }
    }
}
