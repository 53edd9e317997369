//! Simulated quantum annealing: path-integral Monte Carlo of the transverse-field Ising model.

use qgibbs_support::progress::Progress;
use qgibbs_support::random::Rng;

use super::ising::Ising;
use super::lanes::{LANES, LaneModel, LaneRng, Lanes, Replicas};
use super::schedule::AnnealSchedule;

/// Copies of the model along imaginary time.
const SLICES: usize = 16;

/// Sixteen reads, each the lowest of its slices once the transverse field is gone.
pub(super) fn anneal(
    ising: &Ising,
    model: &LaneModel,
    schedule: &AnnealSchedule,
    sweeps: usize,
    rng: &mut Rng,
    progress: &dyn Progress,
) -> Vec<Vec<bool>> {
    let mut slices: Vec<Replicas> = (0..SLICES).map(|_| Replicas::random(model, rng)).collect();
    let mut rng = LaneRng::new(rng);
    // A slice alone would be frozen, so it is the transverse field that melts the model.
    let slice_beta = (model.hot * model.cold).sqrt().min(4.0 * model.hot);
    let full_field = 0.5 / model.hot;
    let mut pull = vec![Lanes::default(); ising.len()];
    for sweep in (0..sweeps).take_while(|_| !progress.interrupted()) {
        let s = schedule.at((sweep as f64 + 0.5) / sweeps as f64).clamp(1e-9, 1.0 - 1e-9);
        let temperature = 1.0 / (slice_beta * (1.0 - s));
        let coupling = (0.5 * temperature * (slice_beta * s * full_field).tanh().ln()) as f32;
        for slice in 0..SLICES {
            let [before, after] =
                [SLICES - 1, 1].map(|step| &slices[(slice + step) % SLICES].spins);
            for (pull, (before, after)) in pull.iter_mut().zip(before.iter().zip(after)) {
                pull.0 = std::array::from_fn(|lane| coupling * (before.0[lane] + after.0[lane]));
            }
            slices[slice].sweep(model, temperature, &pull, &mut rng);
        }
    }
    for slice in &mut slices {
        slice.sweep(model, 0.0, &[], &mut rng);
    }
    (0..LANES).map(|lane| ising.lowest(slices.iter().map(|slice| slice.state(lane)))).collect()
}
