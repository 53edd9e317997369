//! Building, optimizing, counting and simulating circuits.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Warned, json};
use crate::anneal::bqm::Bqm;
use crate::backend::device::Device;
use crate::backend::export::Pipeline;
use crate::backend::opt;
use crate::backend::sim;
use crate::circuit::qasm::{self, Dialect};
use crate::jobs::compile as compiler;
use crate::quantum::gibbs::Settings;
use crate::support::error::{Error, Result, bail};
use crate::support::named::Named;
use crate::support::progress::Progress;

/// A report as JSON, the OpenQASM, and warnings.
pub type Written = Warned<(String, String)>;

#[derive(Deserialize)]
pub struct Target {
    device: Option<String>,
    dynamic: bool,
    level: u8,
    seed: u64,
}

impl Target {
    /// Qiskit reads OpenQASM 2 far faster, but only version 3 has physical qubits and general `if`.
    fn pipeline(&self) -> Result<Pipeline> {
        crate::support::error::ensure!(
            self.level <= opt::MAX_LEVEL,
            "level must be from 0 to {}",
            opt::MAX_LEVEL
        );
        Ok(Pipeline {
            dialect: if self.device.is_some() || self.dynamic {
                Dialect::Qasm3
            } else {
                Dialect::Qasm2
            },
            device: self.device.as_deref().map(Device::load).transpose()?,
            optimize: opt::OptimizeOptions {
                level: self.level,
                dynamic: self.dynamic,
                ..opt::OptimizeOptions::default()
            },
            seed: self.seed,
            ..Pipeline::default()
        })
    }
}

#[derive(Deserialize)]
pub struct Build {
    method: String,
    sampler: String,
    tolerance: f64,
    max_qubits: Option<usize>,
    iterations: Option<u64>,
    layers: usize,
    k: Option<usize>,
}

fn parsed<T: DeserializeOwned>(kind: &str, spec: &str) -> Result<T> {
    serde_json::from_str(spec)
        .map_err(|cause| Error::input(format!("this is not a {kind} spec: {cause}")))
}

pub fn compile(
    kind: String,
    spec: String,
    build: Build,
    target: Target,
    progress: &dyn Progress,
) -> Result<Written> {
    let (pipeline, Build { max_qubits, tolerance, .. }) = (target.pipeline()?, &build);
    let compiled = match kind.as_str() {
        "lookup" => compiler::lookup(
            &parsed(&kind, &spec)?,
            Named::from_name("method", &build.method)?,
            *max_qubits,
            &pipeline,
        )?,
        "gibbs" => {
            let (sampler, tolerance, max_qubits) =
                (Named::from_name("sampler", &build.sampler)?, *tolerance, *max_qubits);
            compiler::gibbs(
                &parsed(&kind, &spec)?,
                &Settings { sampler, tolerance, max_qubits, optimize: true },
                &pipeline,
            )?
        }
        "grover" => {
            compiler::grover(&parsed(&kind, &spec)?, build.iterations, *max_qubits, &pipeline)?
        }
        "qaoa" => compiler::qaoa(
            &Bqm::from_bytes("the model".as_ref(), spec.as_bytes(), None)?,
            build.layers,
            build.k,
            &pipeline,
            progress,
        )?,
        _ => bail!("kind must be one of lookup, gibbs, grover, qaoa, not '{kind}'"),
    };
    Ok(((json(&compiled)?, compiled.circuit.text()?), compiled.circuit.warnings.to_vec()))
}

pub fn optimize(source: String, target: Target) -> Result<Written> {
    #[derive(serde::Serialize)]
    struct Optimized<'a> {
        cost: &'a crate::Cost,
        #[serde(flatten)]
        placement: &'a Option<crate::backend::export::Placement>,
    }

    let (program, mut pipeline) = (qasm::parse("the circuit", &source)?, target.pipeline()?);
    if !source.contains("OPENQASM 2") {
        pipeline.dialect = Dialect::Qasm3;
    }
    let prepared = pipeline.prepare(&program)?;
    let report = json(&Optimized { cost: &prepared.cost, placement: &prepared.placement })?;
    Ok(((report, prepared.text()?), prepared.warnings.to_vec()))
}

pub fn count(source: String) -> Result<String> {
    json(&crate::count(&qasm::parse("the circuit", &source)?)?)
}

pub fn simulate(
    source: String,
    shots: Option<u64>,
    seed: u64,
    progress: &dyn Progress,
) -> Result<String> {
    let options = sim::SimulateOptions { shots, seed, ..sim::SimulateOptions::default() };
    json(&sim::simulate(&qasm::parse("the circuit", &source)?, &options, progress)?)
}
