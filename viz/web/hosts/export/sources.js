/** Where a View's numbers can come from: a stored PackedTrace, or a model that the page carries. */

import { stored } from "#web/base/stored.js";
import { isSame, only } from "#web/base/view.js";
import { opened, weightsOf } from "#web/hosts/export/blocks.js";
/** @import {PackedTrace} from "#web/base/packed.js" */
/** @import {View} from "#web/base/view.js" */
/** @import {About, Carried, Fixed, Site} from "./site.js" */
import { createLive } from "#web/live/live.js";
import { hasHangul } from "#web/model/text.js";

/** @typedef {ReturnType<typeof createSources>} Sources */

const KEPT_TRACES = 4;

/** @param {Site} site @param {(model: string, received: number, size: number) => void} onProgress */
export function createSources(site, onProgress) {
  const deciding = [
    "text",
    "target",
    "task",
    "chat",
    "tokens",
    "glosses",
    "romanize",
    ...site.rules.interventions,
  ];
  const steps = Object.values(site.languages).flatMap((each) => each.steps);
  /** @type {Map<string, Promise<PackedTrace>>} */ const traces = new Map();
  /** @type {Map<string, Promise<ReturnType<typeof createLive>>>} */ const started = new Map();

  /** @param {View} view */
  function modelOf({ model, text }) {
    if (model !== "auto") return model;
    const picked = hasHangul(text) ? "ko-en" : "en-de";
    const isKnown = steps.some((step) => step.model === picked && step.view.text === text);
    return isKnown || site.models.some(({ name }) => name === picked) ? picked : readerOf(text);
  }

  /** The carried model that is likeliest to read this. @param {string} text */
  function readerOf(text) {
    const language = hasHangul(text) ? "ko" : "en";
    const reader = site.models.find((each) => each.source_language === language);
    return (reader ?? site.models[0])?.name;
  }

  /** @param {View} view */
  const keyOf = (view) => JSON.stringify([modelOf(view), only(view, deciding)]);

  /** @param {View} view @returns {Carried | undefined} */
  function carried(view) {
    const isPlain = !view.task && site.needs_python.every((name) => view[name] === null);
    return isPlain ? site.models.find(({ name }) => name === modelOf(view)) : undefined;
  }

  /** @param {View} view @returns {Fixed | undefined} */
  const fixed = (view) => site.traces.find((each) => isSame(keyOf(each.view), keyOf(view)));

  /** @param {View} view @returns {About | undefined} */
  const aboutOf = (view) => carried(view) ?? fixed(view);

  /** @param {Carried} model */
  async function start(model) {
    const block = `model${site.models.indexOf(model)}`;
    const weights = await weightsOf(block, (...bytes) => onProgress(model.name, ...bytes));
    return createLive(site, model, stored("worker"), weights);
  }

  /** @param {Carried} model */
  function live(model) {
    if (!started.has(model.name)) {
      const starting = start(model);
      started.set(model.name, starting);
      starting.catch(() => started.delete(model.name)); // so that it can be tried again
    }
    return /** @type {Promise<ReturnType<typeof createLive>>} */ (started.get(model.name));
  }

  /** While writing there is no future to see, so the stepper ignores that switch. @param {View} view */
  const asRun = (view) => (view.page === "decoding" ? { ...view, no_mask: false } : view);

  return {
    modelOf,
    readerOf,
    carried,
    aboutOf,
    live,
    /** The picture that the View names, if the page can draw it. @param {View} view */
    pictureOf(view) {
      const name = view[site.rules.picture_fields[view.page]] ?? "";
      return aboutOf(asRun(view))?.pictures.find(
        (each) => each.page === view.page && each.name === name,
      );
    },
    /** @param {View} shown @returns {Promise<PackedTrace>} */
    traceOf(shown) {
      const view = asRun(shown);
      const block = fixed(view)?.block;
      const key = block ?? `${keyOf(view)} ${view.measure === "norm"}`;
      const trace =
        traces.get(key) ??
        (block
          ? opened(block)
          : live(/** @type {Carried} */ (carried(view))).then((model) => model.run(view)));
      traces.delete(key);
      traces.set(key, trace);
      trace.catch(() => traces.delete(key));
      if (traces.size > KEPT_TRACES) traces.delete([...traces.keys()][0]);
      return trace;
    },
  };
}
