// Requests that a script makes itself, with a context's cookies.

import { Buffer, toBase64 } from './builtins.js';
import { SOURCE } from './inspect.js';
import { Answer, Request, headerList, isRawBody, lowerCased } from './network.js';
import { ApiObject, action, define, read, unsupported } from './tasks.js';
import { resolveUrl } from './urls.js';

export class APIResponse extends Answer {
  constructor(answer) {
    super();
    this._answer = answer;
  }
  _allHeaders() {
    return this._headers();
  }
  headersArray() {
    return this._headers();
  }
  url() {
    return this._answer.url;
  }
  async body() {
    if (this._answer.body === null) throw new Error('Response has been disposed');
    return Buffer.from(this._answer.body, 'base64');
  }
  async dispose() {
    this._answer.body = null;
  }
}

const FETCH_OPTIONS = 'data failOnStatusCode form headers maxRedirects maxRetries method multipart params timeout';

/** @param {Fields} fields texts and files @returns {[Buffer, string]} a body and its type */
function multipartBody(fields) {
  const boundary = `----diffproof${Math.random().toString(36).slice(2)}`;
  const quoted = (text) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = Object.entries(fields).flatMap(([name, value]) => {
    const file = value.buffer ? `; filename=${quoted(value.name)}\r\ncontent-type: ${value.mimeType}` : '';
    const head = `--${boundary}\r\ncontent-disposition: form-data; name=${quoted(name)}${file}\r\n\r\n`;
    return [head, value.buffer ?? String(value), '\r\n'];
  });
  const body = Buffer.concat([...parts, `--${boundary}--\r\n`].map((part) => Buffer.from(part)));
  return [body, `multipart/form-data; boundary=${boundary}`];
}

/** @param {string} text @returns {boolean} */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** @param {Fields} options @returns {[(string | Uint8Array)?, string?]} a body and its usual type */
function bodyOf({ data, form, multipart, headers }) {
  if ([data, form, multipart].filter((given) => given !== undefined).length > 1) {
    throw new Error("Only one of 'data', 'form' or 'multipart' can be specified");
  }
  if (multipart) return multipartBody(multipart);
  if (form) return [String(new URLSearchParams(form)), 'application/x-www-form-urlencoded'];
  if (data === undefined) return [];
  const needsQuoting =
    typeof data === 'string' && lowerCased(headers)['content-type'] === 'application/json' && !isJson(data);
  return isRawBody(data) && !needsQuoting
    ? [data, 'application/octet-stream']
    : [JSON.stringify(data), 'application/json'];
}

/** @param {Fields | undefined} credentials @param {string} url @returns {string | undefined} */
function authorizationFor(credentials, url) {
  if (!credentials || (credentials.origin && credentials.origin.toLowerCase() !== new URL(url).origin))
    return undefined;
  return `Basic ${toBase64(`${credentials.username}:${credentials.password}`)}`;
}

/** @param {import('./tasks.js').Task} task @param {any} context @param {string | Request} what @param {Fields} options @returns {Promise<APIResponse>} */
export async function fetchWith(task, context, what, { params, maxRedirects = 20, maxRetries = 0, ...options }) {
  const original = what instanceof Request ? what : undefined;
  const url = new URL(resolveUrl(options.url ?? original?.url() ?? what, context._baseUrl));
  for (const [name, value] of new URLSearchParams(params ?? '')) url.searchParams.append(name, value);
  const [body = original?.postDataBuffer(), type] = bodyOf(options);
  const usual = { accept: '*/*', 'content-type': type };
  const headers = { ...usual, ...lowerCased(options.headers ?? original?.headers()) };
  const method = (options.method ?? original?.method() ?? 'GET').toUpperCase();
  const send = (to, authorization, retries = maxRetries) => {
    const all = headerList({ authorization, ...headers });
    const fetch = { url: to, method, headers: all, body: body && toBase64(body), maxRedirects };
    return task.ask(context._op({ fetch })).catch((error) => {
      if (retries <= 0 || error.name === 'TimeoutError') throw error;
      return send(to, authorization, retries - 1);
    });
  };
  const credentials = context._credentials;
  let answer = await send(
    url.href,
    credentials?.send === 'always' ? authorizationFor(credentials, url.href) : undefined,
  );
  const authorization = answer.status === 401 && authorizationFor(credentials, answer.url);
  if (authorization) answer = await send(answer.url, authorization);
  if (options.failOnStatusCode && answer.status >= 400) throw new Error(`${answer.status} ${answer.statusText}`);
  return new APIResponse(answer);
}

export class APIRequestContext extends ApiObject {
  constructor(context) {
    super();
    this._context = context;
  }
  get [SOURCE]() {
    return 'context.request';
  }
}
unsupported(APIRequestContext.prototype, 'request', 'dispose tracing');
for (const name of ['addCookies', 'clearCookies', 'cookies', 'storageState']) {
  APIRequestContext.prototype[name] = function (given) {
    return this._context[name](given);
  };
}
for (const name of ['fetch', 'get', 'head', 'post', 'put', 'patch', 'delete']) {
  const run = (task, { _context }, what, options) =>
    fetchWith(task, _context, what, name === 'fetch' ? options : { ...options, method: name });
  define(APIRequestContext, 'request', { [name]: (/get|head/.test(name) ? read : action)(1, FETCH_OPTIONS, run) });
}
