//! `verify` by way of the circuits of a certificate.

use qgibbs_circuit::ir::Program;
use qgibbs_support::error::{Result, ensure};
use qgibbs_support::{message, parameter};

use super::bits::ByName;
use super::options::{VerifyOptions, check};
use super::parameters::aligned;
use super::result::{Evidence, Verification};
use crate::certificate::Certificate;
use crate::chain::{Chain, Link};
use crate::layout::Layout;
use crate::rules::Change;

/// Checks every step from `first` through the circuits of `certificate` to `second`. The verdict is
/// never `different`: a certificate that proves nothing says nothing.
pub fn verify_certificate(
    first: &Program,
    second: &Program,
    certificate: &Certificate,
    options: &VerifyOptions,
) -> Result<Verification> {
    check(options)?;
    ensure!(
        options.layout == Layout::default(),
        message!(parameter("certificate"), " holds the layouts, so no others can be given")
    );
    // The inputs are the caller's claim. A certificate that chose them could pass any two circuits
    // that agree on one state.
    let (qubits, assumed) = (first.qubits(), certificate.inputs.zeros(first));
    let inputs = options.inputs.unwrap_or(qubits);
    ensure!(inputs <= qubits, "the first circuit has {qubits} qubits, fewer than {inputs} inputs");
    if let Some(first_zero) = assumed[..inputs as usize].iter().position(|&zero| zero) {
        let reason = "the certificate holds only where some qubits start at 0";
        let mut verification = Verification::unknown(reason.into());
        verification.warnings.push(message!(
            "to check the certificate for those inputs, set ",
            parameter("inputs"),
            " to {first_zero}"
        ));
        return Ok(verification);
    }
    let [first, second] = &aligned([first, second])?;
    if let Some(by_name) = ByName::of([first, second]) {
        let reason =
            format!("the circuits declare their bits in different orders: {}", by_name.note());
        return Ok(Verification::unknown(reason));
    }
    let circuits = certificate.circuits(first, qubits.max(second.qubits()))?;
    let steps =
        certificate.steps.iter().map(|step| (&*step.pass, step.change, step.layout.clone()));
    let links: Vec<Link> = (steps.chain([("write", Change::Structure, Layout::default())]))
        .zip(circuits.iter().chain([second]))
        .map(|((pass, change, layout), own)| Link {
            pass,
            change,
            layout,
            lemma: None,
            circuit: Box::new(|| own.clone()),
        })
        .collect();

    let zero = (0..qubits).map(|qubit| qubit >= inputs).collect();
    let mut chain = Chain::new(first, zero, false, options.effort);
    for link in &links {
        if let Err(failure) = chain.follow(std::slice::from_ref(link)) {
            let reason = format!("the certificate does not prove it: {}", failure.reason);
            return Ok(Verification::unknown(reason));
        }
    }
    if chain.distance > options.tolerance {
        let reason = format!(
            "the certificate proves a distance of at most {:.2e}, which is above the tolerance",
            chain.distance
        );
        return Ok(Verification {
            distance: Some(chain.distance),
            ..Verification::unknown(reason)
        });
    }
    let mut verification = Verification::proved(Evidence::Certificate, chain.distance);
    if inputs < qubits {
        verification.notes.push(format!("{inputs} qubits take any input; the others start at 0"));
    }
    verification.layout = Some(chain.layout(qubits)).filter(|own| !own.is_identity());
    Ok(verification)
}
