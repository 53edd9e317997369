//! Many noisy shots of a narrow circuit, from one run of its density matrix.

use std::collections::BTreeMap;

use num_complex::Complex64;
use qgibbs_circuit::ir::{Gate, Matrix2, Op, Program, Qubit, multiply};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::progress::Progress;
use qgibbs_support::random::stream;

use super::{Noise, NoisyDevice};
use crate::outcomes::successes;
use crate::plan::touched_qubits;
use crate::{Distribution, SimulateOptions, simulate};

const MOST_QUBITS: usize = 9;
/// A density matrix on n qubits takes about as long as this many times 2ⁿ single shots.
const SHOTS_AN_AMPLITUDE: u64 = 4;
const IDENTITY: Matrix2 = [[Complex64::ONE, Complex64::ZERO], [Complex64::ZERO, Complex64::ONE]];

/// The simulated counts, by bit string with bit 0 rightmost, of `program` as compiled for `device`.
pub fn noisy_counts(
    device: &dyn NoisyDevice,
    program: &Program,
    shots: u64,
    seed: u64,
    progress: &dyn Progress,
) -> Result<BTreeMap<String, u64>> {
    let sites = touched_qubits(&program.main);
    let width = program.bit_count() as usize;
    let is_quicker =
        sites.len().max(width) <= MOST_QUBITS && SHOTS_AN_AMPLITUDE << sites.len() <= shots;
    let noise = Noise { device, sites: &sites };
    let Some(chances) = is_quicker.then(|| probabilities(program, noise)).flatten() else {
        let (shots, device) = (Some(shots), Some(device));
        let options = SimulateOptions { shots, device, seed, ..SimulateOptions::default() };
        return match simulate(program, &options, progress)?.distribution {
            Distribution::Counts(counts) => Ok(counts),
            Distribution::Probabilities(_) => Err(Error::internal("shots gave no counts")),
        };
    };
    let (mut rng, mut left) = (stream(seed, 0), shots);
    let counts = (0..chances.len()).map(|outcome| {
        let count =
            successes(left, chances[outcome] / chances[outcome..].iter().sum::<f64>(), &mut rng);
        left -= count;
        (format!("{outcome:0width$b}"), count)
    });
    Ok(counts.filter(|(_, count)| *count > 0).collect())
}

/// The chance of reading each value of the bits. `None` unless the program is a flat list of gates
/// in which each qubit is measured at most once, after its last gate, into a bit of its own.
fn probabilities(program: &Program, noise: Noise) -> Option<Vec<f64>> {
    let simulated = |site: Qubit| noise.sites.partition_point(|&other| other < site) as Qubit;
    let mut state = DensityMatrix::zero(noise.sites.len());
    let mut measured: Vec<(Qubit, u32)> = Vec::new();
    for op in program.main.ops() {
        let is_measured = |&site: &Qubit| measured.iter().any(|pair| pair.0 == simulated(site));
        match op {
            Op::Barrier(_) => {}
            _ if op.own_qubits().iter().any(is_measured) => return None,
            Op::Gate(gate) => {
                let gate = gate.mapped(simulated);
                state.apply(&gate);
                state.depolarize(gate.qubits(), noise.scrambling(&gate));
            }
            &Op::Measure { qubit, bit } if measured.iter().all(|pair| pair.1 != bit) => {
                measured.push((simulated(qubit), bit));
            }
            _ => return None,
        }
    }
    let mut chances = vec![0.0; 1 << program.bit_count()];
    for (basis, chance) in state.diagonal().into_iter().enumerate() {
        let bits = measured.iter().map(|&(qubit, bit)| (basis >> qubit & 1) << bit);
        chances[bits.sum::<usize>()] += chance;
    }
    for (qubit, bit) in measured {
        for_pairs(&mut chances, bit, |zero, one| {
            let raised = *zero * noise.misread(qubit, false) - *one * noise.misread(qubit, true);
            (*zero, *one) = (*zero - raised, *one + raised);
        });
    }
    Some(chances)
}

/// Visits each two entries whose indices differ in `bit` alone, the lower first.
fn for_pairs<T>(entries: &mut [T], bit: u32, mut visit: impl FnMut(&mut T, &mut T)) {
    for run in entries.chunks_exact_mut(2 << bit) {
        let (low, high) = run.split_at_mut(1 << bit);
        low.iter_mut().zip(high).for_each(|(low, high)| visit(low, high));
    }
}

struct DensityMatrix {
    /// Row after row.
    entries: Vec<Complex64>,
    /// For each qubit, the product of the one-qubit gates not yet applied, and the chance that
    /// none of them scrambles it. They can wait together because depolarizing commutes with them.
    waiting: Vec<(Matrix2, f64)>,
}

impl DensityMatrix {
    fn zero(qubits: usize) -> Self {
        let mut entries = vec![Complex64::ZERO; 1 << (2 * qubits)];
        entries[0] = Complex64::ONE;
        Self { entries, waiting: vec![(IDENTITY, 1.0); qubits] }
    }

    /// The bits of an entry's index that stand for `qubit` in its column and in its row.
    fn index_bits(&self, qubit: Qubit) -> [u32; 2] {
        [qubit, qubit + self.waiting.len() as u32]
    }

    fn apply(&mut self, gate: &Gate) {
        if let Some(matrix) = gate.matrix2() {
            let (product, _) = &mut self.waiting[gate.target() as usize];
            *product = multiply(&matrix, product);
        } else if let Some(parts) = gate.definition() {
            parts.iter().for_each(|part| self.apply(part));
        } else {
            self.apply_cx(gate.qubits()[0], gate.target());
        }
    }

