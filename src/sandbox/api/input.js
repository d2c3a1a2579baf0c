// The keyboard, the mouse and the touchscreen.

import { SOURCE } from './inspect.js';
import { ApiObject, action, checkType, define } from './tasks.js';

class Device extends ApiObject {
  constructor(page) {
    super();
    this._page = page;
  }
  get [SOURCE]() {
    return `${this._page[SOURCE]}.${this.constructor.name.toLowerCase()}`;
  }
}

export class Keyboard extends Device {}
export class Mouse extends Device {}
export class Touchscreen extends Device {}

/** @param {string} how @param {string} options @returns {import('./tasks.js').Method} */
function keyMethod(how, options) {
  const run = async (task, { _page }, text, { delay }) => {
    await task.ask(_page._op({ keyboard: { how, text: checkType(text, 'string', 'key').toWellFormed(), delay } }));
  };
  return action(1, options, run, { types: how === 'type' || how === 'insert' });
}

define(Keyboard, 'keyboard', {
  down: keyMethod('down', ''),
  up: keyMethod('up', ''),
  press: keyMethod('press', 'delay'),
  type: keyMethod('type', 'delay'),
  insertText: keyMethod('insert', ''),
});

/** @param {string} how @param {string} options @param {Fields} [fixed] @returns {import('./tasks.js').Method} */
function atPoint(how, options, fixed) {
  return action(2, options, async (task, { _page }, x, y, given) => {
    const at = { x: checkType(x, 'number', 'x'), y: checkType(y, 'number', 'y') };
    await task.ask(_page._op({ mouse: { ...given, ...fixed, how, at } }));
  });
}

/** @param {string} how @returns {import('./tasks.js').Method} */
function inPlace(how) {
  return action(0, 'button clickCount', async (task, { _page }, given) => {
    await task.ask(_page._op({ mouse: { ...given, how } }));
  });
}

define(Mouse, 'mouse', {
  move: atPoint('move', 'steps'),
  click: atPoint('click', 'button clickCount delay'),
  dblclick: atPoint('click', 'button delay', { clickCount: 2 }),
  wheel: atPoint('wheel', ''),
  down: inPlace('down'),
  up: inPlace('up'),
});
define(Touchscreen, 'touchscreen', { tap: atPoint('tap', '') });
