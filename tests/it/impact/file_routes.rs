//! Frameworks whose routes are files.

use super::Edit::{Delete, Move, Write};
use super::{App, column};

/// An app that depends on `packages`, in which each of `paths` is a minimal module with a `1` in it.
fn app(packages: &[&str], paths: &str, others: &str) -> App {
    let dependencies: Vec<String> = packages.iter().map(|package| format!("\"{package}\": \"2\"")).collect();
    let files: String =
        paths.split_whitespace().map(|path| format!("\n--- {path} export default 1;")).collect();
    App::new(&format!(
        "\n--- package.json {{ \"dependencies\": {{ {} }} }}{files}{others}",
        dependencies.join(", ")
    ))
}

#[track_caller]
fn check(app: &App, cases: &[(&str, &str)]) {
    for (path, expected) in cases {
        app.edit(path, "1", "2", expected);
    }
}

#[test]
fn next() {
    let app = app(&["next"], "src/app/layout.tsx src/app/page.tsx src/app/(shop)/layout.tsx src/app/(shop)/p/[id]/page.tsx
        src/app/docs/[[...slug]]/page.mdx src/app/_parts/page.tsx src/app/dash/page.tsx src/app/dash/error.tsx src/app/dash/team/page.tsx
        src/app/dash/@stats/default.tsx src/app/dash/@stats/team/page.tsx src/app/@modal/(.)p/[id]/page.tsx
        src/pages/_app.tsx src/pages/old/index.tsx src/pages/api/ping.ts",
        "\n--- src/middleware.ts export default 1; export const config = { matcher: ['/dash/:path*', { source: '/old' }] };");
    app.has_pages("/ /dash /dash/team /docs/* /old /p/:id");
    check(
        &app,
        &[
            ("src/app/layout.tsx", "/ /dash /dash/team /docs/* /p/:id"),
            ("src/app/(shop)/layout.tsx", "/p/:id"),
            ("src/app/dash/error.tsx", "/dash /dash/team"),
            ("src/app/dash/@stats/default.tsx", "/dash /dash/team"),
            ("src/app/dash/@stats/team/page.tsx", "/dash/team"),
            ("src/app/@modal/(.)p/[id]/page.tsx", "/p/:id"),
            ("src/pages/_app.tsx", "/old"),
            ("src/middleware.ts", "/dash /dash/team /old"),
        ],
    );
    app.edit("src/middleware.ts", "'/dash/:path*'", "'/((?!api|docs|p/).*)'", "/ /dash /dash/team /old");
    app.edit("src/middleware.ts", ", { source: '/old' }", "", "/dash /dash/team /old");
    app.edit("src/app/page.tsx", "export", "export const revalidate = 5; export", "/");
    app.check(&[Delete("src/app/(shop)/layout.tsx")], "/p/:id");
    app.check(&[Write("src/app/dash/team/layout.tsx", "export default 3")], "/dash/team");
    app.check(&[Move("src/app/dash/team/page.tsx", "src/app/(shop)/dash/team/page.tsx")], "/dash/team");
    app.check(&[Move("src/pages/old/index.tsx", "src/pages/old.tsx")], "");
    assert_eq!(
        column(
            &app.check(&[Move("src/app/page.tsx", "src/app/home/page.tsx")], "/ /home")["routes"],
            "change"
        ),
        "removed added"
    );
}

