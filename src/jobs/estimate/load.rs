//! Gate counts as floating-point numbers, which can be projected past any integer's range.

use std::ops::{Add, Mul};

use qgibbs_circuit::count::{DepthCache, qubits_in_use, t_after_synthesis};
use qgibbs_circuit::ir::{Op, Program, Role, Tally};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

/// What the surface code has to carry out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Logical {
    pub(super) qubits: f64,
    pub(super) measurements: f64,
    pub(super) t_gates: f64,
    pub(super) toffolis: f64,
    pub(super) rotations: f64,
    pub(super) rotation_depth: f64,
}

/// The gates that matter to the bill or to error correction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Gates {
    pub(super) two_qubit: f64,
    toffolis: f64,
    /// Toffolis that are written as such; the others are written as four T gates.
    full_toffolis: f64,
    pub(super) t_gates: f64,
    t_in_arithmetic: f64,
    t_in_reflections: f64,
    rotations: f64,
    measurements: f64,
}

/// The counts of some circuits, split into data lookups and the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Load {
    /// Of the widest circuit, and the depths of the deepest; none adds up or scales.
    pub(super) qubits: u32,
    pub(super) depth: f64,
    pub(super) t_depth: f64,
    pub(super) runs: f64,
    pub(super) queries: f64,
    pub(super) inside: Gates,
    pub(super) outside: Gates,
}

impl Gates {
    pub(super) fn of(tally: &Tally) -> Self {
        let (toffolis, t_in_toffolis) = (tally.toffolis as f64, tally.t_in_toffolis as f64);
        Self {
            two_qubit: tally.two_qubit as f64,
            toffolis,
            // A full Toffoli has 7 T gates, and any other 4.
            full_toffolis: (t_in_toffolis - 4.0 * toffolis) / 3.0,
            t_gates: tally.t_gates as f64,
            t_in_arithmetic: tally.t_in_arithmetic as f64,
            t_in_reflections: tally.t_in_reflections as f64,
            rotations: tally.rotations as f64,
            measurements: tally.measurements as f64,
        }
    }

    fn combined(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            two_qubit: combine(self.two_qubit, other.two_qubit),
            toffolis: combine(self.toffolis, other.toffolis),
            full_toffolis: combine(self.full_toffolis, other.full_toffolis),
            t_gates: combine(self.t_gates, other.t_gates),
            t_in_arithmetic: combine(self.t_in_arithmetic, other.t_in_arithmetic),
            t_in_reflections: combine(self.t_in_reflections, other.t_in_reflections),
            rotations: combine(self.rotations, other.rotations),
            measurements: combine(self.measurements, other.measurements),
        }
    }
}

impl Add for Gates {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.combined(other, f64::add)
    }
}

impl Mul<f64> for Gates {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        self.combined(self, |count, _| count * factor)
    }
}

impl Add for Load {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            qubits: self.qubits.max(other.qubits),
            depth: self.depth.max(other.depth),
            t_depth: self.t_depth.max(other.t_depth),
            runs: self.runs + other.runs,
            queries: self.queries + other.queries,
            inside: self.inside + other.inside,
            outside: self.outside + other.outside,
        }
    }
}

impl Mul<f64> for Load {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self {
            runs: self.runs * factor,
            queries: self.queries * factor,
            inside: self.inside * factor,
            outside: self.outside * factor,
            ..self
        }
    }
}

/// The totals of the lookups that `ops` call.
fn in_lookups(ops: &[Op], known: &mut FxHashMap<u64, Tally>) -> Tally {
    let mut total = Tally::default();
    for op in ops {
        let times = match op {
            Op::Call(call) => {
                let block = &call.block;
                if matches!(block.role(), Role::Lookup | Role::Addressing) {
                    total.add(block.tally());
                } else if block.tally().in_lookups > 0 {
                    if !known.contains_key(&block.id()) {
                        let inner = in_lookups(block.ops(), known);
                        known.insert(block.id(), inner);
                    }
                    total.add(&known[&block.id()]);
                }
                continue;
            }
            Op::Repeat { times, .. } => u128::from(*times),
            Op::Within(_) => 2,
            _ => continue,
        };
        let [first, second] = op.bodies();
        total.add(&in_lookups(first, known).times(times));
        total.add(&in_lookups(second, known));
    }
    total
}

