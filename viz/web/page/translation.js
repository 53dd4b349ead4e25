/** The translation, with a mark on each word that the model was unsure of. */

/** @import {UnsureWord} from "#web/base/packed.js" */
/** @import {Say} from "#web/base/text.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
import { probabilityText } from "#web/base/text.js";

/** @param {string} translation @param {UnsureWord[]} unsure @param {Say} say @returns {Panel} */
export function markedTranslation(translation, unsure, say) {
  const characters = [...translation];
  const parts = [];
  let done = 0;
  for (const { text, start, probability } of unsure) {
    const end = start + [...text].length;
    const word = characters.slice(start, end).join("");
    const facts = { word, probability: probabilityText(Math.log(probability)) };
    const mark = { tabindex: "0", "aria-description": say("note.unsure_word", facts) };
    parts.push(characters.slice(done, start).join(""), ["mark", mark, word]);
    done = end;
  }
  parts.push(characters.slice(done).join(""));
  return { type: "Text", style: "translation", text: ["bdi", {}, ...parts] };
}

/** What does not fit is shown on pointing. @param {string} translation @returns {Panel} */
export function onOneLine(translation) {
  return { type: "Text", style: "translation", text: ["bdi", { title: translation }, translation] };
}
