/** The panels of panels.py, and the controls that several pictures share. */

import { shorten } from "#web/base/dom.js";
/** @import {Changes, Panel} from "#web/panels/renderer.js" */
/** @import {Place, Input} from "#web/base/packed.js" */
import { kindsOf } from "#web/base/packed.js";

/**
 * @typedef {object} Drawing What a picture's function returns.
 * @property {Panel} picture
 * @property {string} caption
 * @property {string} [hint] What to click or type, which ends the caption.
 * @property {Panel[]} [controls]
 * @property {Panel[]} [formulas]
 * @property {Panel[]} [above] Between those and the picture.
 * @property {Changes} [holds] What it chose where the View was silent, which stays as others move.
 */

/** @param {string} style @param {string} words @returns {Panel} */
export const text = (style, words) => ({ type: "Text", style, text: words });

/** @param {string} style @param {Panel[]} children @returns {Panel} */
export const group = (style, children, label = "") => ({
  type: "Group",
  style,
  children,
  label,
  columns: 0,
});

/** Two pictures side by side. @param {Panel} left @param {Panel} right @param {number} share The left one's width, over the right one's. */
export const beside = (left, right, share = 1) =>
  group("columns", [{ ...group("column", [left]), share }, group("column", [right])]);

/** @param {string} label @param {Changes | null} changes @param {boolean | null} pressed @returns {Panel} */
export const button = (label, changes, pressed = null, more = {}) => ({
  type: "Button",
  label,
  changes,
  pressed,
  hint: "",
  about: "",
  once: false,
  ...more,
});

/** @param {string} label @param {Panel[]} options @returns {Panel} */
export const menu = (label, options) => ({ type: "Menu", label, options });

/** One whose options each do something. @param {string} label @param {Panel[]} options */
export const actions = (label, options) => menu(label, [button(label, null, true), ...options]);

/** @param {string} label @param {string} name @param {number[]} stops @param {number} value @returns {Panel} */
export function slider(label, name, stops, value) {
  const values = [...new Set([...stops, value])].sort((a, b) => a - b);
  return { type: "Slider", label, name, values, value };
}

/** @param {number} first @param {number} last */
export const range = (first, last, step = 1) =>
  Array.from({ length: (last - first) / step + 1 }, (_, at) => first + at * step);

/** @param {Input} input @param {Place} place */
export function kindMenu({ trace, say }, place) {
  return menu(
    say("kind.label"),
    kindsOf(trace).map((kind) => button(say(`kind.${kind}`), { kind }, kind === place.kind)),
  );
}

/** @param {Input} input @param {Pick<Place, "kind" | "layer">} place */
export function layerMenu({ trace, say }, { kind, layer: chosen }) {
  const options = range(1, trace.attention[kind].length).map((layer) =>
    button(say("inside.layer", { layer }), { layer }, layer === chosen + 1),
  );
  return menu(say("explorer.layer_axis"), options);
}

/** @param {Input} input @param {Place} place */
export function headMenu({ say }, place, withMean = false) {
  const [layer, isMean] = [place.layer + 1, withMean && place.isMean];
  const options = range(1, place.record.weights.shape[0]).map((head) =>
    button(say("inside.head", { head }), { layer, head }, !isMean && head === place.head + 1),
  );
  if (withMean) options.push(button(say("inside.mean"), { layer, head: "mean" }, isMean));
  return menu(say("explorer.head_axis"), options);
}

/** @param {string} label @param {{text: string}[]} names @param {number} chosen @param {(at: number) => Changes} opens */
export function tokenMenu(label, names, chosen, opens) {
  return menu(
    label,
    names.map((name, at) =>
      button(`${label} ${at}: ${shorten(name.text, 24)}`, opens(at), at === chosen),
    ),
  );
}
