/** What a reader should know before trusting a run. The twin of viz/text/notes.py. */

import { shorten } from "#web/base/dom.js";
import { meanOf } from "#web/base/sums.js";
/** @import {About} from "#web/model/loading.js" */
/** @import {Trace} from "#web/model/trace.js" */
import { hasHangul } from "#web/model/text.js";
import { detokenize, UNKNOWN } from "#web/model/tokenizer.js";

/**
 * @typedef {object} Tables From `note_tables` in viz/export/tables.py.
 * @property {number} unsure_below
 * @property {number} most_listed
 * @property {number} spelled_out_up_to
 * @property {Record<string, number>} units the zeros that each stands for
 */

/** @typedef {{key: string, values: Record<string, string | number>}} Note A line of [note]. */

// Python's \b, \w and \d know every script, and JavaScript's only ASCII.
const CAPITALS = /(?<![\p{L}\p{N}_])[A-Z]{2,}(?![\p{L}\p{N}_])/gu;
const ABBREVIATIONS = /(?<![\p{L}\p{N}_])([A-Za-z]|Mrs?|Ms|Dr|St|etc|vs)\./gu;
const NEXT_SENTENCE = /[.?!]["']? +["']?[\p{L}\p{Nl}\p{No}_]/gu;
const [LETTERS, DIGITS] = [/\p{L}/gu, /\p{Nd}/gu];

/**
 * A model that was `changed` on purpose is expected to go wrong.
 * @param {Pick<About, "source_language" | "longest_trained">} about
 * @param {Trace} trace @param {Tables} tables @returns {Note[]}
 */
export function notesOn({ source_language, longest_trained }, trace, tables, changed = false) {
  const { model, predictions } = trace;
  const [source, predicted] = [trace.encoder.tokens, predictions.map((each) => each.token)];
  const typed = detokenize(source);
  /** @type {Note[]} */ const doubts = [];
  const notes = [...onReading(source_language, trace, typed, tables)];
  const shares = predictions.map((each) => Math.exp(each.log_probability));
  const probability = meanOf(shares);
  if (longest_trained && source.length > longest_trained) {
    doubts.push(note("long", { model, count: source.length, longest: longest_trained }));
  }
  if (trace.target_given) notes.push(note("given_target", { model, probability }));
  else if (!changed && !notes.length) {
    doubts.push(...onTranslation(typed, detokenize(predicted), tables));
  }
  if (predicted.at(-1)?.role !== "end") notes.push(note("length_cap", { count: predicted.length }));
  return [...doubts, ...notes];
}

/** @param {string} language @param {Trace} trace @param {string} typed @param {Tables} tables */
function* onReading(language, { model, encoder, predictions, interventions }, typed, tables) {
  const isEnglish = 2 * all(/[A-Za-z]/g, typed).length > all(LETTERS, typed).length;
  if (language === "ko" ? !hasHangul(typed) : language === "en" && !isEnglish) {
    yield note(`expects_${language}`, { model });
  }
  // An unknown token that the model wrote itself has no typed characters.
  const unknown = [...encoder.tokens, ...predictions.map((each) => each.token)]
    .filter((token) => token.role === "unknown" && token.piece !== UNKNOWN)
    .map((token) => detokenize([token]));
  // Without the norm, logits grow so large that any token's probability may round to 0.
  const isRuledOut = (/** @type {number} */ log) =>
    interventions?.no_norm ? log === -Infinity : Math.exp(log) === 0;
  const ruled_out = predictions
    .filter((each) => isRuledOut(each.log_probability))
    .map((each) => each.token.piece.replaceAll("▁", " ").trim())
    .filter((text) => !unknown.includes(text));
  for (const [key, texts] of Object.entries({ unknown, ruled_out })) {
    const characters = shorten([...new Set(texts)].join(" "), tables.most_listed);
    if (texts.length) yield note(key, { model, characters });
  }
}

/**
 * The mistakes that a model makes with confidence, and that show without knowing a language.
 * @param {string} source @param {string} output @param {Tables} tables
 */
function* onTranslation(source, output, tables) {
  const capitals = all(CAPITALS, source).join("").length;
  if (capitals >= 4 && 2 * capitals > all(LETTERS, source).length) yield note("capitals", {});
  const [read, written] = [numbers(source, tables), numbers(output, tables)];
  const lost = [...read.keys()].filter((value) => value && !written.has(value));
  // A small number may have become a word, unless another number has taken its place.
  const isReplaced = [...written.keys()].some((value) => !read.has(value));
  if (lost.some((value) => isReplaced || value > tables.spelled_out_up_to)) {
    const listed = lost.map((value) => read.get(value)).join(", ");
    yield note("numbers", { numbers: shorten(listed, tables.most_listed) });
  }
  const [before, after] = [source, output].map(
    (text) => 1 + all(NEXT_SENTENCE, text.replace(ABBREVIATIONS, "")).length,
  );
  if (after < before) yield note("sentences", { before, after });
}

/** Each as it is written, by its value: 5만 is 50,000. @param {string} text @param {Tables} tables */
function numbers(text, { units }) {
  const unit = Object.keys(units).join("|");
  const pattern = String.raw`(\p{Nd}+(?:[,. ]\p{Nd}{3})*)(?!\p{Nd}) ?((?:${unit})*)`;
  /** @type {Map<bigint, string>} */ const found = new Map();
  for (const [whole, digits, names] of text.matchAll(new RegExp(pattern, "giu"))) {
    const zeros = all(new RegExp(unit, "g"), names.toLowerCase()).map((x) => "0".repeat(units[x]));
    found.set(BigInt([...all(DIGITS, digits).map(digitValue), ...zeros].join("")), whole.trim());
  }
  return found;
}

/** Unicode gives every script's digits in a row, from 0 to 9. @param {string} digit */
function digitValue(digit) {
  const code = digit.codePointAt(0) ?? 0;
  let before = 0;
  while (String.fromCodePoint(code - before - 1).match(DIGITS)) before++;
  return before % 10;
}

/** @param {string} key @param {Note["values"]} values @returns {Note} */
const note = (key, values) => ({ key, values });

/** @param {RegExp} pattern @param {string} text @returns {string[]} */
const all = (pattern, text) => text.match(pattern) ?? [];
