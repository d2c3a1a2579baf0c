//! What a GitHub Actions runner tells a step through its variables, and the files that it reads back.

use std::io::Write;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::home::Home;

const EVIDENCE_FOLDER: &str = "diffproof-evidence";

/// Tokens, and the files through which one step sets up the next.
const NOT_FOR_THE_BRANCH: [&str; 10] = [
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_URL",
    "GITHUB_ENV",
    "GITHUB_OUTPUT",
    "GITHUB_PATH",
    "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY",
];

pub(crate) struct Runner {
    /// As `owner/name`.
    pub(super) repository: String,
    pub(super) api_url: String,
    pub(super) server_url: String,
    pub(super) token: Option<String>,
    pub(super) event_name: String,
    pub(super) event_path: PathBuf,
    pub(super) run_id: Option<String>,
    /// A person pressed "Re-run".
    pub(super) is_rerun: bool,
    temp: Option<PathBuf>,
    output: Option<PathBuf>,
    summary: Option<PathBuf>,
}

impl Runner {
    /// Reads the variables, and removes those that the branch's code must not inherit.
    ///
    /// # Safety
    ///
    /// No other thread may be running.
    pub(crate) unsafe fn take_from_environment() -> Result<Self> {
        let url = |name, default: &str| {
            variable(name).as_deref().unwrap_or(default).trim_end_matches('/').to_owned()
        };
        let runner = Self {
            repository: required("GITHUB_REPOSITORY")?,
            api_url: url("GITHUB_API_URL", "https://api.github.com"),
            server_url: url("GITHUB_SERVER_URL", "https://github.com"),
            token: variable("GITHUB_TOKEN").or_else(|| variable("GH_TOKEN")),
            event_name: required("GITHUB_EVENT_NAME")?,
            event_path: required("GITHUB_EVENT_PATH")?.into(),
            run_id: variable("GITHUB_RUN_ID"),
            is_rerun: variable("GITHUB_RUN_ATTEMPT").is_some_and(|attempt| attempt != "1"),
            temp: variable("RUNNER_TEMP").map(Into::into),
            output: variable("GITHUB_OUTPUT").map(Into::into),
            summary: variable("GITHUB_STEP_SUMMARY").map(Into::into),
        };
        for name in NOT_FOR_THE_BRANCH {
            // SAFETY: the caller promises that nothing else reads the environment meanwhile.
            unsafe { std::env::remove_var(name) };
        }
        Ok(runner)
    }

    pub(super) fn run_url(&self) -> Option<String> {
        Some(format!("{}/{}/actions/runs/{}", self.server_url, self.repository, self.run_id.as_ref()?))
    }

    /// Where `record` writes and `publish` reads, unless `--out` says otherwise.
    pub(super) fn evidence_dir(&self) -> Result<PathBuf> {
        let parent = self.temp.clone().map_or_else(|| Home::locate().map(|home| home.data), Ok)?;
        Ok(parent.join(EVIDENCE_FOLDER))
    }

    pub(super) fn set_output(&self, name: &str, value: impl ToString) -> Result<()> {
        append(&self.output, &format!("{name}={}\n", value.to_string().replace(['\r', '\n'], " ")))
    }

    pub(super) fn add_summary(&self, markdown: &str) -> Result<()> {
        append(&self.summary, markdown)
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn required(name: &str) -> Result<String> {
    variable(name).ok_or_else(|| {
        Error::usage(format!("{name} is not set: `diffproof github` runs inside GitHub Actions")).hint(
            "`diffproof init --github` shows the workflows; on your own machine, use `diffproof verify`",
        )
    })
}

fn append(file: &Option<PathBuf>, text: &str) -> Result<()> {
    let Some(file) = file else { return Ok(()) };
    Ok(fs_err::OpenOptions::new().create(true).append(true).open(file)?.write_all(text.as_bytes())?)
}
