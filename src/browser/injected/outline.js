// The page as a tree of roles and names: for ARIA snapshots, and with refs for agents.

import { isVisible, renderedChildren, squash } from './dom.js';
import { breaksText, generatedText, nameOf } from './names.js';
import { STATES, isAriaHidden, isPresentational, ownedBy, roleOf } from './roles.js';
import { identityOf, refs } from './selectors.js';

/**
 * @typedef {object} AriaNode
 * @property {string} role
 * @property {string} name
 * @property {Record<string, unknown>} states
 * @property {Record<string, string>} props
 * @property {(AriaNode | string)[]} children
 * @property {string} [ref]
 */

/** @typedef {{ next: number, frames: string[] }} Counter the next free ref, and the refs of iframes */

/** @type {WeakMap<Element, string>} */
const refOf = new WeakMap();

/** @param {Element} element @param {Counter} counter @returns {string} */
function assignRef(element, counter) {
  const identity = identityOf(element);
  if (refs.get(refOf.get(element))?.identity !== identity) {
    refs.delete(refOf.get(element));
    refOf.set(element, `e${counter.next++}`);
    refs.set(refOf.get(element), {
      element: new WeakRef(element),
      identity,
      role: roleOf(element),
      name: nameOf(element),
    });
  }
  return refOf.get(element);
}

/** @param {Element} element @returns {boolean} whether it invites a click without having a role */
function looksClickable(element) {
  const pointer = (node) => Boolean(node) && getComputedStyle(node).cursor === 'pointer';
  return (
    element.matches('summary, label, [onclick], [draggable=true], [contenteditable], [tabindex]') ||
    (pointer(element) && !pointer(element.parentElement))
  );
}

/** @param {Element} element @param {Counter} [counter] @returns {AriaNode | undefined} */
function describeNode(element, counter) {
  let role = element.localName === 'iframe' ? 'iframe' : roleOf(element);
  if (isPresentational(role) || role === 'generic') role = null;
  if (!role && counter && looksClickable(element)) role = 'generic';
  if (!role) return undefined;
  const node = { role, name: role === 'iframe' ? '' : nameOf(element), states: {}, props: {}, children: [] };
  for (const [state, read] of Object.entries(STATES)) {
    const value = read(element);
    if (value !== undefined && (role !== 'group' || state !== 'expanded')) node.states[state] = value;
  }
  if (role === 'link' && element.hasAttribute('href')) node.props.url = element.getAttribute('href');
  const placeholder = role === 'textbox' && element.getAttribute('placeholder');
  if (placeholder && placeholder !== node.name) node.props.placeholder = placeholder;
  if (element.matches('textarea, input:not([type=checkbox i], [type=radio i], [type=file i])')) {
    node.children.push(element.type === 'password' && element.value ? '{{password}}' : element.value);
  }
  if (counter && element === document.activeElement && element !== document.body) node.states.active = true;
  if (counter && isVisible(element)) node.ref = assignRef(element, counter);
  if (node.ref && role === 'iframe') counter.frames.push(node.ref);
  return node;
}

/** @param {Node} text @returns {boolean} */
function isFolded(text) {
  return text.parentElement?.matches('details:not([open])') ?? false;
}

/** Joins neighbouring texts, and drops a text that only repeats the name. @param {AriaNode} node */
function tidyChildren(node) {
  const joined = [];
  for (const child of node.children) {
    if (typeof child === 'string' && typeof joined.at(-1) === 'string') joined[joined.length - 1] += child;
    else joined.push(child);
  }
  node.children = joined.map((child) => (typeof child === 'string' ? squash(child) : child)).filter(Boolean);
  if (node.children.length === 1 && node.children[0] === node.name) node.children = [];
}

/** @param {Element} root @param {Counter} [counter] gives refs @returns {AriaNode} */
export function ariaTree(root, counter) {
  const seen = new Set();
  const visit = (node, parent) => {
    if (seen.has(node)) return;
    seen.add(node);
    if (node instanceof Text && parent.role !== 'textbox' && !isFolded(node)) parent.children.push(node.data);
    if (!(node instanceof Element) || isAriaHidden(node)) return;
    const own = describeNode(node, counter);
    if (own) parent.children.push(own);
    const { children } = own ?? parent;
    const gap = breaksText(node) ? ' ' : '';
    children.push(gap, generatedText(node, '::before'));
    if (!node.matches('iframe, option[label]')) {
      for (const child of [...renderedChildren(node), ...ownedBy(node)]) visit(child, own ?? parent);
    }
    children.push(generatedText(node, '::after'), gap);
    if (own) tidyChildren(own);
  };
  const tree = { role: 'fragment', name: '', states: {}, props: {}, children: [] };
  visit(root, tree);
  tidyChildren(tree);
  return tree;
}

/** @param {number} next the first unused ref @returns {{ tree: string, next: number, frames: string[] }} */
export function outlineWithRefs(next) {
  const counter = { next, frames: [] };
  const tree = ariaTree(document.body ?? document.documentElement, counter);
  return { tree: JSON.stringify(tree), ...counter };
}
