// Matchers for plain values, and the equality behind them.

import { SOURCE, callSource, inspect } from './inspect.js';

/** Stands for any value that passes its test. */
export class Asymmetric {
  /** @param {string} name @param {any[]} values @param {(value: any) => boolean} test */
  constructor(name, values, test) {
    this.name = name;
    this.values = values;
    this.asymmetricMatch = test;
  }

  get [SOURCE]() {
    return `expect.${callSource(this.name, this.values)}`;
  }
  toString() {
    return `${this.name}(${this.values.map((value) => inspect(value)).join(', ')})`;
  }
}

const tagOf = (value) => Object.prototype.toString.call(value);
const isObject = (value) => typeof value === 'object' && value !== null;

/**
 * @param {any} actual @param {any} wanted
 * @param {'loose' | 'strict' | 'subset'} mode @param {any[][]} above the pairs being compared, for cycles
 * @returns {boolean}
 */
export function equals(actual, wanted, mode = 'loose', above = []) {
  if (wanted instanceof Asymmetric) return wanted.asymmetricMatch(actual);
  if (actual instanceof Asymmetric) return actual.asymmetricMatch(wanted);
  if (Object.is(actual, wanted)) return true;
  const isSubset = mode === 'subset' && tagOf(wanted) === '[object Object]' && !(wanted instanceof URL);
  if (!isObject(actual) || !isObject(wanted)) return isSubset && !Object.keys(wanted).length;
  if (above.some(([a, b]) => a === actual && b === wanted)) return true;
  const same = (a, b) => equals(a, b, mode, [...above, [actual, wanted]]);
  const keysOf = (value) => Object.keys(value).filter((key) => mode !== 'loose' || value[key] !== undefined);
  if (isSubset) {
    return keysOf(wanted).every((key) => key in actual && same(actual[key], wanted[key]));
  }
  if (tagOf(actual) !== tagOf(wanted)) return false;
  if (mode === 'strict' && actual.constructor !== wanted.constructor && actual.constructor && wanted.constructor)
    return false;
  if (actual instanceof Date || actual instanceof Number || actual instanceof Boolean)
    return Object.is(+actual, +wanted);
  if ([RegExp, URL, URLSearchParams, String, Error].some((type) => actual instanceof type))
    return String(actual) === String(wanted);
  if (SOURCE in actual) return false;
  if (actual instanceof ArrayBuffer) return same(new Uint8Array(actual), new Uint8Array(wanted));
  if (actual instanceof Set || actual instanceof Map) {
    const covers = (a, b) =>
      [...a].every((item) => [...b].some((other) => (a === actual ? same(item, other) : same(other, item))));
    return actual.size === wanted.size && covers(actual, wanted) && covers(wanted, actual);
  }
  if (Array.isArray(actual) && actual.length !== wanted.length) return false;
  const bothHave = (key) => mode === 'loose' || (key in actual && key in wanted);
  return [...new Set([...keysOf(actual), ...keysOf(wanted)])].every(
    (key) => bothHave(key) && same(actual[key], wanted[key]),
  );
}

/** A matcher used wrongly fails with or without `.not`. @param {boolean} holds @param {string} rule */
function insist(holds, rule) {
  if (!holds) throw new TypeError(`Matcher error: ${rule}`);
}

/** @param {number} actual @param {number} wanted @param {number} digits @returns {boolean} */
function isClose(actual, wanted, digits = 2) {
  return actual === wanted || Math.abs(actual - wanted) < 10 ** -digits / 2;
}

/** @param {(a: number, b: number) => boolean} compare @returns {(actual: number, wanted: number) => boolean} */
function comparing(compare) {
  return (actual, wanted) => {
    insist(
      [actual, wanted].every((value) => /number|bigint/.test(typeof value)),
      'both values must be numbers or bigints',
    );
    return compare(actual, wanted);
  };
}

/** @param {any} thrown @param {any} wanted @returns {boolean} */
export function isWantedError(thrown, wanted) {
  const message = thrown?.message ?? String(thrown);
  if (wanted === undefined) return true;
  if (typeof wanted === 'string') return message.includes(wanted);
  if (wanted instanceof RegExp) return message.search(wanted) >= 0;
  if (typeof wanted === 'function') return thrown instanceof wanted;
  return wanted instanceof Asymmetric ? wanted.asymmetricMatch(thrown) : message === wanted.message;
}

