//! The circuits that score every feature from lookups, and amplify those that pass the bar.
//!
//! One signed score serves both signs of a feature: the bar is compared with its magnitude.

use std::cell::OnceCell;
use std::sync::Arc;

use qgibbs_circuit::ir::{BlockRef, Builder, Kind, Op, Qubit, Role};
use qgibbs_learn::game::lp::SvmProblem;
use qgibbs_support::error::Result;
use qgibbs_support::random::Rng;

use super::super::backend::Built;
use super::super::oracle::simulation_effort;
use super::super::{Backend, Circuit, Execution, Purpose, Settings};
use super::lookups::RowLookups;
use super::ramp::Ramp;
use super::table::RoundedSum;
use crate::quantum::amplify::{self, Start};
use crate::quantum::blocks::accumulate::{Accumulator, Adders};
use crate::quantum::blocks::{adder, address_bits, controlled, declare_like};
use crate::quantum::{measured, number};

/// Qubits that the decoder leaves for the data, the score, the flags and their ancillas.
const PLANNED_QUBITS: usize = 64;
/// The qubits beside the flags: `below`, `known`, `passes`, `under` and `accept`.
const VERDICT_QUBITS: usize = 5;

/// What the circuits of one problem share.
pub(super) struct ScoreBuilder {
    features: usize,
    settings: Settings,
    lookups: RowLookups,
    adders: Adders,
}

/// The block that sums one round's scores, at one precision.
pub(super) struct SummedScores {
    sum: RoundedSum,
    /// On (address, products, work).
    block: BlockRef,
    /// The block's qubits that hold the score, sign last, without the bits that are only noise.
    score: Vec<Qubit>,
    /// For emulation.
    exact: OnceCell<Vec<i64>>,
}

/// Which features a circuit amplifies, and with what weights.
pub(super) struct Weighting<'a> {
    /// Features with no greater score get no weight.
    pub(super) bar: f64,
    /// About how far above the bar the weight reaches 1.
    pub(super) window: f64,
    /// They get no weight either.
    pub(super) known: &'a [usize],
}

impl SummedScores {
    pub(super) fn noise(&self) -> f64 {
        self.sum.noise
    }

    /// The score that the lowest bit read stands for.
    fn unit(&self) -> f64 {
        self.sum.unit * (self.sum.noise_bits() as f64).exp2()
    }
}

impl ScoreBuilder {
    pub(super) fn new(problem: &SvmProblem, settings: &Settings) -> Self {
        let (rows, features) = (problem.rows, problem.features);
        let spare = settings.qubit_limit().saturating_sub(address_bits(features) + PLANNED_QUBITS);
        // The smallest decoders save too much to be left out for the sake of a margin.
        let least = (settings.qubit_limit() / 8).min(2 * address_bits(features));
        // In a tall table, the accumulator needs qubits too.
        let decoder = (spare - (rows / 4).min(spare / 3)).max(least);
        let lookups = RowLookups::new(rows, features, decoder);
        Self { features, settings: *settings, lookups, adders: Adders::new(settings.polish()) }
    }

    /// The qubits that the limit leaves for the accumulator of `sum`.
    fn spare_qubits(&self, sum: &RoundedSum) -> usize {
        let (address, read) = (address_bits(self.features), sum.width() - sum.noise_bits());
        let flags = Ramp::new(read - 1, self.settings.tolerance).flags();
        let ancillas = (sum.width() - 2).max(address + flags - 1);
        let taken = address + self.lookups.products() + sum.data_bits() + VERDICT_QUBITS + flags;
        self.settings.qubit_limit().saturating_sub(taken + ancillas)
    }

    pub(super) fn fits(&self, sum: &RoundedSum) -> bool {
        sum.width() <= self.spare_qubits(sum)
    }

