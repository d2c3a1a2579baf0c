/** Secrets come from the environment. */
export const secrets = new Proxy(globalThis.process.env, {
  get(environment, name) {
    if (environment[name] === undefined) throw new Error(`Set ${String(name)} in the environment`);
    return environment[name];
  },
});
