// Tokens, read from where the site keeps them at the moment that they are needed.

const CSRF_NAME = /csrf|xsrf|authenticity_token|^_token$|RequestVerificationToken/i;
const BEARER_NAME = /^(?!.*(csrf|xsrf|refresh)).*(token|jwt|bearer)/i;

/** @returns {string[][]} */
function cookiePairs() {
  const pairs = document.cookie.split('; ').map((pair) => pair.split(/=(.*)/s));
  return pairs.map(([name, value = '']) => [name, value.replace(/(%[\da-f]{2})+/gi, decodeURIComponent)]);
}

/** @param {string} name @param {unknown} value @returns {string[][]} the strings in it, through any JSON */
function stringsIn(name, value) {
  if (value && typeof value === 'object') return Object.entries(value).flatMap((entry) => stringsIn(...entry));
  if (typeof value !== 'string') return [];
  try {
    return /^["[{]/.test(value) ? stringsIn(name, JSON.parse(value)) : [[name, value]];
  } catch {
    return [[name, value]];
  }
}

/** @param {(name: string) => boolean} isWanted @param {string} what @returns {string} */
function readToken(isWanted, what) {
  const tags = [...document.querySelectorAll('input[type=hidden][name], meta[name]')];
  // Rails and Spring also say in a tag what the token's field and header are called.
  const holders = tags.filter((tag) => !/[-_](param|parameter|header)$/.test(tag.name));
  const stored = [sessionStorage, localStorage].flatMap((area) => stringsIn('', { ...area }));
  const places = [...holders.map((tag) => [tag.name, tag.content ?? tag.value]), ...cookiePairs(), ...stored];
  const found = places.find(([name, value]) => value && isWanted(name));
  if (!found) throw new Error(`The page has no ${what} in a hidden field, a meta tag, a cookie or its storage`);
  return found[1];
}

export const TOKEN_READERS = {
  /** @returns {string} */
  getCsrfToken: () => readToken((name) => CSRF_NAME.test(name), 'CSRF token'),
  /** @returns {string} */
  getBearerToken: () => readToken((name) => BEARER_NAME.test(name), 'access token'),
  /** @param {string} wanted @returns {string} */
  getToken(wanted) {
    const bare = (name) => name.toLowerCase().replace(/^x-|[-_]/g, '');
    const isKin = (name) => CSRF_NAME.test(wanted) && CSRF_NAME.test(name);
    try {
      return readToken((name) => bare(name) === bare(wanted), `"${wanted}"`);
    } catch {
      return readToken(isKin, `"${wanted}"`);
    }
  },
};
