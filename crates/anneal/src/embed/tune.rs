//! Chooses a chain strength, and for a selection a softer penalty, by rehearsing rivals.
//!
//! The proven penalty fills the annealer's range and leaves the score below its noise. A soft one
//! keeps every k-subset's energy, and a tilt μ steers the reads to k features on average.

use qgibbs_support::error::{Error, Result};
use qgibbs_support::parallel;
use qgibbs_support::progress::{Progress, Silent};
use qgibbs_support::random::{Rng, stream};

use super::decode::Mending;
use super::options::EmbedOptions;
use super::rehearsal::{NoisyAnnealer, NoisyRead, Rehearsal, SWEEPS, Yardstick, mean_breaks};
use crate::model::{Bqm, Vartype};
use crate::samplers::{self, ising::Ising};
use crate::subset::{self, Objective, Penalty, SizePenalty};

/// The prefactor of Ocean's uniform torque compensation, which is not exactly √2.
const TORQUE_PREFACTOR: f64 = 1.414;
/// Chain strengths tried on a model as it is, as multiples of torque compensation.
const TORQUE_MULTIPLES: [f64; 4] = [1.0, 0.65, 0.4, 1.5];
/// Soft penalties as shares of the proven one, and for them the s of a chain's s·(x − x′)², as
/// multiples of √k·rms(Q).
const PENALTY_SHARES: [f64; 4] = [0.25, 0.08, 0.035, 0.015];
const PULL_MULTIPLES: [f64; 3] = [2.0, 1.4, 1.0];
/// In each round, the rivals that are left and the programmings that each gets.
const ROUNDS: [(usize, usize); 3] = [(usize::MAX, 3), (5, 6), (2, 12)];
/// Programmings that only steer the tilt, before any count.
const WARM_UPS: usize = 5;
/// A programming in the rounds sweeps at most this many qubits in all, but at least `LEAST_SWEEPS`
/// times; and the rehearsal that is reported as many as `REPORTED_QUBITS` times a full anneal.
const SWEPT_QUBITS: usize = 500_000;
const LEAST_SWEEPS: usize = 100;
const REPORTED_QUBITS: usize = 20_000;
const REPORTED_PROGRAMMINGS: (usize, usize) = (4, 25);
/// Rivals are judged by the best that they can expect in this many reads.
const READS_JUDGED: i32 = 12;
/// The first, most cautious rival wins unless another beats it by this.
const MARGIN: f64 = 0.003;

/// How a model goes onto its chains.
#[derive(Clone, Copy)]
pub(super) struct ChainSettings {
    pub(super) form: Vartype,
    pub(super) chain_strength: f64,
    /// P and μ, in place of the model's own penalty.
    pub(super) softening: Option<(f64, f64)>,
}

impl ChainSettings {
    /// The model's own Ising form, with Ocean's chain strength.
    pub(super) fn unrehearsed(ising: &Bqm, options: &EmbedOptions) -> Self {
        let chain_strength = options.chain_strength.unwrap_or_else(|| torque_compensation(ising));
        Self { form: options.spread.unwrap_or(Vartype::Spin), chain_strength, softening: None }
    }
}

/// 1.414 × rms(J) × √(mean degree). Without couplings any positive strength holds a chain.
fn torque_compensation(ising: &Bqm) -> f64 {
    let squares: f64 = ising.quadratic().iter().map(|term| term.2 * term.2).sum();
    let strength = TORQUE_PREFACTOR * (2.0 * squares / ising.variables() as f64).sqrt();
    if strength > 0.0 { strength } else { 1.0 }
}

/// A model that chooses k of its variables, without its penalty.
struct SubsetProblem {
    k: usize,
    objective: Objective,
    best: Vec<usize>,
}

struct Rival {
    settings: ChainSettings,
    /// Its place among the first rivals.
    rank: usize,
    /// The change of tilt for each feature too many, and the last such excess.
    step: f64,
    excess: f64,
    reads: Vec<NoisyRead>,
    rng: Rng,
}

struct Tuner<'a> {
    annealer: &'a NoisyAnnealer<'a>,
    ising: Bqm,
    problem: Option<SubsetProblem>,
}

