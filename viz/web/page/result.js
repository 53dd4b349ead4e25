/** The lines above a picture: the translation, and what to know before trusting it. */

/** @import {PackedTrace} from "#web/base/packed.js" */
/** @import {Say} from "#web/base/text.js" */
/** @import {Rules, View} from "#web/base/view.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Content, Options} from "./compose.js" */
import { shorten } from "#web/base/dom.js";
import { only } from "#web/base/view.js";
import { readGlosses } from "#web/live/glosses.js";
import { markedTranslation, onOneLine } from "#web/page/translation.js";
import { button, group, text } from "#web/pictures/controls.js";

/** @type {Record<string, string>} The two bundled models that read English. */
const OTHER_LANGUAGE = { "en-de": "en-ko", "en-ko": "en-de" };

/** @param {Content} content @param {PackedTrace} trace @param {Say} say @param {Rules} rules @param {Options} options */
export function resultLine({ view, picture, changes }, trace, say, rules, options) {
  const typed = trace.typed ?? "";
  const line = [];
  if (!options.hasSentenceBox) line.push(text("heading", view.step ? typed : shorten(typed, 90)));
  else line.push(text("sentence", shorten(typed, 90))); // seen only while the box holds another
  // A model that was changed on purpose is expected to go wrong.
  const unsure = changes ? [] : trace.unsure;
  if (trace.translation !== null) {
    const { translation, parts_out } = trace;
    // Without one of its parts, a model often writes one word until it is stopped.
    line.push(
      parts_out?.length ? onOneLine(translation) : markedTranslation(translation, unsure, say),
    );
  }

  const other = OTHER_LANGUAGE[trace.model];
  const isKoreanAlready = say.language === "ko" && trace.model === "en-ko";
  if (options.hasSentenceBox && options.models?.includes(other) && !isKoreanAlready)
    line.push(button(say(`app.into_${other}`), { model: other, target: "" }, null, { once: true }));

  if (changes) {
    const undo = button(say("changed.undo"), only(rules.defaults, rules.interventions));
    line.push(group("marker", [text("label", changes), undo]));
  } else if (options.hasSentenceBox) line.push(text("about", about(trace, say)));
  return group("result", line, picture.has_sentence ? typed : ""); // a saved picture has this label
}

/** @param {View} view @param {PackedTrace} trace @param {Say} say @returns {Panel[]} */
export function notes(view, trace, say) {
  // A lesson says in its own words what there is to know.
  if (view.plain && view.step && !view.carried) return [];
  const { notes: ofTheRun, stronger } = trace.wording[say.language];
  const sentences = [...ofTheRun];
  if (view.prefix.length && view.target.trim()) sentences.push(say("note.set_aside"));
  const { wrong } = readGlosses(view.glosses);
  if (wrong.length) sentences.push(say("note.glosses", { entries: shorten(wrong.join(", "), 80) }));
  if (!sentences.length) return [];

  const panels = [text("note", sentences.join(" "))];
  if (stronger && !view.step) {
    const label = say("note.stronger", { model: stronger.split("/")[1] });
    panels.push(button(label, { command: "pick", name: stronger }, null, { once: true }));
  }
  return [group("noted", panels)];
}

/** @param {PackedTrace} trace @param {Say} say */
function about({ model, config }, say) {
  if (Object.hasOwn(say.table.model, model)) return say.table.model[model];
  const stacks = [config.encoder, config.decoder].filter(Boolean);
  const layers = stacks.map((stack) => stack.layers).join(" + ");
  const shape = say("picker.shape", { layers, heads: stacks[0].heads, d_model: config.d_model });
  return `${model}: ${shape}.`;
}
