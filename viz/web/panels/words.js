/** The panels that are only read. What a person typed enters the page as text nodes alone. */

/** @import {Context, Panel, Part} from "./renderer.js" */
import { html } from "#web/base/dom.js";
import { markTerms } from "#web/panels/meanings.js";

/** @typedef {[string, Record<string, string>, ...any[]]} Tree Of Markdown, or of a formula. */

/** @param {Context} context @param {Panel} panel @returns {Part} */
export function createText(context, { style }) {
  const element = html(style === "title" ? "h2" : "p", { class: `hs-${style}` });
  if (["note", "refusal", "caption"].includes(style)) element.role = "status";
  return {
    element,
    draw({ text }) {
      element.replaceChildren(built(text));
      if (style === "caption") markTerms(element, context.say.table);
    },
  };
}

/** @returns {Part} */
export function createChip() {
  const element = html("span");
  return {
    element,
    draw({ text, note, role }) {
      element.className = `hs-chip hs-chip-${role}`;
      element.replaceChildren(html("b", {}, text), html("small", {}, note));
    },
  };
}

/** @returns {Part} */
export function createHidden() {
  const [summary, answer] = [html("summary"), html("p")];
  const element = html("details", { class: "hs-hidden" }, summary, answer);
  return {
    element,
    draw({ label, text }) {
      const before = answer.textContent;
      summary.textContent = label;
      answer.replaceChildren(built(text));
      element.open &&= answer.textContent === before;
    },
  };
}

/** @returns {Part} */
export function createFormula() {
  const element = html("div", { class: "hs-formula" });
  return { element, draw: ({ tree }) => element.replaceChildren(built(tree)) };
}

/** @param {Tree | string} tree @returns {Element | string} */
export function built(tree, space = "http://www.w3.org/1999/xhtml") {
  if (typeof tree === "string") return tree;
  const [tag, attributes, ...children] = tree;
  const own = tag === "math" ? "http://www.w3.org/1998/Math/MathML" : space;
  const element = document.createElementNS(own, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.map((child) => built(child, own)));
  return element;
}