/// The best settings that `options` leave open, the Ising model that they stand for, and a fresh
/// rehearsal of it.
pub(super) fn tune(
    annealer: &NoisyAnnealer,
    options: &EmbedOptions,
    progress: &dyn Progress,
) -> Result<(ChainSettings, Bqm, Rehearsal)> {
    let (model, qubits) = (annealer.model, annealer.wiring.qubits.len());
    let tuner = Tuner {
        annealer,
        ising: model.to_vartype(Vartype::Spin),
        problem: SubsetProblem::of(model, options.seed),
    };
    let mut rng = stream(options.seed, 0);
    let yardstick = Yardstick::new(model, tuner.best_known(&mut rng), &mut rng);
    let mut rivals = tuner.rivals(options);
    let sweeps = (SWEPT_QUBITS / qubits).clamp(LEAST_SWEEPS, SWEEPS);
    for (round, (kept, programmings)) in ROUNDS.into_iter().enumerate() {
        rivals.truncate(kept);
        if rivals.len() == 1 && rivals[0].settings.softening.is_none() {
            break;
        }
        progress.report(round as f64 / ROUNDS.len() as f64, "rehearsing");
        parallel::map(&mut rivals, |rival| tuner.rehearse(rival, programmings, sweeps, progress))
            .into_iter()
            .collect::<Result<()>>()?;
        let worth =
            |it: &Rival| merit(&it.reads, yardstick) - MARGIN * f64::from(u8::from(it.rank > 0));
        rivals.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    }
    let settings = rivals[0].settings;
    let ising = tuner.ising_of(settings)?;
    let run = |index: usize| {
        let mut rng = stream(!options.seed, index as u64);
        annealer.run(&ising, settings.form, settings.chain_strength, SWEEPS, &mut rng)
    };
    let programmings =
        (REPORTED_QUBITS / qubits).clamp(REPORTED_PROGRAMMINGS.0, REPORTED_PROGRAMMINGS.1);
    let reads: Vec<NoisyRead> = parallel::map(0..programmings, run).into_iter().flatten().collect();
    Ok((settings, ising, Rehearsal::new(&reads, annealer.noise, yardstick)))
}

/// The gain that the best of a few reads can expect, less a little for broken chains.
fn merit(reads: &[NoisyRead], yardstick: Yardstick) -> f64 {
    let mut gains: Vec<f64> =
        reads.iter().map(|read| read.energy.map_or(0.0, |it| yardstick.gain(it))).collect();
    gains.sort_by(f64::total_cmp);
    let all_below = |rank: usize| (rank as f64 / gains.len() as f64).powi(READS_JUDGED);
    let best: f64 = gains
        .iter()
        .enumerate()
        .map(|(rank, gain)| gain * (all_below(rank + 1) - all_below(rank)))
        .sum();
    best - 0.1 * mean_breaks(reads)
}

impl SubsetProblem {
    /// A penalty couples every two variables, so only then is there a coupler for a softer one.
    fn of(model: &Bqm, seed: u64) -> Option<Self> {
        let size = model.variables();
        let k = model.cardinality().filter(|_| model.quadratic().len() == size * (size - 1) / 2)?;
        let objective = Objective::of_model(model);
        let best = subset::search(&objective, &(0..k).collect::<Vec<_>>(), seed, &Silent);
        Some(Self { k, objective, best })
    }

    /// A μ between what the k-th and the next variable add to the best subset, and the mean
    /// spacing of those gains.
    fn first_tilt(&self) -> (f64, f64) {
        let gain = |i: usize| {
            let others = self.best.iter().filter(|&&j| j != i);
            self.objective.centred_linear(i, self.k)
                + others.map(|&j| self.objective.centred_pair(i, j)).sum::<f64>()
        };
        let mut gains: Vec<f64> = (0..self.objective.len()).map(gain).collect();
        gains.sort_by(|a, b| b.total_cmp(a));
        let last = gains.len() - 1;
        (
            gains[self.k - 1].midpoint(gains[self.k.min(last)]),
            (gains[0] - gains[last]) / gains.len() as f64,
        )
    }

    /// The mean square of the centred pairs.
    fn pair_variance(&self) -> f64 {
        let size = self.objective.len();
        let pairs = (0..size).flat_map(|i| self.objective.centred_row(i));
        pairs.map(|pair| pair * pair).sum::<f64>() / (size * (size - 1)) as f64
    }
}

