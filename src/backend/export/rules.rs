//! The limits that IBM's guide "Execute dynamic circuits" sets, and its ISA check misses.

use crate::backend::device::{Device, Vendor};
use crate::circuit::ir::{Branch, Op, Program};
use crate::support::error::{Error, Result};
use crate::support::warning::Warnings;

const MAX_CONDITION_BITS: usize = 32;

struct Breach {
    rule: String,
    advice: &'static str,
}

/// Refuses a routed program that an IBM machine would. A device that only borrows IBM's gates gets
/// a warning.
pub(super) fn check(routed: &Program, device: &Device, warnings: &mut Warnings) -> Result<()> {
    if device.gates.vendor() != Vendor::Ibm {
        return Ok(());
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
