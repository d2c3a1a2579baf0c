import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

import { corruptCache, corruptLedger, eightAtOnce, fullDisk, journalLeftBehind, jumpingClock, kill, readOnlyHome } from './faults.mjs';
import { Approve, Regression, Verify, VerifyInBrowser } from './gate.mjs';
import { Random } from './random.mjs';
import { SABOTAGE } from './self-test.mjs';
import { Batch, Session } from './tasks.mjs';
import { World, WrongOutcome } from './world.mjs';

/** @typedef {{ name: string, Subject: any, fault: import('./faults.mjs').Fault }} Kind */

const SUBJECTS = { approve: Approve, verify: Verify, regression: Regression, recording: VerifyInBrowser, session: Session, batch: Batch };

/** How many of each 100 faults meet each subject. `--short` takes the first subject of each. */
const SHARES = [
  ['clock jumps', jumpingClock, { verify: 3, approve: 2, recording: 1, session: 1, batch: 1 }],
  ['kill -9 of verify', kill('command'), { verify: 21, recording: 2 }],
  ['kill -9 of approve', kill('command'), { approve: 12 }],
  ['kill -9 of a client', kill('command'), { batch: 3, session: 1 }],
  ['kill -9 of the daemon', kill('daemon'), { session: 1 }],
  ['kill -9 of the browser', kill('browser'), { batch: 1, session: 1, recording: 1 }],
  ['full disk', fullDisk(64), { verify: 9, approve: 4 }],
  ['full disk, with a browser', fullDisk(128), { batch: 1, recording: 1, session: 1 }],
  ['read-only home', readOnlyHome, { verify: 3, approve: 2, session: 1, batch: 1 }],
  ['eight at once', eightAtOnce, { verify: 2, approve: 3, recording: 1, session: 1, batch: 1 }],
  ['corrupt cache', corruptCache, { verify: 3, recording: 1 }],
  ['truncated ledger', corruptLedger('truncated'), { verify: 2, approve: 1 }],
  ['flipped bits in the ledger', corruptLedger('flipped'), { regression: 4, verify: 1, approve: 3, batch: 1 }],
  ['journal left behind', journalLeftBehind, { regression: 1, approve: 1 }],
];

/** A fault that comes after its command has ended, or finds room on the disk, is drawn again. */
const MOST_DRAWS = 100;

const [text, flag] = [(value) => ({ type: 'string', default: value }), { type: 'boolean', default: false }];
const options = parseArgs({
  options: { count: text('500'), seed: text('1'), jobs: text('1'), only: text(''), subjects: text(''), short: flag, 'self-test': flag, mounts: flag },
}).values;

const root = fs.realpathSync(fs.mkdtempSync(`${os.tmpdir()}/faults-`));
const [binary, clockLibrary] = [`${root}/diffproof`, `${root}/clock.so`];
fs.copyFileSync(process.env.DIFFPROOF, binary);
execFileSync('cc', ['-shared', '-fPIC', '-o', clockLibrary, fileURLToPath(new URL('clock.c', import.meta.url))]);

/** @returns {Kind[]} */
function schedule() {
  const kinds = SHARES.flatMap(([name, fault, shares]) =>
    Object.entries(shares)
      .filter(([subject]) => !options.subjects || options.subjects.split(',').includes(subject))
      .slice(0, options.short ? 1 : undefined)
      .map(([subject, share]) => ({ name: `${name} (${subject})`, Subject: SUBJECTS[subject], fault, share })),
  ).filter(({ name }) => name.includes(options.only));
  // Without a mount, nothing is read-only to root.
  const possible = kinds.filter(({ fault }) => options.mounts || fault !== readOnlyHome || process.getuid() !== 0);
  if (options.short) return possible;
  const turns = Array.from({ length: Math.max(...possible.map(({ share }) => share)) }, (_, turn) => turn);
  const round = turns.flatMap((turn) => possible.filter(({ share }) => share > turn));
  return Array.from({ length: Number(options.count) }, (_, number) => round[number % round.length]);
}

/**
 * @param {Kind} kind
 * @param {number} number
 * @returns {Promise<{ wrong?: string, transcript?: string, errors: number }>}
 */
async function inflict({ name, Subject, fault }, number) {
  for (let draw = 0; draw < MOST_DRAWS; draw++) {
    const world = new World(`${root}/${number}.${draw}`, binary, new Random(`${options.seed}/${name}/${number}/${draw}`));
    try {
      const hasStruck = await fault(world, new Subject(world), { mounts: options.mounts, clockLibrary });
      await world.demandNoStrays();
      if (hasStruck) return { transcript: world.transcript.join('\n'), errors: world.errors };
    } catch (error) {
      const wrong = error instanceof WrongOutcome ? error.message : error.stack;
      return { wrong, transcript: world.transcript.join('\n'), errors: world.errors };
    } finally {
      await world.remove();
    }
  }
  return { wrong: 'the fault never struck', errors: 0 };
}

async function selfTest() {
  let missed = 0;
  for (const [number, [name, Subject, fault]] of SABOTAGE.entries()) {
    const { wrong, transcript } = await inflict({ name, Subject, fault }, number);
    const isCaught = wrong?.startsWith(name);
    console.log(isCaught ? `caught: ${wrong}` : `MISSED: ${name}; found: ${wrong}\n${transcript}`);
    missed += Number(!isCaught);
  }
  return missed;
}

async function faultRun() {
  /** @type {Record<string, { faults: number, 'with a clear error': number, wrong: number }>} */
  const tally = {};
  const due = schedule();
  const queue = due.entries();
  const work = async () => {
    for (const [number, kind] of queue) {
      const { wrong, transcript, errors } = await inflict(kind, number);
      const row = (tally[kind.name] ??= { faults: 0, 'with a clear error': 0, wrong: 0 });
      row.faults++;
      if (wrong) row.wrong++;
      else if (errors) row['with a clear error']++;
      console.error(`${number + 1}/${due.length} ${kind.name}: ${wrong ? `WRONG: ${wrong}\n${transcript}` : 'right'}`);
    }
  };
  await Promise.all(Array.from({ length: Number(options.jobs) }, work));
  const wrong = Object.values(tally).reduce((sum, row) => sum + row.wrong, 0);
  console.table(tally);
  console.log(`${due.length} faults with seed ${options.seed}, ${wrong} with a wrong outcome`);
  return wrong;
}

try {
  process.exitCode = (await (options['self-test'] ? selfTest() : faultRun())) ? 1 : 0;
} finally {
  fs.rmSync(root, { recursive: true, force: true });
}
