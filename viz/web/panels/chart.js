/** A figure that Python laid out, in the type size and the colours of the page around it. */

/** @import {Context, Panel, Part} from "./renderer.js" */
/** @import {Theme} from "#web/base/theme.js" */
import { changesAt, forgiveSlips } from "#web/base/clicks.js";
import { html } from "#web/base/dom.js";
import { createSaver } from "#web/base/saving.js";
import { colourScale, dragMode, readTheme } from "#web/base/theme.js";
import { asVectors } from "#web/base/vectors.js";
import { blocksOf, fitLabels, makeSquare } from "#web/panels/labels.js";
import { crowding, isWritten, numbersOn, withRoomInCells } from "#web/panels/numbers.js";
import { withhold } from "#web/panels/reveal.js";
import { stack, stackedHeight } from "#web/panels/stacking.js";

const CONFIG = {
  displayModeBar: false,
  showTips: false,
  showAxisDragHandles: false,
  doubleClick: false,
};
const DESIGNED_FOR = 16; // the font size, in pixels, that Python's sizes assume
const PHONE_FONT = 14; // pixels
const SQUEEZED = { size: 11, smallest: 9 }; // pixels, for a wide figure in a step on a phone
const STACKED_BELOW = 45; // font sizes across

/** @param {Context} context @returns {Part} */
export function createChart(context) {
  const plot = html("div", { class: "hs-plot" });
  /** @type {Panel} */ let panel;
  let [paintedAt, isSqueezed] = ["", false];
  const saver = createSaver(context, () => ({
    source: panel.source,
    figure: (theme, width, height) => themed(panel.figure, theme, width, height),
  }));
  const element = html("div", { class: "hs-chart" }, plot, saver);

  const pause = () => panel.figure.layout.meta?.pauses?.[Number(element.dataset.shown) - 1];

  /** For phone.css, which cuts a stacked figure off beneath what has been revealed. */
  function setHeights() {
    if (!panel.figure.layout.meta?.stacks) return;
    const size = isSqueezed ? SQUEEZED.size : PHONE_FONT;
    element.style.setProperty("--whole", `${stackedHeight(panel.figure, size)}px`);
    element.style.setProperty("--shown", `${stackedHeight(panel.figure, size, pause()?.blocks)}px`);
  }

  function paint() {
    const { clientWidth: width, clientHeight: height } = plot;
    if (!width || !height || paintedAt === `${width},${height}`) return;
    paintedAt = `${width},${height}`;
    const theme = readTheme(element, context);
    if (isSqueezed && width < STACKED_BELOW * theme.size) Object.assign(theme, SQUEEZED);
    const { data, layout } = themed(panel.figure, theme, width, height, pause());
    context.Plotly.react(plot, context.isStill ? asVectors(data, theme) : data, layout, CONFIG);
  }

  function repaint() {
    paintedAt = "";
    paint();
  }

  /** @param {MouseEvent} event */
  function askedAt(event) {
    const changes = changesAt(plot, event);
    return changes && context.can?.(changes) !== false ? changes : null;
  }

  forgiveSlips(plot);
  plot.addEventListener("click", (event) => {
    // A double click undoes a zoom. Plotly's own would go back to an earlier figure's ranges.
    const changes = askedAt(event);
    if (event.detail === 2) repaint();
    else if (changes) context.onAsk(changes);
  });
  plot.addEventListener("pointermove", (event) => {
    plot.classList.toggle("hs-opens", Boolean(askedAt(event)));
  });

  const resizing = new ResizeObserver(paint);
  resizing.observe(plot);
  element.addEventListener("hs-placed", paint);
  element.addEventListener("hs-theme", repaint);
  element.addEventListener("hs-staged", () => {
    paintedAt = "";
    setHeights();
    queueMicrotask(paint); // once the rest of the step is in place
  });
  return {
    element,
    draw(next) {
      [panel, paintedAt] = [next, ""];
      const isWholeStep = element.matches(".hs-presenting .hs-drawn > *");
      isSqueezed = isWholeStep && !next.figure.layout.meta?.stacks;
      if (isSqueezed) panel = { ...next, figure: stackable(next.figure) };
      const pauses = panel.figure.layout.meta?.pauses;
      if (pauses) element.dataset.stages = pauses.length + 1;
      else delete element.dataset.stages;
      element.classList.toggle("hs-stacks", Boolean(panel.figure.layout.meta?.stacks));
      setHeights();
    },
    destroy() {
      resizing.disconnect();
      setTimeout(() => context.Plotly.purge(plot)); // once a drawing under way has finished
    },
  };
}

