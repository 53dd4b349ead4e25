/** A whole page, as the app and an export have it. A host gives it data, and hears its requests. */

/** @import {View} from "#web/base/view.js" */
/** @import {Changes, Host, Panel, Setting} from "#web/panels/renderer.js" */
/** @import {Body} from "./compose.js" */
import { createExplorer } from "#web/explorer/explorer.js";
import { createMap } from "#web/explorer/map.js";
import { compose, contentOf, sayerOf } from "#web/page/compose.js";
import { createDetail } from "#web/page/detail.js";
import { createPicture } from "#web/page/picture.js";
import { createReplaced } from "#web/page/replaced.js";
import { aroundStep, givesAway } from "#web/page/step.js";
import { topBar } from "#web/page/top_bar.js";
import { createTyping } from "#web/page/typing.js";
import { createArticle } from "#web/panels/article.js";
import * as bar from "#web/panels/bar.js";
import { createOption, createSentences } from "#web/panels/exercises.js";
import { createImage, createImageUpload } from "#web/panels/images.js";
import { createPresenter } from "#web/panels/presenter.js";
import { createRenderer } from "#web/panels/renderer.js";
import { createThumbnail } from "#web/panels/snapshots.js";
import { text } from "#web/pictures/controls.js";

/**
 * @typedef {object} Screen
 * @property {Setting} setting
 * @property {View} view
 * @property {Body} body
 * @property {string[]} models The bundled ones that can be run.
 * @property {string[]} notes About the link, or about what was last asked for.
 * @property {import("./top_bar.js").Offers} [offers] Unless a step is presented.
 * @property {import("./step.js").Step} [step]
 * @property {boolean} [isRevisited] Back has led to this step, so its picture comes whole.
 * @property {import("#web/panels/renderer.js").Changes?} [asks] For the rest, once this is drawn.
 * @property {import("#web/panels/presenter.js").Invitation?} [invitation] Where a class is served.
 */

const MAKERS = {
  ...bar,
  createArticle,
  createExplorer,
  createImage,
  createImageUpload,
  createMap,
  createOption,
  createPicture,
  createPresenter,
  createSentences,
  createThumbnail,
};

/** @param {Screen} screen @param {Panel[]} replaced The offer to bring back what a click replaced. */
export function panelsOf(screen, replaced = []) {
  const { setting, view, body, models, notes, offers, step } = screen;
  const say = sayerOf(body, setting);
  const noted = notes.length ? [text("note", notes.join(" "))] : [];
  if (step) {
    const reveals = step.reveal && !step.article && !screen.isRevisited;
    // Such a step brings its own formula, with the words that explain it.
    const hidesFormulas = step.turns.length > 0;
    const { untaught } = step;
    const options = { hidesCaption: givesAway(view, step), hidesFormulas, reveals, untaught };
    const picture = [...noted, ...compose(body, setting, options)];
    return aroundStep(view, step, contentOf(body), picture, say, setting.rules);
  }
  const above = offers ? topBar(view, offers, models, say, setting.rules) : [];
  const below = compose(body, setting, { hasSentenceBox: true, models });
  return [...above, ...noted, ...replaced, ...below];
}

/** @param {Omit<Host, "detail">} host */
export function createPage(host) {
  const typing = createTyping();
  const replaced = createReplaced();
  let [step, wentBack, isRevisited] = [0, false, false];
  const renderer = createRenderer(MAKERS, {
    ...host,
    onAsk: (changes) => host.onAsk(completed(changes)),
    onMove: (changes) => host.onMove(typing.completed(changes)),
    detail: createDetail(),
    onHead: typing.sawHead,
    withOpeningHead: typing.withOpeningHead,
  });

  /** @param {Changes} changes @returns {Changes} */
  function completed(changes) {
    if (changes.command === "turn" || changes.command === "visit" || "step" in changes)
      wentBack = changes.by < 0;
    const view = typing.view();
    if (view) replaced.note(changes, { ...view, ...drafts() }, renderer.context.rules);
    return typing.completed(changes);
  }

  /** What has been typed in the top bar, and has yet to be run. */
  function drafts() {
    /** @type {NodeListOf<HTMLTextAreaElement>} */
    const boxes = renderer.element.querySelectorAll(".hs-bar > .hs-form > .hs-draft");
    return Object.fromEntries([...boxes].map(({ name, value }) => [name, value]));
  }

  return {
    ...renderer,
    /** The address has changed, so what was kept of the last View no longer holds. */
    forget: () => void completed({ command: "visit" }),
    /** @param {Screen} screen */
    draw(screen) {
      const { setting, body, models, invitation } = screen;
      const { language, rules } = setting;
      typing.show(contentOf(body)?.view ?? screen.view, { language, models, rules });
      renderer.context.invitation = invitation;
      const say = sayerOf(body, setting);
      if (screen.view.step !== step) [step, isRevisited] = [screen.view.step, wentBack];
      const panels = panelsOf({ ...screen, isRevisited }, replaced.panels(screen.view, say));
      renderer.draw(panels, setting, say);
    },
  };
}
