//! Uses that no plain import shows.

use super::App;
use super::Edit::{Delete, Write};

#[test]
fn nuxt_layers() {
    let app = App::new(
        r#"
--- apps/web/package.json { "dependencies": { "nuxt": "4.0.0", "@acme/ui": "workspace:*" } }
--- apps/web/nuxt.config.ts export default defineNuxtConfig({ extends: [['../../base', {}], '@acme/ui'], css: ['~/assets/main.css'] });
--- apps/web/app/assets/main.css body { margin: 0 }
--- apps/web/app/pages/index.vue <script setup>const hello = useHello()</script><template><UiButton /></template>
--- apps/web/app/pages/plain.vue <script setup>definePageMeta({ layout: 'bare' })</script><template><p /></template>
--- apps/web/layers/shop/nuxt.config.ts export default defineNuxtConfig({});
--- apps/web/layers/shop/app/pages/cart.vue <script setup>const { data } = useFetch('/api/cart')</script><template>{{ money(1) }}</template>
--- apps/web/layers/shop/app/utils/money.ts export default (n) => n + ' kr';
--- apps/web/layers/shop/server/api/cart.get.ts export default defineEventHandler(() => load());
--- apps/web/layers/shop/server/utils/load.ts export const load = () => 'items';
--- base/nuxt.config.ts export default defineNuxtConfig({});
--- base/composables/useHello.ts export const useHello = () => 'Hello';
--- base/components/Logo.vue <template>Logo</template>
--- base/layouts/bare.vue <template>Bare<slot /></template>
--- base/pages/about.vue <template><Logo /></template>
--- packages/ui/package.json { "name": "@acme/ui", "main": "nuxt.config.ts", "devDependencies": { "nuxt": "4.0.0" } }
--- packages/ui/nuxt.config.ts export default defineNuxtConfig({});
--- packages/ui/components/ui/Button.vue <template>Press</template>"#,
    );
    app.has_pages("/ /about /cart /plain");
    app.edit("base/composables/useHello.ts", "'Hello'", "'Hi'", "/");
    app.edit("base/components/Logo.vue", "Logo", "Mark", "/about");
    app.edit("base/layouts/bare.vue", "Bare", "Empty", "/plain");
    app.edit("packages/ui/components/ui/Button.vue", "Press", "Push", "/");
    app.edit("apps/web/layers/shop/app/utils/money.ts", "kr", "NOK", "/cart");
    app.edit("apps/web/layers/shop/server/utils/load.ts", "items", "rows", "/cart");
    app.edit("apps/web/app/assets/main.css", "0", "1px", "/ /about /cart /plain");
}

#[test]
fn starlight_and_content_loaders() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "astro": "5.0.0", "@astrojs/starlight": "0.30.0" } }
--- astro.config.mjs export default defineConfig({ integrations: [starlight({ components: { Footer: './src/parts/Footer.astro' }, routeMiddleware: './src/data.ts' })] });
--- src/parts/Footer.astro <footer>Foot</footer>
--- src/data.ts export const onRequest = () => 'data';
--- src/parts/Note.astro <aside>Note</aside>
--- src/content.config.ts
export const collections = {
  docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }),
  notes: defineCollection({ loader: glob({ pattern: '**/*.md', base: './notes' }) }),
};
--- notes/first.md First note
--- src/content/docs/index.mdx import Note from '../../parts/Note.astro';

<Note />
--- src/content/docs/guides/old-name.md ---
slug: start
---
Begin
--- src/pages/notes.astro ---
import { getCollection } from 'astro:content';
const notes = await getCollection('notes');
---
<p>{notes.length}</p>"#,
    );
    app.has_pages("/ /notes /start");
    app.edit("src/parts/Note.astro", "Note", "Tip", "/");
    app.edit("src/content/docs/guides/old-name.md", "Begin", "Start", "/start");
    app.edit("src/parts/Footer.astro", "Foot", "End", "/ /notes /start");
    app.edit("src/data.ts", "'data'", "'more'", "/ /notes /start");
    app.edit("src/content.config.ts", "docsSchema()", "docsSchema({ extend })", "/ /notes /start");
    app.edit("notes/first.md", "First", "Last", "/notes");
    app.check(&[Write("notes/second.md", "Second")], "/notes");
    app.edit("src/pages/notes.astro", "<p>", "<p>{/* How many. */}", "");
}

