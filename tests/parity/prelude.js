// Comes before each file of cases, under both engines.
// No result may depend on speed: `BRIEFLY` is only for a call that can neither succeed nor fail.
/* exported at, elsewhere, show, ids, check, outcome, inNewTab, ONE_LOOK */

/** For an assertion on a page that is still. Both engines finish their first look, however late. */
const ONE_LOOK = { timeout: 1 };

/** @param {string} body @param {Record<string, unknown>} more `status`, `delay`, `headers` or `path` @returns {string} a URL that answers so */
function at(body, { headers = {}, path = '/page', ...more } = {}) {
  const query = new URLSearchParams({ body, headers: JSON.stringify(headers), ...more });
  return `${path}?${query}`;
}

/** @param {string} url @returns {string} the same on another site */
function elsewhere(url) {
  return `http://localhost:${new URL(page.url()).port}${url}`;
}

/** @param {string} html @returns {Promise<unknown>} */
function show(html) {
  return page.goto(at(`<!doctype html>${html}`));
}

/** @param {import('@playwright/test').Locator} locator @returns {Promise<string>} */
function ids(locator) {
  return locator.evaluateAll((elements) => elements.map((element) => element.id || element.localName).join(' '));
}

/** Keeps what a case leaves unfinished from the next. @param {(tab: import('@playwright/test').Page) => unknown} use @returns {Promise<unknown>} */
async function inNewTab(use) {
  const tab = await page.context().newPage();
  try {
    return await use(tab);
  } finally {
    await tab.close();
  }
}

/** @param {() => unknown} body @returns {Promise<unknown>} its value, or how it failed */
async function outcome(body) {
  try {
    return (await body()) ?? 'done';
  } catch (error) {
    if (/not a function|not supported/.test(error.message)) return `lacks: ${error.message}`;
    return error.name === 'TimeoutError' ? 'timed out' : 'failed';
  }
}

/** Prints what each body gives, one to a line. @param {string} name @param {...() => unknown} bodies */
async function check(name, ...bodies) {
  for (const [index, body] of bodies.entries()) {
    console.log(`${name} ${index + 1}: ${JSON.stringify(await outcome(body))}`);
  }
}
