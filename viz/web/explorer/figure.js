/** One head as a Plotly figure. */

import { escapeMarkup } from "#web/base/dom.js";
import { colourScale, dragMode, widest } from "#web/base/theme.js";
/** @import {Window} from "./axes.js" */
/** @import {State} from "./state.js" */
import { fitAxes, rowName } from "#web/explorer/axes.js";
import { LEFT_OUT } from "#web/explorer/values.js";

const ZOOMABLE_FROM = 14; // rows or columns
const BAR_BENEATH = {
  orientation: "h",
  lenmode: "pixels",
  x: 0,
  xanchor: "left",
  y: 0,
  yanchor: "top",
  xpad: 0,
  ypad: 5,
};

/** @param {State["grid"]} grid */
export const zoomable = (grid) => Math.max(grid.keys.length, grid.queries.length) >= ZOOMABLE_FROM;

/** @param {State} state @param {Window} inView @param {number} width @param {number} height */
export function figureOf(state, inView, width, height) {
  const fit = fitAxes(state, inView, width, height);
  const data = [weightsTrace(state, fit), ...maskTraces(state)];
  return { fit, data, layout: { width, height, ...layoutOf(state, fit, inView) } };
}

/** @param {State} state @param {ReturnType<typeof fitAxes>} fit @param {Window} inView */
function layoutOf(state, fit, inView) {
  const { data, selection, theme } = state;
  const axis = {
    showgrid: false,
    ticks: "",
    ticklabelstandoff: 3,
    ticklabeloverflow: "allow", // else Plotly measures each label, which doubles its time
    zeroline: false,
    fixedrange: !zoomable(state.grid),
    automargin: false,
  };
  /** One that is too long for its side ends at its colon. @param {string} words @param {number} room */
  const fitted = (words, room) =>
    widest(theme, [words], theme.size) * 1.05 > room ? words.split(":")[0] : words;
  const [width, height] = [
    fit.cellWidth * (inView.columns[1] - inView.columns[0]),
    fit.cellHeight * (inView.rows[1] - inView.rows[0]),
  ];
  const rooms = {
    key: width + 2 * Math.min(fit.margin.l, fit.margin.r),
    query: height + 2 * Math.min(fit.margin.t, fit.margin.b),
  };
  /** @param {string} name @param {"query" | "key"} role @param {object} where */
  const title = (name, role, where) => ({
    text: `<b>${fitted(data.text[name], rooms[role])}</b>`,
    xref: "paper",
    yref: "paper",
    showarrow: false,
    font: { color: data.roleColours[role] },
    ...where,
  });
  const [{ left, top }, beside] = [fit.titleGap, { x: 0, xanchor: "right" }];
  return {
    margin: { ...fit.margin, autoexpand: false },
    font: { color: theme.ink, family: theme.family, size: theme.size },
    paper_bgcolor: theme.paper,
    plot_bgcolor: theme.paper,
    showlegend: false,
    dragmode: dragMode(),
    xaxis: { ...axis, ...fit.columnTicks, side: "top", range: [...inView.columns] },
    yaxis: { ...axis, ...fit.rowTicks, range: [...inView.rows].reverse() },
    shapes: shapesOf(state),
    annotations: [
      title(`keys_${selection.kind}`, "key", { x: 0.5, y: 1, yanchor: "bottom", yshift: top + 2 }),
      fit.isNarrow
        ? title("focus_query", "query", { ...beside, y: 1, yanchor: "bottom", xshift: -5 })
        : title(`queries_${selection.kind}`, "query", {
            ...beside,
            y: 0.5,
            xshift: -left,
            textangle: -90,
          }),
      ...rowParts(state, fit),
    ],
  };
}

/** Above labels such as "ate → pizza", what their two parts are.
 * @param {State} state @param {ReturnType<typeof fitAxes>} fit */
function rowParts({ data, grid, theme }, fit) {
  const [text, size] = [data.text.row_parts, Math.max(theme.smallest, theme.size * 0.85)];
  if (!grid.predicted || fit.isNarrow || widest(theme, [text], size) > fit.margin.l - size)
    return [];
  const corner = { xref: "paper", x: 0, xanchor: "right", yref: "paper", y: 1, yanchor: "bottom" };
  const font = { color: theme.faint, size };
  return [{ text, font, ...corner, xshift: -size / 2, yshift: size / 2, showarrow: false }];
}

/** @param {State} state */
function shapesOf({ grid, selection, theme }) {
  const [edge, end] = [grid.firstPart - 0.5, grid.queries.length - 0.5];
  const dashed = { type: "line", line: { color: theme.ink, width: 1.5, dash: "dash" } };
  const grey = {
    type: "rect",
    line: { width: 0 },
    fillcolor: `rgb(${LEFT_OUT})`,
  };
  const parted = [
    { ...dashed, x0: edge, x1: edge, y0: -0.5, y1: end },
    { ...dashed, x0: -0.5, x1: end, y0: edge, y1: edge },
  ];
  const leftOut = [{ ...grey, x0: -0.5, x1: 0.5, y0: -0.5, y1: end }];
  return [...(selection.skip_first ? leftOut : []), ...(grid.firstPart ? parted : [])];
}

/** @param {State} state @param {ReturnType<typeof fitAxes>} fit */
function weightsTrace({ data, grid, matrix, top, theme }, fit) {
  const z = matrix.map((row, query) =>
    Array.from(row, (weight, key) => (key < grid.visibleKeys[query] ? weight : null)),
  );
  const unit = grid.measure === "weights" ? "weight" : "share";
  const small = { size: Math.max(theme.smallest, theme.size * 0.85) };
  const keyNames = grid.keys.map((key) =>
    `${escapeMarkup(key.text)} ${escapeMarkup(key.note)}`.trim(),
  );
  return {
    type: "heatmap",
    z,
    zmin: 0,
    zmax: top,
    xgap: fit.gap,
    ygap: fit.gap,
    colorscale: colourScale(theme),
    colorbar: {
      tickfont: small,
      tickvals: [0, top / 2, top],
      tickformat: ".2~f",
      ticklabeloverflow: "allow",
      title: { text: data.text[unit], side: "right", font: small },
      thickness: theme.size * 0.8,
      outlinewidth: 0,
      x: 1,
      ypad: 0,
      ...(fit.isNarrow && { ...BAR_BENEATH, len: theme.size * 13 }),
    },
    customdata: z.map(() => keyNames),
    hovertext: z.map((row, query) => Array(row.length).fill(escapeMarkup(rowName(grid, query)))),
    hovertemplate: "%{hovertext}<br>%{customdata}<br><b>%{z:.3f}</b><extra></extra>",
    hoverongaps: false,
  };
}

/** Hatching over the masked cells, so that they cannot be taken for zeros. @param {State} state */
function maskTraces({ grid, theme }) {
  const edge = grid.keys.length - 0.5;
  const staircase = grid.visibleKeys.flatMap((visible, query) => [
    [visible - 0.5, query - 0.5],
    [visible - 0.5, query + 0.5],
  ]);
  if (staircase.every(([x]) => x === edge)) return [];
  const corners = [[edge, -0.5], ...staircase, [edge, grid.queries.length - 0.5]];
  const [x, y] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const colours = { fgcolor: theme.faint, bgcolor: theme.paper };
  const hatch = {
    fill: "toself",
    fillpattern: { shape: "/", size: 9, solidity: 0.15, ...colours },
  };
  return [{ type: "scatter", name: "mask", mode: "none", hoverinfo: "skip", x, y, ...hatch }];
}
