// Assertions.

await show(`<title> The  shop </title><ul><li class="a b">One <i hidden>x</i><li class=b> two\n words <li>Three</ul><input id=i value=" v " aria-label=Name aria-describedby=d required>
  <p id=d data-empty style="color:red">Help</p><select multiple><option selected>a<option selected>b</select><input id=c type=checkbox><p id=far style=margin-top:2000px>far</p>
  <input id=e aria-invalid=true aria-errormessage=d><div id=blank> </div><script>c.indeterminate = true; i.focus(); d.info = { n: [1] }</script>`);

const on = (selector, ...calls) =>
  calls.map(([name, ...values]) => () => {
    const expectation = expect.configure(ONE_LOOK)(selector ? page.locator(selector) : page);
    return (name.startsWith('!') ? expectation.not : expectation)[name.replace('!', '')](...values);
  });

await check(
  'list',
  ...on(
    'li',
    ['toHaveText', ['One x', 'two words', /Th/]],
    ['toHaveText', ['One x', 'Three']],
    ['toContainText', ['One', 'ree']],
    ['toContainText', ['ree', 'One']],
    ['toContainText', []],
    ['!toHaveText', ['a']],
    ['toHaveClass', ['a b', /b/, '']],
    ['toContainClass', ['b a', 'b', '']],
    ['toHaveCount', 2],
    ['!toHaveCount', 2],
    ['toContainText', 'One'],
  ),
);
await check(
  'text',
  ...on(
    'li >> nth=0',
    ['toHaveText', 'one X', { ignoreCase: true }],
    ['toHaveText', 'One', { useInnerText: true }],
    ['toHaveText', /^one/i, { ignoreCase: false }],
    ['toContainText', ''],
    ['toHaveText', 1],
    ['toHaveClass', 'a'],
    ['toHaveClass', 'b a'],
    ['toContainClass', 'a c'],
    ['toBeEmpty'],
    ['toBeChecked'],
    ['!toBeChecked'],
    ['toHaveValue', ''],
    ['!toHaveValue', 'x'],
    ['toBeEditable'],
    ['toBeEnabled'],
  ),
);
await check(
  'spaces',
  ...on('li >> nth=1', ['toHaveText', /^two words$/], ['toHaveText', /two\n words/], ['toHaveText', ' two   words']),
);
await check(
  'field',
  ...on(
    '#i',
    ['toHaveValue', 'v'],
    ['toHaveValue', / v/],
    ['toHaveText', ''],
    ['toBeFocused'],
    ['toBeEmpty'],
    ['toBeEditable', { editable: false }],
    ['toHaveAccessibleName', 'name', { ignoreCase: true }],
    ['toHaveAccessibleName', 'Nam'],
    ['toHaveAccessibleDescription', 'Help'],
    ['toHaveRole', 'textbox'],
    ['toHaveAttribute', 'required'],
    ['toHaveAttribute', 'required', ''],
    ['!toHaveAttribute', 'no'],
    ['toHaveAttribute', 'no', ''],
    ['!toHaveAttribute', 'no', 'x'],
    ['toHaveAttribute', 'id', 'I', { ignoreCase: true }],
    ['toHaveAttribute', 'no', ONE_LOOK],
    ['toBeInViewport', { ratio: 1 }],
    ['toHaveValues', ['v']],
  ),
);
await check(
  'other',
  ...on(
    '#d',
    ['toHaveCSS', 'color', 'rgb(255, 0, 0)'],
    ['toHaveCSS', 'color', 'red'],
    ['toHaveJSProperty', 'info', { n: [1] }],
    ['toHaveJSProperty', 'info.n', [2]],
    ['toHaveId', /d/],
  ),
  ...on('select', ['toHaveValues', ['a', /b/]], ['toHaveValues', ['a']]),
  ...on('#far', ['toBeInViewport'], ['!toBeInViewport']),
  ...on('#blank', ['toBeEmpty']),
  ...on(
    '#c',
    ['toBeChecked', { indeterminate: true }],
    ['toBeChecked'],
    ['!toBeChecked'],
    ['toBeChecked', { checked: false }],
  ),
  ...on('#e', ['toHaveAccessibleErrorMessage', 'Help']),
);
await check(
  'missing',
  ...on(
    '#none',
    ['toBeVisible', { visible: false }],
    ['!toBeHidden'],
    ['toBeAttached', { attached: false }],
    ['!toBeEnabled'],
    ['!toBeChecked'],
    ['!toBeFocused'],
    ['!toBeEmpty'],
    ['!toBeInViewport'],
    ['!toContainText', 'a'],
    ['toHaveText', []],
    ['!toHaveText', []],
    ['!toHaveText', ['a']],
    ['!toHaveAttribute', 'a'],
    ['!toHaveClass', 'a'],
    ['!toHaveValue', 'a'],
    ['!toHaveCSS', 'a', 'b'],
    ['!toMatchAriaSnapshot', '- button'],
    ['!toHaveJSProperty', 'a', 1],
  ),
);
await page.evaluate(() => history.replaceState(null, '', '/Cart?a=1#top'));
await check(
  'page',
  ...on(
    '',
    ['toHaveTitle', 'The shop'],
    ['toHaveTitle', 'shop'],
    ['toHaveTitle', /shop$/],
    ['toHaveURL', '/Cart?a=1#top'],
    ['toHaveURL', '/Cart'],
    ['toHaveURL', '**/Cart*'],
    ['toHaveURL', /cart/, { ignoreCase: true }],
    ['toHaveURL', '/cart?a=1#top', { ignoreCase: true }],
    ['toHaveURL', (url) => url.searchParams.has('a')],
    ['!toHaveURL', /Cart/],
    ['toBeVisible'],
  ),
);

