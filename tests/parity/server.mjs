// Serves whatever a request's query describes, so that each check can bring its own page.

import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const { wsServer: SocketServer } = createRequire(new URL('../node/', import.meta.url))(
  'playwright-core/lib/utilsBundle',
);

/** @param {import('node:http').IncomingMessage} request @param {import('node:http').ServerResponse} response */
async function answer(request, response) {
  const { pathname, searchParams: query } = new URL(request.url, 'http://site.test');
  const sent = await text(request);
  await sleep(Number(query.get('delay')), undefined, { ref: false });
  if (pathname === '/guarded' && request.headers.authorization !== `Basic ${btoa('ada:open')}`) {
    response.writeHead(401, { 'www-authenticate': 'Basic realm="site"' }).end('Refused');
    return;
  }
  const echo = JSON.stringify({ method: request.method, body: sent, headers: request.headers });
  response.writeHead(Number(query.get('status') ?? 200), {
    'content-type': pathname === '/echo' ? 'application/json' : 'text/html; charset=utf-8',
    ...JSON.parse(query.get('headers') ?? '{}'),
  });
  response.end(pathname === '/echo' ? echo : (query.get('body') ?? `<title>${pathname}</title><h1>${pathname}</h1>`));
}

/** @returns {Promise<import('node:http').Server>} listening on a free port of loopback */
export function serve() {
  const server = createServer({ maxHeaderSize: 1 << 20 }, (request, response) =>
    answer(request, response).catch(() => {}),
  );
  new SocketServer({ server }).on('connection', (socket) =>
    socket.on('message', (data, binary) => socket.send(binary ? data : `echo ${data}`)),
  );
  return new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(server)));
}
