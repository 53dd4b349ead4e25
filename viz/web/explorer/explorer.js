/** The attention explorer. It paints a new selection at once, and only then reports it. */

import { ARROWS, fill, html } from "#web/base/dom.js";
import { largestAt, openingRow } from "#web/base/packed.js";
import { dragMode, readTheme } from "#web/base/theme.js";
/** @import {Changes, Context, Part} from "#web/panels/renderer.js" */
/** @import {Theme} from "#web/base/theme.js" */
/** @import {Chosen, Data, Grid, Selection} from "./data.js" */
import { createBands } from "#web/explorer/bands.js";
import { caption } from "#web/explorer/caption.js";
import * as read from "#web/explorer/data.js";
import { zoomable } from "#web/explorer/figure.js";
import { createFocus } from "#web/explorer/focus.js";
import { createHeatmap } from "#web/explorer/heatmap.js";
import { createSmallMap } from "#web/explorer/map.js";
import { createOptions } from "#web/explorer/options.js";
import {
  createThumbnails,
  headMeaning,
  headTitle,
  roleOf,
  sizeOf,
  starMeaning,
} from "#web/explorer/thumbnails.js";
import { explain } from "#web/panels/meanings.js";

/**
 * @typedef {object} State All that the parts need in order to draw.
 * @property {Data} data
 * @property {Selection} selection
 * @property {Grid} grid
 * @property {Float64Array[]} matrix
 * @property {number} top The weight at which the colours end.
 * @property {number} openingRow The row to talk about until another is pointed at.
 * @property {Theme} theme
 */

const A_CELL = { page: "inside", part: "cell" };
const WITHOUT_DETAIL = { words: false, skip_first: false };
const [SHORT, MIDDLING] = [10, 16]; // tokens, at most
const FEW_LAYERS = 6;
const TO_BEST = { layer: null, head: "best" };
const FOR_THE_HOST = ["page", "measure", "glosses", "romanize"];
const PAUSE = 450; // milliseconds; the bands have come to rest by then
const USES_ARROWS =
  "input:not([type=checkbox]), textarea, select, [role=menu], [role=radiogroup], [role=dialog]";

