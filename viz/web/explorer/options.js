/** The explorer's top row: which kind of attention, measured how, by tokens or by words. */

import { html } from "#web/base/dom.js";
import { explain } from "#web/panels/meanings.js";

/** @import {Changes} from "#web/panels/renderer.js" */
/** @import {State} from "./state.js" */

const MEASURES = ["weights", "norm", "rollout"];

/** @param {(changes: Changes) => void} onPick @param {(changes: Changes) => boolean} can
 * @param {(field: string) => boolean} shows Whether a lecture's step has that control.
 * @param {() => void} onToggleDetail */
export function createOptions(onPick, can, shows, onToggleDetail) {
  const tabs = /** @type {const} */ (["encoder", "decoder", "cross"]).map((kind) => {
    const tab = html("button", { class: `hs-tab hs-tab-${kind}` });
    tab.addEventListener("click", () => onPick({ kind }));
    return { kind, tab };
  });
  const boxes = /** @type {const} */ (["skip_first", "words"]).map((name) => {
    const [box, words] = [html("input", { type: "checkbox" }), html("span")];
    box.addEventListener("change", () => onPick({ [name]: box.checked }));
    return { name, box, words, label: html("label", { class: "hs-detail" }, box, words) };
  });
  const measures = html("select", { class: "hs-menu hs-detail" });
  measures.append(...MEASURES.map((each) => new Option("", each)));
  measures.addEventListener("change", () => onPick({ measure: measures.value }));
  const detail = html("button", { class: "hs-button" });
  detail.onclick = onToggleDetail;
  const find = html("button", { class: "hs-button hs-detail hs-find" });
  find.onclick = () => onPick({ page: "heads" });
  const legend = html("p", { class: "hs-hint hs-legend" });
  const [helpTitle, helpText] = [html("summary"), html("section")];
  const glossing = createGlossing(onPick);
  const pane = html("div", { tabindex: -1 }, helpText, glossing.element);
  const help = html("details", { class: "hs-help hs-detail" }, helpTitle, pane);
  help.addEventListener("focusout", ({ relatedTarget }) => {
    help.open &&= help.contains(/** @type {Node?} */ (relatedTarget));
  });
  help.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !help.open) return;
    event.stopPropagation(); // or it would also let go of the row that is held
    helpTitle.focus();
    help.open = false;
  });

  return {
    element: html(
      "nav",
      {},
      ...tabs.map(({ tab }) => tab),
      legend,
      help,
      measures,
      ...boxes.map(({ label }) => label),
      find,
      detail,
    ),
    /** @param {Record<string, string>} text @param {boolean | null} isOpen Null: there is no choice. */
    drawDetail(text, isOpen) {
      Object.assign(detail, { hidden: isOpen === null, ariaExpanded: `${Boolean(isOpen)}` });
      explain(detail, text.about_detail);
      detail.textContent = text[isOpen ? "less_detail" : "more_detail"];
    },
    /** @param {State} state @param {string} signs What the marks on the heatmap mean. */
    draw({ data, grid, selection }, signs) {
      Object.assign(legend, { textContent: signs, hidden: !signs });
      for (const { kind, tab } of tabs) {
        tab.hidden = !data.kinds.includes(kind) || !shows("kind");
        tab.textContent = data.text[`kind_${kind}`];
        explain(tab, data.glossary[`kind_${kind}`]);
        tab.ariaPressed = `${kind === selection.kind}`;
      }
      for (const { name, box, words, label } of boxes) {
        box.checked = selection[name];
        words.textContent = data.text[name];
        label.hidden = !shows(name) || (name === "skip_first" && !data.firstShare && !box.checked);
      }
      for (const option of measures.options) {
        option.text = data.text[`measure_${option.value}`];
        option.disabled = option.value === "rollout" && selection.kind !== data.kinds[0];
      }
      Object.assign(measures, { value: grid.measure, ariaLabel: data.text.measure_label });
      measures.hidden = !can({ measure: "norm" }) || !shows("measure");
      find.textContent = data.text.find;
      find.hidden = !shows("page") || !can({ page: "heads", kind: selection.kind });
      explain(find, data.text.about_find);
      // What a link has set stays in view without the detail.
      help.classList.toggle("hs-detail", !data.glossing.glosses && data.glossing.romanize);
      glossing.element.hidden = !can({ glosses: "a=b" });
      glossing.draw(data);
      const { title, ...paragraphs } = data.helpText;
      helpTitle.textContent = title;
      helpText.replaceChildren(...Object.values(paragraphs).map((text) => html("p", {}, text)));
    },
  };
}

/** What is written beside the tokens. @param {(changes: Changes) => void} onPick */
function createGlossing(onPick) {
  const box = html("input", { type: "text", class: "hs-entry", maxlength: 1000 });
  box.addEventListener("change", () => onPick({ glosses: box.value }));
  const [tick, words] = [html("input", { type: "checkbox" }), html("span")];
  tick.addEventListener("change", () => onPick({ romanize: tick.checked }));
  const sounds = html("label", {}, tick, words);
  return {
    element: html("footer", {}, box, sounds),
    /** @param {State["data"]} data */
    draw({ text, glossing }) {
      Object.assign(box, { placeholder: text.glosses_hint, ariaLabel: text.glosses });
      if (!box.matches(":focus")) box.value = glossing.glosses;
      [tick.checked, words.textContent] = [glossing.romanize, text.romanize];
      sounds.hidden = document.documentElement.lang === "ko"; // its readers never see it
    },
  };
}
