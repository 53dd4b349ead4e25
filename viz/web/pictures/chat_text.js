/** Breaking a chat into lines: its tokens as chips, and its words in a speech bubble. */

/** @import {Box} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {ChatToken, Part} from "./chat.js" */
import { shorten } from "#web/base/dom.js";
import { wordsOf, wrapped } from "#web/drawing/cutting.js";

/** @typedef {{key: string, text: string, part: Part, startsWord: boolean, endsLine: boolean}} Chip */

const LONGEST = 22; // characters
// In font sizes.
const [PADDING, HEIGHT, LINE] = [0.2, 1.55, 1.85];
const [WORD_GAP, PIECE_GAP] = [0.32, 0.08];

/** One for each token; or with `foldedName`, one for each stretch of the template.
 * @param {ChatToken[]} tokens @param {((count: number) => string) | false} foldedName @returns {Chip[]} */
export function chipsOf(tokens, foldedName) {
  return tokens.flatMap(({ text, adds, part }, at) => {
    const before = tokens[at - 1];
    const startsWord = !adds || /^\s/.test(adds) || !before?.adds || before.part !== part;
    const chip = { key: `${at}`, part, startsWord, endsLine: adds.endsWith("\n") };
    if (!foldedName || part !== "template") return { ...chip, text: shorten(text, LONGEST) };
    if (tokens[at + 1]?.part === "template") return [];
    let count = 1;
    while (tokens[at - count]?.part === "template") count++;
    return { ...chip, key: `${at} folded`, text: foldedName(count), startsWord: true };
  });
}

/** The chips' places, at the largest size that fits. A crowded text ignores its line breaks.
 * @param {Chip[]} chips @param {Box} sheet @param {Room} room */
export function typeset(chips, sheet, room) {
  const widths = chips.map(({ text }) => room.widthOf(text, 100) / 100 + 2 * PADDING);
  // From each chip to the end of its word, which stays on one line if it can.
  const reaches = [...widths];
  for (let at = chips.length - 2; at >= 0; at--)
    if (!chips[at + 1].startsWord && !chips[at].endsLine)
      reaches[at] += PIECE_GAP + reaches[at + 1];

  /** @param {number} size @param {boolean} keepsBreaks */
  function laidOut(size, keepsBreaks) {
    let [x, y] = [0, 0];
    const placed = chips.map((chip, at) => {
      const width = widths[at] * size;
      if (x) x += size * (chip.startsWord ? WORD_GAP : PIECE_GAP);
      const isBroken = keepsBreaks && chips[at - 1]?.endsLine;
      const isWhole = chip.startsWord && reaches[at] * size < sheet.width / 2;
      const needed = isWhole ? reaches[at] * size : width;
      if (x && (isBroken || x + needed > sheet.width)) [x, y] = [0, y + size * LINE];
      const place = { x: sheet.x + x, y: sheet.y + y, width, height: size * HEIGHT };
      x += width;
      return { ...chip, place };
    });
    const spare = sheet.height - y - size * HEIGHT;
    for (const { place } of placed) place.y += Math.max(spare, 0) / 2;
    const fits = spare >= 0 && Math.max(...widths) * size <= sheet.width;
    return { chips: placed, size, fits };
  }

  /** @param {boolean} keepsBreaks @param {number} least */
  function largest(keepsBreaks, least) {
    let size = room.font * (room.isNarrow ? 1.15 : 2);
    while (size > least && !laidOut(size, keepsBreaks).fits) size -= 0.5;
    return laidOut(size, keepsBreaks);
  }
  const withBreaks = largest(true, room.smallest + 0.5);
  return withBreaks.fits ? withBreaks : largest(false, room.smallest / 2);
}

/** At most so many lines of that width: the text's first, or its last.
 * @param {string} text @param {number} width @param {number} size @param {number} most
 * @param {boolean} keepsEnd @param {Room} room */
export function linesOf(text, width, size, most, keepsEnd, room) {
  // A word that is longer than a line breaks anywhere.
  const pieces = wordsOf(text.trim().replace(/\s+/g, " ")).flatMap((word) =>
    room.widthOf(word.trim(), size) <= width ? [word] : [...word],
  );
  const lines = wrapped(pieces, width, size, room).map((line) => line.trim());
  if (lines.length <= most) return lines;
  return keepsEnd
    ? ["…", ...lines.slice(lines.length - most + 1)]
    : [...lines.slice(0, most - 1), "…"];
}
