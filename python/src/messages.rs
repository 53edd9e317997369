//! Errors and warnings in Python's terms.

use pyo3::PyErr;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError};
use qgibbs::binding::Warned;
use qgibbs::{Error, ErrorKind, Parameter, Warning, WarningKind};

/// A parameter as the keyword argument that scikit-learn or dimod calls it by.
fn as_keyword(Parameter { name, value }: Parameter) -> String {
    let keyword = match name {
        "lambda" => "alpha",
        "max_iterations" => "max_iter",
        "no_intercept" => "fit_intercept=False",
        "no_standardize" => "standardize=False",
        "reads" => "num_reads",
        "sweeps" => "num_sweeps",
        "target" => "y",
        "weight" => "sample_weight",
        other => other,
    };
    value.map_or_else(|| keyword.into(), |value| format!("{keyword}='{value}'"))
}

pub(crate) fn exception(error: Error) -> PyErr {
    let message = match error.spelled(as_keyword) {
        (message, Some(advice)) => format!("{message} ({advice})"),
        (message, None) => message,
    };
    match error.kind() {
        ErrorKind::Input | ErrorKind::Limit => PyValueError::new_err(message),
        ErrorKind::Io => PyOSError::new_err(message),
        ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

/// A result, and each warning's text and kind.
pub(crate) type Noted<T> = (T, Vec<(String, &'static str)>);

pub(crate) fn noted<T>((result, warnings): Warned<T>) -> Noted<T> {
    let kind = |warning: &Warning| match warning.kind() {
        WarningKind::NotConverged => "not converged",
        WarningKind::Renamed => "renamed",
        _ => "advice",
    };
    (result, warnings.iter().map(|warning| (warning.spelled(as_keyword), kind(warning))).collect())
}
