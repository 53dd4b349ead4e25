/** An export's data, by name: from the page itself or, in a static site, from the files beside it. */

import { bytesOf, chunksOf, joined, release, stored, unzip } from "#web/base/stored.js";
import { unpack } from "#web/packing.js";

/** @typedef {(received: number, size: number) => void} OnProgress In bytes. */

/** A file of the site did not arrive whole. */
export class NotFetched extends Error {}

/** @returns {Record<string, {name: string, size: number}[]>} From export/handout.py. */
const files = () => JSON.parse(atob(stored("files")) || "{}");

export const isSite = () => stored("files") !== "";

/** @param {string} name @param {OnProgress} [onProgress] */
async function read(name, onProgress) {
  const parts = files()[name];
  if (!parts) return bytesOf(name);
  const size = parts.reduce((sum, part) => sum + part.size, 0);
  /** @type {Uint8Array[]} */ const chunks = [];
  let received = 0;
  onProgress?.(received, size);
  try {
    for (const part of parts) {
      const response = await fetch(part.name);
      if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
      for await (const chunk of chunksOf(response.body)) {
        chunks.push(chunk);
        received += chunk.length;
        onProgress?.(received, size);
      }
    }
  } catch (/** @type {any} */ error) {
    throw new NotFetched(error.message);
  }
  // Some hosts answer a missing file with a page of their own.
  if (received !== size) throw new NotFetched(`${received} / ${size} B`);
  return joined(chunks);
}

/** @param {string} name */
export const unzipped = async (name) => unzip(await read(name));

/** @param {string} name */
export const opened = async (name) => unpack(await unzipped(name));

/** In a single file they are at the end, which may still be arriving.
 * @param {string} name @param {OnProgress} onProgress */
export async function weightsOf(name, onProgress) {
  if (document.readyState === "loading")
    await new Promise((done) => addEventListener("DOMContentLoaded", done));
  const weights = await read(name, onProgress);
  release(name);
  return weights;
}
