/** Tokens that run down the picture, for when a row has no room. It is used as `tokenRow` is. */

import { shorten } from "#web/base/dom.js";
/** @import {Look, Mark} from "./marks.js" */
/** @import {Room} from "./room.js" */
import { sumOf } from "#web/base/sums.js";
import { label } from "#web/drawing/marks.js";
import { LONGEST, middlesOf } from "#web/drawing/tokens.js";

const LEADING = 1.2; // font sizes from one label to the next
const LEAST = 0.15; // the room of a chat template's token, as a share of another's

/** @param {{text: string, in_template?: boolean}[]} labels @param {number} top @param {number} bottom @param {Room} room */
export function tokenColumn(labels, top, bottom, room) {
  const texts = labels.map(({ text }) => shorten(text, LONGEST));
  const step = (bottom - top) / labels.length;
  const font = Math.max(room.smallest, Math.min(room.font * 1.15, step / LEADING));
  const isCrowded = step < font * LEADING;
  const margin = isCrowded ? (font * LEADING) / 2 : 0; // for the first label and the last
  // A template gives up its room until the labels of what was typed and answered all fit.
  const own = labels.filter(({ in_template }) => !in_template).length;
  const spare = (bottom - top - 2 * margin) / (font * LEADING) - own;
  const minor = Math.max(LEAST, Math.min(1, spare / (labels.length - own || 1)));
  const shares = labels.map(({ in_template }) => (in_template ? minor : 1));
  const scale = (bottom - top - 2 * margin) / sumOf(shares);
  const heights = shares.map((share) => share * scale);
  const ys = middlesOf(heights, top + margin);

  /** The height of each label that fits, by its token. Two bold neighbours make room for each other.
   * @param {number[]} bold */
  function placed(bold) {
    const levels = new Map(bold.map((at) => [at, ys[at]]));
    const [first, second] = bold;
    if (bold.length === 2 && ys[second] - ys[first] < font * LEADING) {
      const upper = (ys[first] + ys[second] - font * LEADING) / 2;
      const y = Math.max(ys[0], Math.min(upper, ys[ys.length - 1] - font * LEADING));
      levels.set(first, y).set(second, y + font * LEADING);
    }
    for (const at of [...ys.keys()].sort((a, b) => shares[b] - shares[a])) {
      const isApart = (/** @type {number} */ y) => Math.abs(y - ys[at]) > font * LEADING - 0.01;
      if (!levels.has(at) && [...levels.values()].every(isApart)) levels.set(at, ys[at]);
    }
    return [...levels].sort(([a], [b]) => a - b);
  }

  return {
    /** The middle of each token. */
    ys,
    /** The height that each has to itself. */
    heights,
    step,
    font,
    /** The width that the labels take. */
    depth: font * 0.8 + Math.max(...texts.map((text) => room.widthOf(text, font))),
    /** The labels, beside `edge` or centred on it. In a crowd some are left out, but no bold one.
     * @param {string} key @param {number} edge @param {"start" | "middle" | "end"} anchor
     * @param {(at: number) => Look & {isBold?: boolean}} lookOf @returns {Mark[]} */
    marks(key, edge, anchor, lookOf) {
      const looks = texts.map((_, at) => lookOf(at));
      const x = edge + font * { start: 0.4, middle: 0, end: -0.4 }[anchor];
      const bold = looks.flatMap(({ isBold }, at) => (isBold ? [at] : []));
      return placed(bold).map(([at, y]) =>
        label(`${key} ${at}`, [x, y], texts[at], { size: font, anchor, ...looks[at] }),
      );
    },
  };
}
