/** All that an illustration knows of the page that it is drawn on. */

/** @import {Theme} from "#web/base/theme.js" */
/** @import {Palette} from "#web/pictures/board.js" */
import { blend, shadeOf, widest } from "#web/base/theme.js";

/**
 * @typedef {object} Room
 * @property {number} width @property {number} height In pixels.
 * @property {number} font The size of ordinary text.
 * @property {number} smallest No text is smaller. In a hall it is `font` itself.
 * @property {boolean} isNarrow As on a phone, where parts go beneath one another.
 * @property {Record<"ink" | "faint" | "rule" | "wash" | "paper" | "mark" | "query" | "key" | "value" | "encoder" | "decoder", string>} colours
 *   `faint` is for lesser text, `rule` for guide lines, and `wash` for a background.
 * @property {string[]} series Colours that tell things apart and mean nothing else.
 * @property {(weight: number) => string} shade As in the heatmaps, from 0 to 1.
 * @property {(value: number) => string} signed From -1 to 1.
 * @property {(text: string, size: number) => number} widthOf In bold.
 */

const NARROW_BELOW = 34; // font sizes across

/** @param {number} width @param {number} height @param {Theme} theme @param {Palette} palette @returns {Room} */
export function roomOf(width, height, theme, palette) {
  const { ink, faint, paper } = theme;
  const greys = { rule: "#8791a166", wash: "#8791a11a" };
  const rgb = (/** @type {number[]} */ parts) => `rgb(${parts.join(" ")})`;
  return {
    width,
    height,
    font: theme.size,
    smallest: theme.smallest,
    isNarrow: width < NARROW_BELOW * theme.size,
    colours: /** @type {Room["colours"]} */ ({
      ...palette.roles,
      ...greys,
      ink,
      faint,
      paper,
      mark: palette.mark,
    }),
    series: palette.lines,
    shade: (weight) => rgb(shadeOf(theme, weight)),
    signed: (value) => rgb(blend(palette.signed, (value + 1) / 2)),
    widthOf: (text, size) => widest(theme, [text], size),
  };
}
