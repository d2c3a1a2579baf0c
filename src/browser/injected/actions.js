// The page's half of an action: is the element ready, and where is it?

import { Refusal, cssPath, isVisible, parentOf, preview } from './dom.js';
import { READERS, checkedState, controlOf, isEditable, isFocused } from './readers.js';
import { isDisabled } from './roles.js';

/** @typedef {{ x: number, y: number }} Point */

/** A reason to try again shortly. */
export class NotYet extends Error {}

/** @param {Element} element @param {string[]} states any of `visible`, `enabled` and `editable` */
function demand(element, states) {
  const lacking = states.find((state) => !READERS[state](element));
  if (lacking) throw new NotYet(`element is not ${lacking}`);
}

/** In milliseconds. */
const HALF_A_FRAME = 8;

/** @returns {Promise<unknown>} the next frame; a frame that is off screen draws none, hence the timer */
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 200);
  });
}

/** @param {Element} element */
async function demandStill(element) {
  const place = () => JSON.stringify(element.getBoundingClientRect());
  await nextFrame();
  const [before, start, drawnAt] = [place(), performance.now(), document.timeline.currentTime];
  const animatedFor = () => Number(document.timeline.currentTime) - Number(drawnAt);
  let lateFrames = 0;
  // Two frames can follow each other at once, and then nothing has had time to move.
  // On a busy machine a frame can also come so late that animations are within microseconds of its time.
  do await nextFrame();
  while (performance.now() - start < HALF_A_FRAME || (animatedFor() < HALF_A_FRAME && ++lateFrames < 5));
  if (!element.isConnected) throw new NotYet('element was detached from the DOM');
  if (place() !== before) throw new NotYet('element is not stable');
}

/** @param {Element} element @param {number} attempt later attempts try other edges, to get past sticky bars */
function reveal(element, attempt) {
  const block = /** @type {const} */ ([undefined, 'end', 'center', 'start'])[attempt % 4];
  if (block) element.scrollIntoView({ block, inline: block, behavior: 'instant' });
  else element.scrollIntoViewIfNeeded(true);
}

/** @param {Element} element @returns {DOMRect[]} */
function boxesOf(element) {
  if (getComputedStyle(element).display !== 'contents') return [...element.getClientRects()];
  const range = document.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()];
}

/** @param {Element} element @param {Point} [position] from its padding box @returns {Point} */
function pointOn(element, position) {
  if (position) {
    const box = element.getBoundingClientRect();
    const point = { x: box.x + element.clientLeft + position.x, y: box.y + element.clientTop + position.y };
    if (point.x >= 0 && point.y >= 0 && point.x < innerWidth && point.y < innerHeight) return point;
    element.scrollIntoView({ block: 'start', inline: 'start', behavior: 'instant' });
    scrollBy({ left: position.x - innerWidth / 2, top: position.y - innerHeight / 2, behavior: 'instant' });
    const moved = element.getBoundingClientRect();
    return { x: point.x + moved.x - box.x, y: point.y + moved.y - box.y };
  }
  for (const box of boxesOf(element)) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [upper, lower] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (right > left && (right - left) * (lower - upper) > 0.99)
      return { x: (left + right) / 2, y: (upper + lower) / 2 };
  }
  throw new NotYet('element is outside of the viewport');
}

/** @param {Element} element @param {Point} point @returns {string | undefined} what would get a click there instead */
function obstacleAt(element, { x, y }) {
  const isField = element.matches('input, textarea, select') || element.isContentEditable;
  const target = (!isField && element.closest('button, [role=button], a, [role=link]')) || element;
  let hit = document.elementFromPoint(x, y);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  for (let node = hit; node; node = node.assignedSlot ?? parentOf(node)) {
    if (node === target) return undefined;
  }
  // Slotted text is reported as its host, although it is drawn inside the target.
  if (hit?.shadowRoot === target.getRootNode() && target.querySelector('slot')) return undefined;
  return `${preview(hit ?? document.documentElement)} intercepts pointer events`;
}

/** @type {{ element: Element, reached: boolean, judged: boolean, obstacle?: string } | undefined} */
let aim;

// The page can change between aiming and pressing. A press that would land elsewhere is swallowed.
const PRESS_EVENTS = 'pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu';

