//! Which comments count as a person's approval, unlock or waiver, and why the others do not.

use std::collections::{BTreeSet, HashMap};

use super::Job;
use super::api::Comment;
use super::codeowners::CodeOwners;
use super::commands::{self, Command};
use super::target::Target;
use crate::config::Policy;
use crate::error::Result;
use crate::evidence::Signoff;
use crate::ledger::DecisionKind;
use crate::text::some_of;

/// Strangers' comments must not be able to use up the hour's requests.
const MAX_PEOPLE_LOOKED_UP: usize = 50;
/// Stands for the reason in the line to paste.
pub(super) const REASON_PLACEHOLDER: &str = "REASON";

/// Why a command does not count.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Fault {
    UnknownCommand,
    NotOnItsOwnLine,
    NotCurrent,
    Shortened,
    Retargeted,
    Bot,
    Edited,
    Author,
    NoReason,
    CannotWrite,
    NoCodeOwners,
    NotOwner { paths: Vec<String>, owners: Vec<String> },
}

pub(super) struct Refusal<'a> {
    pub(super) comment: &'a Comment,
    pub(super) fault: Fault,
}

/// The paths that a decision covers, and who owns them.
pub(super) struct Ownership<'a> {
    pub(super) owners: &'a CodeOwners,
    pub(super) paths: Vec<&'a str>,
}

