use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{App, Running};
use crate::support::{BINARY, Ran};

#[test]
fn values_arrive_as_data() {
    let (app, title) = (App::start(), "`${1}`'\"); alert(1) // é\\");
    let ran = app.routine(&["run", "add-note", "--arg", &format!("title={title}")]).exits(0);
    assert_eq!(ran.json(), json!({ "id": 1, "colour": "red" }));
    assert_eq!(app.created(), [title]);
}

#[test]
fn a_wrong_value_is_refused_before_anything_runs() {
    let app = App::start();
    app.routine(&["run", "add-note"]).exits(2).says("`title` is missing");
    app.routine(&["run", "add-note", "--arg", "titel=a"]).exits(2).says("did you mean `title`");
    app.routine(&["run", "add-note", "--arg", "title=a", "--arg", "colour=blue"])
        .exits(2)
        .says("one of red, green");
    app.repo.write("routines/bad.js", "return 1");
    let listed = app.repo.diffproof(["routine", "list"]).exits(0);
    listed.says("add-note  Add a note").says("bad.js: a routine begins with a header");
    assert_eq!(app.created(), [""; 0]);
}

#[test]
fn what_is_not_a_success_is_a_failure() {
    let app = App::start();
    let code = "if (how === 'error') await tab.request('/missing');\n\
                if (how === 'unchecked') return await fetch('/api/notes', { method: 'POST' }).then(() => 'sent');\n\
                if (how === 'absent') await tab.waitFor({ text: 'Nowhere' }, { timeout: 50 });\n\
                return JSON.parse(how);";
    app.repo.write("fails.js", format!("/* ---\nurl: /notes\nparams: {{ how: {{}} }}\n--- */\n{code}"));
    app.repo.write("ways.csv", "how\nerror\nunchecked\nabsent\nnull\n[]\n{}\n\"{\"\"success\"\":false}\"\n");
    let ran = app.routine(&["batch", "fails.js", "ways.csv", "--json"]).exits(1);
    assert_eq!(ran.json()["counts"]["failed"], 7, "{ran:?}");
    ran.says("HTTP 404").says("HTTP 403").says("Nowhere").says("empty result").says("reported a failure");
}

#[test]
fn a_fresh_browser_is_signed_in_by_another_routine() {
    let app = App::start();
    let steps = "await tab.type({ label: 'Password' }, secrets.PASSWORD, { submit: true });\n\
                 // --- next page ---\nreturn await tab.waitFor({ role: 'heading', name: 'Private' });";
    app.repo
        .write("routines/sign-in.js", format!("/* ---\nurl: /sign-in\nsecrets: [PASSWORD]\n--- */\n{steps}"));
    app.repo.write("routines/look.js", "/* ---\nurl: /private\n--- */\nreturn document.body.textContent;");
    app.routine(&["run", "look"]).exits(2).says("led to");
    let mut command = app.command(&["run", "look", "--needs", "sign-in", "--secret", "PASSWORD"]);
    Ran::of(command.env("PASSWORD", "open sesame")).exits(0).says("Private {{secret:PASSWORD}}");
}

#[test]
fn the_documented_routine_runs_from_the_documented_script() {
    let ([routine, script], app) = (crate::docs::examples(), App::start());
    app.repo.write("routines/add-note.js", routine);
    app.repo.write("flow.js", script + "console.log(id);");
    let ran = app.repo.diffproof(["run", "flow.js", "--base-url", &app.url]);
    app.repo.diffproof(["stop"]).exits(0);
    assert_eq!(ran.exits(0).stdout, "1\n");
    assert_eq!(app.created(), ["Seed"]);
}

#[test]
fn a_script_calls_a_routine() {
    let app = App::start();
    let script = "console.log((await routine('add-note', { title: 'Seed' })).id);\nawait routine('add-note', { title: 5 });";
    app.repo.write("flow.js", script);
    let ran = app.repo.diffproof(["run", "flow.js", "--base-url", &app.url]);
    app.repo.diffproof(["stop"]).exits(0);
    assert_eq!(ran.exits(1).says("\"title\" must be of the type string").stdout, "1\n");
    assert_eq!(app.created(), ["Seed"]);
}

#[test]
fn an_agent_calls_a_routine() {
    let app = App::start();
    let mut command = app.repo.program(BINARY);
    let mut server =
        Running(command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let (mut input, mut lines) =
        (server.0.stdin.take().unwrap(), BufReader::new(server.0.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| -> Value {
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }))
            .unwrap();
        let mut answer: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        if method == "initialize" {
            writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))
                .unwrap();
        }
        answer["result"].take()
    };
    let client = json!({ "name": "test", "version": "1" });
    ask("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }));
    let listed = ask("tools/list", json!({}));
    let tool =
        listed["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == "routine_add-note").unwrap();
    assert_eq!(tool["inputSchema"]["properties"]["colour"]["enum"], json!(["red", "green"]));
    for (title, is_error) in [(json!("Asked"), false), (json!("refuse"), true), (json!(5), true)] {
        let arguments = json!({ "title": title, "base_url": app.url });
        let answer = ask("tools/call", json!({ "name": "routine_add-note", "arguments": arguments }));
        assert_eq!(answer["isError"], is_error, "{answer}");
    }
    assert_eq!(app.created(), ["Asked"]);
}
