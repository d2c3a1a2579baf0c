//! What the plan says about an affected page.

use serde_json::json;

use super::Edit::Replace;
use super::{App, column};

const SHOP: &str = "
--- lib/money.ts export const round = (n) => n + 1; export const price = (n) => round(n);
--- ui/Tag.tsx import { price } from '@/lib/money'; export const Tag = () => <b>{price(1)}</b>;
--- app/layout.tsx export default () => <footer>Old footer</footer>;
--- app/page.tsx export default () => <a href='/blog/hello%20world'>Blog</a>;
--- app/blog/[slug]/page.tsx export default () => <h1>Post</h1>;
--- app/tea/new/page.tsx export default () => null;
--- app/tea/[id]/page.tsx import { Tag } from '@/ui/Tag'; export const metadata = { title: 'Fresh leaves' }; export default () => <h2>Old name<Tag /></h2>;
--- playwright.config.ts export default {};
--- e2e/tea.spec.ts test('tea', async ({ page }) => { await page.goto('/tea/new'); await page.goto('/tea/green?a=1'); });
--- cypress/e2e/home.cy.js it('home', () => { cy.visit('/'); });";

fn shop_with_params() -> App {
    App::next(&format!("{SHOP}\n--- workflow-map.yaml params: {{ '*': {{ id: green }} }}"))
}

#[test]
fn the_chain_leads_from_the_symbol_to_the_page() {
    let plan = shop_with_params().edit("lib/money.ts", "+ 1", "+ 2", "/tea/:id");
    let via = ["lib/money.ts#price", "ui/Tag.tsx#Tag", "app/tea/[id]/page.tsx"];
    assert_eq!(
        plan["routes"][0]["because"],
        json!([{ "path": "lib/money.ts", "symbol": "round", "via": via }])
    );
    assert_eq!(column(&plan["workflows"], "priority"), "P1");
}

#[test]
fn a_page_has_a_title_and_new_text_to_look_for() {
    let plan = shop_with_params().edit("app/tea/[id]/page.tsx", "Old name", "Green &amp; black", "/tea/:id");
    assert_eq!(plan["workflows"][0]["title"], "Tea detail: Fresh leaves");
    assert_eq!(plan["workflows"][0]["look_for"], json!(["Green & black"]));
    assert_eq!(plan["workflows"][0]["priority"], "P0");
}

#[test]
fn specs_and_links_supply_commands_and_parameters() {
    let plan = App::next(SHOP).plan(&[Replace("app/layout.tsx", "Old", "New")]).to_string();
    for expected in [
        "green",
        "hello world",
        "playwright test e2e/tea.spec.ts",
        "cypress run --spec cypress/e2e/home.cy.js",
    ] {
        assert!(plan.contains(expected), "{expected}\n{plan}");
    }
}

#[test]
fn the_digest_follows_tokens_and_nothing_else() {
    let app = App::next(SHOP);
    let digest = |to| app.plan(&[Replace("lib/money.ts", "n + 1;", to)])["digest"].clone();
    assert_eq!(digest("n + 2;"), digest("n +\r\n  2 // more\r\n"));
    assert_ne!(digest("n + 2;"), digest("n + 3;"));
}

#[test]
fn a_symbol_that_the_base_has_changed_too_is_named() {
    let repo = App::next(SHOP).0;
    repo.git(["switch", "-q", "main"]);
    repo.replace("lib/money.ts", "+ 1", "+ 5");
    repo.commit("Round more");
    repo.git(["switch", "-q", "work"]);
    repo.replace("lib/money.ts", "round(n);", "round(n) * 2;");
    repo.diffproof(["plan"]).exits(0).never_says("`round`");
    repo.replace("lib/money.ts", "+ 1", "+ 2");
    assert!(repo.diffproof(["plan", "--json"]).json()["overlap"].to_string().contains("round"));
}
