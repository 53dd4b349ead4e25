/** The chosen head, as large as fits. */

import { escapeMarkup, fitAxes, rowName } from "./axes.js";
import { largestAt } from "./data.js";
import { html } from "./dom.js";

/** @typedef {import("./explorer.js").Scene} Scene */

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
const ZOOMABLE_FROM = 14; // rows or columns

/**
 * @param {any} Plotly
 * @param {(query: number | null) => void} onPoint @param {(query: number) => void} onPick
 */
export function createHeatmap(Plotly, onPoint, onPick) {
  const plot = html("div", { class: "hs-plot" });
  const outline = html("div", { class: "hs-row-outline" });
  const element = html("div", { class: "hs-heatmap" }, plot, outline);

  /** @type {Scene} */ let scene;
  /** @type {import("./axes.js").Window} */ let inView;
  /** @type {ReturnType<typeof fitAxes>} */ let fit;
  let focused = 0;

  const zoomable = () =>
    Math.max(scene.grid.keys.length, scene.grid.queries.length) >= ZOOMABLE_FROM;

  function showEverything() {
    const { queries, keys } = scene.grid;
    inView = { rows: [-0.5, queries.length - 0.5], columns: [-0.5, keys.length - 0.5] };
  }

  function paint() {
    const { clientWidth: width, clientHeight: height } = element;
    if (!width || !height) return;
    const isFirst = !fit;
    fit = fitAxes(scene.grid, scene.theme, inView, width, height);
    Plotly.react(
      plot,
      [weightsTrace(scene, fit, inView), ...maskTraces(scene)],
      layout(width, height),
      CONFIG,
    );
    if (isFirst) /** @type {any} */ (plot).on("plotly_relayout", zoomed);
    outlineRow(focused);
  }

  /** @param {number} width @param {number} height */
  function layout(width, height) {
    const { data, selection, theme } = scene;
    const axis = {
      showgrid: false,
      ticks: "",
      ticklabelstandoff: 3,
      zeroline: false,
      fixedrange: !zoomable(),
      automargin: false,
    };
    /** @param {string} name @param {string} role @param {object} where */
    const title = (name, role, where) => ({
      text: `<b>${data.text[`${name}_${selection.kind}`]}</b>`,
      xref: "paper",
      yref: "paper",
      showarrow: false,
      font: { color: data.roleColours[role] },
      ...where,
    });
    const { left, top } = fit.titleGap;
    return {
      width,
      height,
      margin: { ...fit.margin, autoexpand: false },
      font: { color: theme.ink, family: theme.family, size: theme.size },
      paper_bgcolor: theme.paper,
      plot_bgcolor: theme.paper,
      showlegend: false,
      xaxis: { ...axis, ...fit.columnTicks, side: "top", range: [...inView.columns] },
      yaxis: { ...axis, ...fit.rowTicks, range: [...inView.rows].reverse() },
      annotations: [
        title("keys", "key", { x: 0.5, y: 1, yanchor: "bottom", yshift: top + 2 }),
        title("queries", "query", {
          x: 0,
          y: 0.5,
          xanchor: "right",
          xshift: -left,
          textangle: -90,
        }),
      ],
    };
  }

  /** Zoom to whole cells, and label as many of them as now fit. */
  function zoomed() {
    const { xaxis, yaxis } = /** @type {any} */ (plot).layout;
    /** @param {number[]} range @param {number} count */
    const snap = (range, count) => {
      const cell = (/** @type {number} */ at) => Math.max(0, Math.min(count - 1, Math.round(at)));
      return [cell(Math.min(...range) + 0.01) - 0.5, cell(Math.max(...range) - 0.01) + 0.5];
    };
    const { queries, keys } = scene.grid;
    inView = { rows: snap(yaxis.range, queries.length), columns: snap(xaxis.range, keys.length) };
    paint();
  }

  /** The query that a cell, a row's label or a column's label stands for. @param {MouseEvent} event */
  function queryUnder(event) {
    if (!fit) return null;
    const box = element.getBoundingClientRect();
    const row = (event.clientY - box.top - fit.margin.t) / fit.cellHeight + inView.rows[0];
    const column = (event.clientX - box.left - fit.margin.l) / fit.cellWidth + inView.columns[0];
    if (row >= inView.rows[1] || column >= inView.columns[1]) return null;
    const whole = (/** @type {number} */ at) => Math.floor(at + 0.5);
    if (row >= inView.rows[0]) return whole(row);
    if (column < inView.columns[0]) return null;
    // A source token asks nothing in encoder-decoder attention, so show its keenest reader.
    const key = whole(column);
    return scene.selection.kind === "cross"
      ? largestAt(scene.matrix.map((each) => each[key]))
      : key;
  }

  /** @param {number} query */
  function outlineRow(query) {
    focused = query;
    if (!fit) return;
    outline.hidden = query < inView.rows[0] || query > inView.rows[1];
    Object.assign(outline.style, {
      left: `${fit.margin.l}px`,
      right: `${fit.margin.r}px`,
      top: `${fit.margin.t + (query - 0.5 - inView.rows[0]) * fit.cellHeight}px`,
      height: `${fit.cellHeight}px`,
    });
  }

  element.addEventListener("pointermove", (event) => onPoint(queryUnder(event)));
  element.addEventListener("pointerleave", () => onPoint(null));
  element.addEventListener("click", (event) => {
    const query = queryUnder(event);
    if (event.detail === 2 && zoomable()) {
      showEverything();
      paint();
    }
    if (query !== null) onPick(query);
  });

  return {
    element,
    outlineRow,
    zoomable,
    /** @param {Scene} next */
    draw(next) {
      const sameAxes = scene?.grid === next.grid;
      scene = next;
      if (!sameAxes) showEverything();
      paint();
    },
    destroy: () => Plotly.purge(plot),
  };
}

