//! Making and checking signatures with `ssh-keygen -Y`, as git does.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::statement::Note;
use crate::error::{Error, Result};
use crate::git::{Repo, Snapshot};
use crate::{process, text};

/// The first that exists counts.
const SIGNERS_FILES: [&str; 2] = [".diffproof/allowed_signers", "allowed_signers"];
const PROGRAM: &str = "ssh-keygen";
const CHECK_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Key {
    program: PathBuf,
    source: KeySource,
}

enum KeySource {
    File(PathBuf),
    /// A public key, whose private half is in the SSH agent.
    Agent(String),
}

impl Key {
    /// `diffproof.signingKey`, else the key with which git signs, unless that is a GPG key.
    pub(super) fn configured(repo: &Repo) -> Result<Self> {
        let hint = "name one with `git config diffproof.signingKey ~/.ssh/id_ed25519`";
        let (name, value) = ["diffproof.signingKey", "user.signingKey"]
            .into_iter()
            .find_map(|name| Some((name, repo.config(name)?)))
            .ok_or_else(|| Error::config("`--sign` needs an SSH key").hint(hint))?;
        let source = match (value.strip_prefix("key::"), repo.config_path(name)?) {
            (Some(public), _) => KeySource::Agent(public.to_owned()),
            (_, Some(path)) if path.is_file() => KeySource::File(path),
            _ if value.starts_with("ssh-") => KeySource::Agent(value),
            _ => {
                return Err(
                    Error::config(format!("`{name}` is `{value}`, which is not an SSH key")).hint(hint)
                );
            }
        };
        Ok(Self { program: repo.config_path("gpg.ssh.program")?.unwrap_or_else(|| PROGRAM.into()), source })
    }

    pub(super) fn sign(&self, namespace: &str, message: &str) -> Result<String> {
        let dir = tempfile::tempdir()?;
        let (file, public) = (dir.path().join("statement"), dir.path().join("key.pub"));
        fs_err::write(&file, message)?;
        let mut command = Command::new(&self.program);
        command.args(["-Y", "sign", "-n", namespace, "-f"]);
        match &self.source {
            KeySource::File(path) => command.arg(path),
            KeySource::Agent(key) => fs_err::write(&public, key).map(|()| command.arg(&public).arg("-U"))?,
        };
        // It keeps the terminal, and has no time limit: it may ask for a passphrase or a touch.
        let status = command.arg("-q").arg(&file).stdout(Stdio::null()).status().map_err(|error| {
            Error::config(format!("could not start `{}`: {error}", self.program.display()))
                .hint("install OpenSSH 8.2 or later")
        })?;
        if !status.success() {
            return Err(Error::config(format!("`{}` did not sign ({status})", self.program.display())));
        }
        Ok(text::with_lf(&fs_err::read_to_string(file.with_extension("sig"))?))
    }
}

/// The text of an `allowed_signers` file, in OpenSSH's format.
pub(super) struct AllowedSigners(String);

impl AllowedSigners {
    /// From the tip of the base. Until that has such a file, from the one that git's configuration names.
    pub(super) fn of(repo: &Repo, tip: &Snapshot) -> Result<Option<Self>> {
        if let Some(listed) = SIGNERS_FILES.iter().find_map(|path| tip.text(path).transpose()) {
            return Ok(Some(Self(listed?)));
        }
        let listed = repo.config_path("diffproof.allowedSigners")?.map(fs_err::read).transpose()?;
        Ok(listed.map(|bytes| Self(text::with_lf(&text::decode(&bytes)))))
    }

    /// Who signed the note, or why its signature does not count.
    pub(super) fn check(&self, note: &Note) -> Result<Checked> {
        let dir = tempfile::tempdir()?;
        fs_err::write(dir.path().join("signers"), &self.0)?;
        fs_err::write(dir.path().join("signature"), &note.signature)?;
        let keygen = |args: &[&str]| {
            let mut command = Command::new(PROGRAM);
            command.current_dir(dir.path()).args(["-s", "signature", "-Y"]).args(args);
            let finished = process::run(&mut command, note.line.as_bytes(), CHECK_TIMEOUT)?;
            // A check that never ended must not read as a bad signature, which would drop a revocation.
            let ended = finished.status.and_then(|status| status.code());
            ended.map(|_| finished).ok_or_else(|| Error::config(format!("`{PROGRAM}` did not finish")))
        };
        let namespace = note.statement.act.namespace();
        let listed = keygen(&["find-principals", "-f", "signers"])?.stdout;
        for person in listed.lines() {
            if keygen(&["verify", "-f", "signers", "-n", namespace, "-I", person])?.succeeded() {
                return Ok(Checked::By(person.to_owned()));
            }
        }
        Ok(match listed.lines().next() {
            _ if !keygen(&["check-novalidate", "-n", namespace])?.succeeded() => Checked::Broken,
            Some(person) => Checked::OutOfScope(person.to_owned()),
            None => Checked::Unlisted,
        })
    }
}

pub(super) enum Checked {
    By(String),
    Broken,
    /// The key is not in the file, or has expired.
    Unlisted,
    /// This person's key is listed for other namespaces.
    OutOfScope(String),
}

impl Checked {
    /// Why the note does not count, as a sentence. None if it does.
    pub(super) fn objection(&self, note: &Note) -> Option<String> {
        let act = note.statement.act;
        let why = match self {
            Self::By(_) => return None,
            Self::Broken => "its signature does not match it".to_owned(),
            Self::Unlisted => "its key is not in the base's `allowed_signers`, or has expired".to_owned(),
            Self::OutOfScope(person) => {
                format!("the base's `allowed_signers` does not give {person} `{}`", act.namespace())
            }
        };
        Some(format!("A signed {} does not count: {why}.", note.statement.noun()))
    }
}
