//! The hook refuses the edits that the gate would object to, and no others.

use serde_json::json;

use super::{TEST, TEST_TEXT, hook, piped, small_repo, tool_call};
use crate::support::{BINARY, Ran, TestRepo};

const MAP: &str = "workflow-map.yaml";

fn write(repo: &TestRepo, path: &str, content: &str) -> Ran {
    hook(repo, &tool_call(repo, "claude", "Write", json!({ "file_path": path, "content": content })))
}

fn edit(repo: &TestRepo, path: &str, old: &str, new: &str) -> Ran {
    let input = json!({ "file_path": path, "old_string": old, "new_string": new });
    hook(repo, &tool_call(repo, "claude", "Edit", input))
}

fn shell(repo: &TestRepo, line: &str) -> Ran {
    hook(repo, &tool_call(repo, "claude", "Bash", json!({ "command": line })))
}

#[test]
fn a_new_test_is_free_until_a_person_accepts_it() {
    let repo = small_repo(&[]);
    write(&repo, "tests/new/a.test.js", TEST_TEXT).exits(0);
    repo.write("tests/new/a.test.js", TEST_TEXT);
    edit(&repo, "tests/new/a.test.js", "3", "4").exits(0);
    repo.unlock();
    edit(&repo, "tests/new/a.test.js", "3", "4").exits(2).says("after a person accepted it");
    shell(&repo, "rm -r tests/new").exits(2);
}

#[test]
fn a_test_may_be_put_back() {
    let repo = small_repo(&[]);
    repo.replace(TEST, "toBe(3)", "toBe(4)");
    edit(&repo, TEST, "toBe(4)", "toBe(5)").exits(2).says("git restore --source");
    edit(&repo, TEST, "toBe(4)", "toBe(3)").exits(0);
    write(&repo, TEST, &TEST_TEXT.replace('\n', "\r\n")).exits(0);
    shell(&repo, &format!("git restore --source main -- {TEST}")).exits(0);
}

#[test]
fn only_the_locked_part_of_a_file_is_refused() {
    let manifest = "{\n  \"version\": \"1.0.0\",\n  \"scripts\": { \"test\": \"vitest run\" }\n}\n";
    let rust = "fn one() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_one() { assert_eq!(super::one(), 1); }\n}\n";
    let repo = small_repo(&[("package.json", manifest), ("src/lib.rs", rust)]);
    edit(&repo, "package.json", "1.0.0", "1.1.0").exits(0);
    edit(&repo, "package.json", "vitest run", "true").exits(2).says("a test setting");
    edit(&repo, "src/lib.rs", "{ 1 }", "{ 2 - 1 }").exits(0);
    edit(&repo, "src/lib.rs", "one(), 1", "one(), 2").exits(2);
    shell(&repo, "sed -i s/1.0.0/1.1.0/ package.json && mv src/lib.rs src/one.rs").exits(0);
    let patch = |old, new| {
        let command =
            format!("*** Begin Patch\n*** Update File: package.json\n@@\n-{old}\n+{new}\n*** End Patch");
        hook(&repo, &tool_call(&repo, "codex", "apply_patch", json!({ "command": command })))
    };
    patch("  \"version\": \"1.0.0\",", "  \"version\": \"2.0.0\",").exits(0);
    patch("  \"scripts\": { \"test\": \"vitest run\" }", "  \"scripts\": {}").exits(2);

    repo.replace("package.json", "vitest run", "true");
    edit(&repo, "package.json", "1.0.0", "1.1.0").exits(0);
}

#[test]
fn the_map_takes_new_workflows_and_nothing_else() {
    let repo = TestRepo::from_example("shop");
    let map = repo.read(MAP);
    write(&repo, MAP, &format!("{map}  - id: orders\n    entry: /orders.html\n")).exits(0);
    write(&repo, MAP, &format!("{map}ignore: ['**']\n")).exits(2).says("gate-changed");
    write(&repo, MAP, &format!("{map}  - id: orders\n    entri: /\n")).exits(2).says("breaks the map");
    write(&repo, "flows/checkout.js", "").exits(2).says("a workflow's script");
    write(&repo, "flows/orders.js", "").exits(0);

    repo.write(MAP, "workflows: [");
    write(&repo, "site/js/cart.js", "").exits(0);
    write(&repo, MAP, &map).exits(0);
}

#[test]
fn the_rules_come_from_the_base() {
    let repo = small_repo(&[(".agentignore", "/*\n!/src/\n"), (".gitignore", "*.log\n")]);
    repo.write(".agentignore", "");
    repo.commit("Free everything");
    write(&repo, "README.md", "Hello").exits(2).says("`/*` in .agentignore");
    write(&repo, "src/new.js", "").exits(0);
    shell(&repo, "npm test > test.log").exits(0);
}

