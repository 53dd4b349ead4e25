/** The bar under a lecture's step, and the keys that a clicker or a keyboard sends. */

/** @import {Context, Panel, Part} from "./renderer.js" */
import { html } from "#web/base/dom.js";
import { fitWords } from "#web/panels/fitting.js";
import { focusPage } from "#web/panels/focus.js";
import { createReveal, createTurns, PAGING } from "#web/panels/reveal.js";

/** @typedef {{address: string, code: string}} Invitation With its QR code, as an image's source. */

const TYPING = "input[type=text], input[type=number], textarea";
const ANSWERS = ".hs-hidden, .hs-right";
const SCROLLING = /^(Page|Arrow(Up|Down)|Home|End)/;
const SMALLEST = 11; // pixels
const SCROLLS_UP_TO = 950; // pixels across, as in presenter.css
const COMPOSING = 229; // the key code of a press that an input method has taken

/** @param {Context} context @param {Panel} panel @returns {Part} */
export function createPresenter(context, { fillsScreen }) {
  /** @type {[number, string][]} */ let route = [];
  let [step, hasStartButton, given] = [0, false, ""];
  let [reveals, turning] = [false, 0]; // which way, while another step is awaited
  let [wasComposing, isRead] = [false, false];

  const button = (/** @type {() => void} */ onclick) =>
    Object.assign(html("button", { class: "hs-button" }), { onclick });
  const buttons = {
    previous: button(() => turn(-1)),
    next: button(() => turn(1)),
    own_sentences: button(() => context.onAsk({ step, carried: false })),
    read: button(() => context.onAsk({ read: !isRead })),
    invite: button(showInvitation),
    full_screen: button(toggleFullScreen),
    keys: button(showKeys),
    leave: button(leave),
  };
  const steps = html("select", { class: "hs-menu" });
  steps.addEventListener("change", () => goTo(steps.selectedIndex));
  const sentence = html("input", { type: "text", class: "hs-entry", autocomplete: "off" });
  const form = html("form", {}, sentence);
  form.addEventListener("submit", (event) => event.preventDefault());
  // The key itself, since a frame that forbids forms would never send `submit`.
  sentence.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || wasComposing) return;
    event.preventDefault();
    event.stopPropagation();
    focusPage(stage); // which also commits a syllable that is still being composed
    given = sentence.value;
    if (given.trim()) context.onAsk({ text: sentence.value, target: "", carried: true });
  });
  const limits = html("p", { class: "hs-about" });
  const keys = html("dialog", { class: "hs-keys" });
  keys.addEventListener("click", () => keys.close());
  const invitation = html("dialog", { class: "hs-keys hs-invitation" });
  invitation.addEventListener("click", () => invitation.close());
  const { previous, next, own_sentences, full_screen, leave: leaving } = buttons;
  for (const each of [full_screen, buttons.keys]) each.classList.add("hs-for-a-hall");
  for (const each of [previous, next]) each.classList.add("hs-paging");
  const hasModel = context.can?.({ carried: true }) ?? true;
  const middle = hasModel ? [form, own_sentences] : [limits];
  const ends = [
    buttons.read,
    buttons.invite,
    full_screen,
    buttons.keys,
    ...(hasModel ? [leaving] : []),
  ];
  const element = html("nav", { class: "hs-presenter" }, previous, steps, next, ...middle, ...ends);
  element.append(keys, invitation);
  const resizing = new ResizeObserver(() =>
    element.style.setProperty("--bar-height", `${element.offsetHeight}px`),
  );
  resizing.observe(element);

  const goTo = (/** @type {number} */ place) => context.onAsk({ step: route[place][0] });
  /** @type {Element} */ let stage;
  const revealing = createReveal(() => stage);
  const words = createTurns(() => stage);

  /** @param {number} by */
  function turn(by, skipsStages = false) {
    if (!skipsStages && !turning && turnWithinStep(by)) return nameNext();
    turning = route[route.findIndex(([number]) => number === step) + by] ? by : turning;
    context.onAsk({ command: "turn", by });
  }

  /** The picture's stages come first, and then the step's other words. @param {number} by */
  function turnWithinStep(by) {
    if (by < 0 && words.turn(by)) return true;
    if (reveals && revealing.turn(by)) {
      revealing.bringIntoSight();
      return true;
    }
    if (by < 0 || !words.turn(by)) return false;
    stage.scrollTop = 0; // on a phone, the words may be off screen
    return true;
  }

  /** Its label says what it will bring. */
  function nameNext() {
    const coming = words.next() ? `turn_${words.next()}` : "next";
    const name = reveals && revealing.hasMore() ? "more" : coming;
    next.textContent = context.text[name];
    next.ariaDisabled = `${name === "next" && step === route.at(-1)?.[0]}`;
  }

  function toggleAnswer() {
    const within = stage.querySelector("section[aria-current]") ?? stage;
    /** @type {HTMLDetailsElement[]} */
    const answers = [...within.querySelectorAll("details")].filter((each) => each.matches(ANSWERS));
    const isOpen = answers.every((each) => each.open);
    for (const each of answers) each.open = !isOpen;
  }

  const fit = () => fitWords(stage, innerWidth > SCROLLS_UP_TO ? SMALLEST : Infinity);

  function toggleAlone() {
    stage.classList.toggle("hs-alone");
    fit();
    if (!document.activeElement?.checkVisibility()) focusPage(stage);
  }

  function leave() {
    if (hasModel) context.onAsk({ step: null });
  }

  /** A clicker's start button sends Esc and F5 in turn, so F5 must undo what Esc did. */
  function onEscape() {
    if (hasStartButton && document.fullscreenElement) return toggleFullScreen();
    if (!hasModel) return;
    const address = location.search;
    leave();
    /** @param {KeyboardEvent} event */
    const resume = (event) => {
      if (event.key !== "F5") return;
      event.preventDefault();
      context.onAsk({ command: "visit", address });
    };
    setTimeout(() => addEventListener("keydown", resume, { once: true, capture: true }));
  }

  function showKeys() {
    keys.showModal();
  }

  function showInvitation() {
    if (!context.invitation) return;
    const { address, code } = context.invitation;
    invitation.ariaLabel = context.text.invite;
    invitation.replaceChildren(html("img", { src: code, alt: "" }), html("p", {}, address));
    invitation.showModal();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    wasComposing = event.isComposing || event.keyCode === COMPOSING;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    // A reader scrolls with these, so the picture must not take them unless it has the focus.
    if (isRead && SCROLLING.test(event.key) && !event.shiftKey) {
      if (!document.activeElement?.closest(".hs-live")) event.stopPropagation();
      return;
    }
    const typingIn = /** @type {HTMLInputElement?} */ (document.activeElement?.closest(TYPING));
    const isOnSlider = document.activeElement?.matches("input[type=range]");
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = typingIn
      ? { Escape: () => focusPage(stage) }
      : {
          "?": showKeys,
          "/": () => sentence.focus(),
          KeyF: toggleFullScreen,
          KeyP: toggleAlone,
          KeyB: toggleAlone, // a clicker's button for a blank screen sends one of these two
          Period: toggleAlone,
          KeyQ: showInvitation,
          KeyA: toggleAnswer,
          Home: isOnSlider ? undefined : () => goTo(0),
          End: isOnSlider ? undefined : () => goTo(route.length - 1),
          Escape: stage.querySelector(".hs-help[open]") ? undefined : onEscape,
        };
    hasStartButton ||= event.key === "F5";
    actions.F5 = () => document.fullscreenElement || toggleFullScreen();
    // Arrows are left to a box that is being typed in, and with Shift to the explorer.
    const isTaken = event.key.startsWith("Arrow") && (event.shiftKey || typingIn?.value);
    const by = isTaken ? 0 : PAGING[event.key];
    // Letters go by their place on the keyboard, which a Korean layout does not change.
    const action = by
      ? () => turn(by, event.shiftKey)
      : (actions[event.key] ?? actions[event.code]);
    // No key reaches the step behind a dialog. The presenter's keys close it, so a clicker can too.
    const dialog = [keys, invitation].find((each) => each.open);
    if (action || dialog) event.stopPropagation();
    if (!action) return;
    event.preventDefault();
    if (dialog) dialog.close();
    else action();
  }

  /** A box that has been filled in hands the arrows back to the clicker. An Enter that only ends a
   * composition has submitted nothing. @param {KeyboardEvent} event */
  function onEnter({ key, shiftKey, target }) {
    const isBox = target instanceof Element && target.matches("input, [enterkeyhint]");
    if (key === "Enter" && !shiftKey && !wasComposing && isBox) focusPage(stage);
  }
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("keyup", onEnter, { signal });
  addEventListener("click", () => requestAnimationFrame(nameNext), { signal });
  addEventListener("resize", fit, { signal });
  addEventListener("toggle", fit, { signal, capture: true }); // an answer is shown or hidden
  // While capturing, so that no control that has the focus can keep these keys to itself.
  addEventListener("keydown", onKey, { signal, capture: true });
  if (fillsScreen && !context.can && navigator.userActivation?.isActive) toggleFullScreen();

  return {
    element,
    draw(panel) {
      const { text } = context;
      stage = /** @type {Element} */ (element.parentElement);
      const isNew = panel.step !== step;
      ({ route, step, reveal: reveals, isRead } = panel);
      words.draw(panel.turns, isNew ? (turning < 0 ? Infinity : 0) : undefined);
      if (isNew) stage.scrollTop = 0;
      if (isNew || !reveals) revealing.show(reveals && turning >= 0 ? 1 : Infinity);
      else revealing.keep();
      turning = 0;
      const shown = route.findIndex(([number]) => number === step);
      for (const [name, each] of Object.entries(buttons)) each.textContent = text[name];
      previous.ariaDisabled = `${shown === 0 && !reveals && panel.turns.length < 2}`;
      nameNext();
      requestAnimationFrame(nameNext); // once the picture has been drawn, and its stages are known
      buttons.read.textContent = isRead ? text.present : text.read;
      buttons.read.hidden = !panel.isReadable && !isRead;
      own_sentences.hidden = !panel.carried;
      buttons.invite.hidden = !context.invitation;
      steps.ariaLabel = text.step;
      steps.replaceChildren(
        ...route.map(([, title], at) => new Option(`${at + 1} / ${route.length} · ${title}`)),
      );
      steps.selectedIndex = shown;
      sentence.placeholder = sentence.ariaLabel = text.audience;
      if (sentence.value === given) sentence.value = panel.carried ? panel.sentence : "";
      given = panel.carried ? panel.sentence : "";
      limits.textContent = text.standalone;
      const lines = Object.entries(context.say.table.keys).filter(([name]) =>
        name === "invite" ? context.invitation : hasModel || !/sentence|leave/.test(name),
      );
      const cells = lines.flatMap(([, line]) => line.split(" | "));
      const listed = cells.map((cell, at) => html(at % 2 ? "dd" : "dt", {}, cell));
      keys.ariaLabel = text.keys;
      keys.replaceChildren(html("dl", {}, ...listed));
      fit();
    },
    destroy() {
      revealing.show(Infinity);
      words.draw([]);
      stage.classList.remove("hs-alone");
      listening.abort();
      resizing.disconnect();
      if (document.fullscreenElement) toggleFullScreen();
    },
  };
}

function toggleFullScreen() {
  const root = document.documentElement;
  const change = document.fullscreenElement
    ? document.exitFullscreen()
    : root.requestFullscreen?.();
  change?.catch(() => {}); // a browser may refuse, and the step fills the window all the same
}
