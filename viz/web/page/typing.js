/** What a typed sentence keeps and what it changes: it keeps the open head, and may change the model. */

/** @import {Rules, View} from "#web/base/view.js" */
/** @import {Changes} from "#web/panels/renderer.js" */
import { after, only } from "#web/base/view.js";
import { hasHangul } from "#web/model/text.js";

/** @typedef {{layer: number, head?: number | "mean"}} OpenHead */

const PLACE = ["layer", "head"];
const OPENING = { layer: null, head: "best" };

/** In Korean, English goes to en-ko and Korean to ko-en, unless another model was chosen.
 * The twin of `model_for_typed` in shell/navigation.py.
 * @param {string} model @param {string} text @param {string} language @param {string[]} available */
export function modelForTyped(model, text, language, available) {
  if (language !== "ko" || !["auto", "ko-en", "en-ko"].includes(model)) return model;
  const wanted = hasHangul(text) ? "ko-en" : "en-ko";
  const isAutomatic = model === "auto" && wanted === "ko-en";
  return isAutomatic || !available.includes(wanted) ? model : wanted;
}

export function createTyping() {
  /** @type {View} As it will be once every request is answered. */ let view;
  /** @type {{language: string, models: string[], rules: Rules}} */ let host;
  /** @type {OpenHead | null} */ let onScreen = null;
  /** @type {Changes | null} The person's own choice, while the View holds numbers in its place. */
  let ownChoice = null;

  /** @param {Changes} typed */
  function keepingTheHead(typed) {
    ownChoice ??= only(view, PLACE);
    const layer = view.layer ?? onScreen?.layer ?? null;
    const head = view.head === "best" ? (onScreen?.head ?? "best") : view.head;
    return { ...typed, layer, head };
  }

  /** A translation of one's own for the same sentence is in the old model's language. @param {Changes} typed */
  function inTheRightModel(typed) {
    if (!("text" in typed) || (typed.text === view.text && typed.target)) return typed;
    const model = modelForTyped(view.model, typed.text, host.language, host.models);
    return model === view.model ? typed : { ...typed, model, off: view.off };
  }

  /** Until a head is picked, each kind of attention opens at its own. @param {Changes} changes */
  function withOpeningHead(changes) {
    const isOtherKind = "kind" in changes && changes.kind !== view.kind;
    return isOtherKind && !namesAHead(changes) ? { ...ownChoice, ...changes } : changes;
  }

  return {
    withOpeningHead,
    view: () => view,
    /** @param {View} shown @param {typeof host} about */
    show(shown, about) {
      const names = ["text", "model", "kind", "step"];
      if (names.some((name) => shown[name] !== view?.[name])) onScreen = null;
      [view, host] = [shown, about];
    },
    /** A picture says which head it has drawn. @param {OpenHead} open */
    sawHead(open) {
      onScreen = open.head || open.layer !== onScreen?.layer ? open : onScreen;
    },
    /** A request, with whatever else has to change with it. @param {Changes} changes */
    completed(changes) {
      const { command } = changes;
      if (!view) return changes;
      if (command === "visit" || command === "turn" || "step" in changes) {
        [ownChoice, onScreen] = [null, null];
        return changes;
      }
      if (command === "pick" && changes.name && !changes.beside) ownChoice = OPENING;
      if (command && command !== "layer") return changes;

      let complete = withOpeningHead(changes);
      if (namesAHead(complete)) ownChoice = null;
      else if ("model" in complete) ownChoice = OPENING;
      else if ("text" in complete || "target" in complete)
        complete = keepingTheHead(inTheRightModel(complete));
      const next = after(view, complete, host.rules);
      if (next.kind !== view.kind || next.model !== view.model) onScreen = null;
      view = next;
      return complete;
    },
  };
}

/** @param {Changes} changes */
const namesAHead = (changes) => PLACE.some((name) => name in changes);
