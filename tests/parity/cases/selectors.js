// Selector engines, filters and strictness.

await show(`<title>Needle</title><main id=m><ul id=u><li id=a class=x data-test=t>One <b id=b>bold</b> end<li id=c class="x y" hidden>two
  <li id=d data-testid=row-1><a id=e href=/q title="Go there">It's "q"</a></ul><p id=f>  Multi
  line&nbsp;text </p><div id=h></div><input id=i placeholder="Your  name" type=text><input id=j type=submit value=Send><img id=k alt="A cat">
  <label for=i>First</label><label>Second <textarea id=l>inside</textarea></label><span id=n aria-label=Icon></span><span id=o aria-labelledby=b></span>
  <select id=p><option id=q>Opt</select><p id=r>a<!-- c -->b</p><svg id=s><text id=t>drawn</text></svg></main>
  <script>h.attachShadow({mode:'open'}).innerHTML='<p id=v class=x>shadow <span id=w>deep</span></p>'</script>`);

await check(
  'selector',
  ...[
    '.x',
    'main .x',
    '#h > p',
    'li:visible',
    'li:not(:visible)',
    'li >> visible=false',
    'li:nth-child(2n+1)',
    'li:has(> b)',
    'li:has(+ li)',
    'ul>li~li',
    'LI.x.y',
    'text=one',
    'text="One"',
    'text="One bold end"',
    "text='bold'",
    '"bold"',
    'text=/^two/',
    "text=It's",
    'text=needle',
    'text=multi line text',
    'text=Send',
    'text="ab"',
    ':text("BOLD")',
    'li:text-is("end")',
    ':text-matches("T.O", "i")',
    'li:has-text("bold"):has-text("end")',
    ':is(#a, #d) :is(b, a)',
    ':nth-match(li, 3)',
    '#w, #a, #v',
    'li >> nth=-1',
    'li >> nth=5',
    'id=a',
    'data-testid=row-1',
    'data-test=t',
    '//li[2]',
    '(//li)[last()]',
    '#b >> ..',
    '#u >> //a',
    '#b >> xpath=ancestor::*[@id]',
    'xpath=//p/text()',
    'role=link',
    'role=link[name="it"]',
    'role=link[name=/q/]',
    'role=button[name="send" i]',
    'role=listitem[include-hidden]',
    '[title="go there" i]',
    'a[href^="/"]',
    '#u >> ul',
    '#u >> main li',
    '#a >> :scope + li',
    '#a >> :scope',
    'css=svg text',
    'li:bogus',
    'li >',
    '##',
    '',
    'li::before',
    '#u >> text=One >> b',
  ].map((selector) => () => ids(page.locator(selector))),
);

const [items, bold] = [page.locator('li'), page.locator('b')];
await check(
  'locator',
  ...[
    () => page.getByText('One bold end', { exact: true }),
    () => page.getByText('one', { exact: true }),
    () => page.getByText(/Multi line/),
    () => page.getByText(/Multi\s+line/),
    () => page.getByText('shadow deep'),
    () => page.getByText('inside'),
    () => page.getByText('Opt'),
    () => page.getByText('drawn'),
    () => bold.getByText('bold'),
    () => page.getByLabel('first'),
    () => page.getByLabel('Second', { exact: true }),
    () => page.getByLabel('Second'),
    () => page.getByLabel('Icon'),
    () => page.getByLabel(/bold/),
    () => page.getByPlaceholder('your'),
    () => page.getByPlaceholder('Your name'),
    () => page.getByAltText('a cat', { exact: true }),
    () => page.getByTitle(/there$/),
    () => page.getByTestId('row'),
    () => page.getByTestId(/row/),
    () => items.filter({ hasText: 'BOLD END' }),
    () => items.filter({ hasNotText: /two/ }),
    () => items.filter({ has: bold }),
    () => items.filter({ hasNot: bold }),
    () => items.filter({ has: items }),
    () => items.filter({ has: page.getByText('two') }),
    () => items.filter({ visible: false }),
    () => page.locator('li', { hasText: '' }),
    () => page.locator('ul').locator(items.first()),
    () => items.and(page.locator('.y')),
    () => bold.or(items).first(),
    () => items.nth(-2),
    () => items.locator('*').first(),
    () => page.locator('*').first().within(items),
    () => page.locator('#u').locator('a').or(bold),
  ].map((make) => () => ids(make())),
);

