// A document's counts go with it. This holds it, before any navigation, until they have been read.

/** @returns {void} */
function diffproofLeaving() {
  // eslint-disable-next-line no-debugger
  debugger;
}

addEventListener('beforeunload', diffproofLeaving);
