/** Small helpers for building the page. Text only ever enters as text nodes. */

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} node @param {Attributes} attributes @param {(Node | string)[]} children
 */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A template from the string table, with its {placeholders} filled in.
 * @template {Node | string} Part
 * @param {string} template @param {Record<string, Part | Part[] | number>} values
 * @returns {(Part | string)[]}
 */
export function fill(template, values) {
  const parts = template
    .split(/\{(\w+)\}/)
    .flatMap((piece, at) => (at % 2 ? values[piece] : piece));
  return parts.map((part) =>
    typeof part === "object" ? /** @type {Part} */ (part) : isolated(`${part}`),
  );
}

// The scripts that run from right to left, and the controls that turn any text around.
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\u200f\u202b\u202e\u2067\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** Left bare, Hebrew or Arabic would change places with what stands beside it. @param {string} text */
export function isolated(text) {
  return RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text;
}

/** @type {Record<string, number[]>} The steps of each arrow key: down, and to the right. */
export const ARROWS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** Plotly reads labels as markup. @param {string} text */
export function escapeMarkup(text) {
  return isolated(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** @param {string} text @param {number} most The longest that it may be, in characters. */
export function shorten(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/** @param {HTMLElement} element @param {Record<string, number>} pixels */
export function place(element, pixels) {
  for (const [name, size] of Object.entries(pixels)) element.style.setProperty(name, `${size}px`);
}

/** All those that the element is in, since one menu may open another. @param {Element} element */
export function closePopovers(element) {
  for (const popover of document.querySelectorAll(":popover-open"))
    if (popover.contains(element)) /** @type {HTMLElement} */ (popover).hidePopover();
}
