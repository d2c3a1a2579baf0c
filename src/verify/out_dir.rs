//! The folder that a run writes to. diffproof deletes only what it put there itself.

use std::path::{Path, PathBuf};

use super::Case;
use crate::error::{Error, Result};
use crate::evidence::{LCOV_FILE, MAP_PATCH_FILE, REPORT_FILE, RESULTS_FILE};

/// Lists the workflow folders that diffproof made.
const OWNED_LIST: &str = ".diffproof";

pub(super) struct OutDir {
    pub(super) path: PathBuf,
}

impl OutDir {
    pub(super) fn prepare(case: &Case, wanted: Option<&Path>) -> Result<Self> {
        let Some(wanted) = wanted else {
            let prefix = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-").to_string();
            return Ok(Self {
                path: tempfile::Builder::new()
                    .prefix(&prefix)
                    .tempdir_in(case.comparison.home.data_dir("runs")?)?
                    .keep(),
            });
        };
        fs_err::create_dir_all(wanted)
            .map_err(|error| Error::from(error).hint("name a folder that you can write to with `--out`"))?;
        let path = crate::process::real_path(wanted)?;
        if let Some(inside) = case.comparison.repo.root().ok().and_then(|root| path.strip_prefix(root).ok()) {
            if !case.comparison.head.under(&inside.to_string_lossy().replace('\\', "/")).is_empty() {
                return Err(Error::usage(format!(
                    "`--out {}` holds files of the repository",
                    wanted.display()
                ))
                .hint("name a new folder"));
            }
            // Otherwise the evidence would change the tree that it is about.
            fs_err::write(path.join(".gitignore"), "*\n")?;
        }
        Ok(Self { path })
    }

    /// Removes an earlier run's results and folders, except those in `kept`, and claims the folders in `needed`.
    pub(super) fn clear(&self, needed: &[&str], kept: &[&str]) -> Result<()> {
        let list = self.path.join(OWNED_LIST);
        let owned = fs_err::read_to_string(&list).unwrap_or_default();
        let is_folder_name = |name: &&str| !name.is_empty() && !name.contains(['/', '\\', '.']);
        let owned: Vec<&str> = owned.lines().filter(is_folder_name).collect();
        if let Some(taken) = needed.iter().find(|name| !owned.contains(name) && self.path.join(name).exists())
        {
            return Err(Error::usage(format!(
                "{} is in the way, and diffproof did not make it",
                self.path.join(taken).display()
            ))
            .hint("name an empty folder with `--out`"));
        }
        for file in [RESULTS_FILE, REPORT_FILE, LCOV_FILE, MAP_PATCH_FILE, "junit.xml"]
            .map(|name| self.path.join(name))
            .iter()
            .filter(|file| file.exists())
        {
            fs_err::remove_file(file)?;
        }
        for dir in owned
            .iter()
            .filter(|name| !kept.contains(name))
            .map(|name| self.path.join(name))
            .filter(|dir| dir.exists())
        {
            fs_err::remove_dir_all(dir)?;
        }
        Ok(fs_err::write(list, needed.join("\n"))?)
    }
}
