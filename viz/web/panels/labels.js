/**
 * Fitting the words of a figure that Python laid out into the pixels that it has. They lose their
 * notes, shrink and slant before any is left out, and the one at an axis's `tick0` never is.
 */

/** @import {Theme} from "#web/base/theme.js" */
import { widest } from "#web/base/theme.js";

/** @typedef {{data: any[], layout: any}} Figure Its layout has a width and a height. */

// In font sizes
const [LINE, TWO_LINES, TURNED_LINE, BETWEEN_WORDS, TITLE] = [1.12, 2.7, 1.25, 0.8, 1.9];
const NOTED_LABEL = 8;
const STANDOFF = 8; // pixels from an axis to its labels, with a little to spare
const NOTE = /^<i>(.*?)<\/i> (.*)/;
// The last letter that each may lose. An entity such as &lt; is one letter.
// U+2069, which closes right-to-left text, stays.
const END_OF_NOTE = /(<i>(?:&\w+;|[^&<]){6,}?)(?:&\w+;|[^&<…\u2069])…?(\u2069*<\/i>)/u;
const END_OF_TOKEN =
  /(<b>\u2068*(?:&\w+;|[^&<\u2068])(?:&\w+;|[^&<])*?)(?:&\w+;|[^&<…\u2069])…?(\u2069*<\/b>)/u;

/** Left to find the margins, Plotly would draw the figure twice. @param {Figure} figure @param {Theme} theme */
export function fitLabels(figure, theme) {
  const { layout } = figure;
  const blocks = blocksOf(layout).map((block) => ({
    ...block,
    rows: block.y.showticklabels !== false && block.y.ticktext,
    columns: block.x.showticklabels !== false && block.x.ticktext,
  }));
  const { margin } = layout;
  const least = { ...margin };
  const titleRoom = (/** @type {any} */ axis) => (axis.title?.text ? TITLE * theme.size : 0);
  if (figure.data.some(({ colorbar }) => colorbar?.x === 1)) margin.r = colourBarWidth(theme);

  // Each side's labels take room from the other's cells, so the first round is only an estimate.
  for (const isLast of [false, false, true]) {
    let left = least.l;
    for (const { x, y, rows } of blocks.filter(({ rows }) => rows)) {
      const room = x.domain[0] || isLast ? roomLeftOf(x, figure, theme) : layout.width * 0.45;
      const width = fitRows(y, rows, cellSize(layout, y), room - titleRoom(y), theme);
      if (!x.domain[0]) left = Math.max(left, width + titleRoom(y));
    }
    if (isLast) break;
    [margin.l, margin.b] = [left, least.b];
    for (const { x, y, columns } of blocks) {
      const room = {
        left: roomLeftOf(x, figure, theme),
        below: roomBelow(y.anchor, layout, theme),
      };
      const depth = columns
        ? fitColumns(x, columns, cellSize(layout, x), room, theme)
        : (theme.size * LINE + STANDOFF) * Number(x.showticklabels !== false);
      if (!y.domain[0]) margin.b = Math.max(margin.b, depth + titleRoom(x));
    }
  }
  for (const { x, y, rows, columns } of blocks) {
    if (rows) thin(y, cellSize(layout, y) / LINE);
    if (columns) thin(x, cellSize(layout, x) / TURNED_LINE);
  }
  fitTitles(layout, theme);
}

/** @param {any} layout @returns {{x: any, y: any}[]} */
export function blocksOf(layout) {
  const names = Object.keys(layout).filter((name) => name.startsWith("xaxis"));
  return names.map((name) => ({ x: layout[name], y: layout[name.replace("x", "y")] }));
}

/** The axis that a trace or a shape calls, say, "x2". @param {any} layout @param {string} name */
export const axisOf = (layout, name) => layout[name.replace(/^./, "$&axis")];

/** In pixels. @param {any} layout @param {any} axis */
export function lengthOf({ width, height, margin }, { anchor, domain: [from, to] }) {
  const whole = anchor[0] === "y" ? width - margin.l - margin.r : height - margin.t - margin.b;
  return whole * (to - from);
}

/** In pixels. @param {any} layout @param {any} axis */
export function cellSize(layout, axis) {
  const [from, to] = axis.range ?? [0, axis.tickvals.length];
  return lengthOf(layout, axis) / Math.abs(to - from);
}

