/** A page's controls. Each asks for the changes that Python gave it, and computes none itself. */

/** @import {Context, Panel, Part} from "./renderer.js" */
import { closePopovers, html } from "#web/base/dom.js";
import { explain } from "#web/panels/meanings.js";

/** @param {Context} context @returns {Part} */
export function createButton(context) {
  const element = html("button", { class: "hs-button" });
  return {
    element,
    draw({ label, changes, pressed, hint, about, once, closes, turns, meaning }) {
      explain(element, meaning);
      Object.assign(element, { textContent: label, title: hint, ariaLabel: hint || null });
      if (about) element.append(html("small", {}, ` · ${about}`));
      element.toggleAttribute("data-once", once);
      if (turns) element.dataset.turns = turns;
      else delete element.dataset.turns;
      element.ariaPressed = pressed === null ? null : `${pressed}`;
      // Not `disabled`, which would drop the keyboard's place on reaching a last step.
      element.ariaDisabled = `${!changes}`;
      element.onclick = () => {
        if (closes) closePopovers(element);
        if (changes) context.onAsk(changes);
      };
    },
  };
}

/** @param {Context} context @returns {Part} */
export function createMenu(context) {
  const element = html("select", { class: "hs-menu" });
  return {
    element,
    draw({ label, options, meaning }) {
      explain(element, meaning);
      element.ariaLabel = label;
      element.length = 0;
      for (const each of options) element.add(new Option(each.label, "", false, each.pressed));
      // A closed menu would take the next option at any key, which here would do something.
      element.onkeydown = (event) => {
        if (
          options[0].changes ||
          element.matches(":open") ||
          !/^(Arrow|Home|End|Page|\S$)/.test(event.key)
        )
          return;
        event.preventDefault();
        element.showPicker?.();
      };
      element.onchange = () => {
        const { changes } = options[element.selectedIndex];
        if (changes) context.onAsk(changes);
      };
    },
  };
}

/** @param {Context} context @returns {Part} */
export function createSlider(context) {
  const [caption, input] = [html("span"), html("input", { type: "range", min: 0 })];
  return {
    element: html("label", { class: "hs-slider" }, caption, input),
    draw({ label, name, values, value }) {
      input.max = `${values.length - 1}`;
      if (!input.matches(":active")) input.value = values.indexOf(value);
      const show = () => {
        input.ariaValueText = values[input.valueAsNumber].toLocaleString("en");
        caption.textContent = `${label}: ${input.ariaValueText}`;
      };
      const changes = () => ({ [name]: values[input.valueAsNumber] });
      input.oninput = () => {
        show();
        context.onDrag?.(changes());
      };
      input.onchange = () => context.onAsk(changes());
      show();
    },
  };
}

/** @param {Context} context @returns {Part} */
export function createPlay(context) {
  const element = html("button", { class: "hs-button hs-play" });
  let [isPlaying, timer] = [false, 0];
  /** @param {boolean} playing */
  const setPlaying = (playing) => {
    clearTimeout(timer);
    isPlaying = playing;
    element.textContent = context.text[playing ? "pause" : "play"];
  };
  return {
    element,
    draw({ first, next, pause }) {
      setPlaying(isPlaying && !!next);
      if (isPlaying) timer = setTimeout(() => context.onAsk(next), pause);
      element.onclick = () => {
        setPlaying(!isPlaying);
        if (isPlaying) context.onAsk(next ?? first);
      };
    },
    destroy: () => clearTimeout(timer),
  };
}
