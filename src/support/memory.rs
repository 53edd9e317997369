//! Refusing a job that cannot have its memory, before an allocation aborts it.

use super::error::{Error, Result};

/// Fails unless the system would grant `bytes` more. `job` is the subject of the message.
pub(crate) fn check_room(bytes: usize, job: impl FnOnce() -> String) -> Result<()> {
    // The pages are never touched, so asking costs nothing.
    let mut probe = Vec::<u8>::new();
    let granted = probe.try_reserve_exact(bytes);
    std::hint::black_box(&probe);
    granted.map_err(|_| {
        let gigabytes = bytes as f64 / 1e9;
        Error::limit(format!(
            "{} needs about {gigabytes:.1} GB of memory, more than is free",
            job()
        ))
    })
}
