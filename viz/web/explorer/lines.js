/** Left to right: the queries, lines from one of them, the keys, and a column for each head. */

/** @import {Attributes} from "#web/base/dom.js" */
/** @import {State} from "./state.js" */
import { shorten, svg } from "#web/base/dom.js";
import { inkOn, shadeOf, widest } from "#web/base/theme.js";

/**
 * @typedef {{query: number, queries: number[], keys: number[], byHead: Float64Array[]}} Shown
 * @typedef {ReturnType<typeof layOut>} Layout
 */

const LONGEST_LABEL = 10;
const LONGEST_NOTE = 16;
const HEADINGS = 2.8; // their height, in font sizes
const [SHORTEST_LINES, USUAL_LINES] = [2, 4.5]; // in font sizes
const SMALLEST_PERCENT = 9; // pixels

/** @param {State["theme"]} theme @param {HTMLElement} area */
export function rowsThatFit(theme, area) {
  return Math.max(1, Math.floor((area.clientHeight / theme.size - HEADINGS) / 1.05));
}

/** @param {State} state @param {HTMLElement} area @param {Shown} shown */
export function drawLines(state, area, shown) {
  const layout = layOut(state, area, shown);
  const { font, headingY, queriesEnd, keysStart } = layout;
  const { text } = state.data;
  const heads = state.grid.measure === "rollout" ? "%" : text.focus_heads;
  const ending = (/** @type {string} */ style) => ({ "text-anchor": "end", class: style });
  return [
    write(queriesEnd, headingY, font, text.focus_query, ending("hs-query")),
    write(keysStart, headingY, font, text.focus_key, { class: "hs-key" }),
    write(area.clientWidth - 2, font * 0.6, state.theme.size * 0.85, heads, ending("hs-faint")),
    ...queryLabels(shown, layout),
    ...keysAndLines(state, shown, layout),
    ...shown.byHead.map((_, index) => headColumn(state, shown, layout, index)),
    ...headNumbers(state, layout),
    ...chosenFrame(state, shown, layout),
  ];
}

/** @param {State} state @param {HTMLElement} area @param {Shown} shown */
function layOut({ data, grid, selection, theme }, area, { queries, keys }) {
  const top = theme.size * HEADINGS;
  const rows = Math.max(keys.length, queries.length);
  const step = Math.min((area.clientHeight - top - 2) / rows, theme.size * 3.4);
  const font = Math.min(theme.size * 0.95, step * 0.75);
  const centredRows = (/** @type {number[]} */ list) =>
    list.map((_, place) => top + step * ((rows - list.length) / 2 + place + 0.5));

  // A query is named by the token read, but for alignment by the one predicted.
  const predicted = selection.kind === "cross" ? grid.predicted : null;
  const queryTexts = queries.map(
    (query) =>
      (predicted ? "→ " : "") + shorten((predicted ?? grid.queries)[query].text, LONGEST_LABEL),
  );
  // Where keys are left out, a position tells repeated ones apart.
  const keyTexts = keys.map(
    (key) =>
      (keys.length < grid.keys.length ? `${key} ` : "") +
      shorten(grid.keys[key].text, LONGEST_LABEL),
  );
  const notes = keys.map((key) =>
    step > font * 2.2 ? shorten(grid.keys[key].note, LONGEST_NOTE) : "",
  );

  const queriesEnd = widest(theme, [data.text.focus_query, ...queryTexts], font) + 2;
  const keysWidth =
    Math.max(font * 2, widest(theme, keyTexts, font), widest(theme, notes, font * 0.78)) + 6;
  // The lines give up some of their length before the heads' columns get narrower than a number.
  const spare = area.clientWidth - queriesEnd - keysWidth;
  const forCells = Math.max(
    spare - theme.size * USUAL_LINES,
    Math.min(spare - theme.size * SHORTEST_LINES, theme.size * 1.1 * grid.heads),
  );
  const cell = Math.max(4, Math.min(theme.size * 1.7, forCells / grid.heads));
  const cellsStart = area.clientWidth - cell * grid.heads - 2;
  const across = { cell, cellsStart, queriesEnd, keysStart: cellsStart - keysWidth };
  const down = {
    step,
    headingY: top - font,
    queryY: centredRows(queries),
    keyY: centredRows(keys),
  };
  return { font, queryTexts, keyTexts, notes, ...across, ...down };
}

/** @param {Shown} shown @param {Layout} layout */
function queryLabels({ query, queries }, { font, step, queriesEnd, queryTexts, queryY }) {
  return queries.map((each, place) => {
    const y = queryY[place];
    const target = { y: y - step / 2, width: queriesEnd + 8, height: step, fill: "transparent" };
    const label = write(queriesEnd, y, font, queryTexts[place], { "text-anchor": "end" });
    const style = each === query ? "hs-query" : "hs-faint";
    return svg("g", { "data-query": each, class: style }, svg("rect", target), label);
  });
}

