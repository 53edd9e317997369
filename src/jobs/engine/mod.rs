//! Plays a game with its Gibbs samples drawn from circuits, and keeps the bill.

mod emit;
mod ledger;

use std::path::PathBuf;

use serde::Serialize;

use crate::backend::export::Pipeline;
use crate::backend::sim;
use crate::game::payoff::{Payoff, Query};
use crate::game::{Player, Samplers, Solver};
use crate::quantum::gibbs::{self, Driver, Job, Machine, Reading, Scheme};
use crate::support::error::{Error, Result, ensure};
use crate::support::random::{self, Rng};
pub(crate) use ledger::{Bill, Billing};
use ledger::{Ledger, Stage};

/// `auto` simulates a run whose estimated simulation takes up to this many nanoseconds.
const AUTO_EFFORT: f64 = 30e9;

/// What runs the circuits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumMessage, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "lowercase")]
pub(crate) enum Engine {
    /// `gates` where an emulated run shows that to be quick, else `emulated`
    #[default]
    Auto,
    /// Run every circuit on the simulator
    Gates,
    /// Draw each circuit's outcome from its exact distribution, and count the same circuits
    Emulated,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EngineOptions {
    pub(crate) engine: Engine,
    pub(crate) circuits: gibbs::Settings,
    /// The dialect, device and uncomputation of the circuits that are billed.
    pub(crate) export: Pipeline,
    /// A folder for every circuit of the run and their manifest.
    pub(crate) emit: Option<PathBuf>,
    pub(crate) seed: u64,
}

impl EngineOptions {
    /// Plays `game`, which must give the same result for the same samples.
    ///
    /// Where the engine or the size of the files is in question, it is first rehearsed on the
    /// emulated engine. `stopped` tells whether the caller cut a result short, which is then kept.
    pub(crate) fn play<T>(
        &self,
        game: impl Fn(&mut dyn Samplers) -> Result<T>,
        stopped: impl Fn() -> bool,
    ) -> Result<(T, Bill)> {
        self.circuits.check()?;
        let run = |engine, stage| -> Result<(T, Ledger)> {
            let mut circuits = Circuits::new(self, engine, stage)?;
            Ok((game(&mut circuits)?, circuits.machine.ledger))
        };
        let (mut engine, mut stage) = (self.engine, Stage::Logical);
        if engine == Engine::Auto || self.emit.is_some() || self.changes_gates() {
            self.emit.as_deref().map(emit::check_folder).transpose()?;
            let (result, rehearsal) = run(Engine::Emulated, Stage::Rehearsal)?;
            if engine == Engine::Auto {
                engine =
                    if rehearsal.effort <= AUTO_EFFORT { Engine::Gates } else { Engine::Emulated };
            }
            if self.emit.is_some() || self.changes_gates() && rehearsal.is_small() {
                stage = Stage::Exported;
            }
            if stopped() || engine == Engine::Emulated && stage == Stage::Logical {
                return Ok((result, rehearsal.close(Engine::Emulated)?));
            }
        }
        let (result, ledger) = run(engine, stage)?;
        Ok((result, ledger.close(engine)?))
    }

    /// Fails where `solver` cannot do what these options ask.
    pub(crate) fn check_for(&self, solver: Solver) -> Result<()> {
        ensure!(
            solver != Solver::Exact || self.emit.is_none(),
            "⟦solver=exact⟧ runs no circuit, so ⟦emit_circuits⟧ has nothing to write"
        );
        Ok(())
    }

    pub(crate) fn settings(&self) -> gibbs::Settings {
        let max_qubits = Some(self.export.qubit_limit(self.circuits.max_qubits));
        gibbs::Settings { max_qubits, ..self.circuits }
    }

    /// Whether exporting a circuit changes its gates.
    fn changes_gates(&self) -> bool {
        self.export.device.is_some() || self.export.optimize.dynamic
    }
}

/// The samplers of one run.
struct Circuits<'a> {
    settings: gibbs::Settings,
    drivers: [Option<Driver>; 2],
    machine: Runner<'a>,
    rng: Rng,
}

impl<'a> Circuits<'a> {
    fn new(options: &'a EngineOptions, engine: Engine, stage: Stage) -> Result<Self> {
        let simulator = (engine == Engine::Gates).then(sim::Sampler::default);
        let machine = Runner { simulator, ledger: Ledger::new(options, stage)? };
        let rng = random::stream(options.seed, 0);
        Ok(Self { settings: options.settings(), drivers: [None, None], machine, rng })
    }
}

impl Samplers for Circuits<'_> {
    fn open(&mut self, player: Player, payoff: Payoff) {
        self.drivers[player as usize] = Some(Driver::new(gibbs::scheme(payoff, &self.settings)));
    }

    fn sample(&mut self, player: Player, query: &Query) -> Result<usize> {
        let driver = self.drivers[player as usize].as_mut();
        let driver =
            driver.ok_or_else(|| Error::internal("a player sampled before its game began"))?;
        self.machine.ledger.begin_sample();
        driver.sample(query, &mut self.machine, &mut self.rng)
    }
}

/// Both engines build and bill the same circuits; only the source of the outcome differs.
struct Runner<'a> {
    simulator: Option<sim::Sampler>,
    ledger: Ledger<'a>,
}

impl Machine for Runner<'_> {
    fn run(
        &mut self,
        scheme: &mut dyn Scheme,
        query: &Query,
        job: Job,
        rng: &mut Rng,
    ) -> Result<Reading> {
        let program = scheme.circuit(job)?;
        if let Some(note) = scheme.stand_in() {
            self.ledger.admit_stand_in(note, self.simulator.is_some())?;
        }
        self.ledger.effort += scheme.simulation_effort(job, program.main.tally().steps as f64);
        self.ledger.enter(&program, job)?;
        Ok(match &mut self.simulator {
            Some(simulator) => scheme.decode(job, &simulator.sample(&program, rng)?),
            None => scheme.emulate(query, job, rng),
        })
    }
}

impl Pipeline {
    /// The widest circuit to build: as asked, and no wider than the device.
    pub(crate) fn qubit_limit(&self, asked: Option<usize>) -> usize {
        let asked = asked.unwrap_or(crate::quantum::blocks::DEFAULT_QUBITS);
        self.device.as_ref().map_or(asked, |device| asked.min(device.usable_qubits().len()))
    }
}
