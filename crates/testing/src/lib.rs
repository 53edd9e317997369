//! What the property tests of every crate share. Only tests may use it.

mod circuits;

pub use circuits::{any_gate, dynamic_op, gates, unpromised, with_two_bits};
use proptest::prelude::ProptestConfig;

/// Seeded settings for a quick property test.
pub fn cases(count: u32) -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0);
    ProptestConfig { cases: count, rng_seed, failure_persistence: None, ..Default::default() }
}
