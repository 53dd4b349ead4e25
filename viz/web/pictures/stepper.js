/** Writing, one token at a time. The View's query is the step. */

import { isolated, shorten } from "#web/base/dom.js";
/** @import {Label} from "#web/explorer/data.js" */
/** @import {Changes, Panel} from "#web/panels/renderer.js" */
/** @import {Block} from "./board.js" */
/** @import {Drawing} from "./controls.js" */
/** @import {Attention, PackedTrace, Place, Input} from "#web/base/packed.js" */
import { kindsOf, largestAt, placeOf, rowsOf, weightsOf } from "#web/base/packed.js";
import { number, probabilityText } from "#web/base/text.js";
import { only } from "#web/base/view.js";
import { BARE, Board, clicks, tokenAxis } from "#web/pictures/board.js";
import {
  actions,
  button,
  group,
  headMenu,
  layerMenu,
  range,
  slider,
  text,
} from "#web/pictures/controls.js";

const MOST_CHIPS = 14;

/** @param {Input} input @returns {Drawing | null} */
export function stepper(input) {
  const { view, trace, say } = input;
  const kind = view.kind === "encoder" ? kindsOf(trace).at(-1) : view.kind;
  const place = placeOf(input, kind);
  if (!place?.predicted || !trace.attention.decoder[place.layer]) return null;
  const [first, last] = [trace.prompt_length - 1, trace.predictions.length - 1];
  const step = Math.max((view.kind === kind && view.query) || 0, first);
  const { token, log_probability, candidates, chances } = trace.predictions[step];

  const go = (/** @type {number} */ by) =>
    step + by < first || step + by > last ? null : { kind, query: step + by };
  const before = trace.predictions.slice(first, step).map((each) => each.token.id);
  const choices = candidates.map(([{ id }]) => ({ kind, query: step, prefix: [...before, id] }));
  const names = trace.wording[say.language].candidates[step];
  const name = names[candidates.findIndex(([{ id }]) => id === token.id)] ?? place.predicted[step];
  const others = names.map((each, at) =>
    button(`${isolated(shorten(each.text, 20))} (${number(candidates[at][1])})`, choices[at]),
  );
  const counts = { step: step - first + 1, count: last - first + 1 };
  const origin = originOf(trace, step);
  const [sample, ...settings] = sampling(input);

  /** @param {Label} name @param {string} role */
  const chip = (name, role, note = "") => ({
    type: "Chip",
    text: name.text,
    note: note && say(`decoding.${note}`),
    role,
  });
  const chips = [
    ...(step > MOST_CHIPS ? [text("label", "…")] : []),
    ...place.read
      .slice(0, step)
      .slice(-MOST_CHIPS)
      .map((name) => chip(name, "decoder")),
    chip(place.read[step], "query", step > first ? "fed_back" : "read"),
    text("label", "→"),
    chip(name, "next", origin),
  ];
  const ending =
    token.role === "end" ? "end" : step < last ? "steps" : trace.target_given ? "given" : "cap";
  const facts = {
    token: name.text,
    probability: probabilityText(log_probability),
  };
  const remarks = [
    `caption_${ending}`,
    input.can(choices[0]) && "click_a_bar",
    view.no_mask && "ignores_mask",
    chances?.length && "sampled",
    chances?.length && origin === "chosen" && "no_draw",
  ];
  return {
    picture: figure(input, place, step, choices).chart(
      `${place.title()} · ${counts.step}/${counts.count}`,
      "cross" in trace.attention, // a cache must stay level with the triangle's rows
    ),
    caption: remarks
      .filter(Boolean)
      .map((name) => say(`decoding.${name}`, facts))
      .join(" "),
    controls: [
      button("◀", go(-1), null, { hint: say("decoding.back"), turns: -1 }),
      button("▶", go(1), null, { hint: say("decoding.forward"), turns: 1 }),
      { type: "Play", first: { kind, query: first }, next: go(1), pause: 1100 },
      text("label", say("decoding.step", counts)),
      actions(say("decoding.choose"), others),
      ...(sample ? [sample] : []),
      layerMenu(input, place),
      headMenu(input, place, true),
    ],
    above: [...(settings.length ? [group("controls", settings)] : []), group("chips", chips)],
  };
}

/** How a step's token came about. @param {PackedTrace} trace @param {number} step */
function originOf({ target_given, forced, prompt_length, predictions }, step) {
  if (target_given || step - (prompt_length - 1) < forced) return "yours";
  const possible = predictions[step].chances?.filter((chance) => chance > 0) ?? [];
  return possible.length > 1 ? "drawn" : "chosen";
}

/** The switch, and once it is on, its settings. @param {Input} input @returns {Panel[]} */
function sampling({ trace, say, rules }) {
  if (trace.target_given) return [];
  if (!trace.sampling) return [button(say("decoding.sample"), { seed: 1 }, false)];
  const { temperature, top_k, top_p } = trace.sampling;
  const every = trace.config.target_vocabulary_size ?? trace.config.vocabulary_size;
  return [
    button(
      say("decoding.sample"),
      only(rules.defaults, ["seed", "temperature", "top_k", "top_p"]),
      true,
    ),
    slider(
      say("decoding.temperature"),
      "temperature",
      range(0, 20).map((n) => n / 10),
      temperature,
    ),
    slider(
      say("decoding.top_k"),
      "top_k",
      [1, 2, 3, 4, 5, 7, 10, 20, 50, 100, every],
      top_k || every,
    ),
    slider(
      say("decoding.top_p"),
      "top_p",
      range(1, 20).map((n) => n / 20),
      top_p,
    ),
    button(say("decoding.draw_again"), { seed: { add: 1 } }),
  ];
}

