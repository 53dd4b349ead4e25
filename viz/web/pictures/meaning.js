/** Words as points, where those that are used alike lie together. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Box, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Drawing} from "./controls.js" */
import { shorten } from "#web/base/dom.js";
import { convexHull, cornersOf } from "#web/drawing/geometry.js";
import { dot, illustration, path, written } from "#web/drawing/marks.js";
import { names } from "#web/drawing/naming.js";
import { headed, inset } from "#web/drawing/parts.js";
import { dotProduct, fitting } from "#web/drawing/projection.js";

/**
 * @typedef {{id: number, text: string, note: string, is_own: boolean, place: Point}} Word
 *
 * @typedef {object} Meanings As pages/meaning.py writes them.
 * @property {Word[][]} groups Each is a word, and then its nearest words.
 * @property {number} variance_kept
 * @property {number | null} listed How many words the nearest were chosen from, if not from all.
 * @property {Panel[]} controls
 */

const COLOURS = [6, 3, 0, 1]; // of the room's series
const DIRECTIONS = 36; // that are tried for a border between two groups

/** @param {Input} given @returns {Drawing} */
export function meaning(given) {
  const input = /** @type {Input & {meanings: Meanings}} */ (given);
  const { meanings, trace, say } = input;
  const { groups, listed, variance_kept: kept } = meanings;
  const lists = groups.map((words) => words.map(({ text }) => text).join(", "));
  return {
    picture: illustration({
      draw: (room) => marksOf(input, room),
      description: say("meaning.description", { groups: lists.join("; ") }),
      source: trace.wording[say.language].model,
      phoneHeight: 43,
    }),
    caption: [
      say("meaning.caption", { width: trace.config.d_model, kept }),
      say(listed ? "meaning.among_listed" : "meaning.among_all", { count: listed ?? 0 }),
    ].join(" "),
    controls: meanings.controls,
  };
}

/** @param {Input & {meanings: Meanings}} input @param {Room} room */
function marksOf({ meanings: { groups }, view, say }, room) {
  const { font, isNarrow } = room;
  const title = say(view.untrained === null ? "meaning.title" : "meaning.title_untrained");
  const hasOwn = groups.flat().some(({ is_own }) => is_own);
  const whole = { x: 0, y: 0, width: room.width, height: room.height };
  const about = say(hasOwn ? "meaning.about" : "meaning.about_none");
  const { marks, rest } = headed("heading", title, about, whole, room);

  // The first axis holds the most variance, so it gets the longer side.
  const turned = (/** @type {Word} */ { place: [x, y] }) => (isNarrow ? [y, x] : [x, y]);
  const area = inset(rest, isNarrow ? font * 3 : rest.width * 0.14, font * (isNarrow ? 4.2 : 3.2));
  area.y += font * 0.6; // since most names are above their points
  const toPage = fitting(groups.flat().map(turned), area, true);
  const size = font * (isNarrow ? 0.85 : 1.2);
  const points = groups.flatMap((words, group) =>
    words.map((word) => {
      const colour = room.series[COLOURS[group]];
      const look = word.is_own ? { colour, isBold: true, size: size * 1.35 } : { size };
      const text = `${shorten(word.text, 16)} ${shorten(word.note, 16)}`.trim();
      const radius = font * (word.is_own ? 0.5 : 0.3);
      return { word, group, colour, look, text, radius, at: toPage(turned(word)) };
    }),
  );
  const dots = points.map(({ word, at, radius, colour }) =>
    dot(`point ${word.id}`, at, radius, { colour, outline: room.colours.paper }),
  );
  const padding = font * (isNarrow ? 0.35 : 0.6); // of a group's patch
  const clusters = groups.map((_, group) =>
    points.filter((x) => x.group === group).map(({ at }) => at),
  );
  const territories = clusters.map((own) => territoryOf(own, clusters, padding + 2));
  const named = [...points]
    .sort((one, other) => other.radius - one.radius)
    .map((point) => ({ ...point, key: `name ${point.word.id}`, suits: territories[point.group] }));
  const labels = names(named, inset(rest, padding, font * 1.1), room);
  const places = new Map(
    labels.map(({ key, facts }) => [key, /** @type {Box | undefined} */ (facts?.place)]),
  );
  const patches = groups.map((_, group) => {
    const own = named.filter((point) => point.group === group);
    const corners = own.flatMap(({ key, at, suits }) => {
      const place = places.get(key);
      return place && suits(place) ? [at, ...cornersOf(place)] : [at];
    });
    const { colour } = own[0];
    const look = { colour, fill: colour, width: 2 * padding, opacity: 0.13 };
    const patch = path(`group ${group}`, `M${written(...convexHull(corners))}Z`, look);
    return { ...patch, attributes: { ...patch.attributes, "stroke-linejoin": "round" } };
  });
  return [...marks, ...patches, ...dots, ...labels];
}

/** Whether a box is on a group's own side of its border with each other group, so that no patches overlap.
 * @param {Point[]} own @param {Point[][]} clusters @param {number} padding @returns {(place: Box) => boolean} */
function territoryOf(own, clusters, padding) {
  const borders = clusters
    .filter((other) => other !== own)
    .map((other) => borderBetween(own, other));
  return (place) =>
    borders.every(({ outwards, middle }) =>
      cornersOf(place).every((corner) => dotProduct(corner, outwards) + padding < middle),
    );
}

/** The straight line that leaves the widest gap between two sets of points.
 * @param {Point[]} own @param {Point[]} other */
function borderBetween(own, other) {
  const borders = Array.from({ length: DIRECTIONS }, (_, at) => {
    const angle = (2 * Math.PI * at) / DIRECTIONS;
    const outwards = [Math.cos(angle), Math.sin(angle)];
    const from = Math.max(...own.map((point) => dotProduct(point, outwards)));
    const to = Math.min(...other.map((point) => dotProduct(point, outwards)));
    return { outwards, middle: (from + to) / 2, gap: to - from };
  });
  return borders.reduce((best, each) => (each.gap > best.gap ? each : best));
}
