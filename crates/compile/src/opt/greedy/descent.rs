//! Chooses gates one at a time: each brings a cheapest row closer to one wire, and does the other
//! rows the most good, those that are due soon or nearly done above all.

use qgibbs_circuit::ir::Qubit;
use qgibbs_support::random::Rng;
use rand::RngExt;

use super::board::{Board, ByLink, Changes, LINKS, Link};
use crate::opt::frame::Label;
use crate::opt::rotations::{PauliCircuit, Step};

/// How many of the rotations that are left, in their order, are looked at.
const WINDOW: usize = 512;

/// The most rows among which one step chooses its aim, and the most that it then aims at.
const SHORTLIST: usize = 16;
const AIMS: usize = 6;

/// Rows that matter less than this are not weighed.
const NEGLIGIBLE: f32 = 0.004;

/// Rows are aimed at together if their costs, which go in halves, differ by no more than this.
const TIE: f32 = 0.5;

/// One gate shortens several rows, so a row's cost counts by this share while rotations are left, and
/// by the second after them.
const SHARED: [f32; 2] = [0.25, 0.2];

/// A trial may run ahead of an even pace by this factor, after a start of so many gates for each
/// qubit and such a share of its bound. The first rotations are the dearest.
const PACE: f64 = 1.25;
const HEAD_START: (usize, f64) = (2, 0.0625);

/// The middle of each [`Style`] setting, and the factor by which trials stray from it. They were
/// fitted to random Clifford and Pauli circuits, where the ranges matter more than the middles.
const MYOPIA: [f64; 2] = [0.25, 3.0];
const EVENNESS: [f64; 2] = [2.0, 3.0];
const END_WEIGHT: [f64; 2] = [0.05, 4.0];
const JITTER: [f64; 2] = [1.5, 2.0];
/// For each unit of the cost's depth weight, up to `MOST_DEPTH_WEIGHT`, past which haste adds gates
/// and saves no layer.
const HASTE: [f64; 2] = [0.2, 3.0];
const MOST_DEPTH_WEIGHT: f64 = 4.0;

/// From this haste on, the wires that fall free first are tried first.
const HURRIED: f32 = 0.1;

/// The settings of one trial. No one choice suits all circuits, so each trial draws its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    /// How fast a rotation's weight falls with the number of those that must precede it.
    myopia: f32,
    /// A row's weight is divided by its cost plus this.
    evenness: f32,
    /// The weight of the final Clifford gate while many rotations are left.
    end_weight: f32,
    /// The gates that a layer of delay is worth.
    pub(super) haste: f32,
    /// The most by which chance shifts the score of a pair of wires.
    jitter: f32,
    /// The most pairs of wires that one step weighs.
    pairs: usize,
}

impl Style {
    /// Trial 0 takes the middle of each range.
    pub(super) fn draw(trial: usize, depth_weight: f64, pairs: usize, rng: &mut Rng) -> Self {
        let mut around = |[middle, spread]: [f64; 2]| {
            let step = if trial == 0 { 0.0 } else { rng.random_range(-1.0..1.0) };
            (middle * libm::pow(spread, step)) as f32
        };
        Self {
            myopia: around(MYOPIA),
            evenness: around(EVENNESS),
            end_weight: around(END_WEIGHT),
            haste: around([HASTE[0] * depth_weight.min(MOST_DEPTH_WEIGHT), HASTE[1]]),
            jitter: if trial == 0 { 0.0 } else { around(JITTER) },
            pairs,
        }
    }

    fn weight(&self, blockers: f32) -> f32 {
        (1.0 + self.myopia * blockers).powi(-2)
    }
}

/// Is offered a pair of wires, and says whether it wants more.
pub(super) type Taker<'a, W> = &'a mut dyn FnMut(&W, [usize; 2]) -> bool;

/// A row's cost is the number of gates that bring it onto one wire, with no regard for the others.
pub(super) trait Wiring: Clone + Send + Sync {
    fn changes(&self) -> &'static Changes;

    fn cost(&self, board: &Board, row: usize) -> f32;

    /// Each row's context for [`Changes`] on a pair of wires.
    fn context(&mut self, board: &Board, wires: [usize; 2]) -> &[u8];

    /// Offers `take` pairs of wires, until it returns false, among which one can lower the cost of
    /// `row`. With `early`, those that fall free first come first.
    fn offer(&self, board: &Board, row: usize, early: bool, rng: &mut Rng, take: Taker<Self>);

    /// The context of one row.
    fn context_of(&self, wires: [usize; 2], row: usize) -> u8;

    /// Brings one row of the final Clifford gate onto its wire.
    fn write_end_row(descent: &mut Descent<Self>);

    /// Takes note of a gate on `wires`.
    fn follow(&mut self, _board: &Board, _wires: [usize; 2]) {}
}

/// A string or pair that is being brought onto one wire.
#[derive(Clone)]
pub(super) struct Row {
    pub(super) index: usize,
    pub(super) cost: f32,
    /// How many rotations must still come first.
    blockers: u32,
    weight: f32,
}

