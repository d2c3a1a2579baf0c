// `expect`, with its modifiers, `soft`, `poll` and `toPass`.

import { APIResponse } from './fetch.js';
import { freshId, reportFailure, settings, siteIn, tell, tracked } from './host.js';
import { callSource, inspect } from './inspect.js';
import { Locator } from './locator.js';
import { Asymmetric, VALUE_MATCHERS, asymmetricMatchers, equals } from './matchers.js';
import { Page } from './page.js';
import { ONE_LOOK, checkOptions, checkType, lastRead, notKept, sourceOrNull, traced, unsupported } from './tasks.js';
import { LOCATOR_MATCHERS, PAGE_MATCHERS } from './web_matchers.js';

const EXPECT_TIMEOUT = 5000;
/** The look that begins at the deadline still gets this long. */
const LAST_LOOK = 1000;
const POLL_INTERVALS = [100, 250, 500, 1000];

/**
 * @typedef {object} Stance how an expectation was set up
 * @property {any} actual
 * @property {boolean} not
 * @property {boolean} [soft]
 * @property {string} [message]
 * @property {number} [timeout]
 * @property {number[]} [intervals]
 * @property {'resolves' | 'rejects' | 'poll'} [mode]
 */

/** @param {Stance} stance @param {string} name @param {Record<string, any>} facts @returns {Error} */
function mismatch({ actual, not, message }, name, facts) {
  const subject = actual instanceof Locator ? 'locator' : actual instanceof Page ? 'page' : 'received';
  const literal = (value) => (typeof value === 'string' ? JSON.stringify(value) : inspect(value));
  const show = (value) => (typeof value === 'symbol' ? value.description : literal(value).slice(0, 2000));
  const lines = Object.entries(facts).map(
    ([label, value]) => `${label}: ${not && label === 'Expected' ? 'not ' : ''}${show(value)}`,
  );
  const text = [
    message,
    `expect(${subject}).${not ? 'not.' : ''}${name}(${'Expected' in facts ? 'expected' : ''}) failed`,
    ...lines,
  ]
    .filter(Boolean)
    .join('\n');
  return Object.assign(new Error(text), { matcherResult: { name, pass: not, message: text } });
}

/** @param {any[]} wanted @returns {Fields} */
function expectedFact(wanted) {
  const given = wanted.filter((value, index) => !index || value !== undefined);
  return given.length ? { Expected: given.length > 1 ? given : given[0] } : {};
}

/** A soft failure fails the script without stopping it. @param {Stance} stance @param {Error} error */
function raise({ soft }, error) {
  if (!soft) throw error;
  reportFailure(error);
}

/** @param {Stance} stance @param {string} name @param {any[]} values @returns {string} */
function tailSource({ not }, name, values) {
  return `${not ? 'not.' : ''}${callSource(name, values)}`;
}

/** @type {Map<string, Function>} those from `expect.extend` */
const customMatchers = new Map();

const MATCHER_UTILS = {
  matcherHint: (name, actual = 'received', wanted = 'expected', { isNot = false } = {}) =>
    `expect(${actual}).${isNot ? 'not.' : ''}${name}(${wanted})`,
  ...Object.fromEntries(
    ['printExpected', 'printReceived', 'stringify'].map((name) => [name, (value) => inspect(value)]),
  ),
};

/** @param {Stance} stance @param {string} name @param {any[]} wanted @returns {Error | undefined | Promise<Error | undefined>} */
function judgeByCustom({ actual, not, message, timeout = EXPECT_TIMEOUT }, name, wanted) {
  const conclude = (result) => {
    if (typeof result?.pass !== 'boolean') throw new TypeError(`The matcher ${name} must return { pass, message }`);
    if (result.pass !== not) return undefined;
    const said = typeof result.message === 'function' ? result.message() : result.message;
    return Object.assign(new Error([message, said ?? `${name}() failed`].filter(Boolean).join('\n')), {
      matcherResult: result,
    });
  };
  const helpers = { isNot: not, timeout, utils: MATCHER_UTILS, equals: (a, b) => equals(a, b) };
  const result = customMatchers.get(name).call(helpers, actual, ...wanted);
  return result instanceof Promise ? result.then(conclude) : conclude(result);
}

/** @param {Stance} stance @param {string} name @param {any[]} wanted @returns {Error | undefined | Promise<Error | undefined>} */
function judge(stance, name, wanted) {
  const { actual, not } = stance;
  if (customMatchers.has(name)) return judgeByCustom(stance, name, wanted);
  if (name === 'toBeOK' && !(actual instanceof APIResponse))
    throw new TypeError('toBeOK can be only used with an APIResponse');
  const holds = name === 'toBeOK' ? actual.ok() : VALUE_MATCHERS[name](actual, ...wanted);
  return holds === not ? mismatch(stance, name, { ...expectedFact(wanted), Received: actual }) : undefined;
}

