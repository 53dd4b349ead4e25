/** An axis: from values to pixels, and its ticks, grid and title. */

import { svg } from "#web/base/dom.js";
/** @import {Font} from "./markup.js" */
import { LINE, linesOf, widthOf, write } from "#web/plot/markup.js";

/**
 * @typedef {Record<string, any>} Options
 * @typedef {ReturnType<typeof scaleOf>} Scale
 * @typedef {{x: Scale, y: Scale}} Block
 */

const [STANDOFF, PADDING] = [5, 0.06];

/** @param {Options} axis @param {number[]} ends In pixels, of the range's first and last value. */
export function scaleOf(axis, [start, end]) {
  const [from, to] = axis.range;
  const unit = (end - start) / (to - from);
  const even = axis.type === "log" ? Math.log10 : Number;
  return {
    axis,
    unit,
    low: Math.min(start, end),
    high: Math.max(start, end),
    pixel: (/** @type {number} */ value) => start + (even(value) - from) * unit,
    value: (/** @type {number} */ pixel) => from + (pixel - start) / unit,
  };
}

/** @param {Scale} scale @param {number} pixel */
export const holds = ({ low, high }, pixel) => pixel >= low - 0.01 && pixel <= high + 0.01;

/** For an axis that names none. @param {Options} axis @param {number[]} values */
export function rangeOver(axis, values) {
  const known = values.filter(Number.isFinite).concat(axis.rangemode === "tozero" ? 0 : []);
  const [least, most] = [Math.min, Math.max].map((pick) => known.reduce((a, b) => pick(a, b)));
  const spare = (most - least) * PADDING || 1;
  return [axis.rangemode === "tozero" && !least ? 0 : least - spare, most + spare];
}

/** @param {number} value */
export const numeral = (value) => `${Number(value.toPrecision(5))}`.replace("-", "−");

/** @param {number} value @param {string} [format] As in `.2f` or `.0%`. */
export function formatted(value, format = "") {
  const [, digits, kind] = /^\.(\d)([f%])$/.exec(format) ?? [];
  if (!kind) return numeral(value);
  const text = kind === "%" ? `${(100 * value).toFixed(+digits)}%` : value.toFixed(+digits);
  return text.replace("-", "−");
}

/** At most about `count` multiples of 1, 2 or 5. @param {number[]} range @param {number} count @param {number} [step] */
export function roundValues(range, count, step) {
  const [least, most] = [Math.min(...range), Math.max(...range)];
  const power = 10 ** Math.floor(Math.log10((most - least) / count));
  const apart =
    step ?? power * ([1, 2, 5].find((n) => (most - least) / (n * power) <= count) ?? 10);
  const first = Math.ceil(least / apart - 1e-9);
  const length = Math.floor(most / apart + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => (first + at) * apart);
}

/** @param {Scale} scale @param {number} pitch The pixels that a number wants. */
function ticksOf(scale, pitch) {
  const { tickvals, ticktext, nticks, range, dtick, tickformat } = scale.axis;
  const count = nticks ?? Math.max(2, Math.min(9, (scale.high - scale.low) / pitch));
  /** @type {number[]} */ const values = tickvals ?? roundValues(range, count, dtick);
  return values
    .map((value, at) => ({
      at: scale.pixel(value),
      text: ticktext?.[at] ?? formatted(value, tickformat),
    }))
    .filter(({ at }) => holds(scale, at));
}

/** What the labels and the title of an upright axis take. @param {Scale} y @param {Font} font */
export function roomBeside(y, font) {
  const { showticklabels, tickfont, title } = y.axis;
  const texts = showticklabels === false ? [] : ticksOf(y, 40).map(({ text }) => text);
  const labels = widthOf(texts, { ...font, ...tickfont }) + STANDOFF;
  return { labels, all: labels + (title?.text ? font.size * LINE + STANDOFF : 0) };
}

/** @param {Block} block */
export function gridOf({ x, y }) {
  const down = x.axis.showgrid === false ? [] : ticksOf(x, 70);
  const across = y.axis.showgrid === false ? [] : ticksOf(y, 40);
  const lines = [
    ...down.map(({ at }) => `M${at} ${y.low}V${y.high}`),
    ...across.map(({ at }) => `M${x.low} ${at}H${x.high}`),
  ];
  return svg("path", { d: lines.join(""), stroke: x.axis.gridcolor ?? "none" });
}

/** @param {Block} block @param {string} name @param {Font} font */
export function labelsOf({ x, y }, name, font) {
  const [rows, columns] = [ticksOf(y, 40), ticksOf(x, 70)].map((ticks, at) =>
    [y, x][at].axis.showticklabels === false ? [] : ticks,
  );
  const [rowFont, columnFont] = [y, x].map(({ axis }) => ({ ...font, ...axis.tickfont }));
  const [angle, isAbove] = [x.axis.tickangle ?? 0, x.axis.side === "top"];
  // A slanted label's corner reaches past the point at which it is held.
  const gap = STANDOFF + (angle ? (Math.cos((angle * Math.PI) / 180) * columnFont.size) / 2 : 0);
  const edge = isAbove ? y.low - gap : y.high + gap;
  const held = angle
    ? { angle, xanchor: isAbove ? "left" : "right" }
    : { yanchor: isAbove ? "bottom" : "top" };
  const drawn = [
    ...rows.map(({ at, text }) =>
      svg(
        "g",
        { class: `y${name}tick` },
        write(text, x.low - STANDOFF, at, rowFont, { xanchor: "right" }),
      ),
    ),
    ...columns.map(({ at, text }) =>
      svg("g", { class: `x${name}tick` }, write(text, at, edge, columnFont, held)),
    ),
  ];
  if (x.axis.title?.text) {
    const texts = columns.map(({ text }) => text);
    const depth = angle
      ? widthOf(texts, columnFont) * Math.sin((-angle * Math.PI) / 180) + gap - STANDOFF
      : Math.max(0, ...texts.map((text) => linesOf(text).length)) * LINE * columnFont.size;
    const { text, font: own } = x.axis.title;
    drawn.push(
      write(text, (x.low + x.high) / 2, edge + depth, { ...font, ...own }, { yanchor: "top" }),
    );
  }
  if (y.axis.title?.text) {
    const [{ text, font: own }, left] = [y.axis.title, x.low - roomBeside(y, font).labels - 2];
    const turned = { angle: -90, yanchor: "bottom" };
    drawn.push(write(text, left, (y.low + y.high) / 2, { ...font, ...own }, turned));
  }
  return drawn;
}
