// Values as text: for `console.log` and messages, and as source code for a replay.

/** An object of the API gives its own source under this key, or null if it has none. */
export const SOURCE = Symbol('source');

/** @param {string} text @returns {string} a string literal in single quotes */
export function quote(text) {
  return `'${JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'/g, (found) => ({ '\\"': '"', "'": "\\'" })[found] ?? found)}'`;
}

/** @param {Fields} object @param {(value: any) => string} show @returns {string} */
function showFields(object, show) {
  const fields = Object.entries(object).map(
    ([key, value]) => `${/^[a-z_$][\w$]*$/i.test(key) ? key : quote(key)}: ${show(value)}`,
  );
  return fields.length ? `{ ${fields.join(', ')} }` : '{}';
}

/** @param {any} value @returns {string | undefined} undefined for an object or a function */
function showPrimitive(value) {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (Object.is(value, -0)) return '-0';
  return Object(value) !== value || value instanceof RegExp ? String(value) : undefined;
}

/** @param {any} value @param {any[]} parents @returns {string} */
export function inspect(value, parents = []) {
  const primitive = showPrimitive(value);
  if (primitive !== undefined) return primitive;
  if (typeof value === 'function') return `[Function: ${value.name || 'anonymous'}]`;
  if (parents.includes(value)) return '[Circular]';
  if (SOURCE in value || value instanceof Error || value instanceof URL) return String(value);
  if (value instanceof Date) return value.toJSON() ?? 'Invalid Date';
  if (value instanceof Promise) return 'Promise { … }';
  if (parents.length > 8) return '[…]';
  const show = (inner) => inspect(inner, [...parents, value]);
  const list = (items) => (items.length ? `[ ${Array.from(items, show).join(', ')} ]` : '[]');
  if (Array.isArray(value)) return list(value);
  if (value instanceof Map || value instanceof Set) return `${value.constructor.name} ${list([...value])}`;
  if (value.BYTES_PER_ELEMENT) {
    return `${value.constructor.name}(${value.length}) ${list(value.slice(0, 32))}`;
  }
  return showFields(value, show);
}

/** @param {any[]} values the arguments of `console.log` @returns {string} */
export function format(values) {
  const plain = (value) => (typeof value === 'string' ? value : inspect(value));
  const [first, ...rest] = values;
  if (typeof first !== 'string' || !rest.length) return values.map(plain).join(' ');
  const filled = first.replace(/%[sdifoOj%]/g, (mark) => {
    if (mark === '%%') return '%';
    if (!rest.length) return mark;
    return mark === '%j' ? JSON.stringify(rest.shift()) : plain(rest.shift());
  });
  return [filled, ...rest].map(plain).join(' ');
}

/** @param {any} value @param {number} depth @returns {string} JavaScript that gives it; throws if none does */
export function toSource(value, depth = 0) {
  const primitive = showPrimitive(value);
  if (primitive !== undefined) return primitive;
  if (typeof value === 'function') return String(value).includes('[native code]') ? value.name : String(value);
  if (value[SOURCE]) return value[SOURCE];
  if (SOURCE in value || depth > 20) throw new TypeError('This value has no source');
  if (value instanceof Date) return `new Date(${quote(value.toJSON())})`;
  if (value instanceof Uint8Array) return `Buffer.from('${value.toBase64()}', 'base64')`;
  const show = (inner) => toSource(inner, depth + 1);
  return Array.isArray(value) ? `[${value.map(show).join(', ')}]` : showFields(value, show);
}

/** @param {string} method @param {any[]} values @returns {string} such as `fill('tea')` */
export function callSource(method, values) {
  const given = values.slice(0, values.findLastIndex((value) => value !== undefined) + 1);
  return `${method}(${given.map((value) => toSource(value)).join(', ')})`;
}
