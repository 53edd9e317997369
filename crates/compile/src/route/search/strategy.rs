//! The choice of a layout and a route.
//!
//! The circuit's features name a few kinds of start and sweep. Each is tried once, and the best get
//! the remaining starts. Each round then drops the worse half and sweeps the rest with a wider
//! search. As in SABRE, a sweep backwards from the end often gives a better start.

use qgibbs_support::parallel::map;
use qgibbs_support::random::{Rng, stream};
use rand::RngExt;

use super::embed::{self, Pattern};
use super::graph::CouplingGraph;
use super::lines::{Lines, threaded};
use super::losses::Losses;
use super::network::{self, Reversal};
use super::plan::Plan;
use super::problem::Problem;
use super::qubits::{Layout, Numbered, Physical, Virtual};
use super::ring::quietest_ring;
use super::seeding::InteractionGraph;
use super::serial::Order;
use super::snake::{SHORT_CHAIN, quietest_line};
use super::{parallel, serial};

/// How long a level searches.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// How many starts go into the rounds, if they have at most `jobs` jobs in all.
    starts: usize,
    jobs: usize,
    /// How many times as wide each round's search is as the one before.
    growth: usize,
    /// The search ends once swaps add no more than this share to the gates.
    enough: f32,
    /// How many plans are written out, merged and compared.
    finalists: usize,
    /// The width of the search for the quietest qubits, by which routes are compared.
    pub embeddings: usize,
}

impl Effort {
    /// A calibrated device gets a longer search at the default level: its circuit is meant to run,
    /// and each gate then costs success.
    pub(crate) fn of_level(level: u8, is_calibrated: bool) -> Self {
        let brief =
            Self { starts: 2, jobs: 0, growth: 2, enough: 0.15, finalists: 1, embeddings: 32 };
        let usual = Self {
            starts: 12,
            jobs: 8_000,
            growth: 3,
            enough: 0.02,
            finalists: 2,
            embeddings: 512,
        };
        match level {
            0 | 1 => brief,
            2 if is_calibrated => Self { starts: 24, jobs: 16_000, ..usual },
            2 => usual,
            _ => Self {
                starts: 256,
                jobs: 1_000_000,
                growth: 2,
                enough: 0.0,
                finalists: 6,
                embeddings: 2048,
            },
        }
    }
}

/// How many of the first tries get more starts, if they lose at most this share more than the best.
/// One try is a noisy measure of its kind, by about that much.
const FAVOURITES: usize = 4;
const MARGIN: f32 = 0.3;
/// So many kinds, at the head of each list, win on most circuits.
const LIKELIEST: usize = 2;
/// A circuit with more jobs forgets its start early, so it gets only the likeliest kinds.
const LONG: usize = 20_000;
/// Long circuits have fewer finalists, with about this many gates in all: their plans differ by
/// more than merging changes.
const FINALIST_GATES: usize = 40_000;
/// The steps of annealing for each qubit and job, over the partners that a step looks at. It then
/// takes about as long as two sweeps, of which the parallel one is the dearer.
const ANNEALING: f32 = 6.0;
const WIDE_ANNEALING: f32 = 15.0;
const ANNEALING_STEPS_PER_QUBIT: [usize; 2] = [60, 2000];
/// The steps of annealing for each qubit of a line or ring to start on. More find no better routes.
const SPINE_STEPS: usize = 600;
/// Heavy-hex has a spare qubit beside every other one of a line, so a strip can be this short.
const SHORTEST_STRIP: f32 = 0.6;

