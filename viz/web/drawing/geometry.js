/** Distances and crossings of points, boxes and straight lines on the page. */

/** @import {Box, Point} from "./marks.js" */

/** @typedef {Point[]} Segment Its two ends. */

/** @param {Point} one @param {Point} other */
export const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);

/** Zero within it. @param {Point} point @param {Box} box */
export const distanceToBox = ([x, y], box) =>
  Math.hypot(
    Math.max(box.x - x, 0, x - box.x - box.width),
    Math.max(box.y - y, 0, y - box.y - box.height),
  );

/** @param {Point} point @param {Segment} segment */
export function distanceToSegment(point, [from, to]) {
  const [across, down] = [to[0] - from[0], to[1] - from[1]];
  const along = (point[0] - from[0]) * across + (point[1] - from[1]) * down;
  const share = Math.max(0, Math.min(along / (across ** 2 + down ** 2 || 1), 1));
  return distance(point, [from[0] + share * across, from[1] + share * down]);
}

/** Its sign says to which side the path through the three points turns.
 * @param {Point} a @param {Point} b @param {Point} c */
const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);

/** @param {Segment} one @param {Segment} other */
export const cross = ([a, b], [c, d]) =>
  turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0;

/** In order around it. @param {Box} box @returns {Point[]} */
export const cornersOf = ({ x, y, width, height }) => [
  [x, y],
  [x + width, y],
  [x + width, y + height],
  [x, y + height],
];

/** A line that enters a box either ends in it or crosses a diagonal. @param {Segment} segment @param {Box} box */
export function enters(segment, box) {
  const [a, b, c, d] = cornersOf(box);
  const endsWithin = segment.some((end) => distanceToBox(end, box) === 0);
  return endsWithin || cross(segment, [a, c]) || cross(segment, [b, d]);
}

/** The outermost points, in order around them (Andrew's monotone chain). @param {Point[]} points */
export function convexHull(points) {
  const sorted = [...points].sort((one, other) => one[0] - other[0] || one[1] - other[1]);
  return [sorted, [...sorted].reverse()].flatMap((inOrder) => {
    /** @type {Point[]} */ const half = [];
    for (const point of inOrder) {
      while (half.length > 1 && turn(half[half.length - 2], half[half.length - 1], point) <= 0)
        half.pop();
      half.push(point);
    }
    return half;
  });
}
