/** What an illustration is made of: marks, which are SVG elements as plain data. */

/** @import {Changes, Panel} from "#web/panels/renderer.js" */
/** @import {Room} from "./room.js" */
import { isolated } from "#web/base/dom.js";
import { wordsOf, wrapped } from "#web/drawing/cutting.js";

/**
 * @typedef {number[]} Point In pixels: across, and down.
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 *
 * @typedef {object} Drag How a mark is moved by mouse, touch or arrow keys.
 * @property {Point} at Where it is now.
 * @property {number} step How far a key moves it, in pixels.
 * @property {(to: Point) => Changes} changesAt
 *
 * @typedef {object} Look
 * @property {string} [colour] Of a text, a line, an arrow or a dot.
 * @property {string} [fill] @property {string} [outline] Of a box, a dot or a closed path.
 * @property {number} [width] Of a line or an outline.
 * @property {number} [opacity]
 * @property {boolean} [isDashed]
 * @property {string} [title] Shown on pointing.
 * @property {Changes | null} [changes] Asked for by a click.
 * @property {Drag} [drag]
 * @property {Record<string, unknown>} [facts] What the mark stands for, for listeners and tests.
 *
 * @typedef {object} Type
 * @property {number} [size] @property {boolean} [isBold]
 * @property {"start" | "middle" | "end"} [anchor]
 * @property {number} [turn] Clockwise, in degrees.
 * @property {string} [halo] The paper's colour, which keeps a text readable over lines.
 *
 * @typedef {object} Shape
 * @property {string} key Tells it from the others. A mark that keeps its key moves to its new place.
 * @property {string} tag
 * @property {Record<string, string | number | undefined>} attributes
 * @property {string} [text]
 * @typedef {Shape & Pick<Look, "title" | "changes" | "drag" | "facts">} Mark Later ones lie on top.
 */

/** A picture's panel.
 * @param {object} parts
 * @param {(room: Room) => Mark[]} parts.draw
 * @param {string} parts.description For those who cannot see it: what this very picture shows.
 * @param {string} parts.source Its name when it is saved: model, layer and head.
 * @param {number} [parts.phoneHeight] In lines of text, where the page scrolls.
 * @param {number} [parts.tabletHeight] If it differs where the page scrolls but is wider.
 * @returns {Panel} */
export function illustration({ draw, description, source, phoneHeight = 30, tabletHeight }) {
  return { type: "Illustration", draw, description, source, phoneHeight, tabletHeight };
}

/** @param {string} key @param {string} tag @param {Mark["attributes"]} shape @param {Look} look @returns {Mark} */
function mark(key, tag, shape, { opacity = 1, isDashed, title, changes, drag, facts }) {
  const attributes = { ...shape, opacity, "stroke-dasharray": isDashed ? "5 4" : undefined };
  return { key, tag, attributes, title, changes, drag, facts };
}

/** Points as a path writes them. @param {Point[]} points */
export const written = (...points) =>
  points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join(" ");

/** One line of text, whose middle is at that height.
 * @param {string} key @param {Point} at @param {string} text @param {Look & Type} look @returns {Mark} */
export function label(key, at, text, look = {}) {
  const { size, isBold, anchor = "middle", turn = 0, halo, colour } = look;
  const shape = {
    transform: `translate(${written(at)}) rotate(${turn})`,
    dy: "0.35em",
    fill: colour,
    "font-size": size,
    "font-weight": isBold ? 600 : 400,
    "text-anchor": anchor,
    ...(halo ? { stroke: halo, "stroke-width": 4, "paint-order": "stroke" } : {}),
  };
  return { ...mark(key, "text", shape, look), text: isolated(text) };
}

/** It moves smoothly to another path only if both have the same commands.
 * @param {string} key @param {string} d @param {Look} look */
export function path(key, d, look) {
  const { fill = "none", colour, outline = colour, width = 1.5 } = look;
  return mark(key, "path", { d, fill, stroke: outline, "stroke-width": width }, look);
}

