//! A pull request from its opening to its verdict.

use serde_json::json;

use super::{Pull, pull, pull_under};
use crate::support::Ran;

#[test]
fn nothing_runs_until_a_person_approves() {
    let pull = pull();
    assert!(!pull.plan());
    pull.stands("pending: Waiting: the plan is not approved");
    assert!(pull.summary().contains(&pull.line("approve")));
    pull.run(["record"]).exits(3);
    pull.run(["publish"]).exits(3);
    assert!(!pull.has_run());
    assert_eq!(pull.statuses_of(&pull.head()).len(), 1);

    pull.approve();
    pull.stands("pending: Recording");
    pull.record_and_publish(0);
    pull.stands("success: Passed: 1 workflow passed");
    pull.shows("Approved by ada");
    assert_eq!(pull.repo.git(["-C", "../runner", "status", "--porcelain", "--ignored"]), "");
}

#[test]
fn the_branch_inherits_no_token_and_no_way_into_later_steps() {
    let pull = pull();
    pull.approve();
    pull.run(["record"]).exits(0);
    let environment = std::fs::read_to_string(pull.repo.outside("ran")).unwrap();
    assert!(environment.contains("GITHUB_REPOSITORY="));
    for name in ["GITHUB_TOKEN", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "read:"] {
        assert!(!environment.contains(name), "{name} is in:\n{environment}");
    }
}

#[test]
fn no_qa_needed_passes_without_a_person_unless_a_test_changed() {
    let pull = pull();
    pull.repo.write("server/total.txt", "one\n");
    pull.push_file("README.md", "Hello\n");
    assert!(!pull.plan());
    pull.stands("success: Passed: no browser QA needed");

    pull.push_file("tests/total.test.js", "test('adds', () => {});\n");
    pull.run(["plan"]).exits(0).says("::error file=tests/total.test.js,line=1,title=");
    pull.stands("pending: Waiting: a person has not unlocked");
    pull.shows("-test('adds', () => { expect(1).toBe(1); });");
    pull.say("ada", &pull.line("unlock"));
    assert!(!pull.plan());
    pull.stands("success");

    pull.push_file("tests/total.test.js", "\n");
    pull.plan();
    pull.stands("pending");
}

#[test]
fn a_change_to_the_gate_runs_nothing_until_it_is_unlocked() {
    let pull = pull();
    pull.push_file("policy.yaml", "extends: advisory\n");
    pull.plan();
    pull.say("ada", &pull.line("approve"));
    assert!(!pull.plan());
    pull.run(["record"]).exits(3);
    assert!(!pull.has_run());
    pull.say("ada", &pull.line("unlock"));
    assert!(pull.plan());
}

#[test]
fn a_waiver_says_who_and_why() {
    let pull = pull();
    pull.push_file("server/total.txt", "broken\n");
    pull.approve();
    pull.record_and_publish(1).says("::error title=totals failed::adds up: the total is wrong");
    let line = pull.line("waive");
    pull.say("ada", &line);
    assert!(!pull.plan());
    pull.stands("failure");
    assert!(pull.replies()[0].contains("needs a reason"));

    let waiver = pull.say("ada", &line.replace("REASON", "the supplier is down"));
    assert!(!pull.plan());
    pull.stands("success: Waived by ada: the supplier is down");
    pull.shows("was waived by ada: the supplier is down");
    pull.delete(waiver);
    pull.plan();
    pull.stands("pending");
}

#[test]
fn a_pass_outlives_talk_but_not_its_approval() {
    let pull = pull();
    let approval = pull.approve();
    pull.record_and_publish(0);
    let (comment, statuses) = (pull.comment(), pull.statuses_of(&pull.head()));
    pull.say("cy", "Thanks!");
    assert!(!pull.plan());
    pull.run(["publish"]).exits(0);
    assert_eq!((pull.comment(), pull.statuses_of(&pull.head())), (comment, statuses));

    pull.delete(pull.list("comments")[0]["id"].as_u64().unwrap());
    assert!(!pull.plan());
    pull.shows("diffproof passed");

    pull.delete(approval);
    assert!(!pull.plan());
    pull.stands("pending: Waiting");
}

