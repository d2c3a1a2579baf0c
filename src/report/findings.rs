//! Lock findings on the terminal.

use anstyle::{AnsiColor, Style};

use super::style::{BAD, BOLD, DIM, GOOD, WAIT, paint};
use crate::locks::{Finding, Locks};
use crate::text::{count, shorten};

const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();
/// JSON has the rest.
const LONGEST_DIFF: usize = 40;
const LONGEST_LINE: usize = 200;

/// The findings that block in full, the unlocked ones in a line each, and the unchecked files.
pub(crate) fn render(locks: &Locks) -> String {
    let mut text: String = locks.blocking().map(in_full).collect();
    for finding in locks.findings.iter().filter(|finding| finding.unlocked) {
        let label = paint(GOOD, format!("unlocked[{}]", finding.rule));
        text += &format!(
            "{label}: {}\n",
            one_line(Style::new(), &format!("{}: {}", finding.path, finding.message))
        );
    }
    for file in &locks.unchecked {
        text += &format!(
            "{}: {}\n",
            paint(WAIT, "unchecked"),
            one_line(Style::new(), &format!("{}: {}", file.path, file.reason))
        );
    }
    text
}

/// Text from a branch must not be able to start a line that reads as diffproof's own.
pub(crate) fn one_line(style: Style, text: &str) -> String {
    paint(style, text.replace('\n', "\\n"))
}

fn in_full(finding: &Finding) -> String {
    let mut text = format!(
        "{}: {}\n",
        paint(BAD, format!("locked[{}]", finding.rule)),
        one_line(BOLD, &finding.message)
    );
    text += &format!("  --> {}:{}\n", one_line(Style::new(), &finding.path), finding.line);
    let marked = |mark: char, quote: &Option<String>| {
        Vec::from_iter(quote.iter().flat_map(|quote| quote.lines()).map(|line| format!("{mark}{line}")))
    };
    let mut lines = [marked('-', &finding.before), marked('+', &finding.after)].concat();
    lines.extend(finding.diff.iter().flat_map(|diff| diff.lines()).map(str::to_owned));
    for line in lines.iter().take(LONGEST_DIFF) {
        let (style, mark) = match line.chars().next() {
            Some('-') => (REMOVED, '-'),
            Some('+') => (ADDED, '+'),
            _ => (DIM, '|'),
        };
        let line = line.strip_prefix(['-', '+', ' ']).unwrap_or(line);
        text +=
            &format!("   {}\n", paint(style, format!("{mark} {}", shorten(line, LONGEST_LINE)).trim_end()));
    }
    if lines.len() > LONGEST_DIFF {
        text += &format!(
            "   = note: and {}, in `diffproof locks --json`\n",
            count(lines.len() - LONGEST_DIFF, "more line")
        );
    }
    text + &format!("   = why: {}\n\n", finding.why)
}
