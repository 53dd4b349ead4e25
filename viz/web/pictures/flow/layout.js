/** Where the parts of "The whole model" go: a tower of columns for each stack, from the bottom up. */

import { shorten } from "#web/base/dom.js";
/** @import {Say} from "#web/base/text.js" */
/** @import {Box} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Run, Stack} from "./run.js" */
import { sumOf } from "#web/base/sums.js";
import { tokenRow } from "#web/drawing/tokens.js";

/**
 * @typedef {object} Column One token; or, in a long text or a chat, several that are left out.
 * @property {number[]} tokens @property {number} x @property {string} key
 *
 * @typedef {object} Tower
 * @property {Stack} stack
 * @property {Column[]} columns
 * @property {Record<string, number>} ys By level, the middle of each row of vectors.
 * @property {Box} frame Around the layer.
 * @property {{x: number, anchor: "start" | "end" | "middle"}} margin Where its rows are named.
 *
 * @typedef {ReturnType<typeof layOut>} Layout
 */

// Sizes are in units of about one font size.

const [NARROWEST, NARROWEST_ON_A_PHONE, WIDEST] = [3.3, 1.6, 8]; // of a column
export const CANDIDATE_ROW = 1.15;

/** @param {Run} run @param {Room} room @param {Say} say */
export function layOut(run, room, say) {
  const { stacks } = run;
  const hasBoth = stacks.length > 1;
  // An upright room, as on a tablet, also has no width to spare for margins.
  const isNarrow =
    room.width < Math.max(50 * Math.min(room.font, room.height / 32), 1.3 * room.height);
  const unit = Math.min(room.font * 1.1, room.height / (isNarrow ? 45 : 32));
  /** A size of type, as a share of the unit. @param {number} share */
  const type = (share) => Math.max(room.smallest, share * unit);
  const longest = Math.max(
    ...[say("map.masked_attention"), ...say("flow.row_cross").split(" ")].map((name) =>
      room.widthOf(name, type(1)),
    ),
    ...["mixes", "looks_back"].map((name) => room.widthOf(say(`flow.${name}`), type(0.8))),
  );
  // The margin has the names of the rows.
  const [margin, gap] = isNarrow ? [0.2 * unit, 0.8 * unit] : [longest + 1.2 * unit, 2.2 * unit];
  const lane = (isNarrow ? 1 : 1.6) * unit; // on the right, for the token that is fed back
  // A single tower has names on its left, and the token that is fed back on its right.
  const right = hasBoth ? margin + gap : isNarrow ? margin : 8 * unit;
  // With no margin, a long first token would slant out of the room.
  const [opening] = stacks[0].names;
  const openingText = opening.in_template ? say("token.template") : shorten(opening.text, 14);
  const slanted = room.widthOf(openingText, room.font) / 2;
  const indent = isNarrow ? Math.max(slanted - 1.2 * unit, 0) : 0;
  const free = room.width - indent - margin - right - lane - unit;

  const narrowest = (isNarrow ? NARROWEST_ON_A_PHONE : NARROWEST) * unit;
  const groups = sharedOut(run, Math.floor(free / narrowest));
  // On a phone the names are within the tower, so it is never narrower than they are.
  const counts = groups.map((each) => Math.max(each.length, isNarrow ? 4 : 1));
  const count = sumOf(counts);
  const pitch = Math.min(free / count, WIDEST * unit);
  const left = (free - pitch * count) / 2 + unit / 2;

  const starts = [left + indent + margin, left + indent + margin + counts[0] * pitch + gap];
  const columns = groups.map((group, at) => {
    const first = starts[at] + ((counts[at] - group.length + 1) * pitch) / 2;
    return group.map((tokens, place) => ({
      tokens,
      x: first + place * pitch,
      key: `${stacks[at].side} ${tokens.length > 1 ? "from " : ""}${tokens[0]}`,
    }));
  });
  const rows = columns.map((own, at) => {
    const names = own.map(({ tokens }) => nameOf(tokens, stacks[at], say));
    const [from, to] = [own[0].x - pitch / 2, own[0].x + (own.length - 0.5) * pitch];
    const largest = (1.2 * unit) / room.font;
    // Slanted, the tokens would lose their glosses, so in a hall they may be a little smaller.
    const smallest = Math.min(room.smallest, Math.max(11, 0.8 * unit));
    return tokenRow(names, from, to, { ...room, smallest }, { isEven: true, largest });
  });
  const depth = Math.max(...rows.map((row) => row.depth), 2.4 * unit);
  // On a phone the token that is fed back goes beneath the others, and above the buttons that save.
  const floor = room.height - depth - (isNarrow && run.writer.side === "decoder" ? 3.4 * unit : 0);

  const header = isNarrow ? 7.4 * unit : 0;
  const candidates = { y: header + 2, height: (4 * CANDIDATE_ROW + 0.5) * unit };
  const top = candidates.y + candidates.height + (hasBoth && !isNarrow ? 2.5 : 1.8) * unit;
  const heights = rowHeights(floor, top, isNarrow ? 1.2 * unit : unit, hasBoth);
  /** @type {Tower[]} */
  const towers = stacks.map((stack, at) => {
    const ys = heights[at];
    const padding = isNarrow ? 0 : 0.3 * unit;
    const [from, to] = [starts[at] - padding, starts[at] + counts[at] * pitch + padding];
    const y = ys.feed_forward - (isNarrow ? 1.7 : 1.4) * unit;
    const frame = {
      x: at ? from : from - margin,
      y,
      width: to - from + margin,
      height: ys.input - 1.3 * unit - y,
    };
    /** @type {Tower["margin"]} */
    const beside = { x: at ? to + 0.3 * unit : frame.x + 0.7 * unit, anchor: "start" };
    const within = { x: (from + to) / 2, anchor: /** @type {const} */ ("middle") };
    return { stack, columns: columns[at], ys, frame, margin: isNarrow ? within : beside };
  });

  const last = towers[towers.length - 1];
  const { frame } = last;
  const laneX = Math.min(frame.x + frame.width + (hasBoth ? 0 : right) + lane, room.width - 6);
  // The candidates reach over the last column, so that its arrow is straight.
  const reach = laneX - lane - last.columns[last.columns.length - 1].x + 1.5 * unit;
  const width = Math.min(Math.max(16 * unit, reach), room.width - lane - 8.5 * unit);
  return {
    unit,
    pitch,
    isNarrow,
    towers,
    last,
    rows,
    left,
    floor,
    depth,
    laneX,
    candidates: { ...candidates, x: laneX - lane - width, width },
    strip: { width: Math.min(pitch * 0.66, 4.4 * unit), height: 0.85 * unit },
    type,
  };
}

