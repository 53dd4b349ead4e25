/** Plotly draws a heatmap as pixels. For paper and for files, each of its cells is made a bar. */

/** @import {Theme} from "./theme.js" */
import { fromBase64 } from "#web/base/base64.js";
import { colourScale } from "#web/base/theme.js";

const MOST_CELLS = 2048; // more would be a texture, and slow to draw and to open

/** @param {any[]} traces @param {Theme} theme */
export const asVectors = (traces, theme) => traces.map((each) => barsOf(each, theme) ?? each);

/** @param {any} trace @param {Theme} theme */
function barsOf(trace, theme) {
  if (trace.type !== "heatmap" || trace.zmax === undefined || trace.x) return null;
  const rows = rowsOf(trace.z);
  if (!rows || rows.length * rows[0].length > MOST_CELLS) return null;
  if (trace.y && trace.y.length !== rows.length + 1) return null;
  /** @type {number[]} */
  const edges = trace.y ?? Array.from({ length: rows.length + 1 }, (_, row) => row - 0.5);
  const cells = rows
    .flatMap((row, y) => Array.from(row, (value, x) => ({ x, y, value })))
    .filter(({ value }) => Number.isFinite(value));
  const { xaxis, yaxis, x0 = 0, dx = 1, zmin, zmax, colorbar, showscale = true } = trace;
  const width = dx * (trace.xgap ? 0.97 : 1);
  const height = (edges[1] - edges[0]) * (trace.ygap ? 0.97 : 1);
  const colorscale = trace.colorscale ?? colourScale(theme);
  const scale = { colorscale, cmin: zmin, cmax: zmax, colorbar, showscale };
  return {
    ...{ type: "bar", xaxis, yaxis, width, offset: -width / 2, showlegend: false },
    x: cells.map(({ x }) => x0 + x * dx),
    base: cells.map(({ y }) => (edges[y] + edges[y + 1] - height) / 2),
    y: cells.map(() => height),
    marker: { ...scale, color: cells.map(({ value }) => value), line: { width: 0 } },
  };
}

/** Python's are packed. @param {any} z @returns {ArrayLike<number>[] | null} */
function rowsOf(z) {
  if (Array.isArray(z)) return z;
  if (z.dtype !== "f4") return null;
  const bytes = fromBase64(z.bdata);
  const [length, width] = z.shape.split(",").map(Number);
  return Array.from({ length }, (_, row) => new Float32Array(bytes.buffer, 4 * row * width, width));
}
