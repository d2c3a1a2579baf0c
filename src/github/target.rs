//! The pull request that a run is about, as GitHub has it at one moment.

use super::Job;
use super::api::{Comment, Pull};
use super::commands;
use super::event::About;
use super::queue::Group;
use super::status::BASE_PLACEHOLDER;
use crate::error::Result;

pub(super) struct Target {
    pub(super) pull: Pull,
    /// Where the run is about the pull request's place in a merge queue.
    pub(super) group: Option<Group>,
    pub(super) comments: Vec<Comment>,
}

impl Target {
    /// None unless the event is about an open pull request.
    pub(super) fn find(job: &Job) -> Result<Option<Self>> {
        let commit = job.event.commit.as_deref();
        let group = match (&job.event.about, commit) {
            (Some(About::Queue { branch, parent }), Some(commit)) => {
                Some(Group::new(branch, commit, parent.as_deref())?)
            }
            _ => None,
        };
        let number = match (job.options.pull.or(group.as_ref().map(|group| group.pull)), &job.event.about) {
            (Some(number), _) | (_, &Some(About::Pull(number))) => Some(number),
            (_, Some(About::Branch { listed, .. })) if listed.len() == 1 => Some(listed[0]),
            (_, Some(About::Branch { label, .. })) => choose(job.api.open_pulls(Some(label))?),
            (_, Some(About::Commit)) => {
                let mut pulls = job.api.open_pulls(None)?;
                pulls.retain(|pull| Some(pull.head.sha.as_str()) == commit);
                choose(pulls)
            }
            _ => None,
        };
        number.map_or(Ok(None), |number| Self::read(job, number, group))
    }

    pub(super) fn read_again(&self, job: &Job) -> Result<Option<Self>> {
        Self::read(job, self.pull.number, self.group.clone())
    }

    fn read(job: &Job, number: u64, group: Option<Group>) -> Result<Option<Self>> {
        let pull = job.api.pull(number)?;
        if !pull.is_open() {
            return Ok(None);
        }
        Ok(Some(Self { pull, group, comments: job.api.comments(number)? }))
    }

    /// The commit that is judged, and that gets the status.
    pub(super) fn commit(&self) -> &str {
        self.group.as_ref().map_or(&self.pull.head.sha, |group| &group.commit)
    }

    /// Whether the gate would rule alike on both.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        fn decisions(target: &Target) -> impl Iterator<Item = &Comment> {
            target.comments.iter().filter(|comment| !commands::parse(comment.body()).is_empty())
        }
        self.pull.head.sha == other.pull.head.sha
            && self.pull.base.name == other.pull.base.name
            && decisions(self).eq(decisions(other))
    }

    /// A status belongs to a commit, so a pull request into a lax branch could turn another one green. Where
    /// two share a head, only the one into the default branch may.
    pub(super) fn rival(&self, job: &Job) -> Result<Option<Pull>> {
        let has_own_status = self.group.is_some() || job.options.context.contains(BASE_PLACEHOLDER);
        if has_own_status || !self.pull.is_into_side_branch() {
            return Ok(None);
        }
        let is_rival =
            |other: &Pull| other.head.sha == self.pull.head.sha && other.base.name != self.pull.base.name;
        Ok(job.api.open_pulls(None)?.into_iter().find(is_rival))
    }
}

fn choose(pulls: Vec<Pull>) -> Option<u64> {
    pulls.iter().max_by_key(|pull| (!pull.is_into_side_branch(), pull.number)).map(|pull| pull.number)
}
