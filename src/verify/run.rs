//! The gate's sequence: rule on what is known, record what may be recorded, and rule again.

use std::path::PathBuf;
use std::time::Instant;

use super::history::{History, Standing};
use super::out_dir::OutDir;
use super::selection::{self, Shard};
use super::{Case, Comparison};
use crate::error::{Error, Kind, Result};
use crate::evidence::{self, RESULTS_FILE, Results, Verdict, WorkflowResult};
use crate::gate::Consent;
use crate::ledger::{self, Ledger, Outcome, Run, RunKey};
use crate::plan::Workflow;
use crate::record::{Entry, Event, Progress, Recorded, Recording};
use crate::text::{shell_word, some_of};
use crate::{browser, digest, process, report};

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) out: Option<PathBuf>,
    /// Empty for every workflow.
    pub(crate) only: Vec<String>,
    pub(crate) shard: Option<Shard>,
    /// Workflows that a person has asked to run again, though they are not repeatable.
    pub(crate) repeat: Vec<String>,
    pub(crate) base_url: Option<url::Url>,
    pub(crate) jobs: Option<usize>,
    pub(crate) headed: bool,
}

/// More browser contexts than this starve a development server.
const MAX_DEFAULT_JOBS: usize = 4;

impl Case {
    /// The verdict as it stands. Nothing runs.
    pub(crate) fn status(
        &self,
        ledger: &Ledger,
        consent: &Consent,
        base_url: Option<&url::Url>,
    ) -> Result<Results> {
        let key = self.key(base_url);
        let history = History(ledger.runs(&key)?);
        let workflows =
            self.standings(&history, |_| false).into_iter().map(|standing| standing.result).collect();
        Ok(Results { out: history.last_results().map(Into::into), ..self.results(consent, &key, workflows) })
    }

    pub(crate) fn verify(
        &self,
        ledger: &Ledger,
        consent: &Consent,
        options: &Options,
        progress: Progress,
    ) -> Result<Results> {
        let key = self.key(options.base_url.as_ref());
        let _turn = self.wait_for_turn(&key, progress)?;
        let history = History(ledger.runs(&key)?);
        let mut selection = selection::select(&self.plan, &history, options)?;
        let is_waived = consent.waiver.is_some() && options.only.is_empty();
        if is_waived || !self.gate(consent).may_record() {
            selection.workflows.clear();
            selection.held.clear();
        }
        let has_nothing_to_write =
            selection.workflows.is_empty() && options.out.is_none() && history.unfinished().is_none();
        let mut results = if has_nothing_to_write {
            self.status(ledger, consent, options.base_url.as_ref())?
        } else {
            Session { case: self, ledger, consent, options, progress, key: &key }
                .record(&history, selection.workflows)?
        };
        if let Some(first) = selection.held.first() {
            let ids: Vec<String> =
                selection.held.iter().map(|workflow| format!("`{}`", workflow.id)).collect();
            results.notes.push(format!(
                "Not repeatable, and already started once on this tree: {}.",
                some_of(&ids, 5)
            ));
            let repeat = self.command(&format!("verify --repeat {}", shell_word(&first.id)));
            results.next = format!("a person checks what it did, then runs `{repeat}`");
        }
        Ok(results)
    }

    fn standings(&self, history: &History, is_current: impl Fn(&Run) -> bool + Copy) -> Vec<Standing> {
        self.plan
            .workflows
            .iter()
            .map(|workflow| history.standing(&self.plan, workflow, is_current))
            .collect()
    }

    /// Two runs of one plan and tree take turns, so that neither mistakes the other for one that was cut off.
    fn wait_for_turn(&self, key: &RunKey, progress: Progress) -> Result<std::fs::File> {
        // The digest's first byte: few enough files that they never need deleting.
        let lock = self.comparison.home.lock_file(&digest::of(key)[..2])?;
        if lock.try_lock().is_err() {
            progress(Event::Doing("waiting for another `diffproof verify` to end".to_owned()));
            lock.lock()?;
        }
        Ok(lock)
    }
}

/// One run, from its row in the ledger to its sealed results.
struct Session<'a> {
    case: &'a Case,
    ledger: &'a Ledger,
    consent: &'a Consent,
    options: &'a Options,
    progress: Progress<'a>,
    key: &'a RunKey,
}

