/**
 * The three calls that the renderer makes to Plotly, for the figures that Headscope has. It is a
 * two-hundredth of Plotly's size and starts at once, so exports and notebooks' outputs carry it.
 */

import { svg } from "#web/base/dom.js";
/** @import {Figure} from "./figure.js" */
/** @import {Options} from "./scales.js" */
import { drawingOf, figureOf } from "#web/plot/figure.js";
import { LINE, linesOf, widthOf, write } from "#web/plot/markup.js";
import { formatted, holds, numeral } from "#web/plot/scales.js";
import { edgesOf, pointsOf } from "#web/plot/traces.js";

/**
 * @typedef {HTMLElement & {data: Options[], layout: Options, figure: Figure, on: Function, onZoom?: Function}} Plot
 * @typedef {Figure["blocks"][number]} Block
 */

const [NEAR, SLIP] = [20, 8]; // pixels

/** @param {Plot} plot @param {Options[]} data @param {Options} layout */
export function react(plot, data, layout) {
  if (!plot.on) listen(plot);
  Object.assign(plot, { data, layout, figure: figureOf(data, layout) });
  plot.replaceChildren(drawingOf(plot.figure));
}

/** @param {Plot} plot */
export const purge = (plot) => plot.replaceChildren();

/** Puts an image in place of each heatmap's canvas. @param {Element} drawn */
export function canvasesToImages(drawn) {
  for (const holder of drawn.querySelectorAll("foreignObject.hm")) {
    const box = Object.fromEntries([...holder.attributes].map(({ name, value }) => [name, value]));
    const href = /** @type {HTMLCanvasElement} */ (holder.firstChild).toDataURL();
    holder.replaceWith(svg("image", { ...box, href, preserveAspectRatio: "none" }));
  }
}

