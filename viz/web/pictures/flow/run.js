/** What "The whole model" shows of a run: one layer of each stack, and the row that writes one token. */

/** @import {Attention, Input} from "#web/base/packed.js" */
/** @import {Label} from "#web/explorer/data.js" */
/** @import {Side} from "#web/model/trace.js" */
/** @import {Changes} from "#web/panels/renderer.js" */
import { kindsOf, largestAt, openingRow, rowsOf } from "#web/base/packed.js";

/**
 * @typedef {"input" | "attention" | "cross" | "feed_forward" | "output"} Level Where vectors are drawn.
 *
 * @typedef {object} Stack
 * @property {Side} side
 * @property {Label[]} names Of the tokens that it has read so far.
 * @property {number} layer The one that is drawn, from 1. @property {number} layers
 * @property {number[][]} weights (query, key) of its self-attention.
 * @property {Level[]} levels Those that it has, from the bottom up.
 * @property {Record<string, Float32Array[]>} vectors By level, the first numbers of each token's.
 * @property {number} focus The followed token; in a translator's encoder, the one that it reads most.
 * @property {(key: number) => boolean} isRest Whether heads rest there when they find nothing.
 *
 * @typedef {{name: Label, probability: number, isChosen: boolean}} Candidate
 *
 * @typedef {object} Run
 * @property {Stack[]} stacks @property {Stack} writer The last of them.
 * @property {number[] | null} cross The followed row's weights on the source.
 * @property {Candidate[]} candidates None if the row predicts nothing.
 * @property {{name: Label, isFollowed: boolean, changes: Changes}[]} answer
 * @property {"fed_back" | "given" | "ended" | "stopped" | "unmasked" | "filled" | "no_blank" | "no_output"} ending
 */

export const NUMBERS_DRAWN = 8; // of each vector, as in pages/packed.py
const CANDIDATES = 4;

/** Null if that layer's weights were not sent. @param {Input} input @returns {Run | null} */
export function runOf(input) {
  const { view, trace, say } = input;
  const kinds = kindsOf(trace);
  if (kinds.some((kind) => !trace.attention[kind][layerOf(input, kind) - 1])) return null;

  const { names } = trace.wording[say.language];
  const side = trace.config.decoder ? "decoder" : "encoder";
  const cross = kinds.includes("cross") ? meanWeights(input, "cross") : null;
  const rows = answerRows(input);
  const followed = followedRow(input, rows, cross);
  // What follows the row is not written yet, and the mask hides it.
  const read = side === "decoder" && !view.no_mask ? followed + 1 : Infinity;
  const writer = stackOf(input, side, followed, read);
  const stacks = [writer];
  if (cross) stacks.unshift(stackOf(input, "encoder", largestAt(cross[followed]), Infinity));

  const first = trace.prompt_length - 1;
  const step = rows.includes(followed) ? first + rows.indexOf(followed) : null;
  const kind = kinds.at(-1);
  return {
    stacks,
    writer,
    cross: cross?.[followed] ?? null,
    candidates: step === null ? [] : candidatesOf(input, step),
    answer: rows.map((query, at) => ({
      name: names.predicted.tokens[first + at],
      isFollowed: query === followed,
      changes: { kind, query },
    })),
    ending: endingOf(input, step),
  };
}

/** Unless one is chosen: a translator's last layer, where it has found the word to write, or else the first.
 * @param {Input} input @param {string} kind */
export function layerOf({ view, trace }, kind) {
  const count = trace.attention[kind].length;
  return Math.min(view.layer ?? (trace.attention.cross ? count : 1), count);
}

/** The mean over all heads, in which a head that is switched off counts as zero. @param {Input} input @param {string} kind */
function meanWeights(input, kind) {
  const { attention, off } = input.trace;
  const layer = layerOf(input, kind);
  const { weights } = /** @type {Attention} */ (attention[kind][layer - 1]);
  const [heads, queries, keys] = weights.shape;
  const mean = Array.from({ length: queries }, () => Array(keys).fill(0));
  for (let head = 0; head < heads; head++) {
    if (off.includes(`${kind}.${layer}.${head + 1}`)) continue;
    for (const [query, row] of rowsOf(weights, head).entries())
      for (let key = 0; key < keys; key++) mean[query][key] += row[key] / heads;
  }
  return mean;
}

/** The rows whose predictions make the answer. @param {Input} input */
function answerRows({ trace }) {
  if (!trace.config.decoder) return (trace.predictions.length && trace.blanks) || [];
  return [...trace.predictions.keys()].slice(trace.prompt_length - 1);
}

/** @param {Input} input @param {number[]} rows @param {number[][] | null} cross */
function followedRow({ view, trace, say }, rows, cross) {
  const { encoder, predicted } = trace.wording[say.language].names;
  const asked = cross && view.kind === "encoder" ? null : view.query; // that one is a source token
  if (rows.includes(asked)) return asked;
  if (!rows.length) return asked ?? Math.min(1, encoder.tokens.length - 1);
  if (!cross) return rows[0];
  const visible = rows.map((row) => row + 1);
  return openingRow(cross, visible, predicted.tokens, encoder.tokens, trace);
}

/** @param {Input} input @param {Side} side @param {number} focus @param {number} read @returns {Stack} */
function stackOf(input, side, focus, read) {
  const { layers, output } = input.trace.flow[side];
  const names = input.trace.wording[input.say.language].names[side].tokens.slice(0, read);
  const layer = layerOf(input, side);
  const { stream } = layers[layer - 1];
  const arrays = {
    input: layers[0].stream[0],
    attention: stream[1],
    ...(stream.length > 3 ? { cross: stream[2] } : {}),
    feed_forward: stream.at(-1),
    output,
  };
  const vectors = Object.entries(arrays).map(([level, array]) => [
    level,
    rowsOf(array).map((row) => row.slice(0, NUMBERS_DRAWN)),
  ]);
  // An encoder alone has a marker before its text too.
  const edges = input.trace.config.decoder ? [names.length - 1] : [0, names.length - 1];
  /** @param {number} key */
  const isRest = (key) =>
    side === "decoder" ? key === 0 : !names[key].is_word && edges.includes(key);
  return {
    side,
    names,
    layer,
    layers: layers.length,
    weights: meanWeights(input, side),
    levels: /** @type {Level[]} */ (Object.keys(arrays)),
    vectors: Object.fromEntries(vectors),
    focus,
    isRest,
  };
}

/** The likeliest, among which the written one always is. @param {Input} input @param {number} step */
function candidatesOf({ trace, say }, step) {
  const { token, log_probability, candidates } = trace.predictions[step];
  const wording = trace.wording[say.language];
  const likeliest = candidates.slice(0, CANDIDATES).map(([{ id }, probability], rank) => ({
    name: wording.candidates[step][rank],
    probability,
    isChosen: id === token.id,
  }));
  if (likeliest.some(({ isChosen }) => isChosen)) return likeliest;
  const name = wording.names.predicted.tokens[step];
  const written = { name, probability: Math.exp(log_probability), isChosen: true };
  return [...likeliest.slice(0, -1), written];
}

/** @param {Input} input @param {number | null} step @returns {Run["ending"]} */
function endingOf({ view, trace }, step) {
  if (step === null) return trace.config.design.output === "none" ? "no_output" : "no_blank";
  if (!trace.config.decoder) return "filled";
  if (view.no_mask) return "unmasked";
  if (trace.predictions[step].token.role === "end") return "ended";
  if (step === trace.predictions.length - 1) return "stopped";
  const isForced = step - (trace.prompt_length - 1) < trace.forced;
  return trace.target_given || isForced ? "given" : "fed_back";
}
