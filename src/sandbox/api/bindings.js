// Scripts that run in each new document, and functions of the script that a page can call.

import { decodeValue, encodeValue } from '../../browser/page_world/values.js';
import { readFile } from './files.js';
import { evaluateIn, functionSource } from './handles.js';
import { Task, checkType, setup } from './tasks.js';

/** Runs in the page. @param {string} name @param {Function} encode */
function exposeInPage(name, encode) {
  const calls = (globalThis[Symbol.for('diffproof.calls')] ??= []);
  globalThis[name] = (...values) =>
    new Promise((resolve, reject) => {
      const id = calls.push({ resolve, reject }) - 1;
      globalThis.diffproofBinding(JSON.stringify({ name, id, values: encode(values) }));
    });
}

/** Runs in the page. @param {{ id: number, how: string, value: unknown }} answer */
function answerInPage({ id, how, value }) {
  globalThis[Symbol.for('diffproof.calls')][id][how](value);
}

/** @param {import('./frame.js').Frame} frame @param {string} payload */
export async function answerBinding(frame, payload) {
  const { name, id, values } = JSON.parse(payload);
  const page = frame._page;
  const callback = page._bindings.get(name) ?? page._context._bindings.get(name);
  const call = async () => callback({ frame, page, context: page._context }, ...decodeValue(values));
  const answer = await call().then(
    (value) => ({ id, how: 'resolve', value }),
    (value) => ({ id, how: 'reject', value }),
  );
  // The document that asked may have gone, and then nobody waits for the answer.
  await evaluateIn(new Task(0), frame, answerInPage, [answer]).catch(() => {});
}

/** @param {Task} task @param {any} owner a page or a context @param {string} name @param {Function} callback */
export async function expose(task, owner, name, callback) {
  if (owner._bindings.has(name)) throw new Error(`Function "${name}" has been already registered`);
  owner._bindings.set(checkType(name, 'string', 'name'), callback);
  await owner._listen('binding', true);
  const source = `(${exposeInPage})(${JSON.stringify(name)}, ${encodeValue})`;
  await task.ask(owner._op({ addScript: { source, binds: true } }));
}

/** @type {Record<string, import('./tasks.js').Method>} for a page or a context */
export const BINDING_METHODS = {
  exposeBinding: setup(2, '', expose),
  exposeFunction: setup(2, '', (task, owner, name, callback) =>
    expose(task, owner, name, (_, ...values) => callback(...values)),
  ),
  addInitScript: setup(2, '', async (task, owner, code, value) => {
    const given =
      typeof code === 'function' ? `(${functionSource(code)})(${JSON.stringify(value)})` : (code.content ?? code);
    const source = code.path ? await readFile(code.path) : checkType(given, 'string', 'script');
    await task.ask(owner._op({ addScript: { source, binds: false } }));
  }),
};
