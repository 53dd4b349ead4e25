/** Meanings to write beside words. The twin of viz/text/glosses.py. */

import { hasHangul } from "#web/model/text.js";

/** The scripts that are written without spaces, as in model/analysis/words.py. */
export const UNSPACED =
  /[\u0e00-\u109f\u1780-\u17ff\u3001-\u312f\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff0f\uff1a-\uff1f\uff61-\uff9f\u{20000}-\u{3ffff}]/u;

/** Each word's meaning, and the entries that are not of that form. @param {string} typed */
export function readGlosses(typed) {
  /** @type {Map<string, string>} */ const meanings = new Map();
  const wrong = [];
  for (const entry of typed.normalize("NFKC").split(/[,;|\n]/)) {
    const [word, meaning] = entry.split(/=(.*)/).map((part) => part.trim());
    if (word && meaning) meanings.set(word, meaning);
    else if (entry.trim()) wrong.push(entry.trim());
  }
  return { meanings, wrong };
}

/**
 * @param {string[]} characters @param {Map<string, string>} meanings
 * @param {string} particles A pattern for those that end a Korean word.
 */
export function byCharacter(characters, meanings, particles) {
  const found = findWords(characters, [...meanings.keys()], particles);
  return found.map((word, at) => (characters[at] === " " ? "" : (meanings.get(word) ?? "")));
}

/**
 * For each character, the one of `words` that it belongs to, or nothing. Longer words win.
 * @param {string[]} characters @param {string[]} words @param {string} particles
 */
function findWords(characters, words, particles) {
  const [found, sentence] = [characters.map(() => ""), characters.join("")];
  const length = (/** @type {string} */ text) => [...text].length;
  for (const word of words.sort((a, b) => length(a) - length(b)).reverse()) {
    let pattern = word.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");
    if (!hasHangul(word) && !UNSPACED.test(word)) {
      pattern = `(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`;
    }
    for (const { index } of sentence.matchAll(new RegExp(pattern, "giu"))) {
      const start = length(sentence.slice(0, index));
      const end = start + length(word);
      if (!found.slice(start, end).some(Boolean)) found.fill(word, start, end);
    }
  }
  for (const { 0: written, index } of sentence.matchAll(/[가-힣]+/g)) {
    const start = length(sentence.slice(0, index));
    const own = found.slice(start, start + written.length);
    found.splice(start, written.length, ...withoutAccidents(written, own, particles));
  }
  return found;
}

/**
 * Korean writes a word and its particles as one, but the 자 of 남자 is only a syllable.
 * @param {string} written @param {string[]} found @param {string} particles
 */
function withoutAccidents(written, found, particles) {
  /** @param {number} start @param {number} end */
  const areParticles = (start, end) =>
    start > 0 && new RegExp(`^.${particles}$`).test(written.slice(start - 1, end));
  const starts = [...found.keys()].filter((at) => found[at] !== found[at - 1]);
  const parts = starts.map((start, at) => ({
    word: found[start],
    start,
    end: starts[at + 1] ?? found.length,
  }));
  const isWhole = parts.every(({ word, start, end }) => word || areParticles(start, end));
  return parts.flatMap(({ word, start, end }) => {
    const fits = start ? areParticles(start, found.length) : word.length > 1;
    return Array(end - start).fill(isWhole || fits ? word : "");
  });
}
