// @ts-nocheck
import { expect, test } from '@playwright/test';

const { step } = test;

test('home', async ({ page, context, baseURL }) => {
  const problems = watchForProblems(context, baseURL, { hosts: [], allowed: [] });

  test.setTimeout(120_000);

  await step('home', async () => {
    const entry = await page.goto('/');
    expect(entry?.status() ?? 200).toBeLessThan(400);
    await settle(page);
    await expect(page).toHaveURL(/^\w+:\/\/[^/]+(\/index)?(\.html)?\/?([?#]|$)/);
    await expect(page.getByText('After').filter({ visible: true }).first()).toBeVisible();
  });

  expect(problems, 'errors in the page').toEqual([]);
});

/**
 * Collects what diffproof's built-in checks fail on: uncaught errors, `console.error` and the app's failed requests.
 * @param {BrowserContext} context @param {string} baseURL
 * @param {{ hosts: RegExp[], allowed: RegExp[] }} rules @returns {string[]}
 */
function watchForProblems(context, baseURL, { hosts, allowed }) {
  const problems = [];
  const isOwn = (url) => {
    const { hostname, host } = new URL(url || baseURL, baseURL);
    return (
      `.${hostname}`.endsWith(`.${new URL(baseURL).hostname}`) || hosts.some((it) => it.test(hostname) || it.test(host))
    );
  };
  const note = (url, text) => isOwn(url) && !allowed.some((rule) => rule.test(text)) && problems.push(text);
  context.on('weberror', (it) => note(/https?:\/\/[^/]+/.exec(it.error().stack)?.[0], String(it.error())));
  context.on('console', (it) => it.type() === 'error' && it.args().length && note(it.location().url, it.text()));
  context.on('response', (it) => {
    // What a route makes up comes from no server.
    const noteIfReal = (server) => server && note(it.url(), `${it.url()} answered ${it.status()}`);
    if (it.status() >= 400) it.serverAddr().then(noteIfReal, () => {});
  });
  context.on('requestfailed', (it) => {
    const cause = it.failure().errorText;
    if (/CONNECTION|EMPTY_RESPONSE|NAME_NOT/.test(cause)) note(it.url(), `${it.url()} failed: ${cause}`);
  });
  return problems;
}

/** @param {Page} page @returns {Promise<void>} once the network is idle, if it ever is */
function settle(page) {
  return page.waitForLoadState('networkidle', { timeout: 3000 }).catch(() => {});
}
