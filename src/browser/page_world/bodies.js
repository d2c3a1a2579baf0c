// Lists the fetches whose body the page has not begun to read, so that nobody waits for their end.
// Chromium leaves a `no-store` body on the wire until it is read, and so never ends its request.

const MOST_FOLLOWED = 200;
/** @type {{ response: Response, body: ReadableStream }[]} */
let unread = [];
/** One reader is enough to have every request to its URL waited for. @type {Set<string>} */
const readUrls = new Set();

function dropThoseRead() {
  unread = unread.filter(({ response, body }) => {
    // `clone()` locks the first body and gives the response another.
    const isRead = body.locked || response.bodyUsed;
    if (isRead) readUrls.add(response.url);
    return !isRead;
  });
}

/** @param {Response} response @returns {Response} */
function follow(response) {
  dropThoseRead();
  if (response.body) unread.push({ response, body: response.body });
  if (unread.length > MOST_FOLLOWED) readUrls.add(unread.shift().response.url);
  return response;
}

// The page gets the promise that `then` makes, so a rejection that it leaves unhandled is still reported.
globalThis.fetch = new Proxy(fetch, { apply: (send, self, values) => Reflect.apply(send, self, values).then(follow) });

Object.defineProperty(globalThis, Symbol.for('diffproof.unread'), {
  get() {
    dropThoseRead();
    return unread.map(({ response }) => response.url).filter((url) => !readUrls.has(url));
  },
  configurable: true,
});
