//! The example shop, recorded in a real browser on its way to `main`.

use super::Team;
use crate::support::TestRepo;

const CART: &str = "site/js/cart.js";

#[test]
fn a_push_is_recorded_from_its_commit_and_the_server_takes_the_signed_result() {
    let team = Team::around(TestRepo::from_example("shop")).guarded_by_server().hooked();
    team.replace(CART, "Shipping:", "Delivery:");
    team.commit("Reword the cart");
    team.write(CART, "throw new Error('not committed');");
    team.paste(&team.is_refused("work").says("checkout"), "approve").exits(0);
    team.lands("work", "work").says("workflows passed");

    let refused = team.is_refused("work:main").says("pre-receive hook declined");
    team.paste(&refused, "approve").exits(0);
    team.push_notes();
    team.paste(&team.is_refused("work:main"), "verify").exits(0);
    team.push_notes();
    team.lands("work", "main").says("signed by person@example.com");
}

#[test]
fn a_merge_that_breaks_a_page_is_refused() {
    let team = Team::around(TestRepo::from_example("shop")).hooked();
    team.change(CART, &(team.read(CART) + "\nconsole.error('The cart is out of step');\n"));
    team.approve();
    team.sh("git switch -q main && git merge --no-ff work")
        .exits(1)
        .says("out of step")
        .says("refused the merge");
}
