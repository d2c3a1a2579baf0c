//! Styles, pictures, data, content and translations.

use super::Edit::{Delete, Move, Write};
use super::{App, column};

#[test]
fn styles_and_what_they_load() {
    let app = App::next("
--- styles/_colours.scss $red: red;
--- styles/mixins/_index.scss @forward '../colours';
--- styles/base.css a { color: blue }
--- styles/dots.png old
--- ui/card.module.scss @use '@/styles/mixins' as m; .card { background: url(../styles/dots.png) }
--- ui/global.css @import url('../styles/base.css');
--- ui/card.tsx import styles from './card.module.scss'; import './global.css'; export const Card = () => styles.card; export const Plain = 1;
--- pages/card.tsx export { Card as default } from '@/ui/card';
--- pages/plain.tsx export { Plain as default } from '@/ui/card';
--- pages/none.tsx export default 1;");
    app.edit("styles/_colours.scss", ": red", ": pink", "/card");
    app.edit("styles/dots.png", "old", "new", "/card");
    app.edit("styles/base.css", "blue", "navy", "/card /plain");
    app.edit("ui/card.module.scss", ".card {", ":global(body) {", "/card /plain");
}

#[test]
fn files_named_in_strings() {
    let app = App::next("
--- public/logo.svg old
--- public/flags/fr.png old
--- public/favicon.ico old
--- public/sw.js work(1);
--- data/prices.json [1]
--- _posts/first.md Old
--- lib/worker.ts work(1);
--- pages/logo.tsx export default () => <img src='/logo.svg' />;
--- pages/flag.tsx export default ({ code }) => <img src={`/flags/${code}.png`} />;
--- pages/prices.tsx export default () => readFileSync(join(process.cwd(), 'data/prices.json'));
--- pages/posts.tsx import fs from 'node:fs'; export default () => fs.readdirSync(join(process.cwd(), '_posts'));
--- pages/work.tsx export default () => [new Worker(new URL('../lib/worker.ts', import.meta.url)), register('/sw.js')];");
    app.edit("public/logo.svg", "old", "new", "/logo");
    app.check(&[Delete("public/logo.svg")], "/logo");
    app.check(&[Move("public/logo.svg", "public/mark.svg")], "/logo");
    app.check(&[Write("public/flags/de.png", "new")], "/flag");
    app.edit("data/prices.json", "1", "2", "/prices");
    app.edit("_posts/first.md", "Old", "New", "/posts");
    app.edit("lib/worker.ts", "1", "2", "/work");
    app.edit("public/sw.js", "1", "2", "/work");
    app.edit("public/favicon.ico", "old", "new", "/flag /logo /posts /prices /work");
}

#[test]
fn a_message_reaches_every_page_and_most_of_all_those_that_show_it() {
    let app = App::next(
        r#"
--- messages/en.json { "cart": { "title": "Basket" }, "home": { "hello": "Hi" } }
--- i18n/request.ts export default async ({ locale }) => import(`../messages/${locale}.json`);
--- app/page.tsx export default () => t('home.hello');
--- app/basket/page.tsx export default () => useTranslations('cart')('title');"#,
    );
    let plan = app.edit("messages/en.json", "Basket", "Your bag", "/ /basket");
    assert_eq!(column(&plan["workflows"], "id"), "/basket /");
    assert_eq!(column(&plan["workflows"], "priority"), "P1 P2");
    assert_eq!(plan["workflows"][0]["look_for"][0], "Your bag");
}

#[test]
fn build_configuration_reaches_every_page() {
    let app = App::next(
        "
--- next.config.mjs import { headers } from './config/headers.mjs'; export default { headers };
--- config/headers.mjs export const headers = 1;
--- tailwind.config.js module.exports = { theme: 1 };
--- .env A=1
--- pages/a.tsx export default 1;
--- pages/b.tsx export default 1;",
    );
    for path in ["config/headers.mjs", "tailwind.config.js", ".env"] {
        assert_eq!(column(&app.edit(path, "1", "2", "/a /b")["workflows"], "priority"), "P2 P2");
    }
    app.check(&[Delete("tailwind.config.js")], "/a /b");
    app.edit("tsconfig.json", "./*", "./src/*", "/a /b");
    app.edit("tsconfig.json", "\"paths\"", "\"strict\": true, \"paths\"", "");
}

#[test]
fn markdown_that_a_plugin_or_a_generator_publishes_is_not_excused() {
    let app = App::next(
        "
--- source.config.ts export const docs = defineDocs({ dir: 'docs' });
--- next.config.js module.exports = { redirects: [{ source: '/notes' }] };
--- site/package.json { \"dependencies\": { \"vitepress\": \"1\" } }
--- pages/index.tsx export default 1;",
    );
    app.check(&[Write("docs/start.md", "Hello")], "/");
    app.check(&[Write("notes/start.md", "Hello")], "");
    assert_eq!(app.plan(&[Write("site/start.md", "Hello")])["files"][0]["effect"], "unknown");
}

#[test]
fn a_stylesheet_that_most_pages_link_is_shared() {
    let app = App::new(
        "
--- site.css a { order: 1 }
--- index.html <link rel=stylesheet href=site.css>
--- about.HTML <LINK REL='stylesheet' HREF='/site.css?v=2'>",
    );
    assert_eq!(column(&app.edit("site.css", "1", "2", "/ /about.HTML")["workflows"], "priority"), "P2 P2");
}

#[test]
fn an_image_that_a_longer_string_or_a_data_file_names() {
    let app = App::next(
        r#"
--- public/img/hero.png 1
--- public/logo.png 1
--- team.json [{ "face": "/img/hero.png" }]
--- pages/base.tsx export default () => <img src={`${BASE}logo.png`} />;
--- pages/class.tsx export default () => <p className="p-2 bg-[url('/img/hero.png')]" />;
--- pages/data.tsx import team from '@/team.json'; export default () => team;
--- pages/far.tsx export default () => <p style={{ background: 'url(https://example.com/img/hero.png)' }} />;
--- pages/set.tsx export default () => <img srcSet="/img/small.png 1x, /img/hero.png 2x" />;
--- pages/styled.tsx export default styled.p`color: ${ink}; background: url(/img/${name}.png);`;"#,
    );
    app.edit("public/img/hero.png", "1", "2", "/class /data /set /styled");
    app.edit("public/logo.png", "1", "2", "/base");
}
