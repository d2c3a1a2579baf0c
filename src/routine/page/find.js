// Finding an element by what a person sees of it.

import { descendants, forget, isInnermostWithText, isVisible, matcher, textOf } from '../../browser/injected/dom.js';
import { labelsOf, nameOf } from '../../browser/injected/names.js';
import { roleOf } from '../../browser/injected/roles.js';

/**
 * @typedef {object} Wanted
 * @property {string} [role] @property {string | RegExp} [name] @property {string | RegExp} [text]
 * @property {string | RegExp} [label] @property {string | RegExp} [placeholder] @property {string} [css]
 * @property {boolean} [exact]
 */

const CRITERIA = ['role', 'name', 'text', 'label', 'placeholder', 'css'];

/** @param {Wanted} wanted @param {boolean} exact @returns {Element[]} */
function search({ role, name, text, label, placeholder, css }, exact) {
  const test = (it) => matcher(it instanceof RegExp ? it : { text: String(it), exact });
  const isTextAlone = [role, name, label, placeholder, css].every((other) => other === undefined);
  const hasText = (element) => (isTextAlone ? isInnermostWithText(element, test(text)) : test(text)(textOf(element)));
  return descendants(document, css).filter(
    (element) =>
      (role === undefined || roleOf(element) === role) &&
      (placeholder === undefined || test(placeholder)(element.getAttribute('placeholder') ?? '')) &&
      (label === undefined || labelsOf(element).some(test(label))) &&
      (name === undefined || test(name)(nameOf(element))) &&
      (text === undefined || hasText(element)) &&
      isVisible(element),
  );
}

/** @param {Wanted} wanted @returns {Element[]} the visible matches: the exact ones, if there are any */
export function matchesOf(wanted) {
  const keys = Object.keys(wanted ?? {}).filter((key) => key !== 'exact');
  if (!keys.length || keys.some((key) => !CRITERIA.includes(key) || wanted[key] === undefined)) {
    throw new TypeError(`An element is found by ${CRITERIA.join(', ')}, and not by ${keys.join(', ') || 'nothing'}`);
  }
  forget();
  const exact = search(wanted, true);
  return exact.length || wanted.exact ? exact : search(wanted, false);
}
