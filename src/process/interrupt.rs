//! Ctrl-C as an error, so that whatever was started is still torn down.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};

use crate::error::{Error, Kind, Result};

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From here on the first signal makes `check_interrupt` fail, and a second one ends the process.
pub(crate) fn catch_interrupts() {
    static CAUGHT: Once = Once::new();
    CAUGHT.call_once(|| {
        for signal in signal_hook::consts::TERM_SIGNALS {
            // Where a handler cannot be set, the signal ends diffproof and the guardians clean up.
            let _ = signal_hook::flag::register_conditional_default(*signal, INTERRUPTED.clone());
            let _ = signal_hook::flag::register(*signal, INTERRUPTED.clone());
        }
    });
}

/// As a first signal does.
pub(crate) fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub(crate) fn check_interrupt() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        Err(Error::new(Kind::Interrupted, "interrupted"))
    } else {
        Ok(())
    }
}

/// Lets commands run again after an interrupt, for cleaning up.
pub(crate) fn despite_interrupt<T>(clean_up: impl FnOnce() -> T) -> T {
    let was_interrupted = INTERRUPTED.swap(false, Ordering::Relaxed);
    let result = clean_up();
    INTERRUPTED.fetch_or(was_interrupted, Ordering::Relaxed);
    result
}
