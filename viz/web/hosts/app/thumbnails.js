/** The pictures for the editor's thumbnails: one at a time, and only while nothing else waits. */

/** @import {Changes, Panel} from "#web/panels/renderer.js" */

/** @param {(changes: Changes) => void} ask @param {() => boolean} isIdle */
export function createThumbnailQueue(ask, isIdle) {
  /** @type {{address: string, isWanted(): boolean, done(panels: Panel[] | null): void}[]} */
  const waiting = [];
  /** @type {(typeof waiting)[0] | undefined} */ let asked;

  function next() {
    while (!asked && isIdle() && waiting.length) {
      const first = /** @type {(typeof waiting)[0]} */ (waiting.shift());
      asked = first.isWanted() ? first : undefined;
      if (asked) ask({ command: "thumbnail", address: first.address });
      else first.done(null);
    }
  }

  /** @param {Panel[] | null} panels */
  function receive(panels) {
    asked?.done(panels);
    asked = undefined;
  }

  return {
    /** Once nothing is unanswered. An ask that was given up will get no reply. */
    goOn() {
      receive(null);
      next();
    },
    /** @param {string} address @param {() => boolean} isWanted @returns {Promise<Panel[] | null>} */
    pictureAt: (address, isWanted) =>
      new Promise((done) => {
        waiting.push({ address, isWanted, done });
        next();
      }),
    receive,
  };
}
