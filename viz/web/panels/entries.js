/** The controls that are typed into. A reply never takes back what has been typed since. */

/** @import {Changes, Context, Panel, Part} from "./renderer.js" */
import { closePopovers, fill, html } from "#web/base/dom.js";

const TYPING_PAUSE = 500; // milliseconds
const PROMPTS = ["text", "target", "second"]; // a model reads these, and may read their line breaks
const MOST_ROWS = 4;

/** Enter runs it, and Shift + Enter breaks a line. @param {() => void} onEnter */
function promptBox(onEnter) {
  const box = html("textarea", { rows: 1, wrap: "off", enterkeyhint: "go" });
  let isShifted = false;
  box.onkeydown = box.onkeyup = ({ shiftKey }) => {
    isShifted = shiftKey;
  };
  // Not on the key itself, which may only be ending an input method's syllable.
  box.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertLineBreak" || isShifted) return;
    event.preventDefault();
    onEnter();
  });
  return box;
}

/** @param {Panel} panel @param {() => void} onEnter */
function boxFor({ name, lines }, onEnter) {
  if (PROMPTS.includes(name)) return promptBox(onEnter);
  return lines > 1 ? html("textarea", { rows: lines }) : html("input", { type: "text" });
}

/** @param {Context} context @param {Panel} panel */
export function createEntry(context, panel, inForm = false) {
  const { name } = panel;
  const element = boxFor(panel, () =>
    inForm ? element.closest("form")?.querySelector("button")?.click() : settle(),
  );
  Object.assign(element, { name, className: `hs-entry hs-entry-${name}`, autocomplete: "off" });
  element.value = (inForm && context.unsent.get(name)) || "";
  let [isDraft, timer] = [inForm && context.unsent.delete(name), 0];

  const asked = () => ({ ...panel.also, [name]: element.value });

  /** Text that is too long, or was refused, stays in its box, marked as not saved. */
  function check() {
    const [count, most] = [[...element.value].length, panel.most ?? Infinity];
    const tooLong = count > most && fill(context.text.too_long, { count, most }).join("");
    const refusal = tooLong || context.refused?.get(JSON.stringify(asked())) || "";
    element.title = refusal || (panel.also.command ? panel.label : "");
    element.setCustomValidity(refusal);
    return !refusal;
  }

  /** A prompt's box is as high as its lines, and is marked while it is not the one that was run. */
  function fitPrompt() {
    if (!PROMPTS.includes(name)) return;
    element.setAttribute("rows", `${Math.min(element.value.split("\n").length, MOST_ROWS)}`);
    element.classList.toggle("hs-draft", element.value !== panel.value.replace(/\r\n?/g, "\n"));
  }

  /** Before any other ask goes out. One that sets this very field replaces the draft.
   * @param {Changes} [next] */
  function settle(next = {}) {
    if (inForm) isDraft &&= !(name in next);
    if (inForm || !isDraft) return;
    isDraft = false;
    context.onAsk(asked());
  }
  context.drafts.add(settle);
  element.onchange = () => settle();
  element.oninput = () => {
    isDraft = true;
    check();
    fitPrompt();
    clearTimeout(timer);
    if (panel.also.command) timer = setTimeout(settle, TYPING_PAUSE);
  };
  return {
    element,
    /** @param {Panel} next */
    draw(next) {
      panel = next;
      const { label, hint, value } = panel;
      Object.assign(element, { placeholder: hint || label, ariaLabel: label });
      element.classList.toggle("hs-detail", Boolean(panel.isDetail));
      if (value !== null && value !== element.value && !isDraft && check()) element.value = value;
      fitPrompt();
    },
    destroy() {
      if (inForm && isDraft) context.unsent.set(name, element.value);
      isDraft = false;
      context.drafts.delete(settle);
    },
  };
}

/** @param {Context} context @param {Panel} panel @returns {Part} */
export function createForm(context, { entries }) {
  /** @type {ReturnType<typeof createEntry>[]} */
  const parts = entries.map((/** @type {Panel} */ entry) => createEntry(context, entry, true));
  const button = html("button", { class: "hs-button" });
  const element = html("form", { class: "hs-form" }, ...parts.map((part) => part.element), button);
  return {
    element,
    draw({ entries, label, also, once }) {
      for (const [at, part] of parts.entries()) part.draw(entries[at]);
      button.textContent = label;
      button.toggleAttribute("data-once", once);
      // Enter clicks the button too. A frame that forbids forms would never send `submit`.
      button.onclick = (event) => {
        event.preventDefault();
        if (!element.reportValidity()) return;
        const typed = parts.map((part, at) => [entries[at].name, part.element.value]);
        context.onAsk({ ...also, ...Object.fromEntries(typed) });
        if (!once) return;
        element.reset();
        closePopovers(element);
        context.giveBack = (asked) => {
          for (const [at, part] of parts.entries()) part.element.value ||= asked[entries[at].name];
        };
      };
    },
    destroy: () => parts.forEach((part) => void part.destroy()),
  };
}

/** @param {Context} context @param {Panel} panel @returns {Part} */
export function createNumbers(context, { name, values, labels, columns }) {
  const size = values.length / labels.length;
  /** @type {Set<HTMLInputElement>} */ const drafts = new Set();
  /** @type {HTMLInputElement[]} */
  const inputs = values.map((/** @type {number} */ _, /** @type {number} */ at) => {
    const [row, column] = [Math.floor((at % size) / columns) + 1, (at % columns) + 1];
    const label = `${labels[Math.floor(at / size)]} ${row}, ${column}`;
    const limits = { min: -99, max: 99, step: "any", required: "" };
    const input = html("input", { type: "number", "aria-label": label, ...limits });
    input.oninput = () => drafts.add(input);
    input.onchange = settle;
    return input;
  });
  function settle() {
    for (const [at, input] of inputs.entries()) {
      if (!drafts.delete(input) || !input.reportValidity()) continue;
      context.onAsk({ [name]: { at, put: input.valueAsNumber } });
    }
  }
  context.drafts.add(settle);
  const roles = ["query", "key", "value"];
  const element = html(
    "div",
    { class: "hs-numbers", style: `--columns: ${columns}` },
    ...labels.map((/** @type {string} */ label, /** @type {number} */ at) => {
      const grid = html("div", { class: "hs-grid" }, ...inputs.slice(at * size, (at + 1) * size));
      return html("div", {}, html("b", { class: `hs-${roles[at]}` }, `${label} =`), grid);
    }),
  );
  return {
    element,
    destroy() {
      drafts.clear();
      context.drafts.delete(settle);
    },
    draw({ values }) {
      inputs.forEach((input, at) => {
        // Even the same number would end the selection that Tab has made.
        if (!drafts.has(input) && input.valueAsNumber !== values[at]) input.value = values[at];
      });
    },
  };
}
