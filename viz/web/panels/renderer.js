/** Draws panels. A panel that was already there is updated, never rebuilt. */

import { html } from "#web/base/dom.js";
import { createChart } from "#web/panels/chart.js";
import * as controls from "#web/panels/controls.js";
import * as entries from "#web/panels/entries.js";
import { keepFocusIn } from "#web/panels/focus.js";
import { createIllustration } from "#web/panels/illustration.js";
import { explainTermsIn } from "#web/panels/meanings.js";
import { offered } from "#web/panels/offered.js";
import { needed } from "#web/panels/reveal.js";
import { createTable } from "#web/panels/table.js";
import * as words from "#web/panels/words.js";

/**
 * @typedef {Record<string, any>} Changes Fields of the View, or a lecture's command.
 * @typedef {{type: string} & Record<string, any>} Panel One of the classes in panels.py.
 * @typedef {{element: Element, draw(panel: Panel): void, destroy?(): void}} Part
 *
 * @typedef {object} Host
 * @property {(changes: Changes) => void} onAsk For what only Python can draw.
 * @property {(changes: Changes) => void} onMove For what is already on screen.
 * @property {(open: import("#web/page/typing.js").OpenHead) => void} [onHead] Which one is drawn.
 * @property {(changes: Changes) => Changes} [withOpeningHead] For a change of the kind of attention.
 * @property {{isOpen(): boolean, remember(isOpen: boolean): void}} detail The explorer's disclosure.
 * @property {(changes: Changes) => void} [onDrag] For a slider that is still held.
 * @property {(changes: Changes) => boolean} [can] Where there is no Python: whether an ask works.
 * @property {ReturnType<typeof import("#web/hosts/app/image_store.js").createImageStore>} [imageStore]
 * @property {(address: string, isWanted: () => boolean) => Promise<Panel[] | null>} [pictureAt]
 * @property {(words: string) => void} [tell] For a moment, without moving anything.
 * @property {Map<string, string>} [refused] Why, by the ask, as JSON, that a box has sent.
 *
 * @typedef {object} Setting What is the same on every page, from `setting` in packing.py.
 * @property {string} language
 * @property {import("#web/base/text.js").Table} table
 * @property {import("#web/base/view.js").Rules} rules
 * @property {import("#web/pictures/board.js").Palette & {weights: Record<"light" | "dark", string[]>}} palette
 *
 * @typedef {Record<string, any>} Makers Each kind of panel has its `createKind(context, panel)`.
 *
 * @typedef {object} Shared
 * @property {Makers} makers
 * @property {import("#web/base/text.js").Say} say In the words for the model in use.
 * @property {Record<string, string>} text The panels' own words.
 * @property {import("./presenter.js").Invitation?} [invitation] Where a class is being served.
 * @property {any} Plotly
 * @property {boolean} [isStill] In a snapshot, which is drawn once.
 * @property {Set<(next?: Changes) => void>} drafts Each sends what is typed in its box.
 * @property {(parent: Element, own?: Partial<Context>) => {draw(panels: Panel[]): void}} childrenOf
 * @property {(panels: Panel[]) => void} [fillMenu] The popover that was last opened.
 * @property {(panels: Panel[]) => void} [fillDialog]
 * @property {(layer: Changes) => void} [fillLayer] The explorer, with the weights that it asked for.
 * @property {(typed: Changes) => void} [giveBack] To a form that was emptied, and then refused.
 * @property {string[] | null} [controls] The fields of the View that this step has controls for.
 * @property {Map<string, string>} unsent What was typed in a form that has left the page.
 *
 * @typedef {Host & Setting & Shared} Context
 */

/** @type {Makers} */
const MAKERS = {
  ...words,
  ...controls,
  ...entries,
  createChart,
  createIllustration,
  createTable,
  createGroup,
};

const PICTURES = ".hs-chart, .hs-explorer, .hs-table";