/** @param {any} figure @param {Theme} theme @param {number} width @param {number} height
 * @param {Record<string, number>} [pause] Where the drawing stops for now. */
function themed(figure, theme, width, height, pause) {
  const { data, layout } = legible(figure, theme, width, height);
  const font = { color: theme.ink, family: theme.family, size: theme.size };
  const axis = {
    gridcolor: "#8883",
    zeroline: false,
    ticks: "",
    ticklabelstandoff: 3,
    ticklabeloverflow: "allow",
    title: { font, standoff: theme.size / 2 },
  };
  const scale = theme.size / DESIGNED_FOR;
  if (pause) withhold({ data, layout }, pause);
  for (const { textfont } of data) if (textfont?.size) textfont.size *= scale;
  layout.template = {
    data: { heatmap: [{ colorscale: colourScale(theme), colorbar: { title: { font } } }] },
    layout: {
      font,
      dragmode: dragMode(),
      paper_bgcolor: theme.paper,
      plot_bgcolor: "rgba(0,0,0,0)",
      legend: { bgcolor: "rgba(0,0,0,0)", title: { font } },
      hoverlabel: { bgcolor: theme.paper, font },
      xaxis: { ...axis, autotickangles: [0, -45] },
      yaxis: axis,
    },
  };
  const numbers = data
    .filter(isWritten)
    .flatMap((/** @type {any} */ trace) => numbersOn(trace, layout, theme));
  return { data: [...data, ...numbers].map(withNoEmptyText), layout };
}

/** Laid out with more room in its cells, if their texts need it and gain by it.
 * @param {any} figure @param {Theme} theme @param {number} width @param {number} height */
function legible(figure, theme, width, height) {
  const whole = laidOut(figure, theme, width, height);
  const loss = crowding(whole, theme);
  if (!loss) return whole;
  const roomier = laidOut(withRoomInCells(figure, whole, theme), theme, width, height);
  return crowding(roomier, theme) < loss ? roomier : whole;
}

/** @param {any} figure @param {Theme} theme @param {number} width @param {number} height */
function laidOut(figure, theme, width, height) {
  const copy = structuredClone(figure);
  const { layout } = copy;
  for (const side of Object.keys(layout.margin)) layout.margin[side] *= theme.size / DESIGNED_FOR;
  Object.assign(layout, { width, height });
  if (layout.meta?.stacks && width < STACKED_BELOW * theme.size) stack(copy, theme.size);
  fitLabels(copy, theme);
  if (layout.meta?.square) makeSquare(layout);
  return copy;
}

/** Elsewhere a row of blocks scrolls sideways on a phone, but a step must fit. @param {any} figure */
function stackable({ data, layout }) {
  const blocks = blocksOf(layout);
  const isRow = blocks.some(({ x }) => x.domain[0] !== blocks[0].x.domain[0]);
  return {
    data,
    layout: isRow ? { ...layout, meta: { stacks: blocks.length, ...layout.meta } } : layout,
  };
}

/** Plotly removes the element of a point whose text is empty, and makes none when a later figure
 * gives that point a text. @param {any} trace */
function withNoEmptyText(trace) {
  if (!trace.mode?.includes("text") || !Array.isArray(trace.text)) return trace;
  return { ...trace, text: trace.text.map((/** @type {string} */ text) => text || " ") };
}
