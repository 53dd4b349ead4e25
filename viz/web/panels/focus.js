/** Where the keyboard's focus goes when its element leaves the page. */

const CONTROLS = "button, input, select, textarea, summary";

/**
 * It goes to the group that took its place, such as the next row of a list, or else to the group
 * around it. It never goes to another control, which a second Enter would press.
 * @param {HTMLElement} stage
 */
export function keepFocusIn(stage) {
  /** @type {Element | null} */ let focused = null;
  /** @type {{parent: Element, index: number}[]} From its own parent outwards. */ let places = [];

  /** @param {Element} element */
  function remember(element) {
    [focused, places] = [element, []];
    for (let child = element; child !== stage && child.parentElement; child = child.parentElement) {
      const parent = child.parentElement;
      if (parent !== stage) places.push({ parent, index: [...parent.children].indexOf(child) });
    }
  }

  function check() {
    // A notebook's output must not take the focus from the cell that is being typed in.
    if (!focused || !document.hasFocus()) return;
    if (![focused, document.body].includes(document.activeElement ?? document.body)) return;
    if (focused.isConnected && !focused.closest("[hidden]")) return remember(focused);
    const place = places.find(({ parent }) => parent.checkVisibility());
    if (!place) return focusPage(stage);
    const next = place.parent.children[place.index] ?? place.parent.lastElementChild;
    const isGroup = next?.checkVisibility() && next.querySelector(CONTROLS);
    focusGroup(isGroup ? next : place.parent);
  }

  stage.addEventListener("focusin", ({ target }) => remember(/** @type {Element} */ (target)));
  const watched = { childList: true, subtree: true, attributeFilter: ["hidden"] };
  new MutationObserver(check).observe(stage, watched);
}

/** The first thing beneath the top bar. @param {Element} stage */
export function focusPage(stage) {
  const parts = [...stage.querySelectorAll(":scope > :not(.hs-bar), :scope > .hs-drawn > *")];
  focusGroup(parts.find((each) => each.checkVisibility()) ?? stage);
}

/** @param {Element} element */
function focusGroup(element) {
  const group = /** @type {HTMLElement} */ (element);
  if (!group.hasAttribute("tabindex")) {
    group.tabIndex = -1;
    group.dataset.focusGroup = "";
  }
  group.focus({ preventScroll: true });
}