class Box {
  size = 1;
}
await check(
  'value',
  ...[
    [0, 'toBe', -0],
    [0, 'toEqual', -0],
    [NaN, 'toEqual', NaN],
    [new Box(), 'toEqual', { size: 1 }],
    [new Box(), 'toStrictEqual', { size: 1 }],
    [Array(1), 'toStrictEqual', [undefined]],
    [Array(1), 'toEqual', [undefined]],
    [[1], 'toEqual', { 0: 1 }],
    [new Date(1), 'toEqual', new Date(2)],
    [/a/g, 'toEqual', /a/],
    [new Map([[1, { a: 1 }]]), 'toEqual', new Map([[1, { a: 2 }]])],
    [new Set([1, 2]), 'toEqual', new Set([2, 1])],
    [new Error('a'), 'toEqual', new Error('b')],
    [new Uint8Array([1]), 'toEqual', new Uint8Array([2])],
    [{ a: null }, 'toEqual', {}],
    ['1', 'toEqual', 1],
    [{ a: [{ b: 1, c: 2 }] }, 'toMatchObject', { a: [{ b: 1 }] }],
    [{ a: [1, 2] }, 'toMatchObject', { a: [1] }],
    [{}, 'toMatchObject', { a: undefined }],
    [{ a: 1 }, 'toMatchObject', { a: {} }],
    [{ a: undefined }, 'toHaveProperty', 'a'],
    [{ a: [5] }, 'toHaveProperty', 'a[0]', 5],
    [{ 'a.b': 1 }, 'toHaveProperty', ['a.b'], 1],
    [{}, 'toHaveProperty', 'a', undefined],
    ['abc', 'toContain', 'B'],
    ['a1', 'toContain', 1],
    [new Set([1]), 'toContain', 1],
    [null, 'toContain', 1],
    ['abc', 'toHaveLength', 3],
    ['a.c', 'toMatch', '.'],
    [1, 'toMatch', /1/],
    ['2', 'toBeGreaterThan', 1],
    [2n, 'toBeGreaterThan', 1],
    [0.105, 'toBeCloseTo', 0.1],
    [0.14, 'toBeCloseTo', 0.1, 1],
    [[], 'toBeInstanceOf', Array],
    [undefined, 'toBeNull'],
    [() => 1, 'toThrow'],
    [() => JSON.parse('{'), 'toThrow', TypeError],
    [{ a: 1 }, 'toEqual', expect.not.objectContaining({ a: 2 })],
    [1.001, 'toEqual', expect.closeTo(1)],
    [null, 'toEqual', expect.anything()],
    [null, 'toEqual', expect.any(Object)],
    ['a', 'toEqual', expect.arrayContaining([])],
    [{ a: { b: 1, c: 2 } }, 'toEqual', expect.objectContaining({ a: { b: 1 } })],
    [Promise.resolve(1), 'toBe', 1],
  ].map(([actual, name, ...wanted]) => async () => [
    await outcome(() => expect(actual)[name](...wanted)),
    await outcome(() => expect(actual).not[name](...wanted)),
  ]),
);

let calls = 0;
await check(
  'retry',
  () => expect.poll(() => ++calls, { intervals: [1] }).toBeGreaterThan(3),
  () => expect.poll(() => 1, BRIEFLY).not.toBe(1),
  () => expect.poll(() => JSON.parse('{')).toBe(1),
  () => expect.poll(() => new Promise(() => {}), BRIEFLY).toBe(1),
  () => expect(() => expect(++calls).toBeGreaterThan(8)).toPass({ intervals: [1] }),
  () => expect(() => JSON.parse('{')).not.toPass(),
  () => expect(Promise.resolve(1)).rejects.toBe(1),
  () => expect(Promise.reject(new Error('no'))).resolves.not.toBe(1),
  () => expect(Promise.reject(new Error('no'))).rejects.toHaveProperty('message', 'no'),
  () => expect(1).resolves.toBe(1),
  () => expect('text').toHaveText('text'),
  () => expect.poll(() => page.request.get('/')).toBeOK(),
);

const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
const WORDS = [...PRINTABLE, '\t', '\n', '', ...'ab Ab aB AB a10 a9 A09 a-b a_b aa Zoo apple 1.5 1.10'.split(' '), 'a b'];
const NUMBERS = [0, -0, 1234.5, -1234567.8915, 1.005, 2.5, 999.9996, -0.0001, 1e21, 1e-7, NaN, -Infinity];
await check(
  'locale',
  ...[undefined, { numeric: true }, { sensitivity: 'base' }, { sensitivity: 'case' }].map(
    (options) => () => WORDS.toSorted((a, b) => a.localeCompare(b, 'en', options)),
  ),
  ...[
    undefined,
    { minimumFractionDigits: 2 },
    { minimumFractionDigits: 5, useGrouping: false },
    { maximumFractionDigits: 2 },
    { minimumFractionDigits: 2, maximumFractionDigits: 1 },
    { style: 'currency', currency: 'USD' },
    { style: 'currency', currency: 'EUR', maximumFractionDigits: 0 },
    { style: 'currency', currency: 'GBP', minimumFractionDigits: 0 },
  ].map((options) => () => NUMBERS.map((number) => number.toLocaleString('en-US', options))),
  () => [12345678901234567890n.toLocaleString('en-US'), 'Ii'.toLocaleUpperCase('en-US')],
);
