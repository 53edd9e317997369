//! The flags that show, choose and prove the optimizer's passes.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use qgibbs_compile::export::{Prepared, Proof};
use qgibbs_compile::pipeline::{PassReport, optional_passes};
use qgibbs_support::error::Result;
use qgibbs_support::files;

use super::output::{Report, grouped};
use crate::jobs::request::CircuitRequest;

#[derive(Clone, clap::Args)]
pub(super) struct PassArgs {
    /// List each pass with the cost after it and its time
    #[arg(long)]
    explain: bool,
    /// Leave out these passes, by the names that --explain gives
    #[arg(long, value_name = "PASS,..", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(optional_passes()))]
    skip: Vec<String>,
    /// Save the proof, which `qgibbs verify --certificate` checks against the files
    #[arg(long, value_name = "FILE")]
    pub(super) certificate: Option<PathBuf>,
    /// Do not prove that the result does what the input does
    #[arg(long, conflicts_with = "certificate")]
    no_proof: bool,
}

impl PassArgs {
    pub(super) fn applied(&self, request: CircuitRequest) -> CircuitRequest {
        let Self { explain, skip, certificate, no_proof } = self.clone();
        CircuitRequest { explain, skip, certificate, no_proof, ..request }
    }

    /// Writes the circuit and its certificate where they are asked for, or neither.
    pub(super) fn save(
        &self,
        prepared: &Prepared,
        output: Option<&PathBuf>,
        session: &super::Session,
    ) -> Result<()> {
        let certificate = self.certificate.as_ref().map(|path| Ok((path, prepared.certificate()?)));
        let circuit = output.map(|path| Ok((path, prepared.text()?)));
        let texts = circuit.into_iter().chain(certificate).collect::<Result<Vec<_>>>()?;
        if !texts.is_empty() {
            session.catch_interrupts();
        }
        texts.into_iter().try_for_each(|(path, text)| files::write(path, text))
    }
}

impl Report {
    pub(super) fn proof(&mut self, proof: Option<&Proof>) -> &mut Self {
        self.row("proof", proof.map_or("left out".into(), Proof::to_string))
    }

    /// The table of `--explain`. A pass that changed nothing, or was taken back, shows only its time.
    pub(super) fn passes(&mut self, passes: Option<&[PassReport]>) -> &mut Self {
        let Some(passes) = passes else { return self };
        let row = |pass: &PassReport| {
            let cost = [pass.two_qubit_gates, pass.two_qubit_depth, pass.t_gates, pass.rotations];
            let cost = cost.map(|count| if pass.changed { grouped(count) } else { "-".into() });
            format!("{}\t{}\t{:.2}", pass.name, cost.join("\t"), pass.seconds * 1e3)
        };
        let header = "pass\ttwo-qubit gates\ttheir depth\tT gates\tother rotations\tms";
        self.line("").table(header, passes.iter().map(row)).line("")
    }
}