/** @param {State} state @param {Shown} shown @param {Layout} layout */
function keysAndLines({ grid, matrix }, { query, queries, keys }, layout) {
  const { font, keysStart, keyTexts, notes, keyY } = layout;
  const [fromX, fromY] = [layout.queriesEnd + 8, layout.queryY[queries.indexOf(query)]];
  const middle = (fromX + keysStart) / 2;
  return keys.flatMap((key, place) => {
    const [y, weight, note] = [keyY[place], matrix[query][key], notes[place]];
    if (key >= grid.visibleKeys[query]) {
      return [write(keysStart, y, font, keyTexts[place], { class: "hs-masked" })];
    }
    return [
      svg("path", {
        class: "hs-line",
        d: `M${fromX} ${fromY}C${middle} ${fromY} ${middle} ${y} ${keysStart - 8} ${y}`,
        "data-weight": weight,
        "stroke-width": 0.6 + weight * font * 0.6,
        opacity: Math.min(1, 0.15 + weight * 2),
      }),
      write(keysStart, note ? y - font * 0.45 : y, font, keyTexts[place]),
      write(keysStart, y + font * 0.6, font * 0.78, note, { class: "hs-faint" }),
    ];
  });
}

/** @param {State} state @param {Shown} shown @param {Layout} layout @param {number} index */
function headColumn({ grid, theme }, { query, keys, byHead }, layout, index) {
  const { step, cell, keyY } = layout;
  const x = layout.cellsStart + cell * index;
  const font = Math.min(layout.font * 0.85, cell * 0.56);
  const centred = { "text-anchor": "middle" };
  const cells = keys.flatMap((key, place) => {
    const [y, weight] = [keyY[place] - step / 2, byHead[index][key]];
    if (key >= grid.visibleKeys[query]) {
      const d = `M${x + 2} ${y + step - 3}l${cell - 5} ${5 - step}`;
      return [svg("path", { class: "hs-slash", d })];
    }
    const shade = shadeOf(theme, weight);
    const percent = font >= SMALLEST_PERCENT && weight >= 0.05 ? (weight * 100).toFixed(0) : "";
    const box = { x, y, width: cell - 1, height: step - 1, fill: `rgb(${shade})` };
    const ink = { ...centred, fill: inkOn(shade) };
    const label = write(x + cell / 2 - 0.5, keyY[place], font, percent, ink);
    return [svg("rect", { ...box, "data-weight": weight }), label];
  });
  const [y, bottom] = [layout.headingY - font, keyY[keys.length - 1] + step / 2];
  const target = svg("rect", { x, y, width: cell, height: bottom - y, fill: "transparent" });
  return svg("g", { "data-head": index + 1 }, target, ...cells);
}

/** The chosen head's, and as many others as fit in a size that can be read.
 * @param {State} state @param {Layout} layout */
function headNumbers({ grid, selection, theme }, { font, cell, cellsStart, headingY }) {
  if (grid.heads === 1) return [];
  const size = Math.max(theme.smallest, Math.min(font * 0.85, cell * 0.56));
  const width = widest(theme, [`${grid.heads}`], size);
  const every = Math.ceil((width + 1) / cell);
  const chosen = selection.head === "mean" ? 1 : selection.head;
  const lastX = cellsStart + cell * grid.heads + 2 - width / 2;
  const style = { "text-anchor": "middle", class: "hs-inert hs-head-number" };
  return Array.from({ length: grid.heads }, (_, index) => index + 1)
    .filter((head) => (head - chosen) % every === 0)
    .map((head) => {
      const x = Math.min(cellsStart + cell * (head - 0.5), lastX);
      return write(x, headingY, size, `${head}`, style);
    });
}

/** @param {State} state @param {Shown} shown @param {Layout} layout */
function chosenFrame({ selection: { head } }, { keys }, { step, cell, cellsStart, keyY }) {
  if (head === "mean") return [];
  const [x, y] = [cellsStart + cell * (head - 1) - 1, keyY[0] - step / 2 - 1];
  const height = step * keys.length + 1;
  return [svg("rect", { class: "hs-chosen", x, y, width: cell + 1, height })];
}

/**
 * @param {number} x @param {number} y @param {number} size @param {string} text
 * @param {Attributes} more
 */
function write(x, y, size, text, more = {}) {
  return svg("text", { x, y, "font-size": size, ...more }, text);
}
