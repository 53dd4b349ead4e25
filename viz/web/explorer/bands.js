/** The element that shows band_marks.js's picture, and hears the pointer. */

/** @import {Theme} from "#web/base/theme.js" */
/** @import {Context} from "#web/panels/renderer.js" */
/** @import {State} from "./state.js" */
import { html } from "#web/base/dom.js";
import { largestAt } from "#web/base/packed.js";
import { roomOf } from "#web/drawing/room.js";
import { createSurface, prefersStills } from "#web/drawing/surface.js";
import { bandPicture } from "#web/explorer/band_marks.js";
import { explain } from "#web/panels/meanings.js";

const MOST_MOVING = 64; // rows; in a longer text, motion shows nothing and is slow

/** @param {Context} context
 * @param {(query: number | null) => void} onPoint @param {(query: number) => void} onPick */
export function createBands(context, onPoint, onPick) {
  const surface = createSurface();
  surface.element.role = "figure";
  const element = html("section", { class: "hs-bands" }, surface.element);

  /** @type {State} */ let state;
  /** @type {ReturnType<typeof bandPicture> | null} Null while there is no room for it. */
  let picture = null;
  let [laidOutFor, lit, isAboutToMove] = ["", 0, false];

  /** @param {Theme} theme @param {number} width @param {number} height */
  const pictureIn = (theme, width, height) =>
    bandPicture(state, roomOf(width, height, theme, context.palette));

  /** A source token asks nothing, so it stands for the row that looks at it most. @param {MouseEvent} event */
  function queryUnder({ clientX, clientY }) {
    const { left, top } = element.getBoundingClientRect();
    const { query = null, key } = picture?.tokenAt([clientX - left, clientY - top]) ?? {};
    return key === undefined ? query : largestAt(state.matrix.map((row) => row[key]));
  }
  element.addEventListener("pointermove", (event) => onPoint(queryUnder(event)));
  element.addEventListener("pointerleave", () => onPoint(null));
  element.addEventListener("click", (event) => {
    const query = queryUnder(event);
    if (query !== null) onPick(query);
  });

  /** @param {boolean} wantsMotion */
  function paint(wantsMotion) {
    isAboutToMove = false;
    if (!picture) return;
    const shapes = surface.draw(picture.marks(state.matrix, lit), state.theme, wantsMotion);
    for (const shape of shapes.values()) {
      const { meaning, isTerm, ...facts } = surface.markAt(shape)?.facts ?? {};
      for (const name of ["link", "query", "key", "lit"]) {
        const fact = facts[name]?.toString();
        if (fact === undefined) delete shape.dataset[name];
        else if (fact !== shape.dataset[name]) shape.dataset[name] = fact;
      }
      if (shape.tagName !== "text") continue;
      explain(shape, /** @type {string} */ (meaning));
      if (isTerm && meaning) Object.assign(shape, { tabIndex: 0, role: "term" });
    }
  }

  /** The heatmap shows another head first. The bands would hardly have moved in that frame. */
  function moveAfterThisFrame() {
    isAboutToMove = surface.element.toggleAttribute("data-moving", true);
    const move = () => isAboutToMove && paint(true);
    requestAnimationFrame(() => requestAnimationFrame(move));
  }

  const isMoving = () => surface.element.hasAttribute("data-moving");

  return {
    element,
    isMoving,
    fits: () => laidOutFor.startsWith(`${element.clientWidth},${element.clientHeight},`),
    /** @param {State} next @param {number} row The one to light. */
    draw(next, row) {
      const { clientWidth: width, clientHeight: height } = element;
      const look = [width, height, next.theme.size, next.theme.ink].join();
      const isSameGrid = state?.grid === next.grid;
      // Motion is for another head, kind or sentence, and not for another size or theme.
      const isChange = Boolean(picture) && (!isSameGrid || look === laidOutFor || isMoving());
      const isSameLayout = isSameGrid && look === laidOutFor;
      [state, lit] = [next, row];
      if (!isSameLayout) picture = width && height ? pictureIn(state.theme, width, height) : null;
      laidOutFor = look;
      surface.element.ariaLabel = picture?.description(state.matrix) ?? null;
      const wantsMotion = isChange && !context.isStill && state.matrix.length <= MOST_MOVING;
      if (wantsMotion && isSameLayout && !prefersStills()) moveAfterThisFrame();
      else paint(wantsMotion);
    },
    /** @param {number} row */
    light(row) {
      if (row === lit) return;
      lit = row;
      if (!isAboutToMove) paint(isMoving());
    },
    /** For a saved picture. @param {Theme} theme @param {number} width @param {number} height */
    image(theme, width, height) {
      const [still, edge] = [createSurface(), theme.size];
      still.draw(pictureIn(theme, width - 2 * edge, height).marks(state.matrix, lit), theme, false);
      still.element.setAttribute("x", `${edge}`);
      return still.element;
    },
  };
}
