//! One attempt: the entry, the script, the checks, and then the files.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::lookout::Lookout;
use super::revisit::Revisit;
use super::{Handover, checks, replay};
use crate::browser::recording::{Call, CallKind, Recording, Setup};
use crate::browser::{Browser, CallLog, FaultKind, Health, LoadState, Outcome, Page};
use crate::error::Result;
use crate::evidence::capture::Spool;
use crate::evidence::{Attempt, Failure, FailureKind, Proof, Step};
use crate::plan::Script;
use crate::record::Job;
use crate::record::differences::Camera;
use crate::sandbox::{AppAccess, Sandbox, Scratch, Source, Stage};

/// How long a page gets to answer a question.
const PATIENCE: Duration = Duration::from_secs(20);
/// The status, arriving, not being blank, and the absence of errors, failed requests and overflow.
const BUILT_IN_CHECKS: usize = 7;

struct Workflow<'a> {
    job: &'a Job,
    stage: Rc<Stage>,
    recording: Rc<Recording>,
    page: Rc<Page>,
    handover: Handover,
    lookout: Rc<Lookout>,
    revisit: Option<Revisit<'a>>,
    settled_at: Cell<Instant>,
}

pub(super) async fn run(
    browser: &Rc<Browser>,
    job: &Job,
    on_step: Box<dyn Fn(&Step)>,
    unwanted: impl Future<Output = ()>,
) -> (Attempt, Handover) {
    let broke_off = |message: String| {
        (Attempt::failed(Failure::new(FailureKind::BrokeOff, message)), Handover::default())
    };
    tokio::select! {
        ended = record(browser, job, on_step) => ended.unwrap_or_else(|error| broke_off(error.message)),
        () = unwanted => broke_off("interrupted".to_owned()),
    }
}

async fn record(
    browser: &Rc<Browser>,
    job: &Job,
    on_step: Box<dyn Fn(&Step)>,
) -> Result<(Attempt, Handover)> {
    let sandbox = job.script.as_ref().map(|_| Sandbox::spawn()).transpose()?;
    let (spool, scratch) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let mut mask = job.handover.mask.clone();
    mask.declare(&job.secrets);
    let (title, dir, allow) = (job.title.clone(), job.dir.clone(), job.allow.clone());
    let camera = job.views.as_deref().map(Camera::new);
    let lookout = Lookout::new(&job.look_for, camera.clone());
    let recording = Recording::new(
        Setup {
            title,
            dir,
            spool: Spool::open(spool.path())?,
            allow,
            video: job.video,
            photographer: Some(lookout.clone()),
            on_step,
        },
        mask,
    );
    recording.coverage.replace(job.counts.as_ref().map(|_| Rc::default()));

    let app = AppAccess {
        base_url: Some(job.base_url.clone()),
        secrets: job.secrets.clone(),
        hosts: job.hosts.clone(),
    };
    let hosts = app.host_rules();
    let stage = Rc::new(Stage::recorded(browser, None, app, Scratch::at(scratch.path())?, &recording).await?);
    let page = stage.kept_page().await?;
    let handover = Handover { provided: job.handover.provided.clone(), ..Handover::default() };
    let mut workflow = Workflow {
        job,
        stage,
        recording: recording.clone(),
        page,
        handover,
        lookout,
        revisit: None,
        settled_at: Instant::now().into(),
    };
    if let Err(fault) = workflow.play(sandbox).await {
        recording.fail(Failure::new(FailureKind::BrokeOff, fault.message));
    }
    recording.abandon_steps(0).await;
    if let Some((coverage, counts)) = recording.coverage.take().zip(job.counts.as_ref()) {
        let _ = counts.send(coverage.finish().await);
    }
    let Workflow { stage, mut handover, lookout, revisit, .. } = workflow;
    let mut written = recording.finish().await;
    let mut attempt = recording.attempt();
    if let Some(camera) = camera {
        let entry = async { revisit.as_ref()?.open(browser, hosts).await };
        written = written.and(camera.finish(&recording, &attempt, &job.dir, entry).await);
    }
    if !browser.is_alive() {
        attempt.failures.retain(|failure| failure.kind.can_be_old());
        attempt.failures.insert(0, Failure::new(FailureKind::BrokeOff, "the browser went away"));
        attempt.broke_off = true;
    }
    handover.mask = recording.mask.borrow().clone();
    tokio::task::spawn_local(async move { stage.close().await });
    written?;
    // Only now is it known which of the script's strings are passwords.
    fs_err::write(job.dir.join(replay::FILE), replay::of_workflow(job, &handover.mask))?;
    let proof = if job.script.is_some() { Proof::Exercised } else { Proof::LoadOnly };
    let mut sightings = lookout.sightings.take();
    // The text may be on a page that a failed flow never got to.
    sightings.retain(|text| text.seen || attempt.reached_its_end());
    Ok((Attempt { proof, sightings, ..attempt }, handover))
}