#[derive(Clone)]
pub(super) struct Descent<'a, W> {
    pub(super) board: Board,
    pub(super) wiring: W,
    /// The rotations in the window, in order, and then the rows of the final Clifford gate.
    pub(super) rows: Vec<Row>,
    circuit: &'a PauliCircuit,
    /// How many rotations are written.
    written: usize,
    /// For each wire that is done, the qubit that ends there and the label of its first string.
    pub(super) ends: Vec<Option<(usize, Label)>>,
    pub(super) style: Style,
    pub(super) rng: Rng,
    /// The rows that have a say, with their weights.
    voters: Vec<(usize, f32)>,
}

impl<'a, W: Wiring> Descent<'a, W> {
    pub(super) fn new(
        circuit: &'a PauliCircuit,
        board: Board,
        wiring: W,
        style: Style,
        rng: Rng,
    ) -> Self {
        let end_row =
            |index| Row { index, cost: wiring.cost(&board, index), blockers: 0, weight: 1.0 };
        let rows = (circuit.rotations.len()..board.rows()).map(end_row).collect();
        let ends = vec![None; circuit.qubits()];
        let mut descent =
            Self { board, wiring, rows, circuit, written: 0, ends, style, rng, voters: Vec::new() };
        (0..WINDOW.min(circuit.rotations.len())).for_each(|index| descent.admit(index, index));
        descent
    }

    /// Writes one more rotation or, after the last, one more row of the final Clifford gate.
    pub(super) fn advance(&mut self) {
        let total = self.circuit.rotations.len();
        if self.written == total {
            return W::write_end_row(self);
        }
        let window = WINDOW.min(total - self.written);
        self.board.first_live = self.rows[0].index;
        let is_ready = |row: &Row| row.blockers == 0 && row.cost == 0.0;
        let position = self.rows[..window].iter().position(is_ready).unwrap_or_else(|| {
            for position in 0..self.rows.len() {
                self.rows[position].weight = self.weight(position, &self.style);
            }
            self.finish_one(window)
        });
        self.write(position, window);
        self.written += 1;
        if self.written + WINDOW <= total {
            self.admit(self.written + WINDOW - 1, WINDOW - 1);
        } else if self.written == total {
            self.board.first_live = total;
            self.rows.iter_mut().for_each(|row| row.weight = 1.0);
        }
    }

    /// How soon the row at `position` is due.
    fn weight(&self, position: usize, style: &Style) -> f32 {
        let (row, total) = (&self.rows[position], self.circuit.rotations.len());
        match row.index < total {
            true => style.weight(row.blockers as f32),
            false => style.weight((total - self.written) as f32).max(style.end_weight),
        }
    }

    /// The gates so far and a guess at those that the rows in view will take, to compare trials by.
    pub(super) fn outlook(&self, style: &Style) -> f32 {
        let costs = self
            .rows
            .iter()
            .enumerate()
            .map(|(position, row)| row.cost * self.weight(position, style));
        let share = SHARED[usize::from(self.written == self.circuit.rotations.len())];
        self.board.gates as f32 + share * costs.sum::<f32>()
    }

    /// Whether the gates have passed `bound`, or run well ahead of their share of it.
    pub(super) fn is_hopeless(&self, bound: usize) -> bool {
        let head_start =
            HEAD_START.0 * self.circuit.qubits() + (HEAD_START.1 * bound as f64) as usize;
        let share = ((PACE * (bound * self.written) as f64) as usize)
            .checked_div(self.circuit.rotations.len());
        self.board.gates > share.map_or(bound, |share| bound.min(head_start + share))
    }

    /// Drops a row of the final Clifford gate that lies on one wire, and returns that wire.
    pub(super) fn retire(&mut self, position: usize) -> usize {
        let row = self.rows.remove(position).index;
        let wire = self.board.support(row).next().unwrap_or(0);
        let axis = self.board.label(wire, self.board.sites[wire][row] & 3);
        self.ends[wire] = Some((row - self.circuit.rotations.len(), axis));
        wire
    }

    /// Puts rotation number `index` at the end of a window of `window` rows.
    fn admit(&mut self, index: usize, window: usize) {
        let string = |index: usize| &self.circuit.rotations[index].0;
        let blocks = |row: &&Row| string(row.index).anticommutes(string(index));
        let blockers = self.rows[..window].iter().filter(blocks).count() as u32;
        let cost = self.wiring.cost(&self.board, index);
        self.rows.insert(window, Row { index, cost, blockers, weight: 0.0 });
    }

    fn write(&mut self, position: usize, window: usize) {
        let index = self.rows.remove(position).index;
        let string = |index: usize| &self.circuit.rotations[index].0;
        for later in &mut self.rows[position..window - 1] {
            later.blockers -=
                u32::from(later.blockers > 0 && string(later.index).anticommutes(string(index)));
        }
        let wire = self.board.support(index).next().unwrap_or(0);
        let axis = self.board.label(wire, self.board.sites[wire][index]);
        self.board.steps.push(Step::Rotation { index: index as u32, wire: wire as Qubit, axis });
    }

