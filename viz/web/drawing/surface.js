/** An SVG that shows marks. When they change, each moves from where it is to its new place. */

/** @import {Theme} from "#web/base/theme.js" */
/** @import {Mark} from "./marks.js" */
import { svg } from "#web/base/dom.js";

/** @typedef {{element: Element, name: string, at: (share: number) => string}} Move Of one attribute. */

const DURATION = 400; // milliseconds
const MOST_MOVING = 1500; // marks; more could not be painted often enough to look like motion
const NUMBER = /-?\d+(?:\.\d+)?(?:e[-+]?\d+)?/g;

export function createSurface() {
  const element = svg("svg", { class: "hs-surface", "stroke-linejoin": "round" });
  /** @type {Map<string, SVGElement>} */ let drawn = new Map();
  /** @type {WeakMap<Element, Mark>} */ const marksOf = new WeakMap();
  /** @type {Move[]} */ let moves = [];
  /** @type {Element[]} */ let leaving = [];
  let frame = 0;

  /** @param {number} share Of the way. */
  function advance(share) {
    for (const move of moves) move.element.setAttribute(move.name, move.at(share));
    element.toggleAttribute("data-moving", share < 1);
    if (share === 1) for (const each of leaving.splice(0)) each.remove();
  }

  function start() {
    const started = performance.now();
    function step() {
      const time = Math.min((performance.now() - started) / DURATION, 1);
      advance(1 - (1 - time) ** 3); // quick at first, so that a click is seen to act at once
      if (time < 1) frame = requestAnimationFrame(step);
    }
    element.toggleAttribute("data-moving", true);
    frame = requestAnimationFrame(step);
  }

  /** @param {SVGElement} shape @param {Mark} mark @param {boolean} isMoving */
  function update(shape, mark, isMoving) {
    const before = marksOf.get(shape);
    for (const name in { ...before?.attributes, ...mark.attributes }) {
      const [from, value] = [shape.getAttribute(name), mark.attributes[name]];
      if (value === undefined) shape.removeAttribute(name);
      else if (from !== `${value}`) {
        const at = isMoving && from !== null && blended(from, `${value}`);
        if (at) moves.push({ element: shape, name, at });
        else shape.setAttribute(name, `${value}`);
      }
    }
    if (before?.text !== mark.text || before?.title !== mark.title) {
      shape.textContent = mark.text ?? "";
      if (mark.title) shape.append(svg("title", {}, mark.title));
    }
    marksOf.set(shape, mark);
  }

  return {
    element,
    /** @param {EventTarget | null} target */
    markAt: (target) => marksOf.get(/** @type {Element} */ (target)),
    /** A drawing that is under way goes on from where its marks have got to.
     * @param {Mark[]} marks @param {Theme} theme @param {boolean} wantsMotion */
    draw(marks, theme, wantsMotion) {
      cancelAnimationFrame(frame);
      for (const each of leaving) each.remove();
      const isMoving = wantsMotion && marks.length <= MOST_MOVING && !prefersStills();
      element.setAttribute("fill", theme.ink);
      element.setAttribute("font-size", `${theme.size}`);
      element.setAttribute("font-family", theme.family);

      const unused = drawn;
      [drawn, moves] = [new Map(), []];
      for (const mark of marks) {
        const name = `${mark.tag} ${mark.key}`;
        const shape = unused.get(name) ?? svg(mark.tag, { opacity: 0 });
        unused.delete(name);
        drawn.set(name, shape);
        update(shape, mark, isMoving);
      }
      leaving = [...unused.values()];
      arrange(element, [...drawn.values()], new Set(leaving));
      for (const shape of leaving) {
        const opacity = Number(shape.getAttribute("opacity"));
        moves.push({ element: shape, name: "opacity", at: (share) => `${opacity * (1 - share)}` });
        marksOf.delete(shape);
      }
      if (isMoving && moves.length) start();
      else advance(1);
      return drawn;
    },
  };
}

export const prefersStills = () => matchMedia("(prefers-reduced-motion: reduce), print").matches;

/** Puts the shapes in that order, and moves as few as it can, since moving one takes its focus.
 * @param {Element} parent @param {Element[]} shapes @param {Set<Element>} leaving */
function arrange(parent, shapes, leaving) {
  let next = parent.firstElementChild;
  for (const shape of shapes) {
    while (next && leaving.has(next)) next = next.nextElementSibling;
    if (shape === next) next = next.nextElementSibling;
    else parent.insertBefore(shape, next);
  }
}

/** The values between two, if they differ only in their numbers. @param {string} from @param {string} to */
function blended(from, to) {
  const words = to.split(NUMBER);
  if (to.startsWith("#") || from.split(NUMBER).join() !== words.join()) return null;
  const [starts, ends] = [from, to].map((value) => (value.match(NUMBER) ?? []).map(Number));
  return (/** @type {number} */ share) => {
    if (share === 1) return to;
    const numbers = starts.map((start, at) => (start + (ends[at] - start) * share).toFixed(2));
    return words.map((word, at) => word + (numbers[at] ?? "")).join("");
  };
}
