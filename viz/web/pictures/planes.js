/** One row of attention in two planes: the query among the keys, and the result among the values. */

/** @import {Box, Drag, Mark, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
import { arrow, dot, line } from "#web/drawing/marks.js";
import { names } from "#web/drawing/naming.js";
import { dotProduct, unit } from "#web/drawing/projection.js";

/**
 * @typedef {object} Vector
 * @property {Point} at In the plane's own units.
 * @property {string} text Empty for one that is too weak to be named.
 * @property {string} [note] A gloss, or the like.
 * @property {Drag} [drag] @property {string} [title]
 * @typedef {Vector & {token: number, weight: number}} Weighted A token's key, or its value.
 * @typedef {{toPage: (point: Point) => Point, bounds: Box}} Area
 */

const FEW = 3; // so few vectors all have room for large names, and none is left out

/** Each key drops a line onto the query's direction. How far along it lands is q · k / |q|.
 * @param {Vector} query @param {Weighted[]} keys @param {Area} area @param {Room} room @returns {Mark[]} */
export function queryAndKeys(query, keys, { toPage, bounds }, room) {
  const { colours, font } = room;
  const [origin, tip, direction] = [toPage([0, 0]), toPage(query.at), unit(query.at)];
  const fits = keys.map(({ at }) => dotProduct(at, direction));
  const along = (/** @type {number} */ fit) => toPage(direction.map((each) => each * fit));
  const ends = [Math.min(0, ...fits), Math.max(0, ...fits)];
  const heaviest = Math.max(...keys.map(({ weight }) => weight));
  const strength = (/** @type {Weighted} */ { weight }) => weight / heaviest;

  const drawn = keys.flatMap((key, at) => {
    const [name, end, facts] = [`key ${key.token}`, toPage(key.at), { token: key.token }];
    if (!key.text) return dot(name, end, 2, { colour: colours.key, opacity: 0.35, facts });
    const look = { colour: colours.key, opacity: 0.4 + 0.6 * strength(key) };
    return [
      line(`drop ${key.token}`, [end, along(fits[at])], { ...look, width: 1, isDashed: true }),
      arrow(name, origin, end, { ...look, width: 1.5 + 3.5 * strength(key), facts }),
    ];
  });
  const feet = keys.flatMap((key, at) =>
    key.text
      ? dot(`fit ${key.token}`, along(fits[at]), 2.5 + 3 * strength(key), {
          colour: colours.key,
          outline: colours.paper,
        })
      : [],
  );
  // A long name is smaller, so that it can stay clear of the keys.
  const fitting = (0.58 * bounds.width * font) / room.widthOf(query.text, font);
  const size = Math.max(room.smallest, Math.min(font * 1.1, fitting));
  const named = [
    {
      key: "name query",
      at: tip,
      text: query.text,
      from: [tip[0] + tip[1] - origin[1], tip[1] - tip[0] + origin[0]], // beside the arrow
      radius: 9,
      look: { colour: colours.query, size, isBold: true },
    },
    ...nameable(keys, "key", toPage, room).map((each) => ({ ...each, from: origin })),
  ];
  const lines = keys.flatMap(({ at, text }, index) => {
    const end = toPage(at);
    return text
      ? [
          [origin, end],
          [end, along(fits[index])],
        ]
      : [];
  });
  lines.push([origin, tip], ends.map(along));
  return [
    line("direction", ends.map(along), { colour: colours.query, opacity: 0.45, width: 1.5 }),
    ...drawn,
    arrow("query", origin, tip, { colour: colours.query, width: 6 }),
    ...feet,
    ...names(named, bounds, room, lines),
    ...keys.flatMap((key) => handle(`handle key ${key.token}`, key, colours.key, room)),
    ...handle("handle query", query, colours.query, room, 0.6),
  ];
}

/** Each value pulls on the result with a line as thick as its weight.
 * @param {Weighted[]} values @param {Vector | null} result @param {Area} area @param {Room} room @returns {Mark[]} */
export function valuesAndResult(values, result, { toPage, bounds }, room) {
  const { colours, font } = room;
  const radiusOf = (/** @type {Weighted} */ { weight, text }) =>
    (text ? 4 : 2) + font * 1.3 * Math.sqrt(weight);
  const discs = values.map((value) =>
    dot(`value ${value.token}`, toPage(value.at), radiusOf(value), {
      colour: colours.value,
      opacity: value.text ? 0.6 : 0.3,
      facts: { token: value.token, weight: value.weight },
    }),
  );
  const named = nameable(values, "value", toPage, room, radiusOf);
  const handles = values.flatMap((x) => handle(`handle value ${x.token}`, x, colours.value, room));
  if (!result) return [...discs, ...names(named, bounds, room), ...handles];

  const centre = toPage(result.at);
  const pulls = values.flatMap(({ token, at, weight, text }) => {
    const look = { colour: colours.value, width: 0.6 + font * 0.7 * weight, opacity: 0.45 };
    return text ? line(`pull ${token}`, [toPage(at), centre], look) : [];
  });
  const look = { colour: colours.query, size: font * 1.1, isBold: true };
  // The result often lies on the heaviest value, so their names go to opposite sides.
  const own = { key: "name result", at: centre, text: result.text, radius: font * 0.55, look };
  const [heaviest, ...lighter] = named;
  const all = [{ ...own, from: heaviest.at }, { ...heaviest, from: centre }, ...lighter];
  const lines = named.map(({ at }) => [at, centre]);
  return [
    ...pulls,
    ...discs,
    dot("result", centre, font * 0.55, { colour: colours.query, outline: colours.paper, width: 2 }),
    ...names(all, bounds, room, lines),
    ...handles,
  ];
}

/** The heaviest first, so that they get the best places.
 * @param {Weighted[]} vectors @param {"key" | "value"} role @param {Area["toPage"]} toPage @param {Room} room
 * @param {(vector: Weighted) => number} radiusOf */
function nameable(vectors, role, toPage, room, radiusOf = () => 3) {
  const ranked = vectors.filter(({ text }) => text).sort((a, b) => b.weight - a.weight);
  const isMinor = (/** @type {number} */ rank) => rank > 0 && vectors.length > FEW;
  return ranked.map((vector, rank) => ({
    key: `name ${role} ${vector.token}`,
    at: toPage(vector.at),
    text: `${vector.text} ${vector.note ?? ""}`.trim(),
    radius: Math.max(radiusOf(vector), vector.drag ? room.font * 0.8 : 0),
    isMinor: isMinor(rank),
    look: {
      colour: room.colours[role],
      size: Math.max(room.font * (isMinor(rank) ? 0.85 : 1.15), room.smallest),
      isBold: !rank,
    },
  }));
}

/** @param {string} key @param {Vector} vector @param {string} colour @param {Room} room */
function handle(key, { drag, title }, colour, room, size = 1) {
  if (!drag) return [];
  const look = { colour, outline: colour, opacity: 0.2, drag, title };
  return [dot(key, drag.at, room.font * size, look)];
}
