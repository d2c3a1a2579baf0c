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
document.querySelectorAll('.hunk, .excerpt, .script').forEach((block) => approaching.observe(block));
