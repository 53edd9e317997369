//! One sweep over a circuit: a beam search for the swaps that bring each gate's qubits together.
//!
//! As in SABRE, a choice is scored by the distances of the gates that follow. Unlike there, every
//! step runs one gate, along shortest paths, so a sweep always ends, and its states can be compared.

use super::fabric::{CouplingGraph, Site};
use super::problem::{Job, Problem, Shape};
use super::state::{Move, State};
use super::triple;

/// How many of the coming gates a choice is scored by.
const LOOKAHEAD: usize = 20;
/// What each swap that the next gate on a wire still needs counts for, in two-qubit gates.
const FIRST_WEIGHT: f32 = 1.3;
/// Each later gate on the wire counts this share of the one before.
const DECAY: f32 = 0.75;
/// How many equally near gates are tried as the next.
const CHOICES: usize = 2;
/// Farther than this, one shortest path stands for all: a grid has too many.
const FORK_DISTANCE: u16 = 3;

/// The cheapest way through the circuit that a sweep found.
#[derive(Clone)]
pub(super) struct Plan {
    /// Two-qubit gates that routing adds.
    pub(super) cost: i32,
    /// The site of each wire before the first move and after the last.
    pub(super) start: Vec<Site>,
    pub(super) end: Vec<Site>,
    pub(super) moves: Vec<Move>,
}

impl Plan {
    pub(super) fn without_swaps(start: Vec<Site>, jobs: usize) -> Self {
        Self {
            cost: 0,
            end: start.clone(),
            start,
            moves: (0..jobs as u32).map(Move::Run).collect(),
        }
    }
}

/// Routes `problem` from the layout `start`, keeping the `width` best states at each step.
pub(super) fn sweep(
    fabric: &CouplingGraph,
    problem: &Problem,
    start: &[Site],
    width: usize,
) -> Plan {
    let mut beam = vec![State::new(fabric.len(), start)];
    let mut next: Vec<State> = Vec::new();
    // Each move of each state kept, with the position of the move before it.
    let mut trail: Vec<(Move, Option<u32>)> = Vec::new();
    let mut search = Search::new(fabric, problem, width);
    for _ in &problem.jobs {
        search.best.clear();
        search.pool.clear();
        for (parent, state) in beam.iter_mut().enumerate() {
            search.parent = parent;
            search.expand(state);
        }
        next.resize_with(search.best.len(), State::default);
        for (state, candidate) in next.iter_mut().zip(&search.best) {
            state.copy_from(&beam[candidate.parent]);
            for &step in &search.pool[candidate.moves.clone()] {
                state.play(step, fabric, problem);
                trail.push((step, state.last_move));
                state.last_move = Some(trail.len() as u32 - 1);
            }
            state.cost = candidate.cost;
        }
        std::mem::swap(&mut beam, &mut next);
    }
    let best = &beam[0];
    let positions = std::iter::successors(best.last_move, |&at| trail[at as usize].1);
    let mut moves: Vec<Move> = positions.map(|at| trail[at as usize].0).collect();
    moves.reverse();
    Plan { cost: best.cost, start: start.to_vec(), end: best.layout().to_vec(), moves }
}

struct Candidate {
    score: f32,
    cost: i32,
    hash: u64,
    parent: usize,
    /// Its moves, in the pool.
    moves: std::ops::Range<usize>,
}

struct Search<'a> {
    fabric: &'a CouplingGraph,
    problem: &'a Problem,
    width: usize,
    /// The best successors so far, best first.
    best: Vec<Candidate>,
    pool: Vec<Move>,
    parent: usize,
    /// The job being tried, and the moves tried for it.
    job: u32,
    moves: Vec<Move>,
    /// The coming gates and how much their distances count.
    pairs: Vec<([u16; 2], f32)>,
    triples: Vec<([u16; 3], f32)>,
    /// For each wire, the weight of the next gate on it.
    weights: Vec<f32>,
    ready: Vec<(u16, u32)>,
}

