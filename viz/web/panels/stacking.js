/**
 * On a phone, a row of blocks wraps like a line of text. Each block starts a new line, unless the
 * layout's `meta.beside` names it. A line has the full width, and a height that suits its rows.
 */

/** @import {Figure} from "./labels.js" */
import { sumOf } from "#web/base/sums.js";
import { axisOf, blocksOf } from "#web/panels/labels.js";

/**
 * @typedef {ReturnType<typeof blocksOf>[number]} Block
 * @typedef {{blocks: Block[], above: number, body: number, below: number}} Line Heights are in pixels.
 */

// Heights in pixels: of one row, and the most for a table with and without names for its rows
const [ROW, NAMED_ROWS, UNNAMED_ROWS, ALONE] = [19, 340, 190, 270];
// Heights in font sizes
const [GAP, TEXT, AXIS_TITLE, SHORTEST_NAME, LONGEST_NAME] = [1.4, 1.4, 1.9, 3, 7.5];
const LONG_TITLE = 45; // letters; a longer one may take two lines
const SIGN = /^(\s|<[^>]*>)*[→×+=]/;
const SYMBOL = /<b>[A-Z]<\/b>/;
const LEGEND = { orientation: "h", x: 0, xanchor: "left", y: 0, yanchor: "bottom", title: {} };

/** The pixels that a stacked figure wants, or that its first `count` blocks take of those.
 * @param {Figure} figure @param {number} fontSize */
export function stackedHeight(figure, fontSize, count = Infinity) {
  const first = blocksOf(figure.layout).slice(0, count);
  const lines = linesOf(figure.layout, fontSize);
  const shown = lines.filter(({ blocks }) => first.some(({ x }) => x === blocks[0].x));
  const legend = shown.length === lines.length ? legendHeight(figure, fontSize) : 0;
  return Math.ceil(sumOf(shown.map(({ above, body, below }) => above + body + below)) + legend);
}

/** For a figure whose layout has `meta.stacks`. @param {Figure} figure @param {number} fontSize */
export function stack(figure, fontSize) {
  const { data, layout } = figure;
  const lines = linesOf(layout, fontSize);
  repeatRowNames(lines);
  const signs = layout.annotations.flatMap((/** @type {any} */ note) =>
    !note.name && SIGN.test(note.text) ? { note, ...neighboursOf(note, layout) } : [],
  );

  Object.assign(layout.margin, { t: lines[0].above, b: lines[lines.length - 1].below });
  const paper = layout.height - layout.margin.t - layout.margin.b - legendHeight(figure, fontSize);
  const stretch =
    1 + (layout.height - stackedHeight(figure, fontSize)) / sumOf(lines.map(({ body }) => body));
  let top = 1 + layout.margin.t / paper;
  for (const line of lines) {
    const { blocks, above, below } = line;
    const body = line.body * Math.max(stretch, 0.1);
    const [left, right] = [blocks[0].x.domain[0], blocks[blocks.length - 1].x.domain[1]];
    const across = (/** @type {number} */ x) => (x - left) / (right - left);
    const down = [top - (above + body) / paper, top - above / paper].map(withinPaper);
    top -= (above + body + below) / paper;
    for (const { x, y } of blocks) [x.domain, y.domain] = [x.domain.map(across), down];
    blocks[0].y.automargin = true;
    for (const { note, before, after } of signs) {
      if (!blocks.some(({ x }) => x === after?.x)) continue;
      Object.assign(note, { x: across(note.x), y: (down[0] + down[1]) / 2 });
      if (after.x === blocks[0].x) Object.assign(note, opening(note.text, before, after, layout));
    }
  }

  for (const note of layout.annotations.filter((/** @type {any} */ each) => each.name)) {
    const x = axisOf(layout, note.name);
    const place = { x: (x.domain[0] + x.domain[1]) / 2, y: axisOf(layout, x.anchor).domain[1] };
    Object.assign(note, place, { text: broken(note.text), yshift: fontSize / 3 });
  }
  for (const { colorbar, yaxis } of data.filter((trace) => trace.colorbar)) {
    const [bottom, top] = axisOf(layout, yaxis).domain;
    Object.assign(colorbar, { x: 1, y: bottom, yanchor: "bottom", len: top - bottom });
  }
  layout.meta.below = Object.fromEntries(
    blocksOf(layout).map(({ x, y }) => [y.anchor, longestName(x) * fontSize]),
  );
  layout.legend = { ...LEGEND, yref: "container", font: { size: fontSize * 0.85 } };
}

