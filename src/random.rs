//! Seeded random numbers. Each parallel task takes its own stream, so threads change no result.

use rand::SeedableRng;

pub(crate) type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for task number `task` of the job seeded with `seed`.
pub(crate) fn stream(seed: u64, task: u64) -> Rng {
    // The multiplier is far from SplitMix's increment, so streams share no starting words.
    Rng::seed_from_u64(seed ^ task.wrapping_mul(0xD1B5_4A32_D192_ED03))
}