await check(
  'strict',
  () => items.isVisible(),
  () => items.click(),
  () => items.waitFor(),
  () => items.waitFor({ state: 'hidden' }),
  () => page.isVisible('li'),
  () => page.textContent('li', { strict: true }),
  () => page.$('li', { strict: true }),
  () => expect(items).toBeVisible(),
  () => expect(items).not.toBeVisible(),
  () => expect(items).toHaveText('two'),
  () => items.evaluate(() => 1),
  () => page.locator('#no').isChecked(BRIEFLY),
  () => page.locator('#no').boundingBox(BRIEFLY),
  () => page.locator('#c').boundingBox(),
  () => page.locator('#f').inputValue(),
  () => page.locator('#f').isChecked(),
  () => page.locator('#f').isEditable(),
  () => page.getByText('First').inputValue(),
  () => page.locator('#t').innerText(),
  () => page.$eval('#no', () => 1),
  () => String(items.filter({ hasText: 'a' }).first()),
);

await check(
  'handle',
  async () => (await (await page.$('#u')).$$('li')).length,
  async () => (await page.$('#a')).$eval('b', (element, suffix) => element.id + suffix, '!'),
  async () => (await (await page.$('#e')).getProperty('title')).jsonValue(),
  async () => [...(await (await page.evaluateHandle(() => ({ a: 1, b: [2] }))).getProperties()).keys()],
  async () =>
    page.evaluate(({ one, list }) => one.id + list[0], {
      one: await page.$('#b'),
      list: [await page.evaluateHandle(() => 5)],
    }),
  async () => (await page.evaluateHandle(() => 1)).asElement() === null,
  async () => {
    const handle = await page.$('#b');
    await handle.evaluate((element) => element.remove());
    return [await handle.isVisible(), await handle.textContent(), await outcome(() => handle.click())];
  },
);

await show(`<style>* { position: absolute }</style><b id=m style="left:200px;top:200px">m</b><i id=r style="left:400px;top:200px">r</i>
  <i id=n style="left:230px;top:200px">n</i><i id=l style="left:0;top:200px">l</i><i id=u style="left:200px;top:0">u</i><i id=d style="left:300px;top:400px">d</i>`);
await check(
  'layout',
  ...['right-of(b)', 'left-of(b)', 'above(:text("m"))', 'below(b)', 'near(b)', 'near(b, 190)', 'right-of(b, 50)'].map(
    (relation) => () => ids(page.locator(`i:${relation}`)),
  ),
);

await check(
  'evaluate',
  () => page.evaluate('1 + 2'),
  () => page.evaluate('var declared = 4; declared * 2'),
  () => page.evaluate('() => 1'),
  () => page.evaluate('Promise.resolve([1])'),
  () =>
    page.evaluate(({ date, regex, url }) => [date.getTime(), regex.flags, url.host], {
      date: new Date(5),
      regex: /a/gi,
      url: new URL('http://a.test/'),
    }),
  () =>
    page.evaluate(() => [
      new Map([[1, 2]]),
      new Set([1]),
      document.body,
      window,
      () => 1,
      document.body.getBoundingClientRect().x,
    ]),
  async () => [...(await page.evaluate((bytes) => bytes.map((byte) => byte + 1), new Uint8Array([1, 254])))],
  async () => (await page.evaluate(() => new TypeError('kept'))).name,
  async () => (await page.evaluate((text) => `${text}\ud83d`, 'half ')).length,
  () =>
    page
      .evaluate(() => {
        const loop = { list: [] };
        loop.list.push(loop);
        return loop;
      })
      .then((loop) => loop.list[0] === loop),
  () => page.evaluate(() => Promise.reject('plain')).catch((error) => error.message.includes('plain')),
  () => page.evaluate((a, b) => a + b, 1, 2),
  () =>
    page.evaluate(
      {
        method() {
          return 7;
        },
      }.method,
    ),
  () => page.evaluate((f) => typeof f, { f() {} }),
  () => page.evaluate(() => new Promise(() => location.reload())),
);
