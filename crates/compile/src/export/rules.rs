//! The vendors' limits on a routed circuit. IBM's are those that its guide "Execute dynamic
//! circuits" sets, and its ISA check misses.

use std::borrow::Cow;

use qgibbs_circuit::ir::{Bit, Branch, Dialect, Op, Program};
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, setting};

use rustc_hash::FxHashSet;

use crate::device::{Device, Instruction, Vendor};

const MAX_CONDITION_BITS: usize = 32;

/// IBM gives two points of the limit for a job: 2,400 broadcasts of one bit, and about 300 of 60.
/// In between, each is taken to cost a fixed share and a share for each bit.
const BROADCASTS: [(f64, f64); 2] = [(1.0, 2400.0), (60.0, 300.0)];

struct Breach {
    rule: String,
    advice: &'static str,
}

/// The device without the qubits that lack a kind of instruction that `program` has, or
/// that the optimizer may add.
pub(super) fn able_part<'a>(
    program: &Program,
    device: &'a Device,
    will_measure: bool,
) -> Result<Cow<'a, Device>> {
    let mut needed = Vec::from_iter(will_measure.then_some(Instruction::Measure));
    for op in program.blocks().into_iter().flat_map(|block| block.ops()) {
        op.for_each_nested(&mut |op| {
            let instruction = match op {
                Op::Measure { .. } => Instruction::Measure,
                Op::Reset(_) => Instruction::Reset,
                Op::Delay { .. } => Instruction::Delay,
                _ => return,
            };
            needed.extend((!needed.contains(&instruction)).then_some(instruction));
        });
    }
    let able = device.restricted_to(&needed);
    if let Cow::Owned(part) = &able {
        let (room, width) = (part.usable_qubits().len(), program.qubits() as usize);
        let names: Vec<String> = needed.iter().map(Instruction::to_string).collect();
        ensure!(
            room >= width.clamp(1, device.usable_qubits().len()),
            "the circuit needs {width} qubits, and only {room} joined qubits of {} have {}",
            device.name,
            names.join(" and ")
        );
    }
    Ok(able)
}

/// The broadcasts of `ops`, and their share of what one job may have. A condition is broadcast
/// unless no bit of it was written since it last was.
pub(super) fn broadcasts(ops: &[Op]) -> (usize, f64) {
    let [(few, often), (many, seldom)] = BROADCASTS;
    let per_bit = (1.0 / seldom - 1.0 / often) / (many - few);
    let (mut known, mut count, mut share) = (FxHashSet::<Bit>::default(), 0, 0.0);
    for op in ops {
        let bits = if let Op::If(_) = op { op.bits_read() } else { Vec::new() };
        if bits.iter().any(|bit| !known.contains(bit)) {
            (count, share) = (count + 1, share + 1.0 / often + per_bit * (bits.len() as f64 - few));
            known.extend(bits);
        }
        op.for_each_nested(&mut |op| {
            op.bits_written().iter().for_each(|bit| _ = known.remove(bit))
        });
    }
    (count, share)
}

/// Refuses a routed program that the machine would. A device that only borrows IBM's gates gets a
/// warning.
pub(super) fn check(
    routed: &Program,
    device: &Device,
    dialect: Dialect,
    warnings: &mut Warnings,
) -> Result<()> {
    let is_verbatim = dialect == Dialect::Braket && device.dialect() == dialect;
    if is_verbatim && routed.main.tally().delays > 0 {
        return Err(Error::input(format!(
            "{} cannot run this circuit: Braket's verbatim box takes native gates, and no delay",
            device.name
        ))
        .with_help(message!(
            "remove the delays, or keep them with ",
            setting("format", "qasm3"),
            " for another provider"
        )));
    }
    if device.gates.vendor() != Vendor::Ibm {
        return Ok(());
    }
    // IBM calls the limit approximate, so it is no reason to write nothing.
    let (count, share) = broadcasts(routed.main.ops());
    if share > 1.0 + 1e-9 {
        warnings.push(format!(
            "the circuit's conditions take {count} broadcasts of measured bits, and a job on an IBM \
             machine fails past about {:.0} of their size (2,400 of one bit, or 300 of 60 bits)",
            count as f64 / share
        ));
    }
    let first_breach = routed.main.ops().iter().find_map(|op| match op {
        Op::If(branch) => breach(branch),
        _ => None,
    });
    let Some(Breach { rule, advice }) = first_breach else { return Ok(()) };
    if device.is_ibm_machine() {
        let message = format!("{} cannot run this circuit: IBM allows {rule}", device.name);
        return Err(Error::input(message).with_help(advice));
    }
    warnings.push(format!("no IBM machine would run this circuit: IBM allows {rule}"));
    Ok(())
}

fn breach(branch: &Branch) -> Option<Breach> {
    let width = branch.condition.bits().len();
    if width > MAX_CONDITION_BITS {
        return Some(Breach {
            rule: format!(
                "at most {MAX_CONDITION_BITS} bits in a condition, and one reads {width}"
            ),
            advice: "test only the bits that matter, or split the register",
        });
    }
    branch.then.iter().chain(&branch.otherwise).find_map(|op| match op {
        Op::If(_) => Some(Breach {
            rule: "no nested conditionals".into(),
            advice: "compare one register with a number in a single `if`",
        }),
        Op::Measure { .. } | Op::Reset(_) => Some(Breach {
            rule: "no measurement or reset inside a conditional".into(),
            advice: "measure before or after the `if`",
        }),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use qgibbs_circuit::ir::Formula;

    use super::*;

    #[test]
    fn only_fresh_bits_are_broadcast_and_wide_ones_count_more() {
        let round = |width: u32| {
            let condition = Formula::all_of(Vec::from_iter((0..width).map(|bit| (bit, true))));
            let test = Op::If(Box::new(Branch { condition, then: vec![], otherwise: vec![] }));
            [Op::Measure { qubit: 0, bit: 0 }, test.clone(), test]
        };
        for (width, rounds) in [(1, 2400), (60, 300)] {
            let (count, share) = broadcasts(&vec![round(width); rounds].concat());
            assert!(count == rounds && (share - 1.0).abs() < 1e-9, "{count} {share}");
        }
    }
}
