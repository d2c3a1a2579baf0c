//! pre-receive: a protected branch moves only on signed statements. Nothing that was pushed is run.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet};

use super::judgement::{CREATES_BASE, compare};
use super::signed::{NOTES, Statements, with_sign};
use super::{Judgement, Outcome, Update};
use crate::error::{Error, Result};
use crate::evidence::Verdict;
use crate::gate::Consent;
use crate::git::{CommitId, Repo, Revision};
use crate::verify::{Case, Comparison};

const PROTECT_KEY: &str = "diffproof.protect";

pub(crate) struct Receive<'a> {
    repo: &'a Repo,
    updates: &'a [Update],
    protected: GlobSet,
}

impl<'a> Receive<'a> {
    pub(crate) fn new(repo: &'a Repo, updates: &'a [Update]) -> Result<Self> {
        let invalid = |error| Error::config(format!("`{PROTECT_KEY}` in the server's git config: {error}"));
        let mut protected = GlobSet::builder();
        for pattern in protected_patterns(repo) {
            let pattern = pattern.strip_prefix("refs/heads/").unwrap_or(&pattern);
            // On a file system that ignores case, a push to `Main` moves `main`.
            protected.add(GlobBuilder::new(pattern).case_insensitive(true).build().map_err(invalid)?);
        }
        Ok(Self { repo, updates, protected: protected.build().map_err(invalid)? })
    }

    /// None for a reference that is free to move.
    pub(crate) fn judge(&self, update: &Update) -> Result<Option<Judgement>> {
        let name = update.name();
        let forbidden = |why: &str| Ok(Some(Judgement::new(name, Outcome::Forbidden(why.to_owned()))));
        let is_creation = update.old.is_none() && update.new.is_some();
        if update.reference.to_lowercase().starts_with(NOTES) && !is_creation {
            return forbidden("a signed statement is never changed or deleted; sign a newer one");
        }
        if !self.protects(&update.reference) {
            return Ok(None);
        }
        let Some(base) = update.old.map_or_else(|| self.judge_of_new_branches(), |old| Ok(Some(old)))? else {
            return Ok(Some(Judgement::exempt(name, CREATES_BASE)));
        };
        // The pusher's clone has other names for its branches, so commits go by their ids.
        let base = self.repo.naming(base, []);
        let judge = |notices: &mut Vec<String>| match (update.old, update.new) {
            (_, None) => Ok(Outcome::Forbidden("a protected branch cannot be deleted".to_owned())),
            (Some(old), Some(new)) if !self.repo.contains(new, old)? => Ok(Outcome::Forbidden(
                "this push drops commits from a protected branch; rebase onto it, or merge it".to_owned(),
            )),
            (_, Some(new)) => self.rule(&base, new, notices),
        };
        Judgement::against(self.repo, &base, name, judge).map(Some)
    }

    fn protects(&self, reference: &str) -> bool {
        reference.strip_prefix("refs/heads/").is_some_and(|branch| self.protected.is_match(branch))
    }

    /// The default branch, or until that exists any protected one.
    fn judge_of_new_branches(&self) -> Result<Option<CommitId>> {
        let branches = self.repo.references("refs/heads/")?;
        let protected = branches.into_iter().find(|(reference, _)| self.protects(reference));
        Ok(self.repo.find("HEAD").or(protected.map(|(_, tip)| tip)))
    }

    fn rule(&self, base: &Revision, new: CommitId, notices: &mut Vec<String>) -> Result<Outcome> {
        let comparison = compare(self.repo, base, &self.repo.naming(new, []), None)?;
        let mut statements = Statements::new(&comparison, self.updates)?;
        let locks = statements.add_unlock(&comparison, comparison.locks_given(&[])?)?;
        let case = Case::with_locks(comparison, locks)?;
        let consent = statements.add_consent(&case, Consent::default())?;
        let key = case.key(None);
        let mut results = case.results(&consent, &key, statements.workflows(&case.plan, &key)?);
        if !matches!(results.verdict, Verdict::Pass | Verdict::Waived) {
            notices.extend(statements.objections());
            notices.extend(missing_signers(&case.comparison, &statements));
            results.next = format!("{}, then `git push REMOTE '{NOTES}*'`", with_sign(&results.next));
        }
        Ok(Outcome::ruled(case, &consent, results))
    }
}

/// The configured branches. Otherwise the default one, and `main` and `master`: a bare repository's `HEAD`
/// often names the one of these that its users do not push.
pub(super) fn protected_patterns(repo: &Repo) -> Vec<String> {
    let configured = repo.config_values(PROTECT_KEY);
    if !configured.is_empty() {
        return configured;
    }
    let default = repo.branch().map(|branch| globset::escape(&branch));
    Vec::from_iter(BTreeSet::from_iter(default.into_iter().chain(["main", "master"].map(str::to_owned))))
}

fn missing_signers(comparison: &Comparison, statements: &Statements) -> Option<String> {
    (!statements.has_signers()).then(|| {
        format!(
            "The base, {}, has no `allowed_signers` file, so no signature can count. To merge the first one, set `diffproof.allowedSigners` on the server to a file of keys.",
            comparison.base_name
        )
    })
}
