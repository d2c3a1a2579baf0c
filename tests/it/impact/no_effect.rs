//! What is proved to have no runtime effect, and what only looks as if it had none.

use super::App;
use super::Edit::{Delete, Move, Replace, Write};

/// Whether the plan needs QA when a file that the one page loads goes from `before` to `after`.
fn check(file: &str, needs_qa: bool, cases: &[(&str, &str)]) {
    let page = format!(
        "import * as all from '../{file}'; export default function Page() {{ return <p>{{use(all)}}</p>; }}"
    );
    let numbered = |at: usize| format!("case{at}/{file}");
    let files = cases.iter().enumerate().map(|(at, (before, _))| {
        format!(
            "\n--- {} {before}\n--- pages/{at:02}.tsx {}",
            numbered(at),
            page.replace(file, &numbered(at))
        )
    });
    let app = App::next(&files.collect::<String>());
    cases.iter().enumerate().for_each(|(at, (_, after))| app.0.write(&numbered(at), after));
    let reached = super::column(&app.plan(&[])["routes"], "pattern");
    let wrong: Vec<_> = cases
        .iter()
        .enumerate()
        .filter(|(at, _)| reached.contains(&format!("/{at:02}")) != needs_qa)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn spelling_has_no_effect() {
    check(
        "a.ts",
        false,
        &[
            ("export const a = 1 // one", "/** One. */\nexport const a = 1;"),
            (r#"export const a = 'it\'s'"#, r#"export const a = "it's""#),
            ("export const a = 'x'", "export const a = `x`"),
            ("export const a = { 'b': 1, c: [1, 2,], }", "export const a = { b: 1, c: [1, 2] }"),
            ("export const a = x => x", "export const a = (x) => (x)"),
            ("export const a = x => ({ x })", "export const a = x => { return { x }; }"),
            ("export const a = new Date", "export const a = new Date()"),
            ("export const a = 1000.0 + 0XFF", "export const a = 1_000 + 0xff"),
            (
                "export function a(b) { if (b) return 1; }",
                "export function a(b) {\r\n  if (b) {\r\n    return 1\r\n  }\r\n}",
            ),
            ("export const a = `x\ny`", "\u{feff}export const a = `x\r\ny`"),
            (
                "export function a() {}\nexport function b() {}",
                "export function b() {}\nexport function a() {}",
            ),
            ("export function a() {}", "function a() {}\nexport { a }"),
            (
                "import { a, b } from 'x'; import c from 'y'; export const d = a + b + c",
                "import c from 'y'; import { b, a } from 'x'; export const d = a + b + c",
            ),
            (
                "import { a, unused } from 'x'; export const d = a",
                "import { a } from 'x'; export const d = a",
            ),
            ("export const a = 1", "export const a = 1; function unused() { return 2 }"),
            ("export const a = import('x')", "export const a = import(\n  // lazily\n  \"x\"\n)"),
        ],
    );
}

#[test]
fn types_have_no_effect() {
    check(
        "a.ts",
        false,
        &[
            (
                "export function a(b, c?) { return b }",
                "export function a<T>(this: W, b: T, c?: number): b is T { return b! as T }",
            ),
            ("export const a = f({})", "export const a: A = f<A>(<B>{} satisfies C)"),
            ("export function a(b) {}", "export function a(b: 1): void;\nexport function a(b: any) {}"),
            (
                "export class A { b = 1; c() {} }",
                "export abstract class A<in out T> implements I { private readonly b: number = 1; declare d: D; public override c(): void {} abstract e(): void }",
            ),
            (
                "export const a = 1",
                "export const a = 1; export type B = 1; export interface C {} declare global { var d: 1 }",
            ),
            (
                "export const a = 1",
                "export const a = 1; export type * from './b'; export type { C } from './c'; namespace D { export type E = 1 }",
            ),
            (
                "import { B } from './b'; export const a: B = 1",
                "import type { B } from './b'; export const a: B = 1",
            ),
            ("export const a = load('x')", "export const a = load<typeof import('x')>('x')"),
            (
                "export function a() { try {} catch (e) {} }",
                "export function a() { type L = 1; try {} catch (e: unknown) {} }",
            ),
        ],
    );
}

#[test]
fn local_names_have_no_effect() {
    check(
        "a.ts",
        false,
        &[
            (
                "export function a(x) { let y = x; for (const z of y) g(z); }",
                "export function a(p) { let q = p; for (const r of q) g(r); }",
            ),
            (
                "export function a({ x, y = 1 }) { return { x, y } }",
                "export function a({ x: p, y: q = 1 }) { return { x: p, y: q } }",
            ),
            (
                "export function a() { if (c) { var x = 1 } return x }",
                "export function a() { if (c) { var y = 1 } return y }",
            ),
            (
                "const x = 1; function h() { return x } export const a = () => h()",
                "const y = 1; function k() { return y } export const a = () => k()",
            ),
            ("import { b } from 'x'; export const a = b", "import { b as c } from 'x'; export const a = c"),
        ],
    );
}

#[test]
fn jsx_layout_has_no_effect() {
    check(
        "a.tsx",
        false,
        &[
            (
                "export const A = () => <p>One <b>two</b> three</p>",
                "export const A = () => (\n<p>\n  One <b>two</b>{' '}\n  three\n</p>\n)",
            ),
            ("export const A = () => <p a='b'></p>", "export const A = () => <p a={\"b\"}>{/* none */}</p>"),
            ("export const A = () => <p></p>", "export const A = () => <p />"),
            (
                "export const A = () => <a href='?a=1&b=2'>R & D</a>",
                "// Research\nexport const A = () => <a href=\"?a=1&b=2\">R &amp; D</a>;",
            ),
        ],
    );
}

#[test]
fn look_alikes_have_an_effect() {
    check(
        "a.ts",
        true,
        &[
            ("export enum A { B, C }", "export enum A { C, B }"),
            ("export const enum A { B = 1 }", "export const enum A { B = 2 }"),
            ("export const a = 1", "'use client'; export const a = 1"),
            ("export function a() { f() }", "export function a() { 'use server'; f() }"),
            ("export const a = `x ${y}`", "export const a = `x  ${y}`"),
            ("export const a = '// x'", "export const a = '// y'"),
            ("export const a = /a b/", "export const a = /a  b/"),
            ("export class A {}", "export class A { b?: number }"),
            ("export class A { constructor(b: B) {} }", "export class A { constructor(private b: B) {} }"),
            (
                "export class A { constructor(private b: B) {} }",
                "export class A { constructor(private c: B) {} }",
            ),
            ("export class A { b = 1 }", "export class A { static b = 1 }"),
            (
                "@Injectable() export class A { constructor(b: B) {} }",
                "@Injectable() export class A { constructor(b: C) {} }",
            ),
            ("@Tag('a') export class A {}", "@Tag('b') export class A {}"),
            ("export const a = (b + c) * d", "export const a = b + c * d"),
            ("export const a = (b?.c).d", "export const a = b?.c.d"),
            ("export const a = b.c", "export const a = b?.c"),
            ("export const a = b()", "export const a = b?.()"),
            ("export const a = [1, 2]", "export const a = [1, , 2]"),
            ("export const a = '1'", "export const a = 1"),
            ("export const a = '\\n'", "export const a = '\\\\n'"),
            ("export const a = 9007199254740993n", "export const a = 9007199254740992n"),
            ("export function a() { return b }", "export function a() { return\nb }"),
            ("export function a() { for (b;;) c() }", "export function a() { for (;b;) c() }"),
            ("export function a() { if (b) { c(); d() } }", "export function a() { if (b) c(); d() }"),
            ("export function a() { if (b) c() }", "export function a() { if (b); c() }"),
            ("export function a(x, y) { return x - y }", "export function a(y, x) { return x - y }"),
            ("export function a(x) { return { x } }", "export function a(y) { return { y } }"),
            ("export function a({ x }) { return x }", "export function a({ y }) { return y }"),
            ("export function a(x) { return (y) => x }", "export function a(x) { return (x) => x }"),
            ("export function a(x) { return eval('x') }", "export function a(y) { return eval('x') }"),
            ("export function a() {}", "export async function a() {}"),
            ("const [x, y] = f(); export const a = x", "const [y, x] = f(); export const a = x"),
            (
                "const x = 1, y = 2; export { x as a, y as b }",
                "const x = 1, y = 2; export { y as a, x as b }",
            ),
            ("const x = 1; export const a = x + 1", "export const a = x + 1; const x = 1"),
            ("export const a = f(); export const b = g()", "export const b = g(); export const a = f()"),
            ("set(1); export const a = f()", "export const a = f(); set(1)"),
            ("import { b } from 'x'; export const a = b", "import { b } from 'y'; export const a = b"),
            ("import { b } from 'x'; export const a = b", "import { c as b } from 'x'; export const a = b"),
            ("import 'x'; import 'y'; export {}", "import 'y'; import 'x'; export {}"),
            ("export const a = 1", "import 'x'; export const a = 1"),
            ("export const a = import('x')", "export const a = import(/* webpackIgnore: true */ 'x')"),
            ("export namespace A { export const b = 1 }", "export namespace A { export const c = 1 }"),
            (
                "export const a = [{ path: '/a', component: A }, { path: '/b', component: B }]",
                "export const a = [{ path: '/b', component: B }, { path: '/a', component: A }]",
            ),
            (
                "export const a = [[{ path: '/a', component: A }], []]",
                "export const a = [[], [{ path: '/a', component: A }]]",
            ),
            ("export const a = [{ path: '/a', component: A }]", "export const a = []"),
            ("export * from 'x'", "export * from 'y'"),
        ],
    );
    check(
        "a.tsx",
        true,
        &[
            ("export const A = () => <p><b>a</b> b</p>", "export const A = () => <p><b>a</b>\n b</p>"),
            ("export const A = () => <p><b /> <i /></p>", "export const A = () => <p><b /><i /></p>"),
            ("export const A = () => <p>// a</p>", "export const A = () => <p>// b</p>"),
            ("export const A = () => <p>a & b</p>", "export const A = () => <p>a % b</p>"),
            ("export const A = (B) => <B />", "export const A = (b) => <b />"),
            ("export const A = () => <p a />", "export const A = () => <p a='' />"),
            ("export const A = () => <p {...a} b />", "export const A = () => <p b {...a} />"),
            ("export const A = () => <p />", "/** @jsxImportSource preact */\nexport const A = () => <p />"),
        ],
    );
}

#[test]
fn styles_and_data_are_compared_by_their_tokens() {
    check(
        "a.scss",
        false,
        &[(
            ".a>.b{color:red;background:url('//x/y')}",
            "// Red\n.a > .b {\n  color: red; /* so */\n  background: url(\"//x/y\");\n}\n",
        )],
    );
    check(
        "a.scss",
        true,
        &[
            (".a .b {}", ".a.b {}"),
            ("a :hover {}", "a:hover {}"),
            ("a { content: '/* a */' }", "a { content: '/* b */' }"),
            ("#{$a} b {}", "#{$a}b {}"),
            ("a { b: url(//x/a) }", "a { b: url(//x/b) }"),
        ],
    );
    check("a.json", false, &[(r#"{"a":[1,2]}"#, "{\n  \"a\": [1, 2]\n}\n")]);
    check("a.json", true, &[(r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#)]);
}

#[test]
fn components_are_compared_by_their_tokens() {
    check(
        "a.vue",
        false,
        &[
            (
                "<template><p a='b'>c</p><i /></template>",
                "<template>\n  <!-- note -->\n  <p\n a=\"b\">c</p>\n  <i />\n</template>\n",
            ),
            (
                "<script setup lang='ts'>const a = 1</script><template>{{ a }}</template>",
                "<script setup lang='ts'>\n// One\nconst a: number = 1;\n</script>\n\n<template>{{ a }}</template>",
            ),
        ],
    );
    check(
        "a.vue",
        true,
        &[
            (
                "<script setup lang='ts'>defineProps<{ a: string }>()</script>",
                "<script setup lang='ts'>defineProps<{ a: boolean }>()</script>",
            ),
            (
                "<script setup lang='ts'>interface P { a: 1 }\ndefineProps<P>()</script>",
                "<script setup lang='ts'>interface P { b: 1 }\ndefineProps<P>()</script>",
            ),
            (
                "<script setup>const a = 1</script><template>{{ a }}</template>",
                "<script setup>const b = 1</script><template>{{ a }}</template>",
            ),
            ("<template><pre>a b</pre></template>", "<template><pre>a  b</pre></template>"),
            ("<template><b>a</b> <i>b</i></template>", "<template><b>a</b>\n<i>b</i></template>"),
        ],
    );
    check(
        "a.svelte",
        false,
        &[(
            "<script>let a = 1</script>\n<p>{a}</p>\n<style>p{color:red}</style>",
            "<script>\n  let a = 1; // one\n</script>\n\n<!-- note -->\n<p>{a}</p>\n\n<style>\n  p { color: red; }\n</style>\n",
        )],
    );
    check(
        "a.svelte",
        true,
        &[
            ("<script>export let a</script>", "<script>let a</script>"),
            ("<script>let a, b; $: a = 1</script>", "<script>let a, b; $: b = 1</script>"),
        ],
    );
}

const MOVABLE: &str = "
--- lib/money.ts const rate = 2; export function tax(n) { return n * rate } export function price(n) { return n }
--- lib/index.ts export * from './money';
--- pages/a.tsx import { tax } from '@/lib/money'; export default () => <p>{tax(1)}</p>;
--- pages/b.tsx import { price } from '../lib'; export default () => <p>{price(1)}</p>;";

#[test]
fn a_pure_move_has_no_effect() {
    let app = App::next(MOVABLE);
    app.check(&[Move("lib/money.ts", "lib/money/index.ts")], "");
    app.check(
        &[
            Move("lib/money.ts", "lib/cash.ts"),
            Replace("lib/index.ts", "money", "cash"),
            Replace("pages/a.tsx", "money", "cash"),
        ],
        "",
    );
    app.edit("pages/a.tsx", "@/lib/money", "@/lib", "");
    let split = [
        Write("lib/tax.ts", "const rate = 2; export function tax(n) { return n * rate }"),
        Write("lib/money.ts", "export function price(n) { return n }"),
    ];
    app.check(&[split[0], split[1], Replace("pages/a.tsx", "money", "tax")], "");
    app.check(
        &[split[0], split[1], Replace("lib/money.ts", "export", "export { tax } from './tax'; export")],
        "",
    );
    app.check(
        &[Replace("lib/money.ts", "price", "cost"), Replace("pages/b.tsx", "{ price }", "{ cost as price }")],
        "",
    );
}

#[test]
fn a_move_that_is_not_pure_reaches_its_users() {
    let app = App::next(MOVABLE);
    app.check(&[Move("lib/money.ts", "lib/cash.ts"), Replace("lib/index.ts", "money", "cash")], "/a");
    app.check(&[Delete("lib/money.ts")], "/a /b");
    let moved = |code| {
        [
            Write("lib/tax.ts", code),
            Write("lib/money.ts", "export function price(n) { return n }"),
            Replace("pages/a.tsx", "money", "tax"),
        ]
    };
    app.check(&moved("const rate = 3; export function tax(n) { return n * rate }"), "/a");
    app.check(&moved("'use server'; const rate = 2; export function tax(n) { return n * rate }"), "/a");
    app.check(&moved("track(); const rate = 2; export function tax(n) { return n * rate }"), "/a");
}

#[test]
fn tests_documents_and_tools_need_no_qa_but_anything_else_is_a_question() {
    let app = App::next(MOVABLE);
    for path in [
        "lib/a.test.ts",
        "e2e/helpers.ts",
        "docs/guide.md",
        "LICENSE",
        ".github/workflows/ci.yml",
        "eslint.config.mjs",
        "types.d.ts",
    ] {
        app.check(&[Write(path, "export default 1")], "");
    }
    for path in ["cron/job.ts", "server/views.py", "Dockerfile", "content/post.md"] {
        assert_eq!(app.plan(&[Write(path, "export default 1")])["files"][0]["effect"], "unknown", "{path}");
    }
}

#[test]
fn what_formatters_respell_has_no_effect_and_what_looks_like_it_has() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "nuxt": "3.0.0", "dayjs": "1.0.0" } }
--- nuxt.config.ts export default defineNuxtConfig({});
--- vite.config.ts export default defineConfig(() => ({ base: '/', test: { globals: true } }));
--- pnpm-lock.yaml
packages:
  'dayjs@1.0.0':
    resolution: {integrity: sha512-AAAA}
--- pages/a.vue
<template><p :class="{on:x+1,'a b':a- -b}">A</p></template>
<style scoped>#FFF { color: #ABC; margin: .5em -.5em }</style>
--- pages/b.vue
<template><p>B</p></template>
<i18n lang="yaml">
en:
  a:
  b: B
</i18n>
--- pages/c.tsx
import one from '../one.module.css';
import two from '../two.module.css';
import dayjs from 'dayjs';
class Missing extends Error { name = this.constructor.name }
export default () => <input className={one.a + two.a} pattern={"\\d+"} title={dayjs(new Missing())} />;
--- one.module.css .a { color: red }
--- two.module.css .a { color: blue }"#,
    );
    app.edit("pages/a.vue", "{on:x+1,'a b':a- -b}", "{\n  on: x + 1,\n  'a b': a - -b,\n}", "");
    app.edit("pages/a.vue", "'a b'", "'ab'", "/a");
    app.edit("pages/a.vue", "a- -b", "a--b", "/a");
    app.edit("pages/a.vue", "#ABC; margin: .5em -.5em", "#abc; margin: 0.5em -0.5em", "");
    app.edit("pages/a.vue", "#FFF", "#fff", "/a");
    app.edit("pages/b.vue", "  b: B", "    b: B", "/b");
    app.edit("pages/c.tsx", r#"{"\\d+"}"#, r#""\d+""#, "");
    app.edit("pages/c.tsx", r#"{"\\d+"}"#, r#""\\d+""#, "/c");
    let (one, two) = ("import one from '../one.module.css';\n", "import two from '../two.module.css';\n");
    app.edit("pages/c.tsx", &[one, two].concat(), &[two, one].concat(), "/c");
    let renamed = [("class Missing", "class Absent"), ("new Missing", "new Absent")];
    app.check(&renamed.map(|(from, to)| super::Edit::Replace("pages/c.tsx", from, to)), "/c");
    app.edit(
        "pnpm-lock.yaml",
        " {integrity: sha512-AAAA}",
        "\n      {\n        integrity: sha512-AAAA,\n      }",
        "",
    );
    app.edit("pnpm-lock.yaml", "AAAA", "BBBB", "/c");
    app.edit("vite.config.ts", "globals: true", "globals: false", "");
    app.edit("vite.config.ts", "base: '/'", "base: '/shop'", "/a /b /c");
}

#[test]
fn const_for_a_let_has_no_effect_unless_it_is_assigned() {
    let to_const = |needs_qa, bodies: &[&str]| {
        let sides =
            |body| ["let", "const"].map(|kind| format!("export function a(x) {{ {kind} y = x; {body} }}"));
        let cases: Vec<_> = bodies.iter().map(sides).collect();
        check("a.ts", needs_qa, &cases.iter().map(|[a, b]| (a.as_str(), b.as_str())).collect::<Vec<_>>());
    };
    to_const(false, &["return y", "y.b = 1", "x = y"]);
    to_const(
        true,
        &[
            "y = 1",
            "y += 1",
            "y++",
            "[y] = x",
            "({ y } = x)",
            "for (y of x) f()",
            "return () => { y! = 1 }",
            "eval(x)",
        ],
    );
}

#[test]
fn the_layout_of_a_svelte_attributes_expression_has_no_effect() {
    check("a.svelte", false, &[("<p id={a === 'b'} />", r#"<p id={a==="b"} />"#)]);
    check(
        "a.svelte",
        true,
        &[(r#"<p id="{a} {b}" />"#, r#"<p id="{a}{b}" />"#), ("<p id={'a b'} />", "<p id={'ab'} />")],
    );
}

#[test]
fn braces_and_shorthands_that_mean_something_else() {
    check(
        "a.ts",
        true,
        &[
            ("export const a = () => ({ b: 1 })", "export const a = () => { b: 1 }"),
            ("export const a = () => b()", "export const a = () => { b() }"),
            ("export const a = () => b", "export const a = () => { return\nb }"),
            ("export const a = new (b())()", "export const a = new b()()"),
            ("export const a = { __proto__ }", "export const a = { __proto__: __proto__ }"),
        ],
    );
}
