//! Simulates programs.

mod machine;
mod sparse;
mod state;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use num_complex::Complex64;
use rand::RngExt;

use crate::error::{Error, Result};
use crate::ir::{Program, Qubit};
use crate::random::Rng;
use machine::{Caches, Machine, Reading};
use sparse::bit;
use state::State;

fn run<'a>(
    program: &Program,
    caches: &'a mut Caches,
    choose: &'a mut dyn FnMut(f64) -> Result<bool>,
) -> Result<Machine<'a>> {
    let state = State::zero(program.qubits());
    let mut machine = Machine::new(state, program.bit_count(), caches, choose);
    machine.run(&program.main, &(0..program.qubits()).collect::<Vec<_>>(), false)?;
    Ok(machine)
}

fn outcomes(
    machine: &mut Machine,
    mut visit: impl FnMut(&dyn Fn() -> Vec<bool>, f64),
) -> Result<()> {
    let bits = &machine.bits;
    let awaited = |bit: &Reading| if let Reading::Awaits(q) = bit { Some(*q) } else { None };
    let mut qubits: Vec<Qubit> = bits.iter().filter_map(awaited).collect();
    qubits.sort_unstable();
    qubits.dedup();
    machine.state.for_each(&qubits, |key, amplitude| {
        let value = |reading: &Reading| match reading {
            Reading::Known(value) => *value,
            Reading::Awaits(qubit) => bit(key, qubits.partition_point(|other| other < qubit)),
        };
        visit(&|| bits.iter().map(value).collect(), amplitude.norm_sqr());
    })
}

/// Draws single shots from one program after another, and keeps what it learns of their blocks.
#[derive(Default)]
pub(crate) struct Sampler {
    caches: Caches,
}

impl Sampler {
    /// The program's bits, in order, after one run.
    pub(crate) fn sample(&mut self, program: &Program, rng: &mut Rng) -> Result<Vec<bool>> {
        self.caches.tapes.sweep();
        let mut left = rng.random::<f64>() * (1.0 - 1e-9);
        let mut choose = |one| Ok(rng.random::<f64>() < one);
        let mut drawn = None;
        outcomes(&mut run(program, &mut self.caches, &mut choose)?, |bits, probability| {
            left -= probability;
            if left < 0.0 && drawn.is_none() {
                drawn = Some(bits());
            }
        })?;
        drawn.ok_or_else(|| Error::internal("the state has lost its norm"))
    }
}

/// The probability of each bit string, bit 0 rightmost; of all qubits where nothing is measured.
pub(crate) fn probabilities(program: &Program) -> Result<BTreeMap<String, f64>> {
    let (mut caches, mut found) = (Caches::default(), BTreeMap::new());
    let mut paths = vec![(Vec::new(), 1.0)];
    while let Some((mut path, mut weight)) = paths.pop() {
        let mut depth = 0;
        let mut choose = |one: f64| {
            if depth == path.len() {
                paths.push(([&path[..], &[true]].concat(), weight * one));
                path.push(false);
                weight *= 1.0 - one;
            }
            depth += 1;
            Ok(path[depth - 1])
        };
        let mut machine = run(program, &mut caches, &mut choose)?;
        if program.main.tally().measurements == 0 {
            machine.bits = (0..program.qubits()).map(Reading::Awaits).collect();
        }
        let mut leaf = Vec::new();
        outcomes(&mut machine, |bits, probability| leaf.push((bits(), probability)))?;
        for (bits, probability) in leaf {
            let text = bits.iter().rev().map(|&bit| if bit { '1' } else { '0' }).collect();
            *found.entry(text).or_default() += weight * probability;
        }
    }
    Ok(found)
}

/// The non-zero amplitudes that `program` makes of |0…0⟩, before its final measurements.
pub(crate) fn amplitudes(program: &Program) -> Result<Vec<(Vec<bool>, Complex64)>> {
    let mut choose = |_| Err(Error::input("a measurement within the circuit leaves no one state"));
    let (mut caches, mut found) = (Caches::default(), Vec::new());
    let qubits: Vec<Qubit> = (0..program.qubits()).collect();
    run(program, &mut caches, &mut choose)?.state.for_each(&qubits, |key, amplitude| {
        found.push(((0..qubits.len()).map(|qubit| bit(key, qubit)).collect(), amplitude));
    })?;
    Ok(found)
}
