//! Running a routine for many rows, each at most once.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use tokio::time::Instant;

use super::runner::Tab;
use super::setting::Prepared;
use super::{Arguments, Routine, Row, Setting};
use crate::browser::run_local;
use crate::digest;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::ledger::{Action, ActionState, Actor, Ledger};
use crate::process::check_interrupt;

const INTERRUPT_POLL: Duration = Duration::from_millis(100);

/// Which rows to run although the ledger has them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeat {
    Nothing,
    Unknown,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Done,
    Skipped,
    Failed,
    Unknown,
    NotRun,
}

impl Status {
    pub(crate) const ALL: [Self; 5] = [Self::Done, Self::Skipped, Self::Failed, Self::Unknown, Self::NotRun];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
            Self::NotRun => "not-run",
        }
    }
}

#[derive(Serialize)]
pub(crate) struct RowReport {
    pub(crate) row: usize,
    pub(crate) values: Arguments,
    pub(crate) status: Status,
    pub(crate) message: String,
    pub(crate) result: Value,
}

pub(crate) struct Batch<'a> {
    pub(crate) routine: &'a Routine,
    pub(crate) setting: &'a Setting,
    pub(crate) repeat: Repeat,
    /// The least time from the start of one row to the start of the next.
    pub(crate) interval: Duration,
    pub(crate) progress: &'a dyn Fn(&str),
}

/// Rows under way in a tab. Their endings are written together with the next one's start, which halves the
/// waits for the disk and leaves no more in doubt.
struct Work<'a> {
    prepared: &'a Prepared,
    ledger: &'a Ledger,
    actor: &'a Actor,
    unwritten: Vec<Action>,
}

impl Work<'_> {
    fn flush(&mut self) -> Result<()> {
        self.ledger.note_actions(self.actor, &std::mem::take(&mut self.unwritten))
    }
}

