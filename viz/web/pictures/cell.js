/** One cell's arithmetic: from a query and its keys to the result of all heads. */

import { largestAt, measureOf, placeOf, queryOf, rowsOf, vectorOf } from "#web/base/packed.js";
import { formula, number } from "#web/base/text.js";
/** @import {Block} from "./board.js" */
/** @import {Drawing} from "./controls.js" */
/** @import {Place, Input} from "#web/base/packed.js" */
import { dotProduct } from "#web/drawing/projection.js";
import {
  BARE,
  Board,
  clicks,
  colourLimit,
  spread,
  tokenAxis,
  withValues,
} from "#web/pictures/board.js";
import { headMenu, kindMenu, layerMenu, range, tokenMenu } from "#web/pictures/controls.js";

/** @typedef {ReturnType<typeof arithmeticOf>} Cell */

const MOST_KEYS = 13;
const ROWS = [0.19, 0.8];

/** @param {Input} input @returns {Drawing | null} */
export function cell(input) {
  const place = placeOf(input);
  if (!place?.record.queries) return null;
  const { view, say } = input;
  const worked = arithmeticOf(input, place);
  const { query, key, weights, shown } = worked;
  const caption = say(`inside.caption_cell${shown.length < weights.length ? "_strongest" : ""}`, {
    query: place.rows[query].text,
    key: place.columns[key].text,
    weight: weights[key],
    shown: shown.length,
    count: weights.length,
    total: shown.reduce((sum, each) => sum + weights[each], 0),
  });
  const reasons = {
    not_the_mean: place.isMean,
    by_token: differsInExplorer(input, place),
    discarded: place.isOff,
  };
  const surprises = Object.entries(reasons).flatMap(([name, holds]) => (holds ? name : []));
  const remarks = surprises.length
    ? surprises
    : view.plain
      ? []
      : [place.record.bias ? "weights_from_bias" : "weights_from"];
  return {
    picture: figure(input, place, worked).chart(place.title(true), false),
    caption: [
      caption,
      ...remarks.map((name) => say(`inside.${name}`, { head: place.head + 1 })),
    ].join(" "),
    controls: [
      kindMenu(input, place),
      layerMenu(input, place),
      headMenu(input, place),
      tokenMenu(say("explorer.focus_query"), place.rows, query, (at) => ({ query: at })),
      tokenMenu(say("explorer.focus_key"), place.columns, key, (at) => ({ query, key: at })),
    ],
    formulas: formulas(input, place, worked).slice(0, view.plain ? 1 : undefined),
    holds: { query },
  };
}

/** Whether the explorer merges or reweights these cells. @param {Input} input @param {Place} place */
function differsInExplorer({ view, trace, say }, { kind }) {
  const { names } = trace.wording[say.language];
  const sides = kind === "cross" ? [names.encoder, names.decoder] : [names[kind]];
  const isMerged = view.words && sides.some(({ words, tokens }) => words.length < tokens.length);
  return isMerged || measureOf(trace, kind, view.measure) !== "weights";
}

/** @param {Input} input @param {Place} place */
function arithmeticOf(input, place) {
  const [{ view }, { record, head }, query] = [input, place, queryOf(input, place)];
  const [q, keys] = [vectorOf(record.queries, head, query), rowsOf(record.keys, head)];
  const weights = vectorOf(record.weights, head, query);
  const key = view.key ?? largestAt(weights);

  /** @type {Record<string, number[]>} Every key's number, at each stage before the softmax. */
  const stages = { product: keys.map((k) => dotProduct(k, q)) };
  const last = () => /** @type {number[]} */ (Object.values(stages).at(-1));
  const bias = record.bias && vectorOf(record.bias, head, query);
  if (record.scaled) stages.scaled = last().map((product) => product / Math.sqrt(q.length));
  if (bias) stages.biased = last().map((score, at) => score + bias[at]);
  const scores = last();
  if (record.mask) stages.masked = scores.map((score, at) => (at <= query ? score : NaN));

  // All keys if they fit; else the chosen one and the strongest, in the sentence's order.
  const strength = (/** @type {number} */ at) => (at === key ? 2 : weights[at]);
  const ranked = [...keys.keys()].sort((a, b) => strength(b) - strength(a));
  const shown = ranked.slice(0, MOST_KEYS).sort((a, b) => a - b);
  return { query, key, q, keys, weights, bias, stages, scores, shown };
}

/** @param {Input} input @param {Place} place @param {Cell} cell */
function formulas({ trace }, { record }, { key, q, keys, weights, bias, stages, scores }) {
  const [product, score] = [number(stages.product[key]), number(scores[key])];
  const added = bias ? `${bias[key] < 0 ? "−" : "+"} ${number(Math.abs(bias[key]))}` : "";
  const exponent = Number.isNaN(stages.masked?.[key]) ? "−∞" : score;
  const numbers = { q: number(q[0]), k: number(keys[key][0]), weight: number(weights[key]) };
  const values = { ...numbers, product, score, exponent, bias: added, d_k: q.length };
  const how = [record.scaled, bias].map((each) => +Boolean(each)).join("");
  const names = [`attention${how}${+Boolean(record.mask)}`, "product", `score${how}`, "weight"];
  return names
    .filter((name) => name !== "score00")
    .map((name) => formula(trace.formulas[name], values));
}

