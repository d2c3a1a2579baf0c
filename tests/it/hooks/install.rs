use super::{Team, text};
use crate::support::{BINARY, Ran};

/// Keeps its arguments and its input, and fails when told to.
const OWN_HOOK: &str = "#!/bin/sh\n{ echo \"$1\"; cat; } > \"$HOME/seen\"\n[ ! -f \"$HOME/veto\" ]\n";

fn with_change() -> Team {
    let team = Team::new();
    team.change_price("11");
    team
}

#[track_caller]
fn own_hook_saw_the_push(team: &Team) {
    let line =
        format!("refs/heads/work {} refs/heads/work {}", team.git(["rev-parse", "work"]), "0".repeat(40));
    assert_eq!(team.noted("seen"), ["origin", &line]);
}

#[test]
fn the_users_hook_keeps_running_with_its_input_and_comes_back() {
    let team = with_change();
    team.script(".git/hooks/pre-push", OWN_HOOK);
    let state = || team.sh("ls -l .git/hooks; cat .git/config .git/hooks/pre-push").stdout;
    let before = state();
    for _ in 0..2 {
        team.diffproof(["hook", "install"]).exits(0).says("your own runs first");
    }
    team.is_refused("work").says("the plan is not approved");
    own_hook_saw_the_push(&team);

    team.approve();
    team.write("../veto", "");
    team.is_refused("work").never_says("diffproof");
    team.remove("../veto");
    team.lands("work", "work");

    team.diffproof(["hook", "uninstall"]).exits(0).says("your own is back");
    assert_eq!(state(), before);
    team.diffproof(["hook", "uninstall"]).exits(0).says("has no hooks of diffproof's");
    assert_eq!(state(), before);
}

#[test]
fn a_kept_hook_runs_as_git_would_have_run_it() {
    let hooks = [
        (
            "#!/usr/bin/env bash\n[[ -f $(dirname \"$0\")/pre-push.sample ]] && echo \"ran ${0##*/}.\"",
            "ran pre-push.",
        ),
        (
            "#!/bin/sh -e\ncase $- in *e*) echo \"ran $(basename \"$0\") strictly\";; esac",
            "ran pre-push strictly",
        ),
        ("#!/bin/bash\nif [[ ${BASH_SOURCE[0]} == \"$0\" ]]; then echo ran as main; fi", "ran as main"),
        ("#!/usr/bin/env perl\nprint 'ran for ', scalar <STDIN>;", "ran for refs/heads/work"),
        ("echo ran with no first line", "ran with no first line"),
    ];
    let team = with_change();
    for (script, said) in hooks {
        team.script(".git/hooks/pre-push", script);
        team.diffproof(["hook", "install"]).exits(0);
        team.is_refused("work").says(said).says("the plan is not approved");
        team.diffproof(["hook", "uninstall"]).exits(0);
    }
    team.sh("chmod -x .git/hooks/pre-push && diffproof hook install").exits(0);
    team.is_refused("work").never_says("ran with");
}

#[test]
fn a_linked_hook_is_moved_and_its_target_left_alone() {
    let team = with_change();
    team.script("../shared-hook", OWN_HOOK);
    team.sh("ln -s ../../../shared-hook .git/hooks/pre-push && diffproof hook install").exits(0);
    team.is_refused("work");
    own_hook_saw_the_push(&team);
    assert_eq!(team.read("../shared-hook"), OWN_HOOK);
    team.sh("diffproof hook uninstall && test -L .git/hooks/pre-push").exits(0);
}

#[test]
fn the_users_pre_commit_still_sees_ordinary_commits() {
    let team = Team::new();
    team.script(".git/hooks/pre-commit", "#!/bin/sh\necho Lint failed >&2; exit 1\n");
    team.hooked().sh("git commit --allow-empty -m Try").exits(1).says("Lint failed");
}

#[test]
fn a_second_hook_of_the_users_is_never_overwritten() {
    let team = Team::new();
    team.script(".git/hooks/pre-commit", "#!/bin/sh\necho first\n");
    let team = team.hooked();
    team.script(".git/hooks/pre-commit", "#!/bin/sh\necho second\n");
    team.diffproof(["hook", "install"]).exits(2).says("holds an earlier hook");
    team.diffproof(["hook", "uninstall"]).exits(0);
    team.sh("cat .git/hooks/pre-commit .git/hooks/pre-commit.before-diffproof").says("first").says("second");
}

