// Pages, kept in step with the browser's own by the state that diffproof sends.

import { changedLines, renderAria } from './aria.js';
import { BINDING_METHODS } from './bindings.js';
import { SCREENSHOT_OPTIONS, takeScreenshot } from './elements.js';
import { Emitter } from './events.js';
import { Frame, NAVIGATES, addFrameMethods, loadState, navigate } from './frame.js';
import { routeFromHAR } from './har.js';
import { settings } from './host.js';
import { Keyboard, Mouse, Touchscreen } from './input.js';
import { SOURCE } from './inspect.js';
import { ROUTING_METHODS, checkHeaders } from './network.js';
import { OVERLAY_METHODS, despiteOverlays } from './overlays.js';
import { routeWebSocket } from './sockets.js';
import { WebStorage } from './storage.js';
import { action, checkChoice, checkType, define, read, setup, unsupported } from './tasks.js';
import { urlMatcher } from './urls.js';
import { updateWorkers } from './workers.js';

/** What a page and a context have in common. */
export class Scope extends Emitter {
  _routes = [];
  _socketRoutes = [];
  _bindings = new Map();
  _closed = false;

  isClosed() {
    return this._closed;
  }
  setDefaultTimeout(timeout) {
    this._defaultTimeout = timeout;
  }
  setDefaultNavigationTimeout(timeout) {
    this._navigationTimeout = timeout;
  }

  /** @param {boolean} [navigates] @returns {number | undefined} */
  _timeout(navigates) {
    return (
      (navigates ? this._navigationTimeout : undefined) ?? this._defaultTimeout ?? this._context?._timeout(navigates)
    );
  }
}

/** @param {import('./tasks.js').Task} task @param {Scope} scope @param {Fields} emulation */
export async function emulate(task, scope, emulation) {
  await task.ask(scope._op({ emulate: emulation }));
}

/** @type {Record<string, import('./tasks.js').Method>} */
export const SCOPE_METHODS = {
  ...ROUTING_METHODS,
  ...BINDING_METHODS,
  routeFromHAR,
  routeWebSocket,
  setExtraHTTPHeaders: setup(1, '', async (task, scope, headers) => {
    scope._headers = checkHeaders(headers);
    // A page sends its context's headers as well as its own.
    for (const each of [scope, ...(scope.pages?.().filter((page) => page._headers) ?? [])]) {
      await emulate(task, each, { extraHTTPHeaders: { ...each._context?._headers, ...each._headers } });
    }
  }),
};

/** The page's events that its context announces too, and under which names. */
const ON_CONTEXT = { close: 'pageclose', load: 'pageload' };
for (const name of ['download', 'frameattached', 'framedetached', 'framenavigated']) ON_CONTEXT[name] = name;

/** The methods that look back on events. Sending those has a cost, which only a script that names the method pays. */
const HISTORIES = { consoleMessages: 'console', pageErrors: 'pageerror', requests: 'request' };
const MAX_HISTORY = 200;

/** @returns {string[]} the events that this script may look back on */
export function rememberedEvents() {
  return Object.keys(HISTORIES).flatMap((method) => (settings.source.includes(`.${method}(`) ? HISTORIES[method] : []));
}

/** @param {string} event @returns {import('./tasks.js').Method} */
function lookingBack(event) {
  return read(0, 'filter', async (task, page, { filter = event === 'request' ? 'all' : 'since-navigation' }) => {
    checkChoice(filter, 'all|since-navigation', 'filter');
    if (!rememberedEvents().includes(event)) throw new Error('a call by a computed name is not supported');
    // Whatever the page has said so far arrives before this answer.
    await task.ask(page._main._op('title'));
    return page._history[event]
      .filter((it) => filter === 'all' || it.document === page._documents)
      .map((it) => it.value);
  });
}

export class Page extends Scope {
  _events = `close console crash dialog domcontentloaded download filechooser frameattached framedetached
    framenavigated load pageerror popup request requestfailed requestfinished response websocket worker`;
  _api = 'page';
  _workers = new Map();
  /** The latest of each event in `HISTORIES`, with the document that it came in. */
  _history = { console: [], pageerror: [], request: [] };
  _documents = 0;
  localStorage = new WebStorage(this, 'localStorage');
  sessionStorage = new WebStorage(this, 'sessionStorage');
  /** @type {Map<string, Frame>} */
  _frames = new Map();
  _page = this;
  _overlays = [];
  keyboard = new Keyboard(this);
  mouse = new Mouse(this);
  touchscreen = new Touchscreen(this);

  /** @param {import('./context.js').BrowserContext} context @param {number} id */
  constructor(context, id) {
    super();
    Object.assign(this, { _context: context, _id: id, request: context.request, clock: context.clock });
  }

  /** diffproof swaps this mark for the page's name in a replay. */
  get [SOURCE]() {
    return `\x01${this._id}\x01`;
  }
  get _frame() {
    return this._main;
  }
  get _path() {
    return this._main._path;
  }
  get _baseUrl() {
    return this._context._baseUrl;
  }
  _op(op) {
    return { page: [this._id, op] };
  }
  _guard(task, act) {
    return this._overlays.length ? despiteOverlays(task, this, act) : act();
  }
  _frameById(id) {
    return this._frames.get(id) ?? null;
  }
  context() {
    return this._context;
  }
  mainFrame() {
    return this._main;
  }
  frames() {
    return [...this._frames.values()];
  }
  url() {
    return this._main.url();
  }
  viewportSize() {
    return this._viewport;
  }
  workers() {
    return [...this._workers.values()];
  }
  video() {
    return null;
  }
  getByRef(ref) {
    return this.locator(`aria-ref=${ref}`);
  }
  async ariaSnapshot({ mode = 'default', ...options } = {}) {
    const isForAI = checkChoice(mode, 'ai|default', 'mode') === 'ai';
    return isForAI ? (await this.snapshotForAI(options)).full : this.locator('body').ariaSnapshot(options);
  }
  async opener() {
    return this._opener?._closed ? null : this._opener;
  }

