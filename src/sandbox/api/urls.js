// Matching URLs against globs, regexes and predicates.

import { settings } from './host.js';

/** @param {string} url @param {string} [base] @returns {string} absolute, if it can be made so */
export function resolveUrl(url, base = settings.baseUrl) {
  return URL.canParse(url, base) ? new URL(url, base).href : url;
}

/** @param {string} glob @returns {RegExp} `*` stops at a slash, `**` does not, and `{a,b}` gives a choice */
function globToRegex(glob) {
  const escape = (text) => text.replace(/[$^+.*()|\\?{}[\]]/g, '\\$&');
  let inGroup = false;
  const source = glob.replace(/\\(.)|(?<=\/)\*{2,}\/|\*+|[^]/g, (token, escaped) => {
    if (escaped) return escape(escaped);
    if (token.startsWith('**')) return token.endsWith('/') ? '(?:.+/)?' : '.*';
    if (token === '*') return '[^/]*';
    if (token === '{' || token === '}') {
      inGroup = token === '{';
      return inGroup ? '(?:' : ')';
    }
    return token === ',' && inGroup ? '|' : escape(token);
  });
  return new RegExp(`^${source}$`);
}

/** @param {string} glob @param {string} [base] @returns {string} */
function resolveGlob(glob, base) {
  if (glob.startsWith('*')) return glob;
  // The URL parser would escape the glob's own marks, so they sit it out as plain words.
  const marks = [];
  const plain = glob.replace(/\\.|[*{},]+/g, (mark) => `globmark${marks.push(mark) - 1}x`);
  return resolveUrl(plain, base).replace(/globmark(\d+)x/g, (_, index) => marks[index]);
}

/** @param {string | RegExp | ((url: URL) => boolean) | undefined} wanted @param {string} [base] @returns {(url: string) => boolean} */
export function urlMatcher(wanted, base) {
  if (wanted === undefined || wanted === '') return () => true;
  if (typeof wanted === 'function') return (url) => URL.canParse(url) && Boolean(wanted(new URL(url)));
  if (typeof wanted !== 'string' && !(wanted instanceof RegExp)) {
    throw new TypeError('url: expected a string, a RegExp or a function');
  }
  const regex = typeof wanted === 'string' ? globToRegex(resolveGlob(wanted, base)) : wanted;
  return (url) => url.search(regex) >= 0;
}
