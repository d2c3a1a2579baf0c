// Locators, frame locators and element handles.

import { DRAG_OPTIONS, ELEMENT_METHODS, HELD_ELEMENT_METHODS, LOCATOR_METHODS, drag } from './elements.js';
import { evaluateOn, evaluateOnAll, handlesOf, probe, waitForState, withHandles } from './elements.js';
import { JSHandle, evaluateIn, handleClasses, untilTruthy } from './handles.js';
import { tell } from './host.js';
import { SOURCE, callSource } from './inspect.js';
import { GET_BY, parseSelector, pattern } from './selectors.js';
import { ApiObject, action, checkChoice, checkOptions, checkType, define, invoke, read } from './tasks.js';
import { script, unsupported, wait } from './tasks.js';

/**
 * @typedef {object} Path where a locator leads
 * @property {import('./frame.js').Frame} frame
 * @property {number | null} root the handle that it starts from
 * @property {Fields[]} hops the queries for the iframes on the way
 * @property {Fields[]} parts
 * @property {string} text
 * @property {boolean} strict
 */

/** @param {import('./frame.js').Frame} frame @param {number | null} root @returns {Path} */
export function startOf(frame, root = null) {
  return { frame, root, hops: [], parts: [], text: '', strict: true };
}

/** @param {Path} path @param {Fields[]} parts @param {string} method @param {unknown[]} values @returns {Locator} */
function extend(path, parts, method, values) {
  const text = `${path.text}${path.text && '.'}${callSource(method, values)}`;
  return new Locator({ ...path, parts: [...path.parts, ...parts], text });
}

/** @param {Path} path @param {Locator} other @returns {Fields[]} its parts, for use inside `path` */
function partsOf(path, other) {
  if (!(other instanceof Locator)) throw new TypeError('Expected a locator');
  if (other._path.frame !== path.frame) throw new Error('Locators must belong to the same frame.');
  const { hops, parts } = other._path;
  if (hops.length && JSON.stringify(hops) !== JSON.stringify(path.hops)) {
    throw new Error('Frame locators are not allowed inside composite locators');
  }
  return parts;
}

/** @param {Path} path @param {Fields} [options] @returns {Fields[]} */
function filterParts(path, options) {
  const { has, hasNot, hasText, hasNotText, visible } = checkOptions(
    options,
    'has hasNot hasText hasNotText visible',
    'filter',
  );
  return [
    hasText && { kind: 'hasText', pattern: pattern(hasText), not: false },
    hasNotText && { kind: 'hasText', pattern: pattern(hasNotText), not: true },
    has && { kind: 'has', parts: partsOf(path, has), not: false },
    hasNot && { kind: 'has', parts: partsOf(path, hasNot), not: true },
    visible !== undefined && { kind: 'visible', visible },
  ].filter(Boolean);
}

/** @param {Path} path @param {Fields} op @returns {Fields} */
function elementOp({ frame, root, hops, parts, text, strict }, op) {
  const first = (hops[0]?.parts ?? parts)[0];
  const ref = first?.kind === 'ref' ? Number(/^e(\d{1,9})$/.exec(first.ref)?.[1] ?? 0) : null;
  const query = { parts, text, strict };
  return { element: [{ page: frame._page._id, frame: frame._id, root, ref, hops, query }, op] };
}

/** Gives a class `locator`, `frameLocator` and the `getBy…` methods. @param {Function} owner with a `_path` */
export function addFinders(owner) {
  for (const [method, toPart] of Object.entries(GET_BY)) {
    owner.prototype[method] = function (...values) {
      return extend(this._path, [toPart(...values)], method, values);
    };
  }
  owner.prototype.locator = function (what, options) {
    const path = this._path;
    const parts = typeof what === 'string' ? parseSelector(what) : [{ kind: 'chain', parts: partsOf(path, what) }];
    return extend(path, [...parts, ...filterParts(path, options)], 'locator', [what, options]);
  };
  owner.prototype.frameLocator = function (selector) {
    return this.locator(selector).contentFrame();
  };
}

