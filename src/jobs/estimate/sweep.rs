//! Carries a run's bill to tables with ever more features, and finds where circuits would win.

use qgibbs_learn::game::Solver;
use serde::Serialize;

use super::load::{Count, Load};
use super::{Hardware, RunEstimate, Schedule};
use crate::quantum::gibbs::Sampler;

/// The sweep ends at ten to this power of features.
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
        let each_run = grown.two_qubit_gates() / self.iterations / load.two_qubit_gates().max(1.0);
        Load {
            qubits: load.qubits + self.outcomes.log2().ceil().max(0.0) as u32,
            depth: load.depth * each_run,
            runs: load.runs * self.iterations,
            measurements: load.measurements * self.iterations,
            ..grown
        }
    }
}

/// Whole runs at one size. Those with circuits include the classical work that they still need.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct SweepPoint {
    pub(crate) features: Count,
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

/// One plan against a classical rival, on tables with the same rows.
pub(super) struct Race<'a> {
    pub(super) quantum: &'a RunEstimate,
    pub(super) rival: Schedule,
    pub(super) size: TableSize,
    pub(super) hardware: &'a Hardware,
}

impl Race<'_> {
    /// `None` where no code is strong enough for the run.
    fn at(&self, features: f64) -> Option<SweepPoint> {
        let RunEstimate { schedule, load, sampler, .. } = *self.quantum;
        let growth =
            |solver| Growth::between(solver, self.size, TableSize { features, ..self.size });
        let (own, rate) = (growth(schedule.solver), self.hardware.classical_rate);
        let (schedule, load) = (own.schedule(schedule), own.load(load, sampler));
        let (paid, free) = self.hardware.paid_and_free(&load).ok()?;
        // The direct sampler works out every score before it loads them.
        let beside =
            if sampler == Sampler::Direct { schedule.classical() } else { schedule.retained };
        Some(SweepPoint {
            features: Count(features),
            seconds: paid.seconds + beside / rate,
            seconds_with_free_qram: free + beside / rate,
            classical_seconds: growth(self.rival.solver).schedule(self.rival).classical() / rate,
        })
    }

    /// The table's own size, then each power of ten above it.
    pub(super) fn sweep(&self) -> Vec<SweepPoint> {
        let own = self.size.features;
        let larger = (1..=LAST_POWER).map(|power| 10f64.powi(power)).filter(|&size| size > own);
        [own].into_iter().chain(larger).map_while(|features| self.at(features)).collect()
    }

    pub(super) fn break_even(&self, sweep: &[SweepPoint]) -> BreakEven {
        let crossing = |seconds: fn(&SweepPoint) -> f64| {
            let wins = |point: &SweepPoint| seconds(point) < point.classical_seconds;
            let first = sweep.iter().position(wins)?;
            let (mut low, mut high) = (sweep[first.max(1) - 1].features.0, sweep[first].features.0);
            while high > 1.01 * low {
                let middle = (low * high).sqrt();
                *if self.at(middle).as_ref().is_some_and(wins) { &mut high } else { &mut low } =
                    middle;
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
