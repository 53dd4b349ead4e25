/** Reads what `packed_model` in viz/export/model.py packed. */

/** @import {Linear} from "./fast.js" */
/** @import {Config, Floats, Side} from "./trace.js" */
/** @import {Layer} from "./transformer.js" */
import { take } from "#web/model/arrays.js";
import { fromHalves, linearLayer } from "#web/model/fast.js";
import { positionalEncoding } from "#web/model/positions.js";
import { Tokenizer } from "#web/model/tokenizer.js";
import { unpack } from "#web/packing.js";

/**
 * @typedef {object} About
 * @property {string} name
 * @property {Config} config
 * @property {string} source_language an ISO 639 code, or empty where the checkpoint does not say
 * @property {string} target_language
 * @property {number | null} longest_trained tokens in the longest training sentence, if known
 */

/**
 * @typedef {object} Parts
 * @property {Tokenizer} tokenizer
 * @property {{embedding: {weight: Floats}, output_bias: Floats} & Record<Side, {layers: Layer[]}>} weights
 * @property {Floats} positionTable
 * @property {number[]} writable the ids that the output bias does not rule out
 * @property {Linear} outputLayer their rows of the embedding, and their biases
 */

/** @typedef {About & Parts} Model */

/** @param {Uint8Array} packed @returns {Model} */
export function loadModel(packed) {
  const { tensors, pieces, scores, ...model } = unpack(packed);
  const { config, writable } = model;

  // "encoder.layers.0.feed_forward" becomes weights.encoder.layers[0].feed_forward.
  /** @type {any} */ const weights = {};
  for (const { name, shape, half, bytes } of tensors) {
    const path = name.split(".");
    let parent = weights;
    for (const key of path.slice(0, -1)) parent = parent[key] ??= key === "layers" ? [] : {};
    const data = half ? fromHalves(bytes) : new Float32Array(new Uint8Array(bytes).buffer);
    parent[path.at(-1)] = { shape, data };
  }
  for (const layer of [...weights.encoder.layers, ...weights.decoder.layers]) {
    for (const sublayer of Object.values(layer)) {
      for (const [name, { weight, bias }] of Object.entries(sublayer)) {
        if (name !== "norm") sublayer[name] = linearLayer(weight, bias);
      }
    }
  }
  return {
    ...model,
    tokenizer: new Tokenizer(pieces, scores),
    weights,
    positionTable: positionalEncoding(config.max_positions, config.d_model),
    outputLayer: outputLayer(weights, writable),
  };
}

/**
 * Only the last norm keeps a logit from outgrowing the bias that rules its token out. So without
 * the norm, every token needs a logit.
 * @param {Model} model @returns {Model}
 */
export function withEveryTokenWritable(model) {
  const writable = [...model.weights.output_bias.data.keys()].filter(
    (id) => id !== model.config.start_id,
  );
  return { ...model, writable, outputLayer: outputLayer(model.weights, writable) };
}

/** @param {Parts["weights"]} weights @param {number[]} writable */
function outputLayer({ embedding, output_bias: { data } }, writable) {
  const biases = { shape: [data.length, 1], data };
  return linearLayer(take(embedding.weight, writable), take(biases, writable));
}
