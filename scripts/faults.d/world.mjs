// The folder that one fault happens in, and the rules that every command there must keep.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const HANG_MS = 240_000;
const STRAY_MS = 30_000;

/** @typedef {{ code: number | null, text: string, json: any, killed: boolean, erred: boolean }} Ran */

export class WrongOutcome extends Error {}

/**
 * @param {unknown} holds
 * @param {string} otherwise
 */
export function demand(holds, otherwise) {
  if (!holds) throw new WrongOutcome(otherwise);
}

/** @param {() => string} read of a process that may have ended */
function orEmpty(read) {
  try {
    return read();
  } catch {
    return '';
  }
}

export class World {
  /** What the message of an error must match. While it is null, any error is wrong. @type {RegExp | null} */
  excuse = null;
  /** The fault took away a process that a recording needs, so a workflow may say that it broke off. */
  mayBreakOff = false;
  /** Words to put before each command. @type {string[]} */
  prefix = [];
  /** @type {string[]} */
  transcript = [];
  /** @type {(() => unknown)[]} */
  cleanUps = [];
  errors = 0;
  kills = 0;

  /**
   * @param {string} dir
   * @param {string} binary
   * @param {import('./random.mjs').Random} random
   */
  constructor(dir, binary, random) {
    this.dir = dir;
    this.random = random;
    this.repo = `${dir}/repo`;
    this.home = `${dir}/disk/home`;
    // Under a name of its own, so that every process of it can be told from those of other worlds.
    this.binary = `${dir}/diffproof`;
    for (const folder of [this.repo, `${dir}/tmp`, `${dir}/disk`]) fs.mkdirSync(folder, { recursive: true });
    fs.linkSync(binary, this.binary);
    fs.writeFileSync(`${dir}/actions`, '');
    fs.writeFileSync(`${dir}/.gitconfig`, '[user]\nname = Tester\nemail = tester@example.com\n[maintenance]\nauto = false\n');
    const { PATH, DIFFPROOF_BROWSER } = process.env;
    /** @type {NodeJS.ProcessEnv} */
    this.env = { PATH, DIFFPROOF_BROWSER, HOME: dir, FAULT_WORLD: dir, DIFFPROOF_HOME: this.home, TMPDIR: `${dir}/tmp`, NO_COLOR: '1' };
  }

  /** @param {Record<string, string | Buffer>} files of the repository */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(`${this.repo}/${name}`), { recursive: true });
      fs.writeFileSync(`${this.repo}/${name}`, content);
    }
  }

  /** @param {string} line */
  shell(line) {
    return execFileSync('sh', ['-ec', line], { cwd: this.repo, env: this.env, encoding: 'utf8' });
  }

  /** @param {Record<string, string | Buffer>} files to commit on `main`, before the branch `work` is checked out */
  startBranch(files) {
    this.write(files);
    this.shell('git init -qb main --template=; git add -A; git commit -qm Start; git switch -qc work');
  }

  /** @param {string} action */
  timesDone(action) {
    return fs.readFileSync(`${this.dir}/actions`, 'utf8').split('\n').filter((line) => line === action).length;
  }

  /**
   * @param {string[]} args
   * @param {string | Buffer} input
   */
  run(args, input = '') {
    return this.#execute(args, [...this.prefix, this.binary, ...args], ({ stdin }) => stdin.end(input));
  }

  /** @param {string[]} args of a command that a person says yes to, on a terminal */
  decide(...args) {
    const line = `exec ${[...this.prefix, this.binary, ...args].map((word) => `'${word}'`).join(' ')}`;
    return this.#execute(args, ['script', '-qec', line, '/dev/null'], ({ stdin, stdout }) => {
      let shown = '';
      stdout.on('data', (chunk) => (shown += chunk).endsWith('[y/N] ') && stdin.write('y\n'));
    });
  }

  /**
   * @param {string[]} args
   * @param {string[]} command
   * @param {(child: import('node:child_process').ChildProcessWithoutNullStreams) => unknown} feed
   * @returns {Promise<Ran>}
   */
  async #execute(args, [program, ...words], feed) {
    const child = spawn(program, words, { cwd: this.repo, env: this.env });
    let [stdout, text] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (chunk) => ([stdout, text] = [stdout + chunk, text + chunk]));
    child.stderr.setEncoding('utf8').on('data', (chunk) => (text += chunk));
    child.stdin.on('error', () => {});
    feed(child);
    const [code, signal] = await once(child, 'close', { signal: AbortSignal.timeout(HANG_MS) }).catch(() => []);
    const name = `diffproof ${args.join(' ')}`;
    this.transcript.push(`$ ${name}\n${text}[exit ${code ?? signal}]`);

    demand(code !== undefined, `a hang: ${name}`);
    demand(!/panicked at|overflowed its stack|memory allocation of/.test(text), `a panic: ${name}`);
    const killed = this.kills > 0 && (signal === 'SIGKILL' || code === 128 + 9);
    demand(killed || [0, 1, 2, 3].includes(code), `a crash: ${name} ended with ${code ?? signal}`);
    if (code === 2) {
      this.errors++;
      demand(this.excuse?.test(text), `an error that does not name the fault: ${name}`);
    }
    const json = !killed && args.includes('--json') && code !== 2 ? JSON.parse(stdout) : undefined;
    return { code, text, json, killed, erred: code === 2 };
  }

  /** The living processes that began here. Chromium hides its environment, and the sandbox has none. */
  processes() {
    const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return pids.flatMap((pid) => {
      const program = orEmpty(() => fs.readlinkSync(`/proc/${pid}/exe`));
      const [line, environment] = ['cmdline', 'environ'].map((name) => orEmpty(() => fs.readFileSync(`/proc/${pid}/${name}`, 'latin1')));
      const isOurs = [program, line, environment].some((text) => text.includes(`${this.dir}/`));
      return isOurs ? [{ pid: Number(pid), program, line: line.replaceAll('\0', ' ') }] : [];
    });
  }

  /**
   * @param {number} pid
   * @returns {boolean} whether it was still there
   */
  kill(pid) {
    this.kills++;
    return orEmpty(() => String(process.kill(pid, 'SIGKILL'))) !== '';
  }

  /** @param {number} patience in milliseconds */
  async demandNoStrays(patience = STRAY_MS) {
    const deadline = performance.now() + patience;
    while (this.processes().length && performance.now() < deadline) await sleep(200);
    const strays = this.processes();
    demand(!strays.length, `a stray process: ${strays.map(({ line }) => line.slice(0, 200)).join('; ')}`);
  }

  async remove() {
    this.processes().forEach(({ pid }) => this.kill(pid));
    for (const cleanUp of this.cleanUps) await cleanUp();
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