#[test]
fn vite_plugins_and_queries() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "vue-router": "4.5.0", "unplugin-auto-import": "19.0.0", "unplugin-vue-components": "28.0.0" } }
--- vite.config.ts
export default defineConfig({
  plugins: [AutoImport({ dirs: ['./src/use'] }), Components({ directoryAsNamespace: true })],
  resolve: { alias: { '@kit': './src/kit' } },
  css: { preprocessorOptions: { scss: { additionalData: `@use "@/styles/colours" as *;` } } },
});
--- index.html <script type="module" src="/src/main.ts"></script>
--- src/main.ts import { router } from './router'; createApp().use(router);
--- src/auto-imports.d.ts declare global { const useCount: typeof import('./use/count')['useCount'] }
--- src/router.ts
import { createRouter } from 'vue-router';
export const router = createRouter({ routes: [
  { path: '/count', component: () => import('./views/Count.vue') },
  { path: '/form', component: () => import('./views/Form.vue') },
  { path: '/code', component: () => import('./views/Code.vue') },
  { path: '/work', component: () => import('./views/Work.vue') },
] });
--- src/styles/_colours.scss $brand: red;
--- src/kit/index.ts export const wide = '10px';
--- src/use/count.ts export const useCount = () => 1; export const useOther = () => 2;
--- src/components/form/Field.vue <template>Field</template>
--- src/demo.ts export const demo = 1; // An example.
--- src/logo.svg <svg/>
--- src/worker.js import { wide } from './kit'; export const name = 'Worker'; onmessage = () => name;
--- src/views/Count.vue <script setup>import logo from '../logo.svg'; const n = useCount()</script><template>{{ n }} {{ logo }}</template>
--- src/views/Form.vue
<script setup lang="ts">import { wide } from '@kit'; const id = `a`</script>
<template>
  <form-field />
</template>
<style scoped>p { width: v-bind(wide) }</style>
--- src/views/Code.vue <script setup>import text from '../demo.ts?raw'</script><template>{{ text }}</template>
--- src/views/Work.vue <script setup>let a = 1; start(); const b = a; a = 2; new Worker('./src/worker.js', { type: 'module' })</script>"#,
    );
    app.edit("src/use/count.ts", "1", "3", "/count");
    app.edit("src/use/count.ts", "2", "3", "");
    app.edit("src/components/form/Field.vue", "Field", "Input", "/form");
    app.edit("src/styles/_colours.scss", "red", "blue", "/code /count /form /work");
    app.edit("src/kit/index.ts", "10px", "20px", "/form");
    app.edit("src/demo.ts", "An example", "A sample", "/code");
    app.edit("src/views/Count.vue", "logo.svg", "logo.svg?raw", "/count");
    app.edit("src/worker.js", "'Worker'", "'Helper'", "/work");
    app.edit("src/views/Work.vue", "const b = a; a = 2;", "a = 2; const b = a;", "/work");
    app.edit("src/views/Form.vue", "  <form", "      <form", "");
    app.edit("src/views/Count.vue", "{{ n }}", "{{n}}", "");
}

