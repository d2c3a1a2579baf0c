//! An editor that uses the schemas agrees with diffproof.

use std::process::Command;

use serde_json::Value;

use super::files_under;
use super::plain::{is_map, plain};
use crate::support::{Ran, TestRepo, project};

/// Ajv and diffproof both accept each of `good`, and both refuse each of `bad`.
fn check(kind: &str, real: Vec<String>, good: &[&str], bad: &[&str]) {
    let real = real
        .into_iter()
        .chain(plain("yaml").into_iter().map(|block| block.text).filter(|it| is_map(it) == (kind == "map")));
    let real: Vec<String> = real.collect();
    let sources = || real.iter().map(String::as_str).chain(good.iter().chain(bad).copied());
    let documents: Value = sources().map(|source| serde_yaml::from_str::<Value>(source).unwrap()).collect();
    let mut ajv = Command::new("node");
    ajv.arg(project("tests/node/schemas/validate.mjs")).arg(project(&format!("schemas/{kind}.json")));
    let verdicts = Ran::of(ajv.arg(documents.to_string())).exits(0).never_says("strict mode").json();

    let repo = TestRepo::with(&[("workflow-map.yaml", "policy: policy.yaml")]);
    for (index, source) in sources().enumerate() {
        let is_good = !bad.contains(&source);
        assert_eq!(verdicts[index], is_good, "by the schema:\n{source}");
        if index >= real.len() {
            repo.write(if kind == "map" { "workflow-map.yaml" } else { "policy.yaml" }, source);
            let ran = repo.diffproof(["locks"]);
            // An edit to the gate's own files is a finding.
            assert_eq!(ran.code, Some(if is_good { 3 } else { 2 }), "{source}\n{}", ran.stderr);
        }
    }
}

fn read_all(paths: impl IntoIterator<Item = std::path::PathBuf>) -> Vec<String> {
    paths.into_iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn the_maps_schema_agrees_with_the_parser() {
    let good = [
        "# nothing yet",
        "secrets: TOKEN\nignore: cron/**\nworkflows:\nparams:",
        "apps: { start: run, start_timeout: 90, env: { PORT: 3000, DEBUG: true } }",
        "apps: { pages: { /a: { checks: { text: Tea }, priority: p1 } } }",
        "workflows: { id: 404, timeout: 2m, checks: [{ text: 12 }, { no_text: Oh }, { role: { role: link } }] }",
    ];
    let bad = [
        "workflow: []",
        "version: 2",
        "workflows: [{ title: No id }]",
        "workflows: [{ id: a, priority: P3 }]",
        "workflows: [{ id: a, checks: [{ text: a, url: /b }] }]",
        "workflows: [{ id: a, checks: [{ txet: a }] }]",
        "apps: [{ port: 70000 }]",
        "apps: [{ hosts: { allow: [a] } }]",
        "tests: { run: npm test }",
    ];
    check(
        "map",
        read_all(["workflow-map.yaml", "examples/shop/workflow-map.yaml"].map(project)),
        &good,
        &bad,
    );
}

#[test]
fn the_policys_schema_agrees_with_the_parser() {
    let good = ["low_risk: p2\nmin_coverage: 80%", "min_coverage: 100\ndifferences_block: layout"];
    let bad = [
        "flaky: true",
        "enforce: sometimes",
        "min_coverage: 101",
        "low_risk: P0",
        "differences_block: [colour]",
    ];
    check("policy", read_all(files_under("policies", "yaml")), &good, &bad);
}
