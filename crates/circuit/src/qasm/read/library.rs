//! The gates that a file need not define.

use std::rc::Rc;

use qgibbs_support::error::{Result, ensure};

use super::apply::has_repeats;
use super::body::Body;
use super::definitions::{Family, Meaning, Template};
use super::fault::{Located, refuse};
use super::gates::primitive;
use super::reader::Reader;
use super::syntax::{Definition, Form, Grammar};
use super::value::Value;
use crate::ir::Kind::{self, *};
use crate::ir::{Call, Expression, Op, Qubit, TimeUnit};
use crate::qasm::spelling::HELPERS;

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

/// Those of `hqslib1_dev.inc`, on 2 to 20 qubits. pytket reads them as barriers.
const SCHEDULING_HINTS: &str = "order2 group2 order3 group3 order4 group4 order5 group5 \
    order6 group6 order7 group7 order8 group8 order9 group9 order10 group10 \
    order11 group11 order12 group12 order13 group13 order14 group14 order15 group15 \
    order16 group16 order17 group17 order18 group18 order19 group19 order20 group20";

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
    pub(super) fn load_library(&mut self) -> Located<'a> {
        let grammar = Grammar::new(false);
        for (family, names) in PRIMITIVES {
            for &(name, kind) in names {
                let signature = (kind.angle_count(), kind.arity());
                self.gates.add(name, family, signature, Meaning::Primitive(kind));
            }
        }
        self.gates.add("gphase", Family::Standard, (1, 0), Meaning::GlobalPhase);
        let mut add = |definition: Definition<'a>, family| {
            let is_opaque = definition.body.is_none();
            let template = Template::new(definition)?;
            let (name, signature) = (template.name, template.signature());
            let meaning =
                if is_opaque { Meaning::Opaque } else { Meaning::Template(Rc::new(template)) };
            self.gates.add(name, family, signature, meaning);
            Ok(())
        };
        let (mut text, mut family) = (include_str!("library.inc"), Family::Standard);
        while let Some(statement) = grammar.next(&mut text)? {
            match (statement.form, statement.at) {
                (Form::Gate(definition), _) => add(*definition, family)?,
                (_, "family braket") => family = Family::Braket,
                (_, "family qiskit") => family = Family::Qiskit,
                _ => family = Family::Quantinuum,
            }
        }
        for helper in &HELPERS {
            add(grammar.definition_of(helper.name, helper.text)?, Family::Helper)?;
        }
        self.gates.add("rzz", Family::Quantinuum, (1, 2), Meaning::Primitive(Rzz));
        self.gates.add("sleep", Family::Quantinuum, (1, 1), Meaning::Wait(TimeUnit::S));
        for (position, name) in SCHEDULING_HINTS.split(' ').enumerate() {
            let width = 2 + position / 2;
            let barrier = Body::of(Op::Barrier((0..width as Qubit).collect()));
            self.gates.add(name, Family::Quantinuum, (0, width), Meaning::Fixed(barrier.into()));
        }
        Ok(())
    }
}

/// Qiskit's standard gates by their names.
pub struct StandardGates<'a>(Reader<'a>);

impl<'a> StandardGates<'a> {
    pub fn new() -> Result<Self> {
        let mut reader = Reader { steps_left: usize::MAX, ..Reader::default() };
        reader.load_library().map_err(|fault| fault.locate([]))?;
        reader.gates.add("margolus", Family::Qiskit, (0, 3), Meaning::Primitive(Margolus));
        reader.gates.vendor = Some(Family::Qiskit);
        Ok(Self(reader))
    }

    /// Adds the gate to `out`, to act where the first of `qubits` have the values `controls`.
    pub fn apply(
        &mut self,
        name: &'a str,
        angles: Vec<Expression>,
        controls: &[bool],
        qubits: &[Qubit],
        out: &mut Vec<Op>,
    ) -> Result<()> {
        let apply = || {
            let values = angles.into_iter().map(|angle| Value::open(angle, name));
            let values: Vec<Value> = values.collect::<Located<_>>()?;
            let id = self.0.gates.find(name)?;
            let entry = &self.0.gates.entries[id];
            let (parameters, arity) = entry.signature;
            if (values.len(), qubits.len()) != (parameters, arity + controls.len())
                || has_repeats(qubits)
            {
                refuse!(name, "`{name}` is given the wrong qubits or parameters");
            }
            match entry.meaning {
                Meaning::Primitive(kind)
                    if controls.is_empty() && !super::gates::any_open(&values) =>
                {
                    out.push(primitive(kind, qubits, &values).into());
                }
                _ => {
                    let body = self.0.instance(id, &values, name)?;
                    self.place(body, controls, qubits, name, out)?;
                }
            }
            Ok(())
        };
        apply().map_err(|fault| fault.locate([]))
    }

    /// Adds `call` to `out`, to act where the first of its qubits have the values `controls`. Its
    /// block, which has no `within`, keeps its role and its registers.
    pub fn call(&mut self, call: Call, controls: &[bool], out: &mut Vec<Op>) -> Result<()> {
        let width = call.block.width();
        ensure!(
            call.qubits.len() == controls.len() + width as usize,
            "`{}` is given the wrong qubits",
            call.block.name()
        );
        let body = Body::of(Op::Call(Call { qubits: (0..width).collect(), ..call }));
        self.place(body.into(), controls, &call.qubits, "", out).map_err(|fault| fault.locate([]))
    }

    fn place(
        &mut self,
        body: Rc<Body>,
        controls: &[bool],
        qubits: &[Qubit],
        name: &'a str,
        out: &mut Vec<Op>,
    ) -> Located<'a> {
        let body = self.0.under(body, controls, name)?;
        out.extend(body.ops.iter().map(|op| op.renamed(|slot| qubits[slot as usize])));
        out.extend((body.phase != Expression::default()).then(|| Op::phase(body.phase.clone())));
        Ok(())
    }
}