impl<'a> Search<'a> {
    fn new(fabric: &'a CouplingGraph, problem: &'a Problem, width: usize) -> Self {
        Self {
            fabric,
            problem,
            width,
            best: Vec::new(),
            pool: Vec::new(),
            parent: 0,
            job: 0,
            moves: Vec::new(),
            pairs: Vec::new(),
            triples: Vec::new(),
            weights: vec![1.0; problem.wires],
            ready: Vec::new(),
        }
    }

    fn job(&self) -> &'a Job {
        &self.problem.jobs[self.job as usize]
    }

    /// Offers the ways to run each of the first few ready jobs that need the fewest swaps.
    fn expand(&mut self, state: &mut State) {
        self.ready.clear();
        for index in state.pending(self.problem) {
            let job = &self.problem.jobs[index as usize];
            if state.is_ready(index, job) {
                let [a, b, c] = job.wires;
                let swaps = match job.shape {
                    Shape::Anywhere => 0,
                    Shape::Pair { .. } => self.gap(state, [a, b]),
                    Shape::Triple => self.spread(state, [a, b, c]),
                };
                self.ready.push((swaps, index));
            }
        }
        self.ready.sort_unstable();
        let fewest = self.ready[0].0;
        for choice in 0..self.ready.len().min(CHOICES) {
            let (swaps, index) = self.ready[choice];
            if swaps > fewest {
                break;
            }
            self.job = index;
            self.look_ahead(state);
            let [a, b, c] = self.job().wires;
            match self.job().shape {
                Shape::Anywhere => return self.offer_run(state, Move::Run(index), 0),
                Shape::Pair { .. } => self.approach(state, [a, b], None, true),
                Shape::Triple if swaps == 0 => self.run_triple(state),
                Shape::Triple => {
                    for [x, y, z] in [[a, b, c], [b, c, a], [c, a, b]] {
                        let others = self.gap(state, [x, z]).max(self.gap(state, [y, z]));
                        if self.gap(state, [x, y]) <= others {
                            self.approach(state, [x, y], Some(z), true);
                        }
                    }
                }
            }
        }
    }

    /// Lists the gates after this job, each counting less than those before it on its wires.
    fn look_ahead(&mut self, state: &State) {
        self.pairs.clear();
        self.triples.clear();
        self.weights.fill(FIRST_WEIGHT);
        let coming = state.pending(self.problem).filter(|&index| index != self.job);
        for index in coming.take(LOOKAHEAD) {
            let job = &self.problem.jobs[index as usize];
            let [a, b, c] = job.wires;
            let slots @ [x, y, z] = [usize::from(a), usize::from(b), usize::from(c)];
            let weight = self.weights[x].min(self.weights[y]).min(self.weights[z]);
            match job.shape {
                Shape::Anywhere => continue,
                Shape::Pair { .. } => self.pairs.push(([a, b], weight)),
                Shape::Triple => self.triples.push(([a, b, c], weight)),
            }
            slots.iter().for_each(|&wire| self.weights[wire] = weight * DECAY);
        }
    }

    /// The swaps that make two wires neighbours.
    #[inline(always)]
    fn gap(&self, state: &State, [a, b]: [u16; 2]) -> u16 {
        self.fabric.distance(state.site(a), state.site(b)) - 1
    }

    /// About the swaps that put three wires on a path.
    #[inline(always)]
    fn spread(&self, state: &State, [a, b, c]: [u16; 3]) -> u16 {
        // Written out, because `array::map` is not inlined here and this is the hottest line.
        let (x, y, z) = (self.gap(state, [a, b]), self.gap(state, [b, c]), self.gap(state, [c, a]));
        x + y + z - x.max(y).max(z)
    }

    fn with_swap(
        &mut self,
        state: &mut State,
        sites: [Site; 2],
        then: impl FnOnce(&mut Self, &mut State),
    ) {
        let (step, undo) = state.swap(sites, &self.problem.prices);
        self.moves.push(step);
        then(self, state);
        self.moves.pop();
        state.undo(undo);
    }

    /// Tries each place where `a` and `b` can meet, moving `a` first and then `b`.
    fn approach(&mut self, state: &mut State, [a, b]: [u16; 2], third: Option<u16>, move_a: bool) {
        let (fabric, sites) = (self.fabric, [state.site(a), state.site(b)]);
        let distance = fabric.distance(sites[0], sites[1]);
        if distance == 1 {
            return match third {
                Some(third) => self.join(state, third, sites),
                None => self.run_pair(state, sites),
            };
        }
        if distance == 2 && self.moves.is_empty() {
            self.bridge(state, sites);
        }
        let forks = if distance <= FORK_DISTANCE { usize::MAX } else { 1 };
        for mover in usize::from(!move_a)..2 {
            for step in fabric.steps(sites[mover], sites[1 - mover]).take(forks) {
                self.with_swap(state, [sites[mover], step], |search, state| {
                    search.approach(state, [a, b], third, mover == 0);
                });
            }
        }
    }

    /// Walks `wire` up to the nearer of two neighbouring sites.
    fn join(&mut self, state: &mut State, wire: u16, pair: [Site; 2]) {
        let (fabric, from) = (self.fabric, state.site(wire));
        let distances = pair.map(|site| fabric.distance(from, site));
        let nearer = usize::from(distances[1] < distances[0]);
        if distances[nearer] == 1 {
            return self.run_triple(state);
        }
        let forks = if distances[nearer] <= FORK_DISTANCE { usize::MAX } else { 1 };
        for step in fabric.steps(from, pair[nearer]).take(forks) {
            self.with_swap(state, [from, step], |search, state| search.join(state, wire, pair));
        }
    }

    fn run_pair(&mut self, state: &mut State, sites: [Site; 2]) {
        let Shape::Pair { with_swap, .. } = self.job().shape else { return };
        self.offer_run(state, Move::Run(self.job), 0);
        // A swap straight after a gate on the same pair merges with it and is cheap.
        if with_swap < self.problem.prices.swap {
            state.exchange(sites);
            self.moves.push(Move::Run(self.job));
            self.offer_run(state, Move::Swap(sites), with_swap);
            self.moves.pop();
            state.exchange(sites);
        }
    }

    /// Runs a CZ across one site in between, moving nothing.
    fn bridge(&mut self, state: &State, [from, to]: [Site; 2]) {
        if let Shape::Pair { bridgeable: true, .. } = self.job().shape {
            for via in self.fabric.steps(from, to) {
                let price = self.problem.prices.cz * if state.is_vacant(via) { 2 } else { 3 };
                self.offer_run(state, Move::Bridge(self.job, via), price);
            }
        }
    }

    fn run_triple(&mut self, state: &mut State) {
        let path = triple::path(self.fabric, self.job().wires.map(|wire| state.site(wire)));
        for (index, network) in triple::networks().iter().enumerate() {
            let swaps = || network.swaps.iter().map(|&k| [path[k], path[k + 1]]);
            swaps().for_each(|sites| state.exchange(sites));
            let price = self.problem.prices.cz * network.extra_gates();
            self.offer_run(state, Move::Triple(self.job, index as u8), price);
            swaps().rev().for_each(|sites| state.exchange(sites));
        }
    }

    /// Keeps the moves so far and `last` if they are among the best.
    fn offer_run(&mut self, state: &State, last: Move, price: i32) {
        let cost = state.cost + price;
        let full = self.best.len() == self.width;
        let bar = if full { self.best[self.width - 1].score } else { f32::INFINITY };
        if cost as f32 >= bar {
            return;
        }
        let mut score = cost as f32;
        for &(wires, weight) in &self.pairs {
            score += weight * f32::from(self.gap(state, wires));
        }
        for &(wires, weight) in &self.triples {
            if score >= bar {
                return;
            }
            score += weight * f32::from(self.spread(state, wires));
        }
        if score >= bar {
            return;
        }
        let hash = state.hash_after(self.job);
        match self.best.iter().position(|known| known.hash == hash) {
            Some(twin) if self.best[twin].score <= score => return,
            Some(twin) => drop(self.best.remove(twin)),
            None if full => drop(self.best.pop()),
            None => {}
        }
        let first = self.pool.len();
        self.pool.extend(&self.moves);
        self.pool.push(last);
        let moves = first..self.pool.len();
        let rank = self.best.partition_point(|known| known.score <= score);
        self.best.insert(rank, Candidate { score, cost, hash, parent: self.parent, moves });
    }
}