    fn apply_cx(&mut self, control: Qubit, target: Qubit) {
        self.catch_up(control);
        self.catch_up(target);
        for (control, target) in self.index_bits(control).into_iter().zip(self.index_bits(target)) {
            for index in (0..self.entries.len()).filter(|i| i >> control & !i >> target & 1 == 1) {
                self.entries.swap(index, index | 1 << target);
            }
        }
    }

    fn depolarize(&mut self, qubits: &[Qubit], chance: f64) {
        match *qubits {
            [qubit] => self.waiting[qubit as usize].1 *= 1.0 - chance,
            // It commutes with whatever waits on these qubits.
            _ => self.scramble(qubits, chance),
        }
    }

    fn catch_up(&mut self, qubit: Qubit) {
        let (product, intact) =
            std::mem::replace(&mut self.waiting[qubit as usize], (IDENTITY, 1.0));
        if product != IDENTITY {
            let conjugate = product.map(|row| row.map(|entry| entry.conj()));
            for (bit, [top, bottom]) in self.index_bits(qubit).into_iter().zip([conjugate, product])
            {
                for_pairs(&mut self.entries, bit, |zero, one| {
                    (*zero, *one) =
                        (top[0] * *zero + top[1] * *one, bottom[0] * *zero + bottom[1] * *one);
                });
            }
        }
        self.scramble(&[qubit], 1.0 - intact);
    }

    /// With probability `chance`, leaves `qubits` maximally mixed.
    fn scramble(&mut self, qubits: &[Qubit], chance: f64) {
        if chance == 0.0 {
            return;
        }
        let mut diagonal = vec![0];
        for &qubit in qubits {
            let both: usize = self.index_bits(qubit).map(|bit| 1 << bit).iter().sum();
            diagonal = diagonal.iter().flat_map(|&offset| [offset, offset | both]).collect();
        }
        let own = diagonal[diagonal.len() - 1];
        let share = chance / diagonal.len() as f64;
        let bases = (0..self.entries.len()).filter(|index| index & own == 0);
        let trace = |base| diagonal.iter().map(|offset| self.entries[base | offset]).sum();
        let traces: Vec<(usize, Complex64)> = bases.map(|base| (base, trace(base))).collect();
        self.entries.iter_mut().for_each(|entry| *entry *= 1.0 - chance);
        for (base, trace) in traces {
            diagonal.iter().for_each(|offset| self.entries[base | offset] += trace * share);
        }
    }

    fn diagonal(mut self) -> Vec<f64> {
        let qubits = self.waiting.len();
        (0..qubits as Qubit).for_each(|qubit| self.catch_up(qubit));
        self.entries.iter().step_by((1 << qubits) + 1).map(|entry| entry.re.max(0.0)).collect()
    }
}

#[cfg(test)]
mod tests {
    use qgibbs_circuit::qasm;
    use qgibbs_support::progress::Silent;

    use super::*;

    /// Errors of one-qubit gates, of two-qubit gates, and of reading 0 and 1.
    #[derive(Debug)]
    struct Uniform(f64, f64, [f64; 2]);

    impl NoisyDevice for Uniform {
        fn qubits(&self) -> u32 {
            3
        }

        fn offers(&self, _: &Gate) -> bool {
            true
        }

        fn infidelity(&self, gate: &Gate) -> f64 {
            if gate.qubits().len() == 1 { self.0 } else { self.1 }
        }

        fn misread(&self, _: Qubit, value: bool) -> f64 {
            self.2[usize::from(value)]
        }
    }

    #[test]
    fn it_agrees_with_shots_that_draw_their_errors_one_by_one() {
        let layer = "ry(0.2) q[0]; cx q[0], q[1]; rx(0.1) q[1]; cx q[1], q[2]; barrier q;";
        let text = format!(
            "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[3]; creg c[2]; x q[2]; {} \
             measure q[2] -> c[0]; measure q[0] -> c[1];",
            layer.repeat(12)
        );
        let program = Program { physical: true, ..qasm::parse("layers", &text).unwrap() };
        for device in [Uniform(0.001, 0.01, [0.02, 0.06]), Uniform(0.005, 0.02, [0.0; 2])] {
            let sites = touched_qubits(&program.main);
            let exact = probabilities(&program, Noise { device: &device, sites: &sites }).unwrap();
            let ideal = crate::probabilities(&program).unwrap();

            let shots = 6000;
            let options = SimulateOptions {
                shots: Some(shots),
                device: Some(&device),
                ..SimulateOptions::default()
            };
            let Distribution::Counts(one_by_one) =
                simulate(&program, &options, &Silent).unwrap().distribution
            else {
                panic!("shots give counts");
            };
            let drawn = noisy_counts(&device, &program, shots, 0, &Silent).unwrap();
            assert_eq!(drawn.values().sum::<u64>(), shots);
            let distance = |chance: &dyn Fn(&str) -> f64| -> f64 {
                let gaps = (0..4).map(|value| exact[value] - chance(&format!("{value:02b}")));
                gaps.map(f64::abs).sum::<f64>() / 2.0
            };
            for counts in [one_by_one, drawn] {
                assert!(distance(&|bits| counts[bits] as f64 / shots as f64) < 0.02, "{device:?}");
            }
            assert!(distance(&|bits| ideal.get(bits).copied().unwrap_or(0.0)) > 0.04, "{device:?}");
        }
    }
}
