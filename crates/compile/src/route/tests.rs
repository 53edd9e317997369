//! Routed circuits against a plain model of the state.

use num_complex::Complex64;
use proptest::prelude::*;
use qgibbs_circuit::ir::model::{same, same_up_to_phase, state_after};
use qgibbs_circuit::ir::{
    Angle, Assignment, Branch, Duration, Expression, Formula, Gate, Kind, Op, Program, Qubit,
    TimeUnit,
};
use qgibbs_testing::any_gate;
use qgibbs_testing::cases;

use super::{RouteOptions, Routed, Router};
use crate::device::{Device, Instruction, Vendor};
use crate::opt::Objective;

const OPTIONS: RouteOptions =
    RouteOptions { objective: Objective::Success, effort: 1, seed: 0, initial_layout: None };

const GATE_SETS: [&str; 10] = [
    "ibm-cz",
    "ibm-ecr",
    "ibm-cx",
    "ibm-cz:fractional",
    "iqm",
    "rigetti-cz",
    "rigetti-iswap",
    "ionq-ms",
    "ionq-zz",
    "quantinuum",
];

/// Of the parameters.
const VALUES: [f64; 2] = [0.7, -1.9];

/// The route of `ops` before and after translation.
fn route(ops: &[Op], width: u32, device: &Device, options: RouteOptions) -> [Routed; 2] {
    let (router, empty) = (Router::new(device, width, options), Program::from_gates(width, []));
    let mut routed =
        router.route(&[empty.with_main(empty.main.with_ops(ops.to_vec()))]).unwrap().remove(0);
    if ops.len().is_multiple_of(7) {
        routed = routed.with_program(routed.program.with_added_phase(Angle::ZERO));
    }
    let translated = router.translate(&routed);
    [routed, translated]
}

fn as_ops(gates: &[Gate]) -> Vec<Op> {
    gates.iter().copied().map(Op::Gate).collect()
}

/// The gates that run if every condition `holds`, or none does, with values for the parameters.
fn gates_run(ops: &[Op], holds: bool) -> Vec<Gate> {
    let run = |op: &Op| match op {
        Op::Gate(gate) => vec![*gate],
        Op::Unbound(unbound) => vec![unbound.at(unbound.angle.at(&VALUES))],
        _ => gates_run(op.bodies()[usize::from(!holds)], holds),
    };
    ops.iter().flat_map(run).collect()
}

