// Roles and states, from WAI-ARIA 1.2 and the HTML accessibility mappings.

import { closestAcross, isTextVisible, parentOf, referencedBy, remembered } from './dom.js';

/** @param {string} list @returns {Set<string>} */
export function words(list) {
  return new Set(list.trim().split(/\s+/));
}

const ROLES = words(`alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox complementary contentinfo definition deletion dialog directory document emphasis feed
  figure form generic grid gridcell group heading img insertion link list listbox listitem log main mark marquee
  math meter menu menubar menuitem menuitemcheckbox menuitemradio navigation none note option paragraph
  presentation progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator
  slider spinbutton status strong subscript superscript switch tab table tablist tabpanel term textbox time timer
  toolbar tooltip tree treegrid treeitem`);

const GLOBAL_ATTRIBUTES = `atomic busy controls current describedby details dropeffect flowto grabbed hidden
  keyshortcuts label labelledby live owns relevant roledescription`;
const HAS_GLOBAL_ATTRIBUTE = [...words(GLOBAL_ATTRIBUTES)].map((name) => `[aria-${name}]`).join();

const SECTIONING = `article:not([role]), aside:not([role]), main:not([role]), nav:not([role]),
  section:not([role]), [role=article], [role=complementary], [role=main], [role=navigation], [role=region]`;

const INPUT_ROLES = {
  button: 'button',
  checkbox: 'checkbox',
  file: 'button',
  hidden: null,
  image: 'button',
  number: 'spinbutton',
  radio: 'radio',
  range: 'slider',
  reset: 'button',
  submit: 'button',
};

const isNamed = (element) => element.matches('[aria-label], [aria-labelledby]');
const linkIfHref = (element) => (element.hasAttribute('href') ? 'link' : null);

/** @type {Record<string, string | ((element: Element) => string | null)>} */
const IMPLICIT_ROLES = {
  __proto__: null,
  a: linkIfHref,
  area: linkIfHref,
  article: 'article',
  aside: 'complementary',
  blockquote: 'blockquote',
  button: 'button',
  caption: 'caption',
  code: 'code',
  datalist: 'listbox',
  dd: 'definition',
  del: 'deletion',
  details: 'group',
  dfn: 'term',
  dialog: 'dialog',
  dt: 'term',
  em: 'emphasis',
  fieldset: 'group',
  figure: 'figure',
  h1: 'heading',
  h2: 'heading',
  h3: 'heading',
  h4: 'heading',
  h5: 'heading',
  h6: 'heading',
  hr: 'separator',
  html: 'document',
  ins: 'insertion',
  li: 'listitem',
  main: 'main',
  mark: 'mark',
  math: 'math',
  menu: 'list',
  meter: 'meter',
  nav: 'navigation',
  ol: 'list',
  optgroup: 'group',
  option: 'option',
  output: 'status',
  p: 'paragraph',
  progress: 'progressbar',
  search: 'search',
  strong: 'strong',
  sub: 'subscript',
  sup: 'superscript',
  svg: 'img',
  table: 'table',
  tbody: 'rowgroup',
  textarea: 'textbox',
  tfoot: 'rowgroup',
  thead: 'rowgroup',
  time: 'time',
  tr: 'row',
  ul: 'list',
  footer: (element) => (closestAcross(element, SECTIONING) ? null : 'contentinfo'),
  header: (element) => (closestAcross(element, SECTIONING) ? null : 'banner'),
  form: (element) => (isNamed(element) ? 'form' : null),
  section: (element) => (isNamed(element) ? 'region' : null),
  img: (element) =>
    element.getAttribute('alt') === '' && !element.title && !resistsPresentation(element) ? 'presentation' : 'img',
  input: inputRole,
  select: (element) => (element.multiple || element.size > 1 ? 'listbox' : 'combobox'),
  td: (element) => {
    const table = closestAcross(element, 'table');
    return table && ['grid', 'treegrid'].includes(explicitRole(table)) ? 'gridcell' : 'cell';
  },
  th: headerRole,
};

