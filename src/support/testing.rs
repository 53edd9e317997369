//! What the property tests of every part share.

use proptest::prelude::ProptestConfig;

/// Seeded settings for a quick property test.
pub(crate) fn cases(count: u32) -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0);
    ProptestConfig { cases: count, rng_seed, failure_persistence: None, ..Default::default() }
}
