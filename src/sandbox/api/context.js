// Browser contexts, and the `browser` global.

import { Clock } from './clock.js';
import { APIRequestContext } from './fetch.js';
import { readFile, writeFile } from './files.js';
import { ask, settings } from './host.js';
import { SOURCE } from './inspect.js';
import { Page, SCOPE_METHODS, Scope, emulate, rememberedEvents } from './page.js';
import { ApiObject, checkChoice, checkOptions, checkType, define, read, setup, unsupported } from './tasks.js';

/** @type {Map<number, any>} pages and contexts share one series of ids */
export const scopes = new Map();

/** @param {number} id @returns {BrowserContext} */
export function contextFrom(id) {
  if (!scopes.has(id)) scopes.set(id, new BrowserContext(id));
  return scopes.get(id);
}

/** @param {Fields} state @returns {Page} the one object for it, brought up to date */
export function pageFrom(state) {
  if (!scopes.has(state.id)) scopes.set(state.id, new Page(contextFrom(state.context), state.id));
  const page = scopes.get(state.id);
  page._opener = scopes.get(state.opener) ?? null;
  page._update(state);
  return page;
}

export class BrowserContext extends Scope {
  _events = `close console dialog download frameattached framedetached framenavigated page pageclose pageload request
    requestfailed requestfinished response weberror`;
  _api = 'context';
  clock = new Clock(this);
  request = new APIRequestContext(this);
  _baseUrl = settings.baseUrl;

  constructor(id) {
    super();
    this._id = id;
    for (const event of rememberedEvents()) this.on(event === 'pageerror' ? 'weberror' : event, () => {});
  }
  get [SOURCE]() {
    return 'context';
  }
  _op(op) {
    return { context: [this._id, op] };
  }
  browser() {
    return browser;
  }
  pages() {
    return [...scopes.values()].filter((page) => page._context === this && !page._closed);
  }
}

/** @param {string | RegExp | undefined} wanted @param {string} value @returns {boolean} */
function fitsFilter(wanted, value) {
  return wanted === undefined || (wanted instanceof RegExp ? wanted.test(value) : wanted === value);
}

/** @param {import('./tasks.js').Task} task @param {BrowserContext} context @param {string | Fields} state a path or the state itself */
async function restoreState(task, context, state) {
  await task.ask(
    context._op({ restore: typeof state === 'string' ? JSON.parse(String(await readFile(state))) : state }),
  );
}

const CREDENTIALS = 'origin password send username';

define(BrowserContext, 'context', {
  ...SCOPE_METHODS,
  newPage: read(0, '', async (task, context) => pageFrom(await task.ask(context._op('newPage')))),
  cookies: read(1, '', (task, context, urls) => task.ask(context._op({ cookies: [urls ?? []].flat() }))),
  addCookies: setup(
    1,
    '',
    async (task, context, cookies) => void (await task.ask(context._op({ addCookies: cookies }))),
  ),
  clearCookies: setup(0, 'domain name path', async (task, context, filter) => {
    const all = await task.ask(context._op({ cookies: [] }));
    const doomed = all.filter((cookie) =>
      ['name', 'domain', 'path'].every((key) => fitsFilter(filter[key], cookie[key])),
    );
    await task.ask(context._op({ addCookies: doomed.map((cookie) => ({ ...cookie, value: '', expires: 1 })) }));
  }),
  storageState: read(0, 'path', async (task, context, { path }) => {
    const { cookies, origins } = await task.ask(context._op('storageState'));
    const stored = origins.filter(({ localStorage }) => localStorage.length);
    const state = { cookies, origins: stored.map(({ origin, localStorage }) => ({ origin, localStorage })) };
    if (path) await writeFile(path, JSON.stringify(state, null, 2));
    return state;
  }),
  grantPermissions: setup(1, 'origin', async (task, context, names, { origin }) => {
    await task.ask(context._op({ permit: { names, origin } }));
  }),
  clearPermissions: setup(0, '', async (task, context) => void (await task.ask(context._op('forbid')))),
  setGeolocation: setup(1, '', (task, context, geolocation) => emulate(task, context, { geolocation })),
  setHTTPCredentials: setup(1, '', (task, context, given) => {
    context._credentials = given;
    return emulate(task, context, { httpCredentials: checkOptions(given, CREDENTIALS) });
  }),
  setOffline: setup(1, '', (task, context, offline) => emulate(task, context, { offline })),
  close: read(0, 'reason', async (task, context) => {
    if (context._closed) return;
    await task.ask(context._op('close'));
    context._closed = true;
    context._emit('close', context);
  }),
});
unsupported(
  BrowserContext.prototype,
  'context',
  'backgroundPages credentials debugger newCDPSession serviceWorkers setStorageState tracing',
);

