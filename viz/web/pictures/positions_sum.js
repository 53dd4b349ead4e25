/** The embeddings, the positional encoding, and their sum. */

import { rowsOf } from "#web/base/packed.js";
import { formula } from "#web/base/text.js";
/** @import {Drawing} from "./controls.js" */
/** @import {Input} from "#web/base/packed.js" */
import { BARE, Board, colourBar, colourLimit, spread, titled } from "#web/pictures/board.js";
import { caption, sideOf } from "#web/pictures/positions_side.js";

const SUMMED_DIMENSIONS = 48;

/** @param {Input} input @returns {Drawing} */
export function sum(input) {
  const { trace, say, palette } = input;
  const [side, board, { design, d_model: width }] = [
    sideOf(input),
    new Board(palette),
    trace.config,
  ];
  const parts = {
    [design.scale_embeddings ? "embedding" : "plain_embedding"]: side.embeddings,
    plus_segment: side.segments,
    plus_position: side.positions,
  };
  const terms = Object.entries(parts).flatMap(([name, term]) =>
    term ? { name, rows: rowsOf(term) } : [],
  );
  const sum = terms
    .map(({ rows }) => rows)
    .reduce((total, rows) => total.map((row, at) => row.map((x, n) => x + rows[at][n])));
  terms.push({ name: design.input_norm ? "equals_sum" : "equals_input", rows: sum });

  // Over a short sentence only the early dimensions move, so the picture shows those.
  const [shown, limit] = [
    Math.min(width, SUMMED_DIMENSIONS),
    side.isLearned ? colourLimit(terms[0].rows) : 2,
  ];
  const across = titled(say("positions.first_dimensions", { shown, width }));
  for (const [at, x] of spread(terms.length, [0, 1], 0.025).entries()) {
    const bar = at === terms.length - 1 ? colourBar(say("positions.value")) : {};
    const block = board.block(x, [0, 1], say(`positions.${terms[at].name}`, { width }));
    block
      .vectors(
        "term",
        terms[at].rows.map((row) => row.slice(0, shown)),
        limit,
        bar,
      )
      .axes(across, at ? BARE : side.numbered);
  }
  return {
    picture: board.chart(side.model),
    caption: caption(
      input,
      !side.isOn ? "caption_off" : side.isLearned ? "learned_sum" : "caption_sum",
    ),
    controls: side.controls,
    formulas: [formula(trace.formulas[side.isOn ? "sum1" : "sum0"])],
  };
}
