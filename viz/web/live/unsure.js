/** The words of a translation that the model was unsure of. The twin of model/analysis/unsure.py. */

/** @import {UnsureWord} from "#web/base/packed.js" */
/** @import {Trace} from "#web/model/trace.js" */
import { wordSpans } from "#web/live/labels.js";
import { detokenize, isSpecial } from "#web/model/tokenizer.js";

/** @param {Trace} trace @param {number} below @returns {UnsureWord[]} */
export function unsureWords({ predictions, target_given }, below) {
  if (target_given) return [];
  const tokens = predictions.map(({ token }) => token);
  const found = [];
  for (const span of wordSpans(tokens)) {
    const word = span.map((at) => tokens[at]);
    const probability = Math.exp(Math.min(...span.map((at) => predictions[at].log_probability)));
    const isWord = word.some((token) => !isSpecial(token) && /[\p{L}\p{N}]/u.test(token.piece));
    if (probability < below && isWord) {
      const [text, soFar] = [word, tokens.slice(0, span[0] + span.length)].map(detokenize);
      found.push({ text, start: [...soFar].length - [...text].length, probability });
    }
  }
  return found;
}