pub(super) struct Decisions<'a> {
    job: &'a Job<'a>,
    target: &'a Target,
    author_may_approve: bool,
    last_before_retargeting: u64,
    /// Likely writers first, and then the newest.
    commands: Vec<(&'a Comment, Command)>,
    writers: HashMap<&'a str, bool>,
    teams: HashMap<(String, &'a str), bool>,
    pub(super) refusals: Vec<Refusal<'a>>,
    /// The commands that were found to count, by their comment's id.
    counted: Vec<(u64, DecisionKind)>,
}

impl<'a> Decisions<'a> {
    pub(super) fn new(job: &'a Job<'a>, target: &'a Target, policy: &Policy) -> Self {
        let in_comment = |comment: &'a Comment| {
            commands::parse(comment.body()).into_iter().map(move |command| (comment, command))
        };
        let mut commands: Vec<_> = target.comments.iter().rev().flat_map(in_comment).collect();
        // This field misreports private members, so it sets only the order.
        commands.sort_by_key(|(comment, _)| {
            !matches!(comment.author_association.as_deref(), Some("OWNER" | "MEMBER" | "COLLABORATOR"))
        });
        Self {
            job,
            target,
            author_may_approve: policy.author_may_approve,
            last_before_retargeting: super::comment::last_before_retargeting(job, target),
            commands,
            writers: HashMap::new(),
            teams: HashMap::new(),
            refusals: Vec::new(),
            counted: Vec::new(),
        }
    }

    /// The decision on this digest. With `ownership`, several owners may each accept their own paths.
    pub(super) fn find(
        &mut self,
        kind: DecisionKind,
        digest: &str,
        ownership: Option<Ownership>,
    ) -> Result<Option<Signoff>> {
        let mut open: BTreeSet<&str> = ownership.iter().flat_map(|owned| owned.paths.clone()).collect();
        let mut accepted: Vec<(&Comment, &str, String)> = Vec::new();
        let mut lacking = Vec::new();
        let names_it = |(_, command): &&(_, Command)| command.kind == Some(kind) && command.digest == digest;
        for (comment, command) in Vec::from_iter(self.commands.iter().filter(names_it).cloned()) {
            let login = match self.person(comment, &command)? {
                Ok(login) => login,
                Err(fault) => {
                    self.refusals.extend(fault.map(|fault| Refusal { comment, fault }));
                    continue;
                }
            };
            if let Some(Ownership { owners, paths }) = &ownership {
                let owned = self.owned_by(login, owners, paths)?;
                lacking.push(comment);
                if owned.is_empty() {
                    continue;
                }
                open.retain(|path| !owned.contains(path));
            }
            accepted.push((comment, login, command.reason));
        }
        if let Some(Ownership { owners, .. }) = ownership.as_ref().filter(|_| !open.is_empty()) {
            let fault = Fault::lacking_owner(&open, owners);
            self.refusals
                .extend(lacking.into_iter().map(|comment| Refusal { comment, fault: fault.clone() }));
            return Ok(None);
        }
        self.counted.extend(accepted.iter().map(|(comment, ..)| (comment.id, kind)));
        accepted.sort_by_key(|(comment, ..)| comment.id);
        let people =
            Vec::from_iter(indexmap::IndexSet::<_>::from_iter(accepted.iter().map(|(_, login, _)| *login)));
        Ok(accepted.last().map(|(comment, _, reason)| Signoff {
            digest: digest.to_owned(),
            person: some_of(&people, 5),
            reason: (kind == DecisionKind::Waive).then(|| reason.clone()),
            at: comment.created_at.clone(),
        }))
    }

    /// The digests that comments ask to approve, whoever wrote them.
    pub(super) fn named_approvals(&self) -> Vec<String> {
        let approvals =
            self.commands.iter().filter(|(_, command)| command.kind == Some(DecisionKind::Approve));
        approvals.map(|(_, command)| command.digest.clone()).collect()
    }

    /// For approvals that were looked into, and turned out to name another plan.
    pub(super) fn forget_approvals(&mut self) {
        self.counted.retain(|(_, kind)| *kind != DecisionKind::Approve);
    }

    /// What the comment that started this run decided.
    pub(super) fn just_made(&self) -> Vec<DecisionKind> {
        let is_new = |id| self.job.event.comment.is_some_and(|event| event.id == id);
        self.counted.iter().filter(|(id, _)| is_new(*id)).map(|(_, kind)| *kind).collect()
    }

    /// Refuses what is amiss in the comment that started this run. Older ones may have been right in their time.
    pub(super) fn check_newest<'d>(&mut self, current: impl Fn(DecisionKind) -> &'d str) {
        let id = self.job.event.comment.map(|event| event.id);
        let Some(comment) = self.target.comments.iter().find(|comment| Some(comment.id) == id) else {
            return;
        };
        let given = commands::parse(comment.body());
        let fault = |command: &Command| match command.kind {
            None => Some(Fault::UnknownCommand),
            Some(kind) if current(kind) == command.digest || self.just_made().contains(&kind) => None,
            Some(kind) if current(kind).starts_with(&command.digest) => Some(Fault::Shortened),
            Some(_) => Some(Fault::NotCurrent),
        };
        // Such as the line pasted with its fence. A quotation is meant as one.
        let is_near_miss = |line: &str| {
            let is_in_line =
                |kind: DecisionKind| line.contains(&format!("/diffproof {} {}", kind.verb(), current(kind)));
            !line.trim_start().starts_with('>') && commands::KINDS.into_iter().any(is_in_line)
        };
        let is_misplaced = given.is_empty()
            && !super::comment::looks_like_ours(comment.body())
            && comment.body().lines().any(is_near_miss);
        let fault = given.iter().find_map(fault).or(is_misplaced.then_some(Fault::NotOnItsOwnLine));
        self.refusals.extend(fault.map(|fault| Refusal { comment, fault }));
    }

    /// The login of the person who may give this command. There is no fault where nobody was looked up.
    fn person(&mut self, comment: &'a Comment, command: &Command) -> Result<Result<&'a str, Option<Fault>>> {
        let Some(user) = &comment.user else { return Ok(Err(None)) };
        let login = user.login.as_str();
        // Timestamps are in seconds, so a quick edit shows only as an event.
        let was_just_edited =
            self.job.event.comment.is_some_and(|event| event.is_edit && event.id == comment.id);
        let is_author = self.target.pull.user.as_ref().is_some_and(|author| author.is(login));
        let lacks_reason = ["", REASON_PLACEHOLDER].contains(&command.reason.as_str());
        let faults = [
            (user.is_bot() || comment.performed_via_github_app.is_some(), Fault::Bot),
            (was_just_edited || comment.updated_at != comment.created_at, Fault::Edited),
            (comment.id <= self.last_before_retargeting, Fault::Retargeted),
            (is_author && !self.author_may_approve, Fault::Author),
            (command.kind == Some(DecisionKind::Waive) && lacks_reason, Fault::NoReason),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(applies, _)| *applies) {
            return Ok(Err(Some(fault)));
        }
        if !self.writers.contains_key(login) && self.writers.len() < MAX_PEOPLE_LOOKED_UP {
            self.writers.insert(login, self.job.api.can_write(login)?);
        }
        Ok(match self.writers.get(login) {
            Some(true) => Ok(login),
            known => Err(known.map(|_| Fault::CannotWrite)),
        })
    }

    fn owned_by<'p>(
        &mut self,
        login: &'a str,
        owners: &CodeOwners,
        paths: &[&'p str],
    ) -> Result<Vec<&'p str>> {
        let mut owned = Vec::new();
        for path in paths {
            let owners = owners.of(path);
            let mut is_owner = owners.iter().any(|owner| owner.eq_ignore_ascii_case(login));
            for (org, team) in owners.iter().filter_map(|owner| owner.split_once('/')) {
                let key = (format!("{org}/{team}"), login);
                if !is_owner && !self.teams.contains_key(&key) {
                    self.teams.insert(key.clone(), self.job.api.is_in_team(org, team, login)?);
                }
                is_owner = is_owner || self.teams[&key];
            }
            owned.extend(is_owner.then_some(*path));
        }
        Ok(owned)
    }
}

