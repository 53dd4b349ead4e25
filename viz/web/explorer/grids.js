/** The explorer's grids from a PackedTrace, as figures/explorer.py makes them where there is Python. */

/** @import {Grid, Kind} from "#web/explorer/data.js" */
/** @import {Attention, Names, PackedTrace} from "#web/base/packed.js" */
import { kindsOf, openingRow, rowsOf } from "#web/base/packed.js";

/** @typedef {Float32Array[]} Matrix */

/** @param {PackedTrace} trace @param {string} measure @param {string} language */
export function gridsOf(trace, measure, language) {
  /** @type {Record<string, Record<string, Grid>>} */ const grids = { tokens: {}, words: {} };
  for (const kind of kindsOf(trace)) {
    const shown = measure === "rollout" && kind !== kindsOf(trace)[0] ? "weights" : measure;
    const layers = measured(/** @type {Attention[]} */ (trace.attention[kind]), shown);
    for (const unit of /** @type {const} */ (["tokens", "words"])) {
      grids[unit][kind] = {
        ...gridOf(trace, kind, layers, unit, language),
        measure: /** @type {Grid["measure"]} */ (shown),
      };
    }
  }
  return grids;
}

/** By layer and head. @param {Attention[]} records @param {string} measure @returns {Matrix[][]} */
function measured(records, measure) {
  const layers = records.map(({ weights }) =>
    Array.from({ length: weights.shape[0] }, (_, head) => rowsOf(weights, head)),
  );
  if (measure === "norm") {
    return layers.map((heads, layer) => {
      const lengths = rowsOf(records[layer].lengths);
      return heads.map((rows, head) =>
        rows.map((row) => shares(row.map((weight, key) => weight * lengths[head][key]))),
      );
    });
  }
  if (measure !== "rollout") return layers;
  /** @type {Matrix | undefined} */ let below;
  return layers.map((heads) => {
    const mixed = mean(heads).map((row, query) =>
      row.map((weight, key) => (weight + +(key === query)) / 2),
    );
    const before = below;
    below = before
      ? mixed.map((row) =>
          row.map((_, key) => row.reduce((sum, weight, at) => sum + weight * before[at][key], 0)),
        )
      : mixed;
    return [below];
  });
}

/** @param {PackedTrace} trace @param {Kind} kind @param {Matrix[][]} byToken @param {"tokens" | "words"} unit @param {string} language */
function gridOf(trace, kind, byToken, unit, language) {
  const { names } = trace.wording[language];
  const read = names[kind === "encoder" ? kind : "decoder"];
  const seen = names[kind === "decoder" ? kind : "encoder"];
  const spansOf = (/** @type {Names} */ { tokens, spans }) =>
    unit === "words" ? spans : tokens.map((_, at) => [at]);
  const [rows, columns] = [kind === "cross" ? names.predicted : read, seen].map(spansOf);
  /** @param {Names} side @param {number[]} positions */
  function named(side, positions) {
    const atEachPosition = spansOf(side).flatMap((span, at) => span.map(() => side[unit][at]));
    return positions.map((position) => atEachPosition[position]);
  }
  const [queryStarts, keyStarts] = [rows, columns].map((spans) => spans.map((span) => span[0]));
  const ends = rows.map((span) => span[span.length - 1]);
  const [queries, keys] = [named(read, queryStarts), named(seen, keyStarts)];
  const predicted = kind === "encoder" ? null : named(names.predicted, ends);
  const isMasked = trace.attention[kind][0]?.mask;
  const visibleKeys = ends.map(
    (end) => keyStarts.filter((start) => !isMasked || start <= end).length,
  );

  const layers =
    unit === "words"
      ? byToken.map((heads) => heads.map((matrix) => merged(matrix, rows, columns)))
      : byToken;
  const opening = (/** @type {Matrix} */ matrix) =>
    openingRow(matrix, visibleKeys, predicted ?? queries, keys, trace);
  return {
    layers: layers.length,
    heads: layers[0].length,
    queries,
    predicted,
    keys,
    queryStarts,
    keyStarts,
    visibleKeys,
    firstPart: keyStarts.filter((start) => start < trace.second_part).length % keys.length,
    openingRows: layers.map((heads) => [...heads, mean(heads)].map(opening)),
    weights: layers.map(sixteenBits),
    small: null,
  };
}

/** Sum over a key word's tokens and average over a query word's. @param {Matrix} matrix @param {number[][]} rows @param {number[][]} columns */
function merged(matrix, rows, columns) {
  return rows.map((queries) => {
    const row = new Float32Array(columns.length);
    for (const query of queries) {
      for (const [at, keys] of columns.entries()) {
        for (const key of keys) row[at] += matrix[query][key] / queries.length;
      }
    }
    return row;
  });
}

/** @param {Matrix[]} heads */
function sixteenBits(heads) {
  const rows = heads.flat();
  const numbers = new Uint16Array(rows.length * rows[0].length);
  let at = 0;
  for (const row of rows)
    for (const weight of row) numbers[at++] = Math.round(Math.min(weight, 1) * 65535);
  return numbers;
}

/** @param {Matrix[]} heads */
function mean(heads) {
  return heads[0].map((row, query) =>
    row.map((_, key) => heads.reduce((sum, head) => sum + head[query][key], 0) / heads.length),
  );
}

/** @param {Float32Array} row */
function shares(row) {
  const total = row.reduce((sum, each) => sum + each) || 1;
  return row.map((each) => each / total);
}
