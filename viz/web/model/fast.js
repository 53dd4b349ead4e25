/** The loops that take nearly all the time, written for speed rather than for reading. */

/** @import {Floats} from "./trace.js" */
import { zeros } from "#web/model/arrays.js";

/** @typedef {{blocks: Float32Array, bias: Float32Array}} Linear */

/**
 * Weaves each four rows of W together, in the order in which `linear` reads them. Zeros fill up
 * the last four.
 * @param {Floats} weight (outputs, inputs), as in torch @param {Floats} bias @returns {Linear}
 */
export function linearLayer({ shape: [outputs, n], data }, bias) {
  const blocks = new Float32Array(4 * Math.ceil(outputs / 4) * n);
  for (let row = 0; row < outputs; row++) {
    const first = (row - (row % 4)) * n + (row % 4);
    for (let k = 0; k < n; k++) blocks[first + 4 * k] = data[row * n + k];
  }
  return { blocks, bias: bias.data };
}

/**
 * x W^T + b, for four outputs and two positions at a time: a number read from memory is used more
 * than once, and no addition waits for the one before it.
 * @param {Floats} x (position, inputs) @param {Linear} layer
 */
export function linear({ shape: [length, n], data }, { blocks, bias }) {
  const [outputs, width] = [bias.length, blocks.length / n];
  const sums = new Float32Array(length * width);
  for (let j = 0; j < width; j += 4) {
    let i = 0;
    for (; i + 1 < length; i += 2)
      twoByFour(data, i * n, blocks, j * n, n, sums, i * width + j, width);
    if (i < length) oneByFour(data, i * n, blocks, j * n, n, sums, i * width + j);
  }
  const y = zeros(length, outputs);
  for (let i = 0; i < length; i++) {
    for (let j = 0; j < outputs; j++) y.data[i * outputs + j] = sums[i * width + j] + bias[j];
  }
  return y;
}

/** @typedef {[x: Float32Array, i: number, w: Float32Array, j: number, n: number]} Operands */

/** Of the `n` numbers from `x[i]` and from `w[j]`. @type {(...operands: Operands) => number} */
export const dot = (x, i, w, j, n) => {
  let sum = 0;
  for (let k = 0; k < n; k++) sum += x[i + k] * w[j + k];
  return sum;
};

// `| 0` spares each index a check for overflow.

/** @type {(...values: [...Operands, y: Float32Array, to: number]) => void} */
const oneByFour = (x, i, w, j, n, y, to) => {
  let a0 = 0,
    a1 = 0,
    a2 = 0,
    a3 = 0;
  for (const end = i + n; i < end; i++, j = (j + 4) | 0) {
    const a = x[i];
    a0 += a * w[j];
    a1 += a * w[(j + 1) | 0];
    a2 += a * w[(j + 2) | 0];
    a3 += a * w[(j + 3) | 0];
  }
  y[to] = a0;
  y[to + 1] = a1;
  y[to + 2] = a2;
  y[to + 3] = a3;
};

/** @type {(...values: [...Operands, y: Float32Array, to: number, width: number]) => void} */
const twoByFour = (x, i, w, j, n, y, to, width) => {
  let a0 = 0,
    a1 = 0,
    a2 = 0,
    a3 = 0,
    b0 = 0,
    b1 = 0,
    b2 = 0,
    b3 = 0;
  for (const end = i + n; i < end; i++, j = (j + 4) | 0) {
    const a = x[i],
      b = x[(i + n) | 0];
    const w0 = w[j],
      w1 = w[(j + 1) | 0],
      w2 = w[(j + 2) | 0],
      w3 = w[(j + 3) | 0];
    a0 += a * w0;
    a1 += a * w1;
    a2 += a * w2;
    a3 += a * w3;
    b0 += b * w0;
    b1 += b * w1;
    b2 += b * w2;
    b3 += b * w3;
  }
  y[to] = a0;
  y[to + 1] = a1;
  y[to + 2] = a2;
  y[to + 3] = a3;
  y[to + width] = b0;
  y[to + width + 1] = b1;
  y[to + width + 2] = b2;
  y[to + width + 3] = b3;
};

/** @type {Float32Array | undefined} */ let everyHalf;

/** Looks each float16 up in a table of all 65,536. @param {Uint8Array} bytes */
export function fromHalves(bytes) {
  everyHalf ??= new Float32Array(65536).map((_, bits) => {
    const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
    const size = exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14;
    return bits >> 15 ? -size : size;
  });
  const [table, floats] = [everyHalf, new Float32Array(bytes.length / 2)];
  for (let at = 0; at < floats.length; at++) {
    floats[at] = table[bytes[2 * at] | (bytes[2 * at + 1] << 8)];
  }
  return floats;
}
