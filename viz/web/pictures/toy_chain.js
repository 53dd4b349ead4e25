/** Why not an RNN: a chain through one vector, attention's direct links, and what was measured. */

/** @import {Box, Point} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Drawing} from "./controls.js" */
/** @import {Toy} from "./learning.js" */
import * as draw from "#web/drawing/marks.js";
import { around } from "#web/drawing/naming.js";
import { inset, sideBySide } from "#web/drawing/parts.js";
import { player, stageOf } from "#web/drawing/player.js";
import * as parts from "#web/pictures/toy_parts.js";

const STAGES = ["chain", "links", "lengths"];

/** @param {Toy} input @returns {Drawing} */
export function chain(input) {
  const { toy, say } = input;
  const stage = stageOf(input, STAGES.length);
  const [usual, recurrent] = lastFrames(input);
  const longest = toy.lengths.length - 1;
  const caption = say(`toy.caption_${STAGES[stage]}`, {
    width: toy.vector.length,
    step: usual.step,
    longest: toy.lengths[longest],
    usual: usual.by_length[longest],
    recurrent: recurrent.by_length[longest],
  });
  return {
    picture: draw.illustration({
      draw: (room) => marksOf(input, stage, room),
      description: `${say("toy.description_chain", { sentence: toy.sentence })} ${caption}`,
      source: say("learning.source", { step: usual.step }),
      phoneHeight: 21 * (stage + 1),
      tabletHeight: 36,
    }),
    caption,
    controls: player(input, stage, STAGES.length, { pause: 3500 }),
  };
}

/** @param {Toy} input */
const lastFrames = ({ toy }) => toy.runs.map(({ frames }) => frames[frames.length - 1]);

/** @param {Toy} input @param {number} stage @param {Room} room */
function marksOf(input, stage, room) {
  const { toy, say } = input;
  const frames = lastFrames(input);
  const places = sideBySide([8, 8, 7].slice(0, stage + 1), room, 0);
  if (places.length === 1 && !room.isNarrow) places[0] = inset(places[0], room.width * 0.15, 0);
  const facts = { step: frames[0].step };
  const [first, second, third] = STAGES.slice(0, stage + 1).map((name, at) =>
    parts.card(name, say(`toy.${name}`), say(`toy.${name}_about`, facts), places[at], room),
  );
  const marks = [...first.marks, ...squeezed(input, first.rest, room)];
  if (second) {
    const links = parts.attentionBands("links", toy, frames[0].weights, second.rest, room);
    marks.push(...second.marks, ...links);
  }
  if (third) {
    const lines = frames.map(({ by_length }, run) => ({
      name: say(run ? "toy.recurrent" : "toy.attention"),
      colour: parts.runColours(room)[run],
      points: by_length.map((right, at) => [toy.lengths[at], right]),
    }));
    const across = {
      title: say("learning.length"),
      ticks: toy.lengths.filter((n) => n % 2),
      margin: 6.2,
    };
    const plot = parts.curves("lengths", lines, across, parts.SHARES, third.rest, room);
    marks.push(...third.marks, ...plot);
  }
  return marks;
}

/** Each state is made from the one before and a token, and only the last reaches the decoder.
 * @param {Toy} input @param {Box} place @param {Room} room */
function squeezed({ toy, say }, place, room) {
  const { font, colours } = room;
  const rows = parts.sentenceRows("chain", toy, place, room);
  const colour = parts.runColours(room)[1];
  const [reading, writing] = [rows.top + font * 1.6, rows.bottom - font * 1.6];
  const middle = [place.x + place.width / 2, (reading + writing) / 2];
  const neck = around(middle, Math.min(font * 7.5, place.width * 0.3), font * 1.5);
  const radius = font * 0.42;

  /** @param {string} key @param {number[]} xs @param {number} y @param {number[]} tick From and to. */
  const states = (key, xs, y, tick) =>
    xs.flatMap((x, at) => {
      const [from, to] = tick.map((end) => [x, end]);
      const own = [
        draw.arrow(`${key} token ${at}`, from, to, { colour: colours.faint, width: 1 }),
        draw.dot(`${key} state ${at}`, [x, y], radius, { colour }),
      ];
      if (!at) return own;
      const ends = [xs[at - 1] + radius, x - radius].map((end) => [end, y]);
      return [...own, draw.arrow(`${key} link ${at}`, ends[0], ends[1], { colour, width: 2.5 })];
    });

  /** From a whole row to the vector's edge. @param {string} key @param {number} y @param {number} edge */
  function funnel(key, y, edge) {
    const bend = (y + edge) / 2;
    /** @param {number} from @param {number} to @returns {Point[]} */
    const side = (from, to) => [
      [from, y],
      [from, bend],
      [to, bend],
      [to, edge],
    ];
    const [start, ...down] = side(place.x, neck.x);
    const [corner, ...up] = side(place.x + place.width, neck.x + neck.width).reverse();
    const { written } = draw;
    const outline = `M${written(start)}C${written(...down)}L${written(corner)}C${written(...up)}Z`;
    return draw.path(key, outline, { fill: colour, opacity: 0.12 });
  }

  const [upper, lower] = [neck.y, neck.y + neck.height];
  const passing = { colour, width: 2.5 };
  const lastRead = [rows.sources[rows.sources.length - 1], reading];
  const name = { anchor: /** @type {const} */ ("start"), isBold: true, colour };
  const beside = neck.x + neck.width + font * 0.6;
  const count = say("toy.numbers", { count: toy.vector.length });
  const small = { ...name, isBold: false, size: Math.max(font * 0.85, room.smallest) };
  return [
    funnel("funnel in", reading - font * 0.8, upper),
    funnel("funnel out", writing + font * 0.8, lower),
    draw.band("to the vector", lastRead, [middle[0], upper], passing),
    draw.band("from the vector", [middle[0], lower], [rows.targets[0], writing], passing),
    ...states("reading", rows.sources, reading, [rows.top, reading - radius]),
    ...states("writing", rows.targets, writing, [writing + radius, rows.bottom]),
    ...draw.strip("vector", toy.vector, 1, neck, room),
    draw.box("neck", inset(neck, -1), { outline: colour, width: 2.5, rounding: 3 }),
    draw.label("neck name", [beside, middle[1] - font * 0.6], say("toy.one_vector"), name),
    draw.label("neck size", [beside, middle[1] + font * 0.6], count, small),
    draw.label("encoder", [place.x + font, reading + font * 1.3], say("map.encoder"), small),
    draw.label(
      "decoder",
      [place.x + place.width - font, writing - font * 1.3],
      say("map.decoder"),
      {
        ...small,
        anchor: "end",
      },
    ),
    ...rows.marks,
  ];
}
