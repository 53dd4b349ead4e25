/** "Take a part out": the unchanged model beside the one that lacks a part. */

import { shorten } from "#web/base/dom.js";
import { PARTS_OUT } from "#web/base/view.js";
/** @import {Input, PackedTrace} from "#web/base/packed.js" */
/** @import {Say} from "#web/base/text.js" */
/** @import {Box} from "#web/drawing/marks.js" */
/** @import {Room} from "#web/drawing/room.js" */
/** @import {Drawing} from "./controls.js" */
/** @import {Layer} from "./parts_layer.js" */
import { cut } from "#web/drawing/cutting.js";
import { illustration, label } from "#web/drawing/marks.js";
import { backing, headed, inset, sideBySide } from "#web/drawing/parts.js";
import { button, group } from "#web/pictures/controls.js";
import { answers } from "#web/pictures/parts_answers.js";
import { layerMarks } from "#web/pictures/parts_layer.js";
import { lengths, likeness } from "#web/pictures/parts_vectors.js";

/**
 * @typedef {object} ByLayer At a stack's input, and after each layer. From pages/parts.py.
 * @property {"encoder" | "decoder"} side
 * @property {number[]} likeness The mean cosine between two tokens' vectors; none for one token.
 * @property {number[]} lengths Their mean length.
 * @property {boolean} [overflows] Whether the run stopped in the layer after the last of these.
 *
 * @typedef {PackedTrace & {by_layer: ByLayer}} Run
 * @typedef {{key: string, run: Run, colour: string, room: Room}} Half One run's half of the picture.
 *
 * @typedef {object} Effect What goes wrong without a part.
 * @property {string} caption
 * @property {string} about What is drawn.
 * @property {boolean} [isTheAnswer] If not, the answer is written beneath.
 * @property {(run: Run) => string} finding A few words on one run.
 * @property {(half: Half, place: Box) => import("#web/drawing/marks.js").Mark[]} marks
 */

const RED = 3; // among the room's series

/** @param {Input} input @returns {Drawing} */
export function parts({ view, trace, comparison, say, untaught }) {
  const runs = /** @type {Run[]} */ ([comparison?.before ?? trace, trace]);
  const out = PARTS_OUT.filter((name) => view[name]);
  const subject = runs[1].by_layer.overflows ? "no_norm" : (out[0] ?? "no_residual");
  const effect = effectOf(subject, runs, say);
  const without = out.length > 1 ? "several" : (out[0] ?? "nothing");
  const titles = [say("experiments.original"), say(`parts.without_${without}`)];
  const normName = say(untaught?.includes("norm") ? "parts.rescale" : "parts.norm");

  /** @param {Room} room */
  const draw = (room) =>
    sideBySide([1, 1], room, 0).flatMap((place, at) => {
      const isChanged = at === 1 && out.length > 0;
      const colour = isChanged ? room.series[RED] : room.colours.encoder;
      const half = { key: ["before", "after"][at], run: runs[at], colour, room };
      const shown = { title: titles[at], subject, out: isChanged ? out : [], normName };
      return halfMarks(half, place, shown, effect, say);
    });

  const choices = PARTS_OUT.map((chosen) => {
    const changes = Object.fromEntries(PARTS_OUT.map((name) => [name, name === chosen]));
    return button(say(`parts.choose_${chosen}`), changes, view[chosen]);
  });
  const controls = [group("choice", choices, say("parts.choice"))];
  if (view.no_residual && !view.step)
    controls.push(button(say("parts.toy"), { page: "learning", learning: "residual" }));
  const findings = runs.map((run, at) => `${titles[at]}: ${effect.finding(run)}.`);
  return {
    picture: illustration({
      draw,
      description: [...findings, effect.caption].join(" "),
      source: trace.wording[say.language].model,
      phoneHeight: 52,
    }),
    caption: out.length
      ? `${effect.caption} ${say("parts.any_part")}`
      : say("parts.caption_nothing"),
    controls,
  };
}

/** @param {string} subject @param {Run[]} runs @param {Say} say @returns {Effect} */
function effectOf(subject, runs, say) {
  if (subject === "no_norm") return lengths(runs, say);
  const hasAnswers = runs.every((run) => run.translation !== null);
  return subject === "no_feed_forward" && hasAnswers ? answers(runs, say) : likeness(runs, say);
}

/** From the top: a title, the layer, what the run shows, and its answer.
 * @param {Half} half @param {Box} place @param {{title: string} & Layer} shown
 * @param {Effect} effect @param {Say} say */
function halfMarks(half, place, shown, effect, say) {
  const { key, run, colour, room } = half;
  const { font } = room;
  const heading = headed(key, shown.title, "", inset(place, font * 0.7, font * 0.5), room);
  const { x, y, width, height } = heading.rest;
  const [middle, layer] = [x + width / 2, { x, y, width, height: font * 4.6 }];
  const answer = effect.isTheAnswer ? "" : answerOf(run, room, say);
  const top = y + font * 7.3;
  const bottom = y + height - font * (answer ? 2.9 : 1.3);

  /** One line, made smaller and then cut until it fits.
   * @param {string} name @param {number} level @param {string} text @param {number} largest */
  function fitted(name, level, text, largest, look = {}) {
    const fitting = (largest * width) / Math.max(room.widthOf(text, largest), 1);
    const size = Math.max(Math.min(largest, fitting), room.smallest);
    return label(`${key} ${name}`, [middle, level], cut(text, width, size, room), {
      size,
      ...look,
    });
  }
  return [
    backing(`${key} backing`, place, room),
    ...heading.marks,
    ...layerMarks(half, layer, shown, say),
    fitted("finding", y + font * 5.9, effect.finding(run), font * 1.2, { colour, isBold: true }),
    fitted("about", bottom + font * 0.7, effect.about, font * 0.85, { colour: room.colours.faint }),
    ...effect.marks(half, { x, y: top, width, height: Math.max(bottom - top, font) }),
    fitted("answer", y + height - font * 0.6, answer, font),
  ];
}

/** @param {Run} run @param {Room} room @param {Say} say */
function answerOf({ by_layer, first_choices, translation }, room, say) {
  if (by_layer.overflows) return say("parts.no_answer");
  if (translation === null) return "";
  const answer =
    shorten(first_choices ?? translation, room.isNarrow ? 24 : 50) || say("parts.nothing");
  return say(first_choices === undefined ? "parts.answer" : "parts.choices", { answer });
}
