//! pre-merge-commit, and its companion pre-commit: the merged tree is judged before it lands on the base.

use super::base::Base;
use super::judgement::compare;
use super::{Judgement, Outcome};
use crate::error::Result;
use crate::git::{self, Incoming, Repo, Revision};
use crate::record::Progress;
use crate::text::some_of;
use crate::verify::{Case, Comparison};

/// None unless a merge into the base branch is under way.
pub(crate) fn judge(repo: &Repo, base: Option<&str>, progress: Progress) -> Result<Option<Judgement>> {
    let incoming = repo.incoming()?;
    let (Some(first), Some(branch), Some(tip)) = (incoming.first(), repo.branch(), repo.find("HEAD")) else {
        return Ok(None);
    };
    let base = Base::find(repo, base)?;
    if branch != base.branch {
        return Ok(None);
    }
    let subject = format!("the merge into {branch}");
    let is_merged = |other: &Incoming| repo.contains(base.tip.commit, other.commit).unwrap_or(false);
    if base.remote.is_some() && incoming.iter().all(is_merged) {
        let why = format!("its commits are already on {}", base.tip.name);
        return Ok(Some(Judgement::exempt(subject, why)));
    }
    let target = repo.naming(tip, [branch.as_str(), "HEAD"]);
    let judge = |notices: &mut Vec<String>| {
        let merged = repo.staged(first.commit)?;
        let comparison =
            Comparison::between(repo.clone(), target.clone(), tip, merged, first.branch.clone())?;
        let mut case = Case::new(comparison)?;
        case.comparison.flags = flags_for(&case, &target, first, notices)?;
        Outcome::of_gate(case, progress)
    };
    Judgement::against(repo, &target, subject, judge).map(Some)
}

/// The merged tree has no name. It is the branch's own tree if the base has not moved, and otherwise the
/// working tree, unless that has other edits. Failing both, the branch often has the same digests.
fn flags_for(
    case: &Case,
    target: &Revision,
    incoming: &Incoming,
    notices: &mut Vec<String>,
) -> Result<String> {
    let Comparison { repo, head: merged, .. } = &case.comparison;
    let source = repo.naming(incoming.commit, incoming.branch.as_deref());
    // A branch that cannot be compared, such as one with no common history, is simply not offered.
    let of_branch = compare(repo, target, &source, incoming.branch.clone()).ok();
    if let Some(same) = of_branch
        .as_ref()
        .filter(|branch| branch.base.commit() == Some(target.commit) && branch.head.files() == merged.files())
    {
        return Ok(same.flags.clone());
    }
    let of_working_tree = " --base HEAD".to_owned();
    let strays = git::diff(merged, &repo.working_tree()?)?;
    if strays.is_empty() {
        return Ok(of_working_tree);
    }
    let has_same_digests =
        |other: &Case| other.plan.digest == case.plan.digest && other.locks.digest == case.locks.digest;
    if let Some(same) = of_branch.and_then(|branch| Case::new(branch).ok()).filter(has_same_digests) {
        return Ok(same.comparison.flags);
    }
    let paths: Vec<&str> = strays.iter().map(|change| change.path.as_str()).collect();
    notices.push(format!(
        "`--base HEAD` reads the working tree, which differs from the merge in {}. Stage those files or move them away first.",
        some_of(&paths, 5)
    ));
    Ok(of_working_tree)
}
