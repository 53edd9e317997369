//! The vendors' limits on a routed circuit. IBM's are those that its guide "Execute dynamic
//! circuits" sets, and its ISA check misses.

use qgibbs_circuit::ir::{Branch, Dialect, Op, Program};
use qgibbs_support::error::{Error, Result};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, setting};

use crate::device::{Device, Vendor};

const MAX_CONDITION_BITS: usize = 32;

struct Breach {
    rule: String,
    advice: &'static str,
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
