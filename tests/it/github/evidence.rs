//! `publish` believes nothing that the recording job says.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{Pull, pull, workflow};

fn edit_results(dir: &Path, edit: impl FnOnce(&mut Value)) {
    let path = dir.join("results.json");
    let mut results = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut results);
    fs::write(path, results.to_string()).unwrap();
}

fn recorded() -> Pull {
    let pull = pull();
    pull.approve();
    pull.run(["record"]).exits(0);
    pull
}

#[test]
fn damaged_evidence_fails() {
    let pull = recorded();
    let check = |expected: &str, damage: &dyn Fn(&Path)| {
        let copy = tempfile::tempdir().unwrap();
        assert!(
            pull.repo
                .program("cp")
                .arg("-R")
                .arg(pull.evidence().join("."))
                .arg(copy.path())
                .status()
                .unwrap()
                .success()
        );
        damage(copy.path());
        pull.run(["publish", "--out", copy.path().to_str().unwrap()]).exits(1).says(expected);
        pull.stands("failure");
    };
    let set = |pointer: &'static str, value: Value| {
        move |dir: &Path| edit_results(dir, |results| *results.pointer_mut(pointer).unwrap() = value.clone())
    };
    check("the evidence is missing", &|dir| fs::remove_dir_all(dir).unwrap());
    check("results.json is missing, empty or unreadable", &|dir| {
        fs::write(dir.join("results.json"), "").unwrap()
    });
    check("unreadable", &|dir| fs::write(dir.join("results.json"), "[".repeat(100_000)).unwrap());
    check("report.html is missing or empty", &|dir| fs::write(dir.join("report.html"), "").unwrap());
    check("for another tree", &set("/tree", json!("0")));
    check("for another plan", &set("/digest", json!("0")));
    check("has no run of `totals`", &set("/workflows", json!([])));
    check("junit.xml is missing, empty or altered", &|dir| {
        fs::write(dir.join("totals/junit.xml"), "").unwrap()
    });
    check("it left no evidence", &set("/workflows/0/files", json!({})));
    check("missing, empty or altered", &set("/workflows/0/files", json!({ "../report.html": "0" })));
    check("not that of a pass", &set("/workflows/0/assertions", json!(0)));
    check("missing, empty or altered", &|dir| {
        fs::remove_dir_all(dir.join("totals")).unwrap();
        std::os::unix::fs::symlink(pull.evidence().join("totals"), dir.join("totals")).unwrap();
    });
    pull.run(["publish"]).exits(0);
}

#[test]
fn a_failure_relabelled_as_a_pass_still_fails() {
    let pull = pull();
    pull.push_file("server/total.txt", "broken\n");
    pull.approve();
    pull.run(["record"]).exits(1);
    edit_results(&pull.evidence(), |results| {
        results["verdict"] = json!("pass");
        results["workflows"][0]["status"] = json!("passed");
        results["waiver"] = json!({ "digest": results["digest"], "person": "ada", "reason": "x", "at": "" });
    });
    pull.run(["publish"]).exits(1);
}

#[test]
fn a_recording_job_that_did_not_succeed_fails_whatever_it_left() {
    let pull = recorded();
    for (result, said) in [("skipped", "was skipped"), ("cancelled", "was cancelled"), ("failure", "failed")]
    {
        pull.run(["publish", "--record-result", result]).exits(1);
        pull.stands(&format!("failure: Failed: the recording job {said}"));
    }
    pull.run(["publish", "--record-result", "success"]).exits(0);
    pull.stands("success: Passed: 1 workflow passed [passed ");
}

#[test]
fn evidence_of_an_earlier_commit_does_not_pass_a_later_one() {
    let pull = recorded();
    let old = pull.evidence();
    pull.push_file("README.md", "Hello\n");
    assert!(pull.plan());
    pull.run(["publish", "--out", old.to_str().unwrap()]).exits(1);
    pull.stands("failure: Failed: the evidence is for another tree");
}

#[test]
fn an_approval_withdrawn_during_the_recording_holds_the_merge() {
    let pull = pull();
    let approval = pull.approve();
    pull.run(["record"]).exits(0);
    pull.act("delete", json!({ "id": approval }));
    pull.run(["publish"]).exits(3);
    pull.stands("pending");
}

#[test]
fn shards_are_merged_and_a_missing_one_fails() {
    let pull = pull();
    pull.push_file("workflow-map.yaml", &(pull.repo.read("workflow-map.yaml") + &workflow("taxes")));
    pull.approve();
    pull.run(["plan", "--shards", "8"]).exits(0);
    assert_eq!(pull.output("shards"), r#"["1/2","2/2"]"#);
    pull.run(["record", "--shard", "2/2"]).exits(3);
    pull.run(["publish"]).exits(1);
    pull.stands("failure: Failed: the evidence of shard 1/2 is missing");

    pull.run(["record", "--shard", "1/2"]).exits(3);
    let untaken = json!([{ "line": 1, "column": 5 }]);
    let lines = |ran, not_run| json!([{ "path": "a.js", "ran": ran, "not_run": not_run, "unobserved": [9], "untaken": untaken }]);
    for (shard, coverage) in
        [(1, lines(json!([1]), json!([2, 3, 4, 7]))), (2, lines(json!([2]), json!([1, 3, 4, 7])))]
    {
        edit_results(&pull.evidence().join(format!("shard-{shard}-of-2")), |results| {
            for workflow in results["workflows"].as_array_mut().unwrap() {
                workflow["coverage"] = coverage.clone();
            }
        });
    }
    pull.run(["publish"]).exits(0).says("::warning file=a.js,line=3,");
    pull.stands("success: Passed: 2 workflows passed");
    pull.shows("**2 of 6 changed lines ran.**");
    pull.shows("| `a.js` | 3–4, 7 | 1 | 9 |");
}

#[test]
fn publish_holds_the_change_to_the_floor_for_coverage() {
    let pull = super::pull_under("min_coverage: 60");
    pull.approve();
    pull.run(["record"]).exits(0);
    for (not_run, code) in [(json!([3, 4]), 1), (json!([3]), 0)] {
        let lines = json!([{ "path": "a.js", "ran": [1, 2], "not_run": not_run, "unobserved": [9] }]);
        edit_results(&pull.evidence(), |results| results["workflows"][0]["coverage"] = lines);
        pull.run(["publish"]).exits(code);
        pull.stands(if code == 0 {
            "success"
        } else {
            "failure: Failed: 2 of 4 observable changed lines ran"
        });
    }
}

#[test]
fn the_comment_links_what_the_run_uploaded() {
    let pull = recorded();
    let artifacts = json!([
        { "id": 7, "name": "diffproof-evidence-1-of-1" },
        { "id": 8, "name": "diffproof-report-1-of-1.html" },
        { "id": 9, "name": "other" },
    ]);
    pull.act("set", json!({ "artifacts": artifacts }));
    pull.run(["publish", "--link-artifacts"]).exits(0);
    let run = format!("{}/{}/actions/runs/2", super::stand_in::address(), pull.name);
    pull.shows(&format!("[Report]({run}/artifacts/8) · [Evidence]({run}/artifacts/7) · [Run]({run})"));
}
