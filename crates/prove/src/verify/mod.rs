//! Whether two circuits are the same up to a global phase, and measure the same.

mod bits;
mod body;
mod certified;
mod compare;
mod experiment;
mod miter;
mod options;
mod pair;
mod parameters;
mod proofs;
mod result;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use bits::ByName;
use body::Body;
pub use certified::verify_certificate;
pub use options::VerifyOptions;
use options::check;
use pair::Pair;
use parameters::{aligned, at_random_parameters};
use qgibbs_circuit::ir::Program;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter};
pub use result::{Evidence, Verdict, Verification};

/// At effort 1, larger programs keep their blocks, and are not searched for shared gates.
const MOST_FLAT_STEPS: f64 = 2e6;

pub fn verify(first: &Program, second: &Program, options: &VerifyOptions) -> Result<Verification> {
    check(options)?;
    let [first, second] = &aligned([first, second])?;
    let Some(by_name) = ByName::of([first, second]) else {
        return verify_in_order(first, second, options);
    };
    let mut verification = verify_in_order(&by_name.programs[0], &by_name.programs[1], options)?;
    if !by_name.is_sure {
        let in_order = verify_in_order(first, second, options)?;
        if in_order.verdict != verification.verdict {
            let reason = format!(
                "the verdict is {} by the registers' names, and {} by the order of their declarations; give the registers the same names",
                verification.verdict_in_words(),
                in_order.verdict_in_words()
            );
            verification =
                Verification { warnings: verification.warnings, ..Verification::unknown(reason) };
        }
    }
    verification.notes.push(by_name.note());
    Ok(verification)
}

/// Pairs the bits by their numbers.
fn verify_in_order(
    first: &Program,
    second: &Program,
    options: &VerifyOptions,
) -> Result<Verification> {
    let layout = options.layout.completed(first.qubits())?;
    let widths = [first.qubits(), second.qubits()];
    let shared = if layout.is_identity() { widths[0].min(widths[1]) } else { widths[0] };
    let inputs = options.inputs.unwrap_or(shared);
    ensure!(inputs <= shared, "the circuits share {shared} qubits, fewer than {inputs} inputs");
    let programs = [first, second];
    let most_flat = (MOST_FLAT_STEPS * options.effort.clamp(0.1, 10.0)) as usize;
    let bodies = programs.map(|program| Body::of(program, most_flat));
    let pair = Pair { programs, bodies, layout, inputs, options };

    let results = pair.result_bits();
    let mut verification = if let Some(proved) = pair.prove_whole(most_flat) {
        proved
    } else if programs.iter().any(|program| program.main.tally().unbound > 0) {
        return at_random_parameters(programs, options, verify);
    } else if results.iter().any(BTreeSet::is_empty)
        || programs.iter().any(|program| program.main.tally().measurements == 0)
    {
        pair.compare_unmeasured(&results)?
    } else {
        let mut verification = pair.compare_measured(&results)?;
        for side in (0..2).filter(|&side| pair.has_lone_outcomes(side, &results)) {
            verification.exact &= verification.verdict == Verdict::Different;
            let name = ["A", "B"][side];
            verification.notes.push(format!("{name} also measures into bits that the other circuit lacks, and those are not compared"));
        }
        verification
    };
    if !pair.all_free() {
        verification.notes.push(format!("{inputs} qubits take any input; the others start at 0"));
    }
    if second.physical && !first.physical && options.layout.initial.is_empty() {
        let doubt = message!(
            "B is on a device's qubits, and no ",
            parameter("layout"),
            " says where A's qubits lie"
        );
        verification.warnings.push(doubt);
    }
    Ok(verification)
}
