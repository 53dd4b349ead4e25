/** The attention explorer. It paints a new selection at once, and only then reports it. */

/** @import {Changes, Context, Part} from "#web/panels/renderer.js" */
/** @import {Chosen, Data, Selection} from "./data.js" */
/** @import {State} from "./state.js" */
import { html } from "#web/base/dom.js";
import { largestAt } from "#web/base/packed.js";
import { readTheme } from "#web/base/theme.js";
import { createAside } from "#web/explorer/aside.js";
import { createBands } from "#web/explorer/bands.js";
import { caption } from "#web/explorer/caption.js";
import { rowAt, selectionOf } from "#web/explorer/data.js";
import { createFocus } from "#web/explorer/focus.js";
import { createHeatmap } from "#web/explorer/heatmap.js";
import { answerKey, moved, neighbourOf } from "#web/explorer/keyboard.js";
import { layoutName } from "#web/explorer/layout.js";
import { createSmallMap } from "#web/explorer/map.js";
import { createOptions } from "#web/explorer/options.js";
import { stateOf } from "#web/explorer/state.js";
import { createThumbnails, sizeOf } from "#web/explorer/thumbnails.js";
import { createTitleBar, legendOf } from "#web/explorer/title_bar.js";

const A_CELL = { page: "inside", part: "cell" };
const WITHOUT_DETAIL = { words: false, skip_first: false };
const FOR_THE_HOST = ["page", "measure", "glosses", "romanize"];
const PAUSE = 450; // milliseconds; the bands have come to rest by then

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
  const titleBar = createTitleBar((changes) => context.onAsk(changes), can, shows);
  const aside = createAside(thumbnails.element, select, can);
  const sentence = html("p", { class: "hs-caption", "aria-live": "polite" });
  const main = html("section", { class: "hs-main" }, titleBar.element, frame);
  const root = html("div", { class: "hs-explorer", tabindex: -1 });
  root.append(options.element, bands.element, main, aside.element);
  root.append(focus.element, map.element, sentence);

  // Plotly swallows the press that would take the focus, and the arrow keys, from the text box.
  const takeFocus = () => root.focus({ preventScroll: true });
  frame.addEventListener("pointerdown", takeFocus);

  /** A lecture's step says itself which controls it has. */
  const isPresented = () => root.closest(".hs-presenting") !== null;
  const isSimple = () => !hasDetail && !isPresented();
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
    const next = selectionOf(data, wanted);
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

  const heldRow = () => (selection.query === null ? null : rowAt(state.grid, selection.query));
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

  /** Lay out the other kinds while nothing is happening, one in each pause. */
  function prepare(kinds = data.kinds.filter((kind) => kind !== selection.kind)) {
    clearTimeout(preparing);
    if (!kinds.length) return;
    preparing = setTimeout(() => {
      const other = { ...selection, kind: kinds[0], head: 1 };
      other.layer = (data.gridOf(other).large?.layers.findIndex(Boolean) ?? 0) + 1;
      if (other.kind !== selection.kind)
        heatmapOf(other).draw(stateOf(data, other, state.theme), room());
      prepare(kinds.slice(1));
    }, PAUSE);
  }

  function draw() {
    const grid = data.gridOf(selection);
    root.classList.toggle("hs-awaiting", !isHeld(selection));
    if (!isHeld(selection)) return thumbnails.draw({ ...state, selection, grid });
    const how = { showsHeads: shows("head"), hasDetail, isPresented: isPresented() };
    root.classList.toggle("hs-simple", isSimple());
    root.dataset.layout = layoutName(data, grid, context.language, how);
    root.dataset.heads = sizeOf(grid);
    state = stateOf(data, selection, readTheme(root, context));
    const heatmap = heatmapOf(selection);
    if (frame.firstChild !== heatmap.element) frame.replaceChildren(heatmap.element);

    // With one kind there are no tabs, and the top row has the room that the title lacks.
    const isLegendOnTop = data.kinds.length === 1 && !context.controls;
    options.draw(state, isLegendOnTop ? legendOf(state) : "");
    options.drawDetail(data.text, isPresented() ? null : hasDetail);
    titleBar.draw(state, isLegendOnTop ? "" : legendOf(state), !isSimple());
    aside.element.hidden = !shows("head");
    aside.draw(state, can(A_CELL));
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
    answerKey(event, root, isPresented(), {
      openCell: () => open(rowInFocus(), largestAt(state.matrix[rowInFocus()])),
      releaseRow() {
        if (heldRow() !== null) select({ query: null });
      },
      moveRow(by) {
        select({ query: state.grid.queryStarts[moved(rowInFocus(), by, state.matrix.length)] });
      },
      moveHead(layers, heads) {
        const { layer, head } = neighbourOf(data.gridOf(selection), selection, layers, heads);
        pick(layer, head);
      },
    });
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
      selection = /** @type {Selection} */ (selectionOf(data, chosen));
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
