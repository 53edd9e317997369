//! Commands: optimize.

use std::path::PathBuf;

use qgibbs_circuit::count::{Cost, count};
use qgibbs_circuit::ir::Qubit;
use qgibbs_circuit::qasm;
use qgibbs_compile::export::{Placement, Proof};
use qgibbs_compile::pipeline::PassReport;
use qgibbs_support::error::Result;
use qgibbs_support::files;
use serde::Serialize;

use super::circuit_args::{CircuitArgs, OptimizerArgs};
use super::explaining::PassArgs;
use super::output::{AFTER_SYNTHESIS, Report, grouped};
use super::{Output, Session};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Rewrite an OpenQASM circuit with fewer two-qubit gates, layers or T gates and the same unitary
    #[command(after_help = "Example:\n  qgibbs optimize adder.qasm --level 3 -o smaller.qasm")]
    Optimize(Optimize),
}

#[derive(clap::Args)]
pub(super) struct Optimize {
    /// An OpenQASM 2 or 3 file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    optimizer: OptimizerArgs,
    /// Let qubits end on other wires, which makes swaps free; measurements follow their qubits
    #[arg(long)]
    allow_permutation: bool,
    #[command(flatten)]
    circuit: CircuitArgs,
    #[command(flatten)]
    passes: PassArgs,
    /// Where to write the optimized circuit
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Serialize)]
struct Comparison<'a> {
    before: &'a Cost,
    after: &'a Cost,
    /// How far approximating and rounding can have moved any final state.
    error_bound: f64,
    /// On a device, `final_layout` says the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    permutation: Option<&'a [Qubit]>,
    #[serde(flatten)]
    placement: Option<&'a Placement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    passes: Option<&'a [PassReport]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<&'a Proof>,
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result<Output> {
        let Self::Optimize(arguments) = self;
        let mut request = arguments.optimizer.applied(arguments.circuit.request(session));
        request.allow_permutation = arguments.allow_permutation;
        let pipeline = arguments.passes.applied(request).pipeline()?;
        let (program, includes) = qasm::read_with_includes(&arguments.file)?;
        // The circuit's own file may be replaced, unless a certificate is to be checked against it.
        let certificate = &arguments.passes.certificate;
        let own = Vec::from_iter(certificate.is_some().then(|| arguments.file.clone()));
        files::check_outputs(
            &[&arguments.output, certificate],
            [own, includes, arguments.circuit.device.files()].concat(),
        )?;
        let before = count(&program)?;
        let prepared = pipeline.prepare(&program)?;
        session.warn_all(&prepared.warnings);
        if pipeline.optimize.dynamic && prepared.program.bit_count() == program.bit_count() {
            session.warn("--dynamic found nothing to measure: in a file, a qubit is known to be 0 only after a `reset`");
        }
        arguments.passes.save(&prepared, arguments.output.as_ref(), session)?;
        let placement = prepared.placement.as_ref();
        let permuted = arguments.allow_permutation && placement.is_none();
        let permutation = permuted.then_some(&prepared.permutation[..]);
        let (after, error_bound) = (&prepared.cost, prepared.error_bound);
        let (passes, proof) = (prepared.passes.as_deref(), prepared.proof.as_ref());
        let comparison = Comparison {
            before: &before,
            after,
            error_bound,
            permutation,
            placement,
            passes,
            proof,
        };
        let mut report = comparison.report();
        match &arguments.output {
            Some(path) => report.row("written to", path.display()),
            None => report.line("Add -o FILE to write the circuit."),
        };
        Output::new(report, &comparison)
    }
}

impl Comparison<'_> {
    fn report(&self) -> Report {
        let depths = match self.before.depth_is_bound || self.after.depth_is_bound {
            true => {
                ["depth (upper bound)", "two-qubit depth (upper bound)", "T depth (upper bound)"]
            }
            false => ["depth", "two-qubit depth", "T depth"],
        };
        let has_rotations = self.before.rotations > 0 || self.after.rotations > 0;
        let rows = |cost: &Cost| {
            [
                ("qubits", cost.qubits.into()),
                ("two-qubit gates", cost.two_qubit_gates),
                ("conditional two-qubit gates", cost.conditional_two_qubit_gates),
                ("T gates", cost.t_gates),
                ("other rotations", cost.rotations),
                (AFTER_SYNTHESIS, if has_rotations { cost.t_gates_after_synthesis() } else { 0 }),
                (depths[0], cost.depth),
                (depths[1], cost.two_qubit_depth),
                (depths[2], cost.t_depth),
            ]
        };
        let rows = rows(self.before).into_iter().zip(rows(self.after));
        let shown: Vec<_> = rows
            .filter(|((label, before), (_, after))| {
                *before.max(after) > 0 || *label == "two-qubit gates"
            })
            .map(|((label, before), (_, after))| (label, grouped(before), grouped(after)))
            .collect();
        let width = shown.iter().map(|row| row.1.len().max(row.2.len())).fold(6, usize::max);
        let mut report = Report::default();
        for (label, before, after) in
            [("", "before".into(), "after".into())].into_iter().chain(shown)
        {
            report.row(label, format!("{before:>width$}  {after:>width$}"));
        }
        if self.error_bound > 0.0 {
            report.row("error bound", format!("{:.2e}", self.error_bound));
        }
        if let Some(permutation) = self.permutation {
            let moves = (0..).zip(permutation).filter(|(qubit, wire)| qubit != *wire);
            let moves: Vec<_> = moves.map(|(qubit, wire)| format!("{qubit}→{wire}")).collect();
            report.row(
                "qubits moved",
                if moves.is_empty() { "none".into() } else { moves.join(" ") },
            );
        }
        report.proof(self.proof).placement(self.placement).passes(self.passes);
        report
    }
}
