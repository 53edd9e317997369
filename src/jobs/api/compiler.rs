//! Building circuits, fitting them to a device and writing them out.

use std::path::PathBuf;

use qgibbs_circuit::count::Cost;
use qgibbs_compile::device;
use qgibbs_compile::export::{Pipeline, Prepared, Proof};
use qgibbs_compile::pipeline::PassReport;
use qgibbs_support::error::{Error, Result, ensure};
use qgibbs_support::progress::Silent;
use qgibbs_support::warning::Warning;
use serde_json::Number;

use super::{Dialect, Objective, Program};
use crate::jobs::compile::{self, BuildOptions, GibbsSpec, LookupSpec, Marks, Maximum};
use crate::jobs::request::{CircuitRequest, Given};

/// A machine's qubits, couplers, native gates and error rates.
#[derive(Clone, Debug)]
pub struct Device(pub(super) Given<device::Device>);

impl Device {
    /// A built-in device such as `ibm-fez` or `grid:3x4:iqm`, or the path of a device file, of
    /// IBM's `conf_*.json` or of Braket's capabilities. `clifford-t` is a logical machine whose
    /// cost is T gates.
    pub fn load(name: &str) -> Result<Self> {
        Ok(Self(match name {
            device::CLIFFORD_T => Given::Name(name.into()),
            _ => Given::Value(device::Device::load(name)?),
        }))
    }

    /// What it is called.
    pub fn name(&self) -> &str {
        match &self.0 {
            Given::Name(name) => name,
            Given::Value(device) => &device.name,
        }
    }
}

/// How circuits are optimized and for what. The defaults are those of `qgibbs optimize`.
///
/// ```
/// let compiler = qgibbs::Compiler::new().device(qgibbs::Device::load("ionq-forte")?);
/// let search = compiler.grover(8, &[5])?;
/// assert!(search.to_qasm()?.contains("#pragma braket verbatim"));
/// # Ok::<(), qgibbs::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Compiler(CircuitRequest, BuildOptions);

impl Compiler {
    /// The defaults, for no device in particular.
    pub fn new() -> Self {
        Self::default()
    }

    /// Routes circuits on `device`, and writes them in its own gates.
    pub fn device(mut self, device: Device) -> Self {
        self.0.device = Some(device.0);
        self
    }

    /// The dialect to write, in place of the device's own or else OpenQASM 3.
    pub fn format(mut self, format: Dialect) -> Self {
        self.0.format = Some(Given::Value(format));
        self
    }

    /// How hard to optimize, from 0 to 3.
    pub fn level(mut self, level: u8) -> Self {
        self.0.level = Some(level);
        self
    }

    /// What to optimize for.
    pub fn objective(mut self, objective: Objective) -> Self {
        self.0.objective = Some(Given::Value(objective));
        self
    }

    /// How far a whole circuit may move when `clifford-t` replaces its rotations; by default 0.001.
    pub fn synthesis_error(mut self, error: f64) -> Self {
        self.0.synthesis_error = Some(error);
        self
    }

    /// Fixes the result, whatever the number of threads.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }

    /// Reports each pass with the cost after it, in [`Compiled::passes`].
    pub fn explain(mut self, explain: bool) -> Self {
        self.0.explain = explain;
        self
    }

    /// Leaves out these passes, by the names that [`Compiled::passes`] gives.
    pub fn skip(mut self, passes: &[&str]) -> Self {
        self.0.skip = passes.iter().map(|&pass| pass.into()).collect();
        self
    }

    /// Leaves out the proof that a result does what its input does.
    pub fn no_proof(mut self, no_proof: bool) -> Self {
        self.0.no_proof = no_proof;
        self
    }

    /// Saves each result's proof there, for `qgibbs verify --certificate`.
    pub fn certificate(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.certificate = Some(path.into());
        self
    }

    /// Builds lookups that load only where qubit 0 is 1.
    pub fn controlled(mut self, controlled: bool) -> Self {
        self.1.controlled = controlled;
        self
    }

    /// Builds Gibbs samplers that measure nothing, and leave Σ√pᵢ|i⟩ on their first qubits.
    pub fn coherent(mut self, coherent: bool) -> Self {
        self.1.coherent = coherent;
        self
    }

    /// The most qubits that a circuit which it builds may take.
    pub fn max_qubits(mut self, qubits: usize) -> Self {
        self.1.settings.max_qubits = Some(qubits);
        self
    }

    /// The Grover iterations, in place of those that bring success to its first peak.
    pub fn iterations(mut self, iterations: u64) -> Self {
        self.1.iterations = Some(iterations);
        self
    }

    fn pipeline(&self) -> Result<Pipeline> {
        self.0.clone().pipeline()
    }

    /// Optimizes any circuit, and routes it if there is a device.
    ///
    /// ```
    /// let program = qgibbs::Compiler::new().level(0).grover(8, &[5])?;
    /// let compiler = qgibbs::Compiler::new().explain(true).skip(&["search"]);
    /// let result = compiler.optimize(program.program())?;
    /// assert!(result.proof().is_some_and(|proof| proof.proved));
    /// assert!(result.passes().iter().any(|pass| pass.changed));
    /// assert!(!result.passes().iter().any(|pass| pass.name == "search"));
    /// # Ok::<(), qgibbs::Error>(())
    /// ```
    pub fn optimize(&self, program: &Program) -> Result<Compiled> {
        self.1.check_for("given")?;
        self.finish(self.pipeline()?.prepare(&program.0)?, Vec::new())
    }

    fn finish(&self, prepared: Prepared, schedule: Vec<u64>) -> Result<Compiled> {
        self.0.save_certificate(&prepared)?;
        Ok(Compiled { program: Program(prepared.program.clone()), prepared, schedule })
    }

