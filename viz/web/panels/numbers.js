/** The numbers and words in a heatmap's cells. Plotly's own are grey on red, and shrink without limit. */

import { sumOf } from "#web/base/sums.js";
import { blend, inkOn, leastWritten, widest } from "#web/base/theme.js";
/** @import {Theme} from "#web/base/theme.js" */
/** @import {Figure} from "./labels.js" */
import { axisOf, blocksOf, cellSize, lengthOf } from "#web/panels/labels.js";

const [SMALLEST, SMALLEST_WORD, PADDING] = [9, 11, 4]; // pixels
const LEAST_SHORTENED = 0.095; // where there is only room for ".96", smaller weights are left out
const GLIMPSE = 0.3; // of a column, to show that the table goes on

/** @param {any} trace */
export const isWritten = (trace) => trace.type === "heatmap" && Boolean(trace.text);

/** A cell that holds a word has its value beside it. @param {any} heatmap */
const hasWords = (heatmap) => Boolean(heatmap.meta?.values);

/** A trace to lay over the heatmap, if they can be read. @param {any} heatmap @param {any} layout @param {Theme} theme */
export function numbersOn(heatmap, layout, theme) {
  const { text, meta, xaxis, yaxis, zmin, zmax, colorscale } = heatmap;
  const fitted = fitCells(heatmap, layout, theme);
  if (!fitted) return [];
  const { texts, size, isShortened } = fitted;
  const scale = colorscale?.map((/** @type {string[]} */ stop) => stop[1]) ?? theme.scale;
  /** @type {number[]} */
  const values = meta?.values?.flat() ?? texts.map((each) => Number(each.replace("−", "-")));
  const color = values.map((value) => inkOn(blend(scale, (value - zmin) / (zmax - zmin))));
  const x = texts.map((_, at) => at % text[0].length);
  const y = texts.map((_, at) => Math.floor(at / text[0].length));
  const leastWeight = isShortened ? LEAST_SHORTENED : leastWritten(theme, text);
  const least = colorscale || hasWords(heatmap) ? -Infinity : leastWeight;
  const kept = texts.map((each, at) => (values[at] < least ? "" : each));
  const written = { mode: "text", text: kept, textfont: { size, color }, hoverinfo: "skip" };
  return [{ type: "scatter", xaxis, yaxis, x, y, ...written }];
}

/** The texts of the columns in sight, and their font size. Null if that is too small.
 * @param {any} heatmap @param {any} layout @param {Theme} theme */
function fitCells(heatmap, layout, theme) {
  const [x, y] = [heatmap.xaxis, heatmap.yaxis].map((name) => axisOf(layout, name));
  /** @type {string[]} */
  const whole = heatmap.text.flatMap((/** @type {string[]} */ row) =>
    row.map((each, column) => (x.range[0] < column && column < x.range[1] ? each : "")),
  );
  const shortened = whole.map((each) => each.replace(/^(−?)0\./, "$1.").replace(/^1\.0+$/, "1"));
  for (const texts of hasWords(heatmap) ? [whole] : [whole, shortened]) {
    const across = (100 * (cellSize(layout, x) - PADDING)) / widest(theme, texts, 100);
    const size = Math.min(heatmap.textfont?.size ?? theme.size, across, cellSize(layout, y) / 1.15);
    if (size >= (theme.isInHall ? theme.smallest : SMALLEST))
      return { texts, size, isShortened: texts === shortened };
  }
  return null;
}

/** 0 if its texts fit, 1 if they must be shortened, and 2 if they have no room.
 * @param {any} trace @param {any} layout @param {Theme} theme */
function lossIn(trace, layout, theme) {
  if (!isWritten(trace)) return 0;
  const fitted = fitCells(trace, layout, theme);
  return fitted ? Number(fitted.isShortened) : 2;
}

/** How much of its cells' texts a figure loses; 0 if nothing. @param {Figure} figure @param {Theme} theme */
export const crowding = ({ data, layout }, theme) =>
  sumOf(data.map((trace) => lossIn(trace, layout, theme)));

/** A copy of the figure in which crowded heatmaps have more room. Numbers take the place of their
 * colour bar. Words keep only as many columns as fit.
 * @param {Figure} figure @param {Figure} fitted The same, laid out. @param {Theme} theme */
export function withRoomInCells(figure, fitted, theme) {
  /** @type {Figure} */ const { data, layout } = structuredClone(figure);
  for (const heatmap of data.filter((trace) => lossIn(trace, fitted.layout, theme))) {
    if (!hasWords(heatmap)) {
      Object.assign(heatmap, { showscale: false, colorbar: undefined });
      continue;
    }
    const [first, last] = columnsThatFit(heatmap, fitted.layout, theme);
    const own = axisOf(figure.layout, heatmap.xaxis);
    for (const { x } of blocksOf(layout)) {
      const hasSameColumns = `${x.domain}` === `${own.domain}` && `${x.range}` === `${own.range}`;
      if (hasSameColumns) narrow(x, first, last);
    }
  }
  return { data, layout };
}

/** The first and the last. They reach the column at `tick0`, or else the end of the rows.
 * @param {any} heatmap @param {any} layout @param {Theme} theme */
function columnsThatFit({ text, xaxis }, layout, theme) {
  const x = axisOf(layout, xaxis);
  const [size, columns] = [Math.max(theme.smallest, SMALLEST_WORD), text[0].length];
  for (let count = columns - 1; ; count--) {
    const first = Math.max(0, (x.tick0 ?? columns - 1) + 1 - count);
    const words = text.flatMap((/** @type {string[]} */ row) => row.slice(first, first + count));
    const needed = (widest(theme, words, size) + PADDING) * (count + 2 * GLIMPSE);
    if (count <= 1 || needed <= lengthOf(layout, x)) return [first, first + Math.max(count, 1) - 1];
  }
}

/** @param {any} x @param {number} first @param {number} last */
function narrow(x, first, last) {
  x.range = [
    Math.max(x.range[0], first - 0.5 - GLIMPSE),
    Math.min(x.range[1], last + 0.5 + GLIMPSE),
  ];
  if (!x.ticktext) return;
  [x.tickvals, x.ticktext] = [x.tickvals, x.ticktext].map((all) => all.slice(first, last + 1));
  x.tick0 -= first;
}
