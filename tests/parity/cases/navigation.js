// Navigation, frames, popups, dialogs, downloads and emulation.

const path = (target = page) =>
  target
    .url()
    .replace(/^http:\/\/[^/]+/, '')
    .replace(/\?body.*/, '');
const status = (response) => response?.status() ?? null;

await check(
  'go',
  () => page.url(),
  async () => [
    status(await page.goto('/one')),
    path(),
    status(await page.goto('/one#x')),
    path(),
    status(await page.goto('about:blank')),
  ],
  async () => [status(await page.goto(at('', { status: 302, headers: { location: '/two' } }))), path()],
  async () => status(await page.goto(at('broken', { status: 500 }))),
  () => page.goto(at('', { status: 204 })),
  () => inNewTab((tab) => tab.goto(at('x', { delay: 600_000 }), BRIEFLY)),
  () => page.goto('/one', { waitUntil: 'never' }),
  async () => [status(await page.goto('data:text/html,<p>hi')), await page.textContent('p')],
  async () => {
    await show('<script>location.replace("/moved")</script>');
    await page.waitForURL('**/moved');
    return page.title();
  },
  async () => {
    await show('<button onclick="history.pushState(null, null, `/spa?a=1`)">x</button>');
    await page.click('button');
    await page.waitForURL('/spa?a=1');
    return [status(await page.goBack()), path()];
  },
  () => page.waitForURL('/never', BRIEFLY),
  () => page.waitForURL('**/page', BRIEFLY),
  () => page.waitForURL((url) => url.pathname === '/page'),
  async () => {
    await show('<a href="/slow?delay=200">x</a>');
    await page.click('a');
    return path();
  },
  async () => {
    await show('<form action="/sent?delay=100" method=post><input></form>');
    await page.press('input', 'Enter');
    return path();
  },
  async () => {
    await show('<a href=/next>x</a>');
    const [response] = await Promise.all([page.waitForNavigation(), page.click('a')]);
    return [status(response), path()];
  },
  async () => {
    await show(`<a href="${at('', { status: 204 })}">x</a><a href=#h>y</a><a href="javascript:void 0">z</a>`);
    for (const link of await page.locator('a').all()) await link.click();
    return page.url().endsWith('#h');
  },
  async () => {
    await show('<meta http-equiv=refresh content="0.1;/fresh">');
    await expect(page.getByRole('heading')).toHaveText('/fresh', { timeout: 30_000 });
    await page.waitForLoadState();
  },
  async () => {
    const seen = [];
    for (const name of ['framenavigated', 'domcontentloaded', 'load']) page.once(name, () => seen.push(name));
    await page.goto('/one');
    return seen;
  },
  async () => {
    await show('<script>setTimeout(() => location.href = "/late", 50)</script>');
    await page.waitForFunction(() => location.pathname === '/late');
    await page.waitForURL('/late');
  },
  async () => {
    await page.setContent('<p>a</p>');
    await page.addStyleTag({ content: 'p{display:none}' });
    await page.addScriptTag({ content: 'window.n = 3' });
    return [await page.isVisible('p'), await page.evaluate('n'), await page.content()];
  },
);

const FORM = '<button onclick="this.textContent = `Pressed`">Press</button><input aria-label=Field>';
// For Playwright only. The browser learns late where a frame of another process is, and Playwright's click is then lost.
const untilPointerArrives = (target) =>
  expect(async () => {
    await target.hover();
    expect(await target.evaluate((it) => it.matches('button:hover'))).toBe(true);
  }).toPass({ timeout: 30_000 });
