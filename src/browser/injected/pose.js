// Holding a page still for a picture that can be compared, and reading what else is compared with it.
// Nothing here finishes an animation or touches the DOM, so the page goes on as if it had not been asked.

import { descendants, forget, isVisible, parentOf, preview, squash } from './dom.js';
import { ariaTree } from './outline.js';
import { isCountdown, maskedElements } from './roles.js';

/** @typedef {{ kind: string, path: string, text: string, element: string, pixels: number }} LayoutFault */

/** They move by themselves, and cannot be held. */
const ALWAYS_MOVING = 'video, marquee, progress:not([value]), img[src*=".gif" i]';
/** What development servers draw over the app. */
const DEV_TOOLS = 'nextjs-portal, astro-dev-toolbar, #nuxt-devtools-container, #__vue-devtools-container__';
const AWAITED_ANIMATION_MS = 300;
/** At a rate of 0, Chromium goes on drawing a transform or an opacity as it last was. `pause` would override the CSS. */
const CRAWL = 1e-6;
const LONGEST_POSE_MS = 5000;
/** More than an animation crawls in the longest pose, and too little to shift a letter. */
const LAST_MS = 0.01;
const MAX_OUTLINE_LINES = 5000;
const MAX_LAYOUT_FAULTS = 100;

/** @type {(() => void)[]} */
let releases = [];

/** @returns {Animation[]} */
function runningAnimations() {
  const roots = [document, ...descendants(document).flatMap((element) => element.shadowRoot ?? [])];
  const all = roots.flatMap((root) => root.getAnimations());
  return all.filter((it) => it.playState === 'running' && it.playbackRate && it.timeline === document.timeline);
}

/** @returns {Element[]} */
function restlessElements() {
  // A page starts and pauses a countdown as toasts come in and the pointer passes.
  const countdowns = descendants(document, '[role=progressbar]').filter(isCountdown);
  return [...descendants(document, ALWAYS_MOVING), ...countdowns];
}

/** @param {string[]} masks @returns {boolean} whether an animation that shows has begun since the freeze */
function hasThawed(masks) {
  const unseen = [DEV_TOOLS, ...masks.filter(isSelector)].flatMap((selector) => descendants(document, selector));
  const excused = new Set([...restlessElements(), ...unseen]);
  const isExcused = (element) => Boolean(element) && (excused.has(element) || isExcused(parentOf(element)));
  const shows = (/** @type {KeyframeEffect} */ effect) => !isExcused(effect.target);
  return runningAnimations().some((it) => it.playbackRate !== CRAWL && shows(/** @type {KeyframeEffect} */ (it.effect)));
}

/** Lets what is about to end do so, for a moment at most. @returns {Promise<unknown>} */
function lastMovements() {
  const remaining = (it) => Number(it.effect.getComputedTiming().endTime) - Number(it.currentTime);
  const ending = runningAnimations().filter((animation) => remaining(animation) <= AWAITED_ANIMATION_MS);
  const loading = [...document.images].filter((image) => !image.complete).map((image) => image.decode());
  const ended = Promise.allSettled([document.fonts.ready, ...loading, ...ending.map((it) => it.finished)]);
  return Promise.race([ended, new Promise((resolve) => setTimeout(resolve, AWAITED_ANIMATION_MS))]);
}

/** An endless animation is held at its start, and any other just before its end. */
function freeze() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`:focus { caret-color: transparent !important } ${DEV_TOOLS} { display: none !important }`);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  releases.push(() => (document.adoptedStyleSheets = document.adoptedStyleSheets.filter((it) => it !== sheet)));
  for (const animation of runningAnimations()) {
    const { playbackRate, currentTime } = animation;
    const end = Number(animation.effect.getComputedTiming().endTime);
    const held = end === Infinity ? 0 : Math.max(0, end - LAST_MS);
    Object.assign(animation, { playbackRate: CRAWL, currentTime: held });
    releases.push(() => {
      if (animation.playState !== 'idle') Object.assign(animation, { currentTime, playbackRate });
    });
  }
  for (const svg of document.querySelectorAll('svg')) {
    if (svg.animationsPaused() || !svg.querySelector('animate, animateTransform, animateMotion')) continue;
    const time = svg.getCurrentTime();
    svg.pauseAnimations();
    svg.setCurrentTime(0);
    releases.push(() => {
      svg.setCurrentTime(time);
      svg.unpauseAnimations();
    });
  }
}

