//! Routed circuits against a plain model of the state.

use num_complex::Complex64;
use proptest::prelude::*;
use qgibbs_circuit::ir::model::{same_up_to_phase, state_after};
use qgibbs_circuit::ir::{
    Angle, Assignment, Branch, Duration, Expression, Formula, Gate, Kind, Op, Qubit, TimeUnit,
};
use qgibbs_testing::any_gate;
use qgibbs_testing::cases;

use super::{RouteOptions, Routed, Router};
use crate::device::Device;
use crate::opt::Objective;

const OPTIONS: RouteOptions =
    RouteOptions { objective: Objective::Success, effort: 1, seed: 0, initial_layout: None };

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

fn routed(ops: &[Op], width: u32, device: &Device, options: RouteOptions) -> Routed {
    let mut router = Router::new(device, width, options);
    router.route(vec![ops.to_vec()]).unwrap();
    router.translated()
}

fn as_ops(gates: &[Gate]) -> Vec<Op> {
    gates.iter().copied().map(Op::Gate).collect()
}

/// The gates that run if every condition `holds`, or none does, with values for the parameters.
fn gates_run(ops: &[Op], holds: bool) -> Vec<Gate> {
    let run = |op: &Op| match op {
        Op::Gate(gate) => vec![*gate],
        Op::Unbound(unbound) => vec![unbound.at(unbound.angle.at(&[0.7, -1.9]))],
        _ => gates_run(op.bodies()[usize::from(!holds)], holds),
    };
    ops.iter().flat_map(run).collect()
}

fn gates_and_depth(gates: &[Gate], width: u32, device: &str) -> (usize, usize) {
    let device = Device::load(device).unwrap();
    let native = gates_run(&routed(&as_ops(gates), width, &device, OPTIONS).ops, true);
    let (mut clocks, mut count) = (vec![0; device.qubits() as usize], 0);
    for gate in &native {
        if let &[a, b] = gate.qubits() {
            let end = clocks[a as usize].max(clocks[b as usize]) + 1;
            (clocks[a as usize], clocks[b as usize], count) = (end, end, count + 1);
        }
    }
    (count, clocks.into_iter().max().unwrap())
}

fn two_qubit_gates(gates: &[Gate], width: u32, device: &str) -> usize {
    gates_and_depth(gates, width, device).0
}

const WIDTH: u32 = 4;

fn check(ops: &[Op], lattice: &str, (set, kinds): (&str, &[Kind])) -> Routed {
    let mut device = Device::load(&format!("{lattice}:{set}")).unwrap();
    (device.calibrated, device.dynamic) = (ops.len().is_multiple_of(2), true);
    let shuffled = [2, 0, 3, 1].map(|rank| device.usable_qubits()[rank]);
    let initial_layout = ops.len().is_multiple_of(5).then_some(&shuffled[..]);
    let objective = [Objective::Success, Objective::Gates, Objective::Depth][ops.len() % 3];
    let routed = routed(ops, WIDTH, &device, RouteOptions { initial_layout, objective, ..OPTIONS });
    assert!(initial_layout.is_none_or(|given| given == routed.initial_layout));
    let branches = |ops: &[Op]| ops.iter().filter(|op| matches!(op, Op::If(_))).count();
    assert_eq!(branches(&routed.ops), branches(ops));
    for holds in [true, false].into_iter().take(1 + branches(ops)) {
        let native = gates_run(&routed.ops, holds);
        for gate in &native {
            assert!(kinds.contains(&gate.kind), "{gate:?}");
            if let &[a, b] = gate.qubits() {
                let coupler = device.coupler(a, b).unwrap();
                assert!(coupler.qubits == [a, b] || !matches!(gate.kind, Kind::Ecr | Kind::Cx));
            }
        }
        check_equal(&gates_run(ops, holds), &native, &routed, &device);
    }
    routed
}

fn check_equal(gates: &[Gate], native: &[Gate], routed: &Routed, device: &Device) {
    let Routed { initial_layout, final_layout, .. } = routed;
    let spread = |state: usize, layout: &[Qubit]| -> usize {
        layout.iter().enumerate().map(|(bit, qubit)| (state >> bit & 1) << qubit).sum()
    };
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    for start in 0..1 << WIDTH {
        let mut column = vec![Complex64::ZERO; 1 << device.qubits()];
        for (state, amplitude) in state_after(WIDTH, gates, start).into_iter().enumerate() {
            column[spread(state, final_layout)] = amplitude;
        }
        expected.extend(column);
        found.extend(state_after(device.qubits(), native, spread(start, initial_layout)));
    }
    assert!(same_up_to_phase(&expected, &found));
}

