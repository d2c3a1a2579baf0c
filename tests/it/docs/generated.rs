//! The files that `scripts/generate` writes are up to date.

use crate::support::{Ran, TestRepo, project};

#[track_caller]
fn check(path: &str, ran: Ran) {
    let (committed, printed) = (std::fs::read_to_string(project(path)).unwrap(), ran.exits(0).stdout);
    let difference = similar::TextDiff::from_lines(&committed, &printed).unified_diff().to_string();
    assert!(difference.is_empty(), "{path} is out of date: run scripts/generate\n{difference}");
}

#[test]
fn the_reference_and_the_schemas_have_not_drifted() {
    let repo = TestRepo::empty();
    check("docs/cli.md", repo.diffproof(["reference"]));
    check("schemas/map.json", repo.diffproof(["schema", "map"]));
    check("schemas/policy.json", repo.diffproof(["schema", "policy"]));
}
