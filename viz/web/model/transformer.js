/** Figure 1: the whole model. The twin of model/layers.py and model/transformer.py. */

/** @import {Attention} from "./attention.js" */
/** @import {Model} from "./loading.js" */
/** @import {AddAndNorm, FeedForward} from "./sublayers.js" */
/** @import {Floats, Interventions, Kind, Mask, Pass, Side} from "./trace.js" */
import { add, take, zeros } from "#web/model/arrays.js";
import { causalMask, KVCache, multiHeadAttention } from "#web/model/attention.js";
import { InputError } from "#web/model/errors.js";
import { linear } from "#web/model/fast.js";
import { addAndNorm, feedForward } from "#web/model/sublayers.js";

/**
 * @typedef {object} Layer Only the decoder's have cross-attention.
 * @property {Attention} self_attention
 * @property {AddAndNorm} around_self_attention
 * @property {Attention} cross_attention
 * @property {AddAndNorm} around_cross_attention
 * @property {FeedForward} feed_forward
 * @property {AddAndNorm} around_feed_forward
 */

const LARGEST = 1e15; // a dot product of larger numbers can overflow a float32, which ends at 3e38

/** Read the source, all at once. @param {Model} model @param {number[]} ids @param {Interventions} changes */
export function encode(model, ids, changes) {
  return stack(model, "encoder", ids, null, new KVCache(), changes);
}

/**
 * Read the target, shifted right. With a `cache`, pass only the tokens that follow it.
 * @param {Model} model @param {number[]} ids @param {Floats} memory @param {Interventions} changes
 */
export function decode(model, ids, memory, changes, cache = new KVCache()) {
  return stack(model, "decoder", ids, memory, cache, changes);
}

/** The final linear layer: a score for each of `model.writable`. @param {Model} model @param {Floats} output */
export function logits(model, output) {
  return linear(output, model.outputLayer);
}

/**
 * One half of figure 1: embed the tokens, add their positions, then pass through N layers.
 * @param {Model} model @param {Side} side @param {number[]} ids
 * @param {Floats | null} memory the encoder's output, for the stack that reads it
 * @param {KVCache} cache @param {Interventions} changes @returns {Pass}
 */
function stack({ config, weights, positionTable }, side, ids, memory, cache, changes) {
  const [{ d_model }, { heads }] = [config, config[side]];
  const [first, end] = [cache.length, cache.length + ids.length];
  const embeddings = take(weights.embedding.weight, ids);
  embeddings.data = embeddings.data.map((value) => value * Math.sqrt(d_model)); // section 3.4
  const places = ids.map((_, at) => first + at);
  const positions = changes[`no_${side}_positions`]
    ? zeros(ids.length, d_model)
    : take(positionTable, places);
  const mask = side === "decoder" && !changes.no_mask ? causalMask(end, first) : null;

  /** @param {Kind} kind @param {number} layer @param {Mask | null} mask */
  function rules(kind, layer, mask) {
    const off = (changes.heads_off ?? []).filter((head) => head[0] === kind && head[1] === layer);
    return { mask, scaled: !changes.other_scaling, headsOff: off.map((head) => head[2]) };
  }

  let x = add(embeddings, positions);
  const layers = weights[side].layers.map((layer, index) => {
    const stream = [x];

    // 1. Self-attention: queries, keys and values all come from this stack's own tokens.
    const context = cache.own(layer.self_attention, x, heads);
    const own = multiHeadAttention(layer.self_attention, x, context, rules(side, index, mask));
    x = addAndNorm(layer.around_self_attention, x, own.output, config, changes);
    stream.push(x);

    // 2. Encoder-decoder attention: queries from here, keys and values from the encoder.
    let cross = null;
    if (memory) {
      const source = cache.source(layer.cross_attention, memory, heads);
      cross = multiHeadAttention(layer.cross_attention, x, source, rules("cross", index, null));
      x = addAndNorm(layer.around_cross_attention, x, cross.output, config, changes);
      stream.push(x);
    }

    // 3. Feed-forward.
    const fed = changes.no_feed_forward
      ? zeros(ids.length, d_model)
      : feedForward(layer.feed_forward, x, config);
    x = addAndNorm(layer.around_feed_forward, x, fed, config, changes);
    stream.push(x);
    if (changes.no_norm) checkSize(stream, index);
    return { self_attention: own, cross_attention: cross, feed_forward: { output: fed }, stream };
  });
  cache.length = end;
  return { embeddings, positions, layers, output: x };
}

/** With no norm, nothing bounds the numbers. NaN fails the comparison too. @param {Floats[]} stream @param {number} index */
function checkSize(stream, index) {
  const fits = stream.every(({ data }) => data.every((value) => Math.abs(value) < LARGEST));
  if (!fits) throw new InputError("overflow", { layer: index + 1 });
}
