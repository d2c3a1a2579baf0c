// CSS selectors that pierce open shadow roots and know Playwright's extra pseudo-classes.

import { Refusal, descendants, holdsNoText, inDocumentOrder, isInnermostWithText, isVisible } from './dom.js';
import { matcher, ownTexts, parentOf, remembered, textOf } from './dom.js';

/**
 * @typedef {(element: Element, scope: Node) => boolean} Test
 * @typedef {{ combinator: string, native: string, tests: Test[], isScope: boolean }} Compound
 */

const CSS_TOKEN = /\\[\da-fA-F]{1,6} ?|\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|::?[\w-]+|[^]/g;

/** @param {string} css @returns {string[]} its tokens, where a bracketed group is one token */
function tokenize(css) {
  const tokens = [];
  let depth = 0;
  for (const token of css.match(CSS_TOKEN) ?? []) {
    if (depth) tokens[tokens.length - 1] += token;
    else tokens.push(token);
    if (token === '(' || token === '[') depth++;
    if (token === ')' || token === ']') depth--;
  }
  if (depth) throw new Refusal(`Unbalanced brackets while parsing css selector "${css}"`);
  return tokens;
}

/** @param {string} css @returns {string[]} */
function splitAtCommas(css) {
  const parts = [''];
  for (const token of tokenize(css)) {
    if (token === ',') parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim());
}

