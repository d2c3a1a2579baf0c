//! Specifiers resolve with nothing installed and nothing built.

use super::Edit::{Replace, Write};
use super::{App, column};

#[test]
fn aliases_of_tsconfig_bundlers_and_manifests() {
    let app = App::new(
        r##"
--- package.json { "dependencies": { "next": "1" }, "imports": { "#db": "./server/client.ts" } }
--- tsconfig.json { "files": [], "extends": "./config/base.json" }
--- config/base.json { "compilerOptions": { "baseUrl": "..", "paths": { "kit": ["ui/entry.ts"], "@mod/*": ["mods/*/main.ts"], "~/*": ["gone/*", "src/*"] } } }
--- vite.config.ts const dir = 'widgets'; export default { resolve: { alias: [{ find: 'w', replacement: path.resolve(__dirname, 'src', dir) }] } };
--- ui/entry.ts export default 1;
--- mods/cart/main.ts export default 1;
--- src/a.ts export default 1;
--- src/b/index.ts export default 1;
--- src/widgets/c.ts export default 1;
--- server/client.ts export default 1;
--- pages/exact.ts export { default } from 'kit';
--- pages/middle.ts export { default } from '@mod/cart';
--- pages/second.ts export { default } from '~/a.js';
--- pages/base.ts export { default } from 'src/b';
--- pages/bundler.ts export { default } from 'w/c';
--- pages/hash.ts export { default } from '#db';"##,
    );
    for (path, page) in [
        ("ui/entry.ts", "/exact"),
        ("mods/cart/main.ts", "/middle"),
        ("src/a.ts", "/second"),
        ("src/b/index.ts", "/base"),
        ("src/widgets/c.ts", "/bundler"),
        ("server/client.ts", "/hash"),
    ] {
        assert_eq!(app.edit(path, "1", "2", page)["notes"], serde_json::json!([]));
    }
    app.check(&[Write("src/b.ts", "export default 3")], "/base");
}

#[test]
fn workspaces_whose_builds_are_not_committed() {
    let app = App::new(
        r#"
--- package.json { "workspaces": ["apps/*", "packages/*"] }
--- packages/ui/package.json { "name": "@co/ui", "exports": { ".": { "types": "./dist/index.d.ts", "import": "./dist/esm/index.mjs" }, "./x/*": "./dist/extra/*.js" } }
--- packages/ui/src/index.ts export const a = 'A'; export const b = 'B';
--- packages/ui/src/extra/c.tsx export const c = 'C';
--- packages/plain/package.json { "name": "plain", "main": "build/bundle.js" }
--- packages/plain/src/index.js export const d = 'D';
--- apps/web/package.json { "name": "web", "dependencies": { "next": "1", "@co/ui": "*", "plain": "*" } }
--- apps/web/pages/a.ts export { a as default } from '@co/ui';
--- apps/web/pages/c.ts export { c as default } from '@co/ui/x/c';
--- apps/web/pages/d.ts export { d as default } from 'plain';
--- apps/admin/package.json { "name": "admin", "dependencies": { "next": "1" } }
--- apps/admin/pages/b.ts export { b as default } from '@co/ui';"#,
    );
    assert_eq!(
        column(&app.edit("packages/ui/src/index.ts", "'A'", "'a'", "/a")["routes"], "app"),
        "apps/web"
    );
    assert_eq!(
        column(&app.edit("packages/ui/src/index.ts", "'B'", "'b'", "/b")["routes"], "app"),
        "apps/admin"
    );
    app.edit("packages/ui/src/extra/c.tsx", "'C'", "'c'", "/c");
    app.edit("packages/plain/src/index.js", "'D'", "'d'", "/d");
    app.edit("packages/plain/package.json", "bundle", "other", "/d");
}

#[test]
fn an_alias_that_no_rule_explains_is_matched_by_its_end() {
    let app = App::next(
        "
--- src/parts/card.ts export default 1;
--- pages/a.ts export { default } from '$computed/parts/card';
--- pages/b.ts export default 1;",
    );
    let plan = app.check(&[Replace("src/parts/card.ts", "1", "2")], "/a");
    assert!(
        plan["notes"].to_string().contains("no rule resolves `$computed/parts/card`"),
        "{}",
        plan["notes"]
    );
}

#[test]
fn import_maps_and_a_served_folder() {
    let app = App::new(
        r#"
--- package.json { "scripts": { "start": "node server.js" } }
--- server.js listen(3000);
--- public/index.html <script type="importmap">{ "imports": { "cart": "./js/basket.js" } }</script><script type="module" src="/js/main.js?v=2"></script>
--- public/about.html <p>About</p>
--- public/js/main.js import { add } from 'cart'; add();
--- public/js/basket.js export const add = () => 1;"#,
    );
    app.has_pages("/ /about.html");
    app.edit("public/js/basket.js", "1", "2", "/");
    app.edit("server.js", "3000", "4000", "/ /about.html");
}

#[test]
fn a_workspace_that_lists_its_dependencies_at_the_root() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "next": "1" } }
--- tsconfig.base.json { "compilerOptions": { "paths": { "@co/kit": ["./libs/kit/src/index.ts"] } } }
--- libs/kit/package.json { "name": "kit" }
--- libs/kit/src/index.ts export default 1;
--- libs/kit/src/pages/Card.tsx export default 1;
--- apps/web/package.json { "name": "web" }
--- apps/web/next.config.js module.exports = {};
--- apps/web/pages/index.ts export { default } from '@co/kit';"#,
    );
    assert_eq!(column(&app.0.diffproof(["routes", "--json"]).json()["apps"], "root"), "apps/web");
    app.edit("libs/kit/src/index.ts", "1", "2", "/");
}
