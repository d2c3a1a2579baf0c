// The clock that `page.clock` puts in place of a page's own. The function is sent as text, so it stands alone.

/** @returns {{ recall: Function, obey: Function }} the one clock of this document */
export function clockInPage() {
  const key = Symbol.for('diffproof.clock');
  if (globalThis[key]) return globalThis[key];
  const RealDate = Date;
  const [setAlarm, clearAlarm] = [setTimeout.bind(globalThis), clearTimeout.bind(globalThis)];
  const timers = new Map();
  // `ticks` is what `performance.now` gives, and `epoch` the date at which it was 0.
  let [ticks, lastId, isPaused, isStepping] = [0, 1e12, false, false];
  let epoch, fixedDate, caughtUpAt, alarm;

  const catchUp = (realTime = RealDate.now()) => {
    epoch ??= realTime;
    if (!isPaused && !isStepping) ticks += Math.max(realTime - (caughtUpAt ?? realTime), 0);
    caughtUpAt = realTime;
    return ticks;
  };
  const now = () => Math.floor(fixedDate ?? catchUp() + epoch);
  const earliest = () => [...timers.values()].reduce((a, b) => (b.due < a.due ? b : a), { due: Infinity });

  const fire = (timer) => {
    if (timer.every) timer.due = Math.max(timer.due + timer.every, isStepping ? 0 : ticks);
    else timers.delete(timer.id);
    timer.run();
  };
  const rearm = () => {
    clearAlarm(alarm);
    const next = earliest();
    if (isPaused || isStepping || !next.id) return;
    const ring = () => {
      try {
        if (next.due <= catchUp()) fire(next);
      } finally {
        rearm();
      }
    };
    alarm = setAlarm(ring, Math.min(next.due - catchUp(), 2 ** 30));
  };
  const add = (run, delay, every = 0) => {
    timers.set(++lastId, { id: lastId, run, every, due: catchUp() + delay });
    rearm();
    return lastId;
  };

  /** Fires what falls due, and lets the promises that each timer releases run before the next. */
  const stepTo = async (end) => {
    const [errors, channel] = [[], new MessageChannel()];
    isStepping = true;
    for (let next = earliest(); next.due <= end; next = earliest()) {
      ticks = Math.max(ticks, next.due);
      try {
        fire(next);
      } catch (error) {
        errors.push(error);
      }
      await new Promise((resolve) => {
        channel.port1.onmessage = resolve;
        channel.port2.postMessage(null);
      });
    }
    [ticks, isStepping, caughtUpAt] = [end, false, RealDate.now()];
    rearm();
    if (errors.length) throw errors[0];
  };

  /** Each gives the ticks to move on to, if it moves. */
  const orders = {
    install: (date) => orders.setSystemTime(date),
    setSystemTime: (date) => void ([epoch, fixedDate] = [date - ticks, undefined]),
    setFixedTime: (date) => void (fixedDate = date),
    resume: () => void (isPaused = false),
    runFor: (duration) => ticks + duration,
    fastForward(duration) {
      for (const timer of timers.values()) timer.due = Math.max(timer.due, ticks + duration);
      return ticks + duration;
    },
    pauseAt(date) {
      isPaused = true;
      return orders.fastForward(date - (fixedDate ?? epoch + ticks));
    },
  };

  const timerStarter =
    (repeats) =>
    (callback, given, ...values) => {
      const delay = given > 2 ** 31 - 1 ? 1 : Math.max(Math.floor(given) || 0, 0);
      const run = () => (typeof callback === 'function' ? callback(...values) : globalThis.eval(String(callback)));
      return add(run, delay, repeats ? Math.max(delay, 1) : 0);
    };
  for (const name of ['clearTimeout', 'clearInterval', 'cancelAnimationFrame', 'cancelIdleCallback']) {
    const cancel = globalThis[name].bind(globalThis);
    globalThis[name] = (id) => (timers.delete(Number(id)) ? rearm() : cancel(id));
  }
  Object.assign(globalThis, {
    setTimeout: timerStarter(false),
    setInterval: timerStarter(true),
    requestAnimationFrame: (callback) => add(() => callback(ticks), 16 - (catchUp() % 16)),
    requestIdleCallback: (callback, { timeout = 50 } = {}) =>
      add(() => callback({ didTimeout: false, timeRemaining: () => 0 }), timers.size ? Math.min(timeout, 50) : 0),
    Date: new Proxy(RealDate, {
      apply: () => new RealDate(now()).toString(),
      construct: (_, values, made) => Reflect.construct(RealDate, values.length ? values : [now()], made),
      get: (_, name) => (name === 'now' ? now : RealDate[name]),
    }),
  });
  performance.now = () => catchUp();
  const formats = Intl.DateTimeFormat.prototype;
  const [{ get: formatterOf }, { formatToParts }] = [Object.getOwnPropertyDescriptor(formats, 'format'), formats];
  Object.defineProperty(formats, 'format', {
    get() {
      return (date = now()) => formatterOf.call(this)(date);
    },
  });
  formats.formatToParts = function (date = now()) {
    return formatToParts.call(this, date);
  };

  return (globalThis[key] = {
    /** Goes through an order that was given before this document came. It has no timers to fire yet. */
    recall(name, value, realTime) {
      catchUp(realTime);
      ticks = Math.max(orders[name](value) ?? ticks, ticks);
    },
    async obey(name, value) {
      catchUp();
      const end = orders[name](value);
      if (end < ticks) throw new Error('Cannot fast-forward to the past');
      return end === undefined ? rearm() : stepTo(end);
    },
  });
}
