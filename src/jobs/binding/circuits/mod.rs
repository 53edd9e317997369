//! Building, optimizing, counting and simulating circuits.

mod export;
mod import;
mod listing;

use std::path::PathBuf;

pub use listing::Listing;
use qgibbs_anneal::bqm::Bqm;
use qgibbs_circuit::count::Cost;
use qgibbs_circuit::ir::{Program, Qubit};
use qgibbs_circuit::qasm::{self, Dialect};
use qgibbs_compile::device::Device;
use qgibbs_compile::export::{Pipeline, Placement, Prepared, Proof, Readout, Results};
use qgibbs_compile::pipeline::PassReport;
use qgibbs_simulate as sim;
use qgibbs_support::error::{Error, Result, bail, ensure};
use qgibbs_support::named::Named;
use qgibbs_support::progress::Progress;
use qgibbs_support::{message, parameter};
use serde::{Deserialize, Serialize};

use super::{Warned, json};
use crate::jobs::compile::{self as compiler, BuildOptions, GroverSpec, Spec, ValuesSpec};
pub use crate::jobs::request::CircuitRequest;
use crate::quantum::gibbs::Settings;

/// A program, and the dialect that it is meant for.
#[derive(Clone)]
pub struct Circuit {
    program: Program,
    dialect: Dialect,
    /// Whether it was put together in Qiskit from blocks that have a part of the gate count.
    is_composed: bool,
}

/// What a job tells of the circuit that it made.
#[derive(Serialize)]
pub struct Written {
    /// As JSON.
    report: String,
    qasm: String,
    /// The qubit on which each of the input's ends.
    permutation: Vec<Qubit>,
    device_qubits: Option<u32>,
}

impl Circuit {
    fn in_its_own_dialect(program: Program) -> Self {
        Self { dialect: program.source.unwrap_or_default(), program, is_composed: false }
    }

    pub fn parse(text: &str) -> Result<Self> {
        qasm::parse("the circuit", text).map(Self::in_its_own_dialect)
    }

    pub fn read(path: &str) -> Result<Self> {
        qasm::read(path.as_ref()).map(Self::in_its_own_dialect)
    }

    pub fn from_listing(listing: &Listing) -> Result<Self> {
        let program = listing.program()?;
        let is_composed = program.blocks().iter().any(|block| block.role().name().is_some());
        Ok(Self { is_composed, ..Self::in_its_own_dialect(program) })
    }

    pub fn listing(&self) -> Result<Listing> {
        Listing::of(&self.program)
    }

    pub fn parameters(&self) -> Vec<String> {
        self.program.parameters.to_vec()
    }

    /// The circuit in the dialect that loses least, and the name of its own.
    pub fn stored(&self) -> Result<(String, &'static str)> {
        Ok((qasm::write(&self.program, Dialect::Qasm3)?, self.dialect.name()))
    }

    pub fn restored(text: &str, dialect: &str) -> Result<Self> {
        Ok(Self { dialect: Named::from_name("format", dialect)?, ..Self::parse(text)? })
    }

    /// If the dialect has no parameters, the text is in OpenQASM 3 until they are bound.
    pub fn text(&self) -> Result<String> {
        let is_open = !self.dialect.has_parameters() && !self.program.parameters.is_empty();
        qasm::write(&self.program, if is_open { Dialect::Qasm3 } else { self.dialect })
    }

    pub fn bound(&self, values: &[f64]) -> Result<Self> {
        Ok(Self { program: self.program.bound(values)?, ..*self })
    }

    pub fn values_by_name(&self, named: &[(String, f64)]) -> Result<Vec<f64>> {
        self.program.values_by_name(named)
    }
}

fn written(
    report: &impl Serialize,
    prepared: &Prepared,
    pipeline: &Pipeline,
    request: &CircuitRequest,
) -> Result<Warned<(Circuit, Written)>> {
    #[derive(Serialize)]
    struct WithProof<'a, R> {
        #[serde(flatten)]
        report: R,
        #[serde(skip_serializing_if = "Option::is_none")]
        passes: &'a Option<Vec<PassReport>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        proof: &'a Option<Proof>,
    }

    let circuit = Circuit {
        program: prepared.program.clone(),
        dialect: pipeline.dialect,
        is_composed: false,
    };
    let written = Written {
        report: json(&WithProof { report, passes: &prepared.passes, proof: &prepared.proof })?,
        qasm: circuit.text()?,
        permutation: prepared.permutation.clone(),
        device_qubits: pipeline.device.as_ref().map(Device::qubits),
    };
    request.save_certificate(prepared)?;
    Ok(((circuit, written), prepared.warnings.to_vec()))
}

#[derive(Deserialize)]
pub struct Build {
    method: String,
    sampler: String,
    tolerance: f64,
    max_qubits: Option<usize>,
    iterations: Option<u64>,
    controlled: bool,
    coherent: bool,
    layers: usize,
    k: Option<usize>,
    open_angles: bool,
}

