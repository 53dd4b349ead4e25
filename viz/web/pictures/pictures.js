/** The pictures that the browser draws, in every host. They touch no page, and return panels. */

/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Drawing} from "./controls.js" */
/** @import {Input} from "#web/base/packed.js" */
import { cell } from "#web/pictures/cell.js";
import { group, text } from "#web/pictures/controls.js";
import { journey } from "#web/pictures/journey.js";
import { learning } from "#web/pictures/learning.js";
import { sandbox, similarity, summed, table, waves } from "#web/pictures/positions.js";
import { stepper } from "#web/pictures/stepper.js";
import { whiteboard } from "#web/pictures/whiteboard.js";

/** @type {Record<string, (input: Input) => Drawing | null>} Null if the PackedTrace lacks what is asked. */
export const PICTURES = {
  map: journey,
  table,
  waves,
  similarity,
  sum: summed,
  formula: sandbox,
  cell,
  whiteboard,
  steps: stepper,
  learning,
};

const TABS_ON_THEIR_OWN_FROM = 6; // so many leave no room for the picture's controls

/** As compose.py lays out the others.
 * @param {Drawing} drawing @param {{tabs: Panel[], title: string}} around @returns {Panel[]} */
export function laidOut(
  { picture, caption, controls = [], formulas = [], above = [] },
  { tabs, title },
) {
  const offered = controls.filter(({ options }) => !options || options.length > 1);
  const isWide = tabs.some(({ children }) => children.length >= TABS_ON_THEIR_OWN_FROM);
  const rows = isWide ? [tabs, offered] : [[...tabs, ...offered]];
  // Each picture is saved under a name of its own.
  const options = offered.flatMap((each) => each.options ?? each.children ?? []);
  const chosen = options.filter(
    ({ pressed, changes }) => pressed && (changes?.side || changes?.query >= 0),
  );
  const name = [title, ...chosen.map(({ label }) => label)].join(" · ");
  return [
    ...rows.filter((row) => row.length).map((row) => group("controls", row)),
    ...(formulas.length ? [group("formulas", formulas)] : []),
    ...above,
    named(picture, name),
    text("caption", caption),
  ];
}

/** @param {Panel} panel @param {string} name @returns {Panel} */
function named(panel, name) {
  const { children, source } = panel;
  if (children)
    return { ...panel, children: children.map((/** @type {Panel} */ each) => named(each, name)) };
  return source && !source.includes(name) ? { ...panel, source: `${source} · ${name}` } : panel;
}
