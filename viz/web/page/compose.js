/** Lays out everything beneath the top bar. The app, an export and a notebook all use it. */

/** @import {PackedTrace} from "#web/base/packed.js" */
/** @import {Say, Table} from "#web/base/text.js" */
/** @import {View} from "#web/base/view.js" */
/** @import {Changes, Panel, Setting} from "#web/panels/renderer.js" */
/** @import {Drawing} from "#web/pictures/controls.js" */
import { reworded, sayer } from "#web/base/text.js";
import { explorerHeader } from "#web/explorer/header.js";
import { unpack } from "#web/packing.js";
import { notes, resultLine } from "#web/page/result.js";
import { button, group } from "#web/pictures/controls.js";

/**
 * @typedef {object} Picture An entry of the table in pages/pictures.py.
 * @property {string} page @property {string} name @property {string[]} other_names
 * @property {Changes} opens
 * @property {boolean} has_sentence
 * @property {string} numbers The picture that shows its numbers, if there is one.
 *
 * @typedef {object} Content The data for one View, from pages/content.py or a model in the page.
 * @property {View} view
 * @property {Picture} picture
 * @property {Picture[]} tabs The pictures of its page.
 * @property {string} changes The interventions, in words.
 * @property {PackedTrace} [trace] Absent if the picture needs no model.
 * @property {string[]} [decided_by] Fields of the View that need other data once they change.
 * @property {Changes} [example] What the picture shows in place of the View's sentence.
 * @property {Drawing} [drawing] If Python drew the picture.
 * @property {import("#web/pictures/experiments.js").Comparison} [comparison]
 * @property {import("#web/pictures/learning.js").Training} [toy]
 *
 * @typedef {object} Body
 * @property {Table} [reworded] The words that differ for this model, or in this host.
 * @property {Content | Uint8Array | null} [content] Perhaps still packed.
 * @property {Panel[]} [panels] In place of a picture.
 *
 * @typedef {object} Options
 * @property {boolean} [hasSentenceBox] Without one, the result line shows the sentence too.
 * @property {boolean} [hidesCaption] Where it would give an exercise's answer away.
 * @property {boolean} [hidesFormulas] Where one thing is said at a time.
 * @property {boolean} [reveals] Whether a picture with stages begins at its first.
 * @property {string[]} [untaught] Terms of the glossary that a picture should do without.
 * @property {string[]} [models] The bundled ones that can be run.
 */

/** @param {Body} body @param {Setting} setting */
export const sayerOf = (body, { language, table }) =>
  sayer(language, reworded(table, body.reworded ?? {}));

/** @param {Body} body @returns {Content | null} */
export function contentOf(body) {
  if (body.content instanceof Uint8Array) body.content = unpack(body.content);
  return /** @type {Content} */ (body.content) ?? null;
}

/** @param {Body} body @param {Setting} setting @param {Options} options @returns {Panel[]} */
export function compose(body, setting, options) {
  const content = contentOf(body);
  if (!content) return body.panels ?? [];
  const say = sayerOf(body, setting);
  const picture = picturePanel(content, say, options);
  const { trace, view } = content;
  const standsAlone = view.step && content.picture.name === "whiteboard";
  if (!trace || trace.typed === null || standsAlone) return [picture];
  return [
    resultLine(content, trace, say, setting.rules, options),
    ...notes(view, trace, say),
    picture,
  ];
}

/** @param {Content} content @param {Say} say @param {Options} options @returns {Panel} */
function picturePanel(content, say, { hidesCaption, hidesFormulas, reveals, untaught }) {
  const { picture, trace, view } = content;
  if (trace && picture.page === "attention")
    return { type: "Explorer", header: explorerHeader(view, trace, say, untaught) };
  const [tabs, title] = [tabsOf(content, say), titleOf(picture, say)];
  const options = { hidesCaption, hidesFormulas, reveals, untaught };
  return { type: "Picture", content, say, tabs, title, ...options };
}

/** A picture and its numbers share a tab. While presenting, the lecture's step makes this choice.
 * @param {Content} content @param {Say} say */
function tabsOf({ tabs, picture, view, example }, say) {
  if (view.step || tabs.length < 2) return [];
  const own = tabs.filter(({ name }) => !tabs.some(({ numbers }) => numbers === name));
  const open = own.find(({ name, numbers }) => [name, numbers].includes(picture.name));
  const buttons = own.map((each) =>
    button(titleOf(each, say), each === open ? {} : each.opens, each === open),
  );
  const row = group("choice", buttons, say(`${picture.page}_tabs.label`));
  const numbers = tabs.find(({ name }) => name === open?.numbers);
  if (!open || !numbers) return [row];
  const isNumbers = numbers.name === picture.name;
  const changes = isNumbers ? open.opens : { ...example, ...numbers.opens };
  return [row, button(say("stage.numbers"), changes, isNumbers)];
}

/** @param {Picture} picture @param {Say} say */
const titleOf = ({ page, name }, say) => say(name ? `${page}_tabs.${name}` : `page.${page}`);
