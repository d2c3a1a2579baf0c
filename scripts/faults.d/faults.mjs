// The faults. Each runs a subject's commands under it and then lifts it, and says whether it struck.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * @typedef {import('./world.mjs').World} World
 * @typedef {{ prepare(): Promise<unknown>, act(): Promise<unknown>, crowd(): Promise<unknown>[], recover(recordsAgain?: boolean): Promise<unknown> }} Subject
 * @typedef {{ mounts: boolean, clockLibrary: string }} Machine
 * @typedef {(world: World, subject: Subject, machine: Machine) => Promise<boolean>} Fault
 */

/** How long each kind of subject last took, in milliseconds. @type {Map<Function, number>} */
const durations = new Map();

/** @param {Subject} subject */
async function timed(subject) {
  const began = performance.now();
  await subject.act();
  durations.set(subject.constructor, performance.now() - began);
}

/**
 * Calls `strike` at a random moment of the subject's commands, unless they end first.
 * @param {World} world
 * @param {Subject} subject
 * @param {() => boolean} strike which is tried until it gives true
 */
async function during(world, subject, strike) {
  const expected = durations.get(subject.constructor) ?? 500;
  const began = performance.now();
  let [hasEnded, hasStruck] = [false, false];
  const striking = async () => {
    const moment = began + world.random.fraction() * expected;
    while (!hasEnded && !(hasStruck = performance.now() >= moment && strike())) await sleep(2);
  };
  await Promise.all([striking(), subject.act().finally(() => (hasEnded = true))]);
  // The estimate grows until moments fall past the end, so that the end is reached too.
  durations.set(subject.constructor, hasStruck ? expected * 1.1 : Math.min(expected * 0.8, performance.now() - began));
  return hasStruck;
}

/** @type {Record<string, (found: { program: string, line: string }, world: World) => boolean>} */
const VICTIMS = {
  command: ({ program, line }, world) => program === world.binary && !line.includes(' internal '),
  daemon: ({ line }) => line.includes(' internal daemon'),
  browser: ({ program, line }) => /chrom/.test(program) && line.includes('--remote-debugging-pipe') && !line.includes('--type='),
};

/**
 * @param {string} victim
 * @returns {Fault}
 */
export const kill = (victim) => async (world, subject) => {
  await subject.prepare();
  if (victim !== 'command') [world.excuse, world.mayBreakOff] = [/browser|daemon/, true];
  const hasStruck = await during(world, subject, () => {
    const found = world.processes().find((it) => VICTIMS[victim](it, world));
    return found !== undefined && world.kill(found.pid);
  });
  world.excuse = null;
  await subject.recover();
  return hasStruck;
};

/**
 * Puts the home on a file system of its own.
 * @param {World} world
 * @returns {(options: string) => void} a way to change it
 */
function mountDisk(world) {
  const disk = `${world.dir}/disk`;
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=256m', 'tmpfs', disk]);
  world.cleanUps.push(() => execFileSync('umount', ['--lazy', disk]));
  return (options) => void execFileSync('mount', ['-o', `remount,${options}`, disk]);
}

/**
 * @param {number} mostFree about the number of 4 KiB blocks that the subject writes
 * @returns {Fault}
 */
export const fullDisk = (mostFree) => async (world, subject, { mounts }) => {
  const free = world.random.magnitude(mostFree);
  const remount = mounts ? mountDisk(world) : undefined;
  await subject.prepare();
  if (remount) {
    const { blocks, bfree, bsize } = fs.statfsSync(`${world.dir}/disk`);
    remount(`size=${Math.max(1, blocks - bfree + free) * bsize}`);
  } else {
    world.prefix = ['sh', '-c', `trap "" XFSZ; ulimit -f ${free * 8}; exec "$@"`, 'sh'];
  }
  [world.excuse, world.mayBreakOff] = [/No space left|disk is full|File too large|disk space/, true];
  await subject.act();
  remount?.('size=256m');
  [world.excuse, world.prefix] = [null, []];
  await subject.recover();
  return world.errors > 0;
};

/** @type {Fault} */
export async function readOnlyHome(world, subject, { mounts }) {
  const remount = mounts ? mountDisk(world) : undefined;
  await subject.prepare();
  const permit = (change) => void execFileSync('chmod', ['-R', change, `${world.dir}/disk`]);
  if (remount) remount('ro');
  else permit('a-w');
  world.excuse = /that you can write to/;
  await subject.act();
  if (remount) remount('rw');
  else permit('u+w');
  world.excuse = null;
  await subject.recover();
  return true;
}