#[test]
fn svelte_stores_and_form_actions() {
    let app = App::new(
        r#"
--- package.json { "devDependencies": { "@sveltejs/kit": "2.0.0" } }
--- svelte.config.js export default { kit: { alias: { $ui: 'src/ui' } } };
--- src/lib/stores.ts export const cart = writable([1]); export const theme = writable('dark');
--- src/lib/tip.ts export const tip = () => 'tip';
--- src/lib/posts.remote.ts export const posts = query(() => 'posts');
--- src/ui/Box.svelte <script module>export const SIZE = 4;</script><div>Box</div>
--- src/routes/+page.svelte <script lang="ts">import { cart } from '$lib/stores'; $: total = $cart.length;</script>{total}
--- src/routes/tip/+page.svelte <script>import { tip } from '$lib/tip.js'; import { SIZE } from '$ui/Box.svelte';</script><a use:tip href="/login">{SIZE}</a>
--- src/ui/parts.ts export const Root = () => 'root'; export const Title = () => 'title';
--- src/routes/login/+page.svelte <script>import * as Card from '$ui/parts';</script><Card.Root><form method="POST"></form></Card.Root>
--- src/routes/login/+page.server.ts export const load = () => 'form'; export const actions = { out: () => 'bye' };
--- src/routes/(app)/me/+page.svelte <script>import { posts } from '$lib/posts.remote';</script><form method="POST" action="/login?/out">{await posts()}</form>"#,
    );
    app.edit("src/lib/stores.ts", "[1]", "[2]", "/");
    app.edit("src/lib/tip.ts", "'tip'", "'hint'", "/tip");
    app.edit("src/ui/parts.ts", "'root'", "'top'", "/login");
    app.edit("src/ui/parts.ts", "'title'", "'name'", "");
    app.edit("src/ui/Box.svelte", "4", "5", "/tip");
    app.edit("src/lib/posts.remote.ts", "'posts'", "'all'", "/me");
    app.edit("src/routes/login/+page.server.ts", "bye", "ciao", "/login /me");
    app.edit("src/routes/login/+page.server.ts", "'form'", "'page'", "/login");
}

#[test]
fn addresses_built_from_a_base() {
    let app = App::next(
        r#"
--- next.config.js module.exports = createNextIntlPlugin('./lib/intl.ts')({});
--- lib/intl.ts export default () => 'en';
--- lib/urls.ts export const NOTES = '/api/notes';
--- lib/client.ts export class Client { private base = '/api/notes'; one(id) { return http.get(`${this.base}/${id}`) } }
--- app/api/notes/[id]/route.ts export const GET = () => 'one';
--- app/direct/page.tsx export default ({ id }) => fetch(`/api/notes/${id}`);
--- app/field/page.tsx import { Client } from '@/lib/client'; export default () => new Client();
--- app/shared/page.tsx import { NOTES } from '@/lib/urls'; export default ({ id }) => fetch(`${NOTES}/${id}`);
--- app/list/page.tsx export default () => <ul>{fetch('/api/notes')}</ul>;"#,
    );
    app.edit("app/api/notes/[id]/route.ts", "one", "note", "/direct /field /shared");
    app.edit("lib/intl.ts", "en", "nb", "/direct /field /list /shared");
    app.edit("app/list/page.tsx", "</ul>", "</ol>", "/list");
}

#[test]
fn workers_fragments_and_chained_handlers_of_a_plain_site() {
    let app = App::new(
        r#"
--- public/index.html <script>navigator.serviceWorker.register('./sw.js'); fetch('/api/books')</script><!-- ko if: a --><!-- /ko -->
--- public/book.html <a href="index.html"></a><script>fetch('nav.html'); axios.delete(`/api/books/${id}`)</script>
--- public/nav.html <nav>Menu</nav>
--- public/sw.js importScripts('js/cache.js');
--- public/js/cache.js var cache = 'v1';
--- server/index.js const app = express(); app.use('/api/books', require('./books'));
--- server/books.js const router = Router(); router.route('/').get(() => 'list'); router.route('/:id').get(one).delete(() => 'gone'); module.exports = router;"#,
    );
    app.edit("public/js/cache.js", "v1", "v2", "/");
    app.edit("public/nav.html", "Menu", "Links", "/book.html /nav.html");
    app.edit("public/index.html", "if: a", "if: b", "/");
    app.edit("server/books.js", "'list'", "'all'", "/");
    app.edit("server/books.js", "'gone'", "'removed'", "/book.html");
}

