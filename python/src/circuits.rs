//! The calls behind `compile`, `optimize`, `count` and `simulate`.

#[pyo3::pymodule(submodule)]
pub(crate) mod circuits {
    use pyo3::prelude::*;
    use qgibbs::binding::circuits as job;

    use crate::call::{detached, options};
    use crate::messages::{Noted, noted};

    #[pyfunction]
    fn compile(
        py: Python,
        kind: String,
        spec: String,
        build: &Bound<PyAny>,
        target: &Bound<PyAny>,
    ) -> PyResult<Noted<(String, String)>> {
        let (build, target) = (options(build)?, options(target)?);
        detached(py, move |progress| job::compile(kind, spec, build, target, progress)).map(noted)
    }

    #[pyfunction]
    fn optimize(
        py: Python,
        source: String,
        target: &Bound<PyAny>,
    ) -> PyResult<Noted<(String, String)>> {
        let target = options(target)?;
        detached(py, move |_| job::optimize(source, target)).map(noted)
    }

    #[pyfunction]
    fn count(py: Python, source: String) -> PyResult<String> {
        detached(py, move |_| job::count(source))
    }

    #[pyfunction]
    fn simulate(py: Python, source: String, shots: Option<u64>, seed: u64) -> PyResult<String> {
        detached(py, move |progress| job::simulate(source, shots, seed, progress))
    }
}