const useFrame = (html) => async () => {
  await show(html());
  const frame = page.frameLocator('iframe');
  if (!globalThis.step) await untilPointerArrives(frame.getByRole('button'));
  await frame.getByRole('button').click();
  await frame.getByLabel('Field').pressSequentially('ab');
  const { width } = await frame.getByLabel('Field').boundingBox();
  return [
    await frame.getByRole('button').textContent(),
    await frame.getByLabel('Field').inputValue(),
    Math.round(width),
  ];
};
await check(
  'frame',
  useFrame(() => `<p style=height:200px></p><iframe src="${elsewhere(at(FORM))}"></iframe>`),
  useFrame(() => `<iframe src="${at(FORM)}" style="transform:scale(0.5);border:9px solid;padding:7px"></iframe>`),
  useFrame(() => `<iframe sandbox=allow-scripts src="${at(`<p style=height:900px></p>${FORM}`)}"></iframe>`),
  useFrame(() => `<iframe id=f></iframe><script>f.contentDocument.body.innerHTML = '${FORM}'</script>`),
  async () => {
    await show(`<iframe src="${at(FORM)}"></iframe><p style="position:fixed;inset:-20px">`);
    await page.frameLocator('iframe').getByRole('button').click(BRIEFLY);
  },
  async () => {
    await show('<iframe src=/a name=a></iframe><iframe src=/b></iframe><p>');
    return [
      page.frames().map(path),
      page.frame({ url: /b$/ }).name(),
      page.frame('no'),
      page.mainFrame().childFrames().length,
    ];
  },
  () => page.frameLocator('iframe').locator('h1').textContent(),
  () => page.frameLocator('iframe').last().locator('h1').textContent(),
  () => page.frameLocator('p').locator('h1').textContent(),
  () => page.frameLocator('#no').locator('h1').count(),
  () => expect(page.frameLocator('#no').locator('h1')).toBeHidden(),
  () => page.frameLocator('[name=a]').owner().getAttribute('src'),
  async () => (await page.frame('a').frameElement()).getAttribute('name'),
  async () => (await (await page.$('iframe')).contentFrame()).title(),
  async () => {
    const frame = page.frame('a');
    await frame.goto(elsewhere('/far'));
    const far = await frame.title();
    await frame.goto('/near');
    return [far, await frame.title()];
  },
  async () => {
    const frame = page.frame('a');
    await page.$eval('iframe', (it) => it.remove());
    return [frame.isDetached(), await outcome(() => frame.title())];
  },
);

const popup = (html) => async () => {
  await show(html);
  const [opened] = await Promise.all([page.waitForEvent('popup'), page.click('#t')]);
  const first = path(opened);
  await opened.waitForLoadState();
  const facts = [
    first,
    await opened.title(),
    (await opened.opener()) === page,
    context.pages().length,
    opened.viewportSize(),
  ];
  await opened.close();
  return [...facts, opened.isClosed(), await outcome(() => opened.title())];
};
await check(
  'popup',
  popup('<a id=t href="/tab?delay=100" target=_blank>x</a>'),
  popup('<button id=t onclick="window.open(`/window`)">x</button>'),
  popup('<button id=t onclick="window.open().document.title = `Made`">x</button>'),
  async () => {
    await show(`<button onclick="window.open('${at('<button onclick=window.close()>x</button>')}')">x</button>`);
    const [opened] = await Promise.all([context.waitForEvent('page'), page.click('button')]);
    await Promise.all([opened.waitForEvent('close'), opened.click('button').catch(() => {})]);
    return context.pages().length;
  },
  async () => {
    await show('<p>');
    const [dialog] = await Promise.all([
      page.waitForEvent('dialog').then(async (it) => {
        await it.accept();
        return it;
      }),
      page.evaluate(() => prompt('Q', 'D')),
    ]);
    return [dialog.type(), await outcome(() => dialog.accept())];
  },
  async () => {
    await show('<script>onbeforeunload = (e) => e.preventDefault()</script><a href=/left>x</a>');
    await page.click('a');
    await page.waitForURL('/left');
  },
  async () => {
    await show('<script>alert(1); document.title = confirm()</script>');
    return page.title();
  },
  async () => {
    await show(`<a href="${at('a,b', { headers: { 'content-disposition': 'attachment; filename=r.csv' } })}">x</a>`);
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
    return [download.suggestedFilename(), await download.failure(), path()];
  },
);