/** @param {HTMLInputElement} input @returns {string | null} */
function inputRole(input) {
  if (input.type in INPUT_ROLES) return INPUT_ROLES[input.type];
  if (input.list && ['search', 'email', 'tel', 'text', 'url'].includes(input.type)) return 'combobox';
  return input.type === 'search' ? 'searchbox' : 'textbox';
}

/** @param {HTMLTableCellElement} cell @returns {string | null} */
function headerRole(cell) {
  if (cell.scope) return cell.scope.startsWith('col') ? 'columnheader' : 'rowheader';
  const neighbours = [cell.previousElementSibling, cell.nextElementSibling].filter(Boolean);
  if (!neighbours.length) return cell.closest('table')?.rows.length <= 1 ? null : 'columnheader';
  const holdsData = (other) => other.localName === 'td' && (other.textContent.trim() || other.children.length);
  return neighbours.some(holdsData) ? 'rowheader' : 'columnheader';
}

/** @param {Element} element @returns {string | null} */
function explicitRole(element) {
  return (
    element
      .getAttribute('role')
      ?.split(/\s+/)
      .find((role) => ROLES.has(role)) ?? null
  );
}

/** @param {Element} element @returns {boolean} whether `role="none"` has to be ignored on it */
function resistsPresentation(element) {
  const focusable = 'button, details, select, textarea, a[href], area[href], input:not([hidden]), [tabindex]';
  return element.matches(HAS_GLOBAL_ATTRIBUTE) || (element.matches(focusable) && !element.matches(':disabled'));
}

const OWNERS = {
  __proto__: null,
  dd: 'dl, div',
  div: 'dl',
  dt: 'dl, div',
  li: 'ol, ul',
  tbody: 'table',
  td: 'tr',
  tfoot: 'table',
  th: 'tr',
  thead: 'table',
  tr: 'thead, tbody, tfoot, table',
};

/** @param {string | null} role @returns {boolean} */
export function isPresentational(role) {
  return role === 'none' || role === 'presentation';
}

/** @param {Element} element @returns {string | null} */
function implicitRole(element) {
  const rule = IMPLICIT_ROLES[element.localName];
  const role = typeof rule === 'function' ? rule(element) : rule;
  if (!role) return null;
  // The rows of a layout table, and the items of a layout list, are layout too.
  for (let part = element; part.localName in OWNERS;) {
    const owner = parentOf(part);
    if (!owner?.matches(OWNERS[part.localName])) break;
    if (isPresentational(explicitRole(owner)) && !resistsPresentation(owner)) return explicitRole(owner);
    part = owner;
  }
  return role;
}

/** @param {Element} element @returns {string | null} */
export function roleOf(element) {
  const explicit = explicitRole(element);
  if (!explicit || (isPresentational(explicit) && resistsPresentation(element))) return implicitRole(element);
  return explicit;
}

const isCutOff = remembered((element) => {
  if (element.parentElement?.shadowRoot && !element.assignedSlot) return true;
  if (getComputedStyle(element).display === 'none') return true;
  if (element.getAttribute('aria-hidden')?.toLowerCase() === 'true') return true;
  const parent = parentOf(element);
  return Boolean(parent) && isCutOff(parent);
});

/** @type {Set<Element>} what counts as hidden while an outline is read for a comparison */
export const maskedElements = new Set();

/** @type {(element: Element) => boolean} whether assistive technology is not told of it */
export const isAriaHidden = remembered((element) => {
  if (['style', 'script', 'noscript', 'template'].includes(element.localName)) return true;
  if (maskedElements.has(element)) return true;
  const style = getComputedStyle(element);
  const isSlot = element.localName === 'slot';
  if (style.display === 'contents' && !isSlot) {
    return ![...element.childNodes].some((child) =>
      child instanceof Element ? !isAriaHidden(child) : child instanceof Text && isTextVisible(child),
    );
  }
  const hasNoBoxOfItsOwn = isSlot || element.matches('select option');
  if (!hasNoBoxOfItsOwn && !(element.checkVisibility() && style.visibility === 'visible')) return true;
  return isCutOff(element);
});

