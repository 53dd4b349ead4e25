/** The marks of "Which word mattered": the answer, bands to the input, and what hiding each word changes. */

import { shorten } from "#web/base/dom.js";
import { format, percent } from "#web/base/text.js";
import { excerpt } from "#web/drawing/excerpt.js";
import { arrow, band, dot, label, line, paragraph } from "#web/drawing/marks.js";
/** @import {Place} from "#web/base/packed.js" */
/** @import {Say} from "#web/base/text.js" */
/** @import {Box, Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Finding} from "./cause.js" */
import { backing } from "#web/drawing/parts.js";

/** @typedef {ReturnType<typeof excerpt>["shown"]} Shown */

const WIDEST_BAND = 2.6; // font sizes, for a weight of 1
const [LEFT_MARGIN, RIGHT_MARGIN] = [13, 7]; // font sizes, for the headings and the line's name
const LEAST_NAMED = 0.05; // of the weights

/** @param {Say} say @param {Place} place @param {Finding} finding @param {Room} room @returns {Mark[]} */
export function causeMarks(say, place, finding, room) {
  const { outputs, chosen, columns, lookedAt, needed } = finding;
  const { font, colours, width, isNarrow } = room;
  const { probability } = outputs[chosen];
  const word = shorten(outputs[chosen].label.text, 16);
  const [left, right] = isNarrow ? [0, width] : [LEFT_MARGIN * font, width - RIGHT_MARGIN * font];

  const labels = outputs.map((each) => each.label);
  const nearness = (/** @type {number} */ at) => -Math.abs(at - chosen);
  const answer = excerpt(labels, nearness, left, right, room);
  /** @param {number} at */
  function worth(at) {
    const { weight, without } = columns[at];
    const change = Math.abs((without ?? probability) - probability) / (probability || 1);
    return at === needed || at === lookedAt ? 2 : Math.min(Math.max(weight, change), 1);
  }
  const inputs = columns.map((each) => each.label);
  const sentence = excerpt(inputs, worth, left, right, room, { least: 2.7, space: 9 });

  const small = { size: Math.max(font * 0.85, room.smallest), colour: colours.faint };
  /** @param {number} y */
  const remarkAt = (y) =>
    finding.remark ? paragraph("remark", [width / 2, y], finding.remark, width, room, small) : [];
  const below = isNarrow ? font * 1.6 : 0; // a phone always shows the buttons that save it
  const bottom = room.height - remarkAt(0).length * small.size * 1.45 - below;

  // On a phone a part's heading goes above it, and takes some of its height.
  const heading = isNarrow ? font * 3.2 : font * 0.3;
  const free = bottom - 2 * heading - answer.depth - sentence.depth;
  const middle = heading + answer.depth + free * 0.36;
  const upper = { x: 0, y: 0, width, height: middle };
  const lower = { x: 0, y: middle + sentence.depth, width, height: heading + free * 0.64 };
  const head = { layer: place.layer + 1, head: place.head + 1 };
  const from = [Number(answer.shown.find(({ at }) => at === chosen)?.x), heading + answer.depth];
  const plot = { x: left, y: lower.y + heading, width: right - left, height: free * 0.64 };
  return [
    ...part("looks", say("cause.looks", { word }), say(headName(place), head), upper, room),
    ...part("hiding", say("cause.hiding"), say("cause.hiding_about", { word }), lower, room),
    ...bands(say, finding, sentence.shown, from, middle, room),
    ...answer.marks("output", heading, "above", (at) => ({
      colour: at === chosen ? colours.query : colours.ink,
      isBold: at === chosen,
      changes: { query: outputs[at].rows[0] },
    })),
    ...sentence.marks("input", middle, "below", (at) => ({
      colour: columns[at].without === null ? colours.faint : colours.ink,
      isBold: at === needed || at === lookedAt,
    })),
    ...changes(say, finding, sentence.shown, plot, room),
    ...remarkAt(bottom + small.size * 0.9),
  ];
}

/** @param {Place} place */
const headName = ({ isMean }) => `explorer.title_${isMean ? "mean" : "head"}`;

/** A background with a heading: in its left margin, or on a phone at its top.
 * @param {string} key @param {string} title @param {string} about @param {Box} place @param {Room} room */
function part(key, title, about, place, room) {
  const { font, colours, isNarrow } = room;
  const width = isNarrow ? place.width - font : (LEFT_MARGIN - 1.4) * font;
  const size = font * (isNarrow ? 1 : 1.15);
  const at = [font * (isNarrow ? 0.5 : 0.9), place.y + size * (isNarrow ? 1 : 1.3)];
  const look = /** @type {const} */ ({ anchor: "start", size });
  const titled = paragraph(`title ${key}`, at, title, width, room, { ...look, isBold: true });
  const lesser = { ...look, size: Math.max(size * 0.85, room.smallest), colour: colours.faint };
  const below = [at[0], at[1] + titled.length * size * 1.35];
  return [
    backing(`part ${key}`, place, room),
    ...titled,
    ...paragraph(`about ${key}`, below, about, width, room, lesser),
  ];
}

