/** What a term means is shown on pointing at it, on a tap, and on reaching it with Tab. */

import { html, place } from "#web/base/dom.js";

const EDGE = 8; // pixels
const TERM = "[aria-description]";

/** Any element in the stage becomes a term by having an `aria-description`, which a screen reader
 * reads too. @param {HTMLElement} stage */
export function explainTermsIn(stage) {
  const tip = html("div", { class: "hs-meaning", popover: "manual", "aria-hidden": "true" });
  /** @type {Element | null} The term under the pointer or the focus, even once its tip is closed. */
  let reached = null;

  /** @param {Element | null} term */
  function show(term) {
    tip.remove();
    const words = term?.getAttribute("aria-description");
    if (!term || !words) return;
    const { color, backgroundColor, fontFamily, fontSize } = getComputedStyle(stage);
    Object.assign(tip.style, { color: backgroundColor, background: color, fontFamily, fontSize });
    tip.textContent = words;
    document.body.append(tip);
    tip.showPopover();
    place(tip, { left: 0, top: 0 }); // so that it is measured at its full width
    place(tip, beside(term.getBoundingClientRect(), tip.offsetWidth, tip.offsetHeight));
  }

  /** @param {EventTarget | null} target */
  function reach(target) {
    const term = target instanceof Element ? target.closest(TERM) : null;
    if (term !== reached) show(term);
    reached = term;
  }

  stage.addEventListener("pointerover", ({ target }) => reach(target));
  // A finger leaves as soon as it is lifted, which is when its owner starts to read.
  stage.addEventListener(
    "pointerleave",
    ({ pointerType }) => pointerType === "touch" || reach(null),
  );
  stage.addEventListener("focusin", ({ target }) => {
    if (/** @type {Element} */ (target).matches(":focus-visible")) reach(target);
  });
  stage.addEventListener("focusout", ({ target }) => target === reached && reach(null));
  // Whoever presses a control wants to see what it does.
  stage.addEventListener("click", ({ target }) => {
    if (/** @type {Element} */ (target).closest("button, label")) show(null);
  });
  addEventListener("keydown", () => show(null), true);
  addEventListener("wheel", () => show(null), { passive: true });
  addEventListener("pointercancel", () => reach(null)); // a finger has started to scroll

  /** For when the page is drawn again, and the term may have gone. */
  return () => reached?.isConnected || reach(null);
}

/** Beneath the term, or above it where the window ends. @param {DOMRect} term @param {number} width @param {number} height */
function beside(term, width, height) {
  const centred = term.left + (term.width - width) / 2;
  const fitsBeneath = term.bottom + height + EDGE < innerHeight;
  return {
    left: Math.max(EDGE, Math.min(centred, innerWidth - width - EDGE)),
    top: fitsBeneath ? term.bottom + EDGE / 2 : Math.max(0, term.top - height - EDGE / 2),
  };
}

/** Makes an element a term, or with no words an ordinary element again. @param {Element} element */
export function explain(element, words = "") {
  if (words) element.setAttribute("aria-description", words);
  else element.removeAttribute("aria-description");
}
