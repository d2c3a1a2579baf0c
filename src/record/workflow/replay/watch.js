/**
 * Collects what diffproof's built-in checks fail on: uncaught errors, `console.error` and the app's failed requests.
 * @param {import('@playwright/test').BrowserContext} context @param {string} baseURL
 * @param {{ hosts: RegExp[], messages: string[], requests: RegExp[] }} rules @returns {string[]}
 */
export function watchForProblems(context, baseURL, { hosts, messages, requests }) {
  const problems = [];
  const isOwn = (url) => {
    const { hostname, host } = new URL(url || baseURL, baseURL);
    return (
      `.${hostname}`.endsWith(`.${new URL(baseURL).hostname}`) || hosts.some((it) => it.test(hostname) || it.test(host))
    );
  };
  const note = (url, text) => isOwn(url) && !messages.some((part) => text.includes(part)) && problems.push(text);
  const noteRequest = (request, what) => {
    const line = `${request.method()} ${request.url()}`;
    if (isOwn(request.url()) && !requests.some((rule) => rule.test(line))) problems.push(`${line} ${what}`);
  };
  context.on('weberror', (it) => note(/https?:\/\/[^/]+/.exec(it.error().stack)?.[0], String(it.error())));
  context.on('console', (it) => it.type() === 'error' && it.args().length && note(it.location().url, it.text()));
  context.on('response', (it) => {
    // What a route makes up comes from no server.
    const noteIfReal = (server) => server && noteRequest(it.request(), `answered ${it.status()}`);
    if (it.status() >= 400) it.serverAddr().then(noteIfReal, () => {});
  });
  context.on('requestfailed', (it) => {
    const cause = it.failure().errorText;
    if (/CONNECTION|EMPTY_RESPONSE|NAME_NOT/.test(cause)) noteRequest(it, `failed: ${cause}`);
  });
  return problems;
}

/** @param {import('@playwright/test').Page} page @returns {Promise<void>} once the network is idle, if it ever is */
export function settle(page) {
  return page.waitForLoadState('networkidle', { timeout: 3000 }).catch(() => {});
}
