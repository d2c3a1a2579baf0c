use super::Team;

/// `work` has a change that needs QA.
fn with_change() -> Team {
    let team = Team::with_server("default");
    team.change_price("11");
    team
}

/// The change is approved and has passed, and the server has the notes that say so.
fn with_proof() -> Team {
    let team = with_change();
    team.sign("approve");
    team.sign("verify");
    team.push_notes();
    team
}

#[test]
fn a_protected_branch_needs_a_signed_approval_and_a_signed_result() {
    let team = with_change();
    team.approve();
    team.diffproof(["verify"]).exits(0);
    team.lands("work", "work").never_says("diffproof");
    let refused = team.is_refused("work:main").says("the plan is not approved");

    team.git(["switch", "-q", "main"]);
    team.paste(&refused, "approve").exits(0).says("git push origin 'refs/notes/diffproof/*'");
    team.push_notes();
    let refused = team.is_refused("work:main").says("1 workflow not run yet");
    team.paste(&refused, "verify").exits(0).says("Signed the result");

    let runs = team.noted("runs");
    team.sh("git push origin work:main 'refs/notes/diffproof/*'")
        .exits(0)
        .says("signed by person@example.com");
    assert_eq!(team.on_remote("main"), Some(team.git(["rev-parse", "work"])));
    assert_eq!(team.noted("runs"), runs);
}

#[test]
fn no_pushed_code_runs_even_where_the_policy_records_at_once() {
    let team = Team::with_server("advisory");
    team.change_price("11");
    team.lands("work", "main").says("not run yet").says("advisory");
    assert!(team.noted("runs").is_empty() && team.noted("installs").is_empty());
    assert!(!team.home.join("ledger.sqlite").exists());
}

#[test]
fn the_server_needs_no_home_to_write_to() {
    let team = with_proof();
    team.sh("env -u HOME DIFFPROOF_HOME=/dev/null/none git push origin work:main")
        .exits(0)
        .says("1 workflow passed");
}

#[test]
fn shards_sign_their_own_parts() {
    let team = with_change();
    let second = "  - { id: refund, paths: [server/**], command: sh check.sh, junit: junit.xml }\n";
    team.change("workflow-map.yaml", &(team.read("workflow-map.yaml") + second));
    team.sign("approve");
    let record = |shard: &str| {
        std::fs::remove_dir_all(&team.home).unwrap();
        team.diffproof(["verify", "--sign", "--shard", shard]).exits(3);
        team.push_notes();
    };
    record("1/2");
    team.is_refused("work:main").says("1 workflow not run yet");
    record("2/2");
    team.lands("work", "main").says("2 workflows passed");
}

#[test]
fn pushed_objects_are_read_loose_or_packed() {
    let team = Team::with_server("default");
    for limit in ["100", "1"] {
        team.sh(&format!(
            "git -C ../remote.git config receive.unpackLimit {limit} && git -C ../remote.git gc -q"
        ))
        .exits(0);
        team.change("README.md", limit);
        team.lands("work", "main").says("no browser QA needed");
    }
}

#[test]
fn statements_survive_a_reword_but_a_result_holds_for_one_tree() {
    let team = with_proof();
    team.change("README.md", "Another tree\n");
    team.is_refused("work:main").says("are for other files").never_says("not approved");
    team.change_price("12");
    team.is_refused("work:main").says("the plan is not approved");

    team.git(["reset", "-q", "--hard", "HEAD~2"]);
    team.git(["commit", "-q", "--amend", "-m", "Reworded"]);
    team.lands("work", "main");
}

#[test]
fn only_the_bases_signers_count_each_for_what_it_may_do() {
    let team = with_change();
    for (who, why) in [("outsider", "not in the base's `allowed_signers`"), ("robot", "does not give robot")]
    {
        team.sign_as(who);
        team.sign("approve").says(why);
        team.sign("verify");
        team.push_notes();
        team.is_refused("work:main").says(why).says("the plan is not approved");
    }
    team.sign_as("person");
    team.sign("approve").never_says("warning");
    team.push_notes();
    team.lands("work", "main").says("signed by robot");
}

#[test]
fn a_branch_cannot_add_its_own_signer() {
    let team = Team::with_server("default");
    let listed = team.read("allowed_signers") + "outsider " + &team.read("../outsider.pub");
    team.change("allowed_signers", &listed);
    team.sign_as("outsider");
    team.sign("unlock");
    team.push_notes();
    team.is_refused("work:main").says("gate-changed").says("not in the base's `allowed_signers`");
}

