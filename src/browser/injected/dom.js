// The document as a user meets it: through shadow roots, with its visible text.

/** A fault that no amount of waiting cures, such as a malformed selector. */
export class Refusal extends Error {}

/** @param {string} text @returns {string} */
export function squash(text) {
  return text
    .replace(/[\u200b\u00ad]/g, '')
    .trim()
    .replace(/\s+/g, ' ');
}

/** @param {Node} node @returns {Element | null} the parent, or the host at a shadow root */
export function parentOf(node) {
  return node.parentElement ?? node.parentNode?.host ?? null;
}

/** @param {Element | null} element @param {string} css @returns {Element | null} */
export function closestAcross(element, css) {
  while (element && !element.matches(css)) element = parentOf(element);
  return element;
}

/**
 * Matches below `root`: those of its own tree first, then those of each open shadow tree.
 * @param {Node} root @param {string} css @param {Element[]} found @returns {Element[]}
 */
export function descendants(root, css = '*', found = []) {
  for (const element of root.querySelectorAll(css)) found.push(element);
  if (root.shadowRoot) descendants(root.shadowRoot, css, found);
  for (const element of root.querySelectorAll('*')) {
    if (element.shadowRoot) descendants(element.shadowRoot, css, found);
  }
  return found;
}

/** @param {Element} element @returns {Node[]} the children as they are rendered */
export function renderedChildren(element) {
  const assigned = element.localName === 'slot' ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const own = [...element.childNodes].filter((child) => !child.assignedSlot);
  return element.shadowRoot ? [...own, ...element.shadowRoot.childNodes] : own;
}

/** @param {Iterable<Element>} elements @returns {Element[]} without repeats, in document order */
export function inDocumentOrder(elements) {
  const hosts = (element) => {
    const host = element.getRootNode().host;
    return host ? [...hosts(host), element] : [element];
  };
  return [...new Set(elements)].sort((a, b) => {
    const [left, right] = [hosts(a), hosts(b)];
    const depth = left.findIndex((element, index) => element !== right[index]);
    if (depth < 0) return -1;
    if (!right[depth]) return 1;
    return left[depth].compareDocumentPosition(right[depth]) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
  });
}

/** @param {Element} element @param {string} attribute @returns {Element[]} */
export function referencedBy(element, attribute) {
  const ids = new Set(element.getAttribute(attribute)?.split(/\s+/).filter(Boolean));
  return [...ids].map((id) => element.getRootNode().getElementById?.(id)).filter(Boolean);
}

/** @param {Node} node @returns {boolean} */
export function isTextVisible(node) {
  const range = document.createRange();
  range.selectNode(node);
  const box = range.getBoundingClientRect();
  return box.width > 0 && box.height > 0;
}

/** @param {Element} element @returns {boolean} whether it has a box and is not styled away */
export function isVisible(element) {
  const style = getComputedStyle(element);
  if (style.display === 'contents') {
    return [...element.childNodes].some((child) =>
      child instanceof Element ? isVisible(child) : child instanceof Text && isTextVisible(child),
    );
  }
  if (!element.checkVisibility() || style.visibility !== 'visible') return false;
  const box = element.getBoundingClientRect();
  return box.width > 0 && box.height > 0;
}

let memory = new Map();

/** Drops what `remembered` holds. Every query starts with this, since the page may have changed. */
export function forget() {
  memory = new Map();
}

/** @template K, T @param {(node: K) => T} compute @returns {(node: K) => T} cached until `forget` */
export function remembered(compute) {
  return (node) => {
    if (!memory.has(compute)) memory.set(compute, new Map());
    const known = memory.get(compute);
    if (!known.has(node)) known.set(node, compute(node));
    return known.get(node);
  };
}

/** @param {Node} node @returns {boolean} whether its text is never shown as text */
export function holdsNoText(node) {
  return ['script', 'noscript', 'style'].includes(node.localName) || Boolean(document.head?.contains(node));
}

/** @type {(node: Node) => string} all the text below a node, shadow trees included */
export const textOf = remembered((node) => {
  if (holdsNoText(node)) return '';
  if (node instanceof HTMLInputElement && ['submit', 'button', 'reset'].includes(node.type)) return node.value;
  let text = '';
  for (let child = node.firstChild; child; child = child.nextSibling) {
    if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
    else if (child.nodeType === Node.ELEMENT_NODE) text += textOf(child);
  }
  return node.shadowRoot ? text + textOf(node.shadowRoot) : text;
});

/** @param {Element} element @returns {string[]} each run of its own text nodes */
export function ownTexts(element) {
  if (element instanceof HTMLInputElement) return [textOf(element)];
  const runs = [''];
  for (const child of element.childNodes) {
    if (child.nodeType === Node.TEXT_NODE) runs[runs.length - 1] += child.nodeValue;
    else if (child.nodeType === Node.ELEMENT_NODE) runs.push('');
  }
  const filled = runs.filter(Boolean);
  return filled.length ? filled : [''];
}

/**
 * @typedef {{ text?: string, exact?: boolean, source?: string, flags?: string }} Pattern
 * @param {Pattern} pattern @param {(text: string) => string} tidy @returns {(text: string) => boolean}
 */
export function matcher(pattern, tidy = squash) {
  if (pattern.source !== undefined) {
    const regex = new RegExp(pattern.source, pattern.flags);
    return (text) => text.search(regex) >= 0;
  }
  const wanted = tidy(pattern.text);
  if (pattern.exact) return (text) => tidy(text) === wanted;
  return (text) => tidy(text).toLowerCase().includes(wanted.toLowerCase());
}

/** @param {Element} element @param {(text: string) => boolean} test @returns {boolean} */
export function isInnermostWithText(element, test) {
  if (holdsNoText(element) || !test(textOf(element))) return false;
  const inner = element.shadowRoot ? [...element.children, element.shadowRoot] : [...element.children];
  return !inner.some((child) => test(textOf(child)));
}

/** @param {Element} element @param {string | null} [content] @returns {string} a short tag for messages, which never shows a value */
export function preview(element, content = element.textContent) {
  const clip = (text) => (text.length > 40 ? `${text.slice(0, 39)}…` : text);
  const attributes = ['id', 'class', 'role', 'type', 'name', 'aria-label']
    .filter((name) => element.hasAttribute(name))
    .map((name) => ` ${name}="${clip(element.getAttribute(name))}"`);
  const text = clip(squash(content ?? ''));
  const tag = element.localName;
  return `<${tag}${attributes.join('')}>${text && `${text}</${tag}>`}`;
}

/** @param {Element} element @returns {string} a CSS selector for it within its own tree */
export function cssPath(element) {
  const id = element.id && `#${CSS.escape(element.id)}`;
  if (id && element.getRootNode().querySelectorAll(id).length === 1) return id;
  const tag = CSS.escape(element.localName);
  if (element === document.body || element === document.documentElement) return tag;
  const own = `${tag}:nth-child(${[...element.parentNode.children].indexOf(element) + 1})`;
  return element.parentElement ? `${cssPath(element.parentElement)} > ${own}` : own;
}
