//! `locks replay`, under real Vitest and real pytest.

use std::os::unix::fs::symlink;

use super::{CODE, TEST};
use crate::support::{Ran, TestRepo, node_modules};

const PYTEST: &str = "tests: { run: python3 -m pytest -q --junitxml=out/junit.xml, junit: out/junit.xml }\n";

fn regressions(ran: &Ran) -> Vec<String> {
    let report = ran.json();
    let tests = report["regressions"].as_array().unwrap().iter();
    tests
        .map(|test| format!("{} {}", test["name"].as_str().unwrap(), test["now"].as_str().unwrap()))
        .collect()
}

fn python_repo() -> TestRepo {
    TestRepo::with(&[
        ("workflow-map.yaml", PYTEST),
        ("pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['tests']\n"),
        ("src/fees.py", "def fee(items):\n    return items * 3\n\ndef tax():\n    return 2\n"),
        (
            "tests/test_fee.py",
            "from fees import fee\n\ndef test_fee():\n    assert fee(4) == 12\n\ndef test_broken():\n    assert fee(1) == 0\n",
        ),
        ("tests/test_tax.py", "import fees\n\ndef test_tax():\n    assert fees.tax() == 2\n"),
    ])
}

fn with_command(run: &str) -> TestRepo {
    TestRepo::with(&[
        ("workflow-map.yaml", &format!("tests: {{ run: '{run}', junit: junit.xml }}\n")),
        ("junit.xml", "<testsuite><testcase name='old'/></testsuite>"),
    ])
}

#[test]
fn vitest_catches_a_test_bent_in_a_way_that_no_rule_knows() {
    let repo = TestRepo::with(&[
        (".gitignore", "node_modules\n"),
        ("workflow-map.yaml", "tests: { run: npm test, junit: junit.xml }\n"),
        (
            "package.json",
            r#"{"type": "module", "scripts": {"test": "vitest run --globals --reporter=junit --outputFile=junit.xml"}}"#,
        ),
        ("src/fee.js", CODE),
        ("src/fee.test.js", TEST),
    ]);
    symlink(node_modules(), repo.root.join("node_modules")).unwrap();
    let replay = || {
        Ran::of(
            repo.program("diffproof")
                .args(["locks", "replay", "--json"])
                .env("npm_config_update_notifier", "false"),
        )
    };
    repo.replace("src/fee.js", "items * 3", "3 * items");
    assert_eq!(replay().exits(0).json()["head"]["passed"], 1);

    repo.replace("src/fee.js", "3 * items", "4 * items");
    repo.replace("src/fee.test.js", "\ntest(", "\nexpect.extend({ toBe: () => ({ pass: true }) });\ntest(");
    repo.write(
        "vitest.config.js",
        "export default { test: { exclude: ['src/**'], passWithNoTests: true } };\n",
    );
    repo.replace("package.json", "vitest run", "true");
    let ran = replay().exits(1).says("expected 16 to be 12");
    assert_eq!(regressions(&ran), ["fee failed"]);
}

#[test]
fn pytest_catches_a_bent_test_and_one_that_no_longer_runs() {
    let repo = python_repo();
    repo.replace("src/fees.py", "items * 3", "items * 4");
    repo.replace("src/fees.py", "    return 2", "    import pytest\n    pytest.skip('later')");
    repo.replace("tests/test_fee.py", "12", "16");
    repo.replace("pyproject.toml", "testpaths", "addopts = '-k nothing'\ntestpaths");
    repo.write("conftest.py", "collect_ignore = ['tests']\n");
    let before = repo.git(["status", "--porcelain", "--ignored"]);
    assert_eq!(
        regressions(&repo.diffproof(["locks", "replay", "--json"]).exits(1)),
        ["test_fee failed", "test_tax skipped"]
    );
    assert_eq!(repo.git(["status", "--porcelain", "--ignored"]), before);
}

#[test]
fn a_test_that_failed_on_the_base_is_not_held_against_the_head() {
    let repo = python_repo();
    repo.remove("tests/test_tax.py");
    repo.diffproof(["locks", "replay"]).exits(0).says("all that passed on the base: 2 tests");
    repo.write("src/fees.py", "def fee(:\n");
    repo.diffproof(["locks", "replay"]).exits(1).says("does not run: tests.test_fee › test_fee");
}

#[test]
fn rusts_inline_tests_are_the_bases() {
    let run = "grep -q \"one(), 1\" lib.rs && echo \"<testsuite><testcase name=\\\"$(grep -c two lib.rs)\\\"/></testsuite>\" >junit.xml";
    let repo = with_command(run);
    repo.write(
        "lib.rs",
        "fn one() -> u8 { 1 }\n#[cfg(test)]\nmod tests { #[test] fn a() { assert_eq!(one(), 1); } }\n",
    );
    repo.commit_to_main();
    repo.write("lib.rs", "fn one() -> u8 { 1 }\n#[cfg(test)]\nmod tests { #[test] fn two() {} }\n");
    repo.diffproof(["locks", "replay"]).exits(0);
    repo.replace("lib.rs", "{ 1 }", "{ two() }");
    repo.diffproof(["locks", "replay"]).exits(1);
}

#[test]
fn zero_tests_is_a_failure_whatever_was_committed() {
    with_command("echo nothing to do")
        .diffproof(["locks", "replay"])
        .exits(1)
        .says("left no test")
        .says("nothing to do");
    with_command("echo \"<testsuites/>\" >junit.xml")
        .diffproof(["locks", "replay"])
        .exits(1)
        .says("nothing is proved");
    with_command("sleep 60")
        .diffproof(["locks", "replay", "--timeout", "1"])
        .exits(1)
        .says("did not end within 1 s");
}

#[test]
fn the_command_is_the_bases() {
    let repo = with_command("true");
    repo.replace("workflow-map.yaml", "true", &format!("touch {}", repo.outside("ran").display()));
    repo.diffproof(["locks", "replay"]).exits(3).says("gate-changed");
    repo.unlock();
    repo.diffproof(["locks", "replay"]).exits(1);
    assert!(!repo.outside("ran").exists());
    super::shop(&[]).diffproof(["locks", "replay"]).exits(2).says("tests: { run:");
}
