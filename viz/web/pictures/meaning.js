/** Words as points, where those that are used alike lie together. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Box, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Drawing} from "./controls.js" */
import { shorten } from "#web/base/dom.js";
import { box, dot, illustration } from "#web/drawing/marks.js";
import { names, overlap } from "#web/drawing/naming.js";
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
  const members = groups.map((_, group) => points.filter((point) => point.group === group));
  const patches = patchesAround(members, room).map((place, group) => {
    const look = { fill: members[group][0].colour, opacity: 0.13, rounding: font * 2 };
    return box(`group ${group}`, place, look);
  });
  const dots = points.map(({ word, at, radius, colour }) =>
    dot(`point ${word.id}`, at, radius, { colour, outline: room.colours.paper }),
  );
  const named = [...points]
    .sort((one, other) => other.radius - one.radius)
    .map((point) => ({ ...point, key: `name ${point.word.id}` }));
  return [...marks, ...patches, ...dots, ...names(named, rest, room)];
}

/** With as much room for their names as leaves them apart. @param {{at: Point}[][]} groups @param {Room} room */
function patchesAround(groups, { font, isNarrow }) {
  const sized = [1, 0.85, 0.7, 0.55, 0.4].map((share) => {
    const margins = [font * (isNarrow ? 3.8 : 7) * share, font * 2.6 * share];
    return groups.map((points) => surrounding(points, margins));
  });
  const areApart = (/** @type {Box[]} */ boxes) =>
    boxes.every((one, at) => boxes.slice(0, at).every((other) => !overlap(one, other)));
  return sized.find(areApart) ?? sized[sized.length - 1];
}

/** @param {{at: Point}[]} points @param {number[]} margins Across, and down. @returns {Box} */
function surrounding(points, [across, down]) {
  const [xs, ys] = [0, 1].map((axis) => points.map(({ at }) => at[axis]));
  const [x, y] = [Math.min(...xs) - across, Math.min(...ys) - down * 1.2];
  return { x, y, width: Math.max(...xs) + across - x, height: Math.max(...ys) + down * 0.8 - y };
}
