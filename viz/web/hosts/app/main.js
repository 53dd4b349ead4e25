/** The app as a host: two Streamlit components, the address, and the storage. */

import { fill, html } from "#web/base/dom.js";
import { createImageStore } from "#web/hosts/app/image_store.js";
import { createLectureStore, EARLIER, LECTURE } from "#web/hosts/app/lecture_store.js";
import { createOutbox } from "#web/hosts/app/outbox.js";
import { createThumbnailQueue } from "#web/hosts/app/thumbnails.js";
/** @import {Changes} from "#web/panels/renderer.js" */
/** @import {Event, Reply} from "./outbox.js" */
import { unpack } from "#web/packing.js";
import { compose } from "#web/page/compose.js";
import { createPage } from "#web/page/page.js";
import { bytesOf } from "#web/panels/images.js";

const UNSENT = "headscope.unsent";
const TOAST_STAYS = 4000; // milliseconds
const SILENCE = 1000; // milliseconds
const REPLACING = [undefined, "turn", "visit"]; // the commands that lead to another picture
// Private to Streamlit: tests/browser/test_lost_work.py fails if they move.
const [APP, CONNECTION] = ["[data-testid=stApp]", "data-test-connection-state"];
const SCRIPT = "data-test-script-state";
const CLOSE_DIALOG = "[data-testid=stDialog] button[aria-label=Close]";

/** @type {(name: string, value: object) => void} */ let setState;
/** @type {(() => void) | undefined} */ let early;
/** @type {string[]} */ let notes = [];
/** @type {Record<string, string>} */ let text = {};
/** @type {Record<string, import("#web/panels/renderer.js").Setting>} By language; each is sent once. */
const settings = {};
let [notesAreShown, toastTimer, attempt, mayRemind] = [false, 0, 0, false];

const toast = html("p", { class: "hs-toast", role: "status" });
const lectureStore = createLectureStore(
  () => localStorage,
  () => notes.push(text.not_stored),
);
/** @param {object} message Numbered, since Streamlit would not send the same one twice. */
const post = (message) =>
  setState("message", { ...message, tables: Object.keys(settings), attempt: ++attempt });
const box = createOutbox(lectureStore, post, onEvent, onSettled, { before: history.state?.before });
const imageStore = createImageStore(
  () => lectureStore.read(LECTURE),
  () => lectureStore.read(EARLIER),
  () => tell(text.not_stored),
);
const thumbnails = createThumbnailQueue(box.ask, () => screen.element.ariaBusy !== "true");
const screen = createPage({
  onAsk: (changes) => (changes.images ? askWithImages(changes) : ask(changes)),
  onMove: (moved) => ask({ ...moved, command: "move" }),
  imageStore,
  pictureAt: thumbnails.pictureAt,
  tell: tellBriefly,
  refused: new Map(),
});

/** @param {Changes[]} wanted */
function ask(...wanted) {
  if (notesAreShown && wanted[0].command !== "complete") [notes, notesAreShown] = [[], false];
  screen.element.ariaBusy = "true";
  if (wanted.some(({ command }) => REPLACING.includes(command)))
    screen.element.classList.add("hs-outdated");
  mayRemind = true;
  box.ask(...wanted);
}

/** @param {Changes} changes Its `images` are the most bytes that they may have. */
async function askWithImages(changes) {
  const [images, limit] = [await imageStore.all(), changes.images / 1e6];
  if (bytesOf(Object.values(images)) <= changes.images) ask({ ...changes, images });
  else tellBriefly(fill(text.images_too_large, { limit }).join(""));
}

/** @param {string} address */
const visit = (address) => ({ command: "visit", address });