/** @param {Stance} stance @param {string} name @param {any[]} wanted @param {string} stack @returns {string | null} */
function valueSource(stance, name, wanted, stack) {
  const { method, value, source } = lastRead;
  if (!source || !Object.is(value, stance.actual) || name === 'toBeOK' || customMatchers.has(name)) return null;
  // An equal value proves nothing about where it came from, so the line must read `expect(await ….count()).toBe(…)`.
  const written = new RegExp(`expect\\(await .*\\.${RegExp.escape(method)}\\(.*\\)\\)\\.(not\\.)?${name}\\(`);
  const line = settings.source.split('\n')[siteIn(stack).line - 1];
  return written.test(line) ? `expect.poll(() => ${source}).${tailSource(stance, name, wanted)}` : null;
}

/** @param {Stance} stance @param {string} name @param {any[]} wanted @param {string} stack @returns {void | Promise<void>} */
function checkValue(stance, name, wanted, stack) {
  const verdict = judge(stance, name, wanted);
  const report = (error) => reportVerdict(stance, name, wanted, stack, error);
  return verdict instanceof Promise ? tracked(verdict.then(report)) : report(verdict);
}

/** @param {Stance} stance @param {string} name @param {any[]} wanted @param {string} stack @param {Error} [error] */
function reportVerdict(stance, name, wanted, stack, error) {
  const id = freshId();
  const title = `expect(received).${stance.not ? 'not.' : ''}${name}()`;
  tell({ begin: { id, api: `expect.${name}`, kind: 'assertion', page: null, title, site: siteIn(stack) } });
  const source = sourceOrNull(() => valueSource(stance, name, wanted, stack)) ?? notKept(title);
  lastRead.source = null;
  tell({ end: { id, error: error?.message, source: error ? null : source } });
  if (error) raise(stance, Object.assign(error, { stack }));
}

/** @param {Stance} stance @param {string} name @param {any[]} wanted @param {string} stack */
async function checkPromise(stance, name, wanted, stack) {
  const promise = typeof stance.actual === 'function' ? stance.actual() : stance.actual;
  if (typeof promise?.then !== 'function') throw new TypeError('Matcher error: received value must be a promise');
  const { status, value, reason } = /** @type {Fields} */ ((await Promise.allSettled([promise]))[0]);
  if ((status === 'rejected') !== (stance.mode === 'rejects')) {
    const error = mismatch(stance, `${stance.mode}.${name}`, { [`The promise was ${status} with`]: value ?? reason });
    return raise(stance, Object.assign(error, { stack }));
  }
  const rethrow = () => {
    if (status === 'rejected') throw reason;
  };
  const actual = name.startsWith('toThrow') ? rethrow : status === 'rejected' ? reason : value;
  return checkValue({ ...stance, actual }, name, wanted, stack);
}

/**
 * Repeats `attempt` until it gives no error.
 * @param {Stance} stance @param {{ api: string } & Partial<import('./tasks.js').Call>} call @param {(task: import('./tasks.js').Task) => Promise<Error | undefined>} attempt
 * @returns {Promise<void>}
 */
function keepTrying(stance, call, attempt) {
  const run = traced({ kind: 'assertion', timeout: stance.timeout ?? EXPECT_TIMEOUT, ...call }, async (task) => {
    let last;
    const once = async () => !(last = await attempt(task));
    const held = await task.retry(once, stance.intervals).catch((error) => {
      if (error.name !== 'TimeoutError' || task.left()) throw error;
      last ??= mismatch(stance, call.api.slice('expect.'.length), { Received: Symbol('no answer') });
    });
    if (held) return;
    const error = new Error(`${last.message}\nTimeout: ${task.timeout}ms`);
    throw Object.assign(error, { matcherResult: last.matcherResult ?? { pass: false }, stack: '' });
  });
  return stance.soft ? run.catch(reportFailure) : run;
}

/** @param {Stance} stance @param {string} name @param {any[]} wanted @returns {Promise<void>} */
function checkPolled(stance, name, wanted) {
  if (name === 'toBeOK') throw new TypeError('`expect.poll()` does not support "toBeOK" matcher.');
  const call = { api: `expect.${name}`, title: `expect.poll().${name}()` };
  return keepTrying({ intervals: POLL_INTERVALS, ...stance }, call, async (task) => {
    const actual = await task.race((async () => stance.actual())());
    try {
      return await judge({ ...stance, actual }, name, wanted);
    } catch (error) {
      return error;
    }
  });
}

/** @param {Stance} stance @param {Fields} [given] @returns {Promise<void>} */
function toPass(stance, given) {
  const { timeout = 0, intervals = POLL_INTERVALS } = checkOptions(given, 'intervals timeout', 'toPass');
  if (typeof stance.actual !== 'function') throw new TypeError('toPass can be only used with a function');
  const outcome = async () => {
    try {
      await stance.actual();
      return stance.not ? mismatch(stance, 'toPass', {}) : undefined;
    } catch (error) {
      return stance.not ? undefined : Object.assign(new Error(error?.message ?? String(error)), { matcherResult: {} });
    }
  };
  // Only the assertions inside count as such: a function that merely does not throw proves nothing.
  const call = { api: 'expect.toPass', kind: /** @type {const} */ ('read'), title: 'expect(function).toPass()' };
  return keepTrying({ ...stance, timeout, intervals }, { ...call, checks: true }, (task) => task.race(outcome()));
}

