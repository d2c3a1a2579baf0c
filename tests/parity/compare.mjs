// Runs each file of cases under diffproof and under Playwright's test runner, and fails where they print different results.
// Usage: DIFFPROOF=path/to/diffproof DIFFPROOF_BROWSER=path/to/chromium node compare.mjs [NAME...]
// With BRIEFLY=1, which no call can meet, a case that depends on the machine's speed shows up as a difference.

import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { serve } from './server.mjs';

const here = import.meta.dirname;
const all = readdirSync(join(here, 'cases')).map((file) => file.replace('.js', ''));
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const sourceOf = (name) =>
  [
    `const BRIEFLY = { timeout: ${process.env.BRIEFLY ?? 100} };`,
    readFileSync(join(here, 'prelude.js'), 'utf8'),
    readFileSync(join(here, `cases/${name}.js`), 'utf8'),
  ].join('\n');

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
      await run(process.env.DIFFPROOF, ['run', `${name}.js`, '--base-url', baseURL, '--timeout', '240'], dir),
    );
  }
  return outputs;
}

/** @param {string} dir @param {string} baseURL @returns {Promise<string[]>} the output for each name */
async function underPlaywright(dir, baseURL) {
  // Drawing in software costs less than emulating a GPU.
  const args = ['--disable-gpu'];
  const use = {
    baseURL,
    actionTimeout: 30_000,
    launchOptions: { args, executablePath: process.env.DIFFPROOF_BROWSER },
  };
  const reporter = [['json', { outputFile: 'report.json' }]];
  writeFileSync(
    join(dir, 'playwright.config.mjs'),
    `export default ${JSON.stringify({ timeout: 240_000, workers: 1, reporter, use })};`,
  );
  symlinkSync(join(here, '../node/node_modules'), join(dir, 'node_modules'));
  const tests = names.map((name) => `test('${name}', async ({ page, context, browser }) => {\n${sourceOf(name)}\n});`);
  writeFileSync(
    join(dir, 'all.spec.mjs'),
    `import { devices, expect, test } from '@playwright/test';\n${tests.join('\n')}`,
  );
  await run('node_modules/.bin/playwright', ['test'], dir);
  const { suites, errors } = JSON.parse(readFileSync(join(dir, 'report.json'), 'utf8'));
  if (errors.length) throw new Error(errors[0].message);
  const results = suites[0].specs.map((spec) => spec.tests[0].results[0]);
  return results.map(({ stdout, error }) => stdout.map((chunk) => chunk.text).join('') + (error?.message ?? ''));
}

/** @param {string} output @returns {Map<string, string>} each result by its label, and any other lines as one more */
function resultsIn(output) {
  const lines = output.trimEnd().split('\n');
  const labelled = lines.map((line) => /^([\w ]+ \d+): (.*)/.exec(line));
  const rest = lines.filter((_, index) => !labelled[index]).join(' ');
  return new Map([
    ...labelled.filter(Boolean).map((found) => found.slice(1)),
    ...(rest ? [['(other output)', rest]] : []),
  ]);
}

const [server, dir] = [await serve(), mkdtempSync(join(tmpdir(), 'parity-'))];
const baseURL = `http://127.0.0.1:${server.address().port}`;
const outputs = await Promise.all([underDiffproof(dir, baseURL), underPlaywright(dir, baseURL)]);
rmSync(dir, { recursive: true });

const results = names.flatMap((name, index) => {
  const [ours, theirs] = outputs.map((engine) => resultsIn(engine[index]));
  const labels = [...new Set([...ours.keys(), ...theirs.keys()])];
  return labels.map((label) => ({ label: `${name}: ${label}`, ours: ours.get(label), theirs: theirs.get(label) }));
});
const differing = results.filter(({ label, ours, theirs }) => ours !== theirs || label.endsWith('(other output)'));
for (const { label, ours, theirs } of differing)
  console.log(`${label}\n  diffproof:  ${ours}\n  Playwright: ${theirs}`);

// A log may keep only its last lines.
const clip = (text) => String(text).slice(0, 70);
console.log(`${results.length - differing.length} of ${results.length} results agree`);
for (const { label, ours, theirs } of differing.slice(0, 5)) console.log(`${label}: ${clip(ours)} ≠ ${clip(theirs)}`);
process.exitCode = differing.length || !results.length ? 1 : 0;
server.close();
server.closeAllConnections();
