/** Attention on three tokens with d_k = 2, small enough to check by hand. */

import { rowsOf } from "#web/base/packed.js";
import { formula } from "#web/base/text.js";
import { only } from "#web/base/view.js";
/** @import {Drawing} from "./controls.js" */
/** @import {Input} from "#web/base/packed.js" */
import { causalMask, scaledDotProductAttention, scoresOf } from "#web/model/attention.js";
import { BARE, Board, spread, tokenAxis, withValues } from "#web/pictures/board.js";
import { button } from "#web/pictures/controls.js";

/** @param {Input} input @returns {Drawing} */
export function whiteboard({ view: { numbers, masked }, trace, say, rules, palette }) {
  const [q, k, v] = [0, 6, 12].map((at) => ({
    shape: [3, 2],
    data: Float32Array.from(numbers.slice(at, at + 6)),
  }));
  const { scores, weights, output } = scaledDotProductAttention(q, k, v, {
    mask: masked ? causalMask(3) : null,
    scaled: true,
  });
  const product = scoresOf(q, k, false);
  const stages = {
    product: ["Q K<sup>T</sup>", rowsOf(product)],
    scaled: [say("stage_name.scaled", { d_k: 2 }), rowsOf(scores)],
    weights: [
      say("stage_name.weights"),
      rowsOf(weights).map((row, query) =>
        row.map((weight, key) => (masked && key > query ? NaN : weight)),
      ),
    ],
    output: [say("inside.weighted_sum"), rowsOf(output)],
  };

  const board = new Board(palette, {
    paper_bgcolor: palette.sandbox,
    margin: { l: 8, r: 16, t: 56, b: 8 },
  });
  const named = (/** @type {string} */ letter) =>
    tokenAxis([..."₁₂₃"].map((n) => ({ text: letter + n, note: "" })));
  const [limit, places] = [Math.max(...product.data.map(Math.abs)) || 1, spread(4, [0, 1], 0.04)];
  for (const [at, [name, stage]] of Object.entries(stages).entries()) {
    const [title, rows] = /** @type {[string, Float32Array[]]} */ (stage);
    if (at) board.pause();
    if (at) board.write(places[at][0] - 0.02, 0.5, "→");
    const [block, written] = [
      board.block(places[at], [0, 1], title),
      { ...withValues(rows), textfont: { size: 26 } },
    ];
    if (name === "weights") block.weights(name, rows, written);
    else block.vectors(name, rows, name === "output" ? 0 : limit, written);
    block.axes(name === "output" ? BARE : named("k"), at ? BARE : named("q"));
  }
  return {
    picture: board.chart(
      say("inside_tabs.whiteboard") + (masked ? ` · ${say("inside.mask_future")}` : ""),
    ),
    caption: say("inside.caption_whiteboard"),
    controls: [
      { type: "Numbers", name: "numbers", values: numbers, labels: [..."QKV"], columns: 2 },
      button(say("inside.mask_future"), { masked: { flip: true } }, masked),
      button(say("inside.reset"), only(rules.defaults, ["numbers", "masked"])),
    ],
    formulas: [formula(trace.formulas[`attention10${+masked}`])],
  };
}