    fn build<S>(
        &self,
        job: fn(&S, &BuildOptions, &Pipeline) -> Result<compile::Compiled>,
        spec: S,
    ) -> Result<Compiled> {
        let built = job(&spec, &self.1, &self.pipeline()?)?;
        self.finish(built.circuit, built.schedule)
    }

    /// Builds the cheapest lookup that XORs `values[address]`, of `bits` bits, into a data register.
    pub fn lookup(&self, values: &[u64], bits: usize) -> Result<Compiled> {
        self.build(compile::lookup, LookupSpec { bits, values: wholes(values), signed: false })
    }

    /// Builds the lookup of values in two's complement.
    pub fn signed_lookup(&self, values: &[i64], bits: usize) -> Result<Compiled> {
        self.build(compile::lookup, LookupSpec { bits, values: wholes(values), signed: true })
    }

    /// Builds Grover's search for the `marked` among `size` items.
    pub fn grover(&self, size: usize, marked: &[usize]) -> Result<Compiled> {
        self.build(compile::grover, Marks::Listed { size, marked: marked.to_vec() })
    }

    /// Builds the search for the items that `oracle` negates. Its first qubits are the index, and
    /// any others start and end at 0.
    pub fn grover_with_oracle(&self, size: usize, oracle: &Program) -> Result<Compiled> {
        self.build(compile::grover, Marks::Oracle { size, circuit: oracle.0.clone() })
    }

    /// Builds the search for the `values` that reach `threshold`, which it looks up and compares.
    pub fn grover_at_least(&self, values: &[f64], threshold: f64) -> Result<Compiled> {
        let (values, threshold) =
            (reals("values", values)?, reals("threshold", &[threshold])?.remove(0));
        self.build(compile::grover, Marks::AtLeast { values, threshold })
    }

    /// Builds a sampler whose accepted shots give row `j` in proportion to
    /// exp(`step` · `matrix[j]` · `weights`).
    pub fn gibbs(&self, matrix: &[Vec<i32>], weights: &[i64], step: f64) -> Result<Compiled> {
        let matrix =
            matrix.iter().map(|row| row.iter().map(|&entry| entry.into()).collect()).collect();
        self.build(compile::gibbs, GibbsSpec { matrix, weights: wholes(weights), step })
    }

    /// Builds the sampler for real scores, which it rounds within the sampler's tolerance of 0.01.
    pub fn real_gibbs(&self, matrix: &[Vec<f64>], weights: &[f64], step: f64) -> Result<Compiled> {
        self.build(
            compile::gibbs,
            GibbsSpec { matrix: matrix.to_vec(), weights: reals("weights", weights)?, step },
        )
    }

    /// Finds the greatest of `values` by Dürr–Høyer search on simulated circuits.
    ///
    /// ```
    /// let found = qgibbs::Compiler::new().maximum(&[3.0, -1.0, 4.5, 1.0])?;
    /// assert_eq!((found.index(), found.value()), (2, 4.5));
    /// # Ok::<(), qgibbs::Error>(())
    /// ```
    pub fn maximum(&self, values: &[f64]) -> Result<Maximum> {
        self.1.check_for("maximum")?;
        ensure!(
            self.0.certificate.is_none() && !self.0.explain,
            "a search for the maximum runs many circuits, so it has no one certificate or list of passes"
        );
        compile::maximum(
            &reals("values", values)?,
            self.1.settings.max_qubits,
            &self.pipeline()?,
            &Silent,
        )
    }
}

fn wholes<T: Copy + Into<Number>>(values: &[T]) -> Vec<Number> {
    values.iter().map(|&value| value.into()).collect()
}

fn reals(name: &str, values: &[f64]) -> Result<Vec<Number>> {
    let finite = |&value: &f64| {
        Number::from_f64(value)
            .ok_or_else(|| Error::input(format!("`{name}` must be finite, not {value}")))
    };
    values.iter().map(finite).collect()
}

/// A circuit as it is written out, and what it costs.
#[derive(Clone, Debug)]
pub struct Compiled {
    prepared: Prepared,
    program: Program,
    schedule: Vec<u64>,
}

impl Compiled {
    /// The circuit itself.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Its OpenQASM, in the compiler's dialect.
    pub fn to_qasm(&self) -> Result<String> {
        self.prepared.text()
    }

    /// The gates in that text.
    pub fn cost(&self) -> &Cost {
        &self.prepared.cost
    }

    /// For a search with an oracle or a threshold, the iterations of the circuits to run in turn
    /// until one gives an answer. They do not depend on how many answers there are.
    pub fn schedule(&self) -> &[u64] {
        &self.schedule
    }

    /// On a device, the qubit on which each of the input's starts.
    pub fn initial_layout(&self) -> Option<&[u32]> {
        self.prepared.placement.as_ref().map(|placement| &*placement.initial_layout)
    }

    /// On a device, the qubit on which each of the input's ends.
    pub fn final_layout(&self) -> Option<&[u32]> {
        self.prepared.placement.as_ref().map(|placement| &*placement.final_layout)
    }

    /// On a device, the estimated chance that a shot has no gate or readout error.
    pub fn estimated_success(&self) -> Option<f64> {
        self.prepared.placement.as_ref().map(|placement| placement.fit.estimated_success)
    }

    /// Whether it is proved to do what its input does; `None` with [`Compiler::no_proof`].
    pub fn proof(&self) -> Option<&Proof> {
        self.prepared.proof.as_ref()
    }

    /// With [`Compiler::explain`], each pass that ran.
    pub fn passes(&self) -> &[PassReport] {
        self.prepared.passes.as_deref().unwrap_or_default()
    }

    /// Doubts about the circuit or the device's description.
    pub fn warnings(&self) -> &[Warning] {
        &self.prepared.warnings
    }
}
