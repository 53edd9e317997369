//! Reads a call's options, and runs its job.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pythonize::Depythonizer;
use qgibbs::{Progress, Result};
use serde::de::DeserializeOwned;

use crate::messages::exception;

/// The options that a dict holds. A value of the wrong type is named in the error.
pub(crate) fn options<T: DeserializeOwned>(given: &Bound<PyAny>) -> PyResult<T> {
    serde_path_to_error::deserialize(&mut Depythonizer::from_object(given))
        .map_err(|fault| PyTypeError::new_err(fault.to_string()))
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
pub(crate) fn detached<T: Send + 'static>(
    py: Python,
    job: impl FnOnce(&dyn Progress) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    detached_sharing(py, |progress| job(progress.as_ref()))
}

/// As [`detached`], for a job that keeps its [`Progress`].
pub(crate) fn detached_sharing<T: Send + 'static>(
    py: Python,
    job: impl FnOnce(Arc<dyn Progress + Send>) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (stop, (sender, receiver)) = (Arc::new(Stop::default()), mpsc::channel());
    let (watched, receiver) = (stop.clone(), Mutex::new(receiver));
    std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(move || drop(sender.send(job(watched))))?;
    loop {
        match py
            .detach(|| receiver.lock().expect("one reader").recv_timeout(Duration::from_millis(50)))
        {
            Ok(result) => return result.map_err(exception),
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("qgibbs failed unexpectedly"));
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| stop.0.store(true, Ordering::Relaxed))?
            }
        }
    }
}
