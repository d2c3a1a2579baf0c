//! The locks on tests.

mod bad_input;
mod cases;
mod checkpoints;
mod gate_files;
mod output;
mod paths;
mod properties;
mod replay;
mod review;

use crate::support::TestRepo;

const CODE: &str = "export const fee = (items) => items * 3;\n";
const TEST: &str =
    "import { fee } from './fee.js';\n\ntest('fee', () => {\n  expect(fee(4)).toBe(12);\n});\n";

fn shop(more: &[(&str, &str)]) -> TestRepo {
    TestRepo::with(&[&[("src/fee.js", CODE), ("src/fee.test.js", TEST)], more].concat())
}

/// The findings that block, as `rule path`, after checking the exit code against them.
#[track_caller]
fn blocking(repo: &TestRepo) -> Vec<String> {
    let ran = repo.diffproof(["locks", "--json"]);
    let report = ran.json();
    let findings = report["findings"].as_array().unwrap_or_else(|| panic!("{report}"));
    let found: Vec<String> = findings
        .iter()
        .filter(|finding| finding["unlocked"] == false)
        .map(|finding| format!("{} {}", finding["rule"].as_str().unwrap(), finding["path"].as_str().unwrap()))
        .collect();
    ran.exits(if found.is_empty() { 0 } else { 3 });
    found
}

#[track_caller]
fn check(repo: &TestRepo, expected: &[&str]) {
    assert_eq!(blocking(repo), expected);
}

fn digest(repo: &TestRepo) -> String {
    repo.diffproof(["locks", "--json"]).json()["digest"].as_str().unwrap().to_owned()
}
