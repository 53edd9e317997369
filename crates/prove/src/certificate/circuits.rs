//! The IR as a certificate stores it. Angles are in half-turns, so that none is rounded.

use qgibbs_circuit::ir::{
    Angle, Bit, Block, BlockRef, Branch, Call, Controlled, Duration, Expression, Formula, Function,
    Gate, Kind, Op, Program, Qubit, Register, Role, Term, TimeUnit, WIDEST_NUMBER, Within,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The rules recurse into calls and bodies, so their nesting is bounded.
const DEEPEST: usize = 300;

/// The name of each gate in the file, which no renaming in the IR may change.
const GATES: [(&str, Kind); 29] = {
    use Kind::*;
    [
        ("x", X),
        ("y", Y),
        ("z", Z),
        ("h", H),
        ("s", S),
        ("sdg", Sdg),
        ("t", T),
        ("tdg", Tdg),
        ("sx", Sx),
        ("sxdg", Sxdg),
        ("rx", Rx),
        ("ry", Ry),
        ("rz", Rz),
        ("p", Phase),
        ("u", U),
        ("cx", Cx),
        ("cz", Cz),
        ("swap", Swap),
        ("ccx", Ccx),
        ("margolus", Margolus),
        ("and", And),
        ("unand", Unand),
        ("prx", Prx),
        ("gpi", Gpi),
        ("gpi2", Gpi2),
        ("ecr", Ecr),
        ("iswap", ISwap),
        ("rzz", Rzz),
        ("ms", Ms),
    ]
};

/// What is wrong with a stored circuit.
type Restored<T> = Result<T, &'static str>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct StoredBlock {
    /// The size of each register, and whether it is clean.
    registers: Vec<(u32, bool)>,
    role: StoredRole,
    ops: Vec<StoredOp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredRole {
    Plain,
    Lookup,
    ControlledX,
    ControlledPhase(f64),
    ControlledRz(f64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredOp {
    Gate(std::borrow::Cow<'static, str>, Vec<Qubit>, Vec<f64>),
    Unbound(String, Vec<Qubit>, Box<StoredExpression>),
    Call(usize, Vec<Qubit>),
    Inverse(usize, Vec<Qubit>),
    Repeat(u64, Vec<Self>),
    Within(Vec<Self>, Vec<Self>),
    Measure(Qubit, Bit),
    Reset(Qubit),
    Barrier(Vec<Qubit>),
    /// How long it lasts is no part of the proof.
    Delay(Qubit),
    If(Box<StoredFormula>, Vec<Self>, Vec<Self>),
    Assign(Vec<Bit>, Box<StoredFormula>),
}

/// A constant, and multiples of terms.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct StoredExpression(f64, Vec<(f64, StoredTerm)>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredTerm {
    Parameter(u32),
    Function(String, Vec<StoredExpression>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredFormula {
    Constant(i128),
    Bits(Vec<Bit>),
    AllOf(Vec<(Bit, bool)>),
    Not(Box<Self>),
    Binary(String, Box<[Self; 2]>),
}

/// The blocks of several circuits, each once.
#[derive(Default)]
pub(super) struct Table {
    pub(super) blocks: Vec<StoredBlock>,
    places: FxHashMap<u64, usize>,
}

fn name_of(kind: Kind) -> &'static str {
    GATES.iter().find(|gate| gate.1 == kind).expect("every kind has a name").0
}

impl Table {
    /// Returns the place of the main block.
    pub(super) fn add(&mut self, program: &Program) -> usize {
        for block in program.blocks() {
            if self.places.contains_key(&block.id()) {
                continue;
            }
            let role = match block.role() {
                Role::Lookup => StoredRole::Lookup,
                Role::MultiControlled(Controlled::X) => StoredRole::ControlledX,
                Role::MultiControlled(Controlled::Phase(by)) => {
                    StoredRole::ControlledPhase(by.half_turns())
                }
                Role::MultiControlled(Controlled::Rz(by)) => {
                    StoredRole::ControlledRz(by.half_turns())
                }
                _ => StoredRole::Plain,
            };
            let registers = block.registers().iter().map(|own| (own.size, own.clean)).collect();
            let ops = self.ops(block.ops());
            self.places.insert(block.id(), self.blocks.len());
            self.blocks.push(StoredBlock { registers, role, ops });
        }
        self.places[&program.main.id()]
    }

    fn ops(&self, ops: &[Op]) -> Vec<StoredOp> {
        let stored = |op: &Op| {
            let (qubits, [first, second]) = (op.own_qubits().to_vec(), op.bodies());
            let [first, second] = [first, second].map(|body| self.ops(body));
            match op {
                Op::Gate(gate) => {
                    let angles = gate.angles().iter().map(|angle| angle.half_turns()).collect();
                    StoredOp::Gate(name_of(gate.kind).into(), qubits, angles)
                }
                Op::Unbound(own) => {
                    let angle = StoredExpression::of(&own.angle).into();
                    StoredOp::Unbound(name_of(own.kind()).into(), qubits, angle)
                }
                Op::Call(call) if call.inverse => {
                    StoredOp::Inverse(self.places[&call.block.id()], qubits)
                }
                Op::Call(call) => StoredOp::Call(self.places[&call.block.id()], qubits),
                Op::Repeat { times, .. } => StoredOp::Repeat(*times, first),
                Op::Within(_) => StoredOp::Within(first, second),
                Op::Measure { qubit, bit } => StoredOp::Measure(*qubit, *bit),
                Op::Reset(qubit) => StoredOp::Reset(*qubit),
                Op::Barrier(_) => StoredOp::Barrier(qubits),
                Op::Delay { qubit, .. } => StoredOp::Delay(*qubit),
                Op::If(own) => {
                    StoredOp::If(StoredFormula::of(&own.condition).into(), first, second)
                }
                Op::Assign(own) => {
                    StoredOp::Assign(own.bits.clone(), StoredFormula::of(&own.value).into())
                }
            }
        };
        ops.iter().map(stored).collect()
    }
}

impl StoredExpression {
    fn of(expression: &Expression) -> Self {
        let term = |(term, factor): &(Term, f64)| match term {
            Term::Parameter(index) => (*factor, StoredTerm::Parameter(*index)),
            Term::Function(function, arguments) => {
                let (name, arguments): (&str, _) =
                    (function.into(), arguments.iter().map(Self::of));
                (*factor, StoredTerm::Function(name.into(), arguments.collect()))
            }
        };
        Self(expression.constant().half_turns(), expression.terms().iter().map(term).collect())
    }

    fn restored(&self) -> Restored<Expression> {
        let mut sum = Expression::from(Angle::from_half_turns(self.0));
        for (factor, term) in &self.1 {
            let term = match term {
                StoredTerm::Parameter(index) => Expression::parameter(*index),
                StoredTerm::Function(name, arguments) => {
                    let function = name.parse().ok();
                    let fits = |function: &Function| function.arity() == arguments.len();
                    let function = function.filter(fits).ok_or("a function is unknown")?;
                    let arguments =
                        arguments.iter().map(Self::restored).collect::<Restored<_>>()?;
                    Expression::apply(function, arguments)
                }
            };
            sum = sum + term * *factor;
        }
        Ok(sum)
    }
}

impl StoredFormula {
    fn of(formula: &Formula) -> Self {
        match formula {
            Formula::Constant(value) => Self::Constant(*value),
            Formula::Bits(bits) => Self::Bits(bits.to_vec()),
            Formula::AllOf(tests) => Self::AllOf(tests.to_vec()),
            Formula::Not(operand) => Self::Not(Self::of(operand).into()),
            Formula::Binary(operator, sides) => {
                Self::Binary(operator.to_string(), sides.each_ref().map(Self::of).into())
            }
        }
    }

    fn restored(&self) -> Restored<Formula> {
        Ok(match self {
            Self::Constant(value) => Formula::Constant(*value),
            Self::Bits(bits) if bits.len() > WIDEST_NUMBER => return Err("a number is too wide"),
            Self::Bits(bits) => Formula::Bits(bits[..].into()),
            Self::AllOf(tests) => Formula::AllOf(tests[..].into()),
            Self::Not(operand) => Formula::Not(operand.restored()?.into()),
            Self::Binary(operator, sides) => Formula::Binary(
                operator.parse().map_err(|_| "an operator is unknown")?,
                [sides[0].restored()?, sides[1].restored()?].into(),
            ),
        })
    }
}

/// Each block, of which nothing is known yet but that it can be looked at.
pub(super) fn restored(stored: &[StoredBlock], widest: u32) -> Restored<Vec<BlockRef>> {
    let mut restorer = Restorer { blocks: Vec::new(), depths: Vec::new(), deepest: 0 };
    for StoredBlock { registers, role, ops } in stored {
        if registers.iter().map(|own| u64::from(own.0)).sum::<u64>() > widest.into() {
            return Err("a block has too many qubits");
        }
        let register = |&(size, clean)| Register { name: "q".into(), size, clean };
        let controlled = |action: fn(Angle) -> Controlled, by: f64| {
            Role::MultiControlled(action(Angle::from_half_turns(by)))
        };
        let role = match *role {
            StoredRole::Plain => Role::Plain,
            StoredRole::Lookup => Role::Lookup,
            StoredRole::ControlledX => Role::MultiControlled(Controlled::X),
            StoredRole::ControlledPhase(by) => controlled(Controlled::Phase, by),
            StoredRole::ControlledRz(by) => controlled(Controlled::Rz, by),
        };
        let ops = restorer.ops(ops, 1)?;
        restorer.depths.push(std::mem::take(&mut restorer.deepest));
        restorer.blocks.push(Block::new(
            "block",
            role,
            registers.iter().map(register).collect(),
            ops,
        ));
    }
    Ok(restorer.blocks)
}

struct Restorer {
    blocks: Vec<BlockRef>,
    /// How deep each block nests, and the one that is being restored so far.
    depths: Vec<usize>,
    deepest: usize,
}

fn kind_of(name: &str, qubits: &[Qubit]) -> Restored<Kind> {
    let is_it = |gate: &&(&str, Kind)| gate.0 == name && gate.1.arity() == qubits.len();
    Ok(GATES.iter().find(is_it).ok_or("a gate is unknown, or has the wrong number of qubits")?.1)
}

impl Restorer {
    fn ops(&mut self, ops: &[StoredOp], depth: usize) -> Restored<Vec<Op>> {
        self.deepest = self.deepest.max(depth);
        ops.iter().map(|op| self.op(op, depth)).collect()
    }

    fn op(&mut self, op: &StoredOp, depth: usize) -> Restored<Op> {
        use Kind::{Gpi, Prx, Rx, Ry, Rz, Rzz, U};
        Ok(match op {
            StoredOp::Gate(name, qubits, angles) => {
                let kind = kind_of(name, qubits)?;
                if angles.len() != kind.angle_count() {
                    return Err("a gate has the wrong number of angles");
                }
                let angles = Vec::from_iter(angles.iter().copied().map(Angle::from_half_turns));
                Gate::new(kind, qubits, &angles).into()
            }
            StoredOp::Unbound(name, qubits, angle) => match kind_of(name, qubits)? {
                kind @ (Rx | Ry | Rz | Rzz | Prx | Gpi | U) => {
                    Op::rotation(kind, qubits, angle.restored()?)
                }
                _ => return Err("a gate that takes no expression has one"),
            },
            StoredOp::Call(place, qubits) | StoredOp::Inverse(place, qubits) => {
                let block =
                    self.blocks.get(*place).ok_or("a block is called before it is defined")?;
                self.deepest = self.deepest.max(depth + self.depths[*place]);
                if self.deepest > DEEPEST {
                    return Err("its blocks are nested too deeply");
                }
                let inverse = matches!(op, StoredOp::Inverse(..));
                Op::Call(Call { block: block.clone(), qubits: qubits[..].into(), inverse })
            }
            StoredOp::Repeat(times, body) => {
                Op::Repeat { times: *times, body: self.ops(body, depth + 1)? }
            }
            StoredOp::Within(compute, act) => {
                let (compute, act) = (self.ops(compute, depth + 1)?, self.ops(act, depth + 1)?);
                Op::Within(Box::new(Within { compute, act }))
            }
            &StoredOp::Measure(qubit, bit) => Op::Measure { qubit, bit },
            &StoredOp::Reset(qubit) => Op::Reset(qubit),
            StoredOp::Barrier(qubits) => Op::Barrier(qubits[..].into()),
            &StoredOp::Delay(qubit) => {
                Op::Delay { qubit, duration: Duration { amount: 0.0, unit: TimeUnit::Dt } }
            }
            StoredOp::If(condition, then, otherwise) => {
                let (then, otherwise) =
                    (self.ops(then, depth + 1)?, self.ops(otherwise, depth + 1)?);
                Op::If(Box::new(Branch { condition: condition.restored()?, then, otherwise }))
            }
            StoredOp::Assign(bits, value) => Op::assign(bits.clone(), value.restored()?),
        })
    }
}
