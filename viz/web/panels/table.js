/** A table that sorts by any column, and whose rows open something. */

/** @import {Context, Panel, Part} from "./renderer.js" */
import { html } from "#web/base/dom.js";

/** @typedef {[string, number | null]} Cell Its text, and what it sorts by. */

const NAMING_COLUMNS = 3; // these sort upwards first, and have no bar behind them

/**
 * @param {Context} context @param {Panel} panel
 * @returns {Part}
 */
export function createTable(context, panel) {
  const [head, body] = [html("tr"), html("tbody")];
  const table = html("table", {}, html("thead", {}, head), body);
  const element = html("div", { class: "hs-table" }, table);
  let [sortedBy, direction, waits] = [panel.sorted_by, -1, false];
  /** @type {number[]} */ let order = [];

  function drawHead() {
    head.replaceChildren(
      ...panel.columns.map((/** @type {string[]} */ [name, about], /** @type {number} */ at) => {
        const button = html("button", {}, name, html("small", {}, about));
        button.addEventListener("click", () => {
          direction = at === sortedBy ? -direction : at < NAMING_COLUMNS ? 1 : -1;
          sortedBy = at;
          drawRows();
        });
        return html("th", { scope: "col" }, button);
      }),
    );
  }

  function drawRows() {
    /** @type {Cell[][]} */ const rows = panel.rows;
    [...head.children].forEach((cell, at) => {
      cell.ariaSort = at !== sortedBy || waits ? null : direction > 0 ? "ascending" : "descending";
    });
    const largest = rows[0].map((_, at) => Math.max(1e-9, ...rows.map((row) => row[at][1] ?? 0)));
    const rank = (/** @type {number} */ row) =>
      direction * (rows[row][sortedBy][1] ?? direction * 1e9);
    if (!waits) order = [...rows.keys()].sort((a, b) => rank(a) - rank(b));
    const focused = body.querySelector("tr:focus-within")?.getAttribute("data-row");
    body.replaceChildren(
      ...order.map((index) => {
        const cells = rows[index].map(([text, value], at) => {
          const share = at < NAMING_COLUMNS ? 0 : Math.max(0, value ?? 0) / largest[at];
          const content = at ? text : html("button", {}, text);
          return html("td", { style: `--share: ${share * 100}%` }, content);
        });
        const row = html("tr", { "data-row": index, "data-once": "" }, ...cells);
        row.classList.toggle("hs-inert", context.can?.(panel.opens[index]) === false);
        row.addEventListener("click", () => context.onAsk(panel.opens[index]));
        return row;
      }),
    );
    if (focused) body.querySelector(`[data-row="${focused}"]`)?.querySelector("button")?.focus();
  }

  body.addEventListener("pointerleave", () => {
    if (!waits) return;
    waits = false;
    drawRows();
  });
  element.addEventListener("hs-placed", () => panel.asks && context.onAsk(panel.asks));
  return {
    element,
    draw(next) {
      const isNewHead = !head.firstChild || `${panel.columns}` !== `${next.columns}`;
      // Rows do not move from under the pointer: the new order waits until it has left them.
      waits = body.matches(":hover") && next.rows.length === order.length;
      if (isNewHead || next.sorted_by !== panel.sorted_by)
        [sortedBy, direction] = [next.sorted_by, -1];
      panel = next;
      element.classList.toggle("hs-of-words", panel.of_words);
      if (isNewHead) drawHead();
      drawRows();
      element.ariaBusy = `${Boolean(panel.asks)}`;
    },
  };
}
