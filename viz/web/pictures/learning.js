/** A toy's training, step by step, alone or beside a run that differs in one thing. */

import { sumOf } from "#web/base/sums.js";
import { number } from "#web/base/text.js";
/** @import {Label} from "#web/explorer/data.js" */
/** @import {Block} from "./board.js" */
/** @import {Drawing} from "./controls.js" */
/** @import {Input} from "#web/base/packed.js" */
import { BARE, Board, colourBar, titled, tokenAxis } from "#web/pictures/board.js";
import { group, text } from "#web/pictures/controls.js";
import { bands } from "#web/pictures/toy_bands.js";
import { chain } from "#web/pictures/toy_chain.js";
import { frameChoice, LEAST_GAP } from "#web/pictures/toy_parts.js";
import { residual } from "#web/pictures/toy_residual.js";

/**
 * @typedef {{step: number, written: string[], right: number, by_length: number[], weights: number[][]}} Frame
 *
 * @typedef {object} Training As pages/learning.py writes it, about one unseen sentence.
 * @property {string} sentence @property {Label[]} source @property {string[]} target
 * @property {number[]} aligned For each word of the target, the token that it translates.
 * @property {number} unseen @property {number[]} lengths
 * @property {{parameters: number, losses: number[], frames: Frame[]}[]} runs
 * @property {number[]} vector All that the RNN's decoder is told of the sentence.
 * @property {{sources: string[][], masked: number[], unmasked: number[]}} padding In place of all the rest.
 *
 * @typedef {Input & {toy: Training}} Toy
 * @typedef {Training["runs"][0] & Frame & {name: string, colour: string}} Shown A run, at the slider's step.
 */

/** @type {Record<string, (input: Toy) => Drawing>} */
const OWN_DRAWINGS = { bands, chain, residual, padding };
const HOVER = { hovertemplate: "%{x}: <b>%{y:.2f}</b>" };

/** @param {Input} given @returns {Drawing} */
export function learning(given) {
  const input = /** @type {Toy} */ (given);
  const { view, toy: training, say, palette } = input;
  if (view.learning in OWN_DRAWINGS) return OWN_DRAWINGS[view.learning](input);

  const { at, slider } = frameChoice(input);
  const runs = training.runs.map((run, which) => ({
    ...run,
    ...run.frames[at],
    name: say(`learning.${which ? "second" : "first"}_${view.learning}`),
    colour: palette.lines[which ? 3 : 6],
  }));
  const board = new Board(palette);
  const isOfLengths = view.learning === "recurrent";
  const edge = isOfLengths ? 0.42 : runs.length > 1 ? 0.24 : 0.33;
  losses(input, board.block([0, edge], [0, 1], say("learning.loss")), runs);
  const facts = (isOfLengths ? byLength : attention)(input, board, runs, edge);
  const [first, second] = runs;
  const caption = [
    say(`learning.caption_${view.learning}`, { ...facts, parameters: first.parameters }),
  ];
  if (second) caption.push(comparison(input, first, second));
  return {
    picture: board.chart(say("learning.source", { step: first.step }), false),
    caption: caption.join(" "),
    controls: [slider],
    above: [outputs(input, runs)],
  };
}

/** A gap is explained only at a step that shows one. @param {Toy} input @param {Shown} usual @param {Shown} changed */
function comparison({ view, say }, usual, changed) {
  const facts = { usual: usual.right, right: changed.right, loss: changed.losses[changed.step] };
  if (usual.right - changed.right < LEAST_GAP) return say("learning.not_behind", facts);
  return say(`learning.behind_${view.learning}`, facts);
}

/** @param {Toy} input @param {Shown[]} runs */
function outputs({ toy: { sentence, target, unseen }, say }, runs) {
  const translation = target.join(" ");
  const rows = runs.flatMap(({ name, written, right }) => [
    text("label", name),
    text(
      "heading",
      `${written.join(" ") === translation ? "✓" : "✗"} ${written.join(" ") || say("learning.nothing")}`,
    ),
    text("heading", say("learning.right", { right })),
  ]);
  return group("outputs", [
    text("label", say("learning.unseen")),
    text("label", `${sentence} = ${translation}`),
    text("label", say("learning.all_unseen", { count: unseen })),
    ...rows,
  ]);
}

/** @param {Toy} input @param {Block} block @param {Shown[]} runs */
function losses({ say }, block, runs) {
  for (const { name, colour, losses, step } of runs) {
    const line = { color: colour, width: 3 };
    block.add("scatter", { name, y: losses.slice(0, step + 1), mode: "lines", line, ...HOVER });
    block.add("scatter", {
      name,
      x: [step],
      y: [losses[step]],
      mode: "markers",
      marker: { color: colour, size: 12 },
      cliponaxis: false,
      ...HOVER,
    });
  }
  const [last, highest] = [
    runs[0].losses.length - 1,
    Math.max(...runs.flatMap((run) => run.losses)),
  ];
  block.axes(
    { ...titled(say("learning.step")), range: [0, last], dtick: last / 2 },
    { range: [-0.1, highest + 0.1], dtick: 1 },
  );
}

