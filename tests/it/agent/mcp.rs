//! `diffproof mcp`, driven by the official SDK's client.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::{TEST, piped, small_repo};
use crate::support::{BINARY, TestRepo, node_modules, project};

struct Client<'a> {
    repo: &'a TestRepo,
    bridge: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl<'a> Client<'a> {
    fn connect(repo: &'a TestRepo) -> Self {
        node_modules();
        let mut node = repo.program("node");
        node.arg(project("tests/node/agent/bridge.mjs")).env("DEPLOY_TOKEN", "token-from-the-environment");
        let mut bridge = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { repo, answers: BufReader::new(bridge.stdout.take().unwrap()).lines(), bridge }
    }

    fn ask(&mut self, request: Value) -> Value {
        writeln!(self.bridge.stdin.as_ref().unwrap(), "{request}").unwrap();
        serde_json::from_str(&self.answers.next().expect("the client gave up").unwrap()).unwrap()
    }

    /// A call that must succeed, and its document.
    #[track_caller]
    fn call(&mut self, name: &str, arguments: Value) -> Value {
        let answer = self.ask(json!({ "name": name, "arguments": arguments }));
        assert_eq!(answer["isError"], false, "{answer:#}");
        answer["structuredContent"].clone()
    }

    #[track_caller]
    fn fails(&mut self, name: &str, arguments: Value, says: &str) {
        let answer = self.ask(json!({ "name": name, "arguments": arguments }));
        assert!(
            answer["isError"] == true && text(&answer["content"][0]["text"]).contains(says),
            "{answer:#}"
        );
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        drop(self.bridge.stdin.take());
        let _ = self.bridge.wait();
        self.repo.diffproof(["stop"]);
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

fn logged(repo: &TestRepo) -> Vec<String> {
    let log = repo.diffproof(["log", "--json"]).exits(0).json();
    log["calls"]
        .as_array()
        .unwrap()
        .iter()
        .map(|call| format!("{} {}", text(&call["tool"]), text(&call["outcome"])))
        .collect()
}

#[test]
fn the_shop_goes_from_plan_to_report_and_stops_for_the_approval() {
    let repo = TestRepo::from_example("shop");
    repo.replace("site/js/cart.js", "Shipping:", "Delivery:");
    let mut client = Client::connect(&repo);

    let plan = client.call("plan", json!({}));
    assert!(
        plan["workflows"].as_array().unwrap().iter().any(|workflow| workflow["id"] == "checkout"),
        "{plan:#}"
    );
    let digest = text(&plan["digest"]);
    let waiting = client.call("verify", json!({}));
    assert_eq!((&waiting["verdict"], &waiting["report"]), (&json!("waiting"), &Value::Null));
    assert_eq!(waiting["next"], format!("a person runs `diffproof approve {digest}`"));
    client.fails("approve", json!({ "digest": digest }), "for a person");

    repo.answering("y", ["approve", digest]).exits(0);
    client.fails("verify", json!({ "only": ["chekout"] }), "checkout");
    let answer = client.ask(json!({ "name": "verify", "arguments": { "out": "../evidence" } }));
    let results = &answer["structuredContent"];
    assert_eq!(results["verdict"], "pass", "{answer:#}");
    assert!(
        answer["progress"].as_array().unwrap().iter().any(|line| text(line).contains("Review the cart")),
        "{answer:#}"
    );
    assert!(std::fs::read_to_string(text(&results["report"])).unwrap().contains("Buy two teas"));
    assert!(repo.outside("evidence/checkout/replay.spec.ts").is_file());
    assert_eq!(client.call("status", json!({}))["verdict"], "pass");

    repo.diffproof(["status"]).exits(0);
    let calls = ["plan ok", "verify waiting", "approve error", "verify error", "verify ok", "status ok"];
    assert_eq!(logged(&repo), calls);
    repo.diffproof(["log", "--tool", "verify", "-n", "1"])
        .says("sdk-client")
        .says("pass: ")
        .never_says("waiting");
}

#[test]
fn no_tool_decides_and_every_schema_is_closed() {
    let repo = small_repo(&[]);
    let listed = Client::connect(&repo).ask(json!({}));
    let tools = listed["tools"].as_array().unwrap();
    let names: Vec<&str> = tools.iter().map(|tool| text(&tool["name"])).collect();
    for name in ["plan", "status", "locks", "verify", "snapshot", "run", "session_start", "session_end"] {
        assert!(names.contains(&name), "{names:?}");
    }
    for tool in tools {
        let offered = format!(
            "{} {:?}",
            tool["name"],
            Vec::from_iter(tool["inputSchema"]["properties"].as_object().unwrap().keys())
        );
        assert!(
            ["approve", "unlock", "waive", "repeat"].iter().all(|verb| !offered.contains(verb)),
            "{offered}"
        );
        assert_eq!(tool["inputSchema"]["additionalProperties"], false);
    }
    assert!(repo.diffproof(["--help"]).stdout.contains(text(&listed["instructions"])));
    assert!(text(&listed["instructions"]).contains("Ask the person"));
}

#[test]
fn a_wrong_argument_is_an_error_and_nothing_runs() {
    let repo = small_repo(&[]);
    let mut client = Client::connect(&repo);
    let wrong = [
        ("plan", json!({ "bsae": "main" }), "did you mean `base`?"),
        ("plan", json!({ "base": 7 }), "`base` must be a string"),
        ("plan", json!({ "base": "mian" }), "did you mean `main`?"),
        ("plan", json!({ "dir": "nowhere" }), "`dir` must be a folder"),
        ("verify", json!({ "only": "checkout" }), "a list of one or more strings"),
        ("verify", json!({ "only": [] }), "a list of one or more strings"),
        ("snapshot", json!({ "url": "localhost:3000" }), "a whole URL"),
        ("run", json!({}), "`script` is missing"),
        ("run", json!({ "script": "1", "timeout": 0 }), "from 1 to 600"),
        ("run", json!({ "script": "1", "step": "One" }), "needs a `session`"),
        ("run", json!({ "script": "1", "session": "unheard-of" }), "unheard-of"),
        ("session_start", json!({ "name": "a", "video": "no" }), "true or false"),
        ("session_list", json!({ "status": "closed" }), "one of open, passed, failed"),
    ];
    for (tool, arguments, says) in wrong.clone() {
        client.fails(tool, arguments, says);
    }
    assert_eq!(logged(&repo), wrong.map(|(tool, ..)| format!("{tool} error")));
    assert!(!repo.home.join("daemon").exists());
    client.call("plan", json!({ "base": null }));
}

#[test]
fn a_call_is_about_the_worktree_that_it_names() {
    let repo = small_repo(&[]);
    repo.git(["worktree", "add", "-q", "../linked"]);
    repo.write(&format!("../linked/{TEST}"), "");
    let linked = repo.outside("linked").canonicalize().unwrap();
    let mut client = Client::connect(&repo);
    let locks = client.call("locks", json!({ "dir": linked }));
    assert_eq!(
        (Path::new(text(&locks["dir"])), text(&locks["findings"][0]["path"])),
        (linked.as_path(), TEST)
    );
    assert_eq!(client.call("locks", json!({}))["findings"], json!([]));
    assert_eq!(logged(&repo), ["locks waiting", "locks ok"]);
}

/// Serves a folder on loopback until the tests end, and gives its address.
fn serve(folder: &Path) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let site = axum::Router::new().fallback_service(tower_http::services::ServeDir::new(folder));
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime
            .block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), site).await })
    });
    address
}

