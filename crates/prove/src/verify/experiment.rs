//! Runs each circuit on the same inputs, along every way through its measurements, and compares
//! the outcomes and the states that come with them. It needs no inverse.

use std::f64::consts::PI;

use num_complex::Complex64;
use qgibbs_circuit::ir::Bit;
use qgibbs_simulate::machine::Reading;
use qgibbs_simulate::outcomes::{self, Outcomes};
use qgibbs_simulate::state::Limits;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::random::{Rng, stream};
use rand::RngExt;
use rustc_hash::FxHashMap;

use super::miter::{Miter, Preparation, Start, random_turn};
use super::options::VerifyOptions;
use super::result::{BitString, Counterexample};
use super::search::{Allowance, within_limits};

/// Of a state with more amplitudes, only outcomes are compared, and only some of those.
const MOST_AMPLITUDES: usize = 1 << 16;
/// Those are the outcomes in which all but this many bits are 0.
const FREE_BITS: usize = 14;
/// The most inputs that are all run at once.
const MOST_EXHAUSTED_INPUTS: usize = 12;
/// For each of the quick inputs, how many of its qubits are in superposition.
const QUICK_INPUTS: [usize; 10] = [0, 0, 0, 0, 0, 0, 4, 4, 8, 8];

pub(super) enum Finding {
    OutcomesDiffer(Counterexample),
    /// The outcomes agreed on every input.
    StatesDiffer(Counterexample),
    /// Outcomes and states agree on all inputs at once, and so on any.
    Same,
    Undecided,
}

/// An outcome's probability, and the unnormalized states whose mixture comes with it.
#[derive(Default)]
struct Branch {
    probability: f64,
    states: Vec<Vec<(Vec<bool>, Complex64)>>,
}

/// What one circuit makes of one input.
#[derive(Default)]
struct Record {
    branches: FxHashMap<Vec<bool>, Branch>,
    /// Whether some state had too many amplitudes.
    partial: bool,
    /// A bound on what rounding has done to it.
    error: f64,
}

fn in_slice(outcome: &[bool]) -> bool {
    !outcome.iter().skip(FREE_BITS).any(|&bit| bit)
}

impl Record {
    /// Adds one way, of this `weight`. The first `bits` of `all` are the outcome, the rest the state.
    fn add(&mut self, all: &Outcomes, bits: usize, weight: f64) {
        self.partial |= all.non_zero().nth(MOST_AMPLITUDES).is_some();
        if self.partial {
            let mut outcome = Vec::new();
            for (state, amplitude) in all.non_zero() {
                if !all.bits(state).take(bits).skip(FREE_BITS).any(|bit| bit) {
                    outcome.clear();
                    outcome.extend(all.bits(state).take(bits));
                    if !self.branches.contains_key(&outcome) {
                        self.branches.insert(outcome.clone(), Branch::default());
                    }
                    let branch = self.branches.get_mut(&outcome).expect("it was just added");
                    branch.probability += weight * amplitude.norm_sqr();
                }
            }
            return;
        }
        let mut parts: FxHashMap<Vec<bool>, Vec<(Vec<bool>, Complex64)>> = FxHashMap::default();
        for (state, amplitude) in all.non_zero() {
            let mut outcome: Vec<bool> = all.bits(state).collect();
            let qubits = outcome.split_off(bits);
            parts.entry(outcome).or_default().push((qubits, amplitude));
        }
        for (outcome, mut part) in parts {
            let branch = self.branches.entry(outcome).or_default();
            part.iter_mut().for_each(|(_, amplitude)| *amplitude *= weight.sqrt());
            branch.probability += part.iter().map(|(_, value)| value.norm_sqr()).sum::<f64>();
            branch.states.push(part);
        }
    }
}

impl Branch {
    /// Bounds from below and above on the trace distance between the two density matrices, which
    /// are written in a basis of the space that their states span. `None` once `work` runs out.
    fn state_distance(&self, other: &Self, work: &mut f64) -> Option<[f64; 2]> {
        /// A part of a state that is this much smaller than the whole adds no dimension.
        const NOISE: f64 = 1e-14;
        let mut places: FxHashMap<&[bool], usize> = FxHashMap::default();
        for (qubits, _) in self.states.iter().chain(&other.states).flatten() {
            let next = places.len();
            places.entry(qubits).or_insert(next);
        }
        let norm = |state: &[Complex64]| state.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt();
        let (mut basis, mut left_out) = (Vec::<Vec<Complex64>>::new(), 0.0);
        let mut difference: FxHashMap<[usize; 2], Complex64> = FxHashMap::default();
        let signed = self.states.iter().map(|state| (state, 1.0));
        for (sparse, sign) in signed.chain(other.states.iter().map(|state| (state, -1.0))) {
            *work -= (16 * (basis.len() + 1) * (places.len() + basis.len())) as f64;
            (*work >= 0.0).then_some(())?;
            let mut state = vec![Complex64::ZERO; places.len()];
            sparse.iter().for_each(|(qubits, value)| state[places[&qubits[..]]] = *value);
            let (whole, mut parts) = (norm(&state), vec![Complex64::ZERO; basis.len()]);
            // A second sweep removes what rounding left of the first.
            for (at, axis) in basis.iter().enumerate().chain(basis.iter().enumerate()) {
                let part: Complex64 = axis.iter().zip(&state).map(|(a, b)| a.conj() * b).sum();
                state.iter_mut().zip(axis).for_each(|(value, axis)| *value -= part * axis);
                parts[at] += part;
            }
            match norm(&state) {
                rest if rest <= NOISE * whole => left_out += 2.0 * rest * whole,
                rest => {
                    basis.push(state.iter().map(|value| value / rest).collect());
                    parts.push(rest.into());
                }
            }
            for (row, a) in parts.iter().enumerate() {
                for (column, b) in parts.iter().enumerate() {
                    *difference.entry([row, column]).or_default() += sign * a * b.conj();
                }
            }
        }
        let half = difference.values().map(Complex64::norm_sqr).sum::<f64>().sqrt() / 2.0;
        Some([half - left_out, half * (basis.len() as f64).sqrt() + left_out])
    }
}

