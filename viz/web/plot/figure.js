/** A whole figure as SVG: its blocks, and the shapes, notes and keys around them. */

import { fromBase64 } from "#web/base/base64.js";
import { svg } from "#web/base/dom.js";
/** @import {Font} from "./markup.js" */
/** @import {Block, Options, Scale} from "./scales.js" */
import { LINE, widthOf, write } from "#web/plot/markup.js";
import * as scales from "#web/plot/scales.js";
import { markerOf, strokeOf, TRACES } from "#web/plot/traces.js";

/** @typedef {ReturnType<typeof figureOf>} Figure */

/** @type {Record<string, any>} */
const ARRAYS = {
  f4: Float32Array,
  f8: Float64Array,
  i1: Int8Array,
  i2: Int16Array,
  i4: Int32Array,
};
const SAMPLE = 40; // pixels, of a line in the legend and the gap after it
/** @type {Record<string, number>} */ const ANCHORS = { center: 0.5, right: 1 };
let gradients = 0;

/** Python sends a numpy array in base64. @param {any} value */
function plain(value) {
  if (!value?.bdata) return value;
  const bytes = fromBase64(value.bdata);
  const numbers = [...new ARRAYS[value.dtype](bytes.buffer)];
  const [length, columns] = `${value.shape}`.split(",").map(Number);
  if (!columns) return numbers;
  return Array.from({ length }, (_, row) => numbers.slice(row * columns, (row + 1) * columns));
}

/** @param {Options} given @param {Options} template @returns {Options} */
function traceOf(given, template) {
  const own = Object.fromEntries(Object.entries(given).map(([name, each]) => [name, plain(each)]));
  const { xaxis = "x", yaxis = "y" } = given;
  const trace = { ...template.data?.[given.type]?.[0], ...own, xaxis, yaxis };
  // A heatmap, as base/vectors.js makes it for paper.
  if (trace.base)
    return {
      ...trace,
      ...trace.marker,
      type: "cells",
      zmin: trace.marker.cmin,
      zmax: trace.marker.cmax,
    };
  const numbered = [...(trace.x ?? trace.y ?? []).keys()];
  return trace.type === "heatmap" ? trace : { x: numbered, y: numbered, ...trace };
}

/** @param {Options[]} data @param {Options} own */
export function figureOf(data, own) {
  const template = own.template ?? {};
  const layout = { ...template.layout, ...own };
  const traces = data.map((each) => traceOf(each, template));
  /** @type {Font} */ const font = layout.font;
  const names = Object.keys(own).flatMap((name) => /^xaxis(\d*)$/.exec(name)?.[1] ?? []);

  /** @param {string} side @param {string} name */
  function axisOf(side, name) {
    const axis = {
      domain: [0, 1],
      ...template.layout?.[`${side}axis`],
      ...own[`${side}axis${name}`],
    };
    const drawn = traces.filter((trace) => trace[`${side}axis`] === side + name);
    return {
      ...axis,
      range:
        axis.range ??
        scales.rangeOver(
          axis,
          drawn.flatMap((each) => each[side]),
        ),
    };
  }
  /** @param {Record<string, number>} margin */
  function placed({ l, r, t, b }) {
    const paper = {
      x: scales.scaleOf({ range: [0, 1] }, [l, layout.width - r]),
      y: scales.scaleOf({ range: [0, 1] }, [layout.height - b, t]),
    };
    const blocks = names.map((name) => {
      const [x, y] = /** @type {const} */ (["x", "y"]).map((side) => {
        const axis = axisOf(side, name);
        return scales.scaleOf(axis, axis.domain.map(paper[side].pixel));
      });
      const unit = Math.min(Math.abs(x.unit), Math.abs(y.unit));
      const both = y.axis.scaleanchor ? { x: widened(x, unit), y: widened(y, unit) } : { x, y };
      return { name, ...both, traces: traces.filter(({ xaxis }) => xaxis === `x${name}`) };
    });
    return { paper, blocks };
  }

  const margin = { ...layout.margin };
  const listed = traces.filter(
    (x) => layout.showlegend && x.type === "scatter" && x.showlegend !== false,
  );
  const legend = { x: 1.02, y: 1, ...layout.legend };
  for (const { y } of placed(margin).blocks.filter(({ y }) => y.axis.automargin))
    margin.l = Math.max(margin.l, scales.roomBeside(y, font).all + 2);
  for (const { text, x, xanchor, xshift = 0 } of layout.annotations ?? [])
    if (x === 1 && xanchor === "left")
      margin.r = Math.max(margin.r, xshift + widthOf([text], font));
  if (listed.length && legend.x > 1)
    margin.r +=
      SAMPLE * 1.5 +
      widthOf(
        listed.map((x) => x.name),
        font,
      );
  if (legend.yref === "container") margin.b += font.size * LINE * listed.length;
  if (listed.length && legend.y > 1) margin.t += font.size * LINE * (listed.length + 0.5);
  const { paper, blocks } = placed(margin);
  const visible = blocks.filter(({ x }) => x.axis.visible !== false);
  return { layout, font, legend, listed, paper, blocks: visible };
}