#[test]
fn an_angular_template_with_a_substitution() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "@angular/core": "17.0.0" } }
--- src/main.ts import { A } from './a'; const inner = [{ path: '', component: A }]; provideRouter([{ path: 'a', resolve: { x: () => 'x' }, children: inner }, { path: 'b', component: {} }]);
--- src/a.ts @Component({ template: `<app-chip size="${size}" />` }) export class A {}
--- src/chip.ts @Component({ selector: 'app-chip', template: 'Chip' }) export class C {}"#,
    );
    app.edit("src/chip.ts", "Chip", "Tag", "/a");
    app.edit("src/main.ts", "'x'", "'y'", "/a");
}

#[test]
fn markdown_calls_a_component_of_nuxt_content() {
    App::new(
        r#"
--- package.json { "dependencies": { "nuxt": "3.0.0" } }
--- nuxt.config.ts export default defineNuxtConfig({});
--- pages/a.vue <script setup>const page = await queryCollection('content').first()</script><template>{{ page }}</template>
--- pages/b.vue <template><Alert /></template>
--- pages/c.vue <template><p>C</p></template>
--- components/content/Alert.vue <template><p>Careful</p></template>
--- content/a.md
::alert
Hot
::"#,
    )
    .edit("components/content/Alert.vue", "Careful", "Beware", "/a /b");
}

#[test]
fn nuxt_component_folders_aliases_and_layouts_in_templates() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "nuxt": "4.0.0" } }
--- nuxt.config.ts export default defineNuxtConfig({ components: [{ path: '~/widgets', prefix: 'W' }, '~/parts'] });
--- widgets/Clock.vue <template>Noon</template>
--- parts/form/Field.vue <template>Name</template>
--- layouts/default.vue <template>Usual<slot /></template>
--- layouts/wide.vue <template>Wide<slot /></template>
--- server/api/cart.get.ts export default () => 1;
--- server/api/cart.delete.ts export default () => 1;
--- pages/index.vue <script setup>await useFetch('/api/cart')</script><template><WClock /></template>
--- pages/form.vue
<script setup>definePageMeta({ layout: false, alias: '/join' }); $fetch('/api/cart', { method: 'DELETE' })</script>
<template><NuxtLayout name="wide"><FormField /></NuxtLayout></template>"#,
    );
    app.edit("widgets/Clock.vue", "Noon", "Night", "/");
    app.edit("parts/form/Field.vue", "Name", "Age", "/form /join");
    app.edit("layouts/default.vue", "Usual", "Plain", "/");
    app.edit("server/api/cart.delete.ts", "1", "2", "/form /join");
}

#[test]
fn angular_lists_inline_assets_and_swapped_files() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "@angular/core": "19.0.0" } }
--- angular.json { "projects": { "a": { "architect": { "build": { "configurations": { "production": {
  "fileReplacements": [{ "replace": "src/env.ts", "with": "src/env.prod.ts" }] } } } } } } }
--- src/env.ts export const env = 'dev';
--- src/env.prod.ts export const env = 'prod';
--- src/assets/key.svg <svg id="key" />
--- src/main.ts import { One, Two } from './pages'; import { Shared } from './shared';
bootstrapApplication(App, { providers: [Shared, provideRouter([{ path: 'one', component: One }, { path: 'two', component: Two }])] });
--- src/pages.ts import { env } from './env';
@Component({ template: '<img src="assets/key.svg">' }) export class One { name = env }
@Component({ template: '<app-badge />', styles: `@use 'colours';` }) export class Two {}
--- src/theme/_colours.scss $ink: red;
--- src/badge.ts @Component({ selector: 'app-badge', template: 'New' }) export class Badge {}
--- src/shared.ts import { Badge } from './badge'; const ALL = [Badge];
@NgModule({ declarations: ALL, exports: ALL }) export class Shared {}"#,
    );
    app.edit("src/env.prod.ts", "'prod'", "'live'", "/one");
    app.edit("src/assets/key.svg", "key", "lock", "/one");
    app.edit("src/theme/_colours.scss", "red", "blue", "/two");
    app.edit("src/shared.ts", "[Badge]", "[]", "/two");
}

