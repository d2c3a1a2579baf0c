//! What cannot be read widens the plan, and the plan says why.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use super::Edit::{Replace, Write};
use super::{App, column};

const SITE: &str = "
--- lib/deep.ts export const deep = 1;
--- lib/two.ts import { deep } from '@/lib/deep'; export const a = deep; export const b = 2;
--- pages/a.ts export { a as default } from '@/lib/two';
--- pages/b.ts export { b as default } from '../lib/two';
--- pages/c.ts export default 3;";

#[track_caller]
fn widens(plan: &serde_json::Value, note: &str) {
    assert!(plan["notes"].to_string().contains(note), "{}", plan["notes"]);
}

/// With `damage` added to `lib/two.ts`, a change in it or behind it reaches all its importers.
fn check(damage: &str, note: &str) {
    let app = App::next(SITE);
    let damaged = app.0.read("lib/two.ts") + damage;
    widens(&app.check(&[Write("lib/two.ts", &damaged)], "/a /b"), note);
    app.0.write("lib/two.ts", damaged);
    app.0.commit_to_main();
    widens(&app.edit("lib/deep.ts", "1", "2", "/a /b"), note);
}

#[test]
fn a_syntax_error() {
    check("\n}}} export function (", "lib/two.ts has a syntax error");
    widens(
        &App::next(SITE).edit("lib/two.ts", "b = 2", "b = f(2,, 3)", "/a /b"),
        "lib/two.ts has a syntax error",
    );
}

#[test]
fn a_generated_file_of_20_megabytes() {
    check(&"\nrows.push({ id: 1 });".repeat(1_000_000), "lib/two.ts is larger than 1 MiB");
}

#[test]
fn ten_thousand_levels_of_nesting() {
    let nested = |open: &str, close: &str| open.repeat(10_000) + &close.repeat(10_000);
    check(
        &format!("export const c = {};", nested("[", "]")),
        "lib/two.ts is nested more than 400 levels deep",
    );
    for (path, content) in [
        ("a.json", nested("[", "]")),
        ("a.scss", nested("a{", "}")),
        ("a.vue", nested("<p>", "</p>")),
        ("a.tsx", format!("export default {}", nested("<p>", "</p>"))),
    ] {
        let app =
            App::next(&format!("\n--- {path} 1\n--- pages/a.ts export {{ default }} from '../{path}';"));
        app.check(&[Write(path, &content)], "/a");
    }
}

#[test]
fn nesting_just_within_the_limit() {
    let routes = format!("{}{}", "{ path: 'a', Component: A, children: [".repeat(125), "] }".repeat(125));
    let sum = vec!["'/a'"; 390].join(" + ");
    let app = App::new(&format!(
        r#"
--- package.json {{ "dependencies": {{ "react-router": "7" }} }}
--- src/main.tsx const A = 1; use({sum}); use({}1{}); render(createBrowserRouter([{routes}]));"#,
        "f(".repeat(190),
        ")".repeat(190)
    ));
    for _cold_then_warm in 0..2 {
        let plan = app.plan(&[Replace("src/main.tsx", "A = 1", "A = 2")]);
        assert!(column(&plan["routes"], "pattern").starts_with("/a /a/a "));
    }
}

#[test]
fn a_broken_tsconfig_or_manifest() {
    let app = App::next(SITE);
    widens(
        &app.check(&[Write("tsconfig.json", "{ \"compilerOptions\": ")], "/a /b /c"),
        "tsconfig.json cannot be parsed",
    );
    widens(
        &app.check(&[Write("yarn.lock", "a@1:\n<<<<<<< ours\n")], "/a /b /c"),
        "yarn.lock cannot be parsed",
    );
    widens(&app.check(&[Write("package.json", "{")], "/a /b /c"), "package.json is not valid JSON");
    app.0.write("tsconfig.json", "{ \"compilerOptions\": ");
    app.0.commit_to_main();
    widens(&app.edit("lib/deep.ts", "1", "2", "/a"), "tsconfig.json cannot be parsed");
}

#[test]
fn links_are_followed_and_loops_end() {
    let app = App::next(&format!(
        "{SITE}\n--- pages/d.ts import '../one/x'; export {{ deep as default }} from '../shared/deep';"
    ));
    for (link, target) in [("shared", "lib"), ("one", "other"), ("other", "one")] {
        symlink(target, app.0.root.join(link)).unwrap();
    }
    app.0.commit_to_main();
    app.edit("lib/deep.ts", "1", "2", "/a /d");
    symlink("self", app.0.root.join("self")).unwrap();
    widens(&app.check(&[], "/a /b /c /d"), "self is a link");
}

#[test]
fn a_submodule() {
    let app = App::next(SITE);
    app.0.git([
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{},vendor/ui", app.0.git(["rev-parse", "HEAD"])),
    ]);
    app.0.git(["commit", "-qm", "Add a submodule"]);
    let plan = app.0.diffproof(["plan", "--json", "--head", "HEAD"]).exits(0).json();
    assert_eq!(column(&plan["routes"], "pattern"), "/a /b /c");
    widens(&plan, "vendor/ui is a submodule");
}

#[test]
fn a_name_and_a_content_that_are_not_utf8() {
    let app = App::next(SITE);
    std::fs::write(app.0.root.join(std::ffi::OsStr::from_bytes(b"lib/caf\xe9.ts")), "export const a = 1")
        .unwrap();
    assert_eq!(app.plan(&[])["files"][0]["effect"], "unknown");
    app.0.write("lib/deep.ts", b"export const deep = 'caf\xe9';");
    app.0.commit_to_main();
    app.0.write("lib/deep.ts", b"export const deep = 'caf\xe8';");
    app.check(&[], "/a");
}

#[test]
fn a_missing_object_is_refused() {
    let app = App::next(SITE);
    let id = app.0.git(["rev-parse", "HEAD:lib/two.ts"]);
    app.0.replace("lib/deep.ts", "1", "2");
    app.0.commit("Change");
    app.0.remove(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
    app.0.diffproof(["plan", "--head", "HEAD"]).exits(2).says("is not in this clone");
}
