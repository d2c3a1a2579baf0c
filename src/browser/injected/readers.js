// What locators and assertions can read from an element.

import { Refusal, isVisible, textOf } from './dom.js';
import { descriptionOf, nameOf, referencedText } from './names.js';
import { ariaTree } from './outline.js';
import { STATES, isDisabled, isReadOnly, roleOf } from './roles.js';

/** @param {Element} element @returns {Element} the control that it is a part or a label of */
export function controlOf(element) {
  if (element.matches('input, textarea, select') || element.isContentEditable) return element;
  const control = element.closest('button, [role=button], [role=checkbox], [role=radio]');
  if (control) return control;
  return element.matches('a, [role=link]') ? element : (element.closest('label')?.control ?? element);
}

/** @param {Element} element @returns {boolean} */
export function isEditable(element) {
  const readOnly = isReadOnly(controlOf(element));
  if (readOnly === undefined) {
    throw new Refusal(
      'Element is not an <input>, <textarea>, <select> or [contenteditable], and has no role that can be read-only',
    );
  }
  return !readOnly && !isDisabled(controlOf(element));
}

/** @param {Element} element @returns {boolean} */
export function checkedState(element) {
  const state = STATES.checked(controlOf(element));
  if (state === undefined) throw new Refusal('Not a checkbox or radio button');
  return state === 'mixed' ? controlOf(element).checked === true : state === true;
}

/** @param {Element} element @returns {boolean} */
export function isFocused(element) {
  return element.getRootNode().activeElement === element && document.hasFocus();
}

/** @param {Element} element @returns {Promise<number>} the share of it that is inside the viewport */
export function viewportRatio(element) {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver(([entry]) => {
      observer.disconnect();
      resolve(entry.intersectionRatio);
    });
    observer.observe(element);
    // An observer reports only when a frame is drawn.
    requestAnimationFrame(() => {});
  });
}

/** @type {Record<string, (element: Element, argument?: any) => unknown>} */
export const READERS = {
  attached: (element) => element.isConnected,
  visible: isVisible,
  enabled: (element) => !isDisabled(controlOf(element)),
  editable: isEditable,
  checked: checkedState,
  mixed: (element) => STATES.checked(controlOf(element)) === 'mixed',
  focused: isFocused,
  empty: (element) => !(element.matches('input, textarea') ? element.value : element.textContent.trim()),
  text: (element) => textOf(element),
  textContent: (element) => element.textContent,
  innerHTML: (element) => element.innerHTML,
  innerText(element) {
    if (!(element instanceof HTMLElement)) throw new Refusal('Node is not an HTMLElement');
    return element.innerText;
  },
  attribute: (element, name) => element.getAttribute(name),
  css: (element, { name, pseudo }) => getComputedStyle(element, pseudo && `::${pseudo}`).getPropertyValue(name),
  value(element) {
    const control = controlOf(element);
    if (!control.matches('input, textarea, select')) {
      throw new Refusal('Node is not an <input>, <textarea> or <select> element');
    }
    return control.value;
  },
  values(element) {
    const control = controlOf(element);
    if (!control.matches('select[multiple]')) throw new Refusal('Not a select element with a multiple attribute');
    return [...control.selectedOptions].map((option) => option.value);
  },
  id: (element) => element.id,
  role: (element) => roleOf(element) ?? '',
  name: (element) => nameOf(element),
  description: descriptionOf,
  errorMessage(element) {
    const invalid = STATES.invalid(element) || element.validity?.valid === false;
    return invalid ? referencedText(element, 'aria-errormessage') : '';
  },
  viewportRatio,
  // As text, since a deep page nests further than the protocol lets a value nest.
  ariaTree: (element) => JSON.stringify(ariaTree(element)),
};
