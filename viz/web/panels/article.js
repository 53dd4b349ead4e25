/**
 * A lecture as one scrolling article. Only the step in sight has a live picture. On a wide screen
 * that stays beside the text. On a narrow one it moves into its section, and leaves a copy behind.
 */

/** @import {Changes, Context, Panel, Part} from "./renderer.js" */
import { html } from "#web/base/dom.js";
import { isSame } from "#web/base/view.js";
import { copyOf } from "#web/panels/snapshots.js";

const READING_LINE = 0.5; // of the way down the window: the section that crosses it is in sight
const SCROLL_PAUSE = 120; // milliseconds, so that no picture is drawn for a section that flies past

/** @param {Context} context @returns {Part} */
export function createArticle(context) {
  const header = html("header");
  const element = html("article", { class: "hs-article", tabindex: -1 }, header);
  const figure = html("div", { class: "hs-live" });
  const [heading, picture] = [context.childrenOf(header), context.childrenOf(figure)];
  /** @type {ReturnType<typeof createSection>[]} */ const sections = [];
  /** @type {Set<number>} The steps that scrolling has asked for, which must not scroll in turn. */
  const asked = new Set();
  let [shown, wanted, timer, offset] = [0, 0, 0, 0];

  /** @param {number} step */
  function open(step) {
    if (step === wanted) return;
    wanted = step;
    asked.add(step);
    context.onAsk({ step, carried: false });
  }

  function inSight() {
    const line = element.getBoundingClientRect().top + READING_LINE * element.clientHeight;
    const started = sections.filter((each) => each.element.getBoundingClientRect().top <= line);
    return Math.max(1, started.length);
  }

  /** @type {Element | undefined} */ let anchor;
  element.onscroll = () => {
    anchor = sections[inSight() - 1].element;
    offset = topOf(anchor);
    clearTimeout(timer);
    timer = setTimeout(() => open(inSight()), SCROLL_PAUSE);
  };
  // A picture that arrives above the section in sight must not push it away. Safari would let it.
  const resizing = new ResizeObserver(() => {
    if (!anchor || topOf(anchor) === offset) return;
    element.scrollTop += topOf(anchor) - offset;
    offset = topOf(anchor);
  });

  /** @param {number} step */
  function moveTo(step) {
    sections[shown - 1]?.leave(figure);
    picture.draw([]); // the copy keeps the ids within the old charts, so those are not used again
    sections[step - 1].slot.replaceChildren(figure);
    shown = step;
    if (asked.has(step)) return;
    anchor = sections[step - 1].element;
    offset = topOf(anchor);
    element.scrollTop = step === 1 ? 0 : offset;
    if (!element.contains(document.activeElement)) element.focus({ preventScroll: true });
  }

  return {
    element,
    draw(panel) {
      heading.draw(panel.heading);
      for (const unused of sections.splice(panel.sections.length)) unused.element.remove();
      for (const [at, words] of panel.sections.entries()) {
        if (!sections[at]) {
          sections[at] = createSection(context, at + 1, open);
          resizing.observe(element.appendChild(sections[at].element));
        }
        sections[at].draw(words, at + 1 === panel.step ? panel.sentence : null);
      }
      if (panel.step !== shown) moveTo(panel.step);
      if (!asked.has(panel.step) || panel.step === wanted) {
        wanted = panel.step;
        asked.clear();
      }
      picture.draw(panel.picture);
    },
    destroy() {
      clearTimeout(timer);
      resizing.disconnect();
      picture.draw([]);
    },
  };
}

/** Within the article. @param {Element} section */
const topOf = (section) => /** @type {HTMLElement} */ (section).offsetTop;

/** @param {Context} context @param {number} step @param {(step: number) => void} open */
function createSection(context, step, open) {
  const [before, after] = [html("div"), html("div")];
  const slot = html("div", { class: "hs-slot" });
  const element = html("section", {}, before, slot, after);
  slot.onclick = () => open(step);
  // A ready-made sentence belongs to its own step, whichever is in sight.
  const onAsk = (/** @type {Changes} */ changes) => {
    open(step);
    context.onAsk(changes);
  };
  const can = (/** @type {Changes} */ changes) => !isInSight || (context.can?.(changes) ?? true);
  const parts = [before, after].map((each) => context.childrenOf(each, { onAsk, can }));
  /** @type {unknown} */ let drawn;
  let isInSight = false;

  return {
    element,
    slot,
    /** @param {Panel} words @param {string | null} chosen The live picture's sentence, if that is here. */
    draw(words, chosen) {
      isInSight = chosen !== null;
      element.ariaCurrent = isInSight ? "step" : null;
      if (isSame([words, chosen], drawn)) return;
      drawn = [words, chosen];
      slot.hidden = !words.hasPicture;
      parts[0].draw(words.before.map((/** @type {Panel} */ each) => ({ ...each, chosen })));
      parts[1].draw(words.after);
    },
    /** @param {HTMLElement} figure */
    leave(figure) {
      if (!slot.offsetHeight) return; // the picture is beside the text
      const copy = copyOf(figure);
      Object.assign(copy, { className: "hs-still", inert: true });
      figure.replaceWith(copy);
    },
  };
}