#[test]
fn a_push_that_keeps_the_digest_is_recorded_again_without_a_new_approval() {
    let pull = pull();
    pull.approve();
    pull.record_and_publish(0);
    pull.push_file("README.md", "Hello\n");
    assert!(pull.plan());
    pull.stands("pending");
}

#[test]
fn retargeting_sets_the_status_back_to_pending() {
    let pull = pull();
    pull.approve();
    pull.record_and_publish(0);
    pull.repo.git(["push", "-q", "origin", "main:release"]);
    pull.act("pull", json!({ "number": 1, "base": "release" }));
    pull.wake();
    assert!(!pull.plan() && !pull.plan());
    pull.stands("pending: Waiting");
    assert!(pull.replies()[0].contains("another base"));
    pull.approve();
    pull.shows("into `release`");
}

/// Fails once for a reason outside the tree, and is then approved and recorded again.
fn fail_and_repeat(pull: &Pull) -> Ran {
    pull.approve();
    let line = format!("/diffproof approve {}", pull.output("digest"));
    pull.finish(pull.job(&["record"]).env("BREAK", "1")).exits(1);
    pull.run(["publish"]).exits(1);
    pull.say("cy", &line);
    assert!(!pull.plan(), "a stranger cannot have it recorded until it passes");
    pull.say("ada", &line);
    assert!(pull.plan());
    pull.run(["record"]).exits(0);
    pull.run(["publish"])
}

#[test]
fn a_pass_after_a_failure_on_the_same_tree_is_flaky() {
    let lenient = pull();
    fail_and_repeat(&lenient).exits(0);
    lenient.stands("success: Passed: 1 workflow passed, 1 of them flaky");
    let strict = pull_under("flaky_fails: true");
    fail_and_repeat(&strict).exits(1);
    strict.stands("failure");
}

#[test]
fn the_advisory_policy_tells_the_truth_and_blocks_nothing() {
    let pull = pull_under("extends: advisory");
    pull.push_file("server/total.txt", "broken\n");
    assert!(pull.plan());
    pull.record_and_publish(0);
    pull.stands("success: Advisory. Failed: `totals` failed");
}

#[test]
fn the_agents_policy_records_at_once_and_keeps_an_approval_while_the_workflows_stay() {
    let pull = pull_under("extends: agents");
    assert!(pull.plan());
    pull.record_and_publish(3);
    pull.stands("pending: Waiting: the plan is not approved");
    pull.say("ada", &pull.line("approve"));
    assert!(pull.plan());

    for content in ["three\n", "four\n"] {
        pull.repo.git(["reset", "-q", "main"]);
        pull.push_file("server/total.txt", content);
        assert!(pull.plan());
        pull.record_and_publish(0);
    }
    pull.push_file("workflow-map.yaml", &(pull.repo.read("workflow-map.yaml") + &super::workflow("extra")));
    pull.plan();
    pull.record_and_publish(3);
    pull.shows("the workflow `extra` is new to the plan");
}

#[test]
fn a_broken_map_is_an_error_on_the_pull_request() {
    let pull = pull();
    pull.push_file("workflow-map.yaml", "workflowz: []\n");
    pull.run(["plan"]).exits(2).says("workflowz");
    assert_eq!(pull.output("record"), "false");
    pull.stands("error: Could not check");
    pull.shows("workflowz");
}

#[test]
fn events_about_no_open_pull_request_do_nothing() {
    let pull = pull();
    pull.fire(
        "issue_comment",
        json!({ "action": "created", "issue": { "number": 1 }, "comment": { "id": 1 } }),
    );
    assert!(!pull.plan());
    pull.act("pull", json!({ "number": 1, "state": "closed" }));
    pull.wake();
    assert!(!pull.plan());
    assert_eq!((pull.list("comments").len(), pull.list("statuses").len()), (0, 0));
    pull.repo.diffproof(["github", "plan"]).exits(2).says("GITHUB_REPOSITORY is not set");
}
