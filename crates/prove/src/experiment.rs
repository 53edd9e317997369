//! Runs each circuit on the same inputs, along every way through its measurements, and compares
//! the outcomes and the states that come with them. It needs no inverse.

use std::f64::consts::{PI, TAU};
use std::hash::BuildHasher;

use num_complex::Complex64;
use qgibbs_circuit::ir::Bit;
use qgibbs_simulate::machine::Reading;
use qgibbs_simulate::outcomes::{self, Outcomes};
use qgibbs_simulate::state::Limits;
use qgibbs_support::error::{Error, Result};
use qgibbs_support::random::{Rng, stream};
use rand::RngExt;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::VerifyOptions;
use super::miter::{Miter, Preparation, random_turn};
use super::result::{BitString, Counterexample};
use super::search::{Allowance, within_limits};

/// Of a state with more amplitudes, only outcomes are compared, and only some of those.
const MOST_AMPLITUDES: usize = 1 << 16;
/// Those are the outcomes in which all but this many bits are 0.
const FREE_BITS: usize = 14;
/// For each of the quick inputs, how many of its qubits are in superposition.
const QUICK_INPUTS: [usize; 10] = [0, 0, 0, 0, 0, 0, 4, 4, 8, 8];

pub(super) enum Finding {
    OutcomesDiffer(Counterexample),
    /// The outcomes agreed on every input.
    StatesDiffer(Counterexample),
    /// Outcomes and states agree on a random product state. Such states span all operators.
    Same,
    Undecided,
}

/// An outcome's probability, and its unnormalized density matrix times one fixed random vector.
#[derive(Default)]
struct Branch {
    probability: f64,
    image: FxHashMap<Vec<bool>, Complex64>,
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
        let random = |qubits: &Vec<bool>| {
            Complex64::cis(TAU * stream(FxBuildHasher.hash_one(qubits), 0).random::<f64>())
        };
        for (outcome, part) in parts {
            let overlap: Complex64 = part.iter().map(|(at, value)| value.conj() * random(at)).sum();
            let branch = self.branches.entry(outcome).or_default();
            for (qubits, amplitude) in part {
                branch.probability += weight * amplitude.norm_sqr();
                *branch.image.entry(qubits).or_default() += weight * amplitude * overlap;
            }
        }
    }
}

impl Branch {
    fn state_distance(&self, other: &Self) -> f64 {
        let apart = |(at, value): (&Vec<bool>, &Complex64)| {
            (value - other.image.get(at).copied().unwrap_or_default()).norm_sqr()
        };
        let only_there = other.image.iter().filter(|(at, _)| !self.image.contains_key(*at));
        let squares = self.image.iter().map(apart).chain(only_there.map(|(_, v)| v.norm_sqr()));
        squares.sum::<f64>().sqrt()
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
            let Some(found) = self.compare(input, limits)? else {
                self.spent += budget / 4.0;
                continue;
            };
            tried += 1;
            match (found, &finding) {
                (found @ Finding::OutcomesDiffer(_), _) => return Ok((found, tried)),
                (found @ Finding::StatesDiffer(_), Finding::Undecided) => finding = found,
                (Finding::Same, Finding::Undecided) if is_last => finding = Finding::Same,
                _ => {}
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
    fn compare(&mut self, input: &Preparation, limits: Limits) -> Result<Option<Finding>> {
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
        let state_distance = |outcome: &&Vec<bool>| {
            let [first, second] = branches(outcome);
            first.state_distance(second)
        };
        // Two pure states at a distance d have density matrices √2·d apart.
        let distance = outcomes.iter().map(state_distance).sum::<f64>() / 2f64.sqrt();
        Ok(Some(match distance {
            _ if partial => Finding::Undecided,
            // The random vector can stretch a difference, so a narrow excess proves nothing.
            _ if distance > 4.0 * (tolerance + error) => {
                let angles = self.miter.all_angles(input);
                Finding::StatesDiffer(Counterexample::ProductState { angles, distance })
            }
            _ if distance.max(variation) + error <= tolerance => Finding::Same,
            _ => Finding::Undecided,
        }))
    }

    /// Follows every way through one circuit's measurements, unless those take too long.
    fn record(
        &mut self,
        side: usize,
        input: &Preparation,
        limits: Limits,
    ) -> Result<Option<Record>> {
        let (mut record, mut ways) = (Record::default(), vec![Vec::new()]);
        let (wires, deadline) = (self.miter.wires, self.spent + self.allowance.budget / 4.0);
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
            read.extend((0..wires).map(Reading::Awaits));
            let added = outcomes::read(&mut state, &read, |all| {
                record.add(all, self.bits.len(), weight);
                all.non_zero().count()
            });
            let Some(amplitudes) = within_limits(added)? else { return Ok(None) };
            let drift = state.drift();
            record.error += weight * (drift.rounded + drift.dropped);
            let steps = self.miter.steps() as f64;
            let simulated = state
                .sparse()
                .map_or(steps * f64::from(wires).exp2() / 16.0, |sparse| sparse.work as f64);
            let listed = amplitudes as f64 * (300 + 4 * read.len()) as f64;
            self.spent += 5e3 + 20.0 * steps + simulated + listed;
            if self.spent > deadline && !ways.is_empty() {
                return Ok(None);
            }
        }
        Ok(Some(record))
    }
}
