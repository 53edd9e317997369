//! How a long job reports to its caller and learns that it should stop.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Watches a long job. The library never prints; a front end implements this instead.
pub trait Progress: Sync {
    /// The job has done `fraction` (0 to 1) of its work; `status` says where it stands.
    fn report(&self, _fraction: f64, _status: &str) {}

    /// Whether the job should stop early. Jobs ask often, from any thread, so keep it cheap.
    fn interrupted(&self) -> bool {
        false
    }
}

/// Reports nothing and never interrupts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Progress for Silent {}

/// Counts finished parallel tasks. As a task's own [`Progress`] it passes on only interruptions.
pub struct Tasks<'a> {
    done: AtomicUsize,
    tasks: usize,
    status: &'a str,
    progress: &'a dyn Progress,
}

impl<'a> Tasks<'a> {
    pub fn new(tasks: usize, status: &'a str, progress: &'a dyn Progress) -> Self {
        Self { done: 0.into(), tasks, status, progress }
    }

    pub fn advance(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        self.progress.report(done as f64 / self.tasks as f64, self.status);
    }
}

impl Progress for Tasks<'_> {
    fn interrupted(&self) -> bool {
        self.progress.interrupted()
    }
}
