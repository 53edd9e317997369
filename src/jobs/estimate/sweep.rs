//! Carries a run's cost to ever larger tables, and finds where circuits would win.

use qgibbs_learn::game::Solver;
use serde::Serialize;

use super::load::{Count, Load};
use super::plan::{RunEstimate, Schedule};
use super::surface::Hardware;
use crate::quantum::gibbs::Sampler;

/// The sweep ends at ten to this power of features or rows.
const LAST_POWER: i32 = 18;

/// A table's size.
#[derive(Clone, Copy, Debug)]
pub(super) struct TableSize {
    pub(super) rows: f64,
    pub(super) features: f64,
}

/// The factors by which a run grows from one table to another.
pub(super) struct Growth {
    iterations: f64,
    /// Of the outcomes that a sample is drawn from.
    outcomes: f64,
    /// Of the terms in each outcome's score.
    terms: f64,
}

impl Growth {
    pub(super) fn between(solver: Solver, from: TableSize, to: TableSize) -> Self {
        let ratio = |measure: &dyn Fn(TableSize) -> f64| measure(to) / measure(from);
        let entropy = ratio(&|size| (2.0 * size.features + 1.0).ln());
        let terms = ratio(&|size| size.rows);
        match solver {
            Solver::Paper => {
                let outcomes = ratio(&|size| size.rows + size.features);
                Self { iterations: entropy * entropy, outcomes, terms }
            }
            _ => Self { iterations: entropy, outcomes: ratio(&|size| size.features), terms },
        }
    }

    pub(super) fn schedule(&self, schedule: Schedule) -> Schedule {
        let work = self.iterations * self.outcomes * self.terms;
        Schedule {
            iterations: schedule.iterations * self.iterations,
            replaced: schedule.replaced * work,
            retained: schedule.retained * work,
            ..schedule
        }
    }

    /// Amplification takes √N passes, and a lookup on a fixed number of qubits takes N gates.
    pub(super) fn load(&self, load: Load, sampler: Sampler) -> Load {
        let (circuit, lookup) = match sampler {
            Sampler::Direct => (self.outcomes, 1.0),
            Sampler::Oracle | Sampler::Qsvt => (self.outcomes.sqrt() * self.terms, self.outcomes),
        };
        let longer = load * (self.iterations * circuit);
        let grown = Load { inside: longer.inside * lookup, ..longer };
        let (qubits, runs) =
            (load.qubits + self.added_qubits(sampler), load.runs * self.iterations);
        Load { qubits, runs, ..grown }.deepened_from(&load)
    }

    pub(super) fn added_qubits(&self, sampler: Sampler) -> u32 {
        added_qubits(self.outcomes, sampler)
    }
}

/// The qubits that `growth` times the outcomes add: each new bit of the index, and for a lookup an
/// ancilla to decode it.
pub(super) fn added_qubits(growth: f64, sampler: Sampler) -> u32 {
    growth.log2().ceil().max(0.0) as u32 * if sampler == Sampler::Direct { 1 } else { 2 }
}

/// What is varied beside the features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Sweep {
    /// Ever more features, by scaling; this one is always given
    Features,
    /// Ever more rows, by scaling
    Rows,
    /// A gap ten times as large, and a tenth and a hundredth as large, each planned anew
    Precision,
}

/// Whole runs at one size. Those with circuits include the classical work that they still need.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct SweepPoint {
    pub(crate) rows: Count,
    pub(crate) features: Count,
    pub(crate) epsilon: f64,
    pub(crate) t_states: Count,
    pub(crate) physical_qubits: Count,
    pub(crate) seconds: f64,
    pub(crate) seconds_with_free_qram: f64,
    pub(crate) classical_seconds: f64,
}

/// The fewest features, from the table's own on, at which the run with circuits is the quicker.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct BreakEven {
    pub(crate) features: Option<Count>,
    pub(crate) features_with_free_qram: Option<Count>,
    /// The end of the sweep.
    pub(crate) searched_up_to: Count,
}

/// One plan against a classical rival.
#[derive(Clone, Copy)]
pub(super) struct Race<'a> {
    pub(super) quantum: &'a RunEstimate,
    pub(super) size: TableSize,
    pub(super) hardware: &'a Hardware,
}

/// The table's own size, then each power of ten above it.
fn from(own: f64) -> impl Iterator<Item = f64> {
    let larger = (1..=LAST_POWER).map(|power| 10f64.powi(power)).filter(move |&size| size > own);
    [own].into_iter().chain(larger)
}

