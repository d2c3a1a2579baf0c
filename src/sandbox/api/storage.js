// `page.localStorage` and `page.sessionStorage`.

import { evaluateIn } from './handles.js';
import { SOURCE } from './inspect.js';
import { ApiObject, action, define, read } from './tasks.js';

export class WebStorage extends ApiObject {
  /** @param {import('./page.js').Page} page @param {'localStorage' | 'sessionStorage'} area */
  constructor(page, area) {
    super();
    Object.assign(this, { _page: page, _area: area });
  }
  get [SOURCE]() {
    return `${this._page[SOURCE]}.${this._area}`;
  }
}

/** Runs in the page. @param {string} area @param {string} method @param {string[]} values @returns {unknown} */
function storageInPage(area, method, values) {
  if (method !== 'items') return globalThis[area][method](...values);
  return Object.entries(globalThis[area]).map(([name, value]) => ({ name, value }));
}

for (const [method, arity] of Object.entries({ items: 0, getItem: 1, setItem: 2, removeItem: 1, clear: 0 })) {
  const run = (task, { _page, _area }, ...values) =>
    evaluateIn(task, _page._main, storageInPage, [_area, method, values.slice(0, arity)]);
  define(WebStorage, 'webStorage', { [method]: (/^(items|get)/.test(method) ? read : action)(arity, '', run) });
}
