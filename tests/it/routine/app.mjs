// An app that keeps notes. It prints its address, and logs each note's title to the file that is named.
// The title `refuse` is refused; `crash` and `hang` are saved, and then answered with a 500 or not at all.

import { randomUUID } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const log = process.argv[2];
const tokens = new Set();
let count = 0;
writeFileSync(log, '');

/** @returns {string} one that differs for each load of a page */
function freshToken() {
  const token = `t0ken-${randomUUID()}`;
  tokens.add(token);
  return token;
}

const FIELDS = '<label>Title <input name="title"></label><button>Save</button>';
const form = (error = '') => `<p class="error">${error}</p><form method="post"><input type="hidden" name="_token" value="${freshToken()}">${FIELDS}</form>`;

const notesPage = () => `<meta name="csrf-token" content="${freshToken()}"><form hidden>${FIELDS}</form><p role="status"></p>
<script type="module">
  const [form, withWorker] = [document.forms[0], location.search === '?worker'];
  if (withWorker) {
    navigator.serviceWorker.register('/worker.js');
    if (!navigator.serviceWorker.controller) await new Promise((done) => (navigator.serviceWorker.oncontrollerchange = done));
    await fetch('/bytes', { method: 'POST', body: new Uint8Array([255, 254, 0]) });
  }
  form.hidden = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const headers = { 'content-type': 'application/json', 'x-csrf-token': document.querySelector('meta').content };
    const body = JSON.stringify({ title: form.elements.title.value, colour: 'red' });
    const response = await fetch('/api/notes', { method: 'POST', headers, body });
    document.querySelector('p').textContent = response.ok ? 'Saved' : 'Refused';
  };
</script>`;

/** Search, choose a result, and a moment later the page saves it, unless it is `lost`. */
const FINDER = `<label>Title <input name="title"></label><ul></ul>
<script>
  const [field, list] = document.querySelectorAll('input, ul');
  const save = (title) => fetch('/blob', { method: 'POST', body: new Blob(['note: ', title]) }).then(() => list.append('Saved'));
  field.oninput = () => list.replaceChildren(...['Recorded note', 'Recorded', 'lost'].map((title) =>
    Object.assign(document.createElement('button'), { textContent: title, onclick: () => title === 'lost' || setTimeout(save, 1500, title) })));
</script>`;

const WORKER = `onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => {
  if (event.request.url.endsWith('/api/notes')) event.respondWith(fetch('/from-worker').then(() => fetch(event.request)));
};`;

/** @param {string} title @returns {number} */
function save(title) {
  appendFileSync(log, `${JSON.stringify(title)}\n`);
  return ++count;
}

const json = (status, value) => [status, JSON.stringify(value), { 'content-type': 'application/json' }];
const redirect = (location, headers) => [302, '', { location, ...headers }];

/** @type {Record<string, (body: string, headers: object) => unknown[] | undefined>} status, body and headers */
const ROUTES = {
  'GET /notes': () => [200, notesPage()],
  'GET /worker.js': () => [200, WORKER, { 'content-type': 'text/javascript' }],
  'GET /form': () => [200, form()],
  'GET /finder': () => [200, FINDER],
  'POST /blob': (body) => json(201, { id: save(body.replace('note: ', '')) }),
  'GET /saved': () => [200, '<h1>Saved</h1>'],
  'GET /sign-in': () => [200, '<form method="post"><label>Password <input type="password" name="password"></label></form>'],
  'POST /bytes': () => [204, ''],
  'POST /sign-in': (body) =>
    redirect('/private', new URLSearchParams(body).get('password') === 'open sesame' && { 'set-cookie': 'user=1' }),
  'GET /private': (_, { cookie }) => (cookie ? [200, '<h1>Private</h1> open sesame'] : redirect('/sign-in')),
  'POST /form'(body) {
    const { _token, title } = Object.fromEntries(new URLSearchParams(body));
    if (!tokens.has(_token)) return [403, 'Bad token'];
    if (title === 'refuse') return [200, form('That title is taken')];
    save(title);
    return redirect('/saved');
  },
  'POST /api/notes'(body, headers) {
    if (!tokens.has(headers['x-csrf-token'])) return json(403, { error: 'Bad token' });
    const { title, colour } = JSON.parse(body);
    if (title === 'refuse') return json(422, { error: 'That title is taken' });
    const id = save(title);
    return title === 'hang' ? undefined : json(title === 'crash' ? 500 : 201, { id, colour });
  },
};

const server = createServer(async (request, response) => {
  const route = ROUTES[`${request.method} ${request.url.split('?')[0]}`] ?? (() => [404, 'Not found']);
  const [status, body, headers] = route(await text(request), request.headers) ?? [];
  if (status) response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
