// What can be done to an element. Locators, element handles and `page.click(selector)` all share this table.

import { renderAria } from './aria.js';
import { Buffer, toBase64 } from './builtins.js';
import { loadUploads, writeFile } from './files.js';
import { JSHandle, evaluateIn, handleFrom } from './handles.js';
import { ask, native } from './host.js';
import { callSource } from './inspect.js';
import { ONE_LOOK, action, checkChoice, checkOptions, checkType, read, wait } from './tasks.js';

/**
 * @typedef {import('./tasks.js').Task} Task
 * @typedef {import('./tasks.js').ApiObject} Subject a locator or an element handle
 */

/** @param {Task} task @param {Subject} subject @param {string} name @param {unknown} argument @returns {Promise<any>} */
function act(task, subject, name, argument = {}) {
  return task.ask(subject._op({ act: { name, argument } }));
}

/** @param {Task} task @param {Subject} subject @param {string} name @param {unknown} argument @returns {Promise<any>} */
function readFrom(task, subject, name, argument = null) {
  return task.ask(subject._op({ read: { name, argument } }));
}

/** @param {Task} task @param {Subject} subject @param {string} name @param {{ all?: boolean, argument?: unknown }} how @returns {Promise<any[]>} */
export function probe(task, subject, name, { all = false, argument = null } = {}) {
  return task.ask(subject._op({ probe: { name, argument, all } }), task.tries ? undefined : ONE_LOOK);
}

/** @param {Task} task @param {Subject} subject @param {'one' | 'now' | 'all'} which @returns {Promise<JSHandle[]>} */
export async function handlesOf(task, subject, which) {
  const { frame, handles } = await task.ask(
    subject._op({ handles: which }),
    which === 'one' || task.tries ? undefined : ONE_LOOK,
  );
  return handles.map((remote) => handleFrom(subject._page._frameById(frame), remote));
}

/** @param {Task} task @param {Subject} subject @param {'one' | 'now' | 'all'} which @param {(handles: JSHandle[]) => Promise<any>} use @returns {Promise<any>} */
export async function withHandles(task, subject, which, use) {
  if (subject instanceof JSHandle) return use([subject]);
  const handles = await handlesOf(task, subject, which);
  try {
    return await use(handles);
  } finally {
    await ask({ host: { release: handles.map((handle) => handle._handle) } });
  }
}

/** @param {Task} task @param {Subject} subject @param {Function | string} code @param {unknown} value @param {boolean} [asHandle] @returns {Promise<any>} */
export function evaluateOn(task, subject, code, value, asHandle) {
  return withHandles(task, subject, 'one', ([handle]) =>
    evaluateIn(task, handle._frame, code, [handle, value], asHandle),
  );
}

/** @param {Task} task @param {Subject} subject @param {Function | string} code @param {unknown} value @returns {Promise<any>} */
export function evaluateOnAll(task, subject, code, value) {
  const run = (handles) => evaluateIn(task, handles[0]?._frame ?? subject._frame, code, [handles, value]);
  return withHandles(task, subject, 'all', run);
}

/** @param {Task} task @param {Subject} subject @param {string} gesture @param {Fields} options @returns {Promise<void>} */
async function point(task, subject, gesture, options) {
  await task.ask(subject._op({ point: { ...options, gesture } }));
}

/** @param {Task} task @param {Subject} subject @param {boolean} checked @param {Fields} options */
async function setChecked(task, subject, checked, options) {
  const before = await act(task, subject, 'checkable');
  if (before.checked === checkType(checked, 'boolean', 'checked')) return;
  if (before.radio && !checked) throw new Error('Cannot uncheck radio button. Select another of its group instead.');
  // The click may remove the box from the locator's matches, as in a list of open tasks.
  await withHandles(task, subject, 'one', async ([box]) => {
    await point(task, subject, 'click', options);
    if (options.trial) return;
    const after = await probe(task, box, 'checked').catch(() => []);
    const [state] = after.length ? after : await probe(task, subject, 'checked');
    if (state !== undefined && state !== checked) throw new Error('Clicking the checkbox did not change its state');
  });
}

/** @param {Task} task @param {Subject} subject @param {string} value @param {{ force?: boolean }} options */
async function fillWith(task, subject, value, { force = false }) {
  await task.ask(subject._op({ fill: { value: checkType(value, 'string', 'value').toWellFormed(), force } }));
}

/** @param {'press' | 'type'} how @returns {import('./tasks.js').Method} */
function keysOn(how) {
  const run = async (task, subject, text, { delay }) => {
    checkType(text, 'string', how === 'press' ? 'key' : 'text');
    await act(task, subject, 'focus', { caretAtStart: true });
    await task.ask(subject._page._op({ keyboard: { how, text, delay } }));
  };
  return action(1, 'delay noWaitAfter timeout', run, { types: how === 'type' });
}

