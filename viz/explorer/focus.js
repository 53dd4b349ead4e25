/** One query: lines to the keys that it reads, and its weights in every head of the layer. */

import { rowName } from "./axes.js";
import { rowOf } from "./data.js";
import { fill, html, shorten, svg, textWidth } from "./dom.js";
import { isLight, shadeOf } from "./theme.js";

/** @typedef {import("./explorer.js").Scene} Scene */

const LONGEST_LABEL = 10;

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
    /** @param {Scene} scene @param {number} query */
    draw(scene, query) {
      const { data, grid, selection, theme } = scene;
      const name = html("b", { class: "hs-query" }, shorten(rowName(grid, query), 30));
      title.replaceChildren(...fill(data.text.focus_title, { query: name }));

      const byHead = Array.from({ length: grid.heads }, (_, index) =>
        rowOf(data, grid, selection.layer, index + 1, query),
      );
      const room = Math.max(
        1,
        Math.floor((area.clientHeight - theme.size * 2.8) / (theme.size * 1.05)),
      );
      const keys = strongestKeys(byHead, scene.matrix[query], room);
      const counts = { shown: keys.length, count: grid.keys.length };
      hint.replaceChildren(
        ...(keys.length < grid.keys.length
          ? [...fill(data.text.focus_strongest, counts), " "]
          : []),
        data.text[selection.query === null ? "focus_hint" : "focus_held"],
      );
      const queries = grid.queries.length <= room ? [...grid.queries.keys()] : [query];
      drawing.replaceChildren(...shapes(scene, area, { query, queries, keys, byHead }));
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

/**
 * @param {Scene} scene @param {HTMLElement} area
 * @param {{query: number, queries: number[], keys: number[], byHead: Float64Array[]}} shown
 */
function shapes({ data, grid, matrix, selection, theme }, area, { query, queries, keys, byHead }) {
  const { clientWidth: width, clientHeight: height } = area;
  const top = theme.size * 2.8;
  const step = Math.min(
    (height - top - 2) / Math.max(keys.length, queries.length),
    theme.size * 3.4,
  );
  const font = Math.min(theme.size * 0.95, step * 0.75);
  const span = step * Math.max(keys.length, queries.length);
  const keyY = (/** @type {number} */ place) =>
    top + (span - step * keys.length) / 2 + step * (place + 0.5);
  const queryY = (/** @type {number} */ place) =>
    top + (span - step * queries.length) / 2 + step * (place + 0.5);

  // In the decoder a query is named by the token read; for alignment, by the one predicted.
  const named = selection.kind === "cross" && grid.predicted ? grid.predicted : grid.queries;
  const prefix = named === grid.predicted ? "→ " : "";
  const queryTexts = queries.map((each) => prefix + shorten(named[each].text, LONGEST_LABEL));
  const keyTexts = keys.map((key) => shorten(grid.keys[key].text, LONGEST_LABEL));
  const hasNotes = step > font * 2.2;
  const notes = keys.map((key) =>
    hasNotes ? shorten(grid.keys[key].note, LONGEST_LABEL + 2) : "",
  );
  const widest = (/** @type {string[]} */ texts, size = font) =>
    Math.max(font * 2.6, ...texts.map((text) => textWidth(text, size, theme.family)));
  const queriesEnd = widest(queryTexts) + 2;
  const keysWidth = Math.max(widest(keyTexts), widest(notes, font * 0.78)) + 10;
  const cell = Math.max(
    4,
    Math.min(theme.size * 1.7, (width - queriesEnd - keysWidth - theme.size * 4.5) / grid.heads),
  );
  const cellsStart = width - cell * grid.heads - 2;
  const keysStart = cellsStart - keysWidth;

  /** @param {number} x @param {number} y @param {string} text @param {import("./dom.js").Attributes} more */
  const write = (x, y, text, more) => svg("text", { x, y, "font-size": font, ...more }, text);
  const headings = [
    write(queriesEnd, top - font, data.text.focus_query, {
      class: "hs-query",
      "text-anchor": "end",
    }),
    write(keysStart + 4, top - font, data.text.focus_key, { class: "hs-key" }),
    write(width - 2, font * 0.6, data.text.focus_heads, {
      class: "hs-faint",
      "text-anchor": "end",
      "font-size": theme.size * 0.85,
    }),
  ];

  const queryLabels = queries.map((each, place) =>
    svg(
      "g",
      { "data-query": each, class: each === query ? "hs-query" : "hs-faint" },
      svg("rect", {
        y: queryY(place) - step / 2,
        width: queriesEnd + 8,
        height: step,
        fill: "transparent",
      }),
      write(queriesEnd, queryY(place), queryTexts[place], { "text-anchor": "end" }),
    ),
  );

  const [fromX, fromY] = [queriesEnd + 6, queryY(queries.indexOf(query))];
  const middle = (fromX + keysStart) / 2;
  const keyRows = keys.flatMap((key, place) => {
    const [y, weight, note] = [keyY(place), matrix[query][key], notes[place]];
    const masked = key >= grid.visibleKeys[query];
    const line = svg("path", {
      class: "hs-line",
      d: `M${fromX} ${fromY}C${middle} ${fromY} ${middle} ${y} ${keysStart - 2} ${y}`,
      "data-key": key,
      "data-weight": weight,
      "stroke-width": 0.6 + weight * Math.min(theme.size * 0.6, step * 0.6),
      opacity: Math.min(1, 0.15 + weight * 2),
    });
    return [
      ...(masked ? [] : [line]),
      write(keysStart + 4, note ? y - font * 0.45 : y, keyTexts[place], {
        class: masked ? "hs-masked" : "",
      }),
      write(keysStart + 4, y + font * 0.6, note, { class: "hs-faint", "font-size": font * 0.78 }),
    ];
  });

  const centred = { "text-anchor": "middle", "font-size": Math.min(font * 0.85, cell * 0.56) };
  const headColumns = byHead.map((row, index) => {
    const x = cellsStart + cell * index;
    const chosen = selection.head === index + 1;
    const cells = keys.flatMap((key, place) => {
      const box = { x, y: keyY(place) - step / 2, width: cell - 1, height: step - 1 };
      if (key >= grid.visibleKeys[query]) {
        return [
          svg("path", {
            class: "hs-slash",
            d: `M${x + 2} ${box.y + step - 3}l${cell - 5} ${5 - step}`,
          }),
        ];
      }
      const shade = shadeOf(theme, row[key]);
      const percent = cell >= 16 && row[key] >= 0.05 ? (row[key] * 100).toFixed(0) : "";
      return [
        svg("rect", { ...box, fill: `rgb(${shade})`, "data-weight": row[key] }),
        write(x + cell / 2 - 0.5, keyY(place), percent, {
          ...centred,
          fill: isLight(shade) ? "#111" : "#fff",
        }),
      ];
    });
    const frame = {
      x: x - 1,
      y: keyY(0) - step / 2 - 1,
      width: cell + 1,
      height: step * keys.length + 1,
    };
    return svg(
      "g",
      { "data-head": index + 1 },
      write(x + cell / 2, top - font, `${index + 1}`, {
        ...centred,
        class: chosen ? "" : "hs-faint",
      }),
      ...cells,
      ...(chosen ? [svg("rect", { ...frame, class: "hs-chosen" })] : []),
    );
  });
  return [...headings, ...queryLabels, ...keyRows, ...headColumns];
}
