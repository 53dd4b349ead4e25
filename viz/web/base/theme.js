/** The colours and type of the page around a chart, for what CSS does not draw. */

import { html } from "#web/base/dom.js";

/** @import {Context} from "#web/panels/renderer.js" */
/**
 * @typedef {object} Theme
 * @property {string} ink
 * @property {string} faint
 * @property {string} paper
 * @property {string} family
 * @property {number} size The base font size in pixels.
 * @property {number} smallest No label is smaller.
 * @property {boolean} [isInHall] Whether it is presented on a wide screen, to be read from afar.
 * @property {string[]} scale
 * @property {number[][]} shades The scale as 256 RGB triples.
 */

const SLIDE_FONT = '"Noto Sans CJK KR", "Malgun Gothic", "Apple SD Gothic Neo", Arial, sans-serif';

/** @param {HTMLElement} element @param {Context} context @returns {Theme} */
export function readTheme(element, context) {
  const style = getComputedStyle(element.closest(".hs-stage") ?? element);
  const size = parseFloat(style.fontSize);
  const hall = innerWidth > 950 ? ".hs-presenting:not(.hs-read)" : ".hs-snapshot";
  const isInHall = element.closest(hall) !== null;
  return {
    ...colours(context, isLight((style.color.match(/[\d.]+/g) ?? []).map(Number))),
    ink: style.color,
    paper: style.backgroundColor,
    family: style.fontFamily,
    size,
    smallest: isInHall ? size : 11,
    isInHall,
  };
}

/** For a saved picture, whose fonts must be those of whoever opens it. @param {Context} context @returns {Theme} */
export function slideTheme(context) {
  const type = { family: SLIDE_FONT, size: 20, smallest: 14 };
  return { ...colours(context, false), ink: "#1a1d24", paper: "#ffffff", ...type };
}

/** @param {Context} context @param {boolean} dark */
function colours(context, dark) {
  const scale = context.palette.weights[dark ? "dark" : "light"];
  const shades = Array.from({ length: 256 }, (_, step) => blend(scale, step / 255));
  return { faint: dark ? "#b9c0cc" : "#535b68", scale, shades };
}

/** From afar, a table full of weights near zero hides the few that matter.
 * @param {Theme} theme @param {{length: number}[]} rows */
export const leastWritten = (theme, rows) =>
  theme.isInHall && Math.min(rows.length, rows[0].length) > 3 ? 0.095 : 0;

/** A finger on a chart should scroll the page, not draw a box to zoom into. */
export const dragMode = () => (matchMedia("(pointer: coarse)").matches ? false : "zoom");

/** In Plotly's form. @param {Theme} theme */
export function colourScale({ scale }) {
  return scale.map((colour, stop) => [stop / (scale.length - 1), colour]);
}

/** @param {Theme} theme @param {number} weight */
export function shadeOf(theme, weight) {
  return theme.shades[Math.round(Math.min(weight, 1) * 255)];
}

/** By WCAG's luminance, above which black has more contrast than white. @param {number[]} rgb */
export function isLight(rgb) {
  const [red, green, blue] = rgb.map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179;
}

/** The colour to write in. @param {number[]} rgb */
export const inkOn = (rgb) => (isLight(rgb) ? "#000" : "#fff");

/** @param {string[]} scale @param {number} share */
export function blend(scale, share) {
  const place = Math.max(0, Math.min(share, 1)) * (scale.length - 1);
  const stop = Math.min(Math.floor(place), scale.length - 2);
  return [1, 3, 5].map((at) => {
    const [from, to] = [stop, stop + 1].map((each) => parseInt(scale[each].slice(at, at + 2), 16));
    return Math.round(from + (to - from) * (place - stop));
  });
}

/** @type {CanvasRenderingContext2D | undefined} */ let ruler;

/** The width of the widest text, in pixels. @param {Theme} theme @param {string[]} texts @param {number} size */
export function widest(theme, texts, size) {
  ruler ??= /** @type {CanvasRenderingContext2D} */ (html("canvas").getContext("2d"));
  ruler.font = `600 ${size}px ${theme.family}`;
  let most = 0;
  for (const text of texts) most = Math.max(most, ruler.measureText(text).width);
  return most;
}