/// A way to route one of several equivalent problems.
#[derive(Clone)]
pub(crate) struct Entry {
    pub problem: usize,
    pub plan: Plan,
    recipe: Option<Recipe>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Start {
    /// Each qubit beside its strongest partner, along a line or ring.
    Chain,
    /// Along a line, in the order of first use.
    Arrival,
    /// Along a line and beside it, in the order of the interaction graph's longest extent.
    Strip,
    Annealed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sweep {
    Serial(Order),
    Parallel,
}

type Recipe = (Start, Sweep);

pub(crate) struct Search<'a> {
    pub graph: &'a CouplingGraph,
    pub effort: Effort,
    pub seed: u64,
    /// What a layer of two-qubit gates costs, in gates.
    pub layer_price: f32,
    /// Those of the graph's parts, if they are known and are to be lowered.
    pub losses: Option<&'a Losses>,
    /// The initial layout, if it is given.
    pub pinned: Option<&'a Layout>,
}

/// A problem with what its starts and sweeps need.
struct Subject<'a> {
    index: usize,
    forwards: &'a Problem,
    backwards: Problem,
    ties: InteractionGraph,
    /// The same with its hubs travelling, if the circuit is narrow enough for them to.
    travel: InteractionGraph,
}

impl Search<'_> {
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

    /// The best plans found for `problems`, best first. A problem that cannot cost less than `bound`
    /// is not tried.
    pub(crate) fn run(&self, problems: &[Problem], bound: f32) -> Vec<Entry> {
        let mut order: Vec<usize> = (0..problems.len()).collect();
        order.sort_by_key(|&index| problems[index].gates);
        let (mut subjects, mut field) = (Vec::new(), Vec::<Entry>::new());
        for index in order {
            let problem = &problems[index];
            let best = field.iter().map(|entry| self.loss(entry)).fold(bound, f32::min);
            if problem.least_loss(self.layer_price) < best {
                let subject = Subject::new(index, problem);
                self.rank(&mut field);
                field.extend(self.first_tries(&subject, field.first()));
                subjects.push(subject);
            }
        }
        let mut done = self.rounds(&subjects, field);
        self.rank(&mut done);
        done.dedup_by_key(|entry| (entry.problem, entry.plan.gates, entry.plan.depth));
        let gates = done.first().map_or(0, |best| best.plan.gates as usize);
        let most = (FINALIST_GATES / (gates + 1)).max(1);
        let others = done.split_off(done.len().min(most).min(self.effort.finalists));
        // Each kind of start leaves another shape, and a dearer shape may fit quieter qubits.
        let start = |entry: &Entry| entry.recipe.map(|recipe| recipe.0);
        for entry in others.into_iter().filter(|_| self.losses.is_some()) {
            let is_new = done.iter().all(|known| start(known) != start(&entry));
            if is_new
                && done.len() < most
                && self.loss(&entry) <= self.loss(&done[0]) * (1.0 + MARGIN)
            {
                done.push(entry);
            }
        }
        done
    }

    fn loss(&self, entry: &Entry) -> f32 {
        entry.plan.loss(self.layer_price)
    }

    fn rank(&self, entries: &mut [Entry]) {
        entries.sort_by(|a, b| self.loss(a).total_cmp(&self.loss(b)));
    }

    /// Whether `entry` is so near the lower bound that more search would not pay.
    fn suffices(&self, subject: &Subject, entry: &Entry) -> bool {
        self.loss(entry)
            <= subject.forwards.least_loss(self.layer_price) * (1.0 + self.effort.enough)
    }

    /// The kinds that suit a circuit, the likeliest first.
    fn recipes(&self, problem: &Problem) -> Vec<Recipe> {
        use Start::*;
        let [nearest, written] = [Order::Nearest, Order::Written].map(Sweep::Serial);
        let suited = if problem.is_wide() { Sweep::Parallel } else { nearest };
        let mut recipes = vec![(Chain, nearest), (Annealed, suited)];
        // Where most gates commute, the order in which they were written often has a pattern that
        // a choice of the nearest gate destroys.
        recipes.extend(problem.commutes_widely().then_some((Arrival, written)));
        if problem.jobs.len() <= LONG {
            recipes.push((Arrival, nearest));
            match problem.is_wide() {
                true => recipes.extend([(Chain, suited), (Annealed, nearest)]),
                false => recipes.push((Strip, nearest)),
            }
        }
        if self.pinned.is_some() {
            let sweeps = [nearest, written, Sweep::Parallel].into_iter();
            let is_used = |sweep: &Sweep| recipes.iter().any(|recipe| recipe.1 == *sweep);
            return sweeps.filter(is_used).map(|sweep| (Chain, sweep)).collect();
        }
        recipes
    }

    /// Once there is a `leader` for another form, only the likeliest kinds and its own are tried.
    fn first_tries(&self, subject: &Subject, leader: Option<&Entry>) -> Vec<Entry> {
        let mut recipes = self.recipes(subject.forwards);
        if let Some(leader) = leader {
            let unlikely = recipes.split_off(LIKELIEST.min(recipes.len()));
            recipes.extend(unlikely.into_iter().filter(|&recipe| Some(recipe) == leader.recipe));
        }
        let mut tries = vec![self.begin(subject, recipes[0], 0)];
        if !self.suffices(subject, &tries[0]) {
            let others = recipes.into_iter().enumerate().skip(1);
            tries.extend(map(others, |(trial, recipe)| self.begin(subject, recipe, trial)));
            tries.extend(self.networks(subject));
        }
        tries
    }

    fn rounds(&self, subjects: &[Subject], mut field: Vec<Entry>) -> Vec<Entry> {
        let subject = |entry: &Entry| {
            subjects.iter().find(|known| known.index == entry.problem).expect("it was tried")
        };
        self.rank(&mut field);
        let Some(leader) = field.first().filter(|&best| !self.suffices(subject(best), best)) else {
            return field;
        };
        let starts =
            (self.effort.jobs / subject(leader).forwards.jobs.len()).clamp(2, self.effort.starts);
        let reach = self.loss(leader) * (1.0 + MARGIN);
        let (mut all, mut field): (Vec<_>, Vec<_>) =
            field.into_iter().partition(|entry| entry.recipe.is_none() || self.loss(entry) > reach);
        let favourites =
            field.iter().take(FAVOURITES).cycle().take(starts.saturating_sub(FAVOURITES));
        let again: Vec<(usize, &Entry)> = (all.len() + field.len()..).zip(favourites).collect();
        let begin = |(trial, entry): (usize, &Entry)| {
            Some(self.begin(subject(entry), entry.recipe?, trial))
        };
        let more: Vec<Entry> = map(again, begin).into_iter().flatten().collect();
        field.extend(more);
        let (mut width, mut kept) = (2, starts / 2);
        loop {
            self.rank(&mut field);
            field.dedup_by_key(|entry| (entry.problem, entry.plan.gates, entry.plan.depth));
            if kept == 0 || field.first().is_none_or(|best| self.suffices(subject(best), best)) {
                return [all, field].concat();
            }
            let improve = |(rank, entry)| self.improve(subject(entry), entry, width, rank);
            let next =
                map(field.iter().take(kept).enumerate(), improve).into_iter().flatten().collect();
            all.extend(std::mem::replace(&mut field, next));
            (width, kept) = (width * self.effort.growth, kept / 2);
        }
    }

    fn begin(&self, subject: &Subject, recipe: Recipe, trial: usize) -> Entry {
        let rng = &mut stream(self.seed, trial as u64);
        let start = self.pinned.cloned().unwrap_or_else(|| self.layout(subject, recipe.0, rng));
        let plan = self.sweep(recipe.1, subject.forwards, &start, 1, 0, rng);
        Entry { problem: subject.index, plan, recipe: Some(recipe) }
    }

    fn improve(
        &self,
        subject: &Subject,
        entry: &Entry,
        width: usize,
        rank: usize,
    ) -> Option<Entry> {
        let (kind, added) = (entry.recipe?.1, entry.plan.gates - subject.forwards.gates);
        let rng = &mut stream(self.seed, (width << 16 | rank) as u64);
        let mut sweep =
            |problem, start: &Layout| self.sweep(kind, problem, start, width, added, rng);
        let mut plans = vec![entry.plan.clone()];
        if self.pinned.is_none() {
            let start = sweep(&subject.backwards, &entry.plan.end).end;
            plans.insert(0, sweep(subject.forwards, &start));
        }
        if plans[0].loss(self.layer_price) >= self.loss(entry) {
            plans.insert(0, sweep(subject.forwards, &entry.plan.start));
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
        let (graph, layer_price) = (self.graph, self.layer_price);
        match kind {
            Sweep::Serial(order) => serial::sweep(graph, problem, start, order, width, layer_price),
            Sweep::Parallel => {
                parallel::sweep(graph, problem, start, width, layer_price, added, rng)
            }
        }
    }

    fn layout(&self, subject: &Subject, start: Start, rng: &mut Rng) -> Layout {
        let Subject { forwards: problem, ties, travel, .. } = subject;
        let along = |order: &[Virtual], length: usize, is_ring: bool, rng: &mut Rng| {
            threaded(self.graph, &self.spine(problem, length, is_ring, rng), order, problem.width)
        };
        let count = ties.arrivals().len();
        match start {
            Start::Chain => {
                let (order, is_ring) = ties.chain();
                along(&order, count, is_ring, rng)
            }
            Start::Arrival => along(ties.arrivals(), count, false, rng),
            Start::Strip => {
                let length = (count as f32 * rng.random_range(SHORTEST_STRIP..1.0)).ceil();
                along(&travel.by_position(), length as usize, false, rng)
            }
            Start::Annealed => {
                let [fewest, most] = ANNEALING_STEPS_PER_QUBIT;
                let per_job = if problem.is_wide() { WIDE_ANNEALING } else { ANNEALING };
                let steps =
                    (problem.jobs.len() as f32 * per_job / ties.mean_degree().max(4.0)) as usize;
                travel.annealed(self.graph, steps.clamp(fewest, most) * count, rng)
            }
        }
    }

    /// A line or ring of about `length` couplers. Once a long one has branches it fits few other
    /// places, so it must start on quiet qubits.
    fn spine(
        &self,
        problem: &Problem,
        length: usize,
        is_ring: bool,
        rng: &mut Rng,
    ) -> Vec<Physical> {
        let Lines { line, ring } = Lines::find(self.graph, length, is_ring, rng);
        // A ring that is off by over a quarter is no better than a line.
        let is_ring = is_ring && 4 * ring.len().abs_diff(length) <= length;
        let spine = if is_ring { ring } else { line };
        let Some(losses) = self.losses.filter(|_| spine.len() > SHORT_CHAIN) else { return spine };
        // A gate comes with a pulse on each of its qubits, and each qubit is read once.
        let gates = f64::from(problem.gates) / length as f64;
        let (links, steps) = (losses.per_link(gates, 2.0 * gates, 1.0), SPINE_STEPS * length);
        match is_ring {
            true => quietest_ring(&spine, length, self.graph, &links, steps, rng),
            false => quietest_line(&spine, self.graph, &links, steps, rng),
        }
    }

    /// Swap networks, if each qubit meets a third of the others.
    fn networks(&self, subject: &Subject) -> Vec<Entry> {
        let (problem, order) = (subject.forwards, subject.ties.arrivals());
        let is_dense = order.len() > 3 && 3.0 * subject.ties.mean_degree() >= order.len() as f32;
        if !is_dense || self.pinned.is_some() || problem.has_triples() {
            return Vec::new();
        }
        let line = Lines::find(self.graph, order.len(), false, &mut stream(self.seed, 0)).line;
        let start = threaded(self.graph, &line, order, problem.width);
        let reversals =
            [Reversal::Brick, Reversal::Bubble].into_iter().filter(|_| line.len() == order.len());
        let plans =
            reversals.filter_map(|reversal| network::sweep(problem, &start, &line, reversal));
        plans.map(|plan| Entry { problem: subject.index, plan, recipe: None }).collect()
    }
}

impl<'a> Subject<'a> {
    fn new(index: usize, forwards: &'a Problem) -> Self {
        let ties = InteractionGraph::of(forwards);
        let travel = if forwards.is_wide() { ties.clone() } else { ties.with_travellers(forwards) };
        Self { index, forwards, backwards: forwards.reversed(), ties, travel }
    }
}
