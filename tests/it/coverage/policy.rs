//! The floor, and P0 workflows that miss the change.

use super::*;

const PAGE: &str = "<!doctype html><title>T</title><link rel=stylesheet href=site.css><button>Pay</button><script src=app.js></script>";
const HANDLER: &str = "document.querySelector('button').onclick = () => {\n  document.title = 'OLD';\n};\n";

fn under(policy: &str, flows: &[(&str, &str, &str)], script: &str) -> TestRepo {
    let policy = format!("{POLICY}{policy}\n");
    let files = [
        ("policy.yaml", policy.as_str()),
        ("index.html", PAGE),
        ("app.js", script),
        ("site.css", "p { font: OLD }\n"),
    ];
    changed("static: .", flows, &files)
}

#[test]
fn strict_fails_a_p0_workflow_that_ran_none_of_its_changed_lines() {
    let flows = [
        ("looks", "priority: P0", ""),
        ("pays", "priority: P0", "await page.click('button');"),
        ("minor", "priority: P1", ""),
    ];
    let results = verify(&under("extends: strict", &flows, HANDLER)).exits(1).json();
    assert_eq!(
        results["reason"],
        "`looks` ran none of its changed lines, which the policy does not allow at P0"
    );
}

#[test]
fn a_change_that_cannot_be_observed_meets_every_policy() {
    let repo = under("extends: strict\nmin_coverage: 100", &[("looks", "priority: P0", "")], "");
    check(&repo, &verify(&repo).exits(0).json(), "site.css", &["?font"]);
}

#[test]
fn the_floor_is_judged_once_every_workflow_has_run() {
    let script = format!("{HANDLER}document.onkeydown = () => alert('OLD');\n");
    let flows = [("looks", "", ""), ("pays", "", "await page.click('button');")];
    let repo = under("min_coverage: 50%", &flows, &script);
    repo.diffproof(["verify", "--only", "looks"]).exits(3);
    repo.diffproof(["verify", "--only", "pays"]).exits(0);
    let repo = under("min_coverage: 51\ncoverage: false", &flows[1..], &script);
    repo.diffproof(["verify"])
        .exits(1)
        .says("1 of 2 observable changed lines ran, and the policy asks for 51%");
}

#[test]
fn coverage_can_be_turned_off() {
    let results = verify(&under("coverage: false", &[("looks", "", "")], HANDLER)).exits(0).json();
    assert_eq!(results["coverage"], serde_json::json!([]));
}
