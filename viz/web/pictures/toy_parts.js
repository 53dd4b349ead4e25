/** What the illustrations of the toy share: its attention as bands, curves, and its player. */

/** @import {Box, Mark, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Toy} from "./learning.js" */
import { band, dot, label, line } from "#web/drawing/marks.js";
import { backing, headed, inset } from "#web/drawing/parts.js";
import { player } from "#web/drawing/player.js";
import { tokenRow } from "#web/drawing/tokens.js";
import { slider } from "#web/pictures/controls.js";

/**
 * @typedef {{name: string, colour: string, points: Point[]}} Curve
 * @typedef {{ticks: number[], written?: (tick: number) => string}} Scale Its ticks span it.
 * @typedef {Scale & {title: string, margin: number}} Axis With room beyond it for names, in font sizes.
 */

export const LEAST_GAP = 0.05; // of the unseen sentences; less is within the swings from step to step
const PAUSE = 450; // milliseconds on each frame
const WORD_COLOURS = [0, 6, 5, 1, 4]; // of the room's series; red is the RNN's

/** Of the usual Transformer, and of the run that it is compared with. @param {Room} room */
export const runColours = ({ series }) => [series[6], series[3]];

/** The frame that the View names, from 0, and the slider that moves it. @param {Toy} input */
export function frameChoice({ view, toy, say }) {
  const steps = toy.runs[0].frames.map(({ step }) => step);
  const at = steps.filter((step) => step <= (view.frame ?? step)).length - 1;
  return { at, steps, slider: slider(say("learning.step"), "frame", steps, steps[at]) };
}

/** That frame, and the controls that play the frames. @param {Toy} input */
export function framePlayer(input) {
  const { at, steps, slider } = frameChoice(input);
  const changesFor = (/** @type {number} */ frame) => ({ frame: steps[frame] });
  const [back, play, forward] = player(input, at, steps.length, { changesFor, pause: PAUSE });
  return { at, controls: [back, play, forward, slider] };
}

/** A tinted part under its heading. @param {string} key @param {string} title @param {string} about
 * @param {Box} place @param {Room} room */
export function card(key, title, about, place, room) {
  const { marks, rest } = headed(key, title, about, inset(place, room.font * 0.6), room);
  return {
    marks: [backing(`${key} card`, place, room), ...marks],
    rest: inset(rest, 0, room.font * 0.3),
  };
}

/** The source above and its translation below. `top` and `bottom` bound what lies between them.
 * @param {string} key @param {Toy["toy"]} toy @param {Box} place @param {Room} room */
export function sentenceRows(key, { source, target }, { x, y, width, height }, room) {
  const above = tokenRow(source, x, x + width, room);
  const words = target.map((text) => ({ text }));
  const below = tokenRow(words, x, x + width, room);
  const [top, bottom] = [y + above.depth, y + height - below.depth];
  const marks = [
    ...above.marks(`${key} source`, top, "above"),
    ...below.marks(`${key} target`, bottom, "below"),
  ];
  return { marks, top, bottom, sources: above.xs, targets: below.xs };
}

/** A band from each word of the translation to each token, as wide as its weight.
 * @param {string} key @param {Toy["toy"]} toy @param {number[][]} weights @param {Box} place @param {Room} room */
export function attentionBands(key, toy, weights, place, room) {
  const { marks, top, bottom, sources, targets } = sentenceRows(key, toy, place, room);
  const widest = Math.min((place.width / sources.length) * 0.6, room.font * 2.4);
  const bands = targets.flatMap((target, row) =>
    sources.map((source, column) =>
      band(`${key} band ${row} ${column}`, [source, top], [target, bottom], {
        colour: room.series[WORD_COLOURS[row]],
        width: weights[row][column] * widest,
        opacity: 0.65,
      }),
    ),
  );
  return [...bands, ...marks];
}

/** Each curve ends in a dot, with its name beside it.
 * @param {string} key @param {Curve[]} lines @param {Axis} across @param {Scale} up
 * @param {Box} place @param {Room} room @returns {Mark[]} */
export function curves(key, lines, across, up, place, room) {
  const { font, colours } = room;
  const small = { size: Math.max(font * 0.85, room.smallest), colour: colours.faint };
  const [left, right] = [place.x + font * 2.8, place.x + place.width - font * across.margin];
  const [top, bottom] = [place.y + font * 1.4, place.y + place.height - font * 2.6];
  /** @param {number} value @param {number[]} ticks */
  const shareOf = (value, ticks) => (value - ticks[0]) / (ticks[ticks.length - 1] - ticks[0]);
  const xOf = (/** @type {number} */ x) => left + shareOf(x, across.ticks) * (right - left);
  const yOf = (/** @type {number} */ y) => bottom - shareOf(y, up.ticks) * (bottom - top);

  const marks = [
    label(`${key} across`, [(left + right) / 2, bottom + font * 2.1], across.title, small),
    ...across.ticks.map((x, at) => label(`${key} x ${at}`, [xOf(x), bottom + font], `${x}`, small)),
    ...up.ticks.flatMap((y, at) => {
      const rule = [left, right].map((x) => [x, yOf(y)]);
      const words = up.written?.(y) ?? `${y}`;
      return [
        line(`${key} rule ${at}`, rule, { colour: colours.rule, width: 1 }),
        label(`${key} y ${at}`, [left - font * 0.6, yOf(y)], words, { ...small, anchor: "end" }),
      ];
    }),
  ];
  const drawn = lines.map(({ points }) => points.map(([x, y]) => [xOf(x), yOf(y)]));
  const ends = drawn.map((points) => points[points.length - 1]);
  for (const [at, { colour }] of lines.entries()) {
    marks.push(line(`${key} curve ${at}`, drawn[at], { colour, width: font * 0.2 }));
    marks.push(dot(`${key} end ${at}`, ends[at], font * 0.42, { colour }));
  }
  // From the lowest upwards, so that each name is clear of the axis and of the one beneath it.
  let lowest = bottom + font * 0.8;
  for (const at of [...lines.keys()].sort((a, b) => ends[b][1] - ends[a][1] || b - a)) {
    const { name, colour } = lines[at];
    lowest = Math.min(lowest - font * 1.3, ends[at][1]);
    const beside = [ends[at][0] + font * 0.7, lowest];
    marks.push(label(`${key} name ${at}`, beside, name, { colour, isBold: true, anchor: "start" }));
  }
  return marks;
}

/** From none to all. */
export const SHARES = {
  ticks: [0, 0.5, 1],
  written: (/** @type {number} */ share) => `${share * 100}%`,
};

/** @param {Toy} input @param {number} margin @returns {Axis} */
export function stepsAxis({ toy, say }, margin) {
  const last = toy.runs[0].losses.length - 1;
  return { title: say("learning.step"), ticks: [0, last / 2, last], margin };
}
