//! Simulated annealing.

use qgibbs_support::progress::Progress;
use qgibbs_support::random::Rng;

use super::lanes::{LANES, LaneModel, LaneRng, Replicas};

/// Sixteen reads, cooled geometrically. The last sweep is at zero temperature.
pub(super) fn anneal(
    model: &LaneModel,
    sweeps: usize,
    rng: &mut Rng,
    progress: &dyn Progress,
) -> Vec<Vec<bool>> {
    let (mut replicas, mut rng) = (Replicas::random(model, rng), LaneRng::new(rng));
    let cooling = (model.hot / model.cold).powf(1.0 / sweeps.saturating_sub(2).max(1) as f64);
    let mut temperature = 1.0 / model.hot;
    for _ in (1..sweeps).take_while(|_| !progress.interrupted()) {
        replicas.sweep(model, temperature, &[], &mut rng);
        temperature *= cooling;
    }
    replicas.sweep(model, 0.0, &[], &mut rng);
    (0..LANES).map(|lane| replicas.state(lane)).collect()
}
