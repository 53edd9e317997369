//! Chooses the strongest test of a miter that a few seconds of counted work allow, and runs it.

use qgibbs_simulate::plan;
use qgibbs_simulate::state::{Limits, Method};
use qgibbs_support::error::{ErrorKind, Result};
use qgibbs_support::parallel;
use qgibbs_support::random::{Rng, stream};
use rand::RngExt;

use super::miter::{Judge, Miter};
use super::options::VerifyOptions;
use super::result::{Counterexample, Evidence, Verdict, Verification};

/// The work that one test may take at effort 1, in units of roughly a nanosecond.
const BUDGET: f64 = 2e9;
/// The bytes that a state may take at effort 1.
const MEMORY: f64 = (1u64 << 28) as f64;
/// A test gives `equivalent` only if it misses a difference with less than this chance.
const MISS_CHANCE: f64 = 1e-10;
/// The most random states that it runs to get there, beside the one that sets the phase.
const MOST_ROUNDS: u32 = 6;
/// The work of drawing an amplitude, and of reading it back.
const DRAWING_WORK: f64 = 60.0;
/// The inputs of the first batch, which shows what an input costs.
const PROBE: usize = 64;
const MOST_RANDOM_INPUTS: f64 = 262_144.0;
const MOST_EXHAUSTED_QUBITS: usize = 26;
/// The amplitudes that a batch should peak at.
const BATCH_AMPLITUDES: usize = 1 << 14;
/// The batches that run side by side.
const WAVE: u64 = 8;

/// What one test may take.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub(super) budget: f64,
    /// For one large run, and for each of many sparse ones side by side.
    pub(super) any: Limits,
    pub(super) sparse: Limits,
}

impl Allowance {
    pub(super) fn of(miter: &Miter, options: &VerifyOptions) -> Result<Self> {
        let budget = BUDGET * options.effort;
        // A circuit past the simulator's own limits is past these too.
        let limits = plan::limits(0, 0, Method::Auto, options.memory_gib)?;
        let limits = Limits { steps: miter.steps(), ..limits };
        let bytes = limits.bytes.min(options.effort.max(0.1) * MEMORY);
        let any = Limits { work: 2.0 * budget, bytes, ..limits };
        let bytes = (any.bytes / WAVE as f64).min(options.effort * f64::from(1 << 28));
        let sparse = Limits { method: Method::Sparse, bytes, work: budget, ..any };
        Ok(Self { budget, any, sparse })
    }
}

struct Search<'a> {
    miter: &'a Miter,
    limits: Limits,
    sparse: Limits,
    budget: f64,
    seed: u64,
    judge: Judge,
    /// The random basis states that have been tried.
    tried: u64,
}

pub(super) fn search(miter: &Miter, options: &VerifyOptions) -> Result<Verification> {
    let Allowance { budget, any, sparse } = Allowance::of(miter, options)?;
    if miter.is_past(budget) {
        return Ok(Verification::unknown("the circuits are too large to simulate".into()));
    }
    let attempt = |method| -> Result<(Verification, Option<f64>)> {
        let (limits, judge) = (Limits { method, ..any }, Judge::new(options.tolerance));
        let mut search =
            Search { miter, limits, sparse, budget, seed: options.seed, judge, tried: 0 };
        let found = search.run()?;
        let is_clear = found.verdict == Verdict::Different || found.miss_chance.is_some();
        let blur = search.judge.blur.filter(|_| !is_clear);
        Ok((found, blur))
    };
    let blur = match attempt(Method::Auto)? {
        (found, None) => return Ok(found),
        (_, Some(blur)) => blur,
    };
    // A sparse state rounds nearly reversible gates off, and a dense one does not.
    Ok(match attempt(Method::Dense)? {
        (found, None) if found.verdict != Verdict::Unknown => found,
        (_, dense_blur) => Verification::unknown(format!(
            "rounding may have moved the states by {:.1e}, which leaves their distance on neither \
             side of the tolerance",
            dense_blur.unwrap_or(blur)
        )),
    })
}

/// `None` for a job that is past a limit.
pub(super) fn within_limits<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Limit => Ok(None),
        other => other.map(Some),
    }
}

