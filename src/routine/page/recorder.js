// Tells diffproof what is clicked and typed, and how to find each element again.

import { cssPath, squash, textOf } from '../../browser/injected/dom.js';
import { labelsOf, nameOf } from '../../browser/injected/names.js';
import { roleOf } from '../../browser/injected/roles.js';
import { matchesOf } from './find.js';

const CLICKABLE = 'a, button, input, select, textarea, summary, label, [role], [onclick], [contenteditable]';
const BUTTON_TYPES = ['submit', 'button', 'reset', 'image'];
const MOST_CHOICES = 50;
const tellDiffproof = globalThis.diffproofBinding;
/** A field keeps the description that it had before anything was typed into it. */
const described = new WeakMap();
let enteredAt = -Infinity;

/** @param {Element} element @returns {import('./find.js').Wanted} */
function describe(element) {
  const candidates = [
    { role: roleOf(element), name: nameOf(element) },
    { label: squash(labelsOf(element)[0] ?? '') },
    { placeholder: element.getAttribute('placeholder') },
    { text: element.isContentEditable ? '' : squash(textOf(element)) },
    { css: element.name && `${element.localName}[name="${CSS.escape(element.name)}"]` },
  ];
  const isUsable = (wanted) => Object.values(wanted).every((value) => value && value.length <= 80);
  const isUnique = (found) => found.length === 1 && found[0] === element;
  return candidates.filter(isUsable).find((wanted) => isUnique(matchesOf(wanted))) ?? { css: cssPath(element) };
}

/** @param {string} kind @param {any} element @param {object} details */
function report(kind, element, details = {}) {
  if (kind === 'click' || !described.has(element)) described.set(element, describe(element));
  const about = { field: element.getAttribute('name') ?? '', label: nameOf(element), target: described.get(element) };
  const whereabouts = { at: Date.now(), url: location.href, document: performance.timeOrigin };
  tellDiffproof(JSON.stringify({ kind, ...whereabouts, ...about, ...details }).toWellFormed());
}

const LISTENERS = {
  /** @param {any} target @param {MouseEvent} event */
  click(target, event) {
    const element = target.closest(CLICKABLE) ?? target;
    const isField = element.matches('input, select, textarea') ? !BUTTON_TYPES.includes(element.type) : element.control;
    // Enter in a field clicks its form's button.
    const isEcho = event.detail === 0 && event.timeStamp - enteredAt < 100;
    if (!isField && !element.isContentEditable && !isEcho) report('click', element);
  },
  /** @param {any} element */
  input(element) {
    if (['checkbox', 'radio'].includes(element.type)) return report('check', element, { value: element.checked });
    if (element.type === 'file') return report('upload', element);
    if (element.localName !== 'select') {
      return report('type', element, { value: element.value ?? element.innerText, secret: element.type === 'password' });
    }
    const values = (options) => [...options].map((option) => option.value);
    const choices = element.length <= MOST_CHOICES ? values(element.options).filter(Boolean) : [];
    report('select', element, { value: element.multiple ? values(element.selectedOptions) : element.value, choices });
  },
  /** @param {any} element @param {KeyboardEvent} event */
  keydown(element, event) {
    const takesText = element.isContentEditable || (element.matches('input') && !BUTTON_TYPES.includes(element.type));
    if (event.key !== 'Enter' || !takesText) return;
    enteredAt = event.timeStamp;
    report('enter', element);
  },
};

if (globalThis === top) {
  for (const [kind, listener] of Object.entries(LISTENERS)) {
    // The page's own scripts click too, and will again when the routine runs.
    const hear = (event) => (event.isTrusted || kind === 'input') && listener(event.composedPath()[0], event);
    addEventListener(kind, hear, true);
  }
}
