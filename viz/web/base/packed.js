/** A packed Trace, as pages/packed.py writes it, and the place in it that a View names. */

/** @import {Kind, Label} from "#web/explorer/data.js" */
/** @import {Floats} from "#web/model/trace.js" */
/** @import {Changes} from "#web/panels/renderer.js" */
/** @import {Palette} from "#web/pictures/board.js" */
/** @import {Say} from "./text.js" */
/** @import {Rules, View} from "./view.js" */
import { isolated } from "#web/base/dom.js";

/**
 * @typedef {object} Attention One layer's. A picture is sent only the arrays that it reads.
 * @property {Floats} queries @property {Floats} keys @property {Floats} values
 * @property {Floats} weights @property {Floats} output
 * @property {Floats} lengths (head, key): of each value after W_O
 * @property {Floats | null} [bias]
 * @property {boolean} scaled
 * @property {unknown} mask Whether later keys are hidden.
 *
 * @typedef {{tokens: Label[], words: Label[], spans: number[][]}} Names Of one row of tokens.
 *
 * @typedef {object} Wording In one language.
 * @property {string} model With what was changed.
 * @property {string} changes The interventions, in words.
 * @property {string | null} [stronger] A larger model to offer.
 * @property {Record<"encoder" | "decoder" | "predicted", Names>} names
 * @property {Label[][]} candidates
 * @property {string[]} notes
 *
 * @typedef {{token: {id: number, role: string}, log_probability: number, candidates: [{id: number}, number][], logits: number[], chances?: number[]}} Prediction
 *
 * @typedef {{layer: number, heads: number[], score: number | null}} Best The best layer and each
 *   layer's best head, from 1. With no score, they are the best on other sentences.
 *
 * @typedef {{text: string, start: number, probability: number}} UnsureWord As in analysis/unsure.py.
 *
 * @typedef {object} PackedTrace
 * @property {string} model
 * @property {any} config
 * @property {string | null} typed Null if only weights were given.
 * @property {string | null} translation Null if the model predicts nothing.
 * @property {string} [first_choices] In an experiment: each position's, on a fixed target.
 * @property {number} [future_share] In an experiment: of the decoder's weight, on later tokens.
 * @property {number} prompt_length @property {number} second_part
 * @property {boolean} target_given
 * @property {UnsureWord[]} unsure
 * @property {number} forced How many of the answer's first tokens the user chose.
 * @property {{temperature: number, top_k: number, top_p: number} | null} sampling
 * @property {string[]} off
 * @property {string[]} parts_out Those of PARTS_OUT that are on.
 * @property {import("#web/pictures/parts.js").ByLayer} [by_layer] In the experiment that takes a part out.
 * @property {Record<string, (Attention | null)[]>} attention By kind and layer.
 * @property {Record<string, {embeddings: Floats, positions: Floats, segments?: Floats | null}>} inputs By stack.
 * @property {Record<string, {embeddings: Floats, positions: Floats, segments?: Floats | null, layers: any[], output: Floats}>} flow
 *   Each StackTrace, or at least the top left corner of its vectors.
 * @property {Floats | null} table The first rows, if positions are learned.
 * @property {Prediction[]} predictions
 * @property {number[]} [blanks] The positions that they fill, in a model like BERT.
 * @property {Partial<Record<string, Best>>} best By kind. Alignment is only measured on request.
 * @property {Record<string, import("#web/explorer/grids.js").Large>} [large] By kind.
 * @property {Record<string, {role: string, here: number, usually: number}>} [roles] By kind.layer.head.
 * @property {number | null} [first_share] Of all weight, if so much of it rests on the first token.
 * @property {import("#web/pictures/size.js").Size} size
 * @property {Record<string, any[]>} formulas
 * @property {Record<string, Wording>} wording By language.
 *
 * @typedef {object} Input What every picture is given.
 * @property {View} view
 * @property {PackedTrace} trace
 * @property {{page: string, name: string}} picture
 * @property {import("#web/pictures/experiments.js").Comparison} [comparison]
 * @property {Say} say
 * @property {Rules} rules
 * @property {Palette} palette
 * @property {(changes: Changes) => boolean} can False for what an exported page cannot do.
 * @property {boolean} [isStill] Whether it stays at its stage: on paper, or in a step with no player.
 * @property {string[]} [untaught] Terms of the glossary that a lecture has yet to come to.
 *
 * @typedef {NonNullable<ReturnType<typeof placeOf>>} Place
 */

