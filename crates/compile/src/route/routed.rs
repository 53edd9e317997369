//! A circuit on a device's qubits, and the steps that led to it.

use std::sync::Arc;

use qgibbs_circuit::ir::{Block, Expression, Op, Program, Qubit, Register, Role};

use super::dag::Dag;
use super::dynamic::split_final_measurements;
use super::replay::{Written, spell_out};
use crate::device::Entangler;
use crate::opt::cost::Size;

#[derive(Clone)]
pub(crate) struct Routed {
    /// Flat, and on the device's own qubit numbers. Until it is translated, it has one-qubit gates,
    /// CX, CZ and Z⊗Z rotations.
    pub program: Program,
    /// Which of the forms it is.
    pub form: usize,
    /// The device's qubit for each qubit of that form, at the start and at the end.
    pub initial_layout: Vec<Qubit>,
    pub final_layout: Vec<Qubit>,
    /// The most by which rounded angles moved any state, since the form.
    pub error_bound: f64,
    pub(super) size: Size,
    origin: Origin,
}

/// A circuit that equals the one before it, from one layout to another. Other wires start and end
/// at |0⟩, and only the step `route` relies on that.
pub(crate) struct Step {
    pub pass: &'static str,
    pub program: Program,
    /// For each qubit of the circuit before, its wire in this one at the start and at the end.
    pub initial_layout: Vec<Qubit>,
    pub final_layout: Vec<Qubit>,
}

#[derive(Clone)]
enum Origin {
    Routing(Arc<Routing>),
    /// The program that was translated, its graph unless that is known from routing, and where
    /// each of its qubits went.
    Translation(Program, Option<Arc<Scheduled>>, Vec<Qubit>),
}

struct Routing {
    form: Form,
    swapped: Written,
    merged: Arc<Scheduled>,
    /// By the wires of the form's graph.
    layouts: [Vec<Qubit>; 2],
    /// The program that `merged` spells.
    result: Program,
}

/// One way to write the circuit, ready to be routed.
#[derive(Clone)]
pub(super) struct Form {
    pub(super) index: usize,
    pub(super) program: Program,
    pub(super) dag: Arc<Dag>,
    /// Those that nothing depends on, by the program's qubits.
    pub(super) measurements: Vec<Op>,
}

/// A circuit with an order for its nodes, and its size in that order.
pub(super) struct Scheduled {
    pub(super) dag: Dag,
    pub(super) order: Vec<u32>,
    pub(super) size: Size,
    pub(super) entangler: Entangler,
    /// The circuit after each round of merging but the last.
    pub(super) rounds: Vec<Written>,
}

impl Form {
    fn measured_on(&self, wires: &[Qubit]) -> Vec<Op> {
        self.measurements.iter().map(|op| op.renamed(|qubit| wires[qubit as usize])).collect()
    }

    /// For each qubit, the entry of `by_wire` for the wire on which it ends.
    fn ends(&self, by_wire: &[Qubit]) -> Vec<Qubit> {
        self.dag.exits.iter().map(|&exit| by_wire[exit as usize]).collect()
    }
}

/// `written` and then `last` on `size` of a device's qubits, times `phase`, in place of `old`.
fn physical(
    old: &Program,
    written: Written,
    last: &[Op],
    phase: &Expression,
    size: u32,
) -> Program {
    let Written { mut ops, residue } = written;
    ops.extend_from_slice(last);
    ops.push(Op::phase(phase.clone() + residue.phase()));
    let registers = vec![Register { name: "q".into(), size, clean: false }];
    let main = Block::new(old.main.name(), Role::Plain, registers, ops);
    Program { physical: true, ..old.with_main(main) }
}

impl Routed {
    pub(super) fn of(
        form: &Form,
        swapped: Written,
        merged: Scheduled,
        layouts: [Vec<Qubit>; 2],
        size: u32,
    ) -> Self {
        let (initial_layout, final_layout) = (layouts[0].clone(), form.ends(&layouts[1]));
        let mut written = merged.spelt_out();
        written.residue.add(swapped.residue);
        let (error_bound, last) = (written.residue.error, form.measured_on(&final_layout));
        let program = physical(&form.program, written, &last, form.program.phase(), size);
        let (size, result, merged) = (merged.size, program.clone(), Arc::new(merged));
        let routing = Routing { form: form.clone(), swapped, merged, layouts, result };
        let origin = Origin::Routing(Arc::new(routing));
        Self { program, form: form.index, initial_layout, final_layout, error_bound, size, origin }
    }

    /// The device's two-qubit gates in the program as the router left it.
    pub(crate) fn two_qubit_gates(&self) -> usize {
        self.size.two_qubit
    }

