/** How "The whole model" writes a token: it reads the source, chooses among candidates, and feeds the choice back. */

/** @import {Look, Mark, Point} from "#web/drawing/marks.js" */
/** @import {Scene} from "./tower.js" */
import { shorten } from "#web/base/dom.js";
import { number } from "#web/base/text.js";
import { cut } from "#web/drawing/cutting.js";
import { arrow, between, box, label, path, written } from "#web/drawing/marks.js";
import { CANDIDATE_ROW } from "#web/pictures/flow/layout.js";
import {
  FULL_BAND,
  focusOf,
  hasReached,
  LEAST_FOLLOWED,
  weightOn,
} from "#web/pictures/flow/tower.js";

/** Encoder-decoder attention: the source's vectors join, side by side, and enter the followed column.
 * @param {Scene} scene @returns {Mark[]} */
export function crossing(scene) {
  const { input, run, layout, room } = scene;
  const [encoder, decoder] = layout.towers;
  const { cross } = run;
  if (!cross || !hasReached(scene, decoder, "cross")) return [];
  const [full, half] = [FULL_BAND * layout.unit, layout.strip.height / 2];
  const level = (encoder.ys.output + decoder.ys.cross) / 2;
  const query = decoder.stack.focus;
  let taken = -full / 2;
  const wires = encoder.columns.flatMap((column) => {
    const weight = weightOn(column, cross);
    const offset = taken + (weight * full) / 2;
    taken += weight * full;
    if (weight < LEAST_FOLLOWED / 2) return [];
    const x = focusOf(decoder).x + offset;
    const corners = [
      [column.x, encoder.ys.output - half],
      [column.x, level + offset],
      [x, level + offset],
      [x, decoder.ys.cross + half],
    ];
    const [key, isMany] = [column.tokens[0], column.tokens.length > 1];
    const words = {
      query: decoder.stack.names[query].text,
      key: isMany ? "…" : encoder.stack.names[key].text,
    };
    return wire(`cross ${column.key}`, corners, 1.4 * layout.unit, {
      colour: room.colours.query,
      width: weight * full,
      opacity: isMany || encoder.stack.isRest(key) ? 0.35 : 0.85,
      title: input.say("flow.takes", { ...words, weight }),
      facts: { query, keys: column.tokens },
    });
  });
  const { names, focus } = encoder.stack;
  if (!cross[focus]) return wires;
  const words = input.say("flow.takes_most", { key: withGloss(names[focus]) });
  const fitting = (100 * (decoder.frame.x - 8)) / room.widthOf(words, 100);
  const size = Math.max(room.smallest, Math.min(layout.type(0.95), fitting));
  const look = { size, isBold: true, colour: room.colours.query, halo: room.colours.paper };
  const reach = room.widthOf(words, look.size) / 2;
  const x = Math.max(reach, Math.min(focusOf(encoder).x + reach, decoder.frame.x - reach - 8));
  return [...wires, label("most", [x, level - full / 2 - 0.8 * layout.unit], words, look)];
}

/** A /romanisation/ is no gloss, and a note such as "(topic)" has its brackets already.
 * @param {{text: string, note: string}} name */
function withGloss({ text, note }) {
  const [token, gloss] = [shorten(text, 14), shorten(note, 14)];
  if (!gloss || gloss.startsWith("/")) return token;
  return gloss.startsWith("(") ? `${token} ${gloss}` : `${token} (${gloss})`;
}

/** The followed column's last vector becomes a probability for each token. @param {Scene} scene @returns {Mark[]} */
export function choosing({ input, run, layout, room }) {
  if (!run.candidates.length) return [];
  const { unit, type, candidates: place } = layout;
  const { query, faint, ink, rule, paper } = room.colours;
  const tower = layout.last;
  const [x, foot] = [focusOf(tower).x, place.y + place.height];
  const entry = Math.max(place.x + unit, Math.min(x, place.x + place.width - unit));
  const start = tower.ys.output - layout.strip.height / 2;
  const corners = [
    [x, start],
    [x, start - 0.55 * unit],
    [entry, start - 0.55 * unit],
    [entry, foot],
  ];
  const texts = run.candidates.map(({ name }) => shorten(name.text, 10));
  const needed = Math.max(...texts.map((text) => room.widthOf(text, type(1)))) + unit;
  const forNames = Math.max(0.38 * place.width, Math.min(needed, 0.55 * place.width));
  const barsFrom = place.x + forNames;
  const longest = place.width - forNames - room.widthOf("99.9%", type(0.85)) - unit;
  const rows = run.candidates.flatMap(({ name, probability, isChosen }, rank) => {
    const y = rowMiddle(layout, rank);
    const look = { size: type(isChosen ? 1 : 0.85), isBold: isChosen };
    const colour = isChosen ? query : faint;
    const bar = {
      x: barsFrom,
      y: y - 0.4 * unit,
      width: probability * longest,
      height: 0.8 * unit,
    };
    const share = probability < 0.0005 ? "< 0.1%" : `${number(100 * probability, 1)}%`;
    const text = cut(texts[rank], forNames - unit, look.size, room);
    return [
      label(`candidate ${rank}`, [barsFrom - 0.5 * unit, y], text, {
        ...look,
        anchor: "end",
        colour: isChosen ? query : ink,
        title: name.text,
      }),
      box(`bar ${rank}`, bar, { fill: colour, rounding: 2, facts: { longest } }),
      label(`share ${rank}`, [barsFrom + bar.width + 0.4 * unit, y], share, {
        ...look,
        size: type(0.85),
        anchor: "start",
        colour,
      }),
    ];
  });
  const { vocabulary_size, target_vocabulary_size } = input.trace.config;
  const among = input.say("flow.among", { vocabulary: target_vocabulary_size ?? vocabulary_size });
  const title = input.say(run.ending === "filled" ? "flow.for_the_blank" : "map.output");
  const beside = [place.x - 0.6 * unit, place.y + unit];
  const anchor = /** @type {const} */ ("end");
  const names = [
    label("title candidates", beside, title, {
      anchor,
      size: type(layout.isNarrow ? 0.85 : 1),
      isBold: true,
    }),
    label("among", [beside[0], beside[1] + 1.15 * unit], among, {
      anchor,
      size: type(0.85),
      colour: faint,
    }),
  ];
  return [
    ...names,
    box("candidates", place, { fill: paper, outline: rule, rounding: 0.5 * unit }),
    ...pointing("scores", corners, 0.4 * unit, query),
    ...rows,
  ];
}

