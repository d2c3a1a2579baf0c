// One call of the API: its options, its deadline, its place in the trace, and its error.

import { ask, freshId, settings, siteIn, sleep, startTimer, stopTimer, tell, tracked } from './host.js';
import { SOURCE, callSource, inspect } from './inspect.js';

export const DEFAULT_TIMEOUT = 30_000;
/** A look that must not wait still gets this long to answer, whatever the timeout. */
export const ONE_LOOK = 10_000;
const RETRY_DELAYS = [5, 15, 30, 50, 50, 100];
/** A transcript has lines of its own for what these lead to. */
const TRANSCRIBED_EVENTS = ['popup', 'filechooser'];

/** @param {Fields | undefined} options @param {string} known their names @param {string} [api] @returns {Fields} */
export function checkOptions(options, known, api) {
  const where = api ? `${api}: ` : '';
  if (options === undefined || options === null) return {};
  if (typeof options !== 'object') throw new TypeError(`${where}options: expected an object, got ${typeof options}`);
  const unknown = Object.keys(options).find((name) => options[name] !== undefined && !known.split(' ').includes(name));
  if (unknown) throw new TypeError(`${where}the option "${unknown}" is not supported (known: ${known || 'none'})`);
  return options;
}

/** @template T @param {T} value @param {string} type @param {string} name @returns {T} */
export function checkType(value, type, name) {
  if (typeof value !== type) throw new TypeError(`${name}: expected ${type}, got ${typeof value}`);
  return value;
}

/** @param {string} value @param {string} choices @param {string} name @returns {string} */
export function checkChoice(value, choices, name) {
  if (!choices.split('|').includes(value)) throw new TypeError(`${name}: expected one of (${choices})`);
  return value;
}

/** Makes methods that Playwright has, and diffproof lacks, say so. @param {Fields} owner @param {string} api @param {string} names */
export function unsupported(owner, api, names) {
  for (const name of names.trim().split(/\s+/)) {
    const refuse = () => {
      throw new Error(`${api}.${name} is not supported by diffproof`);
    };
    // Some of these are objects in Playwright, such as `page.clock`, so any member refuses too.
    owner[name] = new Proxy(refuse, {
      get: (_, key) => (typeof key === 'symbol' || key === 'then' ? undefined : refuse),
    });
  }
}

export class Task {
  /** @type {string[]} what was waited for */
  log = [];
  /** @type {((subject: string) => string) | undefined} gives the replay's source, where the call as written would not do */
  source;
  /** The time that a question to the browser gets even past the deadline. */
  grace = 1;
  /** How often `retry` has failed so far. */
  tries = 0;
  /** What a timeout's message says that it waited for. */
  awaited = '';

  /** @param {number} timeout in milliseconds, or 0 for none */
  constructor(timeout) {
    this.timeout = checkType(timeout, 'number', 'timeout');
    this.deadline = timeout ? performance.now() + timeout : Infinity;
  }

  /** @returns {number} */
  left() {
    return Math.max(this.deadline - performance.now(), 0);
  }

  /** @param {Fields} op @param {number} [atLeast] @returns {Promise<any>} */
  ask(op, atLeast = this.grace) {
    return ask(op, this.timeout ? Math.max(Math.ceil(this.left()), atLeast) : 0);
  }

  /** @returns {Error} */
  timedOut() {
    return Object.assign(new Error('timeout'), { name: 'TimeoutError' });
  }

  /** @template T @param {Promise<T>} promise @returns {Promise<T>} */
  race(promise) {
    if (!this.timeout) return promise;
    const { promise: late, reject } = Promise.withResolvers();
    const timer = startTimer(() => reject(this.timedOut()), this.left());
    return Promise.race([promise, late]).finally(() => stopTimer(timer));
  }

  /** @param {() => Promise<boolean>} attempt @param {number[]} delays @returns {Promise<boolean>} whether it held in time */
  async retry(attempt, delays = RETRY_DELAYS) {
    for (this.tries = 0; !(await attempt()); this.tries++) {
      const delay = delays[Math.min(this.tries, delays.length - 1)];
      if (!this.left() || (delays !== RETRY_DELAYS && delay > this.left())) return false;
      await sleep(Math.min(delay, this.left()));
    }
    return true;
  }
}

/** @type {{ method?: string, value?: unknown, source?: string }} the call that ended last, if it only read */
export const lastRead = {};

/** Stands in the transcript for what only the script's own source can repeat. @param {string} what @returns {string} */
export function notKept(what) {
  return `// not kept: ${what}`;
}

/** @param {() => string} make @returns {string | null} */
export function sourceOrNull(make) {
  try {
    return settings.recording ? make() : null;
  } catch {
    return null;
  }
}

/**
 * @typedef {object} Call
 * @property {string} api such as `locator.click`
 * @property {'action' | 'setup' | 'wait' | 'read' | 'assertion' | 'script'} kind
 * @property {number} timeout
 * @property {any} [subject] the page, locator or other object that it is called on
 * @property {(subject: string) => string} [source] the call as written, without its subject
 * @property {string} [title]
 * @property {boolean} [checks] it is a read that fails the script unless something happens
 * @property {string} [typed] text that goes into the page, and may be a password
 */

