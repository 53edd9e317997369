//! A sweep for narrow circuits: a beam search that runs one gate a step.
//!
//! As in SABRE, a choice is scored by the distances of the gates that follow. Unlike there, every
//! step runs one gate, along shortest paths, so a sweep always ends, and its states can be compared.

use std::ops::Range;

use super::graph::CouplingGraph;
use super::plan::{Move, Plan, Trail};
use super::problem::{Adjacency, Job, Problem};
use super::qubits::{Layout, PerQubit, Physical, Virtual, hash_of_job};
use super::state::{State, bridge_price};
use super::triple;

/// How many of the coming gates a choice is scored by. Twice as many gain nothing.
const LOOKAHEAD: usize = 16;
/// What each swap that the next gate on a qubit still needs counts for, in two-qubit gates: a
/// swap takes three, or one if it merges with a gate.
const FIRST_WEIGHT: f32 = 2.0;
/// Each later gate on the qubit counts this share of the one before, as other swaps come between.
const DECAY: f32 = 0.55;
/// Farther than this, one shortest path stands for all: a grid has too many.
const FORK_DISTANCE: u16 = 3;
/// The most that all layers count for, as a share of all gates. Depth tells little until a choice
/// is long past, so gates must lead the way.
const MOST_FOR_DEPTH: f32 = 0.3;

/// Which of the jobs that can run is run next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Order {
    /// The one that needs the fewest swaps.
    Nearest,
    Written,
}

/// Routes `problem` from the layout `start`, keeping the `width` best states at each step.
pub(super) fn sweep(
    graph: &CouplingGraph,
    problem: &Problem,
    start: &Layout,
    order: Order,
    width: usize,
    layer_price: f32,
) -> Plan {
    let (mut beam, mut next) = (vec![State::new(graph, problem, start)], Vec::<State>::new());
    let mut trail = Trail::new();
    let mut search = Search::new(graph, problem, width, layer_price);
    for _ in &problem.jobs {
        search.pool.clear();
        search.origin = (beam[0].added, beam[0].depth);
        for (parent, state) in beam.iter_mut().enumerate() {
            search.parent = parent;
            search.expand(state, order);
        }
        let successors = search.shortlist.drain();
        next.resize_with(successors.len(), || beam[0].clone());
        for (state, (parent, moves)) in next.iter_mut().zip(successors) {
            state.copy_from(&beam[parent]);
            for &step in &search.pool[moves] {
                state.play(step, graph, problem);
                trail.extend(&mut state.last_move, step);
            }
        }
        std::mem::swap(&mut beam, &mut next);
    }
    let State { layout, added, depth, last_move, .. } = beam.swap_remove(0);
    let moves = trail.up_to(last_move);
    Plan { gates: problem.gates + added, depth, start: start.clone(), end: layout, moves }
}

/// A state's position in the beam, and the moves in the pool that follow it.
type Successor = (usize, Range<usize>);

/// The few best successors so far, best first, no two of the same state.
struct Shortlist {
    width: usize,
    ranks: Vec<(f32, u64, Successor)>,
    /// The score that an offer must beat.
    bar: f32,
}

impl Shortlist {
    fn new(width: usize) -> Self {
        Self { width, ranks: Vec::with_capacity(width + 1), bar: f32::INFINITY }
    }

    /// Takes an offer below the bar. `hash` identifies the state that it leads to.
    #[inline]
    fn offer(&mut self, score: f32, hash: u64, successor: impl FnOnce() -> Successor) {
        match self.ranks.iter().position(|known| known.1 == hash) {
            Some(twin) if self.ranks[twin].0 <= score => return,
            Some(twin) => drop(self.ranks.remove(twin)),
            None => self.ranks.truncate(self.width - 1),
        }
        let rank = self.ranks.partition_point(|known| known.0 <= score);
        self.ranks.insert(rank, (score, hash, successor()));
        if self.ranks.len() == self.width {
            self.bar = self.ranks[self.width - 1].0;
        }
    }

    fn drain(&mut self) -> impl ExactSizeIterator<Item = Successor> {
        self.bar = f32::INFINITY;
        self.ranks.drain(..).map(|(_, _, successor)| successor)
    }
}

struct Search<'a> {
    graph: &'a CouplingGraph,
    problem: &'a Problem,
    /// What a gate and a layer count for, such that a typical gate and its share of a layer make 1.
    per_gate: f32,
    per_layer: f32,
    /// The gates and depth from which scores are measured, which keeps them small and exact.
    origin: (i32, i32),
    shortlist: Shortlist,
    pool: Vec<Move>,
    parent: usize,
    /// The job being tried, and the moves tried for it.
    job: u32,
    moves: Vec<Move>,
    /// The coming gates and how much their distances count.
    pairs: Vec<([Virtual; 2], f32)>,
    triples: Vec<([Virtual; 3], f32)>,
    /// The jobs that were done, and the one tried, when those were listed.
    listed: Option<((u32, u64), u32)>,
    /// For each qubit, the weight of the next gate on it.
    weights: PerQubit<Virtual, f32>,
}

