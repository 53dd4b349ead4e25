/** Self-attention as arcs. Those that look back pass on one side of the sentence, and the others on the other. */

/** @import {Box} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Curve, Layout, Link, SideNames} from "./band_layout.js" */
/** @import {Label} from "./data.js" */
import { sumOf } from "#web/base/sums.js";
import { wordsOf, wrapped } from "#web/drawing/cutting.js";
import { label, path, written } from "#web/drawing/marks.js";
import { inset } from "#web/drawing/parts.js";
import { middlesOf } from "#web/drawing/tokens.js";
import { columnOf, nearest, pointOnCurve, rowsOf } from "#web/explorer/band_layout.js";

const [BACK, AHEAD] = [0, 1]; // the two sides
const STEEPEST = { row: 1.3, column: 2.6 }; // the height of the longest arc, over its span
const LEADING = 1.3; // font sizes from one line of a name to the next

const sideOf = (/** @type {Link} */ { query, key }) => (key <= query ? BACK : AHEAD);

/** An arrowhead's length, and half its width. @param {number} width Of its arc. */
const tipOf = (width) => width * 0.8 + 3;

/** "Along" is the way that the sentence runs: to the right, or for want of room downwards.
 * @param {Label[]} labels @param {boolean} isMasked @param {SideNames} names
 * @param {Box} place @param {Room} room @returns {Layout} */
