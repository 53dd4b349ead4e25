/** The chosen head, as large as fits. */

import { forgiveSlips } from "#web/base/clicks.js";
import { html, place } from "#web/base/dom.js";
import { largestAt } from "#web/base/packed.js";
import { createSaver } from "#web/base/saving.js";
import { asVectors } from "#web/base/vectors.js";
/** @import {Context} from "#web/panels/renderer.js" */
/** @import {Window} from "./axes.js" */
/** @import {State} from "./state.js" */
import { rowName } from "#web/explorer/axes.js";
import { figureOf } from "#web/explorer/figure.js";
import { heatmapTerms } from "#web/explorer/terms.js";
import { headTitle } from "#web/explorer/thumbnails.js";
import { paintValues, valuesTrace } from "#web/explorer/values.js";

const PAUSE = 120; // milliseconds
const UNTIL_AT_REST = 480; // for the bands, whose motion Plotly would interrupt
const CONFIG = {
  displayModeBar: false,
  doubleClick: false,
  showTips: false,
  showAxisDragHandles: false,
};

/**
 * @param {Context} context
 * @param {(query: number | null) => void} onPoint @param {(query: number) => void} onPick
 * @param {(query: number, key: number) => void} onOpen
 * @param {ReturnType<typeof import("./bands.js").createBands>} bands Those beside it.
 */
