/** The host for the stage in a notebook's output, which has no Python to ask. */

import { unzipped } from "#web/base/stored.js";
import { isLight } from "#web/base/theme.js";
/** @import {Grid} from "#web/explorer/data.js" */
/** @import {Changes, Panel} from "#web/panels/renderer.js" */
import { unpack } from "#web/packing.js";
import { createRenderer } from "#web/panels/renderer.js";
import { purge, react, toImage } from "#web/plot/plot.js";

const PICTURE_KEYS = /^(Arrow(Up|Down|Left|Right)|Tab|Shift|Control|Alt|Meta)$/;
const CONTROLS = "button, input, select, summary, [role=button]";

/** @param {Uint8Array} planes All the even bytes and then all the odd ones, which zips better. */
function start(planes) {
  const [bytes, half] = [new Uint8Array(planes.length), Math.ceil(planes.length / 2)];
  for (let at = 0; at < bytes.length; at++) bytes[at] = planes[(at >> 1) + (at & 1) * half];
  const screen = unpack(bytes);
  /** @type {Panel | undefined} */
  const explorer = screen.panels.find((/** @type {Panel} */ { type }) => type === "Explorer");
  for (const [kind, grid] of Object.entries(explorer?.header.grids.words ?? {}))
    mergeOnDemand(grid, explorer?.header.grids.tokens[kind]);

  const can = (/** @type {Changes} */ changes) =>
    Boolean(explorer) && Object.keys(changes).join() === "kind";
  const stage = createRenderer({ can, onAsk() {}, onMove() {} });
  stage.context.Plotly = { react, purge, toImage };
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  main.replaceChildren(stage.element);
  if (frameElement) joinNotebook(/** @type {HTMLElement} */ (frameElement), main);
  main.inert = true; // or the explorer would take the focus from the cell that is being typed in
  stage.draw(screen);
  main.inert = false;
}

/** As words.py does, so that no weight is stored twice. @param {Grid} words @param {Grid} tokens */
function mergeOnDemand(words, tokens) {
  const [rows, columns] = [tokens.queries.length, tokens.keys.length];
  const [height, width] = [words.queries.length, words.keys.length];
  /** @param {number[]} starts @param {number} length */
  const wordOf = (starts, length) =>
    Array.from({ length }, (_, at) => starts.filter((start) => start <= at).length - 1);

  /** @param {any} layer */
  function merged(layer) {
    const weights = new Uint16Array(
      layer instanceof Uint16Array ? layer.buffer : layer.slice().buffer,
    );
    const [rowOf, columnOf] = [wordOf(words.queryStarts, rows), wordOf(words.keyStarts, columns)];
    const sizes = words.queryStarts.map((start, at, all) => (all[at + 1] ?? rows) - start);
    const sums = new Float32Array(tokens.heads * height * width);
    for (let line = 0; line < tokens.heads * rows; line++) {
      const row = rowOf[line % rows];
      const first = (Math.floor(line / rows) * height + row) * width;
      for (let key = 0; key < columns; key++)
        sums[first + columnOf[key]] += weights[line * columns + key] / sizes[row];
    }
    return new Uint16Array(sums.map((sum) => Math.min(Math.round(sum), 65535)));
  }
  /** @type {Grid["weights"]} */ let layers;
  Object.defineProperty(words, "weights", { get: () => (layers ??= tokens.weights.map(merged)) });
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

start(await unzipped("numbers"));
