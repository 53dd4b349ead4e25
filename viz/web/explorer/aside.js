/** The words around the heads' thumbnails, and the button that goes back to the best head. */

/** @import {Changes} from "#web/panels/renderer.js" */
/** @import {State} from "./state.js" */
import { fill, html } from "#web/base/dom.js";
import { selectionOf } from "#web/explorer/data.js";

const TO_BEST = /** @type {const} */ ({ layer: null, head: "best" });

/** @param {HTMLElement} thumbnails
 * @param {(changes: Changes) => void} onPick @param {(changes: Changes) => boolean} can */
export function createAside(thumbnails, onPick, can) {
  const about = html("p", { class: "hs-about-heads" });
  const toBest = html("button", { class: "hs-button hs-to-best" });
  toBest.onclick = () => onPick(TO_BEST);
  const keysHint = html("p", { class: "hs-hint hs-detail" });
  const firstShare = html("p", { class: "hs-hint hs-detail" });

  return {
    element: html("aside", {}, about, thumbnails, toBest, keysHint, firstShare),
    /** @param {State} state @param {boolean} canOpenCell */
    draw({ data, grid, selection }, canOpenCell) {
      const { text } = data;
      const isRollout = grid.measure === "rollout";
      about.textContent = text.about_heads;

      const best = selectionOf(data, { ...selection, ...TO_BEST });
      const isAtBest = best?.layer === selection.layer && best.head === selection.head;
      toBest.hidden = isAtBest || data.plain || isRollout || (!best && !can(TO_BEST));
      const isUsual =
        selection.kind === "cross" && data.best.cross?.score === null && data.trace.typed !== null;
      toBest.textContent = text[isUsual ? "to_usual" : "to_best"];

      const keys = isRollout ? text.keys_hint_rollout : text.keys_hint;
      keysHint.textContent = canOpenCell ? `${keys} · ${text.cell_hint}` : keys;

      const share = ((data.firstShare ?? 0) * 100).toFixed(0);
      firstShare.hidden = !data.firstShare;
      firstShare.replaceChildren(...fill(text.first_share, { share }));
    },
  };
}
