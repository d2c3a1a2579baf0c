//! One revision's apps, running, and single attempts at workflows against them.

use std::path::Path;
use std::time::Duration;

use super::app::RunningApp;
use super::coverage::{Observation, Observer};
use super::workflow::{Handover, Recorder};
use super::{Export, Job, Recording, command, stacks};
use crate::config::route;
use crate::error::{Error, Result};
use crate::evidence::{Attempt, Failure, FailureKind, Step};
use crate::git::Snapshot;
use crate::plan::Workflow;
use crate::process;
use crate::text::shorten;

const LINES_OF_ACCOUNT: usize = 10;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct Stage<'a> {
    recording: &'a Recording<'a>,
    recorder: Option<&'a Recorder>,
    revision: &'a Snapshot,
    /// Declared first, so that the apps end before their folder is released.
    apps: Vec<RunningApp<'a>>,
    observer: Option<Observer<'a>>,
    tree: std::path::PathBuf,
    _export: Option<Export>,
}

/// What a workflow that reached its end passes to those that need it.
#[derive(Clone, Default)]
pub(super) struct Baton {
    job: Option<Job>,
    handover: Handover,
}

/// What an attempt keeps beyond its usual evidence.
#[derive(Clone, Copy)]
pub(super) struct Extras {
    pub(super) views: bool,
    pub(super) video: bool,
}

impl<'a> Stage<'a> {
    pub(super) fn start(
        recording: &'a Recording<'a>,
        recorder: Option<&'a Recorder>,
        revision: &'a Snapshot,
        workflows: &[&Workflow],
    ) -> Result<Self> {
        let planned: Vec<_> = recording
            .plan
            .apps
            .iter()
            .filter(|app| workflows.iter().any(|workflow| workflow.app == app.config.root))
            .collect();
        if recording.base_url.is_some() && planned.len() > 1 {
            return Err(Error::usage("`--base-url` names one app, and the plan has workflows in several")
                .hint("give each app its own `url:` in the map; it may name a variable, as in `url: $PREVIEW_URL`"));
        }
        let checkout = recording.repo.root().ok();
        let runs_code = |root: &str| {
            recording.base_url.is_none()
                || workflows.iter().any(|workflow| workflow.app == root && workflow.command.is_some())
        };
        let to_install: Vec<_> =
            planned.iter().map(|app| &app.config).filter(|app| runs_code(&app.root)).collect();
        let export = revision
            .commit()
            .map(|_| {
                Export::install(
                    recording.home,
                    revision,
                    recording.head,
                    &to_install,
                    checkout,
                    recording.progress,
                )
            })
            .transpose()?;
        let tree = match &export {
            Some(export) => export.dir.clone(),
            None => recording.repo.root()?.to_owned(),
        };
        let is_head = std::ptr::eq(revision, recording.head);
        let observer = if is_head { Observer::new(recording, &tree)? } else { None };
        let start = |app| {
            RunningApp::start(recording, app, &tree, observer.is_some()).map_err(|error| match &export {
                Some(export) => export.explain(&app.config, error),
                None => error,
            })
        };
        let apps = planned.into_iter().map(start).collect::<Result<_>>()?;
        Ok(Self { recording, recorder, revision, apps, observer, tree, _export: export })
    }

