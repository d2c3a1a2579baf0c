//! Which changed lines ran.

mod bundlers;
mod exits;
mod pages;
mod policy;
mod servers;

use serde_json::Value;

use crate::support::{Ran, TestRepo};

const MAP: &str = "workflow-map.yaml";
/// Records without a person, and spends no time on the base.
const POLICY: &str = "require_approval: false\ncompare_passing: false\n";

/// A repository whose branch has turned each `OLD` in `files` into `new`. `app` is the keys of its app. Each flow
/// is an id, its other keys and its script.
fn changed(app: &str, flows: &[(&str, &str, &str)], files: &[(&str, &str)]) -> TestRepo {
    let repo = TestRepo::with(&[(".gitignore", "node_modules\ndist\n"), ("policy.yaml", POLICY)]);
    let mut map = format!("policy: policy.yaml\napps: [{{ {app} }}]\nworkflows:\n");
    for (id, keys, script) in flows {
        map += &format!("  - {{ id: {id}, entry: /, script: flows/{id}.js, {keys} }}\n");
        repo.write(
            &format!("flows/{id}.js"),
            format!("{script}\nawait expect(page.locator('body')).toBeVisible();\n"),
        );
    }
    repo.write(MAP, map);
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit_to_main();
    files.iter().for_each(|(path, text)| repo.write(path, text.replace("OLD", "new")));
    repo
}

const EVERYTHING: &str = "paths: ['**']";

fn verify(repo: &TestRepo) -> Ran {
    repo.diffproof(["verify", "--json", "--out", "../out"])
}

/// `holder` is the results, or one workflow's. Each changed line of a file is named by a word in `marks`, whose
/// first letter says what became of it: `+` ran, `-` not run, `?` unobserved. No other line may be listed.
/// A word after `~` is where an untaken branch starts.
#[track_caller]
fn check(repo: &TestRepo, holder: &Value, path: &str, marks: &[&str]) {
    let text = repo.read(path);
    let lines = |sign: char| -> Vec<usize> {
        let line_of = |word: &str| text.lines().position(|line| line.contains(word)).expect(word) + 1;
        let mut lines: Vec<usize> =
            marks.iter().filter_map(|mark| mark.strip_prefix(sign)).map(line_of).collect();
        lines.sort_unstable();
        lines
    };
    let mut expected = serde_json::json!({ "path": path, "ran": lines('+'), "not_run": lines('-'), "unobserved": lines('?') });
    let branch = |word: &str| {
        let (index, line) = text.lines().enumerate().find(|(_, line)| line.contains(word)).expect(word);
        serde_json::json!({ "line": index + 1, "column": line.find(word).unwrap() + 1 })
    };
    let untaken = Vec::from_iter(marks.iter().filter_map(|mark| mark.strip_prefix('~')).map(branch));
    if !untaken.is_empty() {
        expected["untaken"] = untaken.into();
    }
    let found = holder["coverage"].as_array().into_iter().flatten().find(|file| file["path"] == path);
    assert_eq!(found, Some(&expected), "blind spots: {}", holder["blind_spots"]);
}

#[track_caller]
fn workflow<'a>(results: &'a Value, id: &str) -> &'a Value {
    results["workflows"].as_array().unwrap().iter().find(|workflow| workflow["id"] == id).unwrap()
}