/** Straight from each point to the next. @param {string} key @param {Point[]} points @param {Look} look */
export const line = (key, points, look) => path(key, `M${written(...points)}`, look);

/** It leaves and arrives upright, or level if `isLevel`. Give it its weight as its `width`.
 * @param {string} key @param {Point} from @param {Point} to @param {Look & {isLevel?: boolean}} look */
export function band(key, from, to, look) {
  const [x, y] = between(from, to, 0.5);
  const bends = [from, to].map((end) => (look.isLevel ? [x, end[1]] : [end[0], y]));
  return path(key, `M${written(from)}C${written(...bends, to)}`, look);
}

/** Its tip is exactly at `to`. @param {string} key @param {Point} from @param {Point} to @param {Look} look */
export function arrow(key, from, to, look) {
  const { width = 2, colour } = look;
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]) || 1;
  const [across, down] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
  const head = Math.min(6 + 2.2 * width, length * 0.7);
  /** @param {number} back From the tip. @param {number} aside */
  const corner = (back, aside) => [
    to[0] - across * back - down * aside,
    to[1] - down * back + across * aside,
  ];
  const side = (/** @type {number} */ sign) => [
    corner(length, (sign * width) / 2),
    corner(head * 0.85, (sign * width) / 2),
    corner(head, sign * Math.max(head * 0.45, width / 2)),
  ];
  const outline = [to, ...side(1).reverse(), ...side(-1)];
  return mark(key, "path", { d: `M${written(...outline)}Z`, fill: colour }, look);
}

/** @param {string} key @param {Point} centre @param {number} radius @param {Look} look */
export function dot(key, [cx, cy], radius, look) {
  const { colour, fill = colour ?? "none", outline, width = 1.5 } = look;
  const shape = { cx, cy, r: radius, fill, stroke: outline, "stroke-width": width };
  return mark(key, "circle", shape, look);
}

/** @param {string} key @param {Box} place @param {Look & {rounding?: number}} look */
export function box(key, place, look) {
  const { fill = "none", outline, width = 1.5, rounding = 0 } = look;
  const size = { width: Math.max(place.width, 0), height: Math.max(place.height, 0) };
  const shape = { x: place.x, y: place.y, ...size, rx: rounding };
  return mark(key, "rect", { ...shape, fill, stroke: outline, "stroke-width": width }, look);
}

/** A mark that was drawn around the origin, moved to `centre`. It turns, not slides, to another angle.
 * @param {Mark} upright @param {Point} centre @param {number} degrees Clockwise. @returns {Mark} */
export function turned(upright, centre, degrees) {
  const transform = `translate(${written(centre)}) rotate(${degrees.toFixed(2)})`;
  return { ...upright, attributes: { ...upright.attributes, transform } };
}

/** A vector as coloured cells along the box's longer side: red is positive and blue negative.
 * @param {string} key @param {ArrayLike<number>} values @param {number} limit Where the colours end.
 * @param {Box} place @param {Room} room @param {Look} look */
export function strip(key, values, limit, place, room, look = {}) {
  const isLevel = place.width >= place.height;
  const size = (isLevel ? place.width : place.height) / values.length;
  return Array.from(values, (value, at) => {
    const cell = isLevel
      ? { x: place.x + at * size, width: size }
      : { y: place.y + at * size, height: size };
    return box(
      `${key} ${at}`,
      { ...place, ...cell },
      { fill: room.signed(value / limit), ...look },
    );
  });
}

/** A text in as many lines as that width needs, from `at` downwards.
 * @param {string} key @param {Point} at @param {string} text @param {number} width
 * @param {Room} room @param {Look & Type} look */
export function paragraph(key, [x, y], text, width, room, look = {}) {
  const size = look.size ?? room.font;
  return wrapped(wordsOf(text), width, size, room).map((words, at) =>
    label(`${key} ${at}`, [x, y + at * size * 1.3], words.trim(), look),
  );
}

/** That share of the way from one point to the other. @param {Point} from @param {Point} to @param {number} share */
export const between = (from, to, share) => from.map((each, at) => each + (to[at] - each) * share);
