/** When one click replaces the sentence or the settings, the page says so and can bring them back. */

/** @import {Say} from "#web/base/text.js" */
/** @import {Rules, View} from "#web/base/view.js" */
/** @import {Changes, Panel} from "#web/panels/renderer.js" */
import { isolated, shorten } from "#web/base/dom.js";
import { after, differences, isSame, only } from "#web/base/view.js";
import { button, group, text } from "#web/pictures/controls.js";

const TEXTS = ["text", "target", "second", "others"];
const SETTINGS = ["off", "prefix", "temperature", "top_k", "top_p", "seed", "glosses", "numbers"];

/** An experiment, an example or a model. Other controls change only what they stand for.
 * @param {Changes} changes @returns {Changes | null} What it does to the View. */
function replacement(changes) {
  const { command, name, beside } = changes;
  if (command) return command === "pick" && name && !beside ? { model: name } : null;
  const isExample = "text" in changes && "off" in changes;
  return isExample || "experiment" in changes || "model" in changes ? changes : null;
}

/** The fields that were set in `view`, and are not the same in `next`.
 * @param {View} view @param {View} next @param {Rules} rules */
function lostFields(view, next, { defaults, interventions }) {
  const names = [...new Set([...TEXTS, ...interventions, ...SETTINGS])];
  return differences(only(view, names), next).filter((name) => !isSame(view[name], defaults[name]));
}

/** @param {string} name @param {View} view @param {Say} say */
function inWords(name, view, say) {
  if (TEXTS.includes(name)) return `“${isolated(shorten(view[name], 40))}”`;
  if (name === "off") return say("replaced.heads");
  return say(SETTINGS.includes(name) ? "replaced.settings" : "replaced.experiment");
}

export function createReplaced() {
  /** @type {{view: Changes, lost: string[], isOwn: boolean} | null} */ let kept = null;
  /** @type {Changes} What such clicks have put in the View, so it is nobody's own work. */
  let placed = {};

  function forget() {
    [kept, placed] = [null, {}];
  }

  return {
    /** @param {Changes} changes A request. @param {View} view Before it. @param {Rules} rules */
    note(changes, view, rules) {
      const bringsBack = changes === kept?.view;
      if (bringsBack || changes.command === "visit" || "step" in changes) return forget();
      const made = replacement(changes);
      if (!made) {
        const leavesPage = (changes.page ?? view.page) !== view.page;
        if (leavesPage || "text" in changes) kept = null;
        return;
      }
      const next = after(view, made, rules);
      const lost = lostFields(view, next, rules);
      const own = lost.filter((name) => !isSame(view[name], placed[name]));
      // Going through several examples must not push the person's own work out of reach.
      const earlier = kept?.view ?? {};
      const holdsOwn = kept?.isOwn && own.every((name) => isSame(view[name], earlier[name]));
      if (holdsOwn) kept = { view: earlier, lost: lostFields(earlier, next, rules), isOwn: true };
      else if (lost.length) {
        const stays = ["language", ...rules.presenting];
        const names = Object.keys(view).filter((name) => !stays.includes(name));
        kept = { view: only(view, names), lost, isOwn: own.length > 0 };
      }
      placed = { ...placed, ...only(next, differences(view, next)) };
    },
    /** @param {View} view The one on screen. @param {Say} say @returns {Panel[]} */
    panels(view, say) {
      if (!kept) return [];
      const { view: earlier, lost } = kept;
      const missing = lost.filter((name) => !isSame(earlier[name], view[name]));
      if (!missing.length) return [];
      const what = [...new Set(missing.map((name) => inWords(name, earlier, say)))].join(", ");
      const back = button(say("replaced.back"), earlier, null, { once: true });
      const said = text("note", `${say("replaced.label")} ${what}`);
      return [{ ...group("noted", [said, back]), name: "replaced" }];
    },
  };
}
