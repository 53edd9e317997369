//! What every command shares while it runs: the seed, warnings, the progress bar and Ctrl-C.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use indicatif::{ProgressBar, ProgressStyle};
use qgibbs_support::progress::Progress;
use qgibbs_support::warning::Warning;

use super::signals;
use super::spelling::{as_flag, escaped};

const BAR_STEPS: u64 = 1000;

pub(super) struct Session {
    pub(super) seed: u64,
    bar: OnceLock<ProgressBar>,
    warnings: Mutex<Vec<Warning>>,
    /// The program that runs the command as a call, and takes the place of the terminal.
    caller: Option<Arc<dyn Progress + Send>>,
}

impl Session {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, bar: OnceLock::new(), warnings: Mutex::default(), caller: None }
    }

    pub(super) fn for_caller(seed: u64, caller: Arc<dyn Progress + Send>) -> Self {
        Self { caller: Some(caller), ..Self::new(seed) }
    }

    pub(super) fn into_warnings(self) -> Vec<Warning> {
        self.warnings.into_inner().expect("no holder of the lock panics")
    }

    pub(super) fn warn(&self, warning: impl Into<Warning>) {
        let warning = warning.into();
        if self.caller.is_none() {
            let text = escaped(&warning.spelled(as_flag));
            let print = || drop(writeln!(std::io::stderr(), "warning: {text}"));
            self.bar.get().map_or_else(print, |bar| bar.suspend(print));
        }
        self.warnings.lock().expect("no holder of the lock panics").push(warning);
    }

    /// Every warning so far, for a page to repeat.
    pub(super) fn warnings(&self) -> Vec<String> {
        let warnings = self.warnings.lock().expect("no holder of the lock panics");
        warnings.iter().map(|warning| warning.spelled(as_flag)).collect()
    }

    pub(super) fn warn_all(&self, warnings: impl IntoIterator<Item = impl Into<Warning>>) {
        warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    /// From now on Ctrl-C asks the job to stop, through [`Progress::interrupted`], and only a
    /// second Ctrl-C ends the process. Call it before a job that asks, or before writing files.
    pub(super) fn catch_interrupts(&self) {
        if self.caller.is_none() {
            signals::catch_interrupts();
        }
    }

    /// Whether a model may be saved at `path`. That of an interrupted run replaces no other.
    pub(super) fn may_replace(&self, path: &Path) -> bool {
        let is_kept = self.interrupted() && path.is_file();
        if is_kept {
            self.warn(format!("the run was interrupted, so {} is left as it was", path.display()));
        }
        !is_kept
    }

    pub(super) fn clear_progress(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}

impl Progress for Session {
    fn report(&self, fraction: f64, status: &str) {
        if let Some(caller) = &self.caller {
            return caller.report(fraction, status);
        }
        // The bar draws on standard error, and only when that is a terminal.
        let bar = self.bar.get_or_init(|| {
            let style = ProgressStyle::with_template("{bar:30} {elapsed} {wide_msg}");
            ProgressBar::new(BAR_STEPS).with_style(style.expect("the template is fixed"))
        });
        bar.set_position((fraction.clamp(0.0, 1.0) * BAR_STEPS as f64) as u64);
        bar.set_message(escaped(status));
    }

    fn interrupted(&self) -> bool {
        self.caller.as_ref().map_or_else(signals::is_interrupted, |caller| caller.interrupted())
    }
}
