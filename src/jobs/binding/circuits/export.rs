//! A program as a listing. Blocks and loops stay short wherever a gate's definition can hold them.

use qgibbs_circuit::ir::{
    Angle, BitRole, Block, Expression, Formula, Gate, Kind, Op, Program, Qubit, Register, Tally,
    Term, inverse_ops, phase_of, touched_qubits,
};
use qgibbs_support::error::{Error, Result};
use rustc_hash::FxHashMap;

use super::listing::{Definition, Instruction, Integer, Listing, QubitRegister, Real};

const MOST_INSTRUCTIONS: usize = 1 << 24;
/// Loops of at most this many steps in all are written out.
const SHORT_LOOP: u128 = 64;

impl Listing {
    pub(super) fn of(program: &Program) -> Result<Self> {
        let mut exporter = Exporter::default();
        let mut body = exporter.body(&program.main)?;
        // A definition has no parameters, so those of every block's phase are gathered here.
        body.extend(program.phase().each_term().map(|term| Instruction::Phase(real(&term))));
        let bits = program.bits.iter().map(|register| {
            (register.name.clone(), register.size, register.role == BitRole::Variable)
        });
        Ok(Self {
            qubits: registers(program.main.registers()),
            bits: bits.collect(),
            parameters: program.parameters.to_vec(),
            physical: program.physical,
            definitions: exporter.definitions,
            body,
        })
    }
}

#[derive(Default)]
struct Exporter {
    definitions: Vec<Definition>,
    /// The definition of each block, by its id.
    defined: FxHashMap<u64, usize>,
    listed: usize,
}

fn fits_a_gate(tally: &Tally) -> bool {
    tally.is_unitary() && tally.unbound == 0
}

fn registers(registers: &[Register]) -> Vec<QubitRegister> {
    registers.iter().map(|Register { name, size, clean }| (name.clone(), *size, *clean)).collect()
}

fn constant_phase(phase: &Expression, inverse: bool) -> Option<Instruction> {
    let angle = if inverse { -phase.constant() } else { phase.constant() }.tidied();
    (!angle.is_zero()).then(|| Instruction::Phase(Real::Number(angle.radians())))
}

fn plain_call(definition: usize, qubits: &[Qubit], inverse: bool) -> Instruction {
    Instruction::Call { definition, qubits: qubits.to_vec(), inverse, controls: Vec::new() }
}

impl Exporter {
    fn body(&mut self, block: &Block) -> Result<Vec<Instruction>> {
        let mut body = self.list(block.ops())?;
        body.extend(constant_phase(block.phase(), false));
        Ok(body)
    }

    fn list(&mut self, ops: &[Op]) -> Result<Vec<Instruction>> {
        let mut out = Vec::with_capacity(ops.len());
        self.add(ops, &mut out).map(|()| out)
    }

    fn add(&mut self, ops: &[Op], out: &mut Vec<Instruction>) -> Result<()> {
        self.listed += 1 + ops.len();
        if self.listed > MOST_INSTRUCTIONS {
            return Err(Error::limit(format!(
                "the circuit takes more than {MOST_INSTRUCTIONS} instructions, the limit"
            )));
        }
        for op in ops {
            match op {
                Op::Gate(gate) => out.push(instruction(gate, None)),
                Op::Unbound(unbound) => {
                    out.push(instruction(&unbound.at(Angle::ZERO), Some(&unbound.angle)))
                }
                Op::Call(call) if fits_a_gate(call.block.tally()) && !call.qubits.is_empty() => {
                    out.push(plain_call(self.definition(&call.block)?, &call.qubits, call.inverse));
                }
                Op::Call(call) => {
                    let mut body = if call.inverse {
                        inverse_ops(call.block.ops())
                    } else {
                        call.block.ops().to_vec()
                    };
                    body.iter_mut()
                        .for_each(|op| op.rename(&mut |qubit| call.qubits[qubit as usize]));
                    self.add(&body, out)?;
                    out.extend(constant_phase(call.block.phase(), call.inverse));
                }
                Op::Within(within) => {
                    for part in [&within.compute, &within.act, &inverse_ops(&within.compute)] {
                        self.add(part, out)?;
                    }
                }
                Op::Repeat { times, body } => self.repeat(*times, body, out)?,
                &Op::Measure { qubit, bit } => out.push(Instruction::Measure(qubit, bit)),
                Op::Reset(qubit) => out.push(Instruction::Reset(*qubit)),
                Op::Barrier(qubits) => out.push(Instruction::Barrier(qubits.to_vec())),
                Op::Delay { qubit, duration } => {
                    out.push(Instruction::Delay(
                        *qubit,
                        duration.amount,
                        duration.unit.to_string(),
                    ));
                }
                Op::If(branch) => {
                    let (then, otherwise) =
                        (self.list(&branch.then)?, self.list(&branch.otherwise)?);
                    out.push(Instruction::If(integer(&branch.condition), then, otherwise));
                }
                Op::Assign(assignment) => {
                    out.push(Instruction::Assign(
                        assignment.bits.clone(),
                        integer(&assignment.value),
                    ));
                }
            }
        }
        Ok(())
    }

