/** The attention explorer. It paints a new selection at once, and only then reports it. */

import { caption } from "./caption.js";
import { gridOf, headsOf, KINDS, matrixOf, tellingRow, unpack } from "./data.js";
import { fill, html } from "./dom.js";
import { createFocus } from "./focus.js";
import { createHeatmap } from "./heatmap.js";
import { createMap } from "./map.js";
import { readTheme } from "./theme.js";
import { createThumbnails, headTitle } from "./thumbnails.js";

/**
 * @typedef {import("./data.js").Selection} Selection
 * @typedef {Partial<Selection> & {page?: string, side?: string}} Changes Fields of the View.
 *
 * @typedef {object} Scene All that the parts need in order to draw.
 * @property {import("./data.js").Data} data
 * @property {Selection} selection
 * @property {import("./data.js").Grid} grid
 * @property {Float64Array[]} matrix
 * @property {import("./theme.js").Theme} theme
 */

// Plotly's script has run by now. Kept, because Streamlit's own charts replace the global.
const { Plotly } = /** @type {any} */ (window);

/** @type {Record<string, number[]>} Steps in layer and in head. */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const USES_ARROWS =
  "input:not([type=checkbox]), textarea, [role=menu], [role=listbox], [role=radiogroup]";

/**
 * @param {HTMLElement} element @param {Uint8Array} bytes @param {(changes: Changes) => void} onChange
 */
export function mount(element, bytes, onChange) {
  let data = unpack(bytes);
  let selection = data.selection;
  /** @type {Scene} */ let scene;
  /** @type {number | null} */ let pointedAt = null;

  const map = createMap(select);
  const thumbnails = createThumbnails((layer, head) => select({ layer, head }));
  const heatmap = createHeatmap(Plotly, pointAt, hold);
  const focus = createFocus(pointAt, hold, (head) => select({ head }));
  const tabs = KINDS.map((kind) => html("button", { class: `hs-tab hs-tab-${kind}` }));
  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => select({ kind: KINDS[index] }));
  });
  const words = html("input", { type: "checkbox" });
  words.addEventListener("change", () => select({ words: words.checked }));
  const [wordsLabel, title, remark] = [html("span"), html("span"), html("small")];
  const [keysHint, measure] = [html("p", { class: "hs-hint" }), html("p", { class: "hs-hint" })];
  const sentence = html("p", { class: "hs-caption", "aria-live": "polite" });
  const { title: helpTitle, ...helpTexts } = data.helpText;
  const paragraphs = Object.values(helpTexts).map((text) => html("p", {}, text));
  const help = html(
    "details",
    { class: "hs-help" },
    html("summary", {}, helpTitle),
    html("div", {}, ...paragraphs),
  );
  const root = html(
    "div",
    { class: "hs-explorer", tabindex: -1 },
    html("nav", {}, ...tabs, help, html("label", {}, words, wordsLabel)),
    html("aside", {}, map.element, thumbnails.element, keysHint, measure),
    html("section", { class: "hs-main" }, html("h3", {}, title, remark), heatmap.element),
    focus.element,
    sentence,
  );
  element.append(root);

  // Plotly swallows the press that would take the focus, and the arrow keys, from the text box.
  const takeFocus = () => root.focus({ preventScroll: true });
  heatmap.element.addEventListener("pointerdown", takeFocus);
  if (!document.activeElement?.matches("input[type=text]")) takeFocus();
  root.addEventListener("pointerdown", (event) => {
    if (!event.composedPath().includes(help)) help.open = false;
  });

  /** @param {Changes} changes */
  function select(changes) {
    if (changes.page) return onChange(changes);
    const next = { ...selection, ...changes };
    const [before, after] = [gridOf(data, selection), gridOf(data, next)];
    if (before !== after) {
      const sameRows = !next.words && !selection.words && before.predicted && after.predicted;
      next.query = sameRows ? next.query : null;
      next.layer = Math.min(next.layer, after.layers);
      pointedAt = null;
    }
    selection = next;
    draw();
    // Until a head is picked, the View goes on asking for the best one of each new sentence.
    const { layer, head, ...rest } = selection;
    onChange("head" in changes ? { ...rest, layer, head } : rest);
  }

  /** @param {number | null} query */
  function pointAt(query) {
    if (query === pointedAt) return;
    pointedAt = query;
    drawRow();
  }

  /** @param {number} query */
  function hold(query) {
    select({ query: query === selection.query ? null : query });
  }

  function draw() {
    const { kind, layer, head } = selection;
    const { text, best } = data;
    const grid = gridOf(data, selection);
    const matrix = matrixOf(data, grid, layer, head);
    scene = { data, selection, grid, matrix, theme: readTheme(root, data) };

    for (const [role, colour] of Object.entries(data.roleColours)) {
      root.style.setProperty(`--${role}`, colour);
    }
    tabs.forEach((tab, index) => {
      tab.textContent = text[`kind_${KINDS[index]}`];
      tab.setAttribute("aria-pressed", `${KINDS[index] === kind}`);
    });
    words.checked = selection.words;
    wordsLabel.textContent = text.words;
    keysHint.textContent = text.keys_hint;
    measure.hidden = kind !== "cross";
    measure.replaceChildren(...fill(text.measure, { score: best.score.toFixed(2) }));
    title.textContent = headTitle(data, layer, head);
    map.draw(scene);
    thumbnails.draw(scene);
    heatmap.draw(scene);
    remark.textContent = [
      kind === "cross" && layer === best.layer && head === best.head && text.best,
      kind === "decoder" && text.masked,
      heatmap.zoomable() && text.zoom_hint,
    ]
      .filter(Boolean)
      .join(" · ");
    drawRow();
  }

  function drawRow() {
    const query = selection.query ?? pointedAt ?? tellingRow(scene.grid, scene.matrix);
    heatmap.outlineRow(query);
    focus.draw(scene, query);
    sentence.replaceChildren(...caption(scene, query));
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const steps = ARROWS[event.key];
    const taken = event.target instanceof Element && event.target.closest(USES_ARROWS);
    if (!steps || taken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const moved = (
      /** @type {number} */ at,
      /** @type {number} */ by,
      /** @type {number} */ count,
    ) => (at + by + count) % count;
    if (event.shiftKey) {
      const from = selection.query ?? tellingRow(scene.grid, scene.matrix);
      return select({ query: moved(from, steps[0] + steps[1], scene.matrix.length) });
    }
    const heads = headsOf(scene.grid);
    select({
      layer: moved(selection.layer - 1, steps[0], scene.grid.layers) + 1,
      head: heads[moved(heads.indexOf(selection.head), steps[1], heads.length)],
    });
  }

  // A change of theme fires no event, but it does run the style sheet's transition on `color`.
  root.addEventListener("transitionend", (event) => event.target === root && draw());
  const resizing = new ResizeObserver(draw);
  resizing.observe(heatmap.element);
  document.addEventListener("keydown", onKey);
  draw();

  return {
    /** Show another run in the same frame. @param {Uint8Array} next */
    update(next) {
      data = unpack(next);
      selection = data.selection;
      pointedAt = null;
      draw();
    },
    destroy() {
      resizing.disconnect();
      document.removeEventListener("keydown", onKey);
      heatmap.destroy();
      root.remove();
    },
  };
}