/** The chosen token starts among the candidates, and goes round to join the input.
 * @param {Scene} scene @param {boolean} hasArrived @returns {Mark[]} */
export function feedingBack({ input, run, layout, room }, hasArrived) {
  if (!["fed_back", "given"].includes(run.ending)) return [];
  const { unit, type, candidates: place, laneX, floor, depth, isNarrow } = layout;
  const { query, paper } = room.colours;
  const rank = run.candidates.findIndex(({ isChosen }) => isChosen);
  const text = shorten(run.candidates[rank].name.text, 10);
  const size = type(isNarrow ? 0.9 : 1.15);
  const [width, height] = [room.widthOf(text, size) + unit, 1.55 * size];
  const last = layout.last.columns[layout.last.columns.length - 1];
  const top = rowMiddle(layout, rank);
  const x = isNarrow
    ? laneX - width / 2 - 2 * unit
    : Math.min(last.x + (layout.pitch + width) / 2 + 0.3 * unit, laneX - width / 2 - 1.2 * unit);
  const y = floor + (isNarrow ? depth + height / 2 : 1.3 * unit);
  const centre = hasArrived ? [x, y] : [place.x + 0.38 * place.width - width / 2, top];
  const opacity = hasArrived ? 1 : 0;
  const chip = { x: centre[0] - width / 2, y: centre[1] - height / 2, width, height };
  const token = [
    box("next", chip, { fill: query, rounding: 0.4 * unit, opacity }),
    label("next", centre, text, { size, isBold: true, colour: paper, opacity }),
  ];
  if (!hasArrived) return token;

  const edge = x + width / 2;
  const corners = [
    [place.x + place.width, top],
    [laneX, top],
    [laneX, y],
    [edge + 3, y],
  ];
  const words = input.say("flow.next_input");
  const look = { size: type(0.85), isBold: true, colour: query, halo: paper };
  const fits = laneX - edge > room.widthOf(words, look.size) + 1.6 * unit;
  const along = { ...look, turn: 90 };
  return [
    ...pointing("feedback", corners, unit, query),
    fits
      ? label("feedback", [(laneX + edge + 0.6 * unit) / 2, y - 0.75 * unit], words, look)
      : label("feedback", [laneX - (isNarrow ? 0.2 : 0.7) * unit, (top + y) / 2], words, along),
    ...token,
  ];
}

/** @param {Scene["layout"]} layout @param {number} rank */
const rowMiddle = ({ candidates, unit }, rank) =>
  candidates.y + (0.25 + (rank + 0.5) * CANDIDATE_ROW) * unit;

/** A wire that ends in an arrow. @param {string} key @param {Point[]} corners @param {number} radius @param {string} colour */
function pointing(key, corners, radius, colour) {
  const [before, tip] = corners.slice(-2);
  const neck = towards(tip, before, 13);
  const look = { colour, width: 2.5 };
  const shaft = [...corners.slice(0, -1), towards(tip, before, 8)];
  return [wire(key, shaft, radius, look), arrow(`${key} tip`, neck, tip, look)];
}

/** Straight stretches, with rounded corners. @param {string} key @param {Point[]} points @param {number} radius @param {Look} look */
function wire(key, points, radius, look) {
  const bends = points.slice(1, -1).map((corner, at) => {
    const [from, to] = [points[at], points[at + 2]].map((end) => towards(corner, end, radius));
    return `L${written(from)}Q${written(corner, to)}`;
  });
  return path(
    key,
    `M${written(points[0])}${bends.join("")}L${written(points[points.length - 1])}`,
    look,
  );
}

/** That far from one point towards another, but not past it. @param {Point} from @param {Point} to @param {number} distance */
function towards(from, to, distance) {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  return between(from, to, Math.min(distance / length, 1));
}
