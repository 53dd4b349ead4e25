/** The controls above a live page, and the words around a step. */

/** @import {Say} from "#web/base/text.js" */
/** @import {View} from "#web/base/view.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Site, Step} from "#web/hosts/export/site.js" */
import { hasHangul } from "#web/model/text.js";
import { button, group, menu, text } from "#web/pictures/controls.js";

/** @param {View} view @param {Site} site @param {Say} say @param {number} lastStep @returns {Panel[]} */
export function topBar(view, site, say, lastStep) {
  const { pictures } = site.models[0];
  const pages = [...new Set(pictures.map(({ page }) => page))].map((page) =>
    button(say(`page.${page}`), { page }, page === view.page),
  );
  if (site.languages[say.language].steps.length)
    pages.push(button(say("page.lecture"), { step: lastStep }, false));
  const first = [
    text("brand", say("app.name")),
    { type: "Tabs", label: say("page.label"), name: "page", options: pages },
    languages(site, say),
  ];

  const entries = [
    ["text", "sentence"],
    ["target", "target"],
  ].map(([name, label]) => ({
    label: say(`app.${label}`),
    name,
    value: view[name],
    also: {},
    lines: 1,
    hint: say(`app.${label}_hint`),
    most: null,
  }));
  /** @type {Panel[]} */ const second = [
    { type: "Form", entries, label: say("app.translate"), also: {}, once: false },
  ];
  const names = site.models.map(({ name }) => name);
  if (names.length > 1) {
    const label = (/** @type {string} */ model) =>
      `${say("app.model")}: ${model === "auto" ? say("app.auto") : model.split(/[\\/]/).at(-1)}`;
    second.push(
      menu(
        say("app.model"),
        ["auto", ...names].map((model) => button(label(model), { model }, model === view.model)),
      ),
    );
  }
  const examples = Object.entries(site.examples).filter(([, example]) =>
    names.includes(hasHangul(example.text) ? "ko-en" : "en-de"),
  );
  const children = examples.map(([name, example]) => {
    const { language, lecture, step, core, carried, ...changes } = example;
    return button(example.text, changes, null, { about: say(`example.${name}`), once: true });
  });
  if (children.length)
    second.push({
      type: "Popover",
      label: say("app.examples"),
      children,
      asks: null,
      style: "menu",
    });
  return [group("bar", first), { ...group("bar", second), name: "sentence" }];
}

/** @param {View} view @param {Step} step @param {boolean} hasLeft Its own picture. @param {Site} site @param {Say} say */
export function aroundStep(view, step, hasLeft, site, say) {
  const [title, ...rest] = step.slide.children;
  const back = hasLeft ? [button(say("lecture.back"), { step: view.step })] : [];
  const other = Object.keys(site.languages).find((language) => language !== say.language);
  const switching = other ? [button(say(`language.${other}`), { language: other })] : [];
  const formulas = rest.splice(0, +(rest[0]?.type === "Formula"));
  const slide = { ...step.slide, children: [title, ...formulas, ...back, ...switching, ...rest] };
  const own = { sentence: view.text, carried: view.carried };
  const reveal = hasLeft ? { controls: null, reveal: false } : {};
  return { slide, presenter: { ...step.presenter, ...own, ...reveal } };
}

/** @param {Site} site @param {Say} say @returns {Panel} */
function languages(site, say) {
  const options = Object.keys(site.languages).map((language) =>
    button(say(`language.${language}`), { language }, language === say.language),
  );
  return { type: "Tabs", label: say("language.label"), name: "language", options };
}