/** @param {Event} event @param {Changes} [asked] */
function onEvent({ note, added, file, name, menu, dialog, layer, ...lecture }, asked) {
  if (asked?.command === "thumbnail") {
    const { thumbnail } = lecture;
    const panels = thumbnail ? compose(thumbnail, screen.context, { hidesCaption: true }) : [];
    return thumbnails.receive(panels);
  }
  if (Object.keys(lecture.images ?? {}).length) void imageStore.keep(lecture.images ?? {});
  if (lecture.refused) screen.context.refused?.set(JSON.stringify(asked), lecture.refused);
  if (lecture.refused || asked?.does === "write") tellBriefly(lecture.refused);
  if (note && !notes.includes(note)) notes.push(note);
  if (note && asked?.does === "add") screen.context.giveBack?.(asked);
  if (menu) screen.context.fillMenu?.(menu);
  if (dialog) screen.context.fillDialog?.(dialog);
  if (layer) screen.context.fillLayer?.(layer);
  if (added) tellBriefly(added);
  if (file && name) {
    const href = URL.createObjectURL(new Blob([file]));
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

/** @param {Reply} reply @param {Changes} last */
function onSettled(reply, last) {
  screen.element.ariaBusy = "false";
  screen.element.classList.remove("hs-outdated");
  if (reply.screen) {
    const setting = settings[reply.screen.language];
    [text, notesAreShown] = [setting.table.stage, true];
    screen.draw({ ...reply.screen, setting, notes });
  }
  const search = reply.address && `?${reply.address}`;
  const isScrolling = [search, location.search].every((each) => /[?&]read=1/.test(each));
  const isNew = search !== location.search && last.command !== "visit" && !isScrolling;
  history[isNew ? "pushState" : "replaceState"](reply.state, "", location.pathname + search);
  if (last.does === "add_slide")
    /** @type {HTMLElement?} */ (
      document.querySelector(".hs-row:last-child .hs-entry-title")
    )?.focus();
  if (reply.screen?.asks) ask(reply.screen.asks);
  thumbnails.goOn();
}

function tellBriefly(words = "") {
  tell(words);
  toastTimer = setTimeout(tell, TOAST_STAYS);
}

function tell(words = "") {
  clearTimeout(toastTimer);
  toast.textContent = words;
}

/** What the last page had not had answered is asked again, from the address that it had. */
function arrive() {
  const [address, shown, ...unsent] = JSON.parse(lectureStore.read(UNSENT) || "[]");
  lectureStore.write(UNSENT, "");
  const onward = shown === location.search ? [] : [visit(location.search)];
  if (unsent.length) ask(visit(address), ...unsent, ...onward);
  else if (lectureStore.read(LECTURE) || history.state?.before) ask(visit(location.search));
}

function watch() {
  const app = /** @type {Element} */ (document.querySelector(APP));
  // Streamlit's own dialog would block the page, and ask about the internet.
  const closing = new MutationObserver(() => {
    /** @type {HTMLElement?} */ (document.querySelector(CLOSE_DIALOG))?.click();
  });
  new MutationObserver(() => {
    const isConnected = app.getAttribute(CONNECTION) === "CONNECTED";
    tell(isConnected ? "" : text.offline);
    closing.disconnect();
    if (isConnected) box.send();
    else closing.observe(document.body, { childList: true, subtree: true });
  }).observe(app, { attributeFilter: [CONNECTION] });
  // When runs overlap, Streamlit can hand the newest an older message, and then fall silent.
  let reminder = 0;
  new MutationObserver(() => {
    clearTimeout(reminder);
    if (!mayRemind || app.getAttribute(SCRIPT) !== "notRunning") return;
    reminder = setTimeout(() => {
      mayRemind = false;
      box.send();
    }, SILENCE);
  }).observe(app, { attributeFilter: [SCRIPT] });
  addEventListener("popstate", () => {
    screen.forget();
    ask(visit(location.search));
  });
  addEventListener(
    "storage",
    ({ key, newValue }) => newValue && (key === LECTURE || key === EARLIER) && ask({}),
  );
  addEventListener("pageshow", ({ persisted }) => persisted && arrive());
  addEventListener("pagehide", () => {
    screen.sendDrafts();
    const unsent = box
      .abandon()
      .filter(({ command }) => !/offer|download|pick|thumbnail|complete/.test(command));
    if (!unsent.length) return;
    const address = box.address() ?? location.search;
    // Another tab may have been closed first, with asks of its own.
    const [first = address, , ...others] = JSON.parse(lectureStore.read(UNSENT) || "[]");
    if (others.length) others.push(visit(address));
    lectureStore.write(UNSENT, JSON.stringify([first, location.search, ...others, ...unsent]));
  });
}

/** @param {{setStateValue: typeof setState}} component */
export function outbox({ setStateValue }) {
  const isFirst = !setState;
  setState = setStateValue;
  if (!isFirst) return;
  watch();
  arrive();
  early?.();
}

/** @param {{data: Uint8Array, parentElement: HTMLElement}} component */
export function stage({ data, parentElement }) {
  if (screen.element.parentElement !== parentElement) parentElement.append(screen.element, toast);
  /** @type {Reply} */ const reply = unpack(data);
  if (reply.screen?.setting) settings[reply.screen.language] = reply.screen.setting;
  const receive = () => box.receive(reply);
  // Either component may start first, and the address must be read before a reply rewrites it.
  if (setState === undefined) early = receive;
  else receive();
}
