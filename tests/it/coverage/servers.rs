//! Node servers, and what the workflows used.

use super::*;

const SERVER: &str = r#"const http = require('node:http');
const GREETING = 'OLD at the start';
const PAGE = `<!doctype html><title>Shop</title><h1>Shop</h1><button>Order</button>
<script>
  document.querySelector('button').onclick = async () => {
    document.querySelector('h1').textContent = await (await fetch('/api/order?OLD', { method: 'POST' })).text();
  };
</script>`;
http.createServer(async (request, response) => {
  if (request.url.startsWith('/api/order')) {
    const { order } = await import('./lib/orders.mjs');
    return response.end(order('OLD request'));
  }
  response.setHeader('content-type', 'text/html');
  response.end(PAGE);
}).listen(process.env.PORT);
"#;

const ORDERS: &str = "export function order() {\n  return 'OLD order';\n}\n\nexport function refund() {\n  return 'OLD refund';\n}\n";
const ORDER: &str = "await page.click('button'); await expect(page.locator('h1')).toHaveText('new order');";
const PACKAGE: &str = r#"{ "scripts": { "start": "node server.js" } }"#;
const FILES: [(&str, &str); 3] =
    [("server.js", SERVER), ("lib/orders.mjs", ORDERS), ("package.json", PACKAGE)];

#[test]
fn a_request_handler_has_not_run_until_a_flow_calls_it() {
    let app = "start: npm start, env: { NODE_OPTIONS: --no-warnings, npm_config_update_notifier: 'false' }";
    let flows = [("looks", EVERYTHING, ""), ("orders", EVERYTHING, ORDER), ("after", EVERYTHING, "")];
    let repo = changed(app, &flows, &FILES);
    let results = repo.diffproof(["verify", "--json", "--jobs", "1", "--out", "../out"]).exits(0).json();
    check(&repo, workflow(&results, "looks"), "lib/orders.mjs", &["-new order", "-new refund"]);
    check(&repo, workflow(&results, "orders"), "lib/orders.mjs", &["+new order", "-new refund"]);
    check(&repo, workflow(&results, "after"), "lib/orders.mjs", &["-new order", "-new refund"]);
    check(&repo, workflow(&results, "looks"), "server.js", &["+the start", "-fetch(", "-new request"]);
    check(&repo, &results, "server.js", &["+the start", "+fetch(", "+new request"]);

    let usage: Value =
        serde_json::from_slice(&std::fs::read(repo.outside("out/orders/usage.json")).unwrap()).unwrap();
    assert_eq!(usage["calls"], serde_json::json!(["POST /api/order"]));
    assert_eq!(usage["server_files"], serde_json::json!(["lib/orders.mjs", "server.js"]));
}

#[test]
fn a_server_that_is_not_observed_is_not_accused() {
    let repo = changed("start: NODE_OPTIONS= node server.js", &[("orders", EVERYTHING, ORDER)], &FILES);
    check(&repo, &verify(&repo).exits(0).json(), "lib/orders.mjs", &["?new order", "?new refund"]);
    repo.diffproof(["status"]).says("the server is not a Node process that diffproof started");
}

#[test]
fn the_suggested_patch_brings_a_workflow_into_later_plans() {
    let flow = format!("{ORDER} await page.goto('/about.html');");
    let about = [("index.html", "<h1>Home</h1>"), ("about.html", "<h1>About</h1>")];
    let repo = changed(
        "start: node server.js",
        &[("orders", "paths: server.js", &flow)],
        &[&FILES[..], &about].concat(),
    );
    repo.diffproof(["verify", "--jobs", "1", "--out", "../out"]).says("git apply ");
    repo.git(["apply", "../out/workflow-map.patch"]);
    let map = repo.read(MAP);
    assert!(
        map.contains("routes: [/about.html]") && map.contains("paths: [lib/orders.mjs, server.js]"),
        "{map}"
    );

    repo.commit_to_main();
    repo.replace("lib/orders.mjs", "new refund", "newer refund");
    repo.diffproof(["verify", "--jobs", "1", "--out", "../out"])
        .exits(0)
        .says("orders")
        .never_says("git apply");
    assert!(!repo.outside("out/workflow-map.patch").exists());
}