/** @param {number[]} tokens Of one column. @param {Stack} stack @param {Say} say */
function nameOf(tokens, { names }, say) {
  if (tokens.length === 1) return names[tokens[0]];
  return { text: tokens.every((at) => names[at].in_template) ? say("token.template") : "…" };
}

/** Self-attention gets all the height that the other rows leave.
 * @param {number} floor @param {number} top @param {number} unit @param {boolean} hasBoth
 * @returns {Tower["ys"][]} */
function rowHeights(floor, top, unit, hasBoth) {
  const input = floor - 0.6 * unit;
  /** @param {number} output */
  const upper = (output) => ({ input, output, feed_forward: output + 3 * unit });
  const last = upper(top);
  const below = (/** @type {typeof last} */ ys) => ys.feed_forward + 2 * unit;
  if (!hasBoth) return [{ ...last, attention: below(last) }];
  const cross = below(last);
  const encoder = upper(cross + 3.6 * unit);
  return [
    { ...encoder, attention: below(encoder) },
    { ...last, cross, attention: below(encoder) - 1.5 * unit },
  ];
}

/** Each stack's columns, at most so many in all. @param {Run} run @param {number} most */
function sharedOut({ stacks, writer, cross }, most) {
  const own = writer.weights[writer.focus];
  if (!cross) return [columnsOf(writer, own, most)];
  const spare = Math.max(most - stacks[0].names.length, Math.floor(most * 0.42));
  const decoder = columnsOf(writer, own, spare);
  return [columnsOf(stacks[0], cross, most - decoder.length), decoder];
}

/** The tokens near the focus and those with most weight each keep a column. The others share some,
 * as a chat template's always do.
 * @param {Stack} stack @param {number[]} weights @param {number} most */
function columnsOf({ names, focus }, weights, most) {
  const merit = (/** @type {number} */ at) => weights[at] + 0.2 / Math.abs(at - focus);
  const others = [...names.keys()].filter((at) => at !== focus && !names[at].in_template);
  /** @param {Set<number>} kept */
  function grouped(kept) {
    /** @type {number[][]} */ const groups = [];
    for (const at of names.keys()) {
      if (at && !kept.has(at) && !kept.has(at - 1)) groups[groups.length - 1].push(at);
      else groups.push([at]);
    }
    return groups;
  }
  const kept = new Set([focus]);
  for (const at of others.sort((one, other) => merit(other) - merit(one))) {
    kept.add(at);
    if (grouped(kept).length > most) kept.delete(at);
  }
  return grouped(kept);
}
