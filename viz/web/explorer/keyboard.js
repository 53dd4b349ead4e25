/** What the keys do in the explorer: the arrows move among heads, and with Shift among rows. */

/** @import {Grid, Selection} from "./data.js" */
import { ARROWS } from "#web/base/dom.js";
import { headsOf } from "#web/explorer/data.js";

const USES_ARROWS =
  "input:not([type=checkbox]), textarea, select, [role=menu], [role=radiogroup], [role=dialog]";

/**
 * @typedef {object} Actions
 * @property {() => void} openCell The strongest of the row in focus.
 * @property {() => void} releaseRow
 * @property {(by: number) => void} moveRow
 * @property {(layers: number, heads: number) => void} moveHead
 */

/** Past the last comes the first. @param {number} at From 0. @param {number} by @param {number} count */
export const moved = (at, by, count) => (at + by + count) % count;

/** The layer and head that are so many away.
 * @param {Grid} grid @param {Selection} selection @param {number} layers @param {number} heads */
export function neighbourOf(grid, { layer, head }, layers, heads) {
  const all = headsOf(grid);
  return {
    layer: moved(layer - 1, layers, grid.layers) + 1,
    head: all[moved(all.indexOf(head), heads, all.length)],
  };
}

/** @param {KeyboardEvent} event @param {Element} root The explorer's.
 * @param {boolean} isPresented @param {Actions} actions */
export function answerKey(event, root, isPresented, actions) {
  const target = event.target instanceof Element ? event.target : root;
  if (target.closest(USES_ARROWS) || event.altKey || event.ctrlKey || event.metaKey) return;
  const inPicture = target === root || target.matches("body, [data-head], [data-focus-group]");
  if (event.key === "Enter" && inPicture) {
    event.preventDefault();
    return actions.openCell();
  }
  if (event.key === "Backspace" || event.key === "Escape") return actions.releaseRow();
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  const [down, across] = ARROWS[event.key];
  if (event.shiftKey && (down || !isPresented)) actions.moveRow(down + across);
  else actions.moveHead(down, across);
}
