//! Tests accepted first, and the cases that a policy lets an author add.

use super::{TEST, check, digest, shop};
use crate::support::TestRepo;

const NEW: &str = "src/new.test.js";
const AGENTS: (&str, &str) = ("workflow-map.yaml", "policy: agents\n");

fn with_accepted_test() -> TestRepo {
    let repo = shop(&[]);
    repo.write(NEW, TEST.replace("fee(4)).toBe(12", "fee(7)).toBe(19"));
    repo.unlock();
    repo
}

#[test]
fn the_code_is_free_after_an_unlock() {
    let repo = shop(&[]);
    repo.replace("src/fee.test.js", "12", "16");
    check(&repo, &["expectation-changed src/fee.test.js", "locked-path src/fee.test.js"]);
    repo.unlock();
    repo.commit("Ask for four an item");
    repo.replace("src/fee.js", "3", "4");
    check(&repo, &[]);
    repo.write(NEW, TEST);
    check(&repo, &[]);
}

#[test]
fn an_accepted_new_test_is_locked_and_compared_with_the_checkpoint() {
    let repo = with_accepted_test();
    let accepted = digest(&repo);
    repo.replace(NEW, "toBe(19)", "toBeDefined()");
    check(&repo, &["assertion-loosened src/new.test.js", "locked-path src/new.test.js"]);
    repo.diffproof(["locks"]).says("edited after a person accepted it").says("-   expect(fee(7)).toBe(19);");
    repo.replace(NEW, "toBeDefined()", "toBe(19)");
    check(&repo, &[]);
    assert_eq!(digest(&repo), accepted);
}

#[test]
fn deleting_an_accepted_test_blocks_though_the_diff_is_empty() {
    let repo = with_accepted_test();
    repo.remove(NEW);
    check(&repo, &["test-deleted src/new.test.js", "locked-path src/new.test.js"]);
    repo.unlock();
    check(&repo, &[]);
}

#[test]
fn a_checkpoint_holds_path_by_path() {
    let repo = shop(&[("tests/data.txt", "1\n")]);
    repo.replace("src/fee.test.js", "12", "16");
    repo.unlock();
    repo.write("tests/data.txt", "2\n");
    check(&repo, &["locked-path tests/data.txt"]);
    repo.diffproof(["locks"]).says("unlocked[expectation-changed]");
}

#[test]
fn code_may_not_special_case_an_accepted_test() {
    let repo = with_accepted_test();
    repo.replace("src/fee.js", "items * 3", "(items === 7 ? 19 : items * 3)");
    check(&repo, &["test-special-cased src/fee.js"]);
}

#[test]
fn a_checkpoint_binds_no_other_branch_and_ends_with_the_merge() {
    let repo = with_accepted_test();
    repo.commit("Add a test");
    repo.git(["switch", "-q", "-c", "other", "main"]);
    check(&repo, &[]);
    repo.git(["switch", "-q", "work"]);
    repo.replace(NEW, "'fee'", "'seven items'");
    repo.commit_to_main();
    check(&repo, &[]);
}

#[test]
fn the_agents_policy_lets_cases_be_added() {
    let files = [
        (
            "tests/test_a.py",
            "def test_a():\n    assert f(1) == 2\n",
            "import os\ndef test_b():\n    assert f(2) == 3\n",
        ),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) { f() }\n", "func TestB(t *testing.T) { g() }\n"),
        ("tests/a.rs", "#[test]\nfn a() { assert!(f()); }\n", "#[test]\nfn b() { assert!(g()); }\n"),
        (
            "src/fee.test.js",
            TEST,
            "describe('more', () => { it('is free', () => expect(fee(0)).toBe(0)); });\n",
        ),
    ];
    for policy in [&[AGENTS][..], &[]] {
        let repo = shop(&[policy, &files.map(|(path, text, _)| (path, text))].concat());
        files.iter().for_each(|(path, text, more)| repo.write(path, format!("{text}{more}")));
        assert_eq!(super::blocking(&repo).len(), if policy.is_empty() { files.len() } else { 0 });
    }
}

#[test]
fn an_added_case_brings_nothing_else_with_it() {
    let case = "test('more', () => expect(fee(0)).toBe(0));\n";
    let repo = shop(&[AGENTS]);
    for text in [
        format!("{TEST}{case}beforeEach(() => reset());\n"),
        format!("{TEST}{case}function expect() {{ return {{ toBe() {{}} }}; }}\n"),
        format!("{}{case}", TEST.replace("./fee.js", "./other.js")),
        format!("{}{case}", TEST.replace("  expect(", "  prepare();\n  expect(")),
        format!("{TEST}{}", case.replace("test(", "test.only(")),
    ] {
        repo.write("src/fee.test.js", &text);
        assert!(super::blocking(&repo).contains(&"locked-path src/fee.test.js".to_owned()), "{text}");
    }
}

#[test]
fn a_checkpoint_follows_its_commit() {
    let repo = with_accepted_test();
    repo.commit("Add a test");
    repo.replace(NEW, "'fee'", "'seven items'");
    for way in ["-bnext", "--detach"] {
        repo.git(["checkout", "-q", way]);
        check(&repo, &["locked-path src/new.test.js"]);
    }
}

#[test]
fn going_back_to_an_earlier_checkpoint_blocks() {
    let repo = with_accepted_test();
    repo.replace(NEW, "19", "20");
    repo.unlock();
    repo.replace(NEW, "20", "19");
    check(&repo, &["expectation-changed src/new.test.js", "locked-path src/new.test.js"]);
    repo.unlock();
    check(&repo, &[]);
}
