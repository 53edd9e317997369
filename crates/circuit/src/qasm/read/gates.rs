//! Reading a gate's definition, and its body for given parameters.

use std::rc::Rc;

use super::body::{Body, as_margolus};
use super::definitions::{Family, GateId, Meaning, Template};
use super::fault::{Located, refuse};
use super::number::Number;
use super::reader::Reader;
use super::symbols::{Frame, Symbol};
use super::syntax::Definition;
use super::value::Value;
use crate::ir::{Angle, Block, Controlled, Duration, Gate, Kind, Op, Role, TimeUnit};
use crate::qasm::spelling::HELPERS;

/// Past this many sets of parameters in a file, short gates are inlined and no longer remembered.
const MOST_INSTANCES: usize = 4096;
const SHORT_GATE: usize = 16;
/// What a block takes in memory, in operations.
pub(super) const BLOCK_WEIGHT: usize = 32;

impl<'a> Reader<'a> {
    pub(super) fn define(&mut self, definition: Definition<'a>, role: Role) -> Located<'a> {
        let (name, opaque) = (definition.name, definition.body.is_none());
        let template = Rc::new(Template { role, ..Template::new(definition)? });
        let earlier = self.gates.known(name).map(|id| &self.gates.entries[id]);
        let signature = template.signature();
        let meaning = match earlier {
            Some(earlier) if earlier.family == Family::User => {
                refuse!(name, "the gate `{name}` is already defined")
            }
            Some(earlier) if opaque && earlier.signature == signature => return Ok(()),
            // Qiskit writes its delays in version 2 as this gate.
            _ if opaque && name == "delay" && signature == (1, 1) => Meaning::Wait(TimeUnit::Dt),
            _ if opaque => Meaning::Opaque,
            _ => Meaning::Template(template.clone()),
        };
        let id = self.gates.add(name, Family::User, signature, meaning);
        if opaque {
            Ok(())
        } else if template.parameters.is_empty() {
            self.gates.entries[id].meaning = Meaning::Fixed(self.build(id, &template, &[])?.0);
            Ok(())
        } else {
            // Finds the faults of a definition that is never used.
            self.checking = true;
            let checked =
                self.expand(id, &template, &vec![Value::Number(f64::NAN.into()); signature.0]);
            self.checking = false;
            checked.map(drop)
        }
    }

    /// What the gate does with these parameters, on qubits 0, 1, 2 and so on.
    pub(super) fn instance(
        &mut self,
        id: GateId,
        values: &[Value<'a>],
        at: &'a str,
    ) -> Located<'a, Rc<Body>> {
        let template = match &self.gates.entries[id].meaning {
            Meaning::Fixed(body) => return Ok(body.clone()),
            Meaning::Primitive(kind) => return Ok(on_first_qubits(*kind, values, at)?.into()),
            Meaning::GlobalPhase => {
                let mut body = Body::default();
                body.turn(values[0].expression(at)?);
                return Ok(body.into());
            }
            &Meaning::Wait(unit) => {
                let amount = values[0].number_at(at)?.float();
                if amount < 0.0 {
                    refuse!(at, "a delay cannot be negative");
                }
                return Ok(
                    Body::of(Op::Delay { qubit: 0, duration: Duration { amount, unit } }).into()
                );
            }
            Meaning::Opaque => {
                refuse!(at, "the gate `{at}` is opaque: the file does not say what it does")
            }
            Meaning::Template(template) => template.clone(),
        };
        let bits =
            |value: &Value| Some(<[f64; 2]>::from(value.number()?.parts()).map(f64::to_bits));
        let key = values.iter().map(bits).collect::<Option<_>>().map(|bits| (id, bits));
        if let Some(body) = key.as_ref().and_then(|key| self.gates.instances.get(key)) {
            return Ok(body.clone());
        }
        let in_library = self.gates.entries[id].family != Family::User;
        let (body, is_block) = self.build(id, &template, values).map_err(|mut fault| {
            if in_library {
                fault.at = at;
            }
            fault
        })?;
        if let Some(key) = key
            && (is_block || values.is_empty() || self.gates.instances.len() < MOST_INSTANCES)
        {
            self.gates.instances.insert(key, body.clone());
        }
        Ok(body)
    }

    /// The gate's operations, and whether they are a call to a new block.
    fn build(
        &mut self,
        id: GateId,
        template: &Template<'a>,
        values: &[Value<'a>],
    ) -> Located<'a, (Rc<Body>, bool)> {
        let mut body = self.expand(id, template, values)?;
        let mut role = template.role;
        if self.gates.entries[id].family != Family::User {
            if template.name != "c4x" {
                return Ok((body.into(), false));
            }
            role = Role::MultiControlled(Controlled::X);
        }
        let plain = role == Role::Plain;
        if plain && self.recognize(id, template, values, &mut body)? {
            return Ok((body.into(), false));
        }
        let crowded =
            any_open(values) || !values.is_empty() && self.gates.instances.len() >= MOST_INSTANCES;
        if plain && crowded && body.ops.len() <= SHORT_GATE && body.depth == 0 {
            return Ok((body.into(), false));
        }
        let width = template.arguments.len();
        self.spend(BLOCK_WEIGHT + width, template.name)?;
        let block = Block::new(template.name, role, template.registers.clone(), body.ops);
        let mut call = Body::of(Op::call(&block, Vec::from_iter(0..width as u32)));
        call.turn(body.phase);
        call.deepen(body.depth + 1, template.name)?;
        Ok((call.into(), true))
    }

    fn expand(
        &mut self,
        id: GateId,
        template: &Template<'a>,
        values: &[Value<'a>],
    ) -> Located<'a, Body> {
        let mut frame = Frame::default();
        frame.arguments = Some(template.arguments.clone());
        for (name, value) in template.parameters.iter().zip(values) {
            frame.bind(
                name,
                Symbol::Value(
                    value.number().map_or_else(|| value.clone(), |n| Value::Number(n.real())),
                ),
            );
        }
        let outer_frame = std::mem::replace(&mut self.symbols.frame, frame);
        let outer_gate = self.gates.inside.replace(id);
        let body = self.scoped(&template.body, template.name);
        (self.symbols.frame, self.gates.inside) = (outer_frame, outer_gate);
        body
    }

    /// Puts a primitive in place of `body` if it is the writer's definition of one.
    fn recognize(
        &mut self,
        own: GateId,
        template: &Template<'a>,
        values: &[Value<'a>],
        body: &mut Body,
    ) -> Located<'a, bool> {
        if let Some(gate) = as_margolus(&body.ops) {
            body.ops = vec![gate.into()];
            return Ok(true);
        }
        let gates = &self.gates;
        let is_helper = |&id: &GateId| {
            gates.entries[id].family == Family::Helper
                && gates.entries[id].signature == template.signature()
        };
        let helper = HELPERS.iter().find(|helper| helper.name == template.name);
        let (Some(helper), Some(id)) = (helper, gates.named(template.name).find(is_helper)) else {
            return Ok(false);
        };
        // With open angles, the definitions are compared at arbitrary ones.
        let probe: Vec<Value> = match any_open(values) {
            true => [0.3, 0.7, 1.1].map(|angle| Value::Number(Number::from(angle)))[..values.len()]
                .into(),
            false => values.into(),
        };
        let found =
            if any_open(values) { self.expand(own, template, &probe)? } else { body.clone() };
        let expected = self.instance(id, &probe, template.name)?;
        // Strict version 2 lacks `sx`, and has the same gate less a phase of π/4 as `rx(pi/2)`.
        let without_sx = |op: &Op| match op {
            Op::Gate(gate) if gate.kind == Kind::Sx => {
                Some(Gate::rotation(Kind::Rx, Angle::HALF_PI, gate.target()))
            }
            Op::Gate(gate) => Some(*gate),
            _ => None,
        };
        if !found.ops.iter().map(without_sx).eq(expected.ops.iter().map(without_sx)) {
            return Ok(false);
        }
        let has_sx = |op: &&Op| matches!(op, Op::Gate(gate) if gate.kind == Kind::Sx);
        let extra =
            found.ops.iter().filter(has_sx).count() as f64 - f64::from(helper.kind == Kind::Sx);
        *body = on_first_qubits(helper.kind, values, template.name)?;
        body.turn(found.phase + Angle::QUARTER_PI * extra);
        Ok(true)
    }
}

#[inline]
pub(super) fn any_open(values: &[Value]) -> bool {
    values.iter().any(|value| matches!(value, Value::Open(_)))
}

fn on_first_qubits<'a>(kind: Kind, values: &[Value<'a>], at: &'a str) -> Located<'a, Body> {
    let qubits = &[0, 1, 2][..kind.arity()];
    if !any_open(values) {
        return Ok(Body::of(primitive(kind, qubits, values)));
    }
    let angles: Vec<_> = values.iter().map(|value| value.expression(at)).collect::<Located<_>>()?;
    let mut body = Body::default();
    (body.ops, body.phase) = kind.with_expressions(qubits, &angles);
    Ok(body)
}

/// The gate for `values` that are all numbers.
#[inline]
pub(super) fn primitive(kind: Kind, qubits: &[u32], values: &[Value]) -> Gate {
    let angle =
        |slot: usize| values.get(slot).and_then(Value::number).map_or(Angle::ZERO, Number::angle);
    Gate::new(kind, qubits, &[0, 1, 2].map(angle)[..values.len()])
}
