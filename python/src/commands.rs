//! The call behind the functions that take a command's own flags: `verify` and `estimate`.

#[pyo3::pymodule(submodule)]
pub(crate) mod commands {
    use pyo3::exceptions::PyTypeError;
    use pyo3::prelude::*;
    use qgibbs::Call;

    use crate::call::detached_sharing;
    use crate::messages::{Noted, noted};

    #[pyfunction]
    fn run(py: Python, arguments: Vec<String>) -> PyResult<Noted<String>> {
        let call = Call::parse(arguments).map_err(PyTypeError::new_err)?;
        detached_sharing(py, move |progress| call.run(progress)).map(noted)
    }
}
