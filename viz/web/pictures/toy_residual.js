/** What residual sums are for: the toy, trained with and without them. */

/** @import {Box} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Drawing} from "./controls.js" */
/** @import {Toy} from "./learning.js" */
import { arrow, box, dot, illustration, label, path, written } from "#web/drawing/marks.js";
import { around } from "#web/drawing/naming.js";
import { sideBySide } from "#web/drawing/parts.js";
import * as parts from "#web/pictures/toy_parts.js";

const RUNS = ["with_sums", "without_sums"];
const BLOCKS = ["attention", "feed_forward"];

/** @param {Toy} input @returns {Drawing} */
export function residual(input) {
  const { toy, say } = input;
  const { at, controls } = parts.framePlayer(input);
  const [usual, changed] = toy.runs.map(({ frames }) => frames[at]);
  const facts = { step: usual.step, usual: usual.right, right: changed.right, count: toy.unseen };
  const caption = [say("toy.caption_residual", facts)];
  if (usual.right - changed.right >= parts.LEAST_GAP) caption.push(say("toy.sums_help"));
  return {
    picture: illustration({
      draw: (room) => marksOf(input, at, room),
      description: `${say("toy.description_residual")} ${caption[0]}`,
      source: say("learning.source", facts),
      phoneHeight: 64,
    }),
    caption: caption.join(" "),
    controls,
  };
}

/** @param {Toy} input @param {number} at @param {Room} room */
function marksOf(input, at, room) {
  const { toy, say } = input;
  const places = sideBySide(room.isNarrow ? [1, 1, 1] : [1, 1, 2], room, 0);
  const colours = parts.runColours(room);
  const layers = RUNS.flatMap((name, run) => {
    const words = [say(`toy.${name}`), say(`toy.${name}_about`)];
    const { marks, rest } = parts.card(name, words[0], words[1], places[run], room);
    return [...marks, ...layer(input, name, colours[run], rest, room)];
  });
  const lines = toy.runs.map(({ frames }, run) => {
    // Every frame has as many points, so that the curve grows smoothly.
    const shown = frames.map((_, each) => frames[Math.min(each, at)]);
    return {
      name: say(`toy.${RUNS[run]}_right`, { right: frames[at].right }),
      colour: colours[run],
      points: shown.map(({ step, right }) => [step, right]),
    };
  });
  const { marks, rest } = parts.card(
    "race",
    say("toy.race"),
    say("toy.race_about"),
    places[2],
    room,
  );
  const plot = parts.curves("race", lines, parts.stepsAxis(input, 8), parts.SHARES, rest, room);
  return [...layers, ...marks, ...plot];
}

/** A token's way up through two blocks, and with the sums also around each.
 * @param {Toy} input @param {string} key @param {string} colour @param {Box} place @param {Room} room */
function layer({ say }, key, colour, place, room) {
  const { font, colours } = room;
  const x = place.x + place.width / 2;
  const [top, bottom] = [place.y + font * 2.6, place.y + place.height - font * 1.5];
  const each = (bottom - top - font) / BLOCKS.length;
  const [width, height] = [
    Math.min(font * 8.5, place.width * 0.6),
    Math.min(font * 2.6, each * 0.4),
  ];
  const through = { colour: colours.faint, width: 2 };
  const marks = [
    label(`${key} in`, [x, bottom + font * 0.8], say("toy.goes_in")),
    label(`${key} out`, [x, top - font * 0.8], say("toy.comes_out")),
    arrow(`${key} through`, [x, bottom], [x, top], through),
  ];
  for (const [at, name] of BLOCKS.entries()) {
    const [fork, centre, sum] = [0.12, 0.48, 0.88].map((share) => bottom - each * (at + share));
    const look = { fill: colours.paper, outline: colours.faint, rounding: font * 0.4 };
    marks.push(box(`${key} ${name}`, around([x, centre], width, height), look));
    marks.push(label(`${key} ${name}`, [x, centre], say(`toy.${name}`)));
    if (key === "without_sums") continue;
    const [side, radius] = [x + width * 0.8, font * 0.65];
    const way = written([side, fork], [side, sum], [x + radius + font, sum]);
    const bold = { colour, width: font * 0.3 };
    marks.push(
      path(`${key} around ${at}`, `M${written([x, fork])}L${way}`, bold),
      arrow(`${key} joins ${at}`, [side, sum], [x + radius, sum], bold),
      dot(`${key} fork ${at}`, [x, fork], font * 0.3, { colour }),
      dot(`${key} sum ${at}`, [x, sum], radius, { colour }),
      label(`${key} sum ${at}`, [x, sum], "+", { colour: colours.paper, isBold: true }),
    );
  }
  return marks;
}
