//! Projects a run's bill from a short one. The game is played with classical samples, and at the
//! start of each stretch a few of its queries also go through each sampler's real circuits.
//! A `corrective` run has so few samples that all of them do.

use std::cell::RefCell;

use qgibbs_circuit::ir::Program;
use qgibbs_compile::export::Pipeline;
use qgibbs_learn::game::corrective::Round;
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_learn::game::payoff::{ExactScores, Payoff, Query};
use qgibbs_learn::game::{PlayerSampler, RoundSampler, Samplers};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::random::{self, Rng, weighted_index};

use super::load::Load;
use crate::jobs::engine::Unrouted;
use crate::quantum::gibbs::{self, Backend, Circuit, Execution, GibbsSampler, Sampler, Settings};

/// Samples drawn through circuits in each stretch. The first also finds the ceiling, so it stands
/// for itself alone.
const PROBES: u64 = 9;

/// One sampler's circuits, beside the game.
pub(super) struct Probe {
    total: Load,
    meter: Meter,
    failure: Option<Error>,
}

struct Meter {
    settings: Settings,
    unrouted: Unrouted,
    load: Load,
    longest: Option<Program>,
}

impl Backend for Meter {
    fn run(&mut self, Circuit { program, .. }: &Circuit, _: &mut Rng) -> Result<Execution> {
        self.load = self.load + Load::of(&self.unrouted.counted(program)?);
        if self
            .longest
            .as_ref()
            .is_none_or(|longest| longest.main.tally().steps < program.main.tally().steps)
        {
            self.longest = Some(program.clone());
        }
        Ok(Execution::Counted)
    }
}

impl Probe {
    /// The projected load, and the longest circuit met.
    pub(super) fn finish(self) -> Result<(Load, Option<Program>)> {
        self.failure.map_or(Ok(()), Err)?;
        let Meter { longest, mut unrouted, .. } = self.meter;
        let written = longest.as_ref().map(|program| unrouted.written(program)).transpose()?;
        Ok((written.map_or(self.total, |program| self.total.as_deep_as(&program)), longest))
    }
}

/// What the players of a run share.
struct Shared {
    probes: Vec<Probe>,
    /// The game has its own, so that probing leaves its course alone.
    game_rng: Rng,
    probe_rng: Rng,
    /// That of `train`, so that a `corrective` run is the one that it would emulate.
    rounds_rng: Rng,
}

pub(super) struct Probing(RefCell<Shared>);

impl Probing {
    pub(super) fn new(
        samplers: &[Sampler],
        settings: &Settings,
        export: &Pipeline,
        seed: u64,
    ) -> Self {
        let probe = |&sampler| Probe {
            total: Load::default(),
            meter: Meter {
                settings: Settings { sampler, ..*settings },
                unrouted: Unrouted::new(export),
                load: Load::default(),
                longest: None,
            },
            failure: None,
        };
        let probes = samplers.iter().map(probe).collect();
        let (game_rng, probe_rng) = (random::stream(seed, 2), random::stream(seed, 3));
        let rounds_rng = random::stream(seed, 0);
        Self(RefCell::new(Shared { probes, game_rng, probe_rng, rounds_rng }))
    }

    pub(super) fn finish(self) -> Vec<Probe> {
        self.0.into_inner().probes
    }
}

/// One player of one game.
struct Side<'a> {
    shared: &'a RefCell<Shared>,
    payoff: Payoff,
    scores: ExactScores,
    step: f64,
    /// Samples in this stretch.
    drawn: u64,
    /// For each probe, its sampler, and the load of this stretch's samples after the first.
    samplers: Vec<(Option<Box<dyn GibbsSampler>>, Load)>,
}

impl Side<'_> {
    /// Lets the stretch's later probes stand for all of its later samples.
    fn end_stretch(&mut self) {
        let drawn = std::mem::take(&mut self.drawn);
        let probes = &mut self.shared.borrow_mut().probes;
        for (probe, (_, later)) in probes.iter_mut().zip(&mut self.samplers).filter(|_| drawn > 1) {
            let each = (drawn - 1) as f64 / (drawn.min(PROBES) - 1) as f64;
            probe.total = probe.total + std::mem::take(later) * each;
        }
    }

    fn sample(&mut self, query: &Query) -> usize {
        if self.step != query.step {
            self.end_stretch();
        }
        (self.step, self.drawn) = (query.step, self.drawn + 1);
        let Shared { probes, game_rng, probe_rng, .. } = &mut *self.shared.borrow_mut();
        for (probe, (sampler, later)) in probes.iter_mut().zip(&mut self.samplers) {
            let due = self.drawn <= PROBES && probe.failure.is_none();
            let Some(sampler) = sampler.as_mut().filter(|_| due) else { continue };
            probe.failure = sampler.sample(query, &mut probe.meter, probe_rng).err();
            let sum = if self.drawn == 1 { &mut probe.total } else { later };
            *sum = *sum + std::mem::take(&mut probe.meter.load);
        }
        self.scores.update(&self.payoff, query);
        let weights = self.scores.gibbs_weights(query.step);
        weighted_index(weights.iter().copied(), weights.iter().sum(), game_rng)
    }
}

impl Drop for Side<'_> {
    fn drop(&mut self) {
        self.end_stretch();
    }
}

impl Samplers for Probing {
    fn open(&self, payoff: Payoff) -> Result<PlayerSampler<'_>> {
        let open = |probe: &mut Probe| {
            let sampler = gibbs::sampler(payoff.clone(), &probe.meter.settings);
            (sampler.map_err(|error| probe.failure = Some(error)).ok(), Load::default())
        };
        let samplers = self.0.borrow_mut().probes.iter_mut().map(open).collect();
        let scores = ExactScores::default();
        let mut side = Side { shared: &self.0, payoff, scores, step: 0.0, drawn: 0, samplers };
        Ok(Box::new(move |query: &Query| Ok(side.sample(query))))
    }

    /// The first sampler answers every round. The others answer the 1st, the 4th, the 16th and so
    /// on, each of which stands for the rounds up to the next.
    fn open_rounds(&self, problem: &SvmProblem) -> RoundSampler<'_> {
        let open = |probe: &Probe| {
            (gibbs::feature_sampler(problem, &probe.meter.settings), Load::default())
        };
        let mut samplers: Vec<_> = self.0.borrow().probes.iter().map(open).collect();
        let mut answered = 0u64;
        Box::new(move |round: &Round| {
            let Shared { probes, rounds_rng, probe_rng, .. } = &mut *self.0.borrow_mut();
            answered += 1;
            let due = answered.is_power_of_two() && answered.ilog2().is_multiple_of(2);
            let mut feature = None;
            for (place, (probe, (sampler, latest))) in
                probes.iter_mut().zip(&mut samplers).enumerate()
            {
                if place == 0 {
                    feature = sampler.propose(round, &mut probe.meter, rounds_rng)?;
                } else if due && probe.failure.is_none() {
                    probe.failure = sampler.propose(round, &mut probe.meter, probe_rng).err();
                }
                if place == 0 || due {
                    *latest = std::mem::take(&mut probe.meter.load);
                }
                probe.total = probe.total + *latest;
            }
            Ok(feature)
        })
    }
}