#[test]
fn core_hooks_path_is_respected_from_any_folder() {
    let team = with_change();
    team.git(["config", "core.hooksPath", "my hooks"]);
    team.sh("cd server && diffproof hook install").exits(0).says("commit the hooks");
    assert!(team.root.join("my hooks/pre-push").exists() && !team.root.join(".git/hooks/pre-push").exists());
    team.is_refused("work").says("the plan is not approved");

    team.git(["config", "core.hooksPath", "/dev/null"]);
    team.diffproof(["hook", "install"]).exits(2).says("not a folder");
}

#[test]
fn a_global_hooks_path_gates_only_the_repositories_that_ask() {
    let team = with_change();
    team.git(["config", "--global", "core.hooksPath", "~/hooks"]);
    team.script("../hooks/pre-push", OWN_HOOK);
    let team = team.hooked();
    team.is_refused("work");
    team.sh("git clone -q ../remote.git ../copy && cd ../copy && git fetch -q ../repo work:work").exits(0);
    team.sh("cd ../copy && git push origin work").exits(0).never_says("diffproof");
    own_hook_saw_the_push(&team);

    team.sh("cd ../copy && diffproof hook install && diffproof hook uninstall")
        .exits(0)
        .says("The shims stay");
    team.is_refused("work:other").says("the plan is not approved");
    team.sh("diffproof hook uninstall >/dev/null && ls ../hooks")
        .exits(0)
        .says("pre-push")
        .never_says("diffproof");
}

/// Husky 9's layout: git runs `.husky/_/NAME`, which runs `.husky/NAME` with `sh -e`.
#[test]
fn husky_keeps_its_scripts_and_its_generated_folder() {
    let team = with_change();
    team.git(["config", "core.hooksPath", ".husky/_"]);
    team.write(".husky/_/h", "sh -e \"${0%/_/*}/${0##*/}\" \"$@\"\n");
    team.script(".husky/_/pre-push", "#!/bin/sh\n. \"${0%/*}/h\"\n");
    team.write(".husky/pre-push", OWN_HOOK);
    let team = team.hooked();
    team.is_refused("work").says("the plan is not approved");
    own_hook_saw_the_push(&team);
    assert!(!team.read(".husky/_/pre-push").contains("diffproof"));
}

/// `pre-commit install` moves a hook that is not its own to `NAME.legacy`, and runs it from there.
#[test]
fn the_shim_survives_being_moved_by_the_pre_commit_framework() {
    let framework = "#!/bin/sh\n# pre-commit.com\n[ -z \"$PRE_COMMIT_RUNNING_LEGACY\" ] || exit 9\n\
                     [ ! -x \"$0.legacy\" ] || PRE_COMMIT_RUNNING_LEGACY=1 \"$0.legacy\" \"$@\"\n";
    for earlier in [OWN_HOOK, framework] {
        let team = with_change();
        team.script(".git/hooks/pre-push", earlier);
        let team = team.hooked();
        team.sh("mv .git/hooks/pre-push .git/hooks/pre-push.legacy").exits(0);
        team.script(".git/hooks/pre-push", framework);
        let team = team.hooked();
        team.is_refused("work").says("the plan is not approved");
        assert_eq!(team.noted("seen").is_empty(), earlier == framework);
        team.diffproof(["hook", "uninstall"]).exits(0);
        team.lands("work", "work");
    }
}

#[test]
fn off_the_path_the_installed_binary_is_used_and_a_missing_one_fails() {
    let team = with_change();
    let copy = team.outside("diffproof");
    Ran::of(team.program("cp").args([BINARY, text(&copy)])).exits(0);
    team.sh("../diffproof hook install").exits(0);
    let without_path =
        |line: &str| team.sh(&format!("PATH=$(dirname \"$(command -v git)\"):/usr/bin:/bin; {line}"));
    without_path("git push origin work").exits(1).says("the plan is not approved");

    std::fs::remove_file(copy).unwrap();
    without_path("git push origin work").exits(1).says("needs diffproof, which is not on PATH");
    without_path("git commit --allow-empty -m Ordinary").exits(0);
    without_path("git switch main && git merge --no-ff work").exits(1).says("needs diffproof");
}
