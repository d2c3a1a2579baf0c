// Actionability, the mouse, the keyboard and forms.

const LOG = `<script>var seen = []; function log(...types) { for (const type of types) addEventListener(type, (e) =>
  seen.push([type, e.target.id, e.key, e.code, e.inputType, e.button, e.shiftKey && 'shift', e.ctrlKey && 'ctrl'].filter(Boolean).join(':')), true); }</script>`;

/** Gives the events of these types that an action causes, then the value of `#t`. */
const events = (html, types, act) => async () => {
  await page.setContent(`<!doctype html>${html}${LOG}`);
  await page.evaluate((list) => window.log(...list), types.split(' '));
  const result = await outcome(() => act(page.locator('#t')));
  return [result, await page.evaluate(() => [window.seen, window.t?.value ?? window.t?.textContent])];
};
const clicking = (html, options) => events(html, 'click', (target) => target.click(options));
const filling = (html, text, options) => events(html, 'input change', (target) => target.fill(text, options));
const pressing = (html, ...keys) =>
  events(html, 'keydown', async (target) => {
    for (const key of keys) await target.press(key);
  });

await show('');
await check(
  'click',
  events('<button id=t>x</button>', 'pointerdown mousedown focus pointerup mouseup click', (target) => target.click()),
  events('<button id=t>x</button>', 'auxclick', (target) => target.click({ button: 'middle' })),
  clicking('<button id=t>x</button>', { modifiers: ['Shift', 'ControlOrMeta'], clickCount: 2, delay: 5 }),
  clicking('<div style=height:3000px></div><button id=t>x</button>'),
  clicking('<div style="height:50px;overflow:auto"><p style=height:400px></p><button id=t>x</button></div>'),
  clicking(
    '<style>html{scroll-behavior:smooth}</style><div style="position:fixed;inset:0 0 40% 0;background:red"></div><p style=height:2000px></p><button id=t>x</button><p style=height:2000px>',
  ),
  clicking('<p style=width:90px>some words <a id=t href=#>wrap over lines</a></p>'),
  clicking('<button><span id=t style=pointer-events:none>x</span></button>'),
  clicking('<div id=t style="width:200px;height:99px"><p id=in style="width:20px;height:20px;margin:0"></div>', {
    position: { x: 5, y: 5 },
  }),
  clicking('<div id=t style=display:contents><button id=in>x</button></div>'),
  clicking('<label for=c id=t>x</label><input id=c type=checkbox>'),
  clicking('<button id=t style=opacity:0>x</button>'),
  clicking('<button id=t style="transform:rotate(45deg) scale(2);margin:99px">x</button>'),
  clicking('<button id=t disabled>x</button>', { force: true }),
  clicking('<button id=t onclick=this.remove()>x</button>'),
  ...[
    'hidden',
    'aria-disabled=true',
    'inert',
    'style=visibility:hidden',
    'style="width:0;padding:0;border:0"',
    'style="position:fixed;left:-999px"',
  ].map((more) => clicking(`<button id=t ${more}>x</button>`, { timeout: 400 })),
  events('<button id=t style=position:relative>x</button>', 'click', async (target) => {
    // Moved by the frame, since on a busy machine Playwright now and then takes a timed animation for still.
    await target.evaluate((it) => {
      const move = () => {
        it.style.left = `${(parseInt(it.style.left || '0') + 3) % 900}px`;
        if (it.isConnected) requestAnimationFrame(move);
      };
      move();
    });
    await target.click({ timeout: 400 });
  }),
  // Whether the first press meets the cover depends on speed, and a listener on the window may hear one that is swallowed.
  events(
    `<body onclick=seen.push(event.target.id)>
    <button id=t style=margin:200px onmouseover="onmouseover = null; c.hidden = false; setTimeout(() => c.remove(), 300)">x</button>
    <p id=c hidden style="position:fixed;inset:-20px">`,
    'none',
    (target) => target.click(),
  ),
  clicking('<button id=t hidden>x</button>', { force: true }),
  clicking('<label id=t>x<input disabled></label>', BRIEFLY),
  clicking('<button id=t>x</button><dialog id=d>m</dialog><script>d.showModal()</script>', BRIEFLY),
  events(
    '<style>#m{display:none}#t:hover #m{display:block}</style><div id=t>a<button id=m>b</button></div>',
    'click',
    async (target) => {
      await target.hover();
      await page.click('#m');
    },
  ),
  events('<button id=t disabled>x</button>', 'none', (target) => target.hover()),
  events('<button id=t>x</button>', 'click', (target) => target.tap()),
  events('<button id=t hidden>x</button>', 'click keydown custom', async (target) => {
    for (const type of ['click', 'keydown', 'custom']) await target.dispatchEvent(type, { key: 'k' });
  }),
);

