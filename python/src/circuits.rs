//! The calls behind `compile`, `optimize`, `count`, `simulate` and `results`.

#[pyo3::pymodule(submodule)]
pub(crate) mod circuits {
    use pyo3::prelude::*;
    use pythonize::{depythonize, pythonize};
    use qgibbs::binding::Warned;
    use qgibbs::binding::circuits as job;

    use crate::call::{detached, options};
    use crate::messages::{Noted, exception, noted};

    /// A circuit in the compiler's own form.
    #[pyclass(frozen)]
    struct Circuit(job::Circuit);

    #[pymethods]
    impl Circuit {
        #[staticmethod]
        fn parse(py: Python, text: String) -> PyResult<Self> {
            detached(py, move |_| job::Circuit::parse(&text)).map(Self)
        }

        #[staticmethod]
        fn read(py: Python, path: String) -> PyResult<Self> {
            detached(py, move |_| job::Circuit::read(&path)).map(Self)
        }

        #[staticmethod]
        fn from_listing(py: Python, listing: &Bound<PyAny>) -> PyResult<Self> {
            let listing = depythonize(listing)?;
            detached(py, move |_| job::Circuit::from_listing(&listing)).map(Self)
        }

        #[staticmethod]
        fn restored(py: Python, text: String, dialect: String) -> PyResult<Self> {
            detached(py, move |_| job::Circuit::restored(&text, &dialect)).map(Self)
        }

        fn stored(&self, py: Python) -> PyResult<(String, &'static str)> {
            let circuit = self.0.clone();
            detached(py, move |_| circuit.stored())
        }

        fn listing<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
            let circuit = self.0.clone();
            Ok(pythonize(py, &detached(py, move |_| circuit.listing())?)?)
        }

        fn parameters(&self) -> Vec<String> {
            self.0.parameters()
        }

        fn values_by_name(&self, named: Vec<(String, f64)>) -> PyResult<Vec<f64>> {
            self.0.values_by_name(&named).map_err(exception)
        }

        /// The bound circuit and its text.
        fn bound(&self, py: Python, values: Vec<f64>) -> PyResult<(Self, String)> {
            let circuit = self.0.clone();
            detached(py, move |_| {
                let bound = circuit.bound(&values)?;
                bound.text().map(|text| (Self(bound), text))
            })
        }

        fn optimize<'py>(&self, py: Python<'py>, target: &Bound<PyAny>) -> PyResult<Made<'py>> {
            let (circuit, target) = (self.0.clone(), options(target)?);
            made(py, detached(py, move |_| job::optimize(&circuit, target))?)
        }

        fn count(&self, py: Python) -> PyResult<String> {
            let circuit = self.0.clone();
            detached(py, move |_| job::count(&circuit))
        }

        fn simulate(
            &self,
            py: Python,
            shots: Option<u64>,
            seed: u64,
            device: Option<String>,
        ) -> PyResult<Noted<String>> {
            let circuit = self.0.clone();
            detached(py, move |progress| {
                job::simulate(&circuit, shots, seed, device.as_deref(), progress)
            })
            .map(noted)
        }

        fn results(&self, py: Python, measured: &Bound<PyAny>) -> PyResult<Noted<String>> {
            let (circuit, measured) = (self.0.clone(), options(measured)?);
            detached(py, move |_| job::results(&circuit, measured)).map(noted)
        }
    }

    type Made<'py> = Noted<(Circuit, Bound<'py, PyAny>)>;

    fn made(
        py: Python,
        ((circuit, written), warnings): Warned<(job::Circuit, job::Written)>,
    ) -> PyResult<Made> {
        Ok(noted(((Circuit(circuit), pythonize(py, &written)?), warnings)))
    }

    #[pyfunction]
    fn maximum(
        py: Python,
        spec: String,
        max_qubits: Option<usize>,
        target: &Bound<PyAny>,
    ) -> PyResult<String> {
        let target = options(target)?;
        detached(py, move |progress| job::maximum(&spec, max_qubits, target, progress))
    }

    #[pyfunction]
    fn compile<'py>(
        py: Python<'py>,
        kind: String,
        spec: String,
        build: &Bound<PyAny>,
        target: &Bound<PyAny>,
    ) -> PyResult<Made<'py>> {
        let (build, target) = (options(build)?, options(target)?);
        made(py, detached(py, move |progress| job::compile(kind, spec, build, target, progress))?)
    }
}
