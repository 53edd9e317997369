//! Projects a run's bill from a short one. The game is played with classical samples, and at the
//! start of each stretch a few of its queries also go through each sampler's real circuits.

use super::load::Load;
use crate::circuit::count::DepthCache;
use crate::circuit::ir::Program;
use crate::game::payoff::{ExactScores, Payoff, Query};
use crate::game::{Player, Samplers};
use crate::quantum::gibbs::{self, Driver, Job, Machine, Reading, Sampler, Scheme, Settings};
use crate::support::error::{Error, Result};
use crate::support::random::{self, Rng, weighted_index};

/// Samples drawn through circuits in each stretch. The first also finds the ceiling, so it stands
/// for itself alone.
const PROBES: u64 = 9;

/// One sampler's circuits, beside the game.
pub(super) struct Probe {
    settings: Settings,
    drivers: [Option<Driver>; 2],
    /// For each player, the probes of this stretch after its first.
    later: [Load; 2],
    total: Load,
    meter: Meter,
    failure: Option<Error>,
}

#[derive(Default)]
struct Meter {
    load: Load,
    longest: Option<Program>,
}

impl Machine for Meter {
    fn run(
        &mut self,
        scheme: &mut dyn Scheme,
        query: &Query,
        job: Job,
        rng: &mut Rng,
    ) -> Result<Reading> {
        let program = scheme.circuit(job)?;
        self.load = self.load + Load::of(&program);
        if self
            .longest
            .as_ref()
            .is_none_or(|longest| longest.main.tally().steps < program.main.tally().steps)
        {
            self.longest = Some(program);
        }
        Ok(scheme.emulate(query, job, rng))
    }
}

impl Probe {
    /// The projected load, and the longest circuit met.
    pub(super) fn finish(self) -> Result<(Load, Option<Program>)> {
        self.failure.map_or(Ok(()), Err)?;
        let longest = self.meter.longest;
        let depth =
            longest.as_ref().map_or(0, |program| DepthCache::default().bound(&program.main).layers);
        Ok((Load { depth: depth as f64, ..self.total }, longest))
    }
}

struct Side {
    payoff: Payoff,
    scores: ExactScores,
    step: f64,
    /// Samples in this stretch.
    drawn: u64,
}

pub(super) struct Probing {
    sides: [Option<Side>; 2],
    probes: Vec<Probe>,
    /// The game has its own, so that probing leaves its course alone.
    game_rng: Rng,
    probe_rng: Rng,
}

impl Probing {
    pub(super) fn new(samplers: &[Sampler], settings: &Settings, seed: u64) -> Self {
        let probe = |&sampler| Probe {
            settings: Settings { sampler, ..*settings },
            drivers: [None, None],
            later: Default::default(),
            total: Load::default(),
            meter: Meter::default(),
            failure: None,
        };
        let probes = samplers.iter().map(probe).collect();
        Self {
            sides: [None, None],
            probes,
            game_rng: random::stream(seed, 2),
            probe_rng: random::stream(seed, 3),
        }
    }

    /// Lets the stretch's later probes stand for all of its later samples.
    fn end_stretch(&mut self, side: usize) {
        let drawn = self.sides[side].as_mut().map_or(0, |side| std::mem::take(&mut side.drawn));
        for probe in self.probes.iter_mut().filter(|_| drawn > 1) {
            let each = (drawn - 1) as f64 / (drawn.min(PROBES) - 1) as f64;
            probe.total = probe.total + std::mem::take(&mut probe.later[side]) * each;
        }
    }

    pub(super) fn finish(mut self) -> Vec<Probe> {
        (0..2).for_each(|side| self.end_stretch(side));
        self.probes
    }
}

impl Samplers for Probing {
    fn open(&mut self, player: Player, payoff: Payoff) {
        let side = player as usize;
        self.end_stretch(side);
        for probe in &mut self.probes {
            probe.drivers[side] = Some(Driver::new(gibbs::scheme(payoff.clone(), &probe.settings)));
        }
        self.sides[side] =
            Some(Side { payoff, scores: ExactScores::default(), step: 0.0, drawn: 0 });
    }

    fn sample(&mut self, player: Player, query: &Query) -> Result<usize> {
        let index = player as usize;
        if self.sides[index].as_ref().is_some_and(|side| side.step != query.step) {
            self.end_stretch(index);
        }
        let side = self.sides[index]
            .as_mut()
            .ok_or_else(|| Error::internal("a player sampled before its game began"))?;
        (side.step, side.drawn) = (query.step, side.drawn + 1);
        for probe in
            self.probes.iter_mut().filter(|probe| side.drawn <= PROBES && probe.failure.is_none())
        {
            let Some(driver) = &mut probe.drivers[index] else { continue };
            probe.failure = driver.sample(query, &mut probe.meter, &mut self.probe_rng).err();
            let sum = if side.drawn == 1 { &mut probe.total } else { &mut probe.later[index] };
            *sum = *sum + std::mem::take(&mut probe.meter.load);
        }
        side.scores.update(&side.payoff, query);
        let weights = side.scores.gibbs_weights(query.step);
        Ok(weighted_index(weights.iter().copied(), weights.iter().sum(), &mut self.game_rng))
    }
}