/** @param {Call} call @param {(task: Task) => Promise<any>} body @returns {Promise<any>} */
export function traced(call, body) {
  const { stack } = new Error();
  const { api, kind, subject, title, typed } = call;
  const id = freshId();
  const page = subject?._page?._id ?? null;
  tell({ begin: { id, api, kind, page, typed, title: title ?? api, site: siteIn(stack) } });
  const run = async () => {
    let task;
    try {
      task = new Task(call.timeout);
      const own = settings.recording && subject && (await subject._durableSource?.(task));
      const isGuarded = (kind === 'action' || kind === 'assertion') && subject?._text !== undefined;
      const value = await (isGuarded ? subject._page._guard(task, () => body(task)) : body(task));
      const source = sourceOrNull(() => (task.source ?? call.source)(own || subject?.[SOURCE]));
      const onlyLooks = !call.checks && (kind === 'read' || (kind === 'script' && !changesPage(source, value)));
      Object.assign(lastRead, { method: api.split('.').at(-1), value, source: onlyLooks ? source : null });
      const kept = (!call.checks && source) || sourceOrNull(() => notKept(title ?? api));
      tell({ end: { id, source: onlyLooks ? null : kept } });
      return value;
    } catch (thrown) {
      const error = explainFailure(thrown, api, task, stack);
      tell({ end: { id, error: String(error?.message ?? error) } });
      throw error;
    }
  };
  return tracked(run());
}

/** @param {string | null} source of an `evaluate` @param {any} value @returns {boolean} whether it does more than look */
function changesPage(source, value) {
  const writes =
    /[\w\]]\.\w+\s*[-+]?=[^=>]|\.(click|submit|requestSubmit|setItem|removeItem|dispatchEvent|remove|append\w*|scroll\w*|set[A-Z]\w*)\(|method:/;
  return value === undefined || writes.test(source ?? '');
}

/** @param {any} thrown @param {string} api @param {Task | undefined} task @param {string} stack @returns {any} */
function explainFailure(thrown, api, task, stack) {
  if (!(thrown instanceof Error) || siteIn(thrown.stack)) return thrown;
  thrown.stack = stack;
  if (thrown.matcherResult) return thrown;
  const log = [...new Set([...(task?.log ?? []), ...(thrown.log ?? [])])];
  const during = task?.awaited ? ` while waiting for ${task.awaited}` : '.';
  const cause = thrown.name === 'TimeoutError' ? `Timeout ${task.timeout}ms exceeded${during}` : thrown.message;
  thrown.message = `${api}: ${cause}${log.length ? `\nCall log:\n${log.map((line) => `  - ${line}\n`).join('')}` : ''}`;
  return thrown;
}

/**
 * @typedef {object} Method
 * @property {Call['kind']} kind
 * @property {number} arity how many arguments come before the options
 * @property {string} options their names
 * @property {(task: Task, subject: any, ...rest: any[]) => any} run
 * @property {boolean} [navigates] whether the navigation timeout applies
 * @property {boolean} [types] whether its first argument is typed into the page
 */

/** @param {Call['kind']} kind @returns {(arity: number, options: string, run: Method['run'], more?: Fields) => Method} */
function methodOfKind(kind) {
  return (arity, options, run, more) => ({ kind, arity, options, run, ...more });
}

export const [action, setup, wait, read, script] = ['action', 'setup', 'wait', 'read', 'script'].map(methodOfKind);

/** @param {Fields} subject @param {string} api @param {string} name @param {Method} method @param {any[]} values @returns {Promise<any>} */
export function invoke(subject, api, name, method, values) {
  const given = values[method.arity];
  const shown = method.types || typeof values[0] !== 'string' ? '' : inspect(values[0].slice(0, 200));
  const defaultTimeout = (subject._page ?? subject)._timeout?.(method.navigates) ?? DEFAULT_TIMEOUT;
  const call = {
    api: `${api}.${name}`,
    kind: method.kind,
    checks: method.kind === 'read' && name.startsWith('waitFor') && !TRANSCRIBED_EVENTS.includes(values[0]),
    subject,
    timeout: given?.timeout ?? (method.options.includes('timeout') ? defaultTimeout : 0),
    title: `${subject._text ?? api}.${name}(${shown})`,
    typed: method.types && typeof values[0] === 'string' ? values[0].toWellFormed() : undefined,
    source: (own) => `${checkType(own, 'string', 'source')}.${callSource(name, values)}`,
  };
  return traced(call, async (task) => {
    const positional = Array.from({ length: method.arity }, (_, index) => values[index]);
    return method.run(task, subject, ...positional, checkOptions(given, method.options));
  });
}

/** @param {Function} owner a class @param {string} api @param {Record<string, Method>} methods */
export function define(owner, api, methods) {
  for (const [name, method] of Object.entries(methods)) {
    owner.prototype[name] = function (...values) {
      return invoke(this, api, name, method, values);
    };
  }
}

/** What every object of the API has in common. */
export class ApiObject {
  get [SOURCE]() {
    return null;
  }
  toString() {
    return this._text ?? this.constructor.name;
  }
  toJSON() {
    return this.toString();
  }
}
