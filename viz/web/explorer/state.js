/** What the explorer's parts draw from, worked out once for each selection. */

/** @import {Theme} from "#web/base/theme.js" */
/** @import {Data, Grid, Selection} from "./data.js" */
import { openingRow } from "#web/base/packed.js";
import { matrixOf, topOf } from "#web/explorer/data.js";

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

/** @param {Data} data @param {Selection} selection @param {Theme} theme @returns {State} */
export function stateOf(data, selection, theme) {
  const grid = data.gridOf(selection);
  const matrix = matrixOf(grid, selection.layer, selection.head);
  const top = topOf(matrix, selection.skip_first);
  const subjects = grid.predicted ?? grid.queries;
  const opening = openingRow(matrix, grid.visibleKeys, subjects, grid.keys, data.trace);
  return { data, selection, grid, matrix, top, theme, openingRow: opening };
}
