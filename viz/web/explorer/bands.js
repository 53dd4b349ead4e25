/** Who looks at whom: the open head as bands between two sentences, or as arcs beside one. */

/** @import {Layout, Link, Spot} from "./band_layout.js" */
/** @import {Grid, Label} from "./data.js" */
/** @import {State} from "./explorer.js" */
import { fill, html, shorten, svg } from "#web/base/dom.js";
import { largestAt } from "#web/base/packed.js";
import { widest } from "#web/base/theme.js";
import { layOut, linksOf, queryLabels } from "#web/explorer/band_layout.js";

const LONGEST_LABEL = 14;
const MODELS_OWN = /^[[<].+[\]>]$/; // such as [end], [SEP] and </s>
const LOOKS = ["plain", "faint", "lit"];

/** @param {(query: number | null) => void} onPoint @param {(query: number) => void} onPick */
export function createBands(onPoint, onPick) {
  const [title, hint] = [html("h3"), html("p", { class: "hs-hint" })];
  const sides = [html("small", { class: "hs-side" }), html("small", { class: "hs-side" })];
  const [paths, words] = [svg("g"), svg("g")];
  const drawing = svg(
    "svg",
    { role: "img" },
    svg("defs", {}, ...LOOKS.map(arrowhead)),
    paths,
    words,
  );
  const forbidden = html("div", { class: "hs-forbidden" });
  const area = html("div", { class: "hs-bands" }, forbidden, drawing);
  const element = html("section", { class: "hs-links" }, title, sides[0], area, sides[1], hint);

  /** @type {State} */ let state;
  /** @type {Layout} */ let layout;
  /** @type {Link[]} */ let links = [];
  /** @type {Map<string, SVGElement>} Kept from head to head, so that each can change its width. */
  let drawn = new Map();
  let laidOutFor = { grid: /** @type {Grid?} */ (null), size: "" };

  /** A source token asks nothing, so it stands for the row that looks at it most. @param {Event} event */
  function queryUnder(event) {
    const token = /** @type {Element} */ (event.target).closest("[data-query], [data-key]");
    if (!token) return null;
    const [query, key] = ["data-query", "data-key"].map((name) => token.getAttribute(name));
    return query ? Number(query) : largestAt(state.matrix.map((row) => row[Number(key)]));
  }
  area.addEventListener("pointermove", (event) => onPoint(queryUnder(event)));
  area.addEventListener("pointerleave", () => onPoint(null));
  area.addEventListener("click", (event) => {
    const query = queryUnder(event);
    if (query !== null) onPick(query);
  });

  function writeAround() {
    const { data, grid, selection } = state;
    const isCross = selection.kind === "cross";
    const within = grid.isMasked ? "decoder" : "encoder";
    title.textContent = data.text[`links_${isCross ? "cross" : within}`];
    drawing.ariaLabel = title.textContent;
    const resting = grid.keys.filter((_, key) => restsOn(grid, key));
    const token = resting.map(({ text }) => text).join(", ");
    const faint = resting.length ? fill(data.text.links_faint, { token }) : [];
    hint.replaceChildren(data.text[isCross ? "links_bands" : "links_arcs"], " ", ...faint);
    for (const side of sides) side.textContent = "\u00a0"; // so that its line is measured too
  }

  function placeWords() {
    const { data, grid, selection, theme } = state;
    const isCross = selection.kind === "cross";
    const [queries, keys] = [queryLabels(grid, isCross), grid.keys].map((row) =>
      row.map(shortened),
    );
    const widthOf = (/** @type {string} */ text) => widest(theme, [text], 100) / 100;
    const room = { width: area.clientWidth, height: area.clientHeight, font: theme.size, widthOf };
    layout = layOut(queries, isCross ? keys : null, room, grid.isMasked);
    const { hiddenFrom, isUpright } = layout;
    forbidden.hidden = hiddenFrom === undefined;
    forbidden.style.inset = isUpright ? `0 0 0 ${hiddenFrom}px` : `${hiddenFrom}px 0 0`;
    words.replaceChildren(
      ...queries.map((label, at) => word(label, layout.queries[at], layout, "query", at, isCross)),
      ...(isCross ? keys.map((label, at) => word(label, layout.keys[at], layout, "key", at)) : []),
    );
    const names = isCross ? ["source", "target"] : ["back", grid.isMasked ? "masked" : "ahead"];
    const texts = names.map((name) => data.text[`links_${name}`]);
    // Upright, the two sides are left and right, and are both named on the upper line.
    const lines = isUpright ? [texts, []] : texts.map((text) => [text]);
    sides.forEach((side, at) => {
      side.replaceChildren(...lines[at].map((text) => html("span", {}, text)));
    });
    drawn = new Map();
    paths.replaceChildren();
  }

  return {
    element,
    /** @param {State} next */
    draw(next) {
      state = next;
      if (laidOutFor.grid !== state.grid) writeAround();
      const size = `${area.clientWidth} ${area.clientHeight} ${state.theme.size}`;
      if (laidOutFor.grid !== state.grid || laidOutFor.size !== size) placeWords();
      laidOutFor = { grid: state.grid, size };
      drawing.classList.toggle("hs-arcs", state.selection.kind !== "cross");

      drawing.classList.toggle("hs-upright", layout.isUpright);

      const before = drawn;
      links = linksOf(state.matrix, layout);
      drawn = new Map();
      for (const { query, key, weight, width, path } of links) {
        const name = `${query} ${key}`;
        const band = before.get(name) ?? paths.appendChild(svg("path", { d: path }));
        before.delete(name);
        Object.assign(band.dataset, { link: name, weight });
        band.style.strokeWidth = `${width}px`;
        drawn.set(name, band);
      }
      for (const unused of before.values()) unused.remove();
    },
    /** @param {number} row */
    light(row) {
      for (const { query, key } of links) {
        const band = /** @type {SVGElement} */ (drawn.get(`${query} ${key}`));
        const look = restsOn(state.grid, key) ? "faint" : "plain";
        band.setAttribute("class", `hs-band hs-band-${query === row ? "lit" : look}`);
      }
      const strongest = largestAt(state.matrix[row]);
      const isCross = state.selection.kind === "cross";
      for (const token of /** @type {Iterable<SVGElement>} */ (words.children)) {
        const isAKey = token.dataset.key !== undefined;
        const at = Number(token.dataset.query ?? token.dataset.key);
        const spots = isAKey ? layout.keys : layout.queries;
        const lit = isCross ? [isAKey ? strongest : row] : [row, strongest];
        // Where labels are crowded, a lit one takes its neighbours' room.
        const covers = (/** @type {number} */ other) =>
          layout.isUpright &&
          other !== at &&
          Math.abs(spots[other].y - spots[at].y) < layout.font * 1.15;
        const isQuery = !isAKey && at === row;
        token.classList.toggle("hs-query", isQuery);
        token.classList.toggle("hs-key", !isQuery && lit.includes(at));
        token.classList.toggle("hs-beneath", !isQuery && lit.some(covers));
      }
    },
  };
}

