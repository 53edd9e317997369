//! Hands the trail of a run to the prover.

use qgibbs_circuit::ir::{Program, Qubit};
use qgibbs_prove::{Change, Inputs, Layout, Link, Proof, prove};
use qgibbs_support::error::{Error, Result};

use super::prepared::{Framing, Prepared};

impl Prepared {
    /// The steps from the input to the program.
    pub(crate) fn links(&self) -> Vec<Link<'_>> {
        fn link<'a>(pass: &'a str, program: &'a Program, wires: &[Qubit]) -> Link<'a> {
            let layout = Layout { initial: wires.to_vec(), r#final: Vec::new() };
            Link {
                pass,
                change: Change::Structure,
                layout,
                lemma: None,
                circuit: Box::new(|| program.clone()),
            }
        }
        let Framing { fresh, parked } = &self.framing;
        let mut links =
            Vec::from_iter(fresh.iter().map(|fresh| link("opening-resets", fresh, &[])));
        links.extend(parked.iter().map(|(program, [wires, _])| link("park", program, wires)));
        links.extend(self.trail.links());
        let wires = parked.as_ref().map_or(&[][..], |(_, [_, wires])| wires);
        links.push(link("dialect", &self.program, wires));
        links
    }

    /// Where the input's qubits start and end, as the user is told.
    pub(crate) fn layout(&self) -> Layout {
        let initial = self.placement.as_ref().map(|placement| placement.initial_layout.clone());
        Layout { initial: initial.unwrap_or_default(), r#final: self.permutation.clone() }
    }

    /// The text of the certificate, which only a result that is proved has.
    pub fn certificate(&self) -> Result<String> {
        let state = self.proof.as_ref().map_or("not proved".into(), Proof::to_string);
        let lacking = || Error::limit(format!("there is no certificate: the result is {state}"));
        Ok(self.proof.as_ref().and_then(Proof::certificate).ok_or_else(lacking)?.text())
    }

    pub(super) fn proof_from(&self, input: &Program, zero_input: bool) -> Proof {
        let inputs = match self.framing.fresh {
            _ if zero_input => Inputs::AllZero,
            Some(_) => Inputs::ResetAtZero,
            None => Inputs::Any,
        };
        prove(input, inputs, &self.links(), &self.layout(), self.error_bound)
    }
}