impl Load {
    /// One run of `program`, leaving its depths at 0.
    pub(super) fn of(program: &Program) -> Self {
        let tally = program.main.tally();
        let inside = Gates::of(&in_lookups(program.main.ops(), &mut FxHashMap::default()));
        Self {
            qubits: qubits_in_use(program),
            depth: 0.0,
            t_depth: 0.0,
            runs: 1.0,
            queries: tally.queries as f64,
            inside,
            outside: Gates::of(tally) + inside * -1.0,
        }
    }

    /// With the depths of `program`, or bounds on them.
    pub(super) fn as_deep_as(self, program: &Program) -> Self {
        let depth = DepthCache::default().bound(&program.main);
        Self { depth: depth.layers as f64, t_depth: depth.t_layers as f64, ..self }
    }

    /// With depths that have grown from those of `shorter` as a circuit's gates have.
    pub(super) fn deepened_from(self, shorter: &Self) -> Self {
        let each = |load: &Self| load.two_qubit_gates().max(1.0) / load.runs.max(1.0);
        let growth = each(&self) / each(shorter);
        Self { depth: shorter.depth * growth, t_depth: shorter.t_depth * growth, ..self }
    }

    /// With 0 for each count that subtracting has left below it.
    pub(super) fn clamped(self) -> Self {
        let clamp = |gates: Gates| gates.combined(gates, |count, _| count.max(0.0));
        Self { inside: clamp(self.inside), outside: clamp(self.outside), ..self }
    }

    pub(super) fn two_qubit_gates(&self) -> f64 {
        self.inside.two_qubit + self.outside.two_qubit
    }

    /// What error correction must do for `gates`, and for `waits` more cycles.
    pub(super) fn logical(&self, gates: Gates, waits: f64) -> Logical {
        Logical {
            qubits: self.qubits.into(),
            measurements: gates.measurements + waits,
            t_gates: (gates.t_gates - 7.0 * gates.full_toffolis).max(0.0),
            toffolis: gates.full_toffolis,
            rotations: gates.rotations,
            rotation_depth: gates.rotations,
        }
    }

    /// `overhead` is a device's two-qubit gates for each CX.
    pub(super) fn cost(&self, overhead: f64) -> ProjectedCost {
        let all = self.inside + self.outside;
        let Gates { t_gates: outside, t_in_arithmetic, t_in_reflections, .. } = self.outside;
        ProjectedCost {
            qubits: self.qubits,
            two_qubit_gates: Count(all.two_qubit * overhead),
            two_qubit_gates_outside_oracles: Count(self.outside.two_qubit * overhead),
            oracle_queries: Count(self.queries),
            toffoli_gates: Count(all.toffolis),
            t_gates: Count(all.t_gates),
            rotations: Count(all.rotations),
            t_gates_after_synthesis: Count(t_after_synthesis(all.t_gates, all.rotations)),
            depth: Count(self.depth),
            t_depth: Count(self.t_depth),
            circuit_runs: Count(self.runs),
            t_by_part: ProjectedParts {
                lookups: Count(self.inside.t_gates),
                arithmetic: Count(t_in_arithmetic),
                reflections: Count(t_in_reflections),
                other: Count((outside - t_in_arithmetic - t_in_reflections).max(0.0)),
            },
        }
    }
}

/// An estimated count, which JSON shows as an integer however large it is.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Count(pub(crate) f64);

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let digits = serde_json::value::RawValue::from_string(format!("{:.0}", self.0.abs()));
        digits.map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

/// The keys of a [`Cost`](crate::Cost), for a run that was not counted in full.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct ProjectedCost {
    pub(crate) qubits: u32,
    pub(crate) two_qubit_gates: Count,
    pub(crate) two_qubit_gates_outside_oracles: Count,
    pub(crate) oracle_queries: Count,
    toffoli_gates: Count,
    pub(crate) t_gates: Count,
    pub(crate) rotations: Count,
    pub(crate) t_gates_after_synthesis: Count,
    depth: Count,
    pub(crate) t_depth: Count,
    circuit_runs: Count,
    pub(crate) t_by_part: ProjectedParts,
}

/// The circuits that search for a maximum are split like any other.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct ProjectedParts {
    pub(crate) lookups: Count,
    pub(crate) arithmetic: Count,
    pub(crate) reflections: Count,
    pub(crate) other: Count,
}
