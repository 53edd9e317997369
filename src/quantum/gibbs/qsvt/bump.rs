//! The bounded function that stands in for e^(z/2), and the degree of its polynomial.
//!
//! It is e^(−|z|/2) smoothed by a unit Gaussian. That is even, is a multiple of e^(z/2) a few units
//! left of 0, and has a positive spectrum e^(−ω²/2)/(ω² + ¼). So its Chebyshev coefficients fall
//! like a Gaussian, and their magnitudes add up to its peak.

use std::f64::consts::{PI, SQRT_2};

/// The value at 0. Phase factors are found ever more slowly as it nears 1.
pub(super) const PEAK: f64 = 0.9;
/// Past this |z|, the smoothing changes nothing that a double can hold.
const SMOOTHED: f64 = 9.0;
/// No polynomial is asked to be closer than this.
const FINEST_ERROR: f64 = 1e-13;

/// The smoothed function as a share of the bare exponential, `depth` units from 0.
fn share(depth: f64) -> f64 {
    if depth > SMOOTHED {
        return 1.0;
    }
    (libm::erfc((0.5 - depth) / SQRT_2) + depth.exp() * libm::erfc((0.5 + depth) / SQRT_2)) / 2.0
}

pub(super) fn height(z: f64) -> f64 {
    /// `share(0)`.
    const AT_ZERO: f64 = 0.617_075_077_451_973_8;
    PEAK * (-z.abs() / 2.0).exp() * share(z.abs()) / AT_ZERO
}

/// The x in 0..`most` at which the falling `error` meets `allowed`.
fn reach(most: f64, allowed: f64, error: impl Fn(f64) -> f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = (low + high) / 2.0;
        if error(middle) > allowed { (middle, high) } else { (low, middle) }
    };
    (0..30).fold((0.0, most), halve).1
}

/// How far left of 0 the best score must lie for the bend to cost half of `tolerance`.
///
/// Amplitudes then fall short by a share of at most `tolerance`, and probabilities by twice that.
/// Ratios that span a range r move a distribution by about r/4 at most.
pub(super) fn gap(tolerance: f64) -> f64 {
    reach(SMOOTHED, tolerance / (1.0 + tolerance), |depth| 1.0 - share(depth))
}

/// The even degree at which a polynomial in y for `height(beta·y)` costs half of `tolerance`,
/// where the unamplified chance of success is at least `chance`.
///
/// An error of δ in every amplitude moves the accepted distribution by at most δ/√chance.
pub(super) fn degree(beta: f64, tolerance: f64, chance: f64) -> u64 {
    let allowed = (tolerance / 2.0 * chance.sqrt()).max(FINEST_ERROR);
    // Interpolating errs by at most twice the spectrum's tail, which this bounds.
    let scale = 2.0 * PEAK / (PI * share(0.0) * 0.125f64.exp());
    let omega = reach(20.0, allowed, |omega| scale * (-omega * omega / 2.0).exp() / omega.powi(3));
    // Frequency ω takes degree βω, and a little more while β is small.
    (2.0 * ((beta * omega + omega * omega / 3.0 + 1.0) / 2.0).ceil()) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_smoothed_exponential() {
        let smoothed = |z: f64| -> f64 {
            let points = (-40_000..=40_000).map(|point| f64::from(point) / 1000.0);
            points.map(|t| (-t.abs() / 2.0 - (z - t).powi(2) / 2.0).exp()).sum()
        };
        assert!((height(0.0) - PEAK).abs() < 1e-15);
        for z in [-15.0, -8.9, -2.3, 0.4, 5.0] {
            let model = PEAK * smoothed(z) / smoothed(0.0);
            assert!((height(z) / model - 1.0).abs() < 1e-6, "{z}");
        }
    }
}
