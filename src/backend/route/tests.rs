//! Routed circuits against a plain model of the state.

use num_complex::Complex64;
use proptest::prelude::*;

use super::{Routed, route};
use crate::backend::device::Device;
use crate::circuit::ir::testing::{any_gate, same_up_to_phase, state_after};
use crate::circuit::ir::{Gate, Kind, Op, Qubit};
use crate::support::testing::cases;

const GATE_SETS: [(&str, &[Kind]); 9] = {
    use Kind::*;
    [
        ("ibm-cz", &[Cz, Rz, Sx, X]),
        ("ibm-ecr", &[Ecr, Rz, Sx, X]),
        ("ibm-cx", &[Cx, Rz, Sx, X]),
        ("iqm", &[Cz, Prx]),
        ("rigetti-cz", &[Cz, Rx, Rz]),
        ("rigetti-iswap", &[ISwap, Rx, Rz]),
        ("ionq-ms", &[Ms, Gpi, Gpi2]),
        ("ionq-zz", &[Rzz, Gpi, Gpi2]),
        ("quantinuum", &[Rzz, Prx, Rz]),
    ]
};

fn routed(gates: &[Gate], width: u32, device: &Device) -> (Vec<Gate>, Routed) {
    let routed = route(vec![gates.iter().copied().map(Op::Gate).collect()], width, device, 1, 0);
    let routed = routed.unwrap();
    let gate = |op: &Op| if let Op::Gate(gate) = op { Some(*gate) } else { None };
    (routed.ops.iter().filter_map(gate).collect(), routed)
}

fn two_qubit_gates(gates: &[Gate], width: u32, device: &str) -> usize {
    let (native, _) = routed(gates, width, &Device::load(device).unwrap());
    native.iter().filter(|gate| gate.kind.arity() == 2).count()
}

fn check(gates: &[Gate], lattice: &str, (set, kinds): (&str, &[Kind])) {
    const WIDTH: u32 = 4;
    let mut device = Device::load(&format!("{lattice}:{set}")).unwrap();
    device.calibrated = gates.len().is_multiple_of(2);
    let (native, Routed { initial_layout, final_layout, .. }) = routed(gates, WIDTH, &device);
    for gate in &native {
        assert!(kinds.contains(&gate.kind), "{gate:?}");
        if let &[a, b] = gate.qubits() {
            let coupler = device.coupler(a, b).unwrap();
            assert!(coupler.qubits == [a, b] || !matches!(gate.kind, Kind::Ecr | Kind::Cx));
        }
    }
    let spread = |state: usize, layout: &[Qubit]| -> usize {
        layout.iter().enumerate().map(|(bit, qubit)| (state >> bit & 1) << qubit).sum()
    };
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    for start in 0..1 << WIDTH {
        let mut column = vec![Complex64::ZERO; 1 << device.qubits()];
        for (state, amplitude) in state_after(WIDTH, gates, start).into_iter().enumerate() {
            column[spread(state, &final_layout)] = amplitude;
        }
        expected.extend(column);
        found.extend(state_after(device.qubits(), &native, spread(start, &initial_layout)));
    }
    assert!(same_up_to_phase(&expected, &found));
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn any_circuit_is_native_and_equivalent(
        gates in prop::collection::vec(any_gate(&Kind::ALL, 4), 0..24),
        lattice in prop::sample::select(&["line:4", "line:5", "grid:2x3", "full:4"][..]),
        set in prop::sample::select(&GATE_SETS[..]),
    ) {
        check(&gates, lattice, set);
    }

    #[test]
    fn commuting_gates_are_reordered_and_merged_soundly(
        gates in prop::collection::vec(
            any_gate(&[Kind::Cx, Kind::Cz, Kind::Ccx, Kind::X, Kind::T, Kind::Rzz], 4), 0..24),
        lattice in prop::sample::select(&["line:4", "line:6"][..]),
    ) {
        check(&gates, lattice, GATE_SETS[0]);
    }
}

#[test]
fn a_ring_finds_the_hexagon_that_needs_no_swap() {
    let order = [7, 2, 9, 0, 11, 4, 6, 1, 10, 3, 8, 5];
    let ring: Vec<Gate> = (0..36).map(|k| Gate::cx(order[k % 12], order[(k + 1) % 12])).collect();
    assert_eq!(two_qubit_gates(&ring, 12, "torino"), 36);
}

#[test]
fn a_toffoli_suits_the_connectivity() {
    let toffoli = [Gate::fixed(Kind::Ccx, &[0, 1, 2])];
    let counts =
        ["line:3", "full:3", "ionq-aria"].map(|device| two_qubit_gates(&toffoli, 3, device));
    assert_eq!(counts, [7, 6, 5]);
}

#[test]
fn swaps_in_the_input_cost_nothing() {
    let gates = [Gate::cx(0, 1), Gate::fixed(Kind::Swap, &[0, 2]), Gate::cx(0, 1)];
    assert_eq!(two_qubit_gates(&gates, 3, "line:3"), 2);
}
