//! The diff, with what became of each changed line.

use serde::Serialize;
use similar::ChangeTag;

use crate::error::Result;
use crate::evidence::{FileCoverage, Results};
use crate::git::{self, Change, ChangeKind};
use crate::report::Context;
use crate::text::shorten;

const CONTEXT_LINES: usize = 3;
const MAX_FILES: usize = 300;
const MAX_ROWS_OF_A_FILE: usize = 1000;
const MAX_ROWS: usize = 10_000;
pub(super) const MAX_LINE_CHARS: usize = 400;

#[derive(Default, Serialize)]
pub(super) struct Changes<'a> {
    files: Vec<ChangedFile<'a>>,
    unlisted: usize,
    lines: Tally,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Tally {
    ran: usize,
    /// Of those that ran.
    in_part: usize,
    not_run: usize,
    unobserved: usize,
}

#[derive(Serialize)]
struct ChangedFile<'a> {
    path: &'a str,
    old_path: Option<&'a str>,
    change: ChangeKind,
    /// Why it needs no QA, if so.
    excused: Option<&'a str>,
    /// The workflows that it puts at risk, by their number.
    workflows: Vec<usize>,
    lines: Tally,
    added: usize,
    removed: usize,
    hunks: Vec<Vec<Row>>,
    /// Why some or all of its lines are not shown.
    withheld: Option<&'static str>,
}

#[derive(Serialize)]
struct Row {
    kind: &'static str,
    old: Option<usize>,
    new: Option<usize>,
    coverage: Option<&'static str>,
    /// Its text, and whether that part is what changed within the line.
    parts: Vec<(bool, String)>,
}

impl Tally {
    fn of<'a>(files: impl IntoIterator<Item = &'a FileCoverage>) -> Self {
        files.into_iter().fold(Self::default(), |sum, file| Self {
            ran: sum.ran + file.ran.len(),
            in_part: sum.in_part + file.ran_in_part().len(),
            not_run: sum.not_run + file.not_run.len(),
            unobserved: sum.unobserved + file.unobserved.len(),
        })
    }
}

/// Files with lines that did not run come first, and those that need no QA last.
pub(super) fn changes<'a>(results: &'a Results, context: &Context<'a>) -> Result<Changes<'a>> {
    let lines = Tally::of(&results.coverage);
    let Some(diff) = &context.diff else { return Ok(Changes { lines, ..Changes::default() }) };
    let coverage_of = |change: &Change| results.coverage.iter().find(|file| file.path == change.path);
    let mut files: Vec<_> = diff
        .changes
        .iter()
        .map(|change| (change, heading(change, coverage_of(change), results, context)))
        .collect();
    files.sort_by_key(|(_, file)| (file.lines.not_run == 0, file.excused.is_some()));
    files.truncate(MAX_FILES);

    let mut room = MAX_ROWS;
    for (change, file) in &mut files {
        if change.paths().any(|path| holds_secrets(path, context)) {
            file.withheld = Some("It may hold secrets, so its lines are not shown.");
        } else if let Some((before, after)) = change.texts(diff.base, diff.head)? {
            file.fill(&before, &after, coverage_of(change), room.min(MAX_ROWS_OF_A_FILE));
            room -= file.hunks.iter().map(Vec::len).sum::<usize>();
        } else {
            file.withheld = Some("It is binary, or larger than 1 MiB.");
        }
    }
    let unlisted = diff.changes.len() - files.len();
    Ok(Changes { files: files.into_iter().map(|(_, file)| file).collect(), unlisted, lines })
}

fn heading<'a>(
    change: &'a Change,
    coverage: Option<&FileCoverage>,
    results: &Results,
    context: &Context<'a>,
) -> ChangedFile<'a> {
    let entry = context.plan.and_then(|plan| plan.files.iter().find(|file| file.path == change.path));
    let is_at_risk = |id: &str| {
        context.plan.and_then(|plan| plan.workflow(id)).is_some_and(|it| it.files.contains(&change.path))
    };
    ChangedFile {
        path: &change.path,
        old_path: change.old_path.as_deref(),
        change: change.kind,
        excused: entry.filter(|entry| !entry.needs_qa()).map(|entry| entry.reason.as_str()),
        workflows: (0..results.workflows.len()).filter(|at| is_at_risk(&results.workflows[*at].id)).collect(),
        lines: Tally::of(coverage),
        added: 0,
        removed: 0,
        hunks: Vec::new(),
        withheld: None,
    }
}