/// A gate, an open rotation, one spelt out between CX, or an if/else.
fn any_step() -> impl Strategy<Value = Vec<Op>> {
    use Kind::*;
    let open = (any_gate(&[Rx, Ry, Rz, Rzz], WIDTH), 0..2u32, any::<bool>()).prop_map(
        |(gate, parameter, spelt)| {
            let angle = Expression::parameter(parameter) * 1.5 + gate.angles()[0];
            match Op::rotation(gate.kind, gate.qubits(), angle) {
                Op::Unbound(unbound) if spelt => unbound.in_z_basis(),
                whole => vec![whole],
            }
        },
    );
    let arm = || prop::collection::vec(any_gate(&Kind::ALL, WIDTH).prop_map(Op::Gate), 0..4);
    let branch = (arm(), arm()).prop_map(|(then, otherwise)| {
        vec![Op::If(Box::new(Branch { condition: Formula::all_of([(0, true)]), then, otherwise }))]
    });
    let gate = any_gate(&[Cx, Cz, X, H, T, Swap, U], WIDTH).prop_map(|gate| vec![gate.into()]);
    prop_oneof![4 => gate, 4 => open, 1 => branch]
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn any_circuit_is_native_and_equivalent(
        gates in prop::collection::vec(any_gate(&Kind::ALL, 4), 0..24),
        lattice in prop::sample::select(&["line:4", "line:5", "grid:2x3", "full:4"][..]),
        set in prop::sample::select(&GATE_SETS[..]),
    ) {
        check(&as_ops(&gates), lattice, set);
    }

    #[test]
    fn open_angles_and_branches_keep_their_meaning(
        steps in prop::collection::vec(any_step(), 0..14),
        lattice in prop::sample::select(&["line:4", "line:5", "full:4"][..]),
        set in prop::sample::select(&GATE_SETS[..]),
    ) {
        check(&steps.concat(), lattice, set);
    }

    #[test]
    fn commuting_gates_are_reordered_and_merged_soundly(
        gates in prop::collection::vec(
            any_gate(&[Kind::Cx, Kind::Cz, Kind::Ccx, Kind::X, Kind::T, Kind::Rzz], 4), 0..24),
        lattice in prop::sample::select(&["line:4", "line:6"][..]),
    ) {
        check(&as_ops(&gates), lattice, GATE_SETS[0]);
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

#[test]
fn a_delay_parts_gates_and_classical_steps_keep_their_order() {
    let (x, duration) =
        (Op::Gate(Gate::fixed(Kind::X, &[1])), Duration { amount: 40.0, unit: TimeUnit::Ns });
    let assign =
        Op::Assign(Box::new(Assignment { bits: vec![1], value: Formula::all_of([(0, false)]) }));
    let (then, otherwise) = (vec![Gate::cx(0, 3).into()], vec![Gate::cx(2, 0).into()]);
    let branch =
        Op::If(Box::new(Branch { condition: Formula::all_of([(1, true)]), then, otherwise }));
    let ops = [
        x.clone(),
        Op::Delay { qubit: 1, duration },
        x,
        Op::Measure { qubit: 1, bit: 0 },
        assign,
        branch,
    ];
    let routed = check(&ops, "line:4", GATE_SETS[0]).ops;
    let expected = matches!(
        routed[..],
        [Op::Gate(_), Op::Delay { .. }, Op::Gate(_), Op::Measure { .. }, Op::Assign(_), Op::If(_)]
    );
    assert!(expected, "{routed:?}");
}

#[test]
fn a_line_longer_than_any_of_the_device_takes_one_gate_for_each_qubit_beside_it() {
    let chain: Vec<Gate> = (1..125).map(|k| Gate::cx(k - 1, k)).collect();
    let gates = two_qubit_gates(&chain, 125, "torino");
    assert!((125..150).contains(&gates), "{gates}");
}

#[test]
fn a_star_takes_under_two_gates_a_ray() {
    let star: Vec<Gate> = (0..99).map(|k| Gate::cx(k, 99)).collect();
    assert!(two_qubit_gates(&star, 100, "torino") < 2 * 99);
}

#[test]
fn all_pairs_take_three_gates_each_in_as_many_layers_as_qubits() {
    let pairs = (0..20).flat_map(|a| (0..a).map(move |b| [a, b]));
    let turns: Vec<Gate> =
        pairs.map(|pair| Gate::new(Kind::Rzz, &pair, &[Angle::from_radians(0.3)])).collect();
    let (gates, depth) = gates_and_depth(&turns, 20, "torino");
    assert!(gates <= 3 * 190 && depth <= 3 * 20, "{gates} {depth}");
}
