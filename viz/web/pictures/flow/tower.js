/** One stack of "The whole model": a column for each token, which only attention crosses. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Mark} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Column, Layout, Tower} from "./layout.js" */
/** @import {Level, Run} from "./run.js" */
import { band, box, label, line, strip } from "#web/drawing/marks.js";

/**
 * @typedef {object} Scene What every part is drawn from.
 * @property {Input} input @property {Run} run @property {Layout} layout @property {Room} room
 * @property {Record<string, Level>} reached How far each stack's vectors have risen, once it has any.
 */

export const FULL_BAND = 1.5; // the width of a weight of 1, in the layout's units
export const LEAST_FOLLOWED = 0.02; // lighter weights are not drawn
const LEAST_OTHERS = 0.1;

/** @param {Scene} scene @param {Tower} tower @param {Level} level */
export const hasReached = ({ reached }, { stack }, level) =>
  stack.levels.indexOf(level) <= stack.levels.indexOf(reached[stack.side]);

/** A column's share of one row of weights. @param {Column} column @param {number[]} weights */
export const weightOn = ({ tokens }, weights) => tokens.reduce((sum, at) => sum + weights[at], 0);

/** @param {Tower} tower */
export const focusOf = ({ columns, stack }) =>
  /** @type {Column} */ (columns.find(({ tokens }) => tokens.includes(stack.focus)));

/** The layer, on top of a pile of the others. @param {Scene} scene @param {Tower} tower @returns {Mark[]} */
export function frame({ layout, room }, { stack: { side, layers }, frame: place }) {
  const { paper, [side]: colour } = room.colours;
  const [rounding, step] = [0.7 * layout.unit, (layout.isNarrow ? 0.15 : 0.22) * layout.unit];
  const pile = Array.from({ length: Math.min(layers, 4) }, (_, at) => {
    const moved = { ...place, x: place.x + at * step, y: place.y - at * step };
    const look = { fill: paper, outline: `${colour}${at ? "55" : "aa"}`, width: 1.2, rounding };
    return box(`frame ${side} ${at}`, moved, look);
  });
  return [...pile.reverse(), box(`tint ${side}`, place, { fill: colour, opacity: 0.06, rounding })];
}

/** The line up each column, which past a sublayer is its residual path. @param {Scene} scene @param {Tower} tower */
export function spines(scene, tower) {
  const { input, layout, room } = scene;
  const { stack, ys, frame: place } = tower;
  const { levels } = stack;
  const [foot, top] = [place.y + place.height, place.y];
  const stretches = [
    { name: "in", from: ys.input, to: foot, level: "attention", skips: stack.layer > 1 },
    ...levels.slice(1, -1).map((level, at) => ({
      name: level,
      from: at ? ys[levels[at]] : foot,
      to: ys[level],
      level,
      skips: false,
    })),
    { name: "top", from: ys.feed_forward, to: top, level: "output", skips: false },
    { name: "out", from: top, to: ys.output, level: "output", skips: stack.layer < stack.layers },
  ];
  // Feed-forward's own line stays without the sums, since it reads its own column.
  const cut = input.view.no_residual ? ["attention", "cross"] : [];
  if (input.view.no_residual && input.view.no_feed_forward) cut.push("feed_forward");
  const followed = tower === layout.last && focusOf(tower);
  return tower.columns.flatMap((column) =>
    stretches
      .filter(({ name }) => !cut.includes(name))
      .map(({ name, from, to, level, skips }) => {
        const isPassed = hasReached(scene, tower, /** @type {Level} */ (level));
        const isFollowed = isPassed && column === followed;
        const ends = [from, to].map((y) => [column.x, y]);
        return line(`spine ${name} ${column.key}`, ends, {
          colour: isFollowed ? room.colours.query : room.colours.faint,
          width: isFollowed ? 2.5 : 1.2,
          opacity: isFollowed ? 1 : isPassed ? 0.6 : 0.18,
          isDashed: skips || column.tokens.length > 1,
        });
      }),
  );
}