/** @type {Fault} */
export async function eightAtOnce(world, subject) {
  await subject.prepare();
  const rejected = (await Promise.allSettled(subject.crowd())).find(({ status }) => status === 'rejected');
  if (rejected) throw rejected.reason;
  await subject.recover();
  return true;
}

/** @type {Record<string, (bytes: Buffer, random: import('./random.mjs').Random) => Buffer>} */
const DAMAGE = {
  truncated: (bytes, random) => bytes.subarray(0, random.pick([0, random.below(bytes.length), bytes.length - 1 - random.magnitude(bytes.length - 1)])),
  // Most of a database is unused zeros, so the bits are taken from bytes that hold something.
  flipped(bytes, random) {
    const pages = Array.from({ length: Math.ceil(bytes.length / 4096) }, (_, page) => bytes.subarray(page * 4096, (page + 1) * 4096));
    const used = pages.map((page) => ({ page, places: [...page.keys()].filter((place) => page[place]) }));
    const full = used.filter(({ places }) => places.length > 16);
    for (let flips = full.length && 1 + random.magnitude(8); flips > 0; flips--) {
      const { page, places } = random.pick(full);
      page[random.pick(places)] ^= 1 << random.below(8);
    }
    return bytes;
  },
};

/**
 * @param {World} world
 * @param {string} file
 * @param {string} how
 */
const damage = (world, file, how) => fs.writeFileSync(file, DAMAGE[how](fs.readFileSync(file), world.random));

/** @type {Fault} */
export async function corruptCache(world, subject) {
  await subject.prepare();
  await timed(subject);
  const paths = fs.readdirSync(`${world.home}/cache`, { recursive: true }).map((name) => `${world.home}/cache/${name}`);
  const files = paths.filter((file) => fs.statSync(file).isFile() && fs.statSync(file).size > 0);
  files.forEach((file) => damage(world, file, world.random.pick(Object.keys(DAMAGE))));
  await subject.recover(true);
  return files.length > 0;
}

/**
 * @param {string} how
 * @returns {Fault}
 */
export const corruptLedger = (how) => async (world, subject) => {
  await subject.prepare();
  await timed(subject);
  damage(world, `${world.home}/ledger.sqlite`, how);
  world.excuse = /error\[ledger\]: the ledger [^]*help:/;
  await subject.recover(true);
  return true;
};

/** A writer that dies once its uncommitted deletions have reached the file. */
const DYING_WRITER = `
import os, sqlite3, sys
ledger = sqlite3.connect(sys.argv[1], isolation_level=None)
ledger.executescript("""PRAGMA cache_size = 1; BEGIN; DELETE FROM decisions; DELETE FROM outcomes; DELETE FROM actions;
  CREATE TABLE spill AS SELECT zeroblob(200000)""")
os._exit(0)`;

/** @type {Fault} */
export async function journalLeftBehind(world, subject) {
  await subject.prepare();
  await timed(subject);
  spawnSync('python3', ['-c', DYING_WRITER, `${world.home}/ledger.sqlite`]);
  const hasStruck = fs.existsSync(`${world.home}/ledger.sqlite-journal`);
  await subject.recover(true);
  return hasStruck;
}

const TEN_YEARS = 10 * 365 * 24 * 3600;

/** @type {Fault} */
export async function jumpingClock(world, subject, { clockLibrary }) {
  const file = `${world.dir}/clock`;
  fs.writeFileSync(file, Buffer.alloc(8));
  Object.assign(world.env, { LD_PRELOAD: clockLibrary, FAULT_CLOCK: file });
  const jump = () => {
    const seconds = world.random.pick([-1, 1]) * (60 + world.random.magnitude(TEN_YEARS));
    fs.writeFileSync(file, BigInt64Array.of(BigInt(seconds)), { flag: 'r+' });
    return seconds;
  };
  await subject.prepare();
  const jumping = setInterval(jump, 20 + world.random.below(500));
  jump();
  await timed(subject).finally(() => clearInterval(jumping));
  const seconds = jump();
  await subject.recover();
  return Math.abs(Number(world.shell('date +%s')) - Date.now() / 1000 - seconds) < 30;
}
