//! Permissions and links.

use std::io;
use std::path::{Path, PathBuf};

use windows_sys::Win32::Foundation::ERROR_PRIVILEGE_NOT_HELD;

use super::security::Private;

/// Without the `\\?\` in front where that is the same file, since git, Node and shells stumble over it.
pub(crate) fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    Ok(dunce::simplified(&fs_err::canonicalize(path)?).to_owned())
}

/// Git's shell goes by a file's first line.
pub(crate) fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    // A link is followed only if it has backslashes, and is of its target's kind.
    let target: PathBuf = target.components().collect();
    let made = if link.with_file_name(&target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    };
    made.map_err(|error| {
        let is_forbidden = error.raw_os_error() == Some(ERROR_PRIVILEGE_NOT_HELD as i32);
        let cure = if is_forbidden { "; turn on Developer Mode in Windows' settings" } else { "" };
        io::Error::new(error.kind(), format!("could not make the link `{}`: {error}{cure}", link.display()))
    })
}

/// Creates a folder that only this user can enter, or makes sure that the one there is such a folder.
pub(crate) fn private_dir(dir: &Path) -> io::Result<()> {
    fs_err::create_dir_all(dir)?;
    if !fs_err::symlink_metadata(dir)?.is_dir() {
        return Err(io::Error::other(format!("{} is not a folder of yours", dir.display())));
    }
    let applied = Private::new()?.apply_to(dir);
    applied.map_err(|error| {
        io::Error::new(error.kind(), format!("could not make {} private: {error}", dir.display()))
    })
}
