// The `tab` that a routine acts through, and the judging of what it returns.

import { squash } from '../../browser/injected/dom.js';
import { isDisabled } from '../../browser/injected/roles.js';
import { matchesOf } from './find.js';
import { TOKEN_READERS } from './tokens.js';

/** @typedef {Element | import('./find.js').Wanted} Target */

const PATIENCE_MS = 5000;
/** `actedAt`: when it last changed the page. `committed`: it did something that may have saved. */
const doings = { actedAt: 0, committed: false, pending: [] };

/** @param {number} milliseconds @returns {Promise<void>} */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {unknown} wanted @returns {string} */
const spell = (wanted) => JSON.stringify(wanted, (_, it) => (it instanceof RegExp || it instanceof Function ? String(it) : it));

/** @param {import('./find.js').Wanted} wanted @returns {Element | null} */
function find(wanted) {
  return matchesOf(wanted)[0] ?? null;
}

/** @param {Target | (() => unknown)} wanted @param {{ timeout?: number, what?: string }} options @returns {Promise<any>} */
async function waitFor(wanted, { timeout = PATIENCE_MS, what = spell(wanted) } = {}) {
  for (const deadline = performance.now() + timeout; ; await pause(20)) {
    const found = typeof wanted === 'function' ? await wanted() : find(wanted);
    if (found) return found;
    if (performance.now() > deadline) throw new Error(`Waited ${timeout} ms for ${what}`);
  }
}

/** @param {Target} target @returns {Promise<any>} its one element, once that is enabled */
async function usable(target) {
  if (!target) throw new Error('There is no element to act on: `tab.find` found none');
  const look = () => {
    const found = target instanceof Element ? [target] : matchesOf(target);
    const isSameLink = found.every((it) => it.href && it.href === found[0].href);
    if (found.length > 1 && !isSameLink) throw new Error(`${found.length} elements match ${spell(target)}`);
    return found[0] && !isDisabled(found[0]) && found[0];
  };
  const element = await waitFor(look, { what: `${spell(target)} to be there and enabled` });
  doings.actedAt = Date.now();
  element.scrollIntoView({ block: 'nearest' });
  element.focus();
  return element;
}

/** A browser holds back a form that is not valid, and says so to nobody but a person. @param {HTMLFormElement} form */
function refuseInvalid(form) {
  const field = !form.noValidate && [...form.elements].find((it) => it.willValidate && !it.validity.valid);
  if (field) throw new Error(`The form refuses "${field.name || field.id}": ${field.validationMessage}`);
}

/** @param {Target} target @returns {Promise<void>} */
async function click(target) {
  const element = await usable(target);
  const init = { bubbles: true, cancelable: true, composed: true, pointerType: 'mouse', isPrimary: true };
  const objections = [];
  const note = (event) => objections.push(event);
  addEventListener('invalid', note, true);
  doings.committed = true;
  for (const kind of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    element.dispatchEvent(new PointerEvent(kind, init));
  }
  removeEventListener('invalid', note, true);
  if (objections.length && element.form) refuseInvalid(element.form);
}

/** @param {Element} element @param {...string} kinds */
function announce(element, ...kinds) {
  for (const kind of kinds) element.dispatchEvent(new Event(kind, { bubbles: true, composed: true }));
}

/** @param {Target} target @param {string} key @returns {Promise<void>} */
async function press(target, key) {
  const element = await usable(target);
  const keyCode = { Enter: 13, Escape: 27, Tab: 9 }[key];
  const send = (kind) => element.dispatchEvent(new KeyboardEvent(kind, { key, keyCode, bubbles: true, cancelable: true, composed: true }));
  doings.committed = true;
  if (send('keydown') && send('keypress') && key === 'Enter' && element.form) {
    refuseInvalid(element.form);
    const button = [...element.form.elements].find((it) => it.type === 'submit');
    if (button) button.click();
    else element.form.requestSubmit();
  }
  send('keyup');
}

/** @param {Target} target @param {unknown} text @param {{ clear?: boolean, submit?: boolean }} options @returns {Promise<void>} */
async function type(target, text, { clear = false, submit = false } = {}) {
  if (text === undefined || text === null) throw new TypeError('tab.type: there is no text to type');
  const element = await usable(target);
  if (element.isContentEditable) {
    getSelection().selectAllChildren(element);
    if (!clear) getSelection().collapseToEnd();
    document.execCommand('insertText', false, String(text));
  } else if (element.matches('input, textarea') && !element.readOnly) {
    // The prototype's setter goes past the one with which React hides a script's changes from itself.
    const value = (clear ? '' : element.value) + text;
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(element), 'value').set.call(element, value);
    if (value.trim() && !element.value) throw new Error(`A field of the type ${element.type} does not take that text`);
    announce(element, 'input', 'change');
  } else {
    throw new Error(`tab.type: this <${element.localName}> takes no text`);
  }
  if (submit) await pause(0).then(() => press(element, 'Enter'));
}

