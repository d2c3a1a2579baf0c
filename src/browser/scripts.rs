//! The JavaScript that runs in pages.

use std::sync::LazyLock;

/// The isolated world in which `INJECTED` runs.
pub(super) const WORLD_NAME: &str = "diffproof";

const VALUES_MODULE: &str = include_str!("page_world/values.js");

/// What a script's API sends into pages.
pub(crate) const PAGE_WORLD_MODULES: [&str; 3] =
    [VALUES_MODULE, include_str!("page_world/clock.js"), include_str!("page_world/sockets.js")];

/// Visible text, roles and names, for other scripts that find elements as locators do.
pub(crate) const ACCESSIBILITY_MODULES: [&str; 3] =
    [include_str!("injected/dom.js"), include_str!("injected/roles.js"), include_str!("injected/names.js")];

pub(super) static INJECTED: LazyLock<String> = LazyLock::new(|| {
    bundle(&[
        include_str!("injected/dom.js"),
        include_str!("injected/roles.js"),
        include_str!("injected/names.js"),
        include_str!("injected/css.js"),
        include_str!("injected/selectors.js"),
        include_str!("injected/outline.js"),
        include_str!("injected/durable.js"),
        include_str!("injected/readers.js"),
        include_str!("injected/actions.js"),
        include_str!("injected/snapshot.js"),
        include_str!("injected/health.js"),
        include_str!("injected/pose.js"),
        include_str!("injected/main.js"),
    ])
});

/// Gives `[encodeValue, decodeValue]`.
pub(super) static CODEC: LazyLock<String> =
    LazyLock::new(|| bundle(&[VALUES_MODULE, "return [encodeValue, decodeValue];"]));

/// Tells `settle` what the page is waiting for.
pub(super) static WATCHERS: LazyLock<String> =
    LazyLock::new(|| bundle(&[include_str!("page_world/timers.js"), include_str!("page_world/bodies.js")]));

/// Joins modules into one expression with one scope, so their top-level names must differ.
/// Each comes after those that it needs at load time.
pub(crate) fn bundle(modules: &[&str]) -> String {
    let mut joined = String::from("(() => {\n'use strict';\n");
    let mut in_import = false;
    for line in modules.iter().flat_map(|module| module.lines()) {
        if in_import || line.starts_with("import ") {
            in_import = !line.ends_with(';');
        } else {
            joined.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    joined + "})()"
}
