//! The hard margin: a soft one whose C is raised until it binds no multiplier.
//!
//! That crawls on thin margins, which a linear kernel on a tall table often has; there the exact
//! method of [`hulls`] takes over.

use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, setting};
use rustc_hash::FxHashMap;

use super::dual::{Dual, Solved};
use super::hulls;
use crate::model::Kernel;

/// Past a C of 10 to this power times the usual one, single-precision kernel values give noise.
const MAX_POWER: i32 = 7;

pub(super) fn solve(dual: &Dual, signs: &[i8], [first, second]: [&str; 2]) -> Result<Solved> {
    let inseparable = |how: &str| {
        Error::input(format!("the classes '{first}' and '{second}' cannot be separated{how}"))
            .with_help(message!(setting("kind", "c-svc"), " lets some rows cross the margin"))
    };
    if share_a_point(dual, signs) {
        return Err(inseparable(": a row of each has exactly the same features"));
    }
    let width = dual.points[0].len();
    if dual.kernel == Kernel::Linear && width < signs.len() && width <= hulls::MAX_WIDTH {
        return match hulls::separate(&dual.points, signs) {
            Some((weights, intercept)) => {
                Ok(Solved { scorer: dual.scorer(weights, intercept), converged: true })
            }
            None => Err(inseparable(" by a hyperplane, so there is no hard margin")),
        };
    }
    let mut multipliers = vec![0.0; signs.len()];
    // An RBF kernel separates any distinct points, so there is no need to feel the way.
    let first_power = if matches!(dual.kernel, Kernel::Rbf { .. }) { MAX_POWER } else { 1 };
    let mut c = 10_f64.powi(first_power) / dual.kernel_size();
    for _ in first_power..=MAX_POWER {
        let machine = dual.classify(signs, c, &mut multipliers);
        if !machine.converged {
            break;
        }
        if multipliers.iter().all(|&multiplier| multiplier < c) {
            return Ok(machine);
        }
        // Scaling keeps the multipliers feasible, and those at the bound on it.
        multipliers.iter_mut().for_each(|multiplier| *multiplier *= 10.0);
        c *= 10.0;
    }
    Err(inseparable(" with this kernel, or only by a margin too thin to compute"))
}

fn share_a_point(dual: &Dual, signs: &[i8]) -> bool {
    let mut seen = FxHashMap::default();
    dual.points.iter().zip(signs).any(|(point, sign)| {
        let bits: Vec<u64> = point.iter().map(|x| (x + 0.0).to_bits()).collect();
        seen.insert(bits, sign).is_some_and(|earlier| earlier != sign)
    })
}
