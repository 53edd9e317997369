//! Compares circuits with unbound parameters at random values of those.

use std::collections::BTreeMap;

use qgibbs_circuit::ir::Program;
use qgibbs_support::error::{Result, bail};
use qgibbs_support::random::stream;
use rand::RngExt;

use super::{Verdict, Verification, VerifyOptions, verify};

/// The further points lie within these distances of 0. The last is more than a turn.
const REACHES: [f64; 5] = [1.0, 1.0, 3.0, 7.0, 7.0];

/// Gives each parameter a random value, by its name. Smooth angles that differ anywhere differ at
/// almost every such point. Roots and inverse functions have kinks, so further points are tried.
pub(super) fn verify_at_random_parameters(
    programs: [&Program; 2],
    options: &VerifyOptions,
) -> Result<Verification> {
    let [first, second] = programs.map(|program| &program.parameters);
    let unshared =
        |own: &[String], other: &[String]| own.iter().find(|name| !other.contains(name)).cloned();
    if let (Some(a), Some(b)) = (unshared(first, second), unshared(second, first)) {
        bail!("parameters are matched by name, but only A has `{a}` and only B has `{b}`");
    }
    let mut rng = stream(options.seed, u64::MAX - 2);
    let mut draw = |low: f64, high: f64| -> BTreeMap<String, f64> {
        let names = first.iter().chain(second.iter());
        names.map(|name| (name.clone(), rng.random_range(low..high))).collect()
    };
    let bound = |values: &BTreeMap<String, f64>| {
        programs.map(|program| {
            program.bound(&program.parameters.iter().map(|name| values[name]).collect::<Vec<_>>())
        })
    };
    // Every function that an angle may hold is defined between 0 and 1.
    let mut values = draw(0.1, 0.9);
    let [a, b] = bound(&values);
    let mut verification = verify(&a?, &b?, options)?;

    // Each point comes with its negation, so every parameter takes both signs. Together they get
    // the effort of the first.
    let points = REACHES.into_iter().map(|reach| draw(-reach, reach)).flat_map(|point| {
        [point.iter().map(|(name, value)| (name.clone(), -value)).collect(), point]
    });
    let effort = (options.effort / (2 * REACHES.len()) as f64).max(0.01);
    let quick = VerifyOptions { effort, ..options.clone() };
    for point in points {
        if verification.verdict != Verdict::Equivalent {
            break;
        }
        let [Ok(a), Ok(b)] = bound(&point) else { continue };
        let found = verify(&a, &b, &quick)?;
        if found.verdict == Verdict::Different || found.differs_unseen {
            (verification, values) = (found, point);
        }
    }
    verification.exact &= verification.verdict == Verdict::Different;
    verification
        .notes
        .push("this is for random values of the parameters, which the JSON lists".into());
    verification.parameters = values;
    Ok(verification)
}