    /// The same route with an equal program that keeps to its couplers.
    pub(crate) fn with_program(&self, program: Program) -> Self {
        Self { program, ..self.clone() }
    }

    fn unchanged_routing(&self) -> Option<&Routing> {
        match &self.origin {
            Origin::Routing(routing) if routing.result.main.id() == self.program.main.id() => {
                Some(routing)
            }
            _ => None,
        }
    }

    /// The program's graph and its final measurements, if they are at hand.
    pub(super) fn scheduled(&self) -> Option<(Arc<Scheduled>, Vec<Op>)> {
        let Routing { form, merged, .. } = self.unchanged_routing()?;
        Some((merged.clone(), form.measured_on(&self.final_layout)))
    }

    /// `native` is `scheduled` with each qubit moved to its entry of `places`.
    pub(super) fn translated(
        &self,
        mut native: Written,
        scheduled: &Arc<Scheduled>,
        places: Vec<Qubit>,
    ) -> Self {
        let moved = |layout: &[Qubit]| -> Vec<Qubit> {
            layout.iter().map(|&qubit| places[qubit as usize]).collect()
        };
        let (initial_layout, final_layout) =
            (moved(&self.initial_layout), moved(&self.final_layout));
        let mut last = initial_layout.iter().chain(&final_layout).copied().max();
        for op in &native.ops {
            op.for_each_nested(&mut |op| last = last.max(op.own_qubits().iter().copied().max()));
        }
        // A graph from routing stands for the circuit with its swaps, and not for the program.
        let (phase, error_bound, new_graph) = match self.unchanged_routing() {
            Some(routing) => {
                native.residue.add(routing.swapped.residue);
                (routing.form.program.phase(), native.residue.error, None)
            }
            None => {
                let error_bound = self.error_bound + native.residue.error;
                (self.program.phase(), error_bound, Some(scheduled.clone()))
            }
        };
        let program = physical(&self.program, native, &[], phase, last.map_or(0, |last| last + 1));
        let origin = Origin::Translation(self.program.clone(), new_graph, places);
        let (form, size) = (self.form, scheduled.size);
        Self { program, form, initial_layout, final_layout, error_bound, size, origin }
    }

    /// The steps from the input of the router's call that gave this, up to its program then.
    pub(crate) fn steps(&self) -> Vec<Step> {
        match &self.origin {
            Origin::Routing(routing) => routing.steps(),
            Origin::Translation(before, merged, places) => {
                let mut steps = Vec::new();
                if let Some(merged) = merged {
                    let last = split_final_measurements(before.main.ops()).1;
                    let result =
                        physical(before, merged.spelt_out(), &last, before.phase(), merged.width());
                    steps = merged.steps(before, &last, result);
                }
                steps.push(Step::new(
                    "translate",
                    self.program.clone(),
                    [places.clone(), places.clone()],
                ));
                steps
            }
        }
    }
}

impl Step {
    fn new(
        pass: &'static str,
        program: Program,
        [initial_layout, final_layout]: [Vec<Qubit>; 2],
    ) -> Self {
        Self { pass, program, initial_layout, final_layout }
    }
}

impl Routing {
    fn steps(&self) -> Vec<Step> {
        let Self { form, swapped, merged, layouts, result } = self;
        let (old, width, exits) = (&form.program, form.dag.width() as u32, &form.dag.exits);
        let spelt = spell_out(&form.dag, None, merged.entangler);
        let gathered = physical(old, spelt, &form.measured_on(exits), old.phase(), width);
        let gathered = Program { physical: old.physical, ..gathered };
        let last = form.measured_on(&form.ends(&layouts[1]));
        let swapped = physical(old, swapped.clone(), &last, old.phase(), merged.width());
        let merging = merged.steps(&swapped, &last, result.clone());
        let mut steps = vec![
            Step::new("gather", gathered, [(0..width).collect(), exits.clone()]),
            Step::new("route", swapped, layouts.clone()),
        ];
        steps.extend(merging);
        steps
    }
}

impl Scheduled {
    fn width(&self) -> u32 {
        self.dag.width() as u32
    }

    fn spelt_out(&self) -> Written {
        spell_out(&self.dag, Some(&self.order), self.entangler)
    }

    /// The rounds from `old`, whose final measurements are `last`, to `result`.
    fn steps(&self, old: &Program, last: &[Op], result: Program) -> Vec<Step> {
        let round =
            |written: &Written| physical(old, written.clone(), last, old.phase(), self.width());
        let unmoved = [(); 2].map(|()| Vec::from_iter(0..self.width()));
        let programs = self.rounds.iter().map(round).chain([result]);
        programs.map(|program| Step::new("merge-swaps", program, unmoved.clone())).collect()
    }
}
