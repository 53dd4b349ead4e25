/** Where the tokens of one head stand, and the curve of each link between them. It touches no page. */

/** @import {Box, Look, Mark, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Label} from "./data.js" */
import { band, path, written } from "#web/drawing/marks.js";
import { inset } from "#web/drawing/parts.js";
import { tokenColumn } from "#web/drawing/token_column.js";
import { tokenRow } from "#web/drawing/tokens.js";

/**
 * @typedef {(at: number) => Look & {isBold?: boolean}} LookOf A token's.
 *
 * @typedef {object} Layout
 * @property {boolean} isUpright Whether the tokens run down the picture, for want of room across.
 * @property {number} widest The width of a link of weight 1.
 * @property {(lookOf: LookOf) => Mark[]} queries The labels.
 * @property {(lookOf: LookOf) => Mark[]} keys None in self-attention, which has one sentence.
 * @property {(name: string, query: number, key: number, look: Look & {width: number}) => Mark[]} link
 * @property {(point: Point) => {query?: number, key?: number}} tokenAt The nearest.
 * @property {Box} [ahead] The side for arcs that look ahead.
 */

const LARGEST = 1.5; // a token's size, in font sizes

/** Each sentence as a level row; or if one would be too small to read, each as a column.
 * @param {Label[][]} sentences @param {Box} place @param {Room} room */
function linesOf(sentences, place, room) {
  const rowOf = (/** @type {Label[]} */ labels) =>
    tokenRow(labels, place.x, place.x + place.width, room, { largest: LARGEST });
  const rows = sentences.map((labels) => {
    const row = rowOf(labels);
    const hasLegibleNotes = row.isLevel && row.noteFont >= room.smallest * 0.85;
    return hasLegibleNotes ? row : rowOf(labels.map((each) => ({ ...each, note: "" })));
  });
  if (rows.every(({ isLevel }) => isLevel)) return rows.map((row) => ({ ...row, places: row.xs }));
  return null;
}

/** @param {Label[]} labels @param {Box} place @param {Room} room */
function columnOf(labels, place, room) {
  const column = tokenColumn(labels, place.y, place.y + place.height, room);
  return { ...column, places: column.ys };
}

/** @param {number[]} places @param {number} wanted */
function nearest(places, wanted) {
  const distances = places.map((place) => Math.abs(place - wanted));
  return distances.indexOf(Math.min(...distances));
}

/** Bands between two sentences: the keys above the queries, or to their left.
 * @param {Label[]} queries @param {Label[]} keys @param {Box} place @param {Room} room @returns {Layout} */
export function betweenTwo(queries, keys, place, room) {
  const rows = linesOf([queries, keys], place, room);
  const columns = rows ? null : [queries, keys].map((each) => columnOf(each, place, room));
  const [from, to] = rows ?? columns ?? [];
  const [start, depth] = rows ? [place.y, place.height] : [place.x, place.width];
  const [keyEdge, queryEdge] = [start + to.depth, start + depth - from.depth];
  /** @param {number} along @param {number} across */
  const point = (along, across) => (rows ? [along, across] : [across, along]);
  const step = Math.min(from.step, to.step);
  return {
    isUpright: !rows,
    widest: Math.max(room.font * 0.3, Math.min(step * 0.55, room.font * 2.2)),
    queries: (lookOf) =>
      rows?.[0].marks("query", queryEdge, "below", lookOf) ??
      columns?.[0].marks("query", queryEdge, "start", lookOf) ??
      [],
    keys: (lookOf) =>
      rows?.[1].marks("key", keyEdge, "above", lookOf) ??
      columns?.[1].marks("key", keyEdge, "end", lookOf) ??
      [],
    link(name, query, key, look) {
      const ends = [point(from.places[query], queryEdge), point(to.places[key], keyEdge)];
      return [band(name, ends[0], ends[1], { ...look, isLevel: !rows })];
    },
    tokenAt([x, y]) {
      const [along, across] = point(x, y);
      if (across < (keyEdge + queryEdge) / 2) return { key: nearest(to.places, along) };
      return { query: nearest(from.places, along) };
    },
  };
}

/** Arcs within one sentence. Those that look back pass on one side, and the others on the other.
 * @param {Label[]} labels @param {boolean} isMasked @param {Box} place @param {Room} room @returns {Layout} */
export function withinOne(labels, isMasked, place, room) {
  const forLoops = room.font * 0.6; // over a short first or last token
  const [row] = linesOf([labels], inset(place, forLoops, 0), room) ?? [];
  const column = row ? null : columnOf(labels, place, room);
  const { places, step, depth: thickness } = row ?? column;
  const [start, depth] = row ? [place.y, place.height] : [place.x, place.width];
  const length = row ? place.width : place.height;
  /** @param {number} along @param {number} across */
  const point = (along, across) => (row ? [along, across] : [across, along]);
  const reach = (depth - thickness) * (isMasked ? 0.85 : 0.5);
  const [back, ahead] = [start + reach, start + reach + thickness];
  const widest = Math.max(room.font * 0.3, Math.min(step * 0.26, room.font * 1.1));
  const rest = start + depth - ahead;
  return {
    isUpright: !row,
    widest,
    ahead: { ...place, ...(row ? { y: ahead, height: rest } : { x: ahead, width: rest }) },
    queries: (lookOf) =>
      row?.marks("query", back, "below", lookOf) ??
      column?.marks("query", (back + ahead) / 2, "middle", lookOf),
    keys: () => [],
    link(name, query, key, look) {
      const [side, edge] = key <= query ? [-1, back] : [1, ahead];
      const apart = Math.min(step * 0.18, room.font * 0.7) * side; // from the arcs that arrive there
      const [from, to] = [places[query] + apart, places[key] - apart];
      const most = reach - widest * 1.5;
      const height = Math.max(room.font * 2, most * (Math.abs(to - from) / length) ** 0.45);
      const along = places[query] - (row ? place.x : place.y);
      const toTheEnd = Math.max(Math.min(along, length - along) - room.font, 0);
      // A loop swells, so that even a wide one has a hole.
      const swell = key === query ? Math.min(step * 0.7, room.font * 3, 2 * toTheEnd) : 0;
      const top = edge + side * Math.min(height, most) * (4 / 3); // a curve gets 3/4 of the way
      const tip = look.width * 0.9 + 2;
      const base = edge + side * tip;
      const curve = written(point(from - swell, top), point(to + swell, top), point(to, base));
      const corners = written(point(to, edge), point(to - tip, base), point(to + tip, base));
      return [
        path(name, `M${written(point(from, edge))}C${curve}`, look),
        path(`tip ${name}`, `M${corners}Z`, { fill: look.colour, opacity: look.opacity }),
      ];
    },
    tokenAt: ([x, y]) => ({ query: nearest(places, row ? x : y) }),
  };
}
