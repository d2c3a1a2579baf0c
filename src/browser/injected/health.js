// What the built-in checks ask of a page: has it settled, is it blank, does it overflow?

import { descendants, isTextVisible, isVisible, preview, squash } from './dom.js';
import { nameOf } from './names.js';
import { isCountdown } from './roles.js';

const BUSY_ROLES = '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])';
const BUSY_MARKS = `${BUSY_ROLES}, [class*=spinner i], [id*=spinner i], [class*=skeleton i], [class~=loader i],
  [class~=loading i], [id=loading i], [class*=animate-spin], [data-testid*=loading i], [aria-label^=loading i]`;
const BUSY_TEXT = /^(loading|please wait|fetching)\b[\w ]{0,24}(…|\.{3})$|^(loading|please wait)$/i;
const DEV_SERVER_DELAY = 500;

let changedAt = 0;

/** Starts noting when content comes, goes or changes. Attributes are left out: animations change them for ever. */
export function watchChanges() {
  const observer = new MutationObserver(() => {
    changedAt = performance.now();
  });
  observer.observe(document, { childList: true, characterData: true, subtree: true });
}

/** @returns {Text[]} the texts that a user can see */
function shownTexts() {
  const shadows = descendants(document).map((element) => element.shadowRoot);
  const texts = [];
  for (const root of [document.body ?? document, ...shadows.filter(Boolean)]) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      if (walker.currentNode.data.trim()) texts.push(walker.currentNode);
    }
  }
  return texts;
}

/** @param {Text} text @returns {boolean} */
function isShown(text) {
  return isTextVisible(text) && (!text.parentElement || getComputedStyle(text.parentElement).visibility === 'visible');
}

/** @param {Text[]} texts @returns {Element[]} whatever says that the page is still loading */
function busySigns(texts) {
  // A number field or a whole page may have such a class too, but holds controls or much text.
  const isBare = (element) => element.textContent.trim().length < 60 && !element.querySelector('input, button, a');
  const marked = descendants(document, BUSY_MARKS).filter(
    (element) => element.matches(BUSY_ROLES) || (!element.matches('html, body, input, button, a') && isBare(element)),
  );
  const worded = texts.filter((text) => text.length < 200 && BUSY_TEXT.test(squash(text.data)));
  return [...marked.filter((element) => !isCountdown(element)), ...worded.map((text) => text.parentElement)].filter(
    (element) =>
      element && isVisible(element) && element.checkVisibility({ opacityProperty: true }) && isOnScreen(element),
  );
}

/** @param {Element} element @returns {boolean} a loader further down waits for a scroll, not for time */
function isOnScreen(element) {
  const box = element.getBoundingClientRect();
  return box.bottom > 0 && box.top < innerHeight;
}

/** @param {Element} sign @returns {boolean} */
function isSurelyBusy(sign) {
  // A bare bar may be an upload's that has not begun. It counts if it says so, or stands in for the main content.
  if (sign.matches('progress:not([aria-busy=true])')) {
    const label = [nameOf(sign), sign.textContent, sign.parentElement?.textContent ?? ''].map(squash);
    return label.some((text) => BUSY_TEXT.test(text)) || sign.closest('main, [role=main]')?.innerText.trim() === '';
  }
  const spins = sign.getAnimations({ subtree: true }).some((animation) => animation.playState === 'running');
  return spins || sign.matches(BUSY_ROLES) || BUSY_TEXT.test(squash(sign.textContent));
}

/** @returns {string | null} the element that makes the page scroll sideways */
function overflowingElement() {
  const root = document.scrollingElement;
  if (!root || root.scrollWidth <= root.clientWidth + 1) return null;
  const clips = (element) => element && /hidden|clip/.test(getComputedStyle(element).overflowX);
  if (clips(document.documentElement) || clips(document.body)) return null;
  const reach = (element) => element.getBoundingClientRect().right + scrollX;
  const culprit = descendants(document.body ?? document).find(
    (element) => reach(element) > root.clientWidth + 1 && reach(element) <= root.scrollWidth + 1,
  );
  return `${preview(culprit ?? root)} makes the page ${root.scrollWidth}px wide in a ${root.clientWidth}px window`;
}

/** @returns {Promise<boolean>} whether the page draws a frame and then runs out of work, within a second */
function comesToRest() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestIdleCallback(() => resolve(true)));
    setTimeout(() => resolve(false), 1000);
  });
}

/** @returns {string | null} what a development server's error screen says, if one covers the page */
function errorScreen() {
  const vite = document.querySelector('vite-error-overlay');
  const webpack = document.querySelector('#webpack-dev-server-client-overlay');
  const root = vite?.shadowRoot ?? webpack?.contentDocument?.body;
  if (!root) return vite && 'an error';
  const said = root.querySelector('.message-body, #message-content')?.textContent ?? root.innerText ?? '';
  // webpack shows its warnings in the same way.
  return !vite && !/error/i.test(said) ? null : squash(said).slice(0, 500) || 'an error';
}

/** @returns {boolean} whether Vite may yet send an error, as it does over its socket a moment after the page */
function awaitsDevServer() {
  const parsedAt = performance.timing.domContentLoadedEventEnd || Date.now();
  return Date.now() - parsedAt < DEV_SERVER_DELAY && Boolean(document.querySelector('script[src$="/@vite/client"]'));
}

/** @returns {boolean} */
function hasServiceWorker() {
  // A sandboxed document throws when it is asked.
  return origin !== 'null' && Boolean(navigator.serviceWorker?.controller);
}

/** @returns {Promise<Fields>} what `Health` in `settle.rs` describes */
export async function health() {
  const idle = await comesToRest();
  const texts = shownTexts();
  const busy = busySigns(texts);
  const isContent = (node) => !busy.some((sign) => sign.contains(node));
  const media = 'img, svg, canvas, video, iframe, embed, object, input, select, textarea, button';
  const hasContent =
    texts.some((text) => isContent(text) && isShown(text)) ||
    descendants(document, media).some((element) => isContent(element) && isVisible(element));
  return {
    quietFor: document.readyState === 'loading' || awaitsDevServer() ? 0 : performance.now() - changedAt,
    idle,
    hasWorker: hasServiceWorker(),
    busy: busy.length ? preview(busy[0]) : null,
    surelyBusy: busy.some(isSurelyBusy),
    blank: !hasContent,
    overflow: overflowingElement(),
    errorScreen: errorScreen(),
  };
}