impl<'a> Search<'a> {
    fn new(graph: &'a CouplingGraph, problem: &'a Problem, width: usize, layer_price: f32) -> Self {
        let layers_per_gate = (problem.depth.max(1) as f32) / problem.gates.max(1) as f32;
        let layer_price = layer_price.min(MOST_FOR_DEPTH / layers_per_gate);
        let per_gate = 1.0 / (1.0 + layer_price * layers_per_gate);
        Self {
            graph,
            problem,
            per_gate,
            per_layer: layer_price * per_gate,
            origin: (0, 0),
            shortlist: Shortlist::new(width),
            pool: Vec::new(),
            parent: 0,
            job: 0,
            moves: Vec::new(),
            pairs: Vec::new(),
            triples: Vec::new(),
            listed: None,
            weights: PerQubit::filled(problem.width, 1.0),
        }
    }

    fn job(&self) -> &'a Job {
        &self.problem.jobs[self.job as usize]
    }

    /// The job to run next: the first of those that need the fewest swaps, or just the first.
    fn next_job(&self, state: &State, order: Order) -> u32 {
        let mut best = (u16::MAX, 0);
        for index in state.pending(self.problem) {
            let job = &self.problem.jobs[index as usize];
            if state.is_ready(index, job) {
                let [a, b, c] = job.qubits;
                let swaps = match job.adjacency {
                    Adjacency::Anywhere => 0,
                    Adjacency::Pair { .. } => self.gap(state, [a, b]),
                    Adjacency::Triple => self.spread(state, [a, b, c]),
                };
                best = best.min((swaps, index));
                if swaps == 0 || order == Order::Written {
                    break;
                }
            }
        }
        best.1
    }

    /// Offers the ways to run the next job.
    fn expand(&mut self, state: &mut State, order: Order) {
        self.job = self.next_job(state, order);
        self.look_ahead(state);
        let [a, b, c] = self.job().qubits;
        match self.job().adjacency {
            Adjacency::Anywhere => self.offer(state, Move::Run(self.job), 0, &[]),
            Adjacency::Pair { .. } => self.approach(state, [a, b], None, true),
            Adjacency::Triple if self.spread(state, [a, b, c]) == 0 => self.run_triple(state),
            Adjacency::Triple => {
                for [x, y, z] in [[a, b, c], [b, c, a], [c, a, b]] {
                    let others = self.gap(state, [x, z]).max(self.gap(state, [y, z]));
                    if self.gap(state, [x, y]) <= others {
                        self.approach(state, [x, y], Some(z), true);
                    }
                }
            }
        }
    }

    /// Lists the gates after this job, each counting less than those before it on its qubits.
    fn look_ahead(&mut self, state: &State) {
        // The states of a beam have mostly done the same jobs.
        let progress = Some((state.progress(), self.job));
        if std::mem::replace(&mut self.listed, progress) == progress {
            return;
        }
        self.pairs.clear();
        self.triples.clear();
        self.weights.fill(FIRST_WEIGHT);
        let coming = state.pending(self.problem).filter(|&index| index != self.job);
        for index in coming.take(LOOKAHEAD) {
            let job = &self.problem.jobs[index as usize];
            let [a, b, c] = job.qubits;
            let weight = match job.adjacency {
                Adjacency::Anywhere => continue,
                Adjacency::Pair { .. } => {
                    let weight = self.weights[a].min(self.weights[b]);
                    self.pairs.push(([a, b], weight));
                    weight
                }
                Adjacency::Triple => {
                    let weight = self.weights[a].min(self.weights[b]).min(self.weights[c]);
                    self.triples.push(([a, b, c], weight));
                    weight
                }
            };
            job.meeting().iter().for_each(|&qubit| self.weights[qubit] = weight * DECAY);
        }
    }

    /// The swaps that make two qubits neighbours.
    #[inline(always)]
    fn gap(&self, state: &State, [a, b]: [Virtual; 2]) -> u16 {
        self.graph.distance(state.layout.place(a), state.layout.place(b)) - 1
    }

    /// About the swaps that put three qubits on a path.
    #[inline(always)]
    fn spread(&self, state: &State, [a, b, c]: [Virtual; 3]) -> u16 {
        // Written out, because `array::map` is not inlined here and this is the hottest line.
        let (x, y, z) = (self.gap(state, [a, b]), self.gap(state, [b, c]), self.gap(state, [c, a]));
        x + y + z - x.max(y).max(z)
    }

    fn with_swap(
        &mut self,
        state: &mut State,
        pair: [Physical; 2],
        then: impl FnOnce(&mut Self, &mut State),
    ) {
        let (step, undo) = state.swap(pair, &self.problem.prices);
        self.moves.push(step);
        then(self, state);
        self.moves.pop();
        state.undo(undo);
    }

    /// Tries each place where `a` and `b` can meet, moving `a` first and then `b`.
    fn approach(
        &mut self,
        state: &mut State,
        [a, b]: [Virtual; 2],
        third: Option<Virtual>,
        move_a: bool,
    ) {
        let (graph, ends) = (self.graph, [state.layout.place(a), state.layout.place(b)]);
        let distance = graph.distance(ends[0], ends[1]);
        if distance == 1 {
            return match third {
                Some(third) => self.join(state, third, ends),
                None => self.run_pair(state, ends),
            };
        }
        if distance == 2 && self.moves.is_empty() {
            self.bridge(state, ends);
        }
        let forks = if distance <= FORK_DISTANCE { usize::MAX } else { 1 };
        for mover in usize::from(!move_a)..2 {
            for step in graph.steps(ends[mover], ends[1 - mover]).take(forks) {
                self.with_swap(state, [ends[mover], step.to], |search, state| {
                    search.approach(state, [a, b], third, mover == 0);
                });
            }
        }
    }

    /// Walks `qubit` up to the nearer of two neighbours.
    fn join(&mut self, state: &mut State, qubit: Virtual, pair: [Physical; 2]) {
        let (graph, from) = (self.graph, state.layout.place(qubit));
        let distances = [graph.distance(from, pair[0]), graph.distance(from, pair[1])];
        let nearer = usize::from(distances[1] < distances[0]);
        if distances[nearer] == 1 {
            return self.run_triple(state);
        }
        let forks = if distances[nearer] <= FORK_DISTANCE { usize::MAX } else { 1 };
        for step in graph.steps(from, pair[nearer]).take(forks) {
            self.with_swap(state, [from, step.to], |search, state| search.join(state, qubit, pair));
        }
    }

    fn run_pair(&mut self, state: &mut State, pair: [Physical; 2]) {
        let Adjacency::Pair { with_swap, .. } = self.job().adjacency else { return };
        self.offer(state, Move::Run(self.job), 0, &pair);
        // A swap straight after a gate on the same pair merges with it and is cheap.
        if with_swap < self.problem.prices.swap {
            state.exchange(pair);
            self.moves.push(Move::Run(self.job));
            self.offer(state, Move::Swap(pair), with_swap, &pair);
            self.moves.pop();
            state.exchange(pair);
        }
    }

    /// Runs a CZ across one qubit in between, moving nothing.
    fn bridge(&mut self, state: &State, [from, to]: [Physical; 2]) {
        if let Adjacency::Pair { bridgeable: true, .. } = self.job().adjacency {
            for via in self.graph.steps(from, to).map(|step| step.to) {
                let price = bridge_price(&state.layout, via, &self.problem.prices);
                self.offer(state, Move::Bridge(self.job, via), price, &[from, via, to]);
            }
        }
    }

    fn run_triple(&mut self, state: &mut State) {
        let ([a, b, c], layout) = (self.job().qubits, &state.layout);
        let path = self.graph.path([layout.place(a), layout.place(b), layout.place(c)]);
        for (index, network) in triple::networks().iter().enumerate() {
            let swaps = || network.swaps.iter().map(|&k| [path[k], path[k + 1]]);
            swaps().for_each(|pair| state.exchange(pair));
            let price = self.problem.prices.cz * network.extra_gates();
            self.offer(state, Move::Triple(self.job, index as u8), price, &path);
            swaps().rev().for_each(|pair| state.exchange(pair));
        }
    }

    /// Keeps the moves so far and `last`, which adds `price` to the job on `qubits`, if they are
    /// among the best.
    fn offer(&mut self, state: &State, last: Move, price: i32, qubits: &[Physical]) {
        let end = state.free_at(qubits) + self.job().gates + price;
        let (added, depth) =
            (state.added + price - self.origin.0, state.depth.max(end) - self.origin.1);
        let mut score = self.per_gate * added as f32 + self.per_layer * depth as f32;
        let bar = self.shortlist.bar;
        if score >= bar {
            return;
        }
        for &(qubits, weight) in &self.pairs {
            score += weight * f32::from(self.gap(state, qubits));
        }
        for &(qubits, weight) in &self.triples {
            if score >= bar {
                return;
            }
            score += weight * f32::from(self.spread(state, qubits));
        }
        if score < bar {
            self.shortlist.offer(score, state.hash ^ hash_of_job(self.job), || {
                let first = self.pool.len();
                self.pool.extend(&self.moves);
                self.pool.push(last);
                (self.parent, first..self.pool.len())
            });
        }
    }
}
