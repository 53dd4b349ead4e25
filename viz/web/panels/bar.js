/** The controls that only the top bar has. */

/** @import {Context, Panel, Part} from "./renderer.js" */
import { closePopovers, fill as filled, html, place } from "#web/base/dom.js";
import { addressOf } from "#web/panels/images.js";
import { explain } from "#web/panels/meanings.js";

const EDGE = 8; // pixels

/** @param {Context} context @param {Panel} panel @returns {Part} */
export function createTabs(context, { name }) {
  const element = html("div", { class: `hs-tabs hs-tabs-${name}`, role: "radiogroup" });
  /** @type {[HTMLInputElement, HTMLElement][]} */ let tabs = [];
  return {
    element,
    draw({ label, options }) {
      element.ariaLabel = label;
      if (tabs.length !== options.length) {
        tabs = options.map(() => [html("input", { type: "radio", name }), html("span")]);
        element.replaceChildren(...tabs.map((parts) => html("label", {}, ...parts)));
      }
      tabs.forEach(([input, words], at) => {
        const { label: title, pressed, changes, meaning } = options[at];
        words.textContent = title;
        input.checked = pressed;
        for (const each of [input, words]) explain(each, meaning);
        // Not `onchange`: a tab stays lit on a page that has no tab of its own, and leads back.
        input.onclick = () => void context.onAsk(changes);
      });
    },
  };
}

/** @param {Context} context @param {Panel} panel @returns {Part} */
export function createPopover(context, panel) {
  const role = panel.style === "menu" ? "menu" : "dialog";
  const popover = html("div", { class: "hs-popover", popover: "auto", role, tabindex: -1 });
  popover.classList.toggle(`hs-${panel.style}`, role === "dialog");
  const opener = html("button", { class: "hs-button hs-opener", "aria-haspopup": role });
  opener.popoverTargetElement = popover;
  const children = context.childrenOf(popover);
  const controls = () => [...popover.querySelectorAll("button")];

  /** @param {Panel[]} panels */
  function fill(panels) {
    children.draw(panels);
    if (role === "menu") for (const item of controls()) item.role = "menuitem";
    if (panel.style === "dialog" || !popover.matches(":popover-open")) return;
    const { left, right, top, bottom } = opener.getBoundingClientRect();
    popover.style.left = "0"; // so that it is measured at its full width
    const width = popover.offsetWidth;
    const opensSideways = opener.closest("[popover]") && left > width + 2 * EDGE;
    if (opensSideways) place(popover, { left: left - width - EDGE, top });
    else place(popover, { left: Math.max(EDGE, right - width), top: bottom + EDGE / 2 });
  }

  if (panel.style === "dialog") {
    context.fillDialog = (panels) => {
      // It closes before it is emptied, so that the browser gives the focus back to its opener.
      if (popover.isConnected) popover.togglePopover(panels.length > 0);
      fill(panels);
    };
  }
  opener.addEventListener("click", (event) => {
    event.preventDefault();
    if (!popover.togglePopover()) return;
    if (panel.asks) context.fillMenu = fill;
    fill(panel.children);
    const boxes = /** @type {HTMLElement[]} */ ([...popover.querySelectorAll("input, textarea")]);
    (boxes.find((box) => box.checkVisibility()) ?? popover).focus();
    if (panel.asks) context.onAsk(panel.asks);
  });
  popover.addEventListener("click", (event) => {
    if (role === "menu" && event.target !== popover) closePopovers(popover);
  });
  popover.addEventListener("keydown", (event) => {
    if (role !== "menu" || !/Arrow(Up|Down)/.test(event.key)) return;
    event.preventDefault();
    const items = controls();
    const at = items.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    items.at(event.key === "ArrowUp" ? Math.max(at, 0) - 1 : (at + 1) % items.length)?.focus();
  });
  return {
    element: html("div", {}, opener, popover),
    draw(next) {
      panel = next;
      opener.textContent = popover.ariaLabel = panel.label;
      explain(opener, panel.meaning);
    },
    destroy: () => children.draw([]),
  };
}

/** A lecture's file, and any images that are chosen with it.
 * @param {Context} context @param {Panel} panel @returns {Part} */
export function createUpload(context, { most_bytes }) {
  const [input, words] = [html("input", { type: "file", multiple: "" }), html("span")];
  /** @param {File} file */
  const encoded = async (file) => (await addressOf(file)).split(",")[1] ?? "";
  input.onchange = async () => {
    const isImage = (/** @type {File} */ file) => +file.type.startsWith("image/");
    const [file, ...others] = [...(input.files ?? [])].sort((a, b) => isImage(a) - isImage(b));
    if (!file) return;
    if (others.reduce((sum, { size }) => sum + size, file.size) > most_bytes) {
      context.tell?.(filled(context.text.files_too_large, { limit: most_bytes / 1e6 }).join(""));
    } else {
      const beside = await Promise.all(others.map(async (one) => [one.name, await encoded(one)]));
      const chosen = { data: await encoded(file), beside: Object.fromEntries(beside) };
      context.onAsk({ command: "open", name: file.name, ...chosen });
    }
    input.value = ""; // so that the same file can be opened again once it is mended
  };
  return {
    element: html("label", { class: "hs-button" }, input, words),
    draw: ({ label }) => words.replaceChildren(label),
  };
}
