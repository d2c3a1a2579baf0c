//! Forks, merge queues, previews, and one commit in two pull requests.

use serde_json::json;

use super::stand_in::address;
use super::{Pull, pull, pull_under};

fn fork_under(policy: &str) -> Pull {
    let pull = pull_under(policy);
    pull.act("pull", json!({ "number": 1, "source": "cy/shop", "author": "cy" }));
    pull.wake();
    pull
}

#[test]
fn a_fork_is_planned_but_not_run_unless_the_base_opts_in() {
    let pull = fork_under("");
    assert!(!pull.plan());
    pull.say("ada", &pull.line("approve"));
    assert!(!pull.plan());
    pull.record_and_publish(3);
    assert!(!pull.has_run());
    pull.stands("pending: Waiting: this is a fork");
    pull.say("ada", &pull.line("waive").replace("REASON", "tried by hand"));
    pull.plan();
    pull.stands("success: Waived");
}

#[test]
fn a_fork_gets_nothing_on_trust() {
    let pull = fork_under("extends: agents\nrecord_forks: true");
    pull.approve();
    assert_eq!(pull.output("fork"), "true");
    pull.record_and_publish(0);
    pull.push_file("tests/total.test.js", "run('anything');\n");
    assert!(!pull.plan());
    pull.repo.git(["checkout", "main", "tests"]);
    pull.push_file("server/total.txt", "three\n");
    assert!(!pull.plan());
}

/// Puts the pull request behind another change, and leaves the group's commit checked out.
fn enqueue(pull: &Pull, smuggled: Option<&str>) -> (String, String) {
    let repo = &pull.repo;
    repo.git(["switch", "-q", "--detach", "main"]);
    repo.write("server/ahead.txt", "another pull request\n");
    repo.commit("Ahead in the queue");
    let parent = pull.head();
    repo.git(["merge", "-q", "--no-commit", "work"]);
    if let Some(path) = smuggled {
        repo.write(path, "nobody approved this\n");
    }
    repo.commit("Merge");
    let branch = format!("gh-readonly-queue/main/pr-1-{parent}");
    repo.git(["push", "-q", "-f", "origin", &format!("HEAD:refs/heads/{branch}")]);
    let run = json!({ "event": "merge_group", "head_branch": branch, "head_sha": pull.head(), "pull_requests": [] });
    pull.fire("workflow_run", json!({ "workflow_run": run }));
    (branch, parent)
}

#[test]
fn a_merge_queue_records_the_merged_tree_on_the_pull_requests_approval() {
    let pull = pull();
    pull.approve();
    let comment = pull.comment();
    let (branch, parent) = enqueue(&pull, None);
    assert!(pull.plan());
    let group =
        json!({ "head_sha": pull.head(), "head_ref": format!("refs/heads/{branch}"), "base_sha": parent });
    pull.fire("merge_group", json!({ "action": "checks_requested", "merge_group": group }));
    assert!(pull.plan());
    pull.stands("pending");
    pull.record_and_publish(0);
    pull.stands("success");
    assert_eq!(pull.comment(), comment);
}

#[test]
fn an_approval_carries_into_the_queue_where_git_merged_the_same_file() {
    let lines = |first: &str, last: &str| format!("{first}\n-\n-\n-\n-\n{last}\n");
    let repo = super::project_with("", &[("server/list.txt", &lines("a", "z"))]);
    repo.write("server/list.txt", lines("A", "z"));
    let pull = Pull::open(repo);
    pull.approve();
    let approved = pull.output("digest");
    pull.repo.git(["switch", "-q", "main"]);
    pull.repo.write("server/list.txt", lines("a", "Z"));
    pull.repo.commit("The base moves on");
    enqueue(&pull, None);
    assert!(pull.plan());
    assert_ne!(pull.output("digest"), approved);
}

#[test]
fn a_queue_drops_what_nobody_approved() {
    let pull = pull();
    enqueue(&pull, None);
    assert!(!pull.plan());
    pull.stands("failure: Waiting: the plan is not approved");

    pull.repo.git(["switch", "-q", "work"]);
    pull.wake();
    pull.approve();
    for path in ["server/extra.txt", "server/total.txt"] {
        enqueue(&pull, Some(path));
        assert!(!pull.plan(), "{path}");
    }
}

#[test]
fn a_preview_is_awaited_recorded_and_named() {
    let pull = pull();
    pull.plan();
    pull.say("ada", &pull.line("approve"));
    let plan = || pull.run(["plan", "--preview", "Preview app"]).exits(0);
    plan();
    assert_eq!(pull.output("record"), "false");
    pull.stands("pending: Waiting: this commit is not deployed to `Preview app` yet");

    let url = format!("{}/pr-1/", address());
    let statuses = json!([{ "state": "inactive" }, { "state": "success", "environment_url": url }]);
    let deployment =
        json!({ "id": 5, "sha": pull.head(), "environment": "Preview app", "statuses": statuses });
    pull.act("set", json!({ "deployments": [deployment] }));
    pull.fire(
        "workflow_run",
        json!({ "workflow_run": { "event": "deployment_status", "head_sha": pull.head() } }),
    );
    plan();
    assert_eq!((pull.output("record").as_str(), pull.output("base-url")), ("true", url.clone()));

    pull.run(["record", "--base-url", &format!("{}/pr-{{pull}}/", address())]).exits(0);
    assert!(std::fs::read_to_string(pull.repo.outside("ran")).unwrap().contains(url.trim_end_matches('/')));
    pull.run(["publish", "--base-url", address()]).exits(1).says("not recorded against this preview");
    pull.run(["publish", "--base-url", &url]).exits(0);
    pull.stands(&format!("success: Passed: 1 workflow passed against {url}"));
    pull.shows("which diffproof did not start");
}

#[test]
fn a_second_pull_request_of_the_same_commit_cannot_turn_the_first_green() {
    let pull = pull();
    pull.push_file("README.md", "Hello\n");
    pull.plan();
    pull.repo.git(["push", "-q", "origin", "HEAD~1:refs/heads/lax"]);
    pull.act(
        "pull",
        json!({ "number": 2, "author": "bo", "branch": "work", "sha": pull.head(), "base": "lax" }),
    );
    pull.fire("pull_request", json!({ "pull_request": { "number": 2 } }));
    pull.run(["plan"]).says("no browser QA needed").says("also the head of pull request 1 into main");
    pull.stands("pending");

    pull.run(["plan", "--context", "diffproof/{base}"]).never_says("also the head");
    let own = &pull.list("statuses").pop().unwrap()["status"];
    assert_eq!([&own["context"], &own["state"]], ["diffproof/lax", "success"]);
    pull.stands("pending");
}
