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
      const screen = { setting, view: step.view, body, models: [], notes: [], step: onPaper(step) };
      const panels = panelsOf(screen).filter(({ type }) => type !== "Presenter");
      const own = { controls: step.controls, say: sayerOf(body, setting) };
      const page = drawSnapshot(context, deck, [...panels, number], own, (snapshot) => {
        const wantsCaption = !step.turns.length || step.turns.includes("caption");
        snapshot.classList.toggle("hs-uncaptioned", step.is_withheld || !wantsCaption);
        fit(snapshot);
      });
      page.inert = false;
    });
  });
  document.documentElement.dataset.printable = "";
}

/** With all of its words at once, and none that asks for a click. @param {Step} step */
function onPaper(step) {
  const words = { ...step.words, try: step.task_on_paper ?? step.words.try, sentences: [] };
  return { ...step, words, turns: [] };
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
