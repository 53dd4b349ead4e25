/** The blocks of figure 1 for one model, in the order that a sentence passes them. */

/** @import {Floats} from "#web/model/trace.js" */
/** @import {Changes} from "#web/panels/renderer.js" */
/** @import {PackedTrace} from "#web/base/packed.js" */
/** @import {Say} from "#web/base/text.js" */

/**
 * @typedef {object} Block
 * @property {string} name Its key in the strings' [figure].
 * @property {"encoder" | "decoder"} side
 * @property {Changes} opens
 * @property {Floats} [values] What leaves it, if that is a vector for each token.
 * @property {number} [layer] From 1, for a block within the layer that is shown.
 * @property {boolean} [branches] Whether the residual path leaves just before it.
 * @property {string[]} [out] The switches that have taken it out, or a part of it.
 */

/** @param {PackedTrace} trace @param {number} layer From 1. @returns {Block[]} */
export function blocksOf(trace, layer) {
  const sides = /** @type {Block["side"][]} */ (Object.keys(trace.flow));
  const side = sides[sides.length - 1];
  const opens = { page: "decoding", decoding: side === "decoder" ? "steps" : "blanks" };
  const output = trace.config.design.output === "none" ? [] : ["linear", "softmax"];
  return [
    ...sides.flatMap((each) => stack(trace, each, Math.min(layer, trace.config[each].layers))),
    ...output.map((name) => ({ name, side, opens })),
  ];
}

/** What is written in a block. @param {Block} block @param {Say} say @param {Record<string, any>} sizes */
export function nameIn({ name, out = [] }, say, sizes = {}) {
  const whole = say(`figure.${name}`, sizes);
  if (!out.length) return whole;
  const isHalfLeft = name === "add_norm" && out.length === 1;
  return isHalfLeft ? say(`figure.add_norm_${out[0]}`) : say("figure.out", { name: whole });
}

/** @param {PackedTrace} trace @param {Block["side"]} side @param {number} layer @returns {Block[]} */
function stack({ config: { design, encoder, decoder }, flow, parts_out }, side, layer) {
  const { embeddings, positions, segments, layers, output } = flow[side];
  const sentence = { side: side === "encoder" ? "source" : "target" };
  const tokens = { page: "overview", overview: "tokens", ...sentence };
  const sum = { page: "positions", picture: "sum", ...sentence };
  const inside = (/** @type {string} */ part) => ({ page: "inside", part, kind: side, layer });

  /** @type {Omit<Block, "side">[]} */
  const blocks = [
    { name: encoder && decoder ? sentence.side : "tokens", opens: tokens },
    { name: "embedding", opens: tokens, values: embeddings },
  ];
  if (["sinusoidal", "learned"].includes(design.positions)) {
    const data = embeddings.data.map((x, at) => x + positions.data[at] + (segments?.data[at] ?? 0));
    blocks.push(
      { name: design.positions, opens: { ...sum, picture: "table" }, values: positions },
      { name: segments ? "sum_segments" : "sum", opens: sum, values: { ...embeddings, data } },
    );
  }
  if (design.input_norm) blocks.push({ name: "norm", opens: sum, values: layers[0].stream[0] });

  const { self_attention: own, cross_attention: cross, feed_forward, stream } = layers[layer - 1];
  const among = (/** @type {string[]} */ ...names) => names.filter((x) => parts_out.includes(x));
  const looking = (/** @type {string} */ kind) => ({ page: "attention", kind, layer });
  /** @type {[string, any, Changes][]} */
  const sublayers = [
    // The Attention page shows what sets the other two kinds apart: the mask, and the second sentence.
    side === "encoder"
      ? ["self_attention", own, inside("arrows")]
      : ["masked_attention", own, looking(side)],
    ["cross_attention", cross, looking("cross")],
    ["feed_forward", feed_forward, inside("units")],
  ];
  for (const [at, [name, record, opens]] of sublayers.filter(([, each]) => each).entries()) {
    const [first, rest] = [{ layer, branches: true }, inside("rest")];
    const out = among(`no_${name}`);
    const sublayer = { name, opens, values: record.output, layer, out };
    const added = { opens: rest, values: stream[at + 1], layer };
    if (design.pre_norm) {
      const copy = {
        ...first,
        name: "norm",
        opens: rest,
        values: record.query_input ?? record.input,
        out: among("no_norm"),
      };
      blocks.push(copy, sublayer, { ...added, name: "add", out: among("no_residual") });
    } else {
      const both = { ...added, name: "add_norm", out: among("no_residual", "no_norm") };
      blocks.push({ ...sublayer, ...first }, both);
    }
  }
  const context = { page: "inside", part: "context" };
  blocks.push({ name: "stack", opens: context, values: layers.at(-1).stream.at(-1) });
  if (design.final_norm) blocks.push({ name: "norm", opens: inside("rest"), values: output });
  return blocks.map((block) => ({ ...block, side }));
}
