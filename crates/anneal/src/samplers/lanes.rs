//! The Metropolis sweep, on sixteen independent reads at once.
//!
//! Each read is one lane of a vector, so a neighbour list is walked once for all of them. Only
//! plain IEEE operations are used, so every instruction set gives the same samples.

use multiversion::multiversion;
use qgibbs_support::random::{Rng, stream};
use rand::RngExt;

use super::ising::{FlipCosts, Ising};

pub(super) const LANES: usize = 16;
/// Sweeps between recomputing the local fields, which rounding to 32 bits makes drift.
const REFRESH_PERIOD: usize = 256;
/// Local minima whose flip costs set the temperatures.
const PROBES: u64 = 4;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [f32; LANES]);

/// A model in single precision, scaled so that its largest bias is about 1.
pub(super) struct LaneModel {
    fields: Vec<f32>,
    neighbours: Vec<Vec<(u32, f32)>>,
    /// The inverse temperatures, on that scale, between which the model freezes.
    pub(super) hot: f64,
    pub(super) cold: f64,
}

impl LaneModel {
    pub(super) fn new(model: &Ising, beta_range: Option<(f64, f64)>) -> Self {
        // A power of two keeps whole-number biases exact.
        let unit = model.unit().log2().ceil().exp2();
        let narrow = |bias: f64| (bias / unit) as f32;
        let row = |row: &Vec<(u32, f64)>| row.iter().map(|&(j, bias)| (j, narrow(bias))).collect();
        let (hot, cold) = beta_range.unwrap_or_else(|| freezing_range(model));
        Self {
            fields: model.fields.iter().map(|&bias| narrow(bias)).collect(),
            neighbours: model.neighbours.iter().map(row).collect(),
            hot: (hot * unit).clamp(1e-30, 1e30),
            cold: (cold * unit).clamp(1e-30, 1e30),
        }
    }
}

/// Inverse temperatures from the barriers around a few local minima: the first melts a typical
/// spin, the last holds nearly the loosest. Bounds from the biases alone waste most sweeps.
fn freezing_range(model: &Ising) -> (f64, f64) {
    let mut barriers = Vec::new();
    for probe in 0..PROBES {
        let mut walker = FlipCosts::new(model, &model.random_state(&mut stream(0, probe)));
        walker.descend();
        barriers.extend(walker.costs.into_iter().filter(|&cost| cost > model.tolerance));
    }
    let unit = model.unit();
    if barriers.is_empty() {
        barriers.push(unit);
    }
    barriers.sort_by(f64::total_cmp);
    let squares: f64 = barriers.iter().map(|cost| (cost / unit).powi(2)).sum();
    let hot = 2.5 / (unit * (squares / barriers.len() as f64).sqrt());
    (hot, (8.0 / barriers[barriers.len() / 50]).max(hot))
}

/// A xoshiro128+ generator in each lane.
pub(super) struct LaneRng([[u32; LANES]; 4]);

impl LaneRng {
    pub(super) fn new(rng: &mut Rng) -> Self {
        Self(rng.random())
    }
}

/// One step of xoshiro128+, as an exponential variate: −ln u, to within 0.001.
#[inline(always)]
fn exponential([a, b, c, d]: [&mut u32; 4]) -> f32 {
    let (bits, shifted) = (a.wrapping_add(*d), *b << 9);
    *c ^= *a;
    *d ^= *b;
    *b ^= *c;
    *a ^= *d;
    *c ^= shifted;
    *d = d.rotate_left(11);
    let uniform = ((bits >> 1 | 1) as i32 as f32).to_bits();
    let halvings = (127 + 31 - (uniform >> 23) as i32) as f32;
    let x = f32::from_bits(uniform & 0x007F_FFFF | 0x3F80_0000) - 1.0;
    halvings * std::f32::consts::LN_2 - x * (0.986_2 + x * (-0.407_7 + x * 0.114_6))
}

/// Sixteen states, each with the local field on every spin.
pub(super) struct Replicas {
    pub(super) spins: Vec<Lanes>,
    fields: Vec<Lanes>,
    sweeps: usize,
}

