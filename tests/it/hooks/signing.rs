use super::Team;

fn with_change() -> Team {
    let team = Team::with_server("default");
    team.change_price("11");
    team
}

impl Team {
    fn notes(&self) -> usize {
        self.git(["for-each-ref", "refs/notes"]).lines().count()
    }
}

#[test]
fn nothing_is_signed_without_a_yes_a_key_or_a_run() {
    let team = with_change();
    team.diffproof(["approve", "--sign"]).exits(3).says("`diffproof approve --sign ");
    team.answering("n", ["approve", "--sign"]).exits(3);
    team.diffproof(["verify", "--sign"]).exits(3).says("no result to sign");
    team.diffproof(["verify", "--sign", "--base-url", "http://127.0.0.1:1"])
        .exits(2)
        .says("cannot be used with");
    team.diffproof(["approve", "abcdef12", "--revoke", "--sign"]).exits(2).says("give the whole digest");

    team.write("../damaged", "Not a key\n");
    team.sign_as("damaged");
    team.answering("y", ["approve", "--sign"]).exits(2).says("did not sign");
    team.git(["config", "--unset", "diffproof.signingKey"]);
    team.answering("y", ["approve", "--sign"]).exits(2).says("needs an SSH key").never_says("[y/N]");
    team.git(["config", "user.signingKey", "0123456789ABCDEF"]);
    team.answering("y", ["approve", "--sign"]).exits(2).says("is not an SSH key");
    assert_eq!(team.notes(), 0);
    team.diffproof(["status"]).exits(3).says("the plan is not approved");
}

#[test]
fn a_statement_is_an_ordinary_note_signed_with_gits_own_key() {
    let team = with_change();
    team.sh("git config --unset diffproof.signingKey && git config user.signingKey '~/person'").exits(0);
    team.sign("approve");
    team.sh("git log -1 --notes='diffproof/*'").says("\"act\":\"approve\"").says("BEGIN SSH SIGNATURE");
    assert_eq!(team.git(["status", "--porcelain"]), "");
}

#[test]
fn a_job_with_no_ledger_records_on_a_signed_approval_with_a_key_in_its_agent() {
    let team = with_change();
    team.sign("approve");
    team.git(["push", "-q", "origin", "work", "refs/notes/diffproof/*"]);
    let job = r#"cd .. && git clone -q -b work remote.git job && cd job &&
        export DIFFPROOF_HOME="$HOME/job-home" GIT_CONFIG_GLOBAL=/dev/null &&
        git fetch -q origin 'refs/notes/diffproof/*:refs/notes/diffproof/*' &&
        git config diffproof.signingKey "key::$(cat ../robot.pub)" &&
        ssh-agent sh -c 'ssh-add -q ../robot && diffproof verify --sign' &&
        git push -q origin 'refs/notes/diffproof/*'"#;
    team.sh(job).exits(0);
    // This clone's notes need no merge with the job's.
    team.sign("approve");
    team.push_notes();
    team.lands("work", "main").says("signed by robot");
}

#[test]
fn a_clones_hooks_honour_what_others_signed() {
    let team = with_change().hooked();
    team.weaken_test();
    team.sign("unlock");
    team.sign("approve");
    std::fs::remove_dir_all(&team.home).unwrap();
    team.lands("work", "work").says("1 workflow passed");
    team.diffproof(["unlock", "--revoke", "--sign"]).exits(0);
    team.is_refused("work:again").says("has not unlocked");
}

#[test]
fn an_earlier_signed_unlock_does_not_excuse_deleting_an_accepted_test() {
    let team = Team::with_server("default").hooked();
    team.weaken_test();
    team.sign("unlock");
    team.change("tests/new.test.js", "test('new', () => { expect(tax()).toBe(2); });\n");
    team.unlock();
    team.git(["reset", "-q", "--hard", "HEAD~"]);
    team.is_refused("work").says("deleted after a person accepted it");
}

#[test]
fn a_digest_with_too_many_notes_is_refused() {
    let team = with_change();
    let digest = team.diffproof(["plan", "--json"]).json()["digest"].as_str().unwrap().to_owned();
    let commit = |n| {
        format!("commit refs/notes/diffproof/{digest}/{n}\ncommitter A <a@example.com> {n} +0000\ndata 0\n")
    };
    team.write("../stream", (0..=500).map(commit).collect::<String>());
    team.sh("git fast-import --quiet < ../stream").exits(0);
    team.is_refused("work:main 'refs/notes/diffproof/*'").says("more than 500 notes");
}
