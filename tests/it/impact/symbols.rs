//! A change reaches the users of its symbol, and no others.

use super::App;
use super::Edit::{Replace, Write};

#[test]
fn through_barrels_namespaces_and_cycles() {
    let app = App::next("
--- lib/text.ts export const up = () => 'U'; export const down = () => 'D'; export default function title() { return 'T' }
--- lib/even.ts import { odd } from './odd'; export const even = (n) => odd(n - 1); export const zero = 0;
--- lib/odd.ts import { even } from './even'; export const odd = (n) => even(n - 2);
--- lib/inner.ts export * from './text'; export * from './index'; export { default as heading } from './text';
--- lib/index.ts export * from './inner'; export * as text from './text'; import { zero } from './even'; export { zero as nil };
--- pages/star.tsx import { up } from '@/lib'; export default () => up();
--- pages/renamed.tsx import { heading, nil } from '@/lib'; export default () => heading(nil);
--- pages/member.tsx import { text } from '@/lib'; export default () => text.down();
--- pages/whole.tsx import * as text from '@/lib/text'; export default ({ key }) => text[key]();
--- pages/cycle.tsx import { even } from '@/lib/even'; export default () => even(2);
--- pages/shadow.tsx import { up } from '@/lib'; export default ({ up }) => up();
--- pages/typed.tsx import { up } from '@/lib'; export default (props: typeof up) => null;");
    app.edit("lib/text.ts", "'U'", "'u'", "/star /whole");
    app.edit("lib/text.ts", "'D'", "'d'", "/member /whole");
    app.edit("lib/text.ts", "'T'", "'t'", "/renamed /whole");
    app.edit("lib/odd.ts", "2", "3", "/cycle");
    app.edit("lib/even.ts", "= 0", "= 1", "/renamed");
    app.edit("lib/inner.ts", "default as heading", "down as heading", "/renamed");
    app.edit("lib/inner.ts", "export * from './text';", "", "/star");
    app.edit("lib/text.ts", "export const up", "const up", "/star /whole");
    app.edit("lib/even.ts", "export const zero", "export const one = 1; export const zero", "");
}

#[test]
fn through_dynamic_imports_and_commonjs() {
    let app = App::next("
--- lib/two.ts export const a = 'A'; export const b = 'B';
--- lib/old.js function c() { return 'C' } module.exports = { c, d() { return 'D' } };
--- lib/one.js module.exports = function () { return 'E' };
--- lib/props.js exports.f = 'F'; module.exports.g = 'G';
--- icons/star.tsx export default 'S';
--- pages/then.tsx const A = dynamic(() => import('@/lib/two').then((m) => m.a)); export default () => <A />;
--- pages/await.tsx export default async () => { const { b } = await import(/* webpackChunkName: 'b' */ '@/lib/two'); return b };
--- pages/keys.js const { c } = require('../lib/old'); import props from '../lib/props'; export default () => c(props.f);
--- pages/all.js const old = require('../lib/old'); const one = require('../lib/one'); export default () => one(old.d());
--- pages/template.tsx export default ({ name }) => import(`../icons/${name}`);
--- pages/sum.tsx export default ({ name }) => import('@/icons/' + name + '.tsx');
--- pages/glob.tsx const all = import.meta.glob(['../icons/**/*.{tsx,svg}', '!**/x.tsx']); export default () => all;");
    app.edit("lib/two.ts", "'A'", "'a'", "/then");
    app.edit("lib/two.ts", "'B'", "'b'", "/await");
    app.edit("lib/old.js", "'C'", "'c'", "/keys");
    app.edit("lib/old.js", "'D'", "'d'", "/all");
    app.edit("lib/one.js", "'E'", "'e'", "/all");
    app.edit("lib/props.js", "'F'", "'f'", "/keys");
    app.edit("icons/star.tsx", "'S'", "'s'", "/glob /sum /template");
    app.check(&[Write("icons/moon.svg", "<svg/>")], "/glob /template");
    app.check(&[super::Edit::Move("icons/star.tsx", "icons/sun.tsx")], "/glob /sum /template");
    app.check(&[super::Edit::Delete("icons/star.tsx")], "/glob /sum /template");
}

#[test]
fn through_paths_and_exports_that_are_named_indirectly() {
    let app = App::next(
        "
--- lib/a.ts export default 'A';
--- lib/b.ts export default 'B';
--- lib/c.ts document.title = 'C'; export {};
--- lib/d.js exports.inner = () => 'D'; exports.outer = () => exports.inner();
--- lib/E.svelte <p>E</p>
--- lib/Host.svelte {#await import('./E.svelte') then E}<E.default />{/await}
--- pages/ternary.ts export default (on) => import(on ? '../lib/a' : '@/lib/b');
--- pages/constant.ts const path = '../lib/a'; export default () => import(\n//lazily\npath);
--- pages/awaited.ts const unused = await import('../lib/c'); export default 1;
--- pages/outer.js import { outer } from '../lib/d'; export default outer;
--- pages/host.js export { default } from '../lib/Host.svelte';",
    );
    app.edit("lib/a.ts", "'A'", "'a'", "/constant /ternary");
    app.edit("lib/b.ts", "'B'", "'b'", "/ternary");
    app.edit("lib/c.ts", "'C'", "'c'", "/awaited");
    app.edit("lib/d.js", "'D'", "'d'", "/outer");
    app.edit("lib/E.svelte", ">E", ">e", "/host");
}

#[test]
fn side_effects_reach_every_importer() {
    let app = App::next(
        "
--- lib/loud.ts
function paint() { return 'P' }
document.title = paint();
const timer = tick('T');
export const stop = subscribe('S');
export const client = connect('C');
export const Card = memo(() => 'M');
Card.displayName = 'N';
export const quiet = 1;
--- lib/between.ts import { quiet } from './loud'; export const far = quiet; export const other = 2;
--- pages/card.tsx import { Card } from '@/lib/loud'; export default Card;
--- pages/other.tsx import { other } from '@/lib/between'; export default () => other;
--- pages/apart.tsx export default () => null;",
    );
    for text in ["'P'", "'T'", "'S'", "'C'"] {
        app.edit("lib/loud.ts", text, "'changed'", "/card /other");
    }
    app.edit("lib/loud.ts", "'M'", "'m'", "/card");
    app.edit("lib/loud.ts", "'N'", "'n'", "/card");
    app.edit("lib/loud.ts", "document.title = paint();", "", "/card /other");
    app.edit("lib/loud.ts", "export const client = connect('C');", "", "/card /other");
    app.check(&[Replace("pages/apart.tsx", "export", "import '@/lib/between'; export")], "/apart");
}

#[test]
fn classic_scripts_share_their_names() {
    let app = App::new("
--- index.html <script src='a.js'></script><button onclick='greet()'>Hi</button>
--- blog/index.html <script type='module'>import { b } from '../b.js'; b();</script><a href='/index.html'>Home</a>
--- a.js function greet() { alert('A') }
--- b.js export const b = () => 'B'; export const c = () => 'C';");
    app.has_pages("/ /blog");
    app.edit("a.js", "'A'", "'a'", "/");
    app.edit("a.js", "greet", "wave", "/");
    app.edit("b.js", "'B'", "'b'", "/blog");
    app.edit("b.js", "'C'", "'c'", "");
    app.edit("index.html", "Hi", "Hello", "/");
    app.edit("index.html", "<button", "<!-- greets --><button", "");
}

#[test]
fn code_that_only_a_script_outside_the_app_uses_is_a_question() {
    let app = App::next(
        "
--- lib/db.ts export const read = () => 1; export const wipe = () => 2;
--- scripts/reset.ts import { wipe } from '../lib/db'; wipe();
--- pages/index.tsx import { read } from '@/lib/db'; export default read;",
    );
    assert_eq!(app.plan(&[Replace("lib/db.ts", "2", "3")])["files"][0]["effect"], "unknown");
}

#[test]
fn a_destructured_namespace_and_a_worker_reach_only_their_users() {
    let app = App::next(
        "
--- icons.ts export const star = 'star'; export const moon = 'moon';
--- work.ts postMessage(1); export {};
--- tools.ts import Work from './work?worker'; export { Work }; export const plain = 1;
--- pages/moon.ts import * as icons from '@/icons'; const { moon } = icons; export default () => moon;
--- pages/rest.ts import * as icons from '@/icons'; const { moon, ...rest } = icons; export default () => rest;
--- kit.ts export * as icons from './icons';
--- pages/kit.ts import { icons } from '@/kit'; const { moon } = icons; export default () => moon;
--- pages/work.ts import { Work } from '@/tools'; export default () => new Work();
--- pages/plain.ts import { plain } from '@/tools'; export default () => plain;",
    );
    app.edit("icons.ts", "'star'", "'sun'", "/rest");
    app.edit("icons.ts", "'moon'", "'luna'", "/kit /moon /rest");
    app.edit("work.ts", "1", "2", "/work");
}

#[test]
fn only_the_exports_that_a_loader_takes() {
    let app = App::next(
        "
--- lib/m.ts export const a = 'A'; const b = 'B'; export { b as 'the-b' }; export default () => 'D';
--- pages/key.ts import * as m from '@/lib/m'; export default () => m['a'];
--- pages/quoted.ts import { 'the-b' as b } from '@/lib/m'; export default () => b;
--- pages/later.ts export default async () => { const m = await import('@/lib/m'); return m.a };
--- pages/passed.ts export default async () => { const m = await import('@/lib/m'); return [m.a, { m }] };
--- pages/lazy.ts import { lazy } from 'react'; export default lazy(() => import('@/lib/m'));
--- pages/custom.ts import { lazy } from 'routing'; export default lazy(() => import('@/lib/m'));
--- pages/glob.ts export default import.meta.glob('../lib/*.ts', { import: 'default' });",
    );
    app.edit("lib/m.ts", "'A'", "'a'", "/custom /key /later /passed");
    app.edit("lib/m.ts", "'B'", "'b'", "/custom /passed /quoted");
    app.edit("lib/m.ts", "'D'", "'d'", "/custom /glob /lazy /passed");
}

#[test]
fn a_glob_leaves_out_what_it_excludes() {
    let app = App::next(
        "
--- parts/draft.ts export default 1;
--- parts/deep/draft.ts export default 1;
--- pages/all.ts export default import.meta.glob('../parts/**/*.ts');
--- pages/deep.ts export default import.meta.glob(['../parts/**/*.ts', '!../parts/*.ts']);
--- pages/none.ts export default import.meta.glob(['../parts/**/*.ts', '!**/draft.ts']);",
    );
    app.edit("parts/draft.ts", "1", "2", "/all");
    app.edit("parts/deep/draft.ts", "1", "2", "/all /deep");
}

#[test]
fn a_declaration_that_writes_elsewhere_is_a_side_effect() {
    let app = App::next(
        "
--- lib/m.ts
const known = new Map(), list = [];
function define(value) { known.set(value, 1); return value }
function later(value) { return () => known.set(value, 1) }
export const defined = define('D'), count = list.push('P'), kept = globalThis.kept ??= 'G';
export const titled = (() => { document.title = 'T' })();
export const quiet = later('L'), due = addDays(now, 'A');
export function Old() {}
Old.prototype.say = () => 'O';
export const read = () => [known, list];
--- pages/values.ts import * as m from '@/lib/m'; export default () => m;
--- pages/reader.ts import { read } from '@/lib/m'; export default read;",
    );
    for text in ["'D'", "'P'", "'G'", "'T'"] {
        app.edit("lib/m.ts", text, "'changed'", "/reader /values");
    }
    for text in ["'L'", "'A'", "'O'"] {
        app.edit("lib/m.ts", text, "'changed'", "/values");
    }
}
