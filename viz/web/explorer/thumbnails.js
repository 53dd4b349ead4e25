/** Every head of every layer at a glance. Canvases, since dozens of charts would be slow. */

import { fill, html } from "#web/base/dom.js";
/** @import {Head} from "./data.js" */
/** @import {State} from "./state.js" */
import { headsOf, isStarred, pooled, topOf } from "#web/explorer/data.js";
import { shadeAt } from "#web/explorer/values.js";
import { explain } from "#web/panels/meanings.js";

const MOST_PIXELS = 32;
const MOST_IN_A_BLOCK = 16; // layers
const CROWDED_FROM = 100; // heads
/** @type {Record<string, string>} */
const SIGNS = {
  previous: "←",
  next: "→",
  itself: "↻",
  same_word: "≈",
  induction: "↷",
  first: "⇤",
  sink: "▪",
};
const MASKED = [128, 128, 128, 55];

/** @param {State} state @param {number} layer @param {Head} head */
export function headTitle({ data, grid }, layer, head) {
  const name = grid.measure === "rollout" ? "rollout" : head === "mean" ? "mean" : "head";
  return fill(data.text[`title_${name}`], { layer, head }).join("");
}

/** @param {State} state @param {Head} head */
export function headMeaning({ data: { glossary, helpText }, grid }, head) {
  if (grid.measure === "rollout") return helpText.measures;
  return `${glossary.layer} ${glossary[head === "mean" ? "mean" : "head"]}`;
}

/** @param {State} state */
export const starMeaning = ({ data }) =>
  fill(data.text.measure, { score: data.best.cross?.score?.toFixed(2) ?? "" }).join("");

/** How much room the thumbnails need, beyond the usual. @param {State["grid"]} grid */
export function sizeOf(grid) {
  if (shapeOf(grid).blocks > 1) return "huge";
  return grid.layers * grid.heads > CROWDED_FROM ? "large" : "";
}

/** A head's habit, as a badge and as a sentence. @param {State} state @param {number} layer @param {Head} head */
export function roleOf({ data, selection }, layer, head) {
  const found = data.roles[`${selection.kind}.${layer}.${head}`];
  if (!found) return null;
  const [here, usually] = [found.here, found.usually].map((share) => Math.round(share * 100));
  const role = data.text[`role_${found.role}`];
  const sentence = fill(data.text.role, { role, here, usually }).join("");
  return { sign: SIGNS[found.role], here, sentence };
}

/** @param {(layer: number, head: Head) => void} onPick */
export function createThumbnails(onPick) {
  const element = html("div", { class: "hs-thumbnails", role: "group" });
  // Each kind's are kept once drawn, which makes going back to it instant.
  /** @type {WeakMap<State["grid"], {look: string, cells: Element[]}>} */
  const built = new WeakMap();

  /** @param {State} state */
  function build(state) {
    const { data, grid, selection } = state;
    const heads = headsOf(grid);
    const [{ blocks, rows }, isCrowded] = [shapeOf(grid), grid.layers * grid.heads > CROWDED_FROM];
    const down = { class: "hs-layer-axis", style: `grid-row: 3 / span ${rows}` };
    const hasHeads = grid.measure !== "rollout";
    /** @param {string} words @param {string} name In the glossary. */
    function term(words, name, attributes = {}) {
      const span = html("span", attributes, words);
      explain(span, data.glossary[name]);
      return span;
    }
    const across = hasHeads ? data.text.head_axis : data.text.measure_rollout;
    element.replaceChildren(term(across, hasHeads ? "head" : "", { class: "hs-head-axis" }));
    element.append(term(data.text.layer_axis, "layer", down), html("span"));
    const nameOf = (/** @type {Head} */ head) =>
      head !== "mean" ? head : isCrowded ? "x̄" : data.text.mean;
    for (let block = 0; block < blocks; block++) {
      const names = heads.map((head) =>
        hasHeads ? term(`${nameOf(head)}`, `${head}`) : html("span"),
      );
      element.append(html("span"), ...names);
    }
    for (let place = 0; place < blocks * rows; place++) {
      const layer = (place % blocks) * rows + Math.floor(place / blocks) + 1;
      if (layer > grid.layers) continue;
      const column = 2 + (place % blocks) * (heads.length + 1);
      element.append(html("span", { style: `grid-column: ${column}` }, `${layer}`));
      for (const head of heads) {
        const title = headTitle(state, layer, head);
        const role = roleOf(state, layer, head);
        const names = { "aria-label": title, "data-head": `${layer}/${head}` };
        const button = html("button", names, picture(state, layer, head));
        // Where most heads rest on one token, a badge on each would hide the pictures.
        if (role && !isCrowded) button.append(html("small", {}, `${role.sign}${role.here}`));
        button.classList.toggle("hs-off", data.off.includes(`${selection.kind}.${layer}.${head}`));
        const hasStar = !data.plain && isStarred(data, selection.kind, layer, head);
        button.classList.toggle("hs-best", hasStar);
        const about = [
          role?.sentence,
          hasStar && data.text.best,
          head === "mean" && hasHeads && data.glossary.mean,
        ];
        if (about.some(Boolean)) explain(button, [title, ...about].filter(Boolean).join(" · "));
        else button.title = title;
        button.addEventListener("click", () => onPick(layer, head));
        element.append(button);
      }
    }
  }

  return {
    element,
    /** @param {State} state */
    draw(state) {
      const { data, grid, theme } = state;
      const kept = built.get(grid);
      const look = `${theme.ink} ${state.selection.skip_first}`;
      if (kept?.look !== look) build(state);
      else if (kept.cells[0] !== element.firstChild) element.replaceChildren(...kept.cells);
      built.set(grid, { look, cells: [...element.children] });
      element.ariaLabel = data.text[grid.measure === "rollout" ? "measure_rollout" : "thumbnails"];
      const { blocks, rows } = shapeOf(grid);
      // The last column is as wide as the word "mean", at least.
      const block = `1.1em ${"minmax(0, 1fr) ".repeat(headsOf(grid).length - 1)}1fr `;
      element.style.gridTemplateColumns = `1em ${block.repeat(blocks)}`;
      element.style.setProperty("--layers", `${rows}`);
      element.dataset.size = sizeOf(grid);
      const hadFocus = element.contains(document.activeElement);
      for (const button of element.querySelectorAll("button")) {
        const chosen = button.dataset.head === `${state.selection.layer}/${state.selection.head}`;
        button.setAttribute("aria-pressed", `${chosen}`);
        button.tabIndex = chosen ? 0 : -1;
        if (chosen && hadFocus) button.focus();
      }
    },
  };
}

/** The layers of a very deep model go on in a second block. @param {State["grid"]} grid */
function shapeOf({ layers }) {
  const blocks = layers > MOST_IN_A_BLOCK ? 2 : 1;
  return { blocks, rows: Math.ceil(layers / blocks) };
}

/** @param {State} state @param {number} layer @param {Head} head */
function picture({ grid, theme, selection }, layer, head) {
  const matrix = pooled(grid, layer, head, MOST_PIXELS);
  const [height, width] = [matrix.length, matrix[0].length];
  const small = { matrix, theme, selection, top: topOf(matrix, selection.skip_first) };
  const image = new ImageData(width, height);
  image.data.fill(255);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      image.data.set(matrix[y][x] < 0 ? MASKED : shadeAt(small, y, x), (y * width + x) * 4);
    }
  }
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  return canvas;
}
