//! What a dialect changes in a circuit, done on the IR so that the cost counts it.

use qgibbs_support::error::{Error, Result};
use qgibbs_support::warning::{Warning, WarningKind, Warnings};
use qgibbs_support::{message, setting};
use rustc_hash::FxHashMap;

use super::bits::Bits;
use super::conditions::{Restater, unnested};
use super::latch::latched;
use super::logic::as_logic;
use super::names::Names;
use crate::ir::{BlockRef, Call, Duration, Gate, Kind, Op, Program, TimeUnit, any_op};
use crate::qasm::Dialect;

/// Into how many `if`s one may turn, where the reader has no other way to take its condition.
const MOST_COPIES: usize = 8;
/// The same for Quantinuum, where the other way costs a scratch register.
const MOST_QUANTINUUM_COPIES: usize = 2;

/// The circuit as [`write`](super::write) spells it in `dialect`. Adapting twice changes nothing.
pub fn adapted(program: &Program, dialect: Dialect) -> Program {
    let mut program = program.clone();
    program.main = without(&program, dialect.lacks());
    if dialect != Dialect::Qir && any_op(program.main.ops(), |op| matches!(op, Op::If(_))) {
        let is_strict = program.physical || dialect.is_version_2();
        let ops = program.main.ops().to_vec();
        let most_copies = match dialect {
            Dialect::Quantinuum => MOST_QUANTINUUM_COPIES,
            _ if is_strict => MOST_COPIES,
            _ => 1,
        };
        let ops =
            Restater::new(&program, most_copies).ops(if is_strict { unnested(ops) } else { ops });
        program.main = program.main.with_ops(if dialect == Dialect::Braket {
            on_single_bits(ops)
        } else {
            ops
        });
        if dialect == Dialect::Quantinuum {
            program = latched(&program);
        }
    }
    program
}

/// Braket's simulator neither compares a measured register nor takes `^` or `&` of its bits.
fn on_single_bits(ops: Vec<Op>) -> Vec<Op> {
    let restated = |op: Op| match op.map_bodies(on_single_bits) {
        Op::If(branch) => {
            let condition = as_logic(&branch.condition).unwrap_or(branch.condition);
            Op::branch(condition, branch.then, branch.otherwise)
        }
        op => vec![op],
    };
    ops.into_iter().flat_map(restated).collect()
}

/// Refuses a circuit for IBM whose file Qiskit could not load.
pub fn require_plain_conditions(program: &Program) -> Result<()> {
    let (program, mut names) = (adapted(program, Dialect::Qasm3), Names::default());
    let bits = Bits::new(&program, Dialect::Qasm3, &mut names);
    let is_plain = |tests: &[_]| tests.len() <= 1 || bits.as_register(tests).is_some();
    let problem = if any_op(program.main.ops(), |op| matches!(op, Op::Assign(_))) {
        "the circuit assigns to bits, which Qiskit's `qasm3.load` does not read"
    } else if any_op(
        program.main.ops(),
        |op| matches!(op, Op::If(branch) if !branch.condition.tests().is_some_and(is_plain)),
    ) {
        "IBM allows no nested conditionals, and a condition of the circuit has no flat form that \
         Qiskit's `qasm3.load` reads"
    } else {
        return Ok(());
    };
    Err(Error::input(problem).with_help(
        "test one bit or one small register, or take the circuit from Python's `to_qiskit()`, \
         which keeps the expression",
    ))
}

/// `gate` in rotations about X, Y, Z and ZZ and in CX, phase included.
fn in_plain_gates(gate: Gate) -> Vec<Op> {
    let turn = |kind, angle| Op::Gate(Gate::rotation(kind, angle, gate.target()));
    match (gate.kind, gate.angles()) {
        (Kind::Prx, &[theta, phi]) if phi.is_zero() => vec![turn(Kind::Rx, theta)],
        (Kind::Gpi, &[phi]) => {
            vec![Gate::fixed(Kind::X, gate.qubits()).into(), turn(Kind::Rz, phi * 2.0)]
        }
        (_, []) => gate.definition().into_iter().flatten().map(Op::Gate).collect(),
        (kind, angles) => {
            let angles = Vec::from_iter(angles.iter().map(|&angle| angle.into()));
            let (ops, phase) = kind.with_expressions(gate.qubits(), &angles);
            [ops, vec![Op::phase(phase)]].concat()
        }
    }
}

