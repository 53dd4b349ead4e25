/** What a lecture's step shows of its picture: which controls, and how many of its stages. */

/** @import {Panel} from "./renderer.js" */

/** @type {Record<string, number>} Some clickers send the first two keys, and some the arrows. */
export const PAGING = { PageUp: -1, PageDown: 1, ArrowLeft: -1, ArrowRight: 1 };

/** A control is about the last field that it changes. @param {Panel} panel @returns {string | undefined} */
function subjectOf({ name, changes, first, options, children }) {
  const own = name || Object.keys(changes ?? first ?? {}).at(-1);
  return own ?? (options ?? children)?.map(subjectOf).findLast(Boolean);
}

/** Of a row of controls, those for these fields of the View. @param {Panel[]} row @param {string[]} fields */
export function needed(row, fields) {
  const isWanted = (/** @type {Panel} */ each) => fields.includes(subjectOf(each) ?? "");
  // A label, and a button that can do nothing at the moment, go with the control before or after them.
  const neighbours = (/** @type {number} */ at) =>
    [row.slice(0, at).findLast(subjectOf), row[at + 1]].flatMap((each) => each ?? []);
  return row.filter((each, at) => (subjectOf(each) ? [each] : neighbours(at)).some(isWanted));
}

/** Hides what was drawn after that pause of a Board. The layout stays as it will be.
 * @param {{data: any[], layout: any}} figure @param {Record<string, number>} pause */
export function withhold({ data, layout }, pause) {
  data.splice(pause.data);
  for (const name of ["annotations", "shapes"]) layout[name].splice(pause[name]);
  for (const [name, axis] of Object.entries(layout)) {
    if (/^[xy]axis/.test(name) && +name.slice(5) > pause.blocks) axis.visible = false;
  }
}

/** The stages are a chart's pauses and then what the picture's buttons go through; or else the columns.
 * @param {() => Element} root */
export function createReveal(root) {
  let [shown, wasButton, heightBefore] = [Infinity, false, 0];
  const all = (/** @type {string} */ selector) =>
    /** @type {HTMLElement[]} */ ([...root().querySelectorAll(selector)]);
  const columns = () =>
    all("[data-stages], [data-turns]").length
      ? []
      : all(".hs-columns > :is(.hs-column, .hs-aside):has(.hs-chart)");
  const count = () => +(all("[data-stages]")[0]?.dataset.stages ?? columns().length) || 1;

  /** @param {number} stage From 1. */
  function show(stage) {
    shown = stage;
    const isPartial = shown < count();
    root().classList.toggle("hs-revealing", isPartial);
    for (const [at, each] of all(".hs-columns > *").entries()) {
      each.classList.toggle("hs-later", isPartial && columns().indexOf(each) >= shown && at > 0);
    }
    for (const chart of all("[data-stages]")) {
      chart.dataset.shown = `${shown}`;
      chart.dispatchEvent(new Event("hs-staged"));
    }
  }

  return {
    show,
    keep: () => show(shown),
    /** On a phone the step scrolls, and a stage may appear beneath the screen. */
    bringIntoSight() {
      const [stage, staged] = [root(), all("[data-stages]")[0]];
      const paused = wasButton ? undefined : staged;
      const picture = paused ?? columns()[shown - 1] ?? all(".hs-chart")[0];
      if (!picture || stage.scrollHeight <= stage.clientHeight + 1) return;
      const { top, height } = picture.getBoundingClientRect();
      // A stacked chart ends with what has been revealed.
      const share = paused?.matches(":not(.hs-stacks)") ? Math.min(shown / count(), 1) : 1;
      const room = all(".hs-presenter")[0].getBoundingClientRect().top;
      const hidden = top + share * height - room;
      const isNewAtTheEnd = paused || (wasButton && height > heightBefore + 1);
      // Any other picture that is taller than the screen keeps its top in sight.
      if (hidden > 0)
        stage.scrollTop += isNewAtTheEnd ? hidden : Math.max(0, Math.min(hidden, top));
      else if (top < 0 && height < room) stage.scrollTop += top;
    },
    hasMore: () => all('[data-turns="1"][aria-disabled="false"]').length > 0 || shown < count(),
    /** False if there is no stage that way. @param {number} by */
    turn(by) {
      const [button] = all(`[data-turns="${by}"][aria-disabled="false"]`);
      heightBefore = all(".hs-chart")[0]?.offsetHeight ?? 0;
      const wanted = Math.min(shown, count()) + by;
      const hasStage = wanted >= 1 && wanted <= count();
      wasButton = !hasStage || (by < 0 && Boolean(button));
      if (!wasButton) show(wanted);
      else if (button) button.click();
      else return false;
      return true;
    },
  };
}

/** A step's note, formula, task and caption, one at a time. @param {() => Element} root */
export function createTurns(root) {
  /** @type {string[]} */ let names = [];
  let shown = 0;

  /** @param {number} turn From 0. */
  function show(turn) {
    shown = Math.max(0, Math.min(turn, names.length - 1));
    for (const [at, each] of root().querySelectorAll(".hs-turn").entries())
      each.toggleAttribute("inert", at !== shown);
    const isAwaited = names.includes("caption") && names[shown] !== "caption";
    root().classList.toggle("hs-caption-waits", isAwaited);
  }

  return {
    /** @param {string[]} all */
    draw(all, turn = shown) {
      names = all;
      show(turn);
    },
    next: () => names[shown + 1],
    /** False if there is none that way. @param {number} by */
    turn(by) {
      if (!names[shown + by]) return false;
      show(shown + by);
      return true;
    },
  };
}
