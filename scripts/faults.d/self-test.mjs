// Wrong outcomes made on purpose, each of which the run must report.
import { spawn } from 'node:child_process';
import fs from 'node:fs';

import { Approve, Regression, Verify } from './gate.mjs';

/** @typedef {import('./faults.mjs').Fault} Fault */

/**
 * @param {(world: import('./world.mjs').World, subject: any) => unknown} sabotage
 * @returns {Fault}
 */
const afterwards = (sabotage) => async (world, subject) => {
  const innocently = (error) => Promise.reject(new Error('before the sabotage', { cause: error }));
  await subject.prepare().then(() => subject.act()).catch(innocently);
  await sabotage(world, subject);
  await subject.recover(true);
  return true;
};

/**
 * @param {import('./world.mjs').World} world
 * @param {string} script to stand in for the binary
 */
function impersonate(world, script) {
  fs.rmSync(world.binary);
  fs.writeFileSync(world.binary, `#!/bin/sh\n${script}`, { mode: 0o755 });
}

/** @type {[wrong: string, subject: any, fault: Fault][]} */
export const SABOTAGE = [
  ['a lost approval', Approve, afterwards((world) => fs.rmSync(world.home, { recursive: true }))],
  ['a repeated action', Verify, afterwards((world) => world.decide('verify', '--repeat', 'pay'))],
  ['a false pass', Regression, afterwards((world) => fs.rmSync(`${world.dir}/break-look`))],
  ['a panic', Approve, afterwards((world) => impersonate(world, 'echo "panicked at"; exit 2'))],
  ['a crash', Approve, afterwards((world) => impersonate(world, 'kill -s SEGV $$'))],
  ['an error that does not name', Approve, afterwards((world) => fs.rmSync(`${world.repo}/.git/HEAD`))],
  [
    'a stray process',
    Approve,
    afterwards((world) => {
      spawn('sleep', ['60'], { env: world.env });
      return world.demandNoStrays(200);
    }),
  ],
];
