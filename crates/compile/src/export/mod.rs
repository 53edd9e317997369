//! The back end: a program is optimized, fitted to a device if one is named, and written out.

mod counts;
mod fit;
mod lending;
mod parking;
mod place;
mod projection;
mod proof;
mod results;
mod rules;

pub use counts::{BitOrder, Counts, Readout};
pub use fit::Fit;
use proof::Framing;
use qgibbs_circuit::count::{Cost, count};
use qgibbs_circuit::ir::{Program, Qubit};
use qgibbs_circuit::qasm::{self, Dialect};
pub use qgibbs_prove::Proof;
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::warning::Warnings;
use qgibbs_support::{message, parameter, setting};
pub use results::{Expectation, Results, read_results};
use serde::Serialize;

use crate::device::{CLIFFORD_T, Device, GateSet, Vendor};
use crate::opt;
use crate::pipeline::{Form, Job, PassReport, Trail, optimize, optional_passes, pass_of};

#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    pub dialect: Dialect,
    pub device: Option<Device>,
    /// Its `seed` is not read. With a device, its `level` also sets how long routing searches.
    pub optimize: opt::OptimizeOptions,
    /// The device's qubit on which each of the circuit's must start; chosen freely if absent.
    pub initial_layout: Option<Vec<Qubit>>,
    pub seed: u64,
    /// The names of passes to leave out.
    pub skip: Vec<String>,
    /// Whether to report each pass with the cost after it.
    pub explain: bool,
    /// Whether to leave out the proof that the result does what the input does.
    pub no_proof: bool,
    /// Whether the proof must be able to give its certificate, even for a very long circuit.
    pub certificate: bool,
}

type Compile<'a> = dyn Fn(&Pipeline) -> Result<Prepared> + 'a;

/// A program in the form in which it is written.
#[derive(Clone, Debug)]
pub struct Prepared {
    pub program: Program,
    pub cost: Cost,
    pub warnings: Warnings,
    /// Position `i` holds the qubit of `program` on which the input's qubit `i` ends.
    pub permutation: Vec<Qubit>,
    /// As in [`Form::error_bound`].
    pub error_bound: f64,
    pub placement: Option<Placement>,
    /// Absent with [`Pipeline::no_proof`].
    pub proof: Option<Proof>,
    /// Empty unless the pipeline explains.
    pub trail: Trail,
    framing: Framing,
    /// With [`Pipeline::explain`], each pass that ran.
    pub passes: Option<Vec<PassReport>>,
    pub dialect: Dialect,
}

/// Where a circuit lies on a device. Position `i` of a layout holds the device's qubit for the
/// input's qubit `i`.
#[derive(Clone, Debug, Serialize)]
pub struct Placement {
    pub device: String,
    pub initial_layout: Vec<Qubit>,
    pub final_layout: Vec<Qubit>,
    pub fit: Fit,
    /// Whether the cost's split by part is the unrouted circuit's, scaled to the routed total.
    pub parts_apportioned: bool,
}

impl Device {
    /// The dialect that its provider takes.
    pub fn dialect(&self) -> Dialect {
        match self.gates.vendor() {
            Vendor::Ibm => Dialect::Qasm3,
            Vendor::Iqm | Vendor::Rigetti | Vendor::Ionq => Dialect::Braket,
            Vendor::Quantinuum if self.gates == GateSet::QuantinuumQir => Dialect::Qir,
            Vendor::Quantinuum => Dialect::Quantinuum,
        }
    }
}

impl Pipeline {
    /// The name of the device, or of the logical Clifford+T machine.
    pub fn target(&self) -> Option<&str> {
        let logical = self.optimize.synthesis_error.map(|_| CLIFFORD_T);
        self.device.as_ref().map(|device| device.name.as_str()).or(logical)
    }

