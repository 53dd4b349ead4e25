/** A text shortened until it fits. */

/** @import {Room} from "./room.js" */

/** @param {string} words @param {number} width @param {number} size @param {Room} room
 * @param {"start" | "end"} end The one that is cut off. */
export function cut(words, width, size, room, end = "end") {
  const letters = [...words];
  let shown = words;
  while (letters.length && room.widthOf(shown, size) > width + 0.5) {
    if (end === "start") letters.shift();
    else letters.pop();
    shown = end === "start" ? `…${letters.join("")}` : `${letters.join("")}…`;
  }
  return shown;
}
