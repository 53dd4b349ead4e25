/** The blocks that document.py stored in a self-contained page, each in pieces of base64. */

import { fromBase64 } from "#web/base/base64.js";

/** @param {string} name */
const piecesOf = (name) => [...document.querySelectorAll(`script[data-block="${name}"]`)];

/** In base64. @param {string} name */
export const stored = (name) =>
  piecesOf(name)
    .map((piece) => piece.textContent)
    .join("");

/** @param {string} name */
export const bytesOf = (name) => joined(piecesOf(name).map((x) => fromBase64(x.textContent)));

/** For a large block that is read only once. @param {string} name */
export function release(name) {
  for (const piece of piecesOf(name)) piece.remove();
}

/** @param {Uint8Array[]} pieces */
export function joined(pieces) {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let start = 0;
  for (const piece of pieces) {
    whole.set(piece, start);
    start += piece.length;
  }
  return whole;
}

/** @param {Uint8Array<ArrayBuffer>} zipped */
export async function unzip(zipped) {
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {string} name */
export const unzipped = (name) => unzip(bytesOf(name));