/** @param {Task} task @param {Subject} subject @param {unknown} values @param {{ force?: boolean }} options @returns {Promise<string[]>} */
async function selectOption(task, subject, values, { force = false }) {
  const toChoice = async (value) => {
    if (value instanceof JSHandle)
      return { index: await evaluateIn(task, value._frame, (option) => option.index, [value]) };
    return typeof value === 'string' ? { either: value } : checkOptions(value, 'value label index');
  };
  const choices = await Promise.all([values ?? []].flat().map(toChoice));
  return act(task, subject, 'selectOptions', { choices, force });
}

/** @param {Task} task @param {Subject} subject @param {unknown} given */
export async function setInputFiles(task, subject, given) {
  const files = await loadUploads(given);
  task.source = (own) => `${own}.${callSource('setInputFiles', [files])}`;
  await act(task, subject, 'setFiles', { files: files.map(encodeFile) });
}

/** @param {Fields} file @returns {Fields} */
function encodeFile({ name, mimeType, buffer }) {
  return { name, mimeType: mimeType || native.mimeTypeOf(name), base64: toBase64(buffer) };
}

/** @param {Task} task @param {Subject} subject @param {Fields} payload */
async function dropOn(task, subject, payload) {
  const { files: given = [], data = {} } = checkOptions(payload, 'data files');
  const files = await loadUploads(given);
  if (!files.length && !Object.keys(data).length)
    throw new Error('At least one of "files" or "data" must be provided.');
  task.source = (own) => `${own}.${callSource('drop', [{ files, data }])}`;
  await act(task, subject, 'drop', { files: files.map(encodeFile), data });
}

/** Runs in the page. @param {Element} element @param {[string, object]} event */
function dispatchInPage(element, [type, init]) {
  const kinds = {
    MouseEvent: /^(mouse|(aux|dbl)?click$|contextmenu$)/,
    KeyboardEvent: /^key/,
    TouchEvent: /^touch/,
    PointerEvent: /^pointer|pointercapture$/,
    FocusEvent: /^(focus|blur)/,
    DragEvent: /^(drag|drop$)/,
    WheelEvent: /^wheel$/,
  };
  const kind = Object.keys(kinds).find((name) => kinds[name].test(type)) ?? 'Event';
  element.dispatchEvent(new globalThis[kind](type, { bubbles: true, cancelable: true, composed: true, ...init }));
}

export const SCREENSHOT_OPTIONS =
  'animations caret mask maskColor omitBackground path quality scale style timeout type';

