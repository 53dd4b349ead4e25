/** What the explorer is given, and picking weights out of it. */

/** @import {PackedTrace} from "#web/base/packed.js" */
/** @import {MapData} from "./map.js" */
import { WHOLE } from "#web/explorer/grids.js";

/**
 * @typedef {"encoder" | "decoder" | "cross"} Kind
 * @typedef {number | "mean"} Head Counted from 1, like layers.
 * @typedef {{text: string, note: string, is_word: boolean, in_template?: boolean}} Label
 * @typedef {{kind: Kind, layer: number, head: Head, query: number | null, words: boolean, skip_first: boolean}} Selection
 *   `query` is a token's position, also when the rows are words.
 * @typedef {Omit<Selection, "layer" | "head"> & {layer: number | null, head: Head | "best"}} Chosen
 *   As the View has it: until a head is picked, each kind opens at its own best one.
 *
 * @typedef {object} Grid One kind of attention, by tokens or by words.
 * @property {number} layers
 * @property {number} heads
 * @property {Label[]} queries
 * @property {Label[] | null} predicted
 * @property {Label[]} keys
 * @property {number[]} visibleKeys For each query, how many keys the mask leaves.
 * @property {number[]} queryStarts The first token of each row.
 * @property {number[]} keyStarts
 * @property {"weights" | "norm" | "rollout"} measure
 * @property {number} firstPart The rows of a prompt, or of a pair's first sentence; 0 if that is all.
 * @property {boolean} isMasked
 * @property {(layer: number) => boolean} holds False for a layer that has yet to be sent.
 * @property {(layer: number) => Uint16Array} sharesOf By head, row and column.
 * @property {import("./grids.js").Large} [large]
 *
 * @typedef {object} Header
 * @property {PackedTrace} trace
 * @property {Kind[]} kinds
 * @property {(selection: {kind: Kind, words: boolean}) => Grid} gridOf
 * @property {Chosen} chosen
 * @property {PackedTrace["best"]} best
 * @property {Record<string, string>} text
 * @property {string} model
 * @property {Record<string, {role: string, here: number, usually: number}>} roles By kind.layer.head.
 * @property {string[]} off
 * @property {number | null} firstShare Of all weight, if so much of it rests on the first token.
 * @property {string} measure The one asked for, which a grid may lack.
 * @property {boolean} plain Without stars and badges.
 * @property {boolean} namesHead False until a lecture has said what a head is.
 * @property {{glosses: string, romanize: boolean}} glossing
 * @property {MapData} map
 * @property {Record<string, string>} helpText @property {Record<string, string>} glossary
 *
 * @typedef {Header & {roleColours: Record<string, string>}} Data
 */

const FAINTEST = 0.05; // colours that ended lower would make noise look like a pattern
const THIN_FROM = 500; // keys, as of sound; over so many, even a peak is far below 1
const ROUND_TOPS = [0.1, 0.2, 0.4, 0.6, 0.8];

/** Null if only the server can tell. @param {Header} data @param {Chosen} chosen @returns {Selection?} */
export function selectionOf(data, chosen) {
  const [grid, best] = [data.gridOf(chosen), data.best[chosen.kind]];
  const wanted = chosen.layer ?? best?.layer;
  if (!wanted) return null;
  const layer = Math.min(wanted, grid.layers);
  const head = chosen.head === "best" ? best?.heads[layer - 1] : chosen.head;
  if (!head) return null;
  return { ...chosen, layer, head: headsOf(grid).includes(head) ? head : "mean" };
}

/** Whether this head aligns words best. @param {Header} data @param {Kind} kind @param {number} layer @param {Head} head */
export function isStarred({ best: { cross } }, kind, layer, head) {
  return (
    kind === "cross" && !!cross?.score && layer === cross.layer && head === cross.heads[layer - 1]
  );
}

/** The row that a token belongs to. @param {Grid} grid @param {number} position */
export function rowAt(grid, position) {
  return grid.queryStarts.filter((start) => start <= position).length - 1;
}

/** @param {Grid} grid @returns {Head[]} */
export function headsOf(grid) {
  if (grid.measure === "rollout") return ["mean"];
  return [...Array.from({ length: grid.heads }, (_, index) => index + 1), "mean"];
}

/**
 * One query's weights on every key.
 * @param {Pick<Grid, "heads" | "sharesOf"> & Record<"queries" | "keys", unknown[]>} grid
 * @param {number} layer @param {Head} head @param {number} query
 */
export function rowOf(grid, layer, head, query) {
  const [keys, weights] = [grid.keys.length, grid.sharesOf(layer)];
  const [first, last] = head === "mean" ? [1, grid.heads] : [head, head];
  const [row, share] = [new Float64Array(keys), 1 / WHOLE / (last - first + 1)];
  for (let each = first; each <= last; each++) {
    const start = ((each - 1) * grid.queries.length + query) * keys;
    for (let key = 0; key < keys; key++) row[key] += weights[start + key] * share;
  }
  return row;
}

/** @param {Grid} grid @param {number} layer @param {Head} head */
export function matrixOf(grid, layer, head) {
  return grid.queries.map((_, query) => rowOf(grid, layer, head, query));
}

/** The weight at which the colours end. @param {Float64Array[]} matrix @param {boolean} skipsFirst */
export function topOf(matrix, skipsFirst) {
  if (skipsFirst) return Math.max(FAINTEST, ...matrix.map((row) => Math.max(...row.subarray(1))));
  if (matrix[0].length < THIN_FROM) return 1;
  const peak = Math.max(...matrix.map((row) => Math.max(...row)));
  return ROUND_TOPS.find((top) => top >= peak) ?? 1;
}

/**
 * A head shrunk to a few pixels, -1 where masked. Each holds the largest weight that it covers, so
 * a thin column survives, and the first key keeps a column of its own.
 * @param {Grid} grid @param {number} layer @param {Head} head @param {number} most
 */
export function pooled(grid, layer, head, most) {
  const { large, heads, visibleKeys } = grid;
  if (large) {
    const sharesOf = () => large.thumbnails[layer - 1].data;
    const shrunk = { heads, sharesOf, queries: large.rows, keys: large.columns };
    return large.rows.map((_, y) => {
      const nextRow = grid.isMasked ? (large.rows[y + 1] ?? Infinity) : Infinity;
      const row = rowOf(shrunk, layer, head, y);
      return row.map((weight, x) => (large.columns[x] < nextRow ? weight : -1));
    });
  }
  const [rows, columns] = [grid.queries.length, grid.keys.length];
  const [height, width] = [Math.min(rows, most), Math.min(columns, most)];
  const across = grid.keys.map((_, key) => Math.ceil((key * (width - 1)) / (columns - 1 || 1)));
  const largest = Array.from({ length: height }, () => new Float64Array(width).fill(-1));
  for (let query = 0; query < rows; query++) {
    const [row, line] = [
      rowOf(grid, layer, head, query),
      largest[Math.floor((query * height) / rows)],
    ];
    for (let key = 0; key < visibleKeys[query]; key++) {
      if (row[key] > line[across[key]]) line[across[key]] = row[key];
    }
  }
  return largest;
}
