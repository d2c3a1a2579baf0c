// The scratch folder: the only files that a script can reach.

import { Buffer, toBase64 } from './builtins.js';
import { ask, native } from './host.js';
import { checkOptions, checkType } from './tasks.js';

/** @param {string} name @param {string | Uint8Array} data @returns {Promise<string>} its path */
export async function writeFile(name, data) {
  return ask({ host: { writeFile: { name: checkType(name, 'string', 'name'), base64: toBase64(data) } } });
}

/** @param {string} name @returns {Promise<{ name: string, mimeType: string, buffer: Buffer }>} */
export async function loadFile(name) {
  const file = await ask({ host: { readFile: { name: checkType(name, 'string', 'name') } } });
  return { name: file.name, mimeType: native.mimeTypeOf(file.name), buffer: Buffer.from(file.base64, 'base64') };
}

/** @param {string} name @param {string | null} encoding null for bytes @returns {Promise<string | Buffer>} */
export async function readFile(name, encoding = 'utf8') {
  const { buffer } = await loadFile(name);
  return encoding === null ? buffer : buffer.toString(encoding);
}

/** @param {string | Fields | (string | Fields)[]} files paths or contents @returns {Promise<Fields[]>} contents */
export function loadUploads(files) {
  const load = (file) => (typeof file === 'string' ? loadFile(file) : checkOptions(file, 'name mimeType buffer'));
  return Promise.all([files].flat().map(load));
}
