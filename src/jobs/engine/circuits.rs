//! The samplers of one run, and the backend that bills and runs their circuits.

use std::cell::RefCell;

use qgibbs_learn::game::corrective::Round;
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_learn::game::payoff::{Payoff, Query};
use qgibbs_learn::game::{PlayerSampler, RoundSampler, Samplers};
use qgibbs_simulate as sim;
use qgibbs_support::error::{ErrorKind, Result};
use qgibbs_support::progress::Progress;
use qgibbs_support::random::{self, Rng};

use super::ledger::{Ledger, Stage};
use super::options::{Engine, EngineOptions};
use crate::quantum::gibbs::{self, Backend, Circuit, Execution};

/// Both engines build and bill the same circuits; only the source of the outcome differs.
struct BilledBackend<'a> {
    simulator: Option<sim::Sampler>,
    ledger: Ledger<'a>,
    progress: &'a dyn Progress,
}

impl Backend for BilledBackend<'_> {
    fn run(&mut self, circuit: &Circuit, rng: &mut Rng) -> Result<Execution> {
        if let Some(note) = circuit.stand_in {
            self.ledger.admit_stand_in(note, self.simulator.is_some())?;
        }
        let billed = self.ledger.enter(circuit)?;
        let Some(simulator) = &mut self.simulator else { return Ok(Execution::Counted) };
        let mut bits = match simulator.sample(&billed, rng, self.progress) {
            // The solver ends after this sample, which is quicker to emulate.
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(Execution::Counted),
            measured => measured?,
        };
        // Uncomputing by measurement adds bits of its own, which come last.
        bits.truncate(circuit.program.bit_count() as usize);
        Ok(Execution::Measured(bits))
    }
}

pub(super) struct Circuits<'a> {
    settings: gibbs::Settings,
    /// Both players of a game draw on these, in turn.
    shared: RefCell<(BilledBackend<'a>, Rng)>,
}

impl<'a> Circuits<'a> {
    pub(super) fn new(
        options: &'a EngineOptions,
        engine: Engine,
        stage: Stage,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let simulator = (engine == Engine::Gates).then(sim::Sampler::default);
        let backend = BilledBackend { simulator, ledger: Ledger::new(options, stage)?, progress };
        let shared = RefCell::new((backend, random::stream(options.seed, 0)));
        Ok(Self { settings: options.settings(), shared })
    }

    pub(super) fn into_ledger(self) -> Ledger<'a> {
        self.shared.into_inner().0.ledger
    }
}

impl Samplers for Circuits<'_> {
    fn open(&self, payoff: Payoff) -> Result<PlayerSampler<'_>> {
        let mut sampler = gibbs::sampler(payoff, &self.settings)?;
        Ok(Box::new(move |query: &Query| {
            let (backend, rng) = &mut *self.shared.borrow_mut();
            let outcome = sampler.sample(query, backend, rng)?;
            backend.ledger.end_sample(true);
            Ok(outcome)
        }))
    }

    fn open_rounds(&self, problem: &SvmProblem) -> RoundSampler<'_> {
        let mut sampler = gibbs::feature_sampler(problem, &self.settings);
        Box::new(move |round: &Round| {
            let (backend, rng) = &mut *self.shared.borrow_mut();
            let feature = sampler.propose(round, backend, rng)?;
            backend.ledger.end_sample(feature.is_some());
            Ok(feature)
        })
    }
}
