//! Fuses each run of one-qubit gates into one gate.

use qgibbs_circuit::ir::{Gate, multiply};

use super::gates::width;
use super::synth::{IDENTITY, one_qubit_gate};
use super::turn::is_unbound;

pub(super) fn fuse(gates: &[Gate]) -> Vec<Gate> {
    let mut fused = Vec::with_capacity(gates.len());
    let mut runs = vec![Vec::new(); width(gates)];
    for gate in gates {
        if let &[qubit] = gate.qubits()
            && !is_unbound(gate)
        {
            runs[qubit as usize].push(*gate);
        } else {
            gate.qubits().iter().for_each(|&qubit| flush(&mut runs[qubit as usize], &mut fused));
            fused.push(*gate);
        }
    }
    runs.iter_mut().for_each(|run| flush(run, &mut fused));
    fused
}

fn flush(run: &mut Vec<Gate>, fused: &mut Vec<Gate>) {
    match run[..] {
        [] => {}
        [gate] if gate.angles().first().is_none_or(|angle| !angle.is_zero()) => fused.push(gate),
        _ => fuse_run(run, fused),
    }
    run.clear();
}

fn fuse_run(run: &[Gate], fused: &mut Vec<Gate>) {
    let matrices = run.iter().filter_map(Gate::matrix2);
    let product = matrices.fold(IDENTITY, |so_far, matrix| multiply(&matrix, &so_far));
    let gate = one_qubit_gate(&product, run[0].target());
    // A few T gates are far cheaper under error correction than the arbitrary rotation they make.
    if run.len() > 1 && !gate.iter().all(is_clifford_t) && run.iter().all(is_clifford_t) {
        let (first, second) = run.split_at(run.len() / 2);
        fuse_run(first, fused);
        fuse_run(second, fused);
    } else {
        fused.extend(gate);
    }
}

fn is_clifford_t(gate: &Gate) -> bool {
    gate.angles().iter().all(|angle| angle.eighths().is_some())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_circuit::ir::Kind;
    use qgibbs_testing::cases;

    use super::*;
    use crate::opt::testing::{any_circuit, equivalent};

    #[test]
    fn runs_fuse_unless_t_gates_would_become_rotations() {
        let run = |kinds: &[Kind]| -> Vec<Gate> {
            kinds.iter().map(|&kind| Gate::fixed(kind, &[0])).collect()
        };
        assert_eq!(fuse(&run(&[Kind::H, Kind::S, Kind::S, Kind::H])), run(&[Kind::X]));
        assert!(fuse(&run(&[Kind::H, Kind::T].repeat(6))).iter().all(is_clifford_t));
    }

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn the_unitary_is_kept(gates in any_circuit()) {
            let fused = fuse(&gates);
            prop_assert!(fused.len() <= gates.len() && equivalent(&gates, &fused));
        }
    }
}
