//! A shortcut for the statements that make up nearly all of a large file: one primitive gate on
//! indexed qubits. It reports no error: whatever it does not take is left to the full reader.

use super::apply::has_repeats;
use super::body::Body;
use super::definitions::Meaning;
use super::reader::Reader;
use super::symbols::Symbol;
use super::syntax::Grammar;
use super::wires::Wires;
use crate::ir::{Angle, Gate, Kind, Qubit};

/// A name of up to eight bytes as one word, the name itself, and what follows it.
#[inline]
fn short_name(text: &str) -> Option<(u64, &str, &str)> {
    let (mut key, mut length) = (0, 0);
    for byte in text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_') {
        (key, length) = (key << 8 | u64::from(byte), length + 1);
    }
    let (name, rest) = text.split_at(length);
    (1..=8).contains(&length).then_some((key, name, rest))
}

/// A prime, so that every byte of a name moves its slot.
const SLOTS: usize = 31;

/// The meanings of the names seen last. They hold until the next declaration.
struct Recent<T>([Option<(u64, T)>; SLOTS]);

impl<T: Copy> Recent<T> {
    #[inline]
    fn get(&mut self, key: u64, look_up: impl FnOnce() -> Option<T>) -> Option<T> {
        let slot = &mut self.0[(key % SLOTS as u64) as usize];
        if slot.is_none_or(|(known, _)| known != key) {
            *slot = Some((key, look_up()?));
        }
        slot.map(|(_, meaning)| meaning)
    }
}

impl<'a> Reader<'a> {
    /// Takes the plain gates off the front of `text`, which is outside all braces.
    pub(super) fn plain_gates(&mut self, grammar: Grammar, text: &mut &'a str, out: &mut Body) {
        // A call in an angle would be made again by the full reader.
        if !self.subroutines.is_empty() {
            return;
        }
        let (mut kinds, mut registers) = (Recent([None; SLOTS]), Recent([None; SLOTS]));
        while let Some((gate, rest)) = self.plain_gate(grammar, text, &mut kinds, &mut registers) {
            out.ops.push(gate.into());
            *text = rest;
        }
    }

    #[inline]
    fn plain_gate(
        &mut self,
        grammar: Grammar,
        text: &'a str,
        kinds: &mut Recent<Kind>,
        registers: &mut Recent<(Qubit, u32)>,
    ) -> Option<(Gate, &'a str)> {
        let (key, name, mut rest) = short_name(text.trim_ascii_start())?;
        let kind =
            kinds.get(key, || match self.gates.entries[self.gates.known(name)?].meaning {
                Meaning::Primitive(kind) => Some(kind),
                _ => None,
            })?;
        let (mut angles, mut qubits) = ([Angle::ZERO; 3], [0; 3]);
        let (angles, qubits) = (&mut angles[..kind.angle_count()], &mut qubits[..kind.arity()]);
        if !angles.is_empty() {
            for (angle, before) in angles.iter_mut().zip(['(', ',', ',']) {
                let expression;
                (rest, expression) = grammar.expression(rest.strip_prefix(before)?).ok()?;
                *angle = self.number(&expression).ok()?.angle();
            }
            rest = rest.strip_prefix(')')?;
        }
        for (qubit, before) in qubits.iter_mut().zip([' ', ',', ',']) {
            let (key, name, inside) = short_name(rest.strip_prefix(before)?.trim_ascii_start())?;
            let (start, size) = registers.get(key, || match self.symbols.get(name)? {
                &Symbol::Qubits(Wires::Span { start, size }) => Some((start, size)),
                _ => None,
            })?;
            let inside = inside.strip_prefix('[')?;
            let (digits, after) =
                inside.split_at(inside.bytes().take_while(u8::is_ascii_digit).count());
            *qubit = start + digits.parse().ok().filter(|&index: &u32| index < size)?;
            rest = after.strip_prefix(']')?;
        }
        let rest = rest.strip_prefix(';').filter(|_| !has_repeats(qubits))?;
        Some((Gate::new(kind, qubits, angles), rest))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::super::parse;
    use crate::ir::model::gates_of;

    const STATEMENTS: [&str; 16] = [
        "h a[0];",
        "h b[1];",
        "cx a[1],b[0];",
        "cx a[0], a[1];",
        "ccx b[2],a[0],b[0];",
        "rz(-0.25) b[2];",
        "u3(pi/2,1/2, 2e-3) a[1];",
        "h a;",
        "x much_longer_name[0];",
        "gate h q { x q; }",
        "cx a[0],a[0];",
        "h a[2];",
        "h c[0];",
        "rz a[0];",
        "rz(1,2) a[0];",
        "cx a[0];",
    ];

    proptest! {
        #![proptest_config(cases(256))]

        #[test]
        fn the_shortcut_reads_as_the_full_reader_does(
            chosen in prop::collection::vec(prop_oneof![9 => 0..9usize, 1 => 9..16usize], 1..9),
            version in 2..4,
        ) {
            // The shortcut stops at a comment.
            let [short, full] = ["\n", "\n/**/"].map(|gap| {
                let body: String = chosen.iter().flat_map(|&k| [gap, STATEMENTS[k]]).collect();
                let head = "qreg a[2]; qreg b[3]; qreg much_longer_name[1]; creg c[1];";
                let program = parse("test", &format!("OPENQASM {version}.0; {head}{body}"));
                program.map(|program| gates_of(&program.main)).map_err(|error| error.kind())
            });
            prop_assert_eq!(short, full);
        }
    }
}
