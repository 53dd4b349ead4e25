/** The controls of a picture that has stages. The arrow keys, Space and a clicker press them. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Changes, Panel} from "#web/panels/renderer.js" */
import { button, text } from "#web/pictures/controls.js";

const PAUSE = 2200; // milliseconds on each stage: enough to read a line

/** The View's stage among so many, from 0. Until one is chosen it is the last, which is the whole picture.
 * @param {Input} input @param {number} count */
export const stageOf = ({ view }, count) => Math.min(view.stage ?? Infinity, count - 1);

/** Back, Play and forward, and which stage this is.
 * @param {Input} input @param {number} at @param {number} count
 * @param {{changesFor?: (at: number) => Changes, pause?: number, name?: string}} [own]
 *   For stages that another field of the View counts, that pass sooner, or that have a name.
 * @returns {Panel[]} */
export function player({ say }, at, count, own = {}) {
  const { changesFor = (stage) => ({ stage }), pause = PAUSE } = own;
  const name = own.name ?? say("stage.stage_of", { stage: at + 1, count });
  const towards = (/** @type {number} */ by) =>
    at + by >= 0 && at + by < count ? changesFor(at + by) : null;
  return [
    button("◀", towards(-1), null, { hint: say("stage.earlier"), turns: -1 }),
    { type: "Play", first: changesFor(0), next: towards(1), pause },
    button("▶", towards(1), null, { hint: say("stage.later"), turns: 1 }),
    text("label", name),
  ];
}
