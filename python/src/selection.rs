//! The calls behind `MIQUBOSelector` and `qgibbs.ocean`.

#[pyo3::pymodule(submodule)]
pub(crate) mod selection {
    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedBytes;
    use qgibbs::binding::selection as job;

    use crate::call::{detached, options};
    use crate::messages::{Noted, noted};
    use crate::tables::{Columns, owned};

    #[pyfunction]
    fn select(
        py: Python,
        columns: Columns,
        classes: bool,
        given: &Bound<PyAny>,
    ) -> PyResult<Noted<job::Selected>> {
        let given = options(given)?;
        detached(py, move |progress| job::select(owned(columns), classes, given, progress))
            .map(noted)
    }

    #[pyfunction]
    fn anneal(
        py: Python,
        model: PyBackedBytes,
        sampler: String,
        reads: Option<usize>,
        sweeps: Option<usize>,
        seed: u64,
    ) -> PyResult<String> {
        detached(py, move |progress| job::anneal(&model, sampler, reads, sweeps, seed, progress))
    }

    #[pyfunction]
    fn penalized(
        py: Python,
        rewards: PyBackedBytes,
        k: usize,
        penalty: String,
    ) -> PyResult<Vec<u8>> {
        detached(py, move |_| job::penalized(&rewards, k, &penalty))
    }

    #[pyfunction]
    fn largest_clique(py: Python, topology: String) -> PyResult<usize> {
        detached(py, move |_| job::largest_clique(&topology))
    }

    #[pyfunction]
    fn embed(
        py: Python,
        model: PyBackedBytes,
        topology: String,
        given: &Bound<PyAny>,
    ) -> PyResult<Noted<Vec<u8>>> {
        let given = options(given)?;
        detached(py, move |progress| job::embed(&model, &topology, given, progress)).map(noted)
    }

    #[pyfunction]
    fn decode(
        py: Python,
        model: PyBackedBytes,
        k: Option<usize>,
        samples: String,
        embedding: Option<String>,
        mend: String,
    ) -> PyResult<Noted<(String, String)>> {
        detached(py, move |_| job::decode(&model, k, &samples, embedding.as_deref(), &mend))
            .map(noted)
    }
}
