/** The marks of a heatmap, a scatter and level bars. */

import { html, svg } from "#web/base/dom.js";
import { blend } from "#web/base/theme.js";
/** @import {Font} from "./markup.js" */
/** @import {Block, Options} from "./scales.js" */
import { write } from "#web/plot/markup.js";

const BAR = 0.8; // of a row
/** @type {Record<string, number[]>} In line widths. */
const DASHES = { dot: [1, 1.5], dash: [4, 4] };
/** @type {Record<string, [string, string, number, number]>} A text's anchors, and its pixels from the point. */
const PLACES = {
  "middle right": ["left", "middle", 6, 0],
  "top center": ["center", "bottom", 0, 6],
};
let patterns = 0;

/** An option may be one for all points, or one for each. @param {any} option @param {number} at */
export const atPoint = (option, at) => (Array.isArray(option) ? option[at] : option);

/** @param {Options} line */
export function strokeOf({ color = "none", width = 2, dash = "" } = {}) {
  const dashes = DASHES[dash]?.map((length) => length * Math.max(width, 2)).join() ?? "none";
  return { stroke: color, "stroke-width": width, "stroke-dasharray": dashes };
}

/** The outer edges of a heatmap's cells, as values. @param {Options} trace */
export function edgesOf({ z, x0 = 0, dx = 1, y }) {
  return {
    across: [x0 - dx / 2, x0 + dx * (z[0].length - 0.5)],
    down: y ?? [-0.5, z.length - 0.5],
  };
}