const CONTEXT_OPTIONS = `acceptDownloads baseURL bypassCSP colorScheme contrast defaultBrowserType deviceScaleFactor
extraHTTPHeaders forcedColors geolocation hasTouch httpCredentials ignoreHTTPSErrors isMobile javaScriptEnabled locale
offline permissions reducedMotion screen serviceWorkers storageState strictSelectors timezoneId userAgent
viewport`.replaceAll('\n', ' ');

const NO_SERVICE_WORKERS = 'if (navigator.serviceWorker) navigator.serviceWorker.register = async () => {};';

/** @param {import('./tasks.js').Task} task @param {Fields} options @returns {Promise<BrowserContext>} */
async function openContext(task, { baseURL, permissions, storageState, serviceWorkers = 'allow', ...emulation }) {
  if (emulation.acceptDownloads === false) throw new Error('acceptDownloads: false is not supported');
  checkChoice(serviceWorkers, 'allow|block', 'serviceWorkers');
  checkOptions(emulation.httpCredentials, CREDENTIALS, 'httpCredentials');
  const context = Object.assign(contextFrom(await task.ask({ host: { newContext: emulation } })), {
    _baseUrl: baseURL ?? settings.baseUrl,
    _credentials: emulation.httpCredentials,
    _headers: emulation.extraHTTPHeaders,
    _strict: emulation.strictSelectors,
  });
  if (serviceWorkers === 'block')
    await task.ask(context._op({ addScript: { source: NO_SERVICE_WORKERS, binds: false } }));
  if (permissions) await task.ask(context._op({ permit: { names: permissions } }));
  if (storageState) await restoreState(task, context, storageState);
  return context;
}

class Browser extends ApiObject {
  contexts() {
    return [...scopes.values()].filter((scope) => scope instanceof BrowserContext && !scope._closed);
  }
  isConnected() {
    return true;
  }
  listPages() {
    return ask({ host: 'listPages' });
  }
}

define(Browser, 'browser', {
  getPage: read(1, '', async (task, _, name) =>
    pageFrom(await task.ask({ host: { getPage: checkType(name, 'string', 'name') } })),
  ),
  closePage: read(
    1,
    '',
    async (task, _, name) => void (await task.ask({ host: { closePage: checkType(name, 'string', 'name') } })),
  ),
  newContext: read(0, CONTEXT_OPTIONS, (task, _, options) => openContext(task, options)),
  newPage: read(0, CONTEXT_OPTIONS, async (task, _, options) => {
    const own = Object.keys(options).length > 0 && (await openContext(task, options));
    return pageFrom(await task.ask(own ? own._op('newPage') : { host: 'newPage' }));
  }),
});
unsupported(
  Browser.prototype,
  'browser',
  `addListener bind browserType close newBrowserCDPSession off on once prependListener
  removeAllListeners removeListener startTracing stopTracing unbind version`,
);

export const browser = new Browser();

/** @param {number} width @param {number} height @param {number} deviceScaleFactor @param {string} platform @returns {Fields} */
function handheld(width, height, deviceScaleFactor, platform) {
  const engine = platform.startsWith('Linux')
    ? 'AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36'
    : 'AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.0 Mobile/15E148 Safari/604.1';
  const userAgent = `Mozilla/5.0 (${platform}) ${engine}`;
  return { viewport: { width, height }, deviceScaleFactor, isMobile: true, hasTouch: true, userAgent };
}

const IPHONE = 'iPhone; CPU iPhone OS 17_0 like Mac OS X';

export const devices = new Proxy(
  {
    'Desktop Chrome': {
      viewport: { width: 1280, height: 720 },
      deviceScaleFactor: 1,
      isMobile: false,
      hasTouch: false,
    },
    'iPhone SE': handheld(320, 568, 2, IPHONE),
    'iPhone 12': handheld(390, 664, 3, IPHONE),
    'iPhone 13': handheld(390, 664, 3, IPHONE),
    'iPhone 14': handheld(390, 664, 3, IPHONE),
    'iPhone 15': handheld(393, 659, 3, IPHONE),
    'iPad Mini': handheld(768, 1024, 2, 'iPad; CPU OS 17_0 like Mac OS X'),
    'Pixel 5': handheld(393, 727, 2.75, 'Linux; Android 11; Pixel 5'),
    'Pixel 7': handheld(412, 839, 2.625, 'Linux; Android 14; Pixel 7'),
  },
  {
    // Spreading an unknown device would silently give a desktop.
    get: (known, name) =>
      typeof name === 'symbol' || name in known ? known[name] : checkOptions({ [name]: true }, '', 'devices'),
  },
);
