/** The sentence on its way through figure 1: the block that it has reached, and what leaves it. */

import { escapeMarkup, shorten } from "#web/base/dom.js";
import { rowsOf } from "#web/base/packed.js";
import { number } from "#web/base/text.js";
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Block} from "./blocks.js" */
/** @import {Drawing} from "./controls.js" */
/** @import {Input} from "#web/base/packed.js" */
import { blocksOf, nameIn } from "#web/pictures/blocks.js";
import { BARE, Board, colourBar, titled, tokenAxis } from "#web/pictures/board.js";
import { button, group, layerMenu, menu, text } from "#web/pictures/controls.js";
import { diagram } from "#web/pictures/diagram.js";

const [ROWS, COLUMNS, CANDIDATES] = [12, 24, 3]; // the first two as in pages/packed.py

/** @param {Input} input @returns {Drawing} */
export function journey(input) {
  const { view, trace, say } = input;
  const blocks = blocksOf(trace, view.layer ?? 1);
  const at = Math.min(view.block, blocks.length - 1);
  const block = blocks[at];
  const { model } = trace.wording[say.language];

  /** @param {Block} each */
  function nameOf(each) {
    const { name, side, layer } = each;
    const own = name.startsWith("sum")
      ? say("figure.summed")
      : nameIn(each, say, trace.config[side]);
    return [say(`map.${side}`), layer && say("inside.layer", { layer }), own]
      .filter(Boolean)
      .join(" · ");
  }
  /** @param {number} by @param {string} sign @param {string} hint */
  const go = (by, sign, hint) =>
    button(sign, blocks[at + by] ? { block: at + by } : null, null, { hint: say(hint), turns: by });
  const every = blocks.map((each, n) => button(nameOf(each), { block: n }, n === at));
  const isSeen = block.values || /linear|softmax/.test(block.name);
  const glimpse = isSeen ? leaving(input, block, nameOf(block)) : tokens(input, block);
  const columns = [[diagram(input, blocks, at).chart(model, false)], glimpse];
  const about =
    block.name === "linear" && trace.config.design.output === "deep" ? "deep" : block.name;
  const isUnmasked = block.name === "masked_attention" && view.no_mask;
  const isUnplaced =
    /^(sum|sinusoidal|learned)/.test(block.name) && view[`no_${block.side}_positions`];
  const usual = isUnplaced
    ? say("positions.caption_off")
    : say(`figure.about_${isUnmasked ? "unmasked" : about}`, {
        ...trace.config,
        ...trace.config[block.side],
      });
  const caption = block.out?.map((name) => say(`parts.${name}`)).join(" ") || usual;
  const hint = !view.step && input.can(block.opens) ? ` ${say("figure.click")}` : "";
  return {
    picture: group(
      "columns",
      columns.map((panels) => group("column", panels)),
    ),
    caption: caption + hint,
    controls: [
      go(-1, "◀", "figure.back"),
      go(1, "▶", "figure.forward"),
      menu(say("figure.block"), every),
      layerMenu(input, { kind: view.kind, layer: (view.layer ?? 1) - 1 }),
    ],
  };
}

/** @param {Input} input @param {Block} block @returns {Panel[]} */
function tokens({ trace, say }, { side }) {
  const { tokens: names } = trace.wording[say.language].names[side];
  const chips = names.map(({ text, note }, at) => {
    const isSecond = trace.second_part && at >= trace.second_part;
    return { type: "Chip", text, note, role: isSecond ? "second" : side };
  });
  return [text("heading", say("figure.count", { count: names.length })), group("chips", chips)];
}

/** The real shape, and the top left corner of the real values.
 * @param {Input} input @param {Block} block @param {string} title @returns {Panel[]} */
function leaving({ trace, say, palette }, { name, side, values }, title) {
  const { config, predictions } = trace;
  const { model, names, candidates } = trace.wording[say.language];
  const isBlanks = !values && side === "encoder";
  const rows = isBlanks
    ? predictions.map((_, at) => ({ text: `[MASK] ${at + 1}`, note: "" }))
    : names[side].tokens;
  if (!rows.length) return [text("heading", say("figure.no_blank"))];
  const columns = values
    ? config.d_model
    : (config.target_vocabulary_size ?? config.vocabulary_size);
  const shape = say(`figure.shape${values ? "" : "_vocabulary"}`, { rows: rows.length, columns });
  const board = new Board(palette, { margin: { l: 8, r: 8, t: 8, b: 8 } });
  const [block, shown] = [board.block(), Math.min(ROWS, rows.length)];
  if (values) {
    const corner = rowsOf(values)
      .slice(0, shown)
      .map((row) => row.slice(0, COLUMNS));
    block.vectors(name, corner, 0, colourBar(say("positions.value")));
  } else {
    const isLinear = name === "linear";
    const z = predictions
      .slice(0, shown)
      .map((each) =>
        (isLinear ? each.logits : each.candidates.map(([, share]) => share)).slice(0, CANDIDATES),
      );
    const written = z.map((row, at) =>
      row.map(
        (value, rank) =>
          `${escapeMarkup(shorten(candidates[at][rank].text, 9))} ${number(value, isLinear ? 1 : 2)}`,
      ),
    );
    const cells = {
      text: written,
      meta: { values: z },
      xgap: 2,
      hovertemplate: "%{text}<extra></extra>",
    };
    if (isLinear) block.vectors(name, z, 0, cells);
    else block.weights(name, z, cells);
  }
  const part = values
    ? say("positions.first_dimensions", { shown: Math.min(COLUMNS, columns), width: columns })
    : say("figure.highest", { count: CANDIDATES });
  // Without room for all columns, those at `tick0` stay.
  block.axes({ ...BARE, ...titled(part), tick0: 0 }, tokenAxis(rows.slice(0, shown)));
  const cut = shown < rows.length ? ` ${say("figure.first_rows", { shown })}` : "";
  return [
    text("label", title),
    text("heading", shape + cut),
    board.chart(`${model} · ${title} · ${shape}`),
  ];
}
