/** An exported page as a host: its address, its recordings, and its models. */

/** @import {View} from "#web/base/view.js" */
/** @import {Body} from "#web/page/compose.js" */
/** @import {Screen} from "#web/page/page.js" */
/** @import {Site} from "./site.js" */
import { html } from "#web/base/dom.js";
import { sayer } from "#web/base/text.js";
import { after, only } from "#web/base/view.js";
import { isSite, NotFetched, opened } from "#web/hosts/export/blocks.js";
import { bodyOf } from "#web/hosts/export/content.js";
import { createNavigation } from "#web/hosts/export/navigation.js";
import { createPrinting } from "#web/hosts/export/printing.js";
import { createSources } from "#web/hosts/export/sources.js";
import { createPage } from "#web/page/page.js";
import { button, group, text } from "#web/pictures/controls.js";
import { purge, react, toImage } from "#web/plot/plot.js";

/** @type {Site} */ const site = await opened("site");

const sources = createSources(site, showProgress);
const navigation = createNavigation(site, sources);
/** @type {View} */ let view;
/** @type {View} */ let onScreen;
/** @type {{dropped: string[], missing: number} | null} From a link, until they have been told. */
let arrival = null;
let [isDrawing, lastStep] = [false, 1];

const page = createPage({
  can: (changes) => changes.command === "retry" || navigation.can(onScreen, changes),
  onAsk(changes) {
    if (changes.command === "retry") return void draw();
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
page.context.Plotly = { react, purge, toImage };
const progress = html("label", { class: "hs-fetching", hidden: "" });
document.querySelector("main")?.append(page.element, progress);

/** @param {string} model @param {number} received @param {number} size In bytes. */
function showProgress(model, received, size) {
  const language = view.language ?? site.language;
  const say = sayer(language, site.languages[language].setting.table);
  const words = say("note.fetching", { model, size: size / 1e6 });
  progress.replaceChildren(words, html("progress", { value: received, max: size }));
  progress.hidden = false;
}

/** @param {string} address */
function visit(address) {
  page.forget();
  ({ view, ...arrival } = navigation.visit(address));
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
  [isDrawing, page.element.ariaBusy] = [true, "true"];
  let [wanted, screen] = [view, await screenOf(view)];
  while (wanted !== view) [wanted, screen] = [view, await screenOf(view)];
  onScreen = view = { ...view, ...only(site.rules.defaults, screen.dropped) };
  [isDrawing, page.element.ariaBusy, lastStep] = [false, "false", view.step ?? lastStep];
  progress.hidden = true;
  document.getElementById("without-scripts")?.remove();
  page.draw(screen.screen);
  remember(!arrival && !view.read); // scrolling must not fill the history
  void printing.prepare(screen.screen.setting.language);
}

/** @param {View} wanted @returns {Promise<{screen: Screen, dropped: string[]}>} */
async function screenOf(wanted) {
  const language = wanted.language ?? site.language;
  const { setting } = site.languages[language];
  const [say, step] = [sayer(language, setting.table), navigation.stepOf(wanted)];
  const isRecorded =
    step && (!step.model || navigation.isAsRecorded(wanted) || !sources.pictureOf(wanted));
  /** @type {Body} */ let body;
  /** @type {string[]} */ let dropped = [];
  try {
    if (isRecorded) body = await recording(step.recording, wanted);
    else ({ body, dropped } = await bodyOf(wanted, site, sources, language));
  } catch (/** @type {any} */ error) {
    body = { panels: explained(error, say) };
  }

  const notes = [];
  const models = site.models.map(({ name }) => name);
  const model = isRecorded ? step.model : sources.modelOf(wanted);
  if (model && isRecorded && wanted.text !== step.view.text) notes.push(say("note.keeps_sentence"));
  if (model && models.length && !models.includes(model))
    notes.push(say("note.recording", { model }));
  const names = arrival ? [...arrival.dropped, ...dropped].join(", ").slice(0, 200) : "";
  if (names) notes.push(say("note.dropped", { names }));
  if (arrival?.missing) notes.push(say("note.not_here", { step: arrival.missing }));

  const other_language = Object.keys(site.languages).find((each) => each !== language);
  const { title, steps: sections } = site.languages[language];
  const article = wanted.read ? { title, sections } : null;
  const around = step
    ? { step: { ...step, article, other_language } }
    : { offers: offers(language) };
  return { screen: { setting, view: wanted, body, models, notes, ...around }, dropped };
}

/** @param {any} error @param {import("#web/base/text.js").Say} say */
function explained(error, say) {
  const detail = error.message;
  if (error.details) {
    const refusal = text("refusal", say(`note.${error.cause}`, error.details));
    if (error.cause !== "overflow") return [refusal];
    return [refusal, group("controls", [button(say("parts.put_back"), { no_norm: false })])];
  }
  if (!(error instanceof NotFetched)) return [text("refusal", say("note.stopped", { detail }))];
  if (location.protocol === "file:") return [text("refusal", say("note.site_on_disk"))];
  const retry = button(say("note.retry"), { command: "retry" });
  return [text("refusal", say("note.not_fetched", { detail })), group("noted", [retry])];
}

/** A recording of the toy has every frame. @param {string} block @param {View} wanted */
async function recording(block, wanted) {
  const body = await opened(block);
  if (body.content) body.content.view.frame = wanted.frame;
  return body;
}

/** @param {string} language @returns {Screen["offers"]} */
function offers(language) {
  const pages = [...new Set(site.models[0].pictures.map((picture) => picture.page))];
  const { steps, examples } = site.languages[language];
  if (steps.length) pages.push("lecture");
  const sentence = { tasks: [], most_tokens: null, examples };
  return { pages, languages: Object.keys(site.languages), lecture_step: lastStep, sentence };
}

/** So that the first sentence that is typed finds a model open, and its code compiled. */
async function warmUp() {
  const likeliest = sources.carried(view) ?? site.models[0];
  for (const model of new Set([likeliest, ...site.models])) {
    const running = await sources.live(model);
    await running.run({ ...site.rules.defaults, text: "a b c" }).catch(() => {});
  }
}

const printing = createPrinting(site, page, () => Boolean(view.step));
addEventListener("popstate", () => visit(location.search));
await visit(location.search);
// A site fetches a model only when it is needed.
if (site.models.length && !isSite()) requestAnimationFrame(() => setTimeout(warmUp));
