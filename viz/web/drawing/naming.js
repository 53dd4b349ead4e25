/** Names beside points, placed so that none covers another name or a point. */

/** @import {Box, Look, Mark, Point, Type} from "./marks.js" */
/** @import {Room} from "./room.js" */
import { label, line } from "#web/drawing/marks.js";

/**
 * @typedef {object} Named
 * @property {string} key @property {Point} at @property {string} text
 * @property {number} [radius] Of the point's own mark.
 * @property {Point} [from] The tail of its arrow, which the name then keeps away from.
 * @property {number} [clearance] A name that is nearer than this to another point gets a leader line.
 * @property {Look & Type} [look]
 */

const DIRECTIONS = 12;
const DISTANCES = [0.3, 1.2, 2.4, 3.8, 5.5]; // in font sizes; all but the first need a leader line

/** The first get the best places, and one that finds no free place is left out.
 * @param {Named[]} points @param {Box} bounds @param {Room} room
 * @param {Box[]} occupied What else must stay uncovered. @returns {Mark[]} */
export function names(points, bounds, room, occupied = []) {
  const taken = [
    ...occupied,
    ...points.map(({ at, radius = 3 }) => around(at, 2 * radius, 2 * radius)),
  ];
  return points.flatMap(({ key, at, text, radius = 3, from, clearance = 0, look = {} }) => {
    const size = look.size ?? room.font;
    const [width, height] = [room.widthOf(text, size) + 4, size * 1.25];
    const first = from ? Math.atan2(at[1] - from[1], at[0] - from[0]) : -Math.PI / 2;
    for (const distance of DISTANCES) {
      for (const [across, down] of fanningOut(first)) {
        const gap = radius + distance * size;
        const edge = [at[0] + across * gap, at[1] + down * gap];
        const lean = (/** @type {number} */ share) => Math.max(-1, Math.min(share * 1.5, 1)) / 2;
        const centre = [edge[0] + lean(across) * width, edge[1] + lean(down) * height];
        const place = around(centre, width, height);
        if (!isWithin(place, bounds) || taken.some((other) => overlap(place, other))) continue;
        const isNear = (/** @type {Named} */ other) =>
          other.key !== key && overlap(place, around(other.at, 2 * clearance, 2 * clearance));
        if (clearance && distance === DISTANCES[0] && points.some(isNear)) continue;
        taken.push(place);
        const facts = { ...look.facts, place };
        const name = label(key, centre, text, { halo: room.colours.paper, ...look, size, facts });
        if (distance === DISTANCES[0]) return name;
        const start = [at[0] + across * radius, at[1] + down * radius];
        const thin = { colour: room.colours.rule, width: 1 };
        return [line(`${key} leader`, [start, edge], thin), name];
      }
    }
    return [];
  });
}

/** Unit vectors, from that angle outwards to both sides in turn. @param {number} first */
function fanningOut(first) {
  return Array.from({ length: DIRECTIONS }, (_, at) => {
    const turns = (Math.ceil(at / 2) * (at % 2 ? 1 : -1)) / DIRECTIONS;
    return [Math.cos(first + 2 * Math.PI * turns), Math.sin(first + 2 * Math.PI * turns)];
  });
}

/** @param {Point} centre @param {number} width @param {number} height @returns {Box} */
export const around = ([x, y], width, height) => ({
  x: x - width / 2,
  y: y - height / 2,
  width,
  height,
});

/** @param {Box} one @param {Box} other */
export const overlap = (one, other) =>
  one.x < other.x + other.width &&
  other.x < one.x + one.width &&
  one.y < other.y + other.height &&
  other.y < one.y + one.height;

/** @param {Box} inner @param {Box} outer */
const isWithin = (inner, outer) =>
  inner.x >= outer.x &&
  inner.y >= outer.y &&
  inner.x + inner.width <= outer.x + outer.width &&
  inner.y + inner.height <= outer.y + outer.height;
