//! The calls behind `MIQUBOSelector` and `Annealer`.

#[pyo3::pymodule(submodule)]
pub(crate) mod selection {
    use pyo3::prelude::*;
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
    ) -> PyResult<Noted<(String, String)>> {
        let given = options(given)?;
        detached(py, move |progress| job::select(owned(columns), classes, given, progress))
            .map(noted)
    }

    #[pyfunction]
    fn anneal(
        py: Python,
        model: String,
        sampler: String,
        reads: Option<usize>,
        sweeps: Option<usize>,
        seed: u64,
    ) -> PyResult<String> {
        detached(py, move |progress| job::anneal(model, sampler, reads, sweeps, seed, progress))
    }
}