/** Self-attention: a band from each key up to each query. @param {Scene} scene @param {Tower} tower */
export function bands(scene, tower) {
  if (!hasReached(scene, tower, "attention")) return [];
  const { input, layout, room } = scene;
  const { stack, columns, ys, frame: place } = tower;
  const [focus, isLast] = [focusOf(tower), tower === layout.last];
  const queries = columns.filter((column) => column !== focus && column.tokens.length === 1);
  return [...queries, focus].flatMap((to) =>
    columns.flatMap((from) => {
      const [isFocus, [query], [key]] = [to === focus, to.tokens, from.tokens];
      const weight = weightOn(from, stack.weights[query]);
      const isMany = from.tokens.length > 1;
      if (weight < (isFocus ? LEAST_FOLLOWED : LEAST_OTHERS)) return [];
      const isFaint = isMany || stack.isRest(key);
      const words = { query: stack.names[query].text, key: isMany ? "…" : stack.names[key].text };
      return band(
        `band ${to.key} ${from.key}`,
        [from.x, place.y + place.height],
        [to.x, ys.attention + layout.strip.height / 2],
        {
          colour: room.colours[isFocus && isLast ? "query" : stack.side],
          width: weight * FULL_BAND * layout.unit,
          opacity: (isFocus ? 0.85 : 0.3) * (isFaint ? 0.4 : 1),
          title: input.say("flow.takes", { ...words, weight }),
          facts: { side: stack.side, query, keys: from.tokens },
        },
      );
    }),
  );
}

/** Feed-forward: a closed box on each column. @param {Scene} scene @param {Tower} tower */
export function boxes(scene, tower) {
  const { input, layout, room } = scene;
  if (input.view.no_feed_forward) return [];
  const isPassed = hasReached(scene, tower, "feed_forward");
  const width = Math.min(layout.strip.width + 0.8 * layout.unit, layout.pitch - 3);
  const height = 1.7 * layout.unit;
  const outline = isPassed ? room.colours.faint : room.colours.rule;
  return singles(tower).map(({ x, key }) =>
    box(
      `feed_forward ${key}`,
      { x: x - width / 2, y: tower.ys.feed_forward - height / 2, width, height },
      {
        fill: room.colours.paper,
        outline,
        width: isPassed ? 1.8 : 1,
        rounding: 0.35 * layout.unit,
      },
    ),
  );
}

/** The highest of a column's strips keeps one key, so it is seen to rise and to change.
 * @param {Scene} scene @param {Tower} tower */
export function vectors(scene, tower) {
  const { input, layout, room } = scene;
  const { stack, ys } = tower;
  const { width, height } = layout.strip;
  const levels = stack.levels.filter(
    (level) =>
      hasReached(scene, tower, level) && !(level === "feed_forward" && input.view.no_feed_forward),
  );
  const followed = tower === layout.last && focusOf(tower);
  return levels.flatMap((level) => {
    const rows = stack.vectors[level];
    const limit = 2 * typicalSize(rows.slice(0, stack.names.length));
    return singles(tower).flatMap((column) => {
      const [token] = column.tokens;
      const name = `${level === levels.at(-1) ? "rising" : level} ${column.key}`;
      const place = { x: column.x - width / 2, y: ys[level] - height / 2, width, height };
      const facts = { side: stack.side, level, token, limit };
      const isFollowed = column === followed;
      const outline = isFollowed ? room.colours.query : room.colours.rule;
      return [
        ...strip(`vector ${name}`, rows[token], limit, place, room, { facts }),
        box(`edge ${name}`, place, { outline, width: isFollowed ? 2 : 1, rounding: 1.5 }),
      ];
    });
  });
}

