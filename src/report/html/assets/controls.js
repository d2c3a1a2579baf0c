// What the report gains from scripts: tabs, filters, zoom and copying. Everything can be read without them.

document.documentElement.classList.add('has-script');

/** @param {string} selector @param {ParentNode} root @returns {any[]} */
function all(selector, root = document) {
  return [...root.querySelectorAll(selector)];
}

/** @param {string} tag @param {object} properties @param {...(Node | string)} children @returns {any} */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Each picture is in the file once, and its other uses name it. */
function shareMedia() {
  const sources = new Map();
  for (const first of all('[data-content][src]')) sources.set(first.dataset.content, first);
  for (const other of all('[data-content]:not([src])')) {
    other.src = sources.get(other.dataset.content).getAttribute('src');
  }
}

/** @param {HTMLElement} group @param {number} number */
function makeTabs(group, number) {
  const panels = all(':scope > [data-tab]', group);
  const select = (chosen) =>
    tabs.forEach((tab, index) => {
      tab.ariaSelected = String(index === chosen);
      tab.tabIndex = index === chosen ? 0 : -1;
      panels[index].hidden = index !== chosen;
    });
  const tabs = panels.map((panel, index) => {
    const { tab: name, count, mark } = panel.dataset;
    const tab = make('button', { type: 'button', role: 'tab', id: `tab-${number}-${index}`, onclick: () => select(index) }, name);
    if (count) tab.append(' ', make('span', {}, count));
    if (mark) tab.append(' ', make('span', { className: `mark ${mark}`, role: 'img', ariaLabel: mark }));
    Object.assign(panel, { role: 'tabpanel', tabIndex: 0 }).setAttribute('aria-labelledby', tab.id);
    return tab;
  });
  const onkeydown = (event) => {
    const at = tabs.indexOf(event.target);
    const wanted = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    const next = (wanted + tabs.length) % tabs.length;
    select(next);
    tabs[next].focus();
  };
  group.prepend(make('div', { role: 'tablist', ariaLabel: group.dataset.tabs, onkeydown }, ...tabs));
  select(0);
}

/** @param {HTMLInputElement} input */
function makeFilter(input) {
  const items = all(input.dataset.filter, input.closest('[data-tab], section'));
  input.oninput = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const item of items) {
      const text = (item.querySelector(':scope > summary') ?? item).textContent.toLowerCase();
      item.hidden = !words.every((word) => text.includes(word));
    }
  };
}

/** @param {HTMLElement} pair two pictures, side by side or one over the other */
function makeComparison(pair) {
  if (pair.querySelectorAll('img').length < 2) return;
  // The canvas has the size of the larger picture, and the smaller must keep its scale.
  for (const image of all('[data-width] img', pair)) {
    image.onload = () => (image.style.width = `${(100 * image.naturalWidth) / image.parentElement.dataset.width}%`);
    if (image.naturalWidth) image.onload();
  }
  const slider = make('input', { type: 'range', hidden: true, ariaLabel: 'Where before ends and after begins' });
  slider.oninput = () => pair.style.setProperty('--split', `${slider.value}%`);
  slider.oninput();
  const toggle = (label, pressed, apply) => {
    const button = make('button', { type: 'button', ariaPressed: String(pressed) }, label);
    button.onclick = () => {
      button.ariaPressed = String((pressed = !pressed));
      apply(pressed);
    };
    return button;
  };
  const marks = toggle('Mark changes', true, (on) => pair.classList.toggle('unmarked', !on));
  const stack = toggle('Slide', false, (on) => (slider.hidden = !pair.classList.toggle('stacked', on)));
  pair.before(make('div', { className: 'toolbar' }, marks, stack, slider));
}

/** @param {HTMLElement} button */
function makeZoom(button) {
  const dialog = document.querySelector('dialog');
  button.onclick = () => {
    dialog.lastElementChild.replaceChildren(button.firstElementChild.cloneNode(true));
    dialog.querySelector('img').style.width = 'auto';
    dialog.onclick = () => dialog.close();
    dialog.showModal();
  };
}

/** @param {HTMLElement} button */
function makeCopier(button) {
  const code = button.closest('[data-tab]').querySelector('pre');
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = 'Copied';
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = 'Selected: press Ctrl+C';
    }
  };
}

/** @param {HTMLElement} button */
function makeThemeSwitch(button) {
  button.ariaPressed = String(matchMedia('(prefers-color-scheme: dark)').matches);
  button.onclick = () => {
    const dark = button.ariaPressed !== 'true';
    button.ariaPressed = String(dark);
    document.documentElement.style.colorScheme = dark ? 'dark' : 'light';
  };
}

/** @param {string} hash a link into a closed card opens it */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.matches('details')) Object.assign(target, { open: true, hidden: false });
}

shareMedia();
all('[data-tabs]').forEach(makeTabs);
all('[data-filter]').forEach(makeFilter);
all('[data-pair]').forEach(makeComparison);
all('[data-zoom]').forEach(makeZoom);
all('[data-copy]').forEach(makeCopier);
all('[data-theme]').forEach(makeThemeSwitch);
for (const link of all('a[href^="#"]')) link.onclick = () => reveal(link.hash);
reveal(location.hash);
