/** A lecture's step around its picture: its words above, and the presenter's bar beneath. */

/** @import {Say} from "#web/base/text.js" */
/** @import {Rules, View} from "#web/base/view.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
import { button, group, text } from "#web/pictures/controls.js";

/**
 * @typedef {object} Step From pages/lecture.py.
 * @property {string} title
 * @property {Panel[]} words
 * @property {View | null} own_view The fields that name its picture, if it has one.
 * @property {[number, string][]} route The steps to pass through, with their titles.
 * @property {string[] | null} controls @property {boolean} reveal As in a lecture's file.
 * @property {boolean} has_answer
 * @property {string} [other_language] One that it can be switched to while it is presented.
 */

/** @param {View} view @param {Step} step @param {Say} say @param {Rules} rules */
export function aroundStep(view, step, say, rules) {
  const naming = ["page", rules.picture_fields[view.page] ?? "page"];
  // A click on a cell, the map or a row can lead to another picture.
  const hasLeft = naming.some((name) => view[name] !== (step.own_view ?? view)[name]);
  const buttons = [];
  if (hasLeft) buttons.push(button(say("lecture.back"), { step: view.step }));
  const language = step.other_language;
  if (language) buttons.push(button(say(`language.${language}`), { language }));

  const formulas = step.words.filter(({ type }) => type === "Formula");
  const others = step.words.filter(({ type }) => type !== "Formula");
  return {
    slide: group("slide", [text("title", step.title), ...formulas, ...buttons, ...others]),
    presenter: {
      type: "Presenter",
      step: view.step,
      fillsScreen: view.lecture !== "tour", // which is read at a desk
      route: step.route,
      sentence: view.text,
      carried: view.carried,
      controls: hasLeft ? null : step.controls,
      reveal: step.reveal && !hasLeft,
    },
  };
}

/** Whether the caption, an experiment's finding, would give the answer away. @param {View} view @param {Step} step */
export const givesAway = (view, step) => step.has_answer && view.page === "experiments";
