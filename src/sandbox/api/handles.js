// Running functions in the page, and the handles that keep its objects within reach.

import { decodeValue, encodeValue } from '../../browser/page_world/values.js';
import { ask } from './host.js';
import { inspect } from './inspect.js';
import { ApiObject, define, read, script } from './tasks.js';

export class JSHandle extends ApiObject {
  /** @param {import('./frame.js').Frame} frame @param {Fields} remote */
  constructor(frame, { id, preview, truthy }) {
    super();
    Object.assign(this, { _frame: frame, _page: frame._page, _handle: id, _text: preview, _truthy: truthy });
  }

  asElement() {
    return null;
  }
  async dispose() {
    await ask({ host: { release: [this._handle] } });
  }
}

/** `locator.js` puts the class for elements here, since it is built on this file. */
export const handleClasses = { element: JSHandle };

/** @param {import('./frame.js').Frame} frame @param {Fields} remote @returns {JSHandle} */
export function handleFrom(frame, remote) {
  return new (remote.isNode ? handleClasses.element : JSHandle)(frame, remote);
}

/** @param {Function} code @returns {string} an expression, even for a method in shorthand */
export function functionSource(code) {
  const source = String(code);
  const isShorthand = /^(async\s+)?(?!function\b|async\b)[\w$]+\s*\(/.test(source);
  return isShorthand ? source.replace(/^(async\s+)?/, '$1function ') : source;
}

/**
 * @param {import('./tasks.js').Task} task @param {import('./frame.js').Frame} frame
 * @param {Function | string} code @param {unknown[]} values @param {boolean} asHandle @returns {Promise<any>}
 */
export async function evaluateIn(task, frame, code, values, asHandle = false) {
  const isFunction = typeof code === 'function';
  if (!isFunction && typeof code !== 'string') throw new TypeError('Expected a function or a string to evaluate');
  const handles = [];
  const handleIndex = (value) => {
    if (value instanceof JSHandle) return handles.push(value._handle) - 1;
    if (value instanceof ApiObject || typeof value === 'function') {
      throw new TypeError(`${inspect(value)} cannot be passed into the page`);
    }
    return undefined;
  };
  const encoded = JSON.stringify(encodeValue(values, handleIndex));
  const source = isFunction ? functionSource(code) : code;
  const result = await task.ask(frame._op({ evaluate: { source, isFunction, values: encoded, handles, asHandle } }));
  return asHandle ? handleFrom(frame, result) : decodeValue(result);
}

define(JSHandle, 'jsHandle', {
  evaluate: script(2, '', (task, handle, code, value) => evaluateIn(task, handle._frame, code, [handle, value])),
  evaluateHandle: read(2, '', (task, handle, code, value) =>
    evaluateIn(task, handle._frame, code, [handle, value], true),
  ),
  jsonValue: read(0, '', (task, handle) => evaluateIn(task, handle._frame, (value) => value, [handle])),
  getProperty: read(1, '', (task, handle, name) => propertyOf(task, handle, name)),
  getProperties: read(0, '', async (task, handle) => {
    const names = await evaluateIn(task, handle._frame, (value) => Object.keys(value ?? {}), [handle]);
    return new Map(await Promise.all(names.map(async (name) => [name, await propertyOf(task, handle, name)])));
  }),
});

/** @param {import('./tasks.js').Task} task @param {JSHandle} handle @param {string} name @returns {Promise<JSHandle>} */
function propertyOf(task, handle, name) {
  return evaluateIn(task, handle._frame, (value, key) => value[key], [handle, name], true);
}

/**
 * @param {import('./tasks.js').Task} task @param {() => Promise<JSHandle | undefined>} evaluate
 * @param {number | 'raf'} polling @returns {Promise<JSHandle>} the first truthy value
 */
export async function untilTruthy(task, evaluate, polling = 'raf') {
  if (polling !== 'raf' && !(polling > 0)) throw new TypeError('polling: expected "raf" or a positive number');
  let handle;
  const attempt = async () => {
    handle = await evaluate().catch((error) => {
      if (!error.navigated) throw error;
    });
    if (handle?._truthy === false) await handle.dispose();
    return handle?._truthy ?? false;
  };
  if (!(await task.retry(attempt, [polling === 'raf' ? 16 : polling]))) throw task.timedOut();
  return handle;
}
