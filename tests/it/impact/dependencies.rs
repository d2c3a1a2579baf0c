//! A changed package reaches its users.

use super::App;
use super::Edit::{Replace, Write};

fn app(lockfile: &str) -> App {
    App::new(&format!(
        r#"
--- package.json {{ "version": "1.0.0", "scripts": {{ "build": "next build", "lint": "eslint" }}, "dependencies": {{ "next": "^1", "@co/chart": "^2", "sass": "^3" }}, "devDependencies": {{ "eslint": "^4" }} }}
--- lib/both.ts import {{ draw }} from '@co/chart/lite'; export const chart = () => draw(); export const text = 1;
--- pages/chart.ts export {{ chart as default }} from '../lib/both';
--- pages/text.ts export {{ text as default }} from '../lib/both';
--- {lockfile}"#
    ))
}

/// In each lockfile `@co/chart` needs `colour` 5.0.0, and `eslint` needs `glob` 6.0.0.
fn check(name: &str, content: &str) {
    let app = app(&format!("{name} {content}"));
    for (version, expected) in [("5.0.0", "/chart"), ("6.0.0", ""), ("1.0.0", "/chart /text")] {
        app.check(&[Write(name, &content.replace(version, "9.9.9"))], expected);
    }
}

#[test]
fn npm() {
    check(
        "package-lock.json",
        r#"{ "lockfileVersion": 3, "packages": { "": {},
        "node_modules/next": { "version": "1.0.0" },
        "node_modules/@co/chart": { "version": "2.0.0", "dependencies": { "colour": "^5" } },
        "node_modules/@co/chart/node_modules/colour": { "version": "5.0.0" },
        "node_modules/eslint": { "version": "4.0.0", "dependencies": { "glob": "^6" } },
        "node_modules/glob": { "version": "6.0.0" } } }"#,
    );
}

#[test]
fn pnpm() {
    check(
        "pnpm-lock.yaml",
        "lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      next:
        specifier: ^1
        version: 1.0.0
snapshots:
  '@co/chart@2.0.0':
    dependencies:
      colour: 5.0.0
  colour@5.0.0: {}
  eslint@4.0.0:
    dependencies:
      glob: 6.0.0
  glob@6.0.0: {}
",
    );
}

#[test]
fn yarn() {
    check(
        "yarn.lock",
        r#"# yarn lockfile v1
"@co/chart@^2":
  version "2.0.0"
  dependencies:
    colour "^5"

colour@^5, colour@^5.0:
  version "5.0.0"

eslint@^4:
  version "4.0.0"
  dependencies:
    glob "^6"

glob@^6:
  version "6.0.0"

"next@npm:^1":
  version: 1.0.0
"#,
    );
}

#[test]
fn bun() {
    check(
        "bun.lock",
        r#"{ "packages": {
        "next": ["next@1.0.0", "", {}], "colour": ["colour@5.0.0", "", {}], "glob": ["glob@6.0.0", "", {}],
        "@co/chart": ["@co/chart@2.0.0", "", { "dependencies": { "colour": "^5" } }],
        "eslint": ["eslint@4.0.0", "", { "dependencies": { "glob": "^6" } }], } }"#,
    );
}

#[test]
fn the_manifest() {
    let app = app("README.md Shop");
    app.edit("package.json", "^2", "^3", "/chart");
    app.edit("package.json", "^3", "^4", "/chart /text");
    app.edit("package.json", "next build", "next build --turbo", "/chart /text");
    app.edit("package.json", "^4", "^5", "");
    app.edit("package.json", "\"eslint\" }", "\"eslint .\" }", "");
    app.edit("package.json", "1.0.0", "1.0.1", "");
}

const COLOUR: &str = r#"yarn.lock "@co/chart@^2":
  dependencies:
    colour "^5"
colour@^5:
  version "5.0.0""#;

#[test]
fn a_patch_reaches_the_users_of_its_package() {
    let app = app(COLOUR);
    for name in ["@co+chart+2.0.0", "@co__chart@2.0.0", "colour+5.0.0", "@co+chart++colour+5.0.0", "colour"] {
        app.check(&[Write(&format!("patches/{name}.patch"), "diff")], "/chart");
    }
}

#[test]
fn an_override_counts_for_what_the_lockfile_shows() {
    let app = app(COLOUR);
    let pinned =
        Replace("package.json", r#""scripts""#, r#""resolutions": { "colour": "5.1.0" }, "scripts""#);
    app.check(&[pinned, Replace("yarn.lock", "5.0.0", "5.1.0")], "/chart");
    app.check(&[pinned], "/chart /text");
}

#[test]
fn pnpm_catalogs() {
    let app = app(
        "pnpm-workspace.yaml { catalog: { '@co/chart': ^2 }, catalogs: { tools: { eslint: ^4 } }, hoist: true }",
    );
    app.edit("pnpm-workspace.yaml", "^2", "^3", "/chart");
    app.edit("pnpm-workspace.yaml", "^4", "^5", "");
    app.edit("pnpm-workspace.yaml", "true", "false", "/chart /text");
}
