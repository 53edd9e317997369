//! What routing adds to a program that is too long to route, measured on excerpts of it.

use std::borrow::Cow;

use qgibbs_circuit::ir::{Op, Program, Qubit, Tally, inverse_ops};
use qgibbs_support::error::Result;

use super::parking::too_wide;
use crate::device::{Device, Entangler};
use crate::opt::Objective;
use crate::route::{RouteOptions, Router};

/// The excerpts are evenly spaced, and routed end to end so that only one gets a free layout.
const EXCERPTS: u128 = 5;
const GATES_IN_EXCERPT: u128 = 4000;

pub(super) fn ratio(program: &Program, device: &Device, seed: u64) -> Result<f64> {
    if program.qubits() as usize > device.usable_qubits().len() {
        return Err(too_wide(program.qubits(), device));
    }
    let total = program.main.tally().two_qubit;
    if device.is_all_to_all() || total == 0 {
        return Ok(if device.entangler() == Entangler::ISwap { 2.0 } else { 1.0 });
    }
    let binding: Vec<Qubit> = (0..program.qubits()).collect();
    let (mut gates, stride) = (Vec::new(), total.div_ceil(EXCERPTS).max(GATES_IN_EXCERPT));
    for start in (0..EXCERPTS).map(|excerpt| excerpt * stride) {
        let mut excerpt = Excerpt { skip: start, wanted: GATES_IN_EXCERPT, gates: &mut gates };
        excerpt.take(program.main.ops(), &binding);
    }
    let logical = Tally::of_ops(&gates).two_qubit;
    let options =
        RouteOptions { objective: Objective::Gates, effort: 1, seed, initial_layout: None };
    let excerpts = program.with_main(program.main.with_ops(gates));
    let routed = Router::new(device, program.qubits(), options).route(&[excerpts])?;
    Ok(routed[0].two_qubit_gates() as f64 / logical as f64)
}

/// Collects a stretch of gates, measured in two-qubit gates, without walking what comes before.
struct Excerpt<'a> {
    skip: u128,
    wanted: u128,
    gates: &'a mut Vec<Op>,
}

impl Excerpt<'_> {
    fn take(&mut self, ops: &[Op], binding: &[Qubit]) {
        for op in ops {
            if self.wanted == 0 {
                return;
            }
            let size = Tally::of_ops(std::slice::from_ref(op)).two_qubit;
            match op {
                Op::Gate(gate) if self.skip == 0 => {
                    self.gates.push(gate.mapped(|qubit| binding[qubit as usize]).into());
                    self.wanted = self.wanted.saturating_sub(size);
                }
                Op::Call(call) if size > self.skip => {
                    let callee: Vec<_> = call.qubits.iter().map(|&q| binding[q as usize]).collect();
                    let body = call.block.ops();
                    let body =
                        if call.inverse { inverse_ops(body).into() } else { Cow::from(body) };
                    self.take(&body, &callee);
                }
                Op::Repeat { times, body } if size > self.skip => {
                    let each = size / u128::from(*times);
                    let passed = (self.skip / each) as u64;
                    self.skip %= each;
                    // Each pass gives at least one gate.
                    (passed..*times)
                        .take(self.wanted as usize + 1)
                        .for_each(|_| self.take(body, binding));
                }
                Op::Within(within) if size > self.skip => {
                    self.take(&within.compute, binding);
                    self.take(&within.act, binding);
                    self.take(&inverse_ops(&within.compute), binding);
                }
                _ => self.skip = self.skip.saturating_sub(size),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use qgibbs_circuit::ir::{Builder, Kind, Role};

    use super::*;
    use crate::export::Pipeline;

    fn rounds(times: u64) -> Program {
        let mut builder = Builder::default();
        builder.register("q", 7);
        builder.repeat(times, |builder| {
            for k in 0..7 {
                builder.within(
                    |builder| builder.gate(Kind::Ccx, &[k, (k + 2) % 7, (k + 3) % 7]),
                    |builder| builder.cx((k + 3) % 7, (k + 6) % 7),
                );
            }
        });
        Program::new(builder.finish("main", Role::Plain), Vec::new())
    }

    #[test]
    fn a_trillion_rounds_project_to_what_twenty_take() {
        let device = Device::load("line:7").unwrap();
        let projected = ratio(&rounds(1 << 40), &device, 0).unwrap();
        let mut pipeline = Pipeline { device: Some(device), ..Pipeline::default() };
        pipeline.optimize.level = 0;
        let routed = pipeline.prepare(&rounds(20)).unwrap().cost.two_qubit_gates;
        let measured = routed as f64 / rounds(20).main.tally().two_qubit as f64;
        assert!(
            measured > 1.2 && (projected / measured - 1.0).abs() < 0.15,
            "{projected} {measured}"
        );
    }
}
