/** What each ask does to an exported page's View. Nothing here touches the page. */

/** @import {View} from "#web/base/view.js" */
/** @import {Changes} from "#web/panels/renderer.js" */
/** @import {Sources} from "./sources.js" */
/** @import {Site} from "./site.js" */
import { after, differences, only } from "#web/base/view.js";
import { linkTo, readLink } from "#web/hosts/export/links.js";
import { modelForTyped } from "#web/page/typing.js";

const PRESENTING = ["lecture", "step", "core", "carried", "read", "language"];

/** @param {Site} site @param {Sources} sources */
export function createNavigation(site, sources) {
  const { defaults } = site.rules;
  const isLive = site.models.length > 0;
  const stepsOf = (/** @type {View} */ view) =>
    site.languages[view.language ?? site.language].steps;
  const stepOf = (/** @type {View} */ view) => stepsOf(view)[view.step - 1];
  /** @param {View} view */
  const isAsRecorded = (view) =>
    differences(view, stepOf(view).view).every((name) =>
      [...PRESENTING, "frame", "stage"].includes(name),
    );

  /** The nearest View that the page can draw. @param {View} view @returns {View} */
  function drawable(view) {
    if (!sources.aboutOf(view))
      view = { ...view, ...only(defaults, ["task", ...site.needs_python]) };
    if (!sources.aboutOf(view)) view = after(view, { model: "auto" }, site.rules);
    if (!sources.aboutOf(view))
      view = after(view, { model: sources.readerOf(view.text) }, site.rules);
    const config = sources.carried(view)?.config;
    /** @param {string} name */
    function isHead(name) {
      const [kind, layer = 1, head = 1] = name.split(".");
      const { layers, heads } = config[kind === "encoder" ? kind : "decoder"];
      return +layer <= layers && +head <= heads;
    }
    const isWritable = (/** @type {number} */ id) =>
      id < config.vocabulary_size && id !== config.start_id;
    if (config && !view.off.every(isHead)) view = { ...view, off: [] };
    if (config && !view.prefix.every(isWritable)) view = { ...view, prefix: [] };
    if (sources.pictureOf(view)) return view;
    const nearest = sources.aboutOf(view)?.pictures.find(({ page }) => page === view.page);
    return {
      ...view,
      ...(nearest
        ? { [site.rules.picture_fields[view.page]]: nearest.name }
        : { page: "attention" }),
    };
  }

  /** A step's own View, on the reader's sentence if there is one. @param {View} view @param {number} step @returns {View} */
  function opened(view, step) {
    /** @type {View} */
    const own = { ...stepOf({ ...view, step }).view, ...only(view, PRESENTING), step };
    if (!view.carried) return own;
    const names = site.models.map(({ name }) => name);
    const model = modelForTyped(own.model, view.text, view.language ?? site.language, names);
    return { ...after(own, { text: view.text, target: "" }, site.rules), model };
  }

  /** Also returns what was left out. @param {string} address */
  function visit(address) {
    const { given, dropped } = readLink(address, site);
    if (given.language && !site.languages[given.language]) delete given.language;
    const start = site.opening ?? stepsOf({})[0].view;
    const isBare = Object.keys(given).every((name) => PRESENTING.includes(name));
    /** @type {View} */ let view = {
      ...defaults,
      ...(isBare ? start : only(start, ["text", "model"])),
      step: null,
      ...given,
    };
    const missing = view.step && !stepOf(view) ? view.step : 0;
    if (missing) view.step = null;
    if (!view.step && !site.opening && (isBare || !isLive))
      // A hand-out is for reading, unless its address names a step to present.
      view = opened(
        { ...view, carried: false, read: given.read ?? stepsOf(view)[0].is_readable },
        1,
      );
    else if (view.step && isBare) view = opened({ ...view, carried: false }, view.step);
    else if (view.step) view = { ...defaults, ...given };
    const isRecorded = view.step && (isAsRecorded(view) || view.carried);
    const shown = sources.pictureOf(view) || isRecorded || isLive ? view : opened(view, view.step);
    const fitted = isLive && (!isRecorded || sources.pictureOf(view)) ? drawable(shown) : shown;
    dropped.push(...differences(view, fitted).filter((name) => name in given));
    return { view: fitted, dropped, missing };
  }

  /** As `_in_another_model` in shell/navigation.py.
   * @param {View} before @param {View} view @param {Changes} changes @returns {View} */
  function inAnotherModel(before, view, changes) {
    if (sources.modelOf(view) === sources.modelOf(before)) return view;
    const usual = view.kind === "cross" && sources.carried(view)?.best;
    if (usual) return { ...view, layer: usual.layer, head: usual.heads[usual.layer - 1] };
    return "head" in changes ? view : { ...view, ...only(defaults, ["layer", "head"]) };
  }

  /** @param {View} view @param {Changes} changes @returns {View} */
  function asked(view, changes) {
    if (changes.command === "turn")
      return stepOf({ ...view, step: view.step + changes.by })
        ? opened(view, view.step + changes.by)
        : view;
    if (changes.step) return opened({ ...view, ...changes }, changes.step);
    const wanted = after(view, changes, site.rules);
    if ("read" in changes) return wanted;
    // A recording stays on screen, and the sentence waits for the steps that can use it.
    if (changes.carried && !sources.pictureOf(wanted)) return opened(wanted, view.step);
    if (changes.language && view.step)
      return isAsRecorded(view) || !sources.pictureOf(view) ? opened(wanted, view.step) : wanted;
    if (changes.step === null) return drawable({ ...wanted, carried: false, read: false });
    if (!sources.aboutOf(wanted) && !isLive) return view;
    return "kind" in changes ? drawable(wanted) : inAnotherModel(view, drawable(wanted), changes);
  }

  /** Whether a control that asks for this has anything to show. @param {View} view @param {Changes} changes */
  function can(view, changes) {
    if (changes.step || changes.language || changes.command === "turn") return true;
    if ("read" in changes) return true;
    if (changes.step === null || changes.carried) return isLive;
    if (changes.command) return false;
    const isTopBar = !view.step && (Object.keys(changes).join() === "page" || "model" in changes);
    return isTopBar || Boolean(sources.pictureOf(after(view, changes, site.rules)));
  }

  /** @param {View} view */
  function addressOf(view) {
    const isUnplayed = () => ["frame", "stage"].every((x) => view[x] === stepOf(view).view[x]);
    if (view.step && isAsRecorded(view) && isUnplayed())
      return linkTo(view, { ...view, ...only(defaults, PRESENTING) }, site);
    const { model } = view.step ? defaults : (site.opening ?? stepsOf({})[0].view);
    return linkTo(view, { ...defaults, text: null, model }, site);
  }

  return { stepOf, isAsRecorded, visit, asked, can, addressOf };
}
