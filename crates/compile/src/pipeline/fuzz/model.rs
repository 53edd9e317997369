//! A plain simulator that shares nothing with the passes or with `sim` but the gates' matrices.

use std::collections::BTreeMap;

use num_complex::Complex64;
use qgibbs_circuit::ir::{Gate, Op, Program, Qubit, flatten, touched_qubits};
use qgibbs_support::random::Rng;
use rand::RngExt;

/// The values of the parameters of every circuit that is drawn.
pub(super) const PARAMETERS: [f64; 3] = [0.731, -1.917, 2.303];

/// The amplitudes of `qubits` qubits: at random, or all at 0.
pub(super) fn random_state(qubits: usize, is_zero: bool, rng: &mut Rng) -> Vec<Complex64> {
    let amplitude = |basis: usize| match is_zero {
        true => f64::from(basis == 0).into(),
        false => Complex64::new(rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0)),
    };
    let state: Vec<Complex64> = (0..1 << qubits).map(amplitude).collect();
    let norm = state.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt();
    state.iter().map(|amplitude| amplitude / norm).collect()
}

/// One sequence of measurement results: the bits, and the state scaled by its amplitude.
#[derive(Clone)]
struct History {
    bits: u64,
    state: Vec<Complex64>,
}

pub(super) struct Outcomes {
    histories: Vec<History>,
    /// Whether the global phase counts, as it does if nothing is measured or reset.
    has_phase: bool,
}

impl Outcomes {
    /// Runs `program` with qubit `i` of `input` on wire `starts[i]` and every other wire at 0.
    /// Qubit `i` is then read from wire `ends[i]`, and what is not 0 on the others is lost.
    pub(super) fn of(
        program: &Program,
        input: &[Complex64],
        [starts, ends]: [&[Qubit]; 2],
        bits: u32,
    ) -> Self {
        let ops = flatten(program.main.ops(), program.qubits(), usize::MAX).unwrap();
        let mut wires = [&touched_qubits(&ops)[..], starts, ends].concat();
        wires.sort_unstable();
        wires.dedup();
        let position = |wire: Qubit| wires.binary_search(&wire).unwrap() as Qubit;
        let index = |layout: &[Qubit], basis: usize| -> usize {
            layout
                .iter()
                .enumerate()
                .map(|(qubit, &wire)| (basis >> qubit & 1) << position(wire))
                .sum()
        };
        let mut state = vec![Complex64::ZERO; 1 << wires.len()];
        input
            .iter()
            .enumerate()
            .for_each(|(basis, &amplitude)| state[index(starts, basis)] = amplitude);
        let ops: Vec<Op> = ops.iter().map(|op| op.renamed(position)).collect();
        let factor = Complex64::cis(program.phase().at(&PARAMETERS).radians());
        let mut histories = run(&ops, vec![History { bits: 0, state }]);
        for history in &mut histories {
            let kept = |basis: usize| factor * history.state[index(ends, basis)];
            history.state = (0..input.len()).map(kept).collect();
            history.bits %= 1 << bits;
        }
        Self { histories, has_phase: program.main.tally().is_unitary() }
    }

    pub(super) fn without_phase(self) -> Self {
        Self { has_phase: false, ..self }
    }

    /// That between the states, or else between the density matrices for each value of the bits,
    /// which is at most twice as much.
    pub(super) fn distance(self, other: Self) -> f64 {
        if self.has_phase && other.has_phase {
            let pairs = self.histories[0].state.iter().zip(&other.histories[0].state);
            return pairs.map(|(a, b)| (a - b).norm_sqr()).sum::<f64>().sqrt();
        }
        let mut differences = BTreeMap::new();
        for (sign, histories) in [(1.0, self.histories), (-1.0, other.histories)] {
            for History { bits, state } in histories {
                let blank = || vec![Complex64::ZERO; state.len().pow(2)];
                let density = differences.entry(bits).or_insert_with(blank);
                for (row, a) in density.chunks_mut(state.len()).zip(&state) {
                    row.iter_mut().zip(&state).for_each(|(entry, b)| *entry += sign * a * b.conj());
                }
            }
        }
        differences.values().flatten().map(Complex64::norm_sqr).sum::<f64>().sqrt()
    }
}

fn run(ops: &[Op], mut histories: Vec<History>) -> Vec<History> {
    for op in ops {
        match op {
            Op::Gate(gate) => apply(gate, &mut histories),
            Op::Unbound(unbound) => {
                apply(&unbound.at(unbound.angle.at(&PARAMETERS)), &mut histories)
            }
            &Op::Measure { qubit, bit } => {
                histories = split(&histories, qubit, |history, result| {
                    history.bits = history.bits & !(1 << bit) | (result as u64) << bit
                });
            }
            &Op::Reset(qubit) => {
                histories = split(&histories, qubit, |history, result| {
                    history.state.rotate_left(result << qubit)
                });
            }
            Op::If(branch) => {
                let holds =
                    |history: &History| branch.condition.holds(&|bit| history.bits >> bit & 1 == 1);
                let (taken, others) = histories.into_iter().partition(holds);
                histories = [run(&branch.then, taken), run(&branch.otherwise, others)].concat();
            }
            Op::Barrier(_) | Op::Delay { .. } => {}
            _ => panic!("{op:?} is neither drawn nor written by a pass"),
        }
    }
    histories
}

fn apply(gate: &Gate, histories: &mut [History]) {
    let (matrix, size) = (gate.matrix(), 1 << gate.qubits().len());
    let offsets: [usize; 8] = std::array::from_fn(|local| {
        gate.qubits().iter().enumerate().map(|(bit, qubit)| (local >> bit & 1) << qubit).sum()
    });
    for History { state, .. } in histories {
        for base in (0..state.len()).filter(|base| base & offsets[size - 1] == 0) {
            let mut old = [Complex64::ZERO; 8];
            (0..size).for_each(|local| old[local] = state[base | offsets[local]]);
            for (row, offset) in matrix.chunks(size).zip(offsets) {
                state[base | offset] = row.iter().zip(&old).map(|(entry, old)| entry * old).sum();
            }
        }
    }
}

/// Each history with `qubit` found at 0 and at 1, unless that cannot happen.
fn split(histories: &[History], qubit: Qubit, then: impl Fn(&mut History, usize)) -> Vec<History> {
    let mut found = Vec::new();
    for (history, result) in histories.iter().flat_map(|history| [(history, 0), (history, 1)]) {
        let mut history = history.clone();
        let others =
            history.state.iter_mut().enumerate().filter(|(index, _)| index >> qubit & 1 != result);
        others.for_each(|(_, amplitude)| *amplitude = Complex64::ZERO);
        then(&mut history, result);
        found.extend(
            history.state.iter().any(|amplitude| amplitude.norm_sqr() > 1e-26).then_some(history),
        );
    }
    found
}
