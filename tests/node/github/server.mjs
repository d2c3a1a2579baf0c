// A stateful stand-in for GitHub, on loopback. It prints its address, and ends with its standard input.
//
//   POST /_/OWNER/NAME/ACTION   what people and tests do: see `actions` in repository.mjs
//   /OWNER/NAME/info/refs, …    git over HTTP, for a valid token
//   /OWNER/NAME/releases/…      a release's files
//   anything else               the REST API, also below /api/v3 as on GitHub Enterprise Server
//
// A token is `ACCESS:LOGIN:OWNER/NAME`, where ACCESS is `read` or `write`.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { Repository } from './repository.mjs';
import { completed, replyFaults, requestFaults, route } from './spec.mjs';

/** @typedef {import('node:http').IncomingMessage} Request */
/** @typedef {{ status: number, headers?: Record<string, string>, body?: unknown }} Reply */

const repositories = new Map();

/** @param {string} name @returns {Repository} */
function repository(name) {
  if (!repositories.has(name)) repositories.set(name, new Repository(name));
  return repositories.get(name);
}

/**
 * @param {unknown[]} items
 * @param {URL} url
 * @returns {Reply}
 */
function page(items, url) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const number = Number(url.searchParams.get('page') ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', String(number + 1));
  const headers = number * size < items.length ? { link: `<${next}>; rel="next"` } : {};
  return { status: 200, headers, body: items.slice((number - 1) * size, number * size) };
}

/**
 * @param {Request} request
 * @param {URL} url
 * @param {unknown} body
 * @returns {Reply}
 */
function rest(request, url, body) {
  const [access, login, name] = (request.headers.authorization ?? '').replace('Bearer ', '').split(':');
  if (!repositories.has(name)) return { status: 401, body: { message: 'Bad credentials' } };
  const repo = repository(name);
  const refuse = (status, faults) => {
    repo.violations.push(`${request.method} ${url.pathname}: ${faults.join('; ')}`);
    return { status, body: { message: faults.join('; ') } };
  };
  const found = route(request.method, url.pathname.replace(/^\/api\/v3/, ''), Object.keys(repo.operations));
  if (!found) return refuse(404, ['no such operation']);
  const { operation, params } = found;
  const [id, query] = [operation.operationId, Object.fromEntries(url.searchParams)];
  repo.requests.push({ id, path: url.pathname, at: Date.now() });
  const faults = requestFaults(operation, { ...params, ...query }, body);
  if (faults.length > 0) return refuse(422, faults);
  if (request.method !== 'GET' && access !== 'write') return refuse(403, ['Resource not accessible by integration']);

  const index = repo.surprises.findIndex((each) => each.on === id);
  const [surprise = {}] = index < 0 ? [] : repo.surprises.splice(index, 1);
  if (surprise.action) repo.actions[surprise.action](surprise.args);
  const failure = surprise.status && { status: surprise.status, headers: surprise.headers, body: { message: 'Oops' } };
  if (failure && !surprise.arrives) return failure;

  const [status, answer] = repo.operations[id]({ params, query, body, login });
  const reply = Array.isArray(answer) ? page(answer, url) : { status, body: answer };
  reply.body = completed(operation, status, reply.body);
  repo.violations.push(...replyFaults(operation, status, reply.body).map((fault) => `reply to ${id}: ${fault}`));
  return failure || { ...reply, headers: { ...reply.headers, ...surprise.headers } };
}

/**
 * Git's stateless protocol, for fetching only.
 * @param {Request} request
 * @param {string} name
 * @param {Buffer} input
 * @returns {Reply}
 */
function git(request, name, input) {
  const given = request.headersDistinct.authorization ?? [];
  const credentials = Buffer.from(given[0]?.split(' ')[1] ?? '', 'base64').toString();
  if (given.length !== 1 || !credentials.endsWith(`:${name}`)) return { status: 401 };
  const isGreeting = request.method === 'GET';
  const flags = ['--stateless-rpc', ...(isGreeting ? ['--advertise-refs'] : [])];
  const env = { ...process.env, GIT_PROTOCOL: request.headers['git-protocol'] };
  const body = execFileSync('git', ['upload-pack', ...flags, repository(name).gitDir], { input, env, maxBuffer: 1 << 28 });
  const type = `application/x-git-upload-pack-${isGreeting ? 'advertisement' : 'result'}`;
  return { status: 200, headers: { 'content-type': type }, body };
}

/** @param {Request} request @returns {Promise<Reply>} */
async function answer(request) {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const input = await buffer(request);
  const [, clone] = url.pathname.match(/^\/([^/]+\/[^/.]+)(\.git)?\/(info\/refs|git-upload-pack)$/) ?? [];
  if (clone) return git(request, clone, input);
  const [, owner, file] = url.pathname.match(/^\/([^/]+\/[^/]+)\/releases\/download\/[^/]+\/([^/]+)$/) ?? [];
  if (file) return { status: 200, body: readFileSync(`${repository(owner).releaseDir}/${file}`) };
  const body = input.length > 0 ? JSON.parse(input.toString()) : undefined;
  const [, name, action] = url.pathname.match(/^\/_\/([^/]+\/[^/]+)\/(\w+)$/) ?? [];
  return name ? { status: 200, body: repository(name).actions[action](body) ?? null } : rest(request, url, body);
}

const server = createServer(async (request, response) => {
  const crashed = (error) => ({ status: 418, body: { message: error.stack } });
  const { status, headers, body } = await answer(request).catch(crashed);
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on('end', () => process.exit()).resume();
