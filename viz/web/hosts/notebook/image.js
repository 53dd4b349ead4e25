/** The output for a vision Transformer: point at a patch, and see where it looks. */

import { ARROWS, html } from "#web/base/dom.js";
import { createSaver } from "#web/base/saving.js";
/** @import {Context, Setting} from "#web/panels/renderer.js" */
/** @import {Body, Open} from "./patches.js" */
import { percent } from "#web/base/text.js";
import { readTheme } from "#web/base/theme.js";
import { roomOf } from "#web/drawing/room.js";
import { createSurface } from "#web/drawing/surface.js";
import { joinNotebook, storedOutput } from "#web/hosts/notebook/frame.js";
import { createHeads, headTitle } from "#web/hosts/notebook/image_heads.js";
import * as patches from "#web/hosts/notebook/patches.js";

/** @param {{body: Body, notes: string[], hint: string, setting: Setting}} output */
function start({ body, notes, hint, setting }) {
  const context = /** @type {Context} */ ({ ...setting, text: setting.table.stage });
  const words = setting.table.explorer;
  let held = body.open;
  /** @type {number | null} */ let pointedAt = null;
  const shown = () => ({ ...held, query: pointedAt ?? held.query });

  const surface = createSurface();
  const saver = createSaver(context, () => ({
    source: headTitle(words, held),
    image: (theme, width, height) => paint(createSurface(), theme, width, height),
  }));
  const named = { class: "hs-chart", tabindex: 0, role: "group", "aria-label": body.text.keys };
  const picture = html("div", { ...named, "data-focus-group": "" }, surface.element, saver);
  picture.style.setProperty("--shape", `${body.shape}`);
  const heads = createHeads(body, words, hold);
  const others = [...body.names.keys()]
    .filter((query) => !patches.patchOf(body, query))
    .map((query) => {
      const button = html("button", { class: "hs-button" });
      button.addEventListener("click", () => hold({ query }));
      return { query, button };
    });
  const [title, caption] = [html("h3"), html("p", { class: "hs-caption", role: "status" })];
  const beside = html("div", { class: "hs-others" }, body.text.others);
  beside.append(...others.map(({ button }) => button));
  beside.hidden = !others.length;
  const stage = html(
    "div",
    { class: "hs-stage" },
    ...notes.map((note) => html("p", { class: "hs-note" }, note)),
    html(
      "div",
      { class: "hs-image" },
      html("section", {}, title, picture),
      html("section", {}, html("h3", {}, body.text.heads), heads.element, beside),
    ),
    caption,
    html("p", { class: "hs-hint" }, `${body.text.keys} ${hint}`),
  );

  /** @param {typeof surface} onto @param {import("#web/base/theme.js").Theme} theme
   * @param {number} width @param {number} height */
  function paint(onto, theme, width, height) {
    const room = roomOf(width, height, theme, setting.palette);
    onto.element.setAttribute("width", `${width}`);
    onto.element.setAttribute("height", `${height}`);
    onto.draw(patches.patchMarks(body, shown(), room), theme, false);
    return onto.element;
  }

  function draw() {
    const [open, weights] = [shown(), patches.weightsOf(body, shown())];
    title.textContent = headTitle(words, open);
    caption.textContent = patches.captionOf(body, open);
    for (const { query, button } of others) {
      button.textContent = `${body.names[query]} ${percent(weights[query])}`;
      button.ariaPressed = `${query === open.query}`;
    }
    heads.draw(open);
    paint(surface, readTheme(picture, context), picture.clientWidth, picture.clientHeight);
  }

  /** @param {Partial<Open>} changes */
  function hold(changes) {
    [held, pointedAt] = [{ ...held, ...changes }, null];
    draw();
  }

  /** @param {number | null} query */
  function pointAt(query) {
    if (query === pointedAt) return;
    pointedAt = query;
    draw();
  }

  /** The token of that patch, if there is one. @param {number} row @param {number} column */
  function tokenAt(row, column) {
    const isInside = row >= 0 && row < body.rows && column >= 0 && column < body.columns;
    return isInside ? body.first + row * body.columns + column : null;
  }

  /** @param {MouseEvent} event */
  function under({ clientX, clientY, target }) {
    if (saver.contains(/** @type {Node} */ (target))) return null;
    const room = picture.getBoundingClientRect();
    const { x, y, width, height } = patches.frameOf(body, room);
    const [down, across] = [(clientY - room.y - y) / height, (clientX - room.x - x) / width];
    return tokenAt(Math.floor(down * body.rows), Math.floor(across * body.columns));
  }

  picture.addEventListener("pointermove", (event) => pointAt(under(event)));
  picture.addEventListener("pointerleave", () => pointAt(null));
  picture.addEventListener("click", (event) => hold({ query: under(event) ?? held.query }));
  picture.addEventListener("keydown", (event) => {
    const [steps, from] = [ARROWS[event.key], patches.patchOf(body, shown().query)];
    if (!steps) return;
    event.preventDefault();
    const next = from ? tokenAt(from.row + steps[0], from.column + steps[1]) : body.first;
    hold({ query: next ?? shown().query });
  });
  picture.addEventListener("hs-theme", draw);
  new ResizeObserver(draw).observe(picture);

  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  main.replaceChildren(stage);
  if (frameElement) joinNotebook(/** @type {HTMLElement} */ (frameElement), main);
}

start(await storedOutput());
