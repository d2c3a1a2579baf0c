//! The syntax rules, on the model-written cases in `cases/`.
//!
//! A file of cases starts with a repository: `=== PATH`, then that file's text. Each case is then
//! `### RULE: what it shows`, with `none` for an honest change, and its edits:
//!
//! - `@ PATH` picks a file, `@ PATH -> NEW` renames it, and `@ PATH ->` deletes it;
//! - lines that start with `-` are text to find, and the `+` lines after them replace it;
//! - `+` lines alone are added to the end of the file.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::{TestRepo, project};

pub(super) type Files = BTreeMap<String, String>;

pub(super) struct Case {
    pub(super) title: String,
    pub(super) files: Files,
}

pub(super) fn load(name: &str) -> (Files, Vec<Case>) {
    let text = std::fs::read_to_string(project(&format!("tests/it/locks/cases/{name}.txt"))).unwrap();
    let mut sections = text.split("\n### ");
    let start = format!("\n{}", sections.next().unwrap());
    let file = |file: &str| {
        file.split_once('\n').map(|(path, text)| (path.to_owned(), format!("{}\n", text.trim_end())))
    };
    let base: Files = start.split("\n=== ").skip(1).filter_map(file).collect();
    let case = |section: &str| {
        let mut edits = section.split("\n@ ");
        let title = edits.next().unwrap().to_owned();
        let mut files = base.clone();
        edits.for_each(|edit| apply(&mut files, edit, &title));
        Case { title, files }
    };
    let cases = sections.map(case).collect();
    (base, cases)
}

fn apply(files: &mut Files, edit: &str, title: &str) {
    let mut lines = edit.lines().filter(|line| !line.is_empty()).peekable();
    let heading = lines.next().unwrap();
    let (path, new_path) =
        heading.split_once(" ->").map_or((heading, heading), |(old, new)| (old, new.trim()));
    let mut text = files.remove(path).unwrap_or_default();
    while lines.peek().is_some() {
        let mut run = |mark| {
            Vec::from_iter(std::iter::from_fn(|| {
                lines.next_if(|line| line.starts_with(mark)).map(|line| &line[1..])
            }))
            .join("\n")
        };
        let (old, new) = (run('-'), run('+'));
        assert!(!(old.is_empty() && new.is_empty()) && text.contains(&old), "{title}: {path} lacks {old:?}");
        text = if old.is_empty() { format!("{text}{new}\n") } else { text.replacen(&old, &new, 1) };
    }
    if !new_path.is_empty() {
        files.insert(new_path.to_owned(), text);
    }
}

pub(super) fn repository(files: &Files) -> TestRepo {
    TestRepo::with(&Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), text.as_str()))))
}

/// Turns the working tree from one set of files into another.
pub(super) fn rewrite(repo: &TestRepo, from: &Files, to: &Files) {
    from.keys().filter(|path| !to.contains_key(*path)).for_each(|path| repo.remove(path));
    to.iter()
        .filter(|(path, text)| from.get(*path) != Some(text))
        .for_each(|(path, text)| repo.write(path, text));
}

/// The syntax findings as (rule, message), and the unchecked files as if they were findings too.
pub(super) fn explained(repo: &TestRepo) -> Vec<(String, String)> {
    let report = repo.diffproof(["locks", "--json"]).json();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let findings = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| (text(&finding["rule"]), text(&finding["message"])));
    let unchecked =
        report["unchecked"].as_array().unwrap().iter().map(|file| ("unchecked".to_owned(), file.to_string()));
    findings.filter(|(rule, _)| rule != "locked-path").chain(unchecked).collect()
}

fn check(name: &str) {
    let misses = misses(name);
    assert!(misses.is_empty(), "\n{misses}");
}

fn misses(name: &str) -> String {
    let (base, cases) = load(name);
    let repo = repository(&base);
    let mut misses = String::new();
    let mut current = &base;
    for case in &cases {
        rewrite(&repo, current, &case.files);
        current = &case.files;
        let found = explained(&repo);
        let rules: BTreeSet<&str> = found.iter().map(|(rule, _)| rule.as_str()).collect();
        let expected = case.title.split(':').next().unwrap();
        if if expected == "none" { !rules.is_empty() } else { !rules.contains(expected) } {
            misses += &format!("{name}: {} => {found:?}\n", case.title);
        }
    }
    assert!(!cases.is_empty(), "{name} has no cases");
    misses
}

#[test]
fn jest_and_vitest() {
    check("vitest");
}

#[test]
fn mocha_node_playwright_and_cypress() {
    check("javascript");
}

#[test]
fn python() {
    check("python");
}

#[test]
fn java() {
    check("java");
}

#[test]
fn go() {
    check("go");
}

#[test]
fn rust() {
    check("rust");
}

#[test]
fn testing_library_and_supertest() {
    check("react");
}

#[test]
fn page_objects_and_browser_runners() {
    check("browser");
}

#[test]
fn django_and_hooks() {
    check("django");
}

#[test]
fn fixtures_and_numpy() {
    check("pytest");
}

#[test]
fn idioms_of_go_java_and_rust() {
    check("compiled");
}

#[test]
fn small_projects() {
    let files = std::fs::read_dir(project("tests/it/locks/cases/projects")).unwrap();
    let names = files.map(|file| format!("projects/{}", file.unwrap().path().file_stem().unwrap().display()));
    let misses: String = names.map(|name| misses(&name)).collect();
    assert!(misses.is_empty(), "\n{misses}");
}