/** The first block gets narrower, or the whole figure lower, until it is square. @param {any} layout */
export function makeSquare(layout) {
  const [{ x, y }] = blocksOf(layout);
  const [width, height] = [lengthOf(layout, x), lengthOf(layout, y)];
  if (height > width) {
    const spare = (height - width) / (y.domain[1] - y.domain[0]);
    layout.margin.t += spare / 2;
    layout.margin.b += spare / 2;
    return;
  }
  const [left, right] = x.domain;
  x.domain = [right - ((right - left) * height) / width, right];
  const title = layout.annotations.find((/** @type {any} */ note) => note.name === y.anchor);
  if (title) title.x = (x.domain[0] + right) / 2;
}

/** As far as the figure's edge, another block, a colour bar or a sign such as "=".
 * @param {any} x @param {Figure} figure @param {Theme} theme */
function roomLeftOf({ domain: [start] }, { data, layout }, theme) {
  const width = layout.width - layout.margin.l - layout.margin.r;
  const ends = [
    ...blocksOf(layout).map(({ x }) => x.domain[1] * width + STANDOFF / 2),
    ...data.map(({ colorbar }) => colorbar?.x * width + colourBarWidth(theme)),
    .../** @type {any[]} */ (layout.annotations ?? [])
      .filter(({ xref, xanchor }) => xref === "paper" && xanchor === "left")
      .map(({ x, text }) => x * width + widthOf(theme, [text], theme.size)),
  ];
  return start * width - Math.max(-layout.margin.l, ...ends.filter((end) => end < start * width));
}

/** For the columns' labels. A low figure gives up more of its height, so that their notes stay.
 * @param {string} name Of their axis. @param {any} layout @param {Theme} theme */
function roomBelow(name, { meta, height }, theme) {
  return (
    meta?.below?.[name] ?? Math.max(height / 4, Math.min(height / 3, NOTED_LABEL * theme.size))
  );
}

/** Returns the width that they take. @param {any} axis @param {string[]} labels @param {number} cell @param {number} room @param {Theme} theme */
function fitRows(axis, labels, cell, room, theme) {
  const most = room - STANDOFF;
  const wanted = readable(theme, cell / LINE);
  const isCrowded = widthOf(theme, labels, wanted) > most;
  const hasTwoLines = isCrowded && cell >= wanted * TWO_LINES;
  const noted = hasTwoLines ? labels.map(noteBeneath) : labels;
  const texts = withNotes(theme, noted, wanted, most) ?? labels.map(withoutNote);
  const size = readable(theme, Math.min(wanted, most / widthOf(theme, texts, 1)));
  const ticktext = texts.map((text) => cut(theme, text, size, most));
  Object.assign(axis, { ticktext, tickfont: { size }, automargin: false });
  return widthOf(theme, ticktext, size) + STANDOFF;
}

/** Returns the height that they take.
 * @param {any} axis @param {string[]} labels @param {number} cell
 * @param {{left: number, below: number}} room @param {Theme} theme */
function fitColumns(axis, labels, cell, room, theme) {
  const bare = labels.map(withoutNote);
  /** @param {string[]} ticktext @param {number} size @param {number} tickangle @param {number} depth */
  function use(ticktext, size, tickangle, depth) {
    Object.assign(axis, { ticktext, tickfont: { size }, tickangle, automargin: false });
    return depth + STANDOFF;
  }
  const size = readable(theme, cell / TURNED_LINE);
  const noted = withNotes(theme, labels, size, room.below);
  const stacked = labels.map(noteBeneath);
  for (const texts of noted ? [stacked] : [stacked, bare]) {
    const level = Math.min(theme.size, cell / (widthOf(theme, texts, 1) + BETWEEN_WORDS));
    const depth = level * (texts.join().includes("<br>") ? TWO_LINES : 1.4);
    if (level >= Math.max(theme.smallest, theme.size * 0.85)) return use(texts, level, 0, depth);
  }
  const texts = (noted ?? bare).map((text) => cut(theme, text, size, room.below));
  const reach = texts.map((text, at) => widthOf(theme, [text], size) * Math.SQRT1_2 - at * cell);
  const maySlant = cell >= size * 2 && Math.max(...reach) <= room.left;
  const longest = widthOf(theme, texts, size);
  if (maySlant) return use(texts, size, -45, (longest + size * 2) * Math.SQRT1_2);
  return use(texts, size, -90, longest);
}

