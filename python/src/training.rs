//! The calls behind `SparseSVC`.

#[pyo3::pymodule(submodule)]
pub(crate) mod training {
    use std::fs::{File, TryLockError};
    use std::path::PathBuf;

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

    /// A file's lock, which ends with `release` or with the process.
    #[pyclass]
    struct Lock(Option<File>);

    #[pymethods]
    impl Lock {
        fn release(&mut self) {
            self.0 = None;
        }
    }

    /// `None` if another holds the lock. A file system without locks grants every one.
    #[pyfunction]
    fn lock(path: PathBuf) -> PyResult<Option<Lock>> {
        let file = File::create(path)?;
        let is_held = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_held).then_some(Lock(Some(file))))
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
