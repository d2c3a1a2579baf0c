// A session and a batch, against a site that the fault run serves itself.
import { once } from 'node:events';

import { REFUSED, html, site } from './site.mjs';
import { demand } from './world.mjs';

/** @typedef {import('./world.mjs').World} World */

/**
 * @param {World} world
 * @param {number} total
 */
async function serve(world, total) {
  const server = site(() => html({ total, receipt: 'Paid' }), `${world.dir}/actions`).listen(0, '127.0.0.1');
  world.cleanUps.push(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

const STEPS = {
  Pay: "await page.goto('/'); await page.getByRole('button').click(); expect(await page.locator('p').textContent()).toBe('Paid');",
  Look: `await page.goto('/'); await page.evaluate(() => fetch('/do/look', { method: 'POST' }).then((it) => it.text()));
    expect(await page.locator('h1').textContent()).toBe('Total 12');`,
};

/** A step that pays, and then one that finds the bug, if there is one. */
export class Session {
  hasFailedStep = false;

  /** @param {World} world */
  constructor(world) {
    this.world = world;
    this.isGood = world.random.pick([true, false]);
  }

  async prepare() {
    this.url = await serve(this.world, this.isGood ? 12 : 13);
  }

  async act() {
    if (!(await this.start())) return;
    await this.step('Pay');
    await this.step('Look');
    await this.end();
  }

  crowd() {
    const started = this.start();
    const steps = ['Pay', 'Look', 'Look', 'Look', 'Look'].map((name) => started.then(() => this.step(name)));
    const script = "await page.setContent('<p>Other</p>'); await expect(page.locator('p')).toHaveText('Other');";
    const others = [1, 2, 3].map(async () => demand((await this.world.run(['run'], script)).code === 0, 'a false alarm'));
    return [...steps, ...others];
  }

  async recover() {
    if (!this.id) await this.act();
    await this.end();
    await this.world.run(['session', 'list']);
    await this.world.run(['stop']);
  }

  async start() {
    this.id = (await this.world.run(['session', 'start', '--base-url', this.url, '--json'])).json?.id;
    return this.id;
  }

  /** @param {string} name */
  async step(name) {
    const { code, killed, erred } = await this.world.run(['run', '--session', this.id, '--step', name], STEPS[name]);
    demand(code !== 0 || this.isGood || name === 'Pay', 'a false pass of a step');
    this.hasFailedStep ||= code === 1;
    this.wasCutShort ||= killed || erred;
  }

  async end() {
    const { world } = this;
    const { code, json } = await world.run(['session', 'end', this.id, '--json']);
    demand(world.timesDone('pay') <= 1, 'a repeated action');
    if (!json) return;
    const hasMetTheBug = !this.isGood && world.timesDone('look') > 0;
    demand(code !== 0 || !(hasMetTheBug || this.hasFailedStep), 'a false pass');
    demand(code === 0 || !this.isGood || world.mayBreakOff || this.wasCutShort, 'a false alarm');
    demand(code === (this.verdict ??= code), 'ending the session again changed its verdict');
  }
}

const ROUTINE = `/* ---
description: Do one thing
url: /
params:
  name: { type: string }
--- */
return await tab.requestJson('/do/' + name, { method: 'POST' });
`;

/** Twelve rows, of which the site may refuse one. */
export class Batch {
  rows = Array.from({ length: 12 }, (_, index) => `row-${index}`);

  /** @param {World} world */
  constructor(world) {
    this.world = world;
    if (world.random.below(2)) this.rows[world.random.below(this.rows.length)] = REFUSED;
  }

  async prepare() {
    this.url = await serve(this.world, 12);
    this.world.write({ 'do.js': ROUTINE, 'rows.csv': ['name', ...this.rows].join('\n') });
  }

  /** @returns {Promise<string[] | undefined>} the status of each row */
  async act() {
    const { world } = this;
    const { code, json } = await world.run(['routine', 'batch', 'do.js', 'rows.csv', '--base-url', this.url, '--json']);
    demand(this.rows.every((row) => world.timesDone(row) <= 1), 'a repeated action');
    demand(code !== 0 || this.rows.every((row) => world.timesDone(row) === 1), 'a false pass');
    return json?.rows.map(({ values: { name }, status }) => {
      const expected = { done: 1, skipped: 1, failed: 0 }[status];
      demand(status === 'unknown' || world.timesDone(name) === expected, `${name} is reported as ${status}`);
      return status;
    });
  }

  crowd() {
    return Array.from({ length: 8 }, () => this.act());
  }

  async recover() {
    const statuses = (await this.act()) ?? [];
    const inDoubt = statuses.filter((status) => status === 'unknown').length;
    // A row is in doubt only if it was under way at the fault, or its ending could not be written.
    demand(inDoubt <= Math.min(1, this.world.kills + this.world.errors), `${inDoubt} rows are in doubt`);
    demand(statuses.every((status, row) => status !== 'failed' || this.rows[row] === REFUSED), 'a false alarm');
  }
}
