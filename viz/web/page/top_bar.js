/** The controls above every page: which page, which sentence, which model. */

/** @import {Say} from "#web/base/text.js" */
/** @import {Rules, View} from "#web/base/view.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
import { shorten } from "#web/base/dom.js";
import { button, group, menu, text } from "#web/pictures/controls.js";

/**
 * @typedef {object} Offers What a host can do. The app's come from pages/offers.py.
 * @property {string[]} pages
 * @property {string[]} languages
 * @property {number} [lecture_step] Where "Lecture" leads, if there is no list of steps.
 * @property {Panel[]} [actions] Such as Export.
 * @property {Sentence} [sentence] Absent on a page that has none.
 * @property {Panel[]} [files] In its place, on the list of steps.
 * @property {boolean} [has_picker] Whether more models can be opened than it has.
 * @property {boolean} [has_tour] Whether the lecture `tour` can be opened.
 *
 * @typedef {object} Sentence
 * @property {string[]} tasks @property {number} [tokens] @property {number | null} most_tokens
 * @property {Record<string, View>} examples
 * @property {boolean} [reads_pairs] Whether the second box is part of the model's input.
 */

const TOKEN_COUNTS = [1, 4, 8, 16, 32];
const WITHOUT_A_TAB = ["heads", "lecture"]; // reached from "More detail", and from the lecturers' menu
const ABOUT_THE_TARGET = ["decoding", "experiments"];

/** @param {View} view @param {Offers} offers @param {string[]} models @param {Say} say @param {Rules} rules */
export function topBar(view, offers, models, say, rules) {
  const shown = offers.pages.includes(view.page) ? view.page : "attention";
  const otherLanguages = offers.languages.filter((language) => language !== say.language);
  const rows = [
    group("bar", [
      text("brand", say("app.name")),
      pageTabs(view, shown, offers.pages, say, rules),
      ...forLecturers(shown, offers, say),
      ...otherLanguages.map((language) =>
        button(say(`language.${language}`), { language }, null, { once: true }),
      ),
    ]),
  ];
  if (offers.files) return [...rows, { ...group("bar", offers.files), name: "files" }];
  if (!offers.sentence) return rows;
  if (shown === "attention") rows.push(welcome(offers, say));
  const lower = [
    sentenceForm(view, offers.sentence, say),
    ...settings(view, offers.sentence, say),
    ...exampleMenu(offers.sentence.examples, say, rules),
    ...(offers.has_picker ? [picker(view, say)] : modelMenu(view, models, say)),
  ];
  return [...rows, { ...group("bar", lower), name: "sentence" }];
}

/** @param {View} view @param {string} shown @param {string[]} pages @param {Say} say @param {Rules} rules
 * @returns {Panel} */
function pageTabs(view, shown, pages, say, rules) {
  const lit = shown === "heads" ? "attention" : shown;
  const options = pages
    .filter((page) => !WITHOUT_A_TAB.includes(page))
    .map((page) =>
      button(say(`page.${page}`), opening(page, view, rules), page === lit, {
        meaning: say(`page_about.${page}`),
      }),
    );
  return { type: "Tabs", label: say("page.label"), name: "page", options };
}

/** A page opens at its first picture, until another has been chosen there.
 * @param {string} page @param {View} view @param {Rules} rules */
function opening(page, view, { picture_fields, first_pictures, defaults }) {
  const field = picture_fields[page];
  const first = page === "decoding" && view.chat ? "chat" : first_pictures[page];
  return first && view[field] === defaults[field] ? { page, [field]: first } : { page };
}

/** @param {string} shown @param {Offers} offers @param {Say} say @returns {Panel[]} */
function forLecturers(shown, { pages, lecture_step: step, actions }, say) {
  if (!pages.includes("lecture")) return [];
  const changes = step ? { step } : { page: "lecture" };
  const lecture = button(say("page.lecture"), changes, shown === "lecture" || null, {
    closes: true,
  });
  if (!actions) return [lecture];
  const children = [lecture, ...actions];
  return [{ type: "Popover", label: say("app.lecturers"), children, asks: null, style: "actions" }];
}

/** What this is, and where to begin. @param {Offers} offers @param {Say} say @returns {Panel} */
function welcome({ has_tour }, say) {
  const line = [text("welcome", say("app.welcome"))];
  const more = { once: true, meaning: say("app.about_start") };
  if (has_tour) line.push(button(say("app.start"), { lecture: "tour", step: 1 }, null, more));
  return { ...group("bar", line), name: "welcome" };
}

/** @param {View} view @param {Sentence} offered @param {Say} say @returns {Panel} */
function sentenceForm(view, { reads_pairs }, say) {
  /** @param {string} name @param {string} key */
  function entry(name, key) {
    const words = { label: say(`app.${key}`), hint: say(`app.${key}_hint`) };
    return { name, value: view[name], also: {}, lines: 1, most: null, ...words };
  }
  const isDetail = !view.target && !reads_pairs && !ABOUT_THE_TARGET.includes(view.page);
  const entries = [entry("text", "sentence"), { ...entry("target", "target"), isDetail }];
  return { type: "Form", entries, label: say("app.translate"), also: {}, once: false };
}

/** Those that only some models have. @param {View} view @param {Sentence} offered @param {Say} say */
function settings(view, { tasks, tokens = 0, most_tokens }, say) {
  const menus = [];
  if (tasks.length) {
    const chosen = view.task || tasks[0];
    const options = tasks.map((task) =>
      button(say.table.task[task] ?? task, { task }, task === chosen),
    );
    menus.push(menu(say("task.label"), options));
  }
  if (tokens && most_tokens) {
    const counts = [...new Set([...TOKEN_COUNTS, most_tokens, tokens])].sort((a, b) => a - b);
    const options = counts.map((count) =>
      button(say("app.more", { count }), { tokens: count }, count === tokens),
    );
    menus.push(menu(say("app.tokens"), options));
  }
  return menus;
}

/** @param {string} model @param {Say} say */
function modelLabel(model, say) {
  const folder = model.split(/[\\/]/).filter(Boolean).at(-1) ?? model;
  return `${say("app.model")}: ${model === "auto" ? say("app.auto") : shorten(folder, 24)}`;
}

/** The server fills it when it is opened. @param {View} view @param {Say} say @returns {Panel} */
function picker(view, say) {
  const [label, children] = [modelLabel(view.model, say), [text("title", say("picker.title"))]];
  const meaning = say("glossary.model");
  return { type: "Popover", label, children, meaning, asks: { command: "pick" }, style: "dialog" };
}

/** @param {View} view @param {string[]} models @param {Say} say */
function modelMenu(view, models, say) {
  if (models.length < 2) return [];
  const options = ["auto", ...models].map((model) =>
    button(modelLabel(model, say), { model }, model === view.model),
  );
  return [{ ...menu(say("app.model"), options), meaning: say("glossary.model") }];
}

/** @param {Sentence["examples"]} examples @param {Say} say @param {Rules} rules @returns {Panel[]} */
function exampleMenu(examples, say, { defaults, presenting }) {
  const children = Object.entries(examples).map(([name, example]) => {
    const changes = { ...defaults, ...example };
    for (const kept of ["language", ...presenting]) delete changes[kept];
    const label = `${changes.text} ${changes.target}`.trim();
    return button(label, changes, null, { about: say(`example.${name}`), once: true });
  });
  if (!children.length) return [];
  return [{ type: "Popover", label: say("app.examples"), children, asks: null, style: "menu" }];
}
