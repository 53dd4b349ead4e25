/** Query, key and value for one token: the keys as arrows, their weights, and the blended values. */

/** @import {Input, Place} from "#web/base/packed.js" */
/** @import {Box, Mark, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Drawing} from "./controls.js" */
import { shorten } from "#web/base/dom.js";
import { largestAt, placeOf, queryOf, rowsOf, vectorOf } from "#web/base/packed.js";
import { sumOf } from "#web/base/sums.js";
import { format } from "#web/base/text.js";
import { box, illustration, label } from "#web/drawing/marks.js";
import { backing, headed, inset, sideBySide } from "#web/drawing/parts.js";
import { player, stageOf } from "#web/drawing/player.js";
import * as linear from "#web/drawing/projection.js";
import { tokenRow } from "#web/drawing/tokens.js";
import { headMenu, kindMenu, layerMenu, tokenMenu } from "#web/pictures/controls.js";
import { queryAndKeys, valuesAndResult } from "#web/pictures/planes.js";

/** @typedef {ReturnType<typeof projected>} Row */

const STAGES = ["query", "keys", "weights", "values", "result"];
const MOST_NAMED = 10;
// Each is named after the stage that fills it. Widths are shares, and a phone's heights are in lines.
const PARTS = [
  { name: "keys", width: 5, height: 27 },
  { name: "weights", width: 3.6, height: 17 },
  { name: "values", width: 3.8, height: 22 },
];

/** @param {Input} input @returns {Drawing | null} */
export function arrows(input) {
  const place = placeOf(input);
  if (!place?.record.queries) return null;
  const { say } = input;
  const row = projected(place, queryOf(input, place));
  const stage = stageOf(input, STAGES.length);
  const { query, keys, strongest } = row;
  const found = say(`arrows.caption${keys.length > 1 ? "" : "_alone"}`, {
    key: place.columns[strongest].text,
    weight: keys[strongest].weight,
  });
  const caption = [found];
  if (keys.length < place.columns.length) caption.push(say("arrows.masked"));
  if (place.isMean) caption.push(say("inside.not_the_mean", { head: place.head + 1 }));
  const facts = { query: place.rows[query].text, count: keys.length, caption: found };
  return {
    picture: illustration({
      draw: (room) => marksOf(input, place, row, stage, room),
      description: say("arrows.description", facts),
      source: place.title(true),
      phoneHeight: 3 + sumOf(partsReached(stage).map(({ height }) => height + 1)),
      tabletHeight: 36,
    }),
    caption: caption.join(" "),
    controls: [
      ...player(input, stage, STAGES.length),
      kindMenu(input, place),
      layerMenu(input, place),
      headMenu(input, place),
      tokenMenu(say("explorer.focus_query"), place.rows, query, (at) => ({ query: at })),
    ],
    holds: { query },
  };
}

/** The first also holds the query, so it is there from the start. @param {number} stage */
const partsReached = (stage) =>
  PARTS.filter(({ name }, at) => !at || stage >= STAGES.indexOf(name));

