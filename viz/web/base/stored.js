/** The blocks that document.py stored in a self-contained page. */

import { fromBase64 } from "#web/base/base64.js";

/** In base64. @param {string} id */
export const stored = (id) => document.getElementById(id)?.textContent ?? "";

/** @param {string} id */
export async function unzipped(id) {
  const zipped = new Blob([fromBase64(stored(id))]).stream();
  const response = new Response(zipped.pipeThrough(new DecompressionStream("gzip")));
  return new Uint8Array(await response.arrayBuffer());
}
