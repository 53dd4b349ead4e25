/** What each run answers: the tokens that it writes, or its guesses for a blank. */

/** @import {Say} from "#web/base/text.js" */
/** @import {Box, Mark} from "#web/drawing/marks.js" */
/** @import {Effect, Half, Run} from "./parts.js" */
import { shorten } from "#web/base/dom.js";
import { number } from "#web/base/text.js";
import { arrow, box, label } from "#web/drawing/marks.js";

const GUESSES = 5;
const FEWEST_TO_REPEAT = 4; // tokens

/** @param {Run[]} runs @param {Say} say @returns {Effect} */
export function answers(runs, say) {
  const [before, after] = runs.map((run) => run.first_choices ?? run.translation ?? "");
  const quoted = (/** @type {string} */ text) => shorten(text, 40) || say("parts.nothing");
  const caption = say(before === after ? "parts.caption_same_answer" : "parts.caption_answer", {
    before: quoted(before),
    after: quoted(after),
  });
  if (!runs[0].config.decoder) {
    return {
      caption,
      about: say("parts.about_guesses"),
      isTheAnswer: true,
      finding: (run) => say("parts.guess", { token: guessesOf(run, say)[0].text }),
      marks: (half, place) => bars(half, place, say),
    };
  }

  /** @param {Run} run */
  function finding(run) {
    const tokens = tokensOf(run, say);
    const isStuck = tokens.filter((each) => each.isRepeat).length >= tokens.length / 2;
    if (tokens.length < FEWEST_TO_REPEAT) return say("parts.short");
    return say(isStuck ? "parts.stuck" : "parts.moves_on");
  }
  const about = say(runs[1].target_given ? "parts.about_choices" : "parts.about_writing");
  return {
    caption,
    about,
    isTheAnswer: true,
    finding,
    marks: (half, place) => chain(half, place, say),
  };
}

/** On a given target, what the model has to say is each position's first choice.
 * @param {Run} run @param {Say} say */
function tokensOf({ predictions, prompt_length, first_choices, wording }, say) {
  const { names, candidates } = wording[say.language];
  const tokens = predictions.map((_, at) =>
    first_choices === undefined ? names.predicted.tokens[at].text : candidates[at][0].text,
  );
  // To a reader, “the” repeats “The”.
  return tokens.slice(prompt_length - 1).map((text, at, all) => ({
    text: shorten(text, 14),
    isRepeat: all.findIndex((other) => other.toLowerCase() === text.toLowerCase()) < at,
  }));
}

/** The tokens in boxes, line by line as far as they fit. A token that came before is filled in.
 * @param {Half} half @param {Box} place @param {Say} say @returns {Mark[]} */
function chain({ key, run, colour, room }, place, say) {
  const tokens = tokensOf(run, say);
  const size = room.font * (room.isNarrow ? 1 : 1.3);
  const [tall, gap, leading] = [size * 1.7, size * 0.9, size * 2.3];
  const mostLines = Math.max(Math.floor((place.height - room.font * 1.2) / leading), 1);
  const widths = tokens.map(({ text }) => room.widthOf(text, size) + size * 0.9);
  /** @param {number[]} line */
  const widthOf = (line) => line.reduce((sum, at) => sum + widths[at] + gap, -gap);

  /** @type {number[][]} */ const lines = [[]];
  for (const at of tokens.keys()) {
    const current = lines[lines.length - 1];
    if (!current.length || widthOf([...current, at]) <= place.width) current.push(at);
    else if (lines.length < mostLines) lines.push([at]);
    else break;
  }
  const more = tokens.length - lines.flat().length;
  const top = place.y + (place.height - lines.length * leading - (more ? room.font : 0)) / 2;

  const marks = lines.flatMap((line, row) => {
    const level = top + (row + 0.5) * leading;
    let next = place.x + (place.width - widthOf(line)) / 2;
    return line.flatMap((at) => {
      const [x, width, { text, isRepeat }] = [next, widths[at], tokens[at]];
      next += width + gap;
      const chip = { x, y: level - tall / 2, width, height: tall };
      const rounding = size * 0.4;
      const own = [
        box(`${key} chip ${at}`, chip, { fill: room.colours.paper, outline: colour, rounding }),
        box(`${key} repeat ${at}`, chip, { fill: colour, opacity: isRepeat ? 0.2 : 0, rounding }),
        label(`${key} written ${at}`, [x + width / 2, level], text, { size }),
      ];
      if (at !== line[0])
        own.push(arrow(`${key} next ${at}`, [x - gap, level], [x, level], { colour, width: 1.5 }));
      return own;
    });
  });
  if (!more) return marks;
  const below = [place.x + place.width / 2, top + lines.length * leading + room.font * 0.4];
  const rest = say("parts.more", { count: more });
  return [...marks, label(`${key} more`, below, rest, { size: room.font, colour })];
}

/** For the first blank. @param {Run} run @param {Say} say */
function guessesOf({ predictions, wording }, say) {
  return predictions[0].candidates.slice(0, GUESSES).map(([, probability], at) => ({
    text: shorten(wording[say.language].candidates[0][at].text, 12),
    probability,
  }));
}

/** @param {Half} half @param {Box} place @param {Say} say @returns {Mark[]} */
function bars({ key, run, colour, room }, place, say) {
  const guesses = guessesOf(run, say);
  const [size, step] = [room.font, place.height / guesses.length];
  const left = place.x + place.width * 0.38;
  const longest = place.width * 0.62 - size * 3;
  return guesses.flatMap(({ text, probability }, at) => {
    const [level, width] = [place.y + (at + 0.5) * step, longest * probability];
    const bar = { x: left, y: level - step * 0.3, width, height: step * 0.6 };
    const share = number(probability);
    return [
      label(`${key} guess ${at}`, [left - size * 0.5, level], text, { size, anchor: "end" }),
      box(`${key} bar ${at}`, bar, { fill: colour }),
      label(`${key} share ${at}`, [left + width + size * 0.4, level], share, {
        size,
        anchor: "start",
      }),
    ];
  });
}
