//! `routes` and `why`.

use super::App;
use crate::support::{BINARY, Ran, TestRepo};

const SITE: &str = "
--- lib/stock.ts export const left = 1;
--- lib/unused.ts export const none = 1;
--- app/api/stock/route.ts import { left } from '@/lib/stock'; export function GET() { return left }
--- app/page.tsx export default function Home() { return fetch('/api/stock') }";

#[test]
fn routes_lists_pages_and_endpoints() {
    let shown = App::next(SITE).0.diffproof(["routes"]).exits(0).stdout;
    let expected = ". (Next.js)\n  1 page\n    /           app/page.tsx\n  1 endpoint\n    /api/stock  app/api/stock/route.ts\n";
    assert_eq!(shown, expected);
    TestRepo::with(&[("main.py", "")])
        .diffproof(["routes"])
        .exits(0)
        .says("No app found")
        .says("diffproof init");
}

#[test]
fn why_shows_the_chain_from_any_folder() {
    let repo = App::next(SITE).0;
    let chain =
        "  /\n    left\n    → app/api/stock/route.ts#GET\n    → GET /api/stock\n    → app/page.tsx#Home\n";
    repo.diffproof(["why", "./lib/stock.ts"])
        .exits(0)
        .says("lib/stock.ts reaches 1 page and 1 endpoint")
        .says(chain);
    Ran::of(repo.program(BINARY).current_dir(repo.root.join("app")).args(["why", "../lib/stock.ts"]))
        .exits(0)
        .says(chain);
    repo.diffproof(["why", "lib/unused.ts", "--head", "main"])
        .exits(0)
        .says("No page is known to load lib/unused.ts");
    repo.diffproof(["why", "lib/stok.ts"]).exits(2).says("diffproof why lib/stock.ts");
}

#[test]
fn routes_finds_what_comes_before_each_route() {
    let base_path = |app: App| app.0.diffproof(["routes", "--json"]).json()["apps"][0]["base_path"].clone();
    assert_eq!(
        base_path(App::next(&format!("{SITE}\n--- next.config.js module.exports = {{ basePath: '/shop' }}"))),
        "/shop"
    );
    assert!(base_path(App::next(SITE)).is_null());
    let hashed = App::new(
        r#"
--- package.json { "dependencies": { "react-router": "7" } }
--- src/main.jsx render(<HashRouter><Route path="/cart" element={<p />} /></HashRouter>);"#,
    );
    assert_eq!(base_path(hashed), "/#");
}