    /// Fails now if the options do not suit the device, so that a long job is not wasted.
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.device.is_some() || self.initial_layout.is_none(),
            message!(
                parameter("initial_layout"),
                " names qubits of a device, so it needs ",
                parameter("device")
            )
        );
        if let Some(device) = &self.device {
            ensure!(
                self.optimize.objective != Some(opt::Objective::T),
                message!(
                    setting("objective", "t"),
                    format!(" is for fault-tolerant machines, which {} is not; use ", device.name),
                    setting("device", CLIFFORD_T)
                )
            );
            ensure!(
                device.dynamic || !self.optimize.dynamic,
                message!(
                    parameter("dynamic"),
                    format!(
                        " needs mid-circuit measurement and `if`, which {} does not have",
                        device.name
                    )
                )
            );
        }
        Ok(())
    }

    /// The circuit alone, with no proof, and no warning about the file that it would be.
    pub fn compile(&self, program: &Program) -> Result<Prepared> {
        self.check()?;
        match &self.device {
            Some(device) => place::place(self, device, program),
            None => Prepared::of(optimize(program, &self.job())?, self.dialect),
        }
    }

    /// A pass that the proof refutes is left out, with a warning.
    pub fn prepare(&self, program: &Program) -> Result<Prepared> {
        self.prepare_by(&|pipeline| pipeline.compile(program), program)
    }

    /// The same with `compile` in place of [`Self::compile`], so that a test can plant a fault.
    pub(crate) fn prepare_by(&self, compile: &Compile, program: &Program) -> Result<Prepared> {
        let mut prepared = compile(self)?;
        if !self.no_proof {
            let proof = prepared.proof_from(program, self.optimize.zero_input);
            if let Some(pass) = &proof.refuted {
                return self.without(pass, compile, program);
            }
            let doubt = |reason| format!("the result is not proved to equal the input: {reason}");
            prepared.warnings.extend(proof.reason.iter().map(doubt));
            prepared.proof = Some(proof);
        }
        if let Some(device) = self.device.as_ref().filter(|own| own.dialect() != self.dialect) {
            let (name, own, asked) = (&device.name, device.dialect(), self.dialect);
            let doubt = format!("the provider of {name} takes the {own} dialect, not {asked}");
            prepared.warnings.push(doubt);
        }
        prepared.warnings.extend(qasm::remarks(&prepared.program, self.dialect));
        prepared.passes = self.explain.then(|| prepared.trail.explain(program)).transpose()?;
        if !self.explain {
            prepared.trail = Trail::default();
        }
        Ok(prepared)
    }

    fn without(&self, step: &str, compile: &Compile, program: &Program) -> Result<Prepared> {
        let pass = pass_of(step);
        let fault = format!("the pass `{pass}` changes what this circuit does");
        if !optional_passes().contains(&pass) || self.skip.iter().any(|skipped| skipped == pass) {
            return Err(Error::internal(format!("{fault}, and it cannot be left out")));
        }
        let skip = [&self.skip[..], &[pass.into()]].concat();
        let mut prepared = Self { skip, ..self.clone() }.prepare_by(compile, program)?;
        prepared.warnings.push(format!("{fault}, so it is left out; please report this bug"));
        Ok(prepared)
    }

    fn job(&self) -> Job<'_> {
        let options = opt::OptimizeOptions { seed: self.seed, ..self.optimize };
        let keeps_trail = self.explain || !self.no_proof;
        let proves_pieces = keeps_trail && !self.explain && !self.certificate;
        Job { options, skip: &self.skip, keeps_trail, proves_pieces }
    }

    /// The device's two-qubit gates for each of those of `program`, which may be far too long to
    /// route; 1 without a device. It is measured by routing a part, and so is a projection, but on
    /// an all-to-all device it is the exact price of translating gate by gate.
    pub fn project(&self, program: &Program) -> Result<f64> {
        self.check()?;
        self.device.as_ref().map_or(Ok(1.0), |device| projection::ratio(program, device, self.seed))
    }
}

impl Prepared {
    fn of(form: Form, dialect: Dialect) -> Result<Self> {
        let program = qasm::adapted(&form.program, dialect);
        Ok(Self {
            cost: count(&program)?,
            program,
            warnings: Warnings::default(),
            error_bound: form.error_bound(),
            permutation: form.permutation,
            placement: None,
            proof: None,
            trail: form.trail,
            framing: Framing::default(),
            passes: None,
            dialect,
        })
    }

    pub fn text(&self) -> Result<String> {
        if self.placement.is_some() && self.dialect == Dialect::Qasm3 {
            qasm::require_plain_conditions(&self.program)?;
        }
        qasm::write(&self.program, self.dialect)
    }
}