/** @param {string} selector @returns {boolean} */
function isSelector(selector) {
  try {
    new DocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/** @param {import('./outline.js').AriaNode | string} node @param {string} indent @returns {string[]} */
function outlineLines(node, indent) {
  if (typeof node === 'string') return [`${indent}${JSON.stringify(node)}`];
  const states = Object.entries(node.states).filter(([, value]) => value !== false);
  const line = [
    node.role,
    node.name && JSON.stringify(node.name),
    ...states.map(([state, value]) => (value === true ? `[${state}]` : `[${state}=${value}]`)),
    node.props.url && `→ ${node.props.url}`,
  ];
  const own = indent + line.filter(Boolean).join(' ');
  const [only, ...others] = node.children;
  if (typeof only === 'string' && !others.length) return [`${own}: ${only}`];
  return [own, ...node.children.flatMap((child) => outlineLines(child, `${indent}  `))];
}

/** @param {Element} element @returns {boolean} */
function isMasked(element) {
  return Boolean(element) && (maskedElements.has(element) || isMasked(parentOf(element)));
}

/** @param {string} kind @param {Element} element @param {number} pixels @returns {LayoutFault} */
function layoutFault(kind, element, pixels) {
  let path = '';
  for (let node = element; node; node = parentOf(node)) path = `/${node.localName}${path}`;
  const text = squash(element.textContent).slice(0, 80);
  return { kind, path, text, element: preview(element, element.innerText), pixels: Math.round(pixels) };
}

/**
 * The box that decides how much of an element shows: the window's, unless something on the way scrolls or clips.
 * @param {Element | null} element @returns {{ element?: Element, box: DOMRect, scrolls: boolean }}
 */
function frameAround(element) {
  const hides = (node) => /hidden|clip/.test(getComputedStyle(node).overflowX);
  for (; element && !element.matches('html, body'); element = parentOf(element)) {
    const { overflowX, display } = getComputedStyle(element);
    if (overflowX !== 'visible' && !/^(inline|contents)$/.test(display)) {
      return { element, box: element.getBoundingClientRect(), scrolls: !hides(element) };
    }
  }
  const box = new DOMRect(-scrollX, -1e7, document.documentElement.clientWidth, 2e7);
  return { box, scrolls: ![document.documentElement, document.body].some(hides) };
}

/** @param {Element} element @returns {number} how much of its own text, or of it if it is a control, is cut off */
function clippedPixels(element) {
  const isControl = element.matches('input, select, textarea');
  const texts = [...element.childNodes].filter((node) => node instanceof Text && node.data.trim());
  if (!isControl && !texts.length) return 0;
  const { box, scrolls, element: clipper } = frameAround(isControl ? parentOf(element) : element);
  // A box this small hides its text on purpose.
  if (scrolls || box.width <= 2 || box.height <= 2) return 0;
  const range = new Range();
  if (!isControl) {
    range.setStartBefore(texts[0]);
    range.setEndAfter(texts.at(-1));
  }
  const own = (isControl ? element : range).getBoundingClientRect();
  const isPartlyShown = own.left < box.right && own.right > box.left && own.top < box.bottom && own.bottom > box.top;
  const clipsBelow = clipper && /hidden|clip/.test(getComputedStyle(clipper).overflowY);
  // A line's box is a little taller than its letters.
  const below = clipsBelow && own.bottom - box.bottom > 6 ? own.bottom - box.bottom : 0;
  return isPartlyShown ? Math.max(own.right - box.right, box.left - own.left, below) : 0;
}

/** @returns {LayoutFault[]} the outermost elements that make the page scroll sideways, and those that are cut off */
function layoutFaults() {
  const { clientWidth, scrollWidth } = document.scrollingElement ?? document.documentElement;
  const shown = descendants(document.body ?? document).filter((it) => isVisible(it) && !isMasked(it));
  const excess = (element) => {
    const { left, right } = element.getBoundingClientRect();
    const spills = !element.childElementCount && getComputedStyle(element).overflowX === 'visible';
    const end = Math.max(right, spills ? left + element.scrollWidth : 0);
    return Math.max(end + scrollX - clientWidth, document.dir === 'rtl' ? -left - scrollX : 0);
  };
  const sticksOut = (element) => {
    const frame = excess(element) > 1 && frameAround(parentOf(element));
    return frame && frame.scrolls && !frame.element && getComputedStyle(element).position !== 'fixed';
  };
  const wide = new Set(scrollWidth > clientWidth + 1 ? shown.filter(sticksOut) : []);
  const clipped = shown.map((element) => ({ element, pixels: clippedPixels(element) }));
  return [
    ...[...wide].filter((it) => !wide.has(parentOf(it))).map((it) => layoutFault('overflows', it, excess(it))),
    ...clipped.filter((it) => it.pixels > 2).map((it) => layoutFault('is clipped', it.element, it.pixels)),
  ].slice(0, MAX_LAYOUT_FAULTS);
}

/** @param {{ masks: string[], layout: boolean }} wanted @returns {object} */
function readPose({ masks, layout }) {
  forget();
  const masked = masks.filter(isSelector).flatMap((selector) => descendants(document, selector));
  const boxOf = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x, y, width, height };
  };
  masked.forEach((element) => maskedElements.add(element));
  try {
    const tree = ariaTree(document.body ?? document.documentElement);
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    return {
      outline: tree.children.flatMap((child) => outlineLines(child, '')).slice(0, MAX_OUTLINE_LINES),
      masks: [...masked, ...restlessElements()].map(boxOf).filter((box) => box.width && box.height),
      bad_masks: masks.filter((selector) => !isSelector(selector)),
      layout: layout ? layoutFaults() : [],
      scroll: [scrollX, scrollY],
      size: [Math.max(scrollWidth, innerWidth), Math.max(scrollHeight, innerHeight)],
      window: [innerWidth, innerHeight],
    };
  } finally {
    maskedElements.clear();
    forget();
  }
}

function release() {
  releases.forEach((undo) => undo());
  releases = [];
}

export const POSING = {
  /** The whole page is drawn from its top, so that what is fixed to the window is always in one place. */
  async toTop() {
    scrollTo({ top: 0, left: 0, behavior: 'instant' });
    // The page hears of the scroll, and of a new size, before its next frame.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  },
  async pose(wanted) {
    release();
    await lastMovements();
    freeze();
    // In case diffproof gives up on the picture, the page does not stay frozen.
    const timer = setTimeout(release, LONGEST_POSE_MS);
    releases.push(() => clearTimeout(timer));
    return readPose(wanted);
  },
  /** Gives null if the pose had already lapsed, or something moved in it. */
  endPose(wanted) {
    const pose = releases.length && !hasThawed(wanted.masks) ? readPose({ ...wanted, layout: false }) : null;
    release();
    return pose;
  },
};
