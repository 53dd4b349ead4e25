/** A notebook's output as a host. It is static, so it offers no control that needs Python. */

import { unzipped } from "#web/base/stored.js";
import { isLight } from "#web/base/theme.js";
/** @import {Changes, Setting} from "#web/panels/renderer.js" */
import { createExplorer } from "#web/explorer/explorer.js";
import { createMap } from "#web/explorer/map.js";
import { unpack } from "#web/packing.js";
import { compose, sayerOf } from "#web/page/compose.js";
import { createDetail } from "#web/page/detail.js";
import { createPicture } from "#web/page/picture.js";
import { createRenderer } from "#web/panels/renderer.js";
import { text } from "#web/pictures/controls.js";
import { purge, react, toImage } from "#web/plot/plot.js";

const PICTURE_KEYS = /^(Arrow(Up|Down|Left|Right)|Tab|Shift|Control|Alt|Meta)$/;
const CONTROLS = "button, input, select, summary, [role=button]";

/** @param {Uint8Array} planes All the even bytes and then all the odd ones, which zips better.
 * @param {Setting} setting */
function start(planes, setting) {
  const [bytes, half] = [new Uint8Array(planes.length), Math.ceil(planes.length / 2)];
  for (let at = 0; at < bytes.length; at++) bytes[at] = planes[(at >> 1) + (at & 1) * half];
  const { body, notes } = unpack(bytes);
  const isExplorer = body.content.picture.page === "attention";
  const can = (/** @type {Changes} */ changes) =>
    isExplorer && Object.keys(changes).join() === "kind";
  const makers = { createExplorer, createMap, createPicture };
  const renderer = createRenderer(makers, { can, detail: createDetail(), onAsk() {}, onMove() {} });
  renderer.context.Plotly = { react, purge, toImage };
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  main.replaceChildren(renderer.element);
  if (frameElement) joinNotebook(/** @type {HTMLElement} */ (frameElement), main);
  main.inert = true; // or the explorer would take the focus from the cell that is being typed in
  const noted = notes.map((/** @type {string} */ note) => text("note", note));
  renderer.draw([...noted, ...compose(body, setting, {})], setting, sayerOf(body, setting));
  main.inert = false;
}

/** Its theme, the frame's height and its keys. @param {HTMLElement} frame @param {HTMLElement} main */
function joinNotebook(frame, main) {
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

const [numbers, setting] = await Promise.all(["numbers", "setting"].map(unzipped));
start(numbers, unpack(setting));
