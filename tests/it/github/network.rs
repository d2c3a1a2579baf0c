//! A GitHub that fails, limits and races.

use serde_json::json;

use super::stand_in::{BOT, address, client};
use super::{Pull, pull};
use crate::support::Ran;

const CREATE_COMMENT: &str = "issues/create-comment";
const CREATE_STATUS: &str = "repos/create-commit-status";

/// When each call of an operation came, in milliseconds.
fn calls(pull: &Pull, operation: &str) -> Vec<u64> {
    let requests = pull.list("requests");
    requests.iter().filter(|call| call["id"] == operation).map(|call| call["at"].as_u64().unwrap()).collect()
}

#[test]
fn a_502_never_posts_twice() {
    for arrives in [true, false] {
        let pull = pull();
        for on in ["pulls/get", CREATE_COMMENT, CREATE_STATUS] {
            pull.act("surprise", json!({ "on": on, "status": 502, "arrives": arrives }));
        }
        pull.plan();
        pull.shows("/diffproof approve");
        assert_eq!(pull.statuses_of(&pull.head()).len(), 1);
        assert_eq!(calls(&pull, CREATE_COMMENT).len(), if arrives { 1 } else { 2 });
    }
}

#[test]
fn a_short_rate_limit_is_waited_out_and_a_long_one_is_an_error() {
    let pull = pull();
    pull.act("surprise", json!({ "on": CREATE_COMMENT, "status": 403, "headers": { "retry-after": "2" } }));
    pull.plan();
    let [refused, accepted] = calls(&pull, CREATE_COMMENT).try_into().unwrap();
    assert!(accepted - refused >= 2000);

    let reset = (jiff::Timestamp::now().as_second() + 1770).to_string();
    let headers = json!({ "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset });
    pull.act("surprise", json!({ "on": "pulls/get", "status": 403, "headers": headers }));
    pull.run(["plan"]).exits(2).says("the rate limit ends in 30 minutes");
}

#[test]
fn a_permission_that_cannot_be_read_shuts_the_gate() {
    let pull = pull();
    pull.approve();
    pull.record_and_publish(0);
    pull.act("surprise", json!({ "on": "repos/get-collaborator-permission-level", "status": 403 }));
    pull.run(["plan"]).exits(2).says("403");
    pull.stands("error");
    pull.finish(pull.job(&["plan"]).env("GITHUB_TOKEN", "expired")).exits(2).says("a valid GITHUB_TOKEN");
}

#[test]
fn the_token_follows_no_link_away_from_the_api() {
    let pull = pull();
    let link = format!(r#"<{}/elsewhere>; rel="next""#, address());
    pull.act("surprise", json!({ "on": "issues/list-comments", "headers": { "link": link } }));
    let mut job = pull.job(&["plan"]);
    pull.finish(job.env("GITHUB_API_URL", format!("{}/api/v3", address()))).exits(2).says("the next page");
}

#[test]
fn a_private_repository_on_an_enterprise_server() {
    let pull = pull();
    let stored = format!("http.{}/.extraheader", address());
    pull.repo.git([
        "-C",
        "../runner",
        "remote",
        "set-url",
        "origin",
        &format!("{}/{}.git", address(), pull.name),
    ]);
    pull.repo.git(["-C", "../runner", "config", &stored, "AUTHORIZATION: basic c3RvcmVk"]);
    for _ in 0..101 {
        pull.say("cy", "+1");
    }
    pull.finish(pull.job(&["plan"]).env("GITHUB_API_URL", format!("{}/api/v3/", address()))).exits(0);
    pull.stands("pending");
    assert!(
        pull.list("requests").iter().all(|call| call["path"].as_str().unwrap().starts_with("/api/v3/repos/"))
    );
    assert_eq!(
        pull.repo.git(["-C", "../runner", "config", "--get-all", &stored]),
        "AUTHORIZATION: basic c3RvcmVk"
    );
}

#[test]
fn two_runs_that_both_found_no_comment_leave_one() {
    let pull = pull();
    let other_run = json!({ "login": BOT, "body": "<!-- diffproof -->\nFrom the other run" });
    pull.act("surprise", json!({ "on": CREATE_COMMENT, "action": "comment", "args": other_run }));
    pull.plan();
    pull.shows("/diffproof approve");
}

#[test]
fn a_personal_token_keeps_one_comment_and_approves_nothing() {
    let pull = pull();
    for _ in 0..2 {
        pull.finish(pull.job(&["plan"]).env("GITHUB_TOKEN", format!("write:ada:{}", pull.name))).exits(0);
        assert_eq!((pull.output("record").as_str(), pull.comments_by("ada", "").len()), ("false", 1));
    }
}

#[test]
fn a_push_during_the_plan_is_planned_too() {
    let pull = pull();
    pull.approve();
    pull.repo.write("server/total.txt", "three\n");
    let push = json!({ "number": 1, "sha": pull.upload() });
    pull.act(
        "surprise",
        json!({ "on": "repos/list-commit-statuses-for-ref", "action": "pull", "args": push }),
    );
    assert!(!pull.plan());
    assert_eq!(pull.output("commit"), pull.head());
    pull.shows("the approval is stale");
}

#[test]
fn an_approval_deleted_as_the_success_is_posted_takes_it_back() {
    let pull = pull();
    let approval = pull.approve();
    pull.run(["record"]).exits(0);
    pull.act("surprise", json!({ "on": CREATE_STATUS, "action": "delete", "args": { "id": approval } }));
    pull.run(["publish"]).exits(3);
    pull.stands("pending");
}

#[test]
fn a_slow_run_does_not_write_over_a_newer_one() {
    let pull = pull();
    pull.push_file("server/total.txt", "broken\n");
    pull.approve();
    pull.run(["record"]).exits(1);
    let slow = [pull.job(&["publish"]), pull.job(&["publish", "--commit", &pull.head()])];
    let mut late_record = pull.job(&["record", "--commit", &pull.head()]);

    pull.push_file("server/total.txt", "mended\n");
    pull.approve();
    pull.record_and_publish(0);
    let comment = pull.comment();
    pull.finish(&mut late_record).says("a newer commit");
    for mut publish in slow {
        pull.finish(&mut publish).exits(3).says("a newer commit");
    }
    pull.stands("success");
    assert_eq!(pull.comment(), comment);
}

#[test]
fn talk_during_a_recording_starts_no_second_one() {
    let pull = pull();
    pull.approve();
    pull.say("cy", "/diffproof please");
    assert!(!pull.plan());
    pull.stands("pending: Recording");
}

#[test]
fn the_stand_in_notices_what_departs_from_the_specification() {
    let pull = pull();
    let send = |access: &str, path: &str, body: &str| {
        let url = format!("{}/repos/{}/{path}", address(), pull.name);
        let token = format!("Bearer {access}:ada:{}", pull.name);
        let _ = client().post(url).header("authorization", token).send(body);
    };
    send("write", "statuses/abc", r#"{ "state": "green" }"#);
    send("write", "issues/comments/1", r#"{ "body": "octocrab's own update is a POST" }"#);
    send("read", "issues/1/comments", r#"{ "body": "Hello" }"#);
    pull.act("pull", json!({ "number": 1, "state": "ajar" }));
    Ran::of(&mut pull.job(&["plan"]));
    let violations = pull.list("violations");
    let expected = ["state must be equal to", "no such operation", "not accessible", "reply to pulls/get"];
    assert_eq!(violations.len(), expected.len(), "{violations:#?}");
    for (violation, expected) in violations.iter().zip(expected) {
        assert!(violation.as_str().unwrap().contains(expected), "{violation}");
    }
}
