/** Fitting a heatmap and its token labels into the space that there is. */

import { shorten, textWidth } from "./dom.js";

/**
 * @typedef {import("./data.js").Grid} Grid
 * @typedef {import("./data.js").Label} Label
 * @typedef {import("./theme.js").Theme} Theme
 * @typedef {{rows: number[], columns: number[]}} Window The first and last edge in view.
 */

const LONGEST_TEXT = 14;
const LONGEST_NOTE = 18;
const SMALLEST_FONT = 11;

/** Plotly reads labels as markup. @param {string} text */
export function escapeMarkup(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** @param {Grid} grid @param {number} query */
export function rowName(grid, query) {
  return [grid.queries[query], grid.predicted?.[query]]
    .flatMap((each) => each?.text ?? [])
    .join(" → ");
}

/**
 * Margins, ticks and the size of a cell.
 * @param {Grid} grid @param {Theme} theme @param {Window} inView
 * @param {number} width @param {number} height
 */
export function fitAxes(grid, theme, inView, width, height) {
  const [rowCount, columnCount] = [inView.rows, inView.columns].map(([from, to]) => to - from);
  const titleRoom = theme.size * 1.9;
  const right = theme.size * 4.6;
  const fontFor = (/** @type {number} */ room) =>
    Math.max(SMALLEST_FONT, Math.min(theme.size * 1.15, room));
  const widest = (/** @type {string[]} */ texts, /** @type {number} */ size) =>
    Math.max(...texts.map((text) => textWidth(text, size, theme.family)));
  const faint = (/** @type {string} */ text) =>
    `<span style="color:${theme.faint}">${escapeMarkup(text)}</span>`;
  const bold = (/** @type {string} */ text) => `<b>${escapeMarkup(text)}</b>`;
  const short = (/** @type {Label} */ label) => ({
    text: shorten(label.text, LONGEST_TEXT),
    note: shorten(label.note, LONGEST_NOTE),
  });

  // A row's label is something faint, then the token that the row is about.
  const rowFont = fontFor((0.62 * height) / rowCount);
  const rows = grid.queries.map(short).map((read, query) => {
    const predicted = grid.predicted && short(grid.predicted[query]);
    return predicted ? [`${read.text} →`, predicted.text] : [read.note, read.text];
  });
  const left = Math.min(
    widest(
      rows.map((row) => row.join(" ")),
      rowFont,
    ) +
      titleRoom +
      14,
    width / 2,
  );
  const largestCell = theme.size * 6;
  const cellWidth = Math.min((width - left - right) / columnCount, largestCell);

  // Column labels stand level, with the note beneath, if some readable size lets them.
  const keys = grid.keys.map(short);
  const sizeToFit = (/** @type {string[]} */ texts) => (100 * (cellWidth - 4)) / widest(texts, 100);
  const levelFont = Math.min(theme.size * 1.15, sizeToFit(keys.map((key) => key.text)));
  const noteFont = Math.min(levelFont * 0.85, sizeToFit(keys.map((key) => key.note)));
  const level = levelFont >= theme.size * 0.85 && noteFont >= theme.size * 0.72;
  const columnFont = level ? levelFont : fontFor(cellWidth * 0.6);
  const hasNotes = keys.some((key) => key.note);
  const lengths = keys.map((key) => textWidth(`${key.text} ${key.note}`, columnFont, theme.family));
  const labelRoom = level
    ? columnFont * (hasNotes ? 2.9 : 1.6)
    : Math.min(Math.max(...lengths) * Math.sin(Math.PI / 3) + columnFont, height / 3);
  const top = labelRoom + titleRoom;
  const cellHeight = Math.min((height - top - theme.size * 0.6) / rowCount, largestCell);
  const columnTexts = keys.map(({ text, note }) => {
    if (!level) return `${bold(text)} ${faint(note)}`;
    const small = `<span style="font-size:${noteFont}px">${faint(note || " ")}</span>`;
    return hasNotes ? `${bold(text)}<br>${small}` : bold(text);
  });

  const spare = (width - left - right - cellWidth * columnCount) / 2;
  return {
    cellWidth,
    cellHeight,
    titleGap: { left: left - titleRoom * 0.8, top: labelRoom },
    margin: { l: left + spare, r: right + spare, t: top, b: height - top - cellHeight * rowCount },
    rowTicks: {
      ...ticks(
        rows.map(([before, name]) => `${faint(before)} ${bold(name)} `),
        inView.rows,
        (rowFont * 1.15) / cellHeight,
      ),
      tickfont: { size: rowFont },
    },
    columnTicks: {
      ...ticks(columnTexts, inView.columns, level ? 1 : (columnFont * 1.45) / cellWidth),
      tickfont: { size: columnFont },
      tickangle: level ? 0 : -60,
    },
  };
}

/**
 * Numbered positions with text: as categories, repeated tokens would share a row.
 * @param {string[]} texts @param {number[]} edges @param {number} cellsPerLabel
 */
function ticks(texts, [from, to], cellsPerLabel) {
  const every = Math.ceil(cellsPerLabel);
  const tickvals = [...texts.keys()].filter((at) => at >= from && at <= to && at % every === 0);
  return { tickvals, ticktext: tickvals.map((at) => texts[at]) };
}
