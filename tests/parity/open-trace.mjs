// Opens a trace in Playwright's own viewer, selects a call, and waits for some text in the page that it shows.
// In `A > B`, B is in the page's first iframe.
// Usage: DIFFPROOF_BROWSER=path/to/chromium node open-trace.mjs TRACE CALL TEXT [SCREENSHOT]

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';

const require = createRequire(new URL('../node/', import.meta.url));
const { chromium, expect } = require('@playwright/test');
const [trace, call, text, screenshot] = process.argv.slice(2);

// Under this variable the viewer only serves, and opens no window of its own.
const environment = { ...process.env, PWTEST_UNDER_TEST: '1' };
const command = [require.resolve('@playwright/test/cli'), 'show-trace', '--host', '127.0.0.1', '--port', '0', trace];
const viewer = spawn(process.execPath, command, { env: environment, stdio: ['ignore', 'pipe', 'inherit'] });
const browser = await chromium.launch({ args: ['--disable-gpu'], executablePath: process.env.DIFFPROOF_BROWSER });
try {
  let address;
  while (!address) address = /http:\S+/.exec(await once(viewer.stdout, 'data'))?.[0];
  const page = await browser.newPage();
  await page.goto(address);
  const calls = page.getByRole('treeitem');
  await calls.first().waitFor();
  await page.getByRole('searchbox').first().fill(call);
  await calls.filter({ hasText: call }).last().click();
  let frame = page.frameLocator('iframe.snapshot-visible');
  for (const wanted of text.split(' > ')) {
    await expect(frame.getByText(wanted).first()).toBeVisible({ timeout: 30_000 });
    frame = frame.locator('iframe').first().contentFrame();
  }
  if (screenshot) await page.screenshot({ path: screenshot });
} finally {
  await browser.close();
  viewer.kill();
}
