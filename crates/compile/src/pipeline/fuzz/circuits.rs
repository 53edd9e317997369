//! Small random circuits of the kinds on which the passes have something to do.

use Kind::*;
use qgibbs_circuit::ir::{
    Angle, BitRegister, Block, Branch, Call, Controlled, Duration, Expression, Formula, Gate, Kind,
    Op, Program, Qubit, Role, TimeUnit, Within, inverse_ops,
};
use qgibbs_support::random::Rng;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::model::PARAMETERS;

const BITS: u32 = 2;

const GATE_SETS: [&[Kind]; 5] = [
    &[X, H, T, Tdg, S, Cx, Cx, Cx, Cz, Ccx, Ccx, Margolus],
    &[H, S, Sdg, Sx, Y, Cx, Cx, Cx, Cz, Swap],
    &[Rx, Ry, Rz, Rz, H, Cx, Cx, Cx],
    &[X, Cx, Ccx, Ccx, Swap, Phase],
    &[X, Y, Z, H, Sxdg, Rx, Ry, Phase, U, Cx, Cz, Swap, Ccx, Prx, Gpi, Gpi2, Ecr, ISwap, Rzz, Ms],
];

pub(super) struct Drawer<'a> {
    rng: &'a mut Rng,
    qubits: u32,
    kinds: &'static [Kind],
    has_parameters: bool,
}

impl<'a> Drawer<'a> {
    pub(super) fn new(rng: &'a mut Rng) -> Self {
        let (qubits, kinds) =
            (rng.random_range(3..=5), GATE_SETS[rng.random_range(0..GATE_SETS.len())]);
        Self { has_parameters: rng.random_bool(0.15), rng, qubits, kinds }
    }

    /// Gates alone, a part of them often undone later, as it is in real circuits.
    pub(super) fn flat(&mut self) -> Program {
        if self.rng.random_bool(0.005) {
            self.qubits = 3;
            let ops = (0..8).flat_map(|_| self.gates(20)).collect();
            return self.program(ops);
        }
        let compute = self.gates(6);
        let undone = if self.rng.random() { inverse_ops(&compute) } else { self.gates(6) };
        let ops = [compute, self.gates(3), undone, self.gates(6)].concat();
        self.program(ops)
    }

    /// Gates among calls, loops, barriers and, if `measures`, measurements, resets and branches.
    pub(super) fn structured(&mut self, measures: bool) -> Program {
        if self.rng.random_bool(0.05) {
            self.qubits = self.rng.random_range(5..=7);
            let (before, gate) = (self.gates(2), self.multi_controlled());
            let reset = measures.then(|| Op::Reset(self.wires()[0]));
            return self.program([before, Vec::from_iter(reset), vec![gate]].concat());
        }
        let mut ops = self.flat().main.ops().to_vec();
        for _ in 0..self.rng.random_range(0..4) {
            let (qubit, bit) = (self.wires()[0], self.rng.random_range(0..BITS));
            let op = match self.rng.random_range(0..if measures { 9 } else { 5 }) {
                0 => Op::Repeat { times: self.rng.random_range(0..3), body: self.gates(3) },
                1 => Op::Within(Box::new(Within { compute: self.gates(2), act: self.gates(2) })),
                2 => {
                    let (body, qubits) = (self.gates(3), self.wires().into());
                    Op::Call(Call {
                        block: self.program(body).main.with_added_phase(self.angle()),
                        qubits,
                        inverse: self.rng.random(),
                    })
                }
                3 => Op::Barrier(self.wires()[..2].into()),
                4 => Op::Delay { qubit, duration: Duration { amount: 64.0, unit: TimeUnit::Ns } },
                5 | 6 => Op::Measure { qubit, bit },
                7 => Op::Reset(qubit),
                _ => {
                    let (then, otherwise) = (self.gates(3), self.gates(1));
                    Op::If(Box::new(Branch {
                        condition: Formula::all_of([(bit, true)]),
                        then,
                        otherwise,
                    }))
                }
            };
            ops.insert(self.rng.random_range(0..=ops.len()), op);
        }
        self.program(ops)
    }

