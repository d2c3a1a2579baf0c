// Opens a report, and follows one of the stories that tests/it/report/page.rs sets up.

import { expect, expectAccessible, withPage } from './support.mjs';

/** @typedef {import('@playwright/test').Page} Page */

/** @param {import('@playwright/test').Locator} image */
async function expectDrawn(image) {
  await image.scrollIntoViewIfNeeded();
  await expect(image).toHaveJSProperty('naturalWidth', 1280);
}

/** @param {Page} page */
async function readFailure(page) {
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Failed checkout failed');
  await expect(page.getByRole('banner')).toContainText(/Tester.* approved [0-9a-f]{12} on \d+ \w+ 20/);
  const failures = page.getByRole('region', { name: 'Failures' });
  await expect(failures).toContainText('checkout passes on main and fails here');
  await expect(failures).toContainText('Review the cart');
  await expect(failures.locator('.culprit')).toContainText(/^9 .*Total: \$29\.00/);
  await expect(failures.locator('mark')).toHaveText(['29', '34']);
  await expectDrawn(failures.getByRole('img', { name: 'when checkout failed' }));

  await failures.getByRole('tab', { name: 'Here' }).press('ArrowRight');
  await expectDrawn(failures.getByRole('img', { name: 'the same step on main' }));
  await page.keyboard.press('Tab');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expectDrawn(page.getByRole('dialog').getByRole('img'));
  await page.keyboard.press('Escape');

  const review = page.getByRole('region', { name: 'To review' });
  await expect(review).toContainText('tests/prices.test.js');
  await expect(review).toContainText('cron/nightly.rb');
  await expect(page.locator('.line.added').filter({ hasText: '</script><img src=x>' })).toBeVisible();
}

/** @param {Page} page */
async function compare(page) {
  const view = page.locator('.view').filter({ hasText: 'Review the cart' });
  await expect(view.locator('ins').last()).toContainText('Total: $34.00');
  await expect(view.locator('.region').first()).toBeVisible();
  await view.getByRole('button', { name: 'Mark changes' }).press('Space');
  await expect(view.locator('.region').first()).toBeHidden();
  await view.getByRole('button', { name: 'Slide' }).press('Space');
  await view.getByRole('slider').press('ArrowRight');
  await expect(view.locator('.pair')).toHaveCSS('--split', '51%');
}

/** @param {Page} page */
async function watch(page) {
  const run = page.getByRole('tabpanel', { name: 'Second attempt' });
  await expect(run.locator('[aria-current]')).toContainText('Review the cart');
  await run.locator('[aria-current]').press('ArrowUp');
  await expectDrawn(run.getByRole('img', { name: 'after Add two green teas' }));
  await run.getByRole('button', { name: 'Play video' }).press('Enter');
  await expect(run.locator('[aria-current]')).toContainText('Review the cart');

  await run.getByRole('tab', { name: 'Network' }).click();
  await run.getByLabel('Filter requests').fill('products');
  await expect(run.getByRole('row').nth(1)).toContainText('200GET /data/products.json');
  await run.getByRole('tab', { name: 'Console' }).click();
  await expect(run.getByText('<img src=y>')).toBeVisible();
  await run.getByRole('tab', { name: 'Script' }).click();
  await run.getByRole('button', { name: 'Copy' }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("from '@playwright/test'");
}

/** Shows what closed cards and other tabs hold, so that axe-core judges that too. @param {Page} page */
function unfold(page) {
  return page.evaluate(() => {
    document.querySelectorAll('details').forEach((details) => (details.open = true));
    document.querySelectorAll('[role=tabpanel]').forEach((panel) => (panel.hidden = false));
  });
}

const STORIES = {
  async failure(page) {
    await readFailure(page);
    await compare(page);
    await watch(page);
    await unfold(page);
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Dark' }).click();
    await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(15, 18, 22)');

    const plain = await page.context().browser().newPage({ javaScriptEnabled: false });
    await plain.goto(page.url());
    await expect(plain.getByRole('img', { name: 'when checkout failed' })).toHaveAttribute('src', /^data:image/);
    await expect(plain.getByText('<img src=y>').last()).toBeVisible();
  },
  async flaky(page) {
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Passed 1 workflow passed, 1 of them flaky');
    await expect(page.getByRole('region', { name: 'Failures' })).toContainText(/failed, then passed.*cold start/s);
    await page.getByRole('tab', { name: 'First attempt failed' }).click();
    await expectDrawn(page.getByRole('tabpanel', { name: 'First attempt' }).getByRole('img', { name: 'after Open' }));
    await expect(page.getByRole('tab', { name: 'Second attempt passed' })).toBeVisible();
  },
};

await withPage(process.argv[2], STORIES[process.argv[3]], { permissions: ['clipboard-read', 'clipboard-write'] });