/** @param {Say} say @param {Finding} finding @param {Shown} shown @param {number[]} from @param {number} bottom @param {Room} room */
function bands(say, { columns, lookedAt }, shown, from, bottom, room) {
  const { font } = room;
  return shown.flatMap(({ at, x, width }) => {
    const { weight, without } = columns[at];
    const ribbon = band(`band ${at}`, from, [x, bottom - font * 1.6], {
      colour: room.shade(0.65),
      width: weight * WIDEST_BAND * font,
      opacity: without === null ? 0.35 : 0.85,
      facts: { weight },
    });
    if (weight < LEAST_NAMED && at !== lookedAt) return ribbon;
    const look = { colour: room.shade(0.8), isBold: at === lookedAt };
    const share = format("{weight:.0%}", { weight });
    const words = at === lookedAt ? inWords(say, "attention", share, width, room) : share;
    return [ribbon, label(`weight ${at}`, [x, bottom - font * 0.8], words, look)];
  });
}

/** A percentage with the words that say what it is, if they fit.
 * @param {Say} say @param {string} name @param {string} share @param {number} width @param {Room} room */
function inWords(say, name, share, width, room) {
  const words = say(`cause.${name}`, { share });
  return room.widthOf(words, room.font) < width ? words : share;
}

/** The line is the probability with nothing hidden. Only a change is drawn large: an arrow away from the line.
 * @param {Say} say @param {Finding} finding @param {Shown} shown @param {Box} plot @param {Room} room */
function changes(say, { outputs, chosen, columns, needed }, shown, plot, room) {
  const { font, colours, series } = room;
  const { probability } = outputs[chosen];
  const hidden = shown.flatMap((each) => {
    const { without } = columns[each.at];
    return without === null ? [] : { ...each, without };
  });
  const most = Math.max(probability, ...hidden.map(({ without }) => without)) || 1;
  const [top, floor] = [
    plot.y + font * (room.isNarrow ? 2.8 : 1.7),
    plot.y + plot.height - font * 1.9,
  ];
  const heightOf = (/** @type {number} */ share) => floor - (share / most) * (floor - top);
  const usual = heightOf(probability);
  const across = (/** @type {number} */ y) => [plot.x, plot.x + plot.width].map((x) => [x, y]);

  const marks = hidden.flatMap(({ at, x, width, without }) => {
    const [y, isNeeded] = [heightOf(without), at === needed];
    const isSame = !isNeeded && Math.abs(y - usual) < font * 0.5;
    const change = isSame ? "stays" : y > usual ? "falls" : "rises";
    const colour = { stays: colours.faint, falls: series[3], rises: colours.key }[change];
    const words = inWords(say, change, percent(without), width, room);
    const beyond = [x, y + (change === "rises" ? -font : font)];
    const own = [
      dot(`level ${at}`, [x, y], font * 0.3, { colour, facts: { without } }),
      label(`value ${at}`, beyond, words, { isBold: isNeeded, colour }),
    ];
    if (isSame) return own;
    const look = { colour, width: font * (isNeeded ? 0.7 : 0.3) };
    return [...own, arrow(`change ${at}`, [x, usual], [x, y], look)];
  });
  const largest = hidden.find(({ at }) => at === needed);
  // Neighbours that rise above the line would be written over.
  const between = Math.min(...shown.map(({ width }) => width));
  const isClear = usual - top < font * 0.3 || room.widthOf(say("cause.most"), font) < between;
  if (largest && isClear && !room.isNarrow) {
    const look = { colour: series[3], isBold: true };
    marks.push(label("most", [largest.x, usual - font], say("cause.most"), look));
  }
  const name = [say("cause.usual"), percent(probability)];
  return [
    line("floor", across(floor), { colour: colours.rule, width: 1 }),
    line("usual", across(usual), { colour: colours.query, isDashed: true }),
    ...nameOfTheLine(name, plot, usual, room),
    ...marks,
  ];
}

/** At its end; or on a phone, above it. @param {string[]} name @param {Box} plot @param {number} y @param {Room} room */
function nameOfTheLine(name, plot, y, room) {
  const { font, colours } = room;
  const size = Math.max(font * 0.9, room.smallest);
  const look = /** @type {const} */ ({ size, anchor: "start", colour: colours.query });
  if (!room.isNarrow) {
    const x = plot.x + plot.width + font * 0.4;
    return name.map((words, row) =>
      label(`name usual ${row}`, [x, y + (row - 0.5) * size * 1.3], words, look),
    );
  }
  const sample = [0.5, 2].map((x) => [x * font, plot.y + font * 0.5]);
  return [
    line("sample", sample, { colour: colours.query, isDashed: true }),
    label("name usual", [font * 2.4, sample[0][1]], name.join(": "), look),
  ];
}
