//! Starting the app, and running workflows against it.

mod address;
mod app;
mod base;
mod blame;
mod command;
mod coverage;
mod differences;
mod environment;
mod export;
mod head;
mod job;
mod packages;
mod schedule;
mod stacks;
mod stage;
mod static_site;
mod watch;
pub(crate) mod workflow;
mod writers;

use std::path::Path;

pub(crate) use coverage::map_patch;
pub(crate) use environment::check_secrets;
pub(crate) use export::Export;
pub(crate) use job::Job;

use crate::config::{Allow, Policy};
use crate::error::Result;
use crate::evidence::{Step, WorkflowResult};
use crate::git::{Repo, Snapshot};
use crate::home::Home;
use crate::plan::{Plan, Workflow};

/// One recording of some of a plan's workflows.
pub(crate) struct Recording<'a> {
    pub(crate) plan: &'a Plan,
    /// With all that they need, most urgent first.
    pub(crate) workflows: Vec<&'a Workflow>,
    pub(crate) repo: &'a Repo,
    pub(crate) home: &'a Home,
    pub(crate) head: &'a Snapshot,
    /// The revision to compare with, and its name.
    pub(crate) base: Option<(&'a Snapshot, &'a str)>,
    pub(crate) changes: &'a [crate::git::Change],
    /// Whether a run may rewrite a file.
    pub(crate) is_regenerated: &'a (dyn Fn(&str) -> bool + Sync),
    pub(crate) secrets: &'a [String],
    pub(crate) allow: &'a [Allow],
    pub(crate) masks: &'a [String],
    pub(crate) policy: &'a Policy,
    /// An app that is already running.
    pub(crate) base_url: Option<&'a url::Url>,
    pub(crate) jobs: usize,
    pub(crate) headed: bool,
    pub(crate) out: &'a Path,
    /// Keeps what has happened so far, in case the run is killed.
    pub(crate) journal: &'a (dyn Fn(Entry) -> Result<()> + Sync),
    pub(crate) progress: Progress<'a>,
}

pub(crate) enum Entry<'a> {
    Started(&'a Workflow),
    /// A retry, or a comparison with the base, is still to come.
    Attempted(&'a WorkflowResult),
    Settled(&'a WorkflowResult),
}

pub(crate) type Progress<'a> = &'a (dyn Fn(Event) + Sync);

pub(crate) enum Event<'a> {
    Doing(String),
    Warning(String),
    Step(&'a str, &'a Step),
    Retrying(&'a WorkflowResult),
    Settled(&'a WorkflowResult),
}

#[derive(Default)]
pub(crate) struct Recorded {
    /// Files that changed during the run, which therefore proves nothing.
    pub(crate) changed_files: Vec<String>,
    pub(crate) notes: Vec<String>,
}

impl Recording<'_> {
    /// The results go to the journal.
    pub(crate) fn run(&self) -> Result<Recorded> {
        let needs_browser = self.workflows.iter().any(|workflow| workflow.command.is_none());
        let recorder = needs_browser.then(|| workflow::Recorder::launch(self.headed)).transpose()?;
        let watch = watch::Watch::new(self);
        let (unsettled, writers) = watch.during(|| head::record(self, recorder.as_ref(), &watch))?;
        let changed_files = watch.changed_files()?;
        if !changed_files.is_empty() {
            return Ok(Recorded { changed_files, notes: Vec::new() });
        }
        Ok(Recorded { changed_files, notes: base::settle(self, recorder.as_ref(), unsettled, &writers)? })
    }

    fn settle(&self, result: &mut WorkflowResult) -> Result<()> {
        use crate::evidence::{Failure, FailureKind, Manifest};
        let is_news = result.status == crate::evidence::Status::NotRun;
        result.files = Manifest::of(&self.out.join(&result.dir))?;
        if result.attempt.passed() && !result.files.is_complete() {
            result
                .attempt
                .failures
                .push(Failure::new(FailureKind::NoEvidence, "the workflow left no evidence"));
        }
        result.settle();
        (self.journal)(Entry::Settled(result))?;
        if is_news {
            (self.progress)(Event::Settled(result));
        }
        Ok(())
    }
}

impl Workflow {
    /// Its result before it has run.
    pub(crate) fn not_run(&self) -> WorkflowResult {
        WorkflowResult {
            id: self.id.clone(),
            title: self.title.clone(),
            priority: Some(self.priority),
            dir: self.dir.clone(),
            ..WorkflowResult::default()
        }
    }
}