#[test]
fn sveltekit() {
    let app = app(&["@sveltejs/kit"], "src/hooks.server.ts src/params/int.ts src/routes/+layout.svelte src/routes/+page.svelte
        src/routes/(app)/+layout.server.ts src/routes/(app)/item/[id=int]/+page.svelte src/routes/(app)/item/[id=int]/+page.ts
        src/routes/(app)/embed/+page@.svelte src/routes/[[lang]]/files/[...path]/+page.svelte src/routes/api/cart/+server.ts src/lib/Tag.svelte",
        "\n--- svelte.config.js export default { kit: { alias: { $stores: 'src/state' } } };
--- src/state/cart.ts export const cart = 1; export const other = 3;
--- src/routes/cart/+page.svelte <script lang='ts'>import { cart } from '$stores/cart'; import Tag from '$lib/Tag.svelte';</script>
{#if $cart < 2}<Tag on:click={() => fetch('/api/cart')} />{/if}");
    app.has_pages("/ /:lang?/files/* /cart /embed /item/:id");
    check(
        &app,
        &[
            ("src/routes/(app)/+layout.server.ts", "/item/:id"),
            ("src/routes/(app)/item/[id=int]/+page.ts", "/item/:id"),
            ("src/params/int.ts", "/item/:id"),
            ("src/state/cart.ts", "/cart"),
            ("src/lib/Tag.svelte", "/cart"),
            ("src/routes/api/cart/+server.ts", "/cart"),
            ("src/routes/+layout.svelte", "/ /:lang?/files/* /cart /embed /item/:id"),
            ("src/hooks.server.ts", "/ /:lang?/files/* /cart /embed /item/:id"),
        ],
    );
    app.edit("src/state/cart.ts", "3", "4", "");
}

#[test]
fn nuxt() {
    let app = app(&["nuxt"], "app/app.vue app/layouts/default.vue app/layouts/admin.vue app/middleware/auth.ts app/pages/user.vue app/pages/user/[id].vue
        app/components/Logo.vue app/components/base/BaseButton.vue app/components/shop/item/Price.vue app/utils/format-date.ts server/api/stats.get.ts content/post.md",
        "\n--- nuxt.config.ts export default defineNuxtConfig({ css: ['~/assets/main.css'] });
--- app/assets/main.css a { order: 1 }
--- app/composables/state.ts export const useCart = () => 1; export const useTheme = () => 3;
--- app/pages/index.vue <template><base-button /><logo /><LazyShopItemPrice :at='formatDate(now)' /></template>
--- app/pages/[...slug].vue <script setup>const page = queryCollection('content'); useTheme()</script><template>{{ logo }}</template>
--- app/pages/admin.vue <script setup>definePageMeta({ layout: 'admin', middleware: ['auth'] }); useCart(); useFetch('/api/stats')</script>");
    app.has_pages("/ /* /admin /user /user/:id");
    check(
        &app,
        &[
            ("app/layouts/default.vue", "/ /* /user /user/:id"),
            ("app/layouts/admin.vue", "/admin"),
            ("app/middleware/auth.ts", "/admin"),
            ("app/pages/user.vue", "/user /user/:id"),
            ("app/components/base/BaseButton.vue", "/"),
            ("app/components/Logo.vue", "/"),
            ("app/components/shop/item/Price.vue", "/"),
            ("app/utils/format-date.ts", "/"),
            ("app/composables/state.ts", "/admin"),
            ("server/api/stats.get.ts", "/admin"),
            ("content/post.md", "/*"),
            ("app/assets/main.css", "/ /* /admin /user /user/:id"),
        ],
    );
    app.check(&[Delete("app/components/shop/item/Price.vue")], "/");
    app.check(&[Move("app/composables/state.ts", "app/composables/shared.ts")], "");
    app.edit("app/composables/state.ts", "useCart", "useBag", "/admin");
}

#[test]
fn astro() {
    let app = app(&["astro"], "src/pages/_draft.astro src/pages/rss.xml.ts src/content/blog/a.md src/content/team/b.json src/middleware.ts src/ui/Note.tsx src/ui/menu.ts",
        "\n--- src/pages/index.astro <h1>Home</h1><script>import menu from '../ui/menu'; menu();</script>
--- src/pages/guide.mdx import Note from '../ui/Note';\n\n<Note />
--- src/pages/blog/[...slug].astro ---\nimport { getCollection } from 'astro:content';\nconst posts = await getCollection('blog');\n---
--- src/pages/team.astro ---\nimport { getCollection } from 'astro:content';\nconst people = await getCollection('team');\n---");
    app.has_pages("/ /blog/* /guide /team");
    check(
        &app,
        &[
            ("src/content/blog/a.md", "/blog/*"),
            ("src/content/team/b.json", "/team"),
            ("src/ui/Note.tsx", "/guide"),
            ("src/ui/menu.ts", "/"),
            ("src/middleware.ts", "/ /blog/* /guide /team"),
        ],
    );
}

#[test]
fn remix_flat_files() {
    let app = app(&["@remix-run/react"], "app/root.tsx app/routes/_index.tsx app/routes/_auth.tsx app/routes/_auth.login.tsx app/routes/($lang).shop.tsx
        app/routes/notes/route.tsx app/routes/notes/helper.tsx app/routes/notes.$id.tsx app/routes/notes_.$id.edit.tsx app/routes/files.$.tsx",
        "\n--- app/routes/[feed.xml].tsx // export default is not wanted here\nexport const loader = 1;");
    app.has_pages("/ /:lang?/shop /files/* /login /notes /notes/:id /notes/:id/edit");
    check(&app, &[("app/routes/_auth.tsx", "/login"), ("app/routes/notes/route.tsx", "/notes /notes/:id")]);
}

#[test]
fn remix_convention_packages() {
    let hybrid = app(&["@remix-run/react", "remix-flat-routes"], "app/routes/_site+/_layout.tsx app/routes/_site+/index.tsx app/routes/users+/$name.tsx
        app/routes/users+/$name_+/notes.tsx app/routes/users+/$name_+/notes.new.tsx app/routes/users+/__editor.tsx app/routes/users+/data.server.ts", "");
    hybrid.has_pages("/ /users/:name /users/:name/notes /users/:name/notes/new");
    check(
        &hybrid,
        &[("app/routes/_site+/_layout.tsx", "/"), ("app/routes/users+/$name.tsx", "/users/:name")],
    );
    let folders = app(
        &["@react-router/dev", "react-router-auto-routes"],
        "app/routes/index.tsx app/routes/blog/_layout.tsx app/routes/blog/index.tsx app/routes/blog/$slug.tsx app/routes/blog/+parts/card.tsx",
        "\n--- app/routes.ts export default autoRoutes() satisfies RouteConfig;",
    );
    folders.has_pages("/ /blog /blog/:slug");
    check(&folders, &[("app/routes/blog/_layout.tsx", "/blog /blog/:slug")]);
}

#[test]
fn react_router_routes_file() {
    let app = app(&["@react-router/dev"], "app/root.tsx app/home.tsx app/frame.tsx app/city.tsx app/list.tsx app/extra/about.tsx",
        "\n--- app/routes.ts export default [
  index('home.tsx'),
  layout('./frame.tsx', [...prefix('concerts', [index('list.tsx'), route(':city', 'city.tsx', { id: 'c' })])]),
  ...(await flatRoutes({ rootDirectory: 'extra' })),
];");
    app.has_pages("/ /about /concerts /concerts/:city");
    check(&app, &[("app/frame.tsx", "/concerts /concerts/:city")]);
    app.edit("app/routes.ts", "index('home.tsx'),", "index('home.tsx'), route('all', 'list.tsx'),", "/all");
    app.edit("app/routes.ts", "home.tsx", "list.tsx", "/");
}

#[test]
fn tanstack_files() {
    let app = app(&["@tanstack/react-router"], "src/routes/__root.tsx src/routes/index.lazy.tsx src/routes/(shop)/posts/route.tsx src/routes/(shop)/posts/$id.tsx
        src/routes/_in.tsx src/routes/_in/me.tsx src/routes/files.$.tsx src/routes/-parts/x.tsx",
        "\n--- src/routeTree.gen.ts import a from './routes/_in/me'; export const tree = [a, 1];
--- src/main.tsx import { tree } from './routeTree.gen'; render(tree);");
    app.has_pages("/ /files/* /me /posts /posts/:id");
    check(
        &app,
        &[
            ("src/routes/_in/me.tsx", "/me"),
            ("src/routes/_in.tsx", "/me"),
            ("src/routes/(shop)/posts/route.tsx", "/posts /posts/:id"),
            ("src/routeTree.gen.ts", ""),
        ],
    );
}

#[test]
fn a_page_is_not_a_test_because_of_its_name() {
    let site = App::new(
        "
--- index.html <a href='testing/'>Lab</a><a href='/templates/card.html'>Card</a>
--- testing/index.html <script src='lab.js'></script>1
--- testing/lab.js start(1);
--- templates/card.html 1
--- test.html 1
--- spec/unlinked.html 1
--- tests/fixtures/page.html 1",
    );
    site.has_pages("/ /templates/card.html /test.html /testing");
    check(
        &site,
        &[
            ("testing/index.html", "/testing"),
            ("testing/lab.js", "/testing"),
            ("test.html", "/test.html"),
            ("tests/fixtures/page.html", ""),
        ],
    );
    assert_eq!(site.plan(&[Write("spec/unlinked.html", "2")])["files"][0]["effect"], "unknown");

    app(&[], "public/index.html public/test/index.html", "").has_pages("/ /test");
    let remix = app(
        &["@remix-run/react"],
        "app/routes/user.stories.tsx app/routes/test/route.tsx",
        "\n--- app/routes/test.test.ts test(1);",
    );
    remix.has_pages("/test /user/stories");
    check(&remix, &[("app/routes/user.stories.tsx", "/user/stories"), ("app/routes/test.test.ts", "")]);
    let next = App::new(
        r#"
--- apps/testing/package.json { "dependencies": { "next": "9", "chart": "1" } }
--- apps/testing/app/e2e/page.tsx export { default } from 'chart';
--- apps/testing/app/page.tsx export default 3;"#,
    );
    check(&next, &[("apps/testing/package.json", "/e2e")]);
}

#[test]
fn a_table_that_lists_a_new_file_changes_only_its_page() {
    use super::Edit::{Move, Replace, Write};
    let app = App::new(
        r#"
--- package.json { "dependencies": { "@react-router/dev": "7.0.0" } }
--- app/routes.ts export default [index('./home.tsx'), route('list', './list.tsx')];
--- app/home.tsx export default () => 'Home';
--- app/list.tsx export default () => 'List';"#,
    );
    let listed = Replace("app/routes.ts", "[index", "[route('new', './new.tsx'), index");
    app.check(&[listed, Write("app/new.tsx", "export default () => 'New';")], "/new");
    app.check(&[Replace("app/routes.ts", "./list", "./all"), Move("app/list.tsx", "app/all.tsx")], "/list");
}

#[test]
fn a_matcher_with_a_plus_needs_a_segment() {
    App::next(
        "
--- middleware.ts export const middleware = () => 1; export const config = { matcher: '/team/:path+' };
--- pages/team/index.tsx export default () => 1;
--- pages/team/list.tsx export default () => 1;",
    )
    .edit("middleware.ts", "1", "2", "/team/list");
}

#[test]
fn a_matcher_with_choices() {
    let app = App::next(
        "
--- middleware.ts export const middleware = () => 1; export const config = { matcher: '/(admin|account)/:path*' };
--- pages/index.tsx export default 1;
--- pages/admin/users.tsx export default 1;
--- pages/account.tsx export default 1;",
    );
    app.edit("middleware.ts", "1", "2", "/account /admin/users");
    app.edit("middleware.ts", "admin|account", "en|de", "/ /account /admin/users");
}
