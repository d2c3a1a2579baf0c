// Counts the page's short timers, so that the built-in checks wait for what is about to happen.
// A timer that a timer's timer set is a polling loop, and is not waited for.

const LONGEST_AWAITED = 2000;
const DEEPEST_AWAITED = 2;
const pending = new Set();
let depth = 0;

globalThis.setTimeout = new Proxy(setTimeout, {
  apply(set, self, [callback, delay, ...rest]) {
    if (typeof callback !== 'function') return Reflect.apply(set, self, [callback, delay, ...rest]);
    const own = depth + 1;
    const run = (...values) => {
      pending.delete(id);
      depth = own;
      // Promise callbacks that the timer releases run before this one's turn ends, so they share its depth.
      set(() => (depth = 0));
      return callback.apply(globalThis, values);
    };
    const id = Reflect.apply(set, self, [run, delay, ...rest]);
    if (own <= DEEPEST_AWAITED && !(delay > LONGEST_AWAITED)) pending.add(id);
    return id;
  },
});

for (const name of ['clearTimeout', 'clearInterval']) {
  globalThis[name] = new Proxy(globalThis[name], {
    apply(clear, self, [id]) {
      pending.delete(id);
      return Reflect.apply(clear, self, [id]);
    },
  });
}

Object.defineProperty(globalThis, Symbol.for('diffproof.timers'), { get: () => pending.size, configurable: true });