/** About its middle, until a step of 1 is `unit` pixels. @param {Scale} scale @param {number} unit */
function widened({ axis, low, high, unit: own }, unit) {
  const [middle, half] = [(axis.range[0] + axis.range[1]) / 2, (high - low) / unit / 2];
  return scales.scaleOf(
    { ...axis, range: [middle - half, middle + half] },
    own > 0 ? [low, high] : [high, low],
  );
}

/** @param {Figure} figure @param {"x" | "y"} side @param {string} reference @param {number} value */
function pixelOf({ paper, blocks }, side, reference, value) {
  if (reference === "paper") return paper[side].pixel(value);
  const [name, isShare] = reference.slice(1).split(" ");
  const scale = /** @type {Block} */ (blocks.find((each) => each.name === name))[side];
  const [from, to] = scale.axis.domain;
  return isShare ? paper[side].pixel(from + (to - from) * value) : scale.pixel(value);
}

/** What is drawn in it ends at its edges. @param {Block} block @param {Element[]} marks */
function clipped({ x, y }, marks, spare = 0) {
  const [width, height] = [x.high - x.low + 2 * spare, y.high - y.low + 2 * spare];
  const box = { x: x.low - spare, y: y.low - spare, width, height };
  return svg("svg", { ...box, viewBox: Object.values(box).join(" ") }, ...marks);
}

/** @param {Figure} figure @param {Options} shape @param {number} index */
function shapeOf(
  figure,
  { type, xref = "x", yref = "y", line, fillcolor = "none", ...corners },
  index,
) {
  const [x0, x1] = [corners.x0, corners.x1].map((value) => pixelOf(figure, "x", xref, value));
  const [y0, y1] = [corners.y0, corners.y1].map((value) => pixelOf(figure, "y", yref, value));
  const d = type === "line" ? `M${x0} ${y0}L${x1} ${y1}` : `M${x0} ${y0}H${x1}V${y1}H${x0}Z`;
  const path = svg("path", { d, "data-index": index, fill: fillcolor, ...strokeOf(line) });
  const block = figure.blocks.find(({ name }) => xref.split(" ")[0] === `x${name}`);
  return block ? clipped(block, [path], (line?.width ?? 0) / 2) : path;
}

/** @param {Figure} figure @param {Options} note */
function noteOf(
  figure,
  { text, xanchor, yanchor, xshift = 0, yshift = 0, textangle, font, ...at },
) {
  const x = pixelOf(figure, "x", at.xref, at.x) + xshift;
  const y = pixelOf(figure, "y", at.yref, at.y) - yshift;
  const held = textangle ? { angle: textangle, yanchor: "bottom" } : { xanchor, yanchor };
  return write(text, x, y, { ...figure.font, ...font }, held);
}

/** @param {Figure} figure @param {Options} trace */
function colourBarOf({ paper, font, layout }, { colorbar: bar, colorscale, zmin, zmax }) {
  const [id, isLevel] = [`shades${++gradients}`, bar.orientation === "h"];
  const stops = colorscale.map((/** @type {string[]} */ [offset, colour]) =>
    svg("stop", { offset, "stop-color": colour }),
  );
  const x = paper.x.pixel(bar.x) + (bar.xpad ?? 10);
  const y = paper.y.pixel(bar.y ?? 0) + (isLevel ? bar.ypad : 0);
  const ends = isLevel ? [x, x + bar.len] : [y, paper.y.pixel((bar.y ?? 0) + (bar.len ?? 1))];
  const { low, high, pixel } = scales.scaleOf({ range: [zmin, zmax] }, ends);
  /** @type {number[]} */ const values = bar.tickvals ?? scales.roundValues([zmin, zmax], 7);
  const texts = values.map((value) => scales.numeral(bar.tickformat ? +value.toFixed(2) : value));
  const [small, titleFont] = [bar.tickfont, bar.title.font].map((own) => ({ ...font, ...own }));
  const [fill, beyond] = [`url(#${id})`, (isLevel ? y : x) + bar.thickness + 3];
  if (isLevel)
    return [
      svg("linearGradient", { id }, ...stops),
      svg("rect", { x, y, width: bar.len, height: bar.thickness, fill }),
      ...values.map((value, at) =>
        write(texts[at], pixel(value), beyond, small, { yanchor: "top" }),
      ),
      write(bar.title.text, high + 6, y + bar.thickness / 2, titleFont, { xanchor: "left" }),
    ];
  const turned = { angle: -90, yanchor: "top" };
  return [
    svg("linearGradient", { id, x2: 0, y1: 1 }, ...stops),
    svg("rect", { x, y: low, width: bar.thickness, height: high - low, fill }),
    ...values.map((value, at) =>
      write(texts[at], beyond, pixel(value), small, { xanchor: "left" }),
    ),
    write(
      bar.title.text,
      Math.min(beyond + widthOf(texts, small) + 4, layout.width - titleFont.size * LINE),
      (low + high) / 2,
      titleFont,
      turned,
    ),
  ];
}

