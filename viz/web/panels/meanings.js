/** What a term means is shown on pointing at it, on a tap, and on reaching it with Tab. */

/** @import {Table} from "#web/base/text.js" */
import { html, place } from "#web/base/dom.js";

const EDGE = 8; // pixels
const READING = 4000; // milliseconds
const TERM = "[aria-description]";

/** Any element in the stage becomes a term by having an `aria-description`, which a screen reader
 * reads too. @param {HTMLElement} stage */
export function explainTermsIn(stage) {
  const tip = html("div", { class: "hs-meaning", "aria-hidden": "true" });
  /** @type {Element | null} The term under the pointer or the focus, even once its tip is closed. */
  let reached = null;
  let [isTouch, closing] = [false, 0];

  /** @param {Element | null} term */
  function show(term) {
    clearTimeout(closing);
    tip.remove();
    const words = term?.getAttribute("aria-description");
    if (!term || !words) return;
    const { color, backgroundColor, fontFamily, fontSize } = getComputedStyle(stage);
    Object.assign(tip.style, { color: backgroundColor, background: color, fontFamily, fontSize });
    tip.textContent = words;
    document.body.append(tip);
    place(tip, { left: 0, top: 0 }); // so that it is measured at its full width
    place(tip, beside(term.getBoundingClientRect(), tip.offsetWidth, tip.offsetHeight));
  }

  /** @param {EventTarget | null} target */
  function reach(target) {
    const term = target instanceof Element ? target.closest(TERM) : null;
    if (term !== reached) show(term);
    reached = term;
  }

  stage.addEventListener("pointerover", ({ target, pointerType }) => {
    isTouch = pointerType === "touch";
    reach(target);
  });
  // A finger leaves as soon as it is lifted, which is when its owner starts to read.
  stage.addEventListener(
    "pointerleave",
    ({ pointerType }) => pointerType === "touch" || reach(null),
  );
  stage.addEventListener("focusin", ({ target }) => {
    if (/** @type {Element} */ (target).matches(":focus-visible")) reach(target);
  });
  stage.addEventListener("focusout", ({ target }) => target === reached && reach(null));
  // Whoever presses a control wants to see what it does. A finger has had no time to read, though.
  stage.addEventListener("click", ({ target }) => {
    if (!(/** @type {Element} */ (target).closest("button, label"))) return;
    closing = setTimeout(show, isTouch ? READING : 0, null);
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

/** The first use of each of the glossary's terms. What is quoted is someone's own text.
 * @param {string} text @param {Table} table @param {Set<string>} seen Terms to pass over; it gains those found. */
function termsIn(text, { glossary, glossary_forms: forms }, seen = new Set()) {
  const names = Object.keys(forms);
  const terms = names.map((name) => `(${forms[name]})`).join("|");
  // A Korean term may have a particle straight after it, so only Latin letters must not follow.
  const pattern = new RegExp(`“[^”]*”|‘[^’]*’|(?<![\\p{L}-])(?:${terms})(?![a-z-])`, "giu");
  return [...text.matchAll(pattern)].flatMap((found) => {
    const name = names[found.slice(1).findIndex(Boolean)];
    if (!name || seen.has(name)) return [];
    seen.add(name);
    return { words: found[0], start: found.index, meaning: glossary[name] };
  });
}

/** Of all the terms in a label. @param {string} text @param {Table} table */
export const meaningsOf = (text, table) =>
  termsIn(text, table)
    .map(({ meaning }) => meaning)
    .join(" ");

/** Makes a term of each that a paragraph uses. @param {Element} element @param {Table} table */
export function markTerms(element, table) {
  const seen = new Set();
  for (const node of [...element.childNodes]) {
    if (!(node instanceof Text)) continue;
    const parts = [];
    let done = 0;
    for (const { words, start, meaning } of termsIn(node.data, table, seen)) {
      const term = html("dfn", { tabindex: 0, "aria-description": meaning }, words);
      parts.push(node.data.slice(done, start), term);
      done = start + words.length;
    }
    node.replaceWith(...parts, node.data.slice(done));
  }
}
