// Values as they cross between a script and a page. Both sides run this file.

/**
 * @param {any} value
 * @param {(value: any) => number | undefined} handleIndex the place of a handle among the arguments
 * @returns {any} plain JSON
 */
export function encodeValue(value, handleIndex = () => undefined) {
  const ids = new Map();
  const encode = (item) => {
    const handle = handleIndex(item);
    if (handle !== undefined) return { handle };
    if (item === undefined || typeof item === 'function' || typeof item === 'symbol') return { is: 'undefined' };
    if (typeof item === 'bigint') return { bigint: String(item) };
    if (Object.is(item, -0)) return { number: '-0' };
    if (typeof item === 'number' && !Number.isFinite(item)) return { number: String(item) };
    if (typeof item === 'string' && !item.isWellFormed()) return { escaped: JSON.stringify(item) };
    if (item === null || typeof item !== 'object') return item;
    if (globalThis.Node && item instanceof Node) return item.nodeType === 9 ? 'ref: <Document>' : 'ref: <Node>';
    if (globalThis.Window && item instanceof Window) return 'ref: <Window>';
    if (item instanceof Date || Object.prototype.toString.call(item) === '[object Date]')
      return { date: item.toJSON() };
    if (item instanceof URL) return { url: item.href };
    if (item instanceof RegExp) return { regex: item.source, flags: item.flags };
    if (item instanceof Error) return { error: item.message, name: item.name, stack: item.stack };
    if (item.BYTES_PER_ELEMENT && item.buffer instanceof ArrayBuffer) {
      return { typed: item[Symbol.toStringTag], items: Array.from(item, encode) };
    }
    if (ids.has(item)) return { again: ids.get(item) };
    const id = ids.size;
    ids.set(item, id);
    if (Array.isArray(item)) return { id, items: Array.from(item, encode) };
    const own = Object.keys(item).length || typeof item.toJSON !== 'function' ? item : item.toJSON();
    if (own === null || typeof own !== 'object') return encode(own);
    const fields = Object.keys(own).flatMap((key) => {
      try {
        return [[key, own[key]]];
      } catch {
        // A getter that throws, as those of another origin's window do.
        return [];
      }
    });
    return { id, keys: fields.map(([key]) => key), items: fields.map(([, inner]) => encode(inner)) };
  };
  return encode(value);
}

/** @param {any} encoded @param {any[]} handles @returns {any} */
export function decodeValue(encoded, handles = []) {
  const known = new Map();
  const decode = (item) => {
    if (item === null || typeof item !== 'object') return item;
    if ('is' in item) return undefined;
    if ('bigint' in item) return BigInt(item.bigint);
    if ('number' in item) return Number(item.number);
    if ('escaped' in item) return JSON.parse(item.escaped);
    if ('handle' in item) return handles[item.handle];
    if ('date' in item) return new Date(item.date ?? NaN);
    if ('url' in item) return new URL(item.url);
    if ('regex' in item) return new RegExp(item.regex, item.flags);
    if ('error' in item) return Object.assign(new Error(item.error), { name: item.name, stack: item.stack });
    if ('typed' in item) return globalThis[item.typed].from(item.items, decode);
    if ('again' in item) return known.get(item.again);
    const result = item.keys ? {} : [];
    known.set(item.id, result);
    item.items.forEach((inner, index) => {
      const key = item.keys ? item.keys[index] : index;
      if (key !== '__proto__') result[key] = decode(inner);
    });
    return result;
  };
  return decode(encoded);
}