    fn app(&self, workflow: &Workflow) -> &RunningApp<'a> {
        self.apps
            .iter()
            .find(|app| app.config.root == workflow.app)
            .expect("the stage started each workflow's app")
    }

    /// The host and port of the workflow's app.
    pub(super) fn origin(&self, workflow: &Workflow) -> String {
        self.app(workflow).address.base.authority().to_owned()
    }

    /// Runs a workflow only for what it leaves to others, and keeps no evidence.
    pub(super) fn prepare_with(&self, workflow: &Workflow, needed: Baton) -> Result<Option<Baton>> {
        let extras = Extras { views: false, video: false };
        Ok(self.attempt(workflow, needed, tempfile::tempdir()?.path(), extras, &|_| {})?.1)
    }

    /// Runs a workflow once, with its evidence in `dir`. There is a baton only if it reached its end.
    pub(super) fn attempt(
        &self,
        workflow: &Workflow,
        needed: Baton,
        dir: &Path,
        extras: Extras,
        on_step: &(dyn Fn(&Step) + Sync),
    ) -> Result<(Attempt, Option<Baton>)> {
        process::check_interrupt()?;
        fs_err::create_dir_all(dir)?;
        let app = self.app(workflow);
        let observation = self.observer.as_ref().map(|observer| observer.begin(app, workflow));
        let lines_before = app.output().lines().count();
        let (mut attempt, baton) = match (&workflow.command, self.recorder) {
            (Some(line), _) => (command::run(app, line, workflow, &self.tree, dir)?, Baton::default()),
            (None, Some(recorder)) => match self.job(workflow, needed, dir, extras) {
                Ok(job) => {
                    let job = Job { counts: observation.as_ref().map(Observation::page_counts), ..job };
                    let (attempt, handover) = recorder.attempt(&job, on_step);
                    (attempt, Baton { job: Some(job), handover })
                }
                Err(failure) => (Attempt::failed(*failure), Baton::default()),
            },
            (None, None) => unreachable!("a browser is launched for every workflow without a command"),
        };
        // An interrupted attempt says nothing about the code.
        process::check_interrupt()?;
        observation.map(|observation| observation.end(&mut attempt, dir)).transpose()?;
        if let Some(death) = app.death() {
            let log = death.notes.iter().flat_map(|note| note.lines()).map(str::to_owned).collect();
            attempt.failures.insert(0, Failure { log, ..Failure::new(FailureKind::BrokeOff, death.message) });
            attempt.broke_off = true;
        }
        attempt.fail_if_it_asserted_nothing();
        if !attempt.passed() {
            stacks::trace(&mut attempt, app, self.revision);
            let output = app.output();
            if !output.is_empty() {
                add_servers_account(&mut attempt, output.lines().skip(lines_before));
                fs_err::write(dir.join("app.log"), output)?;
            }
        }
        let baton = attempt.reached_its_end().then_some(baton);
        Ok((attempt, baton))
    }

    fn job(
        &self,
        workflow: &Workflow,
        needed: Baton,
        dir: &Path,
        extras: Extras,
    ) -> Result<Job, Box<Failure>> {
        let app = self.app(workflow);
        let template = workflow
            .entry
            .as_deref()
            .filter(|entry| !route::required_params(route::path_of(entry)).is_empty());
        let filled = |entry: &str| match template {
            Some(_) => {
                route::fill(route::path_of(entry), |name| needed.handover.provided.get(name).cloned())
                    + &entry[route::path_of(entry).len()..]
            }
            None => entry.to_owned(),
        };
        let entry = workflow.entry.as_deref().map(filled);
        if let Some(name) =
            entry.as_deref().and_then(|entry| route::required_params(route::path_of(entry)).first().copied())
        {
            let needs = workflow.needs.as_deref().unwrap_or_default();
            return Err(Box::new(Failure::new(
                FailureKind::NeedFailed,
                format!("`{needs}` did not provide a value for `:{name}`"),
            )));
        }
        let mut hosts = app.config.hosts.clone();
        hosts.first_party.extend(app.address.hosts());
        Ok(Job {
            title: workflow.title.clone(),
            base_url: app.address.base.clone(),
            entry: entry.map(|entry| app.address.entry(&entry)),
            entry_template: template.map(|template| app.address.entry(template)),
            route: workflow.route.as_deref().map(|pattern| app.address.path(&filled(pattern))),
            status: workflow.status,
            script: workflow.script.clone(),
            checks: workflow.checks.clone(),
            look_for: workflow.look_for.clone(),
            secrets: app.secrets.clone(),
            hosts,
            allow: self.recording.allow.to_vec(),
            handover: needed.handover,
            needs: needed.job.map(Box::new),
            views: extras.views.then(|| self.recording.masks.to_vec()),
            video: extras.video,
            timeout: workflow.timeout.unwrap_or(DEFAULT_TIMEOUT),
            counts: None,
            dir: dir.to_owned(),
        })
    }
}

/// When a server answers with an error, only its own output says where that came from.
fn add_servers_account<'a>(attempt: &mut Attempt, printed: impl Iterator<Item = &'a str>) {
    let is_unexplained = |failure: &&mut Failure| {
        failure.log.is_empty()
            && matches!(failure.kind, FailureKind::EntryStatus | FailureKind::RequestFailed)
    };
    let is_error =
        |line: &str| ["Error", "error", "Exception", "Traceback"].iter().any(|word| line.contains(word));
    let account = printed.skip_while(|line| !is_error(line)).take(LINES_OF_ACCOUNT);
    let mut account = account.map(|line| shorten(line, 300).into_owned()).peekable();
    if let Some(failure) =
        attempt.failures.iter_mut().find(is_unexplained).filter(|_| account.peek().is_some())
    {
        failure.log = std::iter::once("the app printed:".to_owned()).chain(account).collect();
    }
}
