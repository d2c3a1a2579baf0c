// Colours for code, by the tokens that most languages of the web share.

const KEYWORDS = `async await break case catch class const continue def default else export extends false finally fn for
  from func function if import interface let new null return switch this throw true try type typeof undefined var while`;
const TOKENS = new RegExp(
  [
    /(?<comment>(?<![:\w])\/\/.*|\/\*.*?\*\/)/.source,
    /(?<string>(?<!\w)'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\.|[^`\\\n])*`)/.source,
    `(?<keyword>(?<![.\\w-])(?:${KEYWORDS.split(/\s+/).join('|')})(?![\\w=-]))`,
    /(?<numeral>\b\d[\d_.]*\b)/.source,
  ].join('|'),
  'g',
);

/** @param {Text} text is split into tokens, each of which stays text */
function colourText(text) {
  for (const token of [...text.data.matchAll(TOKENS)].reverse()) {
    const part = text.splitText(token.index);
    part.splitText(token[0].length);
    const span = document.createElement('span');
    span.className = Object.keys(token.groups).find((kind) => token.groups[kind]);
    part.replaceWith(span);
    span.append(part);
  }
}

// A long diff is coloured only as far as it is read.
const approaching = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      approaching.unobserve(target);
      for (const code of target.querySelectorAll('[data-colour]')) {
        [...code.childNodes].filter((node) => node instanceof Text).forEach(colourText);
      }
    }
  },
  { rootMargin: '2000px' },
);
document.querySelectorAll('.hunk:not(.prose), .excerpt, .script').forEach((block) => approaching.observe(block));

/** @param {HTMLElement} message the stretch in which the expected and the received value differ is marked */
function markMismatch(message) {
  const found = /^Expected[^:\n]*: +(.+)\nReceived[^:\n]*: +(.+)$/dm.exec(message.textContent);
  if (!found) return;
  const [expected, received] = [found[1], found[2]].map((value) => value.match(/[\p{L}\p{N}]+|./gsu));
  const takeShared = (at) => {
    let length = 0;
    while (expected.length && expected.at(at) === received.at(at)) {
      length += expected.splice(at, 1)[0].length;
      received.splice(at, 1);
    }
    return length;
  };
  const [head, tail] = [takeShared(0), takeShared(-1)];
  for (const group of [2, 1]) {
    const range = new Range();
    range.setStart(message.firstChild, found.indices[group][0] + head);
    range.setEnd(message.firstChild, found.indices[group][1] - tail);
    const className = group === 1 ? 'expected' : 'received';
    range.surroundContents(Object.assign(document.createElement('mark'), { className }));
  }
}

document.querySelectorAll('.message').forEach(markMismatch);
