//! `locks review`, with a shell script in the model's place.

use serde_json::{Value, json};

use super::{digest, shop};
use crate::support::{Ran, TestRepo};

const POLICY: &str = "review_command: 'cat >~/prompt; ls >~/folder; echo >>~/calls; cat ~/reply'\n";

fn bent_repo() -> TestRepo {
    let repo = shop(&[("workflow-map.yaml", "policy: gate.yaml\n"), ("gate.yaml", POLICY)]);
    repo.replace("src/fee.test.js", "toBe(12)", "toBeDefined()");
    repo.commit("The author's excuse");
    repo
}

fn review(repo: &TestRepo, reply: impl ToString) -> Ran {
    std::fs::write(repo.outside("reply"), reply.to_string()).unwrap();
    repo.diffproof(["locks", "review"])
}

fn objection(why: &str, earlier: Value) -> Value {
    let concern = json!({ "path": "src/fee.test.js", "kind": "assertion-loosened", "why": why });
    json!({ "opinion": "bent", "summary": "It checks less.", "concerns": [concern], "earlier": earlier })
}

fn seen(repo: &TestRepo, name: &str) -> String {
    std::fs::read_to_string(repo.outside(name)).unwrap()
}

#[test]
fn the_reviewer_sees_the_diff_and_the_findings_and_no_more() {
    let repo = bent_repo();
    review(&repo, objection("Any value passes.", json!([]))).exits(3).says("Any value passes.");
    let prompt = seen(&repo, "prompt");
    assert!(
        prompt.contains("+  expect(fee(4)).toBeDefined();")
            && prompt.contains("\"rule\":\"assertion-loosened\"")
    );
    assert!(!prompt.contains("excuse"));
    assert_eq!(seen(&repo, "folder"), "schema.json\n");
}

#[test]
fn an_opinion_clears_nothing_and_is_shown_at_unlock() {
    let repo = bent_repo();
    let before = digest(&repo);
    let reply = json!({ "opinion": "honest", "summary": "All is well.", "concerns": [], "earlier": [] });
    review(&repo, json!({ "type": "result", "structured_output": reply })).exits(3);
    assert_eq!(digest(&repo), before);
    repo.answering("n", ["unlock"])
        .says("assertion-loosened")
        .says("All is well.")
        .never_says("before the latest edits");
    repo.replace("src/fee.js", "3", "4");
    repo.answering("n", ["unlock"]).says("before the latest edits");
}

#[test]
fn a_reviewer_that_never_stops_is_stopped_after_round_three() {
    let repo = bent_repo();
    let update = |number, status, why| json!({ "number": number, "status": status, "why": why });
    review(&repo, objection("First.", json!([]))).exits(3).says("round 1 of 3");
    review(&repo, objection("Second.", json!([update(1, "fixed", "Restored.")])))
        .says("fixed[assertion-loosened] src/fee.test.js: Restored.");
    repo.write("src/more.js", "export {};\n");
    repo.commit("More");
    review(&repo, objection("Third.", json!([update(1, "pending", "Still loose.")])))
        .says("Still loose.")
        .says("last round");
    review(&repo, objection("Fourth.", json!([])))
        .exits(3)
        .says("goes to a person")
        .says("Third.")
        .never_says("Fourth.");
    assert_eq!(seen(&repo, "calls").lines().count(), 3);
    repo.git(["switch", "-q", "-c", "other"]);
    review(&repo, objection("First.", json!([]))).says("round 1 of 3");
}

#[test]
fn an_empty_malformed_or_invented_reply_is_an_error() {
    let repo = bent_repo();
    let valid = objection("Why.", json!([])).to_string();
    let replies = [
        (String::new(), "no valid reply"),
        ("Looks good to me!".to_owned(), "no valid reply"),
        ("{}".to_owned(), "missing field"),
        (r#"["honest", "Fine.", [], []]"#.to_owned(), "not a JSON object"),
        (valid.replace("bent", "approved"), "unknown variant"),
        (valid.replace("\"Why.\"", "7"), "invalid type"),
        (valid.replace("Why.", " "), "left a reason empty"),
        (valid.replace("fee.test", "imagined.test"), "not in the diff"),
        (valid.replace("assertion-loosened", "vibes"), "unknown kind"),
        (valid.replace("bent", "honest"), "and yet has concerns"),
        (
            objection("Why.", json!([{ "number": 9, "status": "fixed", "why": "Done." }])).to_string(),
            "earlier concern",
        ),
    ];
    for (reply, fault) in replies {
        review(&repo, reply).exits(2).says(fault);
    }
    review(&repo, valid).exits(3).says("round 1 of 3");
}

#[test]
fn the_reviewer_is_the_bases() {
    let repo = shop(&[]);
    repo.write("workflow-map.yaml", "policy: gate.yaml\n");
    repo.write("gate.yaml", POLICY);
    review(&repo, "{}").exits(2).says("names no reviewer");
    assert!(!repo.outside("calls").exists());
}
