import { chromium, expect as standardExpect } from '@playwright/test';
import axe from 'axe-core';

/** @typedef {import('@playwright/test').Page} Page */

export const expect = standardExpect.configure({ timeout: 30_000 });

/**
 * Fails if the page logs an error, or asks for anything that is not under `url`.
 * @param {string} url @param {(page: Page) => Promise<void>} visit @param {object} [options]
 */
export async function withPage(url, visit, options = {}) {
  const browser = await chromium.launch({ executablePath: process.env.DIFFPROOF_BROWSER });
  try {
    const page = await browser.newPage(options);
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => {
      if (message.type() === 'error' && !message.location().url.endsWith('/favicon.ico')) problems.push(message.text());
    });
    page.on('request', (request) => {
      if (![url, 'data:'].some((start) => request.url().startsWith(start))) problems.push(request.url());
    });
    await page.goto(url);
    await visit(page);
    expect(problems).toEqual([]);
  } finally {
    await browser.close();
  }
}

/** Runs axe-core in light at a desktop's width, and in dark at a phone's. @param {Page} page */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  for (const [width, colorScheme] of [[360, 'dark'], [1280, 'light']]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => globalThis.axe.run({ preload: false, resultTypes: ['violations'] }));
    expect(violations.flatMap(({ nodes }) => nodes.map((node) => `${node.html}\n${node.failureSummary}`))).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  }
}
