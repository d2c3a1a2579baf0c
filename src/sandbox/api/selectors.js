// Selector strings and `getBy…` arguments, as the parts that the page's side evaluates.

import { checkOptions, checkType } from './tasks.js';

/** @param {string | RegExp} text @param {boolean} [exact] @returns {Fields} */
export function pattern(text, exact) {
  if (text instanceof RegExp) return { source: text.source, flags: text.flags };
  return { text: checkType(text, 'string', 'text').toWellFormed(), exact: Boolean(exact) };
}

const ROLE_STATES = {
  checked: 'checkbox menuitemcheckbox menuitemradio option radio switch treeitem',
  disabled: '',
  expanded: `application button checkbox columnheader combobox gridcell link listbox menuitem menuitemcheckbox
    menuitemradio row rowheader switch tab treeitem`,
  level: 'heading listitem row treeitem',
  pressed: 'button',
  selected: 'columnheader gridcell option row rowheader tab treeitem',
};

/** @param {string} role @param {Fields} [given] @returns {Fields} */
function rolePart(role, given) {
  const known = `name description exact includeHidden ${Object.keys(ROLE_STATES).join(' ')}`;
  const { name, description, exact, includeHidden, ...states } = checkOptions(given, known, 'getByRole');
  const part = { kind: 'role', role: checkType(role, 'string', 'role').toLowerCase(), includeHidden, states };
  for (const [state, roles] of Object.entries(ROLE_STATES)) {
    if (states[state] !== undefined && roles && !roles.split(/\s+/).includes(part.role)) {
      throw new Error(`getByRole: "${state}" applies only to the roles ${roles.replace(/\s+/g, ', ')}`);
    }
  }
  if (name !== undefined) part.name = pattern(name, exact);
  if (description !== undefined) part.description = pattern(description, exact);
  return part;
}

/** @param {string} method @param {Fields} part @returns {(text: string | RegExp, options?: Fields) => Fields} */
function textPart(method, part) {
  return (text, options) => ({ ...part, pattern: pattern(text, checkOptions(options, 'exact', method).exact) });
}

/** @type {Record<string, (...values: any[]) => Fields>} */
export const GET_BY = {
  getByRole: rolePart,
  getByText: textPart('getByText', { kind: 'text' }),
  getByLabel: textPart('getByLabel', { kind: 'label' }),
  getByPlaceholder: textPart('getByPlaceholder', { kind: 'attribute', name: 'placeholder' }),
  getByAltText: textPart('getByAltText', { kind: 'attribute', name: 'alt' }),
  getByTitle: textPart('getByTitle', { kind: 'attribute', name: 'title' }),
  getByTestId: (id) => ({ kind: 'attribute', name: 'data-testid', pattern: pattern(id, true) }),
};

/** @param {string} text @returns {string | RegExp | undefined} what a quoted string or a regex literal stands for */
function literalIn(text) {
  const regex = /^\/([^]+)\/([a-z]*)$/.exec(text);
  if (regex) return new RegExp(regex[1], regex[2]);
  return /^(["'])[^]*\1$/.test(text) ? text.slice(1, -1).replace(/\\(.)/g, '$1') : undefined;
}

/** @param {string} body as in `button[name="Save"][pressed]` @returns {Fields} */
function roleEngine(body) {
  const options = {};
  const attribute =
    /\[\s*([\w-]+)\s*(?:=\s*("(?:\\.|[^"\\])*"|'[^']*'|\/(?:\\.|[^/\\])+\/[a-z]*|[^\]\s]+)\s*([is])?)?\s*\]/g;
  for (const [, key, value = 'true', flag] of body.matchAll(attribute)) {
    const plain = { true: true, false: false }[value] ?? (/^\d+$/.test(value) ? Number(value) : value);
    options[key === 'include-hidden' ? 'includeHidden' : key] = literalIn(value) ?? plain;
    if (key === 'name') options.exact = flag !== 'i';
  }
  return rolePart(body.split('[')[0].trim(), options);
}

/** @type {Record<string, (body: string) => Fields>} */
const ENGINES = {
  __proto__: null,
  css: (css) => ({ kind: 'css', css }),
  xpath: (path) => ({ kind: 'xpath', path }),
  nth: (index) => ({ kind: 'nth', index: Number(index) }),
  visible: (visible) => ({ kind: 'visible', visible: visible === 'true' }),
  role: roleEngine,
  text(body) {
    const literal = literalIn(body);
    const isQuoted = typeof literal === 'string';
    return { kind: 'text', pattern: pattern(literal ?? body, isQuoted), ownText: isQuoted };
  },
  'aria-ref': (ref) => ({ kind: 'ref', ref }),
};
for (const name of ['id', 'data-testid', 'data-test-id', 'data-test']) {
  ENGINES[name] = (value) => ({ kind: 'attribute', name, pattern: pattern(value, true) });
}

/** @param {string} selector @returns {string[]} split at each `>>` outside quotes */
function splitChain(selector) {
  const pieces = [''];
  let quoteMark;
  for (const token of selector.match(/\\.|>>|[^]/g) ?? []) {
    const last = pieces.at(-1);
    if (token === '>>' && !quoteMark) pieces.push('');
    else pieces[pieces.length - 1] += token;
    // An apostrophe in the middle of `text=it's here` opens nothing.
    if (token === quoteMark) quoteMark = undefined;
    else if (!quoteMark && `"'\``.includes(token) && !/^\s*text\s*=./.test(last)) quoteMark = token;
  }
  return pieces.map((piece) => piece.trim());
}

/** @param {string} selector @returns {Fields[]} */
export function parseSelector(selector) {
  const pieces = splitChain(checkType(selector, 'string', 'selector').toWellFormed());
  const parts = pieces.map((piece) => parsePiece(piece.replace(CAPTURE, '')));
  // In `*css=li >> text=Tea`, the starred piece is what is found, and the rest is what it holds.
  const end = pieces.findIndex((piece) => CAPTURE.test(piece)) + 1;
  return end ? [...parts.slice(0, end), { kind: 'has', parts: parts.slice(end), not: false }] : parts;
}

const CAPTURE = /^\*(?=[\w-]+=)/;

/** @param {string} piece @returns {Fields} */
function parsePiece(piece) {
  const [, engine, body] = /^([\w:+*-]+)\s*=([^]*)$/.exec(piece) ?? [];
  if (engine && !ENGINES[engine]) throw new Error(`The selector engine "${engine}" is not supported`);
  if (engine) return ENGINES[engine](body);
  if (/^(["'])[^]*\1$/.test(piece)) return ENGINES.text(piece);
  return /^(\(*\/\/|\.\.)/.test(piece) ? ENGINES.xpath(piece) : ENGINES.css(piece);
}
