/** Fitting a heatmap and its token labels into the space that there is. */

/** @import {Theme} from "#web/base/theme.js" */
/** @import {Grid, Label} from "./data.js" */
/** @import {State} from "./state.js" */
import { escapeMarkup, isolated, shorten } from "#web/base/dom.js";
import { widest } from "#web/base/theme.js";

/**
 * @typedef {{rows: number[], columns: number[]}} Window The first and last edge in view.
 *
 * @typedef {object} Labels One side's.
 * @property {string[]} texts In Plotly's markup.
 * @property {number} font
 * @property {number} angle
 * @property {number} pitch How far apart two of them must be.
 * @property {number} room How deep a margin they need.
 */

const LONGEST_TEXT = 14;
const LONGEST_NOTE = 18;
const SHORTEST_NOTE = 7;
const NARROW_BELOW = 30; // font sizes across
const MOST_BESIDE_NARROW = 0.3; // of the width, for labels such as "ate → pizza"

/** @param {Grid} grid @param {number} query */
export function rowName(grid, query) {
  return [grid.queries[query], grid.predicted?.[query]]
    .flatMap((each) => each?.text ?? [])
    .map(isolated)
    .join(" → ");
}

/**
 * Margins, ticks and the size of a cell. A narrow heatmap has only short labels beside it.
 * @param {State} state @param {Window} inView
 * @param {number} width @param {number} height
 */
export function fitAxes({ data, grid, theme, selection }, inView, width, height) {
  const [rowCount, columnCount] = [inView.rows, inView.columns].map(([from, to]) => to - from);
  const titleRoom = theme.size * 1.9;
  const isNarrow = width < theme.size * NARROW_BELOW;
  const [right, bottom] = (isNarrow ? [0.4, 2.6] : [4.6, 0.8]).map((each) => each * theme.size);
  const largestCell = theme.size * 6;
  const cornerTitle = widest(theme, [data.text.focus_query], theme.size) + theme.size * 0.7;

  /** @param {number} assumedCellHeight */
  function attempt(assumedCellHeight) {
    const font = fontFor(theme, assumedCellHeight * 0.8);
    const rows = isNarrow
      ? narrowRowLabels(grid, selection.kind, theme, width * MOST_BESIDE_NARROW)
      : rowLabels(wholeRows(grid, selection.kind), grid.predicted ?? grid.queries, theme, font);
    const beside = isNarrow ? Math.max(rows.room, cornerTitle) : rows.room + titleRoom;
    const left = Math.min(beside, width / 2);
    const cellWidth = Math.min((width - left - right) / columnCount, largestCell);
    const columns =
      levelLabels(grid, theme, cellWidth) ??
      slantedLabels(grid, theme, cellWidth, height / (isNarrow ? 5 : 4), isNarrow ? 90 : 60);
    const top = columns.room + titleRoom;
    const cellHeight = Math.min((height - top - bottom) / rowCount, largestCell);
    return { rows, columns, left, top, cellWidth, cellHeight };
  }
  // Each side's labels take room from the other's cells, so the first try is only an estimate.
  const { rows, columns, left, top, cellWidth, cellHeight } = attempt(
    attempt(height / rowCount).cellHeight,
  );

  const spare = (width - left - right - cellWidth * columnCount) / 2;
  return {
    isNarrow,
    cellWidth,
    cellHeight,
    gap: Math.min(cellWidth, cellHeight) > 10 ? 1 : 0,
    titleGap: { left: isNarrow ? left : left - titleRoom * 0.8, top: columns.room },
    margin: { l: left + spare, r: right + spare, t: top, b: height - top - cellHeight * rowCount },
    rowTicks: ticks(rows, inView.rows, cellHeight),
    columnTicks: ticks(columns, inView.columns, cellWidth),
  };
}

/** Something faint, the token that the row is about, and perhaps its note.
 * @param {Grid} grid @param {string} kind */
function wholeRows(grid, kind) {
  return grid.queries.map(short).map((read, query) => {
    const predicted = grid.predicted && short(grid.predicted[query]);
    if (!predicted) return [read.note, read.text];
    // In the decoder's own attention the token read is the one that looks, as in the arcs.
    if (kind !== "cross") return ["", isolated(read.text), `→ ${isolated(predicted.text)}`];
    return [`${isolated(read.text)} →`, predicted.text, predicted.note];
  });
}

/** Both of a row's tokens if they fit, without notes.
 * @param {Grid} grid @param {string} kind @param {Theme} theme @param {number} room */
function narrowRowLabels(grid, kind, theme, room) {
  if (grid.predicted) {
    const parts = wholeRows(grid, kind).map((row) => (kind === "cross" ? row.slice(0, 2) : row));
    const both = rowLabels(parts, grid.predicted, theme, theme.smallest);
    if (both.room <= room) return both;
  }
  return rowLabels(shortRows(grid, kind), grid.queries, theme, theme.smallest);
}

