//! A circuit as runs of simple steps on one or two wires.

use qgibbs_circuit::ir::{Angle, Gate, Kind, Op, Qubit, Unbound};

use super::pauli::{Axis, X, Y, Z};
use crate::rules::claim::is_inert;
use crate::rules::prover::Symbols;

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// By this many half-turns.
    Turn(Qubit, Axis, f64),
    /// About Z, by a multiple of an unbound term.
    Symbol(Qubit, u32, f64),
    Hadamard(Qubit),
    Cx([Qubit; 2]),
    Cz([Qubit; 2]),
    Swap([Qubit; 2]),
    /// The operation at this position, which is no gate.
    Fence(u32),
}

pub(super) struct Run {
    /// Both are the same in a run on one wire.
    pub(super) wires: [Qubit; 2],
    first: u32,
    last: u32,
}

/// A run takes in every later gate that it can, so the runs in their order are the circuit.
pub(super) struct Runs {
    pub(super) runs: Vec<Run>,
    /// Each step, and the position of the next one in its run.
    steps: Vec<(Step, u32)>,
    /// For each wire, the run that may still grow on it.
    open: Vec<u32>,
    pub(super) is_touched: Vec<bool>,
}

const NONE: u32 = u32::MAX;

impl Runs {
    /// If `backward`, it is the inverse of the gates, with the fences left as they are.
    pub(super) fn of(ops: &[Op], width: usize, backward: bool, symbols: &mut Symbols) -> Self {
        let mut runs = Self {
            runs: Vec::with_capacity(ops.len() / 2),
            steps: Vec::with_capacity(2 * ops.len()),
            open: vec![NONE; width],
            is_touched: vec![false; width],
        };
        for count in 0..ops.len() {
            let position = if backward { ops.len() - 1 - count } else { count };
            match &ops[position] {
                Op::Gate(gate) if backward => gate.for_each_inverse(|gate| runs.gate(&gate)),
                Op::Gate(gate) => runs.gate(gate),
                Op::Unbound(unbound) if backward => runs.unbound(&unbound.inverse(), symbols),
                Op::Unbound(unbound) => runs.unbound(unbound, symbols),
                op if is_inert(op) => {}
                op => runs.alone(Step::Fence(position as u32), &op.touched_qubits()),
            }
        }
        runs
    }

    pub(super) fn len(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn steps(&self, run: &Run) -> impl Iterator<Item = Step> {
        let mut next = run.first;
        std::iter::from_fn(move || {
            let (step, after) = *self.steps.get(next as usize)?;
            next = after;
            Some(step)
        })
    }

    fn start(&mut self, step: Step, wires: [Qubit; 2]) -> u32 {
        let place = self.steps.len() as u32;
        self.steps.push((step, NONE));
        self.runs.push(Run { wires, first: place, last: place });
        self.runs.len() as u32 - 1
    }

    #[inline]
    fn add(&mut self, step: Step, wires: [Qubit; 2]) {
        let [a, b] = wires.map(|wire| wire as usize);
        if self.open[a] == NONE || self.open[a] != self.open[b] {
            let run = self.start(step, wires);
            (self.open[a], self.open[b]) = (run, run);
            (self.is_touched[a], self.is_touched[b]) = (true, true);
            return;
        }
        let (run, place) = (&mut self.runs[self.open[a] as usize], self.steps.len() as u32);
        self.steps[std::mem::replace(&mut run.last, place) as usize].1 = place;
        self.steps.push((step, NONE));
    }

    /// A step that ends the runs on its wires.
    fn alone(&mut self, step: Step, wires: &[Qubit]) {
        self.start(step, [NONE; 2]);
        for &wire in wires {
            (self.open[wire as usize], self.is_touched[wire as usize]) = (NONE, true);
        }
    }

    #[inline]
    fn turn(&mut self, wire: Qubit, axis: Axis, half_turns: f64) {
        if half_turns != 0.0 {
            self.add(Step::Turn(wire, axis, half_turns), [wire; 2]);
        }
    }

    fn gate(&mut self, gate: &Gate) {
        use Kind as K;
        let (wire, pair) = (gate.target(), [gate.qubits()[0], gate.target()]);
        let angle = |slot: usize| gate.angles()[slot].half_turns();
        let mut about_equator = |turn: f64, axis: f64| {
            [(Z, -axis), (X, turn), (Z, axis)]
                .into_iter()
                .for_each(|(a, by)| self.turn(wire, a, by));
        };
        match gate.kind {
            K::Prx => about_equator(angle(0), angle(1)),
            K::Gpi => about_equator(1.0, angle(0)),
            K::Gpi2 => about_equator(0.5, angle(0)),
            K::X => self.turn(wire, X, 1.0),
            K::Y => self.turn(wire, Y, 1.0),
            K::Z => self.turn(wire, Z, 1.0),
            K::S => self.turn(wire, Z, 0.5),
            K::Sdg => self.turn(wire, Z, -0.5),
            K::T => self.turn(wire, Z, 0.25),
            K::Tdg => self.turn(wire, Z, -0.25),
            K::Sx => self.turn(wire, X, 0.5),
            K::Sxdg => self.turn(wire, X, -0.5),
            K::Rx => self.turn(wire, X, angle(0)),
            K::Ry => self.turn(wire, Y, angle(0)),
            K::Rz | K::Phase => self.turn(wire, Z, angle(0)),
            K::U => {
                [(Z, 2), (Y, 0), (Z, 1)]
                    .into_iter()
                    .for_each(|(a, at)| self.turn(wire, a, angle(at)));
            }
            K::H => self.add(Step::Hadamard(wire), pair),
            K::Cx => self.add(Step::Cx(pair), pair),
            K::Cz => self.add(Step::Cz(pair), pair),
            K::Swap => self.add(Step::Swap(pair), pair),
            K::Ccx | K::Margolus | K::And | K::Unand => {
                gate.for_each_counted(|part| self.gate(&part));
            }
            K::Ecr | K::ISwap | K::Rzz | K::Ms => {
                let parts = gate.definition().expect("a gate on two qubits has a definition");
                parts.iter().for_each(|part| self.gate(part));
            }
        }
    }

    fn unbound(&mut self, unbound: &Unbound, symbols: &mut Symbols) {
        for op in unbound.in_z_basis() {
            match op {
                Op::Gate(gate) => self.gate(&gate),
                Op::Unbound(turn) => {
                    let (wire, constant) = (turn.qubits()[0], turn.angle.constant());
                    self.turn(wire, Z, Angle::half_turns(constant));
                    for (term, factor) in turn.angle.terms() {
                        self.alone(Step::Symbol(wire, symbols.number(term), *factor), &[wire]);
                    }
                }
                _ => {}
            }
        }
    }
}
