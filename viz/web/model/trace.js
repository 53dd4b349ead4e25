/** Everything that one run computed, named as in model/trace.py. All of it is plain data. */

/**
 * @typedef {{shape: number[], data: Float32Array}} Floats The last axis varies fastest.
 * @typedef {{shape: number[], data: Uint8Array}} Mask (query, key): 1 where a query may not look
 * @typedef {"text" | "unknown" | "prefix" | "start" | "end"} Role
 * @typedef {{id: number, piece: string, role: Role}} Token
 * @typedef {"encoder" | "decoder"} Side
 * @typedef {Side | "cross"} Kind
 * @typedef {{layers: number, heads: number, d_k: number, d_ff: number}} StackConfig
 */

/**
 * @typedef {object} Config
 * @property {number} vocabulary_size
 * @property {number} d_model
 * @property {StackConfig} encoder
 * @property {StackConfig} decoder
 * @property {number} end_id
 * @property {number} start_id
 * @property {number} max_positions
 * @property {{activation: "relu" | "swish" | "gelu_tanh", norm_epsilon: number}} design
 */

/**
 * @typedef {object} Interventions
 * @property {[Kind, number, number][]} [heads_off] each with its layer and its number, from 0
 * @property {boolean} [no_encoder_positions]
 * @property {boolean} [no_decoder_positions]
 * @property {boolean} [no_mask] only for reading a whole target: while writing there is no future
 * @property {boolean} [other_scaling] Q K^T is not divided by sqrt(d_k)
 * @property {boolean} [no_residual] a sublayer's output replaces its input, instead of being added
 * @property {boolean} [no_norm]
 * @property {boolean} [no_feed_forward] its output is zero
 */

/**
 * @typedef {object} AttentionTrace
 * @property {Floats} queries (head, query, d_k)
 * @property {Floats} keys (head, key, d_k)
 * @property {Floats} values (head, key, d_k)
 * @property {boolean} scaled whether Q K^T was divided by sqrt(d_k)
 * @property {Floats} scores (head, query, key), before the mask
 * @property {Mask | null} mask
 * @property {Floats} weights (head, query, key)
 * @property {Floats} head_outputs (head, query, d_k); zero for a head that is switched off
 * @property {Floats} output (query, d_model), after W_O
 */

/**
 * @typedef {object} LayerTrace
 * @property {AttentionTrace} self_attention
 * @property {AttentionTrace | null} cross_attention
 * @property {{output: Floats}} feed_forward
 * @property {Floats[]} stream the layer's input, then the result of each Add & Norm
 */

/**
 * @typedef {object} Pass
 * @property {Floats} embeddings (position, d_model), multiplied by sqrt(d_model)
 * @property {Floats} positions (position, d_model): what was added to them
 * @property {LayerTrace[]} layers
 * @property {Floats} output (position, d_model)
 */

/** @typedef {Pass & {tokens: Token[]}} StackTrace */

/**
 * @typedef {object} Prediction What follows one decoder position.
 * @property {Token} token the model's choice, or a token given to it
 * @property {number} log_probability
 * @property {[Token, number][]} candidates the likeliest tokens, with their probabilities
 * @property {number[]} logits theirs, before the softmax
 */

/**
 * @typedef {object} Trace
 * @property {string} model
 * @property {Config} config
 * @property {Required<Interventions>} interventions
 * @property {StackTrace} encoder
 * @property {StackTrace} decoder
 * @property {Prediction[]} predictions
 * @property {boolean} target_given
 */

/** `array[i, j, ...]`, with an index for every axis. @param {Floats | Mask} array @param {number[]} indices */
export function at({ shape, data }, ...indices) {
  return data[indices.reduce((offset, index, axis) => offset * shape[axis] + index, 0)];
}
