//! Quantinuum's `if` covers one statement and compares one register with a number. Any other
//! condition is first stored in a scratch bit, as pytket does.

use super::bits::Bits;
use super::conditions::writes_any;
use super::logic::as_logic;
use super::names::Names;
use crate::ir::{Bit, BitRegister, Branch, Formula, Op, Operator, Program, any_op};
use crate::qasm::Dialect;

/// The program with only such `if`s as Quantinuum takes, and a last register if that needs one.
pub(super) fn latched(program: &Program) -> Program {
    let bits = Bits::new(program, Dialect::Quantinuum, &mut Names::default());
    let first = program.bit_count();
    let mut latcher = Latcher { bits, end: first };
    let ops = latcher.ops(program.main.ops().to_vec(), None, first);
    let mut program = program.with_main(program.main.with_ops(ops));
    if latcher.end > first {
        let mut name = String::from("condition");
        while program.bits.iter().any(|register| register.name == name) {
            name.push('_');
        }
        program.bits.push(BitRegister::scratch(name, latcher.end - first));
    }
    program
}

struct Latcher {
    bits: Bits,
    /// One past the last scratch bit so far.
    end: Bit,
}

fn is_set(bit: Bit) -> Formula {
    Formula::all_of([(bit, true)])
}

impl Latcher {
    /// `ops` as they run only if `guard` is set. The bits from `free` on hold nothing of use.
    fn ops(&mut self, ops: Vec<Op>, guard: Option<Bit>, free: Bit) -> Vec<Op> {
        let mut out = Vec::with_capacity(ops.len());
        for op in ops {
            match (op, guard) {
                (Op::If(branch), _) if guard.is_some() || !self.is_plain(&branch) => {
                    out.extend(self.branch(*branch, guard, free));
                }
                (op @ Op::Repeat { .. }, _) => {
                    out.push(op.map_bodies(|body| self.ops(body, guard, free)));
                }
                (op, None) => out.push(op),
                (op, Some(guard)) => match out.last_mut() {
                    Some(Op::If(last)) if last.condition == is_set(guard) => last.then.push(op),
                    _ => out.extend(Op::branch(is_set(guard), vec![op], Vec::new())),
                },
            }
        }
        out
    }

    fn is_plain(&self, Branch { condition, then, otherwise }: &Branch) -> bool {
        let ([holds, fails], read) = (self.bits.guards(condition, true), condition.bits());
        let arms = [&then[..], otherwise].concat();
        // The last statement is free to overwrite what was tested.
        let tested_again = match &arms[..] {
            [rest @ .., Op::Measure { .. } | Op::Assign(_)] => rest,
            all => all,
        };
        condition.tests() == Some(&[])
            || holds.is_some()
                && (otherwise.is_empty() || fails.is_some())
                && !any_op(&arms, |op| matches!(op, Op::If(_)))
                && !writes_any(tested_again, &read)
    }

    fn branch(&mut self, branch: Branch, guard: Option<Bit>, mut free: Bit) -> Vec<Op> {
        let Branch { condition, then, otherwise } = branch;
        let mut out = Vec::new();
        let mut store = |value: Formula| {
            let outer = guard.map_or(Formula::Constant(1), is_set);
            out.push(Op::assign(vec![free], Formula::join(Operator::And, outer, value)));
            free += 1;
            free - 1
        };
        let holds = store(as_logic(&condition).unwrap_or(condition));
        let fails = (!otherwise.is_empty()).then(|| store(is_set(holds).negation()));
        self.end = self.end.max(free);
        out.extend(self.ops(then, Some(holds), free));
        out.extend(self.ops(otherwise, fails, free));
        out
    }
}