/** @param {Input} input @param {Place} place @param {number} step @param {Changes[]} choices */
function figure(input, place, step, choices) {
  const { trace, say, palette } = input;
  const board = new Board(palette, { barmode: "overlay", margin: { l: 90, r: 8, t: 32, b: 60 } });
  const [own, cross] = ["decoder", "cross"].map((kind) => trace.attention[kind]?.[place.layer]);
  const weights = (/** @type {any} */ record) =>
    weightsOf(record, place.isMean ? null : place.head);
  const { names, candidates: options } = trace.wording[say.language];

  // The frame stays the same size, so that the triangle is seen to grow within it.
  const [soFar, frame] = [tokenAxis(place.read.slice(0, step + 1), step), place.read.length - 0.5];
  const triangle = board.block([0, 0.36], [0, 1], board.coloured(say("decoding.own"), "decoder"));
  triangle.axes({ ...soFar, range: [-0.5, frame] }, { ...soFar, range: [frame, -0.5] });
  triangle.weights(
    "own",
    weights(own)
      .slice(0, step + 1)
      .map((row) => row.slice(0, step + 1)),
  );
  triangle
    .outline(palette.sandbox)
    .outline(palette.roles.query, { rows: [step, step], columns: [0, step] });

  if (cross) {
    const source = board.block(
      [0.5, 0.7],
      [0, 1],
      board.coloured(say("decoding.source"), "encoder"),
    );
    bars(source, "source", [...weights(cross)[step]], names.encoder.tokens, palette.roles.encoder);
  } else addCache(board, input, /** @type {Attention} */ (own), place.head, step);

  const { token, candidates, chances = [] } = trace.predictions[step];
  const shares = candidates.map(([, share]) => share);
  const colours = candidates.map(([{ id }]) =>
    id === token.id ? palette.roles.query : palette.faint,
  );
  const sampled = originOf(trace, step) === "drawn" ? "next_drawn" : "next_chance";
  const title = say(`decoding.${chances.length ? sampled : "next"}`);
  const next = board.block([0.8, 1], [0, 1], `<b>${title}</b>`);
  bars(next, "next", chances.length ? chances : shares, options[step], colours);
  if (chances.length) {
    const marker = { symbol: "line-ns-open", size: 22, color: palette.mark, line: { width: 3 } };
    const hovertemplate = "%{x:.3f}<extra></extra>";
    next.add("scatter", {
      name: "before",
      x: shares,
      y: [...shares.keys()],
      mode: "markers",
      marker,
      hovertemplate,
    });
  }
  // An unlikely token's bar is too short to hit, so its whole row takes the click.
  const rows = { x: shares.map(() => 1.3), orientation: "h", opacity: 0, hoverinfo: "none" };
  next.add("bar", { name: "choose", ...rows, ...clicks(choices) });
  return board;
}

/** One head's keys and values so far, level with the triangle's rows.
 * @param {Board} board @param {Input} input @param {Attention} record @param {number} head @param {number} step */
function addCache(board, { trace, say, palette }, record, head, step) {
  const cached = step < trace.prompt_length ? 0 : step; // a prompt is read in one pass
  const down = { ...BARE, range: [record.keys.shape[1] - 0.5, -0.5] };
  const [, values] = /** @type {const} */ (["key", "value"]).map((role, at) => {
    const title = `${board.coloured(say(`inside.${role}s`), role)} · ${say("inside.head", { head: head + 1 })}`;
    const block = board.block([0.38 + 0.13 * at, 0.5 + 0.13 * at], [0, 1], title).axes(BARE, down);
    block.vectors(role, rowsOf(record[`${role}s`], head).slice(0, step + 1));
    return block.outline(palette.roles.query, { rows: [cached, step] });
  });
  const beside = { yref: values.y, xanchor: "left", xshift: 6 };
  board.write(0.63, (cached + step) / 2, board.coloured(say("decoding.new"), "query"), beside);
  if (cached) board.write(0.63, (cached - 1) / 2, say("decoding.cached"), beside);
}

/** @param {Block} block @param {string} name @param {number[]} x @param {Label[]} names @param {string | string[]} color */
function bars(block, name, x, names, color) {
  const written = {
    text: x.map((each) => (x.length <= 20 ? number(each) : "")),
    textposition: "outside",
    cliponaxis: false,
  };
  const hover = {
    hovertext: x.map((each) => number(each, 3)),
    hovertemplate: "%{y}: %{hovertext}<extra></extra>",
  };
  block.add("bar", {
    name,
    x,
    y: [...x.keys()],
    orientation: "h",
    marker: { color },
    ...written,
    ...hover,
  });
  const down = {
    ...tokenAxis(names, largestAt(x)),
    range: [x.length - 0.5, -0.5],
    showgrid: false,
  };
  block.axes({ ...BARE, range: [0, 1.3], showgrid: false }, down);
}
