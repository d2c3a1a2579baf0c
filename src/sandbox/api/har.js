// `routeFromHAR`: answering requests from a recording in the scratch folder.

import { Buffer } from './builtins.js';
import { readFile } from './files.js';
import { headerObject } from './network.js';
import { checkChoice, setup } from './tasks.js';
import { urlMatcher } from './urls.js';

const MAX_HAR_REDIRECTS = 20;

/** @param {Fields[]} entries @param {import('./network.js').Request} request @returns {Fields | undefined} the response that it ends in */
function recordedResponse(entries, request) {
  let [url, method] = [request.url(), request.method()];
  const headers = request.headers();
  const likeness = (entry) =>
    (entry.request.headers ?? []).filter(({ name, value }) => headers[name.toLowerCase()] === value).length;
  const fits = ({ request: old }) =>
    old.url === url &&
    old.method === method &&
    (method !== 'POST' || !old.postData || old.postData.text === request.postData());
  for (let hop = 0; hop < MAX_HAR_REDIRECTS; hop++) {
    const response = entries.filter(fits).sort((a, b) => likeness(b) - likeness(a))[0]?.response;
    const location = response && headerObject(response.headers ?? []).location;
    if (!location || ![301, 302, 303, 307, 308].includes(response.status)) return response;
    [url, method] = [new URL(location, url).href, response.status < 307 ? 'GET' : method];
  }
  return undefined;
}

/** @type {import('./tasks.js').Method} for a page or a context */
export const routeFromHAR = setup(
  1,
  'notFound update url',
  async (_, owner, path, { url, update, notFound = 'abort' }) => {
    if (update) throw new Error('the option "update" is not supported');
    checkChoice(notFound, 'abort|fallback', 'notFound');
    const { entries } = JSON.parse(String(await readFile(path))).log;
    const handler = (route, request) => {
      const response = recordedResponse(entries, request);
      if (!response) return route[notFound]();
      if (response.status <= 0) return route.abort();
      const body = Buffer.from(response.content?.text ?? '', response.content?.encoding);
      return route.fulfill({ status: response.status, headers: headerObject(response.headers ?? []), body });
    };
    owner._routes.unshift({ url, handler, times: Infinity, matches: urlMatcher(url, owner._baseUrl) });
    await owner._listen('route', true);
  },
);
