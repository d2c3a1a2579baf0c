//! Permissions and links.

use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

pub(crate) use fs_err::canonicalize as real_path;

pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
    set_mode(path, 0o755)
}

pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(target, link)
}

/// Creates a folder that only this user can enter, or makes sure that the one there is such a folder.
pub(crate) fn private_dir(dir: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    let found = fs_err::symlink_metadata(dir)?;
    if !found.is_dir() || found.uid() != super::user() {
        return Err(io::Error::other(format!("{} is not a folder of yours", dir.display())));
    }
    set_mode(dir, 0o700)
}

pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs_err::set_permissions(path, PermissionsExt::from_mode(mode))
}
