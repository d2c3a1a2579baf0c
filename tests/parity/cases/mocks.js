// The clock, WebSockets, recorded traffic, credentials, workers and custom matchers.

/** @param {object} options @param {(tab: object, own: object) => unknown} use @returns {() => Promise<unknown>} */
const inContext = (options, use) => async () => {
  const own = await browser.newContext(options);
  try {
    return await use(await own.newPage(), own);
  } finally {
    await own.close();
  }
};

const START = Date.UTC(2030, 0, 1);
const TICKING = `<script>var seen = [], start = Date.now(); const note = (name) => seen.push(name + (Date.now() - start));
  setInterval(note, 1000, 'i'); setTimeout(() => Promise.resolve().then(() => setTimeout(note, 100, 'n')), 1500);
  clearTimeout(setTimeout(note, 10, 'x'))</script>`;
await check(
  'clock',
  inContext({}, async (tab) => {
    const drained = () => tab.evaluate('seen.splice(0)');
    await tab.clock.install({ time: START });
    await tab.clock.pauseAt(START + 3_600_000);
    await tab.goto(at(TICKING));
    const results = [await tab.evaluate(() => [new Date().toJSON(), new Date() instanceof Date, Date.UTC(1970, 0, 2)])];
    for (const move of [
      () => tab.clock.runFor(2500),
      () => tab.clock.fastForward('01:00'),
      () => tab.clock.setSystemTime(START),
      () => tab.clock.runFor('02'),
      () => tab.clock.runFor('soon'),
      () => tab.clock.setFixedTime('never'),
    ]) {
      results.push([await outcome(move), await drained()]);
    }
    await tab.reload();
    results.push(await tab.evaluate('Date.now()'));
    await tab.clock.resume();
    await tab.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 20))));
    await tab.clock.setFixedTime('2001-02-03T04:05:06Z');
    await tab.goto(at('<button onclick="setTimeout(() => textContent = new Date().toJSON(), 9)">When</button>'));
    await tab.click('button');
    await expect(tab.getByRole('button')).toHaveText('2001-02-03T04:05:06.000Z', { timeout: 30_000 });
    results.push(await outcome(() => tab.clock.pauseAt(0)));
    return [...results, await tab.evaluate(() => new Intl.DateTimeFormat('en', { year: 'numeric' }).format())];
  }),
);

/** Sends each message once the last has been answered. @param {object} tab @param {string} path @param {unknown[]} messages */
const converse = (tab, path, ...messages) =>
  tab.evaluate(
    ([to, left]) =>
      new Promise((resolve) => {
        const [socket, heard] = [new WebSocket(`ws://${location.host}${to}`), []];
        const next = (message = left.shift()) =>
          message ? socket.send(message.map ? new Uint8Array(message) : message) : socket.close(3001, 'Bye');
        socket.binaryType = 'arraybuffer';
        socket.onopen = () => next();
        socket.addEventListener('message', ({ data }) => {
          heard.push(typeof data === 'string' ? data : [...new Uint8Array(data)]);
          next();
        });
        socket.onclose = ({ code, reason }) => resolve([...heard, code, reason]);
      }),
    [path, messages],
  );

await page.goto('/start');
await check(
  'socket',
  async () => {
    const frames = [];
    const closed = page.waitForEvent('websocket').then(async (socket) => {
      for (const name of ['framesent', 'framereceived']) socket.on(name, ({ payload }) => frames.push(String(payload)));
      await socket.waitForEvent('close');
      return [socket.url().endsWith('/live'), socket.isClosed()];
    });
    return [await converse(page, '/live', 'a', [104, 105]), await closed, frames];
  },
  () =>
    inNewTab(async (tab) => {
      await tab.routeWebSocket('/mock', (socket) =>
        socket.onMessage((it) => (it === 'end' ? socket.close({ code: 4000, reason: 'Done' }) : socket.send(it))),
      );
      await tab.routeWebSocket(/through/, (socket) => {
        const server = socket.connectToServer();
        server.onMessage((message) => socket.send(message.toUpperCase()));
      });
      await tab.goto('/start');
      return [
        await converse(tab, '/mock', 'a', [1, 255], 'end'),
        await converse(tab, '/through', 'b'),
        await converse(tab, '/other', 'c', [7]),
      ];
    }),
);

const save = async (name, text) =>
  globalThis.writeFile?.(name, text) ?? (process.getBuiltinModule('fs').writeFileSync(name, text) || name);
const recorded = (path, status, text, { sent, headers = [] } = {}) => ({
  request: {
    url: new URL(path, page.url()).href,
    method: sent ? 'POST' : 'GET',
    headers: [],
    postData: sent && { text: sent },
  },
  response: { status, headers, content: { text } },
});
const entries = [
  recorded('/api/a', 201, 'A'),
  recorded('/api/old', 302, '', { headers: [{ name: 'Location', value: '/api/a' }] }),
  recorded('/api/b', 200, 'First', { sent: '1' }),
  recorded('/api/b', 200, 'Second', { sent: '2' }),
];
const answerTo = (url, body) =>
  page.evaluate(
    ([to, how]) => fetch(to, how).then(async (it) => `${it.status} ${await it.text()}`, String),
    [url, body && { method: 'POST', body }],
  );
