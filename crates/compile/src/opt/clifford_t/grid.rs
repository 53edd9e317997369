//! One rotation in Clifford+T gates, by Ross and Selinger's method (arXiv:1403.2975) in the crate
//! `rsgridsynth`, which is run so that its result depends on the angle and the error alone.

use std::sync::{Mutex, PoisonError};

use qgibbs_circuit::ir::Kind;
use rsgridsynth::common::{get_prec_bits, set_prec_bits};
use rsgridsynth::config::config_from_theta_epsilon;
use rsgridsynth::gridsynth::gridsynth_gates;

/// The least error that a rotation is synthesized to. Floats could not check a smaller one.
pub(super) const FINEST: f64 = 1e-12;

/// What multiplying the gates out in floats may add to the error.
const ROUNDING: f64 = 3e-14;

/// The most bits of a number that is factored. Where the search takes a prime for a product, as it
/// does for one in a few hundred, it learns better after the root of that many steps.
const MOST_FACTORED_BITS: f64 = 48.0;

/// The crate's own precision falls to 16 bits for a large error, at which its search may not end.
const LEAST_PRECISION: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Search {
    /// Takes only candidates that need no factoring, and only those with an even number of T gates.
    Probe,
    /// Takes only those that need no factoring.
    Primes,
    Factoring,
}

/// The crate's precision and caches are global, and both bear on the result.
static SOLE_USE: Mutex<()> = Mutex::new(());

/// Gates, in the order in which they act, that are within `error` of Rz(`radians`) up to a phase.
pub(super) fn word(radians: f64, error: f64) -> Vec<Kind> {
    // The crate's ε is twice the distance in the operator norm, and is rounded to as few as 16 bits.
    let epsilon = 1.9999 * (error - ROUNDING);
    let bits = -libm::log2(epsilon);
    let can_factor = |t_gates: f64| t_gates - 2.0 * bits <= MOST_FACTORED_BITS;
    let t_gates = |word: Vec<Kind>| word.iter().filter(|&&kind| kind == Kind::T).count() as f64;
    // The worst angles take 4 T gates a bit. A probe shows whether this is one, and those have so
    // many candidates that primes will do.
    let is_small = can_factor(4.0 * bits + 8.0)
        || can_factor(t_gates(search(radians, epsilon, Search::Probe)));
    search(radians, epsilon, if is_small { Search::Factoring } else { Search::Primes })
}

fn search(radians: f64, epsilon: f64, search: Search) -> Vec<Kind> {
    let _sole_use = SOLE_USE.lock().unwrap_or_else(PoisonError::into_inner);
    rsgridsynth::clear_caches();
    // A fixed seed, and no limit that a clock could decide.
    let mut config = config_from_theta_epsilon(radians, epsilon, 0, false, search != Search::Probe);
    config.diophantine_data.diophantine_timeout = u128::MAX;
    config.diophantine_data.factoring_timeout =
        if search == Search::Factoring { u128::MAX } else { 0 };
    set_prec_bits(get_prec_bits().max(LEAST_PRECISION));
    let kind = |letter| match letter {
        'H' => Some(Kind::H),
        'S' => Some(Kind::S),
        'T' => Some(Kind::T),
        'X' => Some(Kind::X),
        _ => None,
    };
    gridsynth_gates(&mut config).gates.chars().rev().filter_map(kind).collect()
}
