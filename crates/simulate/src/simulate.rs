//! Counts and probabilities of a program's bit strings.
//!
//! A measurement that later gates depend on, or a device's error, forks the run. Shots that take
//! the same way at every fork share one run; each other way is run again from the start.

use std::collections::{BTreeMap, VecDeque};
use std::ops::AddAssign;

use qgibbs_circuit::ir::{BitRegister, Op, Program};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::progress::{Progress, Silent};
use qgibbs_support::random::{Rng, stream};
use qgibbs_support::{message, parameter};
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use super::histogram::Histogram;
use super::machine::{Caches, Reading};
use super::outcomes::{self, Outcomes, successes};
use super::plan::{DEFAULT_MEMORY_GIB, Plan, touched_qubits};
use super::state::Method;
use crate::NoisyDevice;

/// The most ways through a circuit's measurements that exact probabilities follow.
const MOST_WAYS: usize = 1 << 16;
const DEEPEST_FORK: usize = MOST_WAYS.ilog2() as usize;
/// Runs are made side by side if their states have no more amplitudes than this.
const SMALL_STATE: usize = 1 << 18;

#[derive(Clone, Debug)]
pub struct SimulateOptions<'a> {
    /// `None` asks for exact probabilities.
    pub shots: Option<u64>,
    pub method: Method,
    pub memory_gib: f64,
    /// Whose errors to add. The program must be one that [`super::runs_on`] it.
    pub device: Option<&'a dyn NoisyDevice>,
    pub seed: u64,
}

impl Default for SimulateOptions<'_> {
    fn default() -> Self {
        let (method, memory_gib) = (Method::Auto, DEFAULT_MEMORY_GIB);
        Self { shots: Some(1024), method, memory_gib, device: None, seed: 0 }
    }
}

/// By bit string, with bit 0 rightmost; of all qubits where nothing is measured.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Distribution {
    Counts(BTreeMap<String, u64>),
    Probabilities(BTreeMap<String, f64>),
}

#[derive(Clone, Debug, Serialize)]
pub struct Simulation {
    #[serde(flatten)]
    pub distribution: Distribution,
    /// `Dense` if any run ended with a dense state.
    pub method: Method,
}

pub fn simulate(
    program: &Program,
    options: &SimulateOptions,
    progress: &dyn Progress,
) -> Result<Simulation> {
    let device = options.device;
    let plan = Plan::new(program, options.method, options.memory_gib, device)?.stopped_by(progress);
    if let Some(device) = device {
        ensure!(options.shots.is_some(), "a device's errors are sampled, so they need shots");
        ensure!(super::runs_on(program, device), "the circuit is not compiled for the device");
    }
    let explorer = Explorer { program, plan, seed: options.seed, progress };
    let (distribution, method) = match options.shots {
        Some(shots) => {
            ensure!(shots > 0, "the number of shots must be at least 1");
            explorer.explore(shots).map(|(found, method)| (Distribution::Counts(found), method))?
        }
        None => {
            let (found, method) = explorer.explore(1.0)?;
            (Distribution::Probabilities(found), method)
        }
    };
    Ok(Simulation { distribution, method })
}

/// The probability of each bit string, bit 0 rightmost; of all qubits where nothing is measured.
pub fn probabilities(program: &Program) -> Result<BTreeMap<String, f64>> {
    let plan = Plan::checking(program)?;
    Ok(Explorer { program, plan, seed: 0, progress: &Silent }.explore(1.0)?.0)
}

/// `program`, with each qubit measured into the bit of its number if it measures nothing.
pub fn measured(program: &Program) -> Program {
    if program.main.tally().measurements > 0 {
        return program.clone();
    }
    let measures =
        touched_qubits(&program.main).into_iter().map(|q| Op::Measure { qubit: q, bit: q });
    let ops = program.main.ops().iter().cloned().chain(measures).collect();
    // An `if` may read a declared bit that nothing has written.
    let declared = if program.main.tally().is_unitary() { 0 } else { program.bit_count() };
    let bits = vec![BitRegister::new("meas", program.qubits().max(declared))];
    Program { bits, ..program.with_main(program.main.with_ops(ops)) }
}

