//! Moves variables among the qubits by simulated annealing, to shorten the paths that their
//! interactions will need while leaving those paths room.

use qgibbs_support::random::Rng;
use rand::RngExt;

use super::hops::Hops;
use crate::embed::chains::Interactions;
use crate::embed::graph::WorkingGraph;

const TEMPERATURES: usize = 50;
/// At each temperature every variable is offered this many moves, unless that would pass
/// `MOST_LOOKUPS` distances.
const MOVES: usize = 150;
const MOST_LOOKUPS: usize = 600_000;
const FIRST_TEMPERATURE_PER_HOP: f64 = 0.4;
const LAST_TEMPERATURE: f64 = 0.12;
/// A path of L qubits costs L + this × L², so that no chain grows far past the rest.
const CONVEXITY: f64 = 0.05;
const FREE: usize = usize::MAX;

pub(super) struct VariablePlacement {
    pub(super) qubit_of: Vec<usize>,
    /// If no two paths shared a qubit or went round another.
    pub(super) qubits_needed: usize,
    /// Whether the variables are already spread as thinly as they can be.
    pub(super) fills_chip: bool,
}

struct Placer<'a> {
    source: &'a Interactions,
    graph: &'a WorkingGraph,
    hops: &'a Hops,
    costs: [f32; 256],
    qubit_of: Vec<usize>,
    variable_at: Vec<usize>,
    cell_of: Vec<usize>,
    /// Each cell's working qubits, and the variables on them.
    room: Vec<f32>,
    load: Vec<f32>,
    /// The share of a cell's qubits that variables may take for nothing.
    density: f32,
}

pub(super) fn anneal(
    source: &Interactions,
    graph: &WorkingGraph,
    hops: &Hops,
    start: Vec<usize>,
    fill: f64,
    rng: &mut Rng,
) -> VariablePlacement {
    let mut placer = Placer::new(source, graph, hops, start);
    let (variables, ends) = (source.len(), source.iter().map(Vec::len).sum::<usize>().max(1));
    let moves = (MOST_LOOKUPS / ends).clamp(1, MOVES);
    let mean_hops = 1.0 + 2.0 * placer.path_qubits() as f64 / ends as f64;
    let first = FIRST_TEMPERATURE_PER_HOP
        * mean_hops
        * (ends as f64 / variables as f64 / 3.0).sqrt().max(1.0);
    let cooling = (LAST_TEMPERATURE / first).powf(1.0 / (TEMPERATURES - 1) as f64);
    let thinnest = variables as f64 / graph.size().0 as f64;
    let mut density = fill;
    for step in 0..TEMPERATURES {
        let paths = placer.path_qubits();
        if paths == 0 {
            break;
        }
        density = fill * variables as f64 / (variables + paths) as f64;
        placer.density = density.max(thinnest) as f32;
        let temperature = (first * cooling.powi(step as i32)) as f32;
        for _ in 0..moves {
            (0..variables).for_each(|variable| placer.offer_move(variable, temperature, rng));
        }
    }
    let qubits_needed = variables + placer.path_qubits();
    VariablePlacement { qubit_of: placer.qubit_of, qubits_needed, fills_chip: density <= thinnest }
}

impl<'a> Placer<'a> {
    fn new(
        source: &'a Interactions,
        graph: &'a WorkingGraph,
        hops: &'a Hops,
        qubit_of: Vec<usize>,
    ) -> Self {
        let (lattice, side) = (graph.lattice, graph.lattice.cells() + 1);
        let cell =
            |qubit| lattice.centre(qubit).into_iter().fold(0, |cell, at| cell * side + at as usize);
        let cell_of: Vec<usize> = (0..lattice.indices()).map(cell).collect();
        let (mut room, mut load) = (vec![0.0; side * side], vec![0.0; side * side]);
        graph.qubits().for_each(|qubit| room[cell_of[qubit]] += 1.0);
        let mut variable_at = vec![FREE; lattice.indices()];
        for (variable, &qubit) in qubit_of.iter().enumerate() {
            variable_at[qubit] = variable;
            load[cell_of[qubit]] += 1.0;
        }
        let costs = std::array::from_fn(|hops| {
            let path = hops.saturating_sub(1) as f64;
            (path + CONVEXITY * path * path) as f32
        });
        Self {
            source,
            graph,
            hops,
            costs,
            qubit_of,
            variable_at,
            cell_of,
            room,
            load,
            density: 1.0,
        }
    }

    fn path_qubits(&self) -> usize {
        let from = |(others, &qubit): (&Vec<usize>, &usize)| -> usize {
            others
                .iter()
                .map(|&it| usize::from(self.hops.between(qubit, self.qubit_of[it])) - 1)
                .sum()
        };
        self.source.iter().zip(&self.qubit_of).map(from).sum::<usize>().div_ceil(2)
    }

    /// What moving `variable` adds to the cost of its paths, but for the one to `partner`.
    #[inline]
    fn stretch(&self, variable: usize, from: usize, to: usize, partner: usize) -> f32 {
        let mut change = 0.0;
        for &other in &self.source[variable] {
            if other != partner {
                let cost =
                    |qubit| self.costs[usize::from(self.hops.between(qubit, self.qubit_of[other]))];
                change += cost(to) - cost(from);
            }
        }
        change
    }

    /// What one more variable costs a cell that holds `load`.
    #[inline]
    fn crowding(&self, cell: usize, load: f32) -> f32 {
        (load + 0.5 - self.density * self.room[cell]).max(0.0)
    }

    /// Tries a qubit near the variable or near one of its partners, swapping with any holder.
    #[inline]
    fn offer_move(&mut self, variable: usize, temperature: f32, rng: &mut Rng) {
        let bits: u64 = rng.random();
        let pick = |choices: &[usize], shift: u32| {
            choices.get(((bits >> shift & 0xFFF) as usize * choices.len()) >> 12).copied()
        };
        let from = self.qubit_of[variable];
        let partner = pick(&self.source[variable], 0).filter(|_| bits >> 36 & 1 == 1);
        let start = partner.map_or(from, |it| self.qubit_of[it]);
        let mut to = pick(self.graph.neighbours(start), 12).unwrap_or(from);
        if partner.is_none() || bits >> 37 & 3 == 0 {
            to = pick(self.graph.neighbours(to), 24).unwrap_or(from);
        }
        if to == from {
            return;
        }
        let (holder, left, entered) = (self.variable_at[to], self.cell_of[from], self.cell_of[to]);
        let mut change = self.stretch(variable, from, to, holder);
        if holder != FREE {
            change += self.stretch(holder, to, from, variable);
        } else if left != entered {
            change += self.crowding(entered, self.load[entered])
                - self.crowding(left, self.load[left] - 1.0);
        }
        let chance = (bits >> 40) as f32 / (1 << 24) as f32;
        if change > 0.0 && (change > 12.0 * temperature || chance >= (-change / temperature).exp())
        {
            return;
        }
        (self.qubit_of[variable], self.variable_at[to], self.variable_at[from]) =
            (to, variable, holder);
        if holder == FREE {
            self.load[left] -= 1.0;
            self.load[entered] += 1.0;
        } else {
            self.qubit_of[holder] = from;
        }
    }
}
