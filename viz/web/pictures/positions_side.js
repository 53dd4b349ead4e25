/** What the pictures of the positional encoding share: the chosen sentence, captions and formulas. */

import { rowsOf } from "#web/base/packed.js";
import { formula } from "#web/base/text.js";
/** @import {Input} from "#web/base/packed.js" */
import { positionalEncoding } from "#web/model/positions.js";
import { tokenAxis } from "#web/pictures/board.js";
import { button, group } from "#web/pictures/controls.js";

export const BASE = 10_000;
const FEWEST_POSITIONS = 64;

/** The stack that reads the chosen side's sentence. @param {Input} input */
export function sideOf({ view, trace, say }) {
  const { config } = trace;
  const stack =
    config.encoder && (view.side === "source" || !config.decoder) ? "encoder" : "decoder";
  const { model, names } = trace.wording[say.language];
  const axis = tokenAxis(names[stack].tokens);
  const count = Math.min(config.max_positions, Math.max(FEWEST_POSITIONS, axis.tickvals.length));
  const buttons = ["source", "target"].map((side) =>
    button(say(`side.${side}`), { side }, view.side === side),
  );
  return {
    ...trace.inputs[stack],
    model,
    isOn: !view[`no_${stack}_positions`],
    isLearned: config.design.positions === "learned",
    tokens: names[stack].tokens,
    used: [0, axis.tickvals.length - 1],
    numbered: { ...axis, ticktext: axis.ticktext.map((text, at) => `${text}  ${at}`) },
    firstRows: () =>
      rowsOf(trace.table ?? positionalEncoding(count, config.d_model)).slice(0, count),
    controls: config.encoder && config.decoder ? [group("choice", buttons, say("side.label"))] : [],
  };
}

/** @param {Input} input @param {string} name */
export function caption({ trace: { model, config }, say }, name) {
  return say(`positions.${name}`, {
    model,
    length: config.max_positions,
    width: config.d_model,
    base: BASE,
  });
}

/** @param {Input} input */
export function sinusoids({ trace }, base = BASE, width = trace.config.d_model) {
  return ["sine", "cosine"].map((name) => formula(trace.formulas[name], { base, width }));
}
