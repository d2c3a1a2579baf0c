// The DOM in the form that Playwright's trace viewer draws: nested `[TAG, attributes, ...children]`.

import { takesPassword } from './actions.js';
import { isVisible } from './dom.js';

const MAX_SNAPSHOT_DEPTH = 400;
/** Encoding a picture holds up the page, so only so many are kept, and only so large. */
const [MAX_CANVASES, MAX_CANVAS_SIDE] = [6, 400];
let previousSnapshot;
let canvasesLeft;

/** @type {WeakMap<Element, string>} */
const frameIds = new WeakMap();

/** @param {string} id @param {Element} iframe */
export function nameFrame(id, iframe) {
  frameIds.set(iframe, id);
}

/** @param {Element} canvas @returns {string} a style that shows what it shows, since the viewer runs no scripts */
function canvasBackground(canvas) {
  if (!canvas.width || !canvas.height || !isVisible(canvas) || canvasesLeft-- <= 0) return '';
  const scale = Math.min(MAX_CANVAS_SIDE / Math.max(canvas.width, canvas.height), 1);
  const copy = document.createElement('canvas');
  [copy.width, copy.height] = [Math.ceil(canvas.width * scale), Math.ceil(canvas.height * scale)];
  try {
    copy.getContext('2d').drawImage(/** @type {HTMLCanvasElement} */ (canvas), 0, 0, copy.width, copy.height);
    return `background-image: url(${copy.toDataURL()}); background-size: 100% 100%`;
  } catch {
    // It holds another origin's pixels, which nobody may read.
    return '';
  }
}

/** @param {CSSStyleSheet} sheet @returns {string} */
function rulesOf(sheet) {
  return [...sheet.cssRules].map((rule) => rule.cssText).join('\n');
}

/** @param {Document | ShadowRoot} root @returns {any[]} */
function adoptedStyles(root) {
  return root.adoptedStyleSheets.map((sheet) => ['STYLE', {}, rulesOf(sheet)]);
}

/** @param {Element} element @returns {Record<string, string>} with the state that attributes do not show */
function snapshotAttributes(element) {
  const attributes = {};
  for (const { name, value } of element.attributes) {
    if (!name.startsWith('on') && name !== 'integrity' && name !== 'srcdoc') attributes[name] = value;
  }
  const tag = element.localName;
  if (tag === 'input' || tag === 'textarea') {
    const hidden = takesPassword(element);
    if (hidden) delete attributes.value;
    attributes.__playwright_value_ = hidden && element.value ? '{{password}}' : element.value;
    if (/^(checkbox|radio)$/.test(element.type)) attributes.__playwright_checked_ = String(element.checked);
  }
  if (tag === 'option') attributes.__playwright_selected_ = String(element.selected);
  if (tag === 'img') attributes.__playwright_current_src__ = element.currentSrc;
  if (tag === 'iframe' || tag === 'frame')
    attributes.src = frameIds.has(element) ? `/snapshot/${frameIds.get(element)}` : '';
  if (tag === 'canvas') attributes.style = `${attributes.style ?? ''};${canvasBackground(element)}`;
  if (element.hasAttribute('popover') && element.matches(':popover-open'))
    attributes.__playwright_popover_open_ = 'true';
  if (tag === 'dialog' && element.open) {
    attributes.__playwright_dialog_open_ = element.matches(':modal') ? 'modal' : 'true';
  }
  if (scrolled.has(element)) {
    attributes.__playwright_scroll_top_ = String(element.scrollTop);
    attributes.__playwright_scroll_left_ = String(element.scrollLeft);
  }
  return attributes;
}

// Reading every element's scroll position would cost more than the rest of the snapshot.
const scrolled = new WeakSet();

/** Starts noting which elements have scrolled. */
export function watchScrolling() {
  const note = ({ target }) => scrolled.add(target.scrollingElement ?? target);
  addEventListener('scroll', note, { capture: true, passive: true });
}

/** @param {Node} parent @param {number} depth @returns {any[]} */
function snapshotChildren(parent, depth) {
  const children = [];
  for (let node = parent.firstChild; node && depth < MAX_SNAPSHOT_DEPTH; node = node.nextSibling) {
    if (node.nodeType === Node.TEXT_NODE) children.push(node.data);
    if (!(node instanceof Element)) continue;
    if (!node.matches('script, noscript, meta[http-equiv], link[rel*=preload], link[rel=prefetch]')) {
      children.push(snapshotElement(node, depth + 1));
    }
  }
  return children;
}

/** @param {Element} element @param {number} depth @returns {any[]} */
function snapshotElement(element, depth) {
  /** @type {any[]} */
  const head = [element.nodeName, snapshotAttributes(element)];
  // Style libraries add rules to an empty element's sheet.
  if (element.localName === 'style' && element.sheet && !element.textContent.trim()) {
    return [...head, rulesOf(element.sheet)];
  }
  if (element === document.head) head.push(['BASE', { href: document.baseURI }]);
  const shadow = element.shadowRoot;
  if (shadow) {
    const inside = [...snapshotChildren(shadow, depth), ...adoptedStyles(shadow)];
    head.push(['template', { __playwright_shadow_root_: 'open' }, ...inside]);
  }
  return head.concat(snapshotChildren(element, depth), element === document.body ? adoptedStyles(document) : []);
}

/** @param {any[] | string} node @returns {number} by which a later snapshot can refer to this one's root */
function countNodes(node) {
  return Array.isArray(node) ? node.slice(2).reduce((sum, child) => sum + countNodes(child), 1) : 1;
}

/** @returns {Fields | null} null if the page is as it was the last time */
export function snapshotDom() {
  if (!document.documentElement || !innerWidth || !innerHeight) return null;
  canvasesLeft = MAX_CANVASES;
  const tree = snapshotElement(document.documentElement, 0);
  const html = JSON.stringify(tree);
  if (html === previousSnapshot) return null;
  previousSnapshot = html;
  const viewport = { width: innerWidth, height: innerHeight };
  return { html, nodes: countNodes(tree), doctype: document.doctype?.name, viewport };
}