export function withinOne(labels, isMasked, { words, looks }, place, room) {
  const forLoops = room.font * 0.6; // over a short first or last token
  const [row] = rowsOf([labels], inset(place, forLoops, 0), room) ?? [];
  const column = row ? null : columnOf(labels, inset(place, 0, forLoops / 2), room);
  const { places, lengths, step, depth: thickness } = row ?? column;
  /** @param {number} along @param {number} across */
  const point = (along, across) => (row ? [along, across] : [across, along]);
  const [first, start] = point(place.x, place.y);
  const [length, depth] = point(place.width, place.height);
  const widest = Math.max(room.font * 0.3, Math.min(step * 0.26, room.font * 1.1)); // for weight 1

  // Beside a column the names are turned, each so that it reads the way that its arcs go.
  const { size } = looks[0];
  const back = row ? `← ${words[BACK]}` : `${words[BACK]} →`;
  const ahead = isMasked ? words[AHEAD] : `${words[AHEAD]} →`;
  const nameLines = [back, ahead].map((name) => wrapped(wordsOf(name), length, size, room));
  const forNames = sumOf(nameLines.map((lines) => lines.length * size * LEADING));
  const forWeight = size * 0.7; // for a number that is written on the highest arc
  const sides = isMasked ? 1 : 2;
  const reach = Math.max((depth - thickness - forNames) / sides - forWeight, room.font);
  const backEdge = start + nameLines[BACK].length * size * LEADING + forWeight + reach;
  const edges = [backEdge, backEdge + thickness];
  /** @param {number} side @param {number} along @param {number} height Over the tokens. */
  const over = (side, along, height) =>
    point(along, edges[side] + (side === BACK ? -height : height));

  /** The length of a token's edge that no neighbour could be taken to own. */
  const spaces = places.map((middle, at) => {
    const toNeighbours = [
      middle - (places[at - 1] ?? -Infinity),
      (places[at + 1] ?? Infinity) - middle,
    ];
    return Math.min(lengths[at], ...toNeighbours) * 0.9;
  });

  /** Where the arcs on one side meet the tokens. All of a token's arcs leave from one spot. Those
   * that arrive get a spot each, the longest first, so that they do not cross.
   * @param {Link[]} links @param {number} side */
  function endsOf(links, side) {
    const leaving = labels.map(() => 0); // the widest
    /** @type {Link[][]} */ const arriving = labels.map(() => []);
    for (const link of links) {
      leaving[link.query] = Math.max(leaving[link.query], link.weight * widest);
      arriving[link.key].push(link);
    }
    const away = side === BACK ? 1 : -1; // from the keys, towards the queries
    // A loop stays next to its own start.
    const orderOf = (/** @type {Link} */ { query, key }) => Math.abs(query - key) || labels.length;
    /** @type {Map<Link, number>} */ const ends = new Map();
    const starts = places.map((middle, at) => {
      arriving[at].sort((a, b) => orderOf(b) - orderOf(a));
      const widths = [leaving[at], ...arriving[at].map(({ weight }) => 2 * tipOf(weight * widest))];
      const wanted = widths.map((width) => width && width + room.font * 0.35);
      const scale = Math.min(1, spaces[at] / sumOf(wanted));
      const offsets = middlesOf(wanted, -sumOf(wanted) / 2);
      const [leaves, ...arrivals] = offsets.map((offset) => middle + away * offset * scale);
      for (const [order, link] of arriving[at].entries()) ends.set(link, arrivals[order]);
      return leaves;
    });
    return (/** @type {Link} */ link) => [starts[link.query], Number(ends.get(link))];
  }

  /** @param {number} side @param {number} along @param {number} height That of the arcs beneath it. */
  function nameAt(side, along, height) {
    const lines = nameLines[side].map((line) => line.trim());
    const half = Math.max(...lines.map((line) => room.widthOf(line, size))) / 2 + size / 2;
    const middle = Math.max(first + half, Math.min(along, first + length - half));
    const turn = row ? 0 : side === BACK ? -90 : 90;
    const isReadOutwards = row && side === AHEAD;
    return lines.map((line, at) => {
      const order = isReadOutwards ? at : lines.length - 1 - at;
      const centre = over(side, middle, height + (order + 0.5) * size * LEADING);
      return label(`side ${side} ${at}`, centre, line, { ...looks[side], turn });
    });
  }

  /** A loop counts as a short arc. @param {Link} link */
  const spanOf = ({ query, key }) => Math.max(Math.abs(places[query] - places[key]), step * 0.35);

  /** One side of one head. Its longest arc takes the whole room, unless it would be too steep.
   * @param {Link[]} links @param {number} side */
  function arrangeSide(links, side) {
    const endsOfLink = endsOf(links, side);
    const longest = Math.max(0, ...links.map(spanOf));
    const steepest = row ? STEEPEST.row : STEEPEST.column;
    const tallest = longest && Math.min(reach, room.font * 2.5 + longest * steepest);
    const lowest = Math.min(tallest, room.font * 2.2);

    /** @param {Link} link @returns {Curve} */
    function curveOf(link) {
      const [from, to] = endsOfLink(link);
      const width = link.weight * widest;
      const tip = tipOf(width);
      const height = Math.max(lowest, tallest * (spanOf(link) / longest) ** 0.6);
      const top = (height - tip / 8) * (4 / 3); // a curve gets 3/4 of the way to its bends
      // A loop swells, so that even a wide one has a hole. It bulges by less than a third of that.
      const toTheEnd = Math.min(from - first, first + length - to) - width / 2;
      const most = Math.min(step * 0.6, room.font * 2.5, Math.max(3 * toTheEnd, 0));
      const swell = link.key === link.query ? most : 0;
      const corners = [
        [from, 0],
        [from - swell, top],
        [to + swell, top],
        [to, tip],
      ];
      const [origin, ...rest] = corners.map(([along, above]) => over(side, along, above));
      const curve = `M${written(origin)}C${written(...rest)}`;
      const head = written(over(side, to, 0), over(side, to - tip, tip), over(side, to + tip, tip));
      return {
        marks: (name, look) => [
          path(name, curve, { ...look, width }),
          path(`tip ${name}`, `M${head}Z`, { fill: look.colour, opacity: look.opacity }),
        ],
        pointAt(share) {
          const [along, above] = pointOnCurve(corners, share);
          // A number is wider than it is high, and would cover a turned name.
          return over(side, along, row ? above : Math.min(above, tallest - size * 0.8));
        },
      };
    }
    const highest = links.find((link) => spanOf(link) === longest);
    if (!highest) return { curveOf, name: nameAt(side, first + length / 2, 0) };
    const peak = (places[highest.query] + places[highest.key]) / 2;
    return { curveOf, name: nameAt(side, peak, tallest + forWeight) };
  }

  return {
    queries: (lookOf) =>
      row?.marks("query", backEdge, "below", lookOf) ??
      column?.marks("query", backEdge + thickness / 2, "middle", lookOf),
    keys: () => [],
    arrange(links) {
      const linksOn = (/** @type {number} */ side) => links.filter((link) => sideOf(link) === side);
      const arranged = [BACK, AHEAD].map((side) => arrangeSide(linksOn(side), side));
      return {
        curveOf: (link) => arranged[sideOf(link)].curveOf(link),
        sideNames: arranged.flatMap(({ name }) => name),
      };
    },
    tokenAt: ([x, y]) => ({ query: nearest(places, row ? x : y) }),
  };
}
