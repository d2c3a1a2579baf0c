// Loaded first by each Node process and thread of an app, from a folder of its own. Whenever diffproof connects to
// its socket there, and when it exits, it leaves a file with what V8 has counted since the last one.
/* global process, __dirname */
'use strict';

const channels = require('node:diagnostics_channel');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { threadId } = require('node:worker_threads');

const PACKAGE_MANAGER = /^(npm|npx|pnpm|pnpx|yarn|corepack)(-cli|-[\d.]+)?(\.c?js)?$/;
// React's stand-ins for stack frames have `about:` URLs, and maps that lead to real lines.
const OWN_URL = /^(file:|\/|webpack)/;
// A pause takes a millisecond or two. Between two readings, this many throws are seen whoever throws them, and
// this many in all.
const THROWS_OF_LIBRARIES = 200;
const MAX_THROWS = 1000;

/** @returns {void} */
function observe() {
  /** @type {string[]} */
  const libraryMarks = JSON.parse(fs.readFileSync(path.join(__dirname, 'libraries'), 'utf8'));
  const name = `${process.pid}-${threadId}`;
  const session = new (require('node:inspector').Session)();
  /** @type {Map<string, string>} */
  const mapUrls = new Map();
  /** @type {Set<string>} */
  const sent = new Set();
  /** @type {object[][]} */
  let throws = [];
  let readings = 0;
  let hasServed = false;
  let isDebugging = false;

  /**
   * A session on its own thread answers at once.
   * @param {string} method
   * @param {object} [params]
   * @returns {any}
   */
  function ask(method, params) {
    let answer;
    session.post(method, params, (_, result) => (answer = result));
    return answer;
  }

  /** @param {{ url: string }} script */
  const isOwn = ({ url }) =>
    OWN_URL.test(url) && !url.includes(path.basename(__dirname)) && !libraryMarks.some((mark) => url.includes(mark));

  /**
   * The text as V8 got it, which a loader may have made from what is on disk.
   * @param {{ scriptId: string, url: string }} script
   */
  function describe({ scriptId, url }) {
    if (!isDebugging) {
      isDebugging = true;
      ask('Debugger.enable');
      ask('Debugger.setBreakpointsActive', { active: false });
    }
    sent.add(scriptId);
    const source = ask('Debugger.getScriptSource', { scriptId })?.scriptSource;
    return { url, source, map_url: mapUrls.get(scriptId) };
  }

  /** @returns {void} */
  function chooseThrows() {
    const patterns = throws.length < THROWS_OF_LIBRARIES ? ['^node:'] : ['^node:', 'node_modules'];
    ask('Debugger.setBlackboxPatterns', { patterns });
    ask('Debugger.setPauseOnExceptions', { state: throws.length < MAX_THROWS ? 'all' : 'none' });
  }

  /** @param {{ callFrames: { location: { scriptId: string, lineNumber: number, columnNumber?: number } }[] }} pause */
  function noteThrow({ callFrames }) {
    const own = callFrames.map((frame) => frame.location).filter(({ scriptId }) => mapUrls.has(scriptId));
    throws.push(own.map((at) => ({ script: `${name}-${at.scriptId}`, line: at.lineNumber, column: at.columnNumber ?? 0 })));
    if (throws.length === THROWS_OF_LIBRARIES || throws.length === MAX_THROWS) chooseThrows();
    ask('Debugger.resume');
  }

  /** @returns {void} */
  function report() {
    try {
      const scripts = ask('Profiler.takePreciseCoverage')
        .result.filter(isOwn)
        .map((/** @type {{ scriptId: string, url: string, functions: object[] }} */ script) => ({
          id: `${name}-${script.scriptId}`,
          script: sent.has(script.scriptId) ? null : describe(script),
          functions: script.functions,
        }));
      const file = path.join(__dirname, `${name}-${String(readings++).padStart(8, '0')}`);
      fs.writeFileSync(file, JSON.stringify({ has_served: hasServed, scripts, throws }));
      throws = [];
      if (isDebugging) chooseThrows();
      fs.renameSync(file, `${file}.json`);
    } catch {
      // The run is over, and the folder is gone.
    }
  }

  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => isOwn(params) && mapUrls.set(params.scriptId, params.sourceMapURL ?? ''));
  session.on('Debugger.paused', ({ params }) => noteThrow(params));
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  channels.subscribe('http.server.request.start', () => (hasServed = true));
  process.on('exit', report);
  const server = net.createServer((socket) => {
    report();
    socket.destroy();
  });
  server.on('error', () => {});
  const socketPath = path.join(__dirname, `${name}.sock`);
  // Windows keeps its pipes apart from its files, so there an empty file stands for the pipe.
  const pipes = process.platform === 'win32' ? '\\\\.\\pipe\\' : '';
  server.listen({ path: pipes + socketPath, exclusive: true }).unref();
  if (pipes) fs.writeFileSync(socketPath, '');
}

try {
  if (!PACKAGE_MANAGER.test(path.basename(process.argv[1] ?? ''))) observe();
} catch {
  // A runtime without V8's inspector runs the app all the same, unobserved.
}
