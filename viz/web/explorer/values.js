/** What Plotly is too slow for: the numbers in the cells, and the first frame of another head. */

/** @import {Window} from "./axes.js" */
/** @import {State} from "./state.js" */
import { place } from "#web/base/dom.js";
import { inkOn, leastWritten, shadeOf } from "#web/base/theme.js";

/**
 * @typedef {ReturnType<typeof import("./axes.js").fitAxes>} Fit
 */

export const LEFT_OUT = [176, 180, 188];
const [NARROWEST_CELL, ROOMY_CELL] = [2.5, 2.8]; // widths, in the numbers' font size
const THINNEST = 3; // pixels; cells that are thinner than one are gathered into blocks this thick

/** @param {Pick<State, "matrix" | "theme" | "top" | "selection">} state @param {number} query @param {number} key */
export function shadeAt({ matrix, theme, top, selection }, query, key) {
  return selection.skip_first && !key ? LEFT_OUT : shadeOf(theme, matrix[query][key] / top);
}

/** None if they would be too small to read. @param {State} state @param {Fit} fit @param {Window} inView */
function valuesOf(state, fit, { rows, columns }) {
  const { grid, matrix, theme } = state;
  const smallest = Math.max(10, theme.smallest * 0.99);
  const largest = Math.min(theme.size * 1.05, fit.cellHeight / 1.35);
  const size = Math.min(largest, Math.max(fit.cellWidth / ROOMY_CELL, smallest));
  if (size < smallest || fit.cellWidth < size * NARROWEST_CELL) return { size, cells: [] };
  // In tight cells a row of "0.00" would run together.
  const isTight = size < theme.size;
  const least = Math.max(leastWritten(theme, matrix), isTight ? 0.005 : 0);
  const cells = [];
  for (let y = rows[0] + 0.5; y < rows[1]; y++) {
    for (let x = columns[0] + 0.5; x < Math.min(columns[1], grid.visibleKeys[y]); x++) {
      if (matrix[y][x] < least) continue;
      const colour = inkOn(shadeAt(state, y, x));
      cells.push({ x, y, colour, text: matrix[y][x].toFixed(2) });
    }
  }
  return { size, cells };
}

/** For the screen. @param {HTMLCanvasElement} canvas @param {State} state @param {Fit} fit @param {Window} inView */
export function paintValues(canvas, state, fit, inView, withCells = false) {
  const { size, cells } = valuesOf(state, fit, inView);
  const [width, height] = [inView.columns, inView.rows].map(([from, to]) => to - from);
  const box = { width: width * fit.cellWidth, height: height * fit.cellHeight };
  place(canvas, { left: fit.margin.l, top: fit.margin.t, ...box });
  canvas.width = Math.round(box.width * devicePixelRatio);
  canvas.height = Math.round(box.height * devicePixelRatio);
  canvas.textContent = cells.map((cell) => cell.text).join(" "); // for screen readers
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  if (fit.cellWidth < 1) paintPeaks(pen, state, fit, inView);
  else if (withCells) paintCells(pen, state, fit, inView);
  const font = `${size}px ${state.theme.family}`;
  Object.assign(pen, { font, textAlign: "center", textBaseline: "middle" });
  for (const { x, y, colour, text } of cells) {
    pen.fillStyle = colour;
    const [left, top] = [x - inView.columns[0], y - inView.rows[0]];
    pen.fillText(text, left * fit.cellWidth, top * fit.cellHeight);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {State} state @param {Fit} fit @param {Window} inView */
function paintCells(pen, state, { cellWidth, cellHeight, gap }, inView) {
  const [[top, bottom], [left, right]] = [inView.rows, inView.columns];
  const image = new ImageData(right - left, bottom - top);
  for (let y = 0; y < image.height; y++) {
    const query = y + top + 0.5;
    for (let x = 0; x < Math.min(image.width, state.grid.visibleKeys[query] - left - 0.5); x++) {
      const at = (y * image.width + x) * 4;
      image.data.set(shadeAt(state, query, x + left + 0.5), at);
      image.data[at + 3] = 255;
    }
  }
  const small = new OffscreenCanvas(image.width, image.height);
  small.getContext("2d")?.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  const [width, height] = [image.width * cellWidth, image.height * cellHeight];
  pen.drawImage(small, 0, 0, width, height);
  for (let x = 1; gap && x < image.width; x++) pen.clearRect(x * cellWidth - 0.5, 0, gap, height);
  for (let y = 1; gap && y < image.height; y++) pen.clearRect(0, y * cellHeight - 0.5, width, gap);
}

/** Each block has the largest weight that it covers, or a peak could fall between two pixels.
 * @param {CanvasRenderingContext2D} pen @param {State} state @param {Fit} fit @param {Window} inView */
function paintPeaks(pen, state, { cellWidth, cellHeight }, inView) {
  const [[top, bottom], [left, right]] = [inView.rows, inView.columns].map((edges) =>
    edges.map((edge) => edge + 0.5),
  );
  const [across, down] = [cellWidth, cellHeight].map((cell) => Math.ceil(THINNEST / cell));
  for (let y = top; y < bottom; y += down) {
    const rows = state.matrix.slice(y, Math.min(y + down, bottom));
    const end = Math.min(right, state.grid.visibleKeys[y + rows.length - 1]);
    for (let x = Math.max(left, state.selection.skip_first ? 1 : 0); x < end; x += across) {
      const peaks = rows.map((row) => Math.max(...row.subarray(x, Math.min(x + across, end))));
      pen.fillStyle = `rgb(${shadeOf(state.theme, Math.max(...peaks) / state.top)})`;
      const corner = [(x - left) * cellWidth, (y - top) * cellHeight].map(Math.floor);
      pen.fillRect(corner[0], corner[1], across * cellWidth + 1, down * cellHeight + 1);
    }
  }
}

/** For a saved picture, where they must be part of the figure. @param {State} state @param {Fit} fit @param {Window} inView */
export function valuesTrace(state, fit, inView) {
  const { size, cells } = valuesOf(state, fit, inView);
  const all = (/** @type {keyof (typeof cells)[0]} */ name) => cells.map((cell) => cell[name]);
  const textfont = { size, color: all("colour") };
  return { type: "scatter", mode: "text", x: all("x"), y: all("y"), text: all("text"), textfont };
}