impl Batch<'_> {
    /// One run that was asked for by itself. It always runs, and later batches know of it.
    pub(crate) fn once(routine: &Routine, setting: &Setting, values: Arguments) -> Result<RowReport> {
        let batch =
            Batch { routine, setting, repeat: Repeat::All, interval: Duration::ZERO, progress: &|_| {} };
        let (mut reports, stopped) = batch.run(&[Row { number: 1, values }])?;
        stopped.map_or_else(|| Ok(reports.remove(0)), Err)
    }

    fn actor(&self, prepared: &Prepared) -> Actor {
        Actor {
            routine: self.routine.name.clone(),
            code: self.routine.code_digest(),
            site: prepared.site.clone(),
        }
    }

    /// What `run` would start from: the rows that it would run are `NotRun`.
    pub(crate) fn rehearse(&self, rows: &[Row]) -> Result<Vec<RowReport>> {
        let prepared = self.setting.prepare(self.routine, None)?;
        self.setting.prepare_sign_in(&prepared)?;
        self.sort(rows, &Ledger::read(&Home::locate()?)?, &self.actor(&prepared))
    }

    fn sort(&self, rows: &[Row], ledger: &Ledger, actor: &Actor) -> Result<Vec<RowReport>> {
        let (digests, others): (Vec<String>, Vec<String>) =
            rows.iter().map(|row| self.routine.row_digests(&row.values).into()).unzip();
        let known = ledger.actions(actor, &digests)?.into_iter().zip(ledger.actions(actor, &others)?);
        let known =
            known.map(|(own, other)| own.filter(|(state, _)| *state != ActionState::Failed).or(other));
        let mut first_with = HashMap::new();
        let mut reports = Vec::new();
        for ((row, digest), earlier) in rows.iter().zip(&digests).zip(known) {
            let first = *first_with.entry(digest).or_insert(row.number);
            let (status, message) = match earlier {
                _ if self.repeat == Repeat::All => (Status::NotRun, String::new()),
                _ if first != row.number => (Status::Skipped, format!("the same values as row {first}")),
                Some((ActionState::Done, at)) => (Status::Skipped, format!("done at {at}")),
                Some((ActionState::Unknown, at)) if self.repeat == Repeat::Nothing => {
                    (Status::Unknown, format!("begun at {at}, and not known to have ended"))
                }
                _ => (Status::NotRun, String::new()),
            };
            let values = row.values.clone();
            reports.push(RowReport { row: row.number, values, status, message, result: Value::Null });
        }
        Ok(reports)
    }

    /// Reports on every row, and says what stopped the batch if something did.
    pub(crate) fn run(&self, rows: &[Row]) -> Result<(Vec<RowReport>, Option<Error>)> {
        let (home, prepared) = (Home::locate()?, self.setting.prepare(self.routine, None)?);
        let sign_in = self.setting.prepare_sign_in(&prepared)?;
        let (ledger, actor) = (Ledger::open(&home)?, self.actor(&prepared));
        let _turn = self.take_turn(&home, &actor)?;
        let mut reports = self.sort(rows, &ledger, &actor)?;
        let mut due: Vec<&mut RowReport> =
            reports.iter_mut().filter(|it| it.status == Status::NotRun).collect();
        if due.is_empty() {
            return Ok((reports, None));
        }
        let mut work = Work { prepared: &prepared, ledger: &ledger, actor: &actor, unwritten: Vec::new() };
        let ran: Result<()> = run_local(async {
            let mut tab = Tab::open(self.setting, &prepared.start).await?;
            let ran = async {
                tab.compile(&prepared).await?;
                if let Some((routine, values)) = &sign_in {
                    tab.sign_in(routine, values).await?;
                }
                self.run_rows(&mut tab, &mut work, &mut due).await
            }
            .await;
            let ran = work.flush().and(ran);
            tab.close().await;
            ran
        })?;
        Ok((reports, ran.err()))
    }

    /// Batches that the ledger takes for one routine run one after the other.
    fn take_turn(&self, home: &Home, actor: &Actor) -> Result<Vec<std::fs::File>> {
        let lock = |key: (&str, &String)| -> Result<std::fs::File> {
            let file = home.lock_file(&digest::of(&(key, &actor.site)))?;
            let mut has_said = false;
            while let Err(error) = file.try_lock() {
                if let std::fs::TryLockError::Error(error) = error {
                    return Err(error.into());
                }
                if !std::mem::replace(&mut has_said, true) {
                    (self.progress)("Waiting for another batch of this routine to end");
                }
                check_interrupt()?;
                std::thread::sleep(INTERRUPT_POLL);
            }
            Ok(file)
        };
        [("name", &actor.routine), ("code", &actor.code)].into_iter().map(lock).collect()
    }

    async fn run_rows(&self, tab: &mut Tab, work: &mut Work<'_>, due: &mut [&mut RowReport]) -> Result<()> {
        let (total, mut next_start) = (due.len(), Instant::now());
        for (index, report) in due.iter_mut().enumerate() {
            if !tab.is_fresh || next_start > Instant::now() {
                work.flush()?;
            }
            while next_start > Instant::now() && check_interrupt().is_ok() {
                tokio::time::sleep_until(next_start.min(Instant::now() + INTERRUPT_POLL)).await;
            }
            check_interrupt()?;
            tab.load(work.prepared).await?;
            let digests = BTreeSet::from(self.routine.row_digests(&report.values));
            let actions = |state| digests.iter().map(move |it| Action { arguments: it.clone(), state });
            work.unwritten.extend(actions(ActionState::Unknown));
            work.flush()?;
            next_start = Instant::now() + self.interval;
            let ending = tab.run(work.prepared, &report.values).await;
            work.unwritten.extend(actions(ending.state));
            report.status = match ending.state {
                ActionState::Done => Status::Done,
                ActionState::Failed => Status::Failed,
                ActionState::Unknown => Status::Unknown,
            };
            (report.message, report.result) = (ending.problem.unwrap_or_default(), ending.result);
            let line = format!(
                "[{}/{total}] row {} {} {}",
                index + 1,
                report.row,
                report.status.name(),
                report.message
            );
            (self.progress)(line.trim_end());
        }
        Ok(())
    }
}
