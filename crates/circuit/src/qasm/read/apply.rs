//! Gate statements: their operands, broadcasting and modifiers.

use std::rc::Rc;

use super::body::Body;
use super::definitions::Meaning;
use super::fault::{Fault, Located, refuse};
use super::gates::{any_open, primitive};
use super::reader::{Reader, Scratch};
use super::spectrum::Spectrum;
use super::syntax::{Application, Expression, Modifier};
use super::wires::Wires;
use crate::ir::{Gate, Kind, Op, Qubit, Tally, inverse_ops};

/// The most controls that modifiers can put on one gate.
const MOST_CONTROLS: i128 = 256;

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[inline]
pub(super) fn has_repeats(qubits: &[Qubit]) -> bool {
    match *qubits {
        [] | [_] => false,
        [a, b] => a == b,
        [a, b, c] => a == b || a == c || b == c,
        _ => {
            let mut sorted = qubits.to_vec();
            sorted.sort_unstable();
            sorted.windows(2).any(|pair| pair[0] == pair[1])
        }
    }
}

/// What a copy of `ops` takes in memory, in operations.
pub(super) fn weight(ops: &[Op]) -> usize {
    let mut total = 0;
    for op in ops {
        op.for_each_nested(&mut |op| {
            let terms = if let Op::Unbound(unbound) = op { unbound.angle.size() } else { 0 };
            total += 1 + op.own_qubits().len() / 4 + terms;
        });
    }
    total
}

/// How many times a statement runs: once for each member of the registers among its operands.
#[inline]
fn rounds<'a>(operands: &[Wires], at: &'a str) -> Located<'a, usize> {
    let mut sizes = operands.iter().filter(|wires| !matches!(wires, Wires::One(_))).map(Wires::len);
    let first = sizes.next().unwrap_or(1);
    match sizes.find(|&size| size != first) {
        Some(other) => {
            refuse!(at, "`{at}` pairs registers of different sizes, {first} and {other}")
        }
        None => Ok(first),
    }
}

impl<'a> Reader<'a> {
    pub(super) fn apply(&mut self, application: &Application<'a>, out: &mut Body) -> Located<'a> {
        if !self.subroutines.is_empty() && self.subroutines.contains_key(application.name) {
            return self.call_statement(application);
        }
        let mut scratch = self.scratch.pop().unwrap_or_default();
        let applied = self.apply_with(application, &mut scratch, out);
        self.scratch.push(scratch);
        applied
    }

    fn apply_with(
        &mut self,
        application: &Application<'a>,
        Scratch { values, operands, qubits }: &mut Scratch<'a>,
        out: &mut Body,
    ) -> Located<'a> {
        let name = application.name;
        let id = self.gates.find(name)?;
        let controls = self.controls(&application.modifiers, name)?;
        values.clear();
        operands.clear();
        for parameter in &application.parameters {
            values.push(self.argument(parameter)?);
        }
        for operand in &application.operands {
            operands.push(self.qubits(operand)?);
        }
        let entry = &self.gates.entries[id];
        let (parameters, arity) = (entry.signature.0, entry.signature.1 + controls.len());
        // A global phase may name qubits, which it does nothing to.
        if matches!(entry.meaning, Meaning::GlobalPhase) {
            operands.truncate(arity);
        }
        if values.len() != parameters {
            let takes = counted(parameters, "parameter");
            refuse!(name, "`{name}` takes {takes} and is given {}", values.len());
        }
        if operands.len() != arity {
            refuse!(
                name,
                "`{name}` takes {} and is given {}",
                counted(arity, "qubit"),
                operands.len()
            );
        }

        let rounds = rounds(operands, name)?;
        let (kind, body) = match entry.meaning {
            _ if self.checking => (None, None),
            Meaning::Primitive(kind) if application.modifiers.is_empty() && !any_open(values) => {
                (Some(kind), None)
            }
            _ => {
                let body = self.instance(id, values, name)?;
                (None, Some(self.modified(body, application, &controls)?))
            }
        };
        let each = 1 + body.as_ref().map_or(0, |body| weight(&body.ops));
        self.spend(rounds.saturating_mul(each + (arity + parameters) / 4), name)?;
        for round in 0..rounds {
            qubits.clear();
            qubits.extend(operands.iter().map(|wires| wires.nth(round)));
            if has_repeats(qubits) {
                refuse!(name, "`{name}` is given the same qubit twice");
            }
            if let Some(kind) = kind {
                out.ops.push(primitive(kind, qubits, values).into());
            } else if let Some(body) = &body {
                let start = out.ops.len();
                out.ops.extend_from_slice(&body.ops);
                for op in &mut out.ops[start..] {
                    op.rename(&mut |slot| qubits[slot as usize]);
                }
                out.turn(body.phase.clone());
                out.deepen(body.depth, name)?;
            }
        }
        Ok(())
    }

