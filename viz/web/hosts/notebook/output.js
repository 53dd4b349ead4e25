/** A notebook's output as a host. It is static, so it offers no control that needs Python. */

/** @import {Changes, Makers} from "#web/panels/renderer.js" */
import { joinNotebook, storedOutput } from "#web/hosts/notebook/frame.js";
import { compose, sayerOf } from "#web/page/compose.js";
import { createDetail } from "#web/page/detail.js";
import { createRenderer } from "#web/panels/renderer.js";
import { text } from "#web/pictures/controls.js";
import { purge, react, toImage } from "#web/plot/plot.js";

/** @param {Makers} makers Of the panels that it shows. */
export async function showOutput(makers) {
  const { body, notes, hint, setting } = await storedOutput();
  const isExplorer = body.content.picture.page === "attention";
  const can = (/** @type {Changes} */ changes) =>
    isExplorer && Object.keys(changes).join() === "kind";
  const renderer = createRenderer(makers, { can, detail: createDetail(), onAsk() {}, onMove() {} });
  renderer.context.Plotly = { react, purge, toImage };
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  main.replaceChildren(renderer.element);
  if (frameElement) joinNotebook(/** @type {HTMLElement} */ (frameElement), main);
  main.inert = true; // or the explorer would take the focus from the cell that is being typed in
  const panels = [
    ...notes.map((/** @type {string} */ note) => text("note", note)),
    ...compose(body, setting, {}),
  ];
  if (hint) panels.push(text("hint", hint));
  renderer.draw(panels, setting, sayerOf(body, setting));
  main.inert = false;
}