/** @param {Stance} stance @param {string} name @param {any[]} values @returns {Promise<void>} */
function checkWeb(stance, name, values) {
  const { actual, not } = stance;
  const matcher = (actual instanceof Page ? PAGE_MATCHERS : actual instanceof Locator ? LOCATOR_MATCHERS : {})[name];
  if (!matcher)
    throw new TypeError(`${name} can be only used with a ${name in LOCATOR_MATCHERS ? 'Locator' : 'Page'} object`);
  const skipsValue = name === 'toHaveAttribute' && typeof values[1] === 'object' && !(values[1] instanceof RegExp);
  const given = skipsValue ? [values[0], undefined, values[1]] : values;
  const wanted = Array.from({ length: matcher.arity }, (_, index) => given[index]);
  const options = checkOptions(given[matcher.arity], `timeout ${matcher.options}`.trim(), `expect.${name}`);
  const call = {
    api: `expect.${name}`,
    subject: actual,
    title: `expect(${actual._text ?? 'page'}).${not ? 'not.' : ''}${name}(${wanted.map((value) => inspect(value)).join(', ')})`,
    source: (own) => `expect(${own}).${tailSource(stance, name, values)}`,
  };
  return keepTrying({ ...stance, timeout: options.timeout ?? stance.timeout }, call, async (task) => {
    task.grace = task.tries ? LAST_LOOK : ONE_LOOK;
    const { holds, received } = await matcher.look(task, actual, ...wanted, options);
    if (holds === !not) return undefined;
    const where = actual instanceof Locator && { Locator: Symbol(actual._text) };
    return mismatch(stance, name, { ...where, ...expectedFact(wanted), Received: received });
  });
}

class Expectation {
  /** @param {Stance} stance */
  constructor(stance) {
    this._stance = stance;
  }
  get not() {
    return new Expectation({ ...this._stance, not: !this._stance.not });
  }
  get resolves() {
    return new Expectation({ ...this._stance, mode: 'resolves' });
  }
  get rejects() {
    return new Expectation({ ...this._stance, mode: 'rejects' });
  }
  toPass(options) {
    return toPass(this._stance, options);
  }
}

/** @param {string} name */
function addValueMatcher(name) {
  Expectation.prototype[name] = function (...wanted) {
    const { stack } = new Error();
    const stance = this._stance;
    if (stance.mode === 'poll') return checkPolled(stance, name, wanted);
    return stance.mode ? tracked(checkPromise(stance, name, wanted, stack)) : checkValue(stance, name, wanted, stack);
  };
}

[...Object.keys(VALUE_MATCHERS), 'toBeOK'].forEach(addValueMatcher);
for (const name of Object.keys({ ...LOCATOR_MATCHERS, ...PAGE_MATCHERS })) {
  Expectation.prototype[name] = function (...values) {
    return checkWeb(this._stance, name, values);
  };
}
unsupported(Expectation.prototype, 'expect()', 'toHaveScreenshot toMatchSnapshot');

/** @param {{ soft?: boolean, timeout?: number, message?: string }} defaults @returns {Function} */
function makeExpect(defaults) {
  const begin = (actual, given, known, more) => {
    const options = typeof given === 'string' ? { message: given } : checkOptions(given, known, 'expect');
    return new Expectation({ ...defaults, ...options, ...more, actual, not: false });
  };
  const made = Object.assign((actual, given) => begin(actual, given, 'message'), asymmetricMatchers(false), {
    not: asymmetricMatchers(true),
    configure: (options) =>
      makeExpect({ ...defaults, ...checkOptions(options, 'message soft timeout', 'expect.configure') }),
    extend(matchers) {
      for (const [name, matcher] of Object.entries(matchers)) {
        if (name in Expectation.prototype && !customMatchers.has(name))
          throw new Error(`Replacing ${name} is not supported`);
        customMatchers.set(name, checkType(matcher, 'function', `expect.extend: ${name}`));
        addValueMatcher(name);
        const standIn =
          (not) =>
          (...values) =>
            new Asymmetric(name, values, (actual) => !judgeByCustom({ actual, not }, name, values));
        [made[name], made.not[name]] = [standIn(false), standIn(true)];
      }
      return made;
    },
    poll(actual, given) {
      if (typeof actual !== 'function')
        throw new TypeError('`expect.poll()` accepts only function as a first argument');
      return begin(actual, given, 'intervals message timeout', { mode: 'poll' });
    },
  });
  return Object.defineProperty(made, 'soft', { get: () => makeExpect({ ...defaults, soft: true }) });
}

export const expect = makeExpect({});
