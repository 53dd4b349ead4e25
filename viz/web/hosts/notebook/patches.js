/** Where one token of a vision Transformer looks: its picture, dark wherever the weight is low. */

import { fill } from "#web/base/dom.js";
import { largestAt } from "#web/base/packed.js";
/** @import {Box, Mark, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
import { percent } from "#web/base/text.js";
import { arrow, between, box } from "#web/drawing/marks.js";
import { names } from "#web/drawing/naming.js";
import { rowOf } from "#web/explorer/data.js";

/**
 * @typedef {{layer: number, head: number | "mean", query: number}} Open Layers and heads count from 1.
 *
 * @typedef {object} Body From notebook/image.py.
 * @property {string} image A `data:` address.
 * @property {number} shape Its width over its height.
 * @property {number} rows @property {number} columns Of patches.
 * @property {number} first The first patch's position among the tokens.
 * @property {string[]} names Of all the tokens.
 * @property {import("#web/explorer/grids.js").Shares[]} layers
 * @property {Open} open
 * @property {Record<string, string>} text
 */

const DARKEST = 0.9; // so that the picture can still be made out
const ON_DARK = { query: "#ff9a4d", key: "#5ff0c0", paper: "#000" }; // in either theme

/** The open query's weight on every token. @param {Body} body @param {Open} open */
export function weightsOf({ layers, names: tokens }, { layer, head, query }) {
  const { shape, data } = layers[layer - 1];
  const grid = { heads: shape[0], sharesOf: () => data, queries: tokens, keys: tokens };
  return rowOf(grid, layer, head, query);
}

/** @param {Body} body @param {Float64Array} weights */
const onPatches = ({ first, rows, columns }, weights) =>
  weights.subarray(first, first + rows * columns);

/** From 0 to 1 for each patch. The root keeps a wide look visible beside one strong patch.
 * @param {Body} body @param {Float64Array} weights */
export function brightness(body, weights) {
  const own = onPatches(body, weights);
  const most = Math.max(...own) || 1;
  return own.map((weight) => Math.sqrt(weight / most));
}

/** Its row and column from 0, or null for a token such as [CLS]. @param {Body} body @param {number} token */
export function patchOf({ first, rows, columns }, token) {
  const at = token - first;
  if (at < 0 || at >= rows * columns) return null;
  return { row: Math.floor(at / columns), column: at % columns };
}

/** The picture's place. @param {Body} body @param {{width: number, height: number}} room @returns {Box} */
export function frameOf({ shape }, room) {
  const width = Math.min(room.width, room.height * shape);
  const height = width / shape;
  return { x: (room.width - width) / 2, y: (room.height - height) / 2, width, height };
}

/** @param {Body} body @param {Open} open @param {Room} room @returns {Mark[]} */
export function patchMarks(body, open, room) {
  const [frame, weights] = [frameOf(body, room), weightsOf(body, open)];
  const [width, height] = [frame.width / body.columns, frame.height / body.rows];
  /** @param {number} at Among the patches. @returns {Box} */
  const placeOf = (at) => ({
    x: frame.x + (at % body.columns) * width,
    y: frame.y + Math.floor(at / body.columns) * height,
    width,
    height,
  });
  const attributes = { ...frame, href: body.image, preserveAspectRatio: "none", opacity: 1 };
  /** @type {Mark[]} */ const marks = [{ key: "image", tag: "image", attributes }];
  brightness(body, weights).forEach((light, at) => {
    const shadow = box(`shadow ${at}`, placeOf(at), {
      fill: "#000",
      opacity: DARKEST * (1 - light),
    });
    shadow.attributes["shape-rendering"] = "crispEdges"; // or the seams would show
    marks.push(shadow);
  });

  const strongest = largestAt(onPatches(body, weights));
  const most = fill(body.text.most, { weight: percent(weights[body.first + strongest]) }).join("");
  const isPatch = patchOf(body, open.query) !== null;
  const key = { key: "key", place: placeOf(strongest), text: most, colour: ON_DARK.key };
  const query = {
    key: "query",
    place: placeOf(open.query - body.first),
    text: body.text.this_patch,
    colour: ON_DARK.query,
  };
  if (!isPatch) key.text = `${body.names[open.query]} ${most}`;
  const outlined = isPatch ? [query, key] : [key];
  for (const { key: name, place, colour } of [...outlined].reverse())
    marks.push(box(name, place, { outline: colour, width: 3 }));

  const [from, to, radius] = [middle(query.place), middle(key.place), Math.max(width, height) / 2];
  const gap = radius / Math.hypot(to[0] - from[0], to[1] - from[1]);
  if (isPatch && gap < 1 / 3) {
    const look = { colour: "#fff", width: 2.5 };
    marks.push(arrow("arrow", between(from, to, gap), between(to, from, gap), look));
  }
  const isApart = isPatch && strongest !== open.query - body.first;
  const points = outlined.map((each) => ({
    key: `${each.key} name`,
    at: middle(each.place),
    text: each.text,
    radius: radius * 1.3,
    from: isApart ? (each === key ? from : to) : undefined,
    look: { colour: each.colour, halo: ON_DARK.paper, isBold: true, size: room.font * 1.15 },
  }));
  return [...marks, ...names(points, frame, room)];
}

/** @param {Box} place @returns {Point} */
const middle = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

/** @param {Body} body @param {Open} open */
export function captionOf(body, open) {
  const [{ text }, patch, weights] = [body, patchOf(body, open.query), weightsOf(body, open)];
  const query = patch
    ? fill(text.patch, { row: patch.row + 1, column: patch.column + 1 }).join("")
    : body.names[open.query];
  const outside = weights.reduce((sum, each, at) => (patchOf(body, at) ? sum : sum + each), 0);
  const sentences = [fill(text.caption, { query })];
  if (outside >= 0.1) sentences.push(fill(text.outside, { weight: percent(outside) }));
  return sentences.map((parts) => parts.join("")).join(" ");
}