/// A report travels further than a working tree, in which a forgotten `.env` is a changed file.
fn holds_secrets(path: &str, context: &Context) -> bool {
    let name_of = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
    let name = name_of(path);
    let apps = context.plan.iter().flat_map(|plan| &plan.apps);
    name == ".env"
        || name.starts_with(".env.")
        || apps.flat_map(|app| &app.config.env_files).any(|file| name_of(file) == name)
}

impl ChangedFile<'_> {
    fn fill(&mut self, before: &str, after: &str, coverage: Option<&FileCoverage>, mut room: usize) {
        let diff = git::line_diff(before, after);
        for operation in diff.ops().iter().filter(|operation| operation.tag() != similar::DiffTag::Equal) {
            self.added += operation.new_range().len();
            self.removed += operation.old_range().len();
        }
        for group in diff.grouped_ops(CONTEXT_LINES) {
            let changes = group.iter().flat_map(|operation| diff.iter_inline_changes(operation));
            let mut rows: Vec<Row> = changes.take(room + 1).map(|line| row(&line, coverage)).collect();
            if rows.len() > room {
                self.withheld = Some("The rest of its diff is too long for the report.");
                rows.truncate(room);
            }
            room -= rows.len();
            self.hunks.extend((!rows.is_empty()).then_some(rows));
            if self.withheld.is_some() {
                break;
            }
        }
    }
}

fn row(line: &similar::InlineChange<str>, coverage: Option<&FileCoverage>) -> Row {
    let new = line.new_index().map(|index| index + 1);
    let fate = coverage.zip(new).and_then(|(file, number)| {
        let fates = [("not-run", &file.not_run), ("unobserved", &file.unobserved), ("ran", &file.ran)];
        let (fate, _) = fates.into_iter().find(|(_, lines)| lines.contains(&number))?;
        let is_in_part = fate == "ran" && file.untaken.iter().any(|branch| branch.line == number);
        Some(if is_in_part { "ran-in-part" } else { fate })
    });
    let mut parts: Vec<(bool, String)> = line
        .values()
        .iter()
        .map(|(changed, text)| (*changed, text.trim_end_matches('\n').to_owned()))
        .collect();
    let whole: String = parts.iter().map(|(_, text)| text.as_str()).collect();
    if whole.chars().count() > MAX_LINE_CHARS {
        parts = vec![(false, shorten(&whole, MAX_LINE_CHARS).into_owned())];
    }
    let kind = match line.tag() {
        ChangeTag::Equal => "same",
        ChangeTag::Delete => "removed",
        ChangeTag::Insert => "added",
    };
    Row { kind, old: line.old_index().map(|index| index + 1), new, coverage: fate, parts }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(before: &str, after: &str, room: usize, expected: &[(&str, Option<&str>)], is_cut: bool) {
        let coverage =
            FileCoverage { ran: vec![2], not_run: vec![3], unobserved: vec![4], ..FileCoverage::default() };
        let change =
            Change { path: String::new(), old_path: None, kind: ChangeKind::Modified, old: None, new: None };
        let mut file = heading(&change, None, &Results::default(), &Context::default());
        file.fill(before, after, Some(&coverage), room);
        assert_eq!(Vec::from_iter(file.hunks.iter().flatten().map(|row| (row.kind, row.coverage))), expected);
        assert_eq!(file.withheld.is_some(), is_cut);
    }

    #[test]
    fn each_new_line_is_marked_by_its_number_on_the_head() {
        let rows = [
            ("same", None),
            ("removed", None),
            ("added", Some("ran")),
            ("added", Some("not-run")),
            ("added", Some("unobserved")),
            ("added", None),
        ];
        check("a\nb\n", "a\nc\nd\ne\nf\n", 6, &rows, false);
        check("a\nb\n", "a\nc\nd\ne\nf\n", 3, &rows[..3], true);
    }
}