/**
 * @param {Scene} scene @param {ReturnType<typeof fitAxes>} fit
 * @param {import("./axes.js").Window} inView
 */
function weightsTrace({ data, grid, matrix, theme }, fit, inView) {
  const valueFont = Math.min(theme.size * 1.05, fit.cellWidth / 2.5, fit.cellHeight / 1.35);
  const gap = Math.min(fit.cellWidth, fit.cellHeight) > 10 ? 1 : 0;
  const z = matrix.map((row, query) =>
    Array.from(row, (weight, key) => (key < grid.visibleKeys[query] ? weight : null)),
  );
  const keyNames = grid.keys.map((key) => escapeMarkup(`${key.text} ${key.note}`.trim()));
  const valuesFit = valueFont >= 10;
  const within = (/** @type {number} */ at, /** @type {number[]} */ [from, to]) =>
    from < at && at < to;
  /** @param {number | null} weight @param {number} query @param {number} key */
  const value = (weight, query, key) =>
    weight !== null && within(query, inView.rows) && within(key, inView.columns)
      ? weight.toFixed(2)
      : "";
  return {
    type: "heatmap",
    z,
    zmin: 0,
    zmax: 1,
    xgap: gap,
    ygap: gap,
    colorscale: theme.scale.map((colour, stop) => [stop / (theme.scale.length - 1), colour]),
    colorbar: {
      tickfont: { size: theme.size * 0.85 },
      tickvals: [0, 0.5, 1],
      title: { text: data.text.weight, side: "right", font: { size: theme.size * 0.85 } },
      thickness: theme.size * 0.8,
      outlinewidth: 0,
      x: 1,
      ypad: 0,
    },
    text: valuesFit
      ? z.map((row, query) => row.map((weight, key) => value(weight, query, key)))
      : undefined,
    texttemplate: valuesFit ? "%{text}" : "",
    textfont: { size: valueFont },
    customdata: z.map(() => keyNames),
    hovertext: z.map((row, query) => Array(row.length).fill(escapeMarkup(rowName(grid, query)))),
    hovertemplate: "%{hovertext}<br>%{customdata}<br><b>%{z:.3f}</b><extra></extra>",
    hoverongaps: false,
  };
}

/** Hatching over the masked cells, so that they cannot be taken for zeros. @param {Scene} scene */
function maskTraces({ grid, theme }) {
  const edge = grid.keys.length - 0.5;
  const staircase = grid.visibleKeys.flatMap((visible, query) => [
    [visible - 0.5, query - 0.5],
    [visible - 0.5, query + 0.5],
  ]);
  if (staircase.every(([x]) => x === edge)) return [];
  const corners = [[edge, -0.5], ...staircase, [edge, grid.queries.length - 0.5]];
  return [
    {
      type: "scatter",
      name: "mask",
      mode: "none",
      x: corners.map(([x]) => x),
      y: corners.map(([, y]) => y),
      fill: "toself",
      fillpattern: {
        shape: "/",
        size: 9,
        solidity: 0.15,
        fgcolor: theme.faint,
        bgcolor: theme.paper,
      },
      hoverinfo: "skip",
    },
  ];
}
