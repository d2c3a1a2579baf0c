// A page's dedicated workers.

import { decodeValue, encodeValue } from '../../browser/page_world/values.js';
import { Emitter } from './events.js';
import { functionSource } from './handles.js';
import { define, read, unsupported } from './tasks.js';

class PageWorker extends Emitter {
  _events = 'close';
  _api = 'worker';

  url() {
    return this._url;
  }
}

define(PageWorker, 'worker', {
  evaluate: read(2, '', async (task, { _page, _session }, code, value) => {
    const argument = `(${decodeValue})(${JSON.stringify(encodeValue(value))})`;
    const result =
      typeof code === 'function' ? `(${functionSource(code)}\n)(${argument})` : `eval(${JSON.stringify(code)})`;
    const expression = `(async () => (${encodeValue})(await ${result}))()`;
    return decodeValue(await task.ask(_page._op({ inWorker: { session: _session, expression } })));
  }),
});
unsupported(PageWorker.prototype, 'worker', 'evaluateHandle');

/** @param {import('./page.js').Page} page @param {Record<string, string>} urls of those that are running, by session */
export function updateWorkers(page, urls) {
  for (const [session, worker] of [...page._workers].filter(([known]) => !(known in urls))) {
    page._workers.delete(session);
    worker._emit('close', worker);
  }
  for (const [session, url] of Object.entries(urls).filter(([running]) => !page._workers.has(running))) {
    page._workers.set(session, Object.assign(new PageWorker(), { _page: page, _session: session, _url: url }));
    page._emit('worker', page._workers.get(session));
  }
}
