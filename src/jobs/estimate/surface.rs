//! Physical qubits and time on the surface code, by the model of Microsoft's resource estimator
//! (Beverland et al., arXiv:2211.07629).

use std::convert::Infallible;

use qgibbs_circuit::ir::{Op, Program, Step, Tally, walk};
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter};
use serde::Serialize;

use super::load::{Count, Load, Logical};

/// What is assumed of the machines.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Hardware {
    /// The error rate of a physical gate, measurement or T state
    pub(crate) error_rate: f64,
    /// The error rate at which the code stops helping
    pub(crate) threshold: f64,
    /// A tile of distance d fails a cycle with chance prefactor·(rate/threshold)^((d+1)/2)
    pub(crate) prefactor: f64,
    /// Nanoseconds for one round of syndrome measurement; a logical cycle takes d rounds
    pub(crate) round_ns: f64,
    /// The chance of any fault in the whole run, shared by logic, distillation and synthesis
    pub(crate) error_budget: f64,
    /// Multiply-adds a second on the classical computer
    pub(crate) classical_rate: f64,
}

impl Default for Hardware {
    fn default() -> Self {
        Self {
            error_rate: 1e-3,
            threshold: 0.01,
            prefactor: 0.03,
            round_ns: 400.0,
            error_budget: 1e-3,
            classical_rate: 1e9,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Physical {
    pub(crate) physical_qubits: Count,
    pub(crate) seconds: f64,
    /// The magic states that the factories make.
    pub(crate) t_states: Count,
    pub(crate) code_distance: u32,
    pub(crate) tiles: Count,
    pub(crate) logical_cycles: Count,
    pub(crate) factories: Count,
    pub(crate) qubits_per_factory: Count,
}

/// The two layouts of 15-to-1 distillation, as (tiles, cycles).
const LAYOUTS: [(f64, f64); 2] = [(20.0, 13.0), (31.0, 11.0)];
const MOST_ROUNDS: usize = 4;
/// Past this, an error rate is too near the threshold to be worth estimating.
const LARGEST_DISTANCE: u32 = 499;
/// A factory's run may yield nothing this often.
const FACTORY_FAILURE: f64 = 0.01;

/// One round of distillation: its code distance, and the chance that one of its units fails.
type Round = (u32, f64);

#[derive(Clone, Copy)]
struct Factory {
    qubits: f64,
    /// In rounds of syndrome measurement.
    duration: f64,
}

impl Hardware {
    pub(super) fn check(&self) -> Result<()> {
        let Self { error_rate, threshold, prefactor, round_ns, error_budget, classical_rate } =
            *self;
        for (flag, value) in [
            (parameter("threshold"), threshold),
            (parameter("error_budget"), error_budget),
            (parameter("prefactor"), prefactor),
        ] {
            ensure!(
                value > 0.0 && value < 1.0,
                message!(flag, " must lie between 0 and 1, not {value}")
            );
        }
        for (flag, value) in
            [(parameter("round_ns"), round_ns), (parameter("classical_rate"), classical_rate)]
        {
            ensure!(
                value > 0.0 && value.is_finite(),
                message!(flag, " must be a number above 0, not {value}")
            );
        }
        ensure!(
            error_rate > 0.0 && error_rate < threshold,
            message!(
                parameter("error_rate"),
                " must lie between 0 and the threshold of {threshold}, not {error_rate}"
            )
        );
        Ok(())
    }

    fn tile_error(&self, distance: u32) -> f64 {
        self.prefactor * (self.error_rate / self.threshold).powi(distance.div_ceil(2) as i32)
    }

    fn distance_for(&self, error: f64) -> Option<u32> {
        (1..=LARGEST_DISTANCE)
            .step_by(2)
            .find(|&distance| self.tile_error(distance) <= error * (1.0 + 1e-9))
    }

    /// A run with its lookups paid for in gates, and its seconds if those were free. A query takes
    /// a cycle either way, even one of Clifford gates alone, which the model does not charge.
    pub(super) fn paid_and_free(&self, load: &Load) -> Result<(Physical, f64)> {
        let paid = self.estimate(&load.logical(load.inside + load.outside, load.queries))?;
        let free = self.estimate(&load.logical(load.outside, load.queries))?;
        // Fewer gates can call for a slower factory, but free gates may always be run anyway.
        Ok((paid, free.seconds.min(paid.seconds)))
    }

    pub(super) fn estimate(&self, logical: &Logical) -> Result<Physical> {
        let Logical { qubits, measurements, t_gates, toffolis, rotations, rotation_depth } =
            *logical;
        let needs = [true, t_gates + toffolis + rotations > 0.0, rotations > 0.0];
        let budget = self.error_budget / needs.iter().filter(|&&needed| needed).count() as f64;
        let t_each = (0.53 * (rotations.max(1.0) / budget).log2() + 4.86).ceil();
        let tiles = 2.0 * qubits + (8.0 * qubits).sqrt().ceil() + 1.0;
        let mut cycles =
            (measurements + rotations + t_gates + 3.0 * toffolis + t_each * rotation_depth)
                .max(1.0);
        let states = t_gates + 4.0 * toffolis + t_each * rotations;

        let distance = self.distance_for(budget / (tiles * cycles));
        let factory = self.factory(self.error_rate, budget / states, &mut Vec::new());
        let (Some(distance), Some(factory)) = (distance, factory) else {
            qgibbs_support::error::bail!(message!(
                "no code up to distance {LARGEST_DISTANCE} is good enough at this ",
                parameter("error_rate")
            ));
        };
        let d = f64::from(distance);
        let mut factories = 0.0;
        if states > 0.0 {
            cycles = cycles.max((factory.duration / d).ceil());
            factories = (states / (cycles * d / factory.duration).floor()).ceil();
        }
        Ok(Physical {
            physical_qubits: Count(tiles * 2.0 * d * d + factories * factory.qubits),
            seconds: cycles * d * self.round_ns * 1e-9,
            t_states: Count(states),
            code_distance: distance,
            tiles: Count(tiles),
            logical_cycles: Count(cycles),
            factories: Count(factories),
            qubits_per_factory: Count(factory.qubits),
        })
    }

    /// The factory of least volume that extends `rounds`, whose states have `error`, to `goal`.
    fn factory(&self, error: f64, goal: f64, rounds: &mut Vec<Round>) -> Option<Factory> {
        if error <= goal {
            return Some(lay_out(rounds));
        }
        // Each round cubes the error, and its own gates add to that; more distance than either
        // the goal or the cube calls for is wasted.
        let cubed = 35.0 * error.powi(3);
        let widest = self.distance_for(goal.max(cubed) / 100.0)?;
        let narrowest =
            rounds.last().map_or(3, |&(distance, _)| distance).max(widest.saturating_sub(16));
        let distances = (narrowest..=widest.max(narrowest)).step_by(2);
        let mut best: Option<Factory> = None;
        for distance in distances {
            let tile = self.tile_error(distance);
            let (refined, failure) = (cubed + 7.1 * tile, 15.0 * error + 356.0 * tile);
            if refined < error && failure < 0.5 && rounds.len() < MOST_ROUNDS {
                rounds.push((distance, failure));
                best =
                    best.into_iter().chain(self.factory(refined, goal, rounds)).min_by(by_volume);
                rounds.pop();
            }
        }
        best
    }
}

fn by_volume(a: &Factory, b: &Factory) -> std::cmp::Ordering {
    (a.qubits * a.duration).total_cmp(&(b.qubits * b.duration))
}

/// The rounds run one after another on the same qubits, each with enough units to feed the next.
fn lay_out(rounds: &[Round]) -> Factory {
    let mut options = vec![Factory {
        qubits: f64::from(rounds.is_empty()),
        duration: f64::from(rounds.is_empty()),
    }];
    let mut wanted = 1;
    for &(distance, failure) in rounds.iter().rev() {
        let units = units_for(wanted, failure, FACTORY_FAILURE / rounds.len() as f64);
        wanted = 15 * units;
        let d = f64::from(distance);
        let extended = |factory: &Factory| {
            LAYOUTS.map(|(tiles, cycles)| Factory {
                qubits: factory.qubits.max(f64::from(units) * tiles * 2.0 * d * d),
                duration: factory.duration + cycles * d,
            })
        };
        options = options.iter().flat_map(extended).collect();
    }
    options.into_iter().min_by(by_volume).expect("there is always a layout")
}

/// The units to run so that fewer than `wanted` succeed with a chance of at most `risk`.
fn units_for(wanted: u32, failure: f64, risk: f64) -> u32 {
    // Failures before the last success follow a negative binomial law; logs keep it in range.
    let (mut log_term, mut covered, mut spares) = (f64::from(wanted) * (-failure).ln_1p(), 0.0, 0);
    loop {
        covered += log_term.exp();
        if covered >= 1.0 - risk {
            return wanted + spares;
        }
        log_term += (failure * f64::from(wanted + spares) / f64::from(spares + 1)).ln();
        spares += 1;
    }
}

/// The layers that hold a rotation, where each T gate, Toffoli and rotation takes a layer.
pub(super) fn rotation_depth(program: &Program) -> Option<f64> {
    const MOST_STEPS: u128 = 1 << 22;
    (program.main.tally().steps <= MOST_STEPS).then(|| {
        let mut layer_of = vec![0usize; program.qubits() as usize];
        let mut rotating = rustc_hash::FxHashSet::default();
        let binding: Vec<u32> = (0..program.qubits()).collect();
        let Ok(()) = walk::<Infallible>(program.main.ops(), &binding, &mut |step| {
            if let Step::Gate(gate) = step {
                let tally = Tally::of_ops(&[Op::Gate(gate)]);
                let start =
                    gate.qubits().iter().map(|&qubit| layer_of[qubit as usize]).max().unwrap_or(0);
                let layers = if gate.kind == qgibbs_circuit::ir::Kind::Ccx {
                    1
                } else {
                    tally.t_gates + tally.rotations
                };
                rotating.extend(start..start + tally.rotations as usize);
                gate.qubits()
                    .iter()
                    .for_each(|&qubit| layer_of[qubit as usize] = start + layers as usize);
            }
            Ok(())
        });
        rotating.len() as f64
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const PUBLISHED: Logical = Logical {
        qubits: 28.0,
        measurements: 0.0,
        t_gates: 22074.0,
        toffolis: 0.0,
        rotations: 84.0,
        rotation_depth: 31.0,
    };

    #[test]
    fn the_estimators_own_test_case_comes_out() {
        let found = Hardware::default().estimate(&PUBLISHED).unwrap();
        assert_eq!(
            (found.tiles.0, found.logical_cycles.0, found.code_distance),
            (72.0, 22623.0, 17)
        );
        assert_eq!((found.factories.0, found.qubits_per_factory.0), (14.0, 18000.0));
        assert_eq!(found.physical_qubits.0, 293_616.0);
        assert!((found.seconds - 0.154).abs() < 5e-4);
    }

    #[test]
    fn more_gates_never_take_a_weaker_code() {
        let distances = (0..60).map(|power| {
            let logical = Logical { t_gates: 10f64.powi(power), ..PUBLISHED };
            Hardware::default().estimate(&logical).unwrap().code_distance
        });
        assert!(distances.is_sorted());
    }
}
