//! pre-push: the commits that are leaving are judged, never the working tree.

use super::base::{self, Base};
use super::judgement::{CREATES_BASE, compare};
use super::{Judgement, Outcome, Update};
use crate::config::PrePush;
use crate::error::{Error, Result};
use crate::git::{CommitId, Repo, Revision};
use crate::record::Progress;
use crate::text::shell_word;
use crate::verify::Case;

pub(crate) struct Push<'a> {
    pub(crate) repo: &'a Repo,
    /// The remote's name, or its URL where it has none.
    pub(crate) remote: &'a str,
    /// The hook's `--base`.
    pub(crate) base: Option<&'a str>,
    pub(crate) progress: Progress<'a>,
}

impl Push<'_> {
    /// None for a reference that holds no one's work, such as a note.
    pub(crate) fn judge(&self, update: &Update) -> Result<Option<Judgement>> {
        let exempt = |why: &str| Ok(Some(Judgement::exempt(update.name(), why)));
        if update.reference.starts_with("refs/tags/") {
            return exempt("a tag moves no branch");
        }
        // Gerrit takes a change for review at `refs/for/BRANCH`.
        if update.branch().is_none() && !update.reference.starts_with("refs/for/") {
            return Ok(None);
        }
        let Some(new) = update.new else { return exempt("a deletion adds no commits") };
        let base = match Base::find(self.repo, self.base) {
            Err(_) if self.creates_unknown_base(update)? => return exempt(CREATES_BASE),
            found => found?,
        };
        let is_base = update.branch().is_some_and(|branch| base.is(self.repo, self.remote, branch));
        let is_copy = base.remote.as_ref().is_some_and(|remote| remote != self.remote);
        match update.old {
            None if is_base => exempt(CREATES_BASE),
            Some(_) if is_base && is_copy && self.repo.contains(base.tip.commit, new)? => {
                exempt(&format!("its commits are already on {}", base.tip.name))
            }
            Some(old) if is_base => self.judge_base(update, old, new).map(Some),
            _ if self.repo.are_unrelated(base.tip.commit, new) => {
                exempt(&format!("it shares no history with {}", base.tip.name))
            }
            _ => self.judge_branch(update, &base.tip, new).map(Some),
        }
    }

    /// The pre-commit framework keeps git's lines to itself, and describes one of them in variables.
    pub(crate) fn update_from_pre_commit(&self) -> Result<Option<Update>> {
        let variable = |name: &str| std::env::var(format!("PRE_COMMIT_{name}")).ok();
        let Some((source, reference)) = variable("LOCAL_BRANCH").zip(variable("REMOTE_BRANCH")) else {
            return Ok(None);
        };
        let new = self.repo.resolve(&variable("TO_REF").unwrap_or_else(|| source.clone()))?.commit;
        let mut update = Update { reference, old: None, new: Some(new), source };
        let from = variable("FROM_REF").and_then(|name| self.repo.find(&name));
        update.old = from.or_else(|| self.repo.find(&self.tracking(&update)));
        Ok(Some(update))
    }

    fn judge_branch(&self, update: &Update, base: &Revision, new: CommitId) -> Result<Judgement> {
        Judgement::against(self.repo, base, update.name(), |_| {
            let (head, branch) = self.source(update, new);
            let comparison = compare(self.repo, base, &head, branch)?;
            match comparison.settings.policy.pre_push {
                PrePush::Locks => Outcome::of_locks(&comparison),
                PrePush::Gate => Outcome::of_gate(Case::new(comparison)?, self.progress),
            }
        })
    }

    /// A push to the base is the merge itself, so it gets the whole gate whatever `pre_push` says.
    fn judge_base(&self, update: &Update, old: CommitId, new: CommitId) -> Result<Judgement> {
        let (name, tracking) = (update.name(), self.tracking(update));
        let fetch = format!("git fetch {} {}", shell_word(self.remote), shell_word(name));
        let known = Some(old).filter(|old| self.repo.has_commit(*old)).or_else(|| self.repo.find(&tracking));
        let known = known.ok_or_else(|| {
            Error::git(format!("the remote's {name} is at {old}, which this clone does not have"))
                .hint(format!("run `{fetch}`, then push again"))
        })?;
        let base = self.repo.naming(known, tracking.strip_prefix("refs/remotes/"));
        Judgement::against(self.repo, &base, name, |notices| {
            if known != old {
                notices.push(format!(
                    "The remote has commits that this clone lacks, so the push is compared with {} as last fetched. `{fetch}` brings them.",
                    base.name
                ));
            } else if !self.repo.contains(new, old)? {
                notices.push(format!("This push drops commits from {name}. Only what it adds is judged."));
            }
            let (head, branch) = self.source(update, new);
            Outcome::of_gate(Case::new(compare(self.repo, &base, &head, branch)?)?, self.progress)
        })
    }

    /// The pushed commit, by a name that will still mean it after a `git switch`, and its local branch.
    fn source(&self, update: &Update, new: CommitId) -> (Revision, Option<String>) {
        let branch = self.repo.branch_named(&update.source);
        let names = branch.iter().flat_map(|branch| [branch.clone(), format!("refs/heads/{branch}")]);
        (self.repo.naming(new, names.collect::<Vec<_>>().iter().map(String::as_str)), branch)
    }

    fn tracking(&self, update: &Update) -> String {
        format!("refs/remotes/{}/{}", self.remote, update.name())
    }

    /// With no base to be found, the push creates it if it has the chosen name, or is the remote's first.
    fn creates_unknown_base(&self, update: &Update) -> Result<bool> {
        Ok(update.old.is_none()
            && match self.repo.chosen_base(self.base) {
                Some(chosen) => update.branch() == Some(&base::split(self.repo, &chosen).1),
                None => self.repo.references("refs/remotes/")?.is_empty(),
            })
    }
}
