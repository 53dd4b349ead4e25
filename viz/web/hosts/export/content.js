/** A View's data without Python, from a stored Trace or from a model that the page carries. */

/** @import {PackedTrace} from "#web/base/packed.js" */
/** @import {View} from "#web/base/view.js" */
/** @import {Body, Content, Picture} from "#web/page/compose.js" */
/** @import {Comparison} from "#web/pictures/experiments.js" */
/** @import {About, Carried, Site} from "./site.js" */
/** @import {Sources} from "./sources.js" */
import { kindsOf } from "#web/base/packed.js";
import { sayer } from "#web/base/text.js";
import { differences, only } from "#web/base/view.js";
import { changesIn } from "#web/live/live.js";

/** Also returns the fields that this sentence cannot honour.
 * @param {View} wanted @param {Site} site @param {Sources} sources @param {string} language
 * @returns {Promise<{body: Body, dropped: string[]}>} */
export async function bodyOf(wanted, site, sources, language) {
  const about = /** @type {About} */ (sources.aboutOf(wanted));
  const picture = /** @type {Picture} */ (sources.pictureOf(wanted));
  const trace = await sources.traceOf(wanted);
  const { table, rules } = site.languages[language].setting;
  const kind = kindsOf(trace).includes(wanted.kind) ? wanted.kind : kindsOf(trace).at(-1);
  const dropped = outOfRange({ ...wanted, kind }, trace);
  /** @type {View} */ const view = { ...wanted, kind, ...only(rules.defaults, dropped) };

  const carried = sources.carried(view);
  /** @type {Content} */ const content = {
    view,
    picture,
    tabs: about.pictures.filter(({ page }) => page === view.page),
    changes: carried
      ? changesIn(view, trace.config, sayer(language, table))
      : trace.wording[language].changes,
    trace,
  };
  if (view.page === "experiments") {
    const comparison = await compare(
      view,
      /** @type {Carried} */ (carried),
      site,
      sources,
      language,
    );
    // The unchanged run decides the head, so that it stays put while switches move.
    content.trace = { ...trace, best: (comparison.before ?? trace).best };
    content.comparison = comparison;
  }
  return { body: { reworded: about.reworded[language], content }, dropped };
}

/** @param {View} view @param {PackedTrace} trace */
function outOfRange(view, trace) {
  const layers = trace.attention[view.kind];
  const [heads, queries, keys] = layers[0]?.weights.shape ?? [];
  const beyond = {
    layer: view.layer > layers.length,
    head: view.head > heads,
    query: view.query >= queries,
    key: view.key >= keys,
  };
  return Object.entries(beyond).flatMap(([name, is]) => (is ? name : []));
}

/** @param {View} view @param {Carried} carried @param {Site} site @param {Sources} sources
 * @param {string} language @returns {Promise<Comparison>} */
async function compare(view, carried, site, sources, language) {
  const { defaults, interventions } = site.rules;
  const unchanged = { ...view, ...only(defaults, interventions), prefix: view.prefix };
  const preset = site.languages[language].presets[view.experiment];
  if (!differences(view, unchanged).length)
    return { before: null, after: null, is_same: true, preset };

  const before = await sources.traceOf(unchanged);
  const logs = before.predictions.map((each) => each.log_probability);
  const compared = { before, after: null, is_same: false, preset };
  if (logs.some((log) => !Math.exp(log))) return { ...compared, log_probabilities: [] };
  const changed = await (await sources.live(carried)).logProbability(view, before);
  return { ...compared, log_probabilities: [logs.reduce((sum, log) => sum + log), changed] };
}