/** The token read, or for alignment the one predicted. @param {Grid} grid @param {string} kind */
function shortRows({ queries, predicted }, kind) {
  const aligned = kind === "cross" ? predicted : null;
  return (aligned ?? queries).map((each) => [aligned ? "→" : "", short(each).text]);
}

/** @param {string[][]} parts @param {Label[]} tokens Those that the rows are about.
 * @param {Theme} theme @param {number} font @returns {Labels} */
function rowLabels(parts, tokens, theme, font) {
  const plain = parts.map((part) => part.join(" "));
  return {
    texts: parts.map(([before, name, note], at) => {
      const after = note ? `${faint(theme, note)} ` : "";
      return `${faint(theme, before)} ${named(theme, name, tokens[at])} ${after}`;
    }),
    font,
    angle: 0,
    pitch: font * 1.15,
    room: widest(theme, plain, font) + 14,
  };
}

/**
 * Level, with the note's words beneath, if some readable size lets them fit.
 * @param {Grid} grid @param {Theme} theme @param {number} cellWidth @returns {Labels | null}
 */
function levelLabels(grid, theme, cellWidth) {
  const keys = grid.keys.map(short);
  const notes = keys.map((key) => key.note.split(" ").filter(Boolean));
  const toFit = (/** @type {string[]} */ texts) =>
    (100 * (cellWidth - theme.size * 0.45)) / widest(theme, texts, 100);
  const font = Math.min(theme.size * 1.15, toFit(keys.map((key) => key.text)));
  const noteFont = Math.min(Math.max(theme.smallest, font * 0.85), toFit(notes.flat()));
  if (font < Math.max(theme.smallest, theme.size * 0.85)) return null;
  if (noteFont < Math.max(theme.smallest - +!theme.isInHall, theme.size * 0.66)) return null;

  const lines = [...Array(Math.max(...notes.map((words) => words.length))).keys()];
  const beneath = (/** @type {string} */ word) =>
    `<br><span style="font-size:${noteFont}px">${faint(theme, word ?? " ")}</span>`;
  return {
    texts: keys.map(
      (key, at) =>
        named(theme, key.text, grid.keys[at]) +
        lines.map((line) => beneath(notes[at][line])).join(""),
    ),
    font,
    angle: 0,
    pitch: cellWidth,
    room: font * (1.7 + 1.3 * lines.length),
  };
}

/**
 * @param {Grid} grid @param {Theme} theme @param {number} cellWidth
 * @param {number} mostRoom Notes are cut short to stay within it.
 * @param {number} degrees
 * @returns {Labels}
 */
function slantedLabels(grid, theme, cellWidth, mostRoom, degrees) {
  const font = fontFor(theme, Math.min(cellWidth * 0.6, theme.size * 0.95));
  const rise = (/** @type {{text: string, note: string}} */ { text, note }) =>
    widest(theme, [`${text} ${note}`], font) * Math.sin((degrees * Math.PI) / 180) + font / 2;
  const keys = grid.keys.map(short);
  for (const key of keys) {
    while (key.note.length > SHORTEST_NOTE && rise(key) > mostRoom) {
      key.note = shorten(key.note, [...key.note].length - 1);
    }
  }
  return {
    texts: keys.map(
      ({ text, note }, at) => `${named(theme, text, grid.keys[at])} ${faint(theme, note)}`,
    ),
    font,
    angle: -degrees,
    pitch: font * (degrees < 90 ? 1.4 : 1.05),
    room: Math.max(...keys.map(rise)) + font / 2,
  };
}

/**
 * As many labels as fit, at numbered positions: as categories, repeated tokens would share a row.
 * @param {Labels} labels @param {number[]} edges @param {number} cell
 */
function ticks({ texts, font, angle, pitch }, [from, to], cell) {
  const every = Math.ceil(pitch / cell - 1e-6);
  const tickvals = [...texts.keys()].filter((at) => at >= from && at <= to && at % every === 0);
  const ticktext = tickvals.map((at) => texts[at]);
  return { tickvals, ticktext, tickfont: { size: font }, tickangle: angle };
}

/** @param {Label} label */
function short({ text, note }) {
  return { text: shorten(text, LONGEST_TEXT), note: shorten(note, LONGEST_NOTE) };
}

/** @param {Theme} theme @param {number} wanted */
function fontFor(theme, wanted) {
  return Math.max(theme.smallest, Math.min(theme.size * 1.15, wanted));
}

/** @param {Theme} theme @param {string} text */
function faint(theme, text) {
  return `<span style="color:${theme.faint}">${escapeMarkup(text)}</span>`;
}

/** Bold, unless a chat template wrote it. @param {Theme} theme @param {string} text @param {Label} token */
function named(theme, text, token) {
  return token.in_template ? faint(theme, text) : `<b>${escapeMarkup(text)}</b>`;
}
