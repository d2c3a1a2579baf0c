// `routine(name, values)` in a script. It uses only the Page API, so a replay repeats it.

const FITS = {
  string: (value) => typeof value === 'string',
  number: Number.isFinite,
  integer: Number.isSafeInteger,
  boolean: (value) => typeof value === 'boolean',
};

/** @param {string} name @param {Record<string, object>} params @param {object} given @returns {object} */
function checkedValues(name, params, given) {
  const unknown = Object.keys(given).find((key) => !Object.hasOwn(params, key));
  if (unknown) throw new TypeError(`routine ${name}: there is no parameter "${unknown}"`);
  const check = ([key, param]) => {
    const value = given[key] ?? param.default;
    const fits = param.enum ? param.enum.includes(value) : FITS[param.type](value);
    if (fits || (value === undefined && param.optional)) return [key, value];
    const expected = param.enum ? `one of ${param.enum.join(', ')}` : `of the type ${param.type}`;
    throw new TypeError(`routine ${name}: "${key}" ${value === undefined ? 'is missing' : `must be ${expected}`}`);
  };
  return Object.fromEntries(Object.entries(params).map(check));
}

/**
 * Runs in a tab of its own, which shares the cookies and storage of the script's page.
 * @param {Record<string, { header: any, functions: string[] }>} known
 * @param {string} name @param {object} given @returns {Promise<unknown>}
 */
export async function callRoutine(known, name, given = {}) {
  if (!Object.hasOwn(known, name)) throw new Error(`There is no routine "${name}": name one of routines/ in a plain string`);
  const { header, functions } = known[name];
  const values = checkedValues(name, header.params, given);
  const secrets = Object.fromEntries(header.secrets.map((secret) => [secret, globalThis.secrets[secret]]));
  const input = JSON.stringify(JSON.stringify({ values, secrets }));
  const page = await globalThis.context.newPage();
  const attempt = async (code) => {
    const report = JSON.parse(await page.evaluate(`(${code})(${input})`));
    if (report.failure) throw new Error(`routine ${name}: ${report.failure}`);
    return report;
  };
  try {
    await page.goto(header.url || './');
    for (const code of functions.slice(0, -1)) {
      const leave = attempt(code).catch((error) => {
        if (error.message.startsWith(`routine ${name}:`)) throw error;
      });
      await Promise.all([page.waitForEvent('load'), leave]);
    }
    const { result, acted } = await attempt(functions.at(-1));
    if (acted) await page.waitForLoadState('networkidle');
    return result;
  } finally {
    await page.close();
  }
}