/** @param {Input} input @param {Place} place @param {Cell} cell */
function figure(input, place, { query, key, q, keys, weights, stages, shown }) {
  const { say, palette } = input;
  const [board, middle] = [new Board(palette), (ROWS[0] + ROWS[1]) / 2];
  const opens = clicks(shown.map((each) => ({ key: each, query })));
  const column = (/** @type {ArrayLike<number>} */ values) => shown.map((each) => [values[each]]);
  /** @param {string} name @param {string} role */
  function title(name, role) {
    const isOwn = role === "query" ? place.kind !== "encoder" : place.kind === "decoder";
    const stack = isOwn ? "decoder" : "encoder";
    return `${board.coloured(say(`inside.${name}`), role)} · ${board.coloured(say(`map.${stack}`), stack)}`;
  }

  const [chosen, outlined] = [shown.indexOf(key), /** @type {Block[]} */ ([])];
  /** @param {Block} block */
  function finish(block) {
    block.axes(BARE, outlined.length ? BARE : tokenAxis(shown.map((each) => place.columns[each])));
    outlined.push(block.outline(palette.roles.key, { rows: [chosen, chosen] }));
  }

  const asker = board.block([0, 0.2], [0.92, 1], title("query", "query")).vectors("query", [q]);
  asker.axes(BARE, tokenAxis([place.rows[query]])).outline(palette.roles.query);
  const compared = shown.map((each) => keys[each]);
  finish(board.block([0, 0.2], ROWS, title("keys", "key")).vectors("keys", compared, 0, opens));

  const places = spread(Object.keys(stages).length + 1, [0.23, 0.77], 0.03);
  const limit = Math.max(...shown.map((each) => Math.abs(stages.product[each]))) || 1;
  for (const [at, [name, values]] of Object.entries({ ...stages, weights }).entries()) {
    board.pause();
    board.write(places[at][0] - 0.015, middle, "→");
    const block = board.block(places[at], ROWS, say(`stage_name.${name}`, { d_k: q.length }));
    if (at) block.keepBeside();
    const [rows, written] = [column(values), { ...withValues(column(values)), ...opens }];
    finish(
      name === "weights"
        ? block.weights(name, rows, written)
        : block.vectors(name, rows, limit, written),
    );
    const y = [...rows.keys()].filter((row) => Number.isNaN(rows[row][0]));
    const infinite = { x: y.map(() => 0), y, mode: "text", text: "<b>−∞</b>", hoverinfo: "skip" };
    if (y.length) block.hatch(rows).add("scatter", infinite);
  }
  const values = shown.map((each) => vectorOf(place.record.values, place.head, each));
  board.pause();
  board.write(0.785, middle, "×");
  finish(board.block([0.8, 1], ROWS, title("values", "value")).vectors("values", values, 0, opens));
  addResults(board, input, place, query, colourLimit(values));
  return board;
}

/** Along the bottom: the weighted sum, its place among all heads, and what W_O makes of them.
 * @param {Board} board @param {Input} input @param {Place} place @param {number} query
 * @param {number} limit Where the values' colours end. */
function addResults(
  board,
  { view, trace, say, palette },
  { kind, layer, head, record },
  query,
  limit,
) {
  const [heads, , d_k] = record.values.shape;
  const sums = range(0, heads - 1).map((each) => {
    const [weights, values] = [vectorOf(record.weights, each, query), rowsOf(record.values, each)];
    const isOn = !trace.off.includes(`${kind}.${layer + 1}.${each + 1}`);
    if (!isOn) return range(0, d_k - 1).fill(0);
    return range(0, d_k - 1).map((at) =>
      values.reduce((sum, value, key) => sum + weights[key] * value[at], 0),
    );
  });
  const [y, colour] = [[0, 0.08], palette.roles.value];
  board
    .block(view.plain ? [0.8, 1] : [0, 0.2], y, say("inside.weighted_sum"))
    .vectors("sum", [sums[head]], limit)
    .axes(BARE, BARE)
    .outline(colour);
  if (view.plain) return;
  const joined = board.block([0.23, 0.62], y, say("inside.concatenated", { heads }));
  joined.vectors("concatenated", [sums.flat()], limit).axes(BARE, BARE);
  joined.outline(colour, { columns: [head * d_k, (head + 1) * d_k - 1] });
  const { attention_biases: letters, biases } = trace.config.design;
  const bias = (letters?.includes("O") ?? biases) ? " + b<sub>O</sub>" : "";
  const mixed = board.block([0.65, 1], y, say("inside.after_w_o", { bias }));
  mixed.vectors("output", [rowsOf(record.output)[query]]).axes(BARE, BARE);
  for (const x of [0.215, 0.635]) board.write(x, 0.04, "→");
}
