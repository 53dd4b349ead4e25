/** Names beside points, which cover no other name, point or line, and leave no doubt whose they are. */

/** @import {Segment} from "./geometry.js" */
/** @import {Box, Look, Mark, Point, Type} from "./marks.js" */
/** @import {Room} from "./room.js" */
import {
  cross,
  distance,
  distanceToBox,
  distanceToSegment,
  enters,
} from "#web/drawing/geometry.js";
import { label, line } from "#web/drawing/marks.js";
import { inset } from "#web/drawing/parts.js";

/**
 * @typedef {object} Named
 * @property {string} key @property {Point} at @property {string} text
 * @property {number} radius Of the point's own mark.
 * @property {Point} [from] The name prefers the side that is away from here, as from an arrow's tail.
 * @property {boolean} [isMinor] It is left out if it has no good place.
 * @property {(place: Box) => boolean} [suits] False where it should stand only as a last resort.
 * @property {Look & Type} [look]
 *
 * @typedef {{rows: string[], size: number, cost: number}} Form One way to write a name.
 * @typedef {Form & {place: Box, leader: Segment | null}} Option One place for it.
 */

const DIRECTIONS = 24;
const GAPS = [0.3, 0.9, 1.5, 2.2, 3, 4, 5.5, 7.5, 10]; // in font sizes; all but the first need a leader line
const CLEARLY_NEARER = 0.6; // font sizes, by which a name with no leader is nearest to its own point
const ROW = 1.25; // its height, in font sizes
const CROWD = 2; // font sizes between points

// What makes a place worse, counted like its gap.
const COSTS = { halfTurn: 1, crossing: 1.5, nearAnother: 1, twoRows: 4, smaller: 5, fault: 20 };
const MOST_FOR_A_MINOR = 6;

/** The first get the best places, and one that finds no free place is left out.
 * @param {Named[]} points @param {Box} bounds @param {Room} room
 * @param {Segment[]} lines That are drawn among the points. @returns {Mark[]} */
export function names(points, bounds, room, lines = []) {
  /** @type {Option[]} */ const taken = [];
  return points.flatMap((point) => {
    const { key, isMinor, look = {} } = point;
    const others = points.filter((other) => other !== point);
    const options = formsOf(point, room).flatMap((form) => optionsFor(point, others, form, room));
    /** @type {Option | undefined} */ let best;
    for (const option of options) {
      if (best && option.cost >= best.cost) continue;
      if (!isWithin(option.place, bounds) || !isFree(option.place, points, taken)) continue;
      const cost = option.cost + costOfFaults(option, point, others, lines, taken);
      if (!best || cost < best.cost) best = { ...option, cost };
    }
    if (!best || (isMinor && best.cost > MOST_FOR_A_MINOR)) return [];
    taken.push(best);
    const { place, rows, size, leader } = best;
    const name = rows.map((row, at) => {
      const centre = [place.x + place.width / 2, place.y + (at + 0.5) * ROW * size];
      const type = { halo: room.colours.paper, ...look, size, facts: { ...look.facts, place } };
      return label(at ? `rest of ${key}` : key, centre, row, type);
    });
    if (!leader) return name;
    const own = !isMinor && look.colour;
    const thin = { colour: own || room.colours.faint, width: own ? 1.5 : 0.8 };
    return [line(`${key} leader`, leader, thin), ...name];
  });
}

/** In one row or, broken before its last word, in two; and each of those smaller.
 * @param {Named} point @param {Room} room @returns {Form[]} */
function formsOf({ text, isMinor, look }, room) {
  const size = look?.size ?? room.font;
  const usual = [{ rows: [text], size, cost: 0 }];
  if (isMinor) return usual;
  const space = text.lastIndexOf(" ");
  if (space > 0)
    usual.push({ rows: [text.slice(0, space), text.slice(space + 1)], size, cost: COSTS.twoRows });
  const smaller = Math.max(size * 0.75, room.smallest);
  return [
    ...usual,
    ...usual.map(({ rows, cost }) => ({ rows, size: smaller, cost: cost + COSTS.smaller })),
  ];
}

/** Places all around a point, from near to far.
 * @param {Named} point @param {Named[]} others @param {Form} form @param {Room} room @returns {Option[]} */
function optionsFor({ at, radius, from, isMinor }, others, form, room) {
  const { rows, size } = form;
  const width = Math.max(...rows.map((row) => room.widthOf(row, size))) + 4;
  const height = rows.length * ROW * size;
  const first = from ? Math.atan2(at[1] - from[1], at[0] - from[0]) : -Math.PI / 2;
  const lean = (/** @type {number} */ share) => Math.max(-1, Math.min(share * 1.5, 1)) / 2;
  // Marks that touch need leaders, and so does a faint one in a crowd.
  const reach = radius + (isMinor ? CROWD * size : 0);
  const needsLeader = others.some((other) => distance(at, other.at) < reach + other.radius);
  return GAPS.flatMap((gap) =>
    Array.from({ length: DIRECTIONS }, (_, step) => (2 * step) / DIRECTIONS - 1).flatMap((turn) => {
      const [across, down] = [Math.cos(first + Math.PI * turn), Math.sin(first + Math.PI * turn)];
      const out = (/** @type {number} */ by) => [at[0] + across * by, at[1] + down * by];
      const end = out(radius + gap * size);
      const centre = [end[0] + lean(across) * width, end[1] + lean(down) * height];
      const place = around(centre, width, height);
      const clear = (GAPS[0] + CLEARLY_NEARER) * size;
      const isNearAnother = others.some((x) => distanceToBox(x.at, place) - x.radius < clear);
      const leader = gap > GAPS[0] ? [out(radius), end] : null;
      if (!leader && (needsLeader || isNearAnother)) return [];
      const cost = gap + Math.abs(turn) * COSTS.halfTurn + (isNearAnother ? COSTS.nearAnother : 0);
      return { ...form, place, leader, cost: form.cost + cost };
    }),
  );
}

/** @param {Box} place @param {Named[]} points @param {Option[]} taken */
const isFree = (place, points, taken) =>
  points.every(({ at, radius }) => distanceToBox(at, place) >= radius) &&
  taken.every((other) => !overlap(place, other.place));

/** For each line under the name, and for all that its leader runs into.
 * @param {Option} option @param {Named} point @param {Named[]} others @param {Segment[]} lines @param {Option[]} taken */
function costOfFaults({ place, leader }, { at, radius, suits }, others, lines, taken) {
  const all = [...lines, ...taken.flatMap((other) => (other.leader ? [other.leader] : []))];
  const padded = inset(place, -2);
  let faults = all.filter((each) => enters(each, padded)).length;
  if (suits && !suits(place)) faults += 2; // worse than a line beneath it
  if (!leader) return faults * COSTS.fault;

  faults += taken.filter((other) => enters(leader, other.place)).length;
  // It has to cross a larger mark that its own lies on.
  const isBeneath = (/** @type {Named} */ x) => x.radius > radius && distance(at, x.at) < x.radius;
  faults += others.filter(
    (x) => !isBeneath(x) && distanceToSegment(x.at, leader) < x.radius,
  ).length;
  // One that runs along a line is as hard to follow as one that crosses it.
  const meets = (/** @type {Segment} */ each) =>
    cross(leader, each) || distanceToSegment(leader[1], each) < 5;
  return faults * COSTS.fault + all.filter(meets).length * COSTS.crossing;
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
