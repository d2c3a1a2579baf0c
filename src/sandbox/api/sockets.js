// A page's WebSockets: watching them, and standing in for their servers.

import { socketsInPage } from '../../browser/page_world/sockets.js';
import { expose } from './bindings.js';
import { Buffer } from './builtins.js';
import { Emitter } from './events.js';
import { evaluateIn } from './handles.js';
import { abort } from './host.js';
import { ApiObject, Task, checkOptions, checkType, setup } from './tasks.js';
import { urlMatcher } from './urls.js';

class WatchedSocket extends Emitter {
  _events = 'close framereceived framesent socketerror';
  _api = 'webSocket';
  _closed = false;

  url() {
    return this._url;
  }
  isClosed() {
    return this._closed;
  }
}

const watchedSockets = new Map();

/** @param {any} page @param {{ news: string, fields: Fields }} event as the protocol has it */
export function hearSocket(page, { news, fields: { requestId, url, response, errorMessage } }) {
  if (news === 'Created') {
    watchedSockets.set(requestId, Object.assign(new WatchedSocket(), { _page: page, _url: url }));
    page._emit('websocket', watchedSockets.get(requestId));
  }
  const socket = watchedSockets.get(requestId);
  if (news === 'Closed' && socket) Object.assign(socket, { _closed: true })._emit('close', socket);
  if (news === 'FrameError') socket?._emit('socketerror', errorMessage);
  if (news === 'FrameSent' || news === 'FrameReceived') {
    const payload = response.opcode === 2 ? Buffer.from(response.payloadData, 'base64') : response.payloadData;
    socket?._emit(news.toLowerCase(), { payload });
  }
}

/** One side of a routed socket: the page's, or the server's. */
class WebSocketRoute extends ApiObject {
  /** @param {Fields} socket its `url` and `protocols`, and how to `order` it @param {'Page' | 'Server'} side */
  constructor(socket, side) {
    super();
    Object.assign(this, { _socket: socket, _side: side });
  }

  url() {
    return this._socket.url;
  }
  protocols() {
    return [...this._socket.protocols];
  }
  onMessage(handler) {
    this._onMessage = handler;
  }
  onClose(handler) {
    this._onClose = handler;
  }
  send(message) {
    this._socket.order(`to${this._side}`, message);
  }
  async close(options) {
    await this._socket.order(`close${this._side}`, checkOptions(options, 'code reason', 'webSocketRoute.close'));
  }

  /** @returns {WebSocketRoute} */
  connectToServer() {
    if (this._other) throw new Error('Already connected to the server');
    this._socket.order('connect');
    return (this._other = Object.assign(new WebSocketRoute(this._socket, 'Server'), { _other: this }));
  }

  /** @param {string | Uint8Array} message what this side sent @returns {unknown} */
  _hear(message) {
    if (!this._onMessage) return this._other?.send(message);
    return this._onMessage(typeof message === 'string' ? message : Buffer.from(message));
  }

  /** @param {{ code?: number, reason?: string }} how @returns {unknown} */
  _hearClose(how) {
    return this._onClose ? this._onClose(how.code, how.reason) : (this._other ?? this).close(how);
  }
}

/** @param {import('./frame.js').Frame} frame @param {number} id @param {Fields} socket */
async function routeSocket(frame, id, socket) {
  const obey = ([at, name, value]) => globalThis[Symbol.for('diffproof.sockets')][at](name, value);
  // The socket's document may have gone, and the socket with it.
  const order = (name, value) => evaluateIn(new Task(0), frame, obey, [[id, name, value]]).catch(() => {});
  const routes = [frame._page, frame._page._context].flatMap((owner) => owner._socketRoutes);
  const handler = routes.find(({ matches }) => matches(socket.url))?.handler;
  order(handler ? 'take' : 'pass');
  if (!handler) return;
  const route = ((frame._sockets ??= [])[id] = new WebSocketRoute({ ...socket, order }, 'Page'));
  await handler(route);
  if (!route._other) await order('open');
}

/** @type {Record<string, (route: WebSocketRoute, value: any) => unknown>} */
const SOCKET_NEWS = {
  fromPage: (route, message) => route._hear(message),
  fromServer: (route, message) => route._other._hear(message),
  pageClosed: (route, how) => route._hearClose(how),
  serverClosed: (route, how) => route._other._hearClose(how),
};

const SOCKET_BINDING = 'diffproofSocket';

/** @type {import('./tasks.js').Method} for a page or a context */
export const routeWebSocket = setup(2, '', async (task, owner, url, handler) => {
  const matches = urlMatcher(url, owner._baseUrl?.replace(/^http/, 'ws'));
  owner._socketRoutes.unshift({ matches, handler: checkType(handler, 'function', 'handler') });
  if (owner._bindings.has(SOCKET_BINDING)) return;
  const hear = async ({ frame }, id, news, value) =>
    void (await (news === 'created' ? routeSocket(frame, id, value) : SOCKET_NEWS[news](frame._sockets[id], value)));
  await expose(task, owner, SOCKET_BINDING, (source, id, news, value) => hear(source, id, news, value).catch(abort));
  await task.ask(owner._op({ addScript: { source: `(${socketsInPage})('${SOCKET_BINDING}')`, binds: true } }));
});
