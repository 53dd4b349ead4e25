/** One kind of attention as the explorer draws it: measured, by tokens or by words, and labelled. */

/** @import {Attention, Names, PackedTrace} from "#web/base/packed.js" */
/** @import {Grid, Kind} from "./data.js" */
import { measureOf } from "#web/base/packed.js";

/**
 * @typedef {{shape: number[], data: Uint16Array}} Shares (head, query, key), each out of WHOLE.
 *
 * @typedef {object} Large Very many weights come a layer at a time, already measured.
 * @property {(Shares | null)[]} layers
 * @property {Shares[]} thumbnails
 * @property {number[]} rows @property {number[]} columns The first token of each pixel.
 */

export const WHOLE = 65535;

/** A layer is only worked out when it is first drawn.
 * @param {PackedTrace} trace @param {Kind} kind @param {Grid["measure"]} wanted
 * @param {"tokens" | "words"} unit @param {string} language @returns {Grid} */
export function createGrid(trace, kind, wanted, unit, language) {
  const records = /** @type {Attention[]} */ (trace.attention[kind]);
  const measure = measureOf(trace, kind, wanted);
  const large = trace.large?.[kind];
  const { rows, columns, ...labels } = labelsOf(trace, kind, unit, language);
  const byToken = large
    ? (/** @type {number} */ at) => /** @type {Shares} */ (large.layers[at])
    : measured(records, measure, !trace.parts_out.includes("no_residual"));

  /** @type {Uint16Array[]} */ const made = [];
  /** @param {number} layer */
  function sharesOf(layer) {
    const at = layer - 1;
    made[at] ??= unit === "words" ? merged(byToken(at), rows, columns) : byToken(at).data;
    return made[at];
  }
  const { shape } = large?.thumbnails[0] ?? records[0].weights;
  return {
    ...labels,
    layers: records.length,
    heads: measure === "rollout" ? 1 : shape[0],
    measure: /** @type {Grid["measure"]} */ (measure),
    isMasked: Boolean(records[0].mask),
    holds: (layer) => !large || Boolean(large.layers[layer - 1]),
    sharesOf,
    large,
  };
}

/**
 * Encoder-decoder rows go by the word predicted, which is the one that they align. The others go by
 * the word read, like their keys, which keeps the mask a triangle.
 * @param {PackedTrace} trace @param {Kind} kind @param {"tokens" | "words"} unit @param {string} language
 */
function labelsOf(trace, kind, unit, language) {
  const { names } = trace.wording[language];
  const read = names[kind === "encoder" ? kind : "decoder"];
  const seen = names[kind === "decoder" ? kind : "encoder"];
  const predicts = kind !== "encoder" && names.predicted.tokens.length > 0;
  const spansOf = (/** @type {Names} */ { tokens, spans }) =>
    unit === "words" ? spans : tokens.map((_, at) => [at]);
  const rows = spansOf(kind === "cross" && predicts ? names.predicted : read);
  const columns = spansOf(seen);

  /** @param {Names} side @param {number[]} positions */
  function named(side, positions) {
    const atEachPosition = spansOf(side).flatMap((span, at) => span.map(() => side[unit][at]));
    return positions.map((position) => atEachPosition[position]);
  }
  const [queryStarts, keyStarts] = [rows, columns].map((spans) => spans.map((span) => span[0]));
  const ends = rows.map((span) => span[span.length - 1]);
  const isMasked = trace.attention[kind][0]?.mask;
  return {
    rows,
    columns,
    queries: named(read, queryStarts),
    predicted: predicts ? named(names.predicted, ends) : null,
    keys: named(seen, keyStarts),
    queryStarts,
    keyStarts,
    visibleKeys: ends.map((end) => keyStarts.filter((start) => !isMasked || start <= end).length),
    firstPart: keyStarts.filter((start) => start < trace.second_part).length % columns.length,
  };
}

/** @param {Attention[]} records @param {string} measure @param {boolean} hasResidual
 * @returns {(layer: number) => Shares} */
function measured(records, measure, hasResidual) {
  if (measure === "norm") return (layer) => normWeighted(records[layer]);
  if (measure !== "rollout") return (layer) => asShares(records[layer].weights);
  const products = rollout(records, hasResidual ? 0.5 : 0);
  return (layer) => products[layer];
}

/** @param {{shape: number[], data: Float32Array | Uint16Array}} weights @returns {Shares} */
function asShares({ shape, data }) {
  if (data instanceof Uint16Array) return { shape, data };
  const shares = new Uint16Array(data.length);
  for (let at = 0; at < data.length; at++) shares[at] = Math.round(Math.min(data[at], 1) * WHOLE);
  return { shape, data: shares };
}

/** Each weight times the length of its value, as a share of its row. @param {Attention} record */
function normWeighted({ weights: { shape, data }, lengths }) {
  const [heads, queries, keys] = shape;
  const scaled = new Float32Array(data.length);
  for (let line = 0; line < heads * queries; line++) {
    const own = Math.floor(line / queries) * keys;
    const row = data
      .subarray(line * keys, (line + 1) * keys)
      .map((weight, key) => weight * lengths.data[own + key]);
    const total = row.reduce((sum, each) => sum + each) || 1;
    scaled.set(
      row.map((each) => each / total),
      line * keys,
    );
  }
  return asShares({ shape, data: scaled });
}

/** Each layer's mean head, mixed with the identity, times all those below.
 * @param {Attention[]} records @param {number} kept The identity's share, for the residual sum. */
function rollout(records, kept) {
  const [heads, size] = records[0].weights.shape;
  let below = new Float32Array(size * size);
  for (let at = 0; at < size; at++) below[at * size + at] = 1;
  return records.map(({ weights: { data } }) => {
    const scale = data instanceof Uint16Array ? WHOLE * heads : heads;
    const product = below.map((share) => share * kept);
    for (let cell = 0; cell < size * size; cell++) {
      let sum = 0;
      for (let head = 0; head < heads; head++) sum += data[head * size * size + cell];
      const [query, through] = [Math.floor(cell / size), cell % size];
      for (let key = 0; key < size; key++)
        product[query * size + key] += (sum / scale) * (1 - kept) * below[through * size + key];
    }
    below = product;
    return asShares({ shape: [1, size, size], data: product });
  });
}

/** Sums over a key word's tokens, and averages over a query word's.
 * @param {Shares} byToken @param {number[][]} rows @param {number[][]} columns */
function merged({ shape: [heads, queries, keys], data }, rows, columns) {
  const words = new Uint16Array(heads * rows.length * columns.length);
  let at = 0;
  for (let head = 0; head < heads; head++) {
    for (const row of rows) {
      for (const column of columns) {
        let sum = 0;
        for (const query of row)
          for (const key of column) sum += data[(head * queries + query) * keys + key];
        words[at++] = Math.min(Math.round(sum / row.length), WHOLE);
      }
    }
  }
  return words;
}