fn gates_and_depth(gates: &[Gate], width: u32, device: &str) -> (usize, usize) {
    let device = Device::load(device).unwrap();
    let native =
        gates_run(route(&as_ops(gates), width, &device, OPTIONS)[1].program.main.ops(), true);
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

fn device(lattice: &str, set: &str) -> Device {
    Device::load(&format!("{lattice}:{set}")).unwrap()
}

/// Routes `ops`, and checks that the result is native and that every step equals the one before.
fn check(ops: &[Op], mut device: Device) -> Routed {
    (device.calibrated, device.dynamic) = (ops.len().is_multiple_of(2), true);
    let shuffled = [2, 0, 3, 1].map(|rank| device.usable_qubits()[rank]);
    let initial_layout = ops.len().is_multiple_of(5).then_some(&shuffled[..]);
    let objective = [Objective::Success, Objective::Gates, Objective::Depth][ops.len() % 3];
    let [swapped, routed] =
        route(ops, WIDTH, &device, RouteOptions { initial_layout, objective, ..OPTIONS });
    assert!(initial_layout.is_none_or(|given| given == routed.initial_layout));
    assert!(routed.error_bound < 1e-9);
    let branches = |ops: &[Op]| ops.iter().filter(|op| matches!(op, Op::If(_))).count();
    assert_eq!(branches(routed.program.main.ops()), branches(ops));
    let mut layouts = [(); 2].map(|()| Vec::from_iter(0..WIDTH));
    for step in swapped.steps().into_iter().chain(routed.steps()) {
        let [first, last] = &mut layouts;
        first.iter_mut().for_each(|wire| *wire = step.initial_layout[*wire as usize]);
        last.iter_mut().for_each(|wire| *wire = step.final_layout[*wire as usize]);
        for holds in [true, false].into_iter().take(1 + branches(ops)) {
            let is_same = if branches(ops) == 0 { same } else { same_up_to_phase };
            let [expected, found] = columns(&gates_run(ops, holds), &step.program, holds, &layouts);
            assert!(is_same(&expected, &found), "after {}", step.pass);
        }
    }
    assert_eq!(layouts, [routed.initial_layout.clone(), routed.final_layout.clone()]);
    for holds in [true, false] {
        gates_run(routed.program.main.ops(), holds)
            .iter()
            .for_each(|gate| check_native(gate, &device));
    }
    routed
}

fn check_native(gate: &Gate, device: &Device) {
    let is_ibm = device.gates.vendor() == Vendor::Ibm;
    let is_native = match (gate.kind, gate.qubits()) {
        (Kind::Rzz, &[a, b]) if is_ibm => {
            let angle = gate.angles()[0];
            device.coupler(a, b).unwrap().rzz == Some([a, b])
                && Angle::ZERO < angle
                && angle <= Angle::HALF_PI
        }
        (kind, &[a, b]) => {
            let coupler = device.coupler(a, b).unwrap();
            kind == coupler.gate.kind() && (!is_ibm || coupler.qubits == [a, b])
        }
        (Kind::Sx, &[qubit]) if is_ibm => device.site(qubit).offers(Instruction::Sx),
        (Kind::X, &[qubit]) if is_ibm => device.site(qubit).offers(Instruction::X),
        (Kind::Rx, &[qubit]) if is_ibm => device.site(qubit).offers(Instruction::Rx),
        (kind, _) => device.gates.offers(kind),
    };
    assert!(is_native, "{gate:?}");
}

/// What `gates` and `program` make of each basis state, the first spread by the layouts.
fn columns(
    gates: &[Gate],
    program: &Program,
    holds: bool,
    layouts: &[Vec<Qubit>; 2],
) -> [Vec<Complex64>; 2] {
    let spread = |state: usize, layout: &[Qubit]| -> usize {
        layout.iter().enumerate().map(|(bit, qubit)| (state >> bit & 1) << qubit).sum()
    };
    let (size, native) = (program.qubits(), gates_run(program.main.ops(), holds));
    let phase = Complex64::cis(program.phase().at(&VALUES).radians());
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    for start in 0..1 << WIDTH {
        let mut column = vec![Complex64::ZERO; 1 << size];
        for (state, amplitude) in state_after(WIDTH, gates, start).into_iter().enumerate() {
            column[spread(state, &layouts[1])] = amplitude;
        }
        expected.extend(column);
        let state = state_after(size, &native, spread(start, &layouts[0]));
        found.extend(state.into_iter().map(|amplitude| amplitude * phase));
    }
    [expected, found]
}

/// A line of five with any of IBM's gates on each coupler, either way round, and on each qubit.
fn any_target() -> impl Strategy<Value = Device> {
    let gates = prop::sample::subsequence(vec!["cz", "ecr", "cx", "rzz"], 1..3);
    let links = prop::collection::vec((gates, any::<[bool; 2]>()), 4);
    let pulses: &[&[&str]] = &[&["sx", "x"], &["sx"], &["rx"], &["sx", "x", "rx"]];
    (links, prop::collection::vec(prop::sample::select(pulses), 5)).prop_map(|(links, pulses)| {
        let listed = (0..).zip(&links).flat_map(|(low, (gates, flips))| {
            let pair = move |flip: bool| if flip { [low + 1, low] } else { [low, low + 1] };
            gates.iter().zip(flips).map(move |(gate, &flip)| (pair(flip), *gate))
        });
        let (couplers, gates): (Vec<[u32; 2]>, Vec<&str>) = listed.unzip();
        let with = |name| Vec::from_iter((0..5).filter(|&qubit| pulses[qubit].contains(&name)));
        let file = serde_json::json!({
            "version": 2, "name": "target", "gates": "ibm-cz", "qubits": 5,
            "couplers": couplers, "coupler_gates": gates,
            "qubits_with": {"sx": with("sx"), "x": with("x"), "rx": with("rx")},
        });
        Device::load(&file.to_string()).unwrap()
    })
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
        check(&as_ops(&gates), device(lattice, set));
    }

    #[test]
    fn open_angles_and_branches_keep_their_meaning(
        steps in prop::collection::vec(any_step(), 0..14),
        lattice in prop::sample::select(&["line:4", "line:5", "full:4"][..]),
        set in prop::sample::select(&GATE_SETS[..]),
    ) {
        check(&steps.concat(), device(lattice, set));
    }

    #[test]
    fn each_coupler_and_qubit_gets_only_its_own_gates(
        steps in prop::collection::vec(any_step(), 0..6),
        gates in prop::collection::vec(any_gate(&Kind::ALL, 4), 0..12),
        target in any_target(),
    ) {
        check(&[steps.concat(), as_ops(&gates)].concat(), target);
    }

    #[test]
    fn commuting_gates_are_reordered_and_merged_soundly(
        gates in prop::collection::vec(
            any_gate(&[Kind::Cx, Kind::Cz, Kind::Ccx, Kind::X, Kind::T, Kind::Rzz], 4), 0..24),
        lattice in prop::sample::select(&["line:4", "line:6"][..]),
    ) {
        check(&as_ops(&gates), device(lattice, "ibm-cz"));
    }
}