/** @param {MouseEvent} event */
function guardPress(event) {
  if (!aim || !event.isTrusted) return;
  if (!aim.judged) aim.obstacle = obstacleAt(aim.element, { x: event.clientX, y: event.clientY });
  aim.judged = true;
  if (!aim.obstacle) return;
  if (event.cancelable) event.preventDefault();
  event.stopImmediatePropagation();
}

/** Notes that the browser routes the pointer to this frame. */
function notePointer() {
  if (aim) aim.reached = true;
}

/** Adding a listener twice does nothing, and `document.open` removes them, so this runs before each aim too. */
export function guardPresses() {
  for (const type of PRESS_EVENTS.split(' ')) addEventListener(type, guardPress, true);
  addEventListener('pointermove', notePointer, true);
}

/** @returns {boolean} */
export function pointerArrived() {
  return aim?.reached ?? true;
}

/** @returns {string | null} what got in the way of the press, if anything did */
export function endAim() {
  const obstacle = aim?.obstacle ?? null;
  aim = undefined;
  return obstacle;
}

/** @param {Element} frame an iframe @param {{ point: Point, check: boolean }} inner @returns {Point & { scale: number }} */
export function throughFrame(frame, { point, check }) {
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = frame.offsetWidth ? Math.round((box.width / frame.offsetWidth) * 100) / 100 : 1;
  const outer = {
    x: box.x + (frame.clientLeft + parseFloat(style.paddingLeft) + point.x) * scale,
    y: box.y + (frame.clientTop + parseFloat(style.paddingTop) + point.y) * scale,
  };
  const obstacle = check && obstacleAt(frame, outer);
  if (obstacle) throw new NotYet(obstacle);
  return { ...outer, scale };
}

const covers = new CSSStyleSheet();

/** Shows a field's text as dots in every picture, without changing the page's DOM. @param {Element} field */
function cover(field) {
  const root = field.getRootNode();
  const selector = field.name ? `[name="${CSS.escape(field.name)}"]` : cssPath(field);
  covers.insertRule(`${selector} { -webkit-text-security: disc !important }`);
  if (!root.adoptedStyleSheets.includes(covers)) root.adoptedStyleSheets.push(covers);
}

/** @param {boolean} secret whether a secret is about to be typed @returns {boolean} whether the field takes a password */
export function prepareTyping(secret) {
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  if (!field || !(field.matches('input, textarea') || field.isContentEditable)) return false;
  const isPassword = takesPassword(field);
  if (secret || isPassword) cover(field);
  return isPassword;
}

/** @param {Element} field @returns {boolean} */
export function takesPassword(field) {
  return field.matches('input:is([type=password i], [autocomplete$=-password i])');
}

