// Plays the person: fills one field and presses one button in their own browser, while `routine record` watches.
//   node demonstrate.mjs DIFFPROOF CHROMIUM URL OUT LABEL VALUE BUTTON [USER PASSWORD]

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const { chromium } = createRequire(new URL('../../node/', import.meta.url))('@playwright/test');
const [diffproof, executablePath, url, out, label, value, button, user, password] = process.argv.slice(2);

const profile = mkdtempSync(join(tmpdir(), 'person-'));
const context = await chromium.launchPersistentContext(profile, { executablePath, args: ['--remote-debugging-port=0'] });
let recorder;
try {
  context.setDefaultTimeout(90_000);
  const [port] = readFileSync(join(profile, 'DevToolsActivePort'), 'utf8').split('\n');
  const opened = context.waitForEvent('page');
  recorder = spawn(diffproof, ['routine', 'record', url, '--connect', `http://127.0.0.1:${port}`, '--out', out]);
  const ended = once(recorder, 'exit');
  recorder.stderr.pipe(process.stderr);
  const [page] = await Promise.all([opened, once(recorder.stderr, 'data')]);
  if (user) {
    await page.getByLabel('Username').fill(user);
    await page.getByLabel('Password').fill(password);
    await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
  }
  await page.getByRole('textbox', { name: label }).pressSequentially(value);
  await page.getByRole('button', { name: button, exact: true }).click();
  await page.getByText(/Saved|added successfully/).waitFor();
  recorder.kill('SIGINT');
  [process.exitCode] = await ended;
} finally {
  recorder?.kill();
  await context.close();
  rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
}
