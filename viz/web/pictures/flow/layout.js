/** Where the parts of "The whole model" go: a tower of columns for each stack, from the bottom up. */

/** @import {Say} from "#web/base/text.js" */
/** @import {Box} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Run, Stack} from "./run.js" */
import { sumOf } from "#web/base/sums.js";
import { levelRow, slantedRow } from "#web/pictures/flow/token_names.js";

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
const SQUEEZED = 0.75; // of the narrowest, which columns may be if every token then has one
const LEAST_ATTENTION = 4; // the height of the bands
const [STEEP, MIDDLING, SHALLOW] = [65, 45, 30]; // degrees, of slanted tokens
export const CANDIDATE_ROW = 1.15;

/** @param {Run} run @param {Room} room @param {Say} say */
export function layOut(run, room, say) {
  const { stacks } = run;
  const hasBoth = stacks.length > 1;
  // An upright room, as on a tablet, also has no width to spare for margins.
  const isNarrow =
    room.width < Math.max(50 * Math.min(room.font, room.height / 32), 1.3 * room.height);
  const unit = Math.min(room.font * 1.1, room.height / (isNarrow ? 47 : 32));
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

  const header = isNarrow ? 7.4 * unit : 0;
  const candidates = { y: header + 2, height: (4 * CANDIDATE_ROW + 0.5) * unit };
  const top = candidates.y + candidates.height + (hasBoth && !isNarrow ? 2.5 : 1.8) * unit;
  const heights = rowHeights(top, isNarrow ? 1.2 * unit : unit, hasBoth);
  const deepest = room.height - heights[0].attention - (LEAST_ATTENTION + 1.9) * unit;
  // On a phone the token that is fed back goes beneath the others, and above the buttons that save.
  const beneath = stacks.map(({ side }) => (isNarrow && side === "decoder" ? 3.2 * unit : 0));
  /** The first tower's tokens must keep clear of its margin. @param {number[][]} group @param {number} at */
  function slanted(group, at) {
    const names = group.map((tokens) => nameOf(tokens, stacks[at], say));
    const degrees = isNarrow ? STEEP : at ? SHALLOW : MIDDLING;
    return slantedRow(names, degrees, deepest - beneath[at], unit, room);
  }
  // With no margin, a long first token would slant out of the room.
  const indent = isNarrow ? Math.max(slanted([[0]], 0).overhang - 1.3 * unit, 0) : 0;
  const free = room.width - indent - margin - right - lane - unit;

  const narrowest = (isNarrow ? NARROWEST_ON_A_PHONE : NARROWEST) * unit;
  const wanted = sumOf(sharedOut(run, Infinity).map((group) => group.length));
  const allFit = wanted * SQUEEZED * narrowest <= free;
  const groups = sharedOut(run, allFit ? Infinity : Math.floor(free / narrowest));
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
  const rows = groups.map((group, at) => {
    const names = group.map((tokens) => nameOf(tokens, stacks[at], say));
    return levelRow(names, pitch, unit, room) ?? slanted(group, at);
  });
  const depths = rows.map(({ depth }, at) => depth + beneath[at]);
  const floor = room.height - Math.max(...depths, 2.4 * unit);

  /** @type {Tower[]} */
  const towers = stacks.map((stack, at) => {
    /** @type {Tower["ys"]} */
    const ys = { ...heights[at], input: floor - (isNarrow ? 0.7 : 0.6) * unit };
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
    depth: rows[rows.length - 1].depth,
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

/** From the top down. Self-attention gets all the height that these leave.
 * @param {number} top @param {number} unit @param {boolean} hasBoth @returns {Tower["ys"][]} */
function rowHeights(top, unit, hasBoth) {
  /** @param {number} output */
  const upper = (output) => ({ output, feed_forward: output + 3 * unit });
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
