/** Pictures of the positional encoding, and of the embeddings that it is added to. */

import { rowsOf } from "#web/base/packed.js";
import { formula } from "#web/base/text.js";
import { player, stageOf } from "#web/drawing/player.js";
import { dotProduct } from "#web/drawing/projection.js";
/** @import {Drawing} from "./controls.js" */
/** @import {Input} from "#web/base/packed.js" */
import { positionalEncoding } from "#web/model/positions.js";
import {
  BARE,
  Board,
  clicks,
  colourBar,
  colourLimit,
  spread,
  titled,
  tokenAxis,
} from "#web/pictures/board.js";
import { clocksOf } from "#web/pictures/clocks.js";
import { actions, beside, button, group, range, slider } from "#web/pictures/controls.js";

export { sandbox as formula, summed as sum };

const [BASE, FEWEST_POSITIONS, SUMMED_DIMENSIONS, MOST_WAVES, FAR] = [10_000, 64, 48, 8, 10];
const CLOCKS_SHARE = 0.5; // the table needs the width, or its columns blur into false stripes
const BASES = [2, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000, 1_000_000];

/** The stack that reads the chosen side's sentence. @param {Input} input */
function sideOf({ view, trace, say }) {
  const { config } = trace;
  const stack =
    config.encoder && (view.side === "source" || !config.decoder) ? "encoder" : "decoder";
  const { model, names } = trace.wording[say.language];
  const axis = tokenAxis(names[stack].tokens);
  const count = Math.min(config.max_positions, Math.max(FEWEST_POSITIONS, axis.tickvals.length));
  const buttons = ["source", "target"].map((side) =>
    button(say(`side.${side}`), { side }, view.side === side),
  );
  return {
    ...trace.inputs[stack],
    model,
    isOn: !view[`no_${stack}_positions`],
    isLearned: config.design.positions === "learned",
    tokens: names[stack].tokens,
    used: [0, axis.tickvals.length - 1],
    numbered: { ...axis, ticktext: axis.ticktext.map((text, at) => `${text}  ${at}`) },
    firstRows: () =>
      rowsOf(trace.table ?? positionalEncoding(count, config.d_model)).slice(0, count),
    controls: config.encoder && config.decoder ? [group("choice", buttons, say("side.label"))] : [],
  };
}

/** @param {Input} input @param {string} name */
function caption({ trace: { model, config }, say }, name) {
  return say(`positions.${name}`, {
    model,
    length: config.max_positions,
    width: config.d_model,
    base: BASE,
  });
}

/** @param {Input} input */
function sinusoids({ trace }, base = BASE, width = trace.config.d_model) {
  return ["sine", "cosine"].map((name) => formula(trace.formulas[name], { base, width }));
}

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
  const legend = { orientation: "h", x: 0.77, xanchor: "center", y: 0.01, yanchor: "bottom" };
  const [board, position] = [
    new Board(palette, { showlegend: true, legend }),
    titled(say("positions.position_axis")),
  ];
  const square = board.block(
    [0, 0.34],
    [0, 1],
    say("positions.every_pair", { count: units.length }),
  );
  square
    .vectors("similarity", cosines, 1, colourBar(say("positions.cosine_short"), 0.345))
    .axes(position, position);
  const lines = board.block([0.53, 1], [0, 1], say("positions.three_rows"));
  for (const [at, color] of palette.lines.slice(0, 3).entries()) {
    const row = Math.floor((units.length * (at + 1)) / 4);
    const name = say("positions.from_position", { position: row });
    lines.add("scatter", { y: cosines[row], name, line: { color, width: 3 }, mode: "lines" });
    square.outline(color, { rows: [row + 0.5, row - 0.5] });
  }
  const lowest = Math.min(...cosines.map((row) => Math.min(...row)));
  lines.axes(position, {
    ...titled(say("positions.cosine_similarity")),
    range: [lowest - 0.1, 1.02],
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

/** @param {Input} input @returns {Drawing} */
function summed(input) {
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

/** @param {Input} input @returns {Drawing} */
function sandbox(input) {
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
