// The site under test. It writes down each action that it carries out, which is how a repeat is seen.
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/** The one action that is refused. */
export const REFUSED = 'refused';

/**
 * @param {() => string} page
 * @param {string} log
 */
export function site(page, log) {
  return createServer(async (request, response) => {
    const action = request.method === 'POST' && request.url.slice('/do/'.length);
    if (action && action !== REFUSED) appendFileSync(log, `${action}\n`);
    // Time for a fault to fall between an action and its answer.
    if (action) await sleep(30);
    response.writeHead(action === REFUSED ? 422 : 200, { 'content-type': action ? 'application/json' : 'text/html' });
    response.end(action ? '{"ok":true}' : page());
  });
}

/** @param {{ total: number, receipt: string }} content */
export const html = ({ total, receipt }) => `<!doctype html><html lang=en><title>Till</title><h1>Total ${total}</h1>
<button onclick="fetch('/do/pay', { method: 'POST' }).then(() => (this.outerHTML = '<p>${receipt}</p>'))">Pay</button>
`;

if (process.argv[2] === 'serve') {
  site(() => readFileSync('index.html', 'utf8'), `${process.env.FAULT_WORLD}/actions`).listen(process.env.PORT, '127.0.0.1');
}