/** @param {{data: Options[], layout: Options}} figure @param {Options} options */
export async function toImage({ data, layout }, { format, width, height, scale }) {
  const drawing = drawingOf(figureOf(data, layout));
  canvasesToImages(drawing);
  const url = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawing))}`;
  if (format === "svg") return url;
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const canvas = new OffscreenCanvas(width * scale, height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return URL.createObjectURL(await canvas.convertToBlob());
}

/** What a trace's template may name at that pixel, if it has anything there.
 * @param {Options} trace @param {Block} block @param {number} x @param {number} y @returns {Options | undefined} */
function factsAt(trace, block, x, y) {
  const named = ["text", "hovertext", "customdata"];
  if (trace.type === "heatmap") {
    const { across, down } = edgesOf(trace);
    const share = (/** @type {number} */ at, /** @type {number[]} */ [from, to]) =>
      (at - from) / (to - from);
    const column = Math.floor(share(block.x.value(x), across) * trace.z[0].length);
    const row = Math.floor(share(block.y.value(y), down) * trace.z.length);
    if (!Number.isFinite(trace.z[row]?.[column])) return;
    const held = ["z", ...named].map((name) => [name, trace[name]?.[row]?.[column]]);
    return { x: (trace.x0 ?? 0) + column, y: row, ...Object.fromEntries(held) };
  }
  const isBar = trace.type === "bar";
  const distances = pointsOf(trace, block).map((point) =>
    point ? Math.hypot(isBar ? 0 : point[0] - x, point[1] - y) : NEAR,
  );
  const at = distances.indexOf(Math.min(...distances));
  if (distances[at] >= NEAR) return;
  return Object.fromEntries(["x", "y", ...named].map((name) => [name, trace[name]?.[at]]));
}

/** @param {Figure} figure @param {Block} block @param {number} x @param {number} y */
function tooltipAt({ font, layout }, block, x, y) {
  const asked = block.traces.filter(({ hoverinfo }) => !/skip|none/.test(hoverinfo)).reverse();
  const found = asked.map((trace) => factsAt(trace, block, x, y));
  const at = found.findIndex(Boolean);
  if (at < 0) return [];
  /** @type {string} */ const template = asked[at].hovertemplate ?? "%{x}, %{y}";
  const text = template
    .replace(/<extra>.*/, "")
    .replace(/%\{(\w+)(?::([^}]+))?\}/g, (_, name, format) => {
      const value = found[at]?.[name];
      if (format) return formatted(value, format);
      const alias = /** @type {Options} */ (block)[name]?.axis.labelalias?.[value];
      return alias ?? (typeof value === "number" ? numeral(value) : value);
    });
  const [width, height] = [widthOf([text], font) + 14, linesOf(text).length * LINE * font.size + 8];
  const left = x + 12 + width < layout.width ? x + 12 : Math.max(0, x - 12 - width);
  const top = y + 12 + height < layout.height ? y + 12 : y - 12 - height;
  const fill = layout.hoverlabel?.bgcolor ?? layout.paper_bgcolor;
  return [
    svg("rect", { x: left, y: top, width, height, rx: 3, fill, stroke: font.color }),
    write(text, left + 7, top + 4, font, { xanchor: "left", yanchor: "top" }),
  ];
}

/** A drag zooms to its box, or slides a wide figure along.
 * @param {Plot} plot @param {Block} block @param {number[]} from @param {number[]} to */
function dragged(plot, block, from, to) {
  const { layout } = plot;
  if (plot.figure.layout.dragmode === "pan") {
    const by = (from[0] - to[0]) / block.x.unit;
    const range = block.x.axis.range.map((/** @type {number} */ end) => end + by);
    for (const { name } of plot.figure.blocks) layout[`xaxis${name}`].range = range;
    return react(plot, plot.data, layout);
  }
  /** @type {const} */ (["x", "y"]).forEach((side, at) => {
    const { axis, low, high, value } = block[side];
    if (axis.fixedrange || Math.abs(from[at] - to[at]) < SLIP) return;
    const ends = [from[at], to[at]].map((pixel) => value(Math.max(low, Math.min(high, pixel))));
    const way = axis.range[1] - axis.range[0];
    layout[`${side}axis${block.name}`].range = ends.sort((a, b) => (a - b) * way);
  });
  if (plot.onZoom) plot.onZoom();
  else react(plot, plot.data, layout);
}

/** @param {Plot} plot */
function listen(plot) {
  plot.on = (/** @type {string} */ _, /** @type {Function} */ onZoom) =>
    Object.assign(plot, { onZoom });
  const over = svg("svg", { class: "hs-over" });
  /** @type {{block: Block, from: number[]} | null} */ let press = null;
  let isDragging = false;
  /** @param {PointerEvent} event */
  function under(event) {
    const box = plot.getBoundingClientRect();
    const [x, y] = [event.x - box.left, event.y - box.top];
    return { x, y, block: plot.figure.blocks.find((each) => holds(each.x, x) && holds(each.y, y)) };
  }
  plot.addEventListener("pointerdown", (event) => {
    const { x, y, block } = under(event);
    const isFree = block && !block.x.axis.fixedrange && plot.figure.layout.dragmode;
    [press, isDragging] = [isFree && !event.button ? { block, from: [x, y] } : null, false];
  });
  plot.addEventListener("pointermove", (event) => {
    const { x, y, block } = under(event);
    if (!over.isConnected) plot.append(over);
    if (!event.buttons) press = null;
    if (!press || (!isDragging && Math.hypot(x - press.from[0], y - press.from[1]) < SLIP))
      return over.replaceChildren(...(block ? tooltipAt(plot.figure, block, x, y) : []));
    isDragging = true;
    plot.setPointerCapture(event.pointerId);
    if (plot.figure.layout.dragmode === "pan")
      return dragged(plot, press.block, press.from, [x, y]);
    const d = `M${press.from}H${x}V${y}H${press.from[0]}Z`;
    over.replaceChildren(svg("path", { d, fill: "#8884", stroke: plot.figure.font.color }));
  });
  plot.addEventListener("pointerup", (event) => {
    const { x, y } = under(event);
    if (press && isDragging) dragged(plot, press.block, press.from, [x, y]);
    over.replaceChildren();
  });
  plot.addEventListener("pointerleave", () => over.replaceChildren());
  plot.addEventListener("click", (event) => isDragging && event.stopImmediatePropagation(), true);
}