    fn define(&mut self, definition: Definition) -> usize {
        self.definitions.push(definition);
        self.definitions.len() - 1
    }

    fn definition(&mut self, block: &Block) -> Result<usize> {
        if let Some(&known) = self.defined.get(&block.id()) {
            return Ok(known);
        }
        let (name, role) = (block.name().into(), block.role().name().map(Into::into));
        let (registers, body) = (registers(block.registers()), self.body(block)?);
        let index = self.define(Definition { name, role, registers, body });
        self.defined.insert(block.id(), index);
        Ok(index)
    }

    /// A long loop of gates becomes definitions that run its body once, twice, four times and so on.
    fn repeat(&mut self, times: u64, body: &[Op], out: &mut Vec<Instruction>) -> Result<()> {
        let tally = Tally::of_ops(body);
        if tally.steps == 0 {
            out.extend(constant_phase(&phase_of(body).repeated(times), false));
            return Ok(());
        } else if tally.steps.saturating_mul(times.into()) <= SHORT_LOOP {
            return (0..times).try_for_each(|_| self.add(body, out));
        } else if !fits_a_gate(&tally) {
            out.push(Instruction::Repeat(times, self.list(body)?));
            return Ok(());
        }
        let qubits = touched_qubits(body);
        let (width, own) = (qubits.len() as u32, Vec::from_iter(0..qubits.len() as Qubit));
        let place = |qubit| qubits.partition_point(|&other| other < qubit) as Qubit;
        let mut once = self.list(&Vec::from_iter(body.iter().map(|op| op.renamed(place))))?;
        for power in 0..=times.ilog2() {
            let (name, registers) =
                (format!("loop_x{}", 1u64 << power), vec![("q".into(), width, false)]);
            let index = self.define(Definition { name, role: None, registers, body: once });
            if times >> power & 1 == 1 {
                out.push(plain_call(index, &qubits, false));
            }
            once = vec![plain_call(index, &own, false), plain_call(index, &own, false)];
        }
        Ok(())
    }
}

fn instruction(gate: &Gate, first_angle: Option<&Expression>) -> Instruction {
    let mut angles: Vec<Real> =
        gate.angles().iter().map(|angle| Real::Number(angle.radians())).collect();
    if let Some(expression) = first_angle {
        angles[0] = real(expression);
    }
    let name = match gate.kind {
        Kind::Phase => "p".into(),
        Kind::Prx => "r".into(),
        Kind::And | Kind::Unand => "margolus".into(),
        kind => format!("{kind:?}").to_lowercase(),
    };
    Instruction::Gate(name, gate.qubits().to_vec(), angles)
}

fn real(expression: &Expression) -> Real {
    let term = |(term, factor): &(Term, f64)| {
        let term = match term {
            &Term::Parameter(parameter) => Real::Parameter { parameter },
            Term::Function(function, arguments) => {
                Real::Apply(<&str>::from(function).into(), arguments.iter().map(real).collect())
            }
        };
        if *factor == 1.0 {
            term
        } else {
            Real::Apply("product".into(), vec![Real::Number(*factor), term])
        }
    };
    let mut terms: Vec<Real> = expression.terms().iter().map(term).collect();
    if terms.is_empty() || expression.constant() != Angle::ZERO {
        terms.push(Real::Number(expression.constant().radians()));
    }
    if terms.len() == 1 { terms.remove(0) } else { Real::Apply("sum".into(), terms) }
}

fn integer(formula: &Formula) -> Integer {
    match formula {
        Formula::Constant(value) => Integer::Constant(*value),
        Formula::Bits(bits) => Integer::Bits(bits.to_vec()),
        Formula::AllOf(tests) => Integer::AllOf(tests.to_vec()),
        Formula::Not(operand) => Integer::Not(integer(operand).into()),
        Formula::Binary(operator, sides) => Integer::Binary(
            operator.to_string(),
            integer(&sides[0]).into(),
            integer(&sides[1]).into(),
        ),
    }
}
