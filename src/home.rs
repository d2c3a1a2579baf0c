//! Where diffproof keeps its state, which is never inside a repository.

use std::path::PathBuf;

use etcetera::BaseStrategy;

use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) struct Home {
    /// The ledger, evidence and sessions.
    pub(crate) data: PathBuf,
    /// What can be deleted at any time.
    pub(crate) cache: PathBuf,
}

impl Home {
    /// Names the folders without creating them.
    pub(crate) fn locate() -> Result<Self> {
        if let Some(home) = std::env::var_os("DIFFPROOF_HOME").filter(|home| !home.is_empty()) {
            return Ok(Self::at(std::path::absolute(home)?));
        }
        let platform = etcetera::choose_base_strategy().map_err(|error| {
            Error::config(error.to_string()).hint("set DIFFPROOF_HOME to a folder for diffproof's state")
        })?;
        Ok(Self {
            data: platform.data_dir().join("diffproof"),
            cache: platform.cache_dir().join("diffproof"),
        })
    }

    pub(crate) fn at(data: PathBuf) -> Self {
        Self { cache: data.join("cache"), data }
    }

    /// A folder of the state, created if need be.
    pub(crate) fn data_dir(&self, name: &str) -> Result<PathBuf> {
        create(self.data.join(name))
    }

    /// A folder of the cache, created if need be.
    pub(crate) fn cache_dir(&self, name: &str) -> Result<PathBuf> {
        create(self.cache.join(name))
    }
}

fn create(dir: PathBuf) -> Result<PathBuf> {
    fs_err::create_dir_all(&dir)
        .map_err(|error| Error::from(error).hint("set DIFFPROOF_HOME to a folder that you can write to"))?;
    Ok(dir)
}
