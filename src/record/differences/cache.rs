//! The base's evidence, kept so that a second push does not pay for it again.
//!
//! It lasts for the day, since pages show dates, and an app's surroundings change. It is only ever compared with:
//! a failure is excused by nothing but a fresh run of the base.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::evidence::{Attempt, Failure, Manifest};
use crate::git::Snapshot;
use crate::plan::Workflow;
use crate::record::Recording;
use crate::record::writers::Writers;
use crate::{browser, digest};

const INDEX: &str = "run.json";

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::record) struct BaseRun {
    pub(in crate::record) attempt: Attempt,
    /// The host and port of the base's app.
    pub(in crate::record) origin: String,
    /// The failures of further runs.
    #[serde(skip)]
    pub(in crate::record) recounts: Vec<Vec<Failure>>,
}

pub(in crate::record) struct Cache<'a> {
    recording: &'a Recording<'a>,
    today: PathBuf,
    /// The digest of all that the base's workflows have in common.
    setting: String,
}

impl<'a> Cache<'a> {
    pub(in crate::record) fn new(recording: &'a Recording<'a>, base: &Snapshot, writers: &Writers) -> Self {
        let browser = browser::find().and_then(|path| Ok((fs_err::metadata(&path)?.modified()?, path))).ok();
        let secrets = Vec::from_iter(recording.secrets.iter().map(|name| std::env::var(name).ok()));
        let (tree, version) = (base.tree_digest(|_| true), env!("CARGO_PKG_VERSION"));
        // A page shows the data that other workflows have left.
        let writers = recording.workflows.iter().filter(|workflow| writers.includes(workflow));
        let data = Vec::from_iter(writers.map(|workflow| recipe(recording, workflow)));
        let setting = digest::of(&(tree, version, browser, secrets, recording.masks, recording.allow, data));
        let today =
            recording.home.cache.join("bases").join(jiff::Timestamp::now().strftime("%F").to_string());
        Self { recording, today, setting }
    }

    /// Copies the evidence to `dir`, if it is all there.
    pub(in crate::record) fn restore(&self, workflow: &Workflow, dir: &Path) -> Option<BaseRun> {
        let entry = self.entry(workflow);
        let (run, files): (BaseRun, Manifest) =
            serde_json::from_slice(&std::fs::read(entry.join(INDEX)).ok()?).ok()?;
        if files.first_damaged(&entry).is_some() {
            return None;
        }
        files.copy(&entry, dir).ok().map(|()| run)
    }

    pub(in crate::record) fn keep(&self, workflow: &Workflow, run: &BaseRun, dir: &Path) -> Result<()> {
        for day in fs_err::read_dir(self.recording.home.cache_dir("bases")?)?.flatten() {
            if day.path() != self.today {
                fs_err::remove_dir_all(day.path())?;
            }
        }
        let (entry, files) = (self.entry(workflow), Manifest::of(dir)?);
        files.copy(dir, &entry)?;
        Ok(fs_err::write(entry.join(INDEX), serde_json::to_vec(&(run, files))?)?)
    }

    fn entry(&self, workflow: &Workflow) -> PathBuf {
        self.today.join(digest::of(&(&self.setting, recipe(self.recording, workflow))))
    }
}

/// The digest of what a workflow does, with those that it needs.
fn recipe(Recording { plan, repo, .. }: &Recording, workflow: &Workflow) -> String {
    let recipes = plan.with_needs(workflow).map(|step| {
        let app = plan.apps.iter().map(|app| &app.config).find(|app| app.root == step.app);
        let read = |name: &String| std::fs::read(repo.root().ok()?.join(&step.app).join(name)).ok();
        let env_files = Vec::from_iter(app.iter().flat_map(|app| &app.env_files).map(read));
        let source = step.script.as_ref().map(|script| &script.source);
        (&step.id, &step.recipe, &step.route, source, step.timeout, app, env_files)
    });
    digest::of(&Vec::from_iter(recipes))
}