    /// For each control that the modifiers add, the value that lets the gate act.
    #[inline]
    fn controls(&mut self, modifiers: &[Modifier<'a>], at: &'a str) -> Located<'a, Vec<bool>> {
        let mut controls = Vec::new();
        for modifier in modifiers {
            let Modifier::Control { on, count } = modifier else { continue };
            match count.as_ref().map_or(Ok(1), |count| self.whole(count))? {
                ..1 => refuse!(at, "the number of controls must be at least 1"),
                count if count > MOST_CONTROLS - controls.len() as i128 => {
                    let message = format!("a gate takes at most {MOST_CONTROLS} controls");
                    return Err(Fault::limit(at, message));
                }
                count => controls.extend(std::iter::repeat_n(*on, count as usize)),
            }
        }
        Ok(controls)
    }

    fn modified(
        &mut self,
        mut body: Rc<Body>,
        application: &Application<'a>,
        controls: &[bool],
    ) -> Located<'a, Rc<Body>> {
        let at = application.name;
        if !application.modifiers.is_empty() && !Tally::of_ops(&body.ops).is_unitary() {
            refuse!(
                at,
                "`{at}` resets a qubit, so it cannot be inverted, controlled or raised to a power"
            );
        }
        // Controls commute with powers and inverses, so they can all come last.
        for modifier in application.modifiers.iter().rev() {
            self.spend(1 + weight(&body.ops), at)?;
            body = Rc::new(match modifier {
                Modifier::Inverse => inverse(Rc::unwrap_or_clone(body)),
                Modifier::Power(exponent) => {
                    let one_qubit = application.operands.len() <= controls.len() + 1;
                    self.power(Rc::unwrap_or_clone(body), exponent, one_qubit)?
                }
                Modifier::Control { .. } => continue,
            });
        }
        self.under(body, controls, at)
    }

    /// `body` under new first qubits, which let it act when they have the values `controls`.
    pub(super) fn under(
        &mut self,
        body: Rc<Body>,
        controls: &[bool],
        at: &'a str,
    ) -> Located<'a, Rc<Body>> {
        if controls.is_empty() {
            return Ok(body);
        }
        let flips = (0..).zip(controls).filter(|(_, on)| !**on);
        let flips: Vec<Op> =
            flips.map(|(qubit, _)| Gate::fixed(Kind::X, &[qubit]).into()).collect();
        let controlled = self.controlled(&body, controls.len() as u32, at)?;
        let mut whole = Body::default();
        whole.ops = [&flips[..], &controlled.ops, &flips].concat();
        whole.turn(controlled.phase);
        whole.deepen(controlled.depth, at)?;
        Ok(whole.into())
    }

    fn power(
        &mut self,
        body: Body,
        exponent: &Expression<'a>,
        one_qubit: bool,
    ) -> Located<'a, Body> {
        let (at, power) = (exponent.at, self.number(exponent)?);
        if power.float().abs() >= u64::MAX as f64 {
            return Err(Fault::limit(at, "an exponent must be below 2^64".into()));
        }
        if let Some(times) = power.whole() {
            let body = if times < 0 { inverse(body) } else { body };
            return body.repeated(times.unsigned_abs() as u64, at);
        }
        if !one_qubit {
            return Err(Fault::unsupported(at, "fractional powers of gates on several qubits")
                .with_help("a controlled gate can be written as in `pow(0.5) @ ctrl @ x`"));
        }
        let Tally { steps, unbound, .. } = Tally::of_ops(&body.ops);
        if unbound > 0 || body.phase.as_constant().is_none() {
            return Err(Fault::unsupported(
                at,
                "fractional powers of gates that depend on an input",
            ));
        }
        self.spend(
            usize::try_from(steps).unwrap_or(usize::MAX).saturating_mul(body.depth + 1),
            at,
        )?;
        Ok(Spectrum::of_body(&body).to_the(power.float(), steps > 0))
    }
}

fn inverse(mut body: Body) -> Body {
    (body.ops, body.phase) = (inverse_ops(&body.ops), -body.phase);
    body
}
