//! A pull request's whole life on the example shop, in a real browser.

use super::Pull;
use crate::support::TestRepo;

const PRICES: &str = "site/js/prices.js";

#[test]
fn opened_planned_approved_recorded_failed_fixed_approved_again_and_passed() {
    let repo = TestRepo::from_example("shop");
    repo.replace(PRICES, "lines.length === 0 ? 0 : 500", "lines.length > 0 ? 0 : 500");
    let pull = Pull::open(repo);
    assert!(!pull.plan());
    pull.stands("pending: Waiting: the plan is not approved");
    pull.shows("| **P0** | `checkout`<br>Buy two teas |");
    pull.shows("site/js/prices.js changed `shipping`");

    pull.approve();
    pull.record_and_publish(1).says("::error file=flows/checkout.js,line=9,title=checkout failed::");
    pull.stands("failure: Failed: `checkout` failed");
    pull.shows("`checkout` passes on main and fails here");
    pull.shows("Total: $24.00");

    pull.repo.replace(PRICES, "0 : 500", "500 : 0");
    pull.push();
    assert!(!pull.plan());
    pull.shows("Since the approval, site/js/prices.js changed `shipping`");

    pull.approve();
    pull.record_and_publish(0);
    pull.stands("success: Passed");
    let replay = std::fs::read_to_string(pull.evidence().join("checkout/replay.spec.ts")).unwrap();
    pull.shows(&format!("Replay <code>checkout</code> with Playwright</summary>\n\n```ts\n{replay}```"));
    assert!(!pull.comment().contains("two-sugars-please"));
}