/** Whether weight on that key only rests there. @param {Grid} grid @param {number} key */
function restsOn({ keys, isMasked }, key) {
  if (isMasked) return key === 0;
  const isAtAnEnd = key === 0 || key === keys.length - 1;
  return (
    isAtAnEnd &&
    !keys[key].is_word &&
    MODELS_OWN.test(keys[key].text) &&
    !/mask/i.test(keys[key].text)
  );
}

/** @param {Label} label */
const shortened = (label) => ({
  ...label,
  text: shorten(label.text, LONGEST_LABEL),
  note: shorten(label.note, LONGEST_LABEL),
});

/** Its note goes on the side away from the bands.
 * @param {Label} label @param {Spot} spot @param {Layout} layout @param {string} role @param {number} at */
function word({ text, note }, { x, y, anchor, isShown }, layout, role, at, isNoteBelow = false) {
  const { font, step, isUpright } = layout;
  const look = { x, "text-anchor": anchor };
  const parts = [svg("text", { ...look, y, "font-size": font }, text)];
  if (note && !isUpright) {
    const noteY = y + font * (isNoteBelow ? 1.05 : -1.05);
    parts.push(
      svg("text", { ...look, y: noteY, "font-size": font * 0.68, class: "hs-faint" }, note),
    );
  }
  const [width, height] = isUpright ? [font * 8, step] : [step * 0.9, font * 2.6];
  const target = svg("rect", { x: x - width / 2, y: y - height / 2, width, height });
  const names = { [`data-${role}`]: at, class: isShown ? "" : "hs-crowded" };
  return svg("g", names, target, ...parts);
}

/** @param {string} look */
function arrowhead(look) {
  const size = { viewBox: "0 0 2 2", markerWidth: 2.2, markerHeight: 2.2, refX: 0.9, refY: 1 };
  const tip = svg("path", { d: "M0 0L2 1L0 2Z", class: `hs-tip hs-band-${look}` });
  return svg("marker", { id: `hs-tip-${look}`, orient: "auto", ...size }, tip);
}
