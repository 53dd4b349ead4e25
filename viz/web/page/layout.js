/** Lays out one picture with its tabs, controls, formulas and caption, whoever drew it. */

/** @import {Input} from "#web/base/packed.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Drawing} from "#web/pictures/controls.js" */
/** @import {Content} from "./compose.js" */
import { group, text } from "#web/pictures/controls.js";
import { draw } from "#web/pictures/pictures.js";

const TABS_ON_THEIR_OWN_FROM = 6; // so many leave no room for the picture's controls
const NAMED_CHOICES = ["side", "query", "beams"];

/** Null if the content lacks what the View asks for.
 * @param {Content} content @param {Pick<Input, "view" | "say" | "rules" | "palette" | "can" | "isStill" | "untaught">} input */
export function drawingOf(content, input) {
  return content.drawing ?? draw(content.picture, /** @type {Input} */ ({ ...content, ...input }));
}

/** @param {Drawing} drawing @param {Record<string, any>} panel The composer's. @returns {Panel[]} */
export function laidOut(drawing, { tabs, title, hidesCaption, hidesFormulas }) {
  const { picture, formulas = [], above = [] } = drawing;
  const caption = [drawing.caption, drawing.hint].filter(Boolean).join(" ");
  const controls = (drawing.controls ?? []).filter(({ options }) => !options || options.length > 1);
  const isWide = tabs[0]?.children?.length >= TABS_ON_THEIR_OWN_FROM;
  const rows = isWide ? [tabs, controls] : [[...tabs, ...controls]];
  const chosen = chosenIn(controls).filter(({ changes }) =>
    NAMED_CHOICES.some((name) => name in changes),
  );
  return [
    ...rows.filter((row) => row.length).map((row) => group("controls", row)),
    ...(formulas.length && !hidesFormulas ? [group("formulas", formulas)] : []),
    ...above,
    named(picture, title, [title, ...chosen.map(({ label }) => label)].join(" · ")),
    ...(caption && !hidesCaption ? [text("caption", caption)] : []),
  ];
}

/** The layer and the head that its menus show, if it has such. @param {Drawing} drawing */
export function openHead({ controls = [] }) {
  const { layer, head } = Object.assign({}, ...chosenIn(controls).map(({ changes }) => changes));
  return layer ? { layer, head } : null;
}

/** @param {Panel[]} controls @returns {Panel[]} */
function chosenIn(controls) {
  const options = controls.flatMap((each) => each.options ?? each.children ?? []);
  return options.filter(({ pressed, changes }) => pressed && changes);
}

/** Each chart is saved under a `label` of its own. Its `name` gives another picture a new plot, since
 * Plotly would keep the margins of the one before.
 * @param {Panel} panel @param {string} name @param {string} label @returns {Panel} */
function named(panel, name, label) {
  const { type, children, source } = panel;
  if (children) {
    const each = (/** @type {Panel} */ child) => named(child, name, label);
    return { ...panel, children: children.map(each) };
  }
  if (type !== "Chart" && type !== "Illustration") return panel;
  return { ...panel, name, source: source.includes(label) ? source : `${source} · ${label}` };
}