/// Whether so many p-values, whose logarithms add up to minus `surprise`, rule out a difference.
fn is_enough(rounds: u32, surprise: f64) -> bool {
    let series = (1..rounds).rev().fold(1.0, |sum, k| 1.0 + sum * surprise / f64::from(k));
    // Any round may end the test, so each gets its share of the chance.
    (-surprise).exp() * series * f64::from(MOST_ROUNDS) < MISS_CHANCE
}

impl Search<'_> {
    fn run(&mut self) -> Result<Verification> {
        let (inputs, wires) = (self.miter.inputs.len(), self.miter.wires);
        let (unitary, everything) = (self.miter.is_unitary(), (inputs as f64).exp2());
        let all_wires = wires + inputs as u32;
        let dense_work = self.miter.steps() as f64 * f64::from(all_wires).exp2() / 8.0;
        if unitary
            && dense_work <= self.budget
            && all_wires <= 24
            && self.limits.allow_dense(all_wires)
            && let Some(found) = within_limits(self.exhaust(1 << inputs, self.limits))?
        {
            return Ok(Verification::of(Evidence::AllBasisStates, self.tried, found));
        }
        let mut random = None;
        if self.limits.method != Method::Dense
            && let Some((found, work, batch)) = self.probe()?
        {
            if found.is_some() {
                return Ok(Verification::of(Evidence::RandomBasisStates, self.tried, found));
            }
            if unitary
                && inputs <= MOST_EXHAUSTED_QUBITS
                && everything * work <= self.budget
                && let Some(found) = within_limits(self.exhaust(batch, self.sparse))?
            {
                return Ok(Verification::of(Evidence::AllBasisStates, self.tried, found));
            }
            // Each batch takes one way through the measurements, so those need more batches.
            let affordable = (self.budget / work).min(MOST_RANDOM_INPUTS) as usize;
            let batch = batch.min(affordable / if unitary { 1 } else { 32 }).max(2);
            random = Some((batch, (affordable / batch) as u64));
        }
        let mut rng = stream(self.seed, u64::MAX);
        let product = match self.limits.allow_dense(wires) {
            true => {
                within_limits(self.miter.try_product_state(&mut self.judge, self.limits, &mut rng))?
            }
            false => None,
        };
        // A basis state makes the plainer counter-example, and measurements need many tries.
        if let Some((batch, batches)) = random.filter(|_| !unitary || product != Some(None))
            && let Some(found) = within_limits(self.sample(batch, batches, self.sparse))?.flatten()
        {
            return Ok(Verification::of(Evidence::RandomBasisStates, self.tried, Some(found)));
        }
        Ok(match (product, self.tried) {
            (Some(None), _) if unitary => self.random_states(&mut rng)?,
            (Some(None), _) => Verification::sampled(Evidence::RandomState, 1),
            (Some(found), _) => Verification::of(Evidence::RandomState, 1, found),
            (None, 0) => Verification::unknown(format!(
                "on {wires} qubits, the circuits' states are too large to simulate"
            )),
            (None, tried) => Verification::sampled(Evidence::RandomBasisStates, tried),
        })
    }

    /// Runs states drawn evenly from the sphere. In N dimensions, such a state has a share below t
    /// of its weight on the one that is moved most with a chance of at most N·t. So if that one is
    /// moved by more than the tolerance, N·(moved / tolerance)² is a p-value, and so is what
    /// Fisher's method makes of the product of several.
    fn random_states(&self, rng: &mut Rng) -> Result<Verification> {
        let dimensions = (self.miter.inputs.len() as f64).exp2();
        let (mut phase, mut surprise, mut states) = (None, 0.0, 1);
        // The first round sets the phase, which must not depend on those that count.
        // All rounds share the work of one run, and a single one shows nothing.
        let amplitudes = f64::from(self.miter.wires).exp2();
        let work = amplitudes * (self.miter.steps() as f64 / 8.0 + DRAWING_WORK);
        // The input and the output are held beside the state.
        let fits = 16.0 * (amplitudes + 2.0 * dimensions) <= self.limits.bytes;
        let affordable = if fits { (self.limits.work / work) as u32 } else { 0 };
        let last = MOST_ROUNDS.min(affordable.saturating_sub(1));
        for round in (0..=last).filter(|_| last > 0) {
            let moved = within_limits(self.miter.try_any_state(&mut phase, self.limits, rng))?;
            let chance = moved.map(|moved| dimensions * (moved / self.judge.tolerance).powi(2));
            states += u64::from(moved.is_some());
            let Some(chance) = chance.filter(|&chance| chance < 0.5) else { break };
            let gain = -chance.max(1e-100).ln();
            surprise += if round > 0 { gain } else { 0.0 };
            // The rounds are all much alike, so this one shows whether the rest can be enough.
            if !is_enough(last, surprise + f64::from(last - round) * gain) {
                break;
            }
            if is_enough(round, surprise) {
                let tested = Verification::of(Evidence::RandomState, states, None);
                let (verdict, miss_chance) = (Verdict::Equivalent, Some(MISS_CHANCE));
                return Ok(Verification { verdict, miss_chance, ..tested });
            }
        }
        Ok(Verification::sampled(Evidence::RandomState, states))
    }

    /// Tries a few random inputs, if the state stays sparse on them. Returns what it found, the
    /// work for one input, and a good number of inputs for a batch.
    fn probe(&mut self) -> Result<Option<(Option<Counterexample>, f64, usize)>> {
        let mut rng = stream(self.seed, 0);
        // Where a dense state can take over, a sparse one is worth only a brief try.
        let brief = self.limits.allow_dense(self.miter.wires);
        let limits = Limits { work: self.budget / if brief { 8.0 } else { 0.5 }, ..self.sparse };
        let mut outcome = None;
        for size in [2, PROBE, 16 * PROBE] {
            let batch = self.random_inputs(size, &mut rng);
            let Some(returned) = within_limits(self.miter.run_batch(&batch, limits, &mut rng))?
            else {
                break;
            };
            self.tried += size as u64;
            let found = self.miter.judge(&batch, &returned, &mut self.judge, self.sparse);
            let (work, peak) = returned.effort.unwrap_or_default();
            let best = 1 << (BATCH_AMPLITUDES * size / peak.max(size)).max(2).ilog2();
            let enough = found.is_some() || best <= size || 16.0 * work as f64 > self.budget;
            let handling = 20.0 + 4.0 * f64::from(self.miter.wires);
            outcome = Some((found, handling + work as f64 / size as f64, best));
            if enough {
                break;
            }
        }
        Ok(outcome)
    }

    /// Even odds, mostly 0, mostly 1, and 0 from some qubit on, as clean ancillas are.
    fn random_inputs(&self, count: usize, rng: &mut Rng) -> Vec<Vec<bool>> {
        let qubits = self.miter.inputs.len();
        let input = |number: usize| {
            let odds = [128, 128, 16, 240, 128, 250][number % 6];
            let free = if number % 3 == 1 { rng.random_range(0..=qubits) } else { qubits };
            (0..qubits).map(|qubit| qubit < free && rng.random::<u8>() < odds).collect()
        };
        (0..count).map(input).collect()
    }

    fn sample(
        &mut self,
        size: usize,
        batches: u64,
        limits: Limits,
    ) -> Result<Option<Counterexample>> {
        self.run_batches(batches, limits, |search, _, rng| search.random_inputs(size, rng))
    }

    fn exhaust(&mut self, size: usize, limits: Limits) -> Result<Option<Counterexample>> {
        let qubits = self.miter.inputs.len();
        let size = size.min(1 << qubits) as u64;
        let random_inputs = std::mem::take(&mut self.tried);
        self.judge.start_adding_up();
        let found = self.run_batches((1 << qubits) / size, limits, |_, number, _| {
            let bits = |value: u64| (0..qubits).map(|qubit| value >> qubit & 1 == 1).collect();
            (number * size..(number + 1) * size).map(bits).collect()
        });
        self.judge.check_total();
        found.inspect_err(|_| self.tried = random_inputs)
    }

    fn run_batches(
        &mut self,
        batches: u64,
        limits: Limits,
        inputs: impl Fn(&Self, u64, &mut Rng) -> Vec<Vec<bool>> + Sync,
    ) -> Result<Option<Counterexample>> {
        for first in (0..batches).step_by(WAVE as usize) {
            let wave = parallel::map(first..batches.min(first + WAVE), |number| {
                let mut rng = stream(self.seed, 1 + number);
                let batch = inputs(self, number, &mut rng);
                (self.miter.run_batch(&batch, limits, &mut rng), batch)
            });
            for (returned, batch) in wave {
                let found = self.miter.judge(&batch, &returned?, &mut self.judge, limits);
                self.tried += batch.len() as u64;
                if found.is_some() {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }
}
