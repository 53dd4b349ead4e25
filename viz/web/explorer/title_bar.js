/** Above the heatmap: which head it is, remarks on it, and the button that switches it off. */

/** @import {Changes} from "#web/panels/renderer.js" */
/** @import {State} from "./state.js" */
import { html } from "#web/base/dom.js";
import { dragMode } from "#web/base/theme.js";
import { isStarred } from "#web/explorer/data.js";
import { zoomable } from "#web/explorer/figure.js";
import { headMeaning, headTitle, roleOf, starMeaning } from "#web/explorer/thumbnails.js";
import { explain } from "#web/panels/meanings.js";

/** What the marks on the heatmap mean. @param {State} state */
export function legendOf({ data, grid }) {
  const signs = [
    grid.visibleKeys[0] < grid.keys.length && data.text.masked,
    grid.firstPart && data.text.parts,
    zoomable(grid) && dragMode() && !data.plain && data.text.zoom_hint,
  ];
  return signs.filter(Boolean).join(" · ");
}

/** @param {(changes: Changes) => void} onAsk @param {(changes: Changes) => boolean} can
 * @param {(field: string) => boolean} shows Whether a lecture's step has that control. */
export function createTitleBar(onAsk, can, shows) {
  const title = html("span", { class: "hs-term", tabindex: 0 });
  const remark = html("small");
  const power = html("button", { class: "hs-button hs-power" });

  return {
    element: html("header", {}, html("h3", {}, title, remark), power),
    /** @param {State} state @param {string} legend May be empty. @param {boolean} namesRole */
    draw(state, legend, namesRole) {
      const { data, grid } = state;
      const { kind, layer, head } = state.selection;
      const isNamed = data.namesHead || shows("head");
      title.textContent = isNamed ? headTitle(state, layer, head) : data.text.title_table;
      explain(title, isNamed ? headMeaning(state, head) : data.glossary.weight);

      const name = `${kind}.${layer}.${head}`;
      const isOff = data.off.includes(name);
      const off = { toggle: name, among: [grid.layers, grid.heads] };
      power.hidden = head === "mean" || !can({ off }) || !shows("off");
      power.classList.toggle("hs-detail", !data.off.length);
      power.textContent = isOff ? data.text.switch_on : data.text.switch_off;
      power.onclick = () => onAsk({ off, layer, head });
      explain(power, data.glossary.switch_off);

      const hasStar = !data.plain && isStarred(data, kind, layer, head);
      const remarks = [
        isOff && data.text.off,
        hasStar && data.text.best,
        namesRole && roleOf(state, layer, head)?.sentence,
        legend,
      ];
      remark.textContent = remarks.filter(Boolean).join(" · ");
      // It is cut short where there is no room, so pointing gives all of it.
      explain(remark, hasStar ? starMeaning(state) : remark.textContent);
    },
  };
}
