// Matchers for locators and pages. Each gives one look; `expect.js` repeats it until it holds.

import { matchesAria, parseTemplate, renderAria, tidyText } from './aria.js';
import { probe, withHandles } from './elements.js';
import { evaluateIn } from './handles.js';
import { equals } from './matchers.js';
import { checkType } from './tasks.js';
import { resolveUrl } from './urls.js';

/**
 * @typedef {{ holds: boolean | undefined, received: any }} Look `holds` is undefined where there is no element to judge
 * @typedef {{ arity: number, options: string, look: (task: any, subject: any, ...rest: any[]) => Promise<Look> }} WebMatcher
 */

export const NO_ELEMENT = Symbol('element(s) not found');

/** @param {string | RegExp} wanted @param {{ ignoreCase?: boolean, part?: boolean, tidy?: boolean }} how @returns {(text: string | null) => boolean} */
function textMatcher(wanted, { ignoreCase, part, tidy }) {
  if (wanted instanceof RegExp) {
    const others = wanted.flags.replace('i', '');
    const regex = new RegExp(
      wanted.source,
      ignoreCase === undefined ? wanted.flags : `${others}${ignoreCase ? 'i' : ''}`,
    );
    return (text) => text !== null && text.search(regex) >= 0;
  }
  if (typeof wanted !== 'string') throw new TypeError('expected value must be a string or regular expression');
  const fold = (text) => (ignoreCase ? text.toLowerCase() : text);
  const prepare = (text) => fold(tidy ? tidyText(text) : text);
  return (text) =>
    text !== null && (part ? prepare(text).includes(prepare(wanted)) : prepare(text) === prepare(wanted));
}

/** @param {any} task @param {any} locator @param {string} reader @param {(value: any) => boolean} test @param {unknown} [argument] @returns {Promise<Look>} */
async function lookAtOne(task, locator, reader, test, argument) {
  const found = await probe(task, locator, reader, { argument });
  return found.length ? { holds: test(found[0]), received: found[0] } : { holds: undefined, received: NO_ELEMENT };
}

/** @param {unknown[]} values @param {Function[]} tests @param {boolean} some whether other values may lie between @returns {boolean} */
function holdInOrder(values, tests, some) {
  let matched = 0;
  for (const value of values) if (tests[matched]?.(value)) matched++;
  return matched === tests.length && (some || values.length === tests.length);
}

/** @param {any} task @param {any} locator @param {string} reader @param {unknown} wanted one or a list @param {(wanted: any) => (value: any) => boolean} toTest @param {{ some?: boolean, argument?: unknown }} how @returns {Promise<Look>} */
async function lookAtEach(task, locator, reader, wanted, toTest, { some = false, argument } = {}) {
  if (!Array.isArray(wanted)) return lookAtOne(task, locator, reader, toTest(wanted), argument);
  const tests = wanted.map(toTest);
  const received = await probe(task, locator, reader, { all: true, argument });
  return { holds: holdInOrder(received, tests, some), received };
}

/** @param {string} reader @param {boolean} usual @param {string} option that turns it round @returns {WebMatcher} */
function stateMatcher(reader, usual, option = '') {
  const look = async (task, locator, options) => {
    const wanted = options[option] ?? usual;
    const [state = reader === 'visible' || reader === 'attached' ? false : undefined] = await probe(
      task,
      locator,
      reader,
    );
    if (state === undefined) return { holds: undefined, received: NO_ELEMENT };
    return { holds: state === wanted, received: Symbol(state ? reader : `not ${reader}`) };
  };
  return { arity: 0, options: option, look };
}

/** @param {string} reader @param {{ options?: string, tidy?: boolean, argument?: string }} how @returns {WebMatcher} */
function stringMatcher(reader, { options = '', tidy, argument } = {}) {
  const look = (task, locator, wanted, { ignoreCase }) =>
    lookAtOne(task, locator, reader, textMatcher(wanted, { ignoreCase, tidy }), argument);
  return { arity: 1, options, look };
}

/** @param {boolean} part @returns {WebMatcher} */
function contentMatcher(part) {
  const look = (task, locator, wanted, { ignoreCase, useInnerText }) => {
    const toTest = (text) => textMatcher(text, { ignoreCase, part, tidy: true });
    return lookAtEach(task, locator, useInnerText ? 'innerText' : 'text', wanted, toTest, { some: part });
  };
  return { arity: 1, options: 'ignoreCase useInnerText', look };
}

/** @param {(wanted: any) => (classes: string) => boolean} toTest @returns {WebMatcher} */
function classMatcher(toTest) {
  const orEmpty = (wanted) => (classes) => toTest(wanted)(classes ?? '');
  return {
    arity: 1,
    options: '',
    look: (task, locator, wanted) => lookAtEach(task, locator, 'attribute', wanted, orEmpty, { argument: 'class' }),
  };
}

