/** The positional encoding as clocks beside a table: the model's own, and one to try out. */

import { rowsOf } from "#web/base/packed.js";
import { player, stageOf } from "#web/drawing/player.js";
/** @import {Drawing} from "./controls.js" */
/** @import {Input} from "#web/base/packed.js" */
import { positionalEncoding } from "#web/model/positions.js";
import { Board, clicks, colourBar, titled } from "#web/pictures/board.js";
import { clocksOf } from "#web/pictures/clocks.js";
import { beside, range, slider } from "#web/pictures/controls.js";
import { BASE, caption, sideOf, sinusoids } from "#web/pictures/positions_side.js";

const CLOCKS_SHARE = 0.5; // the table needs the width, or its columns blur into false stripes
const BASES = [2, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000, 1_000_000];

/** @param {Input} input @returns {Drawing} */
export function table(input) {
  const {
    trace: { config },
    say,
    palette,
  } = input;
  const [side, board] = [sideOf(input), new Board(palette)];
  const across = titled(say("positions.dimension_axis"));
  const whole = board.block(
    [0, 0.28],
    [0, 1],
    say("positions.whole_table", { count: config.max_positions }),
  );
  whole.vectors("table", rowsOf(positionalEncoding(config.max_positions, config.d_model)), 1);
  whole
    .axes(titled(say("positions.dimension")), titled(say("positions.position_axis")))
    .outline(palette.mark, { rows: side.used });
  board.pause();
  const own = board.block([0.45, 1], [0, 1], say("positions.own_rows"));
  const opens = clicks(side.tokens.map((_, stage) => ({ stage })));
  const look = { ...colourBar(say("positions.value")), ...opens };
  own.vectors("positions", rowsOf(side.positions), 1, look);
  own.axes(across, side.numbered).outline(palette.mark);
  const words = caption(input, side.isOn ? "caption_table" : "caption_off");
  const { tokens, isOn } = side;
  const position = stageOf(input, tokens.length);
  own.outline(palette.lines[0], { rows: [position, position] });
  const clocks = {
    width: config.d_model,
    base: BASE,
    position,
    token: tokens[position].text,
    isOn,
  };
  return {
    picture: beside(clocksOf(clocks, side.model, say), board.chart(side.model), CLOCKS_SHARE),
    caption: words,
    controls: [...side.controls, ...stepping(input, position, tokens.length)],
    formulas: sinusoids(input),
  };
}

/** @param {Input} input @param {number} position @param {number} count */
function stepping(input, position, count) {
  const name = input.say("positions.from_position", { position });
  return player(input, position, count, { name, pause: 900 });
}

/** @param {Input} input @returns {Drawing} */
export function sandbox(input) {
  const {
    view: { length, width, base },
    trace,
    say,
    palette,
  } = input;
  const [board, { positions }] = [
    new Board(palette, { paper_bgcolor: palette.sandbox }),
    trace.config.design,
  ];
  const block = board.block(
    [0, 1],
    [0, 1],
    `<b>${say("positions.sandbox_title", { length, width, base })}</b>`,
  );
  block.vectors(
    "table",
    rowsOf(positionalEncoding(length, width, base)),
    1,
    colourBar(say("positions.value")),
  );
  block.axes(titled(say("positions.dimension_axis")), titled(say("positions.position_axis")));
  const position = stageOf(input, length);
  block.outline(palette.lines[0], { rows: [position, position] });
  const source = `${length} × ${width}, ${say("positions.base")} ${base}`;
  const clocks = clocksOf({ width, base, position, isOn: true }, source, say);
  return {
    picture: beside(clocks, board.chart(source), CLOCKS_SHARE),
    caption: caption(
      input,
      positions === "sinusoidal" ? "caption_formula" : `instead_${positions}`,
    ),
    controls: [
      slider(say("positions.length"), "length", range(4, 256), length),
      slider(say("positions.width"), "width", range(4, 512, 2), width),
      slider(say("positions.base"), "base", BASES, base),
      ...stepping(input, position, length),
    ],
    formulas: sinusoids(input, base, width),
  };
}
