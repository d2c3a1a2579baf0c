//! One file of each format that users keep, as version 0.1.0 wrote it. They must go on opening: never make them again.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::*;
use crate::support::project;

fn stored(name: &str) -> String {
    std::fs::read_to_string(project("tests/it/faults/formats").join(name)).unwrap()
}

fn copy(name: &str, to: &Path) {
    std::fs::create_dir_all(to.parent().unwrap()).unwrap();
    Ran::of(Command::new("cp").arg("-R").arg(project("tests/it/faults/formats").join(name)).arg(to)).exits(0);
}

/// The repository that the files came from.
fn shop() -> TestRepo {
    let repo = TestRepo::with(&[("sum.test.js", "test('adds', () => { expect(1 + 1).toBe(2); });\n")]);
    for name in [MAP, "policy.yaml", "index.html", "allowed_signers"] {
        repo.write(name, stored(name));
    }
    repo.commit_to_main();
    repo
}

/// With the edit that `note.txt` unlocks, and its digest.
pub(super) fn with_an_edited_test() -> (TestRepo, String) {
    let repo = shop();
    repo.replace("sum.test.js", "(1 + 1).toBe(2)", "(2 + 1).toBe(3)");
    repo.commit("Test");
    let digest = repo.diffproof(["locks", "--json"]).exits(3).json()["digest"].as_str().unwrap().to_owned();
    (repo, digest)
}

/// Moves the stored approval and run to this repository and this plan, whose digest a later version may change.
fn adopt_ledger(repo: &TestRepo) {
    let status = repo.diffproof(["status", "--json"]).exits(3).json();
    let [digest, tree] = ["digest", "tree"].map(|key| status[key].as_str().unwrap());
    let place = repo.root.join(".git").canonicalize().unwrap();
    copy("ledger.sqlite", &repo.home.join("ledger.sqlite"));
    copy("run", &repo.home.join("run"));
    let ledger = rusqlite::Connection::open(repo.home.join("ledger.sqlite")).unwrap();
    let dir = repo.home.join("run");
    ledger
        .execute("UPDATE runs SET digest = ?, tree = ?, dir = ?", [digest, tree, dir.to_str().unwrap()])
        .unwrap();

    let approval = "WHERE kind = 'approve'";
    ledger
        .execute(
            &format!("UPDATE decisions SET digest = ?, repo = ? {approval}"),
            [digest, place.to_str().unwrap()],
        )
        .unwrap();
    let query = format!(
        "SELECT json_array(digest, repo, branch, person, reason, at, subject) FROM decisions {approval}"
    );
    let values: String = ledger.query_row(&query, [], |row| row.get(0)).unwrap();
    let checksum = hex::encode(&Sha256::digest(values)[..16]);
    ledger.execute(&format!("UPDATE decisions SET checksum = ? {approval}"), [checksum]).unwrap();
}

#[test]
fn a_map_a_policy_a_ledger_and_its_evidence() {
    let repo = shop();
    repo.git(["switch", "-qc", "page"]);
    repo.replace("index.html", "Before", "After");
    adopt_ledger(&repo);
    let status = repo.diffproof(["status", "--json"]).exits(0).json();
    let results: Value = serde_json::from_str(&stored("run/results.json")).unwrap();
    assert_eq!((&status["verdict"], &status["policy"]), (&json!("pass"), &json!("policy.yaml")));
    assert_eq!(status["approval"]["at"], results["approval"]["at"]);
    for (key, value) in results["workflows"][0].as_object().unwrap() {
        assert_eq!(&status["workflows"][0][key], value, "{key}");
    }
    assert_eq!(repo.diffproof(["log", "--all", "--json"]).exits(0).json()["calls"][0]["outcome"], "ok");
    // It is listed for another repository, so only its digest can make it count.
    let (edited, _) = with_an_edited_test();
    copy("ledger.sqlite", &edited.home.join("ledger.sqlite"));
    edited.diffproof(["locks"]).exits(0);

    std::fs::write(repo.home.join("run/home/video.mp4"), "other").unwrap();
    repo.diffproof(["status"]).exits(3).says("video.mp4 is missing or altered");
    repo.replace("index.html", "After", "Later");
    repo.diffproof(["status"]).exits(3).says("Since the approval");
    repo.write(MAP, stored("first-map.yaml"));
    repo.diffproof(["plan"]).exits(0);
}

#[test]
fn a_recording_a_routine_and_what_it_did() {
    let repo = TestRepo::empty();
    for name in ["add-note.har", "add-note.js"] {
        repo.write(name, stored(name));
    }
    repo.diffproof(["routine", "new", "add-note.har"]).exits(0).says("title: text").says("POST /notes");
    copy("ledger.sqlite", &repo.home.join("ledger.sqlite"));
    repo.write("rows.csv", "title\nTea\nMilk\n");
    let batch = repo.diffproof(["routine", "batch", "add-note.js", "rows.csv", "--dry-run", "--json"]);
    let rows = batch.exits(0).json()["rows"].take();
    assert_eq!([&rows[0]["status"], &rows[1]["status"]], ["skipped", "not-run"]);
}

#[test]
fn a_session() {
    let repo = shop();
    copy("sessions", &repo.home.join("sessions"));
    copy("ledger.sqlite", &repo.home.join("ledger.sqlite"));
    let listed = repo.diffproof(["session", "list", "--json"]).exits(0).json();
    let id = listed["sessions"][0]["id"].as_str().unwrap();
    repo.diffproof(["session", "end", id]).exits(0).says("1 step passed, with 1 assertion");
    repo.diffproof(["session", "save", id]).exits(0).says("getByRole('heading')").says("toHaveText('After')");
}

#[test]
fn a_signed_note() {
    let (repo, digest) = with_an_edited_test();
    repo.pre_push().exits(3);
    repo.note(&digest, "stored", stored("note.txt").as_bytes());
    repo.pre_push().exits(0);
}

#[test]
fn a_newer_map_policy_or_ledger_is_refused_by_name() {
    let repo = shop();
    for name in [MAP, "policy.yaml"] {
        repo.write(name, stored(name).replace("version: 1", "version: 2\nnovelty: true"));
        repo.diffproof(["verify"])
            .exits(2)
            .says(&format!("{name} is in format version 2"))
            .says("newer diffproof");
        repo.write(name, stored(name));
    }
    let ledger = repo.home.join("ledger.sqlite");
    copy("ledger.sqlite", &ledger);
    rusqlite::Connection::open(&ledger).unwrap().pragma_update(None, "user_version", 99).unwrap();
    repo.diffproof(["verify"]).exits(2).says("ledger.sqlite is in format version 99").says("newer diffproof");
}
