// The engine has no locales, and its methods for them answer wrongly. These are right for `en-US`, or else they throw.

/** ASCII in the order of Unicode's root collation. A capital differs from its small letter only in a tie. */
const COLLATION = '\t\n\v\f\r _-,;:!?.\'"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz';
const CURRENCY_SIGNS = { __proto__: null, USD: '$', EUR: '€', GBP: '£' };

/** @param {string} what @returns {never} */
function refuseLocale(what) {
  throw new Error(`${what} is not supported by diffproof. It works inside page.evaluate`);
}

/** @param {string} method @param {unknown} locale @param {Fields} options @param {string} known their names */
function demandEnglish(method, locale, options = {}, known = '') {
  if (locale !== undefined && !/^en(-US)?$/i.test(String(locale))) refuseLocale(`${method} for "${locale}"`);
  const other = Object.keys(options).find((name) => options[name] !== undefined && !known.split(' ').includes(name));
  if (other) refuseLocale(`${method} with the option "${other}"`);
}

/** @param {string} text @param {boolean} numeric @returns {(number | bigint)[]} */
function collationKey(text, numeric) {
  const pieces = text.match(numeric ? /\d+|[^]/g : /[^]/g) ?? [];
  return pieces.flatMap((piece) => {
    if (/\d/.test(piece)) return [COLLATION.indexOf('0'), BigInt(piece)];
    if (!/[\t-\r -~]/.test(piece)) refuseLocale('localeCompare of text that is not ASCII');
    return [COLLATION.indexOf(piece.toLowerCase())];
  });
}

/** @param {(number | bigint)[]} one @param {(number | bigint)[]} other @returns {number} */
function compareKeys(one, other) {
  const at = one.findIndex((weight, index) => index < other.length && weight !== other[index]);
  if (at < 0) return Math.sign(one.length - other.length);
  return one[at] < other[at] ? -1 : 1;
}

/** @param {string} one @param {string} other @param {unknown} locale @param {Fields} options @returns {number} */
function collate(one, other, locale, options = {}) {
  demandEnglish('localeCompare', locale, options, 'numeric sensitivity');
  if (one === other) return 0;
  const order = compareKeys(collationKey(one, options.numeric), collationKey(other, options.numeric));
  if (order || ['base', 'accent'].includes(options.sensitivity)) return order;
  const capitals = (text) => (text.match(/[a-z]/gi) ?? []).map((letter) => Number(letter < 'a'));
  return compareKeys(capitals(one), capitals(other));
}

/** Rounds the shortest decimal that names the number, where `toFixed` rounds its binary value. @param {number | bigint} size @param {number} places @returns {string[]} the digits before and after the point */
function roundedDigits(size, places) {
  const [, whole, fraction, exponent = 0] = /^(\d+)\.?(\d*)(?:e(.+))?$/.exec(String(size));
  const shift = Number(exponent) - fraction.length + places;
  const [digits, scale] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  const text = String(shift < 0 ? (digits + scale / 2n) / scale : digits * scale).padStart(places + 1, '0');
  return [text.slice(0, text.length - places), text.slice(text.length - places)];
}

/** @param {number | bigint} number @param {unknown} locale @param {Fields} options @returns {string} */
function formatNumber(number, locale, options = {}) {
  const known = 'currency maximumFractionDigits minimumFractionDigits style useGrouping';
  demandEnglish('toLocaleString', locale, options, known);
  const { style = 'decimal', currency, useGrouping = true, minimumFractionDigits, maximumFractionDigits } = options;
  const symbol = { decimal: '', currency: CURRENCY_SIGNS[currency] }[style];
  if (symbol === undefined || typeof useGrouping !== 'boolean')
    refuseLocale(`toLocaleString with ${JSON.stringify(options)}`);
  const least = Number(minimumFractionDigits ?? Math.min(symbol ? 2 : 0, maximumFractionDigits ?? 2));
  const most = Number(maximumFractionDigits ?? Math.max(symbol ? 2 : 3, least));
  if (!(least >= 0 && least <= most && most <= 100)) throw new RangeError('The fraction digits are out of range');
  const size = number < 0 ? -number : number;
  const head = (number < 0 || Object.is(number, -0) ? '-' : '') + symbol;
  if (typeof size === 'number' && !Number.isFinite(size)) return head + (Number.isNaN(size) ? 'NaN' : '∞');
  const [whole, fraction] = roundedDigits(size, most);
  const tail = fraction.replace(/0+$/, '').padEnd(least, '0');
  return head + (useGrouping ? whole.replace(/\B(?=(\d{3})+$)/g, ',') : whole) + (tail && `.${tail}`);
}

/** @param {object} owner @param {string} name @param {(subject: any, ...rest: any[]) => unknown} method */
function replaceMethod(owner, name, method) {
  function value(...given) {
    return method(this.valueOf(), ...given);
  }
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

replaceMethod(String.prototype, 'localeCompare', (one, other, locale, options) =>
  collate(one, String(other), locale, options),
);
for (const name of ['LowerCase', 'UpperCase']) {
  replaceMethod(String.prototype, `toLocale${name}`, (text, locale) => {
    demandEnglish(`toLocale${name}`, locale);
    return text[`to${name}`]();
  });
}
for (const owner of [Number, BigInt]) replaceMethod(owner.prototype, 'toLocaleString', formatNumber);
for (const owner of [Array, Object.getPrototypeOf(Uint8Array)]) {
  replaceMethod(owner.prototype, 'toLocaleString', () => refuseLocale("An array's toLocaleString"));
}
for (const name of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']) {
  replaceMethod(Date.prototype, name, () => refuseLocale(`A date's ${name}`));
}
