//! The system calls. Both sides give the same names, and use nothing else of this crate, so that
//! `scripts/check-targets --platform` can check them alone.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod native;

pub(crate) use native::*;

/// Whether names such as `CON` and `a:b` mean something else than a file.
pub(crate) const HAS_DEVICE_NAMES: bool = cfg!(windows);
/// The key that is held to copy, paste or select all.
pub(crate) const SHORTCUT_KEY: &str = if cfg!(target_os = "macos") { "Meta" } else { "Control" };

/// A relative path as git and URLs write it.
pub(crate) fn with_slashes(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
