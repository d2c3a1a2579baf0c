// Requests, routes, cookies and storage.

const fetched = (url, init) =>
  page.evaluate(
    ([to, how]) =>
      fetch(to, how).then(
        async (it) => [it.status, await it.text()],
        () => 'refused',
      ),
    [url, init],
  );
const echoed = async (init) => JSON.parse((await fetched('/echo', init))[1]);
const routed = (url, handler, use) => async () => {
  await page.route(url, handler);
  try {
    return await use();
  } finally {
    await page.unrouteAll();
  }
};
const hit = (route) => route.fulfill({ body: 'hit' });

await page.goto('/start');
await check(
  'glob',
  ...[
    '**/a/b.js',
    '**/*.js',
    '*.js',
    '**/a/*',
    '/a/b.js',
    '/a/**',
    'a/b.js',
    '**/b.{js,css}',
    '**/b.j?',
    '**/a/**/b.js',
    '**b.js',
    '**/B.js',
    '/*',
    /b\.js$/,
  ].map((glob) =>
    routed(glob, hit, async () => [
      (await fetched('/a/b.js'))[1] === 'hit',
      (await fetched('/a/b.js?v=1'))[1] === 'hit',
    ]),
  ),
);

await check(
  'route',
  routed(
    '**/x',
    (route) =>
      route.fulfill({ status: 201, headers: { 'X-A': 'b' }, contentType: 'text/x', body: Buffer.from([104, 105]) }),
    () =>
      page.evaluate(() =>
        fetch('/x').then(async (it) => [
          it.status,
          it.statusText,
          it.headers.get('x-a'),
          it.headers.get('content-type'),
          await it.text(),
        ]),
      ),
  ),
  routed(
    '**/echo',
    (route, request) =>
      route.continue({ method: 'PUT', postData: { a: 1 }, headers: { ...request.headers(), extra: 'yes' } }),
    async () => {
      const { method, body, headers } = await echoed({ method: 'POST', body: 'old' });
      return [method, body, headers.extra];
    },
  ),
  routed(
    '**/x',
    (route) => route.fulfill({ json: route.request().postDataJSON() }),
    () => fetched(elsewhere('/x'), { method: 'PUT', body: '{"a":1}', headers: { 'content-type': 'application/json' } }),
  ),
  routed(
    '**/x',
    (route) => route.abort('timedout'),
    async () => (await Promise.all([page.waitForEvent('requestfailed'), fetched('/x')]))[0].failure(),
  ),
  routed('**/x', hit, async () => {
    await page.route('**/x', (route) => route.fulfill({ body: 'later' }), { times: 1 });
    return [await fetched('/x'), await fetched('/x')];
  }),
  routed(
    '**/echo',
    (route) => route.continue(),
    async () => {
      await page.route('**/echo', (route) => route.fallback({ headers: { hand: 'fallback' } }));
      return (await echoed()).headers.hand;
    },
  ),
  routed('**/x', hit, async () => {
    await context.route('**/x', (route) => route.fulfill({ body: 'context' }));
    const first = await fetched('/x');
    await page.unroute('**/x', hit);
    const second = await fetched('/x');
    await context.unroute('**/x');
    return [first, second, await fetched('/x')];
  }),
  routed('**/target', hit, () => fetched(at('', { status: 302, headers: { location: '/target' } }))),
  routed(
    '**/x',
    async (route) => route.fulfill({ response: await route.fetch({ url: elsewhere(at('far', { status: 202 })) }) }),
    () => fetched('/x'),
  ),
  () =>
    inNewTab(async (tab) => {
      await tab.route('**/x', () => {});
      await tab.goto('/x', BRIEFLY);
    }),
  routed(
    '**/w.js',
    (route) =>
      route.fulfill({ contentType: 'text/javascript', body: 'fetch("/w.js").then((it) => postMessage(it.status))' }),
    async () => {
      await page.goto('/start');
      return page.evaluate(
        () => new Promise((resolve) => (new Worker('/w.js').onmessage = (event) => resolve(event.data))),
      );
    },
  ),
);

await check(
  'request',
  async () => {
    const [response] = await Promise.all([
      page.waitForResponse((it) => it.url().includes('echo')),
      fetched('/echo', {
        method: 'POST',
        body: 'a=1&b=é',
        headers: { 'Content-Type': 'application/x-www-form-urlencoded' },
      }),
    ]);
    const request = response.request();
    return [
      request.method(),
      request.resourceType(),
      request.postData(),
      request.postDataJSON(),
      request.isNavigationRequest(),
      request.frame() === page.mainFrame(),
      (await response.json()).body,
      (await request.response()) === response,
      await response.finished(),
      await response.headerValue('Content-Type'),
    ];
  },
  async () => {
    const response = await page.goto(at('', { status: 301, headers: { location: '/end', 'set-cookie': 'hop=1' } }));
    const first = response.request().redirectedFrom();
    return [
      (await first.response()).status(),
      first.redirectedTo() === response.request(),
      (await response.request().allHeaders()).cookie,
      response.request().headers().cookie,
      await response.text(),
      await outcome(async () => (await first.response()).text()),
    ];
  },
  async () => {
    const seen = [];
    for (const name of ['request', 'response', 'requestfinished']) context.once(name, () => seen.push(name));
    await Promise.all([page.waitForEvent('requestfinished'), fetched('/x')]);
    return seen;
  },
  async () => (await Promise.all([page.waitForRequest('/y'), fetched('/x'), fetched('/y')]))[0].url().endsWith('/y'),
  async () => {
    await page.setExtraHTTPHeaders({ Mine: '1' });
    await context.setExtraHTTPHeaders({ Ours: '2' });
    const { headers } = await echoed();
    return [headers.mine, headers.ours];
  },
  async () => {
    await context.setOffline(true);
    const result = [await fetched('/x'), await page.evaluate('navigator.onLine')];
    await context.setOffline(false);
    return result;
  },
  async () => {
    const response = await page.request.post('/echo', { data: { a: 1 }, params: { q: 2 } });
    const { body, headers } = await response.json();
    await expect(response).toBeOK();
    return [body, headers['content-type'], headers.cookie, response.url().endsWith('?q=2')];
  },
  async () =>
    (
      await context.request.get(
        at('', { status: 302, headers: { location: '/end', 'set-cookie': 'api=1; Path=/; HttpOnly' } }),
      )
    ).text(),
  async () => expect(await page.request.get(at('', { status: 404 }))).toBeOK(),
);

const names = async (urls) => (await context.cookies(urls)).map((cookie) => cookie.name).sort();
await check(
  'cookie',
  async () => (await context.cookies()).find((cookie) => cookie.name === 'api'),
  async () => {
    await context.addCookies([
      { name: 'deep', value: '1', domain: '127.0.0.1', path: '/a' },
      { name: 'far', value: '2', url: 'https://far.test/p/q', sameSite: 'Strict' },
    ]);
    return [await names(page.url()), await names('https://far.test/p/'), await names('http://far.test/p/')];
  },
  () => context.addCookies([{ name: 'lost', value: '1' }]),
  async () => {
    await context.clearCookies({ name: /^(api|far)$/ });
    return names();
  },
  async () => {
    await page.evaluate(() => localStorage.setItem('k', 'here'));
    await page.goto(elsewhere('/start'));
    const state = await context.storageState();
    const second = await browser.newContext({ storageState: state });
    const tab = await second.newPage();
    await tab.goto('/start');
    const result = [
      state.origins.map((it) => it.localStorage),
      await tab.evaluate(() => [localStorage.k, document.cookie]),
    ];
    await second.close();
    return result;
  },
);
