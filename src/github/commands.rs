//! Reading `/diffproof approve DIGEST` and its kin out of a comment.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

use super::comment;
use crate::ledger::DecisionKind;

const PREFIX: &str = "/diffproof";
pub(super) const KINDS: [DecisionKind; 3] =
    [DecisionKind::Approve, DecisionKind::Unlock, DecisionKind::Waive];

static QUOTING_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)<(/?)(?:blockquote|pre|code|q)\b").expect("a valid pattern"));

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Command {
    /// None for a word that is not a command.
    pub(super) kind: Option<DecisionKind>,
    /// In lower case.
    pub(super) digest: String,
    /// The rest of the line.
    pub(super) reason: String,
}

/// The commands that the writer gave in their own voice: at the start of a line, and not quoted, fenced or hidden.
pub(super) fn parse(body: &str) -> Vec<Command> {
    let body = body.trim_start_matches('\u{feff}');
    // With a personal token, the gate's own comments are a person's.
    if !body.to_ascii_lowercase().contains(PREFIX) || comment::looks_like_ours(body) {
        return Vec::new();
    }
    let quoted = quoted_ranges(body);
    let starts = std::iter::once(0).chain(body.match_indices('\n').map(|(at, _)| at + 1));
    let commands = starts.zip(body.split('\n')).filter_map(|(start, line)| Some((start, command(line)?)));
    let own = commands.filter(|(start, _)| !quoted.iter().any(|range| range.contains(start)));
    own.map(|(_, command)| command).collect()
}

fn command(line: &str) -> Option<Command> {
    let (prefix, rest) = first_word(line);
    if !prefix.eq_ignore_ascii_case(PREFIX) {
        return None;
    }
    let (verb, rest) = first_word(rest);
    let (digest, reason) = first_word(rest);
    Some(Command {
        kind: KINDS.into_iter().find(|kind| kind.verb().eq_ignore_ascii_case(verb)),
        digest: digest.to_ascii_lowercase(),
        reason: reason.to_owned(),
    })
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

fn quoted_ranges(body: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    // Markdown ends an HTML block at a blank line, while the element stays open on the page.
    let mut open_tags = Vec::new();
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Html(html) | Event::InlineHtml(html) => {
                for tag in QUOTING_TAG.captures_iter(&html) {
                    if tag[1].is_empty() {
                        open_tags.push(range.start);
                    } else {
                        ranges.extend(open_tags.pop().map(|start| start..range.end));
                    }
                }
                ranges.push(range);
            }
            Event::Code(_)
            | Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_) | Tag::Link { .. } | Tag::Image { .. }) => {
                ranges.push(range)
            }
            _ => {}
        }
    }
    let definitions = Parser::new(body);
    ranges.extend(definitions.reference_definitions().iter().map(|(_, definition)| definition.span.clone()));
    ranges.extend(open_tags.first().map(|start| *start..body.len()));
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(body: &str, expected: &[&str]) {
        let shown = |command: Command| {
            let verb = command.kind.map_or("?", DecisionKind::verb);
            format!("{verb} {} {}", command.digest, command.reason).trim().to_owned()
        };
        assert_eq!(Vec::from_iter(parse(body).into_iter().map(shown)), expected, "{body:?}");
    }

    #[test]
    fn commands_start_their_own_lines() {
        check("/diffproof approve ab", &["approve ab"]);
        check("\u{feff}/Diffproof  APPROVE\tAB \r\n/diffproof unlock cd\r\n", &["approve ab", "unlock cd"]);
        check(
            "Looks right.\n/diffproof waive ab the staging API is down",
            &["waive ab the staging API is down"],
        );
        check("> the plan\n\n/diffproof approve ab", &["approve ab"]);
        check("```\nlog\n```\n/diffproof approve ab", &["approve ab"]);
        check("- fine\n/diffproof approve ab", &["approve ab"]);
        check("<code>x</code>\n\n/diffproof approve ab", &["approve ab"]);
        check("/diffproof aprove ab", &["? ab"]);
    }

    #[test]
    fn mentions_of_a_command_are_not_commands() {
        for body in [
            "Do not /diffproof approve ab",
            "/diffproofs approve ab",
            "    /diffproof approve ab",
            "> /diffproof approve ab",
            "> Paste this:\n/diffproof approve ab",
            "```\n/diffproof approve ab\n```",
            "````\n```\n/diffproof approve ab\n```\n````",
            "~~~text\r\n/diffproof approve ab",
            "`a\n/diffproof approve ab\n`",
            "<!--\n\n/diffproof approve ab\n\n-->",
            "Hello <!--\n/diffproof approve ab\n-->",
            "<blockquote>\n\n/diffproof approve ab\n\n</blockquote>",
            "<pre>\n/diffproof approve ab\n</pre>",
            "[a](b '\n/diffproof approve ab\n')",
            "[a]: b '\n/diffproof approve ab\n'",
        ] {
            check(body, &[]);
        }
    }
}
