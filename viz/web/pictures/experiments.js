/** Every experiment is shown as two runs side by side. pages/comparing.py computes them for the app. */

/** @import {Kind} from "#web/explorer/data.js" */
/** @import {Input, PackedTrace, Place} from "#web/base/packed.js" */
/** @import {Changes, Panel} from "#web/panels/renderer.js" */
/** @import {Drawing} from "./controls.js" */
import { isolated, shorten } from "#web/base/dom.js";
import { placeOf, weightsOf } from "#web/base/packed.js";
import { probabilityText } from "#web/base/text.js";
import { only } from "#web/base/view.js";
import { Board, colourBar, titled, tokenAxis, withValues } from "#web/pictures/board.js";
import { button, group, headMenu, kindMenu, layerMenu, text } from "#web/pictures/controls.js";
import { parts } from "#web/pictures/parts.js";
import { OUTCOMES } from "#web/pictures/switches.js";

/**
 * @typedef {object} Outcome One experiment's own part: `Outcome` in pages/comparing.py.
 * @property {Panel[]} switches
 * @property {string | null} [finding] Null: the experiment's own line in the strings.
 * @property {boolean} [pair] Whether each run is headed by its sentence.
 * @property {string} [same] The heading while there is nothing to compare.
 * @property {Kind} [kind] The only one that shows the effect.
 * @property {string[]} [notes] @property {Panel[]} [left] @property {Panel[]} [right]
 *
 * @typedef {object} Comparison
 * @property {PackedTrace | null} before @property {PackedTrace | null} after Null: the View's own.
 * @property {boolean} is_same
 * @property {Outcome} [outcome] Absent if it is one of those in switches.js.
 * @property {number[]} [log_probabilities] Of the left answer in both; none if it is ruled out.
 * @property {Changes | null} [preset] A sentence that shows the effect.
 */

/** @param {Input} input @returns {Drawing | null} */
export function experiment(input) {
  if (input.picture.name === "parts") return parts(input);
  const { view, trace, say, rules } = input;
  const comparison = /** @type {Comparison} */ (input.comparison);
  const outcome = comparison.outcome ?? OUTCOMES[input.picture.name](input);
  const runs = [comparison.before ?? trace, comparison.after ?? trace];
  const [left, right] = runs.map((run) =>
    placeOf({ ...input, trace: { ...run, best: trace.best } }, outcome.kind ?? view.kind),
  );
  if (!left || !right) return null;

  const controls = [...outcome.switches];
  if (!outcome.kind) controls.push(kindMenu(input, left));
  controls.push(layerMenu(input, left), headMenu(input, left, true));
  if (comparison.preset && !view.step) {
    const undone = only(rules.defaults, rules.interventions);
    controls.push(button(say("experiments.preset"), { ...undone, ...comparison.preset }));
  }

  const changed = right.isOff && !right.isMean ? "discarded" : "changed";
  const headings = outcome.pair
    ? runs.map((run) => sentenceOf(run, input))
    : ["original", changed].map((key) => say(`experiments.${key}`));
  if (comparison.is_same) headings[1] = say(`experiments.${outcome.same ?? "same"}`);
  const columns = [left, right].map((place, at) =>
    column(input, outcome, runs[at], place, headings[at]),
  );

  const about = say.table.experiments[`about_${input.picture.name}`];
  const finding = outcome.finding ?? about;
  return {
    picture: group("columns", [...(outcome.left ?? []), ...columns, ...(outcome.right ?? [])]),
    caption: [probabilities(input, comparison, runs[0]), finding].join(" ").trim(),
    controls,
    above: (outcome.notes ?? []).map((note) => text("note", note)),
  };
}

/** @param {Input} input @param {Outcome} outcome @param {PackedTrace} run @param {Place} place @param {string} heading */
function column({ say, palette }, outcome, run, place, heading) {
  const weights = weightsOf(place.record, place.isMean ? null : place.head);
  const isNarrow = outcome.left?.length || outcome.right?.length;
  const board = new Board(palette, { margin: { l: 8, r: 8, t: 10, b: 8 } });
  const { colorbar, showscale } = colourBar(say("explorer.weight"));
  /** @param {string} axis @param {string} role */
  const axisTitle = (axis, role) =>
    titled(board.coloured(say(`explorer.${axis}_${place.kind}`), role));
  board
    .block()
    .weights("weights", weights, {
      ...(weights[0].length <= (isNarrow ? 8 : 10) && withValues(weights)),
      showscale,
      colorbar: { ...colorbar, tickvals: [0, 0.5, 1] },
    })
    .axes(
      { ...tokenAxis(place.columns), ...axisTitle("keys", "key") },
      { ...tokenAxis(place.rows), ...axisTitle("queries", "query") },
    );

  // On a fixed target, what the model has to say is each position's first choice.
  let how = "";
  if (run.first_choices !== undefined) how = "first_choices";
  else if (run.sampling?.temperature) how = "sampled";
  else if (run.forced) how = "chosen";
  return group("column", [
    text("label", how ? `${heading} (${say(`experiments.${how}`)})` : heading),
    text("heading", shorten(run.first_choices ?? run.translation ?? "", 160)),
    board.chart(outcome.pair ? `${place.title()} · ${heading}` : place.title(), false),
  ]);
}

/** With its changes, or the first of a pair would pass for the unchanged model.
 * @param {PackedTrace} run @param {Input} input */
function sentenceOf(run, { say }) {
  const [sentence, { changes }] = [
    isolated(shorten(run.typed ?? "", 80)),
    run.wording[say.language],
  ];
  return changes ? `${sentence} (${changes})` : sentence;
}

/** @param {Input} input @param {Comparison} comparison @param {PackedTrace} left */
function probabilities({ say }, { log_probabilities: logs }, left) {
  if (!logs) return "";
  if (!logs.length) return say("experiments.impossible");
  let [before, after] = logs.map((log) => probabilityText(log));
  // A long answer's one digit would hide any small change.
  if (before === after) [before, after] = logs.map((log) => probabilityText(log, 2));
  let whose = "probability";
  if (left.target_given || left.forced) whose = "own_probability";
  else if (left.sampling?.temperature) whose = "sample_probability";
  return say(`experiments.${whose}`, { before, after });
}
