//! What several attempts and runs add up to.

use std::process::{Child, Stdio};

use super::*;
use crate::support::BINARY;

fn approved(workflows: &[(&str, &str)]) -> TestRepo {
    let repo = commands("", workflows);
    repo.approve();
    repo
}

/// A `verify` that has got as far as the workflow `id`, and hangs there.
fn hanging_in(repo: &TestRepo, id: &str) -> Child {
    repo.touch_outside(&format!("hang-{id}"));
    let child = repo
        .program(BINARY)
        .args(["verify", "--jobs", "1"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| repo.outside("hanging").exists());
    std::fs::remove_file(repo.outside(&format!("hang-{id}"))).unwrap();
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_pass_after_a_failure_is_flaky_and_keeps_both_runs() {
    let repo = approved(&[("a", "")]);
    repo.touch_outside("fail-a");
    repo.touch_outside("once");
    assert_eq!(repo.verify().exits(0).json()["workflows"][0]["status"], "flaky");
    repo.diffproof(["status"]).says("`a` failed, then passed on its retry").says("it broke");
    assert!(
        std::fs::read_to_string(repo.outside("out/a/first-attempt/junit.xml")).unwrap().contains("it broke")
    );
}

#[test]
fn a_later_failure_undoes_a_pass_and_a_later_pass_is_flaky() {
    let repo = approved(&[("a", "")]);
    repo.verify().exits(0);
    repo.touch_outside("fail-a");
    repo.diffproof(["verify"]).exits(1).says("is already failing on main");
    repo.diffproof(["status"]).exits(1);
    std::fs::remove_file(repo.outside("fail-a")).unwrap();
    assert_eq!(repo.verify().exits(0).json()["workflows"][0]["status"], "flaky");
}

#[test]
fn a_killed_run_resumes_without_repeating_what_finished() {
    let repo = approved(&[
        ("a", "priority: P0, repeatable: false"),
        ("b", "priority: P0"),
        ("c", "repeatable: true"),
    ]);
    kill(hanging_in(&repo, "c"));
    repo.diffproof(["status"]).exits(3);
    let before = repo.logged("ran");
    assert_eq!(before, ["a", "b", "c"]);
    assert_eq!(each(&repo.verify().exits(0).json()["workflows"], "status"), ["passed"; 3]);
    assert_eq!(repo.logged("ran").iter().filter(|id| *id != "c").count(), 2);
    assert!(repo.outside("out/a/junit.xml").is_file());
}

#[test]
fn what_is_not_repeatable_runs_again_only_when_a_person_asks() {
    let repo = approved(&[("pay", "repeatable: false")]);
    kill(hanging_in(&repo, "pay"));
    repo.diffproof(["verify"]).exits(3).says("verify --repeat pay");
    repo.diffproof(["verify", "--repeat", "pay"]).exits(3);
    assert_eq!(repo.logged("ran"), ["pay"]);
    repo.answering("y", ["verify", "--repeat", "pay"]).exits(0);
    repo.verify().exits(0);
    assert_eq!(repo.logged("ran"), ["pay", "pay"]);
}

#[test]
fn what_is_not_repeatable_is_neither_retried_nor_run_on_the_base() {
    let repo = approved(&[("pay", "repeatable: false")]);
    repo.touch_outside("fail-pay");
    repo.verify().exits(1);
    repo.verify().exits(1);
    assert_eq!(repo.logged("ran"), ["pay"]);
}

#[test]
fn a_workflow_does_not_run_after_the_one_that_it_needs_failed() {
    let repo = approved(&[("a", ""), ("b", "needs: a")]);
    repo.touch_outside("fail-a");
    assert_eq!(
        each(&repo.verify().exits(1).says("it starts from `a`, which failed").json()["workflows"], "status"),
        ["failed", "not-run"]
    );
}

#[test]
fn an_exclusive_workflow_runs_alone() {
    let repo = commands("", &[("a", ""), ("b", "exclusive: true"), ("c", "")]);
    let watched = r#"mkdir -p "$HOME/busy"; touch "$HOME/busy/$1"; sleep 0.3; echo $(ls "$HOME/busy") >> "$HOME/seen"; rm "$HOME/busy/$1""#;
    repo.write("check.sh", format!("{watched}\n{}", repo.read("check.sh")));
    repo.approve();
    repo.diffproof(["verify", "--jobs", "3"]).exits(0);
    let with_b: Vec<_> = repo.logged("seen").into_iter().filter(|seen| seen.contains('b')).collect();
    assert!(!with_b.is_empty() && with_b.iter().all(|seen| seen == "b"), "{with_b:?}");
}

#[test]
fn a_run_proves_nothing_if_the_tree_changes_under_it() {
    let undone = "cp server/app.rb ../kept; echo cheat > server/app.rb; sleep 4; cp ../kept server/app.rb";
    for (edit, file) in [
        ("echo x >> server/app.rb", "server/app.rb"),
        ("echo x > new.txt", "new.txt"),
        (undone, "server/app.rb"),
    ] {
        let repo = commands("", &[("a", "")]);
        repo.write("check.sh", format!("{edit}\n{}", repo.read("check.sh")));
        repo.approve();
        repo.verify().exits(3).says(&format!("the tree changed during it: {file}"));
        repo.diffproof(["status"]).exits(3);
    }
}

#[test]
fn files_that_the_map_lists_as_generated_may_change() {
    let repo = commands("generated: [server/gen]", &[("a", "")]);
    repo.write(
        "check.sh",
        format!("mkdir -p server/gen; date +%N > server/gen/stamp\n{}", repo.read("check.sh")),
    );
    repo.approve();
    repo.verify().exits(0);
    repo.diffproof(["status"]).exits(0);
}

#[test]
fn evidence_may_go_inside_the_repository_but_never_over_other_files() {
    let repo = approved(&[("a", "")]);
    repo.diffproof(["verify", "--out", "server"]).exits(2).says("holds files of the repository");
    std::fs::create_dir_all(repo.outside("out/a")).unwrap();
    repo.touch_outside("out/a/precious");
    repo.verify().exits(2).says("is in the way");
    assert!(repo.outside("out/a/precious").exists());
    repo.diffproof(["verify", "--out", "evidence"]).exits(0);
    repo.diffproof(["status"]).exits(0);
}

#[test]
fn all_replays_the_bases_workflows_without_approval_and_stands_in_for_no_plan() {
    let repo = commands("", &[("a", ""), ("b", "")]);
    repo.diffproof(["verify", "--all"]).exits(0);
    assert_eq!(repo.logged("ran"), ["a", "b"]);
    repo.approve();
    repo.diffproof(["status"]).exits(3);
}

#[test]
fn an_unknown_workflow_or_shard_is_a_usage_error() {
    let repo = approved(&[("checkout", "")]);
    repo.diffproof(["verify", "--only", "chekout"]).exits(2).says("did you mean `checkout`?");
    for shard in ["0/2", "3/2", "2"] {
        repo.diffproof(["verify", "--shard", shard]).exits(2);
    }
}

/// As `commands`, but each check has the app's `$RUN_DIR` for a database, and logs what it finds there.
fn with_a_database(setup: &str, workflows: &[(&str, &str)], check: &str) -> TestRepo {
    let repo = commands("", workflows);
    repo.replace(MAP, "static: .", &format!("static: ., setup: '{setup}'"));
    let log = r#"echo "$1:" $(ls "$RUN_DIR") >> "$HOME/found""#;
    repo.write("check.sh", format!("{log}\n{check}\ntouch \"$RUN_DIR/$1\"\n{}", repo.read("check.sh")));
    repo.commit_to_main();
    repo.write("server/app.rb", "three\n");
    repo.approve();
    repo
}

#[test]
fn a_retry_does_not_pass_on_what_the_failed_attempt_left() {
    let check = r#"[ -e "$RUN_DIR/a" ] || failure='<failure message="not saved"/>'"#;
    let results = with_a_database("true", &[("a", "")], check).verify().exits(1).json();
    assert!(results["workflows"][0]["first_attempt"].is_object());
}

#[test]
fn a_retry_follows_what_it_needs_and_lets_the_rest_of_its_chain_run() {
    let chain = [("a", ""), ("b", "needs: a"), ("c", "needs: b, repeatable: false"), ("d", "needs: c")];
    let repo = with_a_database("true", &chain, "");
    ["fail-b", "fail-d", "once"].into_iter().for_each(|name| repo.touch_outside(name));
    assert_eq!(
        each(&repo.verify().exits(0).json()["workflows"], "status"),
        ["passed", "flaky", "passed", "flaky"]
    );
    assert_eq!(repo.logged("found"), ["a:", "a:", "b: a", "b: a", "c: a b", "d: a b c", "d: a b c d"]);
}

#[test]
fn a_failure_stands_if_the_app_does_not_start_again() {
    let repo = with_a_database("mkdir $HOME/database", &[("a", "")], "");
    ["fail-a", "once"].into_iter().for_each(|name| repo.touch_outside(name));
    repo.diffproof(["verify"]).exits(1).says("nothing was retried");
}
