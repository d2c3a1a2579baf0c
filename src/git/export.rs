//! Writing a snapshot's files to a folder outside the repository.

use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use super::{File, Mode, Snapshot};
use crate::error::{Error, Result};

impl Snapshot {
    pub(crate) fn export(&self, dir: &Path) -> Result<()> {
        self.files().iter().try_for_each(|file| self.export_file(file, dir))
    }

    /// Writes one file below `dir`, replacing what is there, and never through a link.
    pub(crate) fn export_file(&self, file: &File, dir: &Path) -> Result<()> {
        let target = self.place(file, dir)?;
        if target.symlink_metadata().is_ok_and(|existing| !existing.is_dir()) {
            fs_err::remove_file(&target)?;
        }
        let content = self.content_of_any_size(file)?;
        match file.mode {
            Mode::Submodule => fs_err::create_dir_all(&target)?,
            Mode::Symlink => crate::process::symlink(&content.to_path_lossy(), &target)?,
            Mode::File => fs_err::write(&target, content)?,
            Mode::Executable => {
                fs_err::write(&target, content)?;
                crate::process::make_executable(&target)?;
            }
        }
        Ok(())
    }

    /// Creates the file's folders. A tree can be forged, so each name is checked as `git checkout` would.
    fn place(&self, file: &File, dir: &Path) -> Result<PathBuf> {
        let rules = gix::validate::path::component::Options {
            protect_windows: crate::process::HAS_DEVICE_NAMES,
            ..Default::default()
        };
        let mut target = dir.to_owned();
        for name in self.raw_name(file).split_str("/") {
            let in_link = target != dir && target.is_symlink();
            if in_link || gix::validate::path::component(name.as_bstr(), None, rules).is_err() {
                return Err(Error::git(format!("`{}` cannot be checked out safely", file.path)));
            }
            fs_err::create_dir_all(&target)?;
            target.push(name.to_path_lossy());
        }
        Ok(target)
    }
}