/// What is shared out at a fork: shots or probability.
trait Share: Copy + Default + PartialEq + AddAssign + Send + Sync {
    /// Whether every way and every outcome gets a part.
    const IS_EXHAUSTIVE: bool;

    fn amount(self) -> f64;

    /// What stays, and what takes a way of this `probability`.
    fn split(self, probability: f64, rng: &mut Rng) -> [Self; 2];

    /// Its parts among the states of `outcomes`.
    fn spread(self, outcomes: &Outcomes, rng: &mut Rng) -> impl Iterator<Item = (usize, Self)>;
}

impl Share for u64 {
    const IS_EXHAUSTIVE: bool = false;

    fn amount(self) -> f64 {
        self as f64
    }

    fn split(self, probability: f64, rng: &mut Rng) -> [Self; 2] {
        let taken = successes(self, probability, rng);
        [self - taken, taken]
    }

    fn spread(self, outcomes: &Outcomes, rng: &mut Rng) -> impl Iterator<Item = (usize, Self)> {
        outcomes.draw(self, rng)
    }
}

impl Share for f64 {
    const IS_EXHAUSTIVE: bool = true;

    fn amount(self) -> f64 {
        self
    }

    fn split(self, probability: f64, _: &mut Rng) -> [Self; 2] {
        [self * (1.0 - probability), self * probability]
    }

    fn spread(self, outcomes: &Outcomes, _: &mut Rng) -> impl Iterator<Item = (usize, Self)> {
        outcomes.non_zero().map(move |(state, amplitude)| (state, self * amplitude.norm_sqr()))
    }
}

/// A way through the forks, fixed as far as the last one in `taken`.
struct Way<S> {
    /// The numbers of the forks at which it goes the way of `true`.
    taken: Vec<usize>,
    share: S,
    seed: u64,
}

struct Leaf<S> {
    found: Histogram<S>,
    share: S,
    forks: Vec<Way<S>>,
    dense: bool,
    amplitudes: usize,
}

struct Explorer<'a> {
    program: &'a Program,
    plan: Plan<'a>,
    seed: u64,
    progress: &'a dyn Progress,
}

