//! Legal, unique identifiers from free text.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::Block;
use crate::qasm::spelling::HELPERS;

/// Longer names are cut to this many bytes, before any suffix.
const LONGEST_STEM: usize = 48;

/// Keywords, constants and gates of every dialect and of the tools that read them. One list serves
/// all, so that a register has the same name in each.
static RESERVED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "include defcalgrammar def cal defcal gate opaque extern box let break continue if else end \
     return for while in switch case default nop pragma input output const readonly mutable qreg \
     qubit creg bool bit int uint float angle complex array void duration stretch gphase inv pow \
     ctrl negctrl durationof delay reset measure barrier true false im dim sizeof pi tau euler \
     sin cos tan exp ln log sqrt asin acos atan arcsin arccos arctan ceiling floor mod popcount \
     rotl rotr real imag abs U CX OPENQASM π τ ℇ \
     u u0 u1 u2 u3 p phase cphase id i x y z h s sdg t tdg sx sxdg r rx ry rz cx cy cz ch cp cs \
     csdg csx crx cry crz cu cu1 cu3 swap cswap ccx ccz rccx rc3x c3x c3sqrtx c4x rxx ryy rzz rzx \
     iswap dcx si ti v vi cv cnot ccnot phaseshift cphaseshift pswap xx yy xy"
        .split_whitespace()
        .chain(HELPERS.iter().map(|helper| helper.name))
        .collect()
});

/// `text` as a name that both versions accept.
pub(super) fn legal(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    match name.bytes().next() {
        Some(b'a'..=b'z') => {}
        Some(b'A'..=b'Z') => name[..1].make_ascii_lowercase(),
        _ => name.insert(0, 'n'),
    }
    name.truncate(LONGEST_STEM);
    name
}

/// Hands out each name once.
#[derive(Default)]
pub(super) struct Names {
    /// Names in use, with the last version tried of each.
    taken: FxHashMap<String, u32>,
    /// The qubit arguments of definitions. They may share a register's name, but not a gate's.
    arguments: FxHashSet<String>,
    gates: FxHashSet<String>,
}

impl Names {
    /// `text` made legal, with `_v2`, `_v3` and so on if that is taken.
    pub(super) fn claim(&mut self, text: &str) -> String {
        self.claim_legal(legal(text))
    }

    /// Only version 3 has parameters, and its names can have any letters.
    pub(super) fn claim_parameter(&mut self, text: &str) -> String {
        let words = text.split(|c: char| !c.is_alphabetic() && !c.is_ascii_digit() && c != '_');
        let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        name.truncate(name.floor_char_boundary(LONGEST_STEM));
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            name.insert(0, '_');
        }
        self.claim_legal(name)
    }

    fn claim_legal(&mut self, mut stem: String) -> String {
        if RESERVED.contains(stem.as_str()) {
            stem.push('_');
        }
        let mut version = self.taken.get(&stem).copied().unwrap_or(1);
        let mut name = stem.clone();
        while self.taken.contains_key(&name) || self.arguments.contains(&name) {
            version += 1;
            name = format!("{stem}_v{version}");
        }
        self.taken.insert(name.clone(), 1);
        self.taken.insert(stem, version);
        name
    }

    pub(super) fn claim_gate(&mut self, text: &str) -> String {
        let name = self.claim(text);
        self.gates.insert(name.clone());
        name
    }

    /// The qubit arguments of `block`'s definition.
    pub(super) fn arguments(&mut self, block: &Block) -> Vec<String> {
        let mut stems = Self::default();
        let mut arguments = Vec::with_capacity(block.width() as usize);
        for register in block.registers() {
            loop {
                let stem = stems.claim(&register.name);
                let stem = if RESERVED.contains(&stem[..stem.len() - 1]) && stem.ends_with('_') {
                    stem
                } else {
                    stem + "_"
                };
                let names: Vec<_> = (0..register.size).map(|at| format!("{stem}{at}")).collect();
                if !names.iter().any(|name| self.gates.contains(name)) {
                    arguments.extend(names);
                    break;
                }
            }
        }
        self.arguments.extend(arguments.iter().cloned());
        arguments
    }
}
