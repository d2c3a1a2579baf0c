//! The `git` command, for the few writes that a user asks for, and the settings that go with them.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::Repo;
use crate::error::{Error, Result};
use crate::process;

const TIMEOUT: Duration = Duration::from_secs(60);

impl Repo {
    /// Every value of a key that may be repeated.
    pub(crate) fn config_values(&self, key: &str) -> Vec<String> {
        let values = self.objects.with(|repo| repo.config_snapshot().plumbing().strings(key));
        values.into_iter().flatten().map(|value| value.to_string()).collect()
    }

    /// A path from the configuration, with `~` expanded.
    pub(crate) fn config_path(&self, key: &str) -> Result<Option<PathBuf>> {
        Ok(self.objects.with(|repo| repo.config_snapshot().trusted_path(key))?)
    }

    /// Sets a key in the repository's own configuration, or removes it.
    pub(crate) fn set_config(&self, key: &str, value: Option<&str>) -> Result<()> {
        // Setting it first lets a key that was never there be removed without an error.
        run(&["config", "--local", "--replace-all", key, value.unwrap_or_default()], b"")?;
        if value.is_none() {
            run(&["config", "--local", "--unset-all", key], b"")?;
        }
        Ok(())
    }

    /// The folder that git runs hooks from, `core.hooksPath` included.
    pub(crate) fn hooks_dir(&self) -> Result<PathBuf> {
        Ok(run(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"], b"")?.into())
    }
}

/// Runs git in the current folder, and gives what it printed.
pub(super) fn run(args: &[&str], input: &[u8]) -> Result<String> {
    let finished = process::run(Command::new("git").args(args), input, TIMEOUT)?;
    if !finished.succeeded() {
        return Err(Error::git(format!("`git {}` failed", args.join(" "))).note(finished.stderr));
    }
    Ok(finished.stdout.trim_end_matches('\n').to_owned())
}
