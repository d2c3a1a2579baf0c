//! The recipes for git's hooks, followed as they are written.

use super::plain::shop;
use super::{examples, type_in};
use crate::support::{TestRepo, make_executable, node_modules, project};

/// With Lefthook on PATH.
fn with_path(repo: &TestRepo, lines: &str) -> crate::support::Ran {
    type_in(repo, &format!("PATH=$PATH:{}\n{lines}", node_modules().join(".bin").display()))
}

#[track_caller]
fn check_that_the_push_waits(repo: &TestRepo) {
    with_path(repo, "git push origin my-branch").exits(1).says("the plan is not approved");
}

#[test]
fn a_line_in_a_hook_of_ones_own_gates_the_push() {
    let ([line], repo) = (examples(), shop());
    repo.write(".git/hooks/pre-push", format!("#!/bin/sh\n{line}"));
    make_executable(&repo.root.join(".git/hooks/pre-push"));
    check_that_the_push_waits(&repo);
}

/// Puts the working tree's new files on the base, under the branch's one commit.
fn add_to_base(repo: &TestRepo) {
    let lines = "git switch -q main\ngit add -A\ngit commit -qm Hooks --no-verify\n\
                 git push -q --no-verify origin main\ngit rebase -q main my-branch";
    with_path(repo, lines).exits(0);
}

#[test]
fn the_recipe_for_lefthook_gates_the_push() {
    let ([settings, lines], repo) = (examples(), shop());
    repo.write("lefthook.yml", settings);
    with_path(&repo, &lines).exits(0);
    add_to_base(&repo);
    check_that_the_push_waits(&repo);
}

#[test]
fn the_recipe_for_pre_commit_gates_the_push() {
    let ([settings], repo) = (examples(), shop());
    let manifest = std::fs::read_to_string(project(".pre-commit-hooks.yaml")).unwrap();
    let published = TestRepo::with(&[(".pre-commit-hooks.yaml", &manifest)]);
    published.git(["tag", "TAG"]);
    let url = published.root.display().to_string();
    repo.write(".pre-commit-config.yaml", settings.replace("URL-OF-THIS-REPOSITORY", &url));
    add_to_base(&repo);
    type_in(&repo, "python3 -m pre_commit install").exits(0);
    check_that_the_push_waits(&repo);
}

#[test]
fn the_steps_for_a_server_merge_a_branch() {
    let ([signers, on_server, on_clone, merge, fetch], repo) = (examples(), shop());
    type_in(&repo, "mkdir ~/.ssh\nssh-keygen -q -t ed25519 -N '' -C '' -f ~/.ssh/id_ed25519").exits(0);
    let key = repo.read("../.ssh/id_ed25519.pub");
    repo.write("allowed_signers", signers.replace("ssh-ed25519 AAAAC3Nza…", key.trim()));
    add_to_base(&repo);
    type_in(&repo, &format!("cd ../origin.git\n{on_server}")).exits(0);
    type_in(&repo, "git push origin my-branch:main").exits(1);
    type_in(&repo, &(on_clone + &merge)).exits(0);
    assert_eq!(repo.git(["rev-parse", "origin/main"]), repo.git(["rev-parse", "my-branch"]));
    let next_person = format!("git clone -q ../origin.git ../next\ncd ../next\n{fetch}git for-each-ref");
    type_in(&repo, &next_person).exits(0).says("commit\trefs/notes/diffproof/");
}