/// The main block with no gate of these kinds.
fn without(program: &Program, kinds: &[Kind]) -> BlockRef {
    fn rewritten(ops: Vec<Op>, kinds: &[Kind], done: &FxHashMap<u64, BlockRef>) -> Vec<Op> {
        let mut out = Vec::with_capacity(ops.len());
        for op in ops {
            match op {
                Op::Gate(gate) if kinds.contains(&gate.kind) => out.extend(in_plain_gates(gate)),
                Op::Call(call) => {
                    let block = done.get(&call.block.id()).unwrap_or(&call.block).clone();
                    out.push(Op::Call(Call { block, ..call }));
                }
                op => out.push(op.map_bodies(|body| rewritten(body, kinds, done))),
            }
        }
        out
    }
    if kinds.is_empty() {
        return program.main.clone();
    }
    let mut done = FxHashMap::default();
    for block in program.blocks() {
        let changes = |op: &Op| match op {
            Op::Call(call) => done.contains_key(&call.block.id()),
            op => matches!(op, Op::Gate(gate) if kinds.contains(&gate.kind)),
        };
        if any_op(block.ops(), changes) {
            done.insert(block.id(), block.with_ops(rewritten(block.ops().to_vec(), kinds, &done)));
        }
    }
    done.remove(&program.main.id()).unwrap_or_else(|| program.main.clone())
}

impl Dialect {
    /// The gates that are rewritten for it, which changes the count. No machine on Braket lists `U`.
    fn lacks(self) -> &'static [Kind] {
        use Kind::*;
        match self {
            Self::Braket => &[U],
            Self::Qir => &[U, Prx, Gpi, Gpi2, Ms, Ecr, ISwap],
            _ => &[],
        }
    }

    /// Qiskit's version 2 has a gate `delay`, which counts samples.
    pub(super) fn holds(self, duration: Duration) -> bool {
        self == Self::Qasm3 || self == Self::Qasm2 && duration.unit == TimeUnit::Dt
    }
}

/// What a file of `program` in `dialect` leaves out or calls by another name.
pub fn remarks(program: &Program, dialect: Dialect) -> Warnings {
    let left_out = |what| format!("the input has {what}, which the output leaves out");
    let mut remarks: Warnings = program.dropped.iter().map(left_out).collect();
    let is_lost = |op: &Op| matches!(op, Op::Delay { duration, .. } if !dialect.holds(*duration));
    if dialect != Dialect::Qasm3
        && program.blocks().iter().any(|block| any_op(block.ops(), is_lost))
    {
        remarks.push(message!(
            "the {dialect} dialect cannot hold these delays, so the qubits do not wait; ",
            setting("format", "qasm3"),
            " keeps them"
        ));
    }
    if dialect == Dialect::Qir {
        return remarks;
    }
    let mut names = Names::default();
    let registers = program.bits.iter().filter(|register| register.size > 0);
    let written = Bits::names(program, dialect, &mut names);
    for (register, name) in registers.zip(written).filter(|_| program.physical) {
        if register.name != name {
            let old = register.name.escape_debug();
            let text = format!(
                "the register `{old}` is written as `{name}`, because the provider's tools cannot take that name"
            );
            remarks.push(Warning::new(WarningKind::Renamed, text));
        }
    }
    for old in program.parameters.iter() {
        let name = names.claim_parameter(old);
        if *old != name && old.chars().all(|c| c.is_alphanumeric() || c == '_') {
            let text =
                format!("the parameter `{old}` is written as `{name}`, because that name is taken");
            remarks.push(Warning::new(WarningKind::Renamed, text));
        }
    }
    remarks
}