const CHECKABLE = words('checkbox menuitemcheckbox menuitemradio option radio switch treeitem');
const SELECTABLE = words('columnheader gridcell option row rowheader tab treeitem');
const LEVELLED = words('heading listitem row treeitem');
const EXPANDABLE = words(`application button checkbox columnheader combobox gridcell link listbox menuitem
  menuitemcheckbox menuitemradio row rowheader switch tab treeitem`);
const DISABLEABLE = words(`application button checkbox columnheader combobox grid gridcell group link listbox menu
  menubar menuitem menuitemcheckbox menuitemradio option radio radiogroup row rowheader scrollbar searchbox
  separator slider spinbutton switch tab tablist textbox toolbar tree treegrid treeitem`);
const LOCKABLE = words(`checkbox columnheader combobox grid gridcell listbox radiogroup rowheader searchbox slider
  spinbutton switch textbox treegrid`);
const VALIDATED = words(`application checkbox columnheader combobox gridcell listbox radiogroup rowheader
  searchbox slider spinbutton switch textbox tree`);

/** @param {Element} element @param {string} name @returns {boolean | 'mixed'} */
function tristate(element, name) {
  const value = element.getAttribute(name);
  return value === 'mixed' ? value : value === 'true';
}

/** @param {Element} element @returns {boolean} */
export function isDisabled(element) {
  if (element.matches(':is(button, input, select, textarea, option, optgroup):disabled')) return true;
  if (!DISABLEABLE.has(roleOf(element))) return false;
  const nearest = closestAcross(element, '[aria-disabled=true i], [aria-disabled=false i]');
  return nearest?.getAttribute('aria-disabled').toLowerCase() === 'true';
}

/** @type {Record<string, (element: Element) => boolean | number | string | undefined>} undefined where it does not apply */
export const STATES = {
  checked(element) {
    if (element.matches('input[type=checkbox i], input[type=radio i]')) {
      return element.indeterminate ? 'mixed' : element.checked;
    }
    return CHECKABLE.has(roleOf(element)) ? tristate(element, 'aria-checked') : undefined;
  },
  disabled: isDisabled,
  expanded(element) {
    if (element.localName === 'details') return element.open;
    if (!EXPANDABLE.has(roleOf(element)) || !element.hasAttribute('aria-expanded')) return undefined;
    return element.getAttribute('aria-expanded') === 'true';
  },
  invalid(element) {
    if (!VALIDATED.has(roleOf(element))) return undefined;
    const value = element.getAttribute('aria-invalid')?.trim().toLowerCase();
    if (!value || value === 'false') return false;
    return value === 'grammar' || value === 'spelling' ? value : true;
  },
  level(element) {
    if (/^h[1-6]$/.test(element.localName)) return Number(element.localName[1]);
    const level = Number(element.getAttribute('aria-level'));
    return LEVELLED.has(roleOf(element)) && Number.isInteger(level) && level > 0 ? level : undefined;
  },
  pressed: (element) => (roleOf(element) === 'button' ? tristate(element, 'aria-pressed') : undefined),
  selected(element) {
    if (element.localName === 'option') return element.selected;
    return SELECTABLE.has(roleOf(element)) ? tristate(element, 'aria-selected') === true : undefined;
  },
};

/** @param {Element} element @returns {boolean | undefined} undefined for what can never be edited */
export function isReadOnly(element) {
  if (element.matches('input, textarea, select')) return element.hasAttribute('readonly');
  if (LOCKABLE.has(roleOf(element))) return element.getAttribute('aria-readonly') === 'true';
  return element.isContentEditable ? false : undefined;
}

/** @param {Element} element @returns {Element[]} the elements that `aria-owns` moves under it */
export function ownedBy(element) {
  return referencedBy(element, 'aria-owns');
}

/** A toast's bar counts down to its closing. @param {Element} element @returns {boolean} */
export function isCountdown(element) {
  return /\btimer\b/i.test(element.getAttribute('aria-label') ?? '');
}
