/** Sections 3.1 and 3.3: feed-forward; add and normalise. The twin of model/sublayers.py. */

/** @import {Linear} from "./fast.js" */
/** @import {Config, Floats, Interventions} from "./trace.js" */
import { add, rows } from "#web/model/arrays.js";
import { linear } from "#web/model/fast.js";

/** @typedef {{w_1: Linear, w_2: Linear}} FeedForward @typedef {{norm: {weight: Floats, bias: Floats}}} AddAndNorm */

/** @type {Record<Config["design"]["activation"], (x: number) => number>} */
const ACTIVATIONS = {
  relu: (x) => Math.max(0, x),
  swish: (x) => x / (1 + Math.exp(-x)),
  gelu_tanh: (x) => (x / 2) * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3))),
};

/**
 * Equation 2: FFN(x) = max(0, x W_1 + b_1) W_2 + b_2, the same at every position.
 * @param {FeedForward} weights @param {Floats} x @param {Config} config
 */
export function feedForward({ w_1, w_2 }, x, { design }) {
  const { shape, data } = linear(x, w_1);
  return linear({ shape, data: data.map(ACTIVATIONS[design.activation]) }, w_2);
}

/**
 * LayerNorm(x + Sublayer(x)): the paper normalises after the residual sum.
 * @param {AddAndNorm} weights @param {Floats} x @param {Floats} sublayerOutput @param {Config} config
 * @param {Interventions} changes which can take either step out
 */
export function addAndNorm({ norm }, x, sublayerOutput, config, changes) {
  const sum = changes.no_residual ? sublayerOutput : add(x, sublayerOutput);
  return changes.no_norm ? sum : layerNorm(norm, sum, config);
}

/** @param {AddAndNorm["norm"]} weights @param {Floats} x @param {Config} config */
function layerNorm({ weight, bias }, x, { d_model, design }) {
  const result = { shape: x.shape, data: x.data.slice() };
  for (const row of rows(result)) {
    const mean = row.reduce((sum, value) => sum + value, 0) / d_model;
    const variance = row.reduce((sum, value) => sum + (value - mean) ** 2, 0) / d_model;
    const deviation = Math.sqrt(variance + design.norm_epsilon);
    for (let k = 0; k < d_model; k++) {
      row[k] = ((row[k] - mean) / deviation) * weight.data[k] + bias.data[k];
    }
  }
  return result;
}
