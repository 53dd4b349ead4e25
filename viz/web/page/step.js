/** A lecture's step around its picture: as a slide, or as the section in sight of an article. */

/** @import {Say} from "#web/base/text.js" */
/** @import {Rules, View} from "#web/base/view.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Content} from "./compose.js" */
import { shorten } from "#web/base/dom.js";
import { button, group, text } from "#web/pictures/controls.js";

/**
 * @typedef {object} Section What a reader gets of every step. From pages/presenting.py.
 * @property {string} title @property {number} minutes @property {string[]} terms
 * @property {Record<string, Panel[]>} words By the field of the lecture's file.
 * @property {boolean} has_picture
 *
 * @typedef {{title: string, sections: Section[]}} Article
 *
 * @typedef {object} Presented
 * @property {View | null} own_view The fields that name its picture, if it has one.
 * @property {string | null} own_text The sentence that its words speak of, if they do.
 * @property {[number, string][]} route The steps to pass through, with their titles.
 * @property {string[] | null} controls @property {boolean} reveal As in a lecture's file.
 * @property {string[]} turns The fields that are shown one at a time. Empty: all at once.
 * @property {string[]} untaught The glossary's terms that only a later step introduces.
 * @property {boolean} has_answer @property {boolean} is_withheld
 * @property {boolean} is_readable Whether its lecture has text for reading.
 * @property {Article | null} article While the lecture is being read.
 * @property {boolean} [isPrinted]
 * @property {Panel[]} [onward] The button to the next lesson, on a last step in the app.
 * @property {string} [other_language] One that it can be switched to while it is presented.
 *
 * @typedef {Section & Presented} Step
 */

/** @param {View} view @param {Step} step @param {Content | null} content @param {Panel[]} picture
 * @param {Say} say @param {Rules} rules @returns {Panel[]} */
export function aroundStep(view, step, content, picture, say, rules) {
  const naming = ["page", rules.picture_fields[view.page] ?? "page"];
  // A click on a cell, the map or a row can lead to another picture.
  const hasLeft = naming.some((name) => view[name] !== (step.own_view ?? view)[name]);
  const back = hasLeft ? [button(say("lecture.back"), { step: view.step })] : [];
  const language = step.other_language;
  const switching = language ? [button(say(`language.${language}`), { language })] : [];

  const isOutdated = view.carried && showsAnotherSentence(step, content);
  // Words about another sentence give way to the caption, which follows the picture.
  const givesWay = isOutdated && step.turns.length > 0 && !step.article;
  const isAllAtOnce = givesWay || step.article || step.isPrinted || !step.has_picture;
  const turns = isAllAtOnce ? [] : step.turns;
  const sentence = shorten(step.own_text ?? "", 60);
  const isNoted = isOutdated && !givesWay && hasWords(step);
  const notice = isNoted ? [text("note", say("lecture.written_for", { text: sentence }))] : [];

  const wantsCaption =
    !step.turns.length || step.turns.includes("caption") || isOutdated || hasLeft;
  const presenter = {
    type: "Presenter",
    step: view.step,
    fillsScreen: view.lecture !== "tour" && !step.article, // those are read at a desk
    route: step.route,
    sentence: view.text,
    carried: view.carried,
    controls: hasLeft ? null : controlsOf(step),
    reveal: step.reveal && !hasLeft && !step.article,
    turns,
    caption: wantsCaption && !step.is_withheld,
    hasAnswer: step.has_answer && !givesWay,
    isReadable: step.is_readable,
    isRead: Boolean(step.article),
  };
  if (step.article) {
    const live = step.has_picture ? [...notice, ...back, ...picture] : [];
    const sections = step.article.sections.map((each, at) => sectionOf(each, at + 1, say));
    sections.at(-1)?.after.push(...(step.onward ?? []));
    const heading = [...headingOf(step.article, say), ...switching];
    const article = { type: "Article", heading, sections, step: view.step, picture: live };
    return [{ ...article, sentence: view.text }, presenter];
  }
  const buttons = [...back, ...switching, ...(step.onward ?? [])];
  const words = givesWay || !step.has_picture ? buttons : slideWords(step, turns, buttons, view);
  return [group("slide", [text("title", step.title), ...words]), ...notice, ...picture, presenter];
}

/** A clicker presses the buttons of the picture's player. @param {Step} step */
const controlsOf = ({ controls, reveal }) =>
  controls && reveal ? [...controls, "stage"] : controls;

/** A recording keeps its own sentence, and some pictures have none.
 * @param {Step} step @param {Content | null} content */
function showsAnotherSentence({ own_text }, content) {
  const isOwn = own_text === null || content?.view.text === own_text;
  return !isOwn && Boolean(content?.picture.has_sentence);
}

/** @param {Section} section */
const hasWords = ({ words }) => Object.values(words).some((panels) => panels.length);

/** @param {Step} step @param {string[]} turns @param {Panel[]} buttons @param {View} view */
function slideWords({ words }, turns, buttons, view) {
  const sentences = words.sentences.map((panel) => ({ ...panel, chosen: view.text }));
  /** @type {Record<string, Panel[]>} */ const fields = {
    note: [...words.note, ...words.choices],
    formula: words.formula,
    try: [...words.try, ...sentences],
    caption: [],
  };
  if (!turns.length)
    return [...fields.formula, ...buttons, ...fields.note, ...fields.try, ...words.answer];
  const inTurn = turns.map((name) => group("turn", fields[name]));
  return [...buttons, group("turns", inTurn), ...words.answer];
}

/** @param {Article} article @param {Say} say */
function headingOf({ title, sections }, say) {
  const minutes = sections.reduce((sum, each) => sum + each.minutes, 0);
  const length = say("lecture.minutes_in_class", { steps: sections.length, minutes });
  const isTimed = sections.every((each) => each.minutes);
  return [text("title", title), ...(isTimed ? [text("about", length)] : [])];
}

/** Its words before its picture, and those after it. @param {Section} section @param {number} number @param {Say} say */
function sectionOf({ title, minutes, terms, words, has_picture }, number, say) {
  const facts = [];
  if (minutes) facts.push(say("lecture.minutes", { minutes }));
  if (terms.length) facts.push(say("lecture.terms", { terms: terms.join(", ") }));
  const heading = [text("title", `${number}. ${title}`)];
  if (facts.length) heading.push(text("about", facts.join(" · ")));
  const told = ["note", "reading", "formula", "try", "sentences"].flatMap((name) => words[name]);
  return {
    before: [...heading, ...told],
    after: [...words.choices, ...words.answer],
    hasPicture: has_picture,
  };
}

/** Whether the caption, an experiment's finding, would give the answer away. @param {View} view @param {Step} step */
export const givesAway = (view, step) => step.has_answer && view.page === "experiments";
