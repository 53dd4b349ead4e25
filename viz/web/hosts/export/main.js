/** An exported page's host for the stage: its address, its recordings, and its models. */

import { sayer } from "#web/base/text.js";
import { after, only } from "#web/base/view.js";
import { createNavigation } from "#web/hosts/export/navigation.js";
import { prepareToPrint } from "#web/hosts/export/printing.js";
import { opened } from "#web/hosts/export/site.js";
import { createSources } from "#web/hosts/export/sources.js";
import { compose } from "#web/page/compose.js";
import { aroundStep, topBar } from "#web/page/top_bar.js";
import { createRenderer } from "#web/panels/renderer.js";
/** @import {View} from "#web/base/view.js" */
/** @import {Panel} from "#web/panels/renderer.js" */
/** @import {Site} from "./site.js" */
import { text } from "#web/pictures/controls.js";
import { purge, react, toImage } from "#web/plot/plot.js";

/** @type {Site} */ const site = await opened("site");

const sources = createSources(site);
const navigation = createNavigation(site, sources);
/** @type {View} */ let view;
/** @type {View} */ let onScreen;
/** @type {{dropped: string[], missing: number} | null} From a link, until they have been told. */
let arrival = null;
let [isDrawing, lastStep] = [false, 1];

const stage = createRenderer({
  can: (changes) => navigation.can(onScreen, changes),
  onAsk(changes) {
    if (changes.command === "visit") return void visit(changes.address);
    const wanted = navigation.asked(view, changes);
    if (wanted === view) return;
    [view, arrival] = [wanted, null];
    void draw();
  },
  onMove(changes) {
    view = after(view, changes, site.rules);
    if (isDrawing) return;
    onScreen = view;
    remember(true);
  },
});
stage.context.Plotly = { react, purge, toImage };
document.querySelector("main")?.append(stage.element);

/** @param {string} address */
function visit(address) {
  const older = /^#\d+$/.test(location.hash) ? `step=${location.hash.slice(1)}` : "";
  ({ view, ...arrival } = navigation.visit(older || address));
  return draw();
}

/** @param {boolean} isNew */
function remember(isNew) {
  const search = `?${navigation.addressOf(view)}`;
  try {
    history[isNew && search !== location.search ? "pushState" : "replaceState"](null, "", search);
  } catch {} // a sandboxed frame has no address of its own, and the page works without one
}

/** One at a time, and only the latest View reaches the screen. */
async function draw() {
  if (isDrawing) return;
  [isDrawing, stage.element.ariaBusy] = [true, "true"];
  let [wanted, screen] = [view, await screenOf(view)];
  while (wanted !== view) [wanted, screen] = [view, await screenOf(view)];
  onScreen = view = { ...view, ...only(site.rules.defaults, screen.dropped) };
  [isDrawing, stage.element.ariaBusy, lastStep] = [false, "false", view.step ?? lastStep];
  stage.draw(screen.screen);
  remember(!arrival);
}

/** @param {View} wanted */
async function screenOf(wanted) {
  const language = wanted.language ?? site.language;
  const { setting, table } = site.languages[language];
  const [say, step] = [sayer(language, table), navigation.stepOf(wanted)];
  const notes = [];
  /** @type {{panels: Panel[], dropped: string[]}} */ let page = { panels: [], dropped: [] };
  const isRecorded =
    step?.screen && (!step.model || navigation.isAsRecorded(wanted) || !sources.pictureOf(wanted));
  try {
    if (step?.screen && isRecorded) page.panels = await opened(step.screen);
    else page = await compose(wanted, site, sources, language, Boolean(step?.hides));
    // Its recording has every frame.
    if (wanted.page === "learning" && step?.model) page.panels[0].view.frame = wanted.frame;
  } catch (/** @type {any} */ error) {
    const refusal = error.details
      ? say(`note.${error.cause}`, error.details)
      : say("note.stopped", { detail: error.message });
    page.panels = [text("refusal", refusal)];
  }

  const model = isRecorded ? step.model : sources.modelOf(wanted);
  if (model && isRecorded && wanted.text !== step.view.text) notes.push(say("note.keeps_sentence"));
  if (model && site.models.length && !site.models.some(({ name }) => name === model))
    notes.push(say("note.recording", { model }));
  const names = arrival ? [...arrival.dropped, ...page.dropped].join(", ").slice(0, 200) : "";
  if (names) notes.push(say("note.dropped", { names }));
  if (arrival?.missing) notes.push(say("note.not_here", { step: arrival.missing }));
  const noted = notes.length ? [text("note", notes.join(" "))] : [];
  if (!step) {
    const above = [...topBar(wanted, site, say, lastStep), ...noted];
    return { screen: { ...setting, above, panels: page.panels }, dropped: page.dropped };
  }
  const picture = ["page", site.picture_fields[wanted.page] ?? "page"];
  const hasLeft = picture.some((name) => wanted[name] !== step.view[name]);
  const { slide, presenter } = aroundStep(wanted, step, hasLeft, site, say);
  const screen = { ...setting, above: [slide, ...noted], panels: [...page.panels, presenter] };
  return { screen, dropped: page.dropped };
}

/** So that the first sentence that is typed finds a model open, and its code compiled. */
async function warmUp() {
  const likeliest = sources.carried(view) ?? site.models[0];
  for (const model of new Set([likeliest, ...site.models])) {
    const running = await sources.live(model);
    await running.run({ ...site.rules.defaults, text: "a b c" }).catch(() => {});
  }
}

addEventListener("popstate", () => visit(location.search));
await visit(location.search);
if (site.models.length) requestAnimationFrame(() => setTimeout(warmUp));
await prepareToPrint(site, stage, () => Boolean(view.step));