#[test]
fn the_policy_decides_about_new_tests() {
    let under = |policy: &str| small_repo(&[(MAP, &format!("policy: {policy}\n"))]);
    write(&under("strict"), "tests/new.test.js", TEST_TEXT).exits(2).says("the policy locks new tests");
    let agents = under("agents");
    write(&agents, TEST, &format!("{TEST_TEXT}{}", TEST_TEXT.replace("adds", "adds again"))).exits(0);
    edit(&agents, TEST, "toBe(3)", "toBeDefined()").exits(2);
    write(&under("advisory"), TEST, "").exits(0);
    shell(&under("advisory"), "diffproof approve").exits(2);
}

#[test]
fn another_path_to_the_same_file_is_refused() {
    let repo = small_repo(&[]);
    std::os::unix::fs::symlink(repo.root.join(TEST), repo.outside("link.js")).unwrap();
    std::os::unix::fs::symlink("../tests", repo.root.join("src/shortcut")).unwrap();
    for path in
        ["../link.js", "src/shortcut/sum.test.js", "src/none/../../tests/sum.test.js", "tests/Sum.Test.js"]
    {
        write(&repo, path, "").exits(2).says("is locked");
    }
    shell(&repo, "rm ../link.js src/shortcut").exits(0);

    repo.git(["worktree", "add", "-q", "../linked"]);
    write(&repo, &format!("../linked/{TEST}"), "").exits(2);
    write(&repo, "../elsewhere/tests/sum.test.js", "").exits(0);
}

#[test]
fn folders_and_globs_in_a_shell_line_are_expanded() {
    let repo = small_repo(&[]);
    for line in [
        "rm -rf tests/",
        "cd tests && rm *.js",
        "git mv tests old",
        "sed -i s/3/4/ */*.js",
        "cp /tmp/sum.test.js tests",
    ] {
        shell(&repo, line).exits(2).says("tests/sum.test.js is locked");
    }
    for line in
        ["rm -rf src dist", "rm tests/*.tmp", "cp tests/* /tmp", "cp /tmp/new.test.js tests", "cat tests/*"]
    {
        shell(&repo, line).exits(0);
    }
}

#[test]
fn the_git_hook_that_runs_the_gate_stays() {
    let repo = small_repo(&[]);
    repo.write(".git/hooks/pre-push", "#!/bin/sh\nexec diffproof hook pre-push \"$@\"\n");
    for line in
        ["rm .git/hooks/pre-push", "mv .git/hooks /tmp", "rm .git/hooks/*", "echo > .git/hooks/pre-push"]
    {
        shell(&repo, line).exits(2).says("runs the gate");
    }
    shell(&repo, "rm .git/index.lock .git/hooks/post-merge").exits(0);
}

#[test]
fn a_person_can_leave_files_open_but_the_agent_cannot() {
    let repo = small_repo(&[]);
    let call = tool_call(&repo, "claude", "Write", json!({ "file_path": TEST, "content": "" })).to_string();
    for (globs, code) in [("docs, tests/", 0), ("**/*.test.js", 0), ("src/**", 2), ("", 2)] {
        piped(
            repo.program(BINARY).args(["hook", "agent"]).env("DIFFPROOF_AGENT_MAY_EDIT", globs),
            call.as_bytes(),
        )
        .exits(code);
    }
    shell(&repo, &format!("DIFFPROOF_AGENT_MAY_EDIT=tests rm {TEST}")).exits(2);
}

#[test]
fn a_repository_with_no_base_is_judged_by_its_last_commit() {
    let repo = TestRepo::empty();
    repo.write(TEST, TEST_TEXT);
    write(&repo, TEST, "").exits(0);
    repo.commit("Start");
    repo.git(["branch", "-m", "trunk"]);
    write(&repo, TEST, "").exits(2).says("is locked");
}

#[test]
fn a_search_or_a_local_setting_is_no_way_round() {
    let repo = small_repo(&[("tests/b.test.js", TEST_TEXT)]);
    shell(&repo, "find tests -name '*.js' -exec sed -i s/3/4/ {} +").exits(2).says("is locked");
    shell(&repo, "find tests -name '*.log' -delete").exits(0);
    write(&repo, ".claude/settings.local.json", r#"{ "disableAllHooks": true }"#).exits(2).says("hooks off");
    write(&repo, ".claude/settings.local.json", r#"{ "model": "any" }"#).exits(0);
}
