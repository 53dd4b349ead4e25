/** The panel about one query: which of its keys to show, and what pointing at them does. */

import { fill, html, shorten, svg } from "#web/base/dom.js";
/** @import {State} from "./state.js" */
import { rowName } from "#web/explorer/axes.js";
import { rowOf } from "#web/explorer/data.js";
import { drawLines, rowsThatFit } from "#web/explorer/lines.js";

/**
 * @param {(query: number | null) => void} onPoint @param {(query: number) => void} onPick
 * @param {(head: number) => void} onPickHead
 */
export function createFocus(onPoint, onPick, onPickHead) {
  const title = html("h3");
  const hint = html("p", { class: "hs-hint" });
  const drawing = svg("svg");
  const area = html("div", { class: "hs-lines" }, drawing);
  const element = html("section", { class: "hs-focus" }, title, area, hint);

  /** @param {Event} event @param {string} name */
  const numberUnder = (event, name) => {
    const value = /** @type {Element} */ (event.target).closest(`[${name}]`)?.getAttribute(name);
    return value ? Number(value) : null;
  };
  area.addEventListener("pointermove", (event) => onPoint(numberUnder(event, "data-query")));
  area.addEventListener("pointerleave", () => onPoint(null));
  area.addEventListener("click", (event) => {
    const [query, head] = [numberUnder(event, "data-query"), numberUnder(event, "data-head")];
    if (query !== null) onPick(query);
    if (head !== null) onPickHead(head);
  });

  return {
    element,
    /** @param {State} state @param {number} query */
    draw(state, query) {
      if (!area.clientHeight) return; // hidden while presenting
      const { data, grid, selection, theme } = state;
      const name = html("b", { class: "hs-query" }, shorten(rowName(grid, query), 30));
      title.replaceChildren(...fill(data.text.focus_title, { query: name }));

      const byHead = Array.from({ length: grid.heads }, (_, index) =>
        rowOf(grid, selection.layer, index + 1, query),
      );
      const room = rowsThatFit(theme, area);
      const keys = strongestKeys(byHead, state.matrix[query], room);
      const counts = { shown: keys.length, count: grid.keys.length };
      const strongest = keys.length < grid.keys.length ? `${data.text.focus_strongest} ` : "";
      const help = data.text[selection.query === null ? "focus_hint" : "focus_held"];
      hint.replaceChildren(...fill(strongest + help, counts));
      const queries = grid.queries.length <= room ? [...grid.queries.keys()] : [query];
      drawing.replaceChildren(...drawLines(state, area, { query, queries, keys, byHead }));
    },
  };
}

/**
 * All keys if there is room, else those with most weight, in the sentence's order.
 * @param {Float64Array[]} byHead @param {Float64Array} chosen @param {number} room
 */
function strongestKeys(byHead, chosen, room) {
  const strength = chosen.map((weight, key) => weight + Math.max(...byHead.map((row) => row[key])));
  const ranked = [...chosen.keys()].sort((a, b) => strength[b] - strength[a]);
  return ranked.slice(0, room).sort((a, b) => a - b);
}