#[test]
fn an_agent_looks_acts_and_keeps_a_session() {
    let repo = TestRepo::from_example("shop");
    let url = serve(&repo.root.join("site"));
    let mut client = Client::connect(&repo);

    let seen = client.call("snapshot", json!({ "url": format!("{url}/sign-in.html") }));
    assert!(text(&seen["output"]).contains("button \"Sign in\" [ref="), "{seen:#}");
    let title = client.call("run", json!({ "script": "console.log((await browser.getPage('main')).url())" }));
    assert_eq!(title["output"], format!("{url}/sign-in.html\n"));
    client.fails("run", json!({ "script": "\nthrow new Error('on purpose')" }), "(line 2)");
    let flood = client.call("run", json!({ "script": "console.log('é'.repeat(100000))" }));
    assert!(text(&flood["output"]).ends_with("more bytes were left out: print less]\n"));

    let session = client
        .call("session_start", json!({ "name": "Signing in", "base_url": url, "video": false }))["session"]
        .clone();
    client.call(
        "run",
        json!({ "session": session, "step": "Open", "script": "await page.goto('/sign-in.html')" }),
    );
    assert!(text(&client.call("snapshot", json!({ "session": session }))["output"]).contains("Password"));
    client.call(
        "run",
        json!({ "session": session, "step": "Sign in", "script": repo.read("flows/sign-in.js") }),
    );
    client.fails("session_save", json!({ "session": session }), "has not ended");
    let results = client.call("session_end", json!({ "session": session }));
    assert!(Path::new(text(&results["report"])).is_file(), "{results:#}");
    assert_eq!(client.call("session_list", json!({ "status": "passed" }))["sessions"][0]["session"], session);
    assert_eq!(client.call("session_list", json!({ "status": "open" }))["sessions"], json!([]));
    let patch = client.call("session_save", json!({ "session": session }));
    piped(repo.program("git").args(["apply", "--check"]), text(&patch["patch"]).as_bytes()).exits(0);

    let idle = client.call("session_start", json!({ "name": "Idle", "video": false }))["session"].clone();
    client.fails("session_end", json!({ "session": idle }), "fail");
}