export class Locator extends ApiObject {
  /** @param {Path} path */
  constructor(path) {
    super();
    // Within the text, another locator is written as it would be in a script.
    const text = path.text.replace(/\cA\d+\cA/g, 'page');
    Object.assign(this, { _path: path, _frame: path.frame, _page: path.frame._page, _text: text });
  }

  get [SOURCE]() {
    return `${this._frame[SOURCE]}.${this._path.text}`;
  }
  _op(op) {
    return elementOp({ ...this._path, text: this._text }, op);
  }
  page() {
    return this._page;
  }
  first() {
    return extend(this._path, [{ kind: 'nth', index: 0 }], 'first', []);
  }
  last() {
    return extend(this._path, [{ kind: 'nth', index: -1 }], 'last', []);
  }
  nth(index) {
    return extend(this._path, [{ kind: 'nth', index: checkType(index, 'number', 'index') }], 'nth', [index]);
  }
  filter(options) {
    return extend(this._path, filterParts(this._path, options), 'filter', [options]);
  }
  visible() {
    return this.filter({ visible: true });
  }
  and(other) {
    return extend(this._path, [{ kind: 'and', parts: partsOf(this._path, other) }], 'and', [other]);
  }
  or(other) {
    return extend(this._path, [{ kind: 'or', parts: partsOf(this._path, other) }], 'or', [other]);
  }
  within(outer) {
    return outer.locator(this);
  }
  describe(description) {
    return Object.assign(new Locator(this._path), { _description: description });
  }
  description() {
    return this._description ?? null;
  }
  contentFrame() {
    return new FrameLocator(this);
  }
  async all() {
    return Array.from({ length: await this.count() }, (_, index) => this.nth(index));
  }

  /** @param {import('./tasks.js').Task} task @returns {Promise<string | undefined>} source with no ref or handle in it */
  async _durableSource(task) {
    const { root, text, strict } = this._path;
    if (root === null && !text.includes('aria-ref=')) return strict ? undefined : this.first()[SOURCE];
    const [start, ref] = /^locator\('aria-ref=(\w+)'\)(?!.*aria-ref=)/.exec(text) ?? [];
    const anchor = start ? this._page.locator(`aria-ref=${ref}`) : this;
    const durable = await task.ask(anchor._op('durable')).catch(() => null);
    if (durable && start && this._frame === this._page._main) tell({ ref: { name: ref, locator: durable } });
    return durable ? `${this._page[SOURCE]}.${durable}${start ? text.slice(start.length) : ''}` : undefined;
  }
}

addFinders(Locator);
define(Locator, 'locator', {
  ...ELEMENT_METHODS,
  ...HELD_ELEMENT_METHODS,
  ...LOCATOR_METHODS,
  dragTo: action(1, DRAG_OPTIONS, async (task, from, to, options) => {
    const target = (await to._durableSource(task)) ?? to[SOURCE];
    const values = [{ [SOURCE]: target }, Object.keys(options).length ? options : undefined];
    task.source = (own) => `${own}.${callSource('dragTo', values)}`;
    await drag(task, from, to, options);
  }),
  evaluate: script(2, 'timeout', (task, locator, code, value) => evaluateOn(task, locator, code, value)),
  evaluateHandle: read(2, 'timeout', (task, locator, code, value) => evaluateOn(task, locator, code, value, true)),
  evaluateAll: script(2, '', evaluateOnAll),
  elementHandle: read(0, 'timeout', async (task, locator) => (await handlesOf(task, locator, 'one'))[0]),
  elementHandles: read(0, '', (task, locator) => handlesOf(task, locator, 'all')),
  waitForFunction: wait(2, 'timeout', async (task, locator, code, value) => {
    await untilTruthy(task, () => evaluateOn(task, locator, code, value, true));
  }),
});
unsupported(Locator.prototype, 'locator', 'ariaSnapshotJSON hideHighlight highlight normalize');