    fn program(&self, ops: Vec<Op>) -> Program {
        let main = Program::from_gates(self.qubits, []).main.with_ops(ops);
        let parameters = (0..PARAMETERS.len()).map(|index| format!("p{index}")).collect();
        Program { parameters, ..Program::new(main, vec![BitRegister::new("c", BITS)]) }
    }

    fn wires(&mut self) -> Vec<Qubit> {
        let mut wires: Vec<Qubit> = (0..self.qubits).collect();
        wires.shuffle(self.rng);
        wires
    }

    /// Exact, arbitrary or tiny.
    fn angle(&mut self) -> Angle {
        Angle::from_half_turns(match self.rng.random_range(0..8) {
            0..3 => f64::from(self.rng.random_range(-8..=8)) / 4.0,
            3 => self.rng.random_range(-0.01..0.01),
            _ => self.rng.random_range(-2.0..2.0),
        })
    }

    fn gates(&mut self, most: usize) -> Vec<Op> {
        (0..self.rng.random_range(0..=most)).flat_map(|_| self.gate()).collect()
    }

    /// One gate, or now and then a rotation about a string of several qubits.
    fn gate(&mut self) -> Vec<Op> {
        let (kind, wires) = (*self.kinds.choose(self.rng).unwrap(), self.wires());
        let (qubits, angles) = (&wires[..kind.arity()], [self.angle(), self.angle(), self.angle()]);
        let gate = if self.has_parameters && matches!(kind, Rx | Ry | Rz | Rzz | Gpi) {
            let mut term = || {
                Expression::parameter(self.rng.random_range(0..3))
                    * f64::from(self.rng.random_range(-1..=1))
            };
            Op::rotation(kind, qubits, term() + term() + angles[0])
        } else {
            Gate::new(kind, qubits, &angles[..kind.angle_count()]).into()
        };
        let rungs = if kind == Rz { self.rng.random_range(0..3) } else { 0 };
        let ladder: Vec<Op> =
            (0..rungs).rev().map(|rung| Gate::cx(wires[rung + 1], wires[rung]).into()).collect();
        [ladder.clone(), vec![gate], inverse_ops(&ladder)].concat()
    }

    /// A gate with three controls or more, as a turn on each parity of its qubits.
    fn multi_controlled(&mut self) -> Op {
        let (width, angle) = (self.rng.random_range(4..self.qubits), self.angle());
        let action = *[Controlled::X, Controlled::Phase(angle), Controlled::Rz(angle)]
            .choose(self.rng)
            .unwrap();
        let hadamard =
            Vec::from_iter((action == Controlled::X).then(|| Gate::fixed(H, &[width - 1]).into()));
        let (mut ops, mut angle) =
            (hadamard.clone(), if action == Controlled::X { Angle::PI } else { angle });
        let lowest = if matches!(action, Controlled::Rz(_)) { width - 1 } else { 0 };
        for target in (lowest..width).rev() {
            for step in 1..=1u32 << target {
                let share = if step % 2 == 1 { 1.0 } else { -1.0 } / f64::from(1 << target);
                ops.push(Gate::rotation(Rz, angle * share, target).into());
                ops.extend(
                    (target > 0)
                        .then(|| Gate::cx(step.trailing_zeros().min(target - 1), target).into()),
                );
            }
            angle = angle * 0.5;
        }
        ops.extend((lowest == 0).then(|| Op::phase(angle)));
        let registers = Program::from_gates(width, []).main.registers().to_vec();
        let block =
            Block::new("many", Role::MultiControlled(action), registers, [ops, hadamard].concat());
        Op::Call(Call {
            block,
            qubits: self.wires()[..width as usize].into(),
            inverse: self.rng.random(),
        })
    }
}
