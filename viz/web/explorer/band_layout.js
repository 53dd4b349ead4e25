/** Where the tokens of one head stand, and the bands between two sentences. It touches no page. */

/** @import {Box, Look, Mark, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Label} from "./data.js" */
import { band, label } from "#web/drawing/marks.js";
import { tokenColumn } from "#web/drawing/token_column.js";
import { tokenRow } from "#web/drawing/tokens.js";

/**
 * @typedef {(at: number) => Look & {isBold?: boolean}} LookOf A token's.
 * @typedef {{query: number, key: number, weight: number, rank: number}} Link
 *   A query's strongest has rank 0.
 *
 * @typedef {object} Curve How one link is drawn.
 * @property {(name: string, look: Look) => Mark[]} marks
 * @property {(share: number) => Point} pointAt That share of the way from its query to its key.
 *
 * @typedef {object} SideNames What is written at the two sides of the picture.
 * @property {string[]} words
 * @property {(Look & {size: number, isBold: boolean})[]} looks
 *
 * @typedef {object} Layout
 * @property {(lookOf: LookOf) => Mark[]} queries The labels.
 * @property {(lookOf: LookOf) => Mark[]} keys None in self-attention, which has one sentence.
 * @property {(links: Link[]) => {curveOf: (link: Link) => Curve, sideNames: Mark[]}} arrange
 *   For one head.
 * @property {(point: Point) => {query?: number, key?: number}} tokenAt The nearest.
 */

const LARGEST = 1.5; // a token's size, in font sizes

/** Each sentence as a level row. Null if one would be too small to read.
 * @param {Label[][]} sentences @param {Box} place @param {Room} room */
export function rowsOf(sentences, place, room) {
  const rowOf = (/** @type {Label[]} */ labels) =>
    tokenRow(labels, place.x, place.x + place.width, room, { largest: LARGEST });
  const rows = sentences.map((labels) => {
    const row = rowOf(labels);
    const hasLegibleNotes = row.isLevel && row.noteFont >= room.smallest * 0.85;
    return hasLegibleNotes ? row : rowOf(labels.map((each) => ({ ...each, note: "" })));
  });
  if (!rows.every(({ isLevel }) => isLevel)) return null;
  return rows.map((row) => ({ ...row, places: row.xs, lengths: row.widths }));
}

/** @param {Label[]} labels @param {Box} place @param {Room} room */
export function columnOf(labels, place, room) {
  const column = tokenColumn(labels, place.y, place.y + place.height, room);
  return { ...column, places: column.ys, lengths: column.heights };
}

/** @param {number[]} places @param {number} wanted */
export function nearest(places, wanted) {
  const distances = places.map((place) => Math.abs(place - wanted));
  return distances.indexOf(Math.min(...distances));
}

/** A point of a cubic Bézier curve. @param {Point[]} corners @param {number} share Of the way. */
export function pointOnCurve(corners, share) {
  const rest = 1 - share;
  const pulls = [rest ** 3, 3 * rest ** 2 * share, 3 * rest * share ** 2, share ** 3];
  return [0, 1].map((axis) => corners.reduce((sum, each, at) => sum + each[axis] * pulls[at], 0));
}

/** Bands between two sentences: the keys above the queries, or to their left.
 * @param {Label[]} queries @param {Label[]} keys @param {SideNames} names
 * @param {Box} whole @param {Room} room @returns {Layout} */
export function betweenTwo(queries, keys, { words, looks }, whole, room) {
  const line = looks[0].size * 1.6; // for a side's name
  const rows = rowsOf([queries, keys], whole, room);
  const shareALine = !rows && room.widthOf(words.join("    "), looks[0].size) < whole.width;
  const place = { ...whole, y: whole.y + line, height: whole.height - line * (shareALine ? 1 : 2) };
  const columns = rows ? null : [queries, keys].map((each) => columnOf(each, place, room));
  const [from, to] = rows ?? columns ?? [];
  const [start, depth] = rows ? [place.y, place.height] : [place.x, place.width];
  const [keyEdge, queryEdge] = [start + to.depth, start + depth - from.depth];
  const middle = (keyEdge + queryEdge) / 2;
  /** @param {number} along @param {number} across */
  const point = (along, across) => (rows ? [along, across] : [across, along]);
  const step = Math.min(from.step, to.step);
  const widest = Math.max(room.font * 0.3, Math.min(step * 0.55, room.font * 2.2)); // for weight 1

  const upper = whole.y + line / 2;
  const lower = shareALine ? upper : whole.y + whole.height - line / 2;
  const sideNames = [
    label("source", [0, upper], words[0], { ...looks[0], anchor: "start" }),
    label("target", [rows ? 0 : whole.width, lower], words[1], {
      ...looks[1],
      anchor: rows ? "start" : "end",
    }),
  ];

  /** @param {Link} link @returns {Curve} */
  function curveOf({ query, key, weight }) {
    const [first, last] = [point(from.places[query], queryEdge), point(to.places[key], keyEdge)];
    const bends = [point(from.places[query], middle), point(to.places[key], middle)];
    return {
      marks: (name, look) => [
        band(name, first, last, { ...look, width: weight * widest, isLevel: !rows }),
      ],
      pointAt: (share) => pointOnCurve([first, ...bends, last], share),
    };
  }

  return {
    queries: (lookOf) =>
      rows?.[0].marks("query", queryEdge, "below", lookOf) ??
      columns?.[0].marks("query", queryEdge, "start", lookOf) ??
      [],
    keys: (lookOf) =>
      rows?.[1].marks("key", keyEdge, "above", lookOf) ??
      columns?.[1].marks("key", keyEdge, "end", lookOf) ??
      [],
    arrange: () => ({ curveOf, sideNames }),
    tokenAt([x, y]) {
      const [along, across] = point(x, y);
      if (across < middle) return { key: nearest(to.places, along) };
      return { query: nearest(from.places, along) };
    },
  };
}
