//! Where a serial sweep stands: the layout, the jobs done and what the next swaps would cost.

use super::graph::CouplingGraph;
use super::plan::Move;
use super::problem::{Adjacency, Job, Prices, Problem, WINDOW};
use super::qubits::{Layout, PerQubit, Physical, hash_of_job};
use super::triple;

/// The last thing that happened on a qubit.
#[derive(Clone, Copy, PartialEq)]
enum Past {
    Untouched,
    Other,
    /// A gate with this partner, into which a swap would merge at this price.
    Gate(Physical, i8),
}

#[derive(Clone)]
pub(super) struct State {
    pub layout: Layout,
    /// With when it ended, in two-qubit gates.
    past: PerQubit<Physical, (Past, i32)>,
    /// The first job not done, and a bit for each job done from there on.
    first: u32,
    done: u64,
    /// Identifies the layout and the set of jobs done.
    pub hash: u64,
    /// The gates that routing has added.
    pub added: i32,
    pub depth: i32,
    pub last_move: Option<u32>,
}

pub(super) struct Undo {
    pair: [Physical; 2],
    past: [(Past, i32); 2],
    added: i32,
}

impl State {
    pub(super) fn new(graph: &CouplingGraph, problem: &Problem, layout: &Layout) -> Self {
        let past = if problem.is_pinned { Past::Other } else { Past::Untouched };
        let (layout, past) = (layout.clone(), PerQubit::filled(graph.len(), (past, 0)));
        Self { layout, past, first: 0, done: 0, hash: 0, added: 0, depth: 0, last_move: None }
    }

    /// Becomes a copy of `other` without allocating.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.layout.copy_from(&other.layout);
        self.past.copy_from(&other.past);
        (self.first, self.done, self.hash) = (other.first, other.done, other.hash);
        (self.added, self.depth, self.last_move) = (other.added, other.depth, other.last_move);
    }

    /// Identifies the set of jobs done.
    pub(super) fn progress(&self) -> (u32, u64) {
        (self.first, self.done)
    }

    /// The jobs of the window that are not done, in order.
    #[inline]
    pub(super) fn pending(&self, problem: &Problem) -> impl Iterator<Item = u32> + use<> {
        let span = (problem.jobs.len() - self.first as usize).min(WINDOW);
        let (first, mut left) = (self.first, !self.done & u64::MAX >> (WINDOW - span));
        std::iter::from_fn(move || {
            let offset = (left != 0).then(|| left.trailing_zeros())?;
            left &= left - 1;
            Some(first + offset)
        })
    }

    #[inline]
    pub(super) fn is_ready(&self, index: u32, job: &Job) -> bool {
        job.waits_for.unbounded_shr(WINDOW as u32 - (index - self.first)) & !self.done == 0
    }

    /// When all of `qubits` are free.
    #[inline(always)]
    pub(super) fn free_at(&self, qubits: &[Physical]) -> i32 {
        qubits.iter().fold(0, |latest, &qubit| latest.max(self.past[qubit].1))
    }

    /// Exchanges what two qubits hold, and nothing else.
    #[inline(always)]
    pub(super) fn exchange(&mut self, pair: [Physical; 2]) {
        self.hash ^= self.layout.hash_of_exchange(pair);
        self.layout.exchange(pair);
    }

    /// Swaps two neighbours and pays for it.
    #[inline]
    pub(super) fn swap(&mut self, pair @ [p, q]: [Physical; 2], prices: &Prices) -> (Move, Undo) {
        let past = [self.past[p], self.past[q]];
        let undo = Undo { pair, past, added: self.added };
        self.exchange(pair);
        let price = match [past[0].0, past[1].0] {
            [Past::Untouched, Past::Untouched] => return (Move::Relabel(pair), undo),
            [Past::Gate(a, price), Past::Gate(b, _)] if [a, b] == [q, p] => price.into(),
            _ => prices.of_swap(&self.layout, pair),
        };
        self.added += price;
        self.occupy(&pair, price);
        (Move::Swap(pair), undo)
    }

    #[inline]
    pub(super) fn undo(&mut self, Undo { pair, past, added }: Undo) {
        self.exchange(pair);
        [self.past[pair[0]], self.past[pair[1]]] = past;
        self.added = added;
    }

    #[inline(always)]
    fn occupy(&mut self, qubits: &[Physical], gates: i32) -> i32 {
        let end = self.free_at(qubits) + gates;
        qubits.iter().for_each(|&qubit| self.past[qubit] = (Past::Other, end));
        end
    }

    pub(super) fn play(&mut self, step: Move, graph: &CouplingGraph, problem: &Problem) {
        let index = match step {
            Move::Relabel(pair) | Move::Swap(pair) => {
                self.swap(pair, &problem.prices);
                self.depth = self.depth.max(self.free_at(&pair));
                return;
            }
            Move::Run(index) | Move::Bridge(index, _) | Move::Triple(index, _) => index,
        };
        let job = &problem.jobs[index as usize];
        for turn in problem.turns(job).iter().filter(|turn| turn.lane != problem.classical_lane()) {
            self.past[self.layout.place(turn.lane)].0 = Past::Other;
        }
        let place = |side: usize| self.layout.place(job.qubits[side]);
        let (extra, end) = match (step, job.adjacency) {
            (Move::Bridge(_, via), _) => {
                let extra = bridge_price(&self.layout, via, &problem.prices);
                (extra, self.occupy(&[place(0), via, place(1)], job.gates + extra))
            }
            (Move::Triple(_, network), _) => {
                let path = graph.path([place(0), place(1), place(2)]);
                let network = &triple::networks()[usize::from(network)];
                network.swaps.iter().for_each(|&k| self.exchange([path[k], path[k + 1]]));
                let extra = problem.prices.cz * network.extra_gates();
                (extra, self.occupy(&path, job.gates + extra))
            }
            (_, Adjacency::Pair { with_swap, .. }) => {
                let (p, q) = (place(0), place(1));
                let end = self.occupy(&[p, q], job.gates);
                self.past[p].0 = Past::Gate(q, with_swap as i8);
                self.past[q].0 = Past::Gate(p, with_swap as i8);
                (0, end)
            }
            _ => (0, 0),
        };
        (self.added, self.depth) = (self.added + extra, self.depth.max(end));
        self.hash ^= hash_of_job(index);
        self.done |= 1 << (index - self.first);
        let finished = self.done.trailing_ones();
        self.first += finished;
        self.done = self.done.unbounded_shr(finished);
    }
}

/// What it adds to a CZ to run it across `via`.
#[inline]
pub(super) fn bridge_price(layout: &Layout, via: Physical, prices: &Prices) -> i32 {
    prices.cz * if layout.is_vacant(via) { 2 } else { 3 }
}
