/** The panel of a picture that is made of marks: it sizes it, saves it, and hears clicks and drags. */

/** @import {Context, Panel, Part} from "./renderer.js" */
/** @import {Theme} from "#web/base/theme.js" */
/** @import {Drag, Mark} from "#web/drawing/marks.js" */
import { ARROWS, html } from "#web/base/dom.js";
import { createSaver } from "#web/base/saving.js";
import { readTheme } from "#web/base/theme.js";
import { roomOf } from "#web/drawing/room.js";
import { createSurface } from "#web/drawing/surface.js";
import { explain, meaningsOf } from "#web/panels/meanings.js";

/** @param {Context} context @returns {Part} */
export function createIllustration(context) {
  /** @type {Panel} */ let panel;
  /** @type {Drag | undefined} */ let dragged;
  let [paintedAt, isPainted] = ["", false];
  const surface = createSurface();
  const saver = createSaver(context, () => ({ source: panel.source, image }));
  const element = html("div", { class: "hs-chart hs-illustration" }, surface.element, saver);

  /** @param {Theme} theme @param {number} width @param {number} height @returns {Mark[]} */
  const marksFor = (theme, width, height) =>
    panel.draw(roomOf(width, height, theme, context.palette));

  /** @param {Theme} theme @param {number} width @param {number} height */
  function image(theme, width, height) {
    const still = createSurface();
    still.draw(marksFor(theme, width, height), theme, false);
    return still.element;
  }

  /** @param {Mark | undefined} mark */
  const askOf = (mark) =>
    mark?.changes && context.can?.(mark.changes) !== false ? mark.changes : null;

  function paint() {
    const { clientWidth: width, clientHeight: height } = element;
    const size = `0 0 ${width} ${height}`;
    if (!width || !height || (isPainted && paintedAt === size)) return;
    const theme = readTheme(element, context);
    const marks = marksFor(theme, width, height);
    const isMoving = paintedAt !== "" && !isPainted && !dragged;
    for (const shape of surface.draw(marks, theme, isMoving).values()) {
      const mark = surface.markAt(shape);
      shape.classList.toggle("hs-opens", Boolean(askOf(mark)));
      // A label with a title of its own is a token, which may only happen to be spelled like a term.
      if (mark?.text) explain(shape, mark.title ? "" : meaningsOf(mark.text, context.say.table));
      shape.classList.toggle("hs-handle", Boolean(mark?.drag));
      if (mark?.drag) Object.assign(shape, { tabIndex: 0, role: "button", ariaLabel: mark.title });
    }
    surface.element.setAttribute("viewBox", size);
    surface.element.role = marks.some(({ drag }) => drag) ? "group" : "img";
    [paintedAt, isPainted] = [size, true];
  }

  /** @param {Drag} drag @param {PointerEvent} event */
  function changesUnder(drag, { clientX, clientY }) {
    const { left, top } = element.getBoundingClientRect();
    return drag.changesAt([clientX - left, clientY - top]);
  }

  element.onclick = ({ target }) => {
    const changes = askOf(surface.markAt(target));
    if (changes) context.onAsk(changes);
  };
  element.onpointerdown = (event) => {
    dragged = surface.markAt(event.target)?.drag;
    if (dragged) element.setPointerCapture(event.pointerId);
  };
  element.onpointermove = (event) => {
    if (dragged) context.onDrag?.(changesUnder(dragged, event));
  };
  element.onpointerup = (event) => {
    const released = dragged;
    dragged = undefined;
    if (released) context.onAsk(changesUnder(released, event));
  };
  element.onpointercancel = () => {
    if (dragged) context.onAsk(dragged.changesAt(dragged.at));
    dragged = undefined;
  };
  // Browsers ignore `touch-action` on a part of an SVG, so a finger on a handle would scroll.
  element.addEventListener("touchmove", (event) => dragged && event.preventDefault(), {
    passive: false,
  });
  element.onkeydown = (event) => {
    const [drag, way] = [surface.markAt(event.target)?.drag, ARROWS[event.key]];
    if (!drag || !way) return;
    event.preventDefault();
    event.stopPropagation();
    const [[x, y], [down, right]] = [drag.at, way];
    context.onAsk(drag.changesAt([x + right * drag.step, y + down * drag.step]));
  };

  const resizing = new ResizeObserver(paint);
  resizing.observe(element);
  element.addEventListener("hs-placed", paint);
  element.addEventListener("hs-theme", () => {
    paintedAt = "";
    paint();
  });
  return {
    element,
    draw(next) {
      [panel, isPainted] = [next, false];
      surface.element.ariaLabel = panel.description;
      element.style.setProperty("--phone-height", `${panel.phoneHeight}em`);
      element.style.setProperty("--tablet-height", `${panel.tabletHeight ?? panel.phoneHeight}em`);
    },
    destroy: () => resizing.disconnect(),
  };
}