#[test]
fn the_ledger_never_holds_a_secret() {
    let repo = TestRepo::from_example("shop");
    let secrets = [
        "two-sugars-please",
        "token-from-the-environment",
        "typed-by-hand",
        "second-argument",
        "in-the-address",
        "in-the-query",
        "in-a-constant",
        "in-an-argument",
    ];
    let script =
        "const pass = ['two-sugars-please', 'token-from-the-environment'], password = 'in-a-constant';
        await page.locator('aria-ref=e3').fill('typed-by-hand'); await page.fill('#pin', \"second-argument\");
        await page.goto('http://me:in-the-address@localhost/?tab=orders&token=in-the-query');";
    let mut client = Client::connect(&repo);
    client.fails("run", json!({ "script": script, "api_key": "in-an-argument" }), "api_key");
    client.fails("plan", json!({ "base": "two-sugars-please" }), "not a commit");

    repo.diffproof(["log", "--json"]).says("{{secret:SHOP_PASSWORD}}").says("#pin").says("tab=orders");
    let ledger = std::fs::read(repo.home.join("ledger.sqlite")).unwrap();
    for secret in secrets {
        assert!(!String::from_utf8_lossy(&ledger).contains(secret), "{secret}");
    }
}

#[test]
fn a_call_that_cannot_be_logged_does_not_run() {
    let repo = small_repo(&[]);
    std::fs::create_dir(&repo.home).unwrap();
    std::fs::write(repo.home.join("ledger.sqlite"), "damaged ".repeat(200)).unwrap();
    Client::connect(&repo).fails("run", json!({ "script": "1" }), "error[ledger]");
}

#[test]
fn the_server_ends_with_its_input() {
    let repo = small_repo(&[]);
    assert_eq!(piped(repo.program(BINARY).arg("mcp"), b"").exits(0).stdout, "");
    repo.diffproof(["log"]).exits(0).says("No calls yet.");
}
