// `approve` and `verify`, on a tree whose true verdict is known.
import fs from 'node:fs';

import { html } from './site.mjs';
import { demand } from './world.mjs';

/** @typedef {import('./world.mjs').World} World */

const GOOD = { total: 12, receipt: 'Paid' };
const TREES = [GOOD, GOOD, { ...GOOD, total: 13 }, { ...GOOD, receipt: 'Lost' }];

const SITE = fs.readFileSync(new URL('site.mjs', import.meta.url));
const CHECK = `[ "$1" = pay ] && echo pay >> "$FAULT_WORLD/actions"
sleep 0.05
grep -q "$2" index.html && ! [ -e "$FAULT_WORLD/break-$1" ] || failure='<failure message="it is wrong"/>'
echo "<testsuite><testcase name='$1'>$failure</testcase></testsuite>" > "$1.xml"
`;

/** @param {boolean} inBrowser */
function files(inBrowser) {
  const [look, pay] = inBrowser
    ? ['script: look.js', 'script: pay.js']
    : ['command: sh check.sh look Total.12, junit: look.xml', 'command: sh check.sh pay Paid, junit: pay.xml'];
  return {
    'workflow-map.yaml': `apps: [{ root: ., start: node site.mjs serve }]
workflows:
  - { id: look, entry: /, paths: [index.html], ${look} }
  - { id: pay, entry: /, paths: [index.html], repeatable: false, ${pay} }
`,
    'look.js': "expect(await page.locator('h1').textContent()).toBe('Total 12');",
    'pay.js': "await page.getByRole('button').click();\nexpect(await page.locator('p').textContent()).toBe('Paid');",
    'check.sh': CHECK,
    'site.mjs': SITE,
    'index.html': html(GOOD),
  };
}

/** Two workflows, of which `pay` must not be repeated. They are commands, which makes a fault cheap. */
export class Verify {
  inBrowser = false;
  /** How often a person has let `pay` run. */
  allowed = 1;

  /** @param {World} world */
  constructor(world) {
    this.world = world;
    this.tree = world.random.pick(TREES);
    this.isGood = this.tree === GOOD;
  }

  async prepare() {
    this.world.startBranch(files(this.inBrowser));
    this.world.write({ 'index.html': `${html(this.tree)}<footer>New</footer>` });
    await this.world.decide('approve');
  }

  async act() {
    await this.ask('verify');
  }

  crowd() {
    const again = this.inBrowser ? 'status' : 'verify';
    const asked = ['verify', 'verify', again, again, 'status', 'status'].map((command) => this.ask(command));
    return [...asked, this.world.decide('approve'), this.world.run(['plan'])];
  }

  /** @param {boolean} recordsAgain even where the verdict stands */
  async recover(recordsAgain) {
    let results = await this.ask('status');
    if (recordsAgain || results?.verdict !== this.truth()) results = await this.ask('verify');
    if (results?.next.includes('--repeat pay') && results.verdict !== this.truth()) {
      demand(!recordsAgain, 'a lost run: `pay` had ended, and is asked for again');
      this.allowed++;
      await this.world.decide('verify', '--repeat', 'pay');
      results = await this.ask('status');
    }
    demand(!results || results.verdict === this.truth(), `no recovery: the verdict is still ${results?.verdict}`);
  }

  truth() {
    return this.isGood ? 'pass' : 'fail';
  }

  /**
   * @param {string} command
   * @returns {Promise<any>} its results, unless it was killed or gave an error
   */
  async ask(command) {
    const { world } = this;
    const { code, json: results } = await world.run([command, '--json']);
    demand(world.timesDone('pay') <= this.allowed, 'a repeated action');
    if (!results) return undefined;
    demand(code === { pass: 0, fail: 1, waiting: 3 }[results.verdict], `exit ${code} for ${results.verdict}`);
    demand(results.approval, 'a lost approval');
    if (results.verdict === 'pass') {
      demand(this.isGood && world.timesDone('pay') > 0, 'a false pass');
      if (command === 'verify') this.demandEvidence(results);
    }
    if (results.verdict === 'fail' && this.isGood) {
      const kinds = results.workflows.flatMap(({ failures }) => failures.map(({ kind }) => kind));
      demand(world.mayBreakOff && kinds.includes('broke-off'), 'a false alarm');
    }
    return results;
  }

  /** @param {any} results */
  demandEvidence({ out, workflows }) {
    const own = this.inBrowser ? ['trace.zip', 'network.har', 'replay.spec.ts'] : [];
    for (const file of ['results.json', 'report.html', ...workflows.flatMap(({ dir }) => own.map((name) => `${dir}/${name}`))]) {
      demand(fs.statSync(`${out}/${file}`, { throwIfNoEntry: false })?.size, `a pass without ${file}`);
    }
  }
}

export class VerifyInBrowser extends Verify {
  inBrowser = true;
}

/** A pass and then a failure on one tree, so that forgetting the second would be a false pass. */
export class Regression extends Verify {
  tree = GOOD;
  isGood = true;

  async act() {
    await super.act();
    fs.writeFileSync(`${this.world.dir}/break-look`, '');
    this.isGood = false;
    await super.act();
  }
}

/** One approval that must outlive the fault, unless this is the home's first, and another that is made during it. */
export class Approve {
  /** The pages whose approval was confirmed. @type {Set<string>} */
  confirmed = new Set();

  /** @param {World} world */
  constructor(world) {
    this.world = world;
  }

  async prepare() {
    this.world.startBranch({ 'index.html': html(GOOD) });
    if (this.world.random.below(3)) await this.approve('Earlier');
  }

  act() {
    return this.approve('Later');
  }

  crowd() {
    this.show('Later');
    return Array.from({ length: 8 }, () => this.confirm('Later'));
  }

  async recover() {
    for (const page of this.confirmed) demand(await this.isApproved(page) !== false, 'a lost approval');
    demand(!(await this.isApproved('Never')), 'an approval that nobody gave');
    await this.approve('Later');
    demand(await this.isApproved('Later') !== false, 'no recovery: the plan cannot be approved');
  }

  /** @param {string} page */
  show(page) {
    this.world.write({ 'index.html': `${html(GOOD)}<footer>${page}</footer>` });
  }

  /** @param {string} page */
  approve(page) {
    this.show(page);
    return this.confirm(page);
  }

  /** @param {string} page */
  async confirm(page) {
    const { code, text } = await this.world.decide('approve');
    if (code === 0 || /approved [0-9a-f]{32}/.test(text)) this.confirmed.add(page);
  }

  /**
   * @param {string} page
   * @returns {Promise<boolean | undefined>} undefined after an error
   */
  async isApproved(page) {
    this.show(page);
    const { code, json } = await this.world.run(['status', '--json']);
    demand(code !== 0, 'a false pass');
    return json && Boolean(json.approval);
  }
}
