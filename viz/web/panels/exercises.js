/** What a step asks of a student: answers to choose from, and sentences to try. */

/** @import {Context, Panel, Part} from "./renderer.js" */
import { html } from "#web/base/dom.js";
import { isSame } from "#web/base/view.js";
import { built } from "#web/panels/words.js";

/** @returns {Part} */
export function createOption() {
  const element = html("div", { class: "hs-option" });
  /** @type {Panel} */ let shown;
  return {
    element,
    draw(panel) {
      if (isSame(panel, shown)) return; // so that it stays open
      shown = panel;
      const { text, verdict, why, right } = panel;
      if (!verdict) return element.replaceChildren(html("div", {}, built(text)));
      const reason = html("div", {}, html("b", {}, `${verdict} `), built(why));
      const parts = [html("summary", {}, built(text)), reason];
      element.replaceChildren(
        html("details", { class: right ? "hs-right" : "hs-wrong" }, ...parts),
      );
    },
  };
}

/** @param {Context} context @returns {Part} */
export function createSentences(context) {
  const element = html("div", { class: "hs-sentences" });
  /** @type {Panel[]} */ let shown = [];

  /** @param {Panel} option */
  function buttonFor({ words, changes }) {
    const glossed = words.map((/** @type {string[]} */ [word, gloss]) =>
      html("span", {}, word, html("small", {}, gloss)),
    );
    const button = html("button", { class: "hs-button", "aria-label": changes.text }, ...glossed);
    button.onclick = () => context.onAsk(changes);
    return button;
  }

  return {
    element,
    draw({ options, chosen }) {
      if (!isSame(options, shown)) element.replaceChildren(...options.map(buttonFor));
      shown = options;
      for (const [at, button] of [...element.children].entries()) {
        const { changes } = options[at];
        button.ariaPressed = `${changes.text === chosen}`;
        button.toggleAttribute("hidden", context.can?.(changes) === false);
      }
    },
  };
}