#[test]
fn a_ring_finds_the_hexagon_that_needs_no_swap() {
    let order = [7, 2, 9, 0, 11, 4, 6, 1, 10, 3, 8, 5];
    let ring: Vec<Gate> = (0..36).map(|k| Gate::cx(order[k % 12], order[(k + 1) % 12])).collect();
    assert_eq!(two_qubit_gates(&ring, 12, "fez"), 36);
}

#[test]
fn a_toffoli_suits_the_connectivity() {
    let toffoli = [Gate::fixed(Kind::Ccx, &[0, 1, 2])];
    let counts =
        ["line:3", "full:3", "ionq-aria"].map(|device| two_qubit_gates(&toffoli, 3, device));
    assert_eq!(counts, [7, 6, 5]);
}

#[test]
fn fractional_gates_halve_an_ising_layer() {
    let turn = |k| Gate::new(Kind::Rzz, &[k - 1, k], &[Angle::from_radians(f64::from(k) - 4.5)]);
    let layer: Vec<Gate> = (1..9).map(turn).collect();
    assert_eq!(["fez", "fez:fractional"].map(|name| two_qubit_gates(&layer, 9, name)), [16, 8]);
}

#[test]
fn an_angle_that_is_rounded_away_is_charged() {
    let tiny = [Gate::new(Kind::Rzz, &[0, 1], &[Angle::from_radians(2e-12)]).into()];
    let [_, routed] = route(&tiny, 2, &device("line:2", "ibm-cz"), OPTIONS);
    assert!(routed.two_qubit_gates() > 0 || routed.error_bound > 0.99e-12);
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
    let routed = check(&ops, device("line:4", "ibm-cz")).program.main.ops().to_vec();
    let expected = matches!(
        routed[..],
        [Op::Gate(_), Op::Delay { .. }, Op::Gate(_), Op::Measure { .. }, Op::Assign(_), Op::If(_)]
    );
    assert!(expected, "{routed:?}");
}

#[test]
fn a_line_longer_than_any_of_the_device_takes_one_gate_for_each_qubit_beside_it() {
    let chain: Vec<Gate> = (1..145).map(|k| Gate::cx(k - 1, k)).collect();
    let gates = two_qubit_gates(&chain, 145, "fez");
    assert!((145..185).contains(&gates), "{gates}");
}

#[test]
fn a_star_takes_under_two_gates_a_ray() {
    let star: Vec<Gate> = (0..99).map(|k| Gate::cx(k, 99)).collect();
    assert!(two_qubit_gates(&star, 100, "fez") < 2 * 99);
}

#[test]
fn all_pairs_take_three_gates_each_in_as_many_layers_as_qubits() {
    let pairs = (0..20).flat_map(|a| (0..a).map(move |b| [a, b]));
    let turns: Vec<Gate> =
        pairs.map(|pair| Gate::new(Kind::Rzz, &pair, &[Angle::from_radians(0.3)])).collect();
    let (gates, depth) = gates_and_depth(&turns, 20, "fez");
    assert!(gates <= 3 * 190 && depth <= 3 * 20, "{gates} {depth}");
}

#[test]
fn trotter_steps_on_a_chain_share_their_outer_layers() {
    let zz = (0..5).map(|k| Gate::new(Kind::Rzz, &[k, k + 1], &[Angle::from_radians(0.3)]));
    let fields = (0..6).map(|k| Gate::rotation(Kind::Rx, Angle::from_radians(0.4), k));
    let steps = Vec::from_iter(zz.chain(fields)).repeat(4);
    // Five layers of at most three pairs in place of eight.
    assert!(two_qubit_gates(&steps, 6, "line:6") <= 2 * (3 + 2 + 3 + 2 + 3));
    let steps = [0, 2, 1].map(|k| Gate::new(Kind::Rzz, &[k, k + 1], &[Angle::from_radians(0.3)]));
    let fields = (0..WIDTH).map(|k| Gate::rotation(Kind::Rx, Angle::from_radians(0.4), k));
    check(
        &as_ops(&Vec::from_iter(steps.into_iter().chain(fields)).repeat(3)),
        device("line:4", "ibm-cz"),
    );
}
