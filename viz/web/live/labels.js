/** What a token or a word is called on an axis. The twin of viz/text/labels.py. */

/** @import {Token} from "#web/model/trace.js" */
import { byCharacter, readGlosses, UNSPACED } from "#web/live/glosses.js";
import { hasHangul } from "#web/model/text.js";
import { detokenize, isSpecial, WORD_START } from "#web/model/tokenizer.js";

/**
 * @typedef {object} Tables From `label_tables` in viz/export/tables.py.
 * @property {[string, string][]} glosses an example, and its glosses
 * @property {string} particles a pattern for those that end a word
 * @property {string[]} initials
 * @property {string[]} vowels
 * @property {string[]} finals
 * @property {Record<string, [string, string]>[]} meetings how each final and what follows are said
 */

/** @typedef {{text: string, note: string, is_word: boolean}} Label */

const ALPHANUMERIC = /[\p{L}\p{N}]/u;

/**
 * One for each span of positions, which by default is each token.
 * @param {Token[]} tokens
 * @param {{language: string, token: Record<string, string>, glosses?: string, romanize?: boolean}} words
 * with the string table's [token], and the View's last two
 * @param {Tables} tables @returns {Label[]}
 */
export function labels(tokens, words, tables, spans = tokens.map((_, at) => [at])) {
  const pieces = tokens.map((token) => (isSpecial(token) ? [] : [...token.piece]));
  const sentence = pieces.flat();
  const offsets = [0];
  for (const [at, piece] of pieces.entries()) offsets.push(offsets[at] + piece.length);
  const sounds = romanise(sentence, tables);
  const typed = detokenize(tokens).replace(/\.+$/, "");
  const needsHelp = words.language !== "ko"; // with Hangul
  const known = (needsHelp && tables.glosses.find(([example]) => example === typed)?.[1]) || "";
  const spaced = sentence.map((each) => (each === WORD_START ? " " : each));
  const { meanings } = readGlosses(`${known}, ${words.glosses ?? ""}`);
  const glosses = byCharacter(spaced, meanings, tables.particles);
  const isSounded = needsHelp && (words.romanize ?? true);

  return spans.map((span) => {
    const first = tokens[span[0]];
    if (isSpecial(first)) return { text: words.token[first.role], note: "", is_word: false };
    const [start, end] = [offsets[span[0]], offsets[span[0] + span.length]];
    const part = (/** @type {string[]} */ all) => all.slice(start, end).join("").replace(/^▁+/, "");
    const text = part(sentence);
    const own = glosses
      .slice(start, end)
      .filter((gloss, at, all) => gloss && gloss !== all[at - 1]);
    let note = own.join(" ").replaceAll(" -", "");
    if (span.some((at) => tokens[at].role === "unknown")) note = words.token.unknown;
    else if (!note && hasHangul(text) && isSounded) note = `/${part(sounds)}/`;
    const continues = [sentence[start - 1] ?? "", sentence[start] ?? ""].every(
      (each) => ALPHANUMERIC.test(each) && !UNSPACED.test(each),
    );
    return { text: (continues ? "-" : "") + (text || "␣"), note, is_word: ALPHANUMERIC.test(text) };
  });
}

/**
 * Of tokens that could each follow `before`. Two that would read alike show their spaces, or their ids.
 * @param {Token[]} before @param {Token[]} rivals
 * @param {Parameters<typeof labels>[1]} words @param {Tables} tables @returns {Label[]}
 */
export function rivalLabels(before, rivals, words, tables) {
  /** @type {((text: string, token: Token) => string)[]} */
  const spellings = [
    (text, { piece }) => (piece.startsWith(WORD_START) ? `␣${text.replace(/^␣/, "")}` : text),
    (text, { id }) => `${text} #${id}`,
  ];
  const names = rivals.map((token) => labels([...before, token], words, tables)[before.length]);
  for (const spell of spellings) {
    const alike = names.map((name, at) =>
      names.some(({ text }, other) => text === name.text && rivals[other].id !== rivals[at].id),
    );
    for (const [at, name] of names.entries()) {
      if (alike[at]) name.text = spell(name.text, rivals[at]);
    }
  }
  return names;
}

/**
 * Each word's positions. The start, the end and the punctuation that closes a word stand alone.
 * @param {Token[]} tokens
 */
export function wordSpans(tokens) {
  /** @type {number[][]} */ const spans = [];
  /** @type {number[]} */ let span = [];
  for (let at = tokens.length - 1; at >= 0; at--) {
    const { piece } = tokens[at];
    const closes = !span.length && /^[.,?!;:]*$/.test(piece);
    span.unshift(at);
    const isAtEdge = at === 0 || isSpecial(tokens[at]) || isSpecial(tokens[at - 1]);
    if (
      closes ||
      isAtEdge ||
      piece.startsWith(WORD_START) ||
      staysApart(tokens[at - 1], tokens[at])
    ) {
      spans.unshift(span);
      span = [];
    }
  }
  return spans;
}

/** Where a script has no spaces, nothing says which tokens make a word. @param {Token} before @param {Token} token */
function staysApart(before, token) {
  const [last, first] = [[...detokenize([before])].at(-1), [...detokenize([token])].at(0)];
  if (!last || !first || /\p{M}/u.test(first)) return false;
  return UNSPACED.test(last + first);
}

/** The Revised Romanization of each character. @param {string[]} characters @param {Tables} tables */
export function romanise(characters, { initials, vowels, finals, meetings }) {
  /** @type {string | undefined} */ let onset; // where the syllable before changed the first sound
  return characters.map((character, at) => {
    const [own, next] = [letters(character), letters(characters[at + 1] ?? "")];
    if (!own) return character;
    const [start, ways] = [onset ?? initials[own.initial], meetings[own.final]];
    const met = next && (ways[characters[at + 1]] ?? ways[next.initial]);
    onset = met?.[1];
    return start + vowels[own.vowel] + (met?.[0] ?? finals[own.final]);
  });
}

/** @param {string} syllable */
function letters(syllable) {
  if (!/[가-힣]/.test(syllable)) return null;
  const at = syllable.charCodeAt(0) - "가".charCodeAt(0);
  return { initial: Math.floor(at / (21 * 28)), vowel: Math.floor(at / 28) % 21, final: at % 28 };
}
