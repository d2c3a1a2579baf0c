use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{ADD_NOTE, App, Running};
use crate::support::Ran;

#[test]
fn one_bad_row_stops_them_all() {
    let app = App::start();
    app.repo.write("notes.csv", "title,colour\nA,red\n\nB,blue\n,red\n");
    app.routine(&["batch", "add-note", "notes.csv"])
        .exits(2)
        .says("row 4: `colour`")
        .says("row 5: `title` is missing");
    assert_eq!(app.created(), [""; 0]);
}

#[test]
fn only_rows_that_changed_nothing_are_tried_again() {
    let app = App::start();
    app.repo.write(
        "notes.csv",
        "\u{feff}My notes;\r\n\r\nTITLE;Colour\r\n007;Green\r\n=1+1;\r\nrefuse;\r\ncrash;\r\n007;green\r\n",
    );
    let batch =
        |more: &[&str]| app.routine(&[&["batch", "add-note", "notes.csv", "--json"][..], more].concat());
    assert_eq!(batch(&["--dry-run"]).exits(0).json()["counts"]["not-run"], 4);
    let counts = batch(&["--out", "results.csv"]).exits(1).json()["counts"].take();
    assert_eq!(counts, json!({ "done": 2, "skipped": 1, "failed": 1, "unknown": 1, "not-run": 0 }));
    assert!(app.repo.read("results.csv").contains("\"5\",\"'=1+1\",\"red\",\"done\""));
    batch(&[]).exits(1).says("[1/1] row 6 failed");
    assert_eq!(app.created(), ["007", "=1+1", "crash"]);
    batch(&["--repeat", "unknown"]).exits(1);
    assert_eq!(app.created(), ["007", "=1+1", "crash", "crash"]);
    batch(&["--out", "notes.csv"]).exits(2).says("would replace");

    let skipped = |sheet| {
        app.routine(&["batch", "add-note", sheet, "--dry-run", "--json"]).json()["counts"]["skipped"].take()
    };
    assert_eq!(skipped("results.csv"), 3);
    app.repo.write(
        "routines/add-note.js",
        ADD_NOTE.replace("params:", "params:\n  pinned: { type: boolean, default: true }"),
    );
    assert_eq!(skipped("notes.csv"), 3);
}

#[test]
fn a_row_that_was_cut_off_is_left_to_a_person() {
    let app = App::start();
    app.repo.write("notes.csv", "title\nA\nhang\nB\n");
    let args = ["batch", "add-note", "notes.csv"];
    let killed = Running(app.command(&args).stderr(Stdio::null()).spawn().unwrap());
    let began = Instant::now();
    while app.created().len() < 2 {
        assert!(began.elapsed() < Duration::from_secs(120), "the batch never reached its second row");
        std::thread::sleep(Duration::from_millis(20));
    }
    drop(killed);
    app.routine(&args).exits(3).says("row 3 unknown").says("1 done, 1 skipped, 1 unknown");
    assert_eq!(app.created(), ["A", "hang", "B"]);
}

#[test]
fn batches_at_once_or_under_another_name_do_each_row_once() {
    let app = App::start();
    let titles: Vec<String> = (0..20).map(|number| format!("Note {number}")).collect();
    app.repo.write("notes.csv", format!("title\n{}", titles.join("\n")));
    app.repo.write("copy.js", ADD_NOTE);
    let start = |name| {
        app.command(&["batch", name, "notes.csv", "--rate", "50"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
    };
    for batch in ["add-note", "copy.js"].map(start) {
        Ran::from(batch.unwrap().wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(app.created(), titles);
}

#[test]
fn a_workbook_reads_as_it_looks() {
    let app = App::start();
    let text = |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let rows = format!(
        r#"<row r="1">{}</row><row r="3">{}</row><row r="4"><c r="B4" s="1"><v>42</v></c></row>
        <row r="5"><c r="B5" s="2"><v>45292</v></c></row><row r="7"><c r="B7"><v>0.30000000000000004</v></c></row>"#,
        text("A1", "Notes for May"),
        text("B3", "Title"),
    );
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;
    let mut zip = zip::ZipWriter::new(std::fs::File::create(app.repo.root.join("notes.xlsx")).unwrap());
    for (name, xml) in [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        (
            "xl/workbook.xml",
            r#"<workbook><sheets><sheet name="May" r:id="a"/></sheets></workbook>"#.to_owned(),
        ),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/styles.xml", styles.to_owned()),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    let report = app.routine(&["batch", "add-note", "notes.xlsx", "--dry-run", "--json"]).exits(0).json();
    let read: Vec<_> = report["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["row"], row["values"]["title"]]))
        .collect();
    assert_eq!(json!(read), json!([[4, "00042"], [5, "2024-01-01"], [7, "0.3"]]));
}
