//! `--sign`: writing statements.

use std::collections::BTreeSet;

use super::NOTES;
use super::reading::notes_on;
use super::ssh::{AllowedSigners, Key};
use super::statement::{Act, Note, Recorded, Statement};
use crate::digest;
use crate::error::Result;
use crate::evidence::{Results, Status};
use crate::git::{CommitId, Repo, Snapshot};
use crate::ledger::DecisionKind;
use crate::text::shell_word;
use crate::verify::{Case, Comparison};

pub(crate) struct Signer {
    repo: Repo,
    key: Key,
}

/// A statement that has been signed and stored.
pub(crate) struct Receipt {
    pub(crate) noun: &'static str,
    /// The command that sends it to the server.
    pub(crate) push: String,
    /// Why the server will not count it.
    pub(crate) objection: Option<String>,
}

impl Signer {
    /// Fails at once where there is no key, before anyone is asked or anything is recorded.
    pub(crate) fn of(repo: &Repo) -> Result<Self> {
        Ok(Self { repo: repo.clone(), key: Key::configured(repo)? })
    }

    pub(crate) fn decision(
        &self,
        case: &Case,
        kind: DecisionKind,
        reason: Option<String>,
    ) -> Result<Receipt> {
        let mut statement = Statement::now(kind.into(), case.digest_for(kind));
        statement.reason = reason;
        self.sign_about(&case.comparison, statement)
    }

    /// A failure is signed as well, so that it can undo an earlier pass. None if nothing has run.
    pub(crate) fn results(&self, case: &Case, results: &Results) -> Result<Option<Receipt>> {
        let mut statement = Statement::now(Act::Verify, &results.digest);
        statement.tree = Some(results.tree.clone());
        let ran = results.workflows.iter().filter(|result| result.status != Status::NotRun);
        statement.workflows.extend(ran.map(|result| Recorded {
            id: result.id.clone(),
            status: result.status,
            assertions: result.attempt.assertions,
            proof: result.attempt.proof,
            duration_ms: result.attempt.duration_ms,
        }));
        (!statement.workflows.is_empty()).then(|| self.sign_about(&case.comparison, statement)).transpose()
    }

    pub(crate) fn revocation(&self, kind: DecisionKind, digest: &str) -> Result<Receipt> {
        let mut statement = Statement::now(kind.into(), digest);
        statement.revokes = true;
        let note = self.store(statement, None)?;
        let objection = match self.repo.default_base() {
            Ok(base) => self.objection(&note, &base.name, &self.repo.snapshot(base.commit)?)?,
            Err(_) => None,
        };
        Ok(self.receipt(&note, objection))
    }

    fn sign_about(&self, comparison: &Comparison, statement: Statement) -> Result<Receipt> {
        let note = self.store(statement, comparison.head.commit())?;
        Ok(self.receipt(&note, self.objection(&note, &comparison.base_name, &comparison.tip)?))
    }

    fn objection(&self, note: &Note, base: &str, tip: &Snapshot) -> Result<Option<String>> {
        Ok(match AllowedSigners::of(&self.repo, tip)? {
            Some(signers) => signers.check(note)?.objection(note),
            None => Some(format!("{base} has no `allowed_signers` file yet.")),
        })
    }

    /// The commit only gives `git log --notes` a place to show the statement.
    fn store(&self, statement: Statement, commit: Option<CommitId>) -> Result<Note> {
        let commit = commit.map_or_else(|| self.repo.resolve("HEAD").map(|head| head.commit), Ok)?;
        let line = serde_json::to_string(&statement)?;
        let signature = self.key.sign(statement.act.namespace(), &line)?;
        let note = Note { statement, line, signature };
        let text = note.text();
        let reference = format!("{NOTES}{}/{}", note.statement.digest, digest::of_bytes(text.as_bytes()));
        self.repo.write_note(&reference, commit, &text)?;
        Ok(note)
    }

    fn receipt(&self, note: &Note, objection: Option<String>) -> Receipt {
        let remotes = self.repo.remotes();
        let remote = remotes.iter().min_by_key(|name| *name != "origin").map_or("REMOTE", String::as_str);
        Receipt {
            noun: note.statement.noun(),
            push: format!("git push {} '{NOTES}*'", shell_word(remote)),
            objection,
        }
    }
}

/// The digests that start with `prefix`, and whose last note of this kind in the clone is not a revocation.
pub(crate) fn standing_digests(repo: &Repo, kind: DecisionKind, prefix: &str) -> Result<BTreeSet<String>> {
    let stored = repo.references(NOTES)?;
    let named = stored.iter().filter_map(|(name, _)| Some(name.strip_prefix(NOTES)?.split_once('/')?.0));
    let mut standing = BTreeSet::new();
    for digest in named.filter(|digest| digest.starts_with(prefix)).collect::<BTreeSet<_>>() {
        if notes_on(repo, &[], kind.into(), digest)?.last().is_some_and(|note| !note.statement.revokes) {
            standing.insert(digest.to_owned());
        }
    }
    Ok(standing)
}
