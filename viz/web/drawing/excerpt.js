/** As much of a long row of words as can be read level, with a sign for each gap. */

/** @import {Look, Mark} from "./marks.js" */
/** @import {Room} from "./room.js" */
import { shorten } from "#web/base/dom.js";
import { sumOf } from "#web/base/sums.js";
import { label } from "#web/drawing/marks.js";
import { middlesOf } from "#web/drawing/tokens.js";

/** @typedef {{text: string, note?: string}} Word */

const LONGEST = 16; // characters

/** The words keep their order, and are centred between `left` and `right`.
 * @param {Word[]} words @param {(at: number) => number} worth The worthiest are kept.
 * @param {number} left @param {number} right @param {Room} room
 * @param {{least?: number, space?: number, largest?: number}} [options]
 *   In font sizes: a word's least width, the widest space between two, and the largest type. */
export function excerpt(words, worth, left, right, room, options = {}) {
  const { least = 1, space = 1.2, largest = 1.45 } = options;
  const { font, smallest, colours } = room;
  const noteSize = Math.max(font * 0.85, smallest);
  const short = words.map(({ text, note = "" }) => [text, note].map((x) => shorten(x, LONGEST)));
  /** @param {number | null} at Null is a gap. @param {number} size */
  function widthOf(at, size) {
    if (at === null) return font * 1.4;
    const [text, note] = short[at];
    const widths = [room.widthOf(text, size), room.widthOf(note, noteSize), least * font];
    return Math.max(...widths) + size * 0.55;
  }
  /** @param {(number | null)[]} row @param {number} size */
  const lengthOf = (row, size) => sumOf(row.map((at) => widthOf(at, size)));

  const ranked = [...words.keys()].sort((a, b) => worth(b) - worth(a));
  let row = withGaps(ranked, words.length);
  if (lengthOf(row, font) > right - left) {
    let count = 1;
    const rowOf = (/** @type {number} */ kept) => withGaps(ranked.slice(0, kept), words.length);
    while (lengthOf(rowOf(count + 1), font) <= right - left) count++;
    row = rowOf(count);
  }
  let size = font * largest;
  while (size > font && lengthOf(row, size) > right - left) size = Math.max(size - 0.5, font);
  const spare = Math.min((right - left - lengthOf(row, size)) / row.length, space * font);
  const widths = row.map((at) => widthOf(at, size) + spare);
  const xs = middlesOf(widths, (left + right - sumOf(widths)) / 2);
  const places = row.map((at, index) => ({ at, x: xs[index], width: widths[index] }));
  const shown = places.flatMap(({ at, x, width }) => (at === null ? [] : { at, x, width }));
  const hasNotes = shown.some(({ at }) => short[at][1]);

  return {
    /** The words that are kept: which, the middle of each, and the width that is its own. */
    shown,
    /** The height that the labels take. */
    depth: size * 1.5 + (hasNotes ? noteSize * 1.3 : 0),
    /** @param {string} key @param {number} top @param {"above" | "below"} notes
     * @param {(at: number) => Look & {isBold?: boolean}} lookOf @returns {Mark[]} */
    marks(key, top, notes, lookOf) {
      const y = top + size * 0.75 + (hasNotes && notes === "above" ? noteSize * 1.3 : 0);
      const noteY = y + (notes === "above" ? -1 : 1) * (size * 0.65 + noteSize * 0.6);
      return places.flatMap(({ at, x }, index) => {
        if (at === null) {
          // A click on a gap is a click on the word in it that is next to those shown.
          const next = index ? Number(row[index - 1]) + 1 : Number(row[1]) - 1;
          const { changes } = lookOf(next);
          return label(`gap ${key} ${index}`, [x, y], "…", { colour: colours.faint, changes });
        }
        const [[text, note], look] = [short[at], lookOf(at)];
        const word = label(`${key} ${at}`, [x, y], text, { size, title: words[at].text, ...look });
        const small = { size: noteSize, colour: colours.faint, changes: look.changes };
        return note ? [word, label(`note ${key} ${at}`, [x, noteY], note, small)] : word;
      });
    },
  };
}

/** In order, with null wherever some are left out. @param {number[]} kept @param {number} count */
function withGaps(kept, count) {
  const row = [...kept]
    .sort((a, b) => a - b)
    .flatMap((at, index, all) => (at > (all[index - 1] ?? -1) + 1 ? [null, at] : [at]));
  return row.at(-1) === count - 1 ? row : [...row, null];
}
