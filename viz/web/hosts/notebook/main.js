/** A notebook's output as a host. It is static, so it offers no control that needs Python. */

/** @import {Changes, Setting} from "#web/panels/renderer.js" */
import { createExplorer } from "#web/explorer/explorer.js";
import { createMap } from "#web/explorer/map.js";
import { joinNotebook, storedOutput } from "#web/hosts/notebook/frame.js";
import { compose, sayerOf } from "#web/page/compose.js";
import { createDetail } from "#web/page/detail.js";
import { createPicture } from "#web/page/picture.js";
import { createRenderer } from "#web/panels/renderer.js";
import { text } from "#web/pictures/controls.js";
import { purge, react, toImage } from "#web/plot/plot.js";

/** @param {{body: any, notes: string[], hint: string, setting: Setting}} output */
function start({ body, notes, hint, setting }) {
  const isExplorer = body.content.picture.page === "attention";
  const can = (/** @type {Changes} */ changes) =>
    isExplorer && Object.keys(changes).join() === "kind";
  const makers = { createExplorer, createMap, createPicture };
  const renderer = createRenderer(makers, { can, detail: createDetail(), onAsk() {}, onMove() {} });
  renderer.context.Plotly = { react, purge, toImage };
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  main.replaceChildren(renderer.element);
  if (frameElement) joinNotebook(/** @type {HTMLElement} */ (frameElement), main);
  main.inert = true; // or the explorer would take the focus from the cell that is being typed in
  const panels = [...notes.map((note) => text("note", note)), ...compose(body, setting, {})];
  if (hint) panels.push(text("hint", hint));
  renderer.draw(panels, setting, sayerOf(body, setting));
  main.inert = false;
}

start(await storedOutput());