/** @param {Makers} makers For the kinds of panel that not every host has. @param {Host} host */
export function createRenderer(makers, host) {
  const element = html("div", { class: "hs-stage" });
  /** @param {Changes} [next] */
  const sendDrafts = (next) => context.drafts.forEach((send) => void send(next));
  const context = /** @type {Context} */ ({
    ...host,
    makers: { ...MAKERS, ...makers },
    Plotly: /** @type {any} */ (window).Plotly,
    drafts: new Set(),
    unsent: new Map(),
    childrenOf(parent, own) {
      return createChildren(own ? Object.assign(Object.create(this), own) : this, parent);
    },
    onAsk(changes) {
      sendDrafts(changes); // they were typed first
      host.onAsk(changes);
    },
  });
  const children = createChildren(context, element);
  keepFocusIn(element);
  const checkTerm = explainTermsIn(element);

  // The second half of a double click would land on whatever the first has put in its place.
  let isSpent = false;
  /** @param {MouseEvent} event */
  function countOnce(event) {
    const target = /** @type {Element} */ (event.target);
    if (event.detail < 2) isSpent = target.closest("[data-once]") !== null;
    if (event.detail < 2 || !isSpent) return;
    event.preventDefault();
    event.stopPropagation();
  }
  element.addEventListener("click", countOnce, true);

  /** @param {string} type */
  function tellPictures(type) {
    for (const each of element.querySelectorAll(PICTURES)) each.dispatchEvent(new Event(type));
  }
  // A change of theme fires no event, but it does run the style sheet's transition on `color`.
  element.ontransitionend = ({ target }) => target === element && tellPictures("hs-theme");

  return {
    element,
    sendDrafts,
    context,
    /** @param {Panel[]} panels @param {Setting} setting @param {Context["say"]} say */
    draw(panels, setting, say) {
      Object.assign(context, setting, { say, text: say.table.stage });
      const page = document.documentElement;
      // Even setting it to the same value would restyle every element.
      if (page.lang !== context.language) page.lang = context.language;
      for (const [role, colour] of Object.entries(context.palette.roles)) {
        element.style.setProperty(`--${role}`, colour);
      }
      const presenter = panels.find((panel) => panel.type === "Presenter");
      element.classList.toggle("hs-presenting", Boolean(presenter));
      element.classList.toggle("hs-read", Boolean(presenter?.isRead));
      element.classList.toggle("hs-uncaptioned", presenter?.caption === false);
      element.classList.toggle("hs-exercise", Boolean(presenter?.hasAnswer));
      context.controls = presenter?.controls;
      element.classList.toggle("hs-staged", Boolean(context.controls));
      children.draw(panels);
      // Only now that all the words are in place is it known how much room the pictures have.
      tellPictures("hs-placed");
      checkTerm();
    },
  };
}

/** @param {Context} context @returns {Part} */
function createGroup(context) {
  const element = html("div");
  const children = createChildren(context, element);
  return {
    element,
    draw({ style, label, columns, share = 1, children: panels }) {
      element.className = `hs-${style}`;
      element.role = label ? "group" : null;
      element.ariaLabel = label || null;
      element.style.setProperty("--columns", columns);
      element.style.setProperty("--share", share);
      const fields = style === "controls" && context.controls;
      children.draw(fields ? needed(panels, fields) : panels);
    },
    destroy: () => children.draw([]),
  };
}

/** Panels are matched by their kind, so a control keeps its focus and a chart never blinks.
 * @param {Context} context @param {Element} parent */
function createChildren(context, parent) {
  /** @type {Map<string, Part>} */ let parts = new Map();
  return {
    /** @param {Panel[]} all */
    draw(all) {
      const [before, panels] = [parts, context.can ? offered(all, context.can) : all];
      parts = new Map();
      for (const panel of panels) {
        // A picture's buttons are named once, so another language gets a new picture.
        const language = /Chart|Illustration|Explorer/.test(panel.type) && context.language;
        let key = [
          panel.type,
          panel.style,
          panel.type !== "Picture" && panel.name,
          language,
        ].join();
        while (parts.has(key)) key += "+";
        parts.set(key, before.get(key) ?? context.makers[`create${panel.type}`](context, panel));
        before.delete(key);
      }
      for (const unused of before.values()) {
        unused.destroy?.();
        unused.element.remove();
      }
      const focused = /** @type {HTMLElement?} */ (document.activeElement);
      [...parts.values()].forEach((part, index) => {
        const there = parent.children[index] ?? null;
        if (there !== part.element) parent.insertBefore(part.element, there);
        part.draw(panels[index]);
      });
      if (focused !== document.activeElement) focused?.focus(); // moving an element blurs it
    },
  };
}
