//! Refusing a job that cannot have its memory, before an allocation aborts it.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, get_current_pid};

use super::error::{Error, Result};

/// Asking the system takes longer than a job this small, which any machine can hold.
const ALWAYS_FITS: usize = 1 << 24;

/// Fails unless the process has room for `bytes` more. `job` is the subject of the message.
pub fn check_room(bytes: usize, job: impl FnOnce() -> String) -> Result<()> {
    if bytes <= ALWAYS_FITS || room().is_none_or(|room| bytes as u64 <= room) {
        return Ok(());
    }
    let gigabytes = bytes as f64 / 1e9;
    Err(Error::limit(format!(
        "{} needs about {gigabytes:.1} GB of memory, more than is free",
        job()
    )))
}

/// What this process has left of the machine's or container's memory, and of its address space.
pub fn room() -> Option<u64> {
    let (mut system, id) = (System::new().ok()?, get_current_pid().ok()?);
    system.refresh_memory();
    let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory_only);
    let process = system.process(id)?;
    let memory = system.cgroup_limits().map_or(system.total_memory(), |group| group.total_memory);
    let unused = (memory + system.total_swap()).saturating_sub(process.memory());
    #[cfg(unix)]
    if let Some(addresses) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        return Some(unused.min(addresses.saturating_sub(process.virtual_memory())));
    }
    Some(unused)
}
