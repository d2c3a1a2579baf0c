// Runs each file of cases under diffproof and under Playwright, and fails where they print different lines.
// Usage: DIFFPROOF=path/to/diffproof DIFFPROOF_BROWSER=path/to/chromium node compare.mjs [NAME...]

import { execFile } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';

import { serve } from './server.mjs';

const { chromium, devices, expect } = createRequire(new URL('../node/', import.meta.url))('@playwright/test');
const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

/** @param {string} source @param {string} baseURL @returns {Promise<string[]>} */
function underDiffproof(source, baseURL) {
  return new Promise((resolve) => {
    const done = (_, stdout, stderr) => resolve(`${stdout}${stderr}`.trimEnd().split('\n'));
    execFile(process.env.DIFFPROOF, ['run', '--base-url', baseURL, '--timeout', '300'], done).stdin.end(source);
  });
}

/** @param {import('@playwright/test').Browser} real @param {string} source @param {string} baseURL @returns {Promise<string[]>} */
async function underPlaywright(real, source, baseURL) {
  const lines = [];
  const browser = { newContext: (options) => real.newContext({ baseURL, ...options }) };
  const context = await browser.newContext();
  const globals = { page: await context.newPage(), context, browser, devices, expect, console: { log: (line) => lines.push(line) } };
  const AsyncFunction = underPlaywright.constructor;
  await new AsyncFunction(...Object.keys(globals), source)(...Object.values(globals));
  await context.close();
  return lines;
}

const server = await serve();
const baseURL = `http://127.0.0.1:${server.address().port}`;
const browser = await chromium.launch({ executablePath: process.env.DIFFPROOF_BROWSER });
const all = readdirSync(new URL('cases', import.meta.url)).map((file) => file.replace('.js', ''));
let [agreed, total] = [0, 0];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : all) {
  const source = read('prelude.js') + read(`cases/${name}.js`);
  const [ours, theirs] = await Promise.all([underDiffproof(source, baseURL), underPlaywright(browser, source, baseURL)]);
  for (let index = 0; index < Math.max(ours.length, theirs.length); index++, total++) {
    if (ours[index] === theirs[index]) agreed++;
    else if (index <= ours.length) console.log(`${name}\n  diffproof:  ${ours[index]}\n  Playwright: ${theirs[index]}`);
  }
}
await browser.close();
server.close();
server.closeAllConnections();
console.log(`${agreed} of ${total} results agree`);
process.exitCode = total > 0 && agreed === total ? 0 : 1;
