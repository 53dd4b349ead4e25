import assert from "node:assert/strict";
import { test } from "node:test";
import { blocksOf, cellSize, lengthOf, makeSquare } from "../../viz/web/panels/labels.js";
import { withhold } from "../../viz/web/panels/reveal.js";
import { stack, stackedHeight } from "../../viz/web/panels/stacking.js";
import { BARE, Board, tokenAxis } from "../../viz/web/pictures/board.js";
import { figureOf } from "../../viz/web/plot/figure.js";

const FONT = 11;
const NAMES = tokenAxis([..."abcde"].map((text) => ({ text, note: "" })));
const rows = (count) => Array.from({ length: count }, () => [0.5]);

/** One row above five, and after a pause two more blocks of five that belong together. */
function example() {
  const board = new Board({});
  board.block([0, 0.3], [0.9, 1], "one").weights("one", rows(1)).axes(BARE, BARE);
  board.block([0, 0.3], [0, 0.8], "named").weights("named", rows(5)).axes(BARE, NAMES);
  board.pause();
  board.block([0.4, 0.6], [0, 0.8], "left").weights("left", rows(5)).axes(BARE, BARE);
  board.write(0.7, 0.4, "→");
  board.block([0.8, 1], [0, 0.8], "right").keepBeside().weights("right", rows(5)).axes(BARE, BARE);
  const figure = structuredClone(board.chart("").figure);
  Object.assign(figure.layout, { width: 370, height: stackedHeight(figure, FONT) });
  return figure;
}

test("stacked rows are equally tall, and blocks that belong together share a line", () => {
  const figure = example();
  stack(figure, FONT);
  const [one, named, left, right] = blocksOf(figure.layout);
  const heights = [one, named, left].map(({ y }) => cellSize(figure.layout, y));
  assert.ok(Math.max(...heights) - Math.min(...heights) < 0.01);
  assert.ok(one.y.domain[0] > named.y.domain[1] && named.y.domain[0] > left.y.domain[1]);
  assert.deepEqual(left.y.domain, right.y.domain);
  assert.deepEqual([left.x.domain[0], right.x.domain[1]], [0, 1]);
  assert.deepEqual([left.y.ticktext, right.y.ticktext], [NAMES.ticktext, undefined]);
  const sign = figure.layout.annotations.find(({ text }) => text === "→");
  assert.ok(left.x.domain[1] < sign.x && sign.x < right.x.domain[0]);
  assert.ok(left.y.domain[0] < sign.y && sign.y < left.y.domain[1]);
});

test("a paused figure ends beneath its last block, and withheld blocks have no axes", () => {
  const figure = example();
  const { layout } = figure;
  const [pause] = layout.meta.pauses;
  const cut = stackedHeight(figure, FONT, pause.blocks);
  stack(figure, FONT);
  for (const { y } of blocksOf(layout)) y.automargin = false; // which would measure text
  const drawn = () => figureOf(figure.data, { ...layout, font: { size: FONT } }).blocks;
  const [, named, left] = drawn();
  assert.ok(named.y.high < cut && cut < left.y.low);
  withhold(figure, pause);
  assert.equal(drawn().length, 2);
});

test("a line has room for its columns' names, so long ones make it taller", () => {
  const [short, long] = ["a", "Wednesday"].map((text) => {
    const figure = example();
    Object.assign(figure.layout.xaxis2, tokenAxis([{ text, note: "" }]), { showticklabels: true });
    return stackedHeight(figure, FONT);
  });
  assert.ok(long - short > 3 * FONT);
});

test("a square is square in a wide figure and in a tall one", () => {
  for (const width of [300, 3000]) {
    const { layout } = example();
    makeSquare(Object.assign(layout, { width, height: 2000 }));
    const [{ x, y }] = blocksOf(layout);
    assert.ok(Math.abs(lengthOf(layout, x) - lengthOf(layout, y)) < 1e-6);
  }
});
