/** @param {import('@playwright/test').BrowserContext} context @returns {object} the `browser` global of a flow script */
export function namedPages(context) {
  const pages = new Map();
  const nameOf = (page) => [...pages].find(([, named]) => named === page)?.[0] ?? null;
  return {
    getPage: async (name) => pages.get(name) ?? pages.set(name, await context.newPage()).get(name),
    closePage: (name) =>
      pages
        .get(name)
        .close()
        .then(() => pages.delete(name)),
    listPages: () =>
      Promise.all(
        context.pages().map(async (page) => ({ url: page.url(), title: await page.title(), name: nameOf(page) })),
      ),
    newPage: (options) => (options ? context.browser().newPage(options) : context.newPage()),
    newContext: (options) => context.browser().newContext(options),
  };
}
