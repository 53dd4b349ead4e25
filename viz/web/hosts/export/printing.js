/** Printing a lecture: each step's recording, with all of its stages, on a page of its own. */

import { html } from "#web/base/dom.js";
import { unzipped } from "#web/base/stored.js";
/** @import {Context} from "#web/panels/renderer.js" */
/** @import {Site, Step} from "./site.js" */
import { unpack } from "#web/packing.js";
import { sayerOf } from "#web/page/compose.js";
import { panelsOf } from "#web/page/page.js";
import { fitWords } from "#web/panels/fitting.js";
import { drawSnapshot } from "#web/panels/snapshots.js";

const SMALLEST = 6; // pixels

/**
 * The browser will not wait once it is asked to print, so the recordings are opened now. They are
 * only drawn then.
 * @param {Site} site @param {{element: HTMLElement, context: Context}} page
 * @param {() => boolean} isPresenting
 */
export async function prepareToPrint(site, { element, context }, isPresenting) {
  void document.fonts.load('1em "Headscope Math"');
  /** @type {Map<string, Uint8Array>} */ const recordings = new Map();
  const everyStep = Object.values(site.languages).flatMap(({ steps }) => steps);
  for (const name of new Set(everyStep.map(({ recording }) => recording))) {
    recordings.set(name, await unzipped(name));
  }

  const deck = html("div", { class: "hs-deck" });
  addEventListener("afterprint", () => deck.remove());
  addEventListener("beforeprint", () => {
    if (!isPresenting()) return;
    const { steps, setting } = site.languages[context.language];
    deck.style.cssText = element.style.cssText; // the roles' colours
    deck.replaceChildren();
    document.body.append(deck);
    steps.forEach((/** @type {Step} */ step, at) => {
      const number = { type: "Text", style: "about", text: `${at + 1} / ${steps.length}` };
      const body = unpack(/** @type {Uint8Array} */ (recordings.get(step.recording)));
      const screen = { setting, view: step.view, body, models: [], notes: [], step };
      const panels = panelsOf(screen).filter(({ type }) => type !== "Presenter");
      const own = { controls: step.controls, say: sayerOf(body, setting) };
      drawSnapshot(context, deck, [...panels, number], own, fit).inert = false;
    });
  });
  document.documentElement.dataset.printable = "";
}

/** Paper cannot be clicked or scrolled. @param {HTMLElement} snapshot */
function fit(snapshot) {
  for (const answer of snapshot.querySelectorAll("details")) answer.open = true;
  fitWords(snapshot, SMALLEST);
  const end = snapshot.querySelector(".hs-table")?.getBoundingClientRect().bottom ?? 0;
  const rows = [...snapshot.querySelectorAll(".hs-table tbody tr")];
  for (const row of rows.filter((each) => each.getBoundingClientRect().bottom > end + 1))
    row.remove();
}
