// The globals that a script sees, and the functions through which the child process drives it.

import { Buffer, TextDecoder, TextEncoder, URL, URLSearchParams, structuredClone } from './builtins.js';
import { browser, devices, pageFrom } from './context.js';
import { expect } from './expect.js';
import { readFile, writeFile } from './files.js';
import { abort, ask, askAndBlock, follow, native, noteRejection, settings, startTimer, stopTimer } from './host.js';
import { tell, tracked, turn } from './host.js';
import { format } from './inspect.js';
import { checkType } from './tasks.js';

/** @param {string} name @param {() => unknown} body @returns {Promise<unknown>} */
async function runStep(name, body) {
  const index = askAndBlock({ host: { beginStep: checkType(name, 'string', 'step: name') } });
  let passed = false;
  try {
    const value = await checkType(body, 'function', 'step: body')();
    passed = true;
    return value;
  } finally {
    await ask({ host: { endStep: { index, passed } } });
  }
}

/** @param {string} name @param {string | number} value */
function provide(name, value) {
  if (!['string', 'number'].includes(typeof value) || value === '') {
    throw new TypeError(`provide: the value of "${name}" must be a number or a string that is not empty`);
  }
  tell({ provide: { name: checkType(name, 'string', 'provide: name'), value: String(value) } });
}

/** @param {boolean} isError @returns {(...values: unknown[]) => void} */
function printer(isError) {
  return (...values) => tell({ print: { isError, text: format(values).toWellFormed() } });
}

/** A misspelt secret must not be typed into a page as "undefined". */
const secrets = new Proxy(
  {},
  {
    get(_, name) {
      if (typeof name === 'symbol' || name === 'then' || name === 'toJSON') return undefined;
      if (Object.hasOwn(settings.secrets, name)) return settings.secrets[name];
      throw new Error(`secrets.${name} is not set: list it under \`secrets:\` in the map, and export it`);
    },
    has: (_, name) => Object.hasOwn(settings.secrets, name),
  },
);

Object.assign(globalThis, {
  Buffer,
  TextDecoder,
  TextEncoder,
  URL,
  URLSearchParams,
  browser,
  devices,
  expect,
  provide,
  readFile,
  secrets,
  writeFile,
  step: (name, body) => tracked(runStep(name, body)),
  saveScreenshot: (bytes, name) => writeFile(name, bytes),
  console: {
    log: printer(false),
    info: printer(false),
    debug: printer(false),
    dir: (value) => printer(false)(value),
    table: (value) => printer(false)(value),
    warn: printer(true),
    error: printer(true),
  },
  setTimeout: (callback, delay, ...values) => startTimer(callback, delay, values),
  setInterval: (callback, delay, ...values) => startTimer(callback, delay, values, true),
  clearTimeout: stopTimer,
  clearInterval: stopTimer,
  setImmediate: (callback, ...values) => startTimer(callback, 0, values),
  structuredClone,
});

// Opening a page takes longer than many scripts do, so it waits until one is wanted.
let defaultPage;
const lazyGlobals = {
  page: () => (defaultPage ??= pageFrom(askAndBlock({ host: 'defaultPage' }))),
  context: () => lazyGlobals.page().context(),
  request: () => lazyGlobals.page().request,
};
for (const [name, get] of Object.entries(lazyGlobals)) {
  const set = (value) => Object.defineProperty(globalThis, name, { value, writable: true });
  Object.defineProperty(globalThis, name, { get, set, configurable: true });
}

/** Waits for the script and its settings, and sets it going. */
function start() {
  let line;
  while (!line) line = native.receive(3_600_000);
  const { source } = Object.assign(settings, JSON.parse(line));
  try {
    follow(native.run(`(async () => {\n${source.replace(/^#!.*/, '')}\n})()`));
  } catch (error) {
    if (/^\s*(import|export)\s/m.test(source))
      error.message += '. A script cannot import or export: `page` and `expect` are globals';
    abort(error);
  }
}

Error.stackTraceLimit = 30;
Object.assign(native, { start, turn, noteRejection, abort });
