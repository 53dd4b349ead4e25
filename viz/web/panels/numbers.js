/** The numbers in a heatmap's cells. Plotly's own are grey on red, and shrink without limit. */

import { blend, inkOn, leastWritten, widest } from "#web/base/theme.js";
/** @import {Theme} from "#web/base/theme.js" */
import { axisOf, cellSize } from "#web/panels/labels.js";

const SMALLEST = 9; // pixels

/** A trace to lay over the heatmap, if they can be read. @param {any} heatmap @param {any} layout @param {Theme} theme */
export function numbersOn(
  { text, meta, textfont, xaxis, yaxis, zmin, zmax, colorscale },
  layout,
  theme,
) {
  /** @type {string[]} */ const texts = text.flat();
  const [width, height] = [xaxis, yaxis].map((name) => cellSize(layout, axisOf(layout, name)));
  const across = (100 * (width - 4)) / widest(theme, texts, 100);
  const size = Math.min(textfont?.size ?? theme.size, across, height / 1.15);
  if (size < (theme.isInHall ? theme.smallest : SMALLEST)) return [];
  const scale = colorscale?.map((/** @type {string[]} */ stop) => stop[1]) ?? theme.scale;
  /** @type {number[]} A cell that holds a word has its value beside it. */
  const values = meta?.values?.flat() ?? texts.map((each) => Number(each.replace("−", "-")));
  const color = values.map((value) => inkOn(blend(scale, (value - zmin) / (zmax - zmin))));
  const x = texts.map((_, at) => at % text[0].length);
  const y = texts.map((_, at) => Math.floor(at / text[0].length));
  const least = colorscale || meta?.values ? -Infinity : leastWritten(theme, text);
  const kept = texts.map((each, at) => (values[at] < least ? "" : each));
  const written = { mode: "text", text: kept, textfont: { size, color }, hoverinfo: "skip" };
  return [{ type: "scatter", xaxis, yaxis, x, y, ...written }];
}
