// `page.addLocatorHandler`: getting a banner or a dialog out of the way, whenever one turns up.

import { probe, waitForState } from './elements.js';
import { sleep } from './host.js';
import { Task, checkType, setup } from './tasks.js';

const LOOK_EVERY = 100;

/** Runs the handlers whose locators are visible. Their own calls do not come here again. @param {Task} task of the call that they hold up @param {Fields} page */
async function clearOverlays(task, page) {
  if (page._clearing) return;
  page._clearing = true;
  try {
    for (const overlay of [...page._overlays]) {
      if (!(await probe(new Task(page._timeout() ?? 30_000), overlay.locator, 'visible'))[0]) continue;
      if (--overlay.times === 0) page._overlays = page._overlays.filter((other) => other !== overlay);
      await task.race(Promise.resolve(overlay.handler(overlay.locator)));
      if (!overlay.noWaitAfter) await waitForState(task, overlay.locator, 'hidden');
    }
  } finally {
    page._clearing = false;
  }
}

/** @param {Task} task @param {Fields} page @param {() => Promise<any>} act @returns {Promise<any>} what `act` gives, with overlays cleared before and while it waits */
export async function despiteOverlays(task, page, act) {
  await clearOverlays(task, page);
  const acting = act();
  const ended = acting.then(
    () => true,
    () => true,
  );
  while (!(await Promise.race([ended, sleep(LOOK_EVERY)]))) await clearOverlays(task, page);
  return acting;
}

/** @type {Record<string, import('./tasks.js').Method>} */
export const OVERLAY_METHODS = {
  addLocatorHandler: setup(2, 'noWaitAfter times', (_, page, locator, handler, { times = Infinity, noWaitAfter }) => {
    if (times > 0)
      page._overlays.push({ locator, handler: checkType(handler, 'function', 'handler'), times, noWaitAfter });
  }),
  removeLocatorHandler: setup(1, '', (_, page, locator) => {
    page._overlays = page._overlays.filter((overlay) => String(overlay.locator) !== String(locator));
  }),
};
