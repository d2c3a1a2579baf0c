//! A session while its browser is there.

use std::rc::Rc;

use url::Url;

use super::journal::ScriptedStep;
use super::{Journal, RunReport, RunRequest, State};
use crate::browser::recording::{Printer, Recording, Setup};
use crate::browser::{Browser, Context, Page};
use crate::error::Result;
use crate::evidence::capture::{Mask, Spool};
use crate::evidence::{Failure, FailureKind};
use crate::record::workflow::arrives;
use crate::record::workflow::replay::mask_literals;
use crate::sandbox::{AppAccess, Sandbox, Scratch, Source, Stage};

pub(super) struct Session {
    journal: Journal,
    stage: Rc<Stage>,
    recording: Rc<Recording>,
}

impl Session {
    /// `borrowed` is the context of the user's own browser. Without one, the session gets a new context.
    pub(super) async fn open(
        mut journal: Journal,
        browser: &Rc<Browser>,
        borrowed: Option<Rc<Context>>,
        app: &AppAccess,
        scratch: Scratch,
    ) -> Result<Self> {
        let setup = Setup {
            title: journal.name.clone(),
            dir: journal.evidence_dir(),
            spool: Spool::open(&journal.spool_dir())?,
            allow: journal.allow.clone(),
            video: journal.video,
            photographer: None,
            on_step: Box::new(|_| {}),
        };
        let recording = Recording::new(setup, Mask::new(&app.secrets));
        if journal.state == State::Open {
            journal.note_break();
            recording.resume(journal.attempt.clone());
        }
        let app = AppAccess {
            base_url: journal.base_url.clone(),
            hosts: journal.hosts.clone(),
            secrets: app.secrets.clone(),
        };
        let mut stage = Stage::recorded(browser, borrowed, app, scratch, &recording).await?;
        stage.transcribes = true;
        journal.state = State::Open;
        let mut session = Self { journal, stage: Rc::new(stage), recording };
        session.recording.flush().await?;
        session.save()?;
        Ok(session)
    }

    pub(super) fn is_alive(&self) -> bool {
        self.stage.browser.is_alive()
    }

    pub(super) async fn step(
        &mut self,
        name: &str,
        script: &RunRequest,
        sandbox: Sandbox,
        print: Printer,
        stop: impl Future<Output = Failure>,
    ) -> Result<RunReport> {
        let (stage, recording) = (self.stage.clone(), self.recording.clone());
        let known = self.journal.attempt.failures.len();
        stage.learn(&script.app);
        self.journal.running = Some(name.to_owned());
        self.save()?;

        let index = recording.begin_step(name);
        let source = Source { path: &script.path, text: &script.source, timeout: script.timeout };
        let ran = stage.run(sandbox, &source, print, stop).await;
        recording.abandon_steps(index + 1).await;
        recording.end_step(index, ran.failures.is_empty()).await;
        recording.abandon_steps(index).await;
        stage.tidy().await;
        let flushed = recording.flush().await;

        self.journal.running = None;
        self.journal.script.push(ScriptedStep {
            name: name.to_owned(),
            lines: ran.lines,
            verbatim: ran.verbatim,
        });
        self.save()?;
        flushed?;
        let attempt = &self.journal.attempt;
        Ok(RunReport {
            findings: attempt
                .failures
                .iter()
                .skip(known)
                .filter(|failure| failure.kind.can_be_old())
                .cloned()
                .collect(),
            screenshot: attempt.steps[index]
                .screenshot
                .as_ref()
                .map(|path| self.journal.evidence_dir().join(path)),
            failures: ran.failures,
            assertions: ran.assertions,
        })
    }

    /// Earlier steps are masked again, since a later one may have shown a value to be secret.
    fn save(&mut self) -> Result<()> {
        let mask = self.recording.mask.borrow();
        self.journal.attempt = self.recording.attempt();
        self.journal.base_url.clone_from(&self.stage.base_url.borrow());
        for ScriptedStep { name, lines, verbatim } in &mut self.journal.script {
            if let Some(script) = verbatim {
                script.source = mask_literals(&script.source, |text| mask.mask_typed(text).into_owned());
            }
            // A secret outside a literal can be neither kept nor replaced.
            verbatim.take_if(|script| mask.mask(&script.source) != script.source);
            for text in lines.iter_mut().filter_map(|line| line.source_mut()).chain([name]) {
                *text = mask.mask(text).into_owned();
            }
        }
        self.journal.save()
    }

    /// Judges the pages as they are left, and writes the trace, the HAR and the video.
    pub(super) async fn close(mut self) -> Result<()> {
        // The journal stays open, so that whoever concludes it sees that it broke off.
        if !self.is_alive() {
            return self.save();
        }
        let pages = self.stage.context.pages();
        futures::future::join_all(
            pages.iter().filter(|page| page.url() != "about:blank").map(|page| self.judge(page)),
        )
        .await;
        self.judge_entry();
        self.recording.finish().await?;
        if self.is_alive() {
            self.journal.state = State::Closed;
        }
        self.save()?;
        self.stage.close().await;
        Ok(())
    }

    /// An entry that is turned away has still arrived if the session gets there later, as after signing in.
    fn judge_entry(&mut self) {
        let Some(entry) = self.recording.entry() else { return };
        let is_there = |place: &String| {
            Url::parse(&entry.url)
                .ok()
                .zip(Url::parse(place).ok())
                .is_some_and(|(url, now)| arrives(&url, None, &now))
        };
        let Some(landed) = entry.places.first().filter(|place| !is_there(place)) else { return };
        self.journal.entry_moves = true;
        if !entry.url_was_checked && !entry.places.iter().any(is_there) {
            let message = format!("the entry {} ended at {landed}", entry.url);
            let log = vec!["if that is right, say so with `expect(page).toHaveURL(…)`".to_owned()];
            self.recording.fail(Failure { log, ..Failure::new(FailureKind::DidNotArrive, message) });
        }
    }

    /// A page that closes itself meanwhile, as a popup may, is passed over.
    async fn judge(&self, page: &Rc<Page>) {
        if matches!(self.recording.settle(page).await, Ok(Some(health)) if health.blank) {
            self.recording.fail(Failure::new(
                FailureKind::BlankPage,
                format!("the page at {} shows nothing", page.url()),
            ));
        }
    }
}