/** Runs in the page. @param {{ css: string, finish: boolean, boxes: Fields[], colour: string } | null} pose null undoes it */
function poseInPage(pose) {
  const { document, scrollX, scrollY } = globalThis;
  document.querySelector('diffproof-pose')?.remove();
  if (!pose) return;
  const layer = document.documentElement.appendChild(document.createElement('diffproof-pose'));
  layer.appendChild(document.createElement('style')).textContent = pose.css;
  for (const { x, y, width, height } of pose.boxes) {
    layer.appendChild(document.createElement('div')).style.cssText = `position: absolute; z-index: 2147483647;
      left: ${x + scrollX}px; top: ${y + scrollY}px; width: ${width}px; height: ${height}px; background: ${pose.colour}`;
  }
  for (const animation of pose.finish ? document.getAnimations() : []) {
    if (Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
    else animation.cancel();
  }
}

/** @param {Task} task @param {any} page @param {Fields} options @returns {Promise<Buffer>} */
export async function takeScreenshot(task, page, options) {
  const {
    path,
    mask = [],
    style = '',
    animations,
    maskColor = '#f0f',
    fullPage,
    clip,
    quality,
    omitBackground,
  } = options;
  const type = checkChoice(options.type ?? (/\.jpe?g$/i.test(path ?? '') ? 'jpeg' : 'png'), 'png|jpeg', 'type');
  if (quality !== undefined && type === 'png')
    throw new Error('options.quality is unsupported for the png screenshots');
  const boxes = [];
  for (const locator of mask) {
    for (const handle of await handlesOf(task, locator, 'all'))
      boxes.push(await task.ask(handle._op({ box: { wait: false } })));
  }
  const posed = boxes.length || style || animations === 'disabled';
  const pose = { css: style, finish: animations === 'disabled', boxes: boxes.filter(Boolean), colour: maskColor };
  if (posed) await evaluateIn(task, page._main, poseInPage, [pose]);
  const shot = { jpeg: type === 'jpeg', quality, fullPage, clip, omitBackground, cssPixels: options.scale === 'css' };
  const bytes = Buffer.from(await task.ask(page._op({ screenshot: shot })), 'base64');
  if (posed) await evaluateIn(task, page._main, poseInPage, [null]);
  if (path) await writeFile(path, bytes);
  return bytes;
}

/** @param {Task} task @param {Subject} subject @param {string} state */
export async function waitForState(task, subject, state = 'visible') {
  checkChoice(state, 'attached|detached|visible|hidden', 'state');
  task.log.push(`waiting for ${subject._text} to be ${state}`);
  const wanted = state === 'attached' || state === 'visible';
  const reader = state === 'visible' || state === 'hidden' ? 'visible' : 'attached';
  if (!(await task.retry(async () => Boolean((await probe(task, subject, reader))[0]) === wanted)))
    throw task.timedOut();
}

/** @param {string} name @returns {import('./tasks.js').Method} */
function reader(name) {
  return read(0, 'timeout', (task, subject) => readFrom(task, subject, name));
}

const POINTER = 'force noWaitAfter position scroll timeout trial';

/** @type {Record<string, import('./tasks.js').Method>} */
export const ELEMENT_METHODS = {
  click: action(0, `button clickCount delay modifiers steps ${POINTER}`, (task, subject, options) =>
    point(task, subject, 'click', options),
  ),
  dblclick: action(0, `button delay modifiers steps ${POINTER}`, (task, subject, options) =>
    point(task, subject, 'click', { ...options, clickCount: 2 }),
  ),
  hover: action(0, `modifiers ${POINTER}`, (task, subject, options) => point(task, subject, 'hover', options)),
  tap: action(0, `modifiers ${POINTER}`, (task, subject, options) => point(task, subject, 'tap', options)),
  check: action(0, POINTER, (task, subject, options) => setChecked(task, subject, true, options)),
  uncheck: action(0, POINTER, (task, subject, options) => setChecked(task, subject, false, options)),
  setChecked: action(1, POINTER, setChecked),
  fill: action(1, 'force noWaitAfter timeout', fillWith, { types: true }),
  press: keysOn('press'),
  type: keysOn('type'),
  focus: action(0, 'timeout', async (task, subject) => void (await act(task, subject, 'focus'))),
  selectOption: action(1, 'force noWaitAfter timeout', selectOption),
  setInputFiles: action(1, 'noWaitAfter timeout', setInputFiles),
  dispatchEvent: action(2, 'timeout', (task, subject, type, init) =>
    evaluateOn(task, subject, dispatchInPage, [type, init]),
  ),
  getAttribute: read(1, 'timeout', (task, subject, name) => readFrom(task, subject, 'attribute', name)),
  innerHTML: reader('innerHTML'),
  innerText: reader('innerText'),
  textContent: reader('textContent'),
  inputValue: reader('value'),
  isEditable: reader('editable'),
  isEnabled: reader('enabled'),
  isChecked: reader('checked'),
  isDisabled: read(0, 'timeout', async (task, subject) => !(await readFrom(task, subject, 'enabled'))),
  isVisible: read(0, 'timeout', async (task, subject) => (await probe(task, subject, 'visible'))[0] === true),
  isHidden: read(0, 'timeout', async (task, subject) => (await probe(task, subject, 'visible'))[0] !== true),
};

/** @type {Record<string, import('./tasks.js').Method>} those that have no form with a selector */
export const HELD_ELEMENT_METHODS = {
  boundingBox: read(0, 'timeout', (task, subject) => task.ask(subject._op({ box: { wait: false } }))),
  scrollIntoViewIfNeeded: action(
    0,
    'timeout',
    async (task, subject) => void (await act(task, subject, 'scrollIntoView')),
  ),
  selectText: action(
    0,
    'force timeout',
    async (task, subject, options) => void (await act(task, subject, 'selectText', options)),
  ),
  screenshot: read(0, SCREENSHOT_OPTIONS, async (task, subject, options) => {
    await act(task, subject, 'scrollIntoView');
    const box = await task.ask(subject._op({ box: { wait: true } }));
    const [x, y] = [Math.floor(box.x + 0.001), Math.floor(box.y + 0.001)];
    const size = { width: Math.ceil(box.x + box.width - 0.001) - x, height: Math.ceil(box.y + box.height - 0.001) - y };
    return takeScreenshot(task, subject._page, { ...options, clip: { x, y, ...size, whole: true } });
  }),
};

export const DRAG_OPTIONS = 'force noWaitAfter sourcePosition steps targetPosition timeout trial';

/** @param {Task} task @param {Subject} from @param {Subject} to @param {Fields} options */
export async function drag(task, from, to, { force, trial, steps, sourcePosition, targetPosition }) {
  const button = (how) => trial || task.ask(from._page._op({ mouse: { how } }));
  await point(task, from, 'hover', { force, trial, position: sourcePosition });
  await button('down');
  await point(task, to, 'hover', { force, trial, steps, position: targetPosition });
  await button('up');
}

/** @type {Record<string, import('./tasks.js').Method>} */
export const LOCATOR_METHODS = {
  clear: action(0, 'force noWaitAfter timeout', (task, subject, options) => fillWith(task, subject, '', options)),
  drop: action(1, 'timeout', dropOn),
  pressSequentially: ELEMENT_METHODS.type,
  blur: action(0, 'timeout', async (task, subject) => void (await act(task, subject, 'blur'))),
  count: read(0, '', async (task, subject) => (await probe(task, subject, 'attached', { all: true })).length),
  allInnerTexts: read(0, '', (task, subject) => probe(task, subject, 'innerText', { all: true })),
  allTextContents: read(0, '', (task, subject) => probe(task, subject, 'textContent', { all: true })),
  waitFor: wait(0, 'state timeout', (task, subject, { state }) => waitForState(task, subject, state)),
  ariaSnapshot: read(0, 'depth timeout', async (task, subject, { depth }) =>
    renderAria(JSON.parse(await readFrom(task, subject, 'ariaTree')), depth),
  ),
};
