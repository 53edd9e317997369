//! A listing as a program.

use qgibbs_circuit::ir::{
    Angle, BitRegister, BitRole, Block, BlockRef, Call, Duration, Expression, Formula, Function,
    Op, Program, Register, Role, WIDEST_NUMBER,
};
use qgibbs_circuit::qasm::StandardGates;
use qgibbs_support::error::{Error, Result, ensure};

use super::listing::{Definition, Instruction, Integer, Listing, QubitRegister, Real};

fn register((name, size, clean): &QubitRegister) -> Register {
    Register { name: name.clone(), size: *size, clean: *clean }
}

fn named<T: std::str::FromStr>(name: &str, what: &str) -> Result<T> {
    name.parse().map_err(|_| Error::input(format!("qgibbs does not read the {what} `{name}`")))
}

impl Listing {
    pub(super) fn program(&self) -> Result<Program> {
        let mut importer = Importer { gates: StandardGates::new()?, blocks: Vec::new() };
        for Definition { name, role, registers, body } in &self.definitions {
            let role = role.as_deref().and_then(Role::named).unwrap_or_default();
            let (registers, ops) = (registers.iter().map(register).collect(), importer.ops(body)?);
            importer.blocks.push(Block::new(name, role, registers, ops));
        }
        let bits =
            self.bits.iter().map(|(name, size, is_variable)| match BitRegister::new(name, *size) {
                register if *is_variable => BitRegister { role: BitRole::Variable, ..register },
                register => register,
            });
        let registers = self.qubits.iter().map(register).collect();
        let main = Block::new("main", Role::Plain, registers, importer.ops(&self.body)?);
        let (physical, parameters) = (self.physical, self.parameters[..].into());
        let program = Program { physical, parameters, ..Program::new(main, bits.collect()) };
        program.verify().map_err(|fault| Error::input(fault.message()))?;
        Ok(program)
    }
}

struct Importer<'a> {
    gates: StandardGates<'a>,
    blocks: Vec<BlockRef>,
}

impl<'a> Importer<'a> {
    fn ops(&mut self, instructions: &'a [Instruction]) -> Result<Vec<Op>> {
        let mut ops = Vec::with_capacity(instructions.len());
        for instruction in instructions {
            match instruction {
                Instruction::Gate(name, qubits, angles) => {
                    self.gates.apply(name, expressions(angles)?, &[], qubits, &mut ops)?;
                }
                Instruction::Controlled(controls, name, qubits, angles) => {
                    self.gates.apply(name, expressions(angles)?, controls, qubits, &mut ops)?;
                }
                Instruction::Call { definition, qubits, inverse, controls } => {
                    let block = self
                        .blocks
                        .get(*definition)
                        .ok_or_else(|| Error::internal("a call comes before its definition"))?;
                    let call =
                        Call { block: block.clone(), qubits: qubits[..].into(), inverse: *inverse };
                    self.gates.call(call, controls, &mut ops)?;
                }
                Instruction::Phase(phase) => {
                    ops.extend(
                        expressions(std::slice::from_ref(phase))?.into_iter().map(Op::phase),
                    );
                }
                &Instruction::Measure(qubit, bit) => ops.push(Op::Measure { qubit, bit }),
                Instruction::Reset(qubit) => ops.push(Op::Reset(*qubit)),
                Instruction::Barrier(qubits) => ops.push(Op::Barrier(qubits[..].into())),
                Instruction::Delay(qubit, amount, unit) => {
                    let duration = Duration { amount: *amount, unit: named(unit, "unit of time")? };
                    ops.push(Op::Delay { qubit: *qubit, duration });
                }
                Instruction::If(condition, then, otherwise) => {
                    ops.extend(Op::branch(
                        formula(condition)?,
                        self.ops(then)?,
                        self.ops(otherwise)?,
                    ));
                }
                Instruction::Assign(bits, value) => {
                    ops.push(Op::assign(bits.clone(), formula(value)?))
                }
                Instruction::Repeat(times, body) => {
                    ops.push(Op::Repeat { times: *times, body: self.ops(body)? })
                }
            }
        }
        Ok(ops)
    }
}

fn expressions(reals: &[Real]) -> Result<Vec<Expression>> {
    let expression = |real: &Real| match real {
        Real::Number(radians) => Ok(Angle::from_radians(*radians).into()),
        Real::Parameter { parameter } => Ok(Expression::parameter(*parameter)),
        Real::Apply(name, terms) if name == "sum" => {
            Ok(expressions(terms)?.into_iter().fold(Expression::default(), |sum, term| sum + term))
        }
        Real::Apply(name, arguments) => {
            let function: Function = named(name, "function")?;
            ensure!(arguments.len() == function.arity(), "`{name}` is given the wrong arguments");
            // A factor would come back from half-turns a rounding away from what it was.
            Ok(match (function, &arguments[..]) {
                (
                    Function::Product,
                    [Real::Number(factor), other] | [other, Real::Number(factor)],
                ) => expressions(std::slice::from_ref(other))?.remove(0) * *factor,
                _ => Expression::apply(function, expressions(arguments)?),
            })
        }
    };
    reals.iter().map(expression).collect()
}

fn formula(integer: &Integer) -> Result<Formula> {
    Ok(match integer {
        Integer::Constant(value) => Formula::Constant(*value),
        Integer::Bits(bits) => {
            ensure!(
                bits.len() <= WIDEST_NUMBER,
                "an expression reads a register of more than {WIDEST_NUMBER} bits"
            );
            Formula::Bits(bits[..].into())
        }
        Integer::AllOf(tests) if tests.is_empty() => Formula::Constant(1),
        Integer::AllOf(tests) => Formula::all_of(&tests[..]),
        Integer::Not(operand) => formula(operand)?.negation(),
        Integer::Binary(operator, left, right) => {
            Formula::join(named(operator, "operator")?, formula(left)?, formula(right)?)
        }
    })
}