export function createHeatmap(context, onPoint, onPick, onOpen, bands) {
  const { Plotly } = context;
  const plot = html("div", { class: "hs-plot" });
  const values = html("canvas", { class: "hs-values" });
  const outline = html("div", { class: "hs-row-outline" });
  const name = html("div", { class: "hs-row-name" });
  const terms = html("div", { class: "hs-terms" });
  const reset = html("button", { class: "hs-button hs-reset" });
  const saver = createSaver(context, () => {
    const { data, grid, selection } = state;
    const how = [
      grid.measure === "norm" && data.text.measure_norm, // a rollout's own title says so
      selection.words && data.text.words,
      selection.skip_first && data.text.skip_first,
    ].filter(Boolean);
    const head = headTitle(state, selection.layer, selection.head);
    return {
      source: [data.model, data.text[`kind_${selection.kind}`], head, ...how].join(" · "),
      before: [{ image: bands.image, room: size.width * 0.75 }],
      figure(theme, width, height) {
        const figure = stillFigure({ ...state, theme }, width, height);
        const [x0, x1] = inView.columns;
        const line = { color: data.roleColours.query, width: 4 };
        const row = { type: "rect", x0, x1, y0: focused - 0.5, y1: focused + 0.5, line };
        const shapes = [...figure.layout.shapes, ...(outline.hidden ? [] : [row])];
        return { data: figure.data, layout: { ...figure.layout, shapes } };
      },
    };
  });
  const element = html(
    "div",
    { class: "hs-heatmap" },
    plot,
    values,
    outline,
    name,
    terms,
    reset,
    saver,
  );

  /** @type {State} */ let state;
  /** @type {Window} */ let inView;
  /** @type {ReturnType<typeof figureOf>["fit"]} */ let fit;
  let [focused, paintedFor, catchingUp] = [0, "", 0];
  let termsFor = { axes: "", grid: /** @type {State["grid"]?} */ (null) };
  let size = { width: 0, height: 0 };
  const frame = () => [size.width, size.height, state.theme.ink].join();

  function showEverything() {
    const { queries, keys } = state.grid;
    inView = { rows: [-0.5, queries.length - 0.5], columns: [-0.5, keys.length - 0.5] };
    reset.hidden = true;
  }

  /** With its numbers, which on screen are on a canvas.
   * @param {State} shown @param {number} width @param {number} height */
  function stillFigure(shown, width, height) {
    const figure = figureOf(shown, inView, width, height);
    const data = [...asVectors(figure.data, shown.theme), valuesTrace(shown, figure.fit, inView)];
    return { ...figure, data };
  }

  function paint() {
    const { width, height } = size;
    clearTimeout(catchingUp);
    element.ariaBusy = "false";
    if (!width || !height) return;
    paintedFor = frame();
    const figure = context.isStill
      ? stillFigure(state, width, height)
      : figureOf(state, inView, width, height);
    // Plotly 6.0 misplaces a colour bar that has turned, so the plot then starts anew.
    const isFirst = fit?.isNarrow !== figure.fit.isNarrow;
    if (fit && isFirst) Plotly.purge(plot);
    fit = figure.fit;
    Plotly.react(plot, figure.data, figure.layout, CONFIG);
    if (context.isStill) values.remove();
    else paintValues(values, state, fit, inView);
    // They are the same for every head, and new ones would not have the focus.
    const axes = JSON.stringify([paintedFor, inView]);
    if (termsFor.axes !== axes || termsFor.grid !== state.grid)
      terms.replaceChildren(...heatmapTerms(state, fit, inView));
    termsFor = { axes, grid: state.grid };
    if (isFirst) /** @type {any} */ (plot).on("plotly_relayout", zoomed);
    outlineRow(focused);
  }

  /** Zoom to whole cells, and label as many of them as now fit. */
  function zoomed() {
    const { xaxis, yaxis } = /** @type {any} */ (plot).layout;
    /** @param {number[]} range @param {number} count */
    const snap = (range, count) => {
      const cell = (/** @type {number} */ at) => Math.max(0, Math.min(count - 1, Math.round(at)));
      return [cell(Math.min(...range) + 0.01) - 0.5, cell(Math.max(...range) - 0.01) + 0.5];
    };
    const { queries, keys } = state.grid;
    inView = { rows: snap(yaxis.range, queries.length), columns: snap(xaxis.range, keys.length) };
    reset.hidden = false;
    paint();
  }

  /**
   * The query that a cell, a row's label or a column's label stands for, and for a cell its key.
   * @param {MouseEvent} event @returns {{query: number, key?: number} | null}
   */
  function under(event) {
    if (!fit) return null;
    const box = element.getBoundingClientRect();
    const row = (event.clientY - box.top - fit.margin.t) / fit.cellHeight + inView.rows[0];
    const column = (event.clientX - box.left - fit.margin.l) / fit.cellWidth + inView.columns[0];
    if (row >= inView.rows[1] || column >= inView.columns[1]) return null;
    const whole = (/** @type {number} */ at) => Math.floor(at + 0.5);
    const key = column >= inView.columns[0] ? whole(column) : undefined;
    if (row >= inView.rows[0]) return { query: whole(row), key };
    if (key === undefined) return null;
    // A source token asks nothing in encoder-decoder attention, so show its keenest reader.
    const isCross = state.selection.kind === "cross";
    return { query: isCross ? largestAt(state.matrix.map((each) => each[key])) : key };
  }

  /** @param {number} query */
  function outlineRow(query) {
    focused = query;
    if (!fit) return;
    outline.hidden = query < inView.rows[0] || query > inView.rows[1];
    const top = fit.margin.t + (query - 0.5 - inView.rows[0]) * fit.cellHeight;
    place(outline, { left: fit.margin.l, right: fit.margin.r, top, height: fit.cellHeight });
    if (fit.rowTicks.tickvals.includes(query) || outline.hidden) nameRow("", 0);
    else nameRow(rowName(state.grid, query), top + fit.cellHeight / 2);
  }

  /** A row whose label was left out borrows its neighbours' room, without waiting for Plotly.
   * @param {string} text @param {number} middle */
  function nameRow(text, middle) {
    if (!text && !name.textContent) return;
    const font = fit.rowTicks.tickfont.size;
    const room = fit.titleGap.left - font / 2;
    name.textContent = text;
    place(name, { top: middle, left: fit.margin.l - room, width: room, "font-size": font });
    for (const tick of plot.querySelectorAll("text")) {
      if (!tick.matches(".ytick *")) continue;
      const y = tick.transform.baseVal[0].matrix.f; // measuring would lay the page out again
      tick.classList.toggle("hs-covered", Boolean(text) && Math.abs(y - middle) < font * 1.5);
    }
  }

  forgiveSlips(plot);
  element.addEventListener("pointermove", (event) => onPoint(under(event)?.query ?? null));
  // A press also "leaves", for the cover that Plotly lays over the page.
  element.addEventListener("pointerleave", (event) => event.buttons || onPoint(null));
  element.addEventListener("click", (event) => {
    const at = under(event);
    if (at?.key !== undefined) onOpen(at.query, at.key);
    else if (at) onPick(at.query);
  });
  reset.addEventListener("click", (event) => {
    event.stopPropagation();
    showEverything();
    paint();
  });

  return {
    element,
    outlineRow,
    /** @param {State} next @param {typeof size} room */
    draw(next, room) {
      size = room;
      const sameAxes = state?.grid === next.grid;
      state = next;
      if (!sameAxes) showEverything();
      reset.textContent = state.data.text.zoom_out;
      if (!sameAxes || paintedFor !== frame()) return paint();
      // Only the cells have changed. They are shown at once, and Plotly follows in a pause.
      paintValues(values, state, fit, inView, true);
      element.ariaBusy = "true";
      clearTimeout(catchingUp);
      catchingUp = setTimeout(paint, bands.isMoving() ? UNTIL_AT_REST : PAUSE);
    },
    destroy() {
      clearTimeout(catchingUp);
      setTimeout(() => Plotly.purge(plot)); // once a drawing under way has finished
    },
  };
}
