import assert from "node:assert/strict";
import { test } from "node:test";
import { wordsOf, wrapped, wrappedAround } from "../../viz/web/drawing/cutting.js";
import { bandPicture } from "../../viz/web/explorer/band_marks.js";

const widthOf = (text, size) => text.length * size * 0.6;
const roomOf = (width, height) => ({ width, height, font: 16, smallest: 11, colours: {}, widthOf });
const ROOMS = { across: roomOf(660, 480), upright: roomOf(300, 480) };
const WORDS = "Those animals never crossed these streets because they seemed wider".split(" ");
const TEXT = {
  links_encoder: "Title",
  links_decoder: "Title",
  links_cross: "Title",
  links_weight: "About",
  links_source: "Source",
  links_target: "Target",
  links_back: "Looking back, or at itself",
  links_ahead: "Looking ahead",
  links_masked: "The mask forbids looking ahead",
  links_faint: "Lines to {token} are faint",
  links_faint_first: "Lines to the first token are faint",
};

/** `weightsOf` gives a query's weights by key. */
function marksOf(kind, room, weightsOf, lit = 0) {
  const labels = WORDS.map((text) => ({ text, note: "", is_word: true }));
  const grid = { queries: labels, keys: labels, isMasked: kind === "decoder", measure: "weights" };
  const data = { text: TEXT, glossary: {}, helpText: {} };
  const matrix = WORDS.map((_, query) => WORDS.map((_, key) => weightsOf(query)[key] ?? 0));
  return bandPicture({ data, grid, selection: { kind } }, room).marks(matrix, lit);
}

const named = (marks, start) => marks.filter(({ key }) => key.startsWith(start));
const numbersOf = ({ attributes }) =>
  (attributes.d ?? attributes.transform).match(/-?[\d.]+/g).map(Number);

/** Points of a curve, by de Casteljau's construction. */
function pointsOf(mark) {
  const numbers = numbersOf(mark);
  return Array.from({ length: 401 }, (_, step) => {
    let points = [0, 2, 4, 6].map((at) => numbers.slice(at, at + 2));
    while (points.length > 1) {
      const before = points;
      points = before
        .slice(1)
        .map((to, at) => to.map((x, axis) => x + ((before[at][axis] - x) * step) / 400));
    }
    return points[0];
  });
}

const HEADS = {
  neighbours: (query) => ({ [Math.max(query - 1, 0)]: 0.5, [Math.min(query + 1, 9)]: 0.5 }),
  ends: () => ({ 0: 0.5, 9: 0.5 }),
};

for (const [way, room] of Object.entries(ROOMS)) {
  const across = way === "across" ? 1 : 0;

  for (const [name, head] of Object.entries(HEADS)) {
    test(`a side's name is just beyond its arcs (${way}, ${name})`, () => {
      const marks = marksOf("encoder", room, head);
      const points = named(marks, "link").flatMap(pointsOf);
      const reached = points.map((point) => point[across]);
      const [back, ahead] = named(marks, "side").map((mark) => numbersOf(mark)[across]);
      for (const gap of [Math.min(...reached) - back, ahead - Math.max(...reached)])
        assert.ok(gap > 0.5 * room.font && gap < 1.5 * room.font, `${gap}`);
      assert.ok(points.every(([x, y]) => x >= 0 && x <= room.width && y >= 0 && y <= room.height));
    });
  }

  for (const kind of ["cross", "encoder", "decoder"]) {
    test(`the lit row's large weights are written on their own curves (${way}, ${kind})`, () => {
      const weights = { 1: 0.26, 2: 0.1, 5: 0.59 };
      const marks = marksOf(kind, room, (query) => (query === 7 ? weights : { 0: 1 }), 7);
      const written = named(marks, "weight").filter(({ tag }) => tag === "text");
      assert.deepEqual(
        written.map(({ text }) => text),
        ["0.59", "0.26"],
      );
      for (const [at, key] of [5, 1].entries()) {
        const [x, y] = numbersOf(written[at]);
        const curve = pointsOf(marks.find(({ facts }) => facts?.link === `7 ${key}`));
        assert.ok(curve.some((point) => Math.hypot(point[0] - x, point[1] - y) < 2));
      }
    });
  }

  test(`lighting another row moves no arc (${way})`, () => {
    const [first, second] = [2, 6].map((lit) =>
      named(marksOf("encoder", room, HEADS.neighbours, lit), "link").map((x) => x.attributes.d),
    );
    assert.deepEqual(first.sort(), second.sort());
  });
}

test("arrowheads on one token lie side by side, the farthest query's first", () => {
  const head = (query) => (query > 6 ? { 3: 0.2 } : {});
  const tips = named(marksOf("decoder", ROOMS.across, head), "tip").map(numbersOf);
  assert.equal(tips.length, 3);
  for (const at of [1, 2]) assert.ok(tips[at][4] < tips[at - 1][2]);
});

test("wrapped lines are the text, and none has room for the next word", () => {
  const text = WORDS.join(" ");
  for (let width = 50; width < 400; width += 7) {
    const lines = wrapped(wordsOf(text), width, 10, ROOMS.across);
    assert.equal(lines.join(""), text);
    for (const [at, line] of lines.entries()) {
      assert.ok(widthOf(line.trim(), 10) <= width);
      if (at) assert.ok(widthOf((lines[at - 1] + wordsOf(line)[0]).trim(), 10) > width);
    }
  }
});

test("a wrapped sentence keeps its word apart from the rest", () => {
  const parts = ["She sat on the river", "bank", "s all day long"];
  assert.deepEqual(wrappedAround(parts, 90, 3, 10, ROOMS.across), [
    ["She sat on the", "", ""],
    [" river", "bank", "s all"],
    ["", "", " day long"],
  ]);
});
