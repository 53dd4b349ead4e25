/** One plain sentence that reads a row of the picture. */

import { fill, html, isolated, shorten } from "#web/base/dom.js";
/** @import {Label} from "./data.js" */
/** @import {State} from "./state.js" */
import { largestAt } from "#web/base/packed.js";

const PEAKED_FROM = 0.35;

/** A meaning, unlike a /sound/. @param {string} note */
const quoted = (note) => (note.startsWith("/") ? note : `‘${note}’`);

/** @param {State} state @param {number} query */
export function caption({ data, grid, matrix, selection }, query) {
  /** @param {Label} label @param {string} role */
  const name = ({ text, note }, role) => [
    html("b", { class: `hs-${role}` }, isolated(shorten(text, 30))),
    ...(note ? [" ", html("i", { class: "hs-faint" }, isolated(quoted(shorten(note, 30))))] : []),
  ];
  const skipped = selection.skip_first && grid.visibleKeys[query] > 1 ? 1 : 0;
  const key = skipped + largestAt(matrix[query].subarray(skipped));
  const apart = fill(data.text.apart_from_first, { weight: matrix[query][0].toFixed(2) });
  const opening = skipped ? apart : [];
  const weight = matrix[query][key];
  const finding = fill(data.text[weight >= PEAKED_FROM ? "peaked" : "spread"], {
    who: data.text[selection.head === "mean" ? "all_heads" : "one_head"],
    key: name(grid.keys[key], "key"),
    weight: weight.toFixed(2),
  });
  if (grid.measure !== "weights") {
    const subject = (selection.kind === "cross" && grid.predicted) || grid.queries;
    const parts = { query: name(subject[query], "query"), key: name(grid.keys[key], "key") };
    const facts = { ...parts, weight: weight.toFixed(2) };
    return [...opening, ...fill(data.text[`caption_${grid.measure}`], facts)];
  }
  // A merged decoder row averages steps that predict different tokens.
  const isMixed = selection.kind === "decoder" && selection.words;
  const sentence = fill(
    data.text[isMixed ? "caption_decoder_words" : `caption_${selection.kind}`],
    {
      query: name(grid.queries[query], "query"),
      predicted: grid.predicted ? name(grid.predicted[query], "query") : [],
      finding,
    },
  );
  return [...opening, ...sentence];
}
