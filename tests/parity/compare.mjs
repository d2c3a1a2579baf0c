// Runs each file of cases under diffproof and under Playwright's test runner, and fails where they print different lines.
// Usage: DIFFPROOF=path/to/diffproof DIFFPROOF_BROWSER=path/to/chromium node compare.mjs [NAME...]

import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { serve } from './server.mjs';

const here = import.meta.dirname;
const all = readdirSync(join(here, 'cases')).map((file) => file.replace('.js', ''));
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const sourceOf = (name) =>
  readFileSync(join(here, 'prelude.js'), 'utf8') + readFileSync(join(here, `cases/${name}.js`), 'utf8');

/** @param {string} program @param {string[]} args @param {string} cwd @returns {Promise<string>} all that it printed */
function run(program, args, cwd) {
  return new Promise((resolve) => execFile(program, args, { cwd }, (_, stdout, stderr) => resolve(stdout + stderr)));
}

/** @param {string} dir @param {string} baseURL @returns {Promise<string[]>} the output for each name */
async function underDiffproof(dir, baseURL) {
  const outputs = [];
  for (const name of names) {
    writeFileSync(join(dir, `${name}.js`), sourceOf(name));
    outputs.push(
      await run(process.env.DIFFPROOF, ['run', `${name}.js`, '--base-url', baseURL, '--timeout', '600'], dir),
    );
  }
  return outputs;
}

/** @param {string} dir @param {string} baseURL @returns {Promise<string[]>} the output for each name */
async function underPlaywright(dir, baseURL) {
  const use = { baseURL, actionTimeout: 30_000, launchOptions: { executablePath: process.env.DIFFPROOF_BROWSER } };
  writeFileSync(
    join(dir, 'playwright.config.mjs'),
    `export default ${JSON.stringify({ timeout: 600_000, workers: 1, use })};`,
  );
  symlinkSync(join(here, '../node/node_modules'), join(dir, 'node_modules'));
  const tests = names.map((name) => `test('${name}', async ({ page, context, browser }) => {\n${sourceOf(name)}\n});`);
  writeFileSync(
    join(dir, 'all.spec.mjs'),
    `import { devices, expect, test } from '@playwright/test';\n${tests.join('\n')}`,
  );
  const { suites } = JSON.parse(await run('node_modules/.bin/playwright', ['test', '--reporter=json'], dir));
  const results = suites[0].specs.map((spec) => spec.tests[0].results[0]);
  return results.map(({ stdout, error }) => stdout.map((chunk) => chunk.text).join('') + (error?.message ?? ''));
}

const [server, dir] = [await serve(), mkdtempSync(join(tmpdir(), 'parity-'))];
const baseURL = `http://127.0.0.1:${server.address().port}`;
const outputs = await Promise.all([underDiffproof(dir, baseURL), underPlaywright(dir, baseURL)]);
server.close();
server.closeAllConnections();
rmSync(dir, { recursive: true });

let [agreed, total] = [0, 0];
for (const [index, name] of names.entries()) {
  const [ours, theirs] = outputs.map((engine) => engine[index].trimEnd().split('\n'));
  for (let line = 0; line < Math.max(ours.length, theirs.length); line++, total++) {
    if (ours[line] && ours[line] === theirs[line]) agreed++;
    else if (line <= ours.length) console.log(`${name}\n  diffproof:  ${ours[line]}\n  Playwright: ${theirs[line]}`);
  }
}
console.log(`${agreed} of ${total} results agree`);
process.exitCode = agreed === total ? 0 : 1;
