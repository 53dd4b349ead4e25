/** The marks of "Which word mattered": the answer, bands to the input, and a bar for each hidden word. */

/** @import {Place} from "#web/base/packed.js" */
/** @import {Say} from "#web/base/text.js" */
/** @import {Box, Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Finding} from "./cause.js" */
import { shorten } from "#web/base/dom.js";
import { format } from "#web/base/text.js";
import { excerpt } from "#web/drawing/excerpt.js";
import { arrow, band, box, label, line, paragraph } from "#web/drawing/marks.js";

/** @typedef {ReturnType<typeof excerpt>["shown"]} Shown */

const WIDEST_BAND = 2.6; // font sizes, for a weight of 1
const [LEFT_MARGIN, RIGHT_MARGIN] = [13, 6.5]; // font sizes, for the headings and the line's name
const LEAST_NAMED = 0.05; // of the weights

/** With more digits where it is small. @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return format(share > 0 && share < 0.095 ? "{share:.1%}" : "{share:.0%}", { share });
}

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
    ...bands(finding, sentence.shown, from, middle, room),
    ...answer.marks("output", heading, "above", (at) => ({
      colour: at === chosen ? colours.query : colours.ink,
      isBold: at === chosen,
      changes: { query: outputs[at].rows[0] },
    })),
    ...sentence.marks("input", middle, "below", (at) => ({
      colour: columns[at].without === null ? colours.faint : colours.ink,
      isBold: at === needed || at === lookedAt,
    })),
    ...bars(say, finding, sentence.shown, plot, room),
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
    box(`part ${key}`, place, { fill: colours.wash, rounding: font * 0.6 }),
    ...titled,
    ...paragraph(`about ${key}`, below, about, width, room, lesser),
  ];
}

/** @param {Finding} finding @param {Shown} shown @param {number[]} from @param {number} bottom @param {Room} room */
function bands({ columns, lookedAt }, shown, from, bottom, room) {
  const { font } = room;
  return shown.flatMap(({ at, x }) => {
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
    return [ribbon, label(`weight ${at}`, [x, bottom - font * 0.8], share, look)];
  });
}

/** The line is the probability with nothing hidden, and an arrow leads from it to each bar.
 * @param {Say} say @param {Finding} finding @param {Shown} shown @param {Box} plot @param {Room} room */
function bars(say, { outputs, chosen, columns, needed }, shown, plot, room) {
  const { font, colours, series } = room;
  const { probability } = outputs[chosen];
  const hidden = shown.flatMap((each) => {
    const { without } = columns[each.at];
    return without === null ? [] : { ...each, without };
  });
  const most = Math.max(probability, ...hidden.map(({ without }) => without)) || 1;
  const [top, floor] = [plot.y + font * 1.7, plot.y + plot.height - font * 1.9];
  const heightOf = (/** @type {number} */ share) => floor - (share / most) * (floor - top);
  const usual = heightOf(probability);
  const thickness = Math.min(font * 4.5, ...shown.map(({ width }) => width * 0.8));
  const across = (/** @type {number} */ y) => [plot.x, plot.x + plot.width].map((x) => [x, y]);

  const marks = hidden.flatMap(({ at, x, without }) => {
    const [y, isNeeded] = [heightOf(without), at === needed];
    const colour = y > usual ? series[3] : colours.key;
    const place = { x: x - thickness / 2, y, width: thickness, height: floor - y };
    const value = { isBold: isNeeded, colour: isNeeded ? colour : colours.ink };
    const own = [
      box(`bar ${at}`, place, { fill: colours.rule, rounding: 2, facts: { without } }),
      label(`value ${at}`, [x, floor + font * 0.95], percent(without), value),
    ];
    if (Math.abs(y - usual) < font * 0.5) return own;
    const look = { colour, width: font * (isNeeded ? 0.7 : 0.3) };
    return [...own, arrow(`change ${at}`, [x, usual], [x, y], look)];
  });
  const largest = hidden.find(({ at }) => at === needed);
  // Neighbours that rise above the line would be written over.
  const between = 2 * Math.min(...shown.map(({ width }) => width)) - thickness;
  const isClear = usual - top < font * 0.3 || room.widthOf(say("cause.most"), font) < between;
  if (largest && isClear && !room.isNarrow) {
    const look = { colour: series[3], isBold: true };
    marks.push(label("most", [largest.x, usual - font], say("cause.most"), look));
  }
  const name = say("cause.usual", { probability: percent(probability) });
  return [
    ...marks,
    line("floor", across(floor), { colour: colours.rule, width: 1 }),
    line("usual", across(usual), { colour: colours.query, isDashed: true }),
    ...nameOfTheLine(name, plot, usual, room),
  ];
}

/** At its end; or on a phone, above the bars. @param {string} name @param {Box} plot @param {number} y @param {Room} room */
function nameOfTheLine(name, plot, y, room) {
  const { font, colours } = room;
  const size = Math.max(font * 0.9, room.smallest);
  const look = /** @type {const} */ ({ size, anchor: "start", colour: colours.query });
  if (!room.isNarrow) {
    const at = [plot.x + plot.width + font * 0.4, y - size * 0.65];
    return paragraph("name usual", at, name, (RIGHT_MARGIN - 0.6) * font, room, look);
  }
  const sample = [0.5, 2].map((x) => [x * font, plot.y + font * 0.5]);
  return [
    line("sample", sample, { colour: colours.query, isDashed: true }),
    label("name usual", [font * 2.4, sample[0][1]], name, look),
  ];
}
