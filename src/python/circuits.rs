//! Circuits for Python.

use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use super::{choice, detached, json};
use crate::algo::gibbs::Settings;
use crate::bqm::Bqm;
use crate::device::Device;
use crate::error::{Error, Result, bail};
use crate::export::Pipeline;
use crate::qasm::{self, Dialect};
use crate::{compile as compiler, opt, sim};

/// A report as JSON, the OpenQASM, and warnings.
type Written = (String, String, Vec<String>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(super) struct Target {
    device: Option<String>,
    dynamic: bool,
    level: u8,
    seed: u64,
}

impl Target {
    /// Qiskit reads OpenQASM 2 far faster, but only version 3 has physical qubits and general `if`.
    fn pipeline(&self) -> Result<Pipeline> {
        crate::error::ensure!(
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
            optimize: opt::Options {
                level: self.level,
                dynamic: self.dynamic,
                ..opt::Options::default()
            },
            seed: self.seed,
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(super) struct Build {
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

#[pyfunction]
pub(super) fn compile(
    py: Python,
    kind: String,
    spec: String,
    build: Build,
    target: Target,
) -> PyResult<Written> {
    detached(py, move |progress| {
        let (pipeline, Build { max_qubits, tolerance, .. }) = (target.pipeline()?, &build);
        let compiled = match kind.as_str() {
            "lookup" => compiler::lookup(
                &parsed(&kind, &spec)?,
                choice("method", &build.method)?,
                *max_qubits,
                &pipeline,
            )?,
            "gibbs" => {
                let (sampler, tolerance, max_qubits) =
                    (choice("sampler", &build.sampler)?, *tolerance, *max_qubits);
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
        Ok((json(&compiled)?, compiled.circuit.text()?, compiled.circuit.warnings))
    })
}

#[pyfunction]
pub(super) fn optimize(py: Python, source: String, target: Target) -> PyResult<Written> {
    #[derive(serde::Serialize)]
    struct Optimized<'a> {
        cost: &'a crate::Cost,
        #[serde(flatten)]
        placement: &'a Option<crate::export::Placement>,
    }
    detached(py, move |_| {
        let (program, mut pipeline) = (qasm::parse("the circuit", &source)?, target.pipeline()?);
        if !source.contains("OPENQASM 2") {
            pipeline.dialect = Dialect::Qasm3;
        }
        let prepared = pipeline.prepare(&program)?;
        let report = json(&Optimized { cost: &prepared.cost, placement: &prepared.placement })?;
        Ok((report, prepared.text()?, prepared.warnings))
    })
}

#[pyfunction]
pub(super) fn count(py: Python, source: String) -> PyResult<String> {
    detached(py, move |_| json(&crate::count(&qasm::parse("the circuit", &source)?)?))
}

#[pyfunction]
pub(super) fn simulate(
    py: Python,
    source: String,
    shots: Option<u64>,
    seed: u64,
) -> PyResult<String> {
    detached(py, move |progress| {
        let options = sim::Options { shots, seed, ..sim::Options::default() };
        json(&sim::simulate(&qasm::parse("the circuit", &source)?, &options, progress)?)
    })
}
