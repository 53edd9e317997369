//! Classical bits: their registers in each dialect, and conditions on them.

use std::ops::Range;

use super::names::{Names, legal};
use crate::ir::{Bit, BitRegister, BitRole, Op, Program, any_op};
use crate::qasm::Dialect;
use crate::qasm::spelling::NOTE;

/// The widest classical register that pytket takes by default.
const QUANTINUUM_REGISTER: u32 = 32;

/// Python's keywords, and the attributes of the object in which IBM's sampler returns registers.
const NOT_FOR_SAMPLERS: &str = "and as assert async await class del elif except finally from global \
    import is lambda nonlocal not or pass raise try with yield items keys ndim shape size values";

/// The bit registers of a file, in the program's order.
pub(super) struct Bits(Vec<(String, Range<Bit>)>);

impl Bits {
    /// The name in the file of each register that has bits.
    pub(super) fn names(program: &Program, dialect: Dialect, names: &mut Names) -> Vec<String> {
        let for_sampler = program.physical && matches!(dialect, Dialect::Qasm3 | Dialect::Qasm2);
        let registers = program.bits.iter().filter(|register| register.size > 0);
        let claim = |register: &BitRegister| {
            let name = legal(&register.name);
            let is_barred = for_sampler && NOT_FOR_SAMPLERS.split(' ').any(|barred| barred == name);
            names.claim(&if is_barred { name + "_" } else { name })
        };
        registers.map(claim).collect()
    }

    pub(super) fn new(program: &Program, dialect: Dialect, names: &mut Names) -> Self {
        let spans =
            program.bits.iter().filter(|register| register.size > 0).scan(0, |end, register| {
                *end += register.size;
                Some(*end - register.size..*end)
            });
        let whole = Self(Self::names(program, dialect, names).into_iter().zip(spans).collect());
        if dialect.is_version_2() { whole.split(program, dialect, names) } else { whole }
    }

    /// Version 2 tests only whole registers, so one that is tested in part becomes single bits.
    fn split(self, program: &Program, dialect: Dialect, names: &mut Names) -> Self {
        let widest = if dialect == Dialect::Quantinuum { QUANTINUUM_REGISTER } else { u32::MAX };
        let mut widths = vec![widest; self.0.len()];
        let dynamic = program.blocks().into_iter().filter(|block| !block.tally().is_unitary());
        // Formulas need their registers whole, and Quantinuum can test one bit of a register.
        let computes = |op: &Op| match op {
            Op::If(branch) => branch.condition.tests().is_none_or(|tests| tests.len() > 1),
            op => matches!(op, Op::Assign(_)),
        };
        let stay_whole = dialect == Dialect::Quantinuum
            && dynamic.clone().any(|block| any_op(block.ops(), computes));
        for op in dynamic.flat_map(|block| block.ops()).filter(|_| !stay_whole) {
            op.for_each_nested(&mut |op| {
                if let Op::If(branch) = op
                    && let Some(tests) = branch.condition.tests()
                    && self.as_register(tests).is_none()
                {
                    tests.iter().for_each(|&(bit, _)| widths[self.holder(bit)] = 1);
                }
            });
        }
        let mut parts = Vec::new();
        for ((name, span), width) in self.0.into_iter().zip(widths) {
            if span.len() <= width as usize {
                parts.push((name, span));
                continue;
            }
            for (part, start) in span.clone().step_by(width as usize).enumerate() {
                let name = names.claim(&format!("{name}_{part}"));
                parts.push((name, start..span.end.min(start + width)));
            }
        }
        Self(parts)
    }

    /// Braket reports one register, so several are joined, with a note on where each lies.
    pub(super) fn join(&mut self, names: &mut Names, out: &mut String) {
        if let [_, .., (_, last)] = &self.0[..] {
            let joined = names.claim("b");
            for (name, span) in &self.0 {
                *out +=
                    &format!("{NOTE}bits {joined}[{}:{}] is {name}\n", span.start, span.end - 1);
            }
            self.0 = vec![(joined, 0..last.end)];
        }
    }

    pub(super) fn declare(&self, program: &Program, dialect: Dialect, out: &mut String) {
        let mut roles =
            program.bits.iter().filter(|register| register.size > 0).map(|register| register.role);
        for (name, span) in &self.0 {
            *out += &match (dialect, roles.next(), span.len()) {
                (Dialect::Qasm2 | Dialect::Quantinuum, _, size) => {
                    format!("creg {name}[{size}];\n")
                }
                (Dialect::Qasm3, Some(BitRole::Variable), size @ ..=64) => {
                    format!("uint[{size}] {name} = 0;\n")
                }
                (_, _, size) => format!("bit[{size}] {name};\n"),
            };
        }
    }

    /// The name of `bits`, if they are one bit or a whole register in order.
    pub(super) fn whole_or_single(&self, bits: &[Bit]) -> Option<String> {
        let (name, span) = &self.0[self.holder(*bits.first()?)];
        match bits {
            &[only] => Some(self.name(only)),
            _ => bits.iter().copied().eq(span.clone()).then(|| name.clone()),
        }
    }

    /// The same, or a set of one register's bits.
    pub(super) fn selection(&self, bits: &[Bit]) -> Option<String> {
        let (name, span) = &self.0[self.holder(*bits.first()?)];
        let place = |bit: &Bit| span.contains(bit).then(|| (bit - span.start).to_string());
        let set = || {
            Some(format!(
                "{name}[{{{}}}]",
                bits.iter().map(place).collect::<Option<Vec<_>>>()?.join(", ")
            ))
        };
        self.whole_or_single(bits).or_else(set)
    }

    fn holder(&self, bit: Bit) -> usize {
        self.0.partition_point(|(_, span)| span.end <= bit)
    }

    pub(super) fn name(&self, bit: Bit) -> String {
        let (name, span) = &self.0[self.holder(bit)];
        format!("{name}[{}]", bit - span.start)
    }

    /// The register and the value that `condition` compares it with, if it tests exactly one.
    pub(super) fn as_register(&self, condition: &[(Bit, bool)]) -> Option<(&str, String)> {
        let (name, span) = &self.0[self.holder(condition.first()?.0)];
        let mut sorted = condition.to_vec();
        sorted.sort_unstable();
        if !sorted.iter().map(|&(bit, _)| bit).eq(span.clone()) {
            return None;
        }
        Some((name, decimal(sorted.iter().rev().map(|&(_, set)| set))))
    }

    /// `condition` as version 3 tests that must all hold.
    pub(super) fn tests(&self, condition: &[(Bit, bool)]) -> Vec<String> {
        match self.as_register(condition) {
            Some((name, value)) if condition.len() > 1 => vec![format!("{name} == {value}")],
            _ => condition
                .iter()
                .map(|&(bit, set)| format!("{}{}", if set { "" } else { "!" }, self.name(bit)))
                .collect(),
        }
    }
}

/// The number with these binary digits, highest first, however many they are.
fn decimal(binary: impl Iterator<Item = bool>) -> String {
    let mut digits = vec![0];
    for set in binary {
        let mut carry = u8::from(set);
        for digit in &mut digits {
            (*digit, carry) = ((2 * *digit + carry) % 10, (2 * *digit + carry) / 10);
        }
        digits.extend((carry > 0).then_some(carry));
    }
    digits.iter().rev().map(|digit| char::from(b'0' + digit)).collect()
}