/** @type {Record<string, (actual: any, ...wanted: any[]) => boolean>} */
export const VALUE_MATCHERS = {
  toBe: (actual, wanted) => Object.is(actual, wanted),
  toEqual: (actual, wanted) => equals(actual, wanted),
  toStrictEqual: (actual, wanted) => equals(actual, wanted, 'strict'),
  toBeTruthy: (actual) => Boolean(actual),
  toBeFalsy: (actual) => !actual,
  toBeNull: (actual) => actual === null,
  toBeUndefined: (actual) => actual === undefined,
  toBeDefined: (actual) => actual !== undefined,
  toBeNaN: (actual) => Number.isNaN(actual),
  toBeInstanceOf: (actual, type) => actual instanceof type,
  toBeGreaterThan: comparing((a, b) => a > b),
  toBeGreaterThanOrEqual: comparing((a, b) => a >= b),
  toBeLessThan: comparing((a, b) => a < b),
  toBeLessThanOrEqual: comparing((a, b) => a <= b),
  toBeCloseTo: (actual, wanted, digits) => comparing((a, b) => isClose(a, b, digits))(actual, wanted),
  toMatchObject(actual, wanted) {
    insist(isObject(actual) && isObject(wanted), 'both values must be objects');
    return equals(actual, wanted, 'subset');
  },
  toHaveLength(actual, length) {
    insist(typeof actual?.length === 'number', 'received value must have a length');
    insist(Number.isInteger(length) && length >= 0, 'expected value must be a non-negative integer');
    return actual.length === length;
  },
  toContain(actual, item) {
    insist(actual !== null && actual !== undefined, 'received value must not be null nor undefined');
    insist(typeof actual !== 'string' || typeof item === 'string', 'expected value must be a string, as received is');
    return typeof actual === 'string' ? actual.includes(item) : Array.from(actual).indexOf(item) >= 0;
  },
  toContainEqual: (actual, item) => Array.from(actual).some((other) => equals(other, item)),
  toMatch(actual, wanted) {
    insist(typeof actual === 'string', 'received value must be a string');
    insist(
      typeof wanted === 'string' || wanted instanceof RegExp,
      'expected value must be a string or a regular expression',
    );
    return typeof wanted === 'string' ? actual.includes(wanted) : actual.search(wanted) >= 0;
  },
  toHaveProperty(actual, path, ...wanted) {
    insist(actual !== null && actual !== undefined, 'received value must not be null nor undefined');
    let value = actual;
    for (const key of Array.isArray(path) ? path : (path.match(/[^.[\]]+/g) ?? [''])) {
      if (value === null || value === undefined || !(key in Object(value))) return false;
      value = value[key];
    }
    return !wanted.length || equals(value, wanted[0]);
  },
  toThrow(actual, wanted) {
    insist(typeof actual === 'function', 'received value must be a function');
    try {
      actual();
      return false;
    } catch (thrown) {
      return isWantedError(thrown, wanted);
    }
  },
};
VALUE_MATCHERS.toThrowError = VALUE_MATCHERS.toThrow;

/** @type {Record<string, (actual: any, ...wanted: any[]) => boolean>} */
const ASYMMETRIC_TESTS = {
  anything: (actual) => actual !== null && actual !== undefined,
  any: (actual, type) =>
    type === Object
      ? typeof actual === 'object'
      : actual !== null && actual !== undefined && Object(actual) instanceof type,
  arrayContaining: (actual, items) =>
    items.every((item) => Array.isArray(actual) && actual.some((other) => equals(other, item))),
  arrayOf: (actual, item) => Array.isArray(actual) && actual.every((other) => equals(other, item)),
  objectContaining: (actual, fields) =>
    isObject(actual) && Object.keys(fields).every((key) => key in actual && equals(actual[key], fields[key])),
  stringContaining: (actual, text) => typeof actual === 'string' && actual.includes(text),
  stringMatching: (actual, regex) => typeof actual === 'string' && actual.search(regex) >= 0,
  closeTo: (actual, wanted, digits) => typeof actual === 'number' && isClose(actual, wanted, digits),
};

/** @param {boolean} not @returns {Record<string, (...values: any[]) => Asymmetric>} */
export function asymmetricMatchers(not) {
  const make = ([name, test]) => [
    name,
    (...values) => new Asymmetric(not ? `not.${name}` : name, values, (actual) => test(actual, ...values) !== not),
  ];
  return Object.fromEntries(Object.entries(ASYMMETRIC_TESTS).map(make));
}
