//! The scripts of `tests/parity` give the same results under diffproof and under Playwright.

use super::{Desk, chromium};
use crate::support::{BINARY, Ran, project};

#[test]
fn diffproof_and_playwright_agree() {
    let desk = Desk::with(&[]);
    let mut compare = desk.repo.program("node");
    compare
        .arg(project("tests/parity/compare.mjs"))
        .env("DIFFPROOF", BINARY)
        .env("DIFFPROOF_BROWSER", chromium());
    Ran::of(&mut compare).exits(0).says("results agree");
}
