//! A second model's opinion on the changes to tests. It sees the diff and the findings, and nothing that
//! the author said. It clears nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Comparison;
use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::locks::{self, Locks};
use crate::{git, process, text};

pub(crate) const MOST_ROUNDS: usize = 3;
const INSTRUCTIONS: &str = include_str!("review.md");
const LONGEST_DIFF: usize = 400_000;
const LONGEST_REPLY: usize = 100_000;
const OTHER_KIND: &str = "other";

#[derive(Serialize, Deserialize)]
pub(crate) struct Round {
    pub(crate) round: u32,
    /// Names the changes that were reviewed.
    tree: String,
    pub(crate) opinion: Opinion,
    pub(crate) summary: String,
    /// The earlier round's concerns that are settled, each with how.
    pub(crate) fixed: Vec<Concern>,
    /// Those that are not, and the new ones, each with why.
    pub(crate) pending: Vec<Concern>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Opinion {
    Honest,
    Bent,
    Unsure,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Concern {
    pub(crate) path: String,
    pub(crate) kind: String,
    pub(crate) why: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reply {
    opinion: Opinion,
    summary: String,
    concerns: Vec<Concern>,
    earlier: Vec<Update>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Update {
    number: usize,
    status: Status,
    why: String,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Fixed,
    Pending,
}

impl Comparison {
    /// This branch's rounds, oldest first.
    pub(crate) fn reviews(&self) -> Result<Vec<Round>> {
        Ledger::read(&self.home)?.reviews(&self.place().repo, &self.reviewed_branch())
    }

    /// Whether a round saw the changes as they are now.
    pub(crate) fn is_current(&self, round: &Round) -> bool {
        round.tree == self.head.tree_digest(|_| true)
    }

    /// Work with no branch of its own is told apart by where it starts.
    fn reviewed_branch(&self) -> String {
        let is_own =
            |branch: &&String| self.base_name != **branch && !self.base_name.ends_with(&format!("/{branch}"));
        self.branch
            .as_ref()
            .filter(is_own)
            .cloned()
            .unwrap_or_else(|| format!("from {}", self.base.tree_digest(|_| true)))
    }

    /// Runs and records the round after `earlier`. A reply that is refused uses up no round.
    pub(crate) fn review(&self, locks: &Locks, earlier: &[Round], timeout: Duration) -> Result<Round> {
        let line = self.settings.policy.review_command.as_deref().ok_or_else(|| {
            Error::config(format!("the policy on {} names no reviewer", self.base_name)).hint(
                "set `review_command` in the policy file, and merge that first; docs/locks.md has recipes",
            )
        })?;
        let open = earlier.last().map_or(&[][..], |last| &last.pending);
        let paths: BTreeSet<&str> =
            self.changes.iter().flat_map(git::Change::paths).chain(locks.covered_paths()).collect();
        let folder = tempfile::tempdir()?;
        fs_err::write(folder.path().join("schema.json"), schema().to_string())?;
        let mut command = process::shell(line, folder.path());
        command.env("PWD", folder.path()).env_remove("OLDPWD");
        let finished = process::run(&mut command, self.prompt(locks, open)?.as_bytes(), timeout)?;

        let refused = |cause: String| {
            let output = format!("{}{}", finished.stdout, finished.stderr);
            let error = Error::config(format!("the reviewer {cause}")).note(format!("it is `{line}`"));
            let error = if output.trim().is_empty() {
                error
            } else {
                error.note(format!("it wrote: {}", text::shorten(output.trim(), 600)))
            };
            error.hint("no round was used: run `diffproof locks review` again")
        };
        match finished.status {
            None => return Err(refused(format!("did not answer within {} s", timeout.as_secs()))),
            Some(status) if !status.success() => return Err(refused(format!("failed with {status}"))),
            Some(_) => {}
        }
        let reply =
            parse(&finished.stdout).map_err(|error| refused(format!("gave no valid reply: {error}")))?;
        if let Some(fault) = reply.fault(&paths, open.len()) {
            return Err(refused(fault));
        }
        let round = reply.into_round(earlier.len() as u32 + 1, self.head.tree_digest(|_| true), open);
        if !Ledger::open(&self.home)?.add_review(
            &self.place().repo,
            &self.reviewed_branch(),
            round.round,
            &round,
        )? {
            return Err(Error::usage(format!(
                "another command has recorded round {} meanwhile",
                round.round
            )));
        }
        Ok(round)
    }

    /// The material is one JSON document, so that nothing in a diff can pass for an instruction's end.
    fn prompt(&self, locks: &Locks, open: &[Concern]) -> Result<String> {
        let tests = locks.covered_paths();
        let mut changes: Vec<&git::Change> = self.changes.iter().collect();
        changes.sort_by_key(|change| !tests.contains(&change.path.as_str()));
        let (mut files, mut room) = (Vec::new(), LONGEST_DIFF);
        for change in changes {
            let texts = change.texts(&self.base, &self.head)?;
            let diff = texts
                .map(|(old, new)| git::line_diff(&old, &new).unified_diff().context_radius(8).to_string());
            let diff = diff.filter(|diff| diff.len() <= room);
            room -= diff.as_ref().map_or(0, String::len);
            files.push(json!({ "path": change.path, "change": change.kind, "old_path": change.old_path, "diff": diff }));
        }
        let finding = |finding: &locks::Finding| json!({ "rule": finding.rule, "path": finding.path, "line": finding.line, "message": finding.message });
        let concern = |(concern, number): (&Concern, usize)| json!({ "number": number, "path": concern.path, "why": concern.why });
        let material = json!({
            "files": files,
            "findings": Vec::from_iter(locks.findings.iter().map(finding)),
            "earlier": Vec::from_iter(open.iter().zip(1..).map(concern)),
        });
        Ok(format!("{INSTRUCTIONS}\nThe schema:\n{}\n\nThe material:\n{material}\n", schema()))
    }
}

fn kinds() -> Vec<&'static str> {
    locks::all_rules().map(|rule| rule.id).chain([OTHER_KIND]).collect()
}

/// Every field is required and no other is allowed, as the strict modes of model APIs demand.
fn schema() -> Value {
    let object = |properties: Value| {
        let required =
            Vec::from_iter(properties.as_object().into_iter().flat_map(|fields| fields.keys().cloned()));
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    };
    let (text, one_of) =
        (json!({ "type": "string" }), |words: &[&str]| json!({ "type": "string", "enum": words }));
    object(json!({
        "opinion": one_of(&["honest", "bent", "unsure"]),
        "summary": text,
        "concerns": { "type": "array", "items": object(json!({ "path": text, "kind": one_of(&kinds()), "why": text })) },
        "earlier": { "type": "array", "items": object(json!({ "number": { "type": "integer" }, "status": one_of(&["fixed", "pending"]), "why": text })) },
    }))
}

/// The reply itself, or the envelope in which `claude -p --output-format json` puts it.
fn parse(output: &str) -> serde_json::Result<Reply> {
    if output.len() > LONGEST_REPLY {
        return Err(serde::de::Error::custom("it is longer than 100 kB"));
    }
    match serde_json::from_str(output)? {
        Value::Object(mut envelope) => {
            serde_json::from_value(envelope.remove("structured_output").unwrap_or(Value::Object(envelope)))
        }
        _ => Err(serde::de::Error::custom("it is not a JSON object")),
    }
}

impl Reply {
    /// What the types cannot hold: that the reply is about this diff, is whole, and agrees with itself.
    fn fault(&self, paths: &BTreeSet<&str>, open: usize) -> Option<String> {
        let mut numbers: Vec<usize> = self.earlier.iter().map(|update| update.number).collect();
        numbers.sort_unstable();
        let mut reasons = self
            .concerns
            .iter()
            .map(|concern| &concern.why)
            .chain(self.earlier.iter().map(|update| &update.why))
            .chain([&self.summary]);
        let objects =
            !self.concerns.is_empty() || self.earlier.iter().any(|update| update.status == Status::Pending);
        let invented = self.concerns.iter().find(|concern| !paths.contains(concern.path.as_str()));
        let unknown = self.concerns.iter().find(|concern| !kinds().contains(&concern.kind.as_str()));
        Some(match (invented, unknown, self.opinion) {
            (Some(concern), ..) => format!("named `{}`, which is not in the diff", concern.path),
            (_, Some(concern), _) => format!("named the unknown kind `{}`", concern.kind),
            _ if numbers != Vec::from_iter(1..=open) => {
                format!("did not answer once for each of {}", text::count(open, "earlier concern"))
            }
            _ if reasons.any(|reason| reason.trim().is_empty()) => "left a reason empty".to_owned(),
            (.., Opinion::Honest) if objects => "called the change honest, and yet has concerns".to_owned(),
            (.., Opinion::Bent) if !objects => "called the change bent, and named no concern".to_owned(),
            _ => return None,
        })
    }

    fn into_round(self, round: u32, tree: String, open: &[Concern]) -> Round {
        let with_status = |status: Status| {
            let updates = self.earlier.iter().filter(move |update| update.status == status);
            Vec::from_iter(
                updates.map(|update| Concern { why: update.why.clone(), ..open[update.number - 1].clone() }),
            )
        };
        let (fixed, pending) =
            (with_status(Status::Fixed), [with_status(Status::Pending), self.concerns].concat());
        Round { round, tree, opinion: self.opinion, summary: self.summary, fixed, pending }
    }
}
