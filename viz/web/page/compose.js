/** A View's panels without Python: the translation, what to know about it, and the picture. */

import { shorten } from "#web/base/dom.js";
import { kindsOf } from "#web/base/packed.js";
import { probabilityText, sayer } from "#web/base/text.js";
import { only } from "#web/base/view.js";
import { gridsOf } from "#web/explorer/grids.js";
/** @import {PackedTrace} from "#web/base/packed.js" */
/** @import {Say} from "#web/base/text.js" */
/** @import {View} from "#web/base/view.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {About, Carried, Picture, Site} from "#web/hosts/export/site.js" */
import { readGlosses } from "#web/live/glosses.js";
import { changesIn } from "#web/live/live.js";
import { button, group, text } from "#web/pictures/controls.js";

/** @typedef {ReturnType<typeof import("#web/hosts/export/sources.js").createSources>} Sources */

/** @type {Record<string, string[]>} */
const SWITCHES = {
  heads: [],
  positions: ["no_encoder_positions", "no_decoder_positions"],
  mask: ["no_mask"],
};

/** Also returns the fields that this sentence cannot honour.
 * @param {View} wanted @param {Site} site @param {Sources} sources @param {string} language @param {boolean} hidesFinding */
export async function compose(wanted, site, sources, language, hidesFinding) {
  const [about, picture] = /** @type {[About, Picture]} */ ([
    sources.aboutOf(wanted),
    sources.pictureOf(wanted),
  ]);
  const [run, own] = [await sources.runOf(wanted), about.wording[language]];
  const say = sayer(language, { ...site.languages[language].table, ...own.table });
  const kind = kindsOf(run).includes(wanted.kind) ? wanted.kind : kindsOf(run).at(-1);
  const dropped = outOfRange({ ...wanted, kind }, run);
  /** @type {View} */ const view = { ...wanted, kind, ...only(site.rules.defaults, dropped) };

  const result = [
    ...(view.step ? [text("heading", run.typed)] : []),
    ...(run.predictions.length ? [text("translation", run.translation)] : []),
  ];
  const changes = changesIn(view, run.config, say);
  const undo = button(say("changed.undo"), only(site.rules.defaults, site.interventions));
  if (changes) result.push(group("marker", [text("label", changes), undo]));
  else if (!view.step) result.push(text("about", own.about));
  const setAside = view.prefix.length && view.target.trim() ? [say("note.set_aside")] : [];
  const entries = shorten(readGlosses(view.glosses).wrong.join(", "), 80);
  const misread = entries ? [say("note.glosses", { entries })] : [];
  const notes = [...run.wording[language].notes, ...setAside, ...misread].join(" ");

  const titleOf = (/** @type {Picture} */ { page, name }) => say(`${page}_tabs.${name}`);
  const siblings = about.pictures.filter(({ page }) => page === view.page && !view.step);
  const choices =
    siblings.length > 1
      ? siblings.map((each) =>
          button(titleOf(each), each === picture ? {} : each.opens, each === picture),
        )
      : [];
  const tabs = choices.length ? [group("choice", choices, say(`${view.page}_tabs.label`))] : [];
  const panels = [
    group("result", result, picture.has_sentence ? run.typed : ""),
    ...(notes && !(view.plain && view.step && !view.carried)
      ? [group("noted", [text("note", notes)])]
      : []),
  ];
  if (view.page === "experiments") {
    const finding = hidesFinding ? "" : await findingOf(view, site, sources, say);
    panels.push(
      group("controls", [...tabs, ...switches(view, say)]),
      ...(finding ? [text("prose", finding)] : []),
    );
  }
  if (["attention", "experiments"].includes(view.page))
    panels.push(explorer(view, run, own.map, say));
  else {
    const { rules, palette } = site;
    panels.push({
      type: "Drawn",
      name: picture.name,
      view,
      trace: run,
      text: say.table,
      rules,
      palette,
      tabs,
      title: titleOf(picture),
    });
  }
  const isBare = view.step && picture.name === "whiteboard";
  return { panels: isBare ? panels.slice(-1) : panels, dropped };
}

/** @param {View} view @param {PackedTrace} run */
function outOfRange(view, run) {
  const layers = run.attention[view.kind];
  const [heads, queries, keys] = layers[0]?.weights.shape ?? [];
  const beyond = {
    layer: view.layer > layers.length,
    head: view.head > heads,
    query: view.query >= queries,
    key: view.key >= keys,
  };
  return Object.entries(beyond).flatMap(([name, is]) => (is ? name : []));
}

/** @param {View} view @param {PackedTrace} run @param {About["wording"][string]["map"]} map @param {Say} say @returns {Panel} */
function explorer(view, run, map, { table, language }) {
  const kinds = kindsOf(run).map((kind) => [`kind_${kind}`, table.kind[kind]]);
  const { roles: _, ...helpText } = table.help; // the badges take many runs
  const header = {
    grids: gridsOf(run, view.measure, language),
    chosen: only(view, ["kind", "layer", "head", "query", "words", "skip_first"]),
    best: run.best,
    plain: view.plain,
    glossing: only(view, ["glosses", "romanize"]),
    model: run.wording[language].model,
    roles: {},
    firstShare: null,
    off: run.off,
    text: { ...table.explorer, ...Object.fromEntries(kinds) },
    helpText,
    map,
  };
  return { type: "Explorer", header };
}

/** @param {View} view @param {Say} say */
function switches(view, say) {
  if (view.experiment === "heads")
    return [
      button(say("switch.all_cross"), { off: { toggle: "cross" } }, view.off.includes("cross")),
    ];
  return SWITCHES[view.experiment].map((name) =>
    button(say(`switch.${name}`), { [name]: { flip: true } }, view[name]),
  );
}

/** @param {View} view @param {Site} site @param {Sources} sources @param {Say} say */
async function findingOf(view, site, sources, say) {
  const carried = /** @type {Carried} */ (sources.carried(view));
  if (!changesIn({ ...view, prefix: [] }, carried.config, say)) {
    return say(
      `experiments.${view.experiment === "heads" ? "use_switch" : `about_${view.experiment}`}`,
    );
  }
  const plain = await sources.runOf({
    ...view,
    ...only(site.rules.defaults, site.interventions),
    prefix: view.prefix,
  });
  const logs = plain.predictions.map((each) => each.log_probability);
  if (logs.some((log) => !Math.exp(log))) return say("experiments.impossible");
  const changed = await (await sources.live(carried)).logProbability(view, plain);
  const [before, after] = [logs.reduce((sum, log) => sum + log), changed].map(probabilityText);
  const whose = plain.target_given || view.prefix.length ? "own_probability" : "probability";
  const unchanged = say("experiments.unchanged", { translation: plain.translation });
  return `${unchanged} ${say(`experiments.${whose}`, { before, after })}`;
}
