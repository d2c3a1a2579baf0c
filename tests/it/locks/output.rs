//! Findings on the terminal, in JSON, in SARIF and in the plan.

use super::shop;
use crate::support::{TestRepo, project};

fn loosened() -> TestRepo {
    let repo = shop(&[]);
    repo.replace("src/fee.test.js", "toBe(12)", "toBeDefined()");
    repo
}

#[test]
fn a_finding_shows_before_after_and_why() {
    let expected = "\
locked[assertion-loosened]: `fee` checked that `fee(4)` equals `12`, and now only that it does not equal `undefined`
  --> src/fee.test.js:4
   - expect(fee(4)).toBe(12);
   + expect(fee(4)).toBeDefined();
   = why: The test now passes on results that it used to reject.
";
    let repo = loosened();
    repo.diffproof(["locks"]).exits(3).says(expected);
    repo.diffproof(["plan"]).exits(0).says("assertion-loosened");
    assert_eq!(
        repo.diffproof(["plan", "--json"]).json()["locks"],
        repo.diffproof(["locks", "--json"]).json()
    );
}

#[test]
fn sarif_places_each_finding_and_marks_the_unlocked() {
    let repo = loosened();
    let run = |code| repo.diffproof(["locks", "--sarif"]).exits(code).json()["runs"][0].clone();
    let result = &run(3)["results"][0];
    assert_eq!(result["ruleId"], "assertion-loosened");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "src/fee.test.js");
    assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 4);
    repo.unlock();
    assert_eq!(run(0)["results"][0]["suppressions"][0]["status"], "accepted");
}

#[test]
fn every_rule_has_its_section_in_the_docs() {
    let docs = std::fs::read_to_string(project("docs/lock-rules.md")).unwrap();
    let sarif = shop(&[]).diffproof(["locks", "--sarif"]).json();
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!(rules.len(), 11);
    for rule in rules {
        assert!(docs.contains(&format!("## `{}`", rule["id"].as_str().unwrap())), "{rule}");
    }
}

#[test]
fn a_branch_cannot_write_to_the_terminal() {
    let repo = shop(&[]);
    repo.replace("src/fee.test.js", "test('fee'", "test.skip('\u{1b}[2J\\nNothing blocks'");
    repo.diffproof(["locks"])
        .exits(3)
        .says("test-skipped")
        .never_says("\u{1b}")
        .never_says("\nNothing blocks");
}

#[test]
fn the_advisory_policy_reports_and_exits_0() {
    let repo = shop(&[("workflow-map.yaml", "policy: advisory\n")]);
    repo.remove("src/fee.test.js");
    repo.diffproof(["locks"]).exits(0).says("test-deleted");
}

#[test]
fn a_spy_and_a_missing_element_are_told_truly() {
    let test = "it('a', () => {\n  const spy = vi.fn();\n  expect(spy).toHaveBeenCalledTimes(1);\n  expect(query('x')).not.toBeInTheDocument();\n});\n";
    let repo = shop(&[("a.test.js", test)]);
    repo.replace("a.test.js", "not.toBeInTheDocument", "toBeNull");
    super::check(&repo, &["locked-path a.test.js"]);
    repo.replace("a.test.js", "toHaveBeenCalledTimes(1)", "toBeDefined()");
    super::check(&repo, &["assertion-loosened a.test.js", "locked-path a.test.js"]);
}
