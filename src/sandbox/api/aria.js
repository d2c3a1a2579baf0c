// ARIA snapshots: writing a tree of roles as YAML, and matching a tree against a template.

/** @typedef {import('../../browser/injected/outline.js').AriaNode} AriaNode */

/** @param {string} text @returns {boolean} whether YAML would misread it bare */
function needsQuotes(text) {
  return (
    /^$|^[\s\-&*\],?!>|@"'#%[]|\s$|:(\s|$)|\s#|[{}`\p{Cc}]/u.test(text) ||
    !Number.isNaN(Number(text)) ||
    /^(y|n|yes|no|true|false|on|off|null|~)$/i.test(text)
  );
}

/** @param {string} text @returns {string} */
function yamlValue(text) {
  return needsQuotes(text) ? JSON.stringify(text) : text;
}

/** @param {AriaNode} node @returns {string} */
function keyOf({ role, name, states, ref }) {
  let key = name && name.length <= 900 ? `${role} ${JSON.stringify(name)}` : role;
  for (const state of ['checked', 'disabled', 'expanded', 'active', 'invalid', 'level', 'pressed', 'selected']) {
    if (states[state]) key += states[state] === true ? ` [${state}]` : ` [${state}=${states[state]}]`;
  }
  if (ref) key += ` [ref=${ref}]`;
  return needsQuotes(key) ? `'${key.replaceAll("'", "''")}'` : key;
}

/** @param {AriaNode} tree @param {number} depth how many levels below the top to show @returns {string} */
export function renderAria(tree, depth = Infinity) {
  const lines = [];
  const visit = (node, level) => {
    const indent = '  '.repeat(level);
    if (typeof node === 'string') return lines.push(`${indent}- text: ${yamlValue(node)}`);
    const props = Object.entries(node.props).map(([name, value]) => `${indent}  - /${name}: ${yamlValue(value)}`);
    const [head, [first]] = [`${indent}- ${keyOf(node)}`, node.children];
    if (!props.length && node.children.length === 1 && typeof first === 'string') {
      return lines.push(`${head}: ${yamlValue(first)}`);
    }
    const children = level < depth ? node.children : [];
    lines.push(props.length || children.length ? `${head}:` : head, ...props);
    return children.forEach((child) => visit(child, level + 1));
  };
  tree.children.forEach((child) => visit(child, 0));
  return lines.join('\n');
}

/** @param {string} before @param {string} after @returns {string} the lines that came (`+`) and went (`-`) */
export function changedLines(before, after) {
  const missingFrom = (text, other, mark) => {
    const counts = new Map();
    for (const line of other.split('\n')) counts.set(line, (counts.get(line) ?? 0) + 1);
    const isMissing = (line) => counts.set(line, (counts.get(line) ?? 0) - 1).get(line) < 0;
    return text
      .split('\n')
      .filter((line) => line && isMissing(line))
      .map((line) => `${mark} ${line.replace('- ', '')}`);
  };
  return [...missingFrom(before, after, '-'), ...missingFrom(after, before, '+')].join('\n');
}

/** @param {string} text @returns {string} */
export function tidyText(text) {
  return text
    .replace(/[\u200b\u00ad]/g, '')
    .trim()
    .replace(/\s+/g, ' ');
}

/** @param {string} text @returns {string} a YAML scalar's value */
function scalarValue(text) {
  if (/^'.*'$/.test(text)) return text.slice(1, -1).replaceAll("''", "'");
  return /^".*"$/.test(text) ? JSON.parse(text.replace(/\\x(\w\w)/g, '\\u00$1')) : text;
}

/** @param {string} wanted plain, or between slashes @returns {(text: string) => boolean} */
function textTest(wanted) {
  const isRegex = /^\/.+\/$/.test(wanted);
  return (text) => !wanted || tidyText(wanted) === text || (isRegex && new RegExp(wanted.slice(1, -1)).test(text));
}

