/** Which word mattered: where a head looks for one word of the answer, above what hiding each word does. */

import { largestAt, placeOf, vectorOf } from "#web/base/packed.js";
/** @import {Input, Place} from "#web/base/packed.js" */
/** @import {Kind, Label} from "#web/explorer/data.js" */
/** @import {Changes} from "#web/panels/renderer.js" */
/** @import {Drawing} from "./controls.js" */
import { meanOf, sumOf } from "#web/base/sums.js";
import { percent, probabilityText } from "#web/base/text.js";
import { only } from "#web/base/view.js";
import { illustration } from "#web/drawing/marks.js";
import { causeMarks } from "#web/pictures/cause_marks.js";
import { button, headMenu, layerMenu, menu, range } from "#web/pictures/controls.js";

/**
 * @typedef {object} Output A word of the answer.
 * @property {Label} label
 * @property {number[]} rows Of the attention, one for each of its tokens.
 * @property {number} probability
 * @property {(number | null)[]} without Its probability with each input word hidden; null for one that never is.
 *
 * @typedef {object} Cause From pages/cause.py.
 * @property {Kind} kind
 * @property {{label: Label, span: number[]}[]} inputs
 * @property {Output[]} outputs
 * @property {Changes | null} preset A sentence on which attention and cause disagree.
 *
 * @typedef {{label: Label, weight: number, without: number | null}} Column An input word.
 *
 * @typedef {object} Finding For one word of the answer.
 * @property {Output[]} outputs @property {number} chosen
 * @property {Column[]} columns
 * @property {number} lookedAt The column with the most weight.
 * @property {number | null} needed The column with the largest fall, unless none falls far.
 * @property {string} remark On the words that cannot simply be hidden.
 */

const LARGE_FALL = 0.1; // of the word's probability
const UNLIKELY = 0.009;

/** @param {Input & {cause?: Cause}} input @returns {Drawing | null} */
export function cause(input) {
  const { view, say, rules } = input;
  const data = /** @type {Cause} */ (input.cause);
  const place = placeOf(input, data.kind);
  if (!place) return null;
  const finding = findingOf(input, data, place);
  const { outputs, chosen } = finding;
  const caption = captionOf(input, place, finding);
  const words = outputs.map(({ label, rows }, at) =>
    button(say("cause.option", { word: label.text }), { query: rows[0] }, at === chosen),
  );
  const controls = [
    menu(say("cause.written"), words),
    layerMenu(input, place),
    headMenu(input, place, true),
  ];
  if (data.preset && !view.step) {
    const undone = only(rules.defaults, rules.interventions);
    controls.push(button(say("cause.preset"), { ...undone, ...data.preset }));
  }
  return {
    picture: illustration({
      draw: (room) => causeMarks(say, place, finding, room),
      description: say("cause.description", { word: outputs[chosen].label.text, caption }),
      source: place.title(),
      phoneHeight: finding.remark ? 40 : 35,
    }),
    caption,
    controls,
    holds: { kind: data.kind, query: outputs[chosen].rows[0] },
  };
}

/** @param {Input} input @param {Cause} data @param {Place} place @returns {Finding} */
function findingOf(input, { inputs, outputs, kind }, place) {
  const { trace, say } = input;
  const chosen = chosenIn(input, outputs, kind);
  const { rows, without, probability } = outputs[chosen];
  const keys = meanWeights(place, rows);
  const weightOf = (/** @type {number[]} */ span) => sumOf(keys.slice(...span));
  /** @type {Column[]} */
  const columns = inputs.map(({ label, span }, at) => ({
    label,
    weight: weightOf(span),
    without: without[at],
  }));

  const remarks = [];
  if (kind === "decoder") {
    const later = weightOf([trace.prompt_length]);
    const label = { text: say("cause.own_text"), note: "", is_word: false };
    if (later > 0) columns.push({ label, weight: later, without: null });
    if (without[0] !== null) remarks.push(say("cause.first_token"));
    if (rows[0] < trace.prompt_length && without.at(-1) !== null)
      remarks.push(say("cause.last_token"));
  }
  const falls = columns.map((each) => probability - (each.without ?? probability));
  const needed = largestAt(falls);
  return {
    outputs,
    chosen,
    columns,
    lookedAt: largestAt(columns.map(({ weight }) => weight)),
    needed: falls[needed] > LARGE_FALL * probability ? needed : null,
    remark: remarks.join(" "),
  };
}

/** The View's; or else the word that can fall furthest, though a plain prompt opens at its next word.
 * @param {Input} input @param {Output[]} outputs @param {Kind} kind */
function chosenIn({ view }, outputs, kind) {
  const isSameStack = (view.kind === "encoder") === (kind === "encoder");
  const named = outputs.findIndex(({ rows }) => isSameStack && rows.includes(view.query));
  if (named >= 0) return named;
  return largestAt(
    outputs.map(({ label, probability, without }) => {
      const least = Math.min(...without.map((each) => each ?? probability));
      return Number(label.is_word) + (kind === "decoder" && !view.chat ? 0 : probability - least);
    }),
  );
}

/** For each key: the mean over these rows, of the open head or of all. @param {Place} place @param {number[]} rows */
function meanWeights({ record, head, isMean }, rows) {
  const heads = isMean ? range(0, record.weights.shape[0] - 1) : [head];
  const every = heads.flatMap((each) => rows.map((row) => vectorOf(record.weights, each, row)));
  return Array.from(every[0], (_, key) => meanOf(every.map((row) => row[key])));
}

/** @param {Input} input @param {Place} place @param {Finding} finding */
function captionOf({ say }, place, { outputs, chosen, columns, lookedAt, needed }) {
  const { label, probability } = outputs[chosen];
  /** A percentage would hide the fall of an unlikely word. @param {number} share */
  const written = (share) =>
    probability < UNLIKELY ? probabilityText(Math.log(share), 1) : percent(share);
  const facts = { word: label.text, before: written(probability) };
  /** @param {string} name @param {number} at */
  const about = (name, at) =>
    say(`cause.${name}`, {
      ...facts,
      input: columns[at].label.text,
      after: written(columns[at].without ?? probability),
    });
  if (columns.every(({ without }) => without === null)) return say("cause.caption_nothing");
  const fall =
    needed === null ? say("cause.caption_no_fall", facts) : about("caption_fall", needed);
  const isHidden = columns[lookedAt].without !== null;
  const looks = lookedAt === needed ? "same" : isHidden ? "elsewhere" : "unhidden";
  const off = place.isOff && !place.isMean ? ` ${say("cause.head_off")}` : "";
  return `${fall} ${about(`looks_${looks}`, lookedAt)}${off}`;
}
