/** A row of tokens that fits its room: level if they can be read so, and otherwise slanted. */

import { shorten } from "#web/base/dom.js";
/** @import {Look, Mark} from "./marks.js" */
/** @import {Room} from "./room.js" */
import { sumOf } from "#web/base/sums.js";
import { label } from "#web/drawing/marks.js";

export const LONGEST = 14; // characters
const NOTE = 0.7; // its size, as a share of its token's
const SLANT = 60; // degrees

/** The middle of each of these lengths, when they are laid end to end.
 * @param {number[]} lengths @param {number} start */
export function middlesOf(lengths, start) {
  let end = start;
  return lengths.map((length) => {
    end += length;
    return end - length / 2;
  });
}

/** Each token gets the width that it needs; or with `isEven` the same width, as columns do.
 * @param {{text: string, note?: string}[]} labels @param {number} left @param {number} right @param {Room} room */
export function tokenRow(labels, left, right, room, { isEven = false, largest = 1.3 } = {}) {
  const names = labels.map(({ text, note = "" }) => ({
    text: shorten(text, LONGEST),
    note: shorten(note, LONGEST),
  }));
  const noteSize = room.smallest < room.font ? NOTE : 1;
  // In font sizes.
  const widthOf = (/** @type {string} */ text) => room.widthOf(text, 100) / 100;
  const own = names.map(
    ({ text, note }) => Math.max(widthOf(text), noteSize * widthOf(note)) + 0.5,
  );
  const needed = isEven ? own.map(() => Math.max(...own)) : own;
  const fitting = (right - left) / sumOf(needed);
  const isLevel = fitting >= room.smallest;
  const step = (right - left) / names.length;
  const font = isLevel
    ? Math.min(room.font * largest, fitting)
    : Math.max(room.smallest, Math.min(room.font, step * 0.7));

  const widths = needed.map((width) => (isLevel ? width * fitting : step));
  const xs = middlesOf(widths, left);
  const hasNotes = isLevel && names.some(({ note }) => note);
  const noteFrom = names.map(({ text }) => widthOf(text) + 0.3); // along the slant
  const lengths = names.map(({ text, note }, at) =>
    note ? noteFrom[at] + noteSize * widthOf(note) : widthOf(text),
  );
  const [across, up] = [Math.cos, Math.sin].map((part) => part((SLANT * Math.PI) / 180));
  const depth = font * (isLevel ? (hasNotes ? 2 + noteSize : 1.7) : Math.max(...lengths) * up + 1);

  return {
    /** The middle of each token. */
    xs,
    /** The width that each has to itself. */
    widths,
    /** From one to the next, on average. */
    step,
    font,
    noteFont: font * noteSize,
    isLevel,
    /** The height that the labels take. */
    depth,
    /** The labels, beyond the picture's `edge`. In a crowd some are left out, but never a bold one.
     * @param {string} key @param {number} edge @param {"above" | "below"} side
     * @param {(at: number) => Look & {isBold?: boolean}} lookOf @returns {Mark[]} */
    marks(key, edge, side, lookOf = () => ({})) {
      const away = side === "above" ? -1 : 1;
      const every = isLevel ? 1 : Math.ceil((font * 1.25) / step);
      /** @type {Look & {anchor?: "start" | "end", turn?: number}} */
      const turned = isLevel ? {} : { anchor: side === "above" ? "start" : "end", turn: -SLANT };
      const looks = names.map((_, at) => lookOf(at));
      const bold = looks.flatMap(({ isBold }, at) => (isBold ? [at] : []));
      /** @param {number} at */
      const isShown = (at) =>
        bold.find((other) => Math.abs(other - at) < every) === at ||
        (at % every === 0 && bold.every((other) => Math.abs(other - at) >= every));
      return names.flatMap(({ text, note }, at) => {
        if (!isShown(at)) return [];
        const look = { size: font, title: labels[at].text, ...looks[at], ...turned };
        const small = { size: font * noteSize, isBold: false, colour: room.colours.faint };
        /** In font sizes from the token's start. @param {number} by */
        const onTheSlant = (by) => [
          xs[at] - away * by * font * across,
          edge + away * font * (0.5 + by * up),
        ];
        const [wordAt, noteAt] = isLevel
          ? [0.85, 1.6 + noteSize * 0.6].map((by) => [xs[at], edge + away * font * by])
          : [0, noteFrom[at]].map(onTheSlant);
        const word = label(`${key} ${at}`, wordAt, text, look);
        if (!note) return word;
        return [word, label(`${key} ${at} note`, noteAt, note, { ...look, ...small })];
      });
    },
  };
}