#[test]
fn an_altered_or_misfiled_note_counts_for_nothing() {
    let team = with_proof();
    let digest = || team.diffproof(["plan", "--json"]).json()["digest"].as_str().unwrap().to_owned();
    let old = digest();
    team.change_price("12");
    let new = digest();
    team.sh(&format!(
        "for ref in $(git for-each-ref --format='%(refname)' refs/notes/diffproof/{old}); do
           git update-ref refs/notes/diffproof/{new}/copy-${{ref##*/}} $ref
           git notes --ref $ref show HEAD~ | sed s/{old}/{new}/ |
             git notes --ref diffproof/{new}/edit-${{ref##*/}} add -F -
         done
         git update-ref refs/notes/diffproof/{new}/commit HEAD
         git update-ref refs/notes/diffproof/{new}/blob HEAD:README.md
         git notes --ref diffproof/{new}/junk add -m '{{'"
    ))
    .exits(0);
    team.push_notes();
    team.is_refused("work:main").says("its signature does not match").says("the plan is not approved");
}

#[test]
fn a_replacement_does_not_change_what_is_judged() {
    let team = with_change();
    team.git(["switch", "-q", "-c", "harmless", "main"]);
    team.change("README.md", "Harmless\n");
    team.git(["replace", "work", "harmless"]);
    team.git(["push", "-q", "origin", "refs/replace/*"]);
    team.is_refused("work:main").says("the plan is not approved");
}

#[test]
fn a_signed_revocation_stands_and_cannot_be_deleted() {
    let team = with_proof();
    team.diffproof(["approve", "--revoke"]).exits(0).says("--revoke --sign");
    team.sign_as("outsider");
    team.diffproof(["approve", "--revoke", "--sign"]).exits(0).says("revocation does not count");
    team.sign_as("person");
    team.diffproof(["approve", "--revoke", "--sign"]).exits(0).says("Signed the revocation");
    team.push_notes();
    team.is_refused("work:main").says("person@example.com revoked the signed approval");
    for reference in team.git(["for-each-ref", "--format=%(refname)", "refs/notes"]).lines() {
        team.is_refused(&format!(":{reference}")).says("never changed or deleted");
        team.is_refused(&format!("+main:{reference}")).says("never changed or deleted");
    }
    team.sign("approve");
    team.push_notes();
    team.lands("work", "main");
}

#[test]
fn a_later_failure_undoes_a_pass_and_strict_refuses_the_flaky() {
    let team = Team::with_server("strict");
    team.replace("check.sh", "if grep", "if [ -f \"$HOME/outage\" ] || grep");
    team.change_price("11");
    team.replace("workflow-map.yaml", "server/**", "server/**, check.sh");
    team.commit("Cover the script");
    team.sign("unlock");
    team.sign("approve");
    team.sign("verify");
    team.write("../outage", "");
    team.diffproof(["verify", "--sign"]).exits(1).says("Signed the result");
    team.push_notes();
    team.is_refused("work:main").says("`pay` failed");

    // A new ledger knows of no failure, but the server does.
    team.remove("../outage");
    std::fs::remove_dir_all(&team.home).unwrap();
    team.sign("verify");
    team.push_notes();
    team.is_refused("work:main").says("failed before passing");
}

#[test]
fn a_signed_waiver_does_not_stand_in_for_an_unlock() {
    let team = with_change();
    team.weaken_test();
    team.answering("y", ["waive", "--sign", "--reason", "Outage\n  # of \"the\" bank  "]).exits(0);
    team.push_notes();
    team.paste(&team.is_refused("work:main"), "unlock").exits(0);
    team.push_notes();
    team.lands("work", "main").says("waived: by person@example.com: Outage");
}

#[test]
fn a_protected_branch_is_never_deleted_or_rewound() {
    let team = with_proof();
    team.lands("work", "main");
    team.is_refused("+main:main").says("drops commits");
    team.is_refused(":main").says("cannot be deleted");
}

#[test]
fn the_server_chooses_which_branches_are_protected() {
    let team = with_change();
    team.is_refused("work:master");
    team.sh("git -C ../remote.git config diffproof.protect 'release/*'").exits(0);
    team.is_refused("work:release/1").says("the plan is not approved");
    team.lands("main", "release/1");
    team.is_refused("work:release/1 work:main");
    team.lands("work", "main");
}

#[test]
fn the_first_signers_come_from_the_servers_own_file() {
    let team = Team::new();
    team.sh("ssh-keygen -q -t ed25519 -N '' -f ../person && cd ../remote.git && diffproof hook install")
        .exits(0);
    team.sign_as("person");
    team.weaken_test();
    team.sign("unlock").says("has no `allowed_signers` file");
    team.push_notes();
    team.is_refused("work:main").says("diffproof.allowedSigners");

    team.write("../keys", format!("\u{feff}person {}\r\n", team.read("../person.pub").trim()));
    team.sh("git -C ../remote.git config diffproof.allowedSigners '~/keys'").exits(0);
    team.lands("work", "main");
}
