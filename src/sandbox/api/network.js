// A page's requests, their responses, and routes.

import { Buffer, toBase64 } from './builtins.js';
import { fetchWith } from './fetch.js';
import { loadFile } from './files.js';
import { ask } from './host.js';
import { callSource } from './inspect.js';
import { ApiObject, define, read, setup, unsupported } from './tasks.js';
import { urlMatcher } from './urls.js';

/** @typedef {{ name: string, value: string }[]} Headers */

/** @param {Headers} headers @returns {Record<string, string>} by lower-case name */
export function headerObject(headers) {
  const byName = Object.groupBy(headers, ({ name }) => name.toLowerCase());
  const join = ([name, all]) => [name, all.map(({ value }) => value).join(name === 'set-cookie' ? '\n' : ', ')];
  return Object.fromEntries(Object.entries(byName).map(join));
}

/** @param {Record<string, any>} headers @returns {Headers} */
export function headerList(headers) {
  const given = Object.entries(headers).filter(([, value]) => value !== undefined);
  return given.flatMap(([name, value]) =>
    String(value)
      .split('\n')
      .map((line) => ({ name, value: line })),
  );
}

/** @param {Record<string, any>} [headers] @returns {Record<string, any>} */
export function lowerCased(headers = {}) {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

/** @param {any} data @returns {boolean} */
export function isRawBody(data) {
  return typeof data === 'string' || data instanceof Uint8Array;
}

/** What requests and responses share. Each has `_headers` and `_allHeaders`. */
class Message extends ApiObject {
  headers() {
    return headerObject(this._headers());
  }
  async allHeaders() {
    return headerObject(await this._allHeaders());
  }
  async headersArray() {
    return this._allHeaders();
  }
  async headerValue(name) {
    return (await this.allHeaders())[name.toLowerCase()] ?? null;
  }
}

const requests = new Map();

/** @param {any} page @param {Fields | null} state @returns {Request | null} the one object for it, brought up to date */
export function requestFrom(page, state) {
  if (!state) return null;
  if (!requests.has(state.id)) requests.set(state.id, new Request());
  const request = Object.assign(requests.get(state.id), { _page: page, _state: state });
  request._from = requestFrom(page, state.redirectedFrom);
  if (request._from) request._from._to = request;
  if (state.response) request._response ??= Object.assign(new Response(), { _request: request });
  return request;
}

export class Request extends Message {
  _headers() {
    return this._state.headers;
  }
  async _allHeaders() {
    return this._routed ? this._headers() : (await this._reach('headers'))._state.allHeaders;
  }
  /** @param {'headers' | 'response' | 'end'} stage @returns {Promise<Request>} */
  async _reach(stage) {
    return requestFrom(this._page, await ask({ request: [this._state.id, { reach: stage }] }));
  }
  url() {
    return this._state.url;
  }
  method() {
    return this._state.method;
  }
  resourceType() {
    return this._state.resourceType;
  }
  isNavigationRequest() {
    return this._state.resourceType === 'document';
  }
  frame() {
    return this._page._frameById(this._state.frame) ?? this._page._main;
  }
  postDataBuffer() {
    return this._state.body === null ? null : Buffer.from(this._state.body, 'base64');
  }
  postData() {
    return this.postDataBuffer()?.toString() ?? null;
  }
  redirectedFrom() {
    return this._from;
  }
  redirectedTo() {
    return this._to ?? null;
  }
  failure() {
    return this._state.failure ? { errorText: this._state.failure } : null;
  }
  serviceWorker() {
    return null;
  }
  existingResponse() {
    return this._response ?? null;
  }
  async response() {
    return (await this._reach('response')).existingResponse();
  }

  /** @returns {any} */
  postDataJSON() {
    const text = this.postData();
    const isForm = this.headers()['content-type']?.includes('application/x-www-form-urlencoded');
    return text && (isForm ? Object.fromEntries(new URLSearchParams(text)) : JSON.parse(text));
  }
}
unsupported(Request.prototype, 'request', 'sizes timing');

/** What a page's responses and a script's own have in common. Each has `_answer` and `body`. */
export class Answer extends Message {
  _headers() {
    return this._answer.headers;
  }
  status() {
    return this._answer.status;
  }
  statusText() {
    return this._answer.statusText;
  }
  ok() {
    return this.status() === 0 || (this.status() >= 200 && this.status() < 300);
  }
  async text() {
    return (await this.body()).toString();
  }
  async json() {
    return JSON.parse(await this.text());
  }
}
unsupported(Answer.prototype, 'response', 'securityDetails serverAddr timing');

export class Response extends Answer {
  get _answer() {
    return this._request._state.response;
  }
  async _allHeaders() {
    return (await this._request._reach('headers'))._state.response.allHeaders;
  }
  url() {
    return this._request.url();
  }
  request() {
    return this._request;
  }
  frame() {
    return this._request.frame();
  }
  async httpVersion() {
    return { h2: 'HTTP/2.0', h3: 'HTTP/3.0' }[this._answer.protocol] ?? this._answer.protocol.toUpperCase();
  }
  fromServiceWorker() {
    return this._answer.fromServiceWorker;
  }
  async headerValues(name) {
    const named = (await this._allHeaders()).filter((header) => header.name.toLowerCase() === name.toLowerCase());
    return named.map(({ value }) => value);
  }
  async finished() {
    return (await this._request._reach('end')) && null;
  }
  async body() {
    return Buffer.from(await ask({ request: [this._request._state.id, 'body'] }), 'base64');
  }
}

export class Route extends ApiObject {
  /** @param {Request} request @param {number} id */
  constructor(request, id) {
    super();
    Object.assign(this, { _request: request, _id: id, _changes: {} });
    request._routed = true;
  }

  request() {
    return this._request;
  }

  /** @param {Fields | null} decision null leaves it to the next handler */
  async _decide(decision) {
    if (!this._turn) throw new Error('Route is already handled!');
    const { resolve } = this._turn;
    this._turn = undefined;
    resolve(decision !== null);
    this._request._routed = !decision;
    if (decision) await ask({ route: [this._id, decision] });
  }

  /** @param {{ url?: string, method?: string, headers?: Fields, postData?: any }} options */
  _change({ url, method, headers, postData }) {
    const body =
      postData === undefined ? undefined : toBase64(isRawBody(postData) ? postData : JSON.stringify(postData));
    const changes = Object.entries({ url, method, body, headers: headers && headerList(headers) });
    Object.assign(this._changes, Object.fromEntries(changes.filter(([, value]) => value !== undefined)));
    Object.assign(this._request._state, this._changes);
  }

  /** Offers the request to each handler in turn, and lets it through if none takes it. @param {any[]} owners a page and its context */
  async _offer(owners) {
    for (const owner of owners) {
      for (const entry of [...owner._routes]) {
        if (!entry.matches(this._request.url()) || !owner._routes.includes(entry)) continue;
        if (--entry.times === 0) owner._routes = owner._routes.filter((other) => other !== entry);
        const turn = (this._turn = Promise.withResolvers());
        const [decided] = await Promise.all([turn.promise, entry.handler(this, this._request)]);
        if (decided) return;
      }
    }
    await ask({ route: [this._id, { proceed: this._changes }] });
  }
}

/** @param {Fields} options @returns {Promise<Fields>} */
async function fulfilment({ response, json, path, contentType, ...options }) {
  if (json !== undefined && options.body !== undefined) throw new Error('Can specify either body or json parameters');
  const file = path && (await loadFile(path));
  const body =
    json !== undefined ? JSON.stringify(json) : (options.body ?? file?.buffer ?? (await response?.body()) ?? '');
  const headers = lowerCased(options.headers ?? response?.headers());
  headers['content-type'] =
    contentType ?? (json !== undefined ? 'application/json' : file?.mimeType) ?? headers['content-type'];
  for (const name of ['content-encoding', 'transfer-encoding']) delete headers[name];
  headers['content-length'] = Buffer.byteLength(body);
  return { status: options.status ?? response?.status() ?? 200, headers: headerList(headers), body: toBase64(body) };
}

const CHANGES = 'headers method postData url';

define(Route, 'route', {
  abort: read(1, '', (_, route, reason = 'failed') => route._decide({ abort: reason })),
  fulfill: read(0, 'body contentType headers json path response status', async (_, route, options) =>
    route._decide({ fulfil: await fulfilment(options) }),
  ),
  continue: read(0, CHANGES, (_, route, options) => {
    route._change(options);
    return route._decide({ proceed: route._changes });
  }),
  fallback: read(0, CHANGES, (_, route, options) => {
    route._change(options);
    return route._decide(null);
  }),
  fetch: read(0, `${CHANGES} maxRedirects maxRetries timeout`, (task, { _request }, { postData, ...options }) =>
    fetchWith(task, _request._page._context, _request, { ...options, data: postData }),
  ),
});

/** @type {Record<string, import('./tasks.js').Method>} for a page or a context */
export const ROUTING_METHODS = {
  route: setup(2, 'times', async (task, owner, url, handler, { times = Infinity }) => {
    if (typeof handler !== 'function') throw new TypeError('handler: expected a function');
    task.source = (own) => `${own}.${callSource('route', [url, handler, times === Infinity ? undefined : { times }])}`;
    owner._routes.unshift({ url, handler, times, matches: urlMatcher(url, owner._baseUrl) });
    await owner._listen('route', true);
  }),
  unroute: setup(2, '', (task, owner, url, handler) => {
    task.source = (own) => `${own}.${callSource('unroute', [url])}`;
    const isSame = (entry) => String(entry.url) === String(url) && (!handler || entry.handler === handler);
    owner._routes = owner._routes.filter((entry) => !isSame(entry));
  }),
  unrouteAll: setup(0, 'behavior', (_, owner) => void (owner._routes = [])),
};

/** @param {Fields} headers @returns {Record<string, string>} */
export function checkHeaders(headers) {
  const wrong = Object.keys(headers).find((name) => typeof headers[name] !== 'string');
  if (wrong) throw new TypeError(`Expected value of header "${wrong}" to be String`);
  return headers;
}