#[test]
fn markdown_takes_components_from_a_script_or_from_next() {
    App::new(
        r#"
--- package.json { "dependencies": { "@sveltejs/kit": "2.0.0" } }
--- src/lib/Chart.svelte <p>Chart</p>
--- src/routes/+page.svelte <p>Home</p>
--- src/routes/post/+page.svx <script>import Chart from '$lib/Chart.svelte';</script><Chart />"#,
    )
    .edit("src/lib/Chart.svelte", "Chart", "Graph", "/post");
    let app = App::new(
        r#"
--- package.json { "dependencies": { "next": "15.0.0", "@next/mdx": "15.0.0" } }
--- mdx-components.tsx export const useMDXComponents = () => ({ h1: 'h2' });
--- app/page.tsx export default () => <p />;
--- app/guide/page.mdx # Guide"#,
    );
    app.edit("mdx-components.tsx", "h2", "h3", "/guide");
    app.check(&[Delete("mdx-components.tsx")], "/guide");
}

#[test]
fn a_loaders_file_reaches_only_its_own_collection() {
    App::new(
        r#"
--- package.json { "dependencies": { "astro": "5.0.0" } }
--- src/content.config.ts import { defineCollection } from 'astro:content';
export const collections = {
  people: defineCollection({ loader: file('src/data/people.yaml') }),
  posts: defineCollection({ loader: glob({ pattern: '*.md', base: './src/data/posts' }) }) };
--- src/data/people.yaml - id: ada
--- src/data/posts/a.md First
--- src/pages/team.astro ---
import { getCollection } from 'astro:content'; await getCollection('people');
---
--- src/pages/blog.astro ---
import { getCollection } from 'astro:content'; await getCollection('posts');
---"#,
    )
    .edit("src/data/people.yaml", "ada", "bob", "/team");
}

#[test]
fn a_nuxt_layout_that_code_picks() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "nuxt": "4.0.0" } }
--- layouts/default.vue <template><NuxtLayout name="frame"><slot /></NuxtLayout></template>
--- layouts/frame.vue <template>Frame<slot /></template>
--- layouts/wide.vue <template>Wide<slot /></template>
--- components/(ui)/Chip.vue <template>Chip</template>
--- utils/tax/index.js export default () => 1;
--- pages/index.vue <template><Chip />{{ tax() }}</template>
--- pages/frame.vue <script setup>definePageMeta({ layout: 'frame' })</script>
--- pages/meta.vue <script setup>definePageMeta({ layout: 'wide' })</script>
--- pages/set.vue <script setup>setPageLayout('wide')</script>"#,
    );
    app.edit("layouts/wide.vue", "Wide", "Broad", "/meta /set");
    app.edit("layouts/frame.vue", "Frame", "Edge", "/ /frame /meta /set");
    app.edit("components/(ui)/Chip.vue", "Chip", "Tag", "/");
    app.edit("utils/tax/index.js", "1", "2", "/");
}

#[test]
fn a_pug_template_uses_components() {
    App::next(
        "
--- Card.vue <template>Card</template>
--- Host.vue <script setup lang='ts'>import MyCard from './Card.vue'</script><template lang='pug'>my-card</template>
--- pages/index.ts export { default } from '../Host.vue';",
    )
    .edit("Card.vue", "Card", "Tile", "/");
}
