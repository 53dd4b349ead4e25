/** What every output does within its frame: it reads its data, and joins the notebook around it. */

import { unzipped } from "#web/base/stored.js";
import { isLight } from "#web/base/theme.js";
import { unpack } from "#web/packing.js";

const PICTURE_KEYS = /^(Arrow(Up|Down|Left|Right)|Tab|Shift|Control|Alt|Meta)$/;
const CONTROLS = "button, input, select, summary, [role=button]";

/** What notebook/page.py stored. The numbers have all their even bytes first, which zips better. */
export async function storedOutput() {
  const [planes, setting] = await Promise.all(["numbers", "setting"].map(unzipped));
  const [bytes, half] = [new Uint8Array(planes.length), Math.ceil(planes.length / 2)];
  for (let at = 0; at < bytes.length; at++) bytes[at] = planes[(at >> 1) + (at & 1) * half];
  return { ...unpack(bytes), setting: unpack(setting) };
}

/** Its theme, the frame's height and its keys. @param {HTMLElement} frame @param {HTMLElement} main */
export function joinNotebook(frame, main) {
  function followTheme() {
    const ink = getComputedStyle(frame).color.match(/[\d.]+/g) ?? [];
    const [page, theme] = [document.documentElement, isLight(ink.map(Number)) ? "dark" : "light"];
    if (page.dataset.theme === theme) return;
    page.dataset.theme = theme;
    for (const each of main.querySelectorAll(".hs-chart, .hs-explorer"))
      each.dispatchEvent(new Event("hs-theme"));
  }
  followTheme();
  // Notebooks name their theme in an attribute. JupyterLab then hides its page for a frame.
  const watching = new MutationObserver(() =>
    requestAnimationFrame(() => requestAnimationFrame(followTheme)),
  );
  for (const each of [frame.ownerDocument.documentElement, frame.ownerDocument.body])
    watching.observe(each, { attributes: true });
  addEventListener("pagehide", () => watching.disconnect());

  new ResizeObserver(() => {
    const isStacked = getComputedStyle(main).position === "static" && main.offsetHeight;
    frame.style.height = isStacked ? `${document.body.offsetHeight}px` : "";
  }).observe(main);

  // A frame hears every key once it is clicked. Those that are not the picture's go back.
  /** @param {KeyboardEvent} event */
  function handBack(event) {
    const [target, { key }] = [/** @type {Element} */ (event.target), event];
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey);
    const presses = /^(Enter| )$/.test(key) && !event.shiftKey && target.closest(CONTROLS);
    const letsGo = key === "Backspace";
    if (PICTURE_KEYS.test(key) || (isPlain && (presses || letsGo))) return;
    if (target.matches("input[type=number], input[type=text], select") && key.length === 1) return;
    if (key === "c" && !isPlain && !getSelection()?.isCollapsed) return;
    event.stopPropagation();
    const cell = /** @type {HTMLElement?} */ (frame.parentElement?.closest("[tabindex]"));
    cell?.focus({ preventScroll: true });
    if (!(cell ?? frame).dispatchEvent(new KeyboardEvent(event.type, event)))
      event.preventDefault();
  }
  addEventListener("keydown", handBack, true);
}