await check(
  'script',
  async () => {
    await page.addInitScript((n) => (window.early = n), 4);
    await context.addInitScript('window.wide = 5');
    await show('<script>document.title = early + wide</script>');
    return page.title();
  },
  async () => {
    await page.exposeFunction('add', async (a, b) => a + b);
    const before = await page.evaluate(() => window.add(1, 2));
    await page.reload();
    return [before, await page.evaluate(() => window.add(3, 4))];
  },
  async () => {
    await context.exposeBinding('fail', () => JSON.parse('{'));
    return page.evaluate(() => window.fail().catch((error) => error.name));
  },
  async () => {
    const [message] = await Promise.all([
      page.waitForEvent('console'),
      page.evaluate(() => console.info('a', 1, null, undefined, { b: 'c' }, [1, 2], true)),
    ]);
    return [message.type(), message.text(), await message.args()[4].jsonValue()];
  },
  async () => {
    const [error] = await Promise.all([
      page.waitForEvent('pageerror'),
      page.evaluate(() => void Promise.reject(new RangeError('a: b'))),
    ]);
    return [error.name, error.message];
  },
  async () => {
    const [error] = await Promise.all([
      page.waitForEvent('pageerror'),
      page.evaluate(
        () =>
          void setTimeout(() => {
            throw 'bare';
          }),
      ),
    ]);
    return [error.name, error.message];
  },
  async () => {
    await show(
      '<button onclick="document.title = 1">Go</button><dialog id=d><button onclick=d.close()>Accept</button></dialog><script>d.showModal()</script>',
    );
    const banner = page.getByRole('dialog');
    await page.addLocatorHandler(banner, (found) => found.getByRole('button').click(), { times: 1 });
    await page.getByText('Go').click();
    await page.evaluate('d.showModal()');
    return [await page.title(), await outcome(() => page.getByText('Go').click(BRIEFLY))];
  },
  () =>
    inNewTab(async (tab) => {
      await tab.setContent('<button>Go</button><p style="position:fixed;inset:-20px">Stays</p>');
      await tab.addLocatorHandler(tab.getByText('Stays'), () => {});
      // With no other limit, only the click's own can end it.
      tab.setDefaultTimeout(0);
      await tab.getByText('Go').click(BRIEFLY);
    }),
  async () => {
    page.setDefaultTimeout(100);
    const result = await outcome(() => page.click('#no'));
    page.setDefaultTimeout(30_000);
    return result;
  },
);

const facts = () => [
  innerWidth,
  devicePixelRatio,
  navigator.language,
  'ontouchstart' in window,
  ...['(prefers-color-scheme: dark)', 'print', '(hover)'].map((query) => matchMedia(query).matches),
];
const pictureSize = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];
await check(
  'device',
  () => page.evaluate(facts),
  async () => {
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.emulateMedia({ media: 'print' });
    const dark = await page.evaluate(facts);
    await page.emulateMedia({ media: null });
    return [dark, await page.evaluate(facts)];
  },
  async () => {
    await show('<p style=height:3000px></p><div style="width:1500px;height:900.5px">x</div>');
    return [
      await page.locator('div').screenshot(),
      await page.screenshot({ clip: { x: 1200, y: 0, width: 200, height: 9 } }),
    ].map(pictureSize);
  },
  async () => [
    ...(
      await page.screenshot({ type: 'jpeg', quality: 10, mask: [page.locator('div')], animations: 'disabled' })
    ).subarray(0, 2),
  ],
  async () => {
    const phone = await browser.newContext({
      ...devices['Pixel 7'],
      locale: 'de-DE',
      timezoneId: 'Asia/Tokyo',
      geolocation: { latitude: 1, longitude: 2 },
      permissions: ['geolocation'],
    });
    const tab = await phone.newPage();
    await tab.goto(
      at('<meta name=viewport content="width=device-width"><button ontouchend="document.title = 1">x</button>'),
    );
    await tab.tap('button');
    const place = await tab.evaluate(
      () =>
        new Promise((resolve) =>
          navigator.geolocation.getCurrentPosition((it) =>
            resolve([it.coords.longitude, new Date(0).getHours(), (1.5).toLocaleString()]),
          ),
        ),
    );
    const result = [
      await tab.evaluate(facts),
      await tab.title(),
      place,
      pictureSize(await tab.screenshot({ scale: 'css' })),
    ];
    await phone.close();
    return result;
  },
);
