// Accessible names and descriptions, from the accname specification.

import { descendants, referencedBy, remembered, renderedChildren, squash, textOf } from './dom.js';
import { isAriaHidden, isPresentational, ownedBy, roleOf, words } from './roles.js';

const NEVER_NAMED = words(`caption code definition deletion emphasis generic insertion mark paragraph presentation
  strong subscript suggestion superscript term time`);
const NAMED_BY_CONTENT = words(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab tooltip treeitem`);
const LENDS_CONTENT = words(`caption code contentinfo definition deletion emphasis insertion list listitem mark none
  paragraph presentation region row rowgroup section strong subscript superscript table term time`);
const RANGES = words('progressbar scrollbar slider spinbutton meter');
const CAPTIONS = { __proto__: null, fieldset: 'legend', figure: 'figcaption', table: 'caption' };

/**
 * @typedef {object} Walk
 * @property {Set<Element>} seen
 * @property {Element} [target] the element being named
 * @property {boolean} [hidden] whether hidden nodes count
 * @property {boolean} [referenced] whether `aria-labelledby` or `aria-describedby` led here
 * @property {boolean} [labelling] whether any label led here
 */

/** @param {Element} element @param {string} [pseudo] @returns {string} the text that CSS generates */
export function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  if (['none', 'normal', ''].includes(style.content)) return '';
  if (style.display === 'none' || style.visibility === 'hidden') return '';
  /** @type {string[]} */
  const tokens = style.content.match(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)])*\)|"(?:\\.|[^"\\])*"|\/|[\w-]+/g) ?? [];
  // What follows a slash is the alternative text.
  const spoken = tokens.slice(tokens.lastIndexOf('/') + 1);
  if (!spoken.every((token) => token.startsWith('"'))) return '';
  const unescape = (_, hex, plain) => (hex ? String.fromCodePoint(parseInt(hex, 16)) : plain);
  const text = spoken.map((token) => token.slice(1, -1).replace(/\\(?:([\da-f]{1,6}) ?|(.))/gi, unescape)).join('');
  return style.display === 'inline' ? text : ` ${text} `;
}

/** @param {Element} element @returns {boolean} whether its text is set apart from its neighbours' */
export function breaksText(element) {
  return element.localName === 'br' || getComputedStyle(element).display !== 'inline';
}

/** @param {Element[]} labels @param {Walk} walk @returns {string} */
function labelText(labels, walk) {
  const read = (label) =>
    alternative(label, { ...walk, target: undefined, labelling: true, hidden: walk.hidden || isAriaHidden(label) });
  return labels.map(read).filter(Boolean).join(' ');
}

/** @param {Element} element @param {string} role @param {Walk} walk @returns {string | undefined} */
function embeddedValue(element, role, walk) {
  const isField = element.matches('input, textarea');
  if (role === 'textbox' || role === 'searchbox') {
    if (element.type === 'password') return '';
    return isField ? element.value : element.textContent;
  }
  if (role === 'combobox' || role === 'listbox') {
    const chosen = element.selectedOptions ?? descendants(element, '[role=option][aria-selected=true]');
    if (!chosen.length && isField) return element.value;
    return [...chosen].map((option) => alternative(option, walk)).join(' ');
  }
  if (RANGES.has(role)) {
    const attribute = ['aria-valuetext', 'aria-valuenow', 'value'].find((name) => element.hasAttribute(name));
    return attribute ? element.getAttribute(attribute) : '';
  }
  return role === 'menu' ? '' : undefined;
}

/** @param {Element} element @param {Walk} walk @returns {string | undefined} the name that HTML or SVG gives */
function nativeName(element, walk) {
  const first = (...names) => names.map((name) => element.getAttribute(name)).find((value) => value?.trim());
  const labels = [...(element.labels ?? [])];
  const tag = element.localName;
  if (tag === 'input' && ['button', 'submit', 'reset'].includes(element.type)) {
    return first('value') ?? { submit: 'Submit', reset: 'Reset' }[element.type] ?? first('title') ?? '';
  }
  if (labels.length) return labelText(labels, walk);
  if (tag === 'input' && element.type === 'file') return 'Choose File';
  if (tag === 'input' && element.type === 'image') return first('alt', 'title') ?? 'Submit';
  if (tag === 'input' || tag === 'textarea' || tag === 'select') {
    const prompts = tag === 'textarea' || /^(text|password|number|search|tel|email|url)$/.test(element.type);
    return (prompts ? first('title', 'placeholder') : first('title')) ?? '';
  }
  if (tag === 'img' || tag === 'area') return first('alt', 'title') ?? '';
  if (tag === 'option') return first('label');
  if (tag === 'output') return first('title') ?? '';
  const captionTag = element instanceof SVGElement ? 'title' : CAPTIONS[tag];
  const caption = captionTag && [...element.children].find((child) => child.localName === captionTag);
  if (caption) return labelText([caption], walk);
  if (tag === 'table') return first('summary');
  return captionTag && !(element instanceof SVGElement) ? (first('title') ?? '') : first('xlink:title');
}

/** @param {Element} element @param {Walk} walk @returns {string} */
function contentText(element, walk) {
  const parts = [...renderedChildren(element), ...ownedBy(element)].map((child) => {
    if (child instanceof Text) return child.data;
    if (!(child instanceof Element)) return '';
    const text = alternative(child, walk);
    return breaksText(child) ? ` ${text} ` : text;
  });
  return generatedText(element, '::before') + parts.join('') + generatedText(element, '::after');
}

/** @param {Element} element @param {Walk} walk @returns {string} its text alternative */
function alternative(element, walk) {
  if (walk.seen.has(element)) return '';
  if (element.matches('script, style, noscript, template') || (!walk.hidden && isAriaHidden(element))) return '';
  const isTarget = element === walk.target;
  const references = walk.referenced ? [] : referencedBy(element, 'aria-labelledby');
  const referenced = references.length && labelText(references, { ...walk, referenced: true });
  if (referenced) return referenced;

  walk.seen.add(element);
  const role = roleOf(element);
  const namesItself = referencedBy(element, 'aria-labelledby').includes(element);
  const value = isTarget || namesItself ? undefined : embeddedValue(element, role, walk);
  if (value !== undefined) return value;
  const label = element.getAttribute('aria-label');
  if (label?.trim()) return label;
  const native = isPresentational(role) ? undefined : nativeName(element, walk);
  if (native !== undefined) return native;

  const lendsContent = !isTarget && (!role || LENDS_CONTENT.has(role));
  if (walk.labelling || lendsContent || NAMED_BY_CONTENT.has(role) || element.localName === 'summary') {
    const text = contentText(element, walk);
    if (isTarget ? text.trim() : text) return text;
  }
  return isPresentational(role) ? '' : (element.getAttribute('title') ?? '');
}

/** @param {Element} element @param {boolean} hidden whether hidden nodes count @returns {string} */
export function computeName(element, hidden) {
  if (NEVER_NAMED.has(roleOf(element))) return '';
  return squash(alternative(element, { seen: new Set(), target: element, hidden }));
}

/** @type {(element: Element) => string} */
export const nameOf = remembered((element) => computeName(element, false));

/** @param {Element} element @param {string} attribute @returns {string} the text that it points to */
export function referencedText(element, attribute) {
  return squash(labelText(referencedBy(element, attribute), { seen: new Set(), referenced: true }));
}

/** @param {Element} element @returns {string} */
export function descriptionOf(element) {
  if (element.hasAttribute('aria-describedby')) return referencedText(element, 'aria-describedby');
  return squash(element.getAttribute('aria-description') ?? element.getAttribute('title') ?? '');
}

/** @param {Element} element @returns {string[]} the texts that `getByLabel` knows it by */
export function labelsOf(element) {
  const references = referencedBy(element, 'aria-labelledby');
  if (references.length) return references.map((label) => textOf(label));
  const label = element.getAttribute('aria-label');
  if (label?.trim()) return [label];
  return [...(element.labels ?? [])].map((native) => textOf(native));
}
