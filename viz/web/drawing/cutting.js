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

/** Each word with the space before it. @param {string} text */
export const wordsOf = (text) => text.split(/(?= )/);

/** As many pieces on each line as fit. The lines keep their spaces, so together they are the text.
 * @param {string[]} pieces A line may break before any of them.
 * @param {number} width @param {number} size @param {Room} room */
export function wrapped(pieces, width, size, room) {
  const lines = [""];
  for (const piece of pieces) {
    const line = lines[lines.length - 1];
    const fits = !line.trim() || room.widthOf((line + piece).trim(), size) <= width;
    if (fits) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines;
}

/** A sentence in lines, each in the same three parts. If it is too long, what is furthest from its word goes.
 * @param {string[]} parts The text before a word, the word, and the text after it.
 * @param {number} width @param {number} mostLines @param {number} size @param {Room} room
 * @returns {string[][]} */
export function wrappedAround(parts, width, mostLines, size, room) {
  const [before, word, after] = parts.map((part) => [...(part.match(/\s*\S+|\s+/g) ?? [])]);
  let [opening, closing] = ["", ""];
  for (;;) {
    const texts = [opening + before.join(""), word.join(""), after.join("") + closing];
    const lines = wrapped(wordsOf(texts.join("")), width, size, room);
    const isTooWide = lines.some((line) => room.widthOf(line.trim(), size) > width);
    if (lines.length <= mostLines && !isTooWide) return inThreeParts(lines, texts);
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

/** Each line, split where the word starts and ends. @param {string[]} lines @param {string[]} parts */
function inThreeParts(lines, [before, word]) {
  let done = 0; // characters on the lines above
  return lines.map((line) => {
    const start = Math.max(before.length - done, 0);
    const end = Math.max(before.length + word.length - done, 0);
    done += line.length;
    return [line.slice(0, start), line.slice(start, end), line.slice(end)];
  });
}