impl Replicas {
    pub(super) fn random(model: &LaneModel, rng: &mut Rng) -> Self {
        let mut spins =
            || Lanes(rng.random::<[bool; LANES]>().map(|up| if up { 1.0 } else { -1.0 }));
        let spins: Vec<Lanes> = model.fields.iter().map(|_| spins()).collect();
        Self { fields: spins.clone(), spins, sweeps: 0 }
    }

    pub(super) fn state(&self, lane: usize) -> Vec<bool> {
        self.spins.iter().map(|spins| spins.0[lane] > 0.0).collect()
    }

    /// Offers every spin one flip. `pull` is empty, or an extra field on each spin.
    pub(super) fn sweep(
        &mut self,
        model: &LaneModel,
        temperature: f64,
        pull: &[Lanes],
        rng: &mut LaneRng,
    ) {
        if self.sweeps.is_multiple_of(REFRESH_PERIOD) {
            refresh(model, &self.spins, &mut self.fields);
        }
        self.sweeps += 1;
        sweep(model, &mut self.spins, &mut self.fields, (0.5 * temperature) as f32, pull, rng);
    }
}

#[inline(always)]
fn add_scaled(sum: &mut Lanes, scale: f32, term: &Lanes) {
    let mut next = *sum;
    for lane in 0..LANES {
        next.0[lane] += scale * term.0[lane];
    }
    *sum = next;
}

#[multiversion(targets = "simd")]
fn refresh(model: &LaneModel, spins: &[Lanes], fields: &mut [Lanes]) {
    for (i, field) in fields.iter_mut().enumerate() {
        let mut sum = Lanes([model.fields[i]; LANES]);
        for &(j, bias) in &model.neighbours[i] {
            add_scaled(&mut sum, bias, &spins[j as usize]);
        }
        *field = sum;
    }
}

#[multiversion(targets = "simd")]
fn sweep(
    model: &LaneModel,
    spins: &mut [Lanes],
    fields: &mut [Lanes],
    half_temperature: f32,
    pull: &[Lanes],
    rng: &mut LaneRng,
) {
    let [mut a, mut b, mut c, mut d] = rng.0;
    for (i, (spins, row)) in spins.iter_mut().zip(&model.neighbours).enumerate() {
        let (mut field, mut change, mut flips) = (fields[i], Lanes::default(), 0);
        if let Some(pull) = pull.get(i) {
            add_scaled(&mut field, 1.0, pull);
        }
        for lane in 0..LANES {
            let allowance = exponential([&mut a[lane], &mut b[lane], &mut c[lane], &mut d[lane]]);
            let spin = spins.0[lane];
            let flip = -spin * field.0[lane] < half_temperature * allowance;
            change.0[lane] = if flip { -2.0 * spin } else { 0.0 };
            flips |= u32::from(flip);
        }
        if flips != 0 {
            add_scaled(spins, 1.0, &change);
            for &(j, bias) in row {
                add_scaled(&mut fields[j as usize], bias, &change);
            }
        }
    }
    rng.0 = [a, b, c, d];
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bqm::testing::{all_states, random_model};

    #[test]
    fn sweeps_at_one_temperature_visit_states_as_boltzmann_says() {
        let ising = Ising::new(&random_model(4, 1.0, 1));
        let model = LaneModel::new(&ising, Some((0.7, 0.7)));
        let mut rng = stream(0, 0);
        let (mut replicas, mut rng) = (Replicas::random(&model, &mut rng), LaneRng::new(&mut rng));
        let states: Vec<_> = all_states(4).collect();
        let mut visits = [0.0; 16];
        for _ in 0..8000 {
            replicas.sweep(&model, 1.0 / model.hot, &[], &mut rng);
            for state in (0..LANES).map(|lane| replicas.state(lane)) {
                visits[states.iter().position(|it| *it == state).unwrap()] += 1.0 / 128_000.0;
            }
        }
        let weights: Vec<f64> = states.iter().map(|it| (-0.7 * ising.energy(it)).exp()).collect();
        let total: f64 = weights.iter().sum();
        let distance: f64 = visits.iter().zip(weights).map(|(a, b)| (a - b / total).abs()).sum();
        assert!(distance < 0.02, "{distance}");
    }
}
