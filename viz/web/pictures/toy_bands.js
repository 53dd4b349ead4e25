/** Learning: the toy's bands go from a tangle to an alignment as its loss falls. */

/** @import {Room} from "#web/drawing/room.js" */
/** @import {Drawing} from "./controls.js" */
/** @import {Toy} from "./learning.js" */
import { meanOf } from "#web/base/sums.js";
import { number } from "#web/base/text.js";
import { cut } from "#web/drawing/cutting.js";
import { box, illustration, label } from "#web/drawing/marks.js";
import { sideBySide } from "#web/drawing/parts.js";
import * as parts from "#web/pictures/toy_parts.js";

const MOST = 0.5; // of the weight

/** @param {Toy} input @returns {Drawing} */
export function bands(input) {
  const { toy, say } = input;
  const [{ frames, parameters }] = toy.runs;
  const { at, controls } = parts.framePlayer(input);
  const { step, weights, right } = frames[at];
  const matching = toy.aligned.map((column, row) => weights[row][column]);
  const share = meanOf(matching);
  const caption = say("toy.caption_bands", { parameters, step, share, right, count: toy.unseen });
  return {
    picture: illustration({
      draw: (room) => marksOf(input, at, share >= MOST, room),
      description: `${say("toy.description_bands", { sentence: toy.sentence })} ${caption}`,
      source: say("learning.source", { step }),
      phoneHeight: 60,
    }),
    caption,
    controls,
  };
}

/** @param {Toy} input @param {number} at @param {boolean} hasMatched @param {Room} room */
function marksOf(input, at, hasMatched, room) {
  const { toy, say } = input;
  const [{ frames, losses }] = toy.runs;
  const { step } = frames[at];
  const [first, second, third] = sideBySide(room.isNarrow ? [5, 5, 3] : [4, 5, 3], room, 0);
  const before = parts.card("before", say("toy.before"), say("toy.before_about"), first, room);
  const about = say(hasMatched ? "toy.after_found" : "toy.after_about");
  const now = parts.card("now", say("toy.after", { step }), about, second, room);
  const loss = parts.card("loss", say("toy.loss"), say("toy.loss_about"), third, room);

  /** @param {string} key @param {typeof now} card @param {number} frame */
  function attention(key, { marks, rest }, frame) {
    const { weights, written } = frames[frame];
    const { font, colours } = room;
    const above = { ...rest, height: rest.height - font * 3.6 };
    const isRight = written.join(" ") === toy.target.join(" ");
    const shown =
      written.slice(0, toy.target.length).join(" ") +
      (written.length > toy.target.length ? " …" : "");
    const words = say("toy.writes", { words: shown || say("learning.nothing") });
    const writes = `${cut(words, rest.width - font * 2, font, room)} ${isRight ? "✓" : "✗"}`;
    const [middle, foot] = [rest.x + rest.width / 2, rest.y + rest.height];
    const small = { size: Math.max(font * 0.85, room.smallest), colour: colours.faint };
    const own = { ...rest, y: foot - font * 1.9, height: font * 2 };
    return [
      ...marks,
      ...parts.attentionBands(key, toy, weights, above, room),
      label(`${key} right`, [middle, foot - font * 3.2], say("toy.right_answer"), small),
      box(`${key} output`, own, { fill: colours.paper, rounding: font * 0.4 }),
      label(`${key} writes`, [middle, foot - font * 0.9], writes, { size: font, isBold: true }),
    ];
  }

  // Every frame has as many points, so that the curve grows smoothly.
  const points = losses.map((_, each) => [Math.min(each, step), losses[Math.min(each, step)]]);
  const curve = { name: number(losses[step]), colour: parts.runColours(room)[0], points };
  const up = { ticks: [0, Math.ceil(Math.max(...losses))] };
  return [
    ...attention("before", before, 0),
    ...attention("now", now, at),
    ...loss.marks,
    ...parts.curves("loss", [curve], parts.stepsAxis(input, 3.2), up, loss.rest, room),
  ];
}
