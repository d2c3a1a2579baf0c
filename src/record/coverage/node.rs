//! Asking the Node processes of an app what they have run.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::browser::{FunctionCounts, LIBRARY_MARKS, LoadedScript, StackFrame, without_lone_surrogates};
use crate::error::Result;
use crate::process::Bell;
use crate::text;

const PATIENCE: Duration = Duration::from_secs(10);
const PRELOAD: &str = "preload.cjs";

/// The folder through which `preload.cjs` reports.
pub(in crate::record) struct NodeProcesses(tempfile::TempDir);

/// What one thread has run since its last report.
#[derive(Deserialize)]
pub(super) struct Report {
    /// Whether it has ever had an HTTP request.
    pub(super) has_served: bool,
    pub(super) scripts: Vec<ScriptReport>,
    /// The app's own frames of each, by the id of their script.
    pub(super) throws: Vec<Vec<StackFrame>>,
}

#[derive(Deserialize)]
pub(super) struct ScriptReport {
    pub(super) id: String,
    /// Only in the first report with this id.
    pub(super) script: Option<LoadedScript>,
    pub(super) functions: Vec<FunctionCounts>,
}

impl NodeProcesses {
    pub(in crate::record) fn new() -> Result<Self> {
        let dir = tempfile::Builder::new().prefix("diffproof-v8-").tempdir()?;
        fs_err::write(dir.path().join(PRELOAD), include_str!("preload.cjs"))?;
        fs_err::write(dir.path().join("libraries"), serde_json::to_vec(&LIBRARY_MARKS)?)?;
        Ok(Self(dir))
    }

    /// Makes every Node process that `command` starts report here.
    pub(in crate::record) fn attach(&self, command: &mut Command) {
        let own = command.get_envs().find(|(name, _)| *name == "NODE_OPTIONS").and_then(|(_, value)| value);
        let options =
            own.map(ToOwned::to_owned).or_else(|| std::env::var_os("NODE_OPTIONS")).unwrap_or_default();
        let preload = self.0.path().join(PRELOAD);
        command.env("NODE_OPTIONS", format!("--require {preload:?} {}", options.display()).trim_end());
        // Code from that cache has no counters for its branches.
        command.env("NODE_DISABLE_COMPILE_CACHE", "1");
    }

    /// The reports that are new, each thread's in order, and whether every thread answered.
    pub(super) fn reports(&self) -> (Vec<Report>, bool) {
        let asked = self.files("sock").into_iter().filter_map(|path| Some((Bell::ring(&path).ok()?, path)));
        let deadline = Instant::now() + PATIENCE;
        let mut is_complete = true;
        for (bell, path) in asked.collect::<Vec<_>>() {
            if !bell.answered_within(deadline.saturating_duration_since(Instant::now())) {
                // A thread that waits for work without an event loop never answers, and is not asked again.
                let _ = std::fs::remove_file(&path);
                is_complete &= !path.to_string_lossy().ends_with("-0.sock");
            }
        }
        let read = |path: PathBuf| {
            let bytes = std::fs::read(&path).ok()?;
            std::fs::remove_file(path).ok()?;
            serde_json::from_str(&without_lone_surrogates(&text::decode(&bytes))).ok()
        };
        (self.files("json").into_iter().filter_map(read).collect(), is_complete)
    }

    fn files(&self, extension: &str) -> Vec<PathBuf> {
        let all = std::fs::read_dir(self.0.path()).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> =
            all.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
        files.sort();
        files
    }
}
