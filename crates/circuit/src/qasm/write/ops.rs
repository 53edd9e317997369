//! The writer: one statement after another.

use std::fmt::Write;

use qgibbs_support::error::{Error, Result};
use qgibbs_support::{message, setting};

use super::style::LoopForm;
use super::writer::Writer;
use crate::ir::{
    Angle, Assignment, Bit, Block, Branch, Call, Duration, Expression, Gate, Op, Qubit, Role,
    Unbound, phase_of,
};
use crate::qasm::Dialect;
use crate::qasm::angle::Literal;
use crate::qasm::extract::extract;
use crate::qasm::spelling::{HELPERS, NOTE, Spelling, spelling};

/// Where in the file operations are being written.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    /// The name of each qubit.
    pub(super) qubits: &'a [&'a str],
    /// What starts each statement: an indent, or a version 2 `if`.
    pub(super) prefix: &'a str,
    /// The bits that that `if` tests.
    pub(super) guard: Option<&'a [Bit]>,
    pub(super) inverse: bool,
}

impl<'a> Scope<'a> {
    pub(super) fn new(qubits: &'a [&'a str], prefix: &'a str) -> Self {
        Self { qubits, prefix, guard: None, inverse: false }
    }

    fn statement(self, head: &str, qubits: &[Qubit], out: &mut String) {
        out.push_str(self.prefix);
        out.push_str(head);
        self.operands(qubits, out);
    }

    fn operands(self, qubits: &[Qubit], out: &mut String) {
        for (position, &qubit) in qubits.iter().enumerate() {
            if position > 0 {
                out.push(',');
            }
            out.push(' ');
            out.push_str(self.qubits[qubit as usize]);
        }
        out.push_str(";\n");
    }

    fn note(self, words: &[&str], out: &mut String) {
        if self.guard.is_none() {
            out.extend([self.prefix, NOTE, &words.join(" "), "\n"]);
        }
    }
}

fn beyond_version_2(what: &str) -> Error {
    Error::input(format!("OpenQASM 2 cannot express {what}"))
        .with_help(message!("use ", setting("format", "qasm3")))
}

impl Writer {
    pub(super) fn ops(&mut self, ops: &[Op], scope: Scope, out: &mut String) -> Result<()> {
        for position in 0..ops.len() {
            if self.condition_changed {
                return Err(beyond_version_2("an `if` that goes on after measuring its own bits"));
            }
            match &ops[if scope.inverse { ops.len() - 1 - position } else { position }] {
                Op::Gate(gate) if scope.inverse => {
                    gate.for_each_inverse(|gate| self.gate(&gate, scope, out));
                }
                Op::Gate(gate) => self.gate(gate, scope, out),
                Op::Call(call) => self.call(call, scope, out)?,
                Op::Repeat { times, body } => self.repeat(*times, body, scope, out)?,
                Op::Within(within) => {
                    self.ops(&within.compute, Scope { inverse: false, ..scope }, out)?;
                    self.ops(&within.act, scope, out)?;
                    self.ops(&within.compute, Scope { inverse: true, ..scope }, out)?;
                }
                Op::Measure { .. } if self.defers_measurements => {}
                Op::Measure { qubit, bit } => self.measurement(*qubit, *bit, scope, out),
                Op::Reset(qubit) => scope.statement("reset", &[*qubit], out),
                Op::Barrier(qubits) => self.barrier(qubits, scope, out),
                Op::Unbound(unbound) if scope.inverse => {
                    self.unbound(&unbound.inverse(), scope, out)
                }
                Op::Unbound(unbound) => self.unbound(unbound, scope, out),
                Op::Delay { qubit, duration } => self.delay(*qubit, *duration, scope, out),
                Op::Assign(assignment) => self.assignment(assignment, scope, out)?,
                Op::If(branch) if branch.condition.tests() == Some(&[]) => {
                    self.ops(&branch.then, scope, out)?;
                }
                Op::If(branch) if self.style.dialect.is_version_2() => {
                    self.guarded(branch, scope, out)?;
                }
                Op::If(branch) => self.branch(branch, scope, out)?,
            }
        }
        Ok(())
    }