/** @param {any} layout @param {number} fontSize @returns {Line[]} */
function linesOf(layout, fontSize) {
  const joining = (layout.meta.beside ?? []).map((/** @type {string} */ x) => axisOf(layout, x));
  /** @type {Block[][]} */ const lines = [];
  for (const block of blocksOf(layout)) {
    if (joining.includes(block.x)) lines[lines.length - 1].push(block);
    else lines.push([block]);
  }
  return lines.map((blocks) => ({
    blocks,
    above: fontSize * Math.max(...blocks.map((block) => roomAbove(titleOf(block, layout)))),
    body: lines.length > 1 ? Math.min(...blocks.map(bodyOf)) : ALONE,
    below: fontSize * Math.max(...blocks.map(roomBelow)),
  }));
}

/** @param {Block} block */
function bodyOf({ y }) {
  const rows = y.range ? y.range[0] - y.range[1] : 0; // a table counts its rows downwards
  if (rows <= 0) return UNNAMED_ROWS;
  const isNamed = y.ticktext || y.showticklabels === false;
  return Math.min(rows * ROW, isNamed ? NAMED_ROWS : UNNAMED_ROWS);
}

/** @param {string} title */
function roomAbove(title) {
  const lines = broken(title).split("<br>");
  const isLong = lines.some((line) => line.replace(/<.*?>/g, "").length > LONG_TITLE);
  return GAP + TEXT * (lines.length + Number(isLong));
}

/** @param {Block} block */
function roomBelow({ x }) {
  const title = x.title?.text ? AXIS_TITLE : 0;
  if (x.showticklabels === false) return title + 0.4;
  return title + (x.ticktext ? longestName(x) + 0.8 : TEXT + 0.4);
}

/** In font sizes, without its note. A Latin letter is about three quarters as wide as Hangul.
 * @param {{ticktext?: string[]}} axis */
function longestName({ ticktext = [] }) {
  const names = ticktext.map((name) => [...name.replace(/<i>.*?<\/i> |<.*?>/g, "")]);
  const widths = names.map((name) => sumOf(name.map((letter) => (letter < "\u1100" ? 0.75 : 1))));
  return Math.min(Math.max(SHORTEST_NAME, ...widths), LONGEST_NAME);
}

/** @param {Figure} figure @param {number} fontSize */
function legendHeight({ data, layout }, fontSize) {
  const listed = data.filter(({ type, showlegend }) => type === "scatter" && showlegend !== false);
  return layout.showlegend ? listed.length * fontSize * 1.3 : 0;
}

/** Rows that went by the names of an earlier block now need their own. @param {Line[]} lines */
function repeatRowNames(lines) {
  const axes = lines.map(({ blocks }) => blocks[0].y);
  for (const [at, y] of axes.entries()) {
    const isLevel = (/** @type {any} */ other) =>
      `${other.range}` === `${y.range}` && `${other.domain}` === `${y.domain}`;
    const named = axes.slice(0, at).findLast((other) => other.ticktext && isLevel(other));
    if (y.showticklabels !== false || !named) continue;
    const { ticktext, tickvals, labelalias } = named;
    Object.assign(y, { showticklabels: true, ticktext, tickvals, labelalias });
  }
}

/** The blocks on either side of a sign such as "×". @param {{x: number, y: number}} sign @param {any} layout */
function neighboursOf(sign, layout) {
  const level = blocksOf(layout).filter(({ y }) => y.domain[0] <= sign.y && sign.y <= y.domain[1]);
  return {
    before: level.findLast(({ x }) => x.domain[0] < sign.x),
    after: level.find(({ x }) => x.domain[0] > sign.x),
  };
}

/** A sign that opens a line stands where the rows' names would, after the letter of what it follows.
 * Without that room it is blank, but keeps its place in the list, which the stages count.
 * @param {string} sign @param {Block | undefined} before @param {Block} after @param {any} layout */
function opening(sign, before, after, layout) {
  const symbol = SYMBOL.exec(before ? titleOf(before, layout) : "")?.[0] ?? "";
  const text = after.y.showticklabels === false ? `${symbol} ${sign}` : " ";
  return { text, x: 0, xanchor: "right", xshift: -6 };
}

/** @param {Block} block @param {any} layout @returns {string} */
const titleOf = ({ y }, layout) =>
  layout.annotations.find((/** @type {any} */ note) => note.name === y.anchor)?.text ?? "";

/** @param {string} title */
const broken = (title) => title.replace(/: (?!<br>)/, ":<br>");

/** Rounding must leave the edges at exactly 0 and 1. @param {number} share */
const withinPaper = (share) => Math.max(0, Math.min(1, +share.toFixed(6)));
