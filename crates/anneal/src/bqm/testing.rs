//! Random models and brute force, for tests.

use qgibbs_support::random::stream;
use rand::RngExt;

use crate::model::{Bqm, Label, Vartype};

/// A model in which each pair interacts with probability `density`. Odd seeds give spins.
pub(crate) fn random_model(variables: usize, density: f64, seed: u64) -> Bqm {
    let mut rng = stream(seed, 0);
    let linear = (0..variables).map(|_| rng.random_range(-1.0..1.0)).collect();
    let mut quadratic = Vec::new();
    for j in 0..variables as u32 {
        for i in 0..j {
            if rng.random_bool(density) {
                quadratic.push((i, j, rng.random_range(-1.0..1.0)));
            }
        }
    }
    let vartype = if seed % 2 == 1 { Vartype::Spin } else { Vartype::Binary };
    Bqm::new(Label::range(variables), vartype, linear, quadratic, 0.25).unwrap()
}

pub(crate) fn all_states(variables: usize) -> impl Iterator<Item = Vec<bool>> {
    (0..1usize << variables).map(move |bits| (0..variables).map(|i| bits >> i & 1 == 1).collect())
}

/// The energy of every state, ascending.
pub fn spectrum(model: &Bqm) -> Vec<f64> {
    let mut energies: Vec<f64> = all_states(model.variables()).map(|s| model.energy(&s)).collect();
    energies.sort_by(f64::total_cmp);
    energies
}