  /** @param {string | { name?: string, url?: any }} wanted @returns {Frame | null} */
  frame(wanted) {
    const { name, url } = typeof wanted === 'string' ? { name: wanted } : wanted;
    const matches = urlMatcher(url, this._baseUrl);
    return this.frames().find((frame) => (name ? frame._name === name : matches(frame._url))) ?? null;
  }

  /** @param {string} event @param {unknown} value @returns {boolean} */
  _emit(event, value) {
    const history = this._history[event];
    if (history?.push({ value, document: this._documents }) > MAX_HISTORY) history.shift();
    if (event in ON_CONTEXT) this._context._emit(ON_CONTEXT[event], value);
    return super._emit(event, value);
  }

  /** @param {{ frames: Fields[], viewport: Fields, workers: Record<string, string> }} state */
  _update({ frames, viewport, workers }) {
    this._viewport = viewport;
    updateWorkers(this, workers);
    for (const frame of this.frames().filter(({ _id }) => !frames.some(({ id }) => id === _id))) {
      frame._detached = true;
      this._frames.delete(frame._id);
      this._emit('framedetached', frame);
    }
    for (const { id, parent, name, url } of frames) {
      const isNew = !this._frames.has(id);
      if (isNew) this._frames.set(id, new Frame(this, id));
      const frame = Object.assign(this._frames.get(id), { _parent: parent, _name: name, _url: url });
      if (!parent) this._main = frame;
      if (isNew) this._emit('frameattached', frame);
    }
  }
}

/** @param {(until: string) => Fields} op @returns {import('./tasks.js').Method} */
function moving(op) {
  return action(
    0,
    'timeout waitUntil',
    (task, page, { waitUntil }) => navigate(task, page._main, op(loadState(waitUntil))),
    NAVIGATES,
  );
}

/** @param {'request' | 'response'} event @returns {import('./tasks.js').Method} */
function waitingFor(event) {
  return read(1, 'timeout', (task, page, wanted) => {
    const matches = typeof wanted === 'function' ? undefined : urlMatcher(wanted, page._baseUrl);
    task.log.push(`waiting for a ${event}${matches ? ` for ${wanted}` : ''}`);
    return page._next(task, event, matches ? (message) => matches(message.url()) : wanted);
  });
}

/** @param {import('./tasks.js').Task} task @param {Page} page @param {{ track?: string, depth?: number }} options @returns {Promise<Fields>} */
async function snapshotForAI(task, page, { track, depth }) {
  const outlines = await task.ask(page._op('outline'));
  const graft = (node) => {
    const inner = node.role === 'iframe' && outlines[node.ref];
    if (inner) node.children = JSON.parse(inner).children;
    node.children?.forEach(graft);
    return node;
  };
  const full = renderAria(graft(JSON.parse(outlines.main)), depth);
  const previous =
    track === undefined ? null : await task.ask(page._op({ remember: { key: String(track), text: full } }));
  const snapshot = previous === null ? { full } : { full, incremental: changedLines(previous, full) };
  return Object.defineProperty(snapshot, 'toString', { value: () => full });
}

addFrameMethods(Page, 'page');
define(Page, 'page', {
  ...SCOPE_METHODS,
  ...OVERLAY_METHODS,
  reload: moving((until) => ({ travel: { by: 0, until } })),
  goBack: moving((until) => ({ travel: { by: -1, until } })),
  goForward: moving((until) => ({ travel: { by: 1, until } })),
  waitForRequest: waitingFor('request'),
  waitForResponse: waitingFor('response'),
  ...Object.fromEntries(Object.entries(HISTORIES).map(([method, event]) => [method, lookingBack(event)])),
  clearConsoleMessages: read(0, '', (_, page) => void (page._history.console = [])),
  clearPageErrors: read(0, '', (_, page) => void (page._history.pageerror = [])),
  snapshotForAI: read(0, 'depth timeout track', snapshotForAI),
  screenshot: read(0, `${SCREENSHOT_OPTIONS} clip fullPage`, takeScreenshot),
  bringToFront: setup(0, '', async (task, page) => void (await task.ask(page._op('bringToFront')))),
  close: setup(0, 'reason runBeforeUnload', async (task, page, { runBeforeUnload = false }) => {
    if (!page._closed) await task.ask(page._op({ close: { runBeforeUnload } }));
  }),
  setViewportSize: action(1, '', (task, page, { width, height }) =>
    emulate(task, page, {
      viewport: { width: checkType(width, 'number', 'width'), height: checkType(height, 'number', 'height') },
    }),
  ),
  emulateMedia: action(0, 'colorScheme contrast forcedColors media reducedMotion', (task, page, options) => {
    // Null turns an emulation off, which the browser spells as an empty value.
    const given = Object.entries(options).map(([name, value]) => [name, value === null ? '' : value]);
    return emulate(task, page, Object.fromEntries(given));
  }),
});
unsupported(
  Page.prototype,
  'page',
  'ariaSnapshotJSON cancelPickLocator coverage hideHighlight pause pdf pickLocator requestGC screencast',
);
