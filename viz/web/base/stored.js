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

/** Safari cannot iterate over a stream itself. @param {ReadableStream<Uint8Array>} stream */
export async function* chunksOf(stream) {
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

/** Without a Blob, whose bytes would queue behind the rest of the page.
 * @param {Uint8Array<ArrayBuffer>} zipped */
export async function unzip(zipped) {
  /** @type {ReadableStream<BufferSource>} */
  const source = new ReadableStream({
    start(controller) {
      controller.enqueue(zipped);
      controller.close();
    },
  });
  const chunks = [];
  for await (const chunk of chunksOf(source.pipeThrough(new DecompressionStream("gzip"))))
    chunks.push(chunk);
  return joined(chunks);
}

/** @param {string} name */
export const unzipped = (name) => unzip(bytesOf(name));
