/** Writing, one token at a time. The View's query is the step. */

import { isolated, shorten } from "#web/base/dom.js";
/** @import {Label} from "#web/explorer/data.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Drawing} from "./controls.js" */
/** @import {PackedTrace, Input} from "#web/base/packed.js" */
import { kindsOf, placeOf } from "#web/base/packed.js";
import { number, probabilityText } from "#web/base/text.js";
import { only } from "#web/base/view.js";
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
import { stepFigure } from "#web/pictures/step_figure.js";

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
    picture: stepFigure(input, place, step, choices, origin === "drawn").chart(
      `${place.title()} · ${counts.step}/${counts.count}`,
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
