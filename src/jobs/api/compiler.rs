//! Building circuits, fitting them to a device and writing them out.

use qgibbs_circuit::count::Cost;
use qgibbs_compile::device;
use qgibbs_compile::export::{Pipeline, Prepared};
use qgibbs_support::error::Result;
use qgibbs_support::warning::Warning;

use super::{Dialect, Objective, Program};
use crate::jobs::compile::{self, GibbsSpec, GroverSpec, LookupSpec};
use crate::jobs::request::{CircuitRequest, Given};
use crate::quantum::gibbs::Settings;

/// A machine's qubits, couplers, native gates and error rates.
#[derive(Clone, Debug)]
pub struct Device(pub(super) device::Device);

impl Device {
    /// A built-in device such as `ibm-fez` or `grid:3x4:iqm`, or the path of a device file, of
    /// IBM's `conf_*.json` or of Braket's capabilities.
    pub fn load(name: &str) -> Result<Self> {
        device::Device::load(name).map(Self)
    }

    /// What it is called.
    pub fn name(&self) -> &str {
        &self.0.name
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
pub struct Compiler(CircuitRequest);

impl Compiler {
    /// The defaults, for no device in particular.
    pub fn new() -> Self {
        Self::default()
    }

    /// Routes circuits on `device`, and writes them in its own gates.
    pub fn device(mut self, device: Device) -> Self {
        self.0.device = Some(Given::Value(device.0));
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

    /// Fixes the result, whatever the number of threads.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }

    fn pipeline(&self) -> Result<Pipeline> {
        self.0.clone().pipeline()
    }

    /// Optimizes any circuit, and routes it if there is a device.
    pub fn optimize(&self, program: &Program) -> Result<Compiled> {
        self.pipeline()?.prepare(&program.0).map(Compiled::new)
    }

    /// Builds the cheapest lookup that adds `values[address]`, of `bits` bits, to a data register.
    pub fn lookup(&self, values: &[u64], bits: usize) -> Result<Compiled> {
        let spec = LookupSpec { bits, values: values.to_vec() };
        Ok(Compiled::new(
            compile::lookup(&spec, Default::default(), None, &self.pipeline()?)?.circuit,
        ))
    }

    /// Builds Grover's search for the `marked` among `size` items.
    pub fn grover(&self, size: usize, marked: &[usize]) -> Result<Compiled> {
        let spec = GroverSpec { size, marked: marked.to_vec() };
        Ok(Compiled::new(compile::grover(&spec, None, None, &self.pipeline()?)?.circuit))
    }

    /// Builds a sampler whose accepted shots give row `j` in proportion to
    /// exp(`step` · `matrix[j]` · `weights`).
    pub fn gibbs(&self, matrix: &[Vec<i32>], weights: &[i64], step: f64) -> Result<Compiled> {
        let spec = GibbsSpec { matrix: matrix.to_vec(), weights: weights.to_vec(), step };
        Ok(Compiled::new(compile::gibbs(&spec, &Settings::default(), &self.pipeline()?)?.circuit))
    }
}

/// A circuit as it is written out, and what it costs.
#[derive(Clone, Debug)]
pub struct Compiled {
    prepared: Prepared,
    program: Program,
}

impl Compiled {
    fn new(prepared: Prepared) -> Self {
        Self { program: Program(prepared.program.clone()), prepared }
    }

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

    /// Doubts about the circuit or the device's description.
    pub fn warnings(&self) -> &[Warning] {
        &self.prepared.warnings
    }
}
