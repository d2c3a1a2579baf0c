import { test } from '@playwright/test';

const fs = globalThis.process.getBuiltinModule('fs');

/** @param {string} name @returns {string} its path among the test's own files */
const scratch = (name) => (fs.existsSync(name) ? name : test.info().outputPath(name));

/** @param {string} name @param {string | Uint8Array} data @returns {Promise<string>} */
export async function writeFile(name, data) {
  fs.writeFileSync(test.info().outputPath(name), data);
  return test.info().outputPath(name);
}

/** @param {string} name @param {string | null} encoding @returns {Promise<string | Uint8Array>} */
export async function readFile(name, encoding = 'utf8') {
  return fs.readFileSync(scratch(name), encoding);
}

/** @param {Uint8Array} bytes @param {string} name @returns {Promise<string>} */
export function saveScreenshot(bytes, name) {
  return writeFile(name, bytes);
}
