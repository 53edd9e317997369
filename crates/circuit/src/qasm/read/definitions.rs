//! The gates that are defined, and which of them a statement can see.

use std::rc::Rc;

use qgibbs_support::error::Error;
use rustc_hash::FxHashMap;

use super::body::Body;
use super::fault::{Fault, Located, refuse};
use super::symbols::with_suggestion;
use super::syntax::{Definition, Statement};
use crate::ir::{Kind, Register, Role, TimeUnit};

/// Who knows a gate. Vendors' names are read only in their own dialects: elsewhere the same name
/// can mean another gate, as `gpi` in turns does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Standard,
    Braket,
    Quantinuum,
    /// Gates of Qiskit's that no header has, for circuits that come as objects.
    Qiskit,
    /// What the writer defines; kept only to compare a file's definitions with.
    Helper,
    /// Defined by the file.
    User,
}

pub(super) type GateId = usize;

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    Primitive(Kind),
    GlobalPhase,
    /// A delay whose one parameter is its length.
    Wait(TimeUnit),
    /// A gate without parameters, on qubits 0, 1, 2 and so on.
    Fixed(Rc<Body>),
    Template(Rc<Template<'a>>),
    Opaque,
}

pub(super) struct Template<'a> {
    pub(super) name: &'a str,
    pub(super) parameters: Vec<&'a str>,
    pub(super) arguments: Rc<FxHashMap<&'a str, u32>>,
    pub(super) registers: Vec<Register>,
    pub(super) body: Vec<Statement<'a>>,
    pub(super) role: Role,
}

impl<'a> Template<'a> {
    pub(super) fn new(definition: Definition<'a>) -> Located<'a, Self> {
        let Definition { name, parameters, arguments, body } = definition;
        let mut positions = FxHashMap::default();
        for (position, &formal) in arguments.iter().chain(&parameters).enumerate() {
            if positions.insert(formal, position as u32).is_some() {
                refuse!(formal, "`{name}` has two arguments called `{formal}`");
            }
        }
        positions.retain(|_, position| (*position as usize) < arguments.len());
        let (registers, body) = (registers_of(&arguments), body.unwrap_or_default());
        Ok(Self {
            name,
            parameters,
            arguments: positions.into(),
            registers,
            body,
            role: Role::Plain,
        })
    }

    pub(super) fn signature(&self) -> (usize, usize) {
        (self.parameters.len(), self.arguments.len())
    }
}

/// Gathers `a_0, a_1, a_2` into a register `a`, which is how the writer spells one.
fn registers_of(arguments: &[&str]) -> Vec<Register> {
    let mut registers: Vec<Register> = Vec::new();
    for &argument in arguments {
        let numbered =
            argument.rsplit_once('_').and_then(|(stem, n)| Some((stem, n.parse().ok()?)));
        let name = match (numbered, registers.last_mut()) {
            (Some((stem, index)), Some(last)) if last.name == stem && last.size == index => {
                last.size += 1;
                continue;
            }
            (Some((stem, 0)), _) => stem,
            _ => argument,
        };
        registers.push(Register { name: name.into(), size: 1, clean: false });
    }
    registers
}

pub(super) struct Entry<'a> {
    pub(super) family: Family,
    /// The numbers of parameters and of qubits.
    pub(super) signature: (usize, usize),
    pub(super) meaning: Meaning<'a>,
    /// The earlier gate of the same name.
    pub(super) hides: Option<GateId>,
}

#[derive(Default)]
pub(super) struct Gates<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) latest: FxHashMap<&'a str, GateId>,
    pub(super) instances: FxHashMap<(GateId, Vec<[u64; 2]>), Rc<Body>>,
    /// The gate whose body is being read. It sees only earlier gates, so none can recurse.
    pub(super) inside: Option<GateId>,
    /// The vendor whose names the file may use.
    pub(super) vendor: Option<Family>,
}

impl<'a> Gates<'a> {
    pub(super) fn add(
        &mut self,
        name: &'a str,
        family: Family,
        signature: (usize, usize),
        meaning: Meaning<'a>,
    ) -> GateId {
        let id = self.entries.len();
        self.entries.push(Entry {
            family,
            signature,
            meaning,
            hides: self.latest.insert(name, id),
        });
        id
    }

    /// Every gate of this name, the latest first.
    #[inline]
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = GateId> {
        std::iter::successors(self.latest.get(name).copied(), |&id| self.entries[id].hides)
    }

    #[inline]
    fn visible(&self, id: GateId) -> bool {
        let family = self.entries[id].family;
        let own = self.inside.map(|inside| self.entries[inside].family);
        self.inside.is_none_or(|inside| id < inside)
            && (matches!(family, Family::Standard | Family::User)
                || Some(family) == self.vendor
                || Some(family) == own)
    }

    #[inline]
    pub(super) fn known(&self, name: &str) -> Option<GateId> {
        self.named(name).find(|&id| self.visible(id))
    }

    #[inline]
    pub(super) fn find(&self, name: &'a str) -> Located<'a, GateId> {
        self.known(name).ok_or_else(|| self.undefined(name))
    }

    fn undefined(&self, name: &'a str) -> Fault<'a> {
        if self.named(name).any(|id| Some(id) == self.inside) {
            return Fault::new(
                name,
                Error::input(format!("`{name}` is used in its own definition")),
            );
        }
        let fault = Fault::new(name, Error::input(format!("the gate `{name}` is not defined")));
        let known_to = |family| self.named(name).any(|id| self.entries[id].family == family);
        if known_to(Family::Braket) {
            return fault
                .with_help("Braket's gates are read in OpenQASM 3 files with no `include`");
        } else if known_to(Family::Quantinuum) {
            return fault.with_help("Quantinuum's gates need `include \"hqslib1.inc\";`");
        }
        let mut known: Vec<&str> = self.latest.keys().copied().collect();
        known.retain(|name| self.named(name).any(|id| self.visible(id)));
        known.sort_unstable();
        with_suggestion(fault, known)
    }
}