/** The row's vectors as points of a plane. @param {Place} place @param {number} query */
function projected({ record, head, columns }, query) {
  const count = record.mask ? query + 1 : columns.length;
  const q = vectorOf(record.queries, head, query);
  const [keys, values] = [record.keys, record.values].map((x) => rowsOf(x, head).slice(0, count));
  const weights = vectorOf(record.weights, head, query).slice(0, count);

  // Across is the query's direction. Up is where the keys differ most, apart from what they share.
  const across = linear.unit(q);
  const rest = linear.without(keys, across);
  const shared = linear.unit(linear.weightedSum(rest, Array(count).fill(1)));
  const keyAxes = [across, linear.mainAxis(linear.without(rest, shared))];
  const valueAxes = linear.principalAxes(values);
  /** @param {linear.Vector} vector @param {linear.Vector[]} axes */
  const pointOf = (vector, axes) => axes.map((axis) => linear.dotProduct(vector, axis));

  const ranked = [...weights.keys()].sort((a, b) => weights[b] - weights[a]);
  const named = new Set(ranked.slice(0, MOST_NAMED));
  /** @param {linear.Vector[]} vectors @param {linear.Vector[]} axes */
  const points = (vectors, axes) =>
    vectors.map((vector, token) => ({
      token,
      at: pointOf(vector, axes),
      weight: weights[token],
      text: named.has(token) ? shorten(columns[token].text, 12) : "",
      note: shorten(columns[token].note, 12),
    }));
  return {
    query,
    strongest: largestAt(weights),
    queryAt: [Math.hypot(...q), 0],
    keys: points(keys, count > 1 ? keyAxes : [across, shared]),
    values: points(values, valueAxes),
    resultAt: pointOf(linear.weightedSum(values, weights), valueAxes),
  };
}

/** @param {Input} input @param {Place} place @param {Row} row @param {number} stage @param {Room} room */
function marksOf({ say, isStill }, place, row, stage, room) {
  const has = (/** @type {string} */ name) => stage >= STAGES.indexOf(name);
  const written = place.kind === "cross" ? place.predicted : null;
  const askers = written ?? place.read;
  const question = say(written ? "arrows.asks_to_write" : "arrows.asks");
  const [asking, top] = askingRow(question, askers, row.query, room);
  // Room is kept for the later parts only side by side, and if there is a player to bring them.
  const parts = room.isNarrow || isStill ? partsReached(stage) : PARTS;
  const sizes = parts.map(({ width, height }) => (room.isNarrow ? height : width));
  const places = sideBySide(sizes, room, top);
  const headings = parts.map(({ name }, at) => {
    const about = name === "weights" && place.record.bias ? "weights_about_bias" : `${name}_about`;
    const words = [`${at + 1}. ${say(`arrows.${name}_title`)}`, say(`arrows.${about}`)];
    return headed(`part ${name}`, words[0], words[1], inset(places[at], room.font * 0.6), room);
  });
  const marks = [...asking, ...places.map((each, at) => backing(`part ${at}`, each, room))];
  const [keys, weights, values] = headings;
  const waiting = headings.slice(partsReached(stage).length);
  marks.push(...waiting.flatMap((part) => part.marks).map(faded));
  const projection = say("arrows.projection", { count: place.record.keys.shape[2] });

  const tips = [[0, 0], row.queryAt, ...row.keys.map(({ at }) => at)];
  const keysPlane = plane("keys", tips, keys.rest, [projection, say("arrows.farther")], room);
  const token = shorten(askers[row.query].text, 12);
  const query = { at: row.queryAt, text: say(`arrows.query_${written ? "for" : "of"}`, { token }) };
  const arrowsOfKeys = row.keys.map((key) =>
    key.token === row.strongest ? { ...key, text: say("arrows.key_of", { token: key.text }) } : key,
  );
  marks.push(
    ...keys.marks,
    ...queryAndKeys(query, has("keys") ? arrowsOfKeys : [], keysPlane, room),
  );
  if (has("keys")) marks.push(...keysPlane.marks);
  if (has("weights")) marks.push(...weights.marks, ...weightBars(say, row, weights.rest, room));
  if (has("values")) {
    const points = row.values.map(({ at }) => at);
    const valuesPlane = plane("values", points, values.rest, [projection], room);
    const result = {
      at: row.resultAt,
      text: say(`arrows.${place.isOff ? "discarded" : "result"}`),
    };
    const blend = valuesAndResult(row.values, has("result") ? result : null, valuesPlane, room);
    marks.push(...values.marks, ...valuesPlane.marks, ...blend);
  }
  return marks;
}

/** @param {Mark} mark @returns {Mark} */
const faded = (mark) => ({ ...mark, attributes: { ...mark.attributes, opacity: 0.3 } });

