// Errors' messages, and a tab's requests and values as tests use them.

/** @param {() => unknown} body @param {...string} parts @returns {Promise<unknown>} which of them its error's message has */
const says = (body, ...parts) =>
  Promise.resolve()
    .then(body)
    .then(
      () => 'no error',
      (error) => parts.filter((part) => error.message.replace(/\p{Cc}\[\d+m/gu, '').includes(part)),
    );

await show('<b>1</b><b>2</b>');
await check(
  'error',
  () =>
    says(
      () => page.locator('b').click(),
      'strict mode violation',
      "locator('b') resolved to 2 elements",
      'locator.click',
    ),
  () =>
    says(
      () => page.getByRole('button', { name: 'No' }).click(BRIEFLY),
      `Timeout ${BRIEFLY.timeout}ms exceeded`,
      'locator.click',
    ),
  () => says(() => page.waitForSelector('#no', BRIEFLY), 'page.waitForSelector: Timeout'),
  () => says(() => page.waitForEvent('popup', BRIEFLY), 'Timeout', 'exceeded while waiting for event "popup"'),
  () =>
    says(
      () =>
        page.evaluate(() => {
          throw new TypeError('boom');
        }),
      'page.evaluate: TypeError: boom',
    ),
  () =>
    says(
      () =>
        page.evaluate(() => {
          throw { code: 7 };
        }),
      'page.evaluate',
    ),
  () =>
    says(
      () => expect(page.locator('b').first(), 'Mine').toHaveText('3', ONE_LOOK),
      'Mine',
      'toHaveText',
      'Expected: "3"',
      'Received: "1"',
    ),
  () => says(() => expect(1).toBe(2), 'expect(received).toBe(expected)', 'Expected: 2', 'Received: 1'),
  () => says(() => page.fill('b', 'x'), 'Element is not an <input>'),
  () => says(() => page.keyboard.press('Nope'), 'Unknown key: "Nope"'),
  () => says(() => page.goto('http://127.0.0.1:1/'), 'net::ERR_UNSAFE_PORT'),
  () =>
    inNewTab(async (tab) => {
      await tab.close();
      return says(() => tab.click('b'), 'has been closed');
    }),
  () => inNewTab((tab) => Promise.all([says(() => tab.waitForSelector('b'), 'has been closed'), tab.close()])),
);

await inNewTab(async (tab) => {
  const sent = async (init) => await tab.evaluate((how) => fetch('/echo', how).then((it) => it.json()), init);
  await check(
    'web',
    async () => {
      await tab.goto('/a');
      await tab.goto('/b');
      return [await tab.goForward(), (await tab.goBack()).ok(), (await tab.reload()).request().method()];
    },
    async () => (await (await tab.goto('/echo', { referer: 'http://from.test/' })).json()).headers.referer,
    async () => {
      const response = await tab.goto(at('x', { headers: { 'X-Two': ['a', 'b'], 'set-cookie': ['a=1', 'b=2'] } }));
      return [
        (await response.allHeaders())['x-two'],
        await response.headerValues('x-two'),
        await response.headerValue('set-cookie'),
        response.headers()['set-cookie'],
        response.statusText(),
        await response.httpVersion(),
        await response.request().headerValue('no'),
      ];
    },
    async () => {
      const seen = [];
      const note = (it) => seen.push(it.resourceType());
      tab.on('request', note);
      await tab.goto(
        at('<link rel=stylesheet href=/s.css><script src=/echo></script><img src=/i.png><iframe src=/f></iframe>'),
      );
      tab.off('request', note);
      return seen.sort();
    },
    async () => {
      await tab.route('**/*', (route) =>
        route.request().resourceType() === 'image' ? route.abort() : route.continue(),
      );
      await tab.goto(at('<img src=/i.png onerror="document.title = 1">'));
      await tab.unroute('**/*');
      return tab.title();
    },
    async () => {
      await tab.route(
        (url) => url.pathname === '/made',
        (route) => route.fulfill({ status: 404, contentType: 'text/html', body: '<title>Made</title>' }),
      );
      return [(await tab.goto('/made')).status(), await tab.title()];
    },
    async () => {
      await tab.route('**/moved', (route) => route.fulfill({ status: 302, headers: { location: '/there' } }));
      await tab.goto('/moved');
      return tab.title();
    },
    async () => {
      await tab.route('**/alias', (route) => route.continue({ url: new URL('/real', tab.url()).href }));
      await tab.goto('/alias');
      return [await tab.title(), new URL(tab.url()).pathname];
    },
    async () => {
      await tab.route(
        '**/echo',
        async (route) => {
          const response = await route.fetch({ postData: { b: 2 } });
          await route.fulfill({ response, json: { ...(await response.json()), more: 1 } });
        },
        { times: 1 },
      );
      const { method, body, more, headers } = await sent({ method: 'POST', body: 'x' });
      return [method, body, more, headers['content-type'], headers.cookie];
    },
    async () => {
      let got;
      await tab.route(
        '**/echo',
        async (route, request) => {
          got = [
            request.postData(),
            await outcome(() => request.postDataJSON()),
            request.headers()['x-a'],
            await request.headerValue('cookie'),
          ];
          await route.continue();
          got.push(await outcome(() => route.abort()));
        },
        { times: 1 },
      );
      await sent({ method: 'POST', body: 'plain', headers: { 'X-A': '1' } });
      await expect.poll(() => got.length).toBe(5);
      return got;
    },
    async () => {
      const [request] = await Promise.all([tab.waitForRequest(/echo/), sent()]);
      return [request.postData(), request.postDataJSON(), request.failure(), (await request.response()).ok()];
    },
    ...[
      { form: { a: 'b c', n: 1 } },
      { data: 'text' },
      { data: Buffer.from('b') },
      { data: [1] },
      { data: 'text', headers: { 'content-type': 'application/json' } },
      { data: 0 },
      {},
    ].map((options) => async () => {
      const { body, headers } = await (await tab.request.put('/echo', options)).json();
      return [body, headers['content-type'], headers.accept, /Mozilla/.test(headers['user-agent'])];
    }),
    async () => (await tab.request.get('/echo?a=1', { params: { a: 2, b: true } })).url().split('?')[1],
    async () =>
      (await tab.request.get(at('', { status: 302, headers: { location: '/x' } }), { maxRedirects: 0 })).status(),
    async () => {
      await context.addCookies([{ name: 'n', value: 'v', url: tab.url(), httpOnly: true, expires: 4102444800 }]);
      return [
        await tab.evaluate('document.cookie'),
        Object.keys((await context.cookies()).find(({ name }) => name === 'n')).sort(),
      ];
    },
    async () => {
      await tab.goto(at('<iframe srcdoc="<p>In</p>" name=f id=i></iframe>'));
      return [
        tab.frame('f').url(),
        await tab.frame({ name: 'f' }).locator('p').innerText(),
        await tab.locator('#i').contentFrame().getByText('In').count(),
        await tab.getByText('In').count(),
        await tab.locator('body').ariaSnapshot(),
      ];
    },
    async () => {
      await tab.goto(at('<iframe id=only src=/f></iframe>'));
      return [tab.frames()[1].name(), tab.frame('only') !== null];
    },
    async () => {
      await tab.setViewportSize({ width: 400, height: 300 });
      await tab.reload();
      return tab.evaluate('[innerWidth, outerWidth > 0, screen.width, navigator.webdriver]');
    },
    async () => {
      await tab.addInitScript({ content: 'window.a = 1' });
      await tab.addInitScript((x) => (window.b = x), { c: [1] });
      await tab.reload();
      return tab.frames()[1].evaluate('[a, b]');
    },
    async () => {
      await context.grantPermissions(['clipboard-read', 'clipboard-write']);
      await tab.evaluate(() => navigator.clipboard.writeText('c'));
      return tab.evaluate(() => navigator.clipboard.readText());
    },
    async () => {
      const [message] = await Promise.all([
        tab.waitForEvent('console', (it) => it.type() === 'error'),
        tab.evaluate(() =>
          console.error(
            '%s!',
            'a',
            new Error('e').message,
            1.5,
            NaN,
            () => 1,
            new Map([[1, 2]]),
            { a: { b: 1 }, s: 'x' },
            Symbol('s'),
          ),
        ),
      ]);
      return message.text();
    },
    async () => {
      const handle = await tab.waitForFunction((n) => n > 1 && { n }, 2, { polling: 5 });
      const value = await handle.jsonValue();
      await handle.dispose();
      return [value, await outcome(() => handle.jsonValue()), String(await tab.evaluateHandle(() => [1]))];
    },
    () => tab.waitForFunction('document.body').then((it) => it.asElement() !== null),
    () => tab.waitForFunction('() => false').then(Boolean),
    () => tab.$eval('body', 'it => it.localName'),
    () =>
      tab
        .evaluate(
          async ([a, { b }]) => ({
            a,
            b,
            u: undefined,
            big: new ArrayBuffer(2),
            c: new (class {
              x = 1;
              get y() {
                return 2;
              }
            })(),
          }),
          [null, { b: new Map([[1, 2]]) }],
        )
        .then(Object.entries),
    () =>
      tab.evaluate(() =>
        [location, performance.timing]
          .map((it) => typeof it)
          .concat(document.querySelectorAll('iframe'), {
            get bad() {
              throw new Error();
            },
            ok: 1,
          }),
      ),
    () => tab.locator('iframe').evaluateAll((all, n) => all.length + n, 1),
    async () => {
      await tab.exposeBinding('who', ({ page: from, frame }, n) => [from === tab, frame === tab.mainFrame(), n]);
      return tab.frames()[1].evaluate(() => window.who(1));
    },
    () =>
      Promise.all([
        typeof structuredClone,
        typeof atob,
        typeof btoa,
        typeof performance.now(),
        typeof queueMicrotask,
        (1234.5).toFixed(1),
        JSON.stringify(Buffer.from('a')),
      ]),
  );
});
