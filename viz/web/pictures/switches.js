/** The experiments that a live page can run too: their switches, and what each found. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Outcome} from "./experiments.js" */
import { kindsOf } from "#web/base/packed.js";
import { button, group, range, text } from "#web/pictures/controls.js";

/** @type {Record<string, (input: Input) => Outcome>} */
export const OUTCOMES = { heads, positions, mask };

/** @param {Input} input @returns {Outcome} */
function heads({ view, trace, say, comparison }) {
  const stack = trace.config[view.kind === "encoder" ? "encoder" : "decoder"];
  const among = [stack.layers, stack.heads];
  const cells = range(1, stack.layers).flatMap((layer) => [
    text("label", say("experiments.layer_short", { layer })),
    ...range(1, stack.heads).map((head) => {
      const name = `${view.kind}.${layer}.${head}`;
      const hint = say("experiments.switch_off", { layer, head });
      return button(`${head}`, { off: { toggle: name, among } }, trace.off.includes(name), {
        hint,
      });
    }),
  ]);
  const grid = { ...group("grid", cells), columns: stack.heads + 1 };
  const left = [group("aside", [text("label", say("experiments.click_heads")), grid])];
  let finding = trace.off.length > 1 ? "" : null;
  if (!trace.off.length && !comparison?.is_same) finding = say("experiments.still_heads");
  if (!kindsOf(trace).includes("cross")) return { switches: [], finding, left };

  const { decoder } = trace.config;
  const crossOff = trace.off.filter((name) => name.startsWith("cross."));
  if (crossOff.length === decoder.layers * decoder.heads) finding = say("experiments.deaf");
  const all = { off: { toggle: "cross" } };
  const switches = [button(say("switch.all_cross"), all, view.off.includes("cross"))];
  return { switches, finding, left };
}

/** @param {Input} input @returns {Outcome} */
function positions(input) {
  const { view, trace, say } = input;
  const sides = kindsOf(trace).filter((kind) => kind !== "cross");
  const switches = sides.map((side) => flip(input, `no_${side}_positions`));
  if (view.no_encoder_positions) return { switches };
  const name = view.no_decoder_positions ? "about_decoder_positions" : "still_positions";
  return { switches, finding: say(`experiments.${name}`) };
}

/** @param {Input} input @returns {Outcome} */
function mask(input) {
  const { trace, say } = input;
  const share = trace.future_share;
  const finding = share === undefined ? null : say("experiments.future", { share });
  return { switches: [flip(input, "no_mask")], finding, kind: "decoder" };
}

/** @param {Input} input @param {string} name */
const flip = ({ view, say }, name) =>
  button(say(`switch.${name}`), { [name]: { flip: true } }, view[name]);