pub(super) struct Experiment<'a> {
    miter: &'a Miter,
    /// The bits that make up an outcome.
    bits: Vec<Bit>,
    /// The miter's inputs that may be other than 0.
    free: Vec<usize>,
    allowance: Allowance,
    options: &'a VerifyOptions,
    spent: f64,
}

impl<'a> Experiment<'a> {
    /// `at_zero` are qubits of the first circuit that every input leaves at 0.
    pub(super) fn new(
        miter: &'a Miter,
        bits: Vec<Bit>,
        at_zero: &[usize],
        options: &'a VerifyOptions,
    ) -> Result<Self> {
        let is_free = |input: &usize| at_zero.binary_search(&miter.inputs[*input]).is_err();
        let free = (0..miter.inputs.len()).filter(is_free).collect();
        Ok(Self {
            miter,
            bits,
            free,
            allowance: Allowance::of(miter, options)?,
            options,
            spent: 0.0,
        })
    }

    /// The finding, and the inputs on which outcomes were compared. The input of `suspect` is
    /// among those tried.
    pub(super) fn run(mut self, suspect: Option<&Counterexample>) -> Result<(Finding, u64)> {
        let Allowance { budget, any, sparse } = self.allowance;
        let mut rng = stream(self.options.seed, u64::MAX - 1);
        let mut inputs = vec![self.basis_state(|_| false)];
        if let Some(Counterexample::BasisState { input, .. }) = suspect {
            inputs.push(self.basis_state(|qubit| input.0[qubit]));
        }
        inputs.extend(QUICK_INPUTS.map(|open| self.random_input(open, &mut rng)));
        if self.miter.is_past(budget) {
            return Ok((Finding::Undecided, 0));
        }
        let quick = Limits { bytes: sparse.bytes, work: budget / 4.0, ..any };
        let (mut finding, mut tried) = (Finding::Undecided, 0);
        let product = self.random_input(self.free.len(), &mut rng);
        let fits = any.allow_dense(self.miter.wires)
            || self.free.len() <= MOST_AMPLITUDES.ilog2() as usize;
        let attempts = inputs.iter().map(|input| (input, quick, false));
        for (input, limits, is_last) in attempts.chain(fits.then_some((&product, any, true))) {
            if !is_last && self.spent > budget {
                continue;
            }
            let Some(found) = self.compare(Start::Product(input), limits)? else {
                self.spent += budget / 4.0;
                continue;
            };
            tried += 1;
            match (found, &finding) {
                (found @ Finding::OutcomesDiffer(_), _) => return Ok((found, tried)),
                (found @ Finding::StatesDiffer(_), Finding::Undecided) => finding = found,
                _ => {}
            }
        }
        if matches!(finding, Finding::Undecided) && self.free.len() <= MOST_EXHAUSTED_INPUTS {
            let input = |number: usize| {
                let mut input = vec![false; self.miter.inputs.len()];
                self.free.iter().enumerate().for_each(|(k, &at)| input[at] = number >> k & 1 == 1);
                input
            };
            let all: Vec<Vec<bool>> = (0..1 << self.free.len()).map(input).collect();
            if let Some(Finding::Same) = self.compare(Start::Tagged(&all), any)? {
                return Ok((Finding::Same, all.len() as u64));
            }
        }
        Ok((finding, tried))
    }

    /// `is_set` is asked about qubits of the first circuit.
    fn basis_state(&self, mut is_set: impl FnMut(usize) -> bool) -> Preparation {
        let mut angles = vec![[0.0; 2]; self.miter.inputs.len()];
        for &input in &self.free {
            angles[input][0] = if is_set(self.miter.inputs[input]) { PI } else { 0.0 };
        }
        angles
    }

