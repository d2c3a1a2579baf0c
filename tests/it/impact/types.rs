//! Types that a compiler turns into code.

use super::App;

#[test]
fn vue_compiles_the_types_of_its_macros() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "nuxt": "3.15.0" } }
--- nuxt.config.ts export default defineNuxtConfig({});
--- types/base.ts export interface Base { id: string } export type Size = 'small' | 'large';
--- types/index.ts export * from './base'; export type { Events as CardEvents } from './events';
--- types/events.d.ts export interface Events { (event: 'pick'): void }
--- types/card.ts
import type { Base, Size } from '.';
export interface User { name: string }
export interface CardProps extends Base { title: string; size: Size; user: User; tags: Size[] }
export interface Unused { a: 1 }
--- types/globals.d.ts interface BadgeProps { count: number }
--- components/Card.vue
<script setup lang="ts">
import type { CardProps as Props } from '~/types/card';
interface Row { cell: string }
const rows: Row[] = [];
withDefaults(defineProps<Props>(), {});
</script>
--- components/Picker.vue <script setup lang="ts">import { type CardEvents } from '~/types'; defineEmits<CardEvents>()</script>
--- components/Badge.vue <script setup lang="ts">defineProps<BadgeProps>(); const on = defineModel<boolean>()</script>
--- pages/card.vue <template><Card /></template>
--- pages/picker.vue <template><Picker /></template>
--- pages/badge.vue <template><Badge /></template>"#,
    );
    app.edit("types/card.ts", "title: string", "title?: string", "/card");
    app.edit("types/base.ts", "id: string", "id: string; open: boolean", "/card");
    app.edit("types/base.ts", "'large'", "'large' | boolean", "/card");
    app.edit("types/events.d.ts", "'pick'", "'choose'", "/picker");
    app.edit("types/globals.d.ts", "count", "total", "/badge");
    app.edit("components/Badge.vue", "<boolean>", "<string>", "/badge");
    app.edit("types/card.ts", "name: string", "name: string; age: number", "");
    app.edit("types/base.ts", "'large'", "'medium' | 'large'", "");
    app.edit("types/card.ts", "title: string;", "\n  /** Shown on top. */\n  title: string,", "");
    app.edit("types/card.ts", "a: 1", "b: 2", "");
    app.edit("components/Card.vue", "cell: string", "cell: number", "");
}

#[test]
fn decorators_constant_enums_and_verbatim_imports() {
    let app = App::new(
        r#"
--- package.json { "dependencies": { "next": "15.0.0" } }
--- tsconfig.json { "compilerOptions": { "emitDecoratorMetadata": true, "verbatimModuleSyntax": true } }
--- lib/id.ts export type Id = string;
--- lib/address.ts export class Address { city = 'Oslo' }
--- lib/user.ts
import { Address } from './address';
import type { Id } from './id';
export class User { @Column() id: Id; @Column() age: number; @Nested() home: Address; note: string; @Input() label: string }
--- lib/level.ts export declare const enum Level { Low = 1 }
--- lib/theme.ts document.title = 'Themed'; export interface Theme { dark: boolean }
--- pages/user.ts import { User } from '../lib/user'; export default () => new User();
--- pages/level.ts import { Level } from '../lib/level'; export default () => Level.Low;
--- pages/inline.ts import { type Theme } from '../lib/theme'; export default (theme: Theme) => 1;
--- pages/erased.ts import type { Theme } from '../lib/theme'; export default (theme: Theme) => 2;"#,
    );
    app.edit("lib/user.ts", "age: number", "age: string", "/user");
    app.edit("lib/id.ts", "string", "number", "/user");
    app.edit("lib/address.ts", "Oslo", "Bergen", "/user");
    app.edit("lib/user.ts", "note: string; @Input() label: string", "note: 1; @Input() label: 2", "");
    app.edit("lib/level.ts", "1", "2", "/level");
    app.edit("lib/theme.ts", "Themed", "Plain", "/inline");
    app.edit("pages/erased.ts", "type { Theme }", "{ type Theme }", "/erased");
    app.edit("lib/theme.ts", "boolean", "string", "");
}

#[test]
fn an_assertion_does_not_change_how_operators_bind() {
    let app = App::next("\n--- pages/a.ts export default async (a, b) => [a + b! * 2, await get(a)];");
    app.edit("pages/a.ts", "a + b!", "(a + b)!", "/a");
    app.edit("pages/a.ts", "get(a)", "get<Row>(a)", "");
    app.edit("pages/a.ts", "b!", "b", "");
}
