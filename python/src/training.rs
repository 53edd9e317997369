//! The calls behind `SparseSVC`.

#[pyo3::pymodule(submodule)]
pub(crate) mod training {
    use pyo3::prelude::*;
    use qgibbs::binding::training as job;

    use crate::call::{detached, options};
    use crate::messages::{Noted, noted};
    use crate::tables::{Columns, owned};

    #[pyfunction]
    fn train(py: Python, columns: Columns, given: &Bound<PyAny>) -> PyResult<Noted<job::Step>> {
        let given = options(given)?;
        detached(py, move |progress| job::train(owned(columns), given, progress)).map(noted)
    }

    #[pyfunction]
    fn scores(py: Python, model: String, columns: Columns) -> PyResult<Noted<Vec<Vec<f64>>>> {
        detached(py, move |_| job::scores(model, owned(columns))).map(noted)
    }

    #[pyfunction]
    fn probabilities(
        py: Python,
        model: String,
        columns: Columns,
    ) -> PyResult<Noted<Vec<Vec<f64>>>> {
        detached(py, move |_| job::probabilities(model, owned(columns))).map(noted)
    }
}
