// The line to diffproof, the timers, and the decision that a script has ended.

/** What the child process gives this code: the functions of `natives` in `child.rs`. */
export const native = globalThis.diffproofNative;
delete globalThis.diffproofNative;

/** The script, the base URL, the secrets and the mode, as diffproof sent them. */
export const settings = {};

/** @type {Record<string, (event: any) => void>} what to do for each event from the browser */
export const hostEvents = {};

/** A timer that is due later than this after the script's last line does not keep it running. */
const TIMER_GRACE = 2000;

const replies = new Map();
const timers = new Map();
const unhandled = new Map();
let lastId = 0;
let pendingWork = 0;
let settledAt;
let ended = false;

/** @param {Fields} message */
export function tell(message) {
  native.send(JSON.stringify(message));
}

/** @returns {number} */
export function freshId() {
  return ++lastId;
}

/** @template T @param {Promise<T>} work @returns {Promise<T>} the script does not end before it does */
export async function tracked(work) {
  pendingWork++;
  try {
    return await work;
  } finally {
    pendingWork--;
  }
}

/** @param {{ kind: string, message: string, log: string[] }} fault @returns {Error} */
function hostError({ kind, message, log }) {
  const name = kind === 'timeout' ? 'TimeoutError' : 'Error';
  return Object.assign(new Error(message), { name, log, navigated: kind === 'navigated' });
}

/** @param {Fields} op @param {number} timeout in milliseconds, or 0 for none @returns {Promise<any>} */
export function ask(op, timeout = 0) {
  const id = freshId();
  tell({ call: { id, timeout, op } });
  return tracked(new Promise((resolve, reject) => replies.set(id, { resolve, reject })));
}

/** @param {Fields} op @returns {any} the answer, for a global that is made when it is first read */
export function askAndBlock(op) {
  const id = freshId();
  let outcome;
  tell({ call: { id, timeout: 0, op } });
  replies.set(id, { resolve: (value) => (outcome = { value }), reject: (error) => (outcome = { error }) });
  while (!outcome) receive(Infinity);
  if (outcome.error) throw outcome.error;
  return outcome.value;
}

/** @param {number} wait in milliseconds */
function receive(wait) {
  const line = native.receive(Math.min(wait, 60_000));
  if (!line) return;
  const message = JSON.parse(line);
  if (message.event) return hostEvents[message.event](message);
  const { resolve, reject } = replies.get(message.id);
  replies.delete(message.id);
  return message.error ? reject(hostError(message.error)) : resolve(message.result);
}

/** @param {Function} callback @param {number} delay @param {any[]} values @param {boolean} repeats @returns {number} */
export function startTimer(callback, delay, values = [], repeats = false) {
  if (typeof callback !== 'function') throw new TypeError('The callback of a timer must be a function');
  const [id, wait] = [freshId(), Math.max(Number(delay) || 0, repeats ? 1 : 0)];
  timers.set(id, { id, run: () => callback(...values), due: performance.now() + wait, every: repeats && wait });
  return id;
}

/** @param {number} id */
export function stopTimer(id) {
  timers.delete(id);
}

/** @param {number} delay @returns {Promise<void>} */
export function sleep(delay) {
  return new Promise((resolve) => startTimer(resolve, delay));
}

/** @param {string} [stack] @returns {{ line: number, column: number } | null} the script's innermost line in it */
export function siteIn(stack) {
  const found = /[ (]script:(\d+)(?::(\d+))?/.exec(stack ?? '');
  // The first line belongs to the function that wraps the script.
  return found && { line: Math.max(Number(found[1]) - 1, 1), column: Number(found[2] ?? 1) };
}

/** @param {any} thrown */
export function reportFailure(thrown) {
  const isError = thrown instanceof Error;
  const prefix = isError && !['Error', 'TimeoutError'].includes(thrown.name) ? `${thrown.name}: ` : '';
  const shown = () => (typeof thrown === 'string' ? thrown : (JSON.stringify(thrown) ?? String(thrown)));
  const [message, log = ''] = (isError ? prefix + thrown.message : `The script threw ${shown()}`).split(
    '\nCall log:\n',
  );
  // Out of memory, the engine may not even have room for an error, and throws null.
  const outOfMemory = thrown === null || (isError && thrown.name === 'InternalError');
  const kind = outOfMemory ? 'limit' : thrown?.matcherResult ? 'check-failed' : 'script-error';
  const lines = log.split('\n').map((line) => line.replace(/^\s*- /, ''));
  tell({ fail: { kind, message: message.trimEnd(), log: lines.filter(Boolean), site: siteIn(thrown?.stack) } });
}

/** Ends the script as failed. @param {any} thrown */
export function abort(thrown) {
  if (!ended) reportFailure(thrown);
  ended = true;
}

/** @param {Promise<any>} script */
export function follow(script) {
  script.then(() => (settledAt = performance.now()), abort);
}

/** @param {Promise<any>} promise @param {any} reason @param {boolean} handled */
export function noteRejection(promise, reason, handled) {
  if (handled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

/** Runs one timer or takes one message. The engine drains its promise jobs between turns. @returns {boolean} whether to go on */
export function turn() {
  for (const reason of unhandled.values()) abort(reason);
  const waiting = [...timers.values()];
  const isAwaited = (timer) => !timer.every && timer.due < settledAt + TIMER_GRACE;
  if (ended || (settledAt !== undefined && !pendingWork && !waiting.some(isAwaited))) return false;
  const next = waiting.reduce((first, timer) => (timer.due < first.due ? timer : first), { due: Infinity });
  try {
    receive(Math.max(next.due - performance.now(), 0));
    if (timers.has(next.id) && next.due <= performance.now()) {
      if (next.every) next.due = performance.now() + next.every;
      else timers.delete(next.id);
      next.run();
    }
  } catch (error) {
    abort(error);
  }
  return true;
}