export class FrameLocator extends ApiObject {
  /** @param {Locator} owner */
  constructor(owner) {
    super();
    const { hops, parts, text } = owner._path;
    const hop = { parts, text: owner._text, strict: true };
    this._owner = owner;
    this._path = { ...owner._path, hops: [...hops, hop], parts: [], text: `${text}.contentFrame()` };
  }

  owner() {
    return this._owner;
  }
  first() {
    return this._owner.first().contentFrame();
  }
  last() {
    return this._owner.last().contentFrame();
  }
  nth(index) {
    return this._owner.nth(index).contentFrame();
  }
}

addFinders(FrameLocator);

/** @param {Path} path @param {string} selector @param {{ strict?: boolean }} [options] @returns {Locator} which takes the first match */
export function looseLocator(path, selector, options) {
  const strict = options?.strict ?? path.frame._page._context._strict ?? false;
  return extend({ ...path, strict }, parseSelector(selector), 'locator', [selector]);
}

/** @type {Record<string, import('./tasks.js').Method>} called on a loose locator */
export const SELECTOR_METHODS = {
  $: read(0, '', async (task, locator) => (await handlesOf(task, locator, 'now'))[0] ?? null),
  $$: read(0, '', (task, locator) => handlesOf(task, locator, 'all')),
  $eval: script(2, '', (task, locator, code, value) => {
    task.source = (own) => `${own}.${callSource('evaluate', [code, value])}`;
    return withHandles(task, locator, 'now', ([handle]) => {
      if (!handle) throw new Error(`Failed to find element matching ${locator}`);
      return evaluateIn(task, handle._frame, code, [handle, value]);
    });
  }),
  $$eval: script(2, '', (task, locator, code, value) => {
    task.source = () => `${locator[SOURCE]}.${callSource('evaluateAll', [code, value])}`;
    return evaluateOnAll(task, locator, code, value);
  }),
  waitForSelector: wait(0, 'state timeout', async (task, locator, { state }) => {
    task.source = (own) => `${own}.${callSource('waitFor', [state && { state }])}`;
    await waitForState(task, locator, state);
    return state === 'hidden' || state === 'detached' ? null : (await handlesOf(task, locator, 'one'))[0];
  }),
};

/** Gives a class the forms that take a selector first. @param {Function} owner @param {string} api @param {Fields} methods */
export function addSelectorMethods(owner, api, methods) {
  for (const [name, method] of Object.entries(methods)) {
    owner.prototype[name] = async function (selector, ...values) {
      const { strict, ...options } = values[method.arity] ?? {};
      if (strict !== undefined) values[method.arity] = options;
      return invoke(looseLocator(this._path, selector, { strict }), api, name, method, values);
    };
  }
}

export class ElementHandle extends JSHandle {
  get _path() {
    return startOf(this._frame, this._handle);
  }
  _op(op) {
    return elementOp({ ...this._path, text: this._text }, op);
  }
  _durableSource(task) {
    return new Locator(this._path)._durableSource(task);
  }
  asElement() {
    return this;
  }
  async ownerFrame() {
    return this._frame;
  }
}

handleClasses.element = ElementHandle;
addSelectorMethods(ElementHandle, 'elementHandle', SELECTOR_METHODS);
define(ElementHandle, 'elementHandle', {
  ...ELEMENT_METHODS,
  ...HELD_ELEMENT_METHODS,
  contentFrame: read(0, '', async (task, handle) =>
    handle._page._frameById(await task.ask(handle._op('contentFrame'))),
  ),
  waitForElementState: read(1, 'timeout', async (task, handle, state) => {
    checkChoice(state, 'visible|hidden|stable|enabled|disabled|editable', 'state');
    if (state === 'stable') return void (await task.ask(handle._op({ act: { name: 'stable', argument: {} } })));
    const opposite = { hidden: 'visible', disabled: 'enabled' }[state];
    const holds = async () => (await probe(task, handle, opposite ?? state))[0] === !opposite;
    if (!(await task.retry(holds))) throw task.timedOut();
    return undefined;
  }),
});
