//! The one comment on each pull request, and the replies to commands that do not count.
//!
//! Anyone with write permission can edit these, so nothing that is read back from them can stand in for a decision.

use super::Job;
use super::api::Comment;
use super::review::Review;
use super::target::Target;
use crate::digest;
use crate::error::Result;
use crate::report::markdown;

const MARKER: &str = "<!-- diffproof -->";
const REPLY_MARKER: &str = "<!-- diffproof-reply -->";
const MAX_SEEN: usize = 10;
const MAX_REFUSALS_IN_A_REPLY: usize = 5;
/// Another bot that answers every reply must not be able to keep the two talking.
const MAX_REPLIES: usize = 20;

/// A plan that the comment once showed, and the commit that it was made from.
#[derive(Clone)]
pub(super) struct Seen {
    pub(super) digest: String,
    pub(super) commit: String,
}

/// Anyone can copy the markers, so this says nothing about who wrote it.
pub(super) fn looks_like_ours(body: &str) -> bool {
    body.starts_with(MARKER) || body.starts_with(REPLY_MARKER)
}

fn own<'a>(comments: &'a [Comment], author: &str, marker: &str) -> Vec<&'a Comment> {
    comments.iter().filter(|comment| comment.is_by(author) && comment.body().starts_with(marker)).collect()
}

/// The values of the hidden lines of one kind at the top of a comment.
fn notes<'a>(comment: &'a Comment, kind: &str) -> Vec<&'a str> {
    let start = format!("<!-- {kind} ");
    let hidden = comment.body().lines().take_while(|line| line.starts_with("<!-- "));
    hidden.filter_map(|line| line.strip_prefix(&start)?.strip_suffix(" -->")).collect()
}

fn note(kind: &str, value: &str) -> String {
    format!("<!-- {kind} {value} -->\n")
}

/// Oldest first.
pub(super) fn seen(job: &Job, target: &Target) -> Vec<Seen> {
    let is_hex = |word: &str| word.len() <= 64 && word.bytes().all(|digit| digit.is_ascii_hexdigit());
    let parse = |value: &str| {
        let (digest, commit) =
            value.split_once(' ').filter(|(digest, commit)| is_hex(digest) && is_hex(commit))?;
        Some(Seen { digest: digest.to_owned(), commit: commit.to_owned() })
    };
    let comments = own(&target.comments, &job.options.bot, MARKER);
    comments.first().map(|comment| notes(comment, "plan")).into_iter().flatten().filter_map(parse).collect()
}

/// The id of the last comment from before the pull request was retargeted, or 0. What people decided for one
/// base does not hold for another, even where the diff is the same.
pub(super) fn last_before_retargeting(job: &Job, target: &Target) -> u64 {
    let comments = own(&target.comments, &job.options.bot, MARKER);
    let noted = comments.first().and_then(|comment| notes(comment, "base").first()?.split_once(' '));
    match noted {
        None => 0,
        Some((base, id)) if base == digest::of(&target.pull.base.name) => id.parse().unwrap_or(0),
        Some(_) => target.comments.iter().map(|comment| comment.id).max().unwrap_or(0),
    }
}

/// Whether the comment is about the recording that has this stamp.
pub(super) fn shows(job: &Job, target: &Target, stamp: &str) -> bool {
    let comments = own(&target.comments, &job.options.bot, MARKER);
    comments.first().is_some_and(|comment| notes(comment, "shows").contains(&stamp))
}

/// Creates the comment, or brings it up to date.
pub(super) fn write(
    job: &Job,
    target: &Target,
    seen: &[Seen],
    stamp: Option<&str>,
    text: &str,
) -> Result<()> {
    let mut body = format!("{MARKER}\n");
    for Seen { digest, commit } in &seen[seen.len().saturating_sub(MAX_SEEN)..] {
        body += &note("plan", &format!("{digest} {commit}"));
    }
    let base = digest::of(&target.pull.base.name);
    body += &note("base", &format!("{base} {}", last_before_retargeting(job, target)));
    body.extend(stamp.map(|stamp| note("shows", stamp)));
    body += "\n";
    body += text.trim_end();

    if keep_one(job, &own(&target.comments, &job.options.bot, MARKER), &body)? {
        return Ok(());
    }
    let added = job.api.add_comment(target.pull.number, &body, &target.comments)?;
    // Two runs may both have found none. Each then keeps the oldest, so they agree.
    let author = added.and_then(|added| added.user).map_or(job.options.bot.clone(), |user| user.login);
    keep_one(job, &own(&job.api.comments(target.pull.number)?, &author, MARKER), &body).map(drop)
}

/// False if there is none left to keep.
fn keep_one(job: &Job, comments: &[&Comment], body: &str) -> Result<bool> {
    let mut is_kept = false;
    for comment in comments {
        if is_kept {
            job.api.delete_comment(comment.id)?;
        } else {
            is_kept = comment.body() == body || job.api.edit_comment(comment.id, body)?;
        }
    }
    Ok(is_kept)
}

/// Says once, for each command that does not count, why not.
pub(super) fn reply(job: &Job, review: &Review) -> Result<()> {
    let Target { pull, comments, .. } = review.target;
    let replies = own(comments, &job.options.bot, REPLY_MARKER);
    let mut answered: Vec<String> =
        replies.iter().flat_map(|reply| notes(reply, "answers")).map(str::to_owned).collect();
    let (mut hidden, mut lines) = (format!("{REPLY_MARKER}\n"), Vec::new());
    for refusal in &review.refusals {
        let why = refusal.fault.sentence();
        let key = format!("{} {}", refusal.comment.id, &digest::of(&why)[..8]);
        if !answered.contains(&key) && lines.len() < MAX_REFUSALS_IN_A_REPLY {
            hidden += &note("answers", &key);
            answered.push(key);
            let person = refusal.comment.user.as_ref().map_or("ghost", |user| &user.login);
            lines.push(markdown::refusal(person, refusal.comment.html_url.as_deref(), &why));
        }
    }
    if lines.is_empty() || replies.len() >= MAX_REPLIES {
        return Ok(());
    }
    let body = format!("{hidden}\n{}", lines.join("\n\n"));
    let Some(added) = job.api.add_comment(pull.number, &body, comments)? else { return Ok(()) };
    let is_earlier_copy =
        |other: &Comment| other.id < added.id && other.user == added.user && other.body() == body;
    if job.api.comments(pull.number)?.iter().any(is_earlier_copy) {
        job.api.delete_comment(added.id)?;
    }
    Ok(())
}