pub fn compile(
    kind: String,
    spec: String,
    build: Build,
    request: CircuitRequest,
    progress: &dyn Progress,
) -> Result<Warned<(Circuit, Written)>> {
    let (pipeline, Build { max_qubits, tolerance, iterations, controlled, coherent, .. }) =
        (request.clone().pipeline()?, &build);
    let sampler = Named::from_name("sampler", &build.sampler)?;
    let options = BuildOptions {
        settings: Settings {
            sampler,
            tolerance: *tolerance,
            max_qubits: *max_qubits,
            ..Settings::default()
        },
        method: Named::from_name("method", &build.method)?,
        controlled: *controlled,
        coherent: *coherent,
        iterations: *iterations,
    };
    let compiled = match kind.as_str() {
        "lookup" => compiler::lookup(&Spec::parse(&spec)?, &options, &pipeline)?,
        "gibbs" => compiler::gibbs(&Spec::parse(&spec)?, &options, &pipeline)?,
        "grover" => {
            // Python puts the oracle's text in the spec.
            let marks = GroverSpec::parse(&spec)?.marks(|text| qasm::parse("the oracle", text))?;
            compiler::grover(&marks, &options, &pipeline)?
        }
        "qaoa" => compiler::qaoa(
            &options
                .check_for("qaoa")
                .and_then(|()| Bqm::from_bytes("the model".as_ref(), spec.as_bytes(), None))?,
            compiler::QaoaOptions {
                layers: build.layers,
                ones: build.k,
                open_angles: build.open_angles,
            },
            &pipeline,
            progress,
        )?,
        _ => bail!("kind must be one of lookup, gibbs, grover, qaoa, not '{kind}'"),
    };
    written(&compiled, &compiled.circuit, &pipeline, &request)
}

pub fn maximum(
    spec: &str,
    max_qubits: Option<usize>,
    request: CircuitRequest,
    progress: &dyn Progress,
) -> Result<String> {
    json(&compiler::maximum(
        &ValuesSpec::parse(spec)?.values,
        max_qubits,
        &request.pipeline()?,
        progress,
    )?)
}

pub fn optimize(circuit: &Circuit, request: CircuitRequest) -> Result<Warned<(Circuit, Written)>> {
    #[derive(Serialize)]
    struct Optimized<'a> {
        before: Cost,
        cost: &'a Cost,
        #[serde(skip_serializing_if = "Option::is_none")]
        permutation: Option<&'a [Qubit]>,
        error_bound: f64,
        #[serde(flatten)]
        placement: &'a Option<Placement>,
    }

    let mut pipeline = request.clone().pipeline()?;
    // Routing opens every block anyway.
    pipeline.optimize.keep_blocks = circuit.is_composed && pipeline.device.is_none();
    let prepared = pipeline.prepare(&circuit.program)?;
    let report = Optimized {
        before: qgibbs_circuit::count::count(&circuit.program)?,
        cost: &prepared.cost,
        permutation: pipeline.optimize.allow_permutation.then_some(&prepared.permutation),
        error_bound: prepared.error_bound,
        placement: &prepared.placement,
    };
    written(&report, &prepared, &pipeline, &request)
}

pub fn count(circuit: &Circuit) -> Result<String> {
    json(&qgibbs_circuit::count::count(&circuit.program)?)
}

pub fn simulate(
    circuit: &Circuit,
    shots: Option<u64>,
    seed: u64,
    device: Option<&str>,
    progress: &dyn Progress,
) -> Result<Warned<String>> {
    ensure!(
        shots.is_some() || device.is_none(),
        message!(
            "the errors of a ",
            parameter("device"),
            " are sampled, so it needs ",
            parameter("shots")
        )
    );
    let device = device.map(Device::load).transpose()?;
    let options = sim::SimulateOptions { shots, seed, ..sim::SimulateOptions::default() };
    let found =
        crate::jobs::simulate::simulate(&circuit.program, device.as_ref(), &options, progress)?;
    Ok((json(&found)?, found.warnings.to_vec()))
}

#[derive(Deserialize)]
pub struct Measured {
    /// As JSON, or in a file of JSON.
    counts: Option<String>,
    path: PathBuf,
    bit_order: Option<String>,
    observables: Vec<String>,
}

pub fn results(circuit: &Circuit, measured: Measured) -> Result<Warned<String>> {
    let order = measured.bit_order.map(|name| Named::from_name("bit_order", &name)).transpose()?;
    let program = Program { source: Some(circuit.dialect), ..circuit.program.clone() };
    let readout = Readout::of(&program, order)?;
    let counts = match measured.counts {
        Some(text) => readout.read(
            &serde_json::from_str(&text)
                .map_err(|cause| Error::input(format!("the counts are not JSON: {cause}")))?,
        )?,
        None => readout.read_file(&measured.path)?,
    };
    let results = Results::of(&program, &readout, counts, &measured.observables)?;
    Ok((json(&results)?, results.warnings.to_vec()))
}
