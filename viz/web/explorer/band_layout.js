/** Where the tokens of one head stand, and the curve of each link between them. It touches no page. */

/** @import {Grid, Label} from "./data.js" */
import { largestAt } from "#web/base/packed.js";

/**
 * @typedef {{width: number, height: number, font: number, widthOf: (text: string) => number}} Room
 *   `widthOf` measures a text at a size of one pixel.
 * @typedef {{x: number, y: number, anchor: string, isShown: boolean}} Spot Of a token's label.
 * @typedef {{query: number, key: number, weight: number, width: number, path: string}} Link
 *
 * @typedef {object} Layout
 * @property {boolean} isUpright Whether the tokens run down the picture, for want of room across.
 * @property {number} font @property {number} step Between two tokens, in pixels.
 * @property {Spot[]} queries @property {Spot[]} keys The same, in self-attention.
 * @property {number} [hiddenFrom] Across the picture: where the side that a mask forbids begins.
 * @property {number} widest The width of a link of weight 1.
 * @property {(query: number, key: number) => string} pathOf
 */

const SMALLEST_FONT = 11;
const WEAKEST = 0.03; // a weaker link would be thinner than a hairline
const MOST_ROWS_IN_FULL = 40; // beyond them, so many links are a blur, and slow to paint

/** A query is named by the token read, but for alignment by the one predicted. @param {Grid} grid @param {boolean} isCross */
export const queryLabels = (grid, isCross) => (isCross && grid.predicted) || grid.queries;

/** Bands between two sentences, or arcs beside one.
 * @param {Label[]} queries @param {Label[] | null} keys Null in self-attention. @param {Room} room @returns {Layout} */
export function layOut(queries, keys, room, isMasked = false) {
  const rows = keys ? [queries, keys] : [queries];
  const widthOf = (/** @type {Label} */ { text, note }) =>
    Math.max(room.widthOf(text), 0.68 * room.widthOf(note)) + 0.6;
  const fitting = Math.min(...rows.map((row) => room.width / sum(row.map(widthOf))));
  const isUpright = fitting < SMALLEST_FONT + 2;
  const count = Math.max(...rows.map((row) => row.length));
  const step = (isUpright ? room.height : room.width) / count;
  const font = isUpright
    ? Math.max(SMALLEST_FONT, Math.min(room.font, step * 0.75))
    : Math.min(room.font * 1.3, fitting);
  const widest = Math.max(2, Math.min(step * (keys ? 0.5 : 0.2), font * (keys ? 1.3 : 0.6)));

  // Everything is placed along the sentence and across it, and then turned if need be.
  const [length, depth] = isUpright ? [room.height, room.width] : [room.width, room.height];
  const point = (/** @type {number} */ along, /** @type {number} */ across) =>
    (isUpright ? [across, along] : [along, across]).map((each) => each.toFixed(1)).join(" ");
  const margin = isUpright ? font / 2 : 0; // for the first and last of crowded labels
  const centres = rows.map((row) =>
    spread(row.map(isUpright ? () => 1 : widthOf), length - 2 * margin).map((at) => at + margin),
  );
  const thickness = rows.map((row) => {
    if (isUpright) return font * (Math.max(...row.map(({ text }) => room.widthOf(text))) + 0.5);
    return font * (row.some(({ note }) => note) ? 2.6 : 1.7);
  });
  /** @param {number[]} alongs @param {number} across @param {string} anchor @returns {Spot[]} */
  function spots(alongs, across, anchor) {
    const every = isUpright ? Math.ceil((font * 1.15 * alongs.length) / (length - font)) : 1;
    return alongs.map((along, at) => ({
      x: isUpright ? across : along,
      y: isUpright ? along : across,
      anchor: isUpright ? anchor : "middle",
      isShown: at % every === 0,
    }));
  }
  const shared = { isUpright, font, step, widest };
  const gap = font * (isUpright ? 0.3 : 0.85);

  if (keys) {
    const [keyEdge, queryEdge] = [thickness[1], depth - thickness[0]];
    const middle = (keyEdge + queryEdge) / 2;
    /** @param {number} query @param {number} key */
    function band(query, key) {
      const [from, to] = [centres[0][query], centres[1][key]];
      const bend = `${point(from, middle)} ${point(to, middle)}`;
      return `M${point(from, queryEdge)}C${bend} ${point(to, keyEdge)}`;
    }
    const labels = {
      queries: spots(centres[0], queryEdge + gap, "start"),
      keys: spots(centres[1], keyEdge - gap, "end"),
    };
    return { ...shared, ...labels, pathOf: band };
  }

  // An arc that looks back passes on one side of the words, and one that looks ahead on the other.
  const line = depth * (isMasked ? 0.72 : 0.5);
  const reach = line - thickness[0] / 2;
  /** @param {number} query @param {number} key */
  function arc(query, key) {
    const side = key <= query ? -1 : 1;
    const edge = line + (side * thickness[0]) / 2;
    const apart = Math.min(step * 0.16, font * 0.45) * side; // from the arcs that arrive there
    const [from, to] = [centres[0][query] + apart, centres[0][key] - apart];
    const height = Math.max(font * 1.8, (reach - widest) * (Math.abs(to - from) / length) ** 0.6);
    const top = edge + side * Math.min(height, reach - widest) * (4 / 3);
    const end = edge + side * widest;
    return `M${point(from, edge)}C${point(from, top)} ${point(to, top)} ${point(to, end)}`;
  }
  const middle = !isUpright && queries.some(({ note }) => note) ? line + font * 0.4 : line;
  const hiddenFrom = isMasked ? line + thickness[0] / 2 : undefined;
  const labels = spots(centres[0], middle, "middle");
  return { ...shared, queries: labels, keys: labels, pathOf: arc, hiddenFrom };
}

/** The links that are strong enough to see. In a long text, each row keeps only its strongest.
 * @param {Float64Array[]} matrix @param {Layout} layout @returns {Link[]} */
export function linksOf(matrix, layout) {
  return matrix.flatMap((row, query) => {
    const keys = matrix.length > MOST_ROWS_IN_FULL ? [largestAt(row)] : [...row.keys()];
    return keys
      .filter((key) => row[key] >= WEAKEST)
      .map((key) => {
        const weight = row[key];
        return {
          query,
          key,
          weight,
          width: weight * layout.widest,
          path: layout.pathOf(query, key),
        };
      });
  });
}

/** The middles of boxes of these relative sizes that fill the length. @param {number[]} sizes @param {number} length */
function spread(sizes, length) {
  const scale = length / sum(sizes);
  let start = 0;
  return sizes.map((size) => {
    start += size * scale;
    return start - (size * scale) / 2;
  });
}

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
