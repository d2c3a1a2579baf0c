use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Context, render};

fn report(dir: &Path, workflow: Value) -> String {
    let results = serde_json::from_value(json!({ "verdict": "fail", "workflows": [workflow] })).unwrap();
    render(dir, &results, &Context::default()).unwrap()
}

/// The report of a workflow in the folder `folder`, with one step for each of these screenshots.
fn with_pictures(dir: &Path, folder: &str, names: &[&str], failed: usize) -> String {
    let steps = Vec::from_iter(names.iter().map(|name| json!({ "name": name, "screenshot": name })));
    let failures = [json!({ "kind": "check-failed", "message": "wrong", "step": failed })];
    report(dir, json!({ "id": "w", "status": "failed", "dir": folder, "steps": steps, "failures": failures }))
}

fn files(contents: &[(&str, Vec<u8>)]) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (name, content) in contents {
        let path = dir.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    dir
}

#[test]
fn a_sessions_evidence_lies_beside_its_report() {
    let dir = files(&[("steps/1.png", b"abc".into()), ("console.jsonl", br#"{"text":"hello"}"#.into())]);
    for folder in ["", "."] {
        let html = with_pictures(dir.path(), folder, &["steps/1.png"], 0);
        assert!(html.contains("data:image/png;base64,YWJj") && html.contains("<pre>hello</pre>"));
        assert!(html.contains(r#"href="./console.jsonl""#));
    }
}

#[test]
fn equal_pictures_are_embedded_once() {
    let dir = files(&[("w/1.png", b"abc".into()), ("w/2.png", b"abc".into())]);
    let html = with_pictures(dir.path(), "w", &["1.png", "2.png"], 1);
    assert_eq!((html.matches("base64,YWJj").count(), html.matches("<img").count()), (1, 3));
}

#[test]
fn media_past_the_limits_become_links_and_the_failure_keeps_its_picture() {
    let names = ["0.png", "1.png", "2.png", "3.png", "4.png", "huge #1.png"];
    let size = |number| if number == 5 { 4_000_001 } else { 4_000_000 };
    let dir =
        files(&Vec::from_iter((0..).zip(names).map(|(number, name)| (name, vec![number; size(number)]))));
    let html = with_pictures(dir.path(), "", &names, 4);
    assert_eq!(html.matches("data:image/png").count(), 4);
    assert!(html.contains(r#"href="./3.png""#) && html.contains(r#"href="./huge%20%231.png""#));
    assert!(html.contains("4.0 MB a file and 16.0 MB in all"));
}

#[test]
fn nothing_outside_the_evidence_is_read() {
    let dir = files(&[("own.png", b"abc".into()), ("console.jsonl", br#"{"text":"private"}"#.into())]);
    let out = dir.path().join("out");
    std::fs::create_dir(&out).unwrap();
    crate::process::symlink(dir.path(), &out.join("link")).unwrap();
    for folder in ["..", "link", dir.path().to_str().unwrap()] {
        let html = with_pictures(&out, folder, &["own.png"], 0);
        assert!(!html.contains("YWJj") && !html.contains("private"), "{folder}");
    }
}

#[test]
fn an_error_is_listed_however_much_was_logged_before_it() {
    let log = "{\"type\":\"log\",\"text\":\"noise\"}\n".repeat(500) + r#"{"type":"error","text":"the last"}"#;
    let dir = files(&[("console.jsonl", log.into())]);
    let html = report(dir.path(), json!({ "id": "w", "status": "passed" }));
    assert!(html.contains("the last") && html.contains("150 of 501 messages"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_text_changes_the_markup(text in "x(<|>|\"|'|&|</script>|<!--|\\{\\{|\u{202e}|[a-z =]){1,12}") {
        let markup = |text: &str| {
            let line = json!({ "type": text, "text": text }).to_string();
            let entry = json!({ "request": { "method": text, "url": text, "postData": { "text": text } } });
            let har = json!({ "log": { "entries": [entry] } }).to_string();
            let dir = files(&[
                ("1.png", b"abc".into()),
                ("console.jsonl", line.into()),
                ("network.har", har.into()),
                ("replay.spec.ts", text.into()),
            ]);
            let source = json!({ "path": text, "line": 1, "column": 1 });
            let view = json!({ "name": text, "outline": [text], "before": "1.png", "after": "1.png" });
            let html = report(dir.path(), json!({
                "id": text, "title": text, "status": "failed", "note": text,
                "steps": [{ "name": text, "url": text, "screenshot": "1.png" }],
                "failures": [{ "kind": "limit", "message": text, "step": 0, "log": [text], "source": source }],
                "differences": { "views": [view], "layout": [text], "new_messages": [text] },
            }));
            ['<', '>', '"', '\u{202e}'].map(|mark| html.matches(mark).count())
        };
        prop_assert_eq!(markup(&text), markup("plain"));
    }
}
