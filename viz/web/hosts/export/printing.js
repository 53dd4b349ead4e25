/** Printing a lecture: each step's recording, with all of its stages, on a page of its own. */

import { html } from "#web/base/dom.js";
import { unzipped } from "#web/hosts/export/blocks.js";
/** @import {Context} from "#web/panels/renderer.js" */
/** @import {Site, Step} from "./site.js" */
import { unpack } from "#web/packing.js";
import { sayerOf } from "#web/page/compose.js";
import { panelsOf } from "#web/page/page.js";
import { fitWords } from "#web/panels/fitting.js";
import { drawSnapshot } from "#web/panels/snapshots.js";
import { canvasesToImages } from "#web/plot/plot.js";

const SMALLEST = 6; // pixels

/**
 * @param {Site} site @param {{element: HTMLElement, context: Context}} page
 * @param {() => boolean} isPresenting
 */
export function createPrinting(site, { element, context }, isPresenting) {
  /** @type {Map<string, Uint8Array>} */ const recordings = new Map();
  /** @type {Set<string>} */ const languages = new Set();

  /** The browser will not wait once it is asked to print, so the recordings are opened beforehand.
   * @param {string} language */
  async function prepare(language) {
    if (languages.has(language)) return;
    languages.add(language);
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done))); // the picture first
    try {
      await document.fonts.load('1em "Headscope Math"');
      for (const { recording } of site.languages[language].steps.map(onPaper))
        recordings.set(recording, recordings.get(recording) ?? (await unzipped(recording)));
      document.documentElement.dataset.printable = "";
    } catch {
      languages.delete(language); // the next picture tries again
    }
  }

  const deck = html("div", { class: "hs-deck" });
  addEventListener("afterprint", () => deck.remove());
  addEventListener("beforeprint", () => {
    const { setting } = site.languages[context.language];
    const steps = site.languages[context.language].steps.map(onPaper);
    if (!isPresenting() || !steps.every(({ recording }) => recordings.has(recording))) return;
    deck.style.cssText = element.style.cssText; // the roles' colours
    deck.replaceChildren();
    document.body.append(deck);
    steps.forEach((step, at) => {
      const number = { type: "Text", style: "about", text: `${at + 1} / ${steps.length}` };
      const body = unpack(/** @type {Uint8Array} */ (recordings.get(step.recording)));
      const screen = { setting, view: step.view, body, models: [], notes: [], step };
      const panels = panelsOf(screen).filter(({ type }) => type !== "Presenter");
      const own = { controls: step.controls, say: sayerOf(body, setting) };
      const page = drawSnapshot(context, deck, [...panels, number], own, (snapshot) => {
        snapshot.classList.toggle("hs-uncaptioned", !step.isCaptioned);
        fit(snapshot);
      });
      page.inert = false;
      canvasesToImages(page); // Chromium prints a canvas in an SVG smaller than its axes
    });
  });
  return { prepare };
}

/** With all of its words at once, and none that asks for a click. @param {Step} step */
function onPaper(step) {
  const words = { ...step.words, try: step.on_paper?.task ?? step.words.try, sentences: [] };
  const recording = step.on_paper?.recording ?? step.recording;
  const isCaptioned = !step.is_withheld && (!step.turns.length || step.turns.includes("caption"));
  return { ...step, words, recording, isPrinted: true, isCaptioned };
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
