// Finds a locator that will still name an element on another day: by role, label or text if it can.

import { cssPath, ownTexts, parentOf, squash, textOf } from './dom.js';
import { labelsOf, nameOf } from './names.js';
import { isPresentational, roleOf } from './roles.js';
import { queryAll } from './selectors.js';

/** @typedef {{ code: string, parts: import('./selectors.js').Part[] }} Candidate */

/** @param {string} text @returns {string} */
function literal(text) {
  return `'${JSON.stringify(text).slice(1, -1).replace(/\\"/g, '"').replace(/'/g, "\\'")}'`;
}

/** @param {Element} element @returns {Candidate[]} best first */
function candidatesFor(element) {
  const found = [];
  const add = (code, ...parts) => found.push({ code, parts });
  const byText = (method, text, part) => {
    if (!text || text.length > 80) return;
    add(`${method}(${literal(text)})`, { ...part, pattern: { text } });
    add(`${method}(${literal(text)}, { exact: true })`, { ...part, pattern: { text, exact: true } });
  };
  const role = isPresentational(roleOf(element)) ? null : roleOf(element);
  const name = nameOf(element);
  if (role && name && name.length <= 80) {
    const call = `getByRole('${role}', { name: ${literal(name)}`;
    add(`${call} })`, { kind: 'role', role, name: { text: name } });
    add(`${call}, exact: true })`, { kind: 'role', role, name: { text: name, exact: true } });
  }
  byText('getByLabel', squash(labelsOf(element)[0] ?? ''), { kind: 'label' });
  byText('getByPlaceholder', element.getAttribute('placeholder'), { kind: 'attribute', name: 'placeholder' });
  const testId = element.getAttribute('data-testid');
  const byTestId = { kind: 'attribute', name: 'data-testid', pattern: { text: testId, exact: true } };
  if (testId) add(`getByTestId(${literal(testId)})`, byTestId);
  const text = squash(textOf(element));
  const isRow = role === 'listitem' || role === 'row' || role === 'article';
  if (isRow) {
    const pieces = [element, ...element.querySelectorAll('*')].flatMap(ownTexts).map(squash).filter(Boolean);
    for (const piece of [...pieces.slice(0, 12), text].filter((piece) => piece && piece.length <= 80)) {
      const filter = { kind: 'hasText', pattern: { text: piece }, not: false };
      add(`getByRole('${role}').filter({ hasText: ${literal(piece)} })`, { kind: 'role', role }, filter);
    }
  }
  if (role && !isRow && role !== 'paragraph') add(`getByRole('${role}')`, { kind: 'role', role });
  // An id with a long number or a colon in it was probably generated.
  if (/^[a-z][\w-]*$/i.test(element.id) && !/\d{3}/.test(element.id)) {
    add(`locator('#${element.id}')`, { kind: 'css', css: `#${element.id}` });
  }
  byText('getByText', text, { kind: 'text' });
  const tag = element.localName;
  if (['iframe', 'frame', 'canvas', 'video'].includes(tag)) add(`locator('${tag}')`, { kind: 'css', css: tag });
  return found;
}

/** @param {Node} root @param {Element} element @param {Candidate[]} candidates @returns {Candidate | undefined} */
function firstUnique(root, element, candidates) {
  return candidates.find(({ parts }) => {
    const found = queryAll(root, parts);
    return found.length === 1 && found[0] === element;
  });
}

/** @param {Element} element @returns {string} Playwright source, such as `getByRole('link', { name: 'Cart' })` */
export function durableLocator(element) {
  const own = candidatesFor(element);
  const alone = firstUnique(document, element, own);
  if (alone) return alone.code;
  for (let scope = parentOf(element); scope && scope !== document.body; scope = parentOf(scope)) {
    const inner = firstUnique(scope, element, own);
    const outer = inner && firstUnique(document, scope, candidatesFor(scope));
    if (outer) return `${outer.code}.${inner.code}`;
  }
  for (const { code, parts } of own) {
    const index = queryAll(document, parts).indexOf(element);
    if (index >= 0) return `${code}.nth(${index})`;
  }
  const host = element.getRootNode().host;
  return `${host ? `${durableLocator(host)}.` : ''}locator(${literal(cssPath(element))})`;
}

/** @param {{ role: string | null, name: string }} known @returns {string | null} */
export function byRoleAndName({ role, name }) {
  return role && name ? `getByRole('${role}', { name: ${literal(name)}, exact: true })` : null;
}