/** @param {string} key as in `heading "Cart" [level=1]` @returns {Fields} */
function parseKey(key) {
  const found =
    /^([a-z]+)\s*(?:"((?:\\.|[^"\\])*)"|\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/)?\s*((?:\[[^\]]*\]\s*)*)$/i.exec(
      key,
    );
  if (!found) throw new SyntaxError(`Unexpected input in the aria snapshot: ${key}`);
  const [, role, name, regex, attributes] = found;
  const states = {};
  for (const [, state, value = 'true'] of attributes.matchAll(/\[\s*(\w+)\s*(?:=\s*([^\]\s]*))?\s*\]/g)) {
    if (!/^(checked|disabled|expanded|active|invalid|level|pressed|selected)$/.test(state)) {
      throw new SyntaxError(`Unsupported attribute [${state}] in the aria snapshot`);
    }
    states[state] = state === 'level' ? Number(value) : ({ true: true, false: false }[value] ?? value);
  }
  const hasName = regex
    ? (text) => new RegExp(regex).test(text)
    : (text) => !name || text === tidyText(name.replace(/\\(.)/g, '$1'));
  return { role, hasName, states, props: {}, children: [] };
}

/** @param {string} source @returns {{ indent: number, key: string, value: string }[]} */
function templateLines(source) {
  const items = [];
  for (const line of source.split(/\r?\n/).filter((text) => !/^\s*(#|$)/.test(text))) {
    const indent = line.search(/\S/);
    const last = items.at(-1);
    if (last?.value && indent > last.indent) {
      last.value = `${last.value.replace(/^[|>][-+]?$/, '')} ${line.trim()}`.trim();
      continue;
    }
    const found = /^-\s+('(?:''|[^'])*'|"(?:\\.|[^"\\])*"|.*?)(?::(?:\s+(.*))?)?$/.exec(line.trim());
    if (!found)
      throw new SyntaxError(`Aria snapshot must be a YAML sequence, whose items start with "- ": ${line.trim()}`);
    items.push({ indent, key: scalarValue(found[1]), value: found[2] ?? '' });
  }
  return items;
}

/** @param {string} source @returns {Fields} */
export function parseTemplate(source) {
  /** @type {Fields} */
  const root = { role: 'fragment', hasName: () => true, states: {}, props: {}, children: [] };
  const open = [{ indent: -1, node: root }];
  for (const { indent, key, value } of templateLines(source)) {
    while (open.at(-1).indent >= indent) open.pop();
    const { node: parent } = open.at(-1);
    const text = scalarValue(value);
    if (key === '/children') parent.mode = text;
    else if (key.startsWith('/')) parent.props[key.slice(1)] = textTest(text);
    else if (key === 'text') parent.children.push({ hasText: textTest(text) });
    else {
      const node = parseKey(key);
      if (value) node.children.push({ hasText: textTest(text) });
      parent.children.push(node);
      open.push({ indent, node });
    }
  }
  return root.children.length === 1 && (root.mode ?? 'contain') === 'contain' ? root.children[0] : root;
}

/** @param {AriaNode | string} node @param {Fields} template @param {string} [inherited] @returns {boolean} */
function fitsTemplate(node, template, inherited) {
  if (typeof node === 'string' || template.hasText)
    return typeof node === 'string' && Boolean(template.hasText?.(node));
  if (template.role !== 'fragment' && template.role !== node.role) return false;
  if (!template.hasName(node.name)) return false;
  if (!Object.entries(template.states).every(([state, value]) => node.states[state] === value)) return false;
  if (!Object.entries(template.props).every(([name, test]) => test(node.props[name] ?? ''))) return false;
  const mode = template.mode ?? inherited ?? 'contain';
  const fits = (child, wanted) => fitsTemplate(child, wanted, mode === 'deep-equal' ? mode : undefined);
  if (mode !== 'contain') {
    return (
      node.children.length === template.children.length &&
      node.children.every((child, at) => fits(child, template.children[at]))
    );
  }
  let matched = 0;
  for (const child of node.children) {
    if (matched < template.children.length && fits(child, template.children[matched])) matched++;
  }
  return matched === template.children.length;
}

/** @param {AriaNode | string} node @param {Fields} template @returns {boolean} whether it fits here or anywhere below */
export function matchesAria(node, template) {
  return (
    fitsTemplate(node, template) ||
    (typeof node !== 'string' && node.children.some((child) => matchesAria(child, template)))
  );
}