/** One pixel for each cell. @param {Options} trace */
function cellsOf({ z, zmin, zmax, colorscale }) {
  const stops = colorscale.map((/** @type {string[]} */ stop) => stop[1]);
  const shades = Array.from({ length: 256 }, (_, step) => [...blend(stops, step / 255), 255]);
  const image = new ImageData(z[0].length, z.length);
  for (let row = 0; row < image.height; row++) {
    for (let column = 0; column < image.width; column++) {
      const share = ((z[row][column] ?? NaN) - zmin) / (zmax - zmin);
      const shade = shades[Math.round(255 * Math.max(0, Math.min(1, share)))];
      if (shade) image.data.set(shade, 4 * (row * image.width + column));
    }
  }
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** A canvas shows in the same frame, where an image would blink. @param {Options} trace @param {Block} block */
function heatmap(trace, { x, y }) {
  const [cells, { across, down }] = [cellsOf(trace), edgesOf(trace)];
  const [[left, right], [top, bottom]] = [across.map(x.pixel), down.map(y.pixel)];
  const [width, height] = [x.high - x.low, y.high - y.low];
  const sharpness = Math.max(2, devicePixelRatio);
  const canvas = html("canvas", { style: "display:block;width:100%;height:100%" });
  [canvas.width, canvas.height] = [width, height].map((size) => Math.ceil(size * sharpness));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(canvas.width / width, canvas.height / height);
  pen.translate(-x.low, -y.low);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(cells, left, top, right - left, bottom - top);
  const { xgap, ygap } = trace;
  for (let at = 1; xgap && at < cells.width; at++)
    pen.clearRect(left + ((right - left) * at) / cells.width - xgap / 2, y.low, xgap, height);
  for (let at = 1; ygap && at < cells.height; at++)
    pen.clearRect(x.low, top + ((bottom - top) * at) / cells.height - ygap / 2, width, ygap);
  return [svg("foreignObject", { class: "hm", x: x.low, y: y.low, width, height }, canvas)];
}

/** In pixels; null where there is a gap. @param {Options} trace @param {Block} block @returns {(number[] | null)[]} */
export function pointsOf(trace, { x, y }) {
  return trace.y.map((/** @type {number?} */ value, /** @type {number} */ at) =>
    Number.isFinite(value) ? [x.pixel(trace.x[at]), y.pixel(Number(value))] : null,
  );
}

/** @param {Options} trace @param {number[]} point @param {number} at @param {number[]?} before */
export function markerOf({ marker = {}, line }, [x, y], at = 0, before = null) {
  const [size, colour] = [atPoint(marker.size, at) ?? 6, marker.color ?? line?.color];
  const isOpen = marker.symbol?.endsWith("-open");
  const stroke = strokeOf({ color: colour, width: marker.line?.width ?? 1 });
  const look = isOpen ? { ...stroke, fill: "none" } : { fill: colour };
  if (marker.symbol === "line-ns-open")
    return svg("path", { d: `M${x} ${y - size * 0.7}v${size * 1.4}`, ...look });
  if (marker.symbol !== "arrow") return svg("circle", { cx: x, cy: y, r: size / 2, ...look });
  const angle = before ? (Math.atan2(y - before[1], x - before[0]) * 180) / Math.PI : 0;
  const transform = `translate(${x} ${y}) rotate(${angle}) scale(${size})`;
  return svg("path", { d: "M0.1 0L-0.9 0.35V-0.35Z", transform, ...look });
}

/** @param {string} outline @param {Options} pattern */
function hatched(outline, { size, solidity, fgcolor }) {
  const [id, apart] = [`hatch${++patterns}`, size * Math.SQRT1_2];
  const tile = { id, width: apart, height: apart, patternUnits: "userSpaceOnUse" };
  const stripe = svg("rect", { width: apart * solidity, height: apart, fill: fgcolor });
  return [
    svg("pattern", { ...tile, patternTransform: "rotate(45)" }, stripe),
    svg("path", { class: "js-fill", d: outline, fill: `url(#${id})` }),
  ];
}

/** @param {Options} trace @param {Block} block @param {Font} font */
function scatter(trace, block, font) {
  const [points, { mode = "lines", textfont }] = [pointsOf(trace, block), trace];
  const d = points
    .map((point, at) => (point ? `${points[at - 1] ? "L" : "M"}${point}` : ""))
    .join("");
  const drawn = trace.fillpattern ? hatched(d, trace.fillpattern) : [];
  if (mode.includes("lines")) drawn.push(svg("path", { d, fill: "none", ...strokeOf(trace.line) }));
  points.forEach((point, at) => {
    if (point && mode.includes("markers")) drawn.push(markerOf(trace, point, at, points[at - 1]));
    if (!point || !mode.includes("text")) return;
    const own = {
      size: textfont?.size ?? font.size,
      color: atPoint(textfont?.color, at) ?? font.color,
    };
    const [xanchor, yanchor, right, up] = PLACES[atPoint(trace.textposition, at)] ?? [
      "center",
      "middle",
      0,
      0,
    ];
    const [x, y] = [point[0] + right, point[1] - up];
    drawn.push(write(atPoint(trace.text, at), x, y, { ...font, ...own }, { xanchor, yanchor }));
  });
  return drawn;
}

/** @param {Options} trace @param {Block} block @param {Font} font */
function bar(trace, block, font) {
  const [start, height] = [block.x.pixel(0), Math.abs(block.y.unit) * BAR];
  const small = { ...font, size: Math.min(font.size, Math.max(height, 9)) };
  return pointsOf(trace, block).flatMap((point, at) => {
    if (!point || trace.opacity === 0) return [];
    const [end, y] = point;
    const box = {
      x: Math.min(start, end),
      y: y - height / 2,
      width: Math.abs(end - start),
      height,
    };
    const text = write(trace.text?.[at] ?? "", end + 3, y, small, { xanchor: "left" });
    return [svg("rect", { ...box, fill: atPoint(trace.marker?.color, at) }), text];
  });
}

/** @param {Options} trace @param {Block} block */
function cells({ base, width, color, zmin, zmax, colorscale, ...trace }, { x, y }) {
  const stops = colorscale.map((/** @type {string[]} */ stop) => stop[1]);
  return color.map((/** @type {number} */ value, /** @type {number} */ at) => {
    const [left, right] = [trace.x[at] - width / 2, trace.x[at] + width / 2].map(x.pixel);
    const [top, bottom] = [base[at], base[at] + trace.y[at]].map(y.pixel);
    const shade = blend(stops, Math.max(0, Math.min(1, (value - zmin) / (zmax - zmin))));
    const fill = `rgb(${shade.map(Math.round)})`;
    return svg("path", { d: `M${left} ${top}H${right}V${bottom}H${left}Z`, fill });
  });
}

/** @type {Record<string, (trace: Options, block: Block, font: Font) => Element[]>} In the order of drawing. */
export const TRACES = { heatmap, cells, bar, scatter };
