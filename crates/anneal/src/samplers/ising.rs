//! A model as the samplers see it: spins, fields and neighbour lists, with no offset.

use qgibbs_support::random::Rng;
use rand::RngExt;

use crate::model::{Bqm, Vartype};

pub(crate) struct Ising {
    pub fields: Vec<f64>,
    pub neighbours: Vec<Vec<(u32, f64)>>,
    /// Energies closer than this differ only by rounding.
    pub tolerance: f64,
}

pub(crate) fn spin(up: bool) -> f64 {
    if up { 1.0 } else { -1.0 }
}

impl Ising {
    pub(crate) fn new(model: &Bqm) -> Self {
        let spins = model.to_vartype(Vartype::Spin);
        Self::from_rows(spins.linear().to_vec(), spins.neighbours())
    }

    pub(crate) fn from_rows(fields: Vec<f64>, neighbours: Vec<Vec<(u32, f64)>>) -> Self {
        let mut model = Self { fields, neighbours, tolerance: 0.0 };
        model.tolerance = 1e-14 * model.biases().map(f64::abs).sum::<f64>();
        model
    }

    pub(crate) fn len(&self) -> usize {
        self.fields.len()
    }

    /// Every field once and every coupling twice.
    pub(crate) fn biases(&self) -> impl Iterator<Item = f64> {
        self.fields.iter().copied().chain(self.neighbours.iter().flatten().map(|entry| entry.1))
    }

    /// The largest bias, or 1 for a model that has none.
    pub(crate) fn unit(&self) -> f64 {
        let largest = self.biases().map(f64::abs).fold(0.0, f64::max);
        if largest.is_normal() { largest } else { 1.0 }
    }

    pub(crate) fn random_state(&self, rng: &mut Rng) -> Vec<bool> {
        (0..self.len()).map(|_| rng.random()).collect()
    }

    fn coupled_field(&self, i: usize, state: &[bool]) -> f64 {
        self.neighbours[i].iter().map(|&(j, bias)| bias * spin(state[j as usize])).sum()
    }

    pub(crate) fn energy(&self, state: &[bool]) -> f64 {
        let share =
            |i: usize| spin(state[i]) * (self.fields[i] + 0.5 * self.coupled_field(i, state));
        (0..self.len()).map(share).sum()
    }

    /// The first of `states` with the lowest energy.
    pub(crate) fn lowest(&self, states: impl IntoIterator<Item = Vec<bool>>) -> Vec<bool> {
        let scored = states.into_iter().map(|state| (self.energy(&state), state));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a state to choose").1
    }
}

/// A state that knows its energy and what flipping each spin would add to it.
pub(crate) struct FlipCosts<'a> {
    model: &'a Ising,
    spins: Vec<f64>,
    pub costs: Vec<f64>,
    pub energy: f64,
}

impl<'a> FlipCosts<'a> {
    pub(crate) fn new(model: &'a Ising, state: &[bool]) -> Self {
        let spins: Vec<f64> = state.iter().map(|&up| spin(up)).collect();
        let cost = |i: usize| -2.0 * spins[i] * (model.fields[i] + model.coupled_field(i, state));
        let costs = (0..model.len()).map(cost).collect();
        Self { model, costs, energy: model.energy(state), spins }
    }

    pub(crate) fn state(&self) -> Vec<bool> {
        self.spins.iter().map(|&spin| spin > 0.0).collect()
    }

    #[inline]
    pub(crate) fn flip(&mut self, i: usize) {
        let change = 4.0 * self.spins[i];
        self.energy += self.costs[i];
        self.costs[i] = -self.costs[i];
        self.spins[i] = -self.spins[i];
        for &(j, bias) in &self.model.neighbours[i] {
            self.costs[j as usize] += change * bias * self.spins[j as usize];
        }
    }

    /// The cheapest flip among the spins that are `up`, or among the others.
    fn cheapest(&self, up: bool) -> Option<usize> {
        let among = (0..self.spins.len()).filter(|&i| self.spins[i] == spin(up));
        among.min_by(|&a, &b| self.costs[a].total_cmp(&self.costs[b]))
    }

    /// Takes the cheapest flips that leave `k` spins up.
    pub(crate) fn resize(&mut self, k: usize) {
        let ups = self.spins.iter().filter(|&&spin| spin > 0.0).count();
        for _ in 0..ups.abs_diff(k) {
            self.cheapest(ups > k).into_iter().for_each(|i| self.flip(i));
        }
    }

    /// Swaps a spin that is up for one that is down until no such swap lowers the energy.
    pub(crate) fn descend_by_swaps(&mut self) {
        let mut moved = true;
        while std::mem::take(&mut moved) {
            for leaving in 0..self.spins.len() {
                if self.spins[leaving] > 0.0 {
                    self.flip(leaving);
                    let is_better =
                        |&i: &usize| self.costs[i] < self.costs[leaving] - self.model.tolerance;
                    let entering = self.cheapest(false).filter(is_better);
                    moved |= entering.is_some();
                    self.flip(entering.unwrap_or(leaving));
                }
            }
        }
    }

    /// Flips spins until no single flip lowers the energy.
    pub(crate) fn descend(&mut self) {
        let mut moved = true;
        while std::mem::take(&mut moved) {
            for i in 0..self.spins.len() {
                if self.costs[i] < -self.model.tolerance {
                    self.flip(i);
                    moved = true;
                }
            }
        }
    }
}
