// For shown.py: for each line, a packed request in base64, prints what the page composer makes of it.
import { createInterface } from "node:readline";
import { openingRow } from "../../viz/web/base/packed.js";
import { sayer } from "../../viz/web/base/text.js";
import { blend } from "../../viz/web/base/theme.js";
import { after } from "../../viz/web/base/view.js";
import { roomOf } from "../../viz/web/drawing/room.js";
import { headsOf, matrixOf, pooled } from "../../viz/web/explorer/data.js";
import { unpack } from "../../viz/web/packing.js";
import { compose } from "../../viz/web/page/compose.js";
import { drawingOf, laidOut } from "../../viz/web/page/layout.js";
import { panelsOf } from "../../viz/web/page/page.js";
import { createReplaced } from "../../viz/web/page/replaced.js";

function plain(key, value) {
  if (key === "z") {
    const cells = Float32Array.from(value.flatMap((row) => Array.from(row)));
    return { rows: value.length, base64: Buffer.from(cells.buffer).toString("base64") };
  }
  if (typeof value === "number" && !Number.isFinite(value)) throw Error(`${key} is ${value}`);
  if (typeof value === "string" && /\b(undefined|NaN)\b/.test(value)) throw Error(value);
  return ArrayBuffer.isView(value) ? Array.from(value) : value;
}

/** An illustration's marks in a room of that size. A letter is taken to be 0.6 wide, or 1 in Hangul. */
function withMarks(panel, { palette }, [width, height]) {
  if (panel.children) {
    const children = panel.children.map((each) => withMarks(each, { palette }, [width, height]));
    return { ...panel, children };
  }
  if (panel.type !== "Illustration") return panel;
  const shades = Array.from({ length: 256 }, (_, at) => blend(palette.weights.light, at / 255));
  const theme = { ink: "#222", faint: "#555", paper: "#fff", size: 16, smallest: 11, shades };
  const widthOf = (text, size) =>
    [...text].reduce((sum, letter) => sum + size * (letter > "\u1100" ? 1 : 0.6), 0);
  const marks = panel.draw({ ...roomOf(width, height, theme, palette), widthOf });
  const keys = marks.map(({ tag, key }) => `${tag} ${key}`);
  const repeated = keys.find((key, at) => keys.indexOf(key) < at);
  if (repeated) throw Error(`two marks have the key ${repeated}`);
  return { ...panel, marks };
}

/** A picture is laid out, and the explorer is left with its plain data. */
function opened(panel, setting, room) {
  if (panel.type === "Explorer") return { ...panel, header: { ...panel.header, trace: null } };
  if (panel.type !== "Picture") return panel;
  const { content, say } = panel;
  const input = { ...setting, view: content.view, say, can: () => true };
  return laidOut(drawingOf(content, input), panel).map((each) => withMarks(each, setting, room));
}

function grid({ header }, selection) {
  const { large, ...own } = header.gridOf(selection);
  const layers = Array.from({ length: own.layers }, (_, at) => at + 1);
  const each = (make) => layers.map((layer) => headsOf(own).map((head) => make(layer, head)));
  const weights = each((layer, head) => (own.holds(layer) ? matrixOf(own, layer, head) : null));
  const subjects = own.predicted ?? own.queries;
  const opening = (matrix) =>
    matrix && openingRow(matrix, own.visibleKeys, subjects, own.keys, header.trace);
  return {
    ...own,
    weights,
    openingRows: weights.map((heads) => heads.map(opening)),
    thumbnails: large && each((layer, head) => pooled({ ...own, large }, layer, head, 32)),
  };
}

/** The View and the note after these clicks. A null is a click on the note's button. */
function replacedBy(clicks, view, { language, table, rules }) {
  const replaced = createReplaced();
  const note = () => replaced.panels(view, sayer(language, table))[0]?.children;
  for (const click of clicks) {
    const changes = click ?? note()[1].changes;
    replaced.note(changes, view, rules);
    view = after(view, changes, rules);
  }
  return { view, note: note()?.[0].text ?? null };
}

function answer({ setting, screen, body, selection, clicks, view, room = [1320, 500] }) {
  if (clicks) return replacedBy(clicks, view, setting);
  const panels = screen
    ? panelsOf({ notes: [], ...screen, setting })
    : compose(body, setting, { hasSentenceBox: !body.content.view.step });
  return selection
    ? grid(panels.at(-1), selection)
    : panels.flatMap((x) => opened(x, setting, room));
}

for await (const line of createInterface(process.stdin)) {
  try {
    console.log(JSON.stringify({ answer: answer(unpack(Buffer.from(line, "base64"))) }, plain));
  } catch (error) {
    console.log(JSON.stringify({ error: error.stack }));
  }
}
