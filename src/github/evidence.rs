//! Reading what the recording job left. The branch's code ran in that job, so all of it is only a claim.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::evidence::{
    self, Failure, FailureKind, REPORT_FILE, RESULTS_FILE, Results, Status, WorkflowResult,
};
use crate::ledger::RunKey;
use crate::plan::{Plan, Workflow};
use crate::text::{self, some_of};
use crate::verify::Shard;

const MAX_RESULTS_BYTES: u64 = 64 << 20;
const MAX_REPLAY_BYTES: u64 = 1 << 20;
const REPLAY_FILE: &str = "replay.spec.ts";

#[derive(Default)]
pub(super) struct Evidence {
    /// One for each planned workflow.
    pub(super) workflows: Vec<WorkflowResult>,
    /// By workflow id.
    pub(super) replays: BTreeMap<String, String>,
    pub(super) external_urls: BTreeSet<String>,
    /// The commits that the evidence says it is about.
    pub(super) commits: BTreeSet<String>,
    pub(super) is_absent: bool,
    /// Why it cannot be accepted.
    pub(super) problems: Vec<String>,
}

pub(super) fn shard_folder(Shard { index, count }: Shard) -> String {
    format!("shard-{index}-of-{count}")
}

fn shard_of(dir: &Path) -> Option<Shard> {
    dir.file_name()?.to_str()?.strip_prefix("shard-")?.replace("-of-", "/").parse().ok()
}

impl Evidence {
    /// Merges the run in `out` and the shards in its folders.
    pub(super) fn read(out: &Path, plan: &Plan, key: &RunKey) -> Self {
        let parts = parts(out);
        let mut evidence = Self {
            workflows: plan.workflows.iter().map(Workflow::not_run).collect(),
            is_absent: parts.is_empty(),
            ..Self::default()
        };
        evidence.problems.extend(parts.is_empty().then(|| "the evidence is missing".to_owned()));
        evidence.problems.extend(missing_shard(&parts));
        for dir in &parts {
            let Some(results) = evidence.accept(dir, key) else { continue };
            for (index, workflow) in plan.workflows.iter().enumerate() {
                for claimed in results.workflows.iter().filter(|claimed| claimed.id == workflow.id) {
                    evidence.add(index, workflow, claimed, &dir.join(&workflow.dir));
                }
            }
            evidence.external_urls.extend(results.external_urls);
        }

        let with_status = |status| evidence.workflows.iter().filter(move |result| result.status == status);
        let unrun = Vec::from_iter(with_status(Status::NotRun).map(|result| format!("`{}`", result.id)));
        // After a failure, those that start from it are not run.
        if !unrun.is_empty() && with_status(Status::Failed).next().is_none() && evidence.problems.is_empty() {
            evidence.problems.push(format!("the evidence has no run of {}", some_of(&unrun, 3)));
        }
        evidence
    }

    /// One folder's results, if they are about this plan and tree.
    fn accept(&mut self, dir: &Path, key: &RunKey) -> Option<Results> {
        let source = read_text(&dir.join(RESULTS_FILE), MAX_RESULTS_BYTES);
        let results = source.and_then(|source| serde_json::from_str::<Results>(&source).ok());
        self.commits.extend(results.as_ref().and_then(|results| results.commit.clone()));
        let problem = match results.filter(|results| results.version == 1) {
            None => format!("the evidence's {RESULTS_FILE} is missing, empty or unreadable"),
            Some(results) if results.tree != key.tree => "the evidence is for another tree".to_owned(),
            Some(results) if results.digest != key.digest => "the evidence is for another plan".to_owned(),
            Some(results)
                if key.base_url.as_ref().is_some_and(|url| results.external_urls != [url.clone()]) =>
            {
                "the evidence was not recorded against this preview".to_owned()
            }
            Some(_) if evidence::digest_of(&dir.join(REPORT_FILE)).is_none() => {
                format!("the evidence's {REPORT_FILE} is missing or empty")
            }
            results => return results,
        };
        self.problems.push(problem);
        None
    }

    /// Of several runs of one workflow, the worst stands.
    fn add(&mut self, index: usize, workflow: &Workflow, claimed: &WorkflowResult, dir: &Path) {
        let WorkflowResult { id, title, priority, dir: folder, .. } = workflow.not_run();
        let mut result = WorkflowResult { id, title, priority, dir: folder, ..claimed.clone() };
        let is_inside = |name: &str| {
            dir.join(name).ancestors().take_while(|up| up.starts_with(dir)).all(|up| !up.is_symlink())
        };
        let linked = result.files.names().find(|name| !is_inside(name));
        let damaged = linked.or_else(|| result.files.first_damaged(dir)).map(str::to_owned);
        if matches!(result.status, Status::Passed | Status::Flaky) {
            let flaw = match &damaged {
                Some(name) => Some(format!("its {name} is missing, empty or altered")),
                None if !result.files.is_complete() => Some("it left no evidence".to_owned()),
                None => (!result.attempt.passed()).then(|| "its own record is not that of a pass".to_owned()),
            };
            result.attempt.failures.extend(flaw.map(|flaw| Failure::new(FailureKind::NoEvidence, flaw)));
            result.settle();
        }
        let rank = |status| {
            [Status::NotRun, Status::Passed, Status::Flaky].iter().position(|s| *s == status).unwrap_or(3)
        };
        if claimed.status == Status::Flaky && result.status == Status::Passed {
            result.status = Status::Flaky;
        }
        let known = self.workflows[index].status;
        if known != Status::NotRun && rank(result.status) <= rank(known) {
            return;
        }
        if damaged.is_none() && result.files.contains(REPLAY_FILE) {
            let script = read_text(&dir.join(REPLAY_FILE), MAX_REPLAY_BYTES);
            self.replays.extend(script.map(|script| (workflow.id.clone(), script)));
        }
        self.workflows[index] = result;
    }
}

/// The folders that hold a run each.
fn parts(out: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(out).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let mut parts: Vec<PathBuf> = folders.map(|entry| entry.path()).chain([out.to_owned()]).collect();
    parts.retain(|dir| dir.join(RESULTS_FILE).symlink_metadata().is_ok());
    parts.sort();
    parts
}

fn missing_shard(parts: &[PathBuf]) -> Option<String> {
    let found: Vec<Shard> = parts.iter().filter_map(|dir| shard_of(dir)).collect();
    let count = found.iter().map(|shard| shard.count).max()?;
    let index =
        (1..=count).find(|index| !found.iter().any(|shard| (shard.index, shard.count) == (*index, count)))?;
    Some(format!("the evidence of shard {index}/{count} is missing"))
}

/// Never through a link, which could lead to this job's own token.
fn read_text(path: &Path, limit: u64) -> Option<String> {
    path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= limit)?;
    Some(text::decode(&std::fs::read(path).ok()?).into_owned())
}
