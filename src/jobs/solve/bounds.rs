//! Sure bounds on a program's optimum from points and prices that are only nearly feasible.
//!
//! If the optimal prices have norm r, a point that breaks no constraint by more than v gains at
//! most r·v by it. Likewise, prices that fall short by v lose at most R·v.

use qgibbs_learn::game::bisection::{Referee, StandardForm};
use qgibbs_learn::game::lp::Norms;

use super::standard::dot;

#[derive(Clone)]
pub(super) struct Bounds<'a> {
    form: &'a StandardForm,
    norms: Norms,
    /// What a unit of violation costs a point: r, and as much again to keep its objective close.
    penalty: f64,
    pub(super) point: Vec<f64>,
    /// Whether each entry of y had weight in any point.
    pub(super) sampled: Vec<bool>,
    lower: f64,
    upper: f64,
    pub(super) operations: u128,
}

impl<'a> Bounds<'a> {
    /// `norms` bound those of an optimum. Where the bounds are within g of each other, the point's
    /// objective is within g of the optimum, and its violation is at most g times `unit`.
    pub(super) fn new(form: &'a StandardForm, norms: Norms, unit: f64) -> Self {
        let point = vec![0.0; form.gains.len()];
        let mut bounds = Self {
            form,
            norms,
            penalty: norms.dual + norms.dual.max(1.0 / unit),
            point: point.clone(),
            sampled: vec![false; point.len()],
            lower: f64::NEG_INFINITY,
            upper: f64::INFINITY,
            operations: 0,
        };
        bounds.offer(&point, &vec![0.0; form.limits.len()]);
        bounds
    }
}

impl Referee for Bounds<'_> {
    fn offer(&mut self, primal: &[f64], dual: &[f64]) {
        let StandardForm { matrix, limits, gains } = self.form;
        self.sampled.iter_mut().zip(primal).for_each(|(sampled, y)| *sampled |= *y > 0.0);
        let loads: Vec<(f64, f64)> = matrix
            .outer_iter()
            .zip(limits)
            .map(|(row, &limit)| (dot(row, primal), limit))
            .collect();
        let (lower, stretch) = best_on_ray(dot(gains, primal), &loads, self.penalty);
        if lower > self.lower {
            (self.lower, self.point) = (lower, primal.iter().map(|y| y * stretch).collect());
        }
        let mut loads: Vec<(f64, f64)> = gains.iter().map(|gain| (0.0, -gain)).collect();
        for (row, price) in matrix.outer_iter().zip(dual) {
            loads.iter_mut().zip(row).for_each(|((load, _), factor)| *load -= price * factor);
        }
        self.upper = self.upper.min(-best_on_ray(-dot(limits, dual), &loads, self.norms.primal).0);
        let lengths = limits.len() + gains.len();
        self.operations += (2 * limits.len() * gains.len() + HALVINGS * lengths) as u128;
    }

    fn bounds(&self) -> (f64, f64) {
        // Rounding must not cross them.
        (self.lower, self.upper.max(self.lower))
    }

    fn dual_radius(&self) -> f64 {
        self.norms.dual
    }
}

const HALVINGS: usize = 48;

/// The most that s·`gain` − `penalty`·max(0, s·load − limit) can be for s in [0, 2], and that s.
fn best_on_ray(gain: f64, loads: &[(f64, f64)], penalty: f64) -> (f64, f64) {
    let worst = |s: f64| {
        let excesses = loads.iter().map(|&(load, limit)| (s * load - limit, load));
        excesses.fold((0.0, 0.0), |worst, excess| if excess.0 > worst.0 { excess } else { worst })
    };
    // The function is concave, so its slope says on which side the best s lies.
    let (mut low, mut high) = (0.0, 2.0_f64);
    for _ in 0..HALVINGS {
        let middle = high.midpoint(low);
        if gain > penalty * worst(middle).1 { low = middle } else { high = middle }
    }
    let [low, high] = [low, high].map(|s| (s * gain - penalty * worst(s).0, s));
    if high.0 > low.0 { high } else { low }
}
