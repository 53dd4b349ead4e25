/** The chart of one step of writing: what the decoder looks at, and the next token's chances. */

/** @import {Attention, Input, Place} from "#web/base/packed.js" */
/** @import {Label} from "#web/explorer/data.js" */
/** @import {Changes} from "#web/panels/renderer.js" */
/** @import {Block} from "./board.js" */
import { largestAt, rowsOf, weightsOf } from "#web/base/packed.js";
import { number } from "#web/base/text.js";
import { BARE, Board, clicks, tokenAxis, withValues } from "#web/pictures/board.js";

const FEWEST_ROWS = 3; // so that the first step is not one huge cell
const FOR_NUMBERS = 1.3; // an axis is so much longer than its longest bar

/** @param {Input} input @param {Place} place @param {number} step @param {Changes[]} choices
 * @param {boolean} isDrawn Whether the token came by chance. */
export function stepFigure(input, place, step, choices, isDrawn) {
  const { view, trace, say, palette } = input;
  const { token, candidates, chances = [] } = trace.predictions[step];
  const isDrawAlone = view.plain && chances.length > 0;
  const margin = { l: 90, r: 8, ...(isDrawAlone ? { t: 52, b: 8 } : { t: 32, b: 60 }) };
  const board = new Board(palette, { barmode: "overlay", margin });
  if (!isDrawAlone) addAttention(board, input, place, step);

  const shares = candidates.map(([, share]) => share);
  const colours = candidates.map(([{ id }]) =>
    id === token.id ? palette.roles.query : palette.faint,
  );
  const name = !chances.length ? "next" : isDrawn ? "next_drawn" : "next_chance";
  const tick = `<span style="color:${palette.mark}"><b>|</b></span>`;
  const ticks = isDrawAlone ? `<br>${tick} ${say("decoding.ticks")}` : "";
  const title = `<b>${say(`decoding.${name}`)}</b>${ticks}`;
  const next = board.block([isDrawAlone ? 0 : 0.8, 1], [0, 1], title);
  // A draw's bars are short, and should be seen to grow as the temperature falls.
  const longest = isDrawAlone ? Math.max(0.3, ...chances, ...shares) : 1;
  const names = trace.wording[say.language].candidates[step];
  bars(next, "next", chances.length ? chances : shares, names, colours, longest);
  if (chances.length) {
    next.add("scatter", {
      name: "before",
      x: shares,
      y: [...shares.keys()],
      mode: "markers",
      marker: { symbol: "line-ns-open", size: 16, color: palette.mark, line: { width: 3 } },
      hovertemplate: "%{x:.3f}<extra></extra>",
    });
  }
  // An unlikely token's bar is too short to hit, so its whole row takes the click.
  const x = shares.map(() => longest * FOR_NUMBERS);
  const rows = { x, orientation: "h", opacity: 0, hoverinfo: "none" };
  next.add("bar", { name: "choose", ...rows, ...clicks(choices) });
  return board;
}

/** On its own tokens, and then on the source or, without one, its cache.
 * @param {Board} board @param {Input} input @param {Place} place @param {number} step */
function addAttention(board, input, place, step) {
  const { trace, say, palette } = input;
  const [own, cross] = ["decoder", "cross"].map((kind) => trace.attention[kind]?.[place.layer]);
  const weights = (/** @type {any} */ record) =>
    weightsOf(record, place.isMean ? null : place.head);
  const soFar = tokenAxis(place.read.slice(0, step + 1), step);
  const edge = Math.max(step + 1, FEWEST_ROWS) - 0.5;
  const rows = weights(own)
    .slice(0, step + 1)
    .map((row) => row.slice(0, step + 1));
  board
    .block([0, cross ? 0.36 : 0.29], [0, 1], board.coloured(say("decoding.own"), "decoder"))
    .axes({ ...soFar, range: [-0.5, edge] }, { ...soFar, range: [edge, -0.5] })
    .weights("own", rows, withValues(rows))
    .outline(palette.roles.query, { rows: [step, step], columns: [0, step] });
  if (!cross) return addCache(board, input, place, step, edge);

  const source = board.block([0.5, 0.7], [0, 1], board.coloured(say("decoding.source"), "encoder"));
  const { tokens } = trace.wording[say.language].names.encoder;
  bars(source, "source", [...weights(cross)[step]], tokens, palette.roles.encoder);
}

/** One head's keys and values so far, level with the triangle's rows.
 * @param {Board} board @param {Input} input @param {Place} place @param {number} step @param {number} edge */
function addCache(board, { trace, say, palette }, { layer, head, isMean }, step, edge) {
  const record = /** @type {Attention} */ (trace.attention.decoder[layer]);
  const cached = step < trace.prompt_length ? 0 : step; // a prompt is read in one pass
  const tickvals = [...Array(step + 1).keys()];
  const ticktext = tickvals.map((row) =>
    row < cached ? say("decoding.cached") : board.coloured(say("decoding.new"), "query"),
  );
  const whose = isMean ? ` · ${say("inside.head", { head: head + 1 })}` : "";
  for (const [at, role] of /** @type {const} */ (["key", "value"]).entries()) {
    const title = board.coloured(say(`inside.${role}s`), role) + (at ? "" : whose);
    const names = at ? BARE : { tickvals, ticktext };
    const block = board
      .block([0.39 + 0.15 * at, 0.53 + 0.15 * at], [0, 1], title)
      .axes(BARE, { ...names, tick0: step, range: [edge, -0.5] })
      .vectors(role, rowsOf(record[`${role}s`], head).slice(0, step + 1))
      .outline(palette.roles.query, { rows: [cached, step] });
    if (at) block.keepBeside();
  }
}

/** @param {Block} block @param {string} name @param {number[]} x @param {Label[]} names @param {string | string[]} color */
function bars(block, name, x, names, color, longest = 1) {
  block.add("bar", {
    name,
    x,
    y: [...x.keys()],
    orientation: "h",
    marker: { color },
    text: x.map((each) => (x.length <= 20 ? number(each) : "")),
    textposition: "outside",
    cliponaxis: false,
    hovertext: x.map((each) => number(each, 3)),
    hovertemplate: "%{y}: %{hovertext}<extra></extra>",
  });
  const down = { ...tokenAxis(names, largestAt(x)), range: [x.length - 0.5, -0.5] };
  const across = { ...BARE, range: [0, longest * FOR_NUMBERS] };
  block.axes({ ...across, showgrid: false }, { ...down, showgrid: false });
}