    /// A random basis state, but for `open` qubits that point any way.
    fn random_input(&self, open: usize, rng: &mut Rng) -> Preparation {
        let mut angles = self.basis_state(|_| rng.random());
        let mut closed = self.free.clone();
        for _ in 0..open.min(closed.len()) {
            angles[closed.swap_remove(rng.random_range(0..closed.len()))] = random_turn(rng);
        }
        angles
    }

    /// `None` if a circuit is too costly on this input.
    fn compare(&mut self, input: Start, limits: Limits) -> Result<Option<Finding>> {
        let Some(first) = self.record(0, input, limits)? else { return Ok(None) };
        let Some(second) = self.record(1, input, limits)? else { return Ok(None) };
        let (partial, error) =
            (first.partial || second.partial, 2.0 * (first.error + second.error));
        let only_second = second.branches.keys().filter(|key| !first.branches.contains_key(*key));
        let mut outcomes: Vec<&Vec<bool>> = first.branches.keys().chain(only_second).collect();
        outcomes.retain(|outcome| !partial || in_slice(outcome));
        outcomes.sort_unstable();
        let absent = Branch::default();
        let branches = |outcome: &Vec<bool>| {
            [&first, &second].map(|record| record.branches.get(outcome).unwrap_or(&absent))
        };
        let probabilities = |outcome: &Vec<bool>| branches(outcome).map(|each| each.probability);
        let apart =
            |outcome: &&Vec<bool>| (probabilities(outcome)[0] - probabilities(outcome)[1]).abs();
        let variation = outcomes.iter().map(apart).sum::<f64>() / 2.0;
        let tolerance = self.options.tolerance;
        if variation > tolerance + error
            && let Start::Product(input) = input
            && let Some(outcome) = outcomes.iter().min_by(|a, b| apart(b).total_cmp(&apart(a)))
        {
            let mut bits = vec![false; self.miter.bits as usize];
            self.bits.iter().zip(*outcome).for_each(|(&bit, &value)| bits[bit as usize] = value);
            return Ok(Some(Finding::OutcomesDiffer(Counterexample::Outcome {
                input: self.miter.describe(input),
                bits: BitString(bits),
                probabilities: probabilities(outcome),
            })));
        }
        let (mut least, mut most, mut work) = (0.0, 0.0, self.allowance.budget / 4.0);
        for [first, second] in outcomes.iter().map(|outcome| branches(outcome)) {
            let bounds = (!partial).then(|| first.state_distance(second, &mut work)).flatten();
            let Some([low, high]) = bounds else { return Ok(Some(Finding::Undecided)) };
            (least, most) = (least + low, most + high);
        }
        self.spent += self.allowance.budget / 4.0 - work;
        Ok(Some(match input {
            Start::Product(input) if least > tolerance + error => {
                let (angles, distance) = (self.miter.all_angles(input), most.min(1.0));
                Finding::StatesDiffer(Counterexample::ProductState { angles, distance })
            }
            // No input is moved more than all at once are, times their number.
            Start::Tagged(all) if (most + error) * all.len() as f64 <= tolerance => Finding::Same,
            _ => Finding::Undecided,
        }))
    }

    /// Follows every way through one circuit's measurements, unless those take too long.
    fn record(&mut self, side: usize, input: Start, limits: Limits) -> Result<Option<Record>> {
        let (mut record, mut ways) = (Record::default(), vec![Vec::new()]);
        let deadline = self.spent + self.allowance.budget / 4.0;
        while let Some(mut way) = ways.pop() {
            let (mut fork, mut weight) = (0, 1.0);
            let mut choose = |one: f64| {
                if fork == way.len() {
                    // With this many forks on one way, the ways are past counting.
                    if fork >= 64 && ways.len() >= 64 {
                        return Err(Error::limit("too many ways"));
                    }
                    ways.push([&way[..], &[true]].concat());
                    way.push(false);
                }
                fork += 1;
                weight *= if way[fork - 1] { one } else { 1.0 - one };
                Ok(way[fork - 1])
            };
            let run = self.miter.run_side(side, input, &self.bits, limits, &mut choose);
            let Some((mut state, mut read)) = within_limits(run)? else { return Ok(None) };
            read.extend((0..state.qubits()).map(Reading::Awaits));
            let added = outcomes::read(&mut state, &read, |all| {
                record.add(all, self.bits.len(), weight);
                all.non_zero().count()
            });
            let Some(amplitudes) = within_limits(added)? else { return Ok(None) };
            let (drift, qubits) = (state.drift(), state.qubits());
            record.error += weight * (drift.rounded + drift.dropped);
            let steps = self.miter.steps() as f64;
            let simulated = state
                .sparse()
                .map_or(steps * f64::from(qubits).exp2() / 16.0, |sparse| sparse.work as f64);
            let listed = amplitudes as f64 * (300 + 4 * read.len()) as f64;
            self.spent += 5e3 + 20.0 * steps + simulated + listed;
            if self.spent > deadline && !ways.is_empty() {
                return Ok(None);
            }
        }
        Ok(Some(record))
    }
}