await page.routeFromHAR(await save('site.har', JSON.stringify({ log: { entries } })), { url: '**/api/*' });
await check(
  'har',
  ...[['/api/a'], ['/api/old'], ['/api/b', '2'], ['/api/b', '3'], ['/other']].map((it) => () => answerTo(...it)),
);

const guarded = async (tab) => [
  await outcome(() => tab.evaluate(() => fetch('/guarded').then((it) => it.status))),
  (await tab.request.get('/guarded')).status(),
];
await check(
  'context',
  inContext({ httpCredentials: { username: 'ada', password: 'wrong' }, strictSelectors: true }, async (tab, own) => {
    await tab.goto('/start');
    const results = [await guarded(tab)];
    await own.setHTTPCredentials({ username: 'ada', password: 'open', origin: 'http://other.test' });
    results.push((await tab.request.get('/guarded')).status());
    await own.setHTTPCredentials({ username: 'ada', password: 'open' });
    return [...results, await guarded(tab), await outcome(() => tab.textContent('*'))];
  }),
  inContext({ javaScriptEnabled: false }, async (tab) => {
    await tab.goto(
      at('<script>document.title = 1</script><form action=/sent><input name=q><button>Go</button></form>'),
    );
    const title = await tab.title();
    await tab.fill('input', 'a');
    await tab.click('button');
    await expect(tab).toHaveURL('/sent?q=a', { timeout: 30_000 });
    return title;
  }),
  inContext({ bypassCSP: true, serviceWorkers: 'block', acceptDownloads: true }, async (tab) => {
    await tab.goto(
      at('<script>document.title = 1</script>', { headers: { 'content-security-policy': "script-src 'none'" } }),
    );
    return [await tab.title(), await tab.evaluate(() => navigator.serviceWorker.register('/worker.js'))];
  }),
);

await check(
  'page',
  async () => {
    const source = at('self.n = 4; postMessage(0)', { headers: { 'content-type': 'text/javascript' } });
    const [worker] = await Promise.all([
      page.waitForEvent('worker'),
      page.evaluate(
        (url) => new Promise((resolve) => ((window.w = new Worker(url)).onmessage = () => resolve())),
        source,
      ),
    ]);
    const facts = [worker.url().includes('/page'), page.workers().length, await worker.evaluate((m) => self.n * m, 2)];
    await Promise.all([worker.waitForEvent('close'), page.evaluate('w.terminate()')]);
    return [...facts, page.workers().length];
  },
  async () => {
    await show('<script>console.log("old")</script>');
    await show('<script>console.warn("new"); missing()</script>');
    const facts = [
      (await page.consoleMessages()).map((it) => it.text()),
      (await page.pageErrors()).map((it) => it.name),
      (await page.requests()).at(-1).url() === page.url(),
    ];
    await page.clearConsoleMessages();
    return [...facts, await page.consoleMessages()];
  },
  async () => {
    await page.localStorage.setItem('a', '1');
    await page.sessionStorage.clear();
    return [await page.localStorage.items(), await page.sessionStorage.getItem('a')];
  },
  async () => {
    await show(`<p ondragover="return false" ondrop="const { files, types } = event.dataTransfer; textContent = files[0].name + types">Drop</p>
      <h1>No</h1><button style=margin-top:2000px>Far</button>`);
    const files = { name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('a') };
    await page.locator('p').drop({ files, data: { 'text/plain': 'b' } });
    return [
      await page.textContent('p'),
      await outcome(() => page.locator('h1').drop({ files })),
      await outcome(() => page.click('button', { scroll: 'none', ...BRIEFLY })),
    ];
  },
  async () => {
    const file = { name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('Hi') };
    const { body, headers } = await (await page.request.post('/echo', { multipart: { n: 1, file } })).json();
    return body.replaceAll(headers['content-type'].split('boundary=')[1], 'B');
  },
);

const extended = expect.extend({
  toBeEven: (number) => ({ pass: number % 2 === 0, message: () => 'Odd' }),
  async toHaveTag(locator, tag) {
    return { pass: (await locator.evaluate((it) => it.localName)) === tag, message: () => String(this.isNot) };
  },
  toSayNothing: () => true,
});
await check(
  'extend',
  () => extended(2).toBeEven(),
  () => extended(2).not.toBeEven(),
  () => extended([2, 3]).toEqual([extended.toBeEven(), extended.not.toBeEven()]),
  () => extended([3]).toEqual([extended.toBeEven()]),
  () => extended.poll(() => 4).toBeEven(),
  () => extended(Promise.resolve(3)).resolves.toBeEven(),
  () => extended(page.locator('h1')).toHaveTag('h1'),
  () => extended(page.locator('h1')).toHaveTag('p'),
  () => extended(1).toSayNothing(),
);