/** @param {any} task @param {any} locator @param {string} source @returns {Promise<Look>} */
async function lookAtAria(task, locator, source) {
  if (!checkType(source, 'string', 'expected').trim()) throw new Error('An empty snapshot would match anything');
  const template = parseTemplate(source);
  const { holds, received } = await lookAtOne(task, locator, 'ariaTree', (tree) =>
    matchesAria(JSON.parse(tree), template),
  );
  return { holds, received: holds === undefined ? received : Symbol(`\n${renderAria(JSON.parse(received))}`) };
}

const ACCESSIBLE = { options: 'ignoreCase', tidy: true };

/** @type {Record<string, WebMatcher>} */
export const LOCATOR_MATCHERS = {
  toBeAttached: stateMatcher('attached', true, 'attached'),
  toBeVisible: stateMatcher('visible', true, 'visible'),
  toBeHidden: stateMatcher('visible', false),
  toBeEnabled: stateMatcher('enabled', true, 'enabled'),
  toBeDisabled: stateMatcher('enabled', false),
  toBeEditable: stateMatcher('editable', true, 'editable'),
  toBeEmpty: stateMatcher('empty', true),
  toBeFocused: stateMatcher('focused', true),
  toHaveText: contentMatcher(false),
  toContainText: contentMatcher(true),
  toHaveValue: stringMatcher('value'),
  toHaveId: stringMatcher('id'),
  toHaveRole: stringMatcher('role'),
  toHaveAccessibleName: stringMatcher('name', ACCESSIBLE),
  toHaveAccessibleDescription: stringMatcher('description', ACCESSIBLE),
  toHaveAccessibleErrorMessage: stringMatcher('errorMessage', ACCESSIBLE),
  toHaveClass: classMatcher((wanted) => textMatcher(wanted, {})),
  toContainClass: classMatcher((wanted) => (classes) => {
    const names = checkType(wanted, 'string', 'expected').split(/\s+/).filter(Boolean);
    return names.every((name) => classes.split(/\s+/).includes(name));
  }),
  toMatchAriaSnapshot: { arity: 1, options: '', look: lookAtAria },
  toBeChecked: {
    arity: 0,
    options: 'checked indeterminate',
    look: (task, locator, { checked = true, indeterminate }) =>
      lookAtOne(task, locator, indeterminate ? 'mixed' : 'checked', (state) => state === checked),
  },
  toBeInViewport: {
    arity: 0,
    options: 'ratio',
    async look(task, locator, { ratio = 0 }) {
      const [received = 0] = await probe(task, locator, 'viewportRatio');
      return { holds: received > 0 && received > ratio - 1e-9, received };
    },
  },
  toHaveCount: {
    arity: 1,
    options: '',
    async look(task, locator, count) {
      const { length } = await probe(task, locator, 'attached', { all: true });
      return { holds: length === checkType(count, 'number', 'count'), received: length };
    },
  },
  toHaveAttribute: {
    arity: 2,
    options: 'ignoreCase',
    look(task, locator, name, wanted, { ignoreCase }) {
      const test = wanted === undefined ? (value) => value !== null : textMatcher(wanted, { ignoreCase });
      return lookAtOne(task, locator, 'attribute', test, name);
    },
  },
  toHaveCSS: {
    arity: 2,
    options: 'pseudo',
    look: (task, locator, name, wanted, { pseudo }) =>
      lookAtOne(task, locator, 'css', textMatcher(wanted, {}), { name, pseudo }),
  },
  toHaveValues: {
    arity: 1,
    options: '',
    look: (task, locator, wanted) =>
      lookAtOne(task, locator, 'values', (values) =>
        holdInOrder(
          values,
          wanted.map((value) => textMatcher(value, {})),
          false,
        ),
      ),
  },
  toHaveJSProperty: {
    arity: 2,
    options: '',
    look: (task, locator, name, wanted) =>
      withHandles(task, locator, 'now', async ([handle]) => {
        if (!handle) return { holds: undefined, received: NO_ELEMENT };
        const get = (element, path) => path.split('.').reduce((value, key) => value?.[key], element);
        const received = await evaluateIn(task, handle._frame, get, [handle, name]);
        return { holds: equals(received, wanted, 'strict'), received };
      }),
  },
};

/** @type {Record<string, WebMatcher>} */
export const PAGE_MATCHERS = {
  toMatchAriaSnapshot: {
    arity: 1,
    options: '',
    look: (task, page, source) => lookAtAria(task, page.locator('body'), source),
  },
  toHaveTitle: {
    arity: 1,
    options: '',
    async look(task, page, wanted) {
      const received = await task.ask(page._main._op('title'));
      return { holds: textMatcher(wanted, { tidy: true })(received), received };
    },
  },
  toHaveURL: {
    arity: 1,
    options: 'ignoreCase',
    async look(task, page, wanted, { ignoreCase }) {
      // Asking the page first proves that it is still there, and brings its URL up to date.
      await task.ask(page._main._op('title'));
      const received = page.url();
      if (typeof wanted === 'function')
        return { holds: Boolean(wanted(new URL(ignoreCase ? received.toLowerCase() : received))), received };
      const whole = typeof wanted === 'string' ? resolveUrl(wanted, page._baseUrl) : wanted;
      return { holds: textMatcher(whole, { ignoreCase })(received), received };
    },
  },
};
