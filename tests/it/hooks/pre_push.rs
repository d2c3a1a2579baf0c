use super::{Team, text};
use crate::support::{BINARY, Ran, TestRepo};

/// `work` has a change that needs QA.
fn with_change() -> Team {
    let team = Team::new().hooked();
    team.change_price("11");
    team
}

#[test]
fn a_new_branch_waits_for_approval_then_records_once() {
    let team = with_change();
    let refused = team.is_refused("work").says("--base origin/main --head work").says("refused the push");
    assert!(team.noted("runs").is_empty());

    team.paste(&refused, "approve").exits(0);
    team.lands("work", "work").says("1 workflow passed");
    let runs = team.noted("runs");
    assert!(runs.len() == 1 && runs[0].starts_with(text(&team.home)), "{runs:?}");

    team.git(["commit", "-q", "--amend", "-m", "Reworded"]);
    team.lands("+work", "work").says("1 workflow passed");
    assert_eq!(team.noted("runs").len(), 1);
    assert_eq!(team.git(["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn a_pass_from_verify_is_reused_and_so_is_an_install() {
    let team = Team::new().hooked();
    team.write("server/price.txt", "11\n");
    team.approve();
    team.diffproof(["verify"]).exits(0);
    team.commit("Raise the price");
    team.lands("work", "work");
    assert_eq!((team.noted("runs").len(), team.noted("installs").len()), (1, 0));

    for price in ["12", "13"] {
        team.change_price(price);
        team.approve();
        team.lands("work", "work");
    }
    assert_eq!((team.noted("runs").len(), team.noted("installs").len()), (3, 1));
}

#[test]
fn the_working_tree_neither_saves_nor_spoils_a_push() {
    let team = Team::new().hooked();
    team.change_price("broken");
    team.write("server/price.txt", "11\n");
    team.approve();
    team.diffproof(["verify"]).exits(0);
    team.paste(&team.is_refused("work"), "approve").exits(0);
    team.is_refused("work").says("it is broken").says("fix the failure");

    team.commit("Mend it");
    team.write("server/price.txt", "broken\n");
    team.write("workflow-map.yaml", "not: [yaml");
    team.lands("work", "work");
}

#[test]
fn a_refusal_names_the_pushed_commits_from_any_checkout() {
    let team = with_change();
    team.git(["switch", "-q", "-c", "it's;odd"]);
    team.change_price("12");
    team.git(["tag", "work", "main"]);
    team.git(["switch", "-q", "main"]);
    for words in ["\"it's;odd\"", "refs/heads/work", "'refs/heads/work^{/Change server}:refs/heads/older'"] {
        team.paste(&team.is_refused(words), "approve").exits(0);
        team.sh(&format!("git push origin {words}")).exits(0);
        team.diffproof(["approve", "--revoke", "--head", "refs/heads/work"]).exits(0);
    }
}

#[test]
fn head_is_a_source_attached_or_not() {
    let team = with_change();
    team.is_refused("HEAD").says("--head work");
    team.git(["switch", "-q", "--detach"]);
    let refused = team.is_refused("HEAD:refs/heads/loose");
    team.git(["switch", "-q", "main"]);
    team.paste(&refused, "approve").exits(0);
    team.lands("work", "loose");
}

#[test]
fn each_of_several_refs_is_judged() {
    let team = with_change();
    team.git(["switch", "-q", "-c", "docs", "main"]);
    team.change("README.md", "Better\n");
    team.git(["switch", "-q", "-c", "tests", "main"]);
    team.weaken_test();
    let refused = team.is_refused("docs work tests").says("no browser QA needed").says(super::TEST_FILE);
    team.paste(&refused, "approve").exits(0);
    team.paste(&team.is_refused("docs work tests"), "unlock").exits(0);
    team.sh("git push origin docs work tests").exits(0);
    team.sh("git push origin docs work tests").exits(0).never_says("diffproof");
}

#[test]
fn deletions_tags_notes_and_unrelated_history_go_through() {
    let team = with_change();
    team.git(["push", "-q", "--no-verify", "origin", "work"]);
    team.sh("git push origin :work").exits(0).says("a deletion adds no commits");
    team.sh(
        "git tag light && git tag -am Release v1 && git tag blob HEAD:README.md && git push origin --tags",
    )
    .exits(0)
    .says("a tag moves no branch");
    team.sh("git notes add -m Hi && git push origin refs/notes/commits").exits(0).never_says("diffproof");
    team.is_refused("'v1^{}:refs/heads/from-tag'");
    team.is_refused("work:refs/for/main");

    team.git(["switch", "-q", "--orphan", "pages"]);
    team.change("index.html", "<h1>Docs</h1>");
    team.lands("pages", "pages").says("shares no history with origin/main");
    team.is_refused("+pages:main").says("no common ancestor");
}

#[test]
fn a_force_push_over_an_unknown_commit_is_judged() {
    let team = with_change();
    team.git(["push", "-q", "--no-verify", "origin", "work"]);
    team.someone_else_pushes("work");
    team.someone_else_pushes("main");
    team.is_refused("+work").says("the plan is not approved");
    let refused = team.is_refused("+work:main").says("as last fetched");
    team.paste(&refused, "approve").exits(0);
    team.lands("+work", "work");

    // With nothing known of the remote, the local `main` would be compared with itself.
    team.git(["update-ref", "-d", "refs/remotes/origin/main"]);
    team.git(["branch", "-f", "main", "work"]);
    team.is_refused("+main").says("git fetch origin main");
}

#[test]
fn a_push_to_the_base_is_compared_with_the_remotes_old_commit() {
    let team = Team::new().hooked();
    team.git(["switch", "-q", "main"]);
    team.change_price("11");
    // A tracking branch that is wrong must not hide the change.
    team.git(["update-ref", "refs/remotes/origin/main", "main"]);
    let old = team.git(["rev-parse", "--short=12", "main~"]);
    let refused = team.is_refused("main").says(&format!("--base {old} --head main"));
    team.paste(&refused, "approve").exits(0);
    team.lands("main", "main");
    team.lands("+main~", "main").says("drops commits");
}

#[test]
fn the_push_that_creates_the_base_goes_through_with_a_notice() {
    let team = Team::unpublished("default").hooked();
    team.change_price("11");
    team.is_refused("main work").says("creates the base").says("--base main --head work");
    team.lands("main", "main").says("creates the base");
}

#[test]
fn a_base_with_another_name_is_configured() {
    let team = Team::unpublished("default").hooked();
    team.git(["branch", "-m", "main", "trunk"]);
    team.lands("trunk", "trunk").says("creates the base");
    team.change_price("11");
    team.is_refused("work").says("git config diffproof.base");
    team.diffproof(["hook", "install"]).exits(0).says("There is no base yet");
    team.git(["config", "diffproof.base", "origin/trunk"]);
    team.paste(&team.is_refused("work:trunk").says("--base origin/trunk"), "approve").exits(0);
    team.lands("work", "trunk");
}

#[test]
fn a_fork_may_catch_up_with_the_base() {
    let team = with_change();
    team.sh("git clone -q --bare ../remote.git ../fork.git && git remote add fork ../fork.git").exits(0);
    team.git(["push", "-q", "--no-verify", "origin", "work:main"]);
    team.sh("git push fork work:main").exits(0).says("already on origin/main");
    team.change_price("12");
    team.sh("git push ../fork.git work:main").exits(1).says("the plan is not approved");
}

#[test]
fn a_linked_worktree_pushes_its_own_commits() {
    let team = Team::new().hooked();
    team.sh("git worktree add -q -b side ../side && cd ../side && echo 11 > server/price.txt && git commit -qam Raise")
        .exits(0);
    let push = "cd ../side/server && git push origin HEAD";
    team.paste(&team.sh(push).exits(1).says("--head side"), "approve").exits(0);
    team.sh(push).exits(0).says("1 workflow passed");
}

#[test]
fn a_branch_cannot_choose_its_own_policy() {
    let team = with_change();
    team.replace("workflow-map.yaml", "policy: default", "policy: advisory");
    team.commit("Relax");
    team.approve();
    team.is_refused("work").says("gate-changed");
    assert!(team.noted("runs").is_empty());
}

#[test]
fn the_agents_policy_checks_only_the_locks_until_the_base() {
    let team = Team::under("agents").hooked();
    team.change_price("11");
    team.lands("work", "work").says("locks hold");
    assert!(team.noted("runs").is_empty());
    team.is_refused("work:main").says("the plan is not approved");
    team.weaken_test();
    team.paste(&team.is_refused("work"), "unlock").exits(0);
    team.lands("work", "work");
}

#[test]
fn the_advisory_policy_reports_and_blocks_nothing() {
    let team = Team::under("advisory").hooked();
    team.change_price("broken");
    team.lands("work", "work").says("it is broken").says("advisory");
    team.change("workflow-map.yaml", "workflowz: []\n");
    team.lands("work", "work").says("workflowz").says("advisory");
}

#[test]
fn a_waiver_lets_a_push_through_unrecorded() {
    let team = with_change();
    team.answering("y", ["waive", "--reason", "The sandbox is down"]).exits(0);
    team.lands("work", "work").says("The sandbox is down");
    assert!(team.noted("runs").is_empty());
}

#[test]
fn the_command_gives_exit_codes_and_json_and_refuses_bad_lines() {
    let team = with_change();
    let line = format!("HEAD {} refs/heads/work {}", team.git(["rev-parse", "HEAD"]), "0".repeat(40));
    let document =
        team.sh(&format!("echo {line} | diffproof hook pre-push origin url --json")).exits(3).json();
    assert_eq!(document["allowed"], false);
    assert_eq!(document["judgements"][0]["results"]["verdict"], "waiting");
    team.sh("echo nonsense | diffproof hook pre-push origin url").exits(2).says("is not a line of");
    team.answering("", ["hook", "pre-push"]).exits(2).says("not from a terminal");
}

#[test]
fn the_pre_commit_frameworks_variables_stand_in_for_the_lines() {
    let team = with_change();
    let hook = |remote_branch: &str| {
        let mut command = team.program(BINARY);
        command
            .env("PRE_COMMIT_LOCAL_BRANCH", "refs/heads/work")
            .env("PRE_COMMIT_REMOTE_BRANCH", remote_branch);
        Ran::of(command.args(["hook", "pre-push"]))
    };
    hook("refs/heads/work").exits(3).says("--base origin/main --head work");
    hook("refs/heads/main").exits(3);
    team.approve();
    hook("refs/heads/work").exits(0).says("1 workflow passed");
}

#[test]
fn sha256_repositories_work() {
    let repo = TestRepo::empty();
    std::fs::remove_dir_all(repo.root.join(".git")).unwrap();
    repo.git(["init", "-q", "-b", "main", "--object-format=sha256"]);

    let team = Team::around(repo).hooked();
    team.change(super::TEST_FILE, "test('price', () => { expect(1).toBe(1); });\n");
    team.lands("main", "main");
    team.weaken_test();
    team.paste(&team.is_refused("main"), "unlock").exits(0);
    team.lands("main", "main");
}