    /// Writes the constant part of a block's phase where the block is, unless the file is flat.
    pub(super) fn local_phase(&self, phase: &Expression, scope: Scope, out: &mut String) {
        let angle = if scope.inverse { -phase.constant() } else { phase.constant() }.tidied();
        if self.style.dialect == Dialect::Qasm3 && !self.style.flat && !angle.is_zero() {
            scope.statement(&format!("gphase({})", Literal(angle)), &[], out);
        }
    }

    fn barrier(&self, qubits: &[Qubit], scope: Scope, out: &mut String) {
        if scope.guard.is_none() && self.style.dialect != Dialect::Braket && !qubits.is_empty() {
            scope.statement("barrier", qubits, out);
        }
    }

    fn delay(&mut self, qubit: Qubit, duration: Duration, scope: Scope, out: &mut String) {
        match self.style.dialect {
            dialect if !dialect.holds(duration) => self.barrier(&[qubit], scope, out),
            Dialect::Qasm3 => scope.statement(&format!("delay[{duration}]"), &[qubit], out),
            _ => {
                self.uses_delay_gate = true;
                scope.statement(&format!("delay({})", duration.amount), &[qubit], out);
            }
        }
    }

    fn assignment(
        &mut self,
        Assignment { bits, value }: &Assignment,
        scope: Scope,
        out: &mut String,
    ) -> Result<()> {
        let (target, value) = match self.style.dialect {
            Dialect::Qasm2 => return Err(beyond_version_2("an assignment to bits")),
            Dialect::Quantinuum => (self.bits.whole_or_single(bits), self.bits.in_hqslib(value)),
            _ => (self.bits.selection(bits), Some(self.bits.in_version_3(value))),
        };
        let (Some(target), Some(value)) = (target, value) else {
            let dialect = self.style.dialect;
            return Err(Error::input(format!(
                "the {dialect} dialect cannot express an assignment of this circuit"
            )));
        };
        out.extend([scope.prefix, &target, " = ", &value, ";\n"]);
        self.condition_changed = scope.guard.into_iter().flatten().any(|bit| bits.contains(bit));
        Ok(())
    }

    fn unbound(&mut self, unbound: &Unbound, scope: Scope, out: &mut String) {
        let angle = unbound.angle.text(&self.parameters);
        self.gate_with(&unbound.at(Angle::ZERO), Some(&angle), scope, out);
    }

    fn gate(&mut self, gate: &Gate, scope: Scope, out: &mut String) {
        self.gate_with(gate, None, scope, out);
    }

    fn gate_with(
        &mut self,
        gate: &Gate,
        first_angle: Option<&str>,
        scope: Scope,
        out: &mut String,
    ) {
        let name = match spelling(gate.kind, self.style.dialect, self.style.physical) {
            Spelling::Known(name) => name,
            Spelling::Defined(helper) => {
                self.helpers_used[helper] = true;
                HELPERS[helper].name
            }
            Spelling::Expanded => {
                gate.definition().iter().flatten().for_each(|part| self.gate(part, scope, out));
                if gate.kind.arity() == 3 {
                    scope.note(&["margolus"], out);
                }
                return;
            }
        };
        out.push_str(scope.prefix);
        out.push_str(name);
        for (position, &angle) in gate.angles().iter().enumerate() {
            out.push_str(if position == 0 { "(" } else { ", " });
            match first_angle.filter(|_| position == 0) {
                Some(text) => out.push_str(text),
                None => write!(out, "{}", Literal(angle)).expect("a string takes any text"),
            }
        }
        if !gate.angles().is_empty() {
            out.push(')');
        }
        scope.operands(gate.qubits(), out);
    }

    fn call(&mut self, call: &Call, scope: Scope, out: &mut String) -> Result<()> {
        let inverse = scope.inverse != call.inverse;
        if !self.style.inlines(&call.block) {
            scope.statement(self.definition(&call.block, inverse)?, &call.qubits, out);
        } else if call.block.tally().steps > 0 {
            let qubits: Vec<&str> =
                call.qubits.iter().map(|&at| scope.qubits[at as usize]).collect();
            self.inline(&call.block, Scope { qubits: &qubits, inverse, ..scope }, out)?;
        } else {
            self.local_phase(call.block.total_phase(), Scope { inverse, ..scope }, out);
        }
        Ok(())
    }

    /// Writes `block` in place, between notes that keep its part of the bill.
    pub(super) fn inline(&mut self, block: &Block, scope: Scope, out: &mut String) -> Result<()> {
        self.local_phase(block.phase(), scope, out);
        let Some(role) = block.role().name() else { return self.ops(block.ops(), scope, out) };
        scope.note(&["begin", role], out);
        self.ops(block.ops(), scope, out)?;
        scope.note(&["end"], out);
        Ok(())
    }