/** @param {string} literal @returns {string} */
function cssString(literal) {
  if (!/^(["'])[^]*\1$/.test(literal)) throw new Refusal(`Expected a quoted string in the selector, got ${literal}`);
  return literal.slice(1, -1).replace(/\\(.)/g, '$1');
}

/** @param {string} css @returns {Test} */
function anyOf(css) {
  const list = parseList(css);
  return (element, scope) => list.some((chain) => matchesChain(element, chain, chain.length - 1, scope));
}

/** @type {Record<string, (argument: string) => Test>} */
const PSEUDO_CLASSES = {
  __proto__: null,
  ':visible': () => isVisible,
  ':is': anyOf,
  ':where': anyOf,
  ':light': (argument) => {
    const test = anyOf(argument);
    return (element, scope) => element.getRootNode() === scope.getRootNode() && test(element, scope);
  },
  ':not': (argument) => {
    const test = anyOf(argument);
    return (element, scope) => !test(element, scope);
  },
  ':has': (argument) => (element) => queryCss(element, argument).length > 0,
  ':has-text': (argument) => {
    const test = matcher({ text: cssString(argument) });
    return (element) => !holdsNoText(element) && test(textOf(element));
  },
  ':text': (argument) => {
    const test = matcher({ text: cssString(argument) });
    return (element) => isInnermostWithText(element, test);
  },
  ':text-is': (argument) => {
    const test = matcher({ text: cssString(argument), exact: true });
    return (element) => !holdsNoText(element) && ownTexts(element).some(test);
  },
  ':text-matches': (argument) => {
    const [source, flags] = splitAtCommas(argument).map(cssString);
    const test = matcher({ source, flags });
    return (element) => isInnermostWithText(element, test);
  },
  ':nth-match': (argument) => {
    const parts = splitAtCommas(argument);
    const index = Number(parts.pop()) - 1;
    return (element, scope) => queryCss(scope, parts.join())[index] === element;
  },
};

/** @type {Record<string, (a: DOMRect, b: DOMRect) => number[]>} the gap that counts, then the others */
const GAPS = {
  ':right-of': (a, b) => [a.left - b.right, b.bottom - a.bottom, a.top - b.top],
  ':left-of': (a, b) => [b.left - a.right, b.bottom - a.bottom, a.top - b.top],
  ':above': (a, b) => [b.top - a.bottom, a.left - b.left, b.right - a.right],
  ':below': (a, b) => [a.top - b.bottom, a.left - b.left, b.right - a.right],
  ':near': (a, b) => [
    Math.max(a.left - b.right, b.left - a.right, 0) + Math.max(a.top - b.bottom, b.top - a.bottom, 0),
  ],
};

/** @type {WeakMap<Element, number>} how far each match of a layout selector is from its anchor; the nearest come first */
const distances = new WeakMap();

for (const [name, gapsOf] of Object.entries(GAPS)) {
  PSEUDO_CLASSES[name] = (argument) => {
    const parts = splitAtCommas(argument);
    const limit = /^[\d.]+$/.test(parts.at(-1)) ? Number(parts.pop()) : name === ':near' ? 50 : Infinity;
    const anchorsIn = remembered((scope) => queryCss(scope, parts.join()));
    return (element, scope) => {
      const scores = anchorsIn(scope)
        .filter((anchor) => anchor !== element)
        .map((anchor) => gapsOf(element.getBoundingClientRect(), anchor.getBoundingClientRect()))
        .filter(([gap]) => gap >= 0 && gap <= limit)
        .map((gaps) => gaps.reduce((sum, gap) => sum + Math.max(gap, 0)));
      if (scores.length) distances.set(element, Math.min(...scores));
      return scores.length > 0;
    };
  };
}

/** @param {string} css one complex selector @returns {Compound[]} */
function parseChain(css) {
  const tokens = tokenize(/^[>+~]/.test(css) ? `:scope ${css}` : css);
  const chain = [];
  let combinator = ' ';
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index];
    if (/^[\s>+~]$/.test(token)) {
      combinator = token.trim() || combinator || ' ';
      continue;
    }
    if (combinator) chain.push({ combinator, native: '', tests: [], isScope: false });
    combinator = '';
    const compound = chain.at(-1);
    if (token === ':scope') {
      compound.isScope = true;
    } else if (token in PSEUDO_CLASSES) {
      const argument = tokens[index + 1]?.startsWith('(') ? tokens[++index].slice(1, -1).trim() : '';
      compound.tests.push(PSEUDO_CLASSES[token](argument));
    } else {
      compound.native += token;
    }
  }
  if (
    combinator ||
    tokens.some((token) => token.startsWith('::')) ||
    !chain.every(({ native }) => isValidCss(native || '*'))
  ) {
    throw new Refusal(`Unexpected token while parsing css selector "${css}"`);
  }
  return chain;
}

/** @param {string} css @returns {boolean} */
function isValidCss(css) {
  try {
    document.createDocumentFragment().querySelector(css);
    return true;
  } catch {
    return false;
  }
}

const parsedLists = new Map();

/** @param {string} css @returns {Compound[][]} */
function parseList(css) {
  if (!parsedLists.has(css)) parsedLists.set(css, splitAtCommas(css).map(parseChain));
  return parsedLists.get(css);
}

/** @param {Element} element @param {Compound[]} chain @param {number} index @param {Node} scope @returns {boolean} */
function matchesChain(element, chain, index, scope) {
  const { combinator, native, tests, isScope } = chain[index];
  const anchored = chain.some((compound) => compound.isScope);
  if (isScope ? element !== (scope.documentElement ?? scope) : element === scope && !anchored) return false;
  if (native && !element.matches(native)) return false;
  if (!tests.every((test) => test(element, scope))) return false;
  if (index === 0) return true;
  const upwards = combinator === ' ' || combinator === '>';
  const next = (from) => (upwards ? parentOf(from) : from.previousElementSibling);
  for (let other = next(element); other; other = next(other)) {
    if (matchesChain(other, chain, index - 1, scope)) return true;
    if (combinator === '>' || combinator === '+' || (other === scope && !anchored)) break;
  }
  return false;
}

/** @param {Node} scope @param {string} css @returns {Element[]} */
export function queryCss(scope, css) {
  const found = parseList(css).map((chain) => {
    // `:scope` itself and its siblings are found from one level up.
    const anchor = chain.findIndex((compound) => compound.isScope);
    const looksOutside = anchor >= 0 && !/[ >]/.test(chain[anchor + 1]?.combinator ?? '');
    const root = looksOutside ? (scope.parentNode ?? scope) : scope;
    return descendants(root, chain.at(-1).native || '*').filter((element) =>
      matchesChain(element, chain, chain.length - 1, scope),
    );
  });
  const ordered = found.length === 1 ? found[0] : inDocumentOrder(found.flat());
  const isLaidOut = Object.keys(GAPS).some((name) => css.includes(name));
  return isLaidOut ? ordered.sort((a, b) => (distances.get(a) ?? 0) - (distances.get(b) ?? 0)) : ordered;
}