    /// Adds gates until an unblocked row among the first `among` lies on one wire, and returns
    /// its position.
    pub(super) fn finish_one(&mut self, among: usize) -> usize {
        // Only rows as cheap as the last one that was lowered may be aimed at, so this ends.
        let mut dearest = f32::INFINITY;
        loop {
            let aims = self.aims(among, dearest);
            if self.rows[aims[0]].cost == 0.0 {
                return aims[0];
            }
            self.poll(self.rows[aims[0]].cost);
            let (wires, link, aim) = self.best_gate(&aims);
            self.apply(wires, link);
            dearest = self.rows[aim].cost;
        }
    }

    /// The positions of the rows that are cheapest, counting the wait for their wires.
    fn aims(&self, among: usize, dearest: f32) -> Vec<usize> {
        let open = self.rows[..among]
            .iter()
            .enumerate()
            .filter(|(_, row)| row.blockers == 0 && row.cost <= dearest);
        let mut aims: Vec<(f32, usize)> =
            open.map(|(position, row)| (row.cost, position)).collect();
        let in_order = |a: &(f32, usize), b: &(f32, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        if aims.len() > SHORTLIST {
            aims.select_nth_unstable_by(SHORTLIST, in_order);
            aims.truncate(SHORTLIST);
        }
        aims.sort_unstable_by(in_order);
        if aims[0].0 > 0.0 {
            for (cost, position) in &mut aims {
                let clocks = self
                    .board
                    .support(self.rows[*position].index)
                    .map(|wire| self.board.clock[wire]);
                *cost += self.style.haste * clocks.max().unwrap_or(0) as f32;
            }
            aims.sort_unstable_by(in_order);
        }
        let most = aims[0].0 + TIE;
        aims.into_iter().take(AIMS).take_while(|aim| aim.0 <= most).map(|aim| aim.1).collect()
    }

    /// Weighs the rows so that an unblocked one of this cost counts 1.
    pub(super) fn poll(&mut self, cost: f32) {
        let evenness = self.style.evenness;
        let weighed =
            |row: &Row| (row.index, row.weight * (cost + evenness) / (row.cost + evenness));
        self.voters.clear();
        self.voters.extend(self.rows.iter().map(weighed));
        self.voters.retain(|voter| voter.1 > NEGLIGIBLE);
    }

    /// The best gate that lowers the cost of one of `aims`, and that one.
    fn best_gate(&mut self, aims: &[usize]) -> ([usize; 2], Link, usize) {
        let Self { board, wiring, rows, rng, style, .. } = self;
        let changes = wiring.changes();
        let mut options: Vec<([usize; 2], usize, &ByLink)> = Vec::new();
        for (done, &aim) in aims.iter().enumerate() {
            let (row, quota) = (rows[aim].index, style.pairs * (done + 1) / aims.len());
            wiring.offer(board, row, style.haste > HURRIED, rng, &mut |wiring, wires @ [a, b]| {
                let own = changes.at(
                    wiring.context_of(wires, row),
                    board.sites[a][row],
                    board.sites[b][row],
                );
                options.extend(own.iter().any(|&change| change < 0.0).then_some((wires, aim, own)));
                options.len() < quota.max(1)
            });
        }
        let mut best = (f32::INFINITY, ([0, 1], 0, aims[0]));
        for (wires, aim, own) in options {
            let scores = self.scores(wires);
            for link in (0..LINKS).filter(|&link| own[link] < 0.0) {
                if scores[link] < best.0 {
                    best = (scores[link], (wires, link, aim));
                }
            }
        }
        best.1
    }

    /// What each link on `wires` adds to the weighted costs and to the time.
    pub(super) fn scores(&mut self, wires @ [a, b]: [usize; 2]) -> ByLink {
        let (board, changes) = (&self.board, self.wiring.changes());
        let (context, first, second) =
            (self.wiring.context(board, wires), &board.sites[a], &board.sites[b]);
        let chance = self.style.jitter * self.rng.random::<f32>();
        let mut scores = [self.style.haste * board.clock[a].max(board.clock[b]) as f32 + chance; _];
        // No link changes a row that is absent from both wires, as most rows of a wide circuit are.
        for &(row, weight) in self.voters.iter().filter(|&&(row, _)| first[row] | second[row] != 0)
        {
            let changes = changes.at(context[row], first[row], second[row]);
            scores.iter_mut().zip(changes).for_each(|(score, change)| *score += weight * change);
        }
        scores
    }

    pub(super) fn apply(&mut self, wires @ [a, b]: [usize; 2], link: Link) {
        let (board, changes) = (&self.board, self.wiring.changes());
        let (context, first, second) =
            (self.wiring.context(board, wires), &board.sites[a], &board.sites[b]);
        for Row { index, cost, .. } in &mut self.rows {
            if first[*index] | second[*index] != 0 {
                *cost += changes.at(context[*index], first[*index], second[*index])[link];
            }
        }
        self.board.apply(wires, link);
        self.wiring.follow(&self.board, wires);
    }
}