impl Workflow<'_> {
    async fn play(&mut self, sandbox: Option<Sandbox>) -> Outcome<()> {
        let job = self.job;
        self.stage.context.restore(&job.handover.storage, Some(&self.page)).await?;
        if let Some(entry) = &job.entry {
            let step = self.recording.begin_step(&format!("Open {entry}"));
            let entered = self.enter(entry).await?;
            self.recording.end_step(step, entered).await;
            if !entered {
                return Ok(());
            }
            self.revisit = Revisit::of(job, &self.page);
        }
        if let Some((script, sandbox)) = job.script.as_ref().zip(sandbox)
            && !self.run_script(script, sandbox).await
        {
            return Ok(());
        }
        self.check().await?;
        if self.recording.attempt().assertions == 0 && self.recording.attempt().failures.is_empty() {
            let message =
                "the workflow asserted nothing: add an `expect` to its script, or `checks:` to the map";
            self.recording.fail(Failure::new(FailureKind::NoAssertions, message));
        }
        self.hand_over().await
    }

    fn fail(&self, kind: FailureKind, message: impl Into<String>) -> bool {
        self.recording.fail(Failure::new(kind, message));
        false
    }

    /// Returns whether there is a page to go on with.
    async fn enter(&self, entry: &str) -> Outcome<bool> {
        let (job, frame, log) = (self.job, self.page.main_frame(), CallLog::default());
        let Ok(url) = job.base_url.join(entry) else {
            return Ok(self.fail(FailureKind::EntryStatus, format!("`{entry}` is not a URL")));
        };
        let call = Call {
            api: "page.goto".to_owned(),
            kind: CallKind::Action,
            title: format!("page.goto('{entry}')"),
            typed: None,
        };
        let traced = self.recording.begin_call(&call, Some(&self.page));
        self.recording.set_entering(true);
        // Settling waits for the app's own requests. Waiting for `load` would wait for everybody else's too.
        let loaded =
            timeout(job.timeout, frame.goto(url.as_str(), LoadState::DomContentLoaded, None, &log)).await;
        self.recording.set_entering(false);
        let request = loaded
            .as_ref()
            .ok()
            .and_then(|loaded| loaded.clone().ok().flatten())
            .or_else(|| frame.latest_request());
        let status = request.as_ref().and_then(|request| request.status());
        let problem = match (loaded, status, job.status) {
            (Ok(Err(fault)), ..) if fault.kind == FaultKind::Closed => return Err(fault),
            (_, Some(status), Some(wanted)) if status != wanted => {
                Some(format!("answered {status}, not {wanted}"))
            }
            (_, Some(status @ 400..), None) => Some(format!("answered {status}")),
            (Err(_), ..) => Some(format!("did not load within {} s", job.timeout.as_secs_f64())),
            (Ok(Err(fault)), ..) => Some(format!("did not load: {}", fault.message)),
            (Ok(Ok(_)), ..) => None,
        };
        let health = if problem.is_none() { self.settle().await? } else { None };
        self.recording.end_call(traced, &call, Some(&self.page), problem.as_deref());
        if let Some(problem) = problem {
            return Ok(self.fail(FailureKind::EntryStatus, format!("the entry {entry} {problem}")));
        }
        request
            .zip(job.status)
            .inspect(|(request, status)| self.recording.expect_status(&request.url, *status));
        Ok(health.is_some_and(|health| self.has_arrived(entry, health)))
    }

    fn has_arrived(&self, entry: &str, health: Health) -> bool {
        let url = self.job.base_url.join(entry).ok();
        if let Some(elsewhere) = url.and_then(|url| checks::strayed(self.job, &url, &self.page.url())) {
            return self.fail(FailureKind::DidNotArrive, format!("the entry {entry} ended at {elsewhere}"));
        }
        let shown = health.busy.map_or("nothing".to_owned(), |sign| format!("nothing but {sign}"));
        !health.blank || self.fail(FailureKind::BlankPage, format!("the entry {entry} shows {shown}"))
    }

    async fn settle(&self) -> Outcome<Option<Health>> {
        let health = self.recording.settle(&self.page).await;
        self.settled_at.set(Instant::now());
        health
    }

    /// Returns whether it ran to its end without a failure of its own.
    async fn run_script(&mut self, script: &Script, sandbox: Sandbox) -> bool {
        let (recording, steps_before) = (&self.recording, self.recording.step_count());
        let source = Source { path: &script.path, text: &script.source, timeout: self.job.timeout };
        let ran = self.stage.run(sandbox, &source, recording.printer(), std::future::pending()).await;
        recording.abandon_steps(steps_before).await;
        if ran.acted_outside_steps
            || recording.step_count() == steps_before
            || recording.has_failure_outside_steps()
        {
            recording.close_gap(&format!("Run {}", script.path)).await;
        }
        self.handover.provided.extend(ran.provided);
        ran.failures.is_empty()
    }

    async fn check(&mut self) -> Outcome<()> {
        let (job, recording) = (self.job, self.recording.clone());
        // A script that works in a page of its own leaves the first one empty, or closes it.
        if !self.page.is_open() || self.page.url() == "about:blank" {
            self.page = recording.page().unwrap_or_else(|| self.page.clone());
        }
        recording.focus(&self.page);
        let step = (job.script.is_some() || !job.checks.is_empty())
            .then(|| recording.begin_step("Check the result"));
        // A page that had seemed to be done may have gone on while its picture was taken.
        if self.page.is_open() && (job.script.is_some() || self.page.progressed_at() > self.settled_at.get())
        {
            let Some(health) = self.settle().await? else { return Ok(()) };
            if job.script.is_none()
                && job.entry.as_ref().is_some_and(|entry| !self.has_arrived(entry, health))
            {
                return Ok(());
            }
        }
        if job.script.is_none() && job.entry.is_some() {
            recording.count_assertions(BUILT_IN_CHECKS);
        }
        self.lookout.look(&self.page, PATIENCE).await;
        checks::run(&job.checks, &self.page, &recording).await?;
        if let Some(step) = step {
            recording.end_step(step, true).await;
        }
        Ok(())
    }

    async fn hand_over(&mut self) -> Outcome<()> {
        let Ok(storage) = timeout(PATIENCE, self.stage.context.storage_state()).await else { return Ok(()) };
        self.handover.storage = storage?;
        for (name, value) in self.handover.storage.items() {
            self.recording.mask.borrow_mut().learn_stored(name, value);
        }
        Ok(())
    }
}
