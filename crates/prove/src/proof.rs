//! The proof that comes with each compiled circuit, or the pass that stands in its way.

use qgibbs_circuit::ir::{Program, Qubit};
use serde::Serialize;

use crate::certificate::Certificate;
use crate::chain::{Chain, Failure, Inputs, Link, Proved};
use crate::layout::{Layout, Moves};
use crate::lemma::Lemma;
use crate::rules::Change;
use crate::verify::{Verdict, VerifyOptions, verify};

/// The effort with which a step that no rule proves is searched for a difference.
const REFUTING_EFFORT: f64 = 0.3;

/// How far the distance of the approximating steps may exceed the compiler's bound. The allowance for
/// the checker's own rounding adds a fifth where rotations are synthesized most finely.
const BOUND_FACTOR: f64 = 1.5;

/// A distance from which on a proof says next to nothing.
const VACUOUS: f64 = 1.0;

/// Whether a compiled circuit is proved to do what its input does.
#[derive(Clone, Debug, Serialize)]
pub struct Proof {
    pub proved: bool,
    /// A bound on how far rounding and approximation have moved any output state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
    /// Why it is not proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The pass that was shown to change what the circuit does.
    #[serde(skip)]
    pub refuted: Option<String>,
    #[serde(skip)]
    steps: Option<(Inputs, Vec<Proved>)>,
}

impl Proof {
    pub fn not_proved(reason: String) -> Self {
        Self { proved: false, distance: None, reason: Some(reason), refuted: None, steps: None }
    }

    /// The circuits and layouts that the proof went through, if there is one.
    pub fn certificate(&self) -> Option<Certificate> {
        self.steps.as_ref().map(|(inputs, steps)| Certificate::of(*inputs, steps))
    }
}

impl std::fmt::Display for Proof {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.distance {
            Some(0.0) => formatter.write_str("proved, exactly"),
            Some(..1e-12) => formatter.write_str("proved, to a distance below 1e-12"),
            // Rounded up, so that it stays a bound.
            Some(bound) => write!(formatter, "proved, to a distance of {:.1e}", bound * 1.05),
            None => write!(formatter, "not proved: {}", self.reason.as_deref().unwrap_or_default()),
        }
    }
}

/// Proves that the last circuit of `links` does what `input` does, with its qubits where `layout`
/// says, and that it is approximated no more than `error_bound` says. It takes the input at its word:
/// that clean registers start at 0, and that `And` and `Unand` gates keep their promises.
pub fn prove(
    input: &Program,
    inputs: Inputs,
    links: &[Link],
    layout: &Layout,
    error_bound: f64,
) -> Proof {
    let mut zero = inputs.zeros(input);
    input.main.ancillas().for_each(|ancilla| zero[ancilla as usize] = true);
    let mut chain = Chain::new(input, zero, true, 1.0);
    if input.source.is_none() {
        // A circuit that was built here reaches a file only by way of the writer.
        let (pass, layout, circuit) = ("build".into(), Layout::default(), input.clone());
        chain.steps.push(Proved { pass, change: Change::Structure, layout, circuit });
    }
    if let Err(failure) = links.chunk_by(can_skip).try_for_each(|links| chain.follow(links)) {
        let is_refuted = match &failure.after {
            None => true,
            Some(_) if failure.change == Change::Approximation => false,
            Some((after, moves)) => refutes(&chain.circuit, &chain.zero, after, moves),
        };
        let Failure { reason, pass, .. } = *failure;
        return match is_refuted {
            true => {
                let reason = format!("the step `{pass}` changes what the circuit does");
                Proof { refuted: Some(pass), ..Proof::not_proved(reason) }
            }
            false => Proof::not_proved(reason),
        };
    }
    let qubits: Qubit = input.qubits();
    if layout.completed(qubits).ok() != Some(chain.layout(qubits)) {
        return Proof::not_proved("the layouts are not those that the steps add up to".into());
    }
    // An approximating step is given any leeway, so its faults show only here.
    let approximated = chain.approximated.min(chain.distance);
    if approximated > BOUND_FACTOR * error_bound + VerifyOptions::default().tolerance {
        return Proof::not_proved(format!(
            "approximation may have moved it by {approximated:.1e}, and the compiler's own bound is \
             {error_bound:.1e}"
        ));
    }
    if chain.distance - approximated >= VACUOUS {
        return Proof::not_proved(
            "over so many rounds, rounding may add up to any distance".into(),
        );
    }
    // The steps within lemmas are gone, so nobody could check those again.
    let steps = links.iter().all(|link| link.lemma.is_none()).then_some((inputs, chain.steps));
    Proof { proved: true, distance: Some(chain.distance), reason: None, refuted: None, steps }
}

/// Proves that the last circuit of `links` does what `piece` does, on any state and with every qubit
/// and bit in its place. It takes nothing at its word.
pub fn prove_piece(piece: &Program, links: &[Link]) -> Option<Lemma> {
    let qubits = piece.qubits();
    let mut chain = Chain::new(piece, vec![false; qubits as usize], false, 1.0);
    links.chunk_by(can_skip).try_for_each(|links| chain.follow(links)).ok()?;
    let fits = |step: &Proved| {
        step.layout.is_identity()
            && (step.circuit.qubits(), step.circuit.bit_count()) == (qubits, piece.bit_count())
    };
    // A call is taken at its word if it has the role of a multi-controlled gate.
    (piece.blocks().len() == 1 && chain.steps.iter().all(fits)).then(|| Lemma {
        blocks: [piece.main.clone(), chain.circuit.main],
        distance: chain.distance,
        approximated: chain.approximated,
    })
}

fn can_skip(first: &Link, second: &Link) -> bool {
    first.change == Change::Gates && second.change == Change::Gates
}

/// Whether an input is found on which the circuits differ.
fn refutes(before: &Program, zero: &[bool], after: &Program, moves: &Moves) -> bool {
    // `verify` takes the qubits that start at 0 last.
    let (at_zero, mut order): (Vec<usize>, _) = (0..zero.len()).partition(|&qubit| zero[qubit]);
    order.extend(at_zero);
    let mut places = vec![0; order.len()];
    (0..).zip(&order).for_each(|(place, &qubit)| places[qubit] = place);
    let on_wires = |program: &Program, width: usize, ops| {
        program.with_main(Program::from_gates(width as Qubit, []).main.with_ops(ops))
    };
    let ops = before.main.ops().iter().map(|op| op.renamed(|qubit| places[qubit as usize]));
    let width = (after.qubits() as usize).max(moves.len()).max(zero.len());
    let [initial, r#final] =
        moves.widened(width).map(|wires| order.iter().map(|&qubit| wires[qubit]).collect());
    let options = VerifyOptions {
        layout: Layout { initial, r#final },
        inputs: Some(zero.iter().filter(|&&zero| !zero).count() as u32),
        effort: REFUTING_EFFORT,
        ..VerifyOptions::default()
    };
    let first = on_wires(before, zero.len(), ops.collect());
    verify(&first, &on_wires(after, width, after.main.ops().to_vec()), &options)
        .is_ok_and(|found| found.verdict == Verdict::Different || found.differs_unseen)
}
