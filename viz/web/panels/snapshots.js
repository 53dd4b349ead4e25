/** A step drawn once, on white and at a fixed size: for a printed page, or for a thumbnail. */

/** @import {Context, Panel, Part} from "./renderer.js" */
import { html } from "#web/base/dom.js";

const PICTURES = ".hs-chart, .hs-explorer";
const AROUND_A_PICTURE =
  ".hs-result, .hs-noted, .hs-controls, .hs-formulas, .hs-caption, header, nav, aside";

/**
 * Appends a copy that answers to nothing. It waits for nothing either, since printing will not.
 * @param {Context} context @param {Element} parent @param {Panel[]} panels
 * @param {Partial<Context>} own @param {(snapshot: HTMLElement) => void} [arrange] Before the pictures.
 */
export function drawSnapshot(context, parent, panels, own, arrange) {
  const snapshot = parent.appendChild(html("div", { class: "hs-stage hs-presenting hs-snapshot" }));
  snapshot.inert = true;
  const unheard = { onAsk() {}, onMove() {}, onHead() {}, withOpeningHead: undefined };
  const idle = { ...unheard, can: () => false, drafts: new Set(), isStill: true };
  const children = context.childrenOf(snapshot, { ...idle, ...own });
  children.draw(panels);
  arrange?.(snapshot);
  for (const each of snapshot.querySelectorAll(PICTURES))
    each.dispatchEvent(new Event("hs-placed"));
  const copy = copyOf(snapshot);
  children.draw([]);
  snapshot.replaceWith(copy);
  return copy;
}

/** With what is painted on its canvases. @param {HTMLElement} element */
export function copyOf(element) {
  const copy = /** @type {HTMLElement} */ (element.cloneNode(true));
  const drawn = element.querySelectorAll("canvas");
  copy.querySelectorAll("canvas").forEach((canvas, at) => {
    if (canvas.width && canvas.height) canvas.getContext("2d")?.drawImage(drawn[at], 0, 0);
  });
  return copy;
}

/** @param {Context} context @returns {Part} */
export function createThumbnail(context) {
  const [frame, caption] = [html("div"), html("small")];
  const element = html("button", { class: "hs-button hs-thumbnail" }, frame, caption);
  const words = html("div", { class: "hs-stage hs-presenting hs-snapshot", inert: "" });
  const children = context.childrenOf(words);
  let [wanted, shown, isInSight] = ["", "", false];

  async function fetchPicture() {
    const [address, isWanted] = [
      wanted,
      () => isInSight && wanted === address && shown !== address,
    ];
    const panels = address && isWanted() && (await context.pictureAt?.(address, isWanted));
    if (!panels || !element.isConnected || wanted !== address || shown === address) return;
    shown = address;
    frame.replaceChildren();
    drawSnapshot(context, frame, panels, { controls: [] }, (snapshot) => {
      for (const each of snapshot.querySelectorAll(AROUND_A_PICTURE)) each.remove();
    });
  }
  const watching = new IntersectionObserver((entries) => {
    isInSight = entries.at(-1)?.isIntersecting ?? false;
    void fetchPicture();
  });
  watching.observe(element);

  return {
    element,
    draw({ label, changes, hint, address, children: panels }) {
      Object.assign(element, { title: hint, ariaLabel: hint });
      element.onclick = () => context.onAsk(changes);
      caption.textContent = label;
      children.draw(panels);
      if (address === wanted && (address || words.isConnected)) return;
      [wanted, shown] = [address, ""];
      frame.replaceChildren(...(address ? [] : [words]));
      void fetchPicture();
    },
    destroy() {
      isInSight = false;
      watching.disconnect();
    },
  };
}
