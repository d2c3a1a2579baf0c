//! Chromium: its protocol, pages, input and capture.

use std::path::PathBuf;

use crate::error::{Error, Result};

/// The browser that `DIFFPROOF_BROWSER` names, else the first on PATH.
pub(crate) fn find() -> Result<PathBuf> {
    which::which(std::env::var_os("DIFFPROOF_BROWSER").unwrap_or("chromium".into())).map_err(|_| {
        Error::browser("no browser was found").hint("install Chromium, or set DIFFPROOF_BROWSER")
    })
}
