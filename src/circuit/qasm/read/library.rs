//! The gates that a file need not define.

use std::rc::Rc;

use super::Reader;
use super::fault::Outcome;
use super::gates::{Meaning, Template};
use super::syntax::{Form, Grammar};
use crate::circuit::ir::Kind::{self, *};
use crate::circuit::qasm::spelling::HELPERS;

/// Who knows a gate. Vendors' names are read only in their own dialects: elsewhere the same name
/// can mean another gate, as `gpi` in turns does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Standard,
    Braket,
    Quantinuum,
    /// What the writer defines; kept only to compare a file's definitions with.
    Helper,
    /// Defined by the file.
    User,
}

#[rustfmt::skip]
const PRIMITIVES: [(Family, &[(&str, Kind)]); 3] = [
    (Family::Standard, &[
        ("x", X), ("y", Y), ("z", Z), ("h", H), ("s", S), ("sdg", Sdg), ("t", T), ("tdg", Tdg),
        ("sx", Sx), ("sxdg", Sxdg), ("rx", Rx), ("ry", Ry), ("rz", Rz),
        ("p", Phase), ("phase", Phase), ("u1", Phase), ("U", U), ("u", U), ("u3", U),
        ("CX", Cx), ("cx", Cx), ("cz", Cz), ("swap", Swap), ("ccx", Ccx), ("ecr", Ecr),
    ]),
    (Family::Braket, &[
        ("si", Sdg), ("ti", Tdg), ("v", Sx), ("vi", Sxdg), ("phaseshift", Phase), ("cnot", Cx),
        ("ccnot", Ccx), ("iswap", ISwap), ("zz", Rzz), ("prx", Prx), ("gpi", Gpi), ("gpi2", Gpi2),
        ("ms", Ms),
    ]),
    (Family::Quantinuum, &[("Rz", Rz), ("U1q", Prx), ("RZZ", Rzz)]),
];

/// The family that a well-known header brings.
pub(super) fn header_family(file: &str) -> Option<Family> {
    match file {
        "qelib1.inc" | "stdgates.inc" => Some(Family::Standard),
        "hqslib1.inc" | "hqslib1_dev.inc" => Some(Family::Quantinuum),
        "braket_gates.inc" => Some(Family::Braket),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    pub(super) fn load_library(&mut self) -> Outcome<'a> {
        let grammar = Grammar::new(false);
        for (family, names) in PRIMITIVES {
            for &(name, kind) in names {
                let shape = (kind.angle_count(), kind.arity());
                self.gates.add(name, family, shape, Meaning::Primitive(kind));
            }
        }
        self.gates.add("gphase", Family::Standard, (1, 0), Meaning::GlobalPhase);
        let mut add = |definition, family| {
            let template = Template::new(definition)?;
            let (name, shape) = (template.name, template.shape());
            self.gates.add(name, family, shape, Meaning::Template(Rc::new(template)));
            Ok(())
        };
        let (mut text, mut family) = (include_str!("library.inc"), Family::Standard);
        while let Some(statement) = grammar.next(&mut text)? {
            match (statement.form, statement.at) {
                (Form::Gate(definition), _) => add(*definition, family)?,
                (_, "family braket") => family = Family::Braket,
                _ => family = Family::Quantinuum,
            }
        }
        for helper in &HELPERS {
            add(grammar.definition_of(helper.name, helper.text)?, Family::Helper)?;
        }
        self.gates.add("rzz", Family::Quantinuum, (1, 2), Meaning::Primitive(Rzz));
        Ok(())
    }
}