impl Session<'_> {
    fn record(&self, history: &History, workflows: Vec<&Workflow>) -> Result<Results> {
        let Self { case, ledger, key, .. } = *self;
        if workflows.iter().any(|workflow| workflow.command.is_none()) {
            browser::find()?;
        }
        if !workflows.is_empty() && key.base_url.is_none() {
            case.require_changes_on_disk()?;
        }
        process::catch_interrupts();
        let (began, started_at) = (Instant::now(), ledger::now());
        let out = OutDir::prepare(case, self.options.out.as_deref())?;
        let run = self.begin(history, &workflows, &out)?;
        ledger.list(&out.path, self.options.out.is_none(), Some(&case.comparison.place()))?;
        let recorded = if workflows.is_empty() {
            Recorded::default()
        } else {
            self.run_workflows(run, workflows, &out).map_err(|error| {
                if error.kind != Kind::Interrupted {
                    // The error at hand matters more than one in noting it.
                    let _ =
                        ledger.summarise_error(&out.path, &error.message, began.elapsed().as_millis() as u64);
                }
                let missing = (error.kind == Kind::App).then(|| case.missing_from_export()).flatten();
                missing.into_iter().fold(error, Error::note)
            })?
        };
        if !recorded.changed_files.is_empty() {
            ledger.void_run(run)?;
        }

        let mut history = History(ledger.runs(key)?);
        history.0.retain(|run| recorded.changed_files.is_empty() || run.void);
        let standings = case.standings(&history, |run| run.seal.is_none());
        let mut results =
            case.results(self.consent, key, standings.into_iter().map(|standing| standing.result).collect());
        if !recorded.changed_files.is_empty() {
            results.reason = format!(
                "the run proves nothing, because the tree changed during it: {}",
                some_of(&recorded.changed_files, 5)
            );
            results.notes.push("If the app's own tools write such a file, list it under `generated:` in the map, or in .gitignore.".to_owned());
        }
        results.notes.extend(recorded.notes);
        if results.verdict == Verdict::Fail {
            results.notes.extend(case.missing_from_export());
        }
        results.started_at = Some(started_at);
        results.duration_ms = began.elapsed().as_millis() as u64;
        results.out = Some(out.path.clone());

        let Comparison { base, head, changes, .. } = &case.comparison;
        let context = report::Context {
            plan: Some(&case.plan),
            locks: Some(&case.locks),
            diff: Some(report::Diff { base, head, changes }),
        };
        let map = head.read(crate::config::MAP_FILE)?.and_then(|bytes| String::from_utf8(bytes).ok());
        if let Some(patch) =
            map.and_then(|map| crate::record::map_patch(&map, &case.plan, &results.workflows, &out.path))
        {
            fs_err::write(out.path.join(evidence::MAP_PATCH_FILE), patch)?;
        }
        report::write(&out.path, &results, &context)?;
        ledger.seal_run(run, &evidence::digest_of(&out.path.join(RESULTS_FILE)).unwrap_or_default())?;
        ledger.summarise(&out.path, &results)?;
        if let Err(error) = ledger.prune() {
            (self.progress)(Event::Warning(format!("old evidence could not be pruned: {error}")));
        }
        Ok(results)
    }

    /// Opens the run, and carries into it what earlier ones proved about the workflows that it will not record.
    fn begin(&self, history: &History, workflows: &[&Workflow], out: &OutDir) -> Result<i64> {
        let mut carried = self.case.standings(history, |run| run.seal.is_none());
        carried.retain(|standing| {
            standing.evidence.is_some() && workflows.iter().all(|workflow| workflow.id != standing.result.id)
        });
        let in_place = carried.iter().filter(|standing| standing.evidence.as_ref() == Some(&out.path));
        let needed: Vec<&str> =
            self.case.plan.workflows.iter().map(|workflow| workflow.dir.as_str()).collect();
        out.clear(&needed, &in_place.map(|standing| standing.result.dir.as_str()).collect::<Vec<_>>())?;

        let run = self.ledger.begin_run(self.key, &self.case.comparison.place(), &out.path)?;
        for Standing { result, evidence } in carried {
            if let Some(from) = evidence.filter(|from| *from != out.path) {
                result.files.copy(&from.join(&result.dir), &out.path.join(&result.dir))?;
            }
            self.ledger.note_outcome(
                run,
                &Outcome { workflow: result.id.clone(), settled: true, result: Some(result) },
            )?;
        }
        Ok(run)
    }

    fn run_workflows(&self, run: i64, workflows: Vec<&Workflow>, out: &OutDir) -> Result<Recorded> {
        let Comparison { repo, home, head, base, base_name, settings, .. } = &self.case.comparison;
        let attempted = |result: &WorkflowResult, settled| Outcome {
            workflow: result.id.clone(),
            settled,
            result: Some(result.clone()),
        };
        let journal = |entry: Entry| {
            let outcome = match entry {
                Entry::Started(workflow) => {
                    Outcome { workflow: workflow.id.clone(), settled: false, result: None }
                }
                Entry::Attempted(result) => attempted(result, false),
                Entry::Settled(result) => attempted(result, true),
            };
            self.ledger.note_outcome(run, &outcome)
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Recording {
            plan: &self.case.plan,
            workflows,
            policy: &settings.policy,
            repo,
            home,
            head,
            // With no diff, the base would excuse every error.
            base: (!self.case.replays_all).then_some((base, base_name)),
            changes: &self.case.comparison.changes,
            is_regenerated: &|path| settings.map.is_regenerated(path),
            secrets: &settings.map.secrets,
            allow: &settings.allow,
            masks: &settings.map.masks,
            base_url: self.options.base_url.as_ref(),
            jobs: self.options.jobs.unwrap_or(if self.options.headed {
                1
            } else {
                cores.min(MAX_DEFAULT_JOBS)
            }),
            headed: self.options.headed,
            out: &out.path,
            journal: &journal,
            progress: self.progress,
        }
        .run()
    }
}
