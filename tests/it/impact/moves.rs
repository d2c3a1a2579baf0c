//! A move has no effect only if all its users follow, and the name means nothing.

use super::App;
use super::Edit::Move;

#[test]
fn a_path_in_a_string_does_not_follow() {
    let site = App::new(
        r#"
--- index.html <p>Home
--- a.html <link rel="stylesheet" href="s.css"><p>A
--- s.css p { color: red }"#,
    );
    site.check(&[Move("s.css", "css/s.css")], "/a.html");
    let app = App::next(
        r#"
--- pages/image.tsx export default () => <img src="/x.svg" />;
--- pages/words.tsx export default ({ l }) => fetch(`/locales/${l}.json`);
--- pages/posts.tsx import fs from 'fs'; export default () => fs.readdirSync('posts');
--- public/x.svg <svg />
--- public/locales/de.json { "a": "b" }
--- posts/first.md Hello"#,
    );
    app.check(&[Move("public/x.svg", "public/images/x.svg")], "/image");
    app.check(&[Move("public/x.svg", "images/x.svg")], "/image");
    app.check(&[Move("public/locales/de.json", "public/locales/de-DE.json")], "/words");
    app.check(&[Move("posts/first.md", "posts/second.md")], "/posts");
}

#[test]
fn a_name_that_a_framework_reads_has_an_effect() {
    let nuxt = App::new(
        r#"
--- package.json { "dependencies": { "nuxt": "3.0.0" } }
--- nuxt.config.ts export default defineNuxtConfig({});
--- pages/a.vue <template><Btn />{{ useTotal() }}</template>
--- pages/b.vue <template><p>B</p></template>
--- components/Btn.vue <template><button>Go</button></template>
--- composables/total.ts export const useTotal = () => 1;
--- middleware/auth.global.ts export default defineNuxtRouteMiddleware(() => navigateTo('/b'));"#,
    );
    nuxt.check(&[Move("middleware/auth.global.ts", "middleware/auth.ts")], "/a /b");
    nuxt.check(&[Move("components/Btn.vue", "components/Btn.client.vue")], "/a");
    nuxt.check(&[Move("composables/total.ts", "composables/sums.ts")], "");
    let kit = App::new(
        r#"
--- package.json { "devDependencies": { "@sveltejs/kit": "2.0.0" } }
--- src/routes/a/+page.svelte <p>A</p>
--- src/routes/a/+page.ts export const load = () => ({ at: location.href });
--- src/routes/b/+page.svelte <p>B</p>
--- src/routes/b/+layout.ts export const load = () => ({ user: 1 });"#,
    );
    kit.check(&[Move("src/routes/b/+layout.ts", "src/routes/b/+page.ts")], "/b");
    kit.check(&[Move("src/routes/a/+page.ts", "src/routes/a/+page.server.ts")], "/a");
    kit.check(&[Move("src/routes/a/+page.ts", "src/routes/a/+page.js")], "");
    App::next(
        r#"
--- app/a/page.tsx export default () => <p>A</p>;
--- app/a/layout.tsx export default ({ children }) => <main>{children}</main>;
--- app/b/page.tsx export default () => <p>B</p>;"#,
    )
    .check(&[Move("app/a/layout.tsx", "app/a/template.tsx")], "/a");
}