/** @param {Target} target @param {string | string[]} choices values or labels @returns {Promise<void>} */
async function select(target, choices) {
  const element = await usable(target);
  const options = [...element.options];
  const optionFor = (it) => options.find(({ value }) => value === it) ?? options.find(({ label }) => label === it);
  const chosen = [choices].flat().map((choice) => optionFor(String(choice)));
  if (chosen.includes(undefined)) throw new Error(`The list has no option ${spell(choices)}`);
  for (const option of options) option.selected = chosen.includes(option);
  announce(element, 'input', 'change');
}

/** @param {Target} target @param {boolean} checked @returns {Promise<void>} */
async function check(target, checked = true) {
  const element = await usable(target);
  if (element.checked !== checked) await click(element);
}

/** @param {string} body @returns {string} */
function gist(body) {
  return squash(body.replace(/<(script|style)[^]*?<\/\1>|<[^>]*>/gi, ' ')).slice(0, 200);
}

/** @param {string} url @param {RequestInit} options @returns {Promise<Response>} one that is not an HTTP error */
async function request(url, options = {}) {
  const response = await fetch(url, options);
  if (response.ok || response.type === 'opaqueredirect') return response;
  const { pathname } = new URL(url, document.baseURI);
  throw new Error(`HTTP ${response.status} for ${options.method ?? 'GET'} ${pathname}: ${gist(await response.text())}`);
}

/** @param {string} url @param {RequestInit} options @returns {Promise<unknown>} */
async function requestJson(url, options) {
  const response = await request(url, options);
  const body = await response.text();
  if (response.status === 204) return { success: true, status: 204 };
  try {
    return body ? JSON.parse(body) : null;
  } catch {
    throw new Error(`${new URL(response.url).pathname} did not answer with JSON: ${gist(body)}`);
  }
}

/** @param {Record<string, unknown> | [string, unknown][]} fields @returns {FormData} */
function formData(fields) {
  const data = new FormData();
  for (const [name, value] of Array.isArray(fields) ? fields : Object.entries(fields)) data.append(name, value);
  return data;
}

/** @param {Response} response @returns {Promise<string>} what a form that came back says is wrong */
async function formErrors(response) {
  const body = await response.text();
  const returned = new DOMParser().parseFromString(body, 'text/html');
  const errors = returned.querySelectorAll('.errorlist, .invalid-feedback, .error, [role=alert]');
  return [...errors].map((error) => gist(error.textContent)).filter(Boolean).join(' ') || gist(body);
}

/** @param {Function} helper @returns {Function} one whose calls are waited for even if the routine forgets to */
function watched(helper) {
  return (...given) => {
    const call = helper(...given);
    const entry = { call, settled: false };
    call.catch(() => {}).then(() => (entry.settled = true));
    doings.pending.push(entry);
    return call;
  };
}

/** @param {any} result @returns {{ failure?: string, declined?: boolean }} */
function judge(result) {
  const isEmpty = typeof result === 'object' ? !Object.keys(result ?? {}).length : [undefined, '', false].includes(result);
  if (isEmpty) return { failure: 'it returned an empty result' };
  if (result.success !== false && result.ok !== false && !result.errors?.length) return {};
  const reason = result.error ?? result.message ?? result.errors ?? result;
  return { failure: `it reported a failure: ${typeof reason === 'string' ? reason : spell(reason)}`, declined: !result.data };
}

/** @param {string} input JSON @param {boolean} isLast @param {Function} part @returns {Promise<string>} JSON */
export async function runPart(input, isLast, part) {
  const { values, secrets } = JSON.parse(input);
  Object.assign(doings, { actedAt: 0, committed: false, pending: [] });
  const helpers = Object.entries({ click, type, press, select, check, request, requestJson });
  const tab = { find, waitFor, formData, formErrors, ...TOKEN_READERS };
  for (const [name, helper] of helpers) tab[name] = watched(helper);
  let report;
  try {
    let result = await part(tab, secrets, Object.assign(Object.create(null), values));
    for (const { call, settled } of doings.pending) if (!settled) await call;
    if (result instanceof Response) result = { ok: result.ok, status: result.status, url: result.url };
    if (result instanceof Element) result = squash(result.textContent) || result.localName;
    report = isLast ? { result: JSON.parse(JSON.stringify(result) ?? 'null'), ...judge(result) } : {};
  } catch (error) {
    report = { failure: String(error?.message || error) };
  }
  return JSON.stringify({ ...report, acted: doings.actedAt > 0, actedAt: doings.actedAt, committed: doings.committed });
}