    fn repeat(&mut self, times: u64, body: &[Op], scope: Scope, out: &mut String) -> Result<()> {
        match self.style.loop_form(times, body) {
            LoopForm::Unrolled(0) => {
                self.local_phase(&phase_of(body).repeated(times), scope, out);
                Ok(())
            }
            LoopForm::Unrolled(times) => (0..times).try_for_each(|_| self.ops(body, scope, out)),
            LoopForm::Doubled => {
                let once = match body {
                    [Op::Call(call)] => call.clone(),
                    _ => {
                        let known = self.loops.entry(body.as_ptr());
                        known.or_insert_with(|| extract("loop", Role::Plain, body.to_vec())).clone()
                    }
                };
                (0..64).filter(|power| times >> power & 1 == 1).try_for_each(|power| {
                    let block = self.power_of(&once.block, power);
                    self.call(&Call { block, ..once.clone() }, scope, out)
                })
            }
            LoopForm::For => {
                let counter = self.names.claim("round");
                *out += &format!("{}for uint {counter} in [1:{times}] {{\n", scope.prefix);
                self.indented(body, scope, out)?;
                out.extend([scope.prefix, "}\n"]);
                Ok(())
            }
        }
    }

    fn indented(&mut self, ops: &[Op], scope: Scope, out: &mut String) -> Result<()> {
        self.ops(ops, Scope { prefix: &format!("{}  ", scope.prefix), ..scope }, out)
    }

    pub(super) fn measurement(&mut self, qubit: Qubit, bit: Bit, scope: Scope, out: &mut String) {
        let (source, target) = (scope.qubits[qubit as usize], self.bits.name(bit));
        if self.style.dialect.is_version_2() {
            out.extend([scope.prefix, "measure ", source, " -> ", &target, ";\n"]);
        } else {
            out.extend([scope.prefix, &target, " = measure ", source, ";\n"]);
        }
        self.condition_changed = scope.guard.into_iter().flatten().any(|&tested| tested == bit);
    }

    /// A version 3 `if`. Qiskit reads no `&&`, so several tests nest, unless there is an `else` or
    /// the file is for a device, which takes no nesting.
    fn branch(&mut self, branch: &Branch, scope: Scope, out: &mut String) -> Result<()> {
        let tests = match branch.condition.tests() {
            _ if self.style.dialect == Dialect::Braket => {
                vec![self.bits.in_braket(&branch.condition)]
            }
            Some(tests) if branch.otherwise.is_empty() && !self.style.physical => {
                self.bits.tests(tests)
            }
            _ => vec![self.bits.in_version_3(&branch.condition)],
        };
        let openings: Vec<String> = tests.iter().map(|test| format!("if ({test}) {{")).collect();
        out.extend([scope.prefix, &openings.join(" "), "\n"]);
        self.indented(&branch.then, scope, out)?;
        if !branch.otherwise.is_empty() {
            out.extend([scope.prefix, "} else {\n"]);
            self.indented(&branch.otherwise, scope, out)?;
        }
        out.extend([scope.prefix, &"}".repeat(tests.len()), "\n"]);
        Ok(())
    }

    /// A version 2 `if`, which is written before each statement that it covers.
    fn guarded(&mut self, branch: &Branch, scope: Scope, out: &mut String) -> Result<()> {
        if scope.guard.is_some() {
            return Err(beyond_version_2("an `if` within an `if`"));
        }
        let guards = self.bits.guards(&branch.condition, self.style.dialect == Dialect::Quantinuum);
        if guards[0].is_none() {
            return Err(beyond_version_2(
                "an `if` that does not compare one register with a number",
            ));
        }
        let bits = branch.condition.bits();
        for (ops, guard) in [&branch.then, &branch.otherwise].into_iter().zip(guards) {
            let prefix = match guard {
                Some(guard) => format!("if ({guard}) "),
                None if ops.is_empty() => continue,
                None => return Err(beyond_version_2("an `else` to an `if` on several bits")),
            };
            self.ops(ops, Scope { prefix: &prefix, guard: Some(&bits), ..scope }, out)?;
        }
        self.condition_changed = false;
        Ok(())
    }
}
