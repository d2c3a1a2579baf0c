//! Where diffproof keeps its state, which is never inside a repository.

use std::path::PathBuf;

use etcetera::BaseStrategy;

use crate::error::{Error, Kind, Result};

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

    /// A file for commands to take turns on. The system frees a killed one's lock.
    pub(crate) fn lock_file(&self, name: &str) -> Result<std::fs::File> {
        Ok(fs_err::File::create(self.data_dir("locks")?.join(name)).map_err(unwritable)?.into_file())
    }

    /// A folder of the cache, created if need be.
    pub(crate) fn cache_dir(&self, name: &str) -> Result<PathBuf> {
        create(self.cache.join(name))
    }
}

fn create(dir: PathBuf) -> Result<PathBuf> {
    fs_err::create_dir_all(&dir).map_err(unwritable)?;
    Ok(dir)
}

fn unwritable(error: std::io::Error) -> Error {
    Error::caused_by(Kind::Io, &error).hint("set DIFFPROOF_HOME to a folder that you can write to")
}
