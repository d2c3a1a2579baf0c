//! The diff's changed lines, and the places on them that a run must reach.

use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use regex::Regex;
use similar::{Algorithm, DiffOp};

use super::syntax::{self, Token};
use super::text::{Lines, Position};
use crate::git;

/// A file with a longer line is a build's output, whose lines mean nothing to a reviewer.
const MAX_LINE_BYTES: usize = 5000;

pub(super) struct ChangedFile {
    pub(super) path: String,
    pub(super) text: String,
    pub(super) is_minified: bool,
    pub(super) spots: Vec<Spot>,
    /// Changed lines that V8 does not run, such as markup and styles. Counted from 0.
    pub(super) other_lines: Vec<u32>,
}

/// A changed token, on one line.
pub(super) struct Spot {
    pub(super) line: u32,
    pub(super) column: u32,
    pub(super) token: Token<Position>,
    /// What a compiler that keeps the token would write too; empty for a keyword or an operator.
    pub(super) word: String,
}

impl ChangedFile {
    pub(super) fn new(path: &str, before: &str, text: String) -> Self {
        let lines = Lines::of(&text);
        let (changed_lines, edits) = edits(before, &text, &lines);
        let is_minified = text.lines().any(|line| line.len() > MAX_LINE_BYTES);
        let code = if is_minified { syntax::Code::default() } else { syntax::read(path, &text) };
        let (mut spots, mut other_lines) = (Vec::new(), Vec::new());
        for line in changed_lines {
            let bytes = lines.trimmed(line);
            if bytes.is_empty() {
                continue;
            }
            let on_line = overlapping(&code.tokens, |token| &token.bytes, &bytes);
            // A token stands for the punctuation that follows it.
            let is_edited = |index: &usize| {
                let start = if *index == 0 { bytes.start } else { on_line[*index].bytes.start };
                let end = on_line.get(index + 1).map_or(bytes.end, |next| next.bytes.start);
                !overlapping(&edits, |edit| edit, &(start..end)).is_empty()
            };
            let mut edited: Vec<usize> = (0..on_line.len()).filter(is_edited).collect();
            if edited.is_empty() {
                edited.extend(0..on_line.len());
            }
            let is_code = |part: &Range<usize>| part.start <= bytes.start && bytes.end <= part.end;
            if edited.is_empty() && !overlapping(&code.parts, |part| part, &bytes).iter().any(is_code) {
                other_lines.push(line);
            }
            spots.extend(edited.into_iter().map(|index| {
                let token = &on_line[index];
                let start = token.bytes.start.max(bytes.start);
                let (shown, (_, column)) =
                    (&text[start..token.bytes.end.min(bytes.end)], lines.position(start));
                let word = if token.is_named { shown.trim().trim_matches(['"', '\'']) } else { "" };
                Spot { line, column, token: token.placed(|byte| lines.position(byte)), word: word.to_owned() }
            }));
        }
        Self { path: path.to_owned(), text, is_minified, spots, other_lines }
    }
}

/// Those of the sorted, disjoint `items` that share a byte with `range`.
fn overlapping<'a, T>(items: &'a [T], bytes: impl Fn(&T) -> &Range<usize>, range: &Range<usize>) -> &'a [T] {
    let rest = &items[items.partition_point(|item| bytes(item).end <= range.start)..];
    &rest[..rest.partition_point(|item| bytes(item).start < range.end)]
}

/// The changed lines of `after`, and the bytes on them that are new or come just before a deletion.
fn edits(before: &str, after: &str, lines: &Lines) -> (Vec<u32>, Vec<Range<usize>>) {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|\S").expect("a valid pattern"));
    let diff = git::line_diff(before, after);
    let old_lines = Lines::of(before);
    let deadline = Some(Instant::now() + Duration::from_secs(1));
    let (mut changed, mut edits) = (Vec::new(), Vec::<Range<usize>>::new());
    for hunk in diff.ops().iter().filter(|op| matches!(op, DiffOp::Insert { .. } | DiffOp::Replace { .. })) {
        changed.extend(hunk.new_range().map(|line| line as u32));
        let bytes = lines.bytes(hunk.new_range());
        let old: Vec<&str> =
            WORD.find_iter(&before[old_lines.bytes(hunk.old_range())]).map(|word| word.as_str()).collect();
        let found: Vec<_> = WORD.find_iter(&after[bytes.clone()]).collect();
        let new: Vec<&str> = found.iter().map(|word| word.as_str()).collect();
        for op in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
            let words = match op {
                DiffOp::Equal { .. } => continue,
                DiffOp::Delete { new_index, .. } => new_index.saturating_sub(1)..new_index,
                _ => op.new_range(),
            };
            edits
                .extend(found[words].iter().map(|word| bytes.start + word.start()..bytes.start + word.end()));
        }
    }
    edits.sort_by_key(|edit| edit.start);
    (changed, edits)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::ChangedFile;

    /// `expected` is the named tokens that a run must reach.
    #[track_caller]
    fn check(path: &str, before: &str, after: &str, expected: &str) {
        let file = ChangedFile::new(path, before, after.to_owned());
        let words = file.spots.iter().map(|spot| spot.word.as_str()).filter(|word| !word.is_empty());
        assert_eq!(Vec::from_iter(words).join(" "), expected);
    }

    #[test]
    fn only_the_changed_tokens_of_a_line_count() {
        let button = "<b onClick={() => pay(1, 2)}>Pay</b>;";
        check("a.jsx", button, &button.replace("Pay", "Buy"), "Buy");
        check("a.jsx", button, &button.replace("2", "3"), "3");
        check("a.jsx", button, &button.replace(", 2", ""), "1");
        check("a.js", "pay(1);", "  pay(1);", "pay 1");
    }

    #[test]
    fn what_a_compiler_erases_does_not_count() {
        check(
            "a.ts",
            "",
            "'use client';\nimport a from 'a';\n// Why\ntype T = { a: 1 };\nexport { a };\n",
            "",
        );
        check("a.ts", "", "export function named(list: Item[]): void {\n}\n", "list");
    }

    #[test]
    fn markup_counts_only_for_its_scripts() {
        let page = "<p>é</p>\n<script type=\"application/json\">[1]</script>\n<SCRIPT>go()</SCRIPT>\n";
        check("a.html", "", page, "go");
        assert_eq!(ChangedFile::new("a.html", "", page.to_owned()).other_lines, [0, 1]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_line_is_listed_twice_or_without_a_change(
            path in prop::sample::select(&["a.js", "a.ts", "a.vue"][..]),
            texts in prop::collection::vec(r"(<script>|</script>|try|catch|=>|\$\{|[a😀é`'(){}<>/;= \n\r]){0,40}", 2),
        ) {
            let file = ChangedFile::new(path, &texts[0], texts[1].clone());
            prop_assert!(file.spots.iter().all(|spot| !file.other_lines.contains(&spot.line)));
            let same = ChangedFile::new(path, &texts[1], texts[1].clone());
            prop_assert!(same.spots.is_empty() && same.other_lines.is_empty());
        }
    }
}
