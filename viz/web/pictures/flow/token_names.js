/** The tokens beneath a tower, with their glosses: level if they can be read so, and otherwise slanted. */

/** @import {Look, Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
import { shorten } from "#web/base/dom.js";
import { cut } from "#web/drawing/cutting.js";
import { label } from "#web/drawing/marks.js";

/**
 * @typedef {{text: string, note?: string}} Name
 * @typedef {object} Row
 * @property {number} depth The height that it takes.
 * @property {(key: string, at: number, top: number[], look: Look & {isBold?: boolean}) => Mark[]} marksOf
 *   One token, beneath that point.
 */

const LONGEST = 14; // characters

/** In pixels. In a hall no text is smaller than any other. @param {Room} room */
const smallestGloss = (room) => (room.smallest < room.font ? 9 : room.smallest);

/** Null if they do not fit. @param {Name[]} names @param {number} pitch @param {number} unit @param {Room} room
 * @returns {Row | null} */
export function levelRow(names, pitch, unit, room) {
  const texts = names.map(({ text }) => shorten(text, LONGEST));
  const notes = names.map(({ note = "" }) => shorten(note, LONGEST));
  /** The size at which each just clears its neighbours. @param {string[]} words @param {number} space */
  function fitting(words, space) {
    const widths = words.map((word) => room.widthOf(word, 100) / 100 + space);
    const pairs = widths.map((width, at) => (width + (widths[at + 1] ?? width)) / 2);
    return Math.min(pitch / Math.max(...pairs), (pitch + unit) / widths[0]);
  }
  const size = Math.min(1.2 * unit, fitting(texts, 0.4));
  const noteSize = Math.min(Math.max(0.75 * size, smallestGloss(room)), fitting(notes, 0));
  if (size < room.smallest || noteSize < smallestGloss(room)) return null;
  return {
    depth: 1.7 * size + (notes.some(Boolean) ? 1.4 * noteSize : 0),
    marksOf(key, at, [x, y], look) {
      const word = label(key, [x, y + 0.85 * size], texts[at], { size, ...look });
      if (!notes[at]) return [word];
      const below = [x, y + 1.6 * size + 0.6 * noteSize];
      return [word, label(`${key} note`, below, notes[at], asGloss(look, noteSize, room))];
    },
  };
}

/** Each token ends at its column, with its gloss before it. What would reach deeper than `most` is cut.
 * @param {Name[]} names @param {number} degrees @param {number} most @param {number} unit @param {Room} room
 * @returns {Row & {overhang: number}} With how far the first reaches to the left. */
export function slantedRow(names, degrees, most, unit, room) {
  const size = Math.max(room.smallest, 0.85 * unit);
  const noteSize = Math.max(0.8 * size, smallestGloss(room));
  const [across, down] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
  const longest = (most - size) / down;
  const fitted = names.map(({ text: whole, note: gloss = "" }) => {
    const text = cut(shorten(whole, LONGEST), longest, size, room);
    const noteFrom = room.widthOf(text, size) + 0.3 * size;
    const hasRoom = longest - noteFrom > 2 * noteSize;
    const note = hasRoom ? cut(shorten(gloss, LONGEST), longest - noteFrom, noteSize, room) : "";
    return { text, note, noteFrom, length: noteFrom + room.widthOf(note, noteSize) };
  });
  return {
    depth: Math.min(most, size + down * Math.max(...fitted.map(({ length }) => length))),
    overhang: across * fitted[0].length + size / 2,
    marksOf(key, at, [x, y], look) {
      const { text, note, noteFrom } = fitted[at];
      const back = (/** @type {number} */ by) => [x - by * across, y + 0.6 * size + by * down];
      const slanted = { ...look, anchor: /** @type {const} */ ("end"), turn: -degrees };
      const word = label(key, back(0), text, { size, ...slanted });
      if (!note) return [word];
      return [word, label(`${key} note`, back(noteFrom), note, asGloss(slanted, noteSize, room))];
    },
  };
}

/** @param {Look} look Of its token. @param {number} size @param {Room} room */
const asGloss = (look, size, room) => ({
  ...look,
  size,
  isBold: false,
  colour: room.colours.faint,
});
