// Finds the elements that a locator describes. A locator arrives as a list of parts.

import { queryCss } from './css.js';
import { Refusal, descendants, holdsNoText, inDocumentOrder, isInnermostWithText, isVisible } from './dom.js';
import { matcher, ownTexts, preview, textOf } from './dom.js';
import { computeName, descriptionOf, labelsOf, nameOf } from './names.js';
import { STATES, isAriaHidden, roleOf } from './roles.js';

/**
 * @typedef {{ kind: string } & Record<string, any>} Part
 * @typedef {{ parts: Part[], strict: boolean, text: string, root?: Element }} Query
 */

/** @type {Map<string, { element: WeakRef<Element>, identity: string, role: string, name: string }>} by ref, such as `e12` */
export const refs = new Map();

/** @param {Node} root @param {Part} part @returns {Element[]} */
function byRole(root, { role, name, description, includeHidden, states }) {
  const hasName = name && matcher(name);
  const hasDescription = description && matcher(description);
  const hasState = (element, [state, wanted]) =>
    (STATES[state](element) ?? (state === 'expanded' ? undefined : false)) === wanted;
  return descendants(root).filter(
    (element) =>
      roleOf(element) === role &&
      Object.entries(states ?? {}).every((entry) => hasState(element, entry)) &&
      (includeHidden || !isAriaHidden(element)) &&
      (!name || hasName(includeHidden ? computeName(element, true) : nameOf(element))) &&
      (!description || hasDescription(descriptionOf(element))),
  );
}

/** @param {Node} root @param {Part} part @returns {Element[]} */
function byXPath(root, { path }) {
  const relative = path.startsWith('/') && root !== document ? `.${path}` : path;
  const result = document.evaluate(relative, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index));
  return nodes.filter((node) => node instanceof Element);
}

/** @type {Record<string, (root: Node, part: Part) => Element[]>} parts that look below each match so far */
const SEARCHES = {
  css: (root, { css }) => queryCss(root, css),
  xpath: byXPath,
  role: byRole,
  chain: (root, { parts }) => queryAll(root, parts),
  text(root, { pattern, ownText }) {
    const test = matcher(pattern);
    const candidates = descendants(root, '*', root instanceof Element ? [root] : []);
    return candidates.filter((element) =>
      ownText ? !holdsNoText(element) && ownTexts(element).some(test) : isInnermostWithText(element, test),
    );
  },
  /** For the map's checks: text as the DOM holds it, or as a person would copy it from the screen. */
  shownText(root, { pattern }) {
    const test = matcher(pattern);
    const innermost = descendants(root).filter((element) => isInnermostWithText(element, test));
    // The rendered text also has what CSS changes, and the spaces between blocks.
    return document.body && test(document.body.innerText) ? [...innermost, document.body] : innermost;
  },
  label(root, { pattern }) {
    const test = matcher(pattern);
    return descendants(root).filter((element) => labelsOf(element).some(test));
  },
  attribute(root, { name, pattern }) {
    const test = matcher(pattern, (text) => text);
    return descendants(root, `[${CSS.escape(name)}]`).filter((element) => test(element.getAttribute(name)));
  },
  ref(_, { ref }) {
    const element = refs.get(ref)?.element.deref();
    return element?.isConnected ? [element] : [];
  },
};

/** @type {Record<string, (found: Element[], part: Part, root: Node) => Element[]>} parts that narrow or widen */
const FILTERS = {
  nth: (found, { index }) => (found.at(index) ? [found.at(index)] : []),
  visible: (found, { visible }) => found.filter((element) => isVisible(element) === visible),
  has: (found, { parts, not }) => found.filter((element) => queryAll(element, parts).length > 0 !== not),
  hasText(found, { pattern, not }) {
    const test = matcher(pattern);
    return found.filter((element) => test(textOf(element)) !== not);
  },
  and: (found, { parts }, root) => queryAll(root, parts).filter((element) => found.includes(element)),
  or: (found, { parts }, root) => inDocumentOrder([...found, ...queryAll(root, parts)]),
};

/** @param {Node} root @param {Part[]} parts @returns {Element[]} */
export function queryAll(root, parts) {
  let found = [/** @type {Element} */ (root)];
  for (const part of parts) {
    found =
      part.kind in FILTERS
        ? FILTERS[part.kind](found, part, root)
        : [...new Set(found.flatMap((scope) => SEARCHES[part.kind](scope, part)))];
  }
  return found;
}

/** @param {Query} query @returns {Element[]} */
export function findAll(query) {
  return queryAll(query.root ?? document, query.parts);
}

/** @param {Query} query @returns {Element | undefined} */
export function findOne(query) {
  const found = findAll(query);
  if (query.strict && found.length > 1) {
    const listed = found.slice(0, 10).map((element, index) => `\n    ${index + 1}) ${preview(element)}`);
    throw new Refusal(`strict mode violation: ${query.text} resolved to ${found.length} elements:${listed.join('')}`);
  }
  return found[0];
}

/**
 * Refuses a ref whose element has gone. Before an action it also refuses one whose element now
 * stands for something else, as the rows of a list do when a framework reuses them.
 * @param {Query} query @param {boolean} acting
 */
export function refuseStale({ parts: [first] }, acting) {
  if (first?.kind !== 'ref') return;
  const known = refs.get(first.ref);
  const element = known?.element.deref();
  if (!element?.isConnected || (acting && identityOf(element) !== known.identity)) {
    throw new Refusal(`The ref ${first.ref} is stale: its element is gone or has changed. Take a new snapshot.`);
  }
}

/** @param {Element} element @returns {string} what it is, and which row of a list or table it belongs to */
export function identityOf(element) {
  const row = element.parentElement?.closest('li, tr, [role=row], [role=listitem]');
  // Numbers in a row, such as a quantity or a clock, change without making it another row.
  const place = row
    ? textOf(row)
        .slice(0, 200)
        .replace(/[\d\s]+/g, '')
    : '';
  return `${roleOf(element)} ${computeName(element, true)} ${place}`;
}
