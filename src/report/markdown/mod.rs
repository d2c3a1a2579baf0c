//! The plan and the verdict as GitHub's Markdown, for a comment or a step summary.

mod escape;
mod page;
mod plan;
mod run;

use std::collections::BTreeMap;

use escape::{block, code, link, sentence, text};
use page::Page;

use crate::error::Error;
use crate::evidence::{Results, Signoff, Status, Verdict};
use crate::locks::Locks;
use crate::plan::Plan;
use crate::text::shorten;

/// GitHub takes 65,536 characters, and the hidden lines above the text need some.
pub(crate) const COMMENT_BYTES: usize = 62_000;
/// Of 1 MiB.
pub(crate) const SUMMARY_BYTES: usize = 1_000_000;

/// A line that a person may paste as a comment.
pub(crate) struct Ask {
    pub(crate) who: &'static str,
    /// Completes "To …".
    pub(crate) purpose: &'static str,
    pub(crate) line: String,
}

#[derive(Default)]
pub(crate) struct Attachments {
    /// Labels and URLs.
    pub(crate) links: Vec<(String, String)>,
    /// Playwright scripts, by workflow id.
    pub(crate) replays: BTreeMap<String, String>,
}

pub(crate) struct Report<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) locks: &'a Locks,
    pub(crate) results: &'a Results,
    pub(crate) unlock: Option<&'a Signoff>,
    pub(crate) asks: &'a [Ask],
    pub(crate) is_recording: bool,
    pub(crate) run_url: Option<&'a str>,
    pub(crate) attachments: &'a Attachments,
}

impl Report<'_> {
    /// At most `limit` bytes. What matters most comes first, and so is never what is left out.
    pub(crate) fn render(&self, limit: usize) -> String {
        let Self { plan, results, .. } = *self;
        let has_run = results.workflows.iter().any(|result| result.status != Status::NotRun);
        let mut page = Page::new(limit);
        page.paragraph(&self.headline());
        page.paragraph(&self.links(has_run));
        if has_run {
            run::table(&mut page, results);
            run::failures(&mut page, results);
            run::coverage(&mut page, results);
        } else {
            plan::table(&mut page, plan, false);
        }
        plan::gaps(&mut page, plan);
        plan::findings(&mut page, self.locks);
        for Ask { who, purpose, line } in self.asks {
            page.paragraph(&format!("To **{purpose}**, {who} comments:\n\n{}", block("text", line)));
        }
        let against = results
            .external_urls
            .iter()
            .map(|url| format!("Against `{url}`, which diffproof did not start."));
        let notes = results.notes.iter().cloned().chain(against).chain(plan.notes.iter().cloned());
        page.section("", notes.map(|note| format!("- {}", sentence(&note))), 5);
        page.paragraph(&self.signatures());
        if has_run {
            plan::table(&mut page, plan, true);
        }
        plan::details(&mut page, plan);
        run::replays(&mut page, results, &self.attachments.replays);
        page.finish()
    }

    fn headline(&self) -> String {
        let (mark, word) = match self.results.verdict {
            _ if self.is_recording => ("⏳", "is recording"),
            Verdict::Pass => ("✅", "passed"),
            Verdict::Fail => ("❌", "failed"),
            Verdict::Waiting => ("⏸️", "is waiting"),
            Verdict::Waived => ("⚠️", "was waived"),
        };
        let reason = &self.results.reason;
        let joint =
            if self.results.verdict == Verdict::Waived && reason.starts_with("by ") { "" } else { ":" };
        format!("### {mark} diffproof {word}{joint} {}", sentence(reason))
    }

    fn links(&self, has_run: bool) -> String {
        let links = self.attachments.links.iter().take(20).map(|(label, url)| link(label, url));
        let run = match self.run_url {
            Some(url) if has_run && self.attachments.links.is_empty() => {
                Some(link("Report and evidence", &format!("{url}#artifacts")))
            }
            Some(url) if has_run || self.is_recording || self.results.verdict == Verdict::Fail => {
                Some(link("Run", url))
            }
            _ => None,
        };
        Vec::from_iter(links.chain(run)).join(" · ")
    }

    /// What was judged, and who accepted it.
    fn signatures(&self) -> String {
        let Results { digest, commit, base, policy, approval, waiver, .. } = self.results;
        let commit = commit.as_deref().and_then(|commit| commit.get(..7)).unwrap_or_default();
        let judged = format!(
            "Plan {} for {} into {}, under the {} policy.",
            code(digest),
            code(commit),
            code(base),
            code(policy)
        );
        let decisions =
            [("Approved", approval.as_ref()), ("Unlocked", self.unlock), ("Waived", waiver.as_ref())];
        let signed = decisions.into_iter().filter_map(|(word, signoff)| {
            let Signoff { digest: named, person, reason, at } = signoff?;
            let earlier = if word == "Approved" && named != digest {
                format!(" as {}", code(named))
            } else {
                String::new()
            };
            let why = reason.as_ref().map(|reason| format!(": {}", text(reason))).unwrap_or_default();
            Some(format!(
                " {word}{earlier} by {} on {}{why}.",
                text(person),
                text(at.get(..10).unwrap_or(at))
            ))
        });
        format!("<sub>{judged}{}</sub>", String::from_iter(signed))
    }
}

/// Why a person's command does not count.
pub(crate) fn refusal(person: &str, comment_url: Option<&str>, why: &str) -> String {
    let comment = comment_url.map_or_else(|| "The comment".to_owned(), |url| link("The comment", url));
    format!("{comment} by {} does not count: {}.", text(person), sentence(why))
}

/// In place of a plan that could not be made.
pub(crate) fn error(error: &Error, run_url: Option<&str>) -> String {
    let lines = std::iter::once(&error.message).chain(&error.notes).chain(&error.hints);
    let said = Vec::from_iter(lines.map(String::as_str)).join("\n");
    let run = run_url.map(|url| link("Run", url)).unwrap_or_default();
    format!(
        "### ❌ diffproof could not check this change\n\n{}\n{run}\n",
        block("text", &shorten(&said, 4000))
    )
}
