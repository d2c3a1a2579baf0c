// The parts of the web platform and of Node that scripts use and the engine lacks.

import { native } from './host.js';

/** @param {string} text @returns {string} */
function decodeForm(text) {
  const decodeRun = (run) => native.fromUtf8(Uint8Array.fromHex(run.replaceAll('%', '')).toBase64());
  return text.replaceAll('+', ' ').replace(/(%[\da-f]{2})+/gi, decodeRun);
}

/** @param {string} text @returns {string} */
function encodeForm(text) {
  const escape = (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text)
    .replace(/[!'()~]/g, escape)
    .replaceAll('%20', '+');
}

export class URLSearchParams {
  #pairs;
  #changed;

  /** @param {any} init @param {(query: string) => void} [changed] */
  constructor(init = '', changed = undefined) {
    const split = (pair) => /^([^=]*)=?([^]*)$/.exec(pair).slice(1).map(decodeForm);
    const pairs = typeof init === 'string' ? init.replace(/^\?/, '').split('&').filter(Boolean).map(split) : init;
    this.#pairs = Array.from(pairs[Symbol.iterator] ? pairs : Object.entries(pairs), (pair) => pair.map(String));
    this.#changed = changed;
  }

  /** @param {string[][]} pairs */
  #replace(pairs) {
    this.#pairs = pairs;
    this.#changed?.(this.toString());
  }

  get size() {
    return this.#pairs.length;
  }
  get(name) {
    return this.getAll(name)[0] ?? null;
  }
  getAll(name) {
    return this.#pairs.filter(([key]) => key === name).map(([, value]) => value);
  }
  has(name) {
    return this.get(name) !== null;
  }
  append(name, value) {
    this.#replace([...this.#pairs, [name, String(value)]]);
  }
  delete(name) {
    this.#replace(this.#pairs.filter(([key]) => key !== name));
  }
  sort() {
    this.#replace(this.#pairs.toSorted(([a], [b]) => (a < b ? -1 : Number(a > b))));
  }
  forEach(visit) {
    this.#pairs.forEach(([key, value]) => visit(value, key, this));
  }
  keys() {
    return this.#pairs.map(([key]) => key).values();
  }
  values() {
    return this.#pairs.map(([, value]) => value).values();
  }
  entries() {
    return this.#pairs.map((pair) => [...pair]).values();
  }
  [Symbol.iterator]() {
    return this.entries();
  }
  toString() {
    return this.#pairs.map((pair) => pair.map(encodeForm).join('=')).join('&');
  }

  /** @param {string} name @param {unknown} value */
  set(name, value) {
    const at = this.#pairs.findIndex(([key]) => key === name);
    const others = this.#pairs.filter(([key]) => key !== name);
    this.#replace(others.toSpliced(at < 0 ? others.length : at, 0, [name, String(value)]));
  }
}

export class URL {
  #parts;

  /** @param {string | URL} input @param {string | URL} [base] */
  constructor(input, base) {
    const parts = native.parseUrl(String(input), base ? String(base) : undefined);
    if (!parts) throw new TypeError(`Invalid URL: ${input}`);
    this.#parts = parts;
  }

  static {
    for (const part of 'href origin protocol username password host hostname port pathname search hash'.split(' ')) {
      Object.defineProperty(this.prototype, part, {
        get() {
          return this.#parts[part];
        },
        set(value) {
          this.#parts = native.setUrl(this.#parts.href, part, String(value));
        },
      });
    }
  }

  static canParse(input, base) {
    return Boolean(native.parseUrl(String(input), base ? String(base) : undefined));
  }
  get searchParams() {
    return new URLSearchParams(this.#parts.search, (query) => Object.assign(this, { search: query }));
  }
  toString() {
    return this.#parts.href;
  }
  toJSON() {
    return this.#parts.href;
  }
}

/** A `Uint8Array` that also converts to and from text, as Node's does. */
// @ts-expect-error As in Node, `from` takes an encoding where a typed array's takes a function.
export class Buffer extends Uint8Array {
  /** @param {string | ArrayLike<number> | ArrayBuffer} data @param {string} [encoding] @returns {Buffer} */
  static from(data, encoding = 'utf8') {
    if (typeof data !== 'string') return new Buffer(data);
    if (encoding === 'hex') return new Buffer(Uint8Array.fromHex(data));
    if (/^(latin1|binary|ascii)$/.test(encoding)) return new Buffer([...data].map((char) => char.charCodeAt(0)));
    const base64 = encoding.startsWith('base64') ? data : native.toUtf8(data.toWellFormed());
    return new Buffer(Uint8Array.fromBase64(base64.replaceAll('-', '+').replaceAll('_', '/')).buffer);
  }

  static alloc(size, fill = 0) {
    return new Buffer(size).fill(fill);
  }
  static concat(parts) {
    return new Buffer(parts.flatMap((part) => [...part]));
  }
  static isBuffer(value) {
    return value instanceof Buffer;
  }
  static byteLength(data) {
    return Buffer.from(data).length;
  }
  equals(other) {
    return this.length === other.length && this.every((byte, index) => byte === other[index]);
  }
  toJSON() {
    return { type: 'Buffer', data: [...this] };
  }
  includes(wanted) {
    if (typeof wanted === 'number') return super.includes(wanted);
    return this.toString('latin1').includes(Buffer.from(wanted).toString('latin1'));
  }
  readUInt16BE(at = 0) {
    return new DataView(this.buffer, this.byteOffset).getUint16(at);
  }
  readUInt32BE(at = 0) {
    return new DataView(this.buffer, this.byteOffset).getUint32(at);
  }

  /** @param {string} encoding @param {number} [start] @param {number} [end] @returns {string} */
  toString(encoding = 'utf8', start = 0, end = this.length) {
    const bytes = this.subarray(start, end);
    if (encoding === 'hex') return bytes.toHex();
    if (encoding === 'base64url') return bytes.toBase64({ alphabet: 'base64url', omitPadding: true });
    if (/^(latin1|binary|ascii)$/.test(encoding))
      return Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
    return encoding === 'base64' ? bytes.toBase64() : native.fromUtf8(bytes.toBase64());
  }
}

export class TextEncoder {
  encode(text = '') {
    return new Uint8Array(Buffer.from(text));
  }
}

export class TextDecoder {
  decode(bytes = []) {
    return Buffer.from(bytes).toString();
  }
}

/** @param {any} value @param {Map<any, any>} copies @returns {any} */
export function structuredClone(value, copies = new Map()) {
  if (typeof value === 'function') throw new TypeError(`${value} could not be cloned`);
  if (Object(value) !== value || value instanceof RegExp || value instanceof Error) return value;
  if (copies.has(value)) return copies.get(value);
  const clone = (inner) => structuredClone(inner, copies);
  if (value instanceof Date) return new Date(value);
  if (value instanceof Map || value instanceof Set) return Reflect.construct(value.constructor, [clone([...value])]);
  if (value instanceof ArrayBuffer || value.BYTES_PER_ELEMENT) return value.slice();
  const copy = copies.set(value, Array.isArray(value) ? [] : {}).get(value);
  for (const [key, inner] of Object.entries(value)) copy[key] = clone(inner);
  return copy;
}

/** @param {string | Uint8Array | ArrayBuffer} data @returns {string} */
export function toBase64(data) {
  if (typeof data !== 'string' && !ArrayBuffer.isView(data) && !(data instanceof ArrayBuffer)) {
    throw new TypeError(`Expected a string or a Uint8Array, got ${typeof data}`);
  }
  return Buffer.from(data).toBase64();
}
