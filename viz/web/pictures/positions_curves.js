/** The positional encoding as curves: of single dimensions, and of how alike two positions are. */

import { formula } from "#web/base/text.js";
import { dotProduct } from "#web/drawing/projection.js";
/** @import {Drawing} from "./controls.js" */
/** @import {Input} from "#web/base/packed.js" */
import { Board, colourBar, titled } from "#web/pictures/board.js";
import { actions, button, range } from "#web/pictures/controls.js";
import { BASE, caption, sideOf, sinusoids } from "#web/pictures/positions_side.js";

const [MOST_WAVES, FAR] = [8, 10];

/** @param {Input} input @returns {Drawing} */
export function waves(input) {
  const { view, trace, say, palette } = input;
  const [side, every] = [sideOf(input), range(0, trace.config.d_model - 1)];
  const [shown, rows] = [every.filter((each) => view.dimensions.includes(each)), side.firstRows()];
  const pairs = [...new Set(shown.map((dimension) => dimension >> 1))];
  const board = new Board(palette, {
    showlegend: true,
    legend: titled(say("positions.dimension")),
  });
  const block = board.block();
  for (const dimension of shown) {
    const [i, isCosine] = [dimension >> 1, dimension % 2];
    const name = side.isLearned ? "learned_dimension" : isCosine ? "cosine" : "sine";
    block.add("scatter", {
      y: rows.map((row) => row[dimension]),
      name: say(`positions.${name}`, {
        dimension,
        period: 2 * Math.PI * BASE ** ((2 * i) / every.length),
      }),
      mode: "lines+markers",
      line: {
        color: palette.lines[pairs.indexOf(i)],
        dash: isCosine ? "dot" : "solid",
        width: 3,
      },
      marker: { size: 7, symbol: isCosine ? "circle-open" : "circle" },
      hovertemplate: "%{x}: <b>%{y:.3f}</b>",
    });
  }
  block.outline(palette.mark, { columns: side.used });
  board.write(0, 1, say("positions.this_sentence"), { xanchor: "left", yanchor: "bottom" });
  block.axes(
    { ...titled(say("positions.position_axis")), range: [-0.5, rows.length - 0.5] },
    { ...titled(say("positions.value")), ...(side.isLearned ? {} : { range: [-1.1, 1.1] }) },
  );

  /** @param {number} dimension @param {string} label */
  const toggling = (dimension, label, hint = "") =>
    button(label, { dimensions: { toggle: dimension, on: !shown.includes(dimension) } }, null, {
      hint,
      once: true,
    });
  const removing = shown.map((dimension) =>
    toggling(dimension, `${dimension} ✕`, say("positions.remove_dimension", { dimension })),
  );
  const adding = every
    .filter((each) => !shown.includes(each))
    .map((each) => toggling(each, `${each}`));
  const more =
    view.dimensions.length < MOST_WAVES ? [actions(say("positions.add_dimension"), adding)] : [];
  return {
    picture: board.chart(`${side.model} · ${shown.join(", ")}`),
    caption: caption(input, side.isLearned ? "learned_waves" : "caption_waves"),
    controls: [...side.controls, ...removing, ...more],
    formulas: side.isLearned ? [] : sinusoids(input),
  };
}

/** @param {Input} input @returns {Drawing} */
export function similarity(input) {
  const { trace, say, palette } = input;
  const side = sideOf(input);
  const units = side.firstRows().map((row) => {
    const length = Math.hypot(...row) || 1;
    return row.map((each) => each / length);
  });
  const cosines = units.map((one) => units.map((other) => dotProduct(one, other)));
  // The square is measured before the axis's numbers could widen the margin.
  const layout = { meta: { square: true }, margin: { l: 72, r: 8, t: 32, b: 8 } };
  const [board, position] = [new Board(palette, layout), titled(say("positions.position_axis"))];
  const square = board.block(
    [0, 0.39],
    [0, 1],
    say("positions.every_pair", { count: units.length }),
  );
  square
    .vectors("similarity", cosines, 1, colourBar(say("positions.cosine_short"), 0.395))
    .axes(position, position);
  const lines = board.block([0.57, 1], [0, 1], say("positions.three_rows"));
  for (const [at, color] of palette.lines.slice(0, 3).entries()) {
    const row = Math.floor((units.length * (at + 1)) / 4);
    const name = say("positions.from_position", { position: row });
    lines.add("scatter", { y: cosines[row], name, line: { color, width: 3 }, mode: "lines" });
    const peak = { x: [row], y: [1], text: [`<b>${row}</b>`], textposition: "top center" };
    lines.add("scatter", { ...peak, mode: "text", hoverinfo: "skip" });
    square.outline(color, { rows: [row + 0.5, row - 0.5] });
  }
  const lowest = Math.min(...cosines.map((row) => Math.min(...row)));
  lines.axes(position, {
    ...titled(say("positions.cosine_similarity")),
    range: [lowest - 0.03, 1 + (1 - lowest) * 0.2],
  });

  const distance = Math.min(FAR, units.length - 1);
  const mean = (/** @type {number} */ apart) =>
    cosines.slice(apart).reduce((sum, row, at) => sum + row[at], 0) / (units.length - apart);
  const facts = { near: mean(1), far: mean(distance), distance };
  return {
    picture: board.chart(side.model),
    caption: say(`positions.${side.isLearned ? "learned" : "caption"}_similarity`, facts),
    formulas: side.isLearned
      ? []
      : [formula(trace.formulas.similarity, { width: trace.config.d_model })],
  };
}
