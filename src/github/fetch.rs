//! Bringing a pull request into the checkout as git objects. Nothing of it is checked out.

use std::process::Command;
use std::time::Duration;

use base64::Engine;

use super::Runner;
use crate::error::{Error, Result};
use crate::git::{CommitId, Repo, Revision};
use crate::process;

const TIMEOUT: Duration = Duration::from_secs(15 * 60);
const HEADER_VARIABLE: &str = "DIFFPROOF_FETCH_HEADER";

pub(super) struct Origin<'a>(pub(super) &'a Runner);

impl Origin<'_> {
    /// The tip of a branch, with all of its history: a shallow clone has no merge base.
    pub(super) fn branch(&self, name: &str) -> Result<Revision> {
        let is_shallow = Repo::discover()?.common_dir().join("shallow").exists();
        let tracking = format!("refs/remotes/origin/{name}");
        self.fetch(&format!("+refs/heads/{name}:{tracking}"), is_shallow)?;
        Ok(Revision { name: name.to_owned(), ..Repo::discover()?.resolve(&tracking)? })
    }

    /// One exact commit. Not every server gives a commit by its id, so `references` are tried next.
    pub(super) fn commit(&self, id: &str, references: &[String]) -> Result<CommitId> {
        CommitId::from_hex(id.as_bytes()).map_err(|_| Error::git(format!("`{id}` is not a commit's id")))?;
        let mut error = Error::git(format!("commit {id} cannot be fetched from `origin`"));
        let mut sources = std::iter::once(id).chain(references.iter().map(String::as_str));
        loop {
            if let Some(commit) = Repo::discover()?.find(id) {
                return Ok(commit);
            }
            let Some(source) = sources.next() else { return Err(error) };
            if let Err(failure) = self.fetch(source, false) {
                error.notes = failure.notes;
            }
        }
    }

    fn fetch(&self, refspec: &str, unshallow: bool) -> Result<()> {
        let mut git = Command::new("git");
        if let Some(token) = &self.0.token {
            // The token is neither stored nor on the command line. The empty value drops one that checkout stored.
            let key = format!("http.{}/.extraheader", self.0.server_url);
            let credentials = base64::prelude::BASE64_STANDARD.encode(format!("x-access-token:{token}"));
            git.args(["-c", &format!("{key}="), &format!("--config-env={key}={HEADER_VARIABLE}")]);
            git.env(HEADER_VARIABLE, format!("Authorization: Basic {credentials}"));
        }
        git.args(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"]);
        git.args(unshallow.then_some("--unshallow")).args(["--", "origin", refspec]);
        let finished = process::run(git.env("GIT_TERMINAL_PROMPT", "0"), b"", TIMEOUT)?;
        if finished.succeeded() {
            return Ok(());
        }
        Err(Error::git(format!("`git fetch origin {refspec}` failed"))
            .note(finished.stderr.trim())
            .hint("run `actions/checkout` first, and give the job `contents: read`"))
    }
}
