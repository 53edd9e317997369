//! How a long job reports to its caller and learns that it should stop.

/// Watches a long job. The library never prints; a front end implements this instead.
pub(crate) trait Progress: Sync {
    /// The job has done `fraction` (0 to 1) of its work; `status` says where it stands.
    fn report(&self, _fraction: f64, _status: &str) {}

    /// Whether the job should stop early. Jobs ask often, from any thread, so keep it cheap.
    fn interrupted(&self) -> bool {
        false
    }
}

/// Reports nothing and never interrupts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Silent;

impl Progress for Silent {}
