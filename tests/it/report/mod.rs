//! The report, the viewer, and the comparison with the base.

mod differences;
mod page;
mod viewer;

use crate::support::{Ran, TestRepo, node_modules, playwrights_browser, project};

const MAP: &str = "workflow-map.yaml";

impl TestRepo {
    /// Runs a script of `tests/node/report`, which drives Chromium through Playwright.
    #[track_caller]
    fn browse(&self, script: &str, args: &[&str]) {
        node_modules();
        let mut node = self.program("node");
        node.arg(project("tests/node/report").join(script)).args(args);
        Ran::of(node.env("DIFFPROOF_BROWSER", playwrights_browser())).exits(0);
    }
}