impl Race<'_> {
    /// `None` where no code is strong enough for the run.
    pub(super) fn at(&self, size: TableSize) -> Option<SweepPoint> {
        let RunEstimate { schedule, rival, load, sampler, .. } = *self.quantum;
        let growth = |solver| Growth::between(solver, self.size, size);
        let (own, rate) = (growth(schedule.solver), self.hardware.classical_rate);
        let (schedule, load) = (own.schedule(schedule), own.load(load, sampler));
        let (paid, free) = self.hardware.paid_and_free(&load).ok()?;
        let beside = schedule.beside(sampler) / rate;
        Some(SweepPoint {
            rows: Count(size.rows),
            features: Count(size.features),
            epsilon: schedule.epsilon,
            t_states: paid.t_states,
            physical_qubits: paid.physical_qubits,
            seconds: paid.seconds + beside,
            seconds_with_free_qram: free + beside,
            classical_seconds: growth(rival.solver).schedule(rival).classical() / rate,
        })
    }

    fn with_features(&self, features: f64) -> Option<SweepPoint> {
        self.at(TableSize { features, ..self.size })
    }

    pub(super) fn over_features(&self) -> Vec<SweepPoint> {
        from(self.size.features).map_while(|features| self.with_features(features)).collect()
    }

    pub(super) fn over_rows(&self) -> Vec<SweepPoint> {
        from(self.size.rows).map_while(|rows| self.at(TableSize { rows, ..self.size })).collect()
    }

    pub(super) fn break_even(&self, sweep: &[SweepPoint]) -> BreakEven {
        let crossing = |seconds: fn(&SweepPoint) -> f64| {
            let wins = |point: &SweepPoint| seconds(point) < point.classical_seconds;
            let first = sweep.iter().position(wins)?;
            let (mut low, mut high) = (sweep[first.max(1) - 1].features.0, sweep[first].features.0);
            while high > 1.01 * low {
                let middle = (low * high).sqrt();
                *if self.with_features(middle).as_ref().is_some_and(wins) {
                    &mut high
                } else {
                    &mut low
                } = middle;
            }
            Some(Count(high.ceil()))
        };
        BreakEven {
            features: crossing(|point| point.seconds),
            features_with_free_qram: crossing(|point| point.seconds_with_free_qram),
            searched_up_to: sweep.last().map_or(Count(self.size.features), |last| last.features),
        }
    }
}

impl BreakEven {
    /// In words, for a table of this many `features`. A crossing may be all but a tie, so each comes
    /// with the most that is gained anywhere on the `sweep`.
    pub(super) fn describe(&self, features: usize, sweep: &[SweepPoint]) -> String {
        let case = |found: Option<Count>, seconds: fn(&SweepPoint) -> f64| {
            let place = match found {
                None => {
                    return format!("there is none up to {:.0e} features", self.searched_up_to.0);
                }
                Some(Count(size)) if size <= features as f64 => "this table is past it".into(),
                Some(Count(size)) => format!("it lies at about {size:.0e} features"),
            };
            let gain =
                sweep.iter().map(|at| at.classical_seconds / seconds(at)).fold(1.0, f64::max);
            format!("{place} (the run is at best {gain:.1e} times faster)")
        };
        format!(
            "Break-even, extrapolated with these rows: with QRAM paid for {}, and with QRAM free {}.",
            case(self.features, |at| at.seconds),
            case(self.features_with_free_qram, |at| at.seconds_with_free_qram)
        )
    }
}

impl SweepPoint {
    pub(super) fn verdict(&self, sampler: Sampler) -> String {
        let classical = self.classical_seconds.max(1e-9);
        let compare = |seconds: f64| match seconds / classical {
            ratio if ratio >= 1.0 => format!("{ratio:.1e} times slower"),
            ratio => format!("{:.1e} times faster", 1.0 / ratio),
        };
        let answer = match (self.seconds < classical, self.seconds_with_free_qram < classical) {
            _ if sampler == Sampler::Direct => {
                "No speed-up: the direct sampler does all the classical work too"
            }
            (true, _) => "Faster, under these assumptions",
            (false, true) => "Faster only if QRAM were free",
            (false, false) => "No speed-up",
        };
        format!(
            "{answer}. Beside a classical solver's {classical:.1e} s, the run is {} with QRAM paid for in gates, and {} with QRAM free.",
            compare(self.seconds),
            compare(self.seconds_with_free_qram)
        )
    }
}
