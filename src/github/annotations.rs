//! Findings and failures as workflow commands, which GitHub shows beside the run.

use crate::evidence::{Results, Status};
use crate::locks::Locks;
use crate::text::{printable, shorten};

/// GitHub shows no more of one level for a step.
const MAX_OF_A_LEVEL: usize = 10;
const MAX_MESSAGE: usize = 1000;

pub(super) fn of(locks: &Locks, results: &Results) -> Vec<String> {
    let failed = results.workflows.iter().filter(|result| result.status == Status::Failed);
    let failures = failed.filter_map(|result| {
        let failure = result.attempt.failures.first()?;
        // A source that starts with `/` is a URL's path, and not a file.
        let source = failure.source.as_ref().filter(|at| !at.path.starts_with('/'));
        let place = source.map(|at| (at.path.as_str(), at.line));
        Some(command("error", place, &format!("{} failed", result.id), &failure.message))
    });
    let findings = locks
        .blocking()
        .map(|finding| command("error", Some((&finding.path, finding.line)), finding.rule, &finding.message));
    let unrun = results.coverage.iter().filter_map(|file| {
        let message = format!("No workflow ran {} of this file's changed lines.", file.not_run.len());
        Some(command("warning", Some((&file.path, *file.not_run.first()?)), "Changed, and not run", &message))
    });
    failures.chain(findings).take(MAX_OF_A_LEVEL).chain(unrun.take(MAX_OF_A_LEVEL)).collect()
}

fn command(level: &str, place: Option<(&str, usize)>, title: &str, message: &str) -> String {
    let data = |text: &str| printable(&shorten(text, MAX_MESSAGE)).replace('%', "%25").replace('\n', "%0A");
    let property = |text| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = place.map(|(path, line)| format!("file={},line={},", property(path), line.max(1)));
    format!("::{level} {}title={}::{}", place.unwrap_or_default(), property(title), data(message))
}

/// Text for the log in which the runner finds no workflow command.
pub(crate) fn inert(text: &str) -> String {
    let line = |line: &str| {
        let is_command = line.trim_start().starts_with("::");
        if is_command { line.replacen("::", ": :", 1) } else { line.to_owned() }
    };
    Vec::from_iter(text.replace("##[", "## [").split(['\n', '\r']).map(line)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_a_branch_starts_no_command() {
        let shown = command("error", Some(("a,line=9::b", 0)), "t", "100%\n::add-mask::x");
        assert_eq!(shown, "::error file=a%2Cline=9%3A%3Ab,line=1,title=t::100%25%0A::add-mask::x");
        assert_eq!(inert("a::b\r ::stop-commands::x ##[error]"), "a::b\n : :stop-commands::x ## [error]");
    }
}