    pub(super) fn scores(&mut self, sum: RoundedSum) -> SummedScores {
        let (width, dropped, spare) = (sum.width(), sum.noise_bits(), self.spare_qubits(&sum));
        let mut builder = Builder::default();
        let address = builder.register("q", address_bits(self.features));
        let products = builder.register("products", self.lookups.products());
        let data = builder.register("data", sum.data_bits());
        let accumulator = Accumulator::plan(&sum.addends(), sum.constant as u64, width, spare);
        let wires = builder.register("sum", accumulator.wires());

        if let Some(decoding) = self.lookups.decoding() {
            builder.call(decoding, &[&address, &products]);
        }
        let lookups = self.lookups.of(&sum);
        // Arguments are hundreds of qubits long, so calls share them.
        let mut reading: Arc<[Qubit]> = Arc::new([]);
        let load = |builder: &mut Builder, term: usize| {
            let given = address.len() + products.len() + sum.terms[term].0.bits();
            if reading.len() != given {
                reading = (0..given as Qubit).collect();
            }
            if lookups[term].width() as usize == given {
                builder.push(Op::call(&lookups[term], reading.clone()));
            } else {
                builder.call(&lookups[term], &[&reading]);
            }
        };
        let score = accumulator.write(&mut builder, &mut self.adders, [&data, &wires], load);
        let block = builder.finish("sum_scores", Role::Plain);
        SummedScores { sum, block, score: score[dropped..].to_vec(), exact: OnceCell::new() }
    }

    pub(super) fn circuits<'a>(
        &self,
        scores: &'a SummedScores,
        weighting: &Weighting<'a>,
    ) -> SampleCircuits<'a> {
        let magnitude_bits = scores.score.len() - 1;
        let bar =
            ((weighting.bar / scores.unit()).round().max(0.0) as u64).min(1 << magnitude_bits);
        let top = ((weighting.window / scores.unit()).log2().round().max(0.0) as usize)
            .min(magnitude_bits);
        let ramp = Ramp::new(top, self.settings.tolerance);

        let mut builder = Builder::default();
        let wires = VerdictWires::declare(&mut builder, scores, &ramp);
        let address = &wires.summing[..address_bits(self.features)];
        builder.call(&scores.block, &[&wires.summing]);
        let decoded = &wires.summing[..address.len() + self.lookups.products()];
        builder
            .call(&self.lookups.marking(weighting.known.iter().copied()), &[decoded, &wires.known]);
        let comparison = self.settings.polish()(&comparison(magnitude_bits, bar, &ramp));
        builder.call(
            &comparison,
            &[&scores.score, &wires.below, &wires.known, &wires.passes, &wires.under],
        );
        let judge = builder.finish("score_features", Role::Plain);
        let passes = PassBlocks::new(self.features, scores, &ramp, &judge);
        let (built, chances) = Default::default();
        SampleCircuits { scores, known: weighting.known, bar, ramp, passes, built, chances }
    }
}

/// The blocks that all circuits of one distribution are made of.
struct PassBlocks {
    features: usize,
    start: Start,
    /// One round of amplification.
    round: BlockRef,
    /// The last pass is never undone: what it leaves behind does not change what is measured.
    last: BlockRef,
    accept: Qubit,
}

impl PassBlocks {
    /// `judge` is the block on all [`VerdictWires`] that scores the features and compares with the bar.
    fn new(features: usize, scores: &SummedScores, ramp: &Ramp, judge: &BlockRef) -> Self {
        let start = Start::uniform(features, address_bits(features), 0, ramp.flags());
        let mut builder = Builder::default();
        let VerdictWires { summing, below, known, passes, under } =
            VerdictWires::declare(&mut builder, scores, ramp);
        let flags = builder.register("flags", ramp.flags());
        let verdicts = [&passes[..], &flags].concat();
        let weigh = |builder: &mut Builder| {
            builder.call(judge, &[&summing, &below, &known, &passes, &under]);
            ramp.rotate(builder, &scores.score, &under, &flags);
            builder.each(Kind::X, &flags);
        };
        builder.within(weigh, |builder| controlled::negate_if_all(builder, &verdicts));
        start.reflect(&mut builder, &summing[..address_bits(features)], &flags);
        let round = builder.finish("amplify_once", Role::Plain);

        let mut builder = Builder::default();
        declare_like(&mut builder, &round);
        let all_clear = builder.register("all_clear", flags.len().min(1));
        weigh(&mut builder);
        if let &[accept] = &all_clear[..] {
            controlled::flip_if_all(&mut builder, &verdicts, accept);
        }
        let accept = all_clear.first().copied().unwrap_or(passes[0]);
        Self { features, start, round, last: builder.finish("last_pass", Role::Plain), accept }
    }

