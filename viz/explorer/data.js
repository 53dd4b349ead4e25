/** Reading what packing.py wrote, and picking weights out of it. */

/**
 * @typedef {"encoder" | "decoder" | "cross"} Kind
 * @typedef {number | "mean"} Head Counted from 1, like layers.
 * @typedef {{text: string, note: string, is_word: boolean}} Label
 * @typedef {{kind: Kind, layer: number, head: Head, query: number | null, words: boolean}} Selection
 *
 * @typedef {object} Grid One kind of attention, by tokens or by words.
 * @property {number} layers
 * @property {number} heads
 * @property {Label[]} queries
 * @property {Label[] | null} predicted
 * @property {Label[]} keys
 * @property {number[]} visibleKeys For each query, how many keys the mask leaves.
 * @property {number} offset
 *
 * @typedef {object} Header
 * @property {Record<"tokens" | "words", Record<Kind, Grid>>} grids
 * @property {Selection} selection
 * @property {{layer: number, head: number, score: number}} best
 * @property {Record<string, string>} text
 * @property {Record<string, string>} mapText
 * @property {Record<string, string>} helpText
 * @property {Record<string, string>} roleColours
 * @property {Record<"light" | "dark", string[]>} weightColours
 *
 * @typedef {Header & {weights: Uint16Array}} Data
 */

/** @type {Kind[]} */
export const KINDS = ["encoder", "decoder", "cross"];
const WHOLE = 65535;

/** @param {Uint8Array} bytes @returns {Data} */
export function unpack(bytes) {
  const end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(4, end)));
  // Copied, because a 16-bit view cannot start at an odd byte.
  return { ...header, weights: new Uint16Array(new Uint8Array(bytes.subarray(end)).buffer) };
}

/** @param {Data} data @param {Selection} selection */
export function gridOf(data, selection) {
  return data.grids[selection.words ? "words" : "tokens"][selection.kind];
}

/** @param {Grid} grid @returns {Head[]} */
export function headsOf(grid) {
  return [...Array.from({ length: grid.heads }, (_, index) => index + 1), "mean"];
}

/**
 * One query's weights on every key.
 * @param {Data} data @param {Grid} grid @param {number} layer @param {Head} head
 * @param {number} query
 */
export function rowOf(data, grid, layer, head, query) {
  const keys = grid.keys.length;
  const [first, last] = head === "mean" ? [1, grid.heads] : [head, head];
  const row = new Float64Array(keys);
  for (let each = first; each <= last; each++) {
    const matrix = (layer - 1) * grid.heads + each - 1;
    const start = grid.offset + (matrix * grid.queries.length + query) * keys;
    for (let key = 0; key < keys; key++) {
      row[key] += data.weights[start + key] / WHOLE / (last - first + 1);
    }
  }
  return row;
}

/** @param {Data} data @param {Grid} grid @param {number} layer @param {Head} head */
export function matrixOf(data, grid, layer, head) {
  return grid.queries.map((_, query) => rowOf(data, grid, layer, head, query));
}

/** @param {ArrayLike<number>} values */
export function largestAt(values) {
  let at = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[at]) at = index;
  return at;
}

/**
 * The row to talk about until one is pointed at: the strongest link from a word to a word.
 * @param {Grid} grid @param {Float64Array[]} matrix
 */
export function tellingRow(grid, matrix) {
  const strengths = matrix.map((row, query) => {
    const key = largestAt(row);
    const subject = (grid.predicted ?? grid.queries)[query];
    const hasChoice = grid.visibleKeys[query] > 2;
    return row[key] + Number(hasChoice) + Number(subject.is_word) + Number(grid.keys[key].is_word);
  });
  return largestAt(strengths);
}
