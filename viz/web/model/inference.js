/** Text in, Trace out. The twin of model/inference.py. */

/** @import {Decoded} from "./decoding.js" */
/** @import {Model} from "./loading.js" */
/** @import {Interventions, Prediction, Trace} from "./trace.js" */
import { largest, logSumExp } from "#web/model/arrays.js";
import { greedyDecode, readTarget } from "#web/model/decoding.js";
import { InputError } from "#web/model/errors.js";
import { dot } from "#web/model/fast.js";
import { addLengths } from "#web/model/lengths.js";
import { withEveryTokenWritable } from "#web/model/loading.js";
import { cleanTarget, cleanText, spelledWith } from "#web/model/text.js";
import { encode } from "#web/model/transformer.js";

/**
 * @typedef {object} Request
 * @property {string} text
 * @property {string | null} [target] a translation to read, in place of writing one
 * @property {number[]} [forced] the token ids that the translation begins with
 * @property {Interventions} [interventions]
 * @property {boolean} [lengths] whether each attention also gets the `lengths` of its values
 */

const MAX_TOKENS = 256;
const MOST_TYPED = 100_000; // characters, before they are cleaned
const MOST_CLEANED = 16 * MAX_TOKENS; // no piece is longer than 16, so more needs no tokenizing
const CANDIDATES = 5;
const UNCHANGED = {
  heads_off: [],
  no_encoder_positions: false,
  no_decoder_positions: false,
  no_mask: false,
  other_scaling: false,
  no_residual: false,
  no_norm: false,
  no_feed_forward: false,
};

/**
 * Translate `text`, or read the `target` given for it, and keep every step.
 * @param {Model} model @param {Request} request @returns {Trace}
 */
export function run(model, { text, target, forced = [], interventions, lengths }) {
  const { config, tokenizer } = model;
  const changes = { ...UNCHANGED, ...interventions };
  if (changes.no_norm) model = withEveryTokenWritable(model);
  const source = read(model, text);
  const cleaned = cleanTarget(bounded(model, target ?? "", "target", MOST_TYPED));
  const spelled = spelledWith(tokenizer.vocabulary, cleaned);
  const given = spelled ? tokenize(model, spelled, "target") : null;
  checkIds(model, forced);

  const encoder = encode(model, idsOf(source), changes);
  const cap = Math.min(source.length + 50, limitOf(model)); // section 6.1
  const decoded = given
    ? readTarget(model, encoder.output, idsOf(given), changes)
    : greedyDecode(model, encoder.output, cap, forced, changes);
  const predicted = given ?? decoded.ids.map((id) => tokenizer.token(id));
  if (lengths) {
    addLengths(encoder.layers, model.weights.encoder.layers);
    addLengths(decoded.pass.layers, model.weights.decoder.layers);
  }
  const shifted = [tokenizer.token(config.start_id), ...predicted.slice(0, -1)];
  return {
    model: model.name,
    config,
    interventions: changes,
    encoder: { ...encoder, tokens: source },
    decoder: { ...decoded.pass, tokens: shifted },
    predictions: predicted.map((token, at) => ({ token, ...judged(model, decoded, at) })),
    target_given: given !== null,
  };
}

/** The source's tokens. @param {Model} model @param {string} text */
export function read(model, text) {
  return tokenize(model, cleanText(bounded(model, text, "source", MOST_TYPED)), "source");
}

/**
 * Of the whole target. Both lists end as a Trace's do, and the start token is in neither.
 * @param {Model} model @param {number[]} sourceIds @param {number[]} targetIds
 * @param {Interventions} interventions
 */
export function logProbability(model, sourceIds, targetIds, interventions = {}) {
  checkIds(model, [...sourceIds, ...targetIds]);
  checkLength(model, sourceIds.length, "source");
  checkLength(model, targetIds.length, "target");
  if (interventions.no_norm) model = withEveryTokenWritable(model);
  const memory = encode(model, sourceIds, interventions).output;
  const decoded = readTarget(model, memory, targetIds, interventions);
  return targetIds.reduce((sum, _, at) => sum + judged(model, decoded, at).log_probability, 0);
}

/** @param {Model} model @param {Decoded} decoded @param {number} at @returns {Omit<Prediction, "token">} */
function judged({ config, weights, writable, tokenizer }, { ids, pass, logits }, at) {
  const [id, row, total] = [ids[at], logits[at], logSumExp(logits[at])];
  // A given token may be one that is ruled out, and so has no logit yet.
  const [{ d_model }, table] = [config, weights.embedding.weight.data];
  const alone = () =>
    dot(pass.output.data, at * d_model, table, id * d_model, d_model) +
    weights.output_bias.data[id];
  const logit = id === config.start_id ? -Infinity : (row[writable.indexOf(id)] ?? alone());
  const likeliest = largest(row, CANDIDATES);
  return {
    log_probability: logit - total,
    logits: likeliest.map((best) => row[best]),
    candidates: likeliest.map((best) => [
      tokenizer.token(writable[best]),
      Math.exp(row[best] - total),
    ]),
  };
}

/** @typedef {"source" | "target"} Sentence */

/** @param {Model} model @param {string} text @param {Sentence} side */
function tokenize(model, text, side) {
  const tokens = model.tokenizer.encode(bounded(model, text, side, MOST_CLEANED));
  if (tokens.length === 1) throw new InputError("empty");
  checkLength(model, tokens.length, side);
  return tokens;
}

/** @param {Model} model @param {string} text @param {Sentence} side @param {number} most */
function bounded(model, text, side, most) {
  // `length` counts an emoji twice.
  if (text.length <= 2 * most && [...text].length <= most) return text;
  throw new InputError(`too_long_${side}`, { limit: limitOf(model) });
}

/** @param {Model} model @param {number} length in tokens @param {Sentence} side */
function checkLength(model, length, side) {
  if (!length) throw new InputError("empty");
  if (length > limitOf(model)) throw new InputError(`too_long_${side}`, { limit: limitOf(model) });
}

/** A typed array does not complain of a bad index. @param {Model} model @param {number[]} ids */
function checkIds({ name, config }, ids) {
  for (const id of ids) {
    const isKnown = Number.isInteger(id) && id >= 0 && id < config.vocabulary_size;
    if (!isKnown) throw new RangeError(`${name} has no token ${id}`);
  }
}

/** @param {Model} model */
const limitOf = (model) => Math.min(MAX_TOKENS, model.config.max_positions);

/** @param {{id: number}[]} tokens */
const idsOf = (tokens) => tokens.map((token) => token.id);