await check(
  'fill',
  filling('<input id=t value=old>', 'new'),
  filling('<input id=t value=old>', ''),
  filling('<textarea id=t>a</textarea>', 'b\nc'),
  filling('<input id=t maxlength=2>', 'long'),
  filling('<div id=t contenteditable>a <b>b</b></div>', 'c'),
  filling('<input id=t type=number>', ' 1.5 '),
  filling('<input id=t type=number>', 'x'),
  filling('<input id=t type=date>', '2020-02-03'),
  filling('<input id=t type=date>', '3/2/2020'),
  filling('<input id=t type=range>', '30'),
  filling('<input id=t type=color>', '#AA00ff'),
  filling('<input id=t type=checkbox>', 'x'),
  filling('<p id=t>x</p>', 'y'),
  filling('<select id=t></select>', 'y'),
  filling('<input id=t>', 5),
  filling('<input id=t disabled>', 'x', BRIEFLY),
  filling('<label id=t>L<input id=in></label>', 'x'),
  filling('<input id=t type=email value=a@b.c>', 'd@e.f'),
  events('<input id=t><input id=u>', 'change blur', async (target) => {
    await target.fill('a');
    await target.blur();
  }),
);

await check(
  'keys',
  pressing('<input id=t value=abc>', 'x', 'End', 'Shift+KeyA', 'Shift+a', 'Shift+Digit1', '$', 'Backspace', 'Space'),
  pressing('<input id=t value=abc>', 'ControlOrMeta+a', 'Delete', 'Control+z'),
  pressing('<textarea id=t></textarea>', 'Enter', '+', 'Shift++', 'F5x'),
  pressing(
    '<input id=t>',
    'Escape',
    'ArrowDown',
    'PageUp',
    'F2',
    'Home',
    'Insert',
    'Alt+b',
    'Meta',
    'NumpadAdd',
    'Numpad5',
    'Tab',
  ),
  pressing('<input id=t>', 'enter'),
  pressing('<input id=t>', 'é'),
  pressing('<select id=t><option>a<option>b</select>', 'ArrowDown'),
  pressing('<input id=t value=abc>', 'Control+a', 'Control+x', 'Control+v', 'Control+v'),
  events('<textarea id=t>z</textarea>', 'keydown keypress input keyup', (target) => target.pressSequentially('Aé\n')),
  events('<input id=t value=abc>', 'none', async (target) => {
    await target.selectText();
    await page.keyboard.type('q');
  }),
  events('<input id=t>', 'keyup', async (target) => {
    await target.focus();
    await page.keyboard.down('a');
    await page.keyboard.down('a');
    await page.keyboard.up('a');
  }),
);

const OPTIONS = '<option value=1>One<option value=2 selected>Two <option value=3 disabled>Three';
const choosing = (more, values, options) =>
  events(`<select id=t ${more}>${OPTIONS}</select>`, 'input change', (target) => target.selectOption(values, options));
await check(
  'choose',
  choosing('multiple', ['Two', '1']),
  choosing('multiple', []),
  choosing('', null),
  choosing('', ['2', '1']),
  choosing('', { value: '1', label: 'Two' }, BRIEFLY),
  choosing('', '3', BRIEFLY),
  choosing('disabled', '1', BRIEFLY),
  choosing('hidden', '1', BRIEFLY),
  choosing('hidden', '1', { force: true }),
  choosing('multiple', ['1', 'no'], BRIEFLY),
  events('<input id=t>', 'none', (target) => target.selectOption('a')),
  events('<input id=t type=checkbox checked>', 'click', (target) => target.check()),
  events('<input id=t type=checkbox checked>', 'change', (target) => target.setChecked(false)),
  events('<input id=t type=checkbox onclick="return false">', 'click', (target) => target.check()),
  events('<input id=t type=radio checked>', 'click', (target) => target.uncheck()),
  events('<button id=t>x</button>', 'click', (target) => target.check()),
  events('<input id=t type=checkbox>', 'click', (target) => target.check({ trial: true })),
);

const file = (name) => ({ name, mimeType: 'application/x-test', buffer: Buffer.from([0, 255, 128, 10]) });
const uploaded = (target) =>
  target.evaluate(({ files }) =>
    Promise.all([...files].map(async (it) => [it.name, it.type, ...new Uint8Array(await it.arrayBuffer())])),
  );
await check(
  'upload',
  events('<input id=t type=file multiple hidden>', 'input change', async (target) => {
    await target.setInputFiles([file('a'), file('é.bin')]);
    return uploaded(target);
  }),
  events('<input id=t type=file>', 'none', (target) => target.setInputFiles([file('a'), file('b')])),
  events('<p id=t>x</p>', 'none', (target) => target.setInputFiles(file('a'))),
  events('<input id=t type=file>', 'none', async (target) => {
    await target.setInputFiles(file('a'));
    await target.setInputFiles([]);
    return uploaded(target);
  }),
  events('<input id=t type=file hidden><button onclick=t.click()>x</button>', 'change', async (target) => {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.click('button')]);
    await chooser.setFiles(file('a'));
    return [chooser.isMultiple(), await uploaded(target)];
  }),
);

const BOARD = '<p id=t draggable=true>card</p><p id=z ondragover="return false" style=height:99px>zone</p>';
const dragEnded = async () => void (await page.waitForFunction(() => window.seen.includes('dragend:t')));
await check(
  'drag',
  events(BOARD, 'dragstart drop dragend', () => page.dragAndDrop('#t', '#z').then(dragEnded)),
  events(BOARD, 'dragstart drop dragend', async (target) => {
    await target.hover();
    await page.mouse.down();
    await page.hover('#z');
    await page.keyboard.press('Escape');
    await page.mouse.up();
    await dragEnded();
  }),
  events('<body style=user-select:none><p id=t>a</p><p id=z>b</p>', 'mousedown mouseup', (target) =>
    target.dragTo(page.locator('#z'), { steps: 3 }),
  ),
);