/** What each row does, in the tower's margin. @param {Scene} scene @param {Tower} tower */
export function rowNames(scene, tower) {
  const { input, layout, room } = scene;
  const { stack, ys, frame: place, margin } = tower;
  const { unit, isNarrow, type } = layout;
  const [first] = layout.towers;
  const heights = {
    input: ys.input + 0.2 * unit,
    attention: (ys.attention + place.y + place.height) / 2,
    cross: ys.cross + 1.9 * unit,
    feed_forward: isNarrow ? ys.feed_forward + 1.4 * unit : ys.feed_forward,
    output: isNarrow ? place.y + 0.1 * unit : ys.output - 0.55 * unit,
  };
  return stack.levels.flatMap((level) => {
    const [name, about] = wordsFor(scene, tower, level);
    const key = `row ${stack.side} ${level}`;
    const isTitle = level === "output";
    const look = {
      anchor: margin.anchor,
      opacity: isTitle || hasReached(scene, tower, level) ? 1 : 0.35,
      colour: isTitle ? room.colours[stack.side] : room.colours.ink,
    };
    const [x, y] = [margin.x, heights[level]];
    if (isNarrow) {
      if (level === "input" || level === "cross") return [];
      const short = isTitle ? name : input.say(`flow.short_${level}`);
      const isOut = level === "feed_forward" && input.view.no_feed_forward;
      const small = { ...look, size: type(0.7), isBold: true, halo: room.colours.paper };
      return isOut ? [] : label(key, [x, y], short, small);
    }
    const isSaidAlready =
      level === "input" && tower !== first && about === wordsFor(scene, first, level)[1];
    if (isSaidAlready) return [];
    const lesser = { ...look, size: type(0.85), colour: room.colours.faint };
    const bold = { ...look, size: type(1), isBold: true };
    const lines = level === "cross" ? name.split(" ") : [name];
    return [
      ...lines.map((words, at) =>
        label(at ? `${key} ${at}` : key, [x, y + (1.1 * at - 0.55) * unit], words, bold),
      ),
      label(`${key} about`, [x, y + (1.1 * lines.length - 0.55) * unit], about, lesser),
    ];
  });
}

/** A row's name, and what it does in this run. @param {Scene} scene @param {Tower} tower @param {Level} level */
function wordsFor({ input, run }, { stack }, level) {
  const { view, trace, say } = input;
  const { side, layer, layers } = stack;
  const isAdded = ["sinusoidal", "learned"].includes(trace.config.design.positions);
  const unlessOff = (/** @type {number[]} */ weights, /** @type {string} */ about) =>
    say(weights.some(Boolean) ? about : "flow.switched_off");
  if (level === "output")
    return [`${say(`map.${side}`)} × ${layers}`, say("flow.layer_drawn", { layer })];
  if (level === "input") {
    const hasPositions = isAdded && !view[`no_${side}_positions`];
    return [say("flow.row_input"), say(hasPositions ? "flow.with_position" : "flow.no_position")];
  }
  if (level === "feed_forward")
    return [
      say("map.feed_forward"),
      say(view.no_feed_forward ? "flow.switched_off" : "flow.alone"),
    ];
  if (level === "cross") return [say("flow.row_cross"), unlessOff(run.cross ?? [], "flow.reads")];
  const isMasked = side === "decoder" && !view.no_mask;
  return [
    say(isMasked ? "map.masked_attention" : "map.self_attention"),
    unlessOff(stack.weights[0], isMasked ? "flow.looks_back" : "flow.mixes"),
  ];
}

/** @param {Tower} tower */
const singles = ({ columns }) => columns.filter(({ tokens }) => tokens.length === 1);

/** The median of their numbers' sizes, scaled as a standard deviation: one huge vector then leaves the others their colours.
 * @param {Float32Array[]} rows */
function typicalSize(rows) {
  const sizes = rows.flatMap((row) => Array.from(row, Math.abs)).sort((one, other) => one - other);
  return 1.5 * sizes[Math.floor(sizes.length / 2)] || 1;
}
