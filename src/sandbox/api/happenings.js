// What the browser reports, turned into the objects that listeners get.

import { answerBinding } from './bindings.js';
import { pageFrom, scopes } from './context.js';
import { setInputFiles } from './elements.js';
import { loadFile, writeFile } from './files.js';
import { handleFrom } from './handles.js';
import { ask, hostEvents } from './host.js';
import { Route, requestFrom } from './network.js';
import { hearSocket } from './sockets.js';
import { ApiObject, action, define, read, unsupported } from './tasks.js';

/** An object that answers from the event that it came with. */
class Happening extends ApiObject {
  constructor(page, event) {
    super();
    this._page = page;
    this._event = event;
  }
  page() {
    return this._page;
  }
}

class ConsoleMessage extends Happening {
  type() {
    return this._event.level;
  }
  text() {
    return this._event.text;
  }
  location() {
    const { location } = this._event;
    return { ...location, line: location.lineNumber, column: location.columnNumber };
  }
  timestamp() {
    return this._event.time;
  }
  worker() {
    return null;
  }
  args() {
    return this._event.args.map((remote) => handleFrom(this._page._main, remote));
  }
  toString() {
    return this.text();
  }
}

class Dialog extends Happening {
  type() {
    return this._event.kind;
  }
  message() {
    return this._event.message;
  }
  defaultValue() {
    return this._event.defaultValue;
  }
}

/** @param {import('./tasks.js').Task} task @param {Dialog} dialog @param {boolean} accept @param {string} [text] */
async function answerDialog(task, dialog, accept, text) {
  if (dialog._answered) throw new Error(`Cannot ${accept ? 'accept' : 'dismiss'} dialog which is already handled!`);
  dialog._answered = true;
  await task.ask(dialog._page._op({ answerDialog: { accept, text } }));
}

define(Dialog, 'dialog', {
  accept: read(1, '', (task, dialog, text) => answerDialog(task, dialog, true, text)),
  dismiss: read(0, '', (task, dialog) => answerDialog(task, dialog, false)),
});

class Download extends Happening {
  _ask(how) {
    return ask(this._page._context._op({ download: { guid: this._event.guid, how } }));
  }
  url() {
    return this._event.url;
  }
  suggestedFilename() {
    return this._event.name;
  }
  async failure() {
    return (await this._ask('finish')).failure;
  }
  async cancel() {
    await this._ask('cancel');
  }
  async delete() {
    await this._ask('delete');
  }
  async saveAs(path) {
    await writeFile(path, (await loadFile(await this.path())).buffer);
  }

  /** @returns {Promise<string>} a path in the scratch folder */
  async path() {
    const { path, failure } = await this._ask('finish');
    if (failure) throw new Error(`download.path: ${failure}`);
    return path;
  }
}
unsupported(Download.prototype, 'download', 'createReadStream');

class FileChooser extends Happening {
  element() {
    return (this._element ??= handleFrom(this._page._frameById(this._event.frame), this._event.element));
  }
  isMultiple() {
    return this._event.multiple;
  }
  _durableSource(task) {
    return this.element()._durableSource(task);
  }
}

define(FileChooser, 'fileChooser', {
  setFiles: action(1, 'noWaitAfter timeout', (task, chooser, files) => setInputFiles(task, chooser.element(), files)),
});

/** @param {any} page @param {string} event @param {unknown} value @returns {boolean} whether anything listened */
function emitOnBoth(page, event, value) {
  const heard = page._context._emit(event, value);
  return page._emit(event, value) || heard;
}

/** @type {Record<string, (page: any, event: any) => unknown>} */
const PAGE_EVENTS = {
  opened(page) {
    page._context._emit('page', page);
    page._opener?._emit('popup', page);
  },
  close(page) {
    page._closed = true;
    page._emit('close', page);
  },
  framenavigated(page, { frame, newDocument }) {
    if (newDocument && frame === page._main._id) page._documents++;
    page._emit('framenavigated', Object.assign(page._frameById(frame), { _newDocument: newDocument }));
  },
  pageerror(page, { name, message, stack }) {
    const error = Object.assign(new Error(message), { name, stack });
    page._emit('pageerror', error);
    page._context._emit('weberror', { error: () => error, page: () => page });
  },
  dialog(page, event) {
    const dialog = new Dialog(page, event);
    // The last listener may have left while the event was on its way.
    if (!emitOnBoth(page, 'dialog', dialog)) dialog.dismiss();
  },
  console: (page, event) => emitOnBoth(page, 'console', new ConsoleMessage(page, event)),
  download: (page, event) => page._emit('download', new Download(page, event)),
  filechooser: (page, event) => page._emit('filechooser', new FileChooser(page, event)),
  response: (page, { request }) => emitOnBoth(page, 'response', requestFrom(page, request).existingResponse()),
  route: (page, { request, route, headers }) =>
    new Route(requestFrom(page, { ...request, headers, allHeaders: headers }), route)._offer([page, page._context]),
  websocket: hearSocket,
  binding: (page, { frame, payload }) => answerBinding(page._frameById(frame), payload),
};
for (const name of ['load', 'domcontentloaded', 'crash']) PAGE_EVENTS[name] = (page) => page._emit(name, page);
for (const name of ['request', 'requestfinished', 'requestfailed']) {
  PAGE_EVENTS[name] = (page, { request }) => emitOnBoth(page, name, requestFrom(page, request));
}

hostEvents.state = ({ state }) => pageFrom(state);
for (const [name, handle] of Object.entries(PAGE_EVENTS)) {
  hostEvents[name] = (event) => handle(scopes.get(event.page), event);
}