/** One entry beneath another. @param {Figure} figure */
function legendOf({ layout, paper, legend, listed }) {
  const font = { ...layout.font, ...legend.font };
  const [step, title, names] = [font.size * LINE, legend.title?.text, listed.map((x) => x.name)];
  const width = SAMPLE + widthOf(names, font);
  const x = paper.x.pixel(legend.x) - width * (ANCHORS[legend.xanchor] ?? 0);
  const foot = legend.yref === "container" ? layout.height : paper.y.pixel(legend.y);
  const rise = legend.yanchor === "bottom" ? listed.length * step : 0;
  const top = (legend.y > 1 ? 0 : foot - rise) + step / 2;
  const entries = listed.flatMap((trace, at) => {
    const y = top + step * (title ? at + 1 : at);
    return [
      svg("path", { d: `M${x} ${y}h${SAMPLE - 10}`, ...strokeOf(trace.line) }),
      ...(trace.mode?.includes("markers") ? [markerOf(trace, [x + SAMPLE / 2 - 5, y])] : []),
      write(trace.name, x + SAMPLE, y, font, { xanchor: "left" }),
    ];
  });
  return title && listed.length
    ? [write(title, x, top, font, { xanchor: "left" }), ...entries]
    : entries;
}

/** The renderer and the explorer need its class names to be Plotly's. @param {Figure} figure */
export function drawingOf(figure) {
  const { layout, font, blocks } = figure;
  const { width, height, title } = layout;
  /** @type {Options[][]} */ const [shapes, notes] = [
    layout.shapes ?? [],
    layout.annotations ?? [],
  ];
  const shapesAt = (/** @type {string} */ level) =>
    svg(
      "g",
      { class: "shapelayer" },
      ...shapes.flatMap(({ layer = "above", ...shape }, at) =>
        layer === level ? shapeOf(figure, shape, at) : [],
      ),
    );
  const drawn = blocks.map(({ name, traces, ...block }) => {
    const marks = Object.entries(TRACES).flatMap(([kind, draw]) =>
      traces
        .filter(({ type }) => type === kind)
        .map((trace) =>
          clipped(block, draw(trace, block, font), trace.cliponaxis === false ? font.size : 0),
        ),
    );
    const { x, y } = block;
    const area = { x: x.low, y: y.low, width: x.high - x.low, height: y.high - y.low };
    const parts = [
      scales.gridOf(block),
      svg("g", { class: "plot" }, ...marks),
      ...scales.labelsOf(block, name, font),
    ];
    const cover = svg("rect", { class: "nsewdrag", ...area, fill: "transparent" });
    return svg("g", { class: `x${name}y${name}` }, ...parts, cover);
  });
  const scaled = blocks
    .flatMap(({ traces }) => traces)
    .filter((x) => x.colorbar?.thickness && x.showscale !== false);
  return svg(
    "svg",
    { class: "main-svg", width, height, "font-family": font.family },
    svg("rect", { width, height, fill: layout.paper_bgcolor }),
    shapesAt("below"),
    ...drawn,
    shapesAt("above"),
    ...scaled.flatMap((trace) => colourBarOf(figure, trace)),
    svg("g", { class: "legend" }, ...legendOf(figure)),
    ...notes.map((note) => noteOf(figure, note)),
    ...(title
      ? [write(title.text, width / 2, title.pad.t, { ...font, ...title.font }, { yanchor: "top" })]
      : []),
  );
}
