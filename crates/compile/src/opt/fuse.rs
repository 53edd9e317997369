//! Fuses each run of one-qubit gates into one gate.

use qgibbs_circuit::ir::{Gate, multiply};

use super::flat::{Flat, width};
use super::rewrite::Rewrite;
use super::synth::{Difference, IDENTITY, one_qubit_gate};

pub(super) fn fuse(gates: &[Flat]) -> Option<Rewrite> {
    let mut fused = Rewrite::with_capacity(gates.len());
    let mut runs = vec![Vec::new(); width(gates)];
    let mut has_changed = false;
    let mut flush = |run: &mut Vec<Gate>, fused: &mut Rewrite| {
        let start = fused.gates.len();
        fuse_run(run, fused);
        has_changed |= fused.gates.len() - start < run.len();
        run.clear();
    };
    for gate in gates {
        if let (Some(fixed), &[qubit]) = (gate.fixed(), gate.qubits()) {
            runs[qubit as usize].push(*fixed);
        } else {
            gate.qubits().iter().for_each(|&qubit| flush(&mut runs[qubit as usize], &mut fused));
            fused.gates.push(*gate);
        }
    }
    runs.iter_mut().for_each(|run| flush(run, &mut fused));
    has_changed.then_some(fused)
}

fn fuse_run(run: &[Gate], fused: &mut Rewrite) {
    match run {
        [] => return,
        [gate] if gate.angles().first().is_none_or(|angle| !angle.is_zero()) => {
            return fused.gates.push((*gate).into());
        }
        _ => {}
    }
    let matrices = run.iter().filter_map(Gate::matrix2);
    let product = matrices.reduce(|so_far, matrix| multiply(&matrix, &so_far)).unwrap_or(IDENTITY);
    let gate = one_qubit_gate(&product, run[0].target());
    // A few T gates are far cheaper under error correction than the arbitrary rotation they make.
    if run.len() > 1 && !gate.iter().all(is_clifford_t) && run.iter().all(is_clifford_t) {
        let (early, late) = run.split_at(run.len() / 2);
        fuse_run(early, fused);
        return fuse_run(late, fused);
    }
    let found = gate.and_then(|gate| gate.matrix2()).unwrap_or(IDENTITY);
    fused.gates.extend(gate.map(Flat::Fixed));
    fused.note(Difference::between(product.as_flattened(), found.as_flattened()));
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
    use crate::opt::testing::{any_flat_circuit, equal};

    #[test]
    fn runs_fuse_unless_t_gates_would_become_rotations() {
        let run = |kinds: &[Kind]| Vec::from_iter(kinds.iter().map(|&kind| Flat::of(kind, &[0])));
        let fused = |kinds: &[Kind]| fuse(&run(kinds)).unwrap().gates;
        assert_eq!(fused(&[Kind::H, Kind::S, Kind::S, Kind::H]), run(&[Kind::X]));
        assert!(
            fused(&[Kind::H, Kind::T].repeat(6)).iter().filter_map(Flat::fixed).all(is_clifford_t)
        );
    }

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn the_unitary_is_kept(gates in any_flat_circuit()) {
            let fused = fuse(&gates);
            prop_assert!(fused.iter().all(|new| new.gates.len() <= gates.len()) && equal(&gates, fused));
        }
    }
}
