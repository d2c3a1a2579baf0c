// `page.clock`, which belongs to the page's context.

import { clockInPage } from '../../browser/page_world/clock.js';
import { evaluateIn } from './handles.js';
import { SOURCE } from './inspect.js';
import { ApiObject, action, define } from './tasks.js';

export class Clock extends ApiObject {
  /** @param {import('./context.js').BrowserContext} context */
  constructor(context) {
    super();
    this._context = context;
  }
  get [SOURCE]() {
    return 'context.clock';
  }
}

/** @param {number | string} given milliseconds, or `ss`, `mm:ss` or `hh:mm:ss` @returns {number} */
function parseDuration(given) {
  if (Number.isFinite(given) && Number(given) >= 0) return Number(given);
  if (typeof given !== 'string' || !/^([0-5]\d:){0,2}[0-5]?\d$/.test(given)) {
    throw new TypeError(`Clock only understands milliseconds from 0 up, 'mm:ss' and 'hh:mm:ss', not ${given}`);
  }
  return 1000 * given.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

/** @param {number | string | Date} given @returns {number} */
function parseDate(given) {
  const date = new Date(given).getTime();
  if (Number.isNaN(date)) throw new TypeError(`Invalid date: ${given}`);
  return date;
}

/** Gives an order to every document there is, and to those to come. @param {import('./tasks.js').Task} task @param {Clock} clock @param {string} name @param {number} [value] */
async function orderClock(task, { _context: context }, name, value) {
  const known = context._hasClock ? "globalThis[Symbol.for('diffproof.clock')]" : `(${clockInPage})()`;
  const source = `${known}.recall('${name}', ${value}, ${Date.now()})`;
  context._hasClock = true;
  const obey = (frame) =>
    evaluateIn(task, frame, `(${clockInPage})().obey('${name}', ${value})`, []).catch((error) => {
      if (!error.navigated) throw error;
    });
  const frames = context.pages().flatMap((page) => page.frames());
  await task.ask(context._op({ addScript: { source, binds: false } }));
  await Promise.all(frames.map(obey));
}

/** @param {string} name @param {(given: any) => number} parse @returns {import('./tasks.js').Method} */
function clockMethod(name, parse) {
  return action(1, '', (task, clock, given) => orderClock(task, clock, name, parse(given)));
}

define(Clock, 'clock', {
  install: action(0, 'time', (task, clock, { time = Date.now() }) =>
    orderClock(task, clock, 'install', parseDate(time)),
  ),
  resume: action(0, '', (task, clock) => orderClock(task, clock, 'resume')),
  runFor: clockMethod('runFor', parseDuration),
  fastForward: clockMethod('fastForward', parseDuration),
  pauseAt: clockMethod('pauseAt', parseDate),
  setFixedTime: clockMethod('setFixedTime', parseDate),
  setSystemTime: clockMethod('setSystemTime', parseDate),
});
