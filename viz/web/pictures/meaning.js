/** Words as points, where those that are used alike lie together. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Box, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Drawing} from "./controls.js" */
import { shorten } from "#web/base/dom.js";
import { dot, illustration, path, written } from "#web/drawing/marks.js";
import { names } from "#web/drawing/naming.js";
import { headed, inset } from "#web/drawing/parts.js";
import { fitting } from "#web/drawing/projection.js";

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
      phoneHeight: 40,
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
  const area = inset(rest, isNarrow ? font * 4 : rest.width * 0.14, font * 3.2);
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
  const named = [...points]
    .sort((one, other) => other.radius - one.radius)
    .map((point) => ({ ...point, key: `name ${point.word.id}`, clearance: font * 1.1 }));
  const labels = names(named, inset(rest, font * 0.6, font * 1.1), room);
  const places = new Map(
    labels.map(({ key, facts }) => [key, /** @type {Box | undefined} */ (facts?.place)]),
  );
  const patches = groups.map((_, group) => {
    const own = named.filter((point) => point.group === group);
    const corners = own.flatMap(({ key, at }) => [at, ...cornersOf(places.get(key))]);
    const { colour } = own[0];
    const look = { colour, fill: colour, width: font * 1.2, opacity: 0.13 };
    const patch = path(`group ${group}`, `M${written(...convexHull(corners))}Z`, look);
    return { ...patch, attributes: { ...patch.attributes, "stroke-linejoin": "round" } };
  });
  return [...marks, ...patches, ...dots, ...labels];
}

/** @param {Box | undefined} place Of a name, unless it found none. @returns {Point[]} */
function cornersOf(place) {
  if (!place) return [];
  const { x, y, width, height } = place;
  return [x, x + width].flatMap((across) => [y, y + height].map((down) => [across, down]));
}

/** The outermost points, in order around them (Andrew's monotone chain). @param {Point[]} points */
function convexHull(points) {
  const sorted = [...points].sort((one, other) => one[0] - other[0] || one[1] - other[1]);
  /** @param {Point} a @param {Point} b @param {Point} c */
  const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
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
