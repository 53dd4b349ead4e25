/** Where the same token looks in every head, as a small map each. A click opens that head. */

/** @import {Body, Open} from "./patches.js" */
import { ARROWS, fill, html } from "#web/base/dom.js";
import { brightness, weightsOf } from "#web/hosts/notebook/patches.js";

/** @param {Record<string, string>} text The explorer's. @param {Omit<Open, "query">} open */
export const headTitle = (text, { layer, head }) =>
  fill(text[head === "mean" ? "title_mean" : "title_head"], { layer, head }).join("");

/** @param {Body} body @param {Record<string, string>} text The explorer's.
 * @param {(head: Omit<Open, "query">) => void} onPick */
export function createHeads(body, text, onPick) {
  const numbers = (/** @type {number} */ length) => Array.from({ length }, (_, at) => at + 1);
  const layers = numbers(body.layers.length);
  /** @type {Open["head"][]} */ const heads = [...numbers(body.layers[0].shape[0]), "mean"];
  const element = html("div", { class: "hs-head-maps", role: "group" });
  element.ariaLabel = text.thumbnails;
  element.style.setProperty("--heads", `${heads.length}`);
  element.style.setProperty("--layers", `${layers.length}`);
  element.append(
    html("span", { class: "hs-across" }, text.head_axis),
    html("span", { class: "hs-down" }, text.layer_axis),
    ...["", ...heads].map((head) => html("span", {}, head === "mean" ? text.mean : `${head}`)),
  );
  const maps = layers.flatMap((layer) => {
    element.append(html("span", {}, `${layer}`));
    return heads.map((head) => {
      const canvas = html("canvas", { width: body.columns, height: body.rows });
      const title = headTitle(text, { layer, head });
      const button = html("button", { title, "aria-label": title }, canvas);
      button.addEventListener("click", () => onPick({ layer, head }));
      element.append(button);
      return { layer, head, button, pen: canvas.getContext("2d", { willReadFrequently: true }) };
    });
  });

  element.addEventListener("keydown", (event) => {
    const [steps, from] = [ARROWS[event.key], maps.find(({ button }) => button === event.target)];
    if (!steps || !from) return;
    event.preventDefault();
    const layer = layers.at((from.layer - 1 + steps[0]) % layers.length) ?? from.layer;
    const head = heads.at((heads.indexOf(from.head) + steps[1]) % heads.length) ?? from.head;
    onPick({ layer, head });
    maps.find((each) => each.layer === layer && each.head === head)?.button.focus();
  });

  return {
    element,
    /** @param {Open} open */
    draw(open) {
      const image = new ImageData(body.columns, body.rows);
      for (const { layer, head, button, pen } of maps) {
        const isOpen = layer === open.layer && head === open.head;
        button.ariaPressed = `${isOpen}`;
        button.tabIndex = isOpen ? 0 : -1;
        brightness(body, weightsOf(body, { ...open, layer, head })).forEach((light, at) => {
          image.data.set([255 * light, 255 * light, 255 * light, 255], 4 * at);
        });
        pen?.putImageData(image, 0, 0);
      }
    },
  };
}
