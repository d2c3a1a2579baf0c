// Widgets as apps build them, used as tests use them.

/** @param {string} html @param {(t: object) => unknown} use gets `#t` @returns {() => Promise<unknown>} */
const on = (html, use) => async () => {
  await page.setContent(`<!doctype html>${html}`);
  return use(page.locator('#t'));
};
const text = (selector = '#o') => page.textContent(selector);

await page.goto('/start');
await check(
  'find',
  on(
    '<table><tr><th>Name<th>Act<tr><td>Ada<td><button id=a>Edit</button><tr><td>Bob<td><button id=b>Edit</button></table>',
    () => ids(page.getByRole('row', { name: 'Bob Edit' }).getByRole('button').or(page.getByRole('columnheader'))),
  ),
  on('<button id=a><svg aria-hidden=true><title>x</title></svg>Save <span class=n>3</span></button>', () =>
    ids(page.getByRole('button', { name: 'Save 3', exact: true })),
  ),
  on('<button id=a style=text-transform:uppercase>Save</button>', async () => [
    await ids(page.getByText('SAVE', { exact: true })),
    await page.innerText('#a'),
  ]),
  on('<label>Email <b>*</b><input id=a></label><label for=b>Email again</label><input id=b>', () =>
    ids(page.getByLabel('Email *', { exact: true })),
  ),
  on('<fieldset id=a><legend>Size</legend><label><input id=b type=radio>Small</label></fieldset>', () =>
    ids(page.getByRole('group', { name: 'Size' }).getByRole('radio')),
  ),
  on('<p id=a>Price: <b id=b>$5.00</b> (net)</p>', () =>
    Promise.all(['$5.00', /\$5\.\d+ \(/, '5.00 (net)'].map((it) => ids(page.getByText(it)))),
  ),
  on('<p id=a>ÉCOLE Straße İ</p>', () =>
    Promise.all(['école', 'STRASSE', 'ecole'].map((it) => ids(page.getByText(it)))),
  ),
  on('<p id=a>a<br>b</p><pre id=b>c\n d</pre>', () =>
    Promise.all(['a b', 'ab', 'c d'].map((it) => ids(page.getByText(it)))),
  ),
  on('<a id=a href=#>"A" >> B</a>', () =>
    Promise.all([
      ids(page.getByRole('link', { name: '"A" >> B' })),
      ids(page.locator('a:has-text(">> B")')),
      ids(page.locator(`text='"A" >> B'`)),
    ]),
  ),
  on('<p id="a:b" class="w-1/2 md:flex">x</p><p id=1x>y</p>', () =>
    Promise.all(['#a\\:b', '.w-1\\/2.md\\:flex', '[id="1x"]', '#\\31 x'].map((it) => ids(page.locator(it)))),
  ),
  on('<ul id=u><li id=a><b id=b>One</b><li id=c>Two</ul>', () =>
    Promise.all(
      [
        '*css=li >> text=One',
        'li:first-child + *',
        'ul > :not(:has(b))',
        'li:nth-last-of-type(1)',
        'text=/one/i >> ..',
        'css=li >> nth=1',
        'li:has-text("two"), b',
        'text="Two"i',
        'text="two"s',
        'li:nth-child(1 of #c)',
        'ul:has(li:text("Two"))',
        ':light(li)',
        'li:is(:visible)',
        'xpath=//li[contains(., "Two")]',
        'li:empty',
        ':root > body > ul',
        'li:text-is("Two"):visible',
        'li:not(#a, #z)',
        "li:has-text('one')",
        './/li',
        'text = Two',
      ].map((it) => outcome(() => ids(page.locator(it)))),
    ),
  ),
  on('<input id=a required><input id=b disabled><input id=c type=checkbox checked>', () =>
    Promise.all(
      [':invalid', ':disabled', 'input:checked', 'input:not([type]):enabled'].map((it) => ids(page.locator(it))),
    ),
  ),
  on(
    '<input id=a list=l><datalist id=l><option id=b>x</datalist><select id=c size=2><option id=d selected>y</select>',
    () =>
      Promise.all(
        [['combobox'], ['listbox'], ['option'], ['option', { selected: true }]].map((it) => ids(page.getByRole(...it))),
      ),
  ),
  on('<details id=a><summary id=b>More</summary><button id=c>In</button></details>', async () => [
    await ids(page.getByRole('button')),
    await ids(page.getByRole('group')),
    await page.isVisible('#c'),
  ]),
  on(
    '<div id=h><template shadowrootmode=open><label>In <input id=a></label><slot></slot></template><p id=b>Out</p></div>',
    () =>
      Promise.all([
        ids(page.getByLabel('In')),
        ids(page.locator('#h').getByText('Out')),
        ids(page.locator('//input')),
        page.locator('#h').textContent(),
        ids(page.locator('div', { hasText: 'In' })),
      ]),
  ),
  on('<div><p id=a>A</p></div><div><p id=b>B</p></div>', () =>
    Promise.all([
      ids(page.locator('div').locator('p').last()),
      ids(page.locator('div').filter({ has: page.locator('p').last() })),
      ids(page.locator('div').nth(1).locator(':scope > p')),
      ids(page.locator('p').filter({ hasText: 'A' }).filter({ hasNotText: 'B' })),
    ]),
  ),
  on(
    '<img id=a alt=Logo width=9 height=9><a id=b href=# aria-current=page title=Home>H</a><div id=c role=img aria-label=Chart></div>',
    () =>
      Promise.all([
        ids(page.getByRole('img')),
        ids(page.getByRole('link', { name: 'Home' })),
        ids(page.getByTitle('home')),
        ids(page.getByRole('image')),
      ]),
  ),
  on(
    '<div role=dialog aria-modal=true aria-label=D><button id=a>x</button></div><button id=b>x</button><div popover><button id=c>x</button></div>',
    () => ids(page.getByRole('button')),
  ),
  on(
    '<button id=a aria-label=" ">Text</button><button id=b title=T></button><input id=c type=button><a id=d href=#><img alt=""><span style=display:none>H</span></a>',
    () => page.locator('body').ariaSnapshot(),
  ),
  on('<input id=a placeholder="Search…"><textarea id=b placeholder="Two\nlines"></textarea>', () =>
    Promise.all([
      ids(page.getByPlaceholder(/search/i)),
      ids(page.getByPlaceholder('Two lines')),
      ids(page.getByRole('textbox', { name: 'Two lines' })),
    ]),
  ),
);

await check(
  'act',
  on('<input id=t value=abc><p id=o></p>', async (t) => {
    await t.click();
    await page.keyboard.press('End');
    await page.keyboard.down('Shift');
    await page.keyboard.press('ArrowLeft');
    await page.keyboard.up('Shift');
    await page.keyboard.insertText('😀');
    await t.pressSequentially('!');
    return t.inputValue();
  }),
  on('<input id=t value="one two">', async (t) => {
    await t.click({ clickCount: 3 });
    await page.keyboard.type('x');
    return t.inputValue();
  }),
  on('<input id=t type=email value=a@b.c><input id=u type=number value=12>', async (t) => {
    await t.pressSequentially('x');
    await page.press('#u', 'ArrowUp');
    await page.type('#u', '3');
    return [await t.inputValue(), await page.inputValue('#u')];
  }),
  on('<div id=t contenteditable><p>a</p></div>', async (t) => {
    await t.fill('x\ny');
    await t.press('Enter');
    await t.pressSequentially('z');
    return t.innerText();
  }),
  on('<div id=t contenteditable>a</div>', async (t) => {
    await t.clear();
    return [await t.textContent(), await t.isEditable()];
  }),
  on('<input id=t oninput="value = value.replace(/\\D/g, ``).slice(0, 4)">', async (t) => {
    await t.fill('1a2b3c4d5');
    return t.inputValue();
  }),
  on(
    '<input id=t type=time><input id=u type=datetime-local><input id=v type=month><input id=w type=range max=10 step=2>',
    async (t) => [
      await outcome(() => t.fill('13:15')),
      await outcome(() => page.fill('#u', '2020-03-02T05:15')),
      await outcome(() => page.fill('#v', 'May')),
      await outcome(() => page.fill('#w', '99')),
      await page.$$eval('input', (all) => all.map((it) => it.value)),
    ],
  ),
  on('<input id=t onfocus=u.focus()><input id=u>', async (t) => {
    await t.fill('x');
    return page.$$eval('input', (all) => all.map((it) => it.value));
  }),
  on('<label id=t><input type=checkbox hidden>Agree</label>', async (t) => {
    await t.check();
    return [await t.isChecked(), await outcome(() => page.locator('input').uncheck(BRIEFLY))];
  }),
  on(
    '<input id=t type=checkbox style="position:absolute;opacity:0;width:1px;height:1px"><label for=t style=position:relative;background:red;padding:9px>L</label>',
    async (t) => {
      await t.check({ force: true });
      return t.isChecked();
    },
  ),
  on('<div id=t role=checkbox aria-checked=mixed onclick="ariaChecked = true">x</div>', async (t) => {
    await t.check();
    return t.isChecked();
  }),
  on(
    '<button id=t role=switch aria-checked=false onclick="Promise.resolve().then(() => ariaChecked = true)">x</button>',
    (t) => t.check(),
  ),
  on('<input id=t type=checkbox onclick=remove()>', (t) => t.check()),
  on(
    '<label>Size <select id=t><optgroup label=G><option value=s> Small  one <option>Large</optgroup></select></label>',
    async (t) => [
      await page.getByLabel('Size').selectOption('Small one'),
      await t.selectOption({ index: 1 }),
      await t.selectOption(await page.$('option')),
      await page.getByText('Size').selectOption({ label: 'Large' }),
    ],
  ),
  on('<select id=t></select><script>setTimeout(() => t.add(new Option("Late", "l")), 60)</script>', (t) =>
    t.selectOption('Late'),
  ),
  on(
    '<form onsubmit="o.textContent = event.submitter.id; return false"><input id=t required><button id=s>Go</button></form><p id=o></p>',
    async (t) => {
      await page.click('#s');
      const first = await text();
      await t.fill('a');
      await t.press('Enter');
      return [first, await text()];
    },
  ),
  on('<button id=t onclick="o.textContent += event.detail">x</button><p id=o></p>', async (t) => {
    await t.press('Space');
    await t.press('Enter');
    await t.dblclick();
    await t.dispatchEvent('click');
    return text();
  }),
  on('<fieldset disabled><input id=t><a id=u href=#>x</a></fieldset>', async (t) => [
    await t.isDisabled(),
    await page.isDisabled('#u'),
    await page.isDisabled('fieldset'),
    await t.isEditable(),
  ]),
  on('<div id=t style="height:99px;overflow:auto"><p style=height:900px></p><b>End</b></div>', async (t) => {
    await page.locator('b').scrollIntoViewIfNeeded();
    await expect(page.locator('b')).toBeInViewport();
    return t.evaluate((it) => it.scrollTop);
  }),
  on(
    '<div id=t style="height:3000px" onclick="o.textContent = scrollY + `:` + event.clientY">x</div><p id=o></p>',
    async (t) => {
      await t.click();
      return text();
    },
  ),
  on('<p style=height:900px></p><button id=t>x</button><p style=height:3000px></p>', async (t) => {
    await t.hover();
    return page.evaluate('scrollY');
  }),
  on(
    '<p style=height:690px;margin:0></p><button id=t style=height:40px>x</button><p style=height:3000px></p>',
    async (t) => {
      await t.click();
      return page.evaluate('scrollY');
    },
  ),
  on(
    '<div style="height:99px;overflow:auto" id=s><p style=height:400px></p><button id=t>x</button><p style=height:400px></div>',
    async (t) => {
      await t.click();
      return page.evaluate('s.scrollTop');
    },
  ),
  on(
    '<canvas id=t width=200 height=100 style="border:3px solid;padding:4px" onclick="o.textContent = [event.offsetX, event.offsetY]"></canvas><p id=o></p>',
    async (t) => {
      await t.click({ position: { x: 20, y: 30 } });
      const first = await text();
      await t.click();
      return [first, await text(), await t.boundingBox()];
    },
  ),
  on(
    '<svg width=99 height=99><circle id=t cx=50 cy=50 r=20 onclick="o.textContent = 1"/></svg><p id=o></p>',
    async (t) => {
      await t.click();
      return [await text(), await t.boundingBox()];
    },
  ),
  on('<input id=t type=range style=width:200px>', async (t) => {
    const { x, y, height } = await t.boundingBox();
    await t.hover();
    await page.mouse.down();
    await page.mouse.move(x + 300, y + height / 2, { steps: 3 });
    await page.mouse.up();
    return t.inputValue();
  }),
  on('<button id=t popovertarget=p>x</button><p id=p popover>Tip</p>', async (t) => {
    await t.click();
    const first = await page.isVisible('#p');
    await page.keyboard.press('Escape');
    return [first, await page.isVisible('#p')];
  }),
  on('<input id=t><input id=u><button id=v>x</button>', async (t) => {
    await t.focus();
    const seen = [];
    for (const key of ['Tab', 'Tab', 'Shift+Tab']) {
      await page.keyboard.press(key);
      seen.push(await ids(page.locator(':focus')));
    }
    return seen;
  }),
  on('<p id=t ondrop="textContent = event.dataTransfer.getData(`text`)">x</p>', async (t) => {
    const dataTransfer = await page.evaluateHandle(() => {
      const it = new DataTransfer();
      it.setData('text', 'y');
      return it;
    });
    await t.dispatchEvent('drop', { dataTransfer });
    return t.textContent();
  }),
  on(
    '<input id=t onkeydown="value += [event.key, event.code, event.keyCode, event.location] + ` `; return false">',
    async (t) => {
      for (const key of [
        'A',
        ' ',
        'Delete',
        'NumpadEnter',
        'ContextMenu',
        'CapsLock',
        'F12',
        'Digit5',
        'Shift+Slash',
        'Shift+1',
        'ControlRight',
        'Numpad1',
        'Shift+Numpad1',
        'AltGraph',
        '\t',
        'Esc',
        'AudioVolumeUp',
      ])
        await outcome(() => t.press(key));
      return t.inputValue();
    },
  ),
  on('<textarea id=t></textarea>', async (t) => {
    await t.pressSequentially('a\tb\r\nc');
    return t.inputValue();
  }),
  on('<label id=t>Up <input type=file hidden></label>', async (t) => {
    await t.setInputFiles({ name: 'a.csv', mimeType: '', buffer: Buffer.from('') });
    return page.$eval('input', (it) => [it.value, it.files[0].size, it.files[0].type]);
  }),
  on(
    '<div id=t onmouseenter="o.textContent += `in`" onmouseleave="o.textContent += `out`" style=margin:300px>x</div><p id=o></p>',
    async (t) => {
      await page.mouse.move(0, 0);
      await page.$eval('#o', (it) => it.replaceChildren());
      await t.click({ trial: true });
      const first = await text();
      await t.hover();
      await page.mouse.move(0, 0);
      return [first, await text()];
    },
  ),
  on('<button id=t onclick="o.textContent = prompt(`Q`, `D`)">x</button><p id=o></p>', async (t) => {
    page.once('dialog', (it) => it.accept());
    await t.click();
    const first = await text();
    await t.click();
    return [first, await text()];
  }),
  on('<a id=t download=n.txt href="data:text/plain,hi">x</a>', async (t) => {
    const [download] = await Promise.all([page.waitForEvent('download'), t.click()]);
    return [download.suggestedFilename(), download.url(), await download.failure()];
  }),
  on('<div style=zoom:2><button id=t onclick="textContent = 1">x</button></div>', async (t) => {
    await t.click();
    return t.textContent();
  }),
  on(
    '<button id=t onmousedown="replaceWith(cloneNode(true))" onclick="o.textContent += 1">x</button><p id=o></p>',
    async (t) => {
      await t.click();
      return text();
    },
  ),
);