/** The vectors along the last axis, after any leading `indices`. @param {Floats} array @param {number[]} indices */
export function rowsOf({ shape, data }, ...indices) {
  const [count, width] = shape.slice(-2);
  const first = indices.reduce((offset, index, axis) => offset * shape[axis] + index, 0) * count;
  return Array.from({ length: count }, (_, row) =>
    data.slice((first + row) * width, (first + row + 1) * width),
  );
}

/** @param {Floats} array Of (head, position, ...). @param {number} head @param {number} position */
export function vectorOf({ shape, data }, head, position) {
  const start = (head * shape[1] + position) * shape[2];
  return data.slice(start, start + shape[2]);
}

/** Of one head, or their mean, with NaN where masked. @param {Attention} record @param {number | null} head */
export function weightsOf({ weights, mask }, head) {
  const heads = head === null ? [...Array(weights.shape[0]).keys()] : [head];
  const [rows, ...others] = heads.map((each) => rowsOf(weights, each));
  return rows.map((row, query) =>
    row.map((weight, key) =>
      mask && key > query
        ? NaN
        : others.reduce((sum, other) => sum + other[query][key], weight) / heads.length,
    ),
  );
}

/** @param {PackedTrace} trace */
export const kindsOf = (trace) => /** @type {Kind[]} */ (Object.keys(trace.attention));

/** Rollout follows only the stack that reads the input; the other kinds keep their weights.
 * @param {PackedTrace} trace @param {Kind} kind @param {"weights" | "norm" | "rollout"} wanted */
export const measureOf = (trace, kind, wanted) =>
  wanted === "rollout" && kind !== kindsOf(trace)[0] ? "weights" : wanted;

/** Null if the PackedTrace lacks that layer. Layers and heads count from 0 here. @param {Input} input @param {Kind} kind */
export function placeOf({ view, trace, say }, kind = view.kind) {
  const best = trace.best[kind];
  const layer = (view.layer ?? best?.layer) - 1;
  // The mean needs no head of its own, unless a picture shows one in its place.
  const opening = best?.heads[layer] ?? (view.head === "mean" ? 1 : NaN);
  const head = (typeof view.head === "number" ? view.head : opening) - 1;
  const record = trace.attention[kind]?.[layer];
  if (!record || !(head < record.weights.shape[0])) return null;

  const { names, model } = trace.wording[say.language];
  const read = names[kind === "encoder" ? "encoder" : "decoder"].tokens;
  const columns = names[kind === "decoder" ? "decoder" : "encoder"].tokens;
  const predicted =
    kind === "encoder" || !names.predicted.tokens.length ? null : names.predicted.tokens;
  const rows =
    predicted?.map(({ text }, at) => ({
      text: `${isolated(read[at].text)} → ${isolated(text)}`,
      note: "",
    })) ?? read;
  const isMean = view.head === "mean";
  const isOff = trace.off.includes(`${kind}.${layer + 1}.${head + 1}`);
  /** Such as "ko-en · Encoder self-attention · Layer 2, head 3". */
  function title(oneHead = false) {
    const name = say(`explorer.title_${isMean && !oneHead ? "mean" : "head"}`, {
      layer: layer + 1,
      head: head + 1,
    });
    return `${model} · ${say(`kind.${kind}`)} · ${name}`;
  }
  return { kind, layer, head, isMean, isOff, record, read, predicted, rows, columns, title };
}

/** The View's query, or else the opening row. @param {Input} input @param {Place} place */
export function queryOf({ view, trace }, { record, head, isMean, read, predicted, columns }) {
  if (view.query !== null) return /** @type {number} */ (view.query);
  const visible = read.map((_, at) => (record.mask ? at + 1 : columns.length));
  const weights = weightsOf(record, isMean ? null : head);
  return openingRow(weights, visible, predicted ?? read, columns, trace);
}

/** The row with the strongest link between two words: see `opening_rows` in openings.py.
 * @param {ArrayLike<number>[]} matrix @param {number[]} visible @param {Label[]} rows @param {Label[]} keys @param {PackedTrace} trace */
export function openingRow(matrix, visible, rows, keys, trace) {
  const isPrompt = !trace.config.encoder;
  const scores = matrix.map((row, query) => {
    const key = largestAt(row);
    const toWord = keys[key].is_word && !(isPrompt && key === 0);
    const merits = [toWord, visible[query] > 2, (isPrompt ? keys : rows)[query].is_word];
    return row[key] + merits.filter(Boolean).length;
  });
  return largestAt(scores);
}

/** @param {ArrayLike<number>} values */
export function largestAt(values) {
  let at = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[at]) at = index;
  return at;
}
