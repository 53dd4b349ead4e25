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
 * @property {number} [lecture_step] Where the Lecture tab leads, if there is no list of steps.
 * @property {Panel[]} [actions] Such as Export.
 * @property {Sentence} [sentence] Absent on a page that has none.
 * @property {Panel[]} [files] In its place, on the list of steps.
 * @property {boolean} [has_picker] Whether more models can be opened than it has.
 *
 * @typedef {{tasks: string[], tokens?: number, most_tokens: number | null, examples: Record<string, View>}} Sentence
 */

const TOKEN_COUNTS = [1, 4, 8, 16, 32];

/** @param {View} view @param {Offers} offers @param {string[]} models @param {Say} say @param {Rules} rules */
export function topBar(view, offers, models, say, rules) {
  const shown = offers.pages.includes(view.page) ? view.page : "attention";
  const pages = offers.pages.map((page) => {
    const step = page === "lecture" && offers.lecture_step;
    return button(
      say(`page.${page}`),
      step ? { step } : opening(page, view, rules),
      page === shown,
    );
  });
  const languages = offers.languages.map((language) =>
    button(say(`language.${language}`), { language }, language === say.language),
  );
  const upper = group("bar", [
    text("brand", say("app.name")),
    { type: "Tabs", label: say("page.label"), name: "page", options: pages },
    ...(offers.actions ?? []),
    { type: "Tabs", label: say("language.label"), name: "language", options: languages },
  ]);
  if (offers.files) return [upper, { ...group("bar", offers.files), name: "files" }];
  if (!offers.sentence) return [upper];
  const lower = [
    sentenceForm(view, say),
    ...settings(view, offers.sentence, say),
    ...(offers.has_picker ? [picker(view, say)] : modelMenu(view, models, say)),
    ...exampleMenu(offers.sentence.examples, say, rules),
  ];
  return [upper, { ...group("bar", lower), name: "sentence" }];
}

/** A page opens at its first picture, until another has been chosen there.
 * @param {string} page @param {View} view @param {Rules} rules */
function opening(page, view, { picture_fields, first_pictures, defaults }) {
  const [field, first] = [picture_fields[page], first_pictures[page]];
  return first && view[field] === defaults[field] ? { page, [field]: first } : { page };
}

/** @param {View} view @param {Say} say @returns {Panel} */
function sentenceForm(view, say) {
  /** @param {string} name @param {string} key */
  function entry(name, key) {
    const words = { label: say(`app.${key}`), hint: say(`app.${key}_hint`) };
    return { name, value: view[name], also: {}, lines: 1, most: null, ...words };
  }
  const entries = [entry("text", "sentence"), entry("target", "target")];
  return { type: "Form", entries, label: say("app.translate"), also: {}, once: false };
}

/** Those that only some models have. @param {View} view @param {Sentence} offered @param {Say} say */
function settings(view, { tasks, tokens, most_tokens }, say) {
  const menus = [];
  if (tasks.length) {
    const chosen = view.task || tasks[0];
    const options = tasks.map((task) =>
      button(say.table.task[task] ?? task, { task }, task === chosen),
    );
    menus.push(menu(say("task.label"), options));
  }
  if (most_tokens) {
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
  return { type: "Popover", label, children, asks: { command: "pick" }, style: "dialog" };
}

/** @param {View} view @param {string[]} models @param {Say} say */
function modelMenu(view, models, say) {
  if (models.length < 2) return [];
  const options = ["auto", ...models].map((model) =>
    button(modelLabel(model, say), { model }, model === view.model),
  );
  return [menu(say("app.model"), options)];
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