impl Tuner<'_> {
    fn best_known(&self, rng: &mut Rng) -> f64 {
        if let Some(problem) = &self.problem {
            return -problem.objective.score(&problem.best);
        }
        let (model, ising) = (self.annealer.model, Ising::new(&self.ising));
        let energy = |state: Vec<bool>| {
            model.energy(&Mending::Polish.apply(&ising, &state, model.cardinality()))
        };
        samplers::cool(&ising, None, SWEEPS, rng).into_iter().map(energy).fold(f64::MAX, f64::min)
    }

    /// The most cautious first.
    fn rivals(&self, options: &EmbedOptions) -> Vec<Rival> {
        let (model, plain) =
            (self.annealer.model, ChainSettings::unrehearsed(&self.ising, options));
        let has_chains = self.annealer.wiring.has_chains();
        let strengths = |multiples: &'static [f64]| {
            &multiples
                [..if has_chains && options.chain_strength.is_none() { multiples.len() } else { 1 }]
        };
        let forms = match options.spread {
            Some(form) => vec![form],
            None if model.cardinality().is_some() || !has_chains => vec![Vartype::Binary],
            None if model.vartype() == Vartype::Spin => vec![Vartype::Spin, Vartype::Binary],
            None => vec![Vartype::Binary, Vartype::Spin],
        };
        let softened =
            self.problem.as_ref().filter(|_| !options.keep_penalty && model.variables() > 2);
        let mut entries = Vec::new();
        for &form in &forms {
            let multiples = if softened.is_some() { &[1.0] } else { strengths(&TORQUE_MULTIPLES) };
            for multiple in multiples {
                entries.push((
                    ChainSettings {
                        form,
                        chain_strength: multiple * plain.chain_strength,
                        ..plain
                    },
                    0.0,
                ));
            }
        }
        if let Some(problem @ SubsetProblem { k, objective, .. }) = softened {
            let proven =
                SizePenalty::new(objective, *k, Penalty::Proven, &mut Default::default()).strength;
            let ((tilt, spacing), variance) = (problem.first_tilt(), problem.pair_variance());
            for penalty in PENALTY_SHARES.map(|share| share * proven) {
                // Where pairs hardly matter, chains still have to outweigh the noise.
                let pull = (*k as f64 * (variance + 4.0 * penalty * penalty)).sqrt().max(spacing);
                for multiple in strengths(&PULL_MULTIPLES) {
                    let chain_strength = options.chain_strength.unwrap_or(multiple * pull / 2.0);
                    let settings = ChainSettings {
                        form: forms[0],
                        chain_strength,
                        softening: Some((penalty, tilt)),
                    };
                    entries.push((settings, 2.0 * penalty + spacing));
                }
            }
        }
        let rival = |(rank, (settings, step))| {
            let rng = stream(options.seed, 1 + rank as u64);
            Rival { settings, rank, step, excess: 0.0, reads: Vec::new(), rng }
        };
        entries.into_iter().enumerate().map(rival).collect()
    }

    fn ising_of(&self, settings: ChainSettings) -> Result<Bqm> {
        let (Some((penalty, tilt)), Some(problem)) = (settings.softening, &self.problem) else {
            return Ok(self.ising.clone());
        };
        let soft = SizePenalty::soft(problem.k, penalty, tilt);
        Ok(soft.model(&problem.objective, self.ising.labels().to_vec())?.to_vartype(Vartype::Spin))
    }

    fn rehearse(
        &self,
        rival: &mut Rival,
        programmings: usize,
        sweeps: usize,
        progress: &dyn Progress,
    ) -> Result<()> {
        let warm_ups =
            if rival.reads.is_empty() && rival.settings.softening.is_some() { WARM_UPS } else { 0 };
        for index in 0..warm_ups + programmings {
            if progress.interrupted() {
                return Err(Error::interrupted());
            }
            let (ChainSettings { form, chain_strength, .. }, is_warm) =
                (rival.settings, index >= warm_ups);
            let sweeps = if is_warm { sweeps } else { sweeps / 4 };
            let reads = self.annealer.run(
                &self.ising_of(rival.settings)?,
                form,
                chain_strength,
                sweeps,
                &mut rival.rng,
            );
            self.problem.iter().for_each(|problem| rival.steer(&reads, problem.k));
            rival.reads.extend(reads.into_iter().filter(|_| is_warm));
        }
        Ok(())
    }
}

impl Rival {
    /// A bisection that stands noise: the step shrinks when the mean size crosses k, and grows
    /// while it stays far to one side.
    fn steer(&mut self, reads: &[NoisyRead], k: usize) {
        let Some((_, tilt)) = &mut self.settings.softening else { return };
        let mean = reads.iter().map(|read| read.size).sum::<usize>() as f64 / reads.len() as f64;
        let excess = (mean - k as f64).clamp(-3.0, 3.0);
        if excess * self.excess < 0.0 {
            self.step *= 0.7;
        } else if excess * self.excess > 1.0 {
            self.step *= 1.5;
        }
        (*tilt, self.excess) = (*tilt + self.step * excess, excess);
    }
}