impl Explorer<'_> {
    fn explore<S: Share>(&self, whole: S) -> Result<(BTreeMap<String, S>, Method)> {
        let mut ways = VecDeque::from([Way { taken: Vec::new(), share: whole, seed: self.seed }]);
        let (mut found, mut method) = (Histogram::new(0), Method::Sparse);
        let (mut done, mut followed, mut largest) = (0.0, 0, 0);
        while !ways.is_empty() {
            let batch = if largest <= SMALL_STATE { 64 } else { 1 };
            // The oldest ways fork most, so they show a limit soonest; the newest keep the list short.
            let batch = batch.min(ways.len());
            let first = if S::IS_EXHAUSTIVE { 0 } else { ways.len() - batch };
            let leaves: Vec<_> =
                (ways.drain(first..first + batch).collect::<Vec<_>>().into_par_iter())
                    .map_init(Caches::default, |caches, way| self.follow(way, caches))
                    .collect();
            for leaf in leaves {
                let leaf = leaf?;
                if followed == 0 {
                    found = leaf.found;
                } else {
                    found.merge(&leaf.found)?;
                }
                ways.extend(leaf.forks);
                (done, followed) = (done + leaf.share.amount(), followed + 1);
                largest = largest.max(leaf.amplitudes);
                method = if leaf.dense { Method::Dense } else { method };
            }
            if S::IS_EXHAUSTIVE
                && (followed + ways.len() > MOST_WAYS
                    || followed == 1 && ways.len() > DEEPEST_FORK && self.forks_deeply())
            {
                return Err(too_many_ways());
            }
            if self.progress.interrupted() {
                return Err(Error::interrupted());
            }
            self.progress.report(done / whole.amount(), "simulating");
        }
        Ok((found.into_map(), method))
    }

    /// Whether each of many ways, taken by tossing a coin, forks over [`DEEPEST_FORK`] times. Then
    /// over half of all such ways do, but for a chance of 2⁻⁶⁴, which makes too many.
    fn forks_deeply(&self) -> bool {
        let (mut rng, mut caches) = (stream(0, 0), Caches::default());
        (0..64).all(|_| {
            let mut forks = 0;
            let mut toss = |_| {
                forks += 1;
                if forks > DEEPEST_FORK { Err(too_many_ways()) } else { Ok(rng.random()) }
            };
            self.plan.run(&mut caches, &mut toss).is_err() && forks > DEEPEST_FORK
        })
    }

    /// Runs the program along `way`, and on from there along the way of `false` where it can.
    fn follow<S: Share>(&self, way: Way<S>, caches: &mut Caches) -> Result<Leaf<S>> {
        let Way { mut taken, mut share, seed } = way;
        let (mut rng, mut forks) = (stream(seed, 0), Vec::new());
        let (mut fork, mut replayed) = (0, 0);
        let mut choose = |probability: f64| {
            fork += 1;
            if let Some(&next) = taken.get(replayed) {
                replayed += usize::from(next == fork);
                return Ok(next == fork);
            }
            let [stays, leaves] = share.split(probability, &mut rng);
            if stays == S::default() {
                taken.push(fork);
                replayed += 1;
                return Ok(true);
            }
            if leaves != S::default() {
                let taken = [&taken[..], &[fork]].concat();
                forks.push(Way { taken, share: leaves, seed: rng.random() });
            }
            share = stays;
            // With a fork at every level, the ways will be far more than these.
            if S::IS_EXHAUSTIVE && forks.len() > MOST_WAYS / 64 {
                Err(too_many_ways())
            } else {
                Ok(false)
            }
        };
        let (mut state, mut bits) = self.plan.run(caches, &mut choose)?;
        if self.program.main.tally().measurements == 0 {
            bits = self.plan.all_qubits();
        } else {
            let mut shown = self.program.outcome_bits().into_iter();
            bits.retain(|_| shown.next() != Some(false));
        }
        let mut found = Histogram::new(bits.len());
        let shots = if S::IS_EXHAUSTIVE { f64::INFINITY } else { share.amount() };
        if state.surely_exceeds(found.capacity(), &outcomes::awaited(&bits), shots)? {
            return Err(found.refusal());
        }
        outcomes::read(&mut state, &bits, |outcomes| {
            let (mut values, mut misreading) = (Vec::new(), stream(seed, 1));
            share.spread(outcomes, &mut rng).try_for_each(|(state, part)| {
                values.clear();
                values.extend(outcomes.bits(state));
                self.read_out(&bits, &values, part, &mut misreading, &mut found)
            })
        })??;
        let amplitudes = state.sparse().map_or_else(|| 1 << state.qubits(), |sparse| sparse.peak);
        Ok(Leaf { found, share, forks, dense: state.sparse().is_none(), amplitudes })
    }

    /// Adds `share` of the true `values` of `bits` to `found`, as the device would read them.
    fn read_out<S: Share>(
        &self,
        bits: &[Reading],
        values: &[bool],
        share: S,
        rng: &mut Rng,
        found: &mut Histogram<S>,
    ) -> Result<()> {
        let Some(noise) = self.plan.noise() else {
            return found.add(values.iter().copied(), share);
        };
        let mut readings = vec![(values.to_vec(), share, 0)];
        while let Some((values, mut share, first)) = readings.pop() {
            for place in first..bits.len() {
                let Some(qubit) = bits[place].awaited() else { continue };
                let [right, wrong] = share.split(noise.misread(qubit, values[place]), rng);
                if wrong != S::default() {
                    let mut misread = values.clone();
                    misread[place] ^= true;
                    readings.push((misread, wrong, place + 1));
                }
                share = right;
            }
            if share != S::default() {
                found.add(values, share)?;
            }
        }
        Ok(())
    }
}

fn too_many_ways() -> Error {
    Error::limit("the circuit's mid-circuit measurements have too many outcomes to follow each")
        .with_help(message!("draw a sample with ", parameter("shots")))
}