/** Of the decoder on itself where the mask is in question, and otherwise on the source.
 * @param {Toy} input @param {Board} board @param {Shown[]} runs @param {number} edge */
function attention({ view, toy: { source, target, aligned }, say }, board, runs, edge) {
  const isOwn = view.learning === "mask";
  const words = target.map((word) => ({ text: word, note: "" }));
  const keys = isOwn ? [{ text: say("token.start"), note: "" }, ...words] : source;
  // As on the Attention page, a row of the decoder's own names what it reads and what comes next.
  const down = isOwn
    ? tokenAxis(target.map((word, at) => ({ text: `${keys[at].text} → ${word}`, note: "" })))
    : { ...tokenAxis(words), ...titled(say("learning.predicts")) };
  const places =
    runs.length > 1
      ? [
          [edge + 0.16, 0.68],
          [0.72, 1],
        ]
      : [[edge + 0.12, 1]];
  for (const [which, { name, colour, weights }] of runs.entries()) {
    const isMasked = (/** @type {number} */ row, /** @type {number} */ key) =>
      isOwn && !which && key > row;
    const rows = target.map((_, row) =>
      weights[row].map((x, key) => (isMasked(row, key) ? NaN : x)),
    );
    const title = runs.length > 1 ? painted(name, colour) : say("learning.attention");
    board
      .block(places[which], [0, 1], title)
      .weights("weights", rows, which === runs.length - 1 ? colourBar(say("explorer.weight")) : {})
      .axes(
        { ...tokenAxis(keys), ...titled(say(`learning.${isOwn ? "reads" : "source_axis"}`)) },
        which ? BARE : down,
      );
  }
  const { weights } = runs[runs.length - 1];
  const onIt = aligned.map((key, row) => weights[row][isOwn ? row + 1 : key]);
  return { share: sumOf(onIt) / onIt.length };
}

/** @param {Toy} input @param {Board} board @param {Shown[]} runs @param {number} edge */
function byLength({ toy: { lengths }, say }, board, runs, edge) {
  const block = board.block([edge + 0.1, 1], [0, 1], say("learning.by_length"));
  for (const { name, colour, by_length } of runs) {
    const look = { mode: "lines+markers", line: { color: colour, width: 3 }, marker: { size: 10 } };
    block.add("scatter", {
      name,
      x: lengths,
      y: by_length,
      showlegend: true,
      ...look,
      hovertemplate: "%{x}: <b>%{y:.0%}</b>",
    });
  }
  block.axes(
    { ...titled(say("learning.length")), dtick: 1 },
    { range: [-0.04, 1.04], tickformat: ".0%", dtick: 0.5 },
  );
  for (const trace of board.data) trace.showlegend ??= false;
  Object.assign(board.layout, { showlegend: true, legend: { x: edge, xanchor: "right", y: 1 } });
  const [last, { by_length }] = [lengths.length - 1, runs[1]];
  return {
    shortest: lengths[0],
    longest: lengths[last],
    short: by_length[0],
    long: by_length[last],
  };
}

/** @param {Toy} input @returns {Drawing} */
function padding({ toy, say, palette }) {
  const { sources, masked, unmasked } = toy.padding;
  const [board, last] = [new Board(palette), sources.length - 1];
  const [end, length] = [say("token.end"), sources[last].length + 1];
  const words = sources.map((source) =>
    masked.map((_, at) => [...source, end][at] ?? say("learning.pad")),
  );
  const shades = sources.map((source) => masked.map((_, at) => (at <= source.length ? 0.25 : 0)));
  const named = (/** @type {string[]} */ names) =>
    tokenAxis(names.map((text) => ({ text, note: "" })));
  board
    .block([0, 1], [0.42, 1], say("learning.batch"))
    .weights("batch", shades, {
      text: words,
      meta: { values: shades },
      hoverinfo: "skip",
      hovertemplate: "",
    })
    .axes(BARE, named(sources.map((_, at) => say("learning.sentence", { number: at + 1 }))))
    .outline(palette.mark, { rows: [last, last] });
  const rows = [masked.map((weight, at) => (at < length ? weight : NaN)), unmasked];
  board
    .block([0, 1], [0, 0.28], say("learning.looks", { number: last + 1 }))
    .weights("weights", rows, { text: rows.map((row) => row.map((weight) => number(weight))) })
    .axes(BARE, named([say("learning.with_padding"), say("learning.without_padding")]));
  return {
    picture: board.chart(say("learning.toy"), false),
    caption: say("learning.caption_padding", { share: sumOf(unmasked.slice(length)) }),
  };
}

/** @param {string} name @param {string} colour */
const painted = (name, colour) => `<span style="color:${colour}"><b>${name}</b></span>`;