/** These points fill the part, above a line that has a remark at each end.
 * @param {string} key @param {Point[]} points @param {Box} part @param {string[]} remarks @param {Room} room */
function plane(key, points, part, [left, right = ""], room) {
  const { colours, font } = room;
  const size = Math.max(font * 0.85, room.smallest);
  const areInOneLine = room.widthOf(`${left}  ${right}`, size) <= part.width;
  const y = part.y + part.height - font * 0.5;
  const upper = areInOneLine || !right ? y : y - size * 1.3;
  const bounds = { ...part, height: upper - size - part.y };
  const marks = [
    label(`remark ${key}`, [part.x, y], left, { size, anchor: "start", colour: colours.faint }),
    label(`axis ${key}`, [part.x + part.width, upper], right, {
      size,
      anchor: "end",
      colour: colours.query,
    }),
  ];
  return {
    bounds,
    marks,
    toPage: linear.fitting(points, inset(bounds, font * 2.8, font * 2.2), true),
  };
}

/** The tokens to choose a query from, and where that row ends.
 * @param {string} question @param {{text: string}[]} tokens @param {number} query @param {Room} room
 * @returns {[Mark[], number]} */
function askingRow(question, tokens, query, room) {
  const { colours, font } = room;
  const [left, top] = room.isNarrow ? [0, font * 1.3] : [room.widthOf(question, font) + font, 0];
  const right = Math.min(room.width - font, left + tokens.length * font * 5.5);
  const row = tokenRow(
    tokens.map(({ text }) => ({ text })),
    left,
    right,
    room,
  );
  const look = { anchor: /** @type {const} */ ("start"), colour: colours.faint };
  const words = row.marks("asker", top + row.depth, "above", (at) => ({
    colour: at === query ? colours.query : colours.ink,
    isBold: at === query,
    changes: { query: at },
  }));
  const y = room.isNarrow ? font * 0.6 : row.depth - row.font * 0.85;
  return [[label("question", [0, y], question, look), ...words], top + row.depth + font * 0.3];
}

/** In the sentence's order, with the unnamed ones together at the end.
 * @param {Input["say"]} say @param {Row} row @param {Box} part @param {Room} room */
function weightBars(say, { keys, strongest }, part, room) {
  const { colours, font } = room;
  const bars = keys
    .filter(({ text }) => text)
    .map(({ token, text, note, weight }) => ({ token, text: `${note} ${text}`.trim(), weight }));
  const unnamed = keys.filter(({ text }) => !text);
  const weight = unnamed.reduce((sum, each) => sum + each.weight, 0);
  if (unnamed.length)
    bars.push({ token: -1, text: say("arrows.others", { count: unnamed.length }), weight });

  const step = Math.min((part.height - font / 2) / bars.length, font * 2.8);
  const size = Math.max(room.smallest, Math.min(font, step * 0.8));
  const left = part.x + Math.max(...bars.map(({ text }) => room.widthOf(text, size))) + font / 2;
  const longest = Math.max(part.x + part.width - left - size * 3.6, font);
  const top = part.y + (part.height - step * (bars.length - 1)) / 2;
  return bars.flatMap(({ token, text, weight }, at) => {
    const [y, isBold, thickness] = [top + at * step, token === strongest, step * 0.6];
    const bar = { x: left, y: y - thickness / 2, width: weight * longest, height: thickness };
    const share = format("{weight:.1%}", { weight });
    return [
      label(`bar name ${token}`, [left - font / 2, y], text, {
        size,
        isBold,
        anchor: "end",
        colour: colours.key,
      }),
      box(`weight ${token}`, bar, { fill: room.shade(0.7), rounding: 2, facts: { token } }),
      label(`share ${token}`, [left + bar.width + size * 0.3, y], share, {
        size,
        isBold,
        anchor: "start",
      }),
    ];
  });
}