/** @param {Element} element */
function selectContents(element) {
  if (element.matches('input, textarea')) element.select();
  element.focus();
  if (!element.matches('input, textarea')) getSelection().selectAllChildren(element);
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

const PICKED_TYPES = ['color', 'date', 'time', 'datetime-local', 'month', 'range', 'week'];
const TYPED_TYPES = ['email', 'number', 'password', 'search', 'tel', 'text', 'url'];

/** @param {Element} element @param {{ value: string, force: boolean, secret: boolean }} how @returns {Fields} what is left to type */
function fill(element, { value, force, secret }) {
  const field = controlOf(element);
  if (!force) {
    demand(element, ['visible', 'enabled']);
    if (!isEditable(element)) throw new NotYet('element is not editable');
  }
  if (field.localName === 'input' && !TYPED_TYPES.includes(field.type)) {
    if (!PICKED_TYPES.includes(field.type)) throw new Refusal(`Input of type "${field.type}" cannot be filled`);
    field.focus();
    field.value = value.trim();
    announceChange(field);
    return { text: null, password: false };
  }
  if (!field.matches('input, textarea') && !field.isContentEditable) {
    throw new Refusal('Element is not an <input>, <textarea> or [contenteditable] element');
  }
  const isNumber = field.type === 'number';
  if (isNumber && Number.isNaN(Number(value))) throw new Refusal('Cannot type text into input[type=number]');
  selectContents(field);
  return { text: isNumber ? value.trim() : value, password: prepareTyping(secret) };
}

/** @param {Element} element @param {{ choices: { either: string, value: string, label: string, index: number }[], force: boolean }} how @returns {string[]} the values now selected */
function selectOptions(element, { choices, force }) {
  if (!force) demand(element, ['visible', 'enabled']);
  const select = controlOf(element);
  if (select.localName !== 'select') throw new Refusal('Element is not a <select> element');
  const tidy = (text) => text.trim().replace(/\s+/g, ' ');
  const fits = (option, { either, value, label, index }) =>
    (either === undefined || either === option.value || tidy(either) === tidy(option.label)) &&
    (value === undefined || value === option.value) &&
    (label === undefined || tidy(label) === tidy(option.label)) &&
    (index === undefined || index === option.index);
  const options = [...select.options];
  const matching = options.filter((option) => choices.some((choice) => fits(option, choice)));
  const chosen = select.multiple
    ? choices.map((choice) => options.find((option) => fits(option, choice)))
    : Array.from(choices.slice(0, 1), () => matching[0]);
  if (chosen.includes(undefined)) throw new NotYet('did not find some options');
  if (!force && chosen.some(isDisabled)) throw new NotYet('option being selected is not enabled');
  select.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  announceChange(select);
  return [...select.selectedOptions].map((option) => option.value);
}

/** @param {{ name: string, mimeType: string, base64: string }[]} files @returns {DataTransfer} */
function transferOf(files) {
  const transfer = new DataTransfer();
  for (const { name, mimeType, base64 } of files) {
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    transfer.items.add(new File([bytes], name, { type: mimeType }));
  }
  return transfer;
}

/** @type {Record<string, (element: Element, argument: any) => unknown>} */
export const ACTIONS = {
  async aim(element, { attempt, force, enabled, position, guard, scroll }) {
    aim = undefined;
    if (force && !boxesOf(element).length) throw new Refusal('Element is not visible');
    if (!force) demand(element, enabled ? ['visible', 'enabled'] : ['visible']);
    if (scroll !== 'none') reveal(element, attempt);
    if (!force) await demandStill(element);
    if (!force && enabled) demand(element, ['enabled']);
    const point = pointOn(element, position);
    const obstacle = !force && obstacleAt(element, point);
    if (obstacle) throw new NotYet(obstacle);
    guardPresses();
    if (guard && !force) aim = { element, reached: false, judged: false };
    return point;
  },
  stable: demandStill,
  async scrollIntoView(element) {
    if (!boxesOf(element).length) throw new NotYet('element is not visible');
    await demandStill(element);
    element.scrollIntoViewIfNeeded(true);
  },
  box(element, { wait }) {
    if (wait && !isVisible(element)) throw new NotYet('element is not visible');
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.getClientRects().length ? { x, y, width, height } : null;
  },
  checkable(element) {
    return { checked: checkedState(element), radio: controlOf(element).type === 'radio' };
  },
  fill,
  selectOptions,
  selectText(element, { force }) {
    if (!force) demand(element, ['visible']);
    selectContents(controlOf(element));
  },
  focus(element, { caretAtStart }) {
    const had = isFocused(element);
    element.focus();
    const hasCaret = element.localName === 'input' && element.selectionStart !== null;
    if (caretAtStart && !had && hasCaret) element.setSelectionRange(0, 0);
  },
  drop(element, { files, data }) {
    demand(element, ['visible']);
    reveal(element, 0);
    const [dataTransfer, { x, y }] = [transferOf(files), pointOn(element)];
    for (const [type, text] of Object.entries(data)) dataTransfer.setData(type, text);
    const init = { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, dataTransfer };
    const isCancelled = (type) => !element.dispatchEvent(new DragEvent(type, init));
    isCancelled('dragenter');
    const accepts = isCancelled('dragover');
    isCancelled(accepts ? 'drop' : 'dragleave');
    if (!accepts)
      throw new Refusal('Drop target did not accept the drop: its dragover handler did not call preventDefault()');
  },
  blur: (element) => element.blur(),
  setFiles(element, { files }) {
    const input = controlOf(element);
    if (!input.matches('input[type=file i]')) throw new Refusal('Node is not an <input type="file"> element');
    if (files.length > 1 && !input.multiple) throw new Refusal('Non-multiple file input can only accept single file');
    input.files = transferOf(files).files;
    announceChange(input);
  },
};
