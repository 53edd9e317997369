//! What the program does when it is told to stop.

use std::sync::atomic::{AtomicBool, Ordering};

use qgibbs_support::files;

/// The exit code after Ctrl-C, as a shell gives it.
pub(super) const INTERRUPTED_CODE: u8 = 130;

static IS_CAUGHT: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C remove unfinished output and end the process, until [`catch_interrupts`].
pub(super) fn exit_on_interrupt() {
    // Where no handler can be set, Ctrl-C simply keeps its usual meaning.
    let _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) || !IS_CAUGHT.load(Ordering::Relaxed) {
            files::remove_temporaries();
            std::process::exit(INTERRUPTED_CODE.into());
        }
    });
}

/// From now on the first Ctrl-C only sets [`is_interrupted`], and the second ends the process.
pub(super) fn catch_interrupts() {
    IS_CAUGHT.store(true, Ordering::Relaxed);
}

pub(super) fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Makes SIGTERM remove unfinished output before it ends the process. A limit on file sizes then
/// fails the write that passes it, where its signal would end the process too.
pub(super) fn clean_up_on_termination() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGTERM, SIGXFSZ};
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGTERM, SIGXFSZ]) else {
            return;
        };
        std::thread::spawn(move || {
            if signals.forever().any(|signal| signal == SIGTERM) {
                files::remove_temporaries();
                let _ = signal_hook::low_level::emulate_default_handler(SIGTERM);
            }
        });
    }
}
