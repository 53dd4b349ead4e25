/** Sums of lists of numbers. */

/** @param {number[] | Float32Array} numbers */
export function sumOf(numbers) {
  let sum = 0;
  for (const each of numbers) sum += each;
  return sum;
}

/** @param {number[] | Float32Array} numbers */
export const meanOf = (numbers) => sumOf(numbers) / numbers.length;
