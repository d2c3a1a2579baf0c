// Frames. A page passes these calls on to its main frame.

import { DRAG_OPTIONS, ELEMENT_METHODS, drag } from './elements.js';
import { readFile } from './files.js';
import { evaluateIn, handleFrom, untilTruthy } from './handles.js';
import { sleep } from './host.js';
import { SOURCE, callSource, quote } from './inspect.js';
import { SELECTOR_METHODS, addFinders, addSelectorMethods, looseLocator, startOf } from './locator.js';
import { requestFrom } from './network.js';
import { ApiObject, action, checkChoice, checkType, define, read, script, setup, unsupported, wait } from './tasks.js';
import { resolveUrl, urlMatcher } from './urls.js';

export class Frame extends ApiObject {
  /** @param {import('./page.js').Page} page @param {string} id */
  constructor(page, id) {
    super();
    Object.assign(this, { _page: page, _id: id, _frame: this, _path: startOf(this), _detached: false });
  }

  get [SOURCE]() {
    if (!this._parent) return this._page[SOURCE];
    const by = this._name
      ? quote(this._name)
      : `{ url: (url) => url.pathname === ${quote(new URL(this._url).pathname)} }`;
    return `${this._page[SOURCE]}.frame(${by})`;
  }

  _op(op) {
    return { frame: [this._page._id, this._id, op] };
  }
  page() {
    return this._page;
  }
  url() {
    return this._url;
  }
  name() {
    return this._name;
  }
  isDetached() {
    return this._detached;
  }
  parentFrame() {
    return this._page._frameById(this._parent);
  }
  childFrames() {
    return this._page.frames().filter((frame) => frame._parent === this._id);
  }
}

/** @param {string} [state] @returns {string} */
export function loadState(state = 'load') {
  return checkChoice(state, 'load|domcontentloaded|networkidle|commit', 'waitUntil');
}

/** @param {import('./tasks.js').Task} task @param {Frame} frame @param {Fields} op @returns {Promise<Fields | null>} the response */
export async function navigate(task, frame, op) {
  return requestFrom(frame._page, await task.ask(frame._op(op)))?.existingResponse() ?? null;
}

/** @param {import('./tasks.js').Task} task @param {Frame} frame @param {{ url?: any, waitUntil?: string }} options @returns {Promise<Fields | null>} */
async function nextNavigation(task, frame, { url, waitUntil }) {
  const matches = urlMatcher(url, frame._page._baseUrl);
  const state = loadState(waitUntil);
  task.log.push(`waiting for navigation${url ? ` to ${url}` : ''} until "${state}"`);
  await frame._page._next(task, 'framenavigated', (other) => other === frame && matches(frame._url));
  const response = await navigate(task, frame, { waitForLoad: state });
  return frame._newDocument ? response : null;
}

/** Runs in the page. @param {{ tag: string, url?: string, content?: string, type?: string }} what @returns {Promise<Element>} */
function addTagInPage({ tag, url, content, type }) {
  const { document } = globalThis;
  const element = document.createElement(tag === 'style' && url ? 'link' : tag);
  if (type || !url) element.type = type ?? (tag === 'style' ? 'text/css' : 'text/javascript');
  if (url) Object.assign(element, tag === 'style' ? { rel: 'stylesheet', href: url } : { src: url });
  else element.textContent = content;
  return new Promise((resolve, reject) => {
    element.onload = () => resolve(element);
    element.onerror = () => reject(new Error(`Failed to load ${url ?? tag}`));
    document.head.append(element);
    if (!url) resolve(element);
  });
}

/** @param {'script' | 'style'} tag @returns {import('./tasks.js').Method} */
function tagAdder(tag) {
  return setup(0, 'content path type url', async (task, { _frame }, { path, ...options }) => {
    const content = path ? await readFile(path) : options.content;
    if (content === undefined && !options.url)
      throw new Error('Provide an object with a `url`, `path` or `content` property');
    return evaluateIn(task, _frame, addTagInPage, [{ ...options, tag, content }], true);
  });
}

/** Runs in the page. @returns {string} */
function contentInPage() {
  const { document, XMLSerializer } = globalThis;
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
  return doctype + (document.documentElement?.outerHTML ?? '');
}

export const NAVIGATES = { navigates: true };

/** @type {Record<string, import('./tasks.js').Method>} each subject has a `_frame` */
const FRAME_METHODS = {
  goto: action(
    1,
    'referer timeout waitUntil',
    (task, { _frame }, url, { waitUntil, referer }) => {
      const absolute = resolveUrl(checkType(url, 'string', 'url'), _frame._page._baseUrl);
      return navigate(task, _frame, { goto: { url: absolute, until: loadState(waitUntil), referer } });
    },
    NAVIGATES,
  ),
  setContent: action(
    1,
    'timeout waitUntil',
    async (task, { _frame }, html, { waitUntil }) => {
      await task.ask(
        _frame._op({ setContent: { html: checkType(html, 'string', 'html'), until: loadState(waitUntil) } }),
      );
    },
    NAVIGATES,
  ),
  waitForLoadState: wait(
    1,
    'timeout',
    async (task, { _frame }, state) => {
      await task.ask(_frame._op({ waitForLoad: loadState(state) }));
    },
    NAVIGATES,
  ),
  waitForNavigation: read(
    0,
    'timeout url waitUntil',
    (task, { _frame }, options) => nextNavigation(task, _frame, options),
    NAVIGATES,
  ),
  waitForURL: wait(
    1,
    'timeout waitUntil',
    async (task, { _frame }, url, { waitUntil }) => {
      if (urlMatcher(url, _frame._page._baseUrl)(_frame._url))
        await task.ask(_frame._op({ waitForLoad: loadState(waitUntil) }));
      else await nextNavigation(task, _frame, { url, waitUntil });
    },
    NAVIGATES,
  ),
  waitForTimeout: wait(1, '', (_task, _subject, delay) => sleep(checkType(delay, 'number', 'timeout'))),
  waitForFunction: wait(2, 'polling timeout', (task, { _frame }, code, value, { polling }) =>
    untilTruthy(task, () => evaluateIn(task, _frame, code, [value], true), polling),
  ),
  evaluate: script(2, '', (task, { _frame }, code, value) => evaluateIn(task, _frame, code, [value])),
  evaluateHandle: read(2, '', (task, { _frame }, code, value) => evaluateIn(task, _frame, code, [value], true)),
  title: read(0, '', (task, { _frame }) => (_frame._detached ? '' : task.ask(_frame._op('title')))),
  content: read(0, '', (task, { _frame }) => evaluateIn(task, _frame, contentInPage, [])),
  addScriptTag: tagAdder('script'),
  addStyleTag: tagAdder('style'),
  dragAndDrop: action(2, `${DRAG_OPTIONS} strict`, (task, { _path }, from, to, options) => {
    task.source = (own) => `${own}.${callSource('dragAndDrop', [from, to, options])}`;
    return drag(task, looseLocator(_path, from, options), looseLocator(_path, to, options), options);
  }),
};

/** @param {Function} owner `Frame` or `Page` @param {string} api */
export function addFrameMethods(owner, api) {
  addFinders(owner);
  addSelectorMethods(owner, api, { ...ELEMENT_METHODS, ...SELECTOR_METHODS });
  define(owner, api, FRAME_METHODS);
  unsupported(owner.prototype, api, 'webmcp');
}

addFrameMethods(Frame, 'frame');
define(Frame, 'frame', {
  frameElement: read(0, '', async (task, frame) => handleFrom(frame.parentFrame(), await task.ask(frame._op('owner')))),
});
