//! A program as a listing. Blocks and loops stay short wherever a gate's definition can hold them.

use qgibbs_circuit::ir::{
    Angle, BitRole, Block, Expression, Formula, Gate, Kind, Op, Program, Qubit, Tally, Term,
    inverse_ops, touched_qubits,
};
use qgibbs_support::error::{Error, Result};
use rustc_hash::FxHashMap;

use super::listing::{Definition, Instruction, Integer, Listing, Real};

const MOST_INSTRUCTIONS: usize = 1 << 24;
/// Loops of at most this many steps in all are written out.
const SHORT_LOOP: u128 = 64;

impl Listing {
    pub(super) fn of(program: &Program) -> Result<Self> {
        let mut exporter = Exporter::default();
        let body = exporter.list(program.main.ops())?;
        let qubits =
            program.main.registers().iter().map(|register| (register.name.clone(), register.size));
        let bits = program.bits.iter().map(|register| {
            (register.name.clone(), register.size, register.role == BitRole::Variable)
        });
        Ok(Self {
            qubits: qubits.collect(),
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
    /// The definition of each block, by its id and whether it is inverted.
    defined: FxHashMap<(u64, bool), usize>,
    listed: usize,
}

fn fits_a_gate(tally: &Tally) -> bool {
    tally.is_unitary() && tally.unbound == 0
}

impl Exporter {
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
                    out.push(Instruction::Call(
                        self.definition(&call.block, call.inverse)?,
                        call.qubits.to_vec(),
                    ));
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

    fn definition(&mut self, block: &Block, inverse: bool) -> Result<usize> {
        if let Some(&known) = self.defined.get(&(block.id(), inverse)) {
            return Ok(known);
        }
        let (name, body) = match inverse {
            true => (format!("{}_dg", block.name()), self.list(&inverse_ops(block.ops()))?),
            false => (block.name().to_owned(), self.list(block.ops())?),
        };
        let index = self.define((name, block.width(), body));
        self.defined.insert((block.id(), inverse), index);
        Ok(index)
    }

    /// A long loop of gates becomes definitions that run its body once, twice, four times and so on.
    fn repeat(&mut self, times: u64, body: &[Op], out: &mut Vec<Instruction>) -> Result<()> {
        let tally = Tally::of_ops(body);
        if tally.steps == 0 {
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
            let index = self.define((format!("loop_x{}", 1u64 << power), width, once));
            if times >> power & 1 == 1 {
                out.push(Instruction::Call(index, qubits.clone()));
            }
            once =
                vec![Instruction::Call(index, own.clone()), Instruction::Call(index, own.clone())];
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
