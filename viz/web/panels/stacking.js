/** On a phone, blocks that stand side by side go one beneath another, each at the full width. */

/** @import {Figure} from "./labels.js" */
import { axisOf, blocksOf } from "#web/panels/labels.js";

const [GAP, BELOW] = [7.5, 4]; // font sizes: between two blocks, and of that for the upper's labels
const SIGN = /^(\s|<[^>]*>)*[→×+=]/;
const LEGEND = { orientation: "h", x: 0, xanchor: "left", y: 0, yanchor: "bottom", title: {} };

/** For a figure whose layout has `meta.stacks`. @param {Figure} figure @param {number} fontSize */
export function stack({ data, layout }, fontSize) {
  const blocks = blocksOf(layout);
  const gap = (GAP * fontSize) / layout.height;
  const step = (1 + gap) / blocks.length;
  for (const [at, { x, y }] of blocks.entries()) {
    x.domain = [0, 1];
    y.domain = [at === blocks.length - 1 ? 0 : 1 - step * (at + 1) + gap, 1 - step * at];
    y.automargin = true;
    // These rows went by the labels of an earlier block with the same rows.
    const labelled = blocks
      .slice(0, at)
      .findLast((each) => each.y.ticktext && `${each.y.range}` === `${y.range}`);
    if (y.showticklabels === false && labelled) {
      const { ticktext, tickvals, labelalias } = labelled.y;
      Object.assign(y, { showticklabels: true, ticktext, tickvals, labelalias });
    }
  }
  const down = (/** @type {string} */ name) => axisOf(layout, name.replace("x", "y")).domain;
  layout.annotations = layout.annotations.map((/** @type {any} */ note) => {
    const text = note.text.replace(": ", ":<br>");
    if (note.name) return { ...note, text, x: 0.5, y: down(note.name)[1], yshift: fontSize / 2 };
    // A sign between two blocks keeps its place in the list, which the stages count.
    return SIGN.test(note.text) ? { ...note, text: " " } : note;
  });
  for (const { colorbar, xaxis } of data.filter((trace) => trace.colorbar)) {
    const [bottom, top] = down(xaxis);
    Object.assign(colorbar, { x: 1, y: bottom, yanchor: "bottom", len: top - bottom });
  }
  layout.margin.t = Math.max(layout.margin.t, fontSize * 3.5); // for a title of two lines
  layout.meta.below = BELOW * fontSize;
  layout.legend = { ...LEGEND, yref: "container", font: { size: fontSize * 0.85 } };
}
