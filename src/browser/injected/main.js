// The entry points that diffproof calls. They live in an isolated world, out of the page's reach.

import { ACTIONS, NotYet, endAim, guardPresses, pointerArrived, prepareTyping, takesPassword } from './actions.js';
import { throughFrame } from './actions.js';
import { Refusal, descendants, forget } from './dom.js';
import { byRoleAndName, durableLocator } from './durable.js';
import { health, watchChanges } from './health.js';
import { outlineWithRefs } from './outline.js';
import { POSING } from './pose.js';
import { READERS } from './readers.js';
import { findAll, findOne, refs, refuseStale } from './selectors.js';
import { nameFrame, snapshotDom, watchScrolling } from './snapshot.js';

/** @param {import('./selectors.js').Query} query @param {boolean} acting @returns {Element} */
function demandOne(query, acting) {
  refuseStale(query, acting);
  const element = findOne(query);
  if (!element) throw new NotYet(`waiting for ${query.text}`);
  if (acting && !element.isConnected) throw new Refusal('Element is not attached to the DOM');
  return element;
}

/** @param {string} area @returns {{ name: string, value: string }[]} */
function itemsOf(area) {
  return Object.entries(globalThis[area]).map(([name, value]) => ({ name, value }));
}

/** @type {(() => Promise<boolean>) | undefined} */
let dragStarted;

/** @type {Record<string, (argument: any, root?: Element) => unknown>} */
const ENTRY_POINTS = {
  act: ({ query, name, argument }, root) =>
    ACTIONS[name](demandOne({ ...query, root }, name !== 'checkable'), argument),
  read: ({ query, name, argument }, root) => READERS[name](demandOne({ ...query, root }, false), argument),
  /** Reads from what matches now, without waiting. */
  probe({ query, name, argument, all }, root) {
    const found = all ? findAll({ ...query, root }) : [findOne({ ...query, root })].filter(Boolean);
    return Promise.all(found.map((element) => READERS[name](element, argument)));
  },
  throughFrame: (argument, frame) => throughFrame(frame, argument),
  /** A ref whose element has gone is still known by the role and name that it had. */
  durable({ query }, root) {
    const element = findOne({ ...query, root });
    const known = query.parts.length === 1 && refs.get(query.parts[0].ref);
    return element ? durableLocator(element) : known && byRoleAndName(known);
  },
  title: () => document.title,
  storage: () => ({
    origin: location.origin,
    localStorage: itemsOf('localStorage'),
    sessionStorage: itemsOf('sessionStorage'),
  }),
  restoreStorage(state) {
    for (const area of ['localStorage', 'sessionStorage']) {
      for (const { name, value } of state[area]) globalThis[area].setItem(name, value);
    }
  },
  geometry() {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    const [width, height] = [Math.max(scrollWidth, innerWidth), Math.max(scrollHeight, innerHeight)];
    return {
      view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
      whole: { x: 0, y: 0, width, height },
    };
  },
  pointerArrived,
  endAim,
  prepareTyping,
  outline: outlineWithRefs,
  snapshotDom,
  nameFrame,
  health,
  ...POSING,
  secrets: () => ({
    passwords: descendants(document, 'input')
      .filter(takesPassword)
      .map((input) => input.value),
    stored: [
      ...(origin === 'null' ? [] : [...itemsOf('localStorage'), ...itemsOf('sessionStorage')]),
      ...descendants(document, 'input')
        .filter((input) => input.type === 'hidden')
        .map(({ name, value }) => ({ name, value })),
    ],
  }),
  watchDrag() {
    let start;
    const note = (event) => (start = event);
    addEventListener('dragstart', note, { capture: true, once: true });
    dragStarted = () =>
      new Promise((resolve) => setTimeout(resolve)).then(() => {
        removeEventListener('dragstart', note, true);
        return Boolean(start) && !start.defaultPrevented;
      });
  },
  dragStarted: () => dragStarted?.() ?? false,
  setContent(html) {
    document.open();
    // That removed the guard, which must come before the new content's listeners.
    guardPresses();
    document.write(html);
    document.close();
  },
};

/** @param {Error} error @returns {Fields} */
function explain(error) {
  return error instanceof NotYet ? { notYet: error.message } : { refused: error.message };
}

globalThis.diffproof = {
  /** @param {string} name @param {unknown} argument @param {Element} [root] @returns {Fields | Promise<Fields>} */
  call(name, argument, root) {
    forget();
    const done = (value) => ({ done: value ?? null });
    try {
      const result = ENTRY_POINTS[name](argument, root);
      return result instanceof Promise ? result.then(done, explain) : done(result);
    } catch (error) {
      return explain(error);
    }
  },
  /** @param {{ query: import('./selectors.js').Query, which: string }} wanted @param {Element} [root] @returns {Element | Element[] | string} or JSON that says why not */
  elements({ query, which }, root) {
    forget();
    try {
      if (which === 'all') return findAll({ ...query, root });
      return which === 'one' ? demandOne({ ...query, root }, false) : (findOne({ ...query, root }) ?? []);
    } catch (error) {
      return JSON.stringify(explain(error));
    }
  },
};

guardPresses();
watchChanges();
watchScrolling();
