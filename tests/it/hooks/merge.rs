use super::Team;
use crate::support::Ran;

/// On `main`, with `work` ready to be merged.
fn with_branch(policy: &str) -> Team {
    let team = Team::under(policy).hooked();
    team.change_price("11");
    team.git(["switch", "-q", "main"]);
    team
}

impl Team {
    #[track_caller]
    fn does_not_commit(&self, line: &str) -> Ran {
        let before = self.git(["rev-parse", "HEAD"]);
        let ran = self.sh(line).exits(1);
        assert_eq!(self.git(["rev-parse", "HEAD"]), before);
        ran
    }

    #[track_caller]
    fn has_merged(&self, branch: &str) {
        self.git(["merge-base", "--is-ancestor", branch, "HEAD"]);
    }
}

#[test]
fn a_refused_merge_cannot_be_completed_by_a_plain_commit() {
    let team = with_branch("default");
    let refused = team.does_not_commit("git merge --no-ff work").says("--base main --head work");
    team.does_not_commit("git commit --no-edit").says("refused the merge");
    team.does_not_commit("GIT_EDITOR=true git merge --continue").says("refused the merge");
    team.paste(&refused, "approve").exits(0);
    team.sh("git commit --no-edit").exits(0).says("1 workflow passed");
    team.has_merged("work");
    team.lands("main", "main");
    assert_eq!(team.noted("runs").len(), 1);
}

#[test]
fn a_refused_merge_can_be_given_up() {
    let team = with_branch("default");
    for merge in ["git merge --no-ff work", "git merge --squash work && git commit -m Squashed"] {
        team.does_not_commit(merge).says("git reset --merge");
        team.sh("git reset --merge && git commit --allow-empty -m Other && git reset -q HEAD~").exits(0);
        assert_eq!(team.git(["status", "--porcelain"]), "");
    }
}

#[test]
fn the_merged_tree_is_recorded_and_not_the_branch() {
    let team = Team::new().hooked();
    team.change("server/left.txt", "Fine alone\n");
    team.approve();
    team.diffproof(["verify"]).exits(0);
    team.git(["switch", "-q", "main"]);
    team.change("server/right.txt", "Fine alone too\n");
    let refused = team.does_not_commit("git merge work").says("it is broken");
    team.paste(&refused, "verify").exits(1).says("it is broken");
}

#[test]
fn stray_files_do_not_spoil_the_command_to_paste() {
    let team = with_branch("default");
    team.change("README.md", "The base has moved\n");
    team.write("server/scratch.txt", "broken\n");
    team.paste(&team.does_not_commit("git merge work"), "approve").exits(0);
    team.sh("git commit --no-edit").exits(0).says("1 workflow passed");
}

#[test]
fn a_conflicted_merge_is_judged_as_it_was_resolved() {
    let team = with_branch("default");
    team.answering("y", ["approve", "--head", "work"]).exits(0);
    team.change_price("12");
    team.does_not_commit("git merge work").says("CONFLICT");
    team.write("server/price.txt", "13\n");
    team.write("server/scratch.txt", "Untracked\n");
    team.does_not_commit("git commit -a --no-edit").says("differs from the merge in server/scratch.txt");
    team.remove("server/scratch.txt");
    team.paste(&team.does_not_commit("git commit -a --no-edit"), "approve").exits(0);
    team.sh("git commit -a --no-edit").exits(0).says("1 workflow passed");
    team.has_merged("work");
}

#[test]
fn a_test_weakened_during_the_merge_is_found() {
    let team = with_branch("default");
    team.answering("y", ["approve", "--head", "work"]).exits(0);
    team.git(["merge", "--no-ff", "--no-commit", "work"]);
    team.git(["rm", "-q", super::TEST_FILE]);
    team.paste(&team.does_not_commit("git commit --no-edit"), "unlock").exits(0);
    team.sh("git commit --no-edit").exits(0);
}

#[test]
fn squash_and_octopus_merges_are_judged() {
    let team = with_branch("default");
    team.paste(&team.does_not_commit("git merge --squash work && git commit -m All"), "approve").exits(0);
    team.sh("git commit -m All").exits(0).says("1 workflow passed");

    for name in ["one", "two"] {
        team.git(["switch", "-q", "-c", name, "main"]);
        team.change(&format!("server/{name}.txt"), name);
    }
    team.git(["switch", "-q", "main"]);
    let refused =
        team.does_not_commit("git merge --no-ff one two").says("server/one.txt").says("server/two.txt");
    team.paste(&refused, "approve").exits(0);
    team.sh("git commit --no-edit").exits(0);
}

#[test]
fn a_fast_forward_runs_no_hook_and_is_stopped_at_the_push() {
    let team = with_branch("default");
    team.sh("git merge work").exits(0).never_says("diffproof");
    team.is_refused("main").says("the plan is not approved");
}

#[test]
fn catching_up_with_the_base_is_not_judged() {
    let team = with_branch("default");
    team.git(["push", "-q", "--no-verify", "origin", "work:main"]);
    team.change("README.md", "Local\n");
    team.sh("git pull --no-rebase --no-edit origin main").exits(0).says("already on origin/main");

    team.git(["switch", "-q", "-c", "side", "work~"]);
    team.change("server/side.txt", "Unapproved\n");
    team.sh("git merge --no-edit main").exits(0).never_says("diffproof");
    team.has_merged("main");
}

#[test]
fn a_merge_in_a_linked_worktree_is_judged() {
    let team = Team::new().hooked();
    team.change_price("11");
    team.git(["worktree", "add", "-q", "../trunk", "main"]);
    let refused = team.sh("cd ../trunk && git merge --no-ff work").exits(1).says("refused the merge");
    team.sh("cd ../trunk && git commit --no-edit").exits(1).says("refused the merge");
    team.paste(&refused, "approve").exits(0);
    team.sh("cd ../trunk && git commit --no-edit").exits(0).says("1 workflow passed");
}

#[test]
fn the_policy_decides_what_holds_a_merge() {
    with_branch("advisory").sh("git merge --no-ff --no-edit work").exits(0).says("1 workflow passed");

    // An approval of the branch lasts through its later edits, and into the merge.
    let team = with_branch("agents");
    let refused = team.does_not_commit("git merge --no-ff work");
    team.paste(&refused, "approve").exits(0);
    team.git(["merge", "--abort"]);
    team.git(["switch", "-q", "work"]);
    team.change_price("12");
    team.sh("git switch main && git merge --no-ff --no-edit work").exits(0).says("1 workflow passed");
}