impl Fault {
    fn lacking_owner(paths: &BTreeSet<&str>, owners: &CodeOwners) -> Self {
        let wanted: BTreeSet<&str> = paths.iter().flat_map(|path| owners.of(path)).collect();
        let owned = |words: &BTreeSet<&str>| words.iter().map(|word| (*word).to_owned()).collect();
        if wanted.is_empty() {
            Self::NoCodeOwners
        } else {
            Self::NotOwner { paths: owned(paths), owners: owned(&wanted) }
        }
    }

    pub(super) fn sentence(&self) -> String {
        let sentence = match self {
            Self::UnknownCommand => {
                "the commands are `approve`, `unlock` and `waive`, each followed by a digest"
            }
            Self::NotOnItsOwnLine => {
                "a command stands at the start of its own line, not quoted, indented or fenced"
            }
            Self::NotCurrent => {
                "it is stale, or names the wrong digest. Review the plan as it is now, and paste the line with \
                 the current digest"
            }
            Self::Shortened => {
                "a command names the whole of the current digest. Paste the line from the plan"
            }
            Self::Retargeted => "the pull request has been given another base since. Post the line again",
            Self::Bot => "it was written by a bot or an app, and this is a person's decision",
            Self::Edited => {
                "it was edited, and anyone with write permission can edit it. Post the line as a new comment"
            }
            Self::Author => "the policy does not let the author of a pull request decide on it",
            Self::NoReason => "a waiver needs a reason, on the same line after the digest",
            Self::CannotWrite => "its writer has no write permission on this repository",
            Self::NoCodeOwners => {
                "the policy requires a code owner, and the base has no CODEOWNERS that names one"
            }
            Self::NotOwner { paths, owners } => {
                let has_team = owners.iter().any(|owner| owner.contains('/'));
                return format!(
                    "the policy requires a code owner of {} to post it: {}{}",
                    some_of(paths, 3),
                    some_of(owners, 5),
                    if has_team {
                        ". A team counts only if the gate's token can read its members"
                    } else {
                        ""
                    }
                );
            }
        };
        sentence.to_owned()
    }
}
