//! The short fault run, and damage to each copy of what the ledger's verdicts rest on.

use super::*;
use crate::support::project;

fn faults(flag: &str) -> Ran {
    let repo = TestRepo::empty();
    Ran::of(repo.program(project("scripts/faults")).arg(flag).env("DIFFPROOF", BINARY)).exits(0)
}

#[test]
fn one_fault_of_each_kind_has_no_wrong_outcome() {
    faults("--short").says("kill -9 of the daemon").says(", 0 with a wrong outcome");
}

#[test]
fn the_fault_run_reports_wrong_outcomes() {
    faults("--self-test").says("caught: a false pass").says("caught: a stray process");
}

#[test]
fn damage_to_any_copy_of_an_approval_or_a_failure_is_an_error() {
    let map = "apps: [{ root: ., static: . }]
workflows: [{ id: total, paths: [server], command: cp bad.xml out.xml, junit: out.xml }]";
    let failure = "<testsuite><testcase name='t'><failure/></testcase></testsuite>";
    let repo = TestRepo::with(&[(MAP, map), ("bad.xml", failure), ("server/a.rb", "one")]);
    repo.write("server/a.rb", "two");
    repo.approve();
    let results = repo.diffproof(["verify", "--json"]).exits(1).json();

    let path = repo.home.join("ledger.sqlite");
    // Unused space holds old copies, which nothing reads. No verdict reads the catalogue.
    rusqlite::Connection::open(&path).unwrap().execute_batch("DELETE FROM catalogue; VACUUM").unwrap();
    let sound = std::fs::read(&path).unwrap();
    let is_refused = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        repo.diffproof(["status"]).exits(2).says("error[ledger]").says("set it aside");
    };
    let [digest, tree] = ["digest", "tree"].map(|key| results[key].as_str().unwrap());
    for (text, copies) in [(digest, 4), (tree, 2), ("Tester", 1), ("\"status\":\"failed", 1)] {
        let places: Vec<usize> = memchr::memmem::find_iter(&sound, text).collect();
        assert_eq!(places.len(), copies, "{text}");
        for place in places {
            let mut flipped = sound.clone();
            flipped[place + text.len() - 1] ^= 1;
            is_refused(&flipped);
        }
    }
    is_refused(b"");
    is_refused(&sound[..sound.len() / 2]);
}
