//! The direct parser and tree-sitter read a script alike.

use super::App;
use super::Edit::{Replace, Write};

const SYNTAX: &str = r#"
--- pages/all.tsx
import def, { a as b, type T } from '../lib';
import * as all from '../lib';
export * as again from '../lib';
export { b as c };
export enum E { A, B = 1 << 2, 'c' = -1 }
export interface I<T> extends J { readonly [key: string]: T[]; (a?: 1): asserts a is `x${T}` }
export type M<T> = { -readonly [K in keyof T as `a${K}`]+?: T[K] extends infer U ? [first: U, ...rest: 1[]] : never };
export function over(a: 1): void;
export function over(this: T, { a = 1, b: [c, , ...d] = [], ...e }, f?: T, ...g) {}
@Entity({ a: 1 })
export abstract class K<T> extends all.Base<T> implements I<T> {
  @Column() private static readonly a?: T = 1;
  #b = () => this.#b;
  abstract m(): void;
  constructor(@Inject(def) public c: all.C) { super(); }
  @On('x') override async *[Symbol.iterator]<U>() { yield* this.c; }
  get get() { return .5e-3 + 0xff + 1_000 }
}
export async function flow(a, b) {
  for (let i = 0, j; i < 1; i++) continue;
  for (;;) break
  for await (const { c } of a) if (c) b; else if (!c) { --b } else throw new Error(`a${b}\n\x41$`);
  for (a in b) while (a >>= 1) do { a ??= b >= 2 } while (a > b >>> 1);
  switch (typeof a) { case 'a': case "b\"": return; default: var v = void 0, w }
  try { [a, b] = [b, ...a]; ({ a } = b) } catch { a = /[/]\/+/gi.test(b) / 2 } finally { delete a?.[b]?.(1).c }
  return a ? (b) : async (c): Promise<T> => (await import('../lib'), import.meta.url, { a, [b]: 1, async m() {} }) as T;
}
export default <T,>(props) => <>
  It's <all.Tag a-b="c\" x:y='z' {...props} on={(e) => e ** 2 ** 3 - 1 - 1} /> &amp; // text
  {/* none */}{props.a && <p>{css`a${1}`}</p>}
</>;
--- lib/index.ts export default 1; export const a = 2;"#;

#[test]
fn a_script_means_the_same_to_both() {
    // Only tree-sitter reads this declaration, which has no effect.
    App::next(SYNTAX)
        .check(&[Replace("pages/all.tsx", "export enum", "declare module 'x' {}\nexport enum")], "");
}

#[test]
fn alternatives_that_nest_are_not_tried_for_ever() {
    let nested = format!("export default {}1{};", "(a = ".repeat(60), ")".repeat(60));
    App::next(SYNTAX).check(&[Write("pages/deep.ts", &nested)], "/deep");
}
