/** A text shortened or wrapped until it fits. */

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

/** A sentence in lines, each in the same three parts. If it is too long, what is furthest from its word goes.
 * @param {string[]} parts The text before a word, the word, and the text after it.
 * @param {number} width @param {number} mostLines @param {number} size @param {Room} room
 * @returns {string[][]} */
export function wrappedAround(parts, width, mostLines, size, room) {
  const [before, word, after] = parts.map((part) => [...(part.match(/\s*\S+|\s+/g) ?? [])]);
  let [opening, closing] = ["", ""];
  for (;;) {
    const pieces = [[opening, ...before], word, [...after, closing]];
    const lines = linesOf(pieces, width, size, room);
    const isTooWide = lines.some((line) => room.widthOf(line.join("").trim(), size) > width);
    if (lines.length <= mostLines && !isTooWide) return lines;
    if (!before.length && !after.length) return [["", cut(parts[1].trim(), width, size, room), ""]];
    if (before.length > after.length) {
      before.shift();
      opening = "…";
    } else {
      after.pop();
      closing = " …";
    }
  }
}

/** A line breaks only at a space. @param {string[][]} parts Each in pieces that start with their space.
 * @param {number} width @param {number} size @param {Room} room */
function linesOf(parts, width, size, room) {
  const pieces = parts.flatMap((texts, part) => texts.map((text) => ({ text, part })));
  const lines = [["", "", ""]];
  for (const [at, { text, part }] of pieces.entries()) {
    const next = pieces.findIndex((each, later) => later > at && each.text.startsWith(" "));
    const joined = pieces.slice(at, next < 0 ? undefined : next).map((each) => each.text);
    const soFar = lines[lines.length - 1].join("").trim();
    if (soFar && text.startsWith(" ") && room.widthOf(soFar + joined.join(""), size) > width)
      lines.push(["", "", ""]);
    lines[lines.length - 1][part] += text;
  }
  return lines;
}
