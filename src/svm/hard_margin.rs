//! The hard margin: a soft one whose C is raised until it binds no multiplier.

use rustc_hash::FxHashMap;

use super::Machine;
use super::dual::Dual;
use crate::error::{Error, Result};
use crate::lp::{Constraint, LinearProgram, Outcome, Variable};
use crate::model::Kernel;

/// Past a C of 10 to this power times the usual one, single-precision kernel values give noise.
const MAX_POWER: i32 = 7;

pub(super) fn solve(dual: &Dual, signs: &[i8], [first, second]: [&str; 2]) -> Result<Machine> {
    let inseparable = |how: &str| {
        Error::input(format!("the classes '{first}' and '{second}' cannot be separated{how}"))
            .with_help("--kind c-svc lets some rows cross the margin")
    };
    if share_a_point(dual, signs) {
        return Err(inseparable(": a row of each has exactly the same features"));
    }
    if dual.kernel == Kernel::Linear && hulls_meet(dual, signs) {
        return Err(inseparable(" by a hyperplane, so there is no hard margin"));
    }
    let mut multipliers = vec![0.0; signs.len()];
    let mut c = 10.0 / dual.kernel_size();
    for _ in 0..MAX_POWER {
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

/// Whether a linear program finds a point in both classes' convex hulls.
fn hulls_meet(dual: &Dual, signs: &[i8]) -> bool {
    let width = dual.points[0].len();
    // With fewer rows than features the program is large, and the answer nearly always no.
    if width >= signs.len() {
        return false;
    }
    let equation = |total: f64, factor: &dyn Fn(usize) -> f64| Constraint {
        name: String::new(),
        terms: (0..signs.len()).map(factor).enumerate().filter(|term| term.1 != 0.0).collect(),
        lower: total,
        upper: total,
    };
    let same_place =
        (0..width).map(|j| equation(0.0, &|row| f64::from(signs[row]) * dual.points[row][j]));
    let in_hulls = [1, -1].map(|sign| equation(1.0, &|row| f64::from(signs[row] == sign)));
    let program = LinearProgram {
        variables: vec![Variable::new("", 0.0); signs.len()],
        constraints: same_place.chain(in_hulls).collect(),
        ..LinearProgram::default()
    };
    matches!(program.solve_exact(), Ok(Outcome::Optimal { .. }))
}
