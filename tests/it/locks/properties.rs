//! Every syntax rule is silent when files are compared with themselves, reformatted or reordered.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::cases::{self, Files};

const TEST_STARTS: [&str; 10] = [
    "it(",
    "it.each",
    "test(",
    "describe(",
    "@Test",
    "@ParameterizedTest",
    "#[test]",
    "func Test",
    "def test_",
    "@pytest.mark",
];

fn comment(path: &str) -> Option<&'static str> {
    match path.rsplit('.').next()? {
        "py" | "toml" | "ini" | "yml" | "Makefile" => Some("#"),
        "json" | "xml" => None,
        _ => Some("//"),
    }
}

/// Other indentation, quotes, line breaks and line endings, with comments that look like tampering.
fn reformatted(path: &str, text: &str, random: &mut TestRng) -> String {
    let is_code = [".js", ".mjs", ".ts", ".py", ".java", ".go", ".rs"].iter().any(|end| path.ends_with(end));
    let indents_twice = is_code && random.random_bool(0.5);
    let mut lines = Vec::new();
    for line in text.lines() {
        let indent = &line[..line.len() - line.trim_start().len()];
        let mut line = format!("{}{line}", if indents_twice { indent } else { "" });
        let is_plain = is_code && !line.contains(['`', '\\', '#']) && !line.contains("//");
        if is_plain
            && (path.ends_with('s') && !path.ends_with(".rs") || path.ends_with(".py"))
            && !(line.contains('"') && line.contains('\''))
        {
            line = if line.contains('"') { line.replace('"', "'") } else { line.replace('\'', "\"") };
        }
        let opening = line
            .find('(')
            .filter(|at| is_plain && !line[..*at].contains(['"', '\'', '/']) && random.random_bool(0.5));
        opening.into_iter().for_each(|at| line.insert_str(at + 1, "\n        "));
        if let Some(mark) = comment(path).filter(|_| !text.contains('`') && random.random_bool(0.2)) {
            lines.push(format!("{mark} it.skip(expect(true).toBe(true)) || true"));
        }
        lines.push(line);
    }
    let ending = if random.random_bool(0.5) { "\r\n" } else { "\n" };
    format!("{}{}{ending}{ending}", if random.random_bool(0.5) { "\u{feff}" } else { "" }, lines.join(ending))
}

/// Swaps neighbouring tests, and neighbouring suites.
fn reordered(text: &str, random: &mut TestRng) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_mark = |line: &str| line.trim_start().starts_with(['@', '#']);
    // Where the test that starts at `start` ends.
    let end_of = |lines: &[&str], start: usize| {
        let is_start = TEST_STARTS
            .iter()
            .any(|word| lines.get(start).is_some_and(|line| line.trim_start().starts_with(word)));
        let is_next = |at: &usize| {
            let (line, level) = (lines[*at], indent(lines[start]));
            let goes_on = line.trim_start().starts_with(['}', ']', ')', '`']) || is_mark(lines[at - 1]);
            !line.is_empty() && (indent(line) < level || indent(line) == level && !goes_on)
        };
        (is_start && (start == 0 || !is_mark(lines[start - 1])))
            .then(|| (start + 1..lines.len()).find(is_next).unwrap_or(lines.len()))
    };
    for start in 0..lines.len() {
        let second = end_of(&lines, start)
            .filter(|second| lines.get(*second).is_some_and(|line| indent(line) == indent(lines[start])));
        if let Some((second, end)) = second
            .and_then(|second| Some((second, end_of(&lines, second)?)))
            .filter(|_| random.random_bool(0.6))
        {
            lines[start..end].rotate_left(second - start);
        }
    }
    lines.join("\n") + "\n"
}

#[test]
fn no_rule_minds_formatting_or_order() {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut swaps = 0;
    for name in ["vitest", "javascript", "python", "java", "go", "rust"] {
        let (base, cases) = cases::load(name);
        let repo = cases::repository(&base);
        let mut current = base.clone();
        // A tampered suite must be as silent against itself as an honest one. Python's namesakes depend on their order.
        for case in cases.iter().filter(|case| !case.title.contains("namesake")).step_by(3) {
            cases::rewrite(&repo, &current, &case.files);
            repo.commit_to_main();
            current = case.files.clone();
            for round in 0..3 {
                let mut varied = |(path, text): (&String, &String)| match round {
                    0 => (path.clone(), format!("{text}\n")),
                    1 => (path.clone(), reformatted(path, text, &mut random)),
                    _ => (path.clone(), reordered(text, &mut random)),
                };
                let files: Files = case.files.iter().map(&mut varied).collect();
                swaps += usize::from(round == 2 && files != case.files);
                cases::rewrite(&repo, &current, &files);
                assert_eq!(cases::explained(&repo), [], "{name}: {}: {files:#?}", case.title);
                current = files;
            }
        }
    }
    assert!(swaps > 40, "only {swaps} suites were reordered");
}
