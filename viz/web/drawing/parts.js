/** Dividing an illustration's room into parts, and heading them. */

/** @import {Box} from "./marks.js" */
/** @import {Room} from "./room.js" */
import { sumOf } from "#web/base/sums.js";
import { box, paragraph } from "#web/drawing/marks.js";

/** Boxes of these relative sizes beneath `top`: in a row, or on a phone in a column.
 * @param {number[]} sizes @param {Room} room @param {number} top @returns {Box[]} */
export function sideBySide(sizes, room, top) {
  const whole = { x: 0, y: top, width: room.width, height: room.height - top };
  const gap = room.font * (room.isNarrow ? 1 : 1.8);
  const length = (room.isNarrow ? whole.height : whole.width) - gap * (sizes.length - 1);
  const scale = length / sumOf(sizes);
  let start = 0;
  return sizes.map((size) => {
    const part = room.isNarrow
      ? { y: top + start, height: size * scale }
      : { x: start, width: size * scale };
    start += size * scale + gap;
    return { ...whole, ...part };
  });
}

/** The background of a part. @param {string} key @param {Box} place @param {Room} room */
export const backing = (key, place, { colours, font }) =>
  box(key, place, { fill: colours.wash, rounding: font * 0.6 });

/** A title and a line of explanation at the top of a box, and the rest of that box.
 * @param {string} key @param {string} title @param {string} about May be empty.
 * @param {Box} place @param {Room} room */
export function headed(key, title, about, place, room) {
  const centre = place.x + place.width / 2;
  const styles = {
    title: { text: title, size: room.font * 1.15, isBold: true },
    about: {
      text: about,
      size: Math.max(room.font * 0.9, room.smallest),
      colour: room.colours.faint,
    },
  };
  let y = place.y;
  const marks = Object.entries(styles).flatMap(([name, { text, ...look }]) => {
    if (!text) return [];
    const top = [centre, y + look.size * 0.65];
    const lines = paragraph(`${key} ${name}`, top, text, place.width, room, look);
    y += lines.length * look.size * 1.3;
    return lines;
  });
  return { marks, rest: { ...place, y, height: place.y + place.height - y } };
}

/** @param {Box} place @param {number} across @param {number} down @returns {Box} */
export const inset = ({ x, y, width, height }, across, down = across) => ({
  x: x + across,
  y: y + down,
  width: Math.max(width - 2 * across, 1),
  height: Math.max(height - 2 * down, 1),
});
