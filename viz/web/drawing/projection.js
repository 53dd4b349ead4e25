/** From vectors of many numbers to points on the page. Every step is linear, so a weighted mean stays one. */

/** @import {Box, Point} from "./marks.js" */

/** @typedef {number[] | Float32Array} Vector */

const ITERATIONS = 60;

/** @param {Vector} one @param {Vector} other */
export function dotProduct(one, other) {
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += one[at] * other[at];
  return sum;
}

/** Of length 1, or all zeros. @param {Vector} vector */
export function unit(vector) {
  const length = Math.hypot(...vector) || 1;
  return Array.from(vector, (each) => each / length);
}

/** @param {Vector[]} vectors @param {ArrayLike<number>} weights */
export const weightedSum = (vectors, weights) =>
  Array.from(vectors[0], (_, at) =>
    vectors.reduce((sum, vector, which) => sum + weights[which] * vector[at], 0),
  );

/** What is left of each vector without its part along a unit axis. @param {Vector[]} vectors @param {Vector} axis */
export const without = (vectors, axis) =>
  vectors.map((vector) => weightedSum([vector, axis], [1, -dotProduct(vector, axis)]));

/** The direction in which the vectors reach farthest, by power iteration. @param {Vector[]} vectors */
export function mainAxis(vectors) {
  const lengths = vectors.map((each) => Math.hypot(...each));
  let axis = unit(vectors[lengths.indexOf(Math.max(...lengths))]);
  for (let round = 0; round < ITERATIONS; round++) {
    const reaches = vectors.map((each) => dotProduct(each, axis));
    axis = unit(weightedSum(vectors, reaches));
  }
  return axis;
}

/** The two directions in which the vectors differ most: their first principal axes. @param {Vector[]} vectors */
export function principalAxes(vectors) {
  const mean = weightedSum(vectors, Array(vectors.length).fill(1 / vectors.length));
  const centred = vectors.map((each) => weightedSum([each, mean], [1, -1]));
  const first = mainAxis(centred);
  return [first, mainAxis(without(centred, first))];
}

/** The map that fits these points into the box, with the second coordinate upwards.
 * It keeps their shape, unless `isStretched` lets each direction fill the box.
 * @param {Point[]} points @param {Box} box @returns {(point: Point) => Point} */
export function fitting(points, box, isStretched = false) {
  const [across, up] = [box.width, box.height].map((size, axis) => {
    const values = points.map((point) => point[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return { middle: (least + most) / 2, scale: size / Math.max(most - least, 1e-6) };
  });
  if (!isStretched) across.scale = up.scale = Math.min(across.scale, up.scale);
  return ([x, y]) => [
    box.x + box.width / 2 + (x - across.middle) * across.scale,
    box.y + box.height / 2 - (y - up.middle) * up.scale,
  ];
}
