//! Runs an embedded model on a simulated, noisy annealer, and sets the result beside guessing.

use qgibbs_support::random::Rng;
use qgibbs_support::{Message, message, parameter};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use serde::Serialize;

use super::chains::vote;
use super::decode::MANY_BREAKS;
use super::graph::{Limits, WorkingGraph};
use super::wiring::Wiring;
use crate::model::{Bqm, Vartype};
use crate::samplers::{self, ising::Ising};

/// The annealer's inverse temperatures, on the scale of its couplers' range.
const BETA_RANGE: (f64, f64) = (0.3, 60.0);
pub(super) const SWEEPS: usize = 1000;
const GUESSES: usize = 501;
/// Fewer reads with k features than this share, or a median that covers less than this share of
/// the way from a guess to the best known, earn a warning.
const FEW_FEASIBLE: f64 = 0.05;
const LITTLE_GAIN: f64 = 0.4;

/// What the simulated annealer returned, with no repair or polish. Energies are the model's own.
#[derive(Clone, Debug, Serialize)]
pub struct Rehearsal {
    pub reads: usize,
    /// The deviation of the noise on every h and J.
    pub noise: f64,
    /// The share of the reads with k features; 1 for a model that has no k.
    pub feasible_share: f64,
    pub chain_break_fraction: f64,
    /// Of the feasible reads, if there were any.
    pub best: Option<f64>,
    pub median: Option<f64>,
    /// The median of random feasible states.
    pub guess: f64,
    /// The lowest that a short search on this computer, or any read, found.
    pub best_known: f64,
}

pub(super) struct NoisyRead {
    /// `None` unless it has k features.
    pub(super) energy: Option<f64>,
    pub(super) size: usize,
    pub(super) broken_share: f64,
}

/// One copy of a model on the simulated annealer.
pub(super) struct NoisyAnnealer<'a> {
    pub(super) model: &'a Bqm,
    pub(super) wiring: &'a Wiring,
    pub(super) graph: &'a WorkingGraph,
    pub(super) j_range: Limits,
    pub(super) noise: f64,
}

impl NoisyAnnealer<'_> {
    /// A batch of reads from one programming of `ising`, which stands for the model.
    pub(super) fn run(
        &self,
        ising: &Bqm,
        form: Vartype,
        chain_strength: f64,
        sweeps: usize,
        rng: &mut Rng,
    ) -> Vec<NoisyRead> {
        let mut exact = self.wiring.spread(ising, form, chain_strength);
        exact.scale_into(&self.wiring.qubits, self.graph, self.j_range);
        let mut blur = |bias: f64| bias + self.noise * rng.sample::<f64, _>(StandardNormal);
        let mut rows = vec![Vec::new(); exact.fields.len()];
        for (i, j, bias) in exact.couplings {
            let bias = blur(bias);
            rows[i as usize].push((j, bias));
            rows[j as usize].push((i, bias));
        }
        let noisy = Ising::from_rows(exact.fields.into_iter().map(blur).collect(), rows);
        let k = self.model.cardinality();
        let read = |answer: Vec<bool>| {
            let (state, broken_share) = vote(&self.wiring.chains, &answer);
            let size = state.iter().filter(|&&set| set).count();
            NoisyRead {
                energy: k.is_none_or(|k| k == size).then(|| self.model.energy(&state)),
                size,
                broken_share,
            }
        };
        samplers::cool(&noisy, Some(BETA_RANGE), sweeps, rng).into_iter().map(read).collect()
    }
}

/// The energies between which a read is judged.
#[derive(Clone, Copy)]
pub(super) struct Yardstick {
    guess: f64,
    best_known: f64,
}

impl Yardstick {
    pub(super) fn new(model: &Bqm, best_known: f64, rng: &mut Rng) -> Self {
        let (size, k) = (model.variables(), model.cardinality());
        let mut state: Vec<bool> = (0..size).map(|index| k.is_some_and(|k| index < k)).collect();
        let guess = |_| {
            match k {
                Some(_) => state.shuffle(rng),
                None => state.fill_with(|| rng.random()),
            }
            model.energy(&state)
        };
        let mut guesses: Vec<f64> = (0..GUESSES).map(guess).collect();
        guesses.sort_by(f64::total_cmp);
        Self { guess: guesses[GUESSES / 2], best_known: best_known.min(guesses[0]) }
    }

    /// The share of the way from a guess to the best known. Where guessing finds that, it is all
    /// or nothing.
    pub(super) fn gain(self, energy: f64) -> f64 {
        let rounding = 1e-9 * self.guess.abs().max(self.best_known.abs());
        if energy <= self.best_known + rounding {
            return 1.0;
        }
        ((self.guess - energy) / (self.guess - self.best_known)).max(0.0)
    }
}

pub(super) fn mean_breaks(reads: &[NoisyRead]) -> f64 {
    reads.iter().map(|read| read.broken_share).sum::<f64>() / reads.len() as f64
}

impl Rehearsal {
    pub(super) fn new(
        reads: &[NoisyRead],
        noise: f64,
        Yardstick { guess, best_known }: Yardstick,
    ) -> Self {
        let mut energies: Vec<f64> = reads.iter().filter_map(|read| read.energy).collect();
        energies.sort_by(f64::total_cmp);
        let best = energies.first().copied();
        Self {
            reads: reads.len(),
            noise,
            feasible_share: energies.len() as f64 / reads.len() as f64,
            chain_break_fraction: mean_breaks(reads),
            best,
            median: energies.get(energies.len() / 2).copied(),
            guess,
            best_known: best.map_or(best_known, |best| best.min(best_known)),
        }
    }

    /// The share of the way from a guess to the best known that `energy` covers.
    pub fn gain(&self, energy: f64) -> f64 {
        Yardstick { guess: self.guess, best_known: self.best_known }.gain(energy)
    }

    pub(super) fn warning(&self) -> Option<Message> {
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let faults = [
            (self.feasible_share < FEW_FEASIBLE)
                .then(|| format!("{} of the reads had k features", percent(self.feasible_share))),
            (self.median.map(|median| self.gain(median)).filter(|&gain| gain < LITTLE_GAIN)).map(
                |gain| {
                    format!(
                        "the median read came only {} of the way from a guess to the best known",
                        percent(gain)
                    )
                },
            ),
            (self.chain_break_fraction > MANY_BREAKS)
                .then(|| format!("{} of the chains broke", percent(self.chain_break_fraction))),
        ];
        let faults: Vec<String> = faults.into_iter().flatten().collect();
        (!faults.is_empty()).then(|| {
            message!(format!("in rehearsal {}, so time on an annealer may be wasted; a smaller model (`select ", faults.join(", and ")), parameter("preselect"), "`) or `decode ", parameter("polish"), "` helps")
        })
    }
}