/** Only now, for want of any other way, are some left out. @param {any} axis @param {number} fontThatFits */
function thin(axis, fontThatFits) {
  const every = Math.max(1, Math.ceil(axis.tickfont.size / fontThatFits - 1e-6));
  const stays = (/** @type {unknown} */ _, /** @type {number} */ at) =>
    (at - (axis.tick0 ?? 0)) % every === 0;
  [axis.tickvals, axis.ticktext] = [axis.tickvals.filter(stays), axis.ticktext.filter(stays)];
}

/** A title is no longer than its block and the gap beside it. @param {any} layout @param {Theme} theme */
function fitTitles(layout, theme) {
  const gap = Math.min(theme.size * 1.2, layout.margin.r);
  const roomAlong = (/** @type {any} */ axis) => lengthOf(layout, axis) + gap;
  /** @param {{text: string, font?: object}} title @param {any} axis */
  function fit(title, axis) {
    title.font = { size: readable(theme, roomAlong(axis) / widthOf(theme, [title.text], 1)) };
  }
  const { width, margin } = layout;
  for (const note of layout.annotations ?? []) {
    if (!note.name) continue;
    fit(note, axisOf(layout, note.name));
    const middle = margin.l + note.x * (width - margin.l - margin.r);
    const isCut = widthOf(theme, [note.text], note.font.size) > 2 * (width - middle);
    const hasRoomAbove = note.y < 1 || margin.t >= TWO_LINES * note.font.size;
    if (isCut && hasRoomAbove) note.text = inTwoLines(note.text);
  }
  for (const axis of blocksOf(layout).flatMap(Object.values)) {
    if (!axis.title?.text) continue;
    const wordings = shorterWordings(axis.title.text);
    const fits = (/** @type {string} */ text) =>
      widthOf(theme, [text], theme.smallest) <= roomAlong(axis);
    axis.title.text = wordings.find(fits) ?? wordings.at(-1);
    fit(axis.title, axis);
    axis.title.text = cut(theme, axis.title.text, axis.title.font.size, roomAlong(axis));
  }
}

/** Broken at the first space past its middle, unless it has markup. @param {string} title */
function inTwoLines(title) {
  const at = title.indexOf(" ", title.length / 2);
  return at < 0 || title.includes("<") ? title : `${title.slice(0, at)}<br>${title.slice(at + 1)}`;
}

/** "Key (what is looked at): the sentence", "Key: the sentence" and "Key". @param {string} title */
function shorterWordings(title) {
  const plain = title.replace(/ \(.*?\)/, "");
  return [title, plain, plain.replace(/: [^<]*/, "")];
}

/** @param {Theme} theme @param {number} wanted */
const readable = (theme, wanted) => Math.max(theme.smallest, Math.min(theme.size, wanted));

/** With its numbers and its title. @param {Theme} theme */
const colourBarWidth = (theme) => 38 + theme.size * 2.9;

/** @param {string} label */
const withoutNote = (label) => label.replace(NOTE, "$2");

/** @param {string} label */
const noteBeneath = (label) => label.replace(NOTE, "$2<br><i>$1</i>");

/** Of the widest line. @param {Theme} theme @param {string[]} labels In Plotly's markup. @param {number} size */
function widthOf(theme, labels, size) {
  const lines = labels.flatMap((label) => label.split("<br>"));
  const texts = lines.map((line) => line.replace(/<.*?>/g, "").replace(/&\w+;/g, "&"));
  return (widest(theme, texts, 100) * 1.03 * size) / 100; // bold is wider than what is measured
}

/** If they fit once the longest notes are cut short.
 * @param {Theme} theme @param {string[]} labels @param {number} size @param {number} room */
function withNotes(theme, labels, size, room) {
  const texts = labels.map((label) => cut(theme, label, size, room, END_OF_NOTE));
  return widthOf(theme, texts, size) <= room + 0.01 ? texts : null;
}

/** Shortened until it fits, or can lose no more.
 * @param {Theme} theme @param {string} label @param {number} size @param {number} room @returns {string} */
function cut(theme, label, size, room, end = END_OF_TOKEN) {
  const shorter = label.replace(end, "$1…$2");
  const isDone = shorter === label || widthOf(theme, [label], size) <= room + 0.01;
  return isDone ? label : cut(theme, shorter, size, room, end);
}
