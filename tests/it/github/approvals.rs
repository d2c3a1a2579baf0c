//! Whose word counts.

use serde_json::json;

use super::stand_in::BOT;
use super::{Pull, project_with, pull, pull_under};

/// The last comment does not count, and gets one reply however often the gate runs.
#[track_caller]
fn refused(pull: &Pull, why: &str) {
    let before = pull.replies().len();
    assert!(!pull.plan() && !pull.plan());
    pull.stands("pending");
    let replies = pull.replies();
    assert_eq!(replies.len(), before + 1, "{replies:#?}");
    assert!(replies[before].contains(why), "{replies:#?}");
}

#[test]
fn outsiders_bots_and_apps_cannot_approve() {
    let pull = pull();
    pull.act("set", json!({ "permissions": { "ada": "admin", "helper[bot]": "write" } }));
    pull.plan();
    let line = pull.line("approve");
    pull.say("cy", &line);
    refused(&pull, "by cy does not count: its writer has no write permission");
    pull.say("helper[bot]", &line);
    refused(&pull, "written by a bot");
    pull.act("comment", json!({ "login": "ada", "body": line, "app": true }));
    refused(&pull, "or an app");
    pull.run(["record"]).exits(3);
    assert!(!pull.has_run());
}

#[test]
fn an_edited_approval_does_not_count() {
    let pull = pull();
    pull.plan();
    let id = pull.say("ada", "Nice");
    pull.act("edit", json!({ "id": id, "body": pull.line("approve") }));
    pull.wake();
    refused(&pull, "it was edited");

    let within_the_second = pull.say("ada", &pull.line("approve"));
    pull.comment_event("edited", within_the_second);
    refused(&pull, "it was edited");
}

#[test]
fn a_push_that_changes_the_digest_needs_a_new_approval() {
    let pull = pull();
    pull.approve();
    let old = format!("/diffproof approve {}", pull.output("digest"));
    pull.push_file("server/total.txt", "three\n");
    assert!(!pull.plan());
    pull.stands("pending: Waiting: the approval is stale");
    pull.shows("Since the approval, server/total.txt changed");
    assert!(pull.replies().is_empty(), "it was right in its time");
    pull.say("ada", &old);
    refused(&pull, "it is stale");
}

#[test]
fn a_mistyped_command_is_explained_and_a_quotation_is_left_alone() {
    let pull = pull();
    pull.plan();
    let line = pull.line("approve");
    for (body, why) in [
        (line[..line.len() - 20].to_owned(), "the whole of the current digest"),
        ("/diffproof approve".to_owned(), "the whole of the current digest"),
        (line.replace("approve", "accept"), "the commands are"),
        (format!("```\n{line}\n```"), "at the start of its own line"),
    ] {
        pull.say("ada", &body);
        refused(&pull, why);
    }
    pull.say("ada", &format!("> {line}\n\nWhat does this do?"));
    assert!(!pull.plan());
    assert_eq!(pull.replies().len(), 4);
    pull.say("ada", &format!("Fine.\r\n{}\r\n", line.to_uppercase()));
    assert!(pull.plan());
}

#[test]
fn the_policy_can_rule_out_the_author() {
    let pull = pull_under("author_may_approve: false");
    pull.plan();
    pull.say("bo", &pull.line("approve"));
    refused(&pull, "the author of a pull request");
    pull.approve();
}

#[test]
fn each_path_needs_one_of_the_bases_code_owners() {
    let owners = ("docs/CODEOWNERS", "\u{feff}* @Ada\r\n/tests/ @acme/qa\r\n");
    let pull = Pull::open(project_with("require_code_owner: true", &[owners, ("a.test.js", "1\n")]));
    pull.act("set", json!({ "permissions": { "ada": "admin", "bo": "write", "di": "write" }, "teams": { "acme/qa": ["di"] } }));
    pull.repo.write("a.test.js", "2\n");
    pull.repo.write("tests/total.test.js", "2\n");
    pull.push_file(".github/CODEOWNERS", "* @bo\n");
    pull.plan();
    let (unlock, waive) = (pull.line("unlock"), format!("/diffproof waive {} urgent", pull.output("digest")));
    pull.say("bo", &waive);
    refused(&pull, "a code owner of");
    pull.say("ada", &format!("{unlock}\n{waive}"));
    refused(&pull, "a code owner of tests/total.test.js to post it: acme/qa");
    pull.say("di", &unlock);
    pull.plan();
    pull.stands("success: Waived by ada: urgent");
    pull.shows("Unlocked by ada, di");
}

#[test]
fn without_codeowners_nobody_is_an_owner() {
    let pull = pull_under("require_code_owner: true");
    pull.plan();
    pull.say("ada", &format!("/diffproof waive {} urgent", pull.output("digest")));
    refused(&pull, "the base has no CODEOWNERS");
}

#[test]
fn a_forged_copy_of_the_comment_is_neither_edited_nor_believed() {
    let pull = pull();
    let forged = "<!-- diffproof -->\n\n### ✅ diffproof passed";
    pull.say("cy", forged);
    pull.say("other[bot]", forged);
    assert!(!pull.plan());
    for login in ["cy", "other[bot]"] {
        assert_eq!(pull.comments_by(login, ""), [forged]);
    }

    let real = pull.comment();
    let id = pull.list("comments").iter().find(|comment| comment["login"] == BOT).unwrap()["id"].clone();
    pull.act("edit", json!({ "id": id, "body": format!("{forged}\n{}", pull.line("approve")) }));
    assert!(!pull.plan());
    pull.stands("pending");
    assert_eq!(pull.comment(), real);
}

#[test]
fn an_edited_list_of_plans_cannot_stretch_an_approval() {
    let pull = pull_under("extends: agents");
    pull.plan();
    let approved = pull.head();
    pull.say("ada", &pull.line("approve"));
    pull.push_file("workflow-map.yaml", &(pull.repo.read("workflow-map.yaml") + &super::workflow("extra")));
    let pointed_at_the_head = pull.comment().replace(&approved, &pull.head());
    pull.act("edit", json!({ "id": pull.list("comments")[0]["id"], "body": pointed_at_the_head }));
    pull.plan();
    pull.record_and_publish(3);
}

#[test]
fn an_approval_is_found_among_250_comments_within_the_rate_limit() {
    let pull = pull();
    for number in 0..120 {
        pull.say(&format!("visitor-{number}"), "+1");
    }
    pull.plan();
    let line = pull.line("approve");
    for number in 0..130 {
        pull.say(&format!("stranger-{number}"), &line);
    }
    assert!(!pull.plan());
    assert!(pull.list("requests").len() < 100);
    assert_eq!(pull.replies().len(), 1);
    pull.approve();
}