/** @param {Context} context @returns {Part} */
export function createExplorer(context) {
  /** @type {Data} */ let data;
  /** @type {Chosen} */ let chosen;
  /** @type {Selection} */ let selection;
  /** @type {State} */ let state;
  /** @type {number | null} */ let pointedAt = null;
  let [drawnIn, preparing] = [{ width: 0, height: 0 }, 0];

  let hasDetail = context.detail.isOpen();

  const can = (/** @type {Changes} */ changes) => context.can?.(changes) ?? true;
  const shows = (/** @type {string} */ field) => context.controls?.includes(field) ?? true;
  const options = createOptions(select, can, shows, toggleDetail);
  const bands = createBands(context, pointAt, hold);
  const map = createSmallMap(select, (changes) => !changes.page || can(changes));
  const thumbnails = createThumbnails(pick);
  // One for each kind, since laying out another kind's labels is what takes Plotly longest.
  /** @type {Record<string, ReturnType<typeof createHeatmap>>} */ const heatmaps = {};
  const heatmapOf = (/** @type {Selection} */ { kind }) =>
    (heatmaps[kind] ??= createHeatmap(context, pointAt, hold, open, bands));
  const frame = html("div", { class: "hs-frame", "data-once": "" });
  const focus = createFocus(pointAt, hold, (head) => pick(selection.layer, head));
  const [title, remark] = [html("span", { class: "hs-term", tabindex: 0 }), html("small")];
  const [keysHint, firstShare] = [
    html("p", { class: "hs-hint hs-detail" }),
    html("p", { class: "hs-hint hs-detail" }),
  ];
  const aboutHeads = html("p", { class: "hs-about-heads" });
  const sentence = html("p", { class: "hs-caption", "aria-live": "polite" });
  const toBest = html("button", { class: "hs-button hs-to-best" });
  toBest.onclick = () => select(TO_BEST);
  const aside = html("aside", {}, aboutHeads, thumbnails.element, toBest, keysHint, firstShare);
  const power = html("button", { class: "hs-button hs-power" });
  const heading = html("header", {}, html("h3", {}, title, remark), power);
  const main = html("section", { class: "hs-main" }, heading, frame);
  const root = html("div", { class: "hs-explorer", tabindex: -1 });
  root.append(options.element, bands.element, main, aside, focus.element, map.element, sentence);

  // Plotly swallows the press that would take the focus, and the arrow keys, from the text box.
  const takeFocus = () => root.focus({ preventScroll: true });
  frame.addEventListener("pointerdown", takeFocus);

  /** A lecture's step says itself which controls it has. */
  const isPresented = () => root.closest(".hs-presenting") !== null;
  const isSimple = () => !hasDetail && !isPresented();

  /** Its name in layout.css. It is the same for every kind, so that only the pictures change. */
  function layoutName() {
    const { names } = data.trace.wording[context.language];
    const tokens = Math.max(names.encoder.tokens.length, names.decoder.tokens.length);
    const { layers } = data.gridOf(selection);
    const hasManyHeads = shows("head") && (sizeOf(data.gridOf(selection)) || layers > FEW_LAYERS);
    if (hasDetail && !isPresented()) return hasManyHeads ? "detail-many" : "detail";
    if (hasManyHeads || tokens > MIDDLING) return "long";
    return tokens > SHORT || isPresented() ? "middling" : "short";
  }

  const usesDetail = () => chosen.words || chosen.skip_first || data.measure !== "weights";

  function toggleDetail() {
    hasDetail = !hasDetail;
    context.detail.remember(hasDetail);
    // Nothing stays in force once its control is hidden.
    const withWeights = { ...WITHOUT_DETAIL, measure: "weights" };
    if (hasDetail || !usesDetail()) draw();
    else select(data.measure !== "weights" && can(withWeights) ? withWeights : WITHOUT_DETAIL);
  }

  /** @param {Changes} asked */
  function select(asked) {
    const changes = context.withOpeningHead?.(asked) ?? asked;
    const { kind } = { ...chosen, ...changes };
    const leavesStack = (kind === "encoder") !== (chosen.kind === "encoder");
    const wanted = { ...chosen, ...(leavesStack ? { query: null } : {}), ...changes };
    const next = read.selectionOf(data, wanted);
    if (FOR_THE_HOST.some((name) => name in changes) || !next) return context.onAsk(changes);
    if (data.gridOf(next) !== state.grid) pointedAt = null;
    [chosen, selection] = [wanted, next];
    draw();
    if (isHeld(next)) context.onMove(changes);
    else context.onAsk({ ...changes, layer: next.layer, command: "layer" });
    reportHead();
  }

  const isHeld = (/** @type {Selection} */ wanted) => data.gridOf(wanted).holds(wanted.layer);

  function reportHead() {
    const hasHeads = data.gridOf(selection).measure !== "rollout";
    context.onHead?.({ layer: selection.layer, head: hasHeads ? selection.head : undefined });
  }

  context.fillLayer = ({ kind, layer, weights }) => {
    const large = data.trace.large?.[kind];
    if (large) large.layers[layer - 1] = weights;
    draw();
  };

  /** Rollout has no heads, so the one from before it stays chosen. @param {number} layer @param {Selection["head"]} head */
  function pick(layer, head) {
    select(state.grid.measure === "rollout" ? { layer } : { layer, head });
  }

  /** @param {number | null} row */
  function pointAt(row) {
    if (row === pointedAt) return;
    pointedAt = row;
    drawRow();
  }

  const heldRow = () => (selection.query === null ? null : read.rowAt(state.grid, selection.query));
  const rowInFocus = () => heldRow() ?? pointedAt ?? state.openingRow;

  /** @param {number} row */
  function hold(row) {
    select({ query: row === heldRow() ? null : state.grid.queryStarts[row] });
  }

  /** Show one cell's arithmetic. @param {number} row @param {number} column */
  function open(row, column) {
    const { kind, layer } = selection;
    const head = state.grid.measure === "rollout" ? chosen.head : selection.head;
    const [query, key] = [state.grid.queryStarts[row], state.grid.keyStarts[column]];
    if (can(A_CELL)) context.onAsk({ ...A_CELL, kind, layer, head, query, key });
    else hold(row);
  }

  const room = () => ({ width: frame.clientWidth, height: frame.clientHeight });

  /** @param {Selection} wanted @param {State["theme"]} theme @returns {State} */
  function stateOf(wanted, theme) {
    const grid = data.gridOf(wanted);
    const matrix = read.matrixOf(grid, wanted.layer, wanted.head);
    const top = read.topOf(matrix, wanted.skip_first);
    const subjects = grid.predicted ?? grid.queries;
    const opening = openingRow(matrix, grid.visibleKeys, subjects, grid.keys, data.trace);
    return { data, selection: wanted, grid, matrix, top, theme, openingRow: opening };
  }

  /** Lay out the other kinds while nothing is happening, one in each pause. */
  function prepare(kinds = data.kinds.filter((kind) => kind !== selection.kind)) {
    clearTimeout(preparing);
    if (!kinds.length) return;
    preparing = setTimeout(() => {
      const other = { ...selection, kind: kinds[0], head: 1 };
      other.layer = (data.gridOf(other).large?.layers.findIndex(Boolean) ?? 0) + 1;
      if (other.kind !== selection.kind) heatmapOf(other).draw(stateOf(other, state.theme), room());
      prepare(kinds.slice(1));
    }, PAUSE);
  }

  function draw() {
    root.classList.toggle("hs-awaiting", !isHeld(selection));
    if (!isHeld(selection))
      return thumbnails.draw({ ...state, selection, grid: data.gridOf(selection) });
    root.classList.toggle("hs-simple", isSimple());
    root.dataset.layout = layoutName();
    root.dataset.heads = sizeOf(data.gridOf(selection));
    state = stateOf(selection, readTheme(root, context));
    const [{ text, best }, { grid }, { kind, layer, head }] = [data, state, selection];
    const heatmap = heatmapOf(selection);
    if (frame.firstChild !== heatmap.element) frame.replaceChildren(heatmap.element);

    const keys = grid.measure === "rollout" ? text.keys_hint_rollout : text.keys_hint;
    keysHint.textContent = can(A_CELL) ? `${keys} · ${text.cell_hint}` : keys;
    const opening = read.selectionOf(data, { ...chosen, layer: null, head: "best" });
    const isAtBest = opening?.layer === layer && opening.head === head;
    toBest.hidden = isAtBest || data.plain || grid.measure === "rollout";
    toBest.hidden ||= !opening && !can(TO_BEST);
    const isUsual = kind === "cross" && best.cross?.score === null && data.trace.typed !== null;
    toBest.textContent = text[isUsual ? "to_usual" : "to_best"];
    firstShare.hidden = !data.firstShare;
    const share = ((data.firstShare ?? 0) * 100).toFixed(0);
    firstShare.replaceChildren(...fill(text.first_share, { share }));
    aboutHeads.textContent = text.about_heads;
    title.textContent = headTitle(state, layer, head);
    explain(title, headMeaning(state, head));
    const name = `${kind}.${layer}.${head}`;
    const off = { toggle: name, among: [grid.layers, grid.heads] };
    power.hidden = head === "mean" || !can({ off }) || !shows("off");
    power.classList.toggle("hs-detail", !data.off.length);
    explain(power, data.glossary.switch_off);
    aside.hidden = !shows("head");
    power.textContent = data.off.includes(name) ? text.switch_on : text.switch_off;
    power.onclick = () => context.onAsk({ off, layer, head });
    const signs = [
      grid.visibleKeys[0] < grid.keys.length && text.masked,
      grid.firstPart && text.parts,
      zoomable(grid) && dragMode() && !data.plain && text.zoom_hint,
    ];
    // With one kind there are no tabs, and the top row has the room that the title lacks.
    const legend = data.kinds.length > 1 || context.controls ? [] : signs.splice(0);
    options.draw(state, legend.filter(Boolean).join(" · "));
    options.drawDetail(text, isPresented() ? null : hasDetail);
    const hasStar = !data.plain && read.isStarred(data, kind, layer, head);
    const remarks = [
      data.off.includes(name) && text.off,
      hasStar && text.best,
      !isSimple() && roleOf(state, layer, head)?.sentence,
      ...signs,
    ];
    remark.textContent = remarks.filter(Boolean).join(" · ");
    // It is cut short where there is no room, so pointing gives all of it.
    explain(remark, hasStar ? starMeaning(state) : remark.textContent);
    if (hasDetail) map.draw(data.map, selection);
    thumbnails.draw(state);
    root.style.setProperty("--layers", thumbnails.element.style.getPropertyValue("--layers"));
    root.style.setProperty("--rows", `${grid.queries.length}`);
    // The pictures take the room that the caption leaves.
    sentence.replaceChildren(...caption(state, rowInFocus()));
    drawnIn = room();
    bands.draw(state, rowInFocus());
    drawRow();
    heatmap.draw(state, drawnIn);
  }

  function drawRow() {
    const row = rowInFocus();
    sentence.replaceChildren(...caption(state, row));
    heatmapOf(state.selection).outlineRow(row);
    bands.light(row);
    if (hasDetail) focus.draw(state, row);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = event.target instanceof Element ? event.target : root;
    if (target.closest(USES_ARROWS) || event.altKey || event.ctrlKey || event.metaKey) return;
    const inPicture = target === root || target.matches("body, [data-head], [data-focus-group]");
    if (event.key === "Enter" && inPicture) {
      event.preventDefault();
      return open(rowInFocus(), largestAt(state.matrix[rowInFocus()]));
    }
    if (/Backspace|Escape/.test(event.key) && heldRow() !== null) return select({ query: null });
    const steps = ARROWS[event.key];
    if (!steps) return;
    event.preventDefault();
    /** @param {number} at @param {number} by @param {number} count */
    const moved = (at, by, count) => (at + by + count) % count;
    if (event.shiftKey && (steps[0] || !isPresented())) {
      const row = moved(rowInFocus(), steps[0] + steps[1], state.matrix.length);
      return select({ query: state.grid.queryStarts[row] });
    }
    const grid = data.gridOf(selection);
    const [heads, layer] = [
      read.headsOf(grid),
      moved(selection.layer - 1, steps[0], grid.layers) + 1,
    ];
    pick(layer, heads[moved(heads.indexOf(selection.head), steps[1], heads.length)]);
  }

  const resizing = new ResizeObserver(() => {
    if (!state) return;
    if (JSON.stringify(drawnIn) !== JSON.stringify(room())) draw();
    else if (!bands.fits()) bands.draw(state, rowInFocus());
  });
  resizing.observe(bands.element);
  resizing.observe(frame);
  root.addEventListener("hs-theme", draw);
  root.addEventListener("hs-placed", () => {
    if (!state && !document.activeElement?.matches("input[type=text], textarea")) takeFocus();
    draw();
    prepare();
  });
  document.addEventListener("keydown", onKey);

  return {
    element: root,
    draw({ header }) {
      data = { ...header, roleColours: context.palette.roles };
      chosen = data.chosen;
      hasDetail ||= usesDetail(); // a link opens with the controls that it names in view
      selection = /** @type {Selection} */ (read.selectionOf(data, chosen));
      pointedAt = null;
      reportHead();
    },
    destroy() {
      context.fillLayer = undefined;
      resizing.disconnect();
      document.removeEventListener("keydown", onKey);
      clearTimeout(preparing);
      for (const heatmap of Object.values(heatmaps)) heatmap.destroy();
    },
  };
}