    fn circuit(&self, rounds: u64) -> Circuit {
        let mut builder = Builder::default();
        let all = declare_like(&mut builder, &self.last);
        let index = &all[..address_bits(self.features)];
        let amplified = self.round.width() as usize - self.round.ancillas().count();
        self.start.prepare(&mut builder, index);
        if rounds > 0 {
            builder.repeat(rounds, |builder| builder.call(&self.round, &[&all[..amplified]]));
        }
        builder.call(&self.last, &[&all]);
        let program = measured(builder, &[("index", index), ("accept", &[self.accept])]);
        let effort = simulation_effort(&program, self.features, rounds);
        Circuit { program, purpose: Purpose::Sampling, stand_in: None, effort }
    }
}

/// The qubits of a sampling circuit that come before its flags.
struct VerdictWires {
    /// Those of [`SummedScores::block`], the address first.
    summing: Vec<Qubit>,
    below: Vec<Qubit>,
    known: Vec<Qubit>,
    passes: Vec<Qubit>,
    /// Empty where there are no flags.
    under: Vec<Qubit>,
}

impl VerdictWires {
    fn declare(builder: &mut Builder, scores: &SummedScores, ramp: &Ramp) -> Self {
        Self {
            summing: declare_like(builder, &scores.block),
            below: builder.register("below", 1),
            known: builder.register("known", 1),
            passes: builder.register("passes", 1),
            under: builder.register("under", ramp.flags().min(1)),
        }
    }
}

/// The block on (score, below, known, passes, under) that leaves |score| − `bar` in place of the
/// score's magnitude, and sets `passes` where that is not `below` 0 and the feature is not `known`.
fn comparison(magnitude_bits: usize, bar: u64, ramp: &Ramp) -> BlockRef {
    let mut builder = Builder::default();
    let magnitude = builder.register("magnitude", magnitude_bits);
    let [sign, below, known, passes] =
        ["sign", "below", "known", "passes"].map(|name| builder.register(name, 1)[0]);
    let under = builder.register("under", ramp.flags().min(1));
    // The score was rounded down, so its complement is the magnitude rounded down too.
    magnitude.iter().for_each(|&bit| builder.cx(sign, bit));
    adder::add_constant(&mut builder, bar.wrapping_neg(), &[&magnitude[..], &[below]].concat());
    builder.within(
        |builder| builder.each(Kind::X, &[below, known]),
        |builder| builder.gate(Kind::And, &[below, known, passes]),
    );
    if let &[under] = &under[..] {
        let beyond = &magnitude[ramp.top()..];
        builder.within(
            |builder| builder.each(Kind::X, beyond),
            |builder| controlled::flip_if_all(builder, &[beyond, &[passes]].concat(), under),
        );
    }
    builder.finish("compare_with_bar", Role::Arithmetic)
}

/// The circuits that draw from one distribution, by their rounds.
pub(super) struct SampleCircuits<'a> {
    scores: &'a SummedScores,
    known: &'a [usize],
    bar: u64,
    ramp: Ramp,
    passes: PassBlocks,
    built: Built<u64>,
    /// For emulation: each feature's chance of being accepted, and their sum.
    chances: Option<(Vec<f64>, f64)>,
}

impl SampleCircuits<'_> {
    /// The feature that one circuit measures, if it accepts it.
    pub(super) fn run(
        &mut self,
        rounds: u64,
        backend: &mut dyn Backend,
        rng: &mut Rng,
    ) -> Result<Option<usize>> {
        let circuit = self.built.get(rounds, || self.passes.circuit(rounds));
        let (feature, accepted) = match backend.run(circuit, rng)? {
            Execution::Measured(bits) => {
                let (index, accept) = bits.split_at(bits.len() - 1);
                (number(index) as usize, accept[0])
            }
            Execution::Counted => {
                let chances = self.chances.take().unwrap_or_else(|| self.exact_chances());
                let (chances, total) = self.chances.insert(chances);
                amplify::emulate(chances, *total, rounds, rng)
            }
        };
        Ok(accepted.then_some(feature))
    }

    fn exact_chances(&self) -> (Vec<f64>, f64) {
        let SummedScores { sum, exact, .. } = self.scores;
        let dropped = sum.noise_bits();
        let chance = |&score: &i64| {
            let magnitude = (score ^ score >> 63) as u64 >> dropped;
            magnitude.checked_sub(self.bar).map_or(0.0, |excess| self.ramp.chance(excess))
        };
        let scores = exact.get_or_init(|| sum.scores(self.passes.features));
        let mut chances: Vec<f64> = scores.iter().map(chance).collect();
        self.known.iter().for_each(|&feature| chances[feature] = 0.0);
        let total = chances.iter().sum();
        (chances, total)
    }
}
