//! Approving, waiving, and what each policy changes about them.

use super::*;
use crate::support::BINARY;

fn one_command(map_head: &str) -> TestRepo {
    commands(map_head, &[("a", "")])
}

#[test]
fn nothing_runs_before_a_person_says_yes() {
    let repo = one_command("");
    repo.diffproof(["approve"]).exits(3).says("no terminal");
    Ran::of(repo.program("sh").args(["-c", "echo y | \"$0\" approve", BINARY])).exits(3);
    repo.answering("", ["approve"]).exits(3);
    repo.answering("n", ["approve"]).exits(3).says("sh check.sh a").says("[y/N]");
    let results = repo.verify().exits(3).json();
    assert_eq!(
        results["next"],
        format!("a person runs `diffproof approve {}`", results["digest"].as_str().unwrap())
    );
    assert_eq!(repo.logged("ran"), [""; 0]);

    repo.answering("Y", ["approve", results["digest"].as_str().unwrap()]).exits(0);
    assert_eq!(repo.verify().exits(0).json()["approval"]["person"], "Tester <tester@example.com>");
    repo.diffproof(["approve", "--revoke"]).exits(0);
    repo.diffproof(["status"]).exits(3);
}

#[test]
fn a_digest_that_is_not_the_current_one_is_refused() {
    let repo = one_command("");
    let digest = repo.plan_json()["digest"].as_str().unwrap().to_owned();
    repo.write("server/app.rb", "three\n");
    repo.answering("y", ["approve", &digest]).exits(2).says("not the current digest");
    repo.diffproof(["status"]).exits(3).says("not approved");
}

#[test]
fn an_approval_survives_what_changes_nothing_that_runs() {
    let repo = changed_shop();
    let digest = repo.plan_json()["digest"].clone();
    repo.commit("Say delivery");
    repo.git(["commit", "-q", "--amend", "-m", "Reword"]);
    repo.write("README.md", "Hello\n");
    repo.write("site/js/cart.js", format!("// A comment.\n\n{}", repo.read("site/js/cart.js")));
    repo.commit("Explain");
    repo.git(["switch", "-q", "main"]);
    repo.replace("site/js/orders.js", "on its way", "coming");
    repo.commit("Change another page");
    repo.git(["rebase", "-q", "main", "work"]);
    assert_eq!(repo.plan_json()["digest"], digest);

    repo.git(["clone", "-q", "-c", "core.autocrlf=true", ".", "../windows"]);
    let mut elsewhere = repo.program(BINARY);
    elsewhere.args(["plan", "--json", "--base", "origin/main"]).current_dir(repo.outside("windows/site"));
    assert_eq!(Ran::of(&mut elsewhere).json()["digest"], digest);

    repo.replace("flows/checkout.js", "$29.00", "$30.00");
    assert_ne!(repo.plan_json()["digest"], digest);
}

#[test]
fn a_waiver_lets_a_failure_through_but_not_a_lock_finding() {
    let repo = one_command("");
    repo.touch_outside("fail-a");
    repo.approve();
    repo.verify().exits(1);
    repo.answering("y", ["waive"]).exits(2);
    repo.diffproof(["waive", "--reason", "The bank is down"]).exits(3);
    repo.answering("y", ["waive", "--reason", "The bank is down"]).exits(0);
    assert_eq!(repo.verify().exits(0).says("The bank is down").json()["verdict"], "waived");
    repo.write(".agentignore", "server\n");
    repo.diffproof(["status"]).exits(3);
    repo.remove(".agentignore");
    repo.diffproof(["waive", "--revoke"]).exits(0);
    repo.diffproof(["status"]).exits(1);
}

#[test]
fn an_edited_test_waits_for_unlock_though_no_qa_is_needed() {
    let repo = TestRepo::from_example("shop");
    repo.write("tests/new.test.js", "import { test } from 'node:test';\ntest('new', () => {});\n");
    repo.diffproof(["verify"]).exits(0).says("no browser QA needed");
    repo.replace("tests/prices.test.js", "2900", "2450");
    repo.diffproof(["verify"]).exits(3).says("diffproof unlock");
    repo.unlock();
    repo.diffproof(["verify"]).exits(0);
    repo.diffproof(["unlock", "--revoke"]).exits(0);
    repo.diffproof(["verify"]).exits(3);
}

#[test]
fn a_plan_with_nothing_to_record_is_waived_and_never_passed() {
    let repo = TestRepo::with(&[("server.rb", "one")]);
    repo.write("server.rb", "two");
    repo.diffproof(["verify"]).exits(3).says("can record nothing");
    repo.approve();
    assert_eq!(repo.verify().exits(0).json()["verdict"], "waived");
}

#[test]
fn strict_fails_what_is_flaky_and_blocks_on_a_question() {
    let repo = one_command("policy: strict");
    repo.touch_outside("fail-a");
    repo.touch_outside("once");
    repo.approve();
    assert_eq!(repo.verify().exits(1).json()["workflows"][0]["status"], "flaky");

    repo.write("mystery.rb", "?");
    repo.approve();
    repo.diffproof(["verify"]).exits(3).says("1 question");
    repo.answering("y", ["waive", "--reason", "Unused"]).exits(0);
    repo.diffproof(["status"]).exits(0);
}

#[test]
fn agents_records_at_once_and_keeps_an_approval_on_its_branch() {
    let repo = one_command("policy: agents");
    assert_eq!(repo.verify().exits(3).json()["workflows"][0]["status"], "passed");
    repo.approve();
    repo.diffproof(["status"]).exits(0);
    repo.write("server/app.rb", "three\n");
    repo.diffproof(["status"]).exits(3).never_says("approve");
    repo.verify().exits(0);

    repo.write("mystery.rb", "?");
    repo.verify().exits(3);
    repo.remove("mystery.rb");
    repo.git(["switch", "-q", "-c", "other"]);
    repo.verify().exits(3);
}

#[test]
fn advisory_tells_the_truth_and_exits_zero() {
    let repo = one_command("policy: Advisory");
    repo.touch_outside("fail-a");
    assert_eq!(repo.verify().exits(0).json()["verdict"], "fail");
}

#[test]
fn a_low_risk_plan_needs_no_approval() {
    for (priority, extra_file, exit) in [("p2", None, 0), ("P1", None, 3), ("P2", Some("mystery.rb"), 3)] {
        let repo = commands("", &[("a", &format!("priority: {priority}"))]);
        repo.write("policy.yaml", "low_risk: P2\n");
        repo.write(MAP, format!("policy: ./policy.yaml\n{}", repo.read(MAP)));
        repo.commit_to_main();
        repo.write("server/app.rb", "three\n");
        extra_file.inspect(|path| repo.write(path, "?"));
        repo.verify().exits(exit);
    }
}

#[test]
fn a_ledger_from_a_newer_version_or_a_damaged_one_is_refused() {
    let repo = one_command("");
    repo.approve();
    let ledger = repo.home.join("ledger.sqlite");
    rusqlite::Connection::open(&ledger).unwrap().pragma_update(None, "user_version", 99).unwrap();
    repo.diffproof(["status"]).exits(2).says("format version 99");
    std::fs::write(&ledger, "not a database, though long enough to have a header").unwrap();
    repo.diffproof(["status"]).exits(2).says("set it aside");
}
