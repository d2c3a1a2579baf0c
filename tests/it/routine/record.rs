use serde_json::json;

use super::App;
use crate::support::{BINARY, Ran, TestRepo, chromium, project};

/// Records a note being added on `page`, and writes and gives the routine `task`.
fn recorded(app: &App, page: &str) -> String {
    recorded_with(app, page, "Save")
}

fn recorded_with(app: &App, page: &str, button: &str) -> String {
    let mut node = app.repo.program("node");
    node.arg(project("tests/it/routine/demonstrate.mjs")).arg(BINARY).arg(chromium());
    Ran::of(node.arg(format!("{}{page}", app.url)).args(["task.har", "Title", "Recorded note", button]))
        .exits(0);
    app.repo.diffproof(["routine", "new", "task.har"]).exits(0);
    let (har, source) = (app.repo.read("task.har"), app.repo.read("routines/task.js"));
    assert!(
        !har.contains("t0ken") && !source.contains("t0ken") && !source.contains("Recorded note"),
        "{har}\n{source}"
    );
    source
}

fn replays(app: &App) {
    app.repo.write("notes.csv", "title\nA & B\nrefuse\nC\n");
    assert_ne!(app.routine(&["batch", "task", "notes.csv"]).says("2 done").code, Some(0));
    assert_eq!(app.created(), ["Recorded note", "A & B", "C"]);
}

#[test]
fn a_form_becomes_a_request() {
    let app = App::start();
    let source = recorded(&app, "/form");
    assert!(source.contains("tab.request("), "{source}");
    replays(&app);
}

#[test]
fn a_call_through_a_service_worker_becomes_a_request() {
    let app = App::start();
    let source = recorded(&app, "/notes?worker");
    assert!(source.contains("tab.requestJson(\"/api/notes\""), "{source}");
    let har = app.repo.read("task.har");
    assert!(har.contains("/from-worker") && har.contains("\"//4A\""), "{har}");
    replays(&app);
}

#[test]
fn a_volatile_id_makes_it_click_instead() {
    let app = App::start();
    let source = recorded(&app, "/form?doc_id=123");
    assert!(source.contains("tab.click(") && !source.contains("tab.request"), "{source}");
    replays(&app);
}

#[test]
fn a_click_on_a_result_follows_the_row_and_must_lead_to_its_write() {
    let app = App::start();
    recorded_with(&app, "/finder", "Recorded note");
    assert!(app.repo.read("task.har").contains("note: Recorded note"));
    app.repo.write("notes.csv", "title\nRecorded\nlost\n");
    app.routine(&["batch", "task", "notes.csv"]).exits(3).says("1 done, 1 unknown").says("sent no write");
    assert_eq!(app.created(), ["Recorded note", "Recorded"]);
}

#[test]
fn what_the_page_makes_anew_is_not_repeated() {
    let har = |body: &str| {
        let typed = json!({ "kind": "type", "at": 0, "url": "https://app.example/", "document": 1, "field": "title",
                            "label": "Title", "target": { "label": "Title" }, "value": "Tea" });
        let request =
            json!({ "method": "POST", "url": "https://app.example/lists/7", "postData": { "text": body } });
        let entry = json!({ "startedDateTime": "2024-05-01T10:00:00Z", "request": request, "response": { "status": 201 } });
        json!({ "log": { "entries": [entry], "_diffproof": { "events": [typed] } } }).to_string()
    };
    let repo = TestRepo::with(&[
        ("timed.har", &har(r#"{"title":"Tea","at":"2024-05-01T09:59:59.500Z","owner":3}"#)),
        ("keyed.har", &har(r#"{"title":"Tea","id":"94cfaebd-e727-4ce9-91f5-af6847d61840"}"#)),
    ]);
    repo.diffproof(["routine", "new", "timed.har"]).exits(0).says("repeats `owner`, the id in /lists/7");
    assert!(repo.read("routines/timed.js").contains("at: new Date().toISOString()"));
    repo.diffproof(["routine", "new", "keyed.har"]).exits(0).says("may make `id` anew");
}

#[test]
fn the_request_that_matters_is_found_in_any_har() {
    let entry = |method: &str, url: &str, body: &str| {
        json!({
            "request": { "method": method, "url": url, "postData": { "mimeType": "application/json", "text": body },
                         "headers": [{ "name": "Authorization", "value": "Bearer t0ken-12345" }] },
            "response": { "status": 200, "content": { "size": 9, "mimeType": "application/json" } },
        })
    };
    let mut entries = vec![entry("GET", "https://app.example/", "")];
    entries.push(entry(
        "POST",
        "https://app.example/api/items",
        r#"{"class":"Tea","count":2,"csrf":"t0ken-67890"}"#,
    ));
    for number in 0..149 {
        entries.push(entry("GET", &format!("https://app.example/{number}.js"), ""));
        entries.push(entry("POST", "https://www.google-analytics.com/collect", "v=2"));
    }
    let repo = TestRepo::with(&[("item.har", &json!({ "log": { "entries": entries } }).to_string())]);
    let ranked = repo.diffproof(["routine", "rank", "item.har"]).exits(0).says("The top 5 of 300");
    ranked.says("1. POST https://app.example/api/items (200), score 79").never_says("analytics");
    repo.diffproof(["routine", "new", "item.har"]).exits(0).says("value_class: text").says("count: a number");
    assert!(!repo.read("routines/item.js").contains("t0ken"));
    repo.diffproof(["routine", "new", "item.har"]).exits(2).says("--force");
    repo.diffproof(["routine", "rank", "routines/item.js"]).exits(2).says("not a usable HAR");
}
