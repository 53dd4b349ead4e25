/** Every head of every layer at a glance. Canvases, since dozens of charts would be slow. */

import { headsOf, matrixOf } from "./data.js";
import { fill, html } from "./dom.js";
import { shadeOf } from "./theme.js";

/**
 * @typedef {import("./explorer.js").Scene} Scene
 * @typedef {import("./data.js").Head} Head
 */

const MOST_PIXELS = 32;
const MASKED = [128, 128, 128, 90];

/** @param {Scene["data"]} data @param {number} layer @param {Head} head */
export function headTitle(data, layer, head) {
  const template = data.text[head === "mean" ? "title_mean" : "title_head"];
  return fill(template, { layer, head }).join("");
}

/** @param {(layer: number, head: Head) => void} onPick */
export function createThumbnails(onPick) {
  const element = html("div", { class: "hs-thumbnails", role: "group" });
  /** @type {Scene | undefined} */ let built;

  /** @param {Scene} scene */
  function build(scene) {
    const { data, grid, selection } = scene;
    const heads = headsOf(grid);
    const headNames = heads.map((head) => html("span", {}, data.text[head] ?? `${head}`));
    element.setAttribute("aria-label", data.text.thumbnails);
    element.style.setProperty("--columns", `${heads.length}`);
    element.style.setProperty("--layers", `${grid.layers}`);
    element.replaceChildren(
      html("span", { class: "hs-head-axis" }, data.text.head_axis),
      html(
        "span",
        { class: "hs-layer-axis", style: `grid-row: 3 / span ${grid.layers}` },
        data.text.layer_axis,
      ),
      html("span", { class: "hs-corner" }),
      ...headNames,
    );
    for (let layer = 1; layer <= grid.layers; layer++) {
      element.append(html("span", {}, `${layer}`));
      for (const head of heads) {
        const title = headTitle(data, layer, head);
        const attributes = { title, "aria-label": title, "data-head": `${layer}/${head}` };
        const button = html(
          "button",
          attributes,
          picture(scene, matrixOf(data, grid, layer, head)),
        );
        const isBest = layer === data.best.layer && head === data.best.head;
        button.classList.toggle("hs-best", isBest && selection.kind === "cross");
        button.addEventListener("click", () => onPick(layer, head));
        element.append(button);
      }
    }
  }

  return {
    element,
    /** @param {Scene} scene */
    draw(scene) {
      if (built?.grid !== scene.grid || built.theme.ink !== scene.theme.ink) build(scene);
      built = scene;
      const hadFocus = element.contains(document.activeElement);
      for (const button of element.querySelectorAll("button")) {
        const chosen = button.dataset.head === `${scene.selection.layer}/${scene.selection.head}`;
        button.setAttribute("aria-pressed", `${chosen}`);
        button.tabIndex = chosen ? 0 : -1;
        if (chosen && hadFocus) button.focus();
      }
    },
  };
}

/**
 * Each pixel shows the largest weight that it covers, so a thin column survives shrinking.
 * @param {Scene} scene @param {Float64Array[]} matrix
 */
function picture({ grid, theme }, matrix) {
  const [rows, columns] = [grid.queries.length, grid.keys.length];
  const [height, width] = [rows, columns].map((count) => Math.min(count, MOST_PIXELS));
  const largest = new Float64Array(width * height).fill(-1);
  matrix.forEach((row, query) => {
    const start = Math.floor((query * height) / rows) * width;
    for (let key = 0; key < grid.visibleKeys[query]; key++) {
      const pixel = start + Math.floor((key * width) / columns);
      largest[pixel] = Math.max(largest[pixel], row[key]);
    }
  });
  const image = new ImageData(width, height);
  largest.forEach((weight, pixel) => {
    image.data.set(weight < 0 ? MASKED : [...shadeOf(theme, weight), 255], pixel * 4);
  });
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
