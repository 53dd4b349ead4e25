/** A picture on the page. One that the browser draws answers its own controls, and then reports them. */

/** @import {View} from "#web/base/view.js" */
/** @import {Changes, Context, Panel, Part} from "#web/panels/renderer.js" */
/** @import {Drawing} from "#web/pictures/controls.js" */
import { html } from "#web/base/dom.js";
import { after, differences, only } from "#web/base/view.js";
import { drawingOf, laidOut, openHead } from "#web/page/layout.js";
import { PAGING } from "#web/panels/reveal.js";

const USES_PAGE_KEYS = "input, textarea, select, [popover]";
const USES_SPACE = "button:focus-visible, summary";
const PLACE = ["kind", "query", "key"]; // each can reset the next, so they are reported together
const ITS_OWN = [
  ...PLACE,
  ...["layer", "head", "side", "block", "stage", "frame", "folded"],
  ...["dimensions", "length", "width", "base", "numbers", "masked", "row"],
];

/** @param {Context} context @returns {Part} */
export function createPicture(context) {
  /** @type {Panel} */ let panel;
  /** @type {View} */ let view;
  /** @type {Drawing} */ let drawing;
  const element = html("div", { class: "hs-drawn" });
  const can = (/** @type {Changes} */ changes) => context.can?.(changes) ?? true;
  const children = context.childrenOf(element, {
    onAsk,
    onDrag,
    can:
      context.can && ((changes) => Boolean(!context.isStill && heldView(changes)) || can(changes)),
  });

  /** @param {View} wanted */
  function drawingAt(wanted) {
    const { rules, palette, controls } = context;
    const isStill = context.isStill || controls?.includes("stage") === false;
    const { content, say, untaught } = panel;
    return drawingOf(content, { view: wanted, say, rules, palette, can, isStill, untaught });
  }

  /** The View after the changes, if they need no other data. @param {Changes} asked */
  function heldView(asked) {
    const { trace, drawing: fromPython, decided_by = [] } = panel.content;
    const isOwn = (/** @type {string} */ name) =>
      ITS_OWN.includes(name) && !decided_by.includes(name);
    if (fromPython || !Object.keys(asked).every(isOwn)) return null;
    const changes = context.withOpeningHead?.(asked) ?? asked;
    const wanted = after({ ...view, ...drawing.holds }, changes, context.rules);
    const isElsewhere = differences(wanted, view).some(
      (name) => name === "kind" || name === "layer",
    );
    if (!isElsewhere) return wanted;
    const layer = wanted.layer ?? trace.best[wanted.kind]?.layer;
    return trace.attention[wanted.kind][layer - 1] ? wanted : null;
  }

  /** @param {Changes} changes */
  function onAsk(changes) {
    for (const send of context.drafts) send(changes); // they were typed first
    const wanted = heldView(changes);
    const next = wanted && drawingAt(wanted);
    if (!wanted || !next) return context.onAsk(withItsPlace(changes));
    const moved = differences(wanted, view);
    view = wanted;
    show(next);
    paint();
    context.onMove(
      only(wanted, [...moved, ...(moved.some((name) => PLACE.includes(name)) ? PLACE : [])]),
    );
    reportHead();
  }

  /** Its numbers open at the token that it shows. @param {Changes} changes */
  function withItsPlace(changes) {
    const { page, numbers } = panel.content.picture;
    const opensNumbers = changes[context.rules.picture_fields[page]] === numbers;
    return opensNumbers ? { ...drawing.holds, ...changes } : changes;
  }

  /** The View stays as it is until the slider is let go. @param {Changes} changes */
  function onDrag(changes) {
    const wanted = heldView(changes);
    const next = wanted && drawingAt(wanted);
    if (!next) return;
    show(next);
    paint();
  }

  function paint() {
    for (const chart of element.querySelectorAll(".hs-chart"))
      chart.dispatchEvent(new Event("hs-placed"));
  }

  function reportHead() {
    const open = openHead(drawing);
    if (open) context.onHead?.(open);
  }

  /** @param {Drawing} next */
  function show(next) {
    drawing = next;
    children.draw(laidOut(context.isStill ? { ...drawing, hint: "" } : drawing, panel));
    reportHead();
  }

  /** Outside a presentation too, a clicker presses ◀ and ▶. Space plays and pauses. @param {KeyboardEvent} event */
  function onKey(event) {
    const isTaken = /** @type {Element} */ (event.target).closest?.(USES_PAGE_KEYS);
    if (isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
    const isSpace = event.key === " " && !document.activeElement?.matches(USES_SPACE);
    const pressed = isSpace ? ".hs-play" : `[data-turns="${PAGING[event.key]}"]`;
    const button = element.querySelector(pressed);
    if (!(button instanceof HTMLElement)) return;
    event.preventDefault();
    button.click();
  }
  document.addEventListener("keydown", onKey);

  return {
    element,
    draw(next) {
      [panel, view] = [next, next.content.view];
      // A step that reveals begins at the first stage, but is printed whole.
      if (next.reveals && !context.isStill) view = { ...view, stage: view.stage ?? 0 };
      show(/** @type {Drawing} */ (drawingAt(view)));
    },
    destroy() {
      document.removeEventListener("keydown", onKey);
      children.draw([]);
    },
  };
}
