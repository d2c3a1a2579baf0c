//! The blocks that name no test: shell and JavaScript run on the shop, and YAML is loaded.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::{Block, blocks, examples, type_in};
use crate::support::{TestRepo, project};

pub(super) const LANGUAGES: [&str; 3] = ["sh", "js", "yaml"];

pub(super) fn plain(language: &str) -> Vec<Block> {
    blocks().into_iter().filter(|block| block.language == language && !block.is_covered_elsewhere()).collect()
}

/// A map, or else a policy: whichever has the first key.
pub(super) fn is_map(yaml: &str) -> bool {
    let keys: serde_json::Map<_, _> = serde_yaml::from_str(yaml).unwrap();
    let policy: serde_json::Value =
        serde_json::from_slice(&std::fs::read(project("schemas/policy.json")).unwrap()).unwrap();
    keys.keys().find(|key| *key != "version").is_none_or(|key| policy["properties"].get(key).is_none())
}

/// The shop with a remote, on `my-branch`, which has one commit that changes the cart's page.
pub(super) fn shop() -> TestRepo {
    let repo = TestRepo::from_example("shop");
    // One workflow that only loads its page keeps the examples that record cheap.
    repo.write("workflow-map.yaml", "policy: policy.yaml\napps: [{ static: site }]\n");
    repo.write("policy.yaml", "compare_passing: false\n");
    repo.commit_to_main();
    repo.git(["init", "-q", "--bare", "-b", "main", "../origin.git"]);
    repo.git(["remote", "add", "origin", "../origin.git"]);
    repo.git(["push", "-q", "origin", "main"]);
    repo.git(["branch", "-m", "my-branch"]);
    repo.replace("site/cart.html", "Your cart is empty.", "Nothing yet.");
    repo.commit("Reword the empty cart");
    repo
}

fn serve_shop() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    listener.set_nonblocking(true).unwrap();
    let site = axum::Router::new()
        .fallback_service(tower_http::services::ServeDir::new(project("examples/shop/site")));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let serving = async { axum::serve(tokio::net::TcpListener::from_std(listener)?, site).await };
    std::thread::spawn(move || runtime.block_on(serving));
    origin
}

#[test]
fn shell_and_javascript_run_on_the_shop() {
    let origin = serve_shop();
    let as_shell = |block: Block| {
        let text = format!("diffproof run --base-url http://localhost:3000 <<'END'\n{}END\n", block.text);
        Block { text, ..block }
    };
    let blocks: Vec<Block> = plain("sh").into_iter().chain(plain("js").into_iter().map(as_shell)).collect();
    assert!(blocks.len() > 3);
    let fault_of = |block: &Block| {
        let repo = shop();
        let ran = type_in(&repo, &block.text.replace("http://localhost:3000", &origin));
        repo.diffproof(["stop"]).exits(0);
        let expected = block.marks.get("exit").map_or(0, |code| code.parse().unwrap());
        (ran.code != Some(expected))
            .then(|| format!("{} exits {:?}:\n{}\n", block.place, ran.code, ran.stdout))
    };
    let faults: String = blocks.iter().filter_map(fault_of).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn yaml_loads_as_a_map_or_a_policy() {
    let blocks = plain("yaml");
    assert!(blocks.len() > 5);
    let repo = TestRepo::with(&[("index.html", "<h1>Tea</h1>")]);
    for block in blocks {
        let map = if is_map(&block.text) { &block.text } else { "policy: policy.yaml" };
        repo.write("workflow-map.yaml", map);
        repo.write("policy.yaml", &block.text);
        let ran = repo.diffproof(["locks"]);
        assert_eq!(ran.code, Some(0), "{}: {}", block.place, ran.stderr);
    }
    repo.write("workflow-map.yaml", "policy: policy.yaml");
    repo.write("policy.yaml", "flaky: true");
    repo.diffproof(["locks"]).exits(2).says("unknown key");
}

#[test]
fn the_documented_mcp_settings_start_the_server() {
    let [settings] = examples();
    let settings: serde_json::Value = serde_json::from_str(&settings).unwrap();
    let (repo, server) = (TestRepo::empty(), &settings["mcpServers"]["diffproof"]);
    let mut command = repo.program(server["command"].as_str().unwrap());
    command.args(server["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let hello = serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } } });
    writeln!(child.stdin.as_mut().unwrap(), "{hello}").unwrap();
    let reply = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    child.wait().unwrap();
    assert!(reply.contains(r#""name":"diffproof""#), "{reply}");
}
