// Listening to a page or a context. diffproof sends an event only while something listens for it.

import { abort, ask } from './host.js';
import { ApiObject, invoke, read } from './tasks.js';

export class Emitter extends ApiObject {
  /** @type {Map<string, { listener: Function, once: boolean }[]>} */
  _listeners = new Map();

  /** @param {string} event @param {{ listener: Function, once: boolean }[]} entries @returns {this} */
  _setListeners(event, entries) {
    if (!this._events.split(/\s+/).includes(event))
      throw new Error(`The event "${event}" is not supported by diffproof`);
    const had = Boolean(this._listeners.get(event)?.length);
    this._listeners.set(event, entries);
    // A socket that has been announced goes on being reported.
    if (this._id && had !== entries.length > 0 && !(had && event === 'websocket')) this._listen(event, !had);
    return this;
  }

  _listen(event, on) {
    return ask({ host: { listen: { scope: this._id, event, on } } });
  }
  _entries(event) {
    return this._listeners.get(event) ?? [];
  }
  on(event, listener) {
    return this._setListeners(event, [...this._entries(event), { listener, once: false }]);
  }
  once(event, listener) {
    return this._setListeners(event, [...this._entries(event), { listener, once: true }]);
  }
  prependListener(event, listener) {
    return this._setListeners(event, [{ listener, once: false }, ...this._entries(event)]);
  }
  off(event, listener) {
    return this._setListeners(
      event,
      this._entries(event).filter((entry) => entry.listener !== listener),
    );
  }
  addListener(event, listener) {
    return this.on(event, listener);
  }
  removeListener(event, listener) {
    return this.off(event, listener);
  }
  listenerCount(event) {
    return this._entries(event).length;
  }

  /** @param {string} [event] @returns {this} */
  removeAllListeners(event) {
    for (const name of event ? [event] : [...this._listeners.keys()]) {
      this._setListeners(name, []);
    }
    return this;
  }

  /** @param {string} event @param {Function | Fields} [given] @returns {Promise<any>} */
  waitForEvent(event, given) {
    const method = read(1, 'predicate timeout', (task, _subject, _event, { predicate }) =>
      this._next(task, event, predicate),
    );
    return invoke(this, this._api, 'waitForEvent', method, [
      event,
      typeof given === 'function' ? { predicate: given } : given,
    ]);
  }

  /** A listener that throws fails the script. @param {string} event @param {unknown} value @returns {boolean} whether any listened */
  _emit(event, value) {
    const entries = this._entries(event);
    for (const { listener, once } of entries) {
      try {
        listener(value);
      } catch (error) {
        abort(error);
      }
      if (once) this.off(event, listener);
    }
    return entries.length > 0;
  }

  /** @param {import('./tasks.js').Task} task @param {string} event @param {(value: any) => unknown} [accepts] @returns {Promise<any>} */
  async _next(task, event, accepts = () => true) {
    const { promise, resolve, reject } = Promise.withResolvers();
    const hear = (value) => (async () => (await accepts(value)) && resolve(value))().catch(reject);
    const closed = () => reject(new Error('Target page, context or browser has been closed'));
    if (event !== 'framenavigated') task.awaited = `event "${event}"`;
    this.on(event, hear);
    if (event !== 'close') this.on('close', closed);
    try {
      return await task.race(promise);
    } finally {
      this.off(event, hear).off('close', closed);
    }
  }
}
