/** Clicks on a plot. Plotly reports only what it last hovered, so a quick click would be lost. */

import { axisOf } from "#web/panels/labels.js";

const SLIP = 6; // pixels

/** Plotly takes a press that moves by one pixel for a drag. @param {HTMLElement} plot */
export function forgiveSlips(plot) {
  /** @param {MouseEvent} press */
  function onPress(press) {
    const pressing = new AbortController();
    const options = { capture: true, signal: pressing.signal };
    /** @param {MouseEvent} move */
    function onMove(move) {
      if (Math.hypot(move.x - press.x, move.y - press.y) < SLIP) move.stopPropagation();
      else pressing.abort();
    }
    addEventListener("mousemove", onMove, options);
    addEventListener("mouseup", () => pressing.abort(), options);
  }
  plot.addEventListener("mousedown", onPress, true);
}

/** What the row or the box under the pointer asks for, if anything. @param {any} plot @param {MouseEvent} event */
export function changesAt(plot, { x, y }) {
  for (const { meta, xaxis, yaxis } of plot.data ?? []) {
    if (!meta?.opens && !meta?.boxes) continue;
    // Private to Plotly: tests/browser/test_clicks.py fails if it moves.
    const box = plot.querySelector(`.${xaxis}${yaxis} > .nsewdrag`).getBoundingClientRect();
    if (x < Math.floor(box.left) || x > box.right || y < box.top || y >= box.bottom) continue;
    const [bottom, top] = axisOf(plot.layout, yaxis).range;
    const [left, right] = axisOf(plot.layout, xaxis).range;
    const level = top + ((y - box.top) / box.height) * (bottom - top);
    if (meta.opens) return meta.opens[Math.round(level)];
    const across = left + ((x - box.left) / box.width) * (right - left);
    /** @param {Record<string, number>} each */
    const isHit = ({ x0, x1, y0, y1 }) =>
      x0 <= across && across <= x1 && y0 <= level && level <= y1;
    return meta.boxes.find(isHit)?.opens;
  }
}
