//! The quietest line of couplers of a given length, by simulated annealing.
//!
//! A chain that nearly fills a device traps any search that places its qubits one by one. Here it
//! is always nearly whole: an end creeps on while the other gives way, backs out of a dead end, or
//! joins the chain's own body, which is cut beside the joint.

use qgibbs_support::random::Rng;
use rand::RngExt;

use super::graph::CouplingGraph;
use super::losses::LinkLosses;
use super::qubits::{PerQubit, Physical};

/// A beam search alone finds the best line for a chain of up to this many qubits.
pub(super) const SHORT_CHAIN: usize = 24;

/// The temperature at the start and at the end, in the median loss of one link. A chain must be
/// able to creep over a poor coupler to reach the good ones behind it.
const HEAT: [f64; 2] = [5.0, 0.7];

/// Each qubit that the chain is short of is fined more than the one before, and twice as much after
/// this many: about half a hexagon, which is enough to back out of a dead end.
const SLACK: f64 = 8.0;

/// A line as long as `start` that loses no more.
pub(super) fn quietest_line(
    start: &[Physical],
    graph: &CouplingGraph,
    losses: &LinkLosses,
    steps: usize,
    rng: &mut Rng,
) -> Vec<Physical> {
    let LinkLosses { on_site, on_coupler } = losses;
    let link = |p: Physical, q: Physical| losses.between(p, q, graph);
    let (mut snake, usual) = (Snake::new(start, graph.len()), losses.usual(start, graph));
    let (mut loss, mut least, mut best) = (0.0, 0.0, start.to_vec());
    let cooling = libm::pow(HEAT[1] / HEAT[0], 1.0 / steps as f64);
    let mut temperature = HEAT[0] * usual;
    for _ in 0..steps {
        temperature *= cooling;
        let (head, last, missing) = (snake.at(0), snake.len - 1, start.len() - snake.len);
        let near = graph.links(head);
        let next = near[rng.random_range(0..near.len() as u32) as usize];
        let taken = on_coupler[next.coupler as usize];
        let end = |rank: usize, inner: usize| {
            link(snake.at(rank), snake.at(inner)) + on_site[snake.at(rank)]
        };
        let fine = |missing: usize| usual * (1.0 + missing as f64 / SLACK);
        let (step, rise) = match snake.rank(next.to) {
            None if missing > 0 => (Move::Grow, taken + on_site[next.to] - fine(missing)),
            None => (Move::Creep, taken + on_site[next.to] - end(last, last - 1)),
            Some(1) if last > 2 && rng.random() => (Move::Shrink, fine(missing + 1) - end(0, 1)),
            Some(1) => (Move::TurnRound, 0.0),
            Some(joint) => (Move::Join(joint), taken - link(next.to, snake.at(joint - 1))),
        };
        if rise > 0.0 && rise > -temperature * libm::log(rng.random()) {
            continue;
        }
        snake.make(step, next.to);
        loss += rise;
        if loss < least && snake.len == start.len() {
            least = loss;
            (0..snake.len).for_each(|rank| best[rank] = snake.at(rank));
        }
    }
    best
}

enum Move {
    TurnRound,
    Shrink,
    Grow,
    /// Grows at the head and shrinks at the tail.
    Creep,
    /// The head joins the qubit of this rank, and the one before that becomes the head.
    Join(usize),
}

/// A line of qubits in a ring buffer, so that creeping and turning round move nothing.
struct Snake {
    cells: Vec<Physical>,
    slots: PerQubit<Physical, Option<usize>>,
    head: usize,
    len: usize,
    is_backwards: bool,
}

impl Snake {
    fn new(line: &[Physical], size: usize) -> Self {
        let mut slots = PerQubit::filled(size, None);
        line.iter().enumerate().for_each(|(slot, &qubit)| slots[qubit] = Some(slot));
        Self { cells: line.to_vec(), slots, head: 0, len: line.len(), is_backwards: false }
    }

    /// The slot that lies `rank` behind the head.
    fn slot(&self, rank: usize) -> usize {
        self.wrapped(self.head + if self.is_backwards { self.cells.len() - rank } else { rank })
    }

    fn wrapped(&self, slot: usize) -> usize {
        slot.checked_sub(self.cells.len()).unwrap_or(slot)
    }

    fn at(&self, rank: usize) -> Physical {
        self.cells[self.slot(rank)]
    }

    fn rank(&self, qubit: Physical) -> Option<usize> {
        let (slot, head) = (self.slots[qubit]?, self.head);
        let (from, to) = if self.is_backwards { (slot, head) } else { (head, slot) };
        Some(self.wrapped(self.cells.len() + to - from))
    }

    fn put(&mut self, slot: usize, qubit: Physical) {
        (self.cells[slot], self.slots[qubit]) = (qubit, Some(slot));
    }

    /// `next` is the neighbour of the head that the move takes.
    fn make(&mut self, step: Move, next: Physical) {
        match step {
            Move::TurnRound => {
                (self.head, self.is_backwards) = (self.slot(self.len - 1), !self.is_backwards);
            }
            Move::Shrink => {
                self.slots[self.cells[self.head]] = None;
                (self.head, self.len) = (self.slot(1), self.len - 1);
            }
            Move::Grow => {
                (self.head, self.len) = (self.slot(self.cells.len() - 1), self.len + 1);
                self.put(self.head, next);
            }
            Move::Creep => {
                self.head = self.slot(self.len - 1);
                self.slots[self.cells[self.head]] = None;
                self.put(self.head, next);
            }
            Move::Join(joint) => {
                for rank in 0..joint / 2 {
                    let (near, far) = (self.slot(rank), self.slot(joint - 1 - rank));
                    let (first, second) = (self.cells[near], self.cells[far]);
                    self.put(near, second);
                    self.put(far, first);
                }
            }
        }
    }
}
