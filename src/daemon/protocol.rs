//! What a client and the daemon say to each other: one request, then replies, each a line of JSON.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::evidence::Failure;
use crate::home::Home;
use crate::process;
use crate::sandbox::AppAccess;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum BrowserChoice {
    Launch {
        program: PathBuf,
        headed: bool,
    },
    /// The address of one that the user started.
    Connect(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RunRequest {
    /// For messages.
    pub(crate) path: String,
    pub(crate) source: String,
    pub(crate) timeout: Duration,
    pub(crate) app: AppAccess,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Request {
    Run {
        script: RunRequest,
        browser: BrowserChoice,
    },
    Step {
        script: RunRequest,
        session: String,
        name: String,
    },
    /// Its journal has been written already.
    OpenSession {
        id: String,
        app: AppAccess,
    },
    CloseSession(String),
    Stop,
}

/// The first line. It has the same shape in every version, so that any daemon can see that it is out of date.
#[derive(Serialize, Deserialize)]
pub(super) struct Envelope {
    pub(super) build: String,
    pub(super) request: Box<serde_json::value::RawValue>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RunReport {
    pub(crate) failures: Vec<Failure>,
    /// What the built-in checks found during a session's step, for which the session will fail.
    pub(crate) findings: Vec<Failure>,
    pub(crate) assertions: usize,
    pub(crate) screenshot: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    /// The request will be served. Until this comes, it is safe to send again.
    Accepted,
    Print {
        is_error: bool,
        text: String,
    },
    Done(RunReport),
    Failed(Error),
}

/// Tells one build of the program from another.
pub(super) fn build() -> Result<String> {
    let file = fs_err::metadata(process::own_executable()?)?;
    Ok(format!("{} {:?}", file.len(), file.modified()?))
}

/// The daemon's own folder, which only its user can enter.
pub(super) fn daemon_dir(home: &Home) -> Result<PathBuf> {
    let dir = home.data_dir("daemon")?;
    process::private_dir(&dir)?;
    Ok(dir)
}
