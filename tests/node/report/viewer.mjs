// The viewer, with a pass on the branch `work` and then a failure on `discount`.

import { expect, expectAccessible, withPage } from './support.mjs';

await withPage(process.argv[2], async (page) => {
  const rows = page.getByRole('listitem');
  const click = (role, name) => page.getByRole(role, { name }).first().click();
  /** @param {() => Promise<unknown>} choose @param {RegExp[]} expected */
  const filter = async (choose, expected) => {
    await choose();
    await click('button', 'Filter');
    await expect(page.getByRole('link', { name: 'Clear' })).toBeVisible();
    await expect(rows).toHaveText(expected);
    await click('link', 'Clear');
    await expect(rows).toHaveCount(2);
  };

  await expect(rows).toHaveText([/fail\s+repo · discount/, /pass\s+repo · work/]);
  await filter(() => page.getByLabel('Search').fill('WRONG total'), [/discount/]);
  await filter(() => page.getByLabel('Verdict').selectOption('pass'), [/work/]);
  await filter(() => page.getByLabel('Branch').selectOption('discount'), [/discount/]);
  await filter(() => page.getByLabel('From').fill('2020-01-01'), [/discount/, /work/]);
  await filter(() => page.getByLabel('To', { exact: true }).fill('2020-01-01'), []);

  await click('link', 'repo · discount');
  await expect(page.getByText('the <b>total is wrong')).toBeVisible();
  await page.getByLabel('Tags').fill('release, <i>&amp; ,release');
  await page.getByLabel('Note').fill('</textarea>Ask about this');
  await click('button', 'Save');
  await expect(page.getByRole('status')).toHaveText('Saved.');
  await expect(page.getByLabel('Tags')).toHaveValue('release, <i>&amp;');
  await expect(page.getByLabel('Note')).toHaveValue('</textarea>Ask about this');
  await expectAccessible(page);

  await click('link', 'History of orders');
  await expect(page.getByText('1 passed, 0 flaky, 1 failed')).toBeVisible();
  await expectAccessible(page);
  await click('link', '<i>&amp;');
  await expect(rows).toHaveText([/discount.*Ask about this/s]);
  await click('link', 'Clear');

  await click('button', 'Delete');
  await expect(rows).toHaveText([/work/]);
  await expectAccessible(page);
  await click('button', 'Undo');
  await expect(rows).toHaveText([/discount.*release/s, /work/]);
  await click('button', 'Delete');
  await page.getByRole('button', { name: 'Undo' }).waitFor();
  await page.getByLabel('Show').selectOption('deleted');
  await click('button', 'Filter');
  await click('button', 'Restore');
  await expect(rows).toHaveCount(0);
  await click('link', 'Clear');

  await click('link', 'Report');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Failed orders failed');
  await click('tab', 'Files');
  await click('link', 'junit.xml');
  await expect(page).toHaveURL(/orders\/junit\.xml$/);
});
