//! Seeded random numbers. Each parallel task takes its own stream, so threads change no result.

use rand::{RngExt, SeedableRng};

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for task number `task` of the job seeded with `seed`.
pub fn stream(seed: u64, task: u64) -> Rng {
    // The multiplier is far from SplitMix's increment, so streams share no starting words.
    Rng::seed_from_u64(seed ^ task.wrapping_mul(0xD1B5_4A32_D192_ED03))
}

/// An index drawn in proportion to `weights`, which add up to `total`.
pub fn weighted_index(weights: impl IntoIterator<Item = f64>, total: f64, rng: &mut Rng) -> usize {
    let mut left = rng.random::<f64>() * total;
    let mut chosen = 0;
    for (index, weight) in weights.into_iter().enumerate().filter(|(_, weight)| *weight > 0.0) {
        (chosen, left) = (index, left - weight);
        if left < 0.0 {
            break;
        }
    }
    chosen
}
