//! The extension module behind the Python package. Results cross as JSON, circuits as OpenQASM.

mod circuits;
mod learning;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use clap::ValueEnum;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;

use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error
            .advice()
            .map_or_else(|| error.to_string(), |advice| format!("{error} ({advice})"));
        match error.kind() {
            ErrorKind::Input | ErrorKind::Limit => PyValueError::new_err(message),
            ErrorKind::Io => PyOSError::new_err(message),
            ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
            ErrorKind::Internal => PyRuntimeError::new_err(message),
        }
    }
}

#[derive(Default)]
struct Stop(AtomicBool);

impl Progress for Stop {
    fn interrupted(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Runs `job` on a thread of its own with the GIL released. Ctrl-C raises at once, and tells the
/// job to stop.
fn detached<T: Send + 'static>(
    py: Python,
    job: impl FnOnce(&dyn Progress) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (stop, (sender, receiver)) = (Arc::new(Stop::default()), mpsc::channel());
    let (watched, receiver) = (stop.clone(), Mutex::new(receiver));
    std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(move || drop(sender.send(job(watched.as_ref()))))?;
    loop {
        match py
            .detach(|| receiver.lock().expect("one reader").recv_timeout(Duration::from_millis(50)))
        {
            Ok(result) => return Ok(result?),
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("qgibbs failed unexpectedly"));
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| stop.0.store(true, Ordering::Relaxed))?
            }
        }
    }
}

/// A choice spelled as on the command line.
fn choice<T: ValueEnum>(parameter: &str, spelled: &str) -> Result<T> {
    T::from_str(spelled, true).map_err(|_| {
        let known: Vec<String> = T::value_variants()
            .iter()
            .filter_map(T::to_possible_value)
            .map(|v| v.get_name().into())
            .collect();
        Error::input(format!("{parameter} must be one of {}, not '{spelled}'", known.join(", ")))
    })
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|cause| Error::internal(format!("cannot write JSON: {cause}")))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::circuits::{compile, count, optimize, simulate};
    #[pymodule_export]
    use super::learning::{anneal, scores, select, train};
}
