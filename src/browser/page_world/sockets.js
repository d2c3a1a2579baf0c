// The `WebSocket` that `routeWebSocket` puts in place of a page's own. The function is sent as text, so it stands alone.

/** @param {string} binding the exposed function through which the script hears of each socket */
export function socketsInPage(binding) {
  const key = Symbol.for('diffproof.sockets');
  if (globalThis[key]) return;
  const [RealSocket, sockets] = [WebSocket, (globalThis[key] = [])];
  // The script that set the routes may have ended, and then nobody answers.
  const UNANSWERED_MS = 5000;

  class RoutedSocket extends EventTarget {
    readyState = 0;
    binaryType = 'blob';
    bufferedAmount = 0;
    extensions = '';
    protocol = '';
    #id = sockets.push((order, value) => this.#orders[order](value)) - 1;
    #told = Promise.resolve();
    #unsent = [];
    #isDirect = false;
    #protocols;
    #server;
    #fallback;

    constructor(url, protocols = []) {
      super();
      this.url = new URL(url, document.baseURI).href.replace(/^http/, 'ws');
      this.#protocols = [protocols].flat();
      this.#fallback = setTimeout(this.#orders.pass, UNANSWERED_MS);
      this.#tell('created', { url: this.url, protocols: this.#protocols });
    }

    send(data) {
      if (this.readyState === 0) throw new DOMException('Still in CONNECTING state.', 'InvalidStateError');
      if (this.#isDirect) this.#server.send(data);
      else if (this.readyState === 1) this.#tell('fromPage', data);
    }

    close(code, reason) {
      if (this.readyState > 1) return;
      this.readyState = 2;
      if (this.#isDirect) this.#server.close(code, reason);
      else this.#tell('pageClosed', { code, reason });
    }

    /** Reading a blob takes a moment, and what follows must not overtake it. */
    #tell(news, value) {
      const isBytes = value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value);
      const bytes = isBytes && new Blob([/** @type {BlobPart} */ (value)]).arrayBuffer();
      this.#told = this.#told.then(async () => {
        globalThis[binding](this.#id, news, bytes ? new Uint8Array(await bytes) : value);
      });
    }

    #emit(event) {
      this[`on${event.type}`]?.(event);
      this.dispatchEvent(event);
    }

    #orders = {
      take: () => clearTimeout(this.#fallback),
      open: () => {
        if (this.readyState !== 0) return;
        [this.readyState, this.protocol] = [1, this.#server?.protocol ?? this.#protocols[0] ?? ''];
        this.#emit(new Event('open'));
      },
      pass: () => {
        this.#orders.take();
        this.#isDirect = true;
        this.#orders.connect();
      },
      connect: () => {
        this.#server = Object.assign(new RealSocket(this.url, this.#protocols), {
          binaryType: 'arraybuffer',
          onerror: () => this.#emit(new Event('error')),
          onopen: () => {
            this.#unsent.splice(0).forEach(this.#orders.toServer);
            this.#orders.open();
          },
          onmessage: ({ data }) => (this.#isDirect ? this.#orders.toPage(data) : this.#tell('fromServer', data)),
          onclose: ({ code, reason }) =>
            this.#isDirect ? this.#orders.closePage({ code, reason }) : this.#tell('serverClosed', { code, reason }),
        });
      },
      toServer: (data) => void (this.#server.readyState === 0 ? this.#unsent.push(data) : this.#server.send(data)),
      toPage: (given) => {
        this.#orders.open();
        const bytes = typeof given !== 'string' && new Uint8Array(given).buffer;
        const data = !bytes ? given : this.binaryType === 'blob' ? new Blob([bytes]) : bytes;
        if (this.readyState === 1) this.#emit(new MessageEvent('message', { data, origin: new URL(this.url).origin }));
      },
      closeServer: ({ code, reason }) => this.#server.close(code === 1000 || code >= 3000 ? code : undefined, reason),
      closePage: ({ code, reason }) => {
        if (this.readyState === 3) return;
        this.readyState = 3;
        this.#emit(new CloseEvent('close', { code, reason, wasClean: code !== 1006 }));
      },
    };
  }

  const states = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
  Object.assign(RoutedSocket.prototype, states);
  Object.assign(globalThis, { WebSocket: Object.assign(RoutedSocket, states) });
}
